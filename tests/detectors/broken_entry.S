/* The flaws that a compiler would mend. The numbers are those of `flaw` in broken.h. */
    .syntax unified
    .thumb
    .text

    .global increment
    .thumb_func
increment:
    cmp r0, #17
    bne 1f
    movs r5, #0
1:  cmp r0, #18
    bne 2f
    mov r9, r0
2:
#ifdef __ARM_FP
    cmp r0, #19
    bne 3f
    vmov s16, r0
#endif
3:  push {r0, r1}
    ldr r0, =increment_in_c
    str r0, [sp, #4]
    pop {r0, pc}

    .global count_down
    .thumb_func
count_down:
    subs r0, #1
    bne count_down
    bx lr
