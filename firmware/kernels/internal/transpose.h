/* Transposition of dense matrices, one after another, whose elements have 8, 16 or 32 bits. */
#ifndef KP_INTERNAL_TRANSPOSE_H
#define KP_INTERNAL_TRANSPOSE_H

#include "copy.h"

typedef void kp_transpose(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                          int32_t columns);

kp_transpose kp_transpose_8, kp_transpose_16, kp_transpose_32;

/* Runs its statement with `input` and `output` at each matrix, of `bytes` bytes. */
#define KP_EACH_MATRIX(matrices, bytes)                                                            \
    for (int32_t matrices_left = (matrices); matrices_left > 0;                                    \
         matrices_left--, input += (bytes), output += (bytes))

/* The long axis goes in the inner loop. */
KP_INLINE void kp_transpose_plainly(const uint8_t *input, uint8_t *output, int32_t rows,
                                    int32_t columns, int32_t size)
{
    const bool wide = columns > rows;
    const int32_t lines = wide ? rows : columns, length = wide ? columns : rows;
    for (int32_t line = 0; line < lines; line++) {
        if (wide) {
            const uint8_t *from = input + line * length * size;
            uint8_t *to = output + line * size;
            for (int32_t i = 0; i < length; i++) {
                kp_copy_element(from + i * size, to + i * lines * size, size);
            }
        } else {
            const uint8_t *from = input + line * size;
            uint8_t *to = output + line * length * size;
            for (int32_t i = 0; i < length; i++) {
                kp_copy_element(from + i * lines * size, to + i * size, size);
            }
        }
    }
}

#endif
