#include "kp_resize.h"

#include <math.h>

/* Two input positions, and the weight of the second. */
typedef struct {
    int32_t first, second;
    float weight;
} taps;

static taps locate(kp_resize_mode mode, int32_t index, int32_t input_size, int32_t output_size)
{
    const float scale = (float)output_size / (float)input_size;
    const float position =
        mode == KP_RESIZE_NEAREST ? (float)index / scale : ((float)index + 0.5f) / scale - 0.5f;
    const int32_t first = position < 0.0f ? 0 : (int32_t)position;
    if (first >= input_size - 1) {
        return (taps){input_size - 1, input_size - 1, 0.0f};
    }
    if (mode == KP_RESIZE_NEAREST || position < 0.0f) {
        return (taps){first, first, 0.0f};
    }
    return (taps){first, first + 1, position - (float)first};
}

static float load(kp_dtype dtype, const void *tensor, int32_t index)
{
    switch (dtype) {
    case KP_INT8:
        return ((const int8_t *)tensor)[index];
    case KP_UINT8:
        return ((const uint8_t *)tensor)[index];
    default:
        return ((const float *)tensor)[index];
    }
}

static void store(kp_dtype dtype, void *tensor, int32_t index, float value)
{
    if (dtype == KP_FLOAT32) {
        ((float *)tensor)[index] = value;
    } else {
        ((uint8_t *)tensor)[index] = (uint8_t)lroundf(value);
    }
}

kp_status kp_resize(const kp_resize_params *params, const void *input, void *output)
{
    if (!params || !input || !output || !kp_shape_is_valid(&params->input) ||
        params->output_h < 1 || params->output_w < 1) {
        return KP_BAD_ARGUMENT;
    }
    if (params->mode > KP_RESIZE_LINEAR || params->layout > KP_NHWC || params->dtype > KP_FLOAT32) {
        return KP_UNSUPPORTED;
    }
    const kp_shape *shape = &params->input;
    const kp_dtype dtype = params->dtype;
    const int32_t lanes = params->layout == KP_NHWC ? shape->c : 1;
    int32_t next = 0;
    for (int32_t plane = 0; plane < shape->n * shape->c / lanes; plane++) {
        for (int32_t y = 0; y < params->output_h; y++) {
            const taps row = locate(params->mode, y, shape->h, params->output_h);
            const int32_t top = (plane * shape->h + row.first) * shape->w;
            const int32_t bottom = (plane * shape->h + row.second) * shape->w;
            for (int32_t x = 0; x < params->output_w; x++) {
                const taps column = locate(params->mode, x, shape->w, params->output_w);
                const float a = row.weight, b = column.weight;
                for (int32_t lane = 0; lane < lanes; lane++) {
                    float value = load(dtype, input, (top + column.first) * lanes + lane);
                    if (params->mode == KP_RESIZE_LINEAR) {
                        value =
                            value * (1 - a) * (1 - b) +
                            load(dtype, input, (top + column.second) * lanes + lane) * (1 - a) * b +
                            load(dtype, input, (bottom + column.first) * lanes + lane) * a *
                                (1 - b) +
                            load(dtype, input, (bottom + column.second) * lanes + lane) * a * b;
                    }
                    store(dtype, output, next++, value);
                }
            }
        }
    }
    return KP_OK;
}
