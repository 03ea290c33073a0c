/*
 * Passes as other callers would make them: with the buffers at other alignments, other values in
 * the registers, and either interrupts arriving, or interrupts masked and other bits in FPSCR.
 */
#ifndef RT_TRIALS_H
#define RT_TRIALS_H

#include "pass.h"

/* What the first pass gave, and the ticks of SysTick that it took. */
struct rt_reference {
    struct rt_result result;
    uint32_t ticks;
};

/*
 * The first sixteen give each buffer each of its alignments. Later ones have more interrupts. False
 * if one went so wrong that it ended them.
 */
bool rt_run_trials(const struct rt_reference *reference, uint32_t count);

/* The first pass again, with an interrupt after each instruction, or with very many if it is long.
 */
void rt_single_step(const struct rt_reference *reference);

/* Reports the dirty registers of this pass that change its result. False if none do. */
bool rt_blame_registers(const struct rt_pass *pass);

#endif
