#include "pool.h"

static int8_t larger(int8_t a, int8_t b)
{
    return a > b ? a : b;
}

void halve_image(const int8_t *src, int8_t *dst, int rows, int columns, int depth)
{
    const int row_step = columns * depth;
    for (int y = 0; y < rows / 2; y++) {
        for (int x = 0; x < columns / 2; x++) {
            const int8_t *top = src + 2 * (y * row_step + x * depth);
            const int8_t *bottom = top + row_step;
            for (int block = 0; block < depth; block += 4) {
                for (int c = block; c < block + 4; c++) {
                    *dst++ = larger(larger(top[c], top[c + depth]),
                                    larger(bottom[c], bottom[c + depth]));
                }
            }
        }
    }
}
