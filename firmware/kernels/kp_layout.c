#include "kp_layout.h"

#include <stdbool.h>
#include <string.h>

/* Each image is a matrix of channels by pixels, or the reverse: both directions transpose it. */
static inline kp_status convert(const kp_shape *shape, bool to_nhwc, size_t element_size,
                                const void *input, void *output)
{
    if (!kp_shape_is_valid(shape) || !input || !output) {
        return KP_BAD_ARGUMENT;
    }
    const size_t pixels = (size_t)shape->h * (size_t)shape->w;
    const size_t rows = to_nhwc ? (size_t)shape->c : pixels;
    const size_t columns = to_nhwc ? pixels : (size_t)shape->c;
    const uint8_t *image = input;
    uint8_t *next = output;
    for (int32_t n = 0; n < shape->n; n++, image += rows * columns * element_size) {
        for (size_t column = 0; column < columns; column++) {
            for (size_t row = 0; row < rows; row++, next += element_size) {
                memcpy(next, image + (row * columns + column) * element_size, element_size);
            }
        }
    }
    return KP_OK;
}

kp_status kp_nchw_to_nhwc_s8(const kp_shape *shape, const int8_t *input, int8_t *output)
{
    return convert(shape, true, sizeof *input, input, output);
}

kp_status kp_nhwc_to_nchw_s8(const kp_shape *shape, const int8_t *input, int8_t *output)
{
    return convert(shape, false, sizeof *input, input, output);
}

kp_status kp_nchw_to_nhwc_f32(const kp_shape *shape, const float *input, float *output)
{
    return convert(shape, true, sizeof *input, input, output);
}

kp_status kp_nhwc_to_nchw_f32(const kp_shape *shape, const float *input, float *output)
{
    return convert(shape, false, sizeof *input, input, output);
}
