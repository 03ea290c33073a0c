/* Helium loops are written in assembly, so they are the same under any compiler and at any
 * optimisation level. GCC 12 makes no tail-predicated loop, and spills what VLD4 loads.
 * A load or store that widens or narrows takes a low register, which is the constraint "l". */
#ifndef KP_INTERNAL_HELIUM_H
#define KP_INTERNAL_HELIUM_H

/* Runs `body` over %[count] elements, at least one. Lanes past the end touch no memory. */
#define KP_EACH_VECTOR(bits, body) "dlstp." #bits " lr, %[count]\n1:\n" body "letp lr, 1b\n"

/* Runs `body` %[count] times, at least once. */
#define KP_TIMES(body) "dls lr, %[count]\n1:\n" body "le lr, 1b\n"

/* These ignore predication, and leave their pointer after the last byte. */
#define KP_VLD2(bits, pointer)                                                                     \
    "vld20." #bits " {q0, q1}, [" pointer "]\n"                                                    \
    "vld21." #bits " {q0, q1}, [" pointer "]!\n"
#define KP_VST2(bits, pointer)                                                                     \
    "vst20." #bits " {q0, q1}, [" pointer "]\n"                                                    \
    "vst21." #bits " {q0, q1}, [" pointer "]!\n"
#define KP_FOUR_WAY(operation, bits, pointer)                                                      \
    operation "0." #bits " {q0, q1, q2, q3}, [" pointer "]\n" operation "1." #bits                 \
              " {q0, q1, q2, q3}, [" pointer "]\n" operation "2." #bits                            \
              " {q0, q1, q2, q3}, [" pointer "]\n" operation "3." #bits                            \
              " {q0, q1, q2, q3}, [" pointer "]!\n"
#define KP_VLD4(bits, pointer) KP_FOUR_WAY("vld4", bits, pointer)
#define KP_VST4(bits, pointer) KP_FOUR_WAY("vst4", bits, pointer)

#define KP_CLOBBERS "q0", "q1", "q2", "q3", "lr", "cc", "memory"

#endif
