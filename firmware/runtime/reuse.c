#include "reuse.h"

#include "core.h"
#include "slots.h"
#include "statics.h"

#define MAX_SCALARS 64u
/* Of a suite's case, besides those that every case has. */
#define LEAST_CHANGES 4u
#define EVERY_INPUT 0xFFu

/* How the earlier call differs from the case's own. */
struct change {
    enum rt_earlier_call what;
    uint32_t index;
    /* Whether a buffer keeps its ends, which a cache might take for its key. */
    bool in_part;
};

static const struct rt_pass plain;

/* Sizes, shifts and multipliers stay legal more often if they move towards 0. */
static int32_t lessened(int32_t value)
{
    return value / 4 ? value - value / 4 : value > 0 ? value - 1 : value + 1;
}

static void alter(const struct rt_slot *slot, bool in_part)
{
    const uint32_t size = slot->spec.data_size < slot->size ? slot->spec.data_size : slot->size;
    const uint32_t kept = in_part ? size / 32u * 8u : 0;
    if (slot->spec.alignment < 4u) {
        for (uint32_t at = kept; at < size - kept; at++) {
            slot->start[at] ^= 0x55u;
        }
    } else {
        for (uint32_t at = kept; at + 4u <= size - kept; at += 4u) {
            *(int32_t *)(slot->start + at) = lessened(*(int32_t *)(slot->start + at));
        }
    }
}

/* False if it did not come to its end, as may happen: nobody knows whether it is a legal call. */
static bool make_earlier_call(struct change change)
{
    const void *row = rt_test->row;
    rt_buffers_fill(0);
    for (uint32_t i = 0; change.what == RT_OTHER_CONTENTS && i < rt_slot_count; i++) {
        if (change.index == i || change.index == EVERY_INPUT) {
            alter(&rt_slots[i], change.in_part);
        }
    }
    if (change.what == RT_OTHER_ARGUMENT) {
        int32_t *copy = rt_spare_memory(0, 4u * rt_test->row_words);
        if (!copy) {
            return false;
        }
        rt_copy((uint8_t *)copy, row, 4u * rt_test->row_words);
        copy[change.index] = lessened(copy[change.index]);
        row = copy;
    }
    return !rt_call_kernel(&plain, row)->abandoned;
}

/* The second call finds scratch and static data as the first one left them. */
static struct rt_result after(struct change change, struct rt_result right)
{
    if (!make_earlier_call(change)) {
        return right;
    }
    rt_buffers_fill(RT_KEEP_SCRATCH);
    return rt_call_kernel(&plain, rt_test->row)->abandoned ? (struct rt_result){0}
                                                           : rt_last_result();
}

static bool is_right_after(struct change change, struct rt_result right)
{
    rt_start_afresh();
    if (!rt_results_differ(after(change, right), right)) {
        return true;
    }
    rt_report((struct rt_event){
        .kind = RT_EVENT_SECOND_CALL, .offset = (int32_t)change.index, .detail = change.what});
    return false;
}

/* First the buffers, and then the words of the row. */
static bool can_change(uint32_t number)
{
    const uint32_t word = number - rt_slot_count;
    return number < rt_slot_count ? rt_slots[number].spec.data_size
                                  : rt_test->scalars[word / 32u] >> word % 32u & 1u;
}

static bool is_right_after_each_change(struct rt_result right, uint32_t affordable)
{
    const uint32_t words = rt_test->row_words < MAX_SCALARS ? rt_test->row_words : MAX_SCALARS;
    const uint32_t numbers = rt_slot_count + words;
    uint32_t left = affordable + LEAST_CHANGES;
    if (!is_right_after((struct change){RT_SAME_CALL, 0, false}, right)) {
        return false;
    }
    for (uint32_t turn = 0; turn < 2u * numbers && left; turn++) {
        const uint32_t number = (rt_test->seed % numbers + turn) % numbers;
        const struct change change =
            number < rt_slot_count
                ? (struct change){RT_OTHER_CONTENTS, number, turn >= numbers}
                : (struct change){RT_OTHER_ARGUMENT, number - rt_slot_count, false};
        if (can_change(number) && (turn < numbers || change.in_part)) {
            left--;
            if (!is_right_after(change, right)) {
                return false;
            }
        }
    }
    return is_right_after((struct change){RT_OTHER_CONTENTS, EVERY_INPUT, false}, right) &&
           is_right_after((struct change){RT_OTHER_CONTENTS, EVERY_INPUT, true}, right);
}

