#ifndef MOVING_SUM_H
#define MOVING_SUM_H

#include <stdint.h>

/* Writes length - window + 1 sums. */
void moving_sum_s16(const int16_t *samples, int32_t length, int32_t window, int32_t *sums);

#endif
