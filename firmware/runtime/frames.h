/* Checksummed frames to the host (kernproof/protocol.py reads them). */
#ifndef RT_FRAMES_H
#define RT_FRAMES_H

#include <stddef.h>
#include <stdint.h>

enum rt_frame {
    RT_FRAME_HELLO,
    RT_FRAME_EVENT,
    RT_FRAME_OUTPUT,
    RT_FRAME_DONE,
    RT_FRAME_END,
    RT_FRAME_CHECKSUM, /* the size and CRC of a pass's outputs, in their place */
    RT_FRAME_AGAIN,    /* the case starts over, with its buffers further apart */
};

enum rt_event_kind {
    RT_EVENT_GUARD,    /* touched the guard beside `buffer`, of size `detail`, at `offset` */
    RT_EVENT_CANARY,   /* changed a byte beside `buffer`, likewise */
    RT_EVENT_INPUT,    /* changed a byte of an input */
    RT_EVENT_REGISTER, /* `detail` has a bit for each register that was not restored */
    RT_EVENT_STACK,
    RT_EVENT_FAULT, /* `detail` is CFSR; `offset` is the address, if CFSR says that it is valid */
    RT_EVENT_TIMEOUT,
    RT_EVENT_DEPENDS,  /* `detail` has the RT_POISON bits that change the result */
    RT_EVENT_NO_ROOM,  /* needs `offset` bytes of RAM and there are `detail` */
    RT_EVENT_BAD_SIZE, /* a getter answered `offset` for `buffer` */

    RT_EVENT_SIZES_DIFFER, /* the getter for host tools answered `offset`, the target's `detail` */
};

struct rt_event {
    uint8_t kind;
    uint8_t buffer;
    uint16_t opcode; /* first halfword of the instruction at `pc` */
    int32_t offset;
    uint32_t detail;
    uint32_t pc;
    uint32_t lr;
};

uint32_t rt_crc32(uint32_t crc, const void *bytes, size_t count);

void rt_frames_open(uint32_t run_id);
void rt_frames_begin_case(uint32_t index);

/* Frames sent for this case so far, so that the host can tell when one was lost. */
uint32_t rt_frames_sent(void);

/* Long payloads are split over several frames. */
void rt_send(enum rt_frame type, const void *payload, size_t size);

static inline void rt_report(struct rt_event event)
{
    rt_send(RT_FRAME_EVENT, &event, sizeof event);
}

#endif
