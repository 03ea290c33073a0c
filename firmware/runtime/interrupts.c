#include "interrupts.h"

#include "call.h"
#include "core.h"
#include "fill.h"
#include "helium.h"

#define SCRIBBLE 0x3Au
#define RETURNS_TO_KERNEL_STACK (1u << 2)
#define RETURNS_WITHOUT_FP (1u << 4)
#define FRAME_IS_PADDED (1u << 9)
#define BASIC_FRAME_WORDS 8u
#define FP_FRAME_WORDS 26u
/* Prologues and epilogues move sp, so each gets an interrupt to itself. */
#define PROLOGUE_TICKS RT_TICKS(24u)
/* The timer runs for so long before the kernel goes on. */
#define RETURN_TICKS RT_TICKS(3u)

/* While this is not 0, trampoline.S brings each tick here and not to the watchdog. */
uint32_t rt_interrupts_left;

static struct rt_interrupts plan;
static uint32_t instant, last_pc, step_ticks;

static uint32_t instant_of(uint32_t number)
{
    const uint32_t random = rt_mix(plan.seed, number), part = plan.ticks / (plan.planned - 2u) + 1u;
    const uint32_t near = random % (part < PROLOGUE_TICKS ? part : PROLOGUE_TICKS);
    return number == 0                   ? near
           : number == plan.planned - 1u ? plan.ticks - near
                                         : (number - 1u) * part + random % part;
}

static void set_timer(uint32_t ticks)
{
    SYST_RVR = ticks < SYSTICK_PERIOD ? ticks : SYSTICK_PERIOD - 1u;
    SYST_CVR = 0;
}

static void plan_the_next(void)
{
    if (!rt_interrupts_left) {
        set_timer(SYSTICK_PERIOD);
    } else if (plan.are_steps) {
        set_timer(step_ticks);
    } else {
        const uint32_t next = instant_of(plan.count - rt_interrupts_left);
        const uint32_t gap = next > instant ? next - instant : 1u;
        instant += gap;
        set_timer(gap + RETURN_TICKS);
    }
}

void rt_interrupts_begin(const struct rt_interrupts *chosen)
{
    plan = *chosen;
    rt_interrupts_left = plan.count;
    instant = last_pc = 0;
    step_ticks = RT_TICKS(2u);
    if (plan.count) {
        plan_the_next();
    }
}

void rt_interrupts_hold_one(void)
{
    rt_interrupts_left = 1;
    SCB_ICSR = ICSR_PEND_TICK;
}

/* A real handler may use any amount of the stack, and the frame has words that nothing promises. */
static void scribble_below_sp(uint32_t *frame, uint32_t words)
{
    uint8_t *deepest = (uint8_t *)rt_last_outcome()->entry_sp - plan.stack_bytes;
    rt_fill(deepest > rt_stack_limit ? deepest : rt_stack_limit, (uint8_t *)frame, SCRIBBLE);
#ifndef __ARM_FEATURE_MVE
    if (words == FP_FRAME_WORDS) {
        frame[words - 1u] = SCRIBBLE;
    }
#endif
    if (frame[7] & FRAME_IS_PADDED) {
        frame[words] = SCRIBBLE;
    }
}

/* Called by trampoline.S with the timer stopped. */
void rt_on_interrupt(uint32_t *frame, uint32_t exception_return)
{
    const uint32_t words =
        exception_return & RETURNS_WITHOUT_FP ? BASIC_FRAME_WORDS : FP_FRAME_WORDS;
    SCB_ICSR = ICSR_DROP_TICK;
    rt_interrupts_left--;
    if (exception_return & RETURNS_TO_KERNEL_STACK && (uint8_t *)frame >= rt_stack_limit &&
        (uint8_t *)(frame + words) < rt_stack_top) {
        const uint32_t pc = rt_unshadowed(frame[6]);
        /* A step grows until the kernel just gets one instruction further. */
        step_ticks += pc == last_pc ? RT_TICKS(1u) / 4u + 1u : 0;
        last_pc = pc;
        if (plan.count) {
            scribble_below_sp(frame, words);
        }
    }
    if (plan.count) {
        plan_the_next();
    }
}

uint32_t rt_interrupts_end(void)
{
    if (rt_interrupts_left) {
        SCB_ICSR = ICSR_DROP_TICK;
    }
    if (rt_interrupts_left && plan.count) {
        set_timer(SYSTICK_PERIOD);
    }
    rt_interrupts_left = 0;
    return last_pc;
}
