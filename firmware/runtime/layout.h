/* Where the buffers lie, and whose fault an access to anywhere else is. */
#ifndef RT_LAYOUT_H
#define RT_LAYOUT_H

#include "buffers.h"

/*
 * Each buffer has a window of the MPU, far from the others. It ends at the window's end in one
 * arrangement and starts at its start in the next, with canaries on its other side. If windows are
 * too few, the rest of the buffers share one, and further arrangements give them their turn.
 */
struct rt_layout {
    uint32_t arrangement;
    bool misaligned;
    bool skewed;    /* each buffer lies between canaries, at the `skew` of its slot */
    bool reversed;  /* the last buffer lies lowest */
    uint8_t nudges; /* each moves every buffer by a distance of its own */
};

uint32_t rt_arrangement_count(void);

/* 0, or else the bytes of RAM that it would take. */
uint32_t rt_place_buffers(struct rt_layout layout);
uint32_t rt_arena_bytes(void);

/* Memory that the buffers leave free as they now lie, below its last `above` bytes. Or NULL. */
void *rt_spare_memory(uint32_t above, uint32_t bytes);

/* An address, as an offset into each of the buffers. */
struct rt_bearings {
    int32_t offsets[RT_MAX_BUFFERS];
};

#define RT_NO_BUFFER (-1)

/* The buffer that was run off by a few bytes, if one was. That moves `address` to the edge. */
int32_t rt_buffer_run_off(uintptr_t *address, bool wrote);
int32_t rt_nearest_buffer(uintptr_t address);
void rt_take_bearings(uintptr_t address, struct rt_bearings *bearings);

/* After the buffers were nudged: the one that the address moved with. */
int32_t rt_buffer_followed(uintptr_t address, const struct rt_bearings *before);

/* Makes that access legal, so that the case can go on. False if it is too far. */
bool rt_allow_access(const struct rt_event *event);

/*
 * Gives more room to buffers whose canaries were overrun to the last byte, so that the damage to
 * their neighbours is not blamed on those. True if the pass should be run again.
 */
bool rt_contain_spills(uint32_t poison);

#endif
