/* Every operation works on four 32-bit lanes. A type adds its own load or store to a template. */
#include "blend_plain.h"

#if KP_HELIUM

#include "assembly.h"
#include "helium.h"

/* clang-format off */
/* How each type is loaded and widened: the instruction, the bytes in four elements, the rest.
 * `q` is the number of a vector register. */
#define S8_LOAD "vldrb.s32"
#define S8_STEP "4"
#define S8_WIDEN(q) "vcvt.f32.s32 q" #q ", q" #q "\n"
#define U8_LOAD "vldrb.u32"
#define U8_STEP "4"
#define U8_WIDEN S8_WIDEN
#define F16_LOAD "vldrh.u32"
#define F16_STEP "8"
/* VCVTB.F32.F16, for which GNU as 2.40 encodes any register but q0 wrongly. */
#define F16_WIDEN(q) ".inst.w 0xFE3F0E01 + 0x2002 * " #q "\n"
#define F32_LOAD "vldrw.u32"
#define F32_STEP "16"
#define F32_WIDEN(q)
#define FIXED_S8_LOAD S8_LOAD
#define FIXED_S8_STEP S8_STEP
#define FIXED_S8_WIDEN(q)
#define FIXED_U8_LOAD U8_LOAD
#define FIXED_U8_STEP U8_STEP
#define FIXED_U8_WIDEN(q)

#define LOAD(type, q, pointer)                                                                     \
    type##_LOAD " q" #q ", [%[" pointer "]], #" type##_STEP "\n" type##_WIDEN(q)
#define GATHER(type, q, offsets) type##_LOAD " q" #q ", [%[input], " offsets "]\n" type##_WIDEN(q)
#define STORE_ROW(q) "vstrw.32 " q ", [%[to]], #16\n"

/* The two kinds of arithmetic. ADD_SCALED takes a scalar; ADD_PRODUCT a vector, and spoils `a`. */
#define REAL_MULTIPLY(to, a, b) "vmul.f32 " to ", " a ", " b "\n"
#define REAL_ADD_SCALED(to, a, b) "vfma.f32 " to ", " a ", " b "\n"
#define REAL_ADD_PRODUCT REAL_ADD_SCALED
#define FIXED_MULTIPLY(to, a, b) "vmul.i32 " to ", " a ", " b "\n"
#define FIXED_ADD_SCALED(to, a, b) "vmla.s32 " to ", " a ", " b "\n"
#define FIXED_ADD_PRODUCT(to, a, b) FIXED_MULTIPLY(a, a, b) "vadd.i32 " to ", " to ", " a "\n"

/* VLD4 sorts four pairs into offsets (q0, q1) and weights (q2, q3). */
#define ELEMENTS(type, kind, first_product)                                                        \
    for (int32_t left = planes; left; left--, input += stride, row += length) {                    \
        const kp_pair *pair = pairs;                                                               \
        kp_value *to = row;                                                                        \
        __asm__ volatile(KP_EACH_VECTOR(32, KP_VLD4(32, "%[pair]")                                 \
                                            GATHER(type, 4, "q0")                                  \
                                            first_product                                          \
                                            GATHER(type, 4, "q1")                                  \
                                            kind##_ADD_PRODUCT("q0", "q4", "q3")                   \
                                            STORE_ROW("q0"))                                       \
                         : [pair] "+&r"(pair), [to] "+&r"(to)                                      \
                         : [input] "r"(input), [count] "r"(length)                                 \
                         : KP_CLOBBERS, "q4");                                                     \
    }

#define TAKE_PAIR                                                                                  \
    "ldrd %[first], %[second], [%[pair]], #8\n"                                                    \
    "ldrd %[a], %[b], [%[pair]], #8\n"                                                             \
    "add %[first], %[input]\n"                                                                     \
    "add %[second], %[input]\n"

