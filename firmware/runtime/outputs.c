#include "outputs.h"

#include "batch.h"
#include "frames.h"
#include "slots.h"

static void send_bytes(const uint8_t *next, const uint8_t *end)
{
    while (next < end) {
        const size_t piece = end - next < RT_MAX_PAYLOAD ? end - next : RT_MAX_PAYLOAD;
        const size_t alike = (size_t)(rt_first_change(next, end, *next) - next);
        if (alike > piece) {
            rt_send_numbers(RT_FRAME_REPEAT, (const uint32_t[]){*next, alike}, 2);
            next += alike;
        } else {
            rt_send(RT_FRAME_OUTPUT, next, piece);
            next += piece;
        }
    }
}

/* `offset` is that of this output among those that the host expects. */
static void send_output(const struct rt_slot *slot, const struct rt_checksum *block,
                        uint32_t offset)
{
    const uint32_t comparable = slot->size == slot->spec.size ? slot->size : 0;
    const uint8_t *unsent = slot->start;
    for (uint32_t at = 0; at + RT_BLOCK_BYTES <= comparable; at += RT_BLOCK_BYTES) {
        struct rt_checksum found = RT_CHECKSUM_OF_NOTHING;
        rt_checksum_add(&found, slot->start + at, RT_BLOCK_BYTES);
        if (rt_checksums_equal(found, *block++)) {
            send_bytes(unsent, slot->start + at);
            rt_send_numbers(RT_FRAME_RIGHT, (const uint32_t[]){offset + at}, 1);
            unsent = slot->start + at + RT_BLOCK_BYTES;
        }
    }
    send_bytes(unsent, slot->start + slot->size);
}

static uint32_t expected_bytes(uint32_t index)
{
    return rt_buffer_is_output(index) ? rt_slots[index].spec.size : 0;
}

void rt_send_outputs(const struct rt_checksum *end_of_blocks)
{
    const struct rt_checksum *blocks = end_of_blocks;
    for (uint32_t i = 0; i < rt_slot_count; i++) {
        blocks -= expected_bytes(i) / RT_BLOCK_BYTES;
    }
    for (uint32_t i = 0, offset = 0; i < rt_slot_count; i++) {
        if (rt_buffer_is_output(i)) {
            send_output(&rt_slots[i], blocks, offset);
        }
        blocks += expected_bytes(i) / RT_BLOCK_BYTES;
        offset += expected_bytes(i);
    }
}
