/* A kernel that adds one to each byte, and then goes `reach` bytes beyond what is its own. */
#ifndef TRESPASS_H
#define TRESPASS_H

#include <stdint.h>

typedef enum {
    BEHAVES,
    WRITES_BY_OUTPUT,
    WRITES_BY_SCRATCH,
    WRITES_BY_INPUT,
    READS_BY_OUTPUT,
    READS_BY_INPUT,
    STRIDES_OFF_SCRATCH,
    WRITES_ADDRESS,
    READS_ADDRESS,
    WRITES_INPUT_AND_UNDOES_IT,
    WRITES_ITS_CONSTANTS,
    WRITES_ITS_CODE,
    WRITES_PAST_ITS_STATICS,
    WRITES_A_CONST_STRUCT,
    USES_ALL_THAT_IS_ITS_OWN,
    SETS_FPSCR,
    SETS_PRIMASK,
    SETS_BASEPRI,
    SETS_FAULTMASK,
    DROPS_PRIVILEGE,
    MOVES_MSP,
    LEAVES_A_VPT_BLOCK,
    LOADS_HALFWORD,
    LOADS_WORD,
    STORES_WORD,
    LOADS_MULTIPLE,
    STORES_MULTIPLE,
    LOADS_PAIR,
    STORES_PAIR,
    LOADS_EXCLUSIVE,
    LOADS_FLOAT,
    STORES_FLOAT,
    LOADS_VECTOR_OF_BYTES,
    LOADS_VECTOR_OF_HALFWORDS,
    LOADS_VECTOR_OF_WORDS,
    STORES_VECTOR_OF_WORDS,
    STORES_NARROWED_HALFWORDS,
    LOADS_SOME_LANES,
    LOADS_NO_LANES,
    LOADS_THROUGH_A_POINTER,
    GATHERS_HALFWORDS,
    GATHERS_SCALED_WORDS,
    GATHERS_BESIDE_AN_IDLE_LANE,
    SCATTERS_TO_ADDRESSES,
    INTERLEAVES_BYTES,
    INTERLEAVES_HALFWORDS,
    INTERLEAVES_WORDS,
} deed;

typedef struct {
    int32_t size;
} extent;

void trespass(deed kind, int32_t reach, const extent *shape, extent *tally, const uint8_t *input,
              uint8_t *output, uint8_t *scratch);

/* These write a zero `reach` bytes above the stack pointer that they were called with. */
void write_above(int32_t reach);
void write_above_arguments(int32_t reach, float scale, int64_t wide, int32_t size, int32_t spare);

#endif
