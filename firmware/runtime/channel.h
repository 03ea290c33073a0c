/* The way out to the host. One file in firmware/boards/ implements it. */
#ifndef RT_CHANNEL_H
#define RT_CHANNEL_H

#include <stddef.h>
#include <stdint.h>

/* RT_BAUD is defined as the rate that the host listens at. */
void rt_channel_open(void);

/* Waits for room: no byte may be dropped. */
void rt_channel_write(const uint8_t *bytes, size_t count);

/* Called after each case. A channel that holds bytes back defines it, and waits until they left. */
void rt_channel_flush(void);

#endif
