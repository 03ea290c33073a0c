#include "check.h"

#include "call.h"
#include "channel.h"
#include "core.h"
#include "fill.h"
#include "guards.h"

#include <stdarg.h>
#include <string.h>

#define MARGIN RT_GUARD_BYTES
#define MAX_SKEW 16u
#define MAX_SHOWN 8u
#define MAX_SIZE (1 << 26)
#define CANARY_PATTERN 0xC1u
#define OUTPUT_PATTERN 0xA5u
#define SCRATCH_PATTERN 0x6Bu

/* In the first two, every other buffer ends at its margin, and the rest start at theirs. */
enum layout { EVEN_END_FLUSH, ODD_END_FLUSH, MISALIGNED };

static const struct check_test *test;
static uint32_t step;
static int32_t status;
static bool failed;

static void print_number(int64_t number, uint32_t base)
{
    uint8_t text[24];
    uint32_t at = sizeof text;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        text[--at] = (uint8_t)"0123456789ABCDEF"[rest % base];
        rest /= base;
    } while (rest);
    if (number < 0) {
        text[--at] = '-';
    }
    rt_channel_write(&text[at], sizeof text - at);
}

/* Knows %s, %d and %x of 32 bits, and %D and %X of 64. The C library's printf wants a heap. */
static void print(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    for (; *format; format++) {
        if (*format != '%') {
            rt_channel_write((const uint8_t *)format, 1);
        } else if (*++format == 's') {
            const char *text = va_arg(values, const char *);
            rt_channel_write((const uint8_t *)text, strlen(text));
        } else if (*format == 'd') {
            print_number(va_arg(values, int32_t), 10);
        } else if (*format == 'x') {
            print_number(va_arg(values, uint32_t), 16);
        } else {
            print_number(va_arg(values, int64_t), *format == 'D' ? 10 : 16);
        }
    }
    va_end(values);
    rt_channel_flush();
}

#define FAIL(...) (failed = true, print("FAIL " __VA_ARGS__))

void *check_address(const struct check_buffer *buffer)
{
    const uint32_t offset = buffer->per_step ? buffer->actual_size / test->steps * step : 0;
    return buffer->actual_size ? buffer->start + offset : NULL;
}

int32_t check_size(const struct check_buffer *buffer)
{
    return (int32_t)buffer->actual_size;
}

void check_answer(struct check_buffer *buffer, int32_t bytes)
{
    if (bytes < 0 || bytes >= MAX_SIZE) {
        FAIL("scratch-size: the getter for %s answered %d\n", buffer->name, bytes);
    } else if (buffer->sized_by_getter) {
        buffer->actual_size = (uint32_t)bytes;
    }
}

void check_host_answer(const struct check_buffer *buffer, int32_t bytes)
{
    if ((uint32_t)bytes != buffer->actual_size) {
        FAIL("scratch-size: a host tool is told %d bytes for %s, and the target %d\n", bytes,
             buffer->name, buffer->actual_size);
    }
}

static uint32_t round_up(uint32_t value, uint32_t step_size)
{
    return (value + step_size - 1u) / step_size * step_size;
}

static uint32_t data_size(const struct check_buffer *buffer)
{
    return buffer->size < buffer->actual_size ? buffer->size : buffer->actual_size;
}

static void allocate(void)
{
    struct check_buffer *buffer;
    uint8_t *next = rt_arena_start;
    for (uint32_t i = 0; (buffer = test->buffers[i]) != NULL; i++) {
        const uint32_t body = round_up(buffer->actual_size + MAX_SKEW, MARGIN);
        if (body + 2u * MARGIN > (uint32_t)(rt_arena_end - next)) {
            FAIL("to start: there is no room for %s\n", buffer->name);
            return;
        }
        buffer->body_start = next + MARGIN;
        buffer->body_end = buffer->body_start + body;
        next = buffer->body_end + MARGIN;
    }
}

static bool ends_flush(uint32_t index, enum layout layout)
{
    return layout != MISALIGNED && index % 2u == layout;
}

