#include "moving_sum.h"

void moving_sum_s16(const int16_t *samples, int32_t length, int32_t window, int32_t *sums)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < length; i++) {
        sum += samples[i];
        if (i >= window - 1) {
            *sums++ = sum;
            sum -= samples[i - window + 1];
        }
    }
}
