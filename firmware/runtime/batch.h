/* The table of cases as the host writes it (kernproof/program/table.py). */
#ifndef RT_BATCH_H
#define RT_BATCH_H

#include <stdint.h>

#define RT_BATCH_MAGIC 0x3142504Bu /* "KPB1" */
#define RT_MAX_BUFFERS 40

enum rt_role { RT_INPUT, RT_OUTPUT, RT_STATE, RT_SCRATCH };

#define RT_SIZED_ON_TARGET 1u
#define RT_PER_STEP 2u

struct rt_buffer_spec {
    uint8_t role;
    uint8_t alignment;
    uint8_t skew; /* bytes past a 16-byte boundary in the misaligned pass */
    uint8_t flags;
    uint32_t size;
    uint32_t data_size;
    uint32_t data_offset; /* from the start of the case */
};

/*
 * The buffers are followed by the kernel's row of arguments, by the tensors, and by a last
 * word: the CRC that the host expects of the outputs.
 */
struct rt_case {
    uint32_t size;
    uint32_t watchdog_wraps;
    uint16_t kernel;
    uint16_t steps;
    uint16_t buffer_count;
    uint16_t misaligned;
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

extern const struct rt_batch rt_batch;
extern volatile struct rt_launch rt_launch;

#endif
