/* Types that the kernels share. */
#ifndef KP_TYPES_H
#define KP_TYPES_H

#include <stdint.h>

typedef enum {
    KP_OK = 0,
    KP_BAD_ARGUMENT = -1, /* a NULL pointer, or a size below 1 */
    KP_UNSUPPORTED = -2,  /* no such combination of mode, layout and type */
} kp_status;

typedef enum { KP_NCHW, KP_NHWC } kp_layout;
typedef enum { KP_INT8, KP_UINT8, KP_FLOAT32 } kp_dtype;

/* Batch, channels, height and width, whatever the layout. */
typedef struct {
    int32_t n, c, h, w;
} kp_shape;

static inline int kp_shape_is_valid(const kp_shape *shape)
{
    return shape && shape->n > 0 && shape->c > 0 && shape->h > 0 && shape->w > 0;
}

#endif
