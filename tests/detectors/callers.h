/* Kernels that add the sum of some weights and an offset to each byte. Most habits suit one caller
 * only. */
#ifndef CALLERS_H
#define CALLERS_H

#include <stdint.h>

typedef enum {
    NONE,
    BORROWS_THE_MASK,
    BORROWS_THE_ROUNDING,
    KEEPS_A_RIGHT_CACHE,
    STAGES_IN_A_STATIC,
    LEAVES_A_STATIC_AS_IT_WAS,
    RUNS_BACKWARDS,
    WRITES_BEFORE_IT_READS,
    KEEPS_DATA_BELOW_SP,
    KEEPS_DATA_FAR_BELOW_SP,
    MOVES_SP_TOO_LATE,
    DIPS_BELOW_SP_IN_ONE_TURN,
    ENABLES_INTERRUPTS,
    ENABLES_INTERRUPTS_FOR_A_MOMENT,
    ERRS_IF_MASKED,
    RESETS_FPSCR,
    RESETS_THE_ROUNDING,
    CACHES_BY_ADDRESS,
    CACHES_BY_THE_FIRST_WEIGHT,
    CACHES_THE_OFFSET,
    CACHES_IN_SCRATCH,
    COUNTS_ITS_CALLS,
    TRUSTS_A_STATIC_TAIL,
    NEEDS_OTHER_INPUT_ADDRESS,
    NEEDS_OTHER_OUTPUT_ADDRESS,
    NEEDS_OTHER_SCRATCH_ADDRESS,
    NEEDS_SP_AT_16,
    NEEDS_ITS_OUTPUT_ABOVE,
    DIVIDES_IN_HARDWARE,
} habit;

#define WEIGHTS 32
#define SCRATCH_BYTES 8

/* `place` is the address, modulo 16, that a kernel cannot take. */
void add_sum(habit kind, int32_t size, int32_t offset, int32_t place, const uint8_t *input,
             const uint8_t *weights, uint8_t *output, uint32_t *scratch);

/* Gives what a register held on entry: r0-r12, APSR, FPSCR, VPR, and then s0-s31. */
void echo_register(int32_t number, uint32_t *output);

/* Stores its last argument. */
void echo_float(float *output, float first, double second, float last);

/* Stores whether it was given a bias. */
void has_bias(const int32_t *sums, const int32_t *bias, uint32_t *output);
int32_t bytes_of_sums(int32_t place);

#endif
