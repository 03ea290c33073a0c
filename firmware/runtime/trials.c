#include "trials.h"

#include "core.h"
#include "slots.h"

#define ALIGNMENTS 16u
/* In all other calls the inputs lie below the outputs. */
#define REVERSED_TRIAL 1u
#define LEAST_INTERRUPTS 5u
#define MOST_INTERRUPTS 256u
#define TICKS_FOR_EACH_INTERRUPT RT_TICKS(16384u)
#define LATER_INTERRUPTS_FACTOR 12u
#define MOST_STEPS 21000u
/* For the instructions around each call, and for ticks that are not quite as many as was said. */
#define SPARE_STEPS 1000u

/* Helium's registers are named whole. */
#ifdef __ARM_FEATURE_MVE
#define FP_REGISTER_BITS 15u
#else
#define FP_REGISTER_BITS 1u
#endif

/* The one that is being tried. The main stack has no room for copies of it. */
static struct rt_pass pass;

static bool differs_from(struct rt_result result)
{
    return rt_results_differ(rt_try_pass(&pass), result);
}

static bool differs_when_dirty(struct rt_registers dirty, struct rt_result clean)
{
    pass.caller.dirty = dirty;
    return differs_from(clean);
}

bool rt_blame_registers(const struct rt_pass *dirty_pass)
{
    struct rt_registers culprits = {0};
    pass = *dirty_pass;
    pass.is_unwatched = false;
    pass.caller.dirty = culprits;
    const struct rt_result clean = rt_try_pass(&pass);
    /* A kernel whose result changes from call to call would blame them all. */
    if (!clean.finished || !differs_when_dirty(RT_ALL_REGISTERS, clean) ||
        differs_when_dirty(culprits, clean)) {
        return false;
    }
    for (uint32_t bit = 1; bit & RT_ALL_REGISTERS.core; bit <<= 1) {
        culprits.core |= differs_when_dirty((struct rt_registers){bit, 0}, clean) ? bit : 0;
    }
    for (uint32_t bits = FP_REGISTER_BITS; bits && RT_HAS_FP_REGISTERS;
         bits *= FP_REGISTER_BITS + 1u) {
        culprits.fp |= differs_when_dirty((struct rt_registers){0, bits}, clean) ? bits : 0;
    }
    rt_report((struct rt_event){
        .kind = RT_EVENT_ENTRY, .offset = (int32_t)culprits.fp, .detail = culprits.core});
    return true;
}

/* The first of the interrupts that spoils the result says where the data lay below sp. */
static bool blame_an_interrupt(struct rt_result undisturbed)
{
    uint32_t *count = &pass.caller.interrupts.count;
    uint32_t harmless = 0, harmful = *count = pass.caller.interrupts.planned;
    if (!differs_from(undisturbed)) {
        *count = 0;
        return false;
    }
    uint32_t pc = rt_last_outcome()->interrupted_at;
    while (harmful - harmless > 1u) {
        *count = (harmless + harmful) / 2u;
        if (differs_from(undisturbed)) {
            harmful = *count;
            pc = rt_last_outcome()->interrupted_at;
        } else {
            harmless = *count;
        }
    }
    rt_report((struct rt_event){.kind = RT_EVENT_INTERRUPTED, .pc = pc});
    return true;
}

static bool blame_the_masks(struct rt_result unmasked)
{
    pass.caller.is_masked = true;
    const bool differs = differs_from(unmasked);
    pass.caller.is_masked = false;
    if (differs) {
        rt_report((struct rt_event){.kind = RT_EVENT_ENTRY, .detail = RT_ENTRY_MASKS});
    }
    return differs;
}

/*
 * For each buffer this is a permutation of the trials, and each buffer has its own. The first two
 * trials take the lowest bit through its values, the first four the two lowest, and so on.
 */
static uint8_t skew_of(uint32_t buffer, uint32_t trial)
{
    const uint32_t random = rt_mix(~rt_test->seed + trial / ALIGNMENTS, buffer);
    const uint32_t steps = trial ^ random ^ (trial >> 1 & random >> 4) ^ (trial >> 2 & random >> 8);
    return (uint8_t)(steps * rt_slots[buffer].spec.alignment % ALIGNMENTS);
}

/* Of the buffers, only those from `first` to before `end` leave their boundaries. */
static void skew_buffers(uint32_t trial, uint32_t first, uint32_t end)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        rt_slots[i].skew = i >= first && i < end ? skew_of(i, trial) : 0;
    }
}

