#include "frames.h"

#include "channel.h"

#define MAX_PAYLOAD 1024u

static struct {
    uint8_t sync;
    uint8_t type;
    uint16_t length;
    uint32_t run_id;
    uint32_t case_index;
} header = {.sync = 0xF5};

static uint32_t frames_sent;
static uint32_t crc_table[256];

__attribute__((weak)) void rt_channel_flush(void)
{
}

uint32_t rt_crc32(uint32_t crc, const void *bytes, size_t count)
{
    const uint8_t *next = bytes;
    crc = ~crc;
    while (count--) {
        crc = crc_table[(crc ^ *next++) & 0xFFu] ^ (crc >> 8);
    }
    return ~crc;
}

void rt_frames_open(uint32_t run_id)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) {
            crc = (crc >> 1) ^ (crc & 1u ? 0xEDB88320u : 0u);
        }
        crc_table[byte] = crc;
    }
    header.run_id = run_id;
    rt_channel_open();
}

void rt_frames_begin_case(uint32_t index)
{
    header.case_index = index;
    frames_sent = 0;
}

uint32_t rt_frames_sent(void)
{
    return frames_sent;
}

void rt_send(enum rt_frame type, const void *payload, size_t size)
{
    const uint8_t *next = payload;
    do {
        header.type = (uint8_t)type;
        header.length = (uint16_t)(size < MAX_PAYLOAD ? size : MAX_PAYLOAD);
        const uint32_t crc = rt_crc32(rt_crc32(0, &header, sizeof header), next, header.length);
        rt_channel_write((const uint8_t *)&header, sizeof header);
        rt_channel_write(next, header.length);
        rt_channel_write((const uint8_t *)&crc, sizeof crc);
        frames_sent++;
        next += header.length;
        size -= header.length;
    } while (size);

    if (type == RT_FRAME_HELLO || type == RT_FRAME_DONE || type == RT_FRAME_END) {
        rt_channel_flush();
    }
}
