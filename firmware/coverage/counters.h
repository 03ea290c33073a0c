/* Hands gcov's counters to the host. It is called like a kernel, as the last case of a batch. */
#ifndef RT_COUNTERS_H
#define RT_COUNTERS_H

#include <stdint.h>

/*
 * Fills `output` with the .gcda content of each object that has run, each behind its length in a
 * word, and then with zeros. Returns 0, or 1 if `size` bytes are too few.
 */
int32_t rt_dump_counters(uint8_t *output, uint32_t size);

#endif
