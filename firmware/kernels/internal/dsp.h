/* What the code for cores with the DSP extension shares. Its loops are in assembly where they
 * need LDM and STM, which compilers do not use. Those take ascending registers, hence r3 to r6. */
#ifndef KP_INTERNAL_DSP_H
#define KP_INTERNAL_DSP_H

#include "config.h"

/* clang-format off */
/* Covers %[count] elements: with `four` while it can, and then with `one`. Spoils %[count]. */
#define KP_BY_FOURS(four, one)                                                                     \
    "subs %[count], #4\n"                                                                          \
    "blo 2f\n"                                                                                     \
    "1:\n" four                                                                                    \
    "subs %[count], #4\n"                                                                          \
    "bhs 1b\n"                                                                                     \
    "2: adds %[count], #4\n"                                                                       \
    "beq 4f\n"                                                                                     \
    "3:\n" one                                                                                     \
    "subs %[count], #1\n"                                                                          \
    "bne 3b\n"                                                                                     \
    "4:\n"
#define KP_UNROLLED(one) KP_BY_FOURS(KP_REPEAT_4(one), one)
#define KP_EACH_REGISTER(operation, rest)                                                          \
    operation " r3" rest "\n" operation " r4" rest "\n"                                            \
    operation " r5" rest "\n" operation " r6" rest "\n"
/* clang-format on */

#define KP_DSP_CLOBBERS "r3", "r4", "r5", "r6", "cc", "memory"

typedef uint32_t __attribute__((may_alias, aligned(1))) kp_unaligned32;

KP_INLINE uint32_t kp_load_word(const void *from)
{
    return *(const kp_unaligned32 *)from;
}

KP_INLINE void kp_store_word(void *to, uint32_t word)
{
    *(kp_unaligned32 *)to = word;
}

/* In both, the half that comes from `a` is the lower. */
KP_INLINE uint32_t kp_low_halves(uint32_t a, uint32_t b)
{
    uint32_t packed;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(packed) : "r"(a), "r"(b));
    return packed;
}

KP_INLINE uint32_t kp_high_halves(uint32_t a, uint32_t b)
{
    uint32_t packed;
    __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(packed) : "r"(a), "r"(b));
    return packed;
}

#endif
