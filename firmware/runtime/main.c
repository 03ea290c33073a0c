/* Runs each case of the batch, and tells the host what happened. The host judges. */
#include "batch.h"
#include "board.h"
#include "channel.h"
#include "core.h"
#include "frames.h"
#include "hooks.h"
#include "mpu.h"
#include "outputs.h"
#include "passes.h"
#include "statics.h"

#include <string.h>

#define KNOWN_LOOP_ITERATIONS 1000u
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

__attribute__((section(".launch"))) volatile struct rt_launch rt_launch;

/* A copy, since a kernel may write over the table. */
static struct rt_case current;
static const void *end_of_entry;
static uint32_t results_reported;
/* Whether the first result went unsent, because the host has those very bytes. */
static bool withheld;
static uint32_t loop_iterations;

__attribute__((weak)) void rt_after_case(void)
{
}

__attribute__((weak)) bool rt_load_next_batch(void)
{
    return false;
}

void rt_report(struct rt_event event)
{
    rt_send(RT_FRAME_EVENT, &event, sizeof event);
}

bool rt_report_result(int32_t status, struct rt_checksum outputs)
{
    const bool is_expected = rt_checksums_equal(outputs, current.expected);
    (void)status;
    if (results_reported++ == 0 && is_expected) {
        withheld = true;
    } else {
        rt_send_outputs(end_of_entry);
    }
    return !is_expected && current.options & RT_EXACT;
}

void rt_report_busy(void)
{
    rt_send(RT_FRAME_BUSY, "", 0);
}

static void send_summary(const struct rt_summary *summary)
{
    const uint32_t numbers[] = {
        summary->result_count << 3 | summary->finished << 2 | summary->other_poisoned << 1 |
            withheld,
        rt_frames_sent(),
        /* So that the host can tell that the table was the one that it wrote. */
        current.expected.crc32 >> 4,
        summary->cost.calls,
        summary->cost.wraps,
        summary->cost.ticks,
        summary->stack_bytes,
        summary->scratch_requested,
        summary->scratch_touched,
        (uint32_t)summary->statuses[0],
        (uint32_t)summary->statuses[1],
        summary->cost.excess,
        summary->right_in_place,
        summary->wrong_in_place,
    };
    _Static_assert(COUNT_OF(numbers) <= RT_MAX_NUMBERS, "a frame holds them");
    size_t count = COUNT_OF(numbers);
    while (count && !numbers[count - 1u]) {
        count--;
    }
    rt_send_numbers(RT_FRAME_DONE, numbers, count);
}

static void run_case(uint32_t index, const struct rt_case *entry)
{
    current = *entry;
    end_of_entry = (const uint8_t *)entry + current.size;
    const struct rt_test test = {
        .kernel = rt_kernels[current.kernel],
        .row = &entry->buffers[current.buffer_count],
        .steps = current.steps,
        .watchdog_wraps = current.watchdog_wraps,
        .misaligned = current.options & RT_MISALIGNED,
        .once = current.options & RT_ONCE,
        .any_arrangement = current.options & RT_ANY_ARRANGEMENT,
        .trials = current.trials,
        .is_stateless = current.options & RT_STATELESS,
        .single_steps = current.options & RT_SINGLE_STEP,
        .seed = current.seed,
        .row_words = current.row_words,
        .scalars = {current.scalars[0], current.scalars[1]},
    };
    if (current.options & RT_AFRESH) {
        rt_statics_reset();
    }
    results_reported = withheld = 0;
    rt_frames_begin_case(index);
    rt_buffers_begin_case(current.steps);
    for (uint32_t i = 0; i < current.buffer_count; i++) {
        struct rt_buffer_spec spec = entry->buffers[i];
        spec.data = (const uint8_t *)entry + (uintptr_t)spec.data;
        rt_buffers_add(spec);
    }
    const struct rt_summary *summary = rt_run_test(&test);
    if (memcmp(&current, entry, sizeof current)) {
        rt_halt(); /* a new start loads the table again */
    }
    rt_after_case();
    send_summary(summary);
}

static void call_known_loop(void)
{
    RT_CHECKED(rt_known_loop, 0)(loop_iterations);
}

static uint32_t time_known_loop(uint32_t iterations)
{
    loop_iterations = iterations;
    rt_count_ticks(true);
    return rt_run(call_known_loop, 0, &rt_plain_caller)->cost.ticks;
}

static void say_hello(uint32_t case_count, uint32_t blind)
{
    const uint32_t hello[] = {
        SCB_CPUID,
        rt_program_features,
        rt_window_count(),
        case_count,
        time_known_loop(1),
        time_known_loop(1 + KNOWN_LOOP_ITERATIONS),
        2 * KNOWN_LOOP_ITERATIONS,
        blind,
    };
    rt_send(RT_FRAME_HELLO, hello, sizeof hello);
}

static void run_batch(uint32_t blind)
{
#ifdef RT_ON_BOARD
    const struct rt_batch *batch = rt_board.batch;
#else
    const struct rt_batch *batch = &rt_batch;
#endif
    const uint32_t case_count = batch->magic == RT_BATCH_MAGIC ? batch->case_count : 0;
    rt_frames_begin_batch(rt_launch.run_id);
    say_hello(case_count, blind);

    uintptr_t next = (uintptr_t)batch + sizeof *batch;
    for (uint32_t index = 0; index < case_count; index++) {
        const struct rt_case *entry = (const struct rt_case *)next;
        next += entry->size;
        if (index >= rt_launch.first_case) {
            run_case(index, entry);
        }
    }
    rt_send(RT_FRAME_END, &case_count, sizeof case_count);
}

int main(void)
{
    rt_channel_open();
    const uint32_t blind = rt_passes_open();
    do {
        run_batch(blind);
    } while (rt_load_next_batch());
    return 0;
}
