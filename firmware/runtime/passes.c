#include "passes.h"

#include "core.h"
#include "fill.h"
#include "mpu.h"
#include "pass.h"
#include "probe.h"
#include "reuse.h"
#include "trials.h"
#include "undefined.h"

/* A case among many gets its trial with a chance at which it costs this much on average. */
#define TRIAL_INSTRUCTIONS 13000u
/* What any other case may spend on each kind of further pass, beyond the two that it must have. */
#define THOROUGH_INSTRUCTIONS 4000000u
/* QEMU runs so many in the time that it takes to set up a trial and to deliver its interrupts. */
#define PASS_INSTRUCTIONS 60000u

static bool needs_shadow, stack_is_exact;
static struct rt_reference reference;

static struct rt_pass pass_with(uint32_t poison)
{
    const struct rt_registers dirty =
        poison & RT_POISON_REGISTERS ? RT_ALL_REGISTERS : (struct rt_registers){0};
    return (struct rt_pass){.caller = {.poison = poison,
                                       .dirty = dirty,
                                       .dirt = rt_pattern(RT_STACK_PATTERN, true) * 0x01010101u,
                                       .flags = UINT32_MAX}};
}

/* Flips one kind of memory at a time, to learn which of them the result depends on. */
static uint32_t find_dependence(void)
{
    struct rt_pass pass = pass_with(0);
    /* Not the first pass's result: buffers may have been given slack since then. */
    if (!rt_run_pass(&pass)) {
        return RT_POISON_ALL;
    }
    const struct rt_result first = rt_last_result();
    uint32_t culprits = 0;
    for (uint32_t poison = 1; poison & RT_POISON_ALL; poison <<= 1) {
        pass = pass_with(poison);
        if (!rt_run_pass(&pass) || rt_results_differ(rt_last_result(), first)) {
            culprits |= poison;
        }
    }
    if (culprits & RT_POISON_REGISTERS) {
        pass = pass_with(RT_POISON_REGISTERS);
        rt_blame_registers(&pass);
    }
    rt_report((struct rt_event){.kind = RT_EVENT_DEPENDS, .detail = culprits});
    return culprits;
}

/* A pass in which the runtime left marks of its own counts only until there is a better one. */
static void note_stack_use(bool marked)
{
    if (!marked || !stack_is_exact) {
        const uint32_t used = rt_stack_used();
        if (used > rt_summary.stack_bytes || (!marked && !stack_is_exact)) {
            rt_summary.stack_bytes = used;
        }
        stack_is_exact = !marked;
    }
}

static bool run_passes(void)
{
    const uint32_t arrangements = rt_arrangement_count();
    const uint32_t layouts = arrangements + rt_test->misaligned;
    /* The first pass is counted, so it cannot run in the shadow. A last one makes up for that. */
    const uint32_t passes = rt_test->once ? 1u : layouts + needs_shadow;
    const uint32_t first = rt_test->any_arrangement ? rt_test->seed % arrangements : 0;
    bool has_wrapped = false;

    for (uint32_t turn = 0; turn < passes; turn++) {
        const uint32_t number = turn < layouts ? turn : 0;
        struct rt_pass pass = pass_with(number % 2u ? RT_POISON_ALL : 0);
        pass.layout.misaligned = number == arrangements;
        pass.layout.arrangement = pass.layout.misaligned ? number : (first + number) % arrangements;
        /* The host's watchdog covers the other passes. */
        pass.is_unwatched = has_wrapped;
        const bool shadowed = needs_shadow && turn > 0;
        rt_count_ticks(turn == 0);
        rt_use_shadow(shadowed);
        const struct rt_outcome *outcome = rt_run_pass(&pass);
        rt_use_shadow(false);
        if (!outcome) {
            if (pass.caller.poison) {
                rt_blame_registers(&pass);
            }
            return false;
        }
        if (outcome->cost.wraps) {
            has_wrapped = true;
        } else {
            note_stack_use(outcome->mended || shadowed);
        }
        const struct rt_result result = rt_last_result();
        if (turn == 0) {
            rt_summary.cost = outcome->cost;
            reference = (struct rt_reference){.result = result, .ticks = outcome->systicks};
        }
        if (turn == 0 || rt_results_differ(result, reference.result)) {
            rt_report_last_result(result, pass.caller.poison);
        }
    }
    return true;
}

/* Calls the kernel as other callers would. A suite spreads these calls over its cases. */
static void call_otherwise(void)
{
    const uint32_t instructions = reference.ticks / RT_TICKS(1u);
    const uint32_t work = PASS_INSTRUCTIONS + instructions + rt_buffers_bytes();
    const bool is_thorough = rt_test->trials > 1u;
    /* Cores that run the same code choose different cases. */
    const uint32_t lot = rt_mix(rt_test->seed, SCB_CPUID + __ARM_ARCH) % work;
    /* A case that has failed already would tell nothing new. */
    const bool is_chosen = !rt_summary.is_wrong && (is_thorough || lot < TRIAL_INSTRUCTIONS);
    const uint32_t affordable = is_thorough ? 2u + THOROUGH_INSTRUCTIONS / work : 1u;
    const bool is_steady = rt_summary.result_count == 1;
    const bool reuses_scratch = is_steady && is_chosen && (is_thorough || rt_test->seed % 4u == 0);

    if (!rt_try_second_calls(&reference, reuses_scratch, affordable)) {
        return;
    }
    if ((!is_steady && find_dependence()) || !is_chosen) {
        return;
    }
    if (is_steady) {
        rt_try_in_place(&reference);
    }
    rt_use_shadow(needs_shadow);
    const bool is_right =
        rt_run_trials(&reference, affordable < rt_test->trials ? affordable : rt_test->trials);
    rt_use_shadow(false);
    if (is_right && rt_test->single_steps) {
        rt_single_step(&reference);
    }
}

uint32_t rt_passes_open(void)
{
    rt_calls_open();
    rt_mpu_open();
    const struct rt_sight sight = rt_probe();
    needs_shadow = sight.needs_shadow;
    return sight.blind;
}

const struct rt_summary *rt_run_test(const struct rt_test *test)
{
    stack_is_exact = false;
    if (rt_pass_begin_case(test)) {
        rt_summary.finished = run_passes();
        rt_summary.scratch_requested = rt_scratch_requested();
        rt_summary.scratch_touched = rt_scratch_touched();
    }
    rt_report_undefined();
    if (rt_summary.finished && !test->once) {
        if (test->trials) {
            call_otherwise();
        } else if (rt_summary.result_count > 1) {
            find_dependence();
        }
    }
    /* What those calls met goes unreported, since some of them were not legal ones. */
    rt_forget_undefined();
    rt_pass_end_case();
    return &rt_summary;
}
