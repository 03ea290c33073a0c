/* Resize. Quantised data is interpolated as stored. Input and output must not overlap. */
#ifndef KP_RESIZE_H
#define KP_RESIZE_H

#include "kp_types.h"

typedef enum {
    KP_RESIZE_NEAREST, /* no half-pixel offset */
    KP_RESIZE_LINEAR,  /* half-pixel centres; integers round half away from zero */
} kp_resize_mode;

typedef struct {
    kp_resize_mode mode;
    kp_layout layout;
    kp_dtype dtype;
    kp_shape input;
    int32_t output_h, output_w;
} kp_resize_params;

kp_status kp_resize(const kp_resize_params *params, const void *input, void *output);

#endif
