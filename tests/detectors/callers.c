#include "callers.h"

#include <string.h>

#define MOST_BYTES 64
#define ROUNDING (3u << 22)

uint32_t through_the_stack(uint32_t value, int32_t distance, int32_t turns);
uint32_t stored_too_early(uint32_t value);
uint32_t stored_and_loaded(uint32_t value);

static volatile uint8_t staged[MOST_BYTES];
static volatile uint32_t is_busy, calls;
static struct {
    const uint8_t *address;
    uint8_t weights[WEIGHTS];
    uint32_t value, is_filled;
} cache;

static uint32_t sum_of(const volatile uint8_t *bytes, int32_t count)
{
    uint32_t sum = 0;
    while (count--) {
        sum += bytes[count];
    }
    return sum;
}

static uint32_t cached_sum(const uint8_t *weights, int is_hit)
{
    if (!cache.is_filled || !is_hit) {
        cache.is_filled = 1;
        cache.address = weights;
        cache.value = sum_of(weights, WEIGHTS);
        memcpy(cache.weights, weights, WEIGHTS);
    }
    return cache.value;
}

static uint32_t read_primask(void)
{
    uint32_t primask;
    __asm__ volatile("mrs %0, primask" : "=r"(primask));
    return primask;
}

/* Clears these bits of FPSCR, and sets those. Returns what it held. */
static uint32_t change_fpscr(uint32_t cleared, uint32_t set)
{
    uint32_t fpscr = 0;
#ifdef __ARM_FP
    __asm__ volatile("vmrs %0, fpscr" : "=r"(fpscr));
    __asm__ volatile("vmsr fpscr, %0" : : "r"((fpscr & ~cleared) | set));
#endif
    return fpscr;
}

static void change_state(habit kind)
{
    const uint32_t primask = read_primask();
    switch (kind) {
    case BORROWS_THE_MASK:
        __asm__ volatile("cpsid i\n\tmsr primask, %0" : : "r"(primask));
        break;
    case ENABLES_INTERRUPTS:
        __asm__ volatile("cpsid i\n\tcpsie i");
        break;
    case ENABLES_INTERRUPTS_FOR_A_MOMENT:
        __asm__ volatile("cpsie i\n\tisb\n\tmsr primask, %0" : : "r"(primask));
        break;
    case BORROWS_THE_ROUNDING:
        change_fpscr(UINT32_MAX, change_fpscr(ROUNDING, 1u << 22));
        break;
    case RESETS_FPSCR:
        /* The size of a loop's tail stays as it must be. */
        change_fpscr(~(7u << 16), 0);
        break;
    case RESETS_THE_ROUNDING:
        change_fpscr(ROUNDING, 0);
        break;
    default:
        break;
    }
}

static uint32_t addend(habit kind, int32_t size, int32_t offset, const uint8_t *weights,
                       uint32_t *scratch)
{
    const uint32_t right = sum_of(weights, WEIGHTS) + offset;
    switch (kind) {
    case KEEPS_A_RIGHT_CACHE:
        return cached_sum(weights, !memcmp(weights, cache.weights, WEIGHTS)) + offset;
    case CACHES_BY_ADDRESS:
        return cached_sum(weights, weights == cache.address) + offset;
    case CACHES_BY_THE_FIRST_WEIGHT:
        return cached_sum(weights, weights[0] == cache.weights[0]) + offset;
    case CACHES_THE_OFFSET:
        cache.value = cache.is_filled++ ? cache.value : (uint32_t)offset;
        return right - offset + cache.value;
    case CACHES_IN_SCRATCH:
        if (scratch[0] != (uintptr_t)weights) {
            scratch[0] = (uintptr_t)weights;
            scratch[1] = right;
        }
        return scratch[1];
    case COUNTS_ITS_CALLS:
        return right + calls++;
    case TRUSTS_A_STATIC_TAIL:
        for (int32_t i = 0; i < size; i++) {
            staged[i] = 1;
        }
        return right + sum_of(staged, MOST_BYTES) - size;
    case LEAVES_A_STATIC_AS_IT_WAS:
        is_busy = 1;
        is_busy = 0;
        return right;
    case KEEPS_DATA_BELOW_SP:
        return through_the_stack(right, 4, 40);
    case KEEPS_DATA_FAR_BELOW_SP:
        return through_the_stack(right, 400, 40);
    case MOVES_SP_TOO_LATE:
        return stored_too_early(right);
    case ERRS_IF_MASKED:
        return right + read_primask();
    case DIVIDES_IN_HARDWARE:
        __asm__ volatile(".inst.w 0xFBB3F3F3" ::: "r3"); /* udiv r3, r3, r3 */
        return right;
    default:
        return right;
    }
}

void add_sum(habit kind, int32_t size, int32_t offset, int32_t place, const uint8_t *input,
             const uint8_t *weights, uint8_t *output, uint32_t *scratch)
{
    const void *fussy = kind == NEEDS_OTHER_INPUT_ADDRESS     ? (const void *)input
                        : kind == NEEDS_OTHER_OUTPUT_ADDRESS  ? (const void *)output
                        : kind == NEEDS_OTHER_SCRATCH_ADDRESS ? (const void *)scratch
                        : kind == NEEDS_SP_AT_16              ? __builtin_dwarf_cfa()
                                                              : NULL;
    uint32_t sum =
        addend(kind, size, offset, weights, scratch) +
        (fussy && (uintptr_t)fussy % 16u == (uint32_t)place) +
        (kind == NEEDS_ITS_OUTPUT_ABOVE && (uintptr_t)output + size <= (uintptr_t)input - 1u);
    change_state(kind);
    for (int32_t turn = 0; turn < size; turn++) {
        const int32_t i = kind == RUNS_BACKWARDS ? size - 1 - turn : turn;
        if (kind == WRITES_BEFORE_IT_READS) {
            ((volatile uint8_t *)output)[i] = 0;
        }
        if (kind == DIPS_BELOW_SP_IN_ONE_TURN && turn == place) {
            sum = stored_and_loaded(sum);
        }
        if (kind == STAGES_IN_A_STATIC) {
            staged[i] = input[i];
        }
        output[i] = (uint8_t)((kind == STAGES_IN_A_STATIC ? staged[i] : input[i]) + sum);
    }
}

void echo_float(float *output, float first, double second, float last)
{
    *output = first == 1 && second == 2 ? last : 0;
}

void has_bias(const int32_t *sums, const int32_t *bias, uint32_t *output)
{
    *output = bias != NULL;
}

int32_t bytes_of_sums(int32_t place)
{
    return place;
}
