/* The table and the convolution together, as a product uses them, with a choice of damage. */
#include "kp_conv.h"

/* The slots of the table that are damaged. */
typedef enum {
    NOWHERE,
    FRONT,
    BACK,
    TOP,
    BOTTOM,
    LEFT,
    RIGHT,
    TOP_AND_LEFT,
    INTERIOR
} damaged_region;

kp_status chained_conv(damaged_region region, const kp_conv_shape *shape,
                       const kp_conv_quantisation *quantisation, const int8_t *input,
                       const int8_t *filter, const int32_t *bias, int32_t *table, int32_t *scratch,
                       int8_t *output);
