/* The table of cases as the host writes it (kernproof/build/program/table.py). */
#ifndef RT_BATCH_H
#define RT_BATCH_H

#include "buffers.h"

#define RT_BATCH_MAGIC 0x3142504Bu /* "KPB1" */
#define RT_BLOCK_BYTES 1024u

/* The bits of `options`. passes.h explains most of them. */
#define RT_MISALIGNED 1u
#define RT_ONCE 2u
#define RT_STATELESS 4u
#define RT_EXACT 8u /* only outputs with the expected checksum are right */
#define RT_SINGLE_STEP 16u
#define RT_AFRESH 32u /* static data is first put back as it was at start-up */
#define RT_ANY_ARRANGEMENT 64u

/*
 * The buffers' `data` are offsets from the start of the case. They are followed by the kernel's row
 * of arguments, by the tensors, and by the checksum of each whole block of each expected output.
 */
struct rt_case {
    uint32_t size;
    uint32_t watchdog_wraps;
    uint16_t kernel;
    uint16_t steps;
    uint8_t row_words; /* or 0, if there are more */
    uint8_t buffer_count;
    uint8_t options;
    uint8_t trials;
    uint32_t scalars[2]; /* as in struct rt_test */
    uint32_t seed;
    struct rt_checksum expected; /* outputs that have it need not be sent */
    struct rt_buffer_spec buffers[];
};

struct rt_batch {
    uint32_t magic;
    uint32_t case_count;
};

/* Written into RAM by the runner, so that one image can be resumed and old output told apart. */
struct rt_launch {
    uint32_t run_id;
    uint32_t first_case;
};

extern struct rt_batch rt_batch;
extern volatile struct rt_launch rt_launch;

#endif
