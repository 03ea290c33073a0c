#include "layout.h"

#include "board.h"
#include "core.h"
#include "mpu.h"
#include "slots.h"

#define CANARY_BYTES 64u
/* The most that one instruction reaches for, and the boundary that skews count from. */
#define VECTOR_BYTES 16u
/* Beyond this, or a third of the arena if that is more, a kernel is taken to have run away. */
#define MAX_SLACK 16384u
/* Without an MPU only a canary shows a far write. So long a one is too slow for every pass. */
#define FAR_CANARY_BYTES (128u << 10)

#ifdef RT_ON_BOARD
#define ARENA_END ((uintptr_t)rt_board.arena_end)
#else
#define ARENA_END ((uintptr_t)rt_arena_end)
#endif

static uint32_t windows_open, far_canary_bytes;
static uintptr_t end_of_buffers;

uint32_t rt_arena_bytes(void)
{
    return ARENA_END - (uintptr_t)rt_arena_start;
}

/* How many buffers have a window to themselves at one time. */
static uint32_t fenced_count(void)
{
    const uint32_t windows = rt_window_count();
    return rt_slot_count <= windows ? rt_slot_count : windows ? windows - 1u : 0;
}

uint32_t rt_arrangement_count(void)
{
    const uint32_t fenced = fenced_count();
    return fenced ? 2u * ((rt_slot_count + fenced - 1u) / fenced) : 2u;
}

static uint32_t canary_bytes(const struct rt_slot *slot)
{
    return CANARY_BYTES + (slot->spec.role == RT_INPUT ? 0 : far_canary_bytes);
}

static uint32_t nudge(uint32_t index, struct rt_layout layout)
{
    return layout.nudges * (index + 1u) * VECTOR_BYTES;
}

static uint32_t slot_bytes(uint32_t index, struct rt_layout layout)
{
    const struct rt_slot *slot = &rt_slots[index];
    /* A window keeps its size through all passes. */
    const uint32_t skew = slot->fenced || layout.misaligned ? slot->spec.skew : 0;
    const uint32_t margins =
        slot->slack[RT_BEFORE] + slot->slack[RT_AFTER] + 2u * canary_bytes(slot);
    return rt_has_place(slot)
               ? rt_round_up(slot->size + skew, VECTOR_BYTES) + margins + nudge(index, layout)
               : 0;
}

static void put(uint32_t index, struct rt_layout layout, struct rt_span span)
{
    struct rt_slot *slot = &rt_slots[index];
    const uint32_t margin =
        nudge(index, layout) + (slot->fenced && !layout.misaligned ? 0 : canary_bytes(slot));
    slot->slot_start = (uint8_t *)span.start;
    slot->slot_end = (uint8_t *)span.end;
    if (!rt_has_place(slot)) {
        slot->start = slot->slot_start;
    } else if (layout.skewed) {
        slot->start = slot->slot_start + nudge(index, layout) + CANARY_BYTES +
                      slot->slack[RT_BEFORE] + slot->skew;
    } else if (layout.misaligned || (index + layout.arrangement) % 2u) {
        slot->start = slot->slot_start + margin + slot->slack[RT_BEFORE] +
                      (layout.misaligned ? slot->spec.skew : 0);
    } else {
        slot->start = slot->slot_end - margin - slot->slack[RT_AFTER] -
                      rt_round_up(slot->size, slot->spec.alignment);
    }
}

static struct rt_span next_window(uintptr_t cursor, uint32_t number, uint32_t stride, uint32_t size)
{
    const uintptr_t home = (uintptr_t)rt_arena_start + (number + 1u) * stride;
    return rt_window_fit(home > cursor + RT_GUARD_BYTES ? home : cursor + RT_GUARD_BYTES, size);
}

/* The buffer that comes at this turn, from the lowest address. */
static uint32_t in_order(uint32_t turn, struct rt_layout layout)
{
    return layout.reversed ? rt_slot_count - 1u - turn : turn;
}

/* Returns where they end. The buffers that are not fenced come last, and lie in `shared`. */
static uintptr_t spread(struct rt_layout layout, uint32_t stride, struct rt_span *shared)
{
    uintptr_t cursor = (uintptr_t)rt_arena_start;
    uint32_t windows = 0, shared_bytes = 0;
    for (uint32_t turn = 0; turn < rt_slot_count; turn++) {
        const uint32_t i = in_order(turn, layout);
        const uint32_t size = slot_bytes(i, layout);
        if (rt_slots[i].fenced) {
            put(i, layout, next_window(cursor, windows++, stride, size));
            cursor = (uintptr_t)rt_slots[i].slot_end;
        } else {
            shared_bytes += size;
        }
    }
    *shared = !shared_bytes       ? (struct rt_span){0}
              : rt_window_count() ? next_window(cursor, windows, stride, shared_bytes)
                                  : (struct rt_span){cursor, cursor + shared_bytes};
    uintptr_t next = shared->start;
    for (uint32_t turn = 0; turn < rt_slot_count; turn++) {
        const uint32_t i = in_order(turn, layout);
        if (!rt_slots[i].fenced) {
            const uint32_t size = slot_bytes(i, layout);
            shared_bytes -= size;
            put(i, layout,
                (struct rt_span){next, size && !shared_bytes ? shared->end : next + size});
            next += size;
        }
    }
    return shared->end ? shared->end : cursor;
}

static void open_windows(struct rt_span shared)
{
    uint32_t window = 0;
    for (const struct rt_slot *slot = rt_slots; slot < rt_slots + rt_slot_count; slot++) {
        if (slot->fenced) {
            const struct rt_span span = {(uintptr_t)slot->slot_start, (uintptr_t)slot->slot_end};
            rt_window_set(window++, span, !slot->read_only);
        }
    }
    if (shared.end) {
        rt_window_set(window++, shared, true);
    }
    while (windows_open > window) {
        rt_window_set(--windows_open, (struct rt_span){0}, false);
    }
    windows_open = window;
}

