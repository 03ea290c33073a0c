/* For the files whose loops are in assembly, ahead of their own functions. */
#ifndef KP_INTERNAL_ASSEMBLY_H
#define KP_INTERNAL_ASSEMBLY_H

/* Unoptimised, GCC cannot find registers for that many operands. */
#if !defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("O1")
#endif

/* Not the assembler's .rept: compilers count lines to learn how far a branch must reach. */
#define KP_REPEAT_1(text) text
#define KP_REPEAT_2(text) text text
#define KP_REPEAT_4(text) KP_REPEAT_2(text text)
#define KP_REPEAT_8(text) KP_REPEAT_4(text text)

#endif
