/* What a generated test program needs from the runtime, and what it owes it. */
#ifndef RT_PROGRAM_H
#define RT_PROGRAM_H

#include <stddef.h>
#include <stdint.h>

struct rt_kernel {
    /* Asks the library's size getters. NULL when the kernel has none. */
    void (*size)(const void *row);
    /* Calls the kernel once and returns its status. */
    int32_t (*call)(const void *row);
};

extern const struct rt_kernel rt_kernels[];
extern const uint32_t rt_program_features;

#define RT_FEATURE_DSP 1u
#define RT_FEATURE_MVE 2u

#if defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 1)
#define RT_COMPILED_FEATURES (RT_FEATURE_DSP | RT_FEATURE_MVE)
#elif defined(__ARM_FEATURE_DSP) && __ARM_FEATURE_DSP
#define RT_COMPILED_FEATURES RT_FEATURE_DSP
#else
#define RT_COMPILED_FEATURES 0u
#endif

/* Rows name buffers by index. A negative index gives NULL, as do most empty buffers. */
void *rt_buffer(int32_t index);
int32_t rt_buffer_size(int32_t index);
void rt_request_size(int32_t index, int32_t bytes);
/* After rt_request_size: what a host tool is told for the same buffer. */
void rt_expect_size(int32_t index, int32_t bytes);

/* For a buffer that is filled on the target, and that the kernel may then only read. */
uint32_t rt_buffer_crc(int32_t index);
void rt_expect_unchanged(int32_t index, uint32_t crc);

typedef void (*rt_function)(void);
rt_function rt_checked(rt_function callee, uint32_t arguments);

/* The most of r0-r3 and of s0-s15 that a call's arguments take, and their bytes on the stack. */
#define RT_ARGUMENTS(core, fp, stacked_bytes)                                                      \
    ((4 - (core)) << 24 | (16 - (fp)) << 16 | (stacked_bytes))

/*
 * RT_CHECKED(f, n)(a, b) is f(a, b), timed, with the registers and the caller's frame checked.
 * `n` is from RT_ARGUMENTS, or is just the bytes on the stack if any register may hold an argument.
 */
#define RT_CHECKED(function, arguments)                                                            \
    ((__typeof__(&function))rt_checked((rt_function)function, arguments))

/* The same for a call that only prepares for the kernel, and is no part of its cost. */
rt_function rt_uncounted(rt_function callee, uint32_t arguments);
#define RT_UNCOUNTED(function, arguments)                                                          \
    ((__typeof__(&function))rt_uncounted((rt_function)function, arguments))

#ifdef __ARM_PCS_VFP
#define RT_BY_FLOAT_ABI(soft, hard) hard
#else
#define RT_BY_FLOAT_ABI(soft, hard) soft
#endif

/* For a variable of ours that code under test writes, through a callback. It starts as zeros. */
#define RT_SUPPORT_DATA __attribute__((section(".bss.rt_support")))

/* For a struct in the caller's frame that the kernel is given without `const`. */
void rt_may_change(void *start, size_t size);

#endif
