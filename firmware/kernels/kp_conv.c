#include "kp_conv.h"

#include "kp_conv_window.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#if defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 1)
#include <arm_mve.h>

static int32_t dot(const int8_t *a, const int8_t *b, int32_t count)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i += 16) {
        const mve_pred16_t lanes = vctp8q((uint32_t)(count - i));
        sum = vmladavaq_s8(sum, vldrbq_z_s8(a + i, lanes), vldrbq_z_s8(b + i, lanes));
    }
    return sum;
}

#else
#if defined(__ARM_FEATURE_SIMD32)
#include <arm_acle.h>
#endif

static int32_t dot(const int8_t *a, const int8_t *b, int32_t count)
{
    int32_t sum = 0, i = 0;
#if defined(__ARM_FEATURE_SIMD32)
    for (; i + 4 <= count; i += 4) {
        int32_t four_a, four_b;
        memcpy(&four_a, a + i, sizeof four_a);
        memcpy(&four_b, b + i, sizeof four_b);
        sum = __smlad(__sxtb16(four_a), __sxtb16(four_b), sum);
        sum = __smlad(__sxtb16(four_a >> 8), __sxtb16(four_b >> 8), sum);
    }
#endif
    for (; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}
#endif

static int64_t shift_half_up(int64_t value, int32_t bits)
{
    return (value + ((int64_t)1 << (bits - 1))) >> bits;
}

static int8_t requantise(const kp_conv_quantisation *q, int32_t channel, int32_t accumulator)
{
    const int64_t product = (int64_t)accumulator * q->multiplier[channel];
    const int32_t shift = q->shift[channel];
    int64_t value = shift_half_up(product, 31 - shift);
#ifndef CMSIS_NN_USE_SINGLE_ROUNDING
    if (shift < 0) {
        /* The Q31 product rounds half up, and the rest of the division half away from zero. */
        const int64_t high = shift_half_up(product, 31);
        value = shift_half_up(high - (high < 0), -shift);
    }
#endif
    value += q->output_zero_point;
    return (int8_t)(value < q->output_min   ? q->output_min
                    : value > q->output_max ? q->output_max
                                            : value);
}

static bool is_int8(int32_t value)
{
    return value >= INT8_MIN && value <= INT8_MAX;
}

static bool quantisation_is_valid(const kp_conv_quantisation *q, int32_t channels)
{
    if (!q || !q->multiplier || !q->shift) {
        return false;
    }
    for (int32_t i = 0; i < channels; i++) {
        if (q->multiplier[i] < 0 || q->shift[i] < -31 || q->shift[i] > 30) {
            return false;
        }
    }
    return is_int8(q->input_zero_point) && is_int8(q->output_zero_point) &&
           is_int8(q->output_min) && is_int8(q->output_max) && q->output_min <= q->output_max;
}

typedef struct {
    kp_conv_shape shape;
    kp_zero_point_geometry slots;
    const kp_conv_quantisation *quantisation;
    const int8_t *filter;
    const int32_t *table;
    /* For each output channel: its bias, less the zero point times all its weights. */
    const int32_t *offsets;
} layer;

/* An output's place on one axis. */
typedef struct {
    kp_conv_window taps;
    int32_t slot;
    bool in_border;
} place;

static place place_of(const kp_conv_axis *axis, const kp_zero_point_axis *slots, int32_t output)
{
    const kp_conv_window taps = kp_conv_window_of(axis, output);
    if (output >= axis->output - slots->trailing) {
        return (place){taps, slots->length - (axis->output - output), true};
    }
    const bool is_leading = output < slots->leading;
    return (place){taps, is_leading ? output : slots->leading, is_leading};
}

/* The stored values under one window, times one output channel's weights. */
static int32_t raw_sum(const kp_conv_shape *s, const int8_t *group, const int8_t *weights,
                       const kp_conv_window *d, const kp_conv_window *h, const kp_conv_window *w)
{
    const int32_t channels = s->input_channels / s->groups;
    /* With one group and no dilation, a row of taps is a single run of bytes. */
    const int32_t run = s->groups == 1 && s->w.dilation == 1 ? w->end - w->first : 1;
    int32_t sum = 0;
    for (int32_t z = d->first; z < d->end; z++) {
        const int32_t plane = d->origin + z * s->d.dilation;
        for (int32_t y = h->first; y < h->end; y++) {
            const int32_t row = plane * s->h.input + h->origin + y * s->h.dilation;
            for (int32_t x = w->first; x < w->end; x += run) {
                const int32_t pixel = row * s->w.input + (w->origin + x * s->w.dilation);
                const int32_t tap = (z * s->h.filter + y) * s->w.filter + x;
                sum += dot(group + pixel * s->input_channels, weights + tap * channels,
                           run * channels);
            }
        }
    }
    return sum;
}

static void convolve_point(const layer *l, const int8_t *image, const place *d, const place *h,
                           const place *w, int8_t *output)
{
    const kp_conv_shape *s = &l->shape;
    const int32_t *compensation = NULL;
    /* A point that is in no border may have no slot. */
    if (d->in_border || h->in_border || w->in_border) {
        const int32_t slot = (d->slot * l->slots.h.length + h->slot) * l->slots.w.length + w->slot;
        compensation = l->table + slot * s->output_channels;
    }
    const int32_t taps = kp_conv_taps(s);
    const int32_t group_inputs = s->input_channels / s->groups;
    const int32_t group_outputs = s->output_channels / s->groups;
    for (int32_t group = 0, channel = 0; group < s->groups; group++) {
        for (int32_t i = 0; i < group_outputs; i++, channel++) {
            /* Unsigned, because a part of the sum may overflow where the whole does not. */
            uint32_t sum = (uint32_t)l->offsets[channel];
            sum += (uint32_t)raw_sum(s, image + group * group_inputs, l->filter + channel * taps,
                                     &d->taps, &h->taps, &w->taps);
            sum += compensation ? (uint32_t)compensation[channel] : 0;
            output[channel] = requantise(l->quantisation, channel, (int32_t)sum);
        }
    }
}

static void convolve_batch(const layer *l, const int8_t *input, int8_t *output)
{
    const kp_conv_shape *s = &l->shape;
    for (int32_t image = 0; image < s->batch; image++) {
        for (int32_t z = 0; z < s->d.output; z++) {
            const place d = place_of(&s->d, &l->slots.d, z);
            for (int32_t y = 0; y < s->h.output; y++) {
                const place h = place_of(&s->h, &l->slots.h, y);
                for (int32_t x = 0; x < s->w.output; x++) {
                    const place w = place_of(&s->w, &l->slots.w, x);
                    convolve_point(l, input, &d, &h, &w, output);
                    output += s->output_channels;
                }
            }
        }
        input += s->d.input * s->h.input * s->w.input * s->input_channels;
    }
}

static kp_status convolve(const kp_conv_shape *shape, const kp_conv_quantisation *quantisation,
                          const int8_t *input, const int8_t *filter, const int32_t *bias,
                          const int32_t *table, int32_t *scratch, int8_t *output)
{
    layer l = {.quantisation = quantisation, .filter = filter, .table = table, .offsets = scratch};
    const kp_status status = kp_zero_point_get_geometry(shape, &l.slots);
    if (status != KP_OK) {
        return status;
    }
    if (!input || !filter || !scratch || !output || (!table && l.slots.w.length) ||
        !quantisation_is_valid(quantisation, shape->output_channels)) {
        return KP_BAD_ARGUMENT;
    }
    l.shape = kp_conv_in_3d(shape);
    const int32_t taps = kp_conv_taps(&l.shape);
    for (int32_t i = 0; i < shape->output_channels; i++) {
        const int32_t all = quantisation->input_zero_point * kp_conv_sum(filter + i * taps, taps);
        scratch[i] = (int32_t)((bias ? (uint32_t)bias[i] : 0) - (uint32_t)all);
    }
    convolve_batch(&l, input, output);
    return KP_OK;
}

int32_t kp_conv_get_scratch_size(const kp_conv_shape *shape)
{
    kp_zero_point_geometry slots;
    const kp_status status = kp_zero_point_get_geometry(shape, &slots);
    return status != KP_OK ? status : shape->output_channels * (int32_t)sizeof(int32_t);
}

kp_status kp_conv2d_s8(const kp_conv_shape *shape, const kp_conv_quantisation *quantisation,
                       const int8_t *input, const int8_t *filter, const int32_t *bias,
                       const int32_t *table, int32_t *scratch, int8_t *output)
{
    if (shape && !kp_conv_is_2d(shape)) {
        return KP_UNSUPPORTED;
    }
    return convolve(shape, quantisation, input, filter, bias, table, scratch, output);
}

kp_status kp_conv3d_s8(const kp_conv_shape *shape, const kp_conv_quantisation *quantisation,
                       const int8_t *input, const int8_t *filter, const int32_t *bias,
                       const int32_t *table, int32_t *scratch, int8_t *output)
{
    if (shape && kp_conv_is_2d(shape)) {
        return KP_UNSUPPORTED;
    }
    return convolve(shape, quantisation, input, filter, bias, table, scratch, output);
}
