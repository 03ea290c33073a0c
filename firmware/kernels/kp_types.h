/* Types that the kernels share. No kernel uses the heap or keeps state between calls. */
#ifndef KP_TYPES_H
#define KP_TYPES_H

#include <stdint.h>

/* After an error, nothing has been written. */
typedef enum {
    KP_OK = 0,
    KP_BAD_ARGUMENT = -1, /* a NULL pointer, a size out of range, or too little scratch */
    KP_UNSUPPORTED = -2,  /* no such combination of mode, layout and type */
} kp_status;

/* Batch, channels, height and width, whatever the layout. Each is at least 1, and their product
 * at most KP_MAX_ELEMENTS. */
typedef struct {
    int32_t n, c, h, w;
} kp_shape;

#define KP_MAX_ELEMENTS (1L << 27)

/* The bits of an IEEE 754 half-precision number. */
typedef uint16_t kp_float16;

#endif
