/* Sends outputs in few bytes. A long wrong one is often right in part, or paint, and a line is
 * slow. */
#ifndef RT_OUTPUTS_H
#define RT_OUTPUTS_H

#include "checksum.h"

/* The checksums of the expected blocks (batch.h) end at `end_of_blocks`. */
void rt_send_outputs(const struct rt_checksum *end_of_blocks);

#endif
