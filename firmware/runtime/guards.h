/* MPU regions that fault on any access: at NULL, below the stack, and between buffers. */
#ifndef RT_GUARDS_H
#define RT_GUARDS_H

#include <stdint.h>

/* Guards NULL and the stack, if the core can. */
void rt_guards_open(void);

/* How many guards are left for buffers: 0 without an MPU. */
uint32_t rt_guard_count(void);

/* Moves a guard of RT_GUARD_BYTES to `start`, a multiple of that size. NULL takes it away. */
void rt_guard_place(uint32_t guard, const uint8_t *start);

#endif