/* The other passes find static data as all earlier cases left it, so that is put back afterwards.
 */
static bool keeps_no_harmful_state(const struct rt_reference *reference, uint32_t affordable)
{
    uint8_t *history = rt_spare_memory(4u * rt_test->row_words, rt_statics_bytes());
    if (history) {
        rt_copy(history, rt_statics_start, rt_statics_bytes());
    }
    rt_start_afresh();
    const struct rt_result fresh = rt_try_pass(&plain);
    bool is_right =
        !fresh.finished || !rt_wrote_statics || is_right_after_each_change(fresh, affordable);
    if (is_right && rt_wrote_statics && rt_results_differ(fresh, reference->result)) {
        rt_report((struct rt_event){.kind = RT_EVENT_SECOND_CALL, .detail = RT_OTHER_CASES});
        is_right = false;
    }
    if (history) {
        rt_copy(rt_statics_start, history, rt_statics_bytes());
    } else {
        rt_statics_reset();
    }
    rt_statics_watch(!rt_wrote_statics);
    return is_right;
}

bool rt_try_second_calls(const struct rt_reference *reference, bool reuses_scratch,
                         uint32_t affordable)
{
    if (!(rt_statics_are_used || reuses_scratch) || rt_place_buffers(plain.layout)) {
        return true;
    }
    if (rt_statics_are_used && !keeps_no_harmful_state(reference, affordable)) {
        return false;
    }
    if (!reuses_scratch || rt_wrote_statics || !rt_summary.scratch_touched) {
        return true;
    }
    const struct change change = {RT_OTHER_CONTENTS, EVERY_INPUT, false};
    const struct rt_result second = after(change, reference->result);
    if (!rt_results_differ(second, reference->result)) {
        return true;
    }
    if (second.finished) {
        rt_report_last_result(second, false);
    }
    rt_report((struct rt_event){.kind = RT_EVENT_DEPENDS, .detail = RT_KEEP_SCRATCH});
    return false;
}

/* The output starts `lead` bytes before the input, in the canary that a skewed layout has there. */
static bool is_right_in_place(struct rt_slot *input, struct rt_slot *output, uint32_t lead,
                              struct rt_result right)
{
    const bool must_write = input->must_write;
    input->must_write = true;
    rt_place_buffers((struct rt_layout){.skewed = lead});
    input->must_write = must_write;
    rt_buffers_fill(0);
    output->start = input->start - lead;
    return !rt_call_kernel(&plain, rt_test->row)->abandoned &&
           !rt_results_differ(rt_last_result(), right);
}

void rt_try_in_place(const struct rt_reference *reference)
{
    struct rt_slot *output = rt_slots;
    while (output < rt_slots + rt_slot_count && output->spec.role != RT_OUTPUT) {
        output++;
    }
    for (uint32_t bit = 0; bit < 2u * RT_OVERLAPPED_BIT; bit++) {
        const uint32_t i = bit % RT_OVERLAPPED_BIT;
        const bool leads = bit >= RT_OVERLAPPED_BIT;
        if (i < rt_slot_count &&
            rt_slots[i].spec.flags & (leads ? RT_MAY_BE_OVERLAPPED : RT_MAY_BE_OVERLAID)) {
            const uint32_t lead = leads ? output->spec.alignment : 0;
            const bool is_right = is_right_in_place(&rt_slots[i], output, lead, reference->result);
            *(is_right ? &rt_summary.right_in_place : &rt_summary.wrong_in_place) |= 1u << bit;
        }
    }
}
