/* Requests that the emulator carries out on the host. */
#ifndef RT_SEMIHOST_H
#define RT_SEMIHOST_H

#include <stdint.h>

#define SYS_OPEN 1u
#define SYS_CLOSE 2u
/* These two answer with the number of bytes that they did not move. */
#define SYS_WRITE 5u
#define SYS_READ 6u
#define SYS_FLEN 12u
#define MODE_READ 1u
#define MODE_WRITE 4u
/* The name of the emulator's standard input and output. */
#define CONSOLE ":tt"

static inline uint32_t semihost(uint32_t operation, uint32_t first, const volatile void *second,
                                uint32_t third)
{
    const uint32_t arguments[] = {first, (uintptr_t)second, third};
    register uint32_t r0 __asm__("r0") = operation;
    register const uint32_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static inline uint32_t semihost_open(const char *name, uint32_t mode)
{
    return semihost(SYS_OPEN, (uintptr_t)name, (const void *)mode, __builtin_strlen(name));
}

#endif
