/* A matrix is seen as `lanes` planes on one side, and as pixels of `lanes` elements on the other.
 * Gathers and scatters are slow on silicon, so they serve only where VLDn and VSTn cannot. */
#include "transpose.h"

#if KP_HELIUM

#include "assembly.h"
#include "helium.h"

#define VECTOR_BYTES 16
#define TILE 16

/* Moves `count` vectors of each plane of each matrix. The planes are `stride` bytes apart. */
typedef void shuffle(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t stride,
                     int32_t count);

/* clang-format off */
#define PLANE(n) [plane##n] "+&r"(planes[n])
#define PLANES_2 PLANE(0), PLANE(1)
#define PLANES_4 PLANES_2, PLANE(2), PLANE(3)

/* Has a pointer to `pointers` of the planes, evenly spaced. `body` leaves %[stage] as it was. */
#define SHUFFLE(name, lanes, pointers, planar, interleaved, body)                                  \
    static void name(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t stride,      \
                     int32_t count)                                                                \
    {                                                                                              \
        uint32_t stage[8 * VECTOR_BYTES / sizeof(uint32_t)];                                       \
        KP_EACH_MATRIX(matrices, lanes * stride) {                                                 \
            const uint8_t *pixels = interleaved, *planes[pointers], *odd;                          \
            KP_UNROLL_LANES                                                                        \
            for (int32_t i = 0; i < pointers; i++) {                                               \
                planes[i] = planar + i * (lanes / pointers) * stride;                              \
            }                                                                                      \
            __asm__ volatile(KP_TIMES(body)                                                        \
                             : [pixels] "+&r"(pixels), [odd] "=&r"(odd), PLANES_##pointers         \
                             : [count] "r"(count), [stage] "r"(stage),                             \
                               [to_odd] "r"(stride - VECTOR_BYTES)                                 \
                             : KP_CLOBBERS);                                                       \
        }                                                                                          \
    }

#define MOVE(operation, n) operation " q" #n ", [%[plane" #n "]], #16\n"
#define MOVE_2(operation) MOVE(operation, 0) MOVE(operation, 1)
#define MOVE_4(operation) MOVE_2(operation) MOVE(operation, 2) MOVE(operation, 3)