#define FOUR_LANES(type, kind)                                                                     \
    LOAD(type, 0, "first")                                                                         \
    kind##_MULTIPLY("q0", "q0", "%[a]")                                                            \
    LOAD(type, 1, "second")                                                                        \
    kind##_ADD_SCALED("q0", "q1", "%[b]")                                                          \
    STORE_ROW("q0")

/* Runs `loop` on each plane's row of pixels. */
#define PIXELS(loop, entries, ...)                                                                 \
    for (int32_t left = planes; left; left--, input += stride) {                                   \
        const kp_pair *pair = pairs;                                                               \
        int32_t first, second, a, b;                                                               \
        __asm__ volatile(loop                                                                      \
                         : [pair] "+&r"(pair), [to] "+&r"(row), [first] "=&l"(first),              \
                           [second] "=&l"(second), [a] "=&r"(a), [b] "=&r"(b)                      \
                         : [input] "r"(input), [count] "r"(entries) __VA_ARGS__                    \
                         : KP_CLOBBERS);                                                           \
    }

#define UNPACK_SPAN                                                                                \
    const int32_t planes = span->planes, length = span->length, stride = span->input_plane

/* A pixel's last vector may be partly empty, which leaves the row's pointer too far on. */
#define ACROSS(name, type, kind)                                                                   \
    KP_ACROSS(name)                                                                                \
    {                                                                                              \
        UNPACK_SPAN;                                                                               \
        const int32_t lanes = span->lanes;                                                         \
        if (add) {                                                                                 \
            ELEMENTS(type, kind, "vldrw.32 q0, [%[to]]\n" kind##_ADD_PRODUCT("q0", "q4", "q2"))    \
        } else if (lanes == 1) {                                                                   \
            ELEMENTS(type, kind, kind##_MULTIPLY("q0", "q4", "q2"))                                \
        } else {                                                                                   \
            PIXELS("2:\n" TAKE_PAIR KP_EACH_VECTOR(32, FOUR_LANES(type, kind))                     \
                   "sub %[to], %[excess]\n"                                                        \
                   "cmp %[pair], %[end]\n"                                                         \
                   "bne 2b\n",                                                                     \
                   lanes, , [end] "r"(pairs + length), [excess] "r"((-lanes & 3) * 4))             \
        }                                                                                          \
    }

#define ACROSS_PACKED(name, type, vectors)                                                         \
    KP_ACROSS(name)                                                                                \
    {                                                                                              \
        (void)add;                                                                                 \
        UNPACK_SPAN;                                                                               \
        PIXELS(KP_TIMES(TAKE_PAIR KP_REPEAT_##vectors(FOUR_LANES(type, REAL))),                    \
               length, )                                                                           \
    }

/* The outputs a quarter of the way from `left` (into q0) and from `right` (into q1). */
#define QUARTERS(left, right)                                                                      \
    REAL_MULTIPLY("q0", left, "%[near]") REAL_ADD_SCALED("q0", right, "%[far]")                    \
    REAL_MULTIPLY("q1", left, "%[far]") REAL_ADD_SCALED("q1", right, "%[near]")
#define QUARTER_WEIGHTS [near] "r"(0.75f), [far] "r"(0.25f)

/* Four gaps between pixels at a time. The last four overlap those before them. */
#define DOUBLE(name, type, source)                                                                 \
    KP_ACROSS(name)                                                                                \
    {                                                                                              \
        (void)pairs, (void)add;                                                                    \
        UNPACK_SPAN;                                                                               \
        const int32_t gaps = length / 2 - 1, size = kp_source_size(source);                        \
        if (gaps < 4) {                                                                            \
            kp_double_plainly(source, *span, input, row, 1);                                       \
            return;                                                                                \
        }                                                                                          \
        for (int32_t left = planes; left; left--, input += stride, row += length) {                \
            const uint8_t *first = input, *second = input + size;                                  \
            kp_value *to = row + 1;                                                                \
            row[0] = kp_load(source, input);                                                       \
            row[length - 1] = kp_load(source, input + gaps * size);                                \
            __asm__ volatile(KP_TIMES(FOUR_GAPS(type))                                             \
                             "sub %[first], %[back]\n"                                             \
                             "sub %[second], %[back]\n"                                            \
                             "sub %[to], %[to], %[back], lsl #%c[shift]\n"                         \
                             FOUR_GAPS(type)                                                       \
                             : [first] "+&l"(first), [second] "+&l"(second), [to] "+&r"(to)        \
                             : [count] "r"(gaps / 4), [back] "r"((4 - gaps % 4) * size),           \
                               [shift] "i"(source == KP_FROM_F16 ? 2 : 1), QUARTER_WEIGHTS         \
                             : KP_CLOBBERS);                                                       \
        }                                                                                          \
    }
#define FOUR_GAPS(type)                                                                            \
    LOAD(type, 2, "first") LOAD(type, 3, "second") QUARTERS("q2", "q3") KP_VST2(32, "%[to]")

/* Four lanes at a time, along the whole row. Pixels of the row lie `bytes` apart. */
#define DOUBLE_PACKED(name, type, lanes, bytes)                                                    \
    KP_ACROSS(name)                                                                                \
    {                                                                                              \
        (void)pairs, (void)add;                                                                    \
        UNPACK_SPAN;                                                                               \
        for (int32_t left = planes; left; left--, input += stride, row += length * lanes) {        \
            for (int32_t lane = 0; lane < lanes; lane += 4) {                                      \
                const uint8_t *from = input + 2 * lane;                                            \
                kp_value *to = row + lane;                                                         \
                __asm__ volatile(type##_LOAD " q2, [%[from]], #16\n" type##_WIDEN(2)               \
                                 "vstrw.32 q2, [%[to]], #" #bytes "\n"                             \
                                 "wls lr, %[count], 2f\n"                                          \
                                 "1:\n"                                                            \
                                 type##_LOAD " q3, [%[from]], #16\n" type##_WIDEN(3)               \
                                 QUARTERS("q2", "q3")                                              \
                                 "vstrw.32 q0, [%[to]], #" #bytes "\n"                             \
                                 "vmov q2, q3\n"                                                   \
                                 "vstrw.32 q1, [%[to]], #" #bytes "\n"                             \
                                 "le lr, 1b\n"                                                     \
                                 "2:\n"                                                            \
                                 "vstrw.32 q2, [%[to]]\n"                                          \
                                 : [from] "+&l"(from), [to] "+&r"(to)                              \
                                 : [count] "r"(length / 2 - 1), QUARTER_WEIGHTS                    \
                                 : KP_CLOBBERS);                                                   \
            }                                                                                      \
        }                                                                                          \
    }

/* Runs `body` on each plane's row. `sum` is read only where the blend has one. */
#define ROWS(body)                                                                                 \
    for (int32_t left = blend->planes;; output += blend->stride) {                                 \
        uint8_t *to = output;                                                                      \
        __asm__ volatile(KP_EACH_VECTOR(32, body)                                                  \
                         : [first] "+&r"(first), [second] "+&r"(second), [sum] "+&r"(sum),         \
                           [to] "+&l"(to)                                                          \
                         : [count] "r"(count), [a] "r"(a), [b] "r"(b), [gain] "r"(gain)            \
                         : KP_CLOBBERS);                                                           \
        if (--left == 0) {                                                                         \
            break;                                                                                 \
        }                                                                                          \
        if (count % 4) {                                                                           \
            const int32_t excess = -count & 3;                                                     \
            first -= excess;                                                                       \
            second -= excess;                                                                      \
            sum -= excess * sizeof(kp_value);                                                      \
        }                                                                                          \
    }

#define UNPACK_BLEND                                                                               \
    uintptr_t sum = (uintptr_t)blend->sum;                                                         \
    const int32_t a = blend->first_weight.fixed, b = blend->second_weight.fixed;                   \
    const int32_t gain = (kp_value){.real = blend->gain}.fixed, count = blend->count

#define ADD_ROW(kind, row, weight) LOAD(F32, 1, row) kind##_ADD_SCALED("q0", "q1", weight)

#define DOWN(name, kind, round, saturate, store)                                                   \
    KP_DOWN(name)                                                                                  \
    {                                                                                              \
        UNPACK_BLEND;                                                                              \
        if (sum) {                                                                                 \
            ROWS(LOAD(F32, 0, "sum") ADD_ROW(kind, "first", "%[a]")                                \
                 ADD_ROW(kind, "second", "%[b]") round saturate store)                             \
        } else {                                                                                   \
            ROWS(LOAD(F32, 0, "first") kind##_MULTIPLY("q0", "q0", "%[a]")                         \
                 ADD_ROW(kind, "second", "%[b]") round store)                                      \
        }                                                                                          \
    }

#define STORE_BYTES "vstrb.32 q0, [%[to]], #4\n"
#define SATURATE_S8 "vqmovnb.s32 q0, q0\nvqmovnb.s16 q0, q0\n"
#define SATURATE_U8 "vqmovunb.s32 q0, q0\nvqmovnb.u16 q0, q0\n"

ACROSS(kp_across_fixed_s8, FIXED_S8, FIXED)
ACROSS(kp_across_fixed_u8, FIXED_U8, FIXED)
DOWN(kp_down_s32, FIXED, , , STORE_ROW("q0"))
DOWN(kp_down_q22_u8, FIXED, "vrshr.s32 q0, q0, #22\n", SATURATE_U8, STORE_BYTES)
DOWN(kp_down_q20_s8, FIXED, "vshr.s32 q1, q0, #31\n"
                            "vadd.i32 q0, q0, q1\n"
                            "vrshr.s32 q0, q0, #20\n", , STORE_BYTES)

#define AREA_TERM(q, row, weight)                                                                  \
    LOAD(F32, q, row)                                                                              \
    "vshr.s32 q" #q ", q" #q ", #4\n"                                                              \
    FIXED_MULTIPLY("q" #q, "q" #q, weight)                                                         \
    "vshr.s32 q" #q ", q" #q ", #16\n"

KP_DOWN(kp_down_area_u8)
{
    UNPACK_BLEND;
    ROWS(AREA_TERM(0, "first", "%[a]") AREA_TERM(1, "second", "%[b]")
         "vadd.i32 q0, q0, q1\n"
         "vrshr.s32 q0, q0, #2\n" STORE_BYTES)
}

#if KP_HELIUM_FLOAT
ACROSS(kp_across_s8, S8, REAL)
ACROSS(kp_across_u8, U8, REAL)
ACROSS(kp_across_f16, F16, REAL)
ACROSS(kp_across_f32, F32, REAL)
ACROSS_PACKED(kp_across_nchw44, F32, 1)
ACROSS_PACKED(kp_across_nchw88, F16, 2)
DOUBLE(kp_double_f16, F16, KP_FROM_F16)
DOUBLE(kp_double_f32, F32, KP_FROM_F32)
DOUBLE_PACKED(kp_double_nchw44, F32, 4, 16)
DOUBLE_PACKED(kp_double_nchw88, F16, 8, 32)
DOWN(kp_down_s8, REAL, "vcvta.s32.f32 q0, q0\n", SATURATE_S8, STORE_BYTES)
DOWN(kp_down_u8, REAL, "vcvta.s32.f32 q0, q0\n", SATURATE_U8, STORE_BYTES)
DOWN(kp_down_truncated_u8, REAL, "vcvt.s32.f32 q0, q0\n", SATURATE_U8, STORE_BYTES)
DOWN(kp_down_f16, REAL, "vcvtb.f16.f32 q0, q0\n", , "vstrh.32 q0, [%[to]], #8\n")
DOWN(kp_down_f32, REAL, , , STORE_ROW("q0"))
DOWN(kp_down_mean_u8, FIXED, "vcvt.f32.s32 q0, q0\n"
                             "vmul.f32 q0, q0, %[gain]\n"
                             "vcvt.s32.f32 q0, q0\n", , STORE_BYTES)
#endif
/* clang-format on */

#endif
