/* Runs each case of the batch several times over and reports what happened. The host judges. */
#include "batch.h"
#include "board.h"
#include "buffers.h"
#include "call.h"
#include "core.h"
#include "fill.h"
#include "frames.h"
#include "guards.h"
#include "rt_program.h"

#define KNOWN_LOOP_ITERATIONS 1000u

__attribute__((section(".launch"))) volatile struct rt_launch rt_launch;

static const struct rt_case *test;
static int32_t status;
static uint32_t clobbered;
static bool touched_guard, was_spread;
static uint32_t loop_iterations;

static const void *row(void)
{
    return &test->buffers[test->buffer_count];
}

static void ask_sizes(void)
{
    rt_kernels[test->kernel].size(row());
}

static void call_kernel(void)
{
    status = 0;
    for (uint32_t step = 0; step < test->steps && status == 0; step++) {
        rt_buffers_set_step(step);
        status = rt_kernels[test->kernel].call(row());
    }
}

static void call_known_loop(void)
{
    RT_CHECKED(rt_known_loop)(loop_iterations);
}

/* One pass over the case, begun again after each touch of a guard. NULL if it cannot finish. */
static const struct rt_cost *run_pass(struct rt_layout layout, uint32_t poison, uint32_t watchdog)
{
    while (rt_buffers_place(layout)) {
        rt_buffers_fill(poison);
        const struct rt_outcome *outcome = rt_run(call_kernel, watchdog, poison);
        if (rt_buffers_contain_spills(poison)) {
            continue;
        }
        rt_buffers_inspect(poison);
        clobbered |= outcome->clobbered;
        if (!outcome->abandoned) {
            return &outcome->cost;
        }
        struct rt_event event = outcome->why;
        if (event.kind == RT_EVENT_FAULT && event.detail & CFSR_MMARVALID &&
            rt_buffers_find_guard((uintptr_t)event.offset, &event)) {
            event.kind = RT_EVENT_GUARD;
        }
        rt_report(event);
        if (event.kind != RT_EVENT_GUARD) {
            break;
        }
        touched_guard = true;
        was_spread = rt_buffers_is_far(&event) && rt_buffers_spread();
        if (was_spread || !rt_buffers_give_slack(&event)) {
            break;
        }
    }
    return NULL;
}

static uint32_t result_crc(void)
{
    return rt_outputs_crc((uint32_t)status);
}

/* Flips one kind of memory at a time, to learn which of them the result depends on. */
static void find_dependence(void)
{
    /* Not the first pass's result: buffers may have been given slack since then. */
    if (!run_pass((struct rt_layout){0}, 0, test->watchdog_wraps)) {
        return;
    }
    const uint32_t first_crc = result_crc();
    uint32_t culprits = 0;
    for (uint32_t poison = 1; poison & RT_POISON_ALL && !was_spread; poison <<= 1) {
        if (!run_pass((struct rt_layout){0}, poison, test->watchdog_wraps) ||
            result_crc() != first_crc) {
            culprits |= poison;
        }
    }
    rt_report((struct rt_event){.kind = RT_EVENT_DEPENDS, .detail = culprits});
}

static struct {
    struct rt_cost cost;
    uint32_t stack_bytes;
    uint32_t scratch_requested;
    uint32_t scratch_touched;
    uint32_t frames;
    /* The first pass, and the first that disagreed with it. Each sent its outputs. */
    uint8_t result_count;
    uint8_t other_poison;
    uint8_t finished;
    uint8_t unused;
    int32_t statuses[2];
} summary;

static void send_result(void)
{
    summary.statuses[summary.result_count++] = status;
    rt_outputs_send();
}

