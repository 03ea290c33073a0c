#include "pass.h"

#include "core.h"
#include "fill.h"
#include "statics.h"

/* The host allows time for the tensors, but cannot know how much scratch there is to paint. */
#define SLOW_SCRATCH_BYTES 65536u
#define QUICK_CALLS_IN_SILENCE 32u

const struct rt_test *rt_test;
struct rt_summary rt_summary;
bool rt_wrote_statics, rt_statics_are_used;

static const void *current_row;
static int32_t status;
static uint32_t clobbered, unmasked_at, calls;
static struct rt_event stray_write;
static bool is_slow;

static void ask_sizes(void)
{
    rt_test->kernel.size(rt_test->row);
}

static void take_steps(void)
{
    status = 0;
    for (uint32_t step = 0; step < rt_test->steps && status == 0; step++) {
        rt_buffers_set_step(step);
        status = rt_test->kernel.call(current_row);
    }
}

/* What did not stop the call is reported once, at the end of the test. */
static void note_misconduct(const struct rt_outcome *outcome)
{
    clobbered |= outcome->clobbered;
    unmasked_at = outcome->unmasked ? outcome->interrupted_at : unmasked_at;
    if (outcome->stray_write) {
        stray_write = (struct rt_event){.kind = RT_EVENT_FRAME,
                                        .offset = (int32_t)outcome->stray_write,
                                        .detail = outcome->entry_sp};
    }
}

/* True if the call was stopped at its first write to static data, and should be made again. */
static bool met_statics(const struct rt_outcome *outcome)
{
    struct rt_event event;
    if (!rt_statics_were_written(outcome, &event)) {
        return false;
    }
    if (!rt_wrote_statics && (uintptr_t)event.offset < (uintptr_t)rt_statics_end) {
        event.detail = rt_test->is_stateless;
        rt_report(event);
    }
    rt_wrote_statics = rt_statics_are_used = true;
    return event.offset;
}

const struct rt_outcome *rt_call_kernel(const struct rt_pass *pass, const void *row)
{
    if (is_slow || ++calls % QUICK_CALLS_IN_SILENCE == 0) {
        rt_report_busy();
    }
    current_row = row;
    const struct rt_outcome *outcome =
        rt_run(take_steps, pass->is_unwatched ? 0 : rt_test->watchdog_wraps, &pass->caller);
    is_slow |= outcome->slow;
    return outcome;
}

static const struct rt_outcome *fill_and_call(const struct rt_pass *pass)
{
    const struct rt_outcome *outcome;
    do {
        rt_buffers_fill(pass->caller.poison);
        outcome = rt_call_kernel(pass, rt_test->row);
    } while (met_statics(outcome));
    return outcome;
}

/* The buffer that the address of a fault moves with, if there is one. */
static int32_t follow_a_fault(uint32_t pc, const struct rt_bearings *bearings,
                              const struct rt_pass *pass, uint8_t nudges)
{
    struct rt_pass nudged = *pass;
    nudged.layout.nudges = nudges;
    nudged.is_unwatched = false;
    if (rt_place_buffers(nudged.layout)) {
        return RT_NO_BUFFER;
    }
    const struct rt_outcome *again = fill_and_call(&nudged);
    return rt_stopped_at_an_address(again) && again->why.pc == pc
               ? rt_buffer_followed(again->why.offset, bearings)
               : RT_NO_BUFFER;
}

/*
 * Turns a fault into an access beside the buffer that its address came from. However far out it
 * lies, that is the buffer which it moves with.
 */
static void blame_a_buffer(struct rt_event *event, const struct rt_pass *pass)
{
    static struct rt_bearings bearings;
    uintptr_t address = (uintptr_t)event->offset;
    int32_t buffer = rt_buffer_run_off(&address, event->wrote);
    rt_take_bearings(address, &bearings);
    if (buffer == RT_NO_BUFFER) {
        buffer = rt_nearest_buffer(address);
        const int32_t followed = follow_a_fault(event->pc, &bearings, pass, 1);
        /* A loop that faults in another turn can seem, by chance, to follow any buffer. */
        if (followed != RT_NO_BUFFER && followed != buffer &&
            followed == follow_a_fault(event->pc, &bearings, pass, 3)) {
            buffer = followed;
        }
    }
    if (buffer != RT_NO_BUFFER) {
        event->buffer = (uint8_t)buffer;
        event->offset = bearings.offsets[buffer];
        event->detail = (uint32_t)rt_buffer_size(buffer);
        event->kind = (uint32_t)event->offset < event->detail ? RT_EVENT_INPUT : RT_EVENT_GUARD;
    }
}

