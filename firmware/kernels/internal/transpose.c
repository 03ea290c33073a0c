#include "transpose.h"

#if !KP_HELIUM && !KP_DSP

/* `lanes` is a constant, so a pixel is straight-line code. */
KP_INLINE void transpose_lanes(const uint8_t *restrict input, uint8_t *restrict output,
                               int32_t rows, int32_t columns, int32_t size, int32_t lanes)
{
    if (rows == lanes) {
        for (int32_t pixel = 0; pixel < columns; pixel++) {
            KP_UNROLL_LANES
            for (int32_t lane = 0; lane < lanes; lane++) {
                kp_copy_element(input + (lane * columns + pixel) * size,
                                output + (pixel * lanes + lane) * size, size);
            }
        }
    } else {
        for (int32_t pixel = 0; pixel < rows; pixel++) {
            KP_UNROLL_LANES
            for (int32_t lane = 0; lane < lanes; lane++) {
                kp_copy_element(input + (pixel * lanes + lane) * size,
                                output + (lane * rows + pixel) * size, size);
            }
        }
    }
}

KP_INLINE void transpose(const uint8_t *input, uint8_t *output, int32_t rows, int32_t columns,
                         int32_t size)
{
    switch (kp_min(rows, columns)) {
    case 3:
        transpose_lanes(input, output, rows, columns, size, 3);
        break;
    case 4:
        transpose_lanes(input, output, rows, columns, size, 4);
        break;
    case 8:
        transpose_lanes(input, output, rows, columns, size, 8);
        break;
    default:
        kp_transpose_plainly(input, output, rows, columns, size);
    }
}

void kp_transpose_8(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                    int32_t columns)
{
    KP_EACH_MATRIX(matrices, rows * columns * 1) {
        transpose(input, output, rows, columns, 1);
    }
}

void kp_transpose_16(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                     int32_t columns)
{
    KP_EACH_MATRIX(matrices, rows * columns * 2) {
        transpose(input, output, rows, columns, 2);
    }
}

void kp_transpose_32(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                     int32_t columns)
{
    KP_EACH_MATRIX(matrices, rows * columns * 4) {
        transpose(input, output, rows, columns, 4);
    }
}

#endif
