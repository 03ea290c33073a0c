#include "nearest.h"

#include <stdlib.h>

#include "copy.h"

static int32_t row_extent(const kp_job *job)
{
    return (job->columns.in - 1) * job->pixel_stride;
}

/* The bytes in an element's offset, or 0 if whole pixels are picked. */
static int32_t offset_size(const kp_job *job)
{
    const int32_t greatest = labs(row_extent(job)) / job->element_size + job->lanes - 1;
    if (kp_picks_whole(job->lanes, job->element_size)) {
        return 0;
    }
    if (KP_HELIUM && job->element_size == 1 && greatest <= UINT8_MAX) {
        return 1;
    }
    return KP_DSP || greatest <= UINT16_MAX ? sizeof(kp_offset) : 0;
}

/* Scratch holds the table for a row, and then the positions along one axis. */
static size_t table_size(const kp_job *job, int32_t offset_size)
{
    const size_t pixel = offset_size ? job->lanes * offset_size : (int32_t)sizeof(int32_t);
    return (job->columns.out * pixel + 1) / 2 * 2;
}

static size_t size_of(const kp_job *job, int32_t offset_size)
{
    return table_size(job, offset_size) +
           kp_max(job->rows.out, job->columns.out) * sizeof(uint16_t);
}

size_t kp_nearest_scratch_size(const kp_job *job, const kp_nearest *nearest)
{
    return nearest->repeat ? 0 : size_of(job, offset_size(job));
}

/* Offsets count from `base`, the lowest address in a row. */
KP_INLINE void list_elements(const kp_job *job, const uint16_t *positions, int32_t base,
                             void *table, int32_t offset_size)
{
    const int32_t stride = job->pixel_stride / job->element_size, lanes = job->lanes;
    const int32_t width = job->columns.out, start = -base / job->element_size;
    for (int32_t lane = 0; lane < lanes; lane++) {
        for (int32_t x = 0; x < width; x++) {
            const int32_t offset = start + lane + positions[x] * stride;
            if (offset_size == 1) {
                ((uint8_t *)table)[x * lanes + lane] = (uint8_t)offset;
            } else {
                ((kp_offset *)table)[x * lanes + lane] = (kp_offset)offset;
            }
        }
    }
}

static void list_pixels(const kp_job *job, const uint16_t *positions, int32_t *offsets)
{
    const int32_t width = job->columns.out, stride = job->pixel_stride;
    for (int32_t x = 0; x < width; x++) {
        offsets[x] = positions[x] * stride;
    }
}

KP_INLINE void copy_previous_row(const kp_span *span, uint8_t *row, int32_t bytes)
{
    const int32_t stride = span->output_plane;
    for (int32_t plane = span->planes; plane; plane--, row += stride) {
        kp_copy(row - bytes, row, bytes);
    }
}

/* Without `positions`, each row is taken twice. */
KP_INLINE void pick_rows(const kp_job *job, kp_pick *pick, const kp_span *span, const void *table,
                         const uint16_t *positions, const uint8_t *input, uint8_t *output)
{
    const int32_t height = job->rows.out, stride = job->row_stride;
    const int32_t row_bytes = span->output_plane / height;
    for (int32_t n = 0; n < job->batch; n++, input += job->batch_stride) {
        uint8_t *row = output + n * job->planes * span->output_plane;
        for (int32_t y = 0, previous = -1; y < height; y++, row += row_bytes) {
            const int32_t source = positions ? positions[y] : y / 2;
            if (source == previous) {
                copy_previous_row(span, row, row_bytes);
            } else {
                pick(span, table, input + source * stride, row);
            }
            previous = source;
        }
    }
}

kp_status kp_nearest_run(const kp_job *job, const kp_nearest *nearest, const void *input,
                         void *output, void *scratch, size_t scratch_size)
{
    const int32_t size = job->element_size, offsets = offset_size(job);
    const size_t needed = nearest->repeat ? 0 : size_of(job, offsets);
    if (!kp_buffers_are_valid(input, output, scratch, scratch_size, needed)) {
        return KP_BAD_ARGUMENT;
    }
    const uint8_t *start = (const uint8_t *)input + job->offset;
    kp_span span = {
        .planes = job->planes,
        .length = job->columns.out,
        .lanes = job->lanes * size,
        .input_plane = job->plane_stride,
        .output_plane = job->rows.out * job->columns.out * job->lanes * size,
    };
    if (nearest->repeat) {
        pick_rows(job, nearest->repeat, &span, NULL, NULL, start, output);
        return KP_OK;
    }

    uint16_t *positions = (uint16_t *)((uint8_t *)scratch + table_size(job, offsets));
    const int32_t base = offsets ? kp_min(row_extent(job), 0) : 0;
    kp_pick *pick = kp_pick_pixels;
    nearest->choose(&job->columns, positions);
    if (!offsets) {
        list_pixels(job, positions, scratch);
#if KP_HELIUM
    } else if (offsets == 1) {
        pick = kp_pick_near_8;
        list_elements(job, positions, base, scratch, 1);
#endif
    } else {
        pick = size == 1 ? kp_pick_8 : size == 2 ? kp_pick_16 : kp_pick_32;
        list_elements(job, positions, base, scratch, sizeof(kp_offset));
    }
    span.length *= offsets ? job->lanes : 1;
    nearest->choose(&job->rows, positions);
    pick_rows(job, pick, &span, scratch, positions, start + base, output);
    return KP_OK;
}
