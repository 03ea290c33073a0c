/* Bytes and halves are transposed in tiles of 4 x 4, which move as words. */
#include "transpose.h"

#if KP_DSP

#include "assembly.h"
#include "dsp.h"

/* Exchanges the odd bytes of `a` with the even bytes of `b`. */
KP_INLINE void exchange(uint32_t *a, uint32_t *b)
{
    const uint32_t difference = (*a >> 8 ^ *b) & 0x00FF00FFu;
    *a ^= difference << 8;
    *b ^= difference;
}

/* Of a tile's four rows, `loads` are read; of its four columns, `stores` are written. */
KP_INLINE void tile_8(const uint8_t *input, int32_t input_stride, int32_t loads, uint8_t *output,
                      int32_t output_stride, int32_t stores)
{
    uint32_t a = kp_load_word(input), b = kp_load_word(input + input_stride);
    uint32_t c = kp_load_word(input + 2 * input_stride), d;
    exchange(&a, &b);
    if (loads == 4) {
        d = kp_load_word(input + 3 * input_stride);
        exchange(&c, &d);
    } else {
        d = c >> 8;
    }
    kp_store_word(output, kp_low_halves(a, c));
    kp_store_word(output + output_stride, kp_low_halves(b, d));
    kp_store_word(output + 2 * output_stride, kp_high_halves(a, c));
    if (stores == 4) {
        kp_store_word(output + 3 * output_stride, kp_high_halves(b, d));
    }
}

/* A pixel of three bytes moves as a word that spills into the next, so the last goes bytewise. */
static void interleave_three(const uint8_t *input, uint8_t *output, int32_t pixels)
{
    const uint8_t *end = input + pixels;
    KP_UNROLL_LANES
    for (int32_t tiles = (pixels - 1) / 4; tiles > 0; tiles--, input += 4, output += 12) {
        tile_8(input, pixels, 3, output, 3, 4);
    }
    for (; input < end; input++, output += 3) {
        output[0] = input[0];
        output[1] = input[pixels];
        output[2] = input[2 * pixels];
    }
}

static void separate_three(const uint8_t *input, uint8_t *output, int32_t pixels)
{
    const uint8_t *end = output + pixels;
    KP_UNROLL_LANES
    for (int32_t tiles = (pixels - 1) / 4; tiles > 0; tiles--, input += 12, output += 4) {
        tile_8(input, 3, 4, output, pixels, 3);
    }
    for (; output < end; input += 3, output++) {
        output[0] = input[0];
        output[pixels] = input[1];
        output[2 * pixels] = input[2];
    }
}

KP_INLINE void tile_16(const uint8_t *input, int32_t input_stride, uint8_t *output,
                       int32_t output_stride)
{
    KP_UNROLL_LANES
    for (int32_t quarter = 0; quarter < 4; quarter++) {
        const int32_t row = quarter & 2, column = quarter % 2 * 2;
        const uint8_t *from = input + row * input_stride + 2 * column;
        uint8_t *to = output + column * output_stride + 2 * row;
        const uint32_t a = kp_load_word(from), b = kp_load_word(from + input_stride);
        kp_store_word(to, kp_low_halves(a, b));
        kp_store_word(to + output_stride, kp_high_halves(a, b));
    }
}

KP_INLINE void tile(const uint8_t *input, uint8_t *output, int32_t rows, int32_t columns,
                    int32_t size)
{
    if (size == 1) {
        tile_8(input, columns, 4, output, rows, 4);
    } else {
        tile_16(input, 2 * columns, output, 2 * rows);
    }
}

/* A line of tiles. The last overlaps the one before it, if `length` is no multiple of 4. */
KP_INLINE void strip(const uint8_t *input, int32_t input_step, uint8_t *output, int32_t output_step,
                     int32_t length, int32_t rows, int32_t columns, int32_t size)
{
    for (int32_t tiles = length / 4; tiles > 0; tiles--) {
        tile(input, output, rows, columns, size);
        input += 4 * input_step;
        output += 4 * output_step;
    }
    if (length % 4) {
        const int32_t back = 4 - length % 4;
        tile(input - back * input_step, output - back * output_step, rows, columns, size);
    }
}

