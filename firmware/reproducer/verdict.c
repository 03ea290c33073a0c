#include "verdict.h"

#include "channel.h"
#include "core.h"
#include "fill.h"
#include "print.h"

#include <string.h>

#define MAX_SHOWN 8u
#define FAIL(...) (failed = true, print("FAIL " __VA_ARGS__))

extern const char rt_stack_bytes[]; /* a number, from the linker */

/* By enum rt_undefined_kind. */
static const char *const undefined_kinds[] = {
    "signed overflow",
    "a shift by a count that is out of range",
    "a left shift of a negative number",
    "a left shift that overflows",
    "a division by zero",
    "arithmetic on NULL",
    "pointer arithmetic that wraps",
};

/* By enum rt_earlier_call. */
static const char *const earlier_calls[] = {
    "the same call",
    "a call with other contents at the same addresses",
    "a call with another value for an argument",
    "the earlier call",
};

static const struct reproducer *reproducer;
static bool is_judging, failed, has_result;

/* For a float, its bits. */
static int64_t element(const struct tensor *tensor, const void *array, uint32_t index)
{
    const uint32_t unused_bits = 64u - 8u * tensor->element_size;
    uint64_t bits = 0;
    memcpy(&bits, (const uint8_t *)array + index * tensor->element_size, tensor->element_size);
    return tensor->type == SIGNED_ELEMENTS ? (int64_t)(bits << unused_bits) >> unused_bits
                                           : (int64_t)bits;
}

/* Floats are ordered as their bits are, apart from the sign. A NaN lies beyond them all. */
static int64_t rank(const struct tensor *tensor, const void *array, uint32_t index)
{
    const uint64_t sign = (uint64_t)1 << (8u * tensor->element_size - 1u);
    const int64_t value = element(tensor, array, index);
    return tensor->type == FLOAT_ELEMENTS && (uint64_t)value & sign
               ? -(int64_t)((uint64_t)value ^ sign)
               : value;
}

static bool is_right(const struct tensor *tensor, const void *actual, uint32_t index)
{
    if (!tensor->least) {
        return element(tensor, actual, index) == element(tensor, tensor->expected, index);
    }
    const int64_t value = rank(tensor, actual, index);
    return rank(tensor, tensor->least, index) <= value &&
           value <= rank(tensor, tensor->greatest, index);
}

static void compare(const struct tensor *tensor, const void *actual, uint32_t size)
{
    const uint32_t count =
        (size < tensor->buffer.size ? size : tensor->buffer.size) / tensor->element_size;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_right(tensor, actual, i) && wrong++ < MAX_SHOWN) {
            print(tensor->type == FLOAT_ELEMENTS ? "%s[%d]: expected the bits 0x%X, got 0x%X\n"
                                                 : "%s[%d]: expected %D, got %D\n",
                  tensor->name, i, element(tensor, tensor->expected, i),
                  element(tensor, actual, i));
        }
    }
    if (wrong) {
        FAIL("mismatch: %d of %d elements of %s differ\n", wrong, count, tensor->name);
    }
}

bool rt_report_result(int32_t status, struct rt_checksum outputs)
{
    (void)outputs;
    if (!is_judging) {
        return false;
    }
    if (has_result) {
        print("Another result, with the buffers moved and other bytes in unused memory:\n");
    }
    has_result = true;
    if (status != reproducer->status) {
        FAIL("status: returned %d where %d was due\n", status, reproducer->status);
        return false;
    }
    for (uint32_t i = 0; i < reproducer->tensor_count && status >= 0; i++) {
        if (rt_buffer_is_output(i)) {
            compare(&reproducer->tensors[i], rt_buffer_start(i), rt_buffer_size(i));
        }
    }
    return false;
}

void rt_report_busy(void)
{
}

static void report_access(struct rt_event event)
{
    const struct tensor *tensor = &reproducer->tensors[event.buffer];
    if (event.wrote) {
        FAIL("overwrite: wrote offset %d of %s, which has %d bytes\n", event.offset, tensor->name,
             event.detail);
    } else if (reproducer->judges_reads &&
               !(event.offset < 0 ? tensor->may_read_before : tensor->may_read_after)) {
        FAIL("over-read: reached offset %d of %s, which has %d bytes\n", event.offset, tensor->name,
             event.detail);
    } else {
        return;
    }
    if (event.pc) {
        print("    at pc 0x%x\n", event.pc);
    }
}

static void report_stop(struct rt_event event)
{
    const bool has_address = event.detail & (CFSR_MMARVALID | CFSR_BFARVALID);
    const uint8_t *address = (const uint8_t *)event.offset;
    if (event.kind == RT_EVENT_TIMEOUT) {
        FAIL("timeout: the kernel did not return");
    } else if (event.kind == RT_EVENT_STACK ||
               (has_address && address >= rt_ram_start && address < rt_stack_limit)) {
        FAIL("stack: overflowed its %d bytes", rt_stack_bytes);
    } else {
        FAIL("fault: CFSR 0x%x", event.detail);
        if (has_address) {
            print(", address 0x%x", address);
        }
    }
    print(event.pc ? ", at pc 0x%x\n" : "\n", event.pc);
}

