/* Runs untrusted code on its own stack, under a watchdog, and survives its faults. */
#ifndef RT_CALL_H
#define RT_CALL_H

#include "report.h"

#include <stdbool.h>

/* Sums over the checked calls of one rt_run. */
struct rt_cost {
    uint32_t calls;
    uint32_t wraps;  /* of SysTick, each 2^24 ticks */
    uint32_t ticks;  /* of SysTick; on a board, of the cycle counter, and 0 if there is none */
    uint32_t excess; /* instructions among those ticks that silicon would not have run */
};

struct rt_outcome {
    struct rt_cost cost;
    /* Bits 0-7: r4-r11, 8: sp, 9-24: s16-s31; FPSCR, PRIMASK, BASEPRI, FAULTMASK, CONTROL, VPR,
     * MSP. */
    uint32_t clobbered;
    uint32_t entry_sp;
    uint32_t stray_write; /* the address of a canary above that which changed, or 0 */
    bool mended; /* a fault that only QEMU has (helium.h), which left its frame on the stack */
    bool slow;   /* SysTick wrapped, even if its interrupt was masked */
    bool abandoned;
    struct rt_event
        why; /* when abandoned: a fault, a stack overflow, a timeout or a damaged frame */
};

void rt_calls_open(void);

/*
 * Whether `ticks` must be right, as at first. It takes a restart of the timer, which QEMU finds
 * slow. Two readings would not do: a wrap that falls between two instructions can lose one of them.
 */
void rt_count_ticks(bool wanted);

/* Whether calls go to the shadow of the program (helium.h). */
void rt_use_shadow(bool wanted);

/* What a mended fault costs, beyond the part that its handler can time. */
void rt_calibrate_mending(uint32_t instructions);

/* A watchdog of 0 wraps turns the timer's interrupt off, and with it the count of wraps. */
const struct rt_outcome *rt_run(void (*body)(void), uint32_t watchdog_wraps, uint32_t poison);

/* Executes exactly 2 * iterations + 1 instructions. */
void rt_known_loop(uint32_t iterations);

/* The most stack that the last run's checked calls took, in bytes. */
uint32_t rt_stack_used(void);

#endif
