/* Checksummed frames to the host (kernproof/devices/protocol.py reads them). */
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
    RT_FRAME_BUSY,   /* a slow kernel is about to be called again */
    RT_FRAME_REPEAT, /* output that is one byte many times: the byte and the count, as numbers */
    RT_FRAME_RIGHT, /* a block of output that is as expected: its offset in all that is, as a number
                     */
    RT_FRAME_TRACE, /* some of the sites that an instrumented copy has reached */
};

void rt_frames_begin_batch(uint32_t run_id);
void rt_frames_begin_case(uint32_t index);

/* Frames sent for this case so far, so that the host can tell when one was lost. */
uint32_t rt_frames_sent(void);

#define RT_MAX_PAYLOAD 255
void rt_send(enum rt_frame type, const void *payload, size_t size);

/* Seven bits to a byte, lowest first: an emulator's UART takes longer than many a kernel. */
#define RT_MAX_NUMBERS 14
void rt_send_numbers(enum rt_frame type, const uint32_t *numbers, size_t count);

#endif