static void report_registers(uint32_t core, uint32_t fp)
{
    static const char *const others[] = {"APSR", "FPSCR", "VPR", "PRIMASK or BASEPRI"};
    FAIL("uninitialised: the result depends on these registers on entry:");
    for (uint32_t bit = 0; bit < 32u; bit++) {
        if (core >> bit & 1u) {
            bit < 13u ? print(" r%d", bit) : print(" %s", others[bit - 13u]);
        }
        if (fp >> bit & 1u) {
            print(" s%d", bit);
        }
    }
    print("\n");
}

void rt_report(struct rt_event event)
{
    if (!is_judging) {
        return;
    }
    const char *name = reproducer->tensor_count ? reproducer->tensors[event.buffer].name : "";
    switch ((enum rt_event_kind)event.kind) {
    case RT_EVENT_GUARD:
    case RT_EVENT_CANARY:
        report_access(event);
        break;
    case RT_EVENT_STACK:
    case RT_EVENT_FAULT:
    case RT_EVENT_TIMEOUT:
        report_stop(event);
        break;
    case RT_EVENT_INPUT:
        FAIL("overwrite: wrote into the input %s, at offset %d\n", name, event.offset);
        break;
    case RT_EVENT_FRAME:
        FAIL("overwrite: wrote into its caller's frame, or past its static data\n");
        break;
    case RT_EVENT_UNDEFINED:
        FAIL("undefined: %s at %s:%d\n", undefined_kinds[event.detail], event.lr, event.offset);
        break;
    case RT_EVENT_REGISTER:
        FAIL("register: not restored: 0x%x (call.h names the bits)\n", event.detail);
        break;
    case RT_EVENT_DEPENDS:
        if (event.detail & RT_POISON_CANARY) {
            FAIL("over-read: the result depends on bytes outside the buffers\n");
        } else if (event.detail & ~RT_POISON_REGISTERS) {
            FAIL("uninitialised: the result depends on what memory held before the call\n");
        }
        break;
    case RT_EVENT_ENTRY:
        report_registers(event.detail, (uint32_t)event.offset);
        break;
    case RT_EVENT_UNMASKED:
        FAIL("register: enabled interrupts that its caller had masked, at pc 0x%x\n", event.pc);
        break;
    case RT_EVENT_INTERRUPTED:
        FAIL("below-stack: an interrupt at pc 0x%x changes the result\n", event.pc);
        break;
    case RT_EVENT_ALIGNMENT:
        print(event.offset < 0 ? "With the buffers at other addresses:\n"
                               : "With %s at a 16-byte boundary plus %d:\n",
              name, event.offset);
        break;
    case RT_EVENT_STATIC:
        if (event.detail) {
            FAIL("static-data: wrote to address 0x%x, at pc 0x%x\n", event.offset, event.pc);
        }
        break;
    case RT_EVENT_SECOND_CALL:
        FAIL("second-call: gives another result after %s\n", earlier_calls[event.detail]);
        break;
    case RT_EVENT_NO_ROOM:
        FAIL("to start: the buffers need %d bytes, and there are %d\n", event.offset, event.detail);
        break;
    case RT_EVENT_BAD_SIZE:
        FAIL("scratch-size: the getter for %s answered %d\n", name, event.offset);
        break;
    case RT_EVENT_SIZES_DIFFER:
        FAIL("scratch-size: a host tool is told %d bytes for %s, and the target %d\n", event.offset,
             name, event.detail);
        break;
    }
}

static const struct rt_summary *run(const struct reproducer *call)
{
    rt_buffers_begin_case(call->test.steps);
    for (uint32_t i = 0; i < call->tensor_count; i++) {
        rt_buffers_add(call->tensors[i].buffer);
    }
    return rt_run_test(&call->test);
}

int give_verdict(const struct reproducer *chosen)
{
    reproducer = chosen;
    rt_channel_open();
    if (rt_passes_open() & reproducer->must_see) {
        print("FAILED with no verdict: this QEMU allows unaligned Helium accesses, which fault on "
              "silicon.\nUse QEMU 11.1 or later: make QEMU=path/to/qemu-system-arm\n");
        return 1;
    }
    if (reproducer->earlier) {
        run(reproducer->earlier);
    }
    is_judging = true;
    const struct rt_summary *summary = run(reproducer);
    if (summary->wrong_in_place) {
        const uint32_t bit = (uint32_t)__builtin_ctz(summary->wrong_in_place);
        FAIL("in-place: is wrong when its output %s %s\n",
             bit < RT_OVERLAPPED_BIT ? "takes the place of" : "starts just before",
             reproducer->tensors[bit % RT_OVERLAPPED_BIT].name);
    }
    if (!summary->finished && !failed) {
        FAIL("fault: went so far outside a buffer that the test could not be finished\n");
    }
    print(failed ? "FAILED\n" : "PASSED\n");
    return failed;
}
