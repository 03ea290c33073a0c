#ifndef POOL_H
#define POOL_H

#include <stdint.h>

/* 2x2 max pooling of one HWC image. `depth` is a multiple of 4. An odd last row or column is
 * dropped. */
void halve_image(const int8_t *src, int8_t *dst, int rows, int columns, int depth);

#endif
