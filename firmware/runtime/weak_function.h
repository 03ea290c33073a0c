/* For assembly: starts a function that the user's own replaces, in a section of its own. */
/* clang-format off */
.macro weak_function name
    .section .text.\name, "ax", %progbits
    .weak \name
    .type \name, %function
    .thumb_func
\name:
.endm