static bool run_passes(void)
{
    const uint32_t arrangements = rt_arrangement_count();
    uint32_t watchdog = test->watchdog_wraps;
    uint32_t first_crc = 0;

    for (uint32_t pass = 0; pass < arrangements + test->misaligned; pass++) {
        const uint32_t poison = pass % 2u ? RT_POISON_ALL : 0;
        const struct rt_layout layout = {.arrangement = pass, .misaligned = pass == arrangements};
        rt_count_ticks(pass == 0);
        const struct rt_cost *cost = run_pass(layout, poison, watchdog);
        if (!cost) {
            return false;
        }
        if (cost->wraps) {
            /* A tick leaves its frame on the stack. The host's watchdog covers the other passes. */
            watchdog = 0;
        } else {
            const uint32_t used = rt_stack_used();
            summary.stack_bytes = used > summary.stack_bytes ? used : summary.stack_bytes;
        }
        if (pass == 0) {
            summary.cost = *cost;
            first_crc = result_crc();
            send_result();
        } else if (summary.result_count == 1 && result_crc() != first_crc) {
            summary.other_poison = (uint8_t)poison;
            send_result();
        }
    }
    if (summary.result_count > 1) {
        find_dependence();
    }
    return true;
}

/*
 * An access that strays far can clear its buffer's canary or guard, and be put down to another
 * buffer. If there is any sign of that, the case runs again with more room between them.
 */
static bool run_with_enough_room(void)
{
    touched_guard = was_spread = false;
    const bool finished = run_passes();
    const bool suspect = touched_guard && !(finished && rt_outputs_as_expected());
    if (!was_spread && !(suspect && rt_buffers_spread())) {
        return finished;
    }
    was_spread = false;
    summary = (__typeof__(summary)){0};
    rt_send(RT_FRAME_AGAIN, &summary, 0);
    return run_passes();
}

static bool size_buffers(void)
{
    if (rt_kernels[test->kernel].size) {
        rt_count_ticks(false);
        const struct rt_outcome *outcome = rt_run(ask_sizes, test->watchdog_wraps, 0);
        if (outcome->abandoned) {
            rt_report(outcome->why);
            return false;
        }
    }
    return rt_buffers_check_sizes();
}

static void run_case(uint32_t index)
{
    summary = (__typeof__(summary)){0};
    clobbered = 0;
    rt_frames_begin_case(index);
    rt_buffers_begin_case(test);
    if (size_buffers()) {
        summary.finished = run_with_enough_room();
        summary.scratch_requested = rt_scratch_requested();
        summary.scratch_touched = rt_scratch_touched();
    }
    if (clobbered) {
        rt_report((struct rt_event){.kind = RT_EVENT_REGISTER, .detail = clobbered});
    }
    summary.frames = rt_frames_sent();
    rt_send(RT_FRAME_DONE, &summary, sizeof summary);
}

static uint32_t time_known_loop(uint32_t iterations)
{
    loop_iterations = iterations;
    return rt_run(call_known_loop, 0, 0)->cost.ticks;
}

static void say_hello(uint32_t case_count)
{
    const uint32_t hello[] = {
        SCB_CPUID,
        rt_program_features,
        rt_guard_count(),
        case_count,
        time_known_loop(1),
        time_known_loop(1 + KNOWN_LOOP_ITERATIONS),
        2 * KNOWN_LOOP_ITERATIONS,
    };
    rt_send(RT_FRAME_HELLO, hello, sizeof hello);
}

int main(void)
{
#ifdef RT_ON_BOARD
    const struct rt_batch *batch = rt_board.batch;
#else
    const struct rt_batch *batch = &rt_batch;
#endif
    const uint32_t case_count = batch->magic == RT_BATCH_MAGIC ? batch->case_count : 0;
    rt_frames_open(rt_launch.run_id);
    rt_calls_open();
    rt_guards_open();
    say_hello(case_count);

    uintptr_t next = (uintptr_t)batch + sizeof *batch;
    for (uint32_t index = 0; index < case_count; index++) {
        test = (const struct rt_case *)next;
        if (index >= rt_launch.first_case) {
            run_case(index);
        }
        next += test->size;
    }
    rt_send(RT_FRAME_END, &case_count, sizeof case_count);
    return 0;
}
