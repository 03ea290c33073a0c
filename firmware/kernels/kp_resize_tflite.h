/* TensorFlow Lite's int8 resize operators, bit for bit. Tensors are NHWC. */
#ifndef KP_RESIZE_TFLITE_H
#define KP_RESIZE_TFLITE_H

#include <stdbool.h>

#include "kp_types.h"

typedef struct {
    kp_shape input;
    int32_t output_h, output_w;
    bool align_corners;
    bool half_pixel_centers;
} kp_resize_tflite_params;

kp_status kp_resize_bilinear_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                       int8_t *output);
kp_status kp_resize_nearest_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                      int8_t *output);

#endif
