/* TensorFlow Lite's int8 resize operators, bit for bit.
 *
 * Tensors are dense NHWC and must not overlap. Scales and zero points play no part. `scratch` is
 * 4-byte aligned, and its content does not matter. The getters give its size in bytes for this
 * build of the library, and 0 for parameters that the kernel refuses. */
#ifndef KP_RESIZE_TFLITE_H
#define KP_RESIZE_TFLITE_H

#include <stdbool.h>
#include <stddef.h>

#include "kp_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Heights and widths lie within 1..32767. */
typedef struct {
    kp_shape input;
    int32_t output_h, output_w;
    bool align_corners;
    bool half_pixel_centers;
} kp_resize_tflite_params;

/* RESIZE_BILINEAR. Both flags together are KP_UNSUPPORTED. Where the rounded step drifts past the
 * last pixel, TensorFlow Lite reads beyond the row; this kernel repeats the last pixel. */
kp_status kp_resize_bilinear_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                       int8_t *output, void *scratch, size_t scratch_size);
size_t kp_resize_bilinear_tflite_s8_scratch_size(const kp_resize_tflite_params *params);

/* RESIZE_NEAREST_NEIGHBOR */
kp_status kp_resize_nearest_tflite_s8(const kp_resize_tflite_params *params, const int8_t *input,
                                      int8_t *output, void *scratch, size_t scratch_size);
size_t kp_resize_nearest_tflite_s8_scratch_size(const kp_resize_tflite_params *params);

#ifdef __cplusplus
}
#endif

#endif
