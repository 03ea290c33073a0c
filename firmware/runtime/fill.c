#include "fill.h"

typedef uint32_t __attribute__((may_alias)) word;

void rt_fill(uint8_t *start, const uint8_t *end, uint8_t value)
{
    const uint32_t repeated = value * 0x01010101u;
    while (start < end && (uintptr_t)start % 4) {
        *start++ = value;
    }
    for (; end - start >= 64; start += 64) {
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            ((volatile word *)start)[i] = repeated;
        }
    }
    for (; end - start >= 4; start += 4) {
        *(volatile word *)start = repeated;
    }
    while (start < end) {
        *start++ = value;
    }
}

const uint8_t *rt_first_change(const uint8_t *start, const uint8_t *end, uint8_t value)
{
    const uint32_t repeated = value * 0x01010101u;
    for (; start < end && (uintptr_t)start % 4; start++) {
        if (*start != value) {
            return start;
        }
    }
    for (; end - start >= 64; start += 64) {
        uint32_t difference = 0;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            difference |= ((const word *)start)[i] ^ repeated;
        }
        if (difference) {
            break;
        }
    }
    while (end - start >= 4 && *(const word *)start == repeated) {
        start += 4;
    }
    while (start < end && *start == value) {
        start++;
    }
    return start;
}
