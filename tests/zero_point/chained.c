#include "chained.h"

#include <stdbool.h>

static bool is_in(damaged_region region, const kp_zero_point_geometry *slots, int32_t slot)
{
    const int32_t w = slot % slots->w.length, h = slot / slots->w.length % slots->h.length;
    const int32_t d = slot / slots->w.length / slots->h.length;
    const bool inside[] = {
        [FRONT] = d < slots->d.leading,
        [BACK] = d >= slots->d.length - slots->d.trailing,
        [TOP] = h < slots->h.leading,
        [BOTTOM] = h >= slots->h.length - slots->h.trailing,
        [LEFT] = w < slots->w.leading,
        [RIGHT] = w >= slots->w.length - slots->w.trailing,
        [TOP_AND_LEFT] = h < slots->h.leading || w < slots->w.leading,
        [INTERIOR] = d == slots->d.leading && h == slots->h.leading && w == slots->w.leading,
    };
    return inside[region];
}

kp_status chained_conv(damaged_region region, const kp_conv_shape *shape,
                       const kp_conv_quantisation *quantisation, const int8_t *input,
                       const int8_t *filter, const int32_t *bias, int32_t *table, int32_t *scratch,
                       int8_t *output)
{
    kp_zero_point_geometry slots;
    if (kp_zero_point_get_geometry(shape, &slots) ||
        kp_zero_point_fill_table(shape, quantisation->input_zero_point, filter, table)) {
        return KP_BAD_ARGUMENT;
    }
    const int32_t entries = kp_zero_point_get_table_size(shape) / (int32_t)sizeof *table;
    for (int32_t i = 0; i < entries; i++) {
        table[i] += is_in(region, &slots, i / shape->output_channels) ? 1 << 24 : 0;
    }
    return (shape->d.input ? kp_conv3d_s8 : kp_conv2d_s8)(shape, quantisation, input, filter, bias,
                                                          table, scratch, output);
}
