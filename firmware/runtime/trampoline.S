/* The parts of call.c that C cannot say. Thumb-1 only, so that one text serves every core. */
    .syntax unified
    .thumb

#include "rt_features.h"

/* Baseline cores have no cycle counter. */
#if defined(RT_ON_BOARD) && __ARM_ARCH_ISA_THUMB == 2
#define COUNTS_CYCLES
#endif
#ifndef RT_CYCLE_COUNTER
#define RT_CYCLE_COUNTER 0xE0001004 /* DWT_CYCCNT */
#endif

/* Offsets into rt_call, and into its arrays of registers. */
#define CALLEE 0
#define SYSTICK_CONTROL 4
#define SYSTICK_VALUE 8
#define WRAPS_LEFT 12
#define RETURN_ADDRESS 16
#define CYCLES_BEFORE 20
#define CYCLES_AFTER 24
#define CLEARED_WORD 28
#define CALLER 32
#define PLANTED 132
#define FOUND 260
#define SAVED_SP 32
#define FP_REGISTERS 36
#define SAVED_FPSCR 100
#define SAVED_PRIMASK 104
#define SAVED_BASEPRI 108
#define SAVED_FAULTMASK 112
#define SAVED_CONTROL 116
#define SAVED_VPR 120
#define SAVED_MSP 124

/* Offsets into rt_entry. */
#define ENTRY_R12 0
#define ENTRY_APSR 4
#define ENTRY_FPSCR 8
#define ENTRY_VPR 12

#define SYST_CSR 0xE000E010
#define SYST_RVR_OFFSET 4
#define SYST_CVR_OFFSET 8
#define SYSTICK_LONGEST 0xFFFFFF
#define SYSTICK_STOPPED 4
#define CONTROL_SPSEL 2

.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .thumb_func
\name:
.endm

