#include "kp_resize_tflite.h"

typedef struct {
    int32_t first, second, weight;
} taps;

static taps locate(const kp_resize_tflite_params *params, bool nearest, int32_t index, int32_t in,
                   int32_t out)
{
    const int32_t corner = params->align_corners && out > 1, last = in - 1;
    in -= corner;
    out -= corner;
    if (nearest) {
        volatile float scale = (float)in / (float)out;
        volatile float position = ((float)index + 0.5f * params->half_pixel_centers) * scale;
        int32_t first =
            params->align_corners ? ((int32_t)(2 * position) + 1) / 2 : (int32_t)position;
        first = first < last ? first : last;
        return (taps){first, first, 0};
    }
    const int32_t step = (1024 * in + out / 2) / out;
    const int32_t position = index * step + (params->half_pixel_centers ? step / 2 - 512 : 0);
    if (position < 0) {
        return (taps){0, 0, 0};
    }
    const int32_t first = position / 1024;
    return first < last ? (taps){first, first + 1, position % 1024} : (taps){last, last, 0};
}

static kp_status resize(const kp_resize_tflite_params *params, bool nearest, const int8_t *input,
                        int8_t *output)
{
    if (!params || !input || !output || !kp_shape_is_valid(&params->input) ||
        params->output_h < 1 || params->output_w < 1) {
        return KP_BAD_ARGUMENT;
    }
    if (!nearest && params->align_corners && params->half_pixel_centers) {
        return KP_UNSUPPORTED;
    }
    const kp_shape *shape = &params->input;
    for (int32_t n = 0; n < shape->n; n++, input += shape->h * shape->w * shape->c) {
        for (int32_t y = 0; y < params->output_h; y++) {
            const taps row = locate(params, nearest, y, shape->h, params->output_h);
            const int8_t *top = input + row.first * shape->w * shape->c;
            const int8_t *bottom = input + row.second * shape->w * shape->c;
            for (int32_t x = 0; x < params->output_w; x++) {
                const taps column = locate(params, nearest, x, shape->w, params->output_w);
                for (int32_t c = 0; c < shape->c; c++) {
                    const int32_t left = column.first * shape->c + c;
                    const int32_t right = column.second * shape->c + c;
                    const int32_t a = row.weight, b = column.weight;
                    const int32_t sum = (top[left] * (1024 - b) + top[right] * b) * (1024 - a) +
                                        (bottom[left] * (1024 - b) + bottom[right] * b) * a;
                    *output++ = (int8_t)((sum + (1 << 19) - (sum < 0)) >> 20);
                }
            }
        }
    }
    return KP_OK;
}

kp_status kp_resize_bilinear_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                       int8_t *output)
{
    return resize(params, false, input, output);
}

kp_status kp_resize_nearest_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                      int8_t *output)
{
    return resize(params, true, input, output);
}