const struct rt_outcome *rt_run_pass(const struct rt_pass *pass)
{
    for (;;) {
        const uint32_t lacking = rt_place_buffers(pass->layout);
        if (lacking) {
            rt_report((struct rt_event){
                .kind = RT_EVENT_NO_ROOM, .offset = (int32_t)lacking, .detail = rt_arena_bytes()});
            return NULL;
        }
        const struct rt_outcome *outcome = fill_and_call(pass);
        if (rt_contain_spills(pass->caller.poison)) {
            continue;
        }
        rt_buffers_inspect(pass->caller.poison);
        note_misconduct(outcome);
        if (!outcome->abandoned) {
            return outcome;
        }
        struct rt_event event = outcome->why;
        if (rt_stopped_at_an_address(outcome)) {
            blame_a_buffer(&event, pass);
        }
        rt_report(event);
        if ((event.kind != RT_EVENT_GUARD && event.kind != RT_EVENT_INPUT) ||
            !rt_allow_access(&event)) {
            return NULL;
        }
    }
}

struct rt_result rt_last_result(void)
{
    return (struct rt_result){.finished = true, .status = status, .outputs = rt_outputs_checksum()};
}

void rt_report_last_result(struct rt_result result, bool poisoned)
{
    if (rt_summary.result_count < 2u) {
        rt_summary.other_poisoned = poisoned;
        rt_summary.statuses[rt_summary.result_count++] = result.status;
        const bool is_wrong = rt_report_result(result.status, result.outputs);
        rt_summary.is_wrong |= is_wrong && rt_summary.result_count == 1u;
    }
}

struct rt_result rt_try_pass(const struct rt_pass *pass)
{
    if (rt_place_buffers(pass->layout)) {
        return (struct rt_result){0};
    }
    const struct rt_outcome *outcome = fill_and_call(pass);
    if (outcome->abandoned) {
        return (struct rt_result){0};
    }
    note_misconduct(outcome);
    struct rt_result result = rt_last_result();
    result.trespassed = rt_buffers_are_damaged(pass->caller.poison);
    return result;
}

static const struct rt_outcome *call_getters(void)
{
    const struct rt_outcome *outcome;
    rt_count_ticks(false);
    do {
        outcome = rt_run(ask_sizes, rt_test->watchdog_wraps, &rt_plain_caller);
    } while (met_statics(outcome));
    return outcome;
}

void rt_start_afresh(void)
{
    rt_statics_reset();
    rt_statics_watch(!rt_wrote_statics);
    if (rt_test->kernel.size) {
        call_getters();
    }
}

bool rt_pass_begin_case(const struct rt_test *test)
{
    rt_test = test;
    rt_summary = (struct rt_summary){0};
    clobbered = unmasked_at = calls = stray_write.offset = 0;
    rt_wrote_statics = false;
    rt_statics_watch(!test->once && test->trials);
    if (test->kernel.size) {
        const struct rt_outcome *outcome = call_getters();
        note_misconduct(outcome);
        if (outcome->abandoned) {
            rt_report(outcome->why);
            return false;
        }
    }
    is_slow = rt_scratch_requested() > SLOW_SCRATCH_BYTES;
    return rt_buffers_settle_sizes();
}

void rt_pass_end_case(void)
{
    if (clobbered) {
        rt_report((struct rt_event){.kind = RT_EVENT_REGISTER, .detail = clobbered});
    }
    if (unmasked_at) {
        rt_report((struct rt_event){.kind = RT_EVENT_UNMASKED, .pc = unmasked_at});
    }
    if (stray_write.offset) {
        rt_report(stray_write);
    }
}
