/* Layout conversion. Values are copied bit for bit, NaNs included.
 *
 * Tensors are dense, aligned to their element, and must not overlap. `shape` counts all the
 * channels, whichever layout they are in. No scratch is needed. */
#ifndef KP_LAYOUT_H
#define KP_LAYOUT_H

#include "kp_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Planes to interleaved channels, and back. */
kp_status kp_nchw_to_nhwc_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw_to_nhwc_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nchw_to_nhwc_f32(const kp_shape *shape, const float *input, float *output);
kp_status kp_nhwc_to_nchw_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nhwc_to_nchw_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nhwc_to_nchw_f32(const kp_shape *shape, const float *input, float *output);

/* To and from the shape (N, C/4, H, W, 4). KP_UNSUPPORTED unless 4 divides C. */
kp_status kp_nchw_to_nchw44_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw_to_nchw44_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nchw_to_nchw44_f32(const kp_shape *shape, const float *input, float *output);
kp_status kp_nchw44_to_nchw_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw44_to_nchw_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nchw44_to_nchw_f32(const kp_shape *shape, const float *input, float *output);

/* To and from the shape (N, C/8, H, W, 8). KP_UNSUPPORTED unless 8 divides C. */
kp_status kp_nchw_to_nchw88_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw_to_nchw88_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nchw_to_nchw88_f32(const kp_shape *shape, const float *input, float *output);
kp_status kp_nchw88_to_nchw_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw88_to_nchw_f16(const kp_shape *shape, const kp_float16 *input, kp_float16 *output);
kp_status kp_nchw88_to_nchw_f32(const kp_shape *shape, const float *input, float *output);

#ifdef __cplusplus
}
#endif

#endif
