#include "pick.h"

#include "copy.h"

#if !KP_HELIUM && !KP_DSP

KP_INLINE void pick_elements(const kp_span span, const kp_offset *offsets,
                             const uint8_t *restrict input, uint8_t *restrict output, int32_t size)
{
    KP_EACH_PLANE(span, input, output) {
        for (int32_t i = 0; i < span.length; i++) {
            kp_copy_element(input + offsets[i] * size, output + i * size, size);
        }
    }
}

void kp_pick_8(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    pick_elements(*span, table, input, output, 1);
}

void kp_pick_16(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    pick_elements(*span, table, input, output, 2);
}

void kp_pick_32(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    pick_elements(*span, table, input, output, 4);
}

KP_INLINE void pick_small_pixels(const kp_span span, const int32_t *offsets,
                                 const uint8_t *restrict input, uint8_t *restrict output,
                                 int32_t bytes)
{
    KP_EACH_PLANE(span, input, output) {
        for (int32_t x = 0; x < span.length; x++) {
            memcpy(output + x * bytes, input + offsets[x], (size_t)bytes);
        }
    }
}

void kp_pick_pixels(const kp_span *whole, const void *table, const uint8_t *input, uint8_t *output)
{
    const kp_span span = *whole;
    const int32_t *offsets = table;
    if (span.lanes == 3) {
        pick_small_pixels(span, offsets, input, output, 3);
    } else if (span.lanes == 16) {
        pick_small_pixels(span, offsets, input, output, 16);
    } else {
        KP_EACH_PLANE(span, input, output) {
            for (int32_t x = 0; x < span.length; x++) {
                kp_copy(input + offsets[x], output + x * span.lanes, span.lanes);
            }
        }
    }
}

KP_INLINE void repeat(const kp_span span, const uint8_t *restrict input, uint8_t *restrict output,
                      int32_t size)
{
    KP_EACH_PLANE(span, input, output) {
        for (int32_t x = 0; x < span.length / 2; x++) {
            if (size > 4) {
                memcpy(output + 2 * x * size, input + x * size, (size_t)size);
                memcpy(output + (2 * x + 1) * size, input + x * size, (size_t)size);
            } else {
                kp_copy_element(input + x * size, output + 2 * x * size, size);
                kp_copy_element(input + x * size, output + (2 * x + 1) * size, size);
            }
        }
    }
}

void kp_repeat_16(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    (void)table;
    repeat(*span, input, output, 2);
}

void kp_repeat_32(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    (void)table;
    repeat(*span, input, output, 4);
}

void kp_repeat_128(const kp_span *span, const void *table, const uint8_t *input, uint8_t *output)
{
    (void)table;
    repeat(*span, input, output, 16);
}

#endif
