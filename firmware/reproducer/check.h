/* Calls a kernel several times, with its buffers between canaries, and prints PASSED or FAILED. */
#ifndef CHECK_H
#define CHECK_H

#include "rt_program.h"

#include <stdbool.h>

enum check_role { CHECK_INPUT, CHECK_OUTPUT, CHECK_SCRATCH };
enum check_type { CHECK_SIGNED, CHECK_UNSIGNED, CHECK_FLOAT };

struct check_buffer {
    const char *name;
    enum check_role role;
    /* That of the arrays below. The buffer has it too, unless its size comes from a getter. */
    uint32_t size;
    bool sized_by_getter;
    uint32_t alignment;
    /* How far past a boundary it lies when the buffers are misaligned. */
    uint32_t skew;
    /* Each of the test's steps is given its own slice. */
    bool per_step;
    /* What it holds before the call. Without this, it holds a pattern. */
    const void *initial;
    /* An output has the bits of `expected`, or else lies from `least` to `greatest`. */
    const void *expected, *least, *greatest;
    enum check_type type;
    uint32_t element_size;
    /* Reads that some other defect makes, and that are let through. */
    bool may_read_before, may_read_after;

    /* Filled in by check(). The body has room to move the buffer between the two margins. */
    uint32_t actual_size;
    uint8_t *start, *body_start, *body_end;
};

struct check_test {
    struct check_buffer *const *buffers; /* ends with NULL */
    void (*ask_sizes)(void);
    int32_t (*call)(void);
    int32_t status;
    uint32_t steps;
    /* Whether to put a guard of the MPU against each end of each buffer, which catches reads. */
    bool guards;
    bool misaligned;
    uint32_t watchdog_wraps; /* of SysTick */
};

void *check_address(const struct check_buffer *buffer);
int32_t check_size(const struct check_buffer *buffer);

/* Takes a size getter's answer. */
void check_answer(struct check_buffer *buffer, int32_t bytes);

/* Takes the answer that a host tool gets for the same buffer, which must be the same. */
void check_host_answer(const struct check_buffer *buffer, int32_t bytes);

int check(const struct check_test *test);

#endif
