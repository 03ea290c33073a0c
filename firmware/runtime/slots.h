/* What buffers.c and layout.c share. A buffer and the canaries around it make up its slot. */
#ifndef RT_SLOTS_H
#define RT_SLOTS_H

#include "buffers.h"
#include "fill.h"

enum rt_side { RT_BEFORE, RT_AFTER, RT_INSIDE };

struct rt_slot {
    struct rt_buffer_spec spec;
    uint8_t *slot_start, *start, *slot_end;
    uint32_t size;
    int32_t requested, expected;
    uint32_t touched;
    uint32_t slack[2];
    uint8_t skew;        /* bytes past a 16-byte boundary in a skewed layout */
    bool fenced : 1;     /* the slot is a window of the MPU */
    bool read_only : 1;  /* and one that cannot be written */
    bool must_write : 1; /* an input that the kernel was caught writing */
    uint8_t reported;    /* a bit for each side */
};

extern struct rt_slot rt_slots[RT_MAX_BUFFERS];
extern uint32_t rt_slot_count;

/* One that has none is NULL. */
static inline bool rt_has_place(const struct rt_slot *slot)
{
    return slot->size || slot->spec.flags & RT_NEVER_NULL;
}

/* Each buffer has its own, or a copy that runs too far would carry one canary onto another. */
static inline uint8_t rt_canary(uint32_t index, uint32_t poison)
{
    return rt_pattern(0xC1u + index, poison & RT_POISON_CANARY);
}

#endif
