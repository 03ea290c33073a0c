/* The emulator's standard output, in blocks: far quicker than its UART. */
#include "channel.h"

#include "semihost.h"

#include <string.h>

static uint32_t console;
static uint8_t block[4096];
static size_t held;

void rt_channel_open(void)
{
    console = semihost_open(CONSOLE, MODE_WRITE);
}

void rt_channel_flush(void)
{
    for (size_t left = held; left;) {
        left = semihost(SYS_WRITE, console, &block[held - left], left);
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