#define SHUFFLES(lanes, bits)                                                                      \
    SHUFFLE(interleave_##lanes##x##bits, lanes, lanes, input, output,                              \
            MOVE_##lanes("vldrb.8") KP_VST##lanes(bits, "%[pixels]"))                              \
    SHUFFLE(separate_##lanes##x##bits, lanes, lanes, output, input,                                \
            KP_VLD##lanes(bits, "%[pixels]") MOVE_##lanes("vstrb.8"))

/* Eight lanes pass through the stack as two sets of four: the even, and then the odd. */
#define EACH_OF_FOUR(step, argument)                                                               \
    step(argument, 0) step(argument, 1) step(argument, 2) step(argument, 3)
#define MOVE_ODD(operation, n)                                                                     \
    "add %[odd], %[plane" #n "], %[to_odd]\n" operation " q" #n ", [%[odd]]\n"
#define STAGED(operation, n)                                                                       \
    operation " q0, [%[stage], #16 * " #n "]\n" operation " q1, [%[stage], #16 * " #n " + 64]\n"
#define JOIN(bits, n) STAGED("vldrw.32", n) KP_VST2(bits, "%[pixels]")
#define SPLIT(bits, n) KP_VLD2(bits, "%[pixels]") STAGED("vstrw.32", n)

#define SHUFFLES_OF_EIGHT(bits)                                                                    \
    SHUFFLE(interleave_8x##bits, 8, 4, input, output,                                              \
            MOVE_4("vldrb.8") KP_VST4(bits, "%[stage]")                                            \
            EACH_OF_FOUR(MOVE_ODD, "vldrb.8") KP_VST4(bits, "%[stage]")                            \
            "sub %[stage], #128\n" EACH_OF_FOUR(JOIN, bits))                                       \
    SHUFFLE(separate_8x##bits, 8, 4, output, input,                                                \
            EACH_OF_FOUR(SPLIT, bits)                                                              \
            KP_VLD4(bits, "%[stage]") MOVE_4("vstrb.8")                                            \
            KP_VLD4(bits, "%[stage]") EACH_OF_FOUR(MOVE_ODD, "vstrb.8")                            \
            "sub %[stage], #128\n")

SHUFFLES(2, 8)
SHUFFLES(2, 16)
SHUFFLES(2, 32)
SHUFFLES(4, 8)
SHUFFLES(4, 16)
SHUFFLES(4, 32)
SHUFFLES_OF_EIGHT(8)
SHUFFLES_OF_EIGHT(16)

/* One plane against its lane of `count` pixels. The offsets must fit an element. */
#define STRIDED(bits, pixels, body)                                                                \
    __asm__ volatile("vidup.u" #bits " q1, %[zero], #1\n"                                          \
                     "vmul.i" #bits " q1, q1, %[lanes]\n"                                          \
                     KP_EACH_VECTOR(bits, body "add %[" #pixels "], %[step]\n")                    \
                     : [from] "+&r"(from), [to] "+&r"(to), [zero] "+&r"(zero)                      \
                     : [count] "r"(count), [lanes] "r"(lanes), [step] "r"(VECTOR_BYTES * lanes)    \
                     : KP_CLOBBERS)
#define SCATTER(letter, bits, scale)                                                               \
    STRIDED(bits, to, "vldr" #letter "." #bits " q0, [%[from]], #16\n"                             \
                      "vstr" #letter "." #bits " q0, [%[to], q1" scale "]\n")
#define GATHER(letter, bits, scale)                                                                \
    STRIDED(bits, from, "vldr" #letter ".u" #bits " q0, [%[from], q1" scale "]\n"                  \
                        "vstr" #letter "." #bits " q0, [%[to]], #16\n")
/* clang-format on */

KP_INLINE void transpose_strided(const uint8_t *input, uint8_t *output, int32_t rows,
                                 int32_t columns, int32_t size)
{
    const int32_t lanes = kp_min(rows, columns), count = kp_max(rows, columns);
    for (int32_t lane = 0; lane < lanes; lane++) {
        /* VIDUP takes an even register. */
        register int32_t zero __asm__("r4");
        const uint8_t *from = input + lane * size * (rows == lanes ? count : 1);
        uint8_t *to = output + lane * size * (rows == lanes ? 1 : count);
        zero = 0;
        if (rows == lanes) {
            if (size == 1) {
                SCATTER(b, 8, "");
            } else if (size == 2) {
                SCATTER(h, 16, ", uxtw #1");
            } else {
                SCATTER(w, 32, ", uxtw #2");
            }
        } else if (size == 1) {
            GATHER(b, 8, "");
        } else if (size == 2) {
            GATHER(h, 16, ", uxtw #1");
        } else {
            GATHER(w, 32, ", uxtw #2");
        }
    }
}

/* Returns false unless one side has `lanes`, and the other at least a vector. A last step that
 * overlaps the one before it takes what remains. */
KP_INLINE bool try_shuffle(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                           int32_t columns, int32_t size, int32_t lanes, shuffle *interleave,
                           shuffle *separate)
{
    const int32_t plane = (rows == lanes ? columns : rows) * size, last = plane - VECTOR_BYTES;
    if ((rows != lanes && columns != lanes) || last < 0) {
        return false;
    }
    (rows == lanes ? interleave : separate)(input, output, matrices, plane, plane / VECTOR_BYTES);
    if (plane % VECTOR_BYTES && rows == lanes) {
        interleave(input + last, output + last * lanes, matrices, plane, 1);
    } else if (plane % VECTOR_BYTES) {
        separate(input + last * lanes, output + last, matrices, plane, 1);
    }
    return true;
}

#define TRY_SHUFFLE(lanes, bits)                                                                   \
    try_shuffle(input, output, matrices, rows, columns, bits / 8, lanes,                           \
                interleave_##lanes##x##bits, separate_##lanes##x##bits)

/* Interleaves the bytes of four rows at a time, and then the words of those four results. */
KP_INLINE void transpose_tile(const uint8_t *input, uint8_t *output, int32_t rows, int32_t columns)
{
    uint32_t stages[2 * TILE * TILE / sizeof(uint32_t)];
    uint32_t *next = stages;
    /* clang-format off */
#define TAKE_ROW(unused, n) "vldrb.8 q" #n ", [%[input]]\nadd %[input], %[columns]\n"
#define TAKE_WORDS(back, n) "vldrw.32 q" #n ", [%[next], #64 * " #n " - " #back "]\n"
#define JOIN_WORDS(back) EACH_OF_FOUR(TAKE_WORDS, back) KP_VST4(32, "%[next]")
    __asm__ volatile(KP_REPEAT_4(EACH_OF_FOUR(TAKE_ROW, ) KP_VST4(8, "%[next]"))
                     JOIN_WORDS(256) JOIN_WORDS(304) JOIN_WORDS(352) JOIN_WORDS(400)
                     "sub %[next], #256\n"
                     KP_REPEAT_2(KP_REPEAT_8("vldrw.32 q0, [%[next]], #16\n"
                                             "vstrb.8 q0, [%[output]]\n"
                                             "add %[output], %[rows]\n"))
                     : [input] "+&r"(input), [output] "+&r"(output), [next] "+&r"(next)
                     : [rows] "r"(rows), [columns] "r"(columns)
                     : KP_CLOBBERS);
    /* clang-format on */
}

/* Tiles at the far edges overlap their neighbours. */
static void transpose_tiles(const uint8_t *input, uint8_t *output, int32_t rows, int32_t columns)
{
    for (int32_t top = 0; top < rows; top += TILE) {
        const int32_t row = kp_min(top, rows - TILE);
        for (int32_t left = 0; left < columns; left += TILE) {
            const int32_t column = kp_min(left, columns - TILE);
            transpose_tile(input + row * columns + column, output + column * rows + row, rows,
                           columns);
        }
    }
}

void kp_transpose_8(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                    int32_t columns)
{
    if (TRY_SHUFFLE(4, 8) || TRY_SHUFFLE(8, 8) || TRY_SHUFFLE(2, 8)) {
        return;
    }
    KP_EACH_MATRIX(matrices, rows * columns) {
        if (kp_min(rows, columns) >= TILE) {
            transpose_tiles(input, output, rows, columns);
        } else {
            transpose_strided(input, output, rows, columns, 1);
        }
    }
}

void kp_transpose_16(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                     int32_t columns)
{
    if (TRY_SHUFFLE(8, 16) || TRY_SHUFFLE(4, 16) || TRY_SHUFFLE(2, 16)) {
        return;
    }
    KP_EACH_MATRIX(matrices, rows * columns * 2) {
        if (kp_min(rows, columns) > UINT16_MAX / 7) {
            kp_transpose_plainly(input, output, rows, columns, 2);
        } else {
            transpose_strided(input, output, rows, columns, 2);
        }
    }
}

void kp_transpose_32(const uint8_t *input, uint8_t *output, int32_t matrices, int32_t rows,
                     int32_t columns)
{
    if (TRY_SHUFFLE(4, 32) || TRY_SHUFFLE(2, 32)) {
        return;
    }
    KP_EACH_MATRIX(matrices, rows * columns * 4) {
        transpose_strided(input, output, rows, columns, 4);
    }
}

#endif
