/* The buffers of the running case: what they hold, and what was done to them. */
#ifndef RT_BUFFERS_H
#define RT_BUFFERS_H

#include "report.h"

#define RT_MAX_BUFFERS 40

enum rt_role { RT_INPUT, RT_OUTPUT, RT_STATE, RT_SCRATCH };

#define RT_SIZED_ON_TARGET 1u    /* by a getter */
#define RT_PER_STEP 2u           /* each call of the kernel is given its own slice */
#define RT_FLOAT_OUTPUT 4u       /* the case is poisoned with NaN */
#define RT_MAY_BE_OVERLAID 8u    /* an input whose place the output could take */
#define RT_MAY_BE_OVERLAPPED 16u /* or that the output could start just before */
#define RT_NEVER_NULL 32u        /* even if it is empty */
#define RT_FOLDED 64u /* it is NULL where a getter asks for another input, which includes it */

struct rt_buffer_spec {
    uint8_t role;
    uint8_t alignment;
    uint8_t skew; /* bytes past a 16-byte boundary in the misaligned pass */
    uint8_t flags;
    uint32_t size;
    /* What it starts with. The rest holds a pattern. */
    uint32_t data_size;
    const void *data;
};

void rt_buffers_begin_case(uint32_t steps);
void rt_buffers_add(struct rt_buffer_spec spec);
void rt_buffers_set_step(uint32_t step);

/* After the getters. Returns false, and reports why, when the case cannot run. */
bool rt_buffers_settle_sizes(void);

/* Loads the inputs, and paints everything else. */
void rt_buffers_fill(uint32_t poison);

/* Reports changed canaries and inputs, each once per case, and notes the scratch touched. */
void rt_buffers_inspect(uint32_t poison);

/* Whether rt_buffers_inspect would report something. */
bool rt_buffers_are_damaged(uint32_t poison);

/* Of all the buffers together. */
uint32_t rt_buffers_bytes(void);

/* The whole of a buffer, of rt_buffer_size bytes. */
const uint8_t *rt_buffer_start(uint32_t index);
bool rt_buffer_is_output(uint32_t index);
struct rt_checksum rt_outputs_checksum(void);

/* Totals over the scratch buffers. "Touched" reaches to the last byte that was written. */
uint32_t rt_scratch_requested(void);
uint32_t rt_scratch_touched(void);

#endif
