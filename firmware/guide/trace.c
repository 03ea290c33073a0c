/* The callbacks of -fsanitize-coverage=trace-pc,trace-cmp. kernproof/build/tracing.py reads them.
 */
#include "core.h"
#include "frames.h"
#include "hooks.h"

#include <string.h>

#define MAX_SITES 3072u
#define SLOTS 8192u
/*
 * A callback takes QEMU several times as long as the code around it. So after this many calls in
 * one case, which have shown what there is to see, a site's call is overwritten until the case
 * ends.
 */
#define MOST_CALLS 2048u
#define TWO_NOPS 0xBF00BF00u
#define BL_MASK 0xD000F800u
#define BL 0xD000F000u
#define LESS 1u
#define EQUAL 2u
#define GREATER 4u
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* A block of code, or a comparison with the operands that came closest to each other. */
struct site {
    uint32_t address;
    uint32_t count;
    uint32_t outcomes;
    int32_t left, right;
    uint32_t distance;
    uint32_t overwritten_call;
};

/* A kernel may write there, and it does not count as its static data. */
#define SUPPORT __attribute__((section(".bss.rt_support")))
/* The last one stands for all that find no room, and is never sent. */
SUPPORT static struct site sites[MAX_SITES + 1u];
SUPPORT static struct site *slots[SLOTS];
SUPPORT static uint32_t site_count;

/* The slot that holds the site at this address, or else the one that would. */
static struct site **slot_of(uintptr_t address)
{
    uint32_t position = address / 4u % SLOTS;
    while (slots[position] && slots[position]->address != address) {
        position = (position + 1u) % SLOTS;
    }
    return &slots[position];
}

/* A call is two halfwords, and ends where its callback returns to. */
static inline volatile uint16_t *call_of(const struct site *site)
{
    return (volatile uint16_t *)(site->address & ~1u) - 2;
}

static void write_call(const struct site *site, uint32_t instruction)
{
    call_of(site)[0] = (uint16_t)instruction;
    call_of(site)[1] = (uint16_t)(instruction >> 16);
}

static void silence(struct site *site)
{
    const uint32_t call = call_of(site)[0] | (uint32_t)call_of(site)[1] << 16;
    if ((call & BL_MASK) == BL) {
        site->overwritten_call = call;
        rt_bypass_mpu();
        write_call(site, TWO_NOPS);
        rt_heed_mpu();
    }
}

__attribute__((noinline)) static struct site *visit_slowly(uintptr_t address)
{
    struct site **slot = slot_of(address);
    if (!*slot) {
        if (site_count == MAX_SITES) {
            return &sites[MAX_SITES];
        }
        sites[site_count].address = address;
        *slot = &sites[site_count++];
    }
    if (++(*slot)->count == MOST_CALLS) {
        silence(*slot);
    }
    return *slot;
}

static inline struct site *visit(uintptr_t address)
{
    struct site *site = slots[address / 4u % SLOTS];
    if (site && site->address == address && site->count != MOST_CALLS - 1u) {
        site->count++;
        return site;
    }
    return visit_slowly(address);
}

static inline void compare(uintptr_t address, int32_t left, int32_t right)
{
    struct site *site = visit(address);
    if (site->outcomes == (LESS | EQUAL | GREATER)) {
        return;
    }
    const uint32_t distance =
        left < right ? (uint32_t)right - (uint32_t)left : (uint32_t)left - (uint32_t)right;
    if (!site->outcomes || distance < site->distance) {
        site->left = left;
        site->right = right;
        site->distance = distance;
    }
    site->outcomes |= left < right ? LESS : left == right ? EQUAL : GREATER;
}

/* Wide operands are scaled down alike, and keep their order. */
static inline void compare_wide(uintptr_t address, int64_t left, int64_t right)
{
    if (left == (int32_t)left && right == (int32_t)right) {
        compare(address, (int32_t)left, (int32_t)right);
    } else {
        const int32_t nudge = (left > right) - (left < right);
        compare(address, (int32_t)(left >> 33) + nudge, (int32_t)(right >> 33));
    }
}

/* An integer that sorts as the float does. */
static inline int32_t rank_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? INT32_MIN - bits : bits;
}

void __sanitizer_cov_trace_pc(void)
{
    visit(CALLER);
}

#define COMPARISONS(bytes, type, how)                                                              \
    void __sanitizer_cov_trace_cmp##bytes(u##type left, u##type right)                             \
    {                                                                                              \
        how(CALLER, (type)left, (type)right);                                                      \
    }                                                                                              \
    void __sanitizer_cov_trace_const_cmp##bytes(u##type left, u##type right)                       \
    {                                                                                              \
        how(CALLER, (type)left, (type)right);                                                      \
    }

COMPARISONS(1, int8_t, compare)
COMPARISONS(2, int16_t, compare)
COMPARISONS(4, int32_t, compare)
COMPARISONS(8, int64_t, compare_wide)

void __sanitizer_cov_trace_cmpf(float left, float right)
{
    compare(CALLER, rank_of(left), rank_of(right));
}

void __sanitizer_cov_trace_cmpd(double left, double right)
{
    compare(CALLER, rank_of((float)left), rank_of((float)right));
}

/* The labels follow their count and their width. The host tries the source's constants anyway. */
void __sanitizer_cov_trace_switch(uint64_t value, void *labels)
{
    const uint64_t *table = labels;
    compare_wide(CALLER, (int64_t)table[1u + table[0]], (int64_t)value);
}

/* Sites are forgotten from the last, so that each is still found in the slot that it was given. */
static void forget(struct site *site)
{
    if (site->overwritten_call) {
        write_call(site, site->overwritten_call);
    }
    *slot_of(site->address) = NULL;
    *site = (struct site){0};
}

void rt_after_case(void)
{
    const uint32_t in_a_frame = RT_MAX_PAYLOAD / sizeof *sites;
    for (uint32_t first = 0; first < site_count; first += in_a_frame) {
        const uint32_t count = site_count - first < in_a_frame ? site_count - first : in_a_frame;
        rt_send(RT_FRAME_TRACE, &sites[first], count * sizeof *sites);
    }
    while (site_count) {
        forget(&sites[--site_count]);
    }
}
