/* What a kernel may expect of the system under it. Each is weak, so that the user's own comes first. */
    .syntax unified
    .thumb

#include "weak_function.h"

/* The ways to give up. The host tells them apart by where the fault is (verdict/events.py). */
.irp name, __assert_func, __assert_no_args, __stack_chk_fail, __chk_fail, abort, exit, _exit
weak_function \name
    udf #0
.endr

/* picolibc keeps errno among a thread's variables. */
weak_function __aeabi_read_tp
    ldr r0, =rt_thread_pointer
    bx lr
    .ltorg
    .word 1f

/* Without this, a section that has only a thread's zeros would be given no room. */
    .section .thread_anchor, "aw", %progbits
1:  .word 0

    .section .rodata.__stack_chk_guard, "a", %progbits
    .weak __stack_chk_guard
    .balign 4
__stack_chk_guard:
    .word 0x3C7E91D2
