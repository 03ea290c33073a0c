/* The emulator's standard output, in blocks: far quicker than its UART. */
#include "channel.h"

#include <string.h>

#define SYS_OPEN 1u
#define SYS_WRITE 5u
#define MODE_WRITE 4u

static uint32_t console;
static uint8_t block[4096];
static size_t held;

static uint32_t semihost(uint32_t operation, const uint32_t arguments[3])
{
    register uint32_t r0 __asm__("r0") = operation;
    register const uint32_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void rt_channel_open(void)
{
    console = semihost(SYS_OPEN, (const uint32_t[]){(uintptr_t)":tt", MODE_WRITE, 3});
}

void rt_channel_flush(void)
{
    /* The call answers with the number of bytes that it did not write. */
    for (size_t left = held; left;) {
        left =
            semihost(SYS_WRITE, (const uint32_t[]){console, (uintptr_t)&block[held - left], left});
    }
    held = 0;
}

void rt_channel_write(const uint8_t *bytes, size_t count)
{
    /* A frame's payload is much smaller than the block. */
    if (held + count > sizeof block) {
        rt_channel_flush();
    }
    memcpy(&block[held], bytes, count);
    held += count;
}
