/* Calls a kernel several times over, each time with its buffers laid out and painted anew. */
#ifndef RT_PASSES_H
#define RT_PASSES_H

#include "call.h"
#include "rt_program.h"

struct rt_test {
    struct rt_kernel kernel;
    const void *row; /* for the kernel's two functions */
    uint32_t steps;
    uint32_t watchdog_wraps; /* of SysTick */
    bool misaligned;         /* whether to add a pass with the buffers off their boundaries */
    bool once;               /* the first pass is the only one */
    bool any_arrangement;    /* the seed chooses which arrangement comes first */
    bool is_stateless;       /* the kernel must not write static data */
    bool single_steps;       /* whether to add a trial with an interrupt at each instruction */
    /*
     * The most trials (trials.h). A case with one is among many, and gets it only by chance. One
     * with none gets no second calls either, and may write static data.
     */
    uint8_t trials;
    uint32_t seed;
    /* The length of the row, and a bit for each word of it that is a plain number. */
    uint32_t row_words, scalars[2];
};

/* Where the second kind of bit of `right_in_place` and `wrong_in_place` begins. */
#define RT_OVERLAPPED_BIT 16u

struct rt_summary {
    bool finished;
    struct rt_cost cost; /* of the first pass */
    uint32_t stack_bytes;
    uint32_t scratch_requested, scratch_touched;
    /* 1, or 2 if a pass disagreed with the first. Then whether its patterns were flipped. */
    uint32_t result_count;
    bool other_poisoned;
    bool is_wrong; /* the first result, for certain */
    int32_t statuses[2];
    /* A bit for each input that the output was laid over, and one if it started just before. */
    uint32_t right_in_place, wrong_in_place;
};

/* Once, before the first test. Returns the RT_BLIND bits of probe.h. */
uint32_t rt_passes_open(void);

/* The buffers must have been added (buffers.h). What is found goes to report.h. */
const struct rt_summary *rt_run_test(const struct rt_test *test);

#endif
