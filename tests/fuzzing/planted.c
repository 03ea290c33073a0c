#include "planted.h"

static volatile uint8_t sink;

static int32_t add_one(int32_t rows, int32_t columns, const uint8_t *input, uint8_t *output)
{
    for (int32_t i = 0; i < rows * columns; i++) {
        output[i] = (uint8_t)(input[i] + 1);
    }
    return 0;
}

KERNEL(sound)
{
    return add_one(rows, columns, input, output);
}

KERNEL(wide)
{
    add_one(rows, columns, input, output);
    output[0] ^= columns > 124;
    return 0;
}

KERNEL(odd_tail)
{
    add_one(rows, columns, input, output);
    if (rows >= 3 && columns > 16 && columns % 8 == 5) {
        output[rows * columns] = 0;
    }
    return 0;
}

KERNEL(square)
{
    return rows == columns && rows > 2 ? -1 : add_one(rows, columns, input, output);
}

KERNEL(unlucky)
{
    add_one(rows, columns, input, output);
    output[0] ^= columns >= 6 && input[rows * columns - 1] < 64;
    return 0;
}

/* Its mismatch on few columns is a known defect. The one on many rows is not. */
KERNEL(masked)
{
    add_one(rows, columns, input, output);
    output[0] ^= columns < 12 || rows >= 9;
    return 0;
}

KERNEL(two_faults)
{
    add_one(rows, columns, input, output);
    sink = input[rows * columns];
    output[0] ^= rows == 7;
    return 0;
}

KERNEL(one_on_each_path)
{
    add_one(rows, columns, input, output);
#ifdef __ARM_FEATURE_DSP
    output[0] ^= rows > 1;
#else
    output[0] ^= columns > 4;
#endif
    return 0;
}

KERNEL(helium_gcc)
{
    add_one(rows, columns, input, output);
#if defined(__ARM_FEATURE_MVE) && !defined(__clang__)
    output[0]++;
#endif
    return 0;
}

KERNEL(for_size)
{
    add_one(rows, columns, input, output);
#ifdef __OPTIMIZE_SIZE__
    output[0]++;
#endif
    return 0;
}
