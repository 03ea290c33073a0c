/*
 * Zero-point padding compensation for int8 convolutions, with oneDNN's table.
 *
 * With an input zero point z, the sum of (x - z) * w over the taps inside the input is
 *
 *     sum(x * w, taps inside) - z * sum(w, all taps) + z * sum(w, taps outside).
 *
 * The last term is 0 away from the padding and alike along each border, so a small table holds it.
 * The table depends on the shape, z and the weights alone: fill it once, or keep it in flash.
 *
 * Each function answers KP_BAD_ARGUMENT to a NULL pointer or a value outside its stated range, and
 * KP_UNSUPPORTED to a shape beyond the limits below. It has then written nothing.
 */
#ifndef KP_ZERO_POINT_H
#define KP_ZERO_POINT_H

#include "kp_types.h"

#include <stdint.h>

/* The limit on every member of a shape. No tensor, and no table, may reach 2 GiB either. */
#define KP_CONV_MAX_SIZE 32767
/* The limit on the weights of one output channel, under which no sum can leave 32 bits. */
#define KP_CONV_MAX_TAPS 65535

/* Output o reads the inputs o * stride - padding + k * dilation, for each k below `filter`. */
typedef struct {
    int32_t input, output, filter; /* lengths, from 1 */
    int32_t stride, dilation;      /* from 1 */
    int32_t padding;               /* leading, from 0; the trailing pad follows from `output` */
} kp_conv_axis;

/*
 * The input is [batch][d][h][w][input_channels], and the output likewise. The filter is
 * [output_channels][d][h][w][input_channels / groups]. `groups` divides both counts of channels.
 */
typedef struct {
    int32_t batch, input_channels, output_channels, groups; /* from 1 */
    kp_conv_axis d, h, w;                                   /* in 2-D, all of `d` is 0 */
} kp_conv_shape;

/* The table's slots along one axis. */
typedef struct {
    int32_t leading;  /* one for each output that sees the leading pad */
    int32_t middle;   /* 1 if some output sees neither pad and another axis is padded, else 0 */
    int32_t trailing; /* one for each other output that sees the trailing pad */
    int32_t length;   /* their sum */
} kp_zero_point_axis;

/* All 0 if no output sees padding. */
typedef struct {
    kp_zero_point_axis d, h, w;
} kp_zero_point_geometry;

kp_status kp_zero_point_get_geometry(const kp_conv_shape *shape, kp_zero_point_geometry *geometry);

/* The table's size in bytes, which is 0 if no output sees padding; or a negative kp_status. */
int32_t kp_zero_point_get_table_size(const kp_conv_shape *shape);

/*
 * Fills table[d slot][h slot][w slot][output channel] with `zero_point` (-128..127) times the sum
 * of the weights that lie outside the input. `table` may be NULL if its size is 0.
 */
kp_status kp_zero_point_fill_table(const kp_conv_shape *shape, int32_t zero_point,
                                   const int8_t *filter, int32_t *table);

#endif
