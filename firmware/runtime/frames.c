#include "frames.h"

#include "channel.h"
#include "checksum.h"

static struct __attribute__((packed)) {
    uint8_t sync;
    uint8_t type;
    uint8_t length;
    uint16_t case_index;
} header = {.sync = 0xF5};

/* Each frame's CRC starts from it, so that no frame of another run passes for one of this. */
static uint32_t run_id;
static uint32_t frames_sent;

__attribute__((weak)) void rt_channel_flush(void)
{
}

void rt_frames_begin_batch(uint32_t id)
{
    run_id = id;
}

void rt_frames_begin_case(uint32_t index)
{
    header.case_index = (uint16_t)index;
    frames_sent = 0;
}

uint32_t rt_frames_sent(void)
{
    return frames_sent;
}

void rt_send(enum rt_frame type, const void *payload, size_t size)
{
    header.type = (uint8_t)type;
    header.length = (uint8_t)size;
    const uint32_t crc = rt_crc32(rt_crc32(run_id, &header, sizeof header), payload, size);
    rt_channel_write((const uint8_t *)&header, sizeof header);
    rt_channel_write(payload, size);
    rt_channel_write((const uint8_t *)&crc, sizeof crc);
    frames_sent++;
    if (type == RT_FRAME_HELLO || type == RT_FRAME_DONE || type == RT_FRAME_END ||
        type == RT_FRAME_BUSY) {
        rt_channel_flush();
    }
}

void rt_send_numbers(enum rt_frame type, const uint32_t *numbers, size_t count)
{
    uint8_t payload[5 * RT_MAX_NUMBERS], *end = payload;
    for (size_t i = 0; i < count; i++) {
        uint32_t rest = numbers[i];
        for (; rest >= 0x80u; rest >>= 7) {
            *end++ = (uint8_t)(rest | 0x80u);
        }
        *end++ = (uint8_t)rest;
    }
    rt_send(type, payload, (size_t)(end - payload));
}
