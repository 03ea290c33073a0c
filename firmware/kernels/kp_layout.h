/* Layout conversion. Values are copied bit for bit. Input and output must not overlap. */
#ifndef KP_LAYOUT_H
#define KP_LAYOUT_H

#include "kp_types.h"

kp_status kp_nchw_to_nhwc_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nhwc_to_nchw_s8(const kp_shape *shape, const int8_t *input, int8_t *output);
kp_status kp_nchw_to_nhwc_f32(const kp_shape *shape, const float *input, float *output);
kp_status kp_nhwc_to_nchw_f32(const kp_shape *shape, const float *input, float *output);

#endif