static void prepare(enum layout layout, uint32_t poison)
{
    struct check_buffer *buffer;
    for (uint32_t i = 0; (buffer = test->buffers[i]) != NULL; i++) {
        buffer->start = ends_flush(i, layout)
                            ? buffer->body_end - round_up(buffer->actual_size, buffer->alignment)
                            : buffer->body_start + (layout == MISALIGNED ? buffer->skew : 0);
        const uint8_t inside = buffer->role == CHECK_OUTPUT ? OUTPUT_PATTERN : SCRATCH_PATTERN;
        rt_fill(buffer->body_start - MARGIN, buffer->body_end + MARGIN,
                rt_pattern(CANARY_PATTERN + i, poison));
        rt_fill(buffer->start, buffer->start + buffer->actual_size, rt_pattern(inside, poison));
        if (buffer->initial) {
            memcpy(buffer->start, buffer->initial, data_size(buffer));
        }
    }
}

static void call_all_steps(void)
{
    status = 0;
    for (step = 0; step < test->steps && status == 0; step++) {
        status = test->call();
    }
}

/* Whether `body` came back. `guarded` is the buffer that has `guard` against it, if one has. */
static bool run(void (*body)(void), uint32_t poison, const struct check_buffer *guarded,
                const uint8_t *guard)
{
    if (guarded) {
        rt_guard_place(0, guard, MARGIN);
    }
    const struct rt_outcome *outcome = rt_run(body, test->watchdog_wraps, poison);
    if (guarded) {
        rt_guard_place(0, NULL, 0);
    }
    if (outcome->clobbered) {
        FAIL("register: not restored: 0x%x (bits 0-7: r4-r11, bit 8: sp, bits 9-24: s16-s31)\n",
             outcome->clobbered);
    }
    if (!outcome->abandoned) {
        return true;
    }
    const struct rt_event *why = &outcome->why;
    const bool has_address = why->detail & (CFSR_MMARVALID | CFSR_BFARVALID);
    const uint8_t *address = (const uint8_t *)why->offset;
    if (why->kind == RT_EVENT_TIMEOUT) {
        FAIL("timeout: the kernel did not return");
    } else if (why->kind == RT_EVENT_STACK ||
               (has_address && address >= rt_ram_start && address < rt_stack_limit)) {
        FAIL("stack: overflowed its %d bytes", rt_stack_top - rt_stack_limit);
    } else if (guarded && has_address && address + 8 > guard && address < guard + MARGIN) {
        FAIL("over-read: reached offset %d of %s, which has %d bytes", address - guarded->start,
             guarded->name, guarded->actual_size);
    } else {
        FAIL("fault: CFSR 0x%x", why->detail);
        if (has_address) {
            print(", address 0x%x", address);
        }
    }
    print(why->pc ? ", at pc 0x%x\n" : "\n", why->pc);
    return false;
}

static void inspect_surroundings(const struct check_buffer *buffer, uint8_t canary)
{
    const uint8_t *end = buffer->start + buffer->actual_size, *slot_end = buffer->body_end + MARGIN;
    const uint8_t *before = rt_first_change(buffer->body_start - MARGIN, buffer->start, canary);
    const uint8_t *after = rt_first_change(end, slot_end, canary);
    if (before != buffer->start || after != slot_end) {
        FAIL("overwrite: wrote offset %d of %s, which has %d bytes\n",
             (after != slot_end ? after : before) - buffer->start, buffer->name,
             buffer->actual_size);
    }
    if (buffer->role == CHECK_INPUT && memcmp(buffer->start, buffer->initial, data_size(buffer))) {
        FAIL("overwrite: wrote into the input %s\n", buffer->name);
    }
}

/* For a float, its bits. */
static int64_t element(const struct check_buffer *buffer, const void *array, uint32_t index)
{
    const uint32_t unused_bits = 64u - 8u * buffer->element_size;
    uint64_t bits = 0;
    memcpy(&bits, (const uint8_t *)array + index * buffer->element_size, buffer->element_size);
    return buffer->type == CHECK_SIGNED ? (int64_t)(bits << unused_bits) >> unused_bits
                                        : (int64_t)bits;
}