/* clang-format off */
/* One plane against its lane of `count` pixels, which lie `stride` bytes apart. */
#define LANE(four, one)                                                                            \
    __asm__ volatile(KP_BY_FOURS(four, one)                                                        \
                     : [plane] "+&r"(plane), [pixel] "+&r"(pixel), [count] "+&r"(count)            \
                     : [stride] "r"(stride), [thrice] "r"(3 * stride)                              \
                     : KP_DSP_CLOBBERS)
#define STRIDED_ONE(operation) operation " r8, [%[pixel]]\nadd %[pixel], %[stride]\n"
#define STRIDED_FOUR(operation)                                                                    \
    operation " r8, [%[pixel]]\n"                                                                  \
    operation " r10, [%[pixel], %[stride]]\n"                                                      \
    operation " r12, [%[pixel], %[stride], lsl #1]\n"                                              \
    operation " lr, [%[pixel], %[thrice]]\n"                                                       \
    "add %[pixel], %[pixel], %[stride], lsl #2\n"
#define DENSE_ONE(operation, size) operation " r8, [%[plane]], #" #size "\n"
#define DENSE_FOUR(operation, size) KP_EACH_REGISTER(operation, ", [%[plane]], #" #size)
#define DENSE_WORDS(operation) operation " %[plane]!, {r8, r10, r12, lr}\n"

KP_INLINE void scatter(const uint8_t *plane, uint8_t *pixel, int32_t stride, int32_t count,
                       int32_t size)
{
    if (size == 1) {
        LANE(DENSE_FOUR("ldrb", 1) STRIDED_FOUR("strb"), DENSE_ONE("ldrb", 1) STRIDED_ONE("strb"));
    } else if (size == 2) {
        LANE(DENSE_FOUR("ldrh", 2) STRIDED_FOUR("strh"), DENSE_ONE("ldrh", 2) STRIDED_ONE("strh"));
    } else {
        LANE(DENSE_WORDS("ldm") STRIDED_FOUR("str"), DENSE_ONE("ldr", 4) STRIDED_ONE("str"));
    }
}

KP_INLINE void gather(const uint8_t *pixel, uint8_t *plane, int32_t stride, int32_t count,
                      int32_t size)
{
    if (size == 1) {
        LANE(STRIDED_FOUR("ldrb") DENSE_FOUR("strb", 1), STRIDED_ONE("ldrb") DENSE_ONE("strb", 1));
    } else if (size == 2) {
        LANE(STRIDED_FOUR("ldrh") DENSE_FOUR("strh", 2), STRIDED_ONE("ldrh") DENSE_ONE("strh", 2));
    } else {
        LANE(STRIDED_FOUR("ldr") DENSE_WORDS("stm"), STRIDED_ONE("ldr") DENSE_ONE("str", 4));
    }
}
/* clang-format on */

/* Four lanes at a time in tiles, and those that remain one by one. */
KP_INLINE void transpose(const uint8_t *input, uint8_t *output, int32_t rows, int32_t columns,
                         int32_t size)
{
    const int32_t lanes = kp_min(rows, columns), count = kp_max(rows, columns);
    int32_t lane = 0;
    for (; size < 4 && lane + 4 <= lanes; lane += 4) {
        if (rows == lanes) {
            strip(input + lane * count * size, size, output + lane * size, lanes * size, count,
                  rows, columns, size);
        } else {
            strip(input + lane * size, lanes * size, output + lane * count * size, size, count,
                  rows, columns, size);
        }
    }
    for (; lane < lanes; lane++) {
        if (rows == lanes) {
            scatter(input + lane * count * size, output + lane * size, lanes * size, count, size);
        } else {
            gather(input + lane * size, output + lane * count * size, lanes * size, count, size);
        }
    }
}

void kp_transpose_8(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                    int32_t columns)
{
    KP_EACH_MATRIX(matrices, rows * columns) {
        if (rows == 3) {
            interleave_three(input, output, columns);
        } else if (columns == 3) {
            separate_three(input, output, rows);
        } else {
            transpose(input, output, rows, columns, 1);
        }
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
