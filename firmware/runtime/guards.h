/* MPU regions that fault on any access: at NULL, below the stack, and between buffers. */
#ifndef RT_GUARDS_H
#define RT_GUARDS_H

#include <stdint.h>

/* Guards NULL and the stack, if the core can. */
void rt_guards_open(void);

/* How many guards are left for buffers: 0 without an MPU. */
uint32_t rt_guard_count(void);

/* Moves a guard to `start`, a multiple of `size`, which is a power of two. NULL takes it away. */
void rt_guard_place(uint32_t guard, const uint8_t *start, uint32_t size);

#endif