/* Floats are ordered as their bits are, once the sign is taken apart. A NaN lies beyond them all.
 */
static int64_t rank(const struct check_buffer *buffer, const void *array, uint32_t index)
{
    const uint64_t sign = (uint64_t)1 << (8u * buffer->element_size - 1u);
    const int64_t value = element(buffer, array, index);
    return buffer->type == CHECK_FLOAT && (uint64_t)value & sign
               ? -(int64_t)((uint64_t)value ^ sign)
               : value;
}

static bool is_right(const struct check_buffer *buffer, uint32_t index)
{
    if (!buffer->least) {
        return element(buffer, buffer->start, index) == element(buffer, buffer->expected, index);
    }
    const int64_t actual = rank(buffer, buffer->start, index);
    return rank(buffer, buffer->least, index) <= actual &&
           actual <= rank(buffer, buffer->greatest, index);
}

static void compare(const struct check_buffer *buffer)
{
    const uint32_t count = data_size(buffer) / buffer->element_size;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_right(buffer, i) && wrong++ < MAX_SHOWN) {
            print(buffer->type == CHECK_FLOAT ? "%s[%d]: expected the bits 0x%X, got 0x%X\n"
                                              : "%s[%d]: expected %D, got %D\n",
                  buffer->name, i, element(buffer, buffer->expected, i),
                  element(buffer, buffer->start, i));
        }
    }
    if (wrong) {
        FAIL("mismatch: %d of %d elements of %s differ\n", wrong, count, buffer->name);
    }
}

/* One call. Returns a hash of what came out. */
static uint32_t run_pass(enum layout layout, uint32_t poison)
{
    const struct check_buffer *buffer;
    uint32_t hash = 0;
    prepare(layout, poison);
    const bool returned = run(call_all_steps, poison, NULL, NULL);
    if (returned && status != test->status) {
        FAIL("status: returned %d where %d was due\n", status, test->status);
    }
    for (uint32_t i = 0; (buffer = test->buffers[i]) != NULL; i++) {
        inspect_surroundings(buffer, rt_pattern(CANARY_PATTERN + i, poison));
        if (returned && status == test->status && status >= 0 && buffer->role == CHECK_OUTPUT) {
            compare(buffer);
            for (uint32_t byte = 0; byte < data_size(buffer); byte++) {
                hash = hash * 16777619u + buffer->start[byte];
            }
        }
    }
    return hash;
}

static void run_guarded_passes(enum layout layout)
{
    const struct check_buffer *buffer;
    for (uint32_t i = 0; (buffer = test->buffers[i]) != NULL; i++) {
        const bool after = ends_flush(i, layout);
        if (!(after ? buffer->may_read_after : buffer->may_read_before)) {
            prepare(layout, 0);
            run(call_all_steps, 0, buffer, after ? buffer->body_end : buffer->body_start - MARGIN);
        }
    }
}

static void run_layout(enum layout layout)
{
    const uint32_t first = run_pass(layout, 0);
    if (failed) {
        print("Again, with other bytes in scratch, output and stack, and around the buffers:\n");
    }
    if (run_pass(layout, RT_POISON_ALL) != first) {
        FAIL("uninitialised: the result depends on what memory held before the call\n");
    }
    if (test->guards && rt_guard_count() && layout != MISALIGNED) {
        run_guarded_passes(layout);
    }
}

int check(const struct check_test *chosen)
{
    struct check_buffer *buffer;
    test = chosen;
    rt_channel_open();
    rt_calls_open();
    rt_guards_open();
    for (uint32_t i = 0; (buffer = test->buffers[i]) != NULL; i++) {
        buffer->actual_size = buffer->size;
    }
    if (test->ask_sizes) {
        run(test->ask_sizes, 0, NULL, NULL);
    }
    if (!failed) {
        allocate();
    }
    const enum layout last = test->misaligned ? MISALIGNED : ODD_END_FLUSH;
    for (enum layout layout = EVEN_END_FLUSH; layout <= last && !failed; layout++) {
        run_layout(layout);
    }
    print(failed ? "FAILED\n" : "PASSED\n");
    return failed;
}