/* Stores r8-r11, sp and s16-s31 in the array at \base. */
.macro store_high base, temp
    mov \temp, r8
    str \temp, [\base, #16]
    mov \temp, r9
    str \temp, [\base, #20]
    mov \temp, r10
    str \temp, [\base, #24]
    mov \temp, r11
    str \temp, [\base, #28]
    mov \temp, sp
    str \temp, [\base, #32]
#if RT_HAS_FP_REGISTERS
    add \temp, \base, #FP_REGISTERS
    vstm \temp, {d8-d15}
#endif
.endm

/* Loads r8-r11 and s16-s31 from the array at \base. */
.macro load_high base, temp
    ldr \temp, [\base, #16]
    mov r8, \temp
    ldr \temp, [\base, #20]
    mov r9, \temp
    ldr \temp, [\base, #24]
    mov r10, \temp
    ldr \temp, [\base, #28]
    mov r11, \temp
#if RT_HAS_FP_REGISTERS
    add \temp, \base, #FP_REGISTERS
    vldm \temp, {d8-d15}
#endif
.endm

.macro read_cycles to
#ifdef COUNTS_CYCLES
    ldr \to, =RT_CYCLE_COUNTER
    ldr \to, [\to]
#endif
.endm

/* cpsid f and cpsie f (see mpu.h), in a way that a baseline core's assembler takes too. */
.macro bypass_mpu
#if RT_MAINLINE
    .inst.n 0xB671
#else
    nop
#endif
.endm

.macro obey_mpu
#if RT_MAINLINE
    .inst.n 0xB661
#endif
.endm

/* Sets what a kernel may have changed, apart from the stacks, from the array at \base. */
.macro load_state base, temp
    ldr \temp, [\base, #SAVED_PRIMASK]
    msr primask, \temp
#if __ARM_ARCH_ISA_THUMB == 2
    ldr \temp, [\base, #SAVED_BASEPRI]
    msr basepri, \temp
#endif
#if RT_HAS_FP_REGISTERS
    ldr \temp, [\base, #SAVED_FPSCR]
    vmsr fpscr, \temp
#endif
#ifdef __ARM_FEATURE_MVE
    movs \temp, #0
    vmsr vpr, \temp
#endif
.endm

.macro store_state base, temp
    mrs \temp, primask
    str \temp, [\base, #SAVED_PRIMASK]
    mrs \temp, control
    str \temp, [\base, #SAVED_CONTROL]
    mrs \temp, msp
    str \temp, [\base, #SAVED_MSP]
#if __ARM_ARCH_ISA_THUMB == 2
    mrs \temp, basepri
    str \temp, [\base, #SAVED_BASEPRI]
#endif
#if RT_HAS_FP_REGISTERS
    vmrs \temp, fpscr
    str \temp, [\base, #SAVED_FPSCR]
#endif
#ifdef __ARM_FEATURE_MVE
    vmrs \temp, vpr
    str \temp, [\base, #SAVED_VPR]
#endif
.endm

/* Nothing between this and the call may change a flag. */
.macro load_entry base, temp
    ldr \base, =rt_entry
    ldr \temp, [\base, #ENTRY_R12]
    mov r12, \temp
#if RT_HAS_FP_REGISTERS
    ldr \temp, [\base, #ENTRY_FPSCR]
    vmsr fpscr, \temp
#endif
#ifdef __ARM_FEATURE_MVE
    ldr \temp, [\base, #ENTRY_VPR]
    vmsr vpr, \temp
#endif
    ldr \temp, [\base, #ENTRY_APSR]
#ifdef __ARM_FEATURE_DSP
    msr APSR_nzcvqg, \temp
#else
    msr APSR_nzcvq, \temp
#endif
.endm

/* \how is orrs for the kernel's stack and bics for the main one. */
.macro select_stack how, temp1, temp2
    mrs \temp1, control
    movs \temp2, #CONTROL_SPSEL
    \how \temp1, \temp2
    msr control, \temp1
    isb
.endm

/* Stands in for rt_call.callee. It pushes nothing, so arguments on the stack stay in place. */
function rt_trampoline
    mov r12, r4
    ldr r4, =rt_call + CALLER
    str r5, [r4, #4]
    str r6, [r4, #8]
    str r7, [r4, #12]
    mov r5, r12
    str r5, [r4]
    store_high r4, r5
    ldr r7, =rt_call
    mov r5, lr
    str r5, [r7, #RETURN_ADDRESS]

    select_stack bics, r4, r5
    push {r0-r3}
#if RT_HAS_FP_REGISTERS
    vpush {d0-d7}
#endif
    mov r0, sp
    bl rt_before_call
    msr psp, r0
#if RT_HAS_FP_REGISTERS
    vpop {d0-d7}
#endif
    pop {r0-r3}
    select_stack orrs, r4, r5

    ldr r4, =rt_call + PLANTED
    load_high r4, r5
    ldr r5, [r7, #CALLEE]
    mov lr, r5
    load_entry r6, r5
    ldr r5, [r7, #CLEARED_WORD]
    str r5, [r5] /* any write clears the timer */
    ldr r5, =SYST_CSR
    ldr r6, [r7, #SYSTICK_CONTROL]
    str r6, [r5]
    read_cycles r5
    str r5, [r7, #CYCLES_BEFORE]
    ldm r4, {r4-r7}
    obey_mpu
    blx lr

    ldr r2, =SYST_CSR
    movs r3, #SYSTICK_STOPPED
    str r3, [r2]
#if __ARM_ARCH_ISA_THUMB == 2
    mrs r3, faultmask
#else
    movs r3, #0
#endif
    bypass_mpu
    read_cycles r2
    mov r12, r2
    ldr r2, =rt_call + FOUND
    str r3, [r2, #SAVED_FAULTMASK]
    mov r3, r2
    stm r3!, {r4-r7}
    store_high r2, r3
    store_state r2, r3
    ldr r2, =SYST_CSR
    ldr r3, [r2, #SYST_CVR_OFFSET]
    ldr r7, =rt_call
    str r3, [r7, #SYSTICK_VALUE]
    mov r3, r12
    str r3, [r7, #CYCLES_AFTER]

    ldr r4, =rt_call + PLANTED
    load_state r4, r5
    select_stack bics, r2, r3
    ldr r5, [r4, #SAVED_MSP]
    mov sp, r5
    push {r0, r1}
    bl rt_after_call
    mov r5, r0
    pop {r0, r1}
    cmp r5, #0
    bne 1f
    ldr r0, =resume + 1
    bx r0
1:  ldr r4, =rt_call + CALLER
    ldr r5, [r4, #SAVED_SP]
    msr psp, r5
    select_stack orrs, r2, r3
    ldr r2, [r7, #RETURN_ADDRESS]
    load_high r4, r5
    ldm r4, {r4-r7}
    bx r2
    .ltorg

/* void rt_on_own_stack(void (*body)(void), void *stack_top). A fault in body returns here too. */
function rt_on_own_stack
    push {r4-r7, lr}
    sub sp, #100
    mov r4, sp
    store_high r4, r5
    ldr r5, =rt_call + PLANTED
    str r4, [r5, #SAVED_MSP]
    load_state r5, r4
    msr psp, r1
    select_stack orrs, r2, r3
    blx r0
resume:
    bypass_mpu
    select_stack bics, r2, r3
    ldr r4, =rt_call + PLANTED
    load_state r4, r5
    ldr r4, [r4, #SAVED_MSP]
    mov sp, r4
    load_high r4, r5
    add sp, #100
    pop {r4-r7, pc}
    .ltorg

/* Eleven instructions a wrap, which the host takes off the count (devices/qemu.py). */
function rt_tick_entry
    bypass_mpu
    ldr r0, =rt_interrupts_left
    ldr r0, [r0]
    cmp r0, #0
    bne 2f
    ldr r0, =rt_call
    ldr r1, [r0, #WRAPS_LEFT]
    subs r1, #1
    str r1, [r0, #WRAPS_LEFT]
    beq 1f
    bx lr
1:  movs r1, #1
    ldr r0, =abandon + 1
    bx r0
    /* One of interrupts.h. Time stands still while it is handled. */
2:  ldr r2, =SYST_CSR
    ldr r3, [r2]
    movs r0, #SYSTICK_STOPPED
    str r0, [r2]
    mov r1, lr
    push {r0-r3}
    mrs r0, psp
    bl rt_on_interrupt
    pop {r0-r3}
    str r3, [r2]
    ldr r0, =SYSTICK_LONGEST
    /* The timer has taken its short period. Each repeat of that would cost QEMU microseconds. */
    str r0, [r2, #SYST_RVR_OFFSET]
    bx r1
    .ltorg

function rt_fault_entry
    bypass_mpu
#if RT_MENDS_HELIUM
    ldr r2, =SYST_CSR
    ldr r2, [r2, #SYST_CVR_OFFSET]
    mrs r0, psp
    push {r4-r12, lr}
    vpush {d8-d15}
    mov r1, sp
    bl rt_mend_helium
    vpop {d8-d15}
    pop {r4-r12, lr}
    cbz r0, 1f
    obey_mpu /* with interrupts masked this is a HardFault, whose return leaves FAULTMASK alone */
    bx lr
1:
#endif
    movs r1, #0
abandon:
    mov r0, lr
    lsls r0, #29
    bmi 1f
    bl rt_halt /* the runtime itself faulted: the host starts it again */
1:  mov r4, lr
    mrs r2, control
    movs r0, #0
    msr control, r0
    mrs r0, psp
    bl rt_abandon
    /* Return to `resume` through a new frame that the MPU allows, with no floating-point state. */
    ldr r1, =rt_stack_top - 32
    msr psp, r1
    ldr r0, =resume
    str r0, [r1, #24]
    ldr r0, =0x01000000
    str r0, [r1, #28]
    movs r0, #0x10
    orrs r4, r0
    bx r4
    .ltorg

function rt_known_loop
1:  subs r0, #1
    bne 1b
    bx lr
