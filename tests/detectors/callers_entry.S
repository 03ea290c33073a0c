    .syntax unified
    .thumb
    .text

    .global echo_register
    .thumb_func
echo_register:
    sub sp, #192
    str r2, [sp, #8]
    str r3, [sp, #12]
    mrs r2, apsr
    str r2, [sp, #52]
.irp number, 4, 5, 6, 7, 8, 9, 10, 11, 12
    mov r2, r\number
    str r2, [sp, #4 * \number]
.endr
#ifdef __ARM_FP
    vmrs r2, fpscr
    and r2, #0xF0000000
    str r2, [sp, #56]
    add r2, sp, #64
    vstm r2, {s0-s31}
#endif
#ifdef __ARM_FEATURE_MVE
    vmrs r2, p0
    str r2, [sp, #60]
#endif
    lsls r0, #2
    add r0, sp
    ldr r0, [r0]
    str r0, [r1]
    add sp, #192
    bx lr

/* uint32_t through_the_stack(uint32_t value, int32_t distance, int32_t turns) */
    .global through_the_stack
    .thumb_func
through_the_stack:
    mov r3, sp
    subs r3, r1
    str r0, [r3]
1:  subs r2, #1
    bgt 1b
    ldr r0, [r3]
    bx lr

/* uint32_t stored_too_early(uint32_t value): for one instruction, the value lies below sp. */
    .global stored_too_early
    .thumb_func
stored_too_early:
    mov r3, sp
    subs r3, #16
    str r0, [r3]
    sub sp, #16
    ldr r0, [r3]
    add sp, #16
    bx lr

/* uint32_t stored_and_loaded(uint32_t value): only an interrupt between those two can do harm. */
    .global stored_and_loaded
    .thumb_func
stored_and_loaded:
    mov r3, sp
    subs r3, #200
    str r0, [r3]
    ldr r0, [r3]
    bx lr
