/* The row operations of nearest-neighbour resize. */
#ifndef KP_INTERNAL_PICK_H
#define KP_INTERNAL_PICK_H

#include "job.h"

/* LDM fetches words. */
#if KP_DSP
typedef int32_t kp_offset;
#else
typedef uint16_t kp_offset;
#endif

typedef void kp_pick(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output);

/* The table has a kp_offset for each element of that many bits, which counts elements. */
kp_pick kp_pick_8, kp_pick_16, kp_pick_32;
/* The same with a byte for each offset. Helium alone has it. */
kp_pick kp_pick_near_8;
/* The table has an int32_t for each pixel, which counts bytes. */
kp_pick kp_pick_pixels;
/* There is no table: each pixel of that many bits is written twice. */
kp_pick kp_repeat_16, kp_repeat_32, kp_repeat_128;

/* Whether kp_pick_pixels is the quicker for such a pixel. */
static inline bool kp_picks_whole(int32_t lanes, int32_t element_size)
{
    return lanes * element_size >= 16 || (!KP_HELIUM && !KP_DSP && lanes == 3 && element_size == 1);
}

/* Runs its statement for each plane, with `input` and `output` at that plane's row. */
#define KP_EACH_PLANE(span, input, output)                                                         \
    for (int32_t planes_left = span.planes; planes_left;                                           \
         planes_left--, input += span.input_plane, output += span.output_plane)

#endif
