/* Kernels that should add one to each byte. Each but `sound` fails on shapes that we know. */
#ifndef PLANTED_H
#define PLANTED_H

#include <stdint.h>

#define KERNEL(name)                                                                               \
    int32_t planted_##name(int32_t rows, int32_t columns, const uint8_t *input, uint8_t *output)

KERNEL(sound);
KERNEL(wide);
KERNEL(odd_tail);
KERNEL(square);
KERNEL(unlucky);
KERNEL(masked);
KERNEL(two_faults);
KERNEL(one_on_each_path);
KERNEL(helium_gcc);
KERNEL(for_size);

#endif
