/*
 * What compiled C++ refers to even if it uses no heap and throws nothing. The toolchain's own
 * library would bring both. Each is weak, so that the user's own comes first.
 */
    .syntax unified
    .thumb

#include "../runtime/weak_function.h"

/* operator delete, and the registration of destructors: nothing is freed, and nothing exits. */
.irp name, _ZdlPv, _ZdlPvj, _ZdaPv, _ZdaPvj, __aeabi_atexit, __cxa_atexit
weak_function \name
    movs r0, #0
    bx lr
.endr

/* There is one thread, so a local static is initialised if its guard is still clear. */
weak_function __cxa_guard_acquire
    ldrb r1, [r0]
    movs r0, #1
    bics r0, r1
    bx lr

weak_function __cxa_guard_release
    movs r1, #1
    strb r1, [r0]
    bx lr

.irp name, __cxa_pure_virtual, __cxa_guard_abort, __cxa_end_cleanup, __gxx_personality_v0
weak_function \name
    bl abort
.endr

/* Type information points at these, and is never read. */
.irp name, _ZTVN10__cxxabiv117__class_type_infoE, _ZTVN10__cxxabiv120__si_class_type_infoE, \
    _ZTVN10__cxxabiv121__vmi_class_type_infoE, __dso_handle
    .section .rodata.\name, "a", %progbits
    .weak \name
    .balign 4
\name:
    .word 0
.endr
