#include "guards.h"

#include "core.h"

#define MAX_GUARDS 12u

static uint32_t first_free_region;
static uint32_t guard_count;
static struct guard {
    uintptr_t start;
    uint32_t size;
} placed[MAX_GUARDS];

#if __ARM_ARCH >= 8
/* Armv8-M has no "no access" permission, but an address that two regions cover faults. */
#define FIXED_REGIONS 4u
#define READ_WRITE_NO_EXECUTE 3u

static void set_region(uint32_t region, uintptr_t start, uint32_t size)
{
    MPU_RNR = region;
    MPU_RLAR = 0;
    if (size) {
        MPU_RBAR = start | READ_WRITE_NO_EXECUTE;
        MPU_RLAR = (start + size - 32u) | 1u;
    }
}

/* Between the two writes the limit lies below the base, so the region covers nothing. */
static void move_guard(uint32_t region, struct guard from, uintptr_t to)
{
    MPU_RNR = region;
    if (to > from.start) {
        MPU_RBAR = to | READ_WRITE_NO_EXECUTE;
    }
    MPU_RLAR = (to + from.size - 32u) | 1u;
    if (to < from.start) {
        MPU_RBAR = to | READ_WRITE_NO_EXECUTE;
    }
}

static void prepare_overlaps(void)
{
    MPU_MAIR0 = 0x44u; /* normal memory, not cached */
    set_region(first_free_region++, 0, RT_NULL_GUARD_BYTES);
    set_region(first_free_region++, (uintptr_t)rt_ram_start,
               (uint32_t)(rt_arena_end - rt_ram_start));
}
#else
#define FIXED_REGIONS 2u

static void set_region(uint32_t region, uintptr_t start, uint32_t size)
{
    const uint32_t no_access_no_execute = 1u << 28;
    MPU_RNR = region;
    MPU_RASR = 0;
    if (size) {
        MPU_RBAR = start;
        MPU_RASR = no_access_no_execute | (uint32_t)(__builtin_ctz(size) - 1) << 1 | 1u;
    }
}

static void move_guard(uint32_t region, struct guard from, uintptr_t to)
{
    const uint32_t names_its_region = 1u << 4;
    (void)from;
    MPU_RBAR = to | names_its_region | region;
}

static void prepare_overlaps(void)
{
}
#endif

void rt_guards_open(void)
{
    const uint32_t regions = RT_MAINLINE ? (MPU_TYPE >> 8) & 0xFFu : 0;
    if (regions <= FIXED_REGIONS) {
        return;
    }
    for (uint32_t region = 0; region < regions; region++) {
        set_region(region, 0, 0);
    }
    prepare_overlaps();
    /* Exceptions still work: vector fetches bypass the MPU. */
    set_region(first_free_region++, 0, RT_NULL_GUARD_BYTES);
    set_region(first_free_region++, (uintptr_t)rt_ram_start,
               (uint32_t)(rt_stack_limit - rt_ram_start));
    guard_count = regions - FIXED_REGIONS < MAX_GUARDS ? regions - FIXED_REGIONS : MAX_GUARDS;
    MPU_CTRL = 5u; /* on, with the default map behind the regions */
    rt_barrier();
}

uint32_t rt_guard_count(void)
{
    return guard_count;
}

void rt_guard_place(uint32_t guard, const uint8_t *start, uint32_t size)
{
    const struct guard from = placed[guard], to = {(uintptr_t)start, start ? size : 0};
    /* QEMU flushes its TLB on every MPU write, and most cases want the guards where they are. */
    if (from.size != to.size) {
        set_region(first_free_region + guard, to.start, to.size);
    } else if (from.start != to.start) {
        move_guard(first_free_region + guard, from, to.start);
    } else {
        return;
    }
    placed[guard] = to;
    rt_barrier();
}