uint32_t rt_place_buffers(struct rt_layout layout)
{
    const uint32_t fenced = fenced_count();
    const uint32_t first_fenced = layout.misaligned ? 0 : layout.arrangement / 2u * fenced;
    uint32_t least = 0, writable = 0;
    far_canary_bytes = 0;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        struct rt_slot *slot = &rt_slots[i];
        slot->fenced = rt_has_place(slot) && i - first_fenced < fenced;
        slot->read_only = slot->fenced && slot->spec.role == RT_INPUT && !slot->must_write;
        least += slot_bytes(i, layout);
        writable += slot->spec.role != RT_INPUT;
    }
    if (least > rt_arena_bytes()) {
        return least;
    }
    if (!rt_window_count() && layout.misaligned &&
        rt_arena_bytes() - least >= 2u * FAR_CANARY_BYTES * writable) {
        far_canary_bytes = FAR_CANARY_BYTES;
    }
    /* No round number, so that a stray by a round number meets no other window. */
    const uint32_t stride = rt_arena_bytes() / (fenced < 15u ? 16u : 48u) | RT_GUARD_BYTES;
    struct rt_span shared;
    uintptr_t end = spread(layout, stride & ~(RT_GUARD_BYTES - 1u), &shared);
    if (end > ARENA_END && (end = spread(layout, 0, &shared)) > ARENA_END) {
        return end - (uintptr_t)rt_arena_start;
    }
    if (rt_window_count()) {
        open_windows(shared);
    }
    end_of_buffers = end;
    return 0;
}

void *rt_spare_memory(uint32_t above, uint32_t bytes)
{
    const uint32_t taken = rt_round_up(above + bytes, 8u);
    return ARENA_END - end_of_buffers >= taken ? (void *)(ARENA_END - taken) : NULL;
}

int32_t rt_buffer_run_off(uintptr_t *address, bool wrote)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        const struct rt_slot *slot = &rt_slots[i];
        const uintptr_t start = (uintptr_t)slot->slot_start, end = (uintptr_t)slot->slot_end;
        /* An access that straddles the edge may be reported by its first byte. */
        if (slot->fenced && end - 1u - *address < VECTOR_BYTES && !(wrote && slot->read_only)) {
            *address = end;
        }
        if (slot->fenced &&
            (*address - end < VECTOR_BYTES || start - 1u - *address < VECTOR_BYTES)) {
            return (int32_t)i;
        }
    }
    return RT_NO_BUFFER;
}

int32_t rt_nearest_buffer(uintptr_t address)
{
    int32_t nearest = RT_NO_BUFFER;
    uint32_t shortest = UINT32_MAX;
    if (address - (uintptr_t)rt_arena_start >= rt_arena_bytes()) {
        return RT_NO_BUFFER;
    }
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        const uintptr_t start = (uintptr_t)rt_slots[i].slot_start;
        const uintptr_t end = (uintptr_t)rt_slots[i].slot_end;
        const uint32_t distance = address < start ? start - address
                                  : address < end ? 0
                                                  : address - end + 1u;
        if (rt_has_place(&rt_slots[i]) && distance < shortest) {
            nearest = (int32_t)i;
            shortest = distance;
        }
    }
    return nearest;
}

void rt_take_bearings(uintptr_t address, struct rt_bearings *bearings)
{
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        bearings->offsets[i] = (int32_t)(address - (uintptr_t)rt_slots[i].start);
    }
}

int32_t rt_buffer_followed(uintptr_t address, const struct rt_bearings *before)
{
    int32_t followed = RT_NO_BUFFER;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        const int32_t offset = (int32_t)(address - (uintptr_t)rt_slots[i].start);
        if (rt_has_place(&rt_slots[i]) && offset == before->offsets[i]) {
            if (followed != RT_NO_BUFFER) {
                return RT_NO_BUFFER;
            }
            followed = (int32_t)i;
        }
    }
    return followed;
}

static bool widen(struct rt_slot *slot, enum rt_side side, uint32_t distance)
{
    const uint32_t most = rt_arena_bytes() / 3u > MAX_SLACK ? rt_arena_bytes() / 3u : MAX_SLACK;
    uint32_t slack = slot->slack[side] ? 4u * slot->slack[side] : VECTOR_BYTES;
    while (slack < distance && slack <= most) {
        slack *= 4u;
    }
    if (slack > most) {
        return false;
    }
    slot->slack[side] = slack;
    return true;
}

bool rt_allow_access(const struct rt_event *event)
{
    struct rt_slot *slot = &rt_slots[event->buffer];
    if (event->wrote && slot->read_only) {
        slot->must_write = true;
        slot->reported |= (event->kind == RT_EVENT_INPUT) << RT_INSIDE;
        return true;
    }
    return event->offset < 0 ? widen(slot, RT_BEFORE, -(uint32_t)event->offset)
                             : widen(slot, RT_AFTER, (uint32_t)event->offset - slot->size + 1u);
}

bool rt_contain_spills(uint32_t poison)
{
    bool widened = false;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        struct rt_slot *slot = &rt_slots[i];
        const bool is_exposed = rt_has_place(slot) && !slot->fenced;
        if (is_exposed && slot->slot_end[-1] != rt_canary(i, poison)) {
            widened |= widen(slot, RT_AFTER, 4u * CANARY_BYTES);
        }
        if (is_exposed && slot->slot_start[0] != rt_canary(i, poison)) {
            widened |= widen(slot, RT_BEFORE, 4u * CANARY_BYTES);
        }
    }
    return widened;
}
