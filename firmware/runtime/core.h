/* The architectural registers that the runtime uses. */
#ifndef RT_CORE_H
#define RT_CORE_H

#include "rt_features.h"

#include <stdint.h>

#define RT_REGISTER(address) (*(volatile uint32_t *)(address))

#define DWT_CTRL RT_REGISTER(0xE0001000u)
#define DWT_LAR RT_REGISTER(0xE0001FB0u)
#define SYST_CSR RT_REGISTER(0xE000E010u)
#define SYST_RVR RT_REGISTER(0xE000E014u)
#define SYST_CVR RT_REGISTER(0xE000E018u)
#define SCB_CPUID RT_REGISTER(0xE000ED00u)
#define SCB_ICSR RT_REGISTER(0xE000ED04u)
#define SCB_VTOR RT_REGISTER(0xE000ED08u)
#define SCB_AIRCR RT_REGISTER(0xE000ED0Cu)
#define SCB_CCR RT_REGISTER(0xE000ED14u)
#define SCB_SHCSR RT_REGISTER(0xE000ED24u)
#define SCB_CFSR RT_REGISTER(0xE000ED28u)
#define SCB_MMFAR RT_REGISTER(0xE000ED34u)
#define SCB_BFAR RT_REGISTER(0xE000ED38u)
#define SCB_CPACR RT_REGISTER(0xE000ED88u)
#define MPU_TYPE RT_REGISTER(0xE000ED90u)
#define MPU_CTRL RT_REGISTER(0xE000ED94u)
#define MPU_RNR RT_REGISTER(0xE000ED98u)
#define MPU_RBAR RT_REGISTER(0xE000ED9Cu)
#define MPU_RASR RT_REGISTER(0xE000EDA0u)
#define MPU_RLAR RT_REGISTER(0xE000EDA0u)
#define MPU_MAIR0 RT_REGISTER(0xE000EDC0u)
#define DCB_DEMCR RT_REGISTER(0xE000EDFCu)
#define FPU_FPCCR RT_REGISTER(0xE000EF34u)

#define CFSR_DACCVIOL (1u << 1)
#define CFSR_MMARVALID (1u << 7)
#define CFSR_BFARVALID (1u << 15)
#define CFSR_UNDEFINSTR (1u << 16)
#define CFSR_UNALIGNED (1u << 24)
#define ICSR_DROP_TICK (1u << 25)
#define ICSR_PEND_TICK (1u << 26)
#define SYSTICK_PERIOD (1u << 24)

/* About how many ticks of SysTick these instructions take. Under QEMU the host says. */
#ifndef RT_TICKS_IN_1000_INSTRUCTIONS
#define RT_TICKS_IN_1000_INSTRUCTIONS 2000u
#endif
#define RT_TICKS(instructions) ((instructions) * RT_TICKS_IN_1000_INSTRUCTIONS / 1000u)

/* A number that looks random, and is the same whenever it is asked for. */
static inline uint32_t rt_mix(uint32_t seed, uint32_t number)
{
    uint32_t mixed = (seed + number * 0x9E3779B1u) * 0x2C1B3C6Du;
    mixed = (mixed ^ mixed >> 15) * 0x297A2D39u;
    return mixed ^ mixed >> 15;
}

static inline uintptr_t rt_round_up(uintptr_t value, uint32_t power_of_two)
{
    return (value + power_of_two - 1u) & ~(uintptr_t)(power_of_two - 1u);
}

/* Sets FAULTMASK, in a way that a baseline core's assembler takes too. */
static inline void rt_bypass_mpu(void)
{
    __asm__ volatile(".inst.n 0xB671" ::: "memory");
}

static inline void rt_heed_mpu(void)
{
    __asm__ volatile(".inst.n 0xB661" ::: "memory");
}

static inline void rt_barrier(void)
{
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

/* From the linker script, in the order of their addresses. */
extern uint8_t rt_code_start[], rt_code_end[], rt_constants_end[];
extern uint8_t rt_ram_start[], rt_stack_limit[], rt_stack_top[];
extern uint8_t rt_support_end[], rt_statics_start[], rt_statics_end[], rt_kernel_ram_end[];
extern uint8_t rt_arena_start[], rt_arena_end[];

/* Where the runtime ends if it faults itself. */
void rt_halt(void) __attribute__((noreturn));

#endif