/* Names the buffer whose address matters, if one does alone. Then the pass is run in earnest. */
static void blame_an_alignment(uint32_t trial, struct rt_result right)
{
    struct rt_event event = {.kind = RT_EVENT_ALIGNMENT, .offset = -1};
    skew_buffers(trial, 0, 0);
    const bool is_right_if_aligned = !differs_from(right);
    for (uint32_t i = 0; is_right_if_aligned && i < rt_slot_count && event.offset < 0; i++) {
        skew_buffers(trial, i, i + 1u);
        if (rt_slots[i].skew && differs_from(right)) {
            event.buffer = (uint8_t)i;
            event.offset = rt_slots[i].skew;
        }
    }
    rt_report(event);
    skew_buffers(trial, 0, rt_slot_count);
    if (rt_run_pass(&pass) && rt_results_differ(rt_last_result(), right)) {
        rt_report_last_result(rt_last_result(), false);
    }
}

static void plan_trial(uint32_t trial, uint32_t ticks)
{
    const uint32_t random = rt_mix(rt_test->seed, trial + 1u);
    const bool is_masked = trial < ALIGNMENTS && (rt_test->seed >> 2 ^ trial) % 2u;
    const uint32_t wanted = (LEAST_INTERRUPTS + ticks / TICKS_FOR_EACH_INTERRUPT) *
                            (trial >= ALIGNMENTS ? LATER_INTERRUPTS_FACTOR : 1u);
    const uint32_t count = is_masked ? 0 : wanted < MOST_INTERRUPTS ? wanted : MOST_INTERRUPTS;
    pass.layout = (struct rt_layout){.skewed = true, .reversed = trial == REVERSED_TRIAL};
    pass.caller = (struct rt_caller){
        .dirty = RT_ALL_REGISTERS,
        .dirt = random | 0x80808080u,
        .flags = rt_mix(random, 0),
        .is_masked = is_masked,
        .has_other_fpscr = is_masked,
        .raises_sp = random & 1u ? RT_INTERRUPT_ROOM : RT_INTERRUPT_ROOM - 8u,
        .interrupts = {count, count, random, ticks, rt_summary.stack_bytes, false},
    };
    pass.is_unwatched = false;
    skew_buffers(trial, 0, rt_slot_count);
}

static bool goes_wrong(struct rt_result right)
{
    if (!differs_from(right)) {
        return false;
    }
    if (!pass.caller.has_other_fpscr) {
        return true;
    }
    /* A kernel must give FPSCR back as it was, but may count on the usual rounding. */
    pass.caller.has_other_fpscr = false;
    return differs_from(right);
}

bool rt_run_trials(const struct rt_reference *reference, uint32_t count)
{
    bool has_moved = false;
    for (uint32_t trial = 0; trial < count; trial++) {
        plan_trial(trial, reference->ticks);
        if (!goes_wrong(reference->result)) {
            continue;
        }
        /* The trial's differences are now tried one at a time. */
        const bool was_masked = pass.caller.is_masked;
        pass.caller.dirty = (struct rt_registers){0};
        pass.caller.interrupts.count = pass.caller.is_masked = 0;
        const struct rt_result plain = rt_try_pass(&pass);
        const bool is_harmful = !plain.finished || plain.trespassed;
        /* Floats may differ within their bounds, so another result does not end the trials. */
        if (is_harmful || (!has_moved && rt_results_differ(plain, reference->result))) {
            blame_an_alignment(trial, reference->result);
            has_moved = true;
        }
        if (is_harmful || (was_masked ? blame_the_masks(plain) : blame_an_interrupt(plain)) ||
            rt_blame_registers(&pass)) {
            return false;
        }
    }
    return true;
}

void rt_single_step(const struct rt_reference *reference)
{
    pass = (struct rt_pass){.caller.raises_sp = RT_INTERRUPT_ROOM};
    pass.caller.interrupts = (struct rt_interrupts){
        .planned = MOST_STEPS,
        .seed = rt_test->seed,
        .ticks = reference->ticks,
        .stack_bytes = rt_summary.stack_bytes,
        .are_steps = reference->ticks / RT_TICKS(1u) < MOST_STEPS - SPARE_STEPS,
    };
    blame_an_interrupt(rt_try_pass(&pass));
}
