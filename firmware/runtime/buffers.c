#include "buffers.h"

#include "rt_program.h"
#include "slots.h"

#define OUTPUT_PATTERN 0xA5u
#define SCRATCH_PATTERN 0x6Bu

struct rt_slot rt_slots[RT_MAX_BUFFERS];
uint32_t rt_slot_count;

static uint32_t step_count, current_step;

void rt_buffers_begin_case(uint32_t steps)
{
    rt_slot_count = current_step = 0;
    step_count = steps;
    rt_poison_bits = 0;
}

void rt_buffers_add(struct rt_buffer_spec spec)
{
    const int32_t size = (int32_t)spec.size;
    rt_poison_bits |= spec.flags & RT_FLOAT_OUTPUT ? 0xFFu : 0;
    rt_slots[rt_slot_count++] =
        (struct rt_slot){.spec = spec, .size = spec.size, .requested = size, .expected = size};
}

void rt_buffers_set_step(uint32_t step)
{
    current_step = step;
}

int32_t rt_buffer_size(int32_t index)
{
    return index < 0 ? 0 : (int32_t)rt_slots[index].size;
}

void *rt_buffer(int32_t index)
{
    if (index < 0 || !rt_has_place(&rt_slots[index])) {
        return NULL;
    }
    const struct rt_slot *buffer = &rt_slots[index];
    const bool advances = rt_slots[index].spec.flags & RT_PER_STEP;
    return buffer->start + (advances ? buffer->size / step_count * current_step : 0);
}

void rt_request_size(int32_t index, int32_t bytes)
{
    if (index >= 0) {
        rt_slots[index].requested = rt_slots[index].expected = bytes;
        if (rt_slots[index].spec.flags & RT_SIZED_ON_TARGET) {
            rt_slots[index].size = (uint32_t)bytes;
        }
    }
}

void rt_expect_size(int32_t index, int32_t bytes)
{
    if (index >= 0) {
        rt_slots[index].expected = bytes;
    }
}

static void drop_folded_buffers(void)
{
    bool is_folded = false;
    for (const struct rt_slot *slot = rt_slots; slot < rt_slots + rt_slot_count; slot++) {
        is_folded |=
            slot->spec.role == RT_INPUT && slot->spec.flags & RT_SIZED_ON_TARGET && slot->size;
    }
    for (struct rt_slot *slot = rt_slots; is_folded && slot < rt_slots + rt_slot_count; slot++) {
        slot->size = slot->spec.flags & RT_FOLDED ? 0 : slot->size;
    }
}

bool rt_buffers_settle_sizes(void)
{
    drop_folded_buffers();
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        /* No Cortex-M has this much RAM, so it is a wrong answer and no reason to skip. */
        if (rt_slots[i].requested < 0 || rt_slots[i].requested >= 1 << 26) {
            rt_report((struct rt_event){
                .kind = RT_EVENT_BAD_SIZE, .buffer = (uint8_t)i, .offset = rt_slots[i].requested});
            return false;
        }
        if (rt_slots[i].expected != rt_slots[i].requested) {
            rt_report((struct rt_event){.kind = RT_EVENT_SIZES_DIFFER,
                                        .buffer = (uint8_t)i,
                                        .offset = rt_slots[i].expected,
                                        .detail = (uint32_t)rt_slots[i].requested});
        }
    }
    return true;
}

static uint8_t background(uint32_t index, uint32_t poison)
{
    return rt_slots[index].spec.role == RT_OUTPUT
               ? rt_pattern(OUTPUT_PATTERN, poison & RT_POISON_OUTPUT)
               : rt_pattern(SCRATCH_PATTERN, poison & RT_POISON_SCRATCH);
}

static uint32_t data_size_of(uint32_t index)
{
    const uint32_t size = rt_slots[index].spec.data_size;
    return size < rt_slots[index].size ? size : rt_slots[index].size;
}

void rt_buffers_fill(uint32_t poison)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        const struct rt_slot *buffer = &rt_slots[i];
        uint8_t *end = buffer->start + buffer->size;
        rt_fill(buffer->slot_start, buffer->start, rt_canary(i, poison));
        rt_copy(buffer->start, rt_slots[i].spec.data, data_size_of(i));
        if (!(poison & RT_KEEP_SCRATCH && buffer->spec.role == RT_SCRATCH)) {
            rt_fill(buffer->start + data_size_of(i), end, background(i, poison));
        }
        rt_fill(end, buffer->slot_end, rt_canary(i, poison));
    }
}

