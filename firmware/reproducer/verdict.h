/* Has the runtime test one call, compares the outputs, and prints PASSED or FAILED. */
#ifndef VERDICT_H
#define VERDICT_H

#include "buffers.h"
#include "passes.h"
#include "probe.h"

enum element_type { SIGNED_ELEMENTS, UNSIGNED_ELEMENTS, FLOAT_ELEMENTS };

struct tensor {
    const char *name;
    struct rt_buffer_spec buffer;
    /* An output has the bits of `expected`, or else lies from `least` to `greatest`. */
    const void *expected, *least, *greatest;
    enum element_type type;
    uint32_t element_size;
    /* Reads that some other defect makes, and that are let through. */
    bool may_read_before, may_read_after;
};

struct reproducer {
    /* A call that is made first, and is not judged. Or NULL. */
    const struct reproducer *earlier;
    const struct tensor *tensors;
    uint32_t tensor_count;
    struct rt_test test;
    int32_t status;
    /* Whether a read outside a buffer fails even if it leaves the result alone. */
    bool judges_reads;
    /* RT_BLIND bits. An emulator that has one of them cannot show the fault. */
    uint32_t must_see;
};

/* 0 if the kernel passed. */
int give_verdict(const struct reproducer *reproducer);

#endif
