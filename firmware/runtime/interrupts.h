/* Interrupts a kernel as other work would, from SysTick. Under QEMU the instants repeat exactly. */
#ifndef RT_INTERRUPTS_H
#define RT_INTERRUPTS_H

#include <stdbool.h>
#include <stdint.h>

struct rt_interrupts {
    /* Three or more are planned, evenly through the call. The first `count` of them come. */
    uint32_t planned, count;
    uint32_t seed;
    /* What the call took when it was left alone: ticks of SysTick, and bytes of stack. */
    uint32_t ticks, stack_bytes;
    /* They are not spread, but come after each instruction. */
    bool are_steps;
};

/* Before the call, while the timer is stopped. */
void rt_interrupts_begin(const struct rt_interrupts *plan);

/* For a call with interrupts masked: one waits, and is taken if the kernel ever unmasks them. */
void rt_interrupts_hold_one(void);

/* Gives the timer back to the watchdog. Returns the pc at the last interrupt, or 0 for none. */
uint32_t rt_interrupts_end(void);

#endif