static void report_write(uint32_t index, enum rt_side side, const uint8_t *address)
{
    if (!(rt_slots[index].reported >> side & 1u)) {
        rt_slots[index].reported |= 1u << side;
        rt_report((struct rt_event){.kind = side == RT_INSIDE ? RT_EVENT_INPUT : RT_EVENT_CANARY,
                                    .buffer = (uint8_t)index,
                                    .wrote = true,
                                    .offset = address - rt_slots[index].start,
                                    .detail = rt_slots[index].size});
    }
}

/* The first byte on that side of a buffer that the kernel changed, and should not have. Or NULL. */
static const uint8_t *damage(uint32_t index, enum rt_side side, uint32_t poison)
{
    const struct rt_slot *slot = &rt_slots[index];
    const uint8_t *end, *change;
    if (slot->read_only || slot->reported >> side & 1u) {
        return NULL;
    }
    if (side == RT_INSIDE) {
        end = slot->start + (slot->spec.role == RT_INPUT ? data_size_of(index) : 0);
        change = rt_first_difference(slot->start, end, slot->spec.data);
    } else {
        const uint8_t *start = side == RT_BEFORE ? slot->slot_start : slot->start + slot->size;
        end = side == RT_BEFORE ? slot->start : slot->slot_end;
        change = rt_first_change(start, end, rt_canary(index, poison));
    }
    return change == end ? NULL : change;
}

uint32_t rt_buffer_crc(int32_t index)
{
    return rt_crc32(0, rt_slots[index].start, rt_slots[index].size);
}

void rt_expect_unchanged(int32_t index, uint32_t crc)
{
    if (rt_buffer_crc(index) != crc) {
        /* Where is not known, which an offset of -1 says. */
        report_write((uint32_t)index, RT_INSIDE, rt_slots[index].start - 1);
    }
}

static void inspect_scratch(uint32_t index, uint32_t poison)
{
    struct rt_slot *buffer = &rt_slots[index];
    const uint8_t untouched = background(index, poison);
    uint32_t touched = buffer->size;
    if (rt_first_change(buffer->start + buffer->touched, buffer->start + touched, untouched) ==
        buffer->start + touched) {
        return;
    }
    while (buffer->start[touched - 1u] == untouched) {
        touched--;
    }
    buffer->touched = touched;
}

void rt_buffers_inspect(uint32_t poison)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        for (enum rt_side side = RT_BEFORE; side <= RT_INSIDE; side++) {
            const uint8_t *change = damage(i, side, poison);
            if (change) {
                report_write(i, side, change);
            }
        }
        if (rt_slots[i].spec.role == RT_SCRATCH) {
            inspect_scratch(i, poison);
        }
    }
}

bool rt_buffers_are_damaged(uint32_t poison)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        for (enum rt_side side = RT_BEFORE; side <= RT_INSIDE; side++) {
            if (damage(i, side, poison)) {
                return true;
            }
        }
    }
    return false;
}

uint32_t rt_buffers_bytes(void)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        total += rt_slots[i].size;
    }
    return total;
}

const uint8_t *rt_buffer_start(uint32_t index)
{
    return rt_slots[index].start;
}

bool rt_buffer_is_output(uint32_t index)
{
    return rt_slots[index].spec.role == RT_OUTPUT || rt_slots[index].spec.role == RT_STATE;
}

struct rt_checksum rt_outputs_checksum(void)
{
    struct rt_checksum checksum = RT_CHECKSUM_OF_NOTHING;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        if (rt_buffer_is_output(i)) {
            rt_checksum_add(&checksum, rt_slots[i].start, rt_slots[i].size);
        }
    }
    return checksum;
}

uint32_t rt_scratch_requested(void)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        const struct rt_buffer_spec *spec = &rt_slots[i].spec;
        if (spec->role == RT_SCRATCH || spec->flags & RT_SIZED_ON_TARGET) {
            total += (uint32_t)rt_slots[i].requested;
        }
    }
    return total;
}

uint32_t rt_scratch_touched(void)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        total += rt_slots[i].touched;
    }
    return total;
}
