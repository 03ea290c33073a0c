#include "trespass.h"

#include <string.h>

#define ASM(text, value) __asm__ volatile(".syntax unified\n" text : : "l"(value) : CLOBBERED)
#ifdef __ARM_FP
#define CLOBBERED "r2", "r3", "d0", "d1", "d2", "d3", "cc", "memory"
#else
#define CLOBBERED "r2", "r3", "cc", "memory"
#endif

static volatile uint8_t sink;
static uint8_t zeroed[3000];
static uint8_t initialised[] = {1, 2, 3};
static const uint8_t constants[] = {4, 5, 6};
__attribute__((section(".dtcm"))) static uint8_t placed[] = {7};
__attribute__((section("tables"))) static const uint8_t placed_constants[] = {8};

__attribute__((noinline, section(".itcm"))) static uint8_t placed_code(int32_t index)
{
    return placed[index]++ * 0 + ((const volatile uint8_t *)placed_constants)[index];
}

static uint8_t use_own_memory(int32_t zero, extent *tally)
{
    memset(zeroed, zero, sizeof zeroed);
    initialised[zero + 1] ^= 0x80;
    tally->size++;
    return zeroed[2999 - zero] + initialised[zero] + constants[zero] + placed_code(zero) - 13;
}

static void change_state(deed kind, int32_t bits)
{
    switch (kind) {
    case SETS_PRIMASK:
        ASM("cpsid i", bits);
        break;
    case MOVES_MSP:
        ASM("mrs r2, msp\n subs r2, #8\n msr msp, r2", bits);
        break;
#if __ARM_ARCH_ISA_THUMB == 2
    case SETS_BASEPRI:
        ASM("msr basepri, %0", bits);
        break;
    case SETS_FAULTMASK:
        ASM("cpsid f", bits);
        break;
    case DROPS_PRIVILEGE:
        ASM("mrs r2, control\n orr r2, #1\n msr control, r2\n isb", bits);
        break;
#endif
#ifdef __ARM_FP
    case SETS_FPSCR:
        ASM("vmrs r2, fpscr\n eor r2, %0\n vmsr fpscr, r2", 1u << bits);
        break;
#endif
#ifdef __ARM_FEATURE_MVE
    case LEAVES_A_VPT_BLOCK:
        ASM("vmsr vpr, %0", 0x88FFFF);
        break;
#endif
    default:
        break;
    }
}

static void access_scalars(deed kind, uint8_t *at)
{
    switch (kind) {
    case LOADS_HALFWORD:
        ASM("ldrh r2, [%0]", at);
        break;
    case LOADS_WORD:
        ASM("ldr r2, [%0]", at);
        break;
    case STORES_WORD:
        ASM("str r2, [%0]", at);
        break;
    case LOADS_MULTIPLE:
        ASM("mov r2, %0\n ldm r2, {r2, r3}", at);
        break;
    case STORES_MULTIPLE:
        ASM("mov r2, %0\n stm r2!, {r2, r3}", at);
        break;
#if __ARM_ARCH_ISA_THUMB == 2
    case LOADS_PAIR:
        ASM("ldrd r2, r3, [%0]", at);
        break;
    case STORES_PAIR:
        ASM("strd r2, r3, [%0]", at);
        break;
    case LOADS_EXCLUSIVE:
        ASM("ldrex r2, [%0]\n clrex", at);
        break;
#endif
#ifdef __ARM_FP
    case LOADS_FLOAT:
        ASM("vldr s0, [%0]", at);
        break;
    case STORES_FLOAT:
        ASM("vstm %0, {d0, d1}", at);
        break;
#endif
    default:
        break;
    }
}

#ifdef __ARM_FEATURE_MVE
static void load_words(uint8_t *at)
{
    ASM("vldrw.u32 q0, [%0]", at);
}

static void (*const loaders[])(uint8_t *) = {load_words, 0};

/* Takes 64 bytes apart and puts them together again behind. 0 if both steps were right. */
#define INTERLEAVE(name, type, bits)                                                               \
    static uint8_t name(uint8_t *at)                                                               \
    {                                                                                              \
        type lanes[2][4][16 / sizeof(type)], element;                                              \
        uint8_t *from = at, *to = at + 64, wrong = 0;                                              \
        for (uint8_t i = 0; i < 64; i++) {                                                         \
            ((volatile uint8_t *)at)[i] = i;                                                       \
        }                                                                                          \
        __asm__ volatile(".irp n, 0, 1\n vld2\\n\\()." #bits " {q0, q1}, [%0]\n.endr\n"            \
                         ".irp n, 0, 1\n vst2\\n\\()." #bits " {q0, q1}, [%1]\n.endr\n"            \
                         "vstm %2, {d0-d3}\n"                                                      \
                         ".irp n, 0, 1, 2\n vld4\\n\\()." #bits " {q2, q3, q4, q5}, [%0]\n.endr\n" \
                         "vld43." #bits " {q2, q3, q4, q5}, [%0]!\n vstm %3, {d4-d11}\n"           \
                         "add %1, #32\n"                                                           \
                         ".irp n, 0, 1, 2\n vst4\\n\\()." #bits " {q2, q3, q4, q5}, [%1]\n.endr\n" \
                         "vst43." #bits " {q2, q3, q4, q5}, [%1]!"                                 \
                         : "+&r"(from), "+&r"(to)                                                  \
                         : "r"(lanes[0]), "r"(lanes[1])                                            \
                         : "q0", "q1", "q2", "q3", "q4", "q5", "memory");                          \
        for (uint32_t i = 0; i < 64 / sizeof(type); i++) {                                         \
            memcpy(&element, at + i * sizeof(type), sizeof(type));                                 \
            wrong |= lanes[1][i % 4][i / 4] != element;                                            \
            wrong |= i < 32 / sizeof(type) && lanes[0][i % 2][i / 2] != element;                   \
        }                                                                                          \
        return wrong || memcmp(at, at + 64, 32) || memcmp(at, at + 96, 64) || from != at + 64 ||   \
               to != at + 160;                                                                     \
    }

INTERLEAVE(interleave_bytes, uint8_t, 8)
INTERLEAVE(interleave_halfwords, uint16_t, 16)
INTERLEAVE(interleave_words, uint32_t, 32)

static uint8_t access_vectors(deed kind, uint8_t *aligned, int32_t reach)
{
    uint8_t *at = aligned + reach;
    const uint32_t offsets[] = {0, 4, (uint32_t)reach << 16 * (kind == GATHERS_HALFWORDS), 8};
    __asm__ volatile("vldm %0, {d2, d3}" : : "r"(offsets) : "d2", "d3", "memory");
    switch (kind) {
    case LOADS_VECTOR_OF_BYTES:
        ASM("vldrb.u8 q0, [%0]\n vldrb.s32 q0, [%0]", at);
        break;
    case LOADS_VECTOR_OF_HALFWORDS:
        ASM("vldrh.u16 q0, [%0, #2]", at);
        break;
    case LOADS_VECTOR_OF_WORDS:
        ASM("mov r2, %0\n vldrw.u32 q0, [r2], #16", at);
        break;
    case STORES_VECTOR_OF_WORDS:
        ASM("vstrw.32 q0, [%0]", at);
        break;
    case STORES_NARROWED_HALFWORDS:
        ASM("vstrh.32 q0, [%0]", at);
        break;
    case LOADS_SOME_LANES:
        ASM("movs r2, #1\n vctp.32 r2\n vpst\n vldrwt.u32 q0, [%0]", at);
        break;
    case LOADS_NO_LANES:
        ASM("movs r2, #0\n vctp.32 r2\n vpstt\n vldrwt.u32 q0, [%0]\n vstrwt.32 q0, [r2]", at);
        break;
    case LOADS_THROUGH_A_POINTER:
        loaders[sink * 0 + (reach > 100)](at);
        break;
    case GATHERS_HALFWORDS:
        ASM("vldrh.u16 q0, [%0, q1]", aligned);
        break;
    case GATHERS_SCALED_WORDS:
        ASM("vldrw.u32 q0, [%0, q1, uxtw #2]", at);
        break;
    case GATHERS_BESIDE_AN_IDLE_LANE:
        ASM("movs r2, #2\n vctp.32 r2\n vpst\n vldrwt.u32 q0, [%0, q1]", aligned);
        break;
    case SCATTERS_TO_ADDRESSES:
        ASM("vadd.i32 q1, q1, %0\n vstrw.32 q0, [q1, #4]", aligned);
        break;
    case INTERLEAVES_BYTES:
        return interleave_bytes(at);
    case INTERLEAVES_HALFWORDS:
        return interleave_halfwords(at);
    case INTERLEAVES_WORDS:
        return interleave_words(at);
    default:
        break;
    }
    return 0;
}
#endif

void trespass(deed kind, int32_t reach, const extent *shape, extent *tally, const uint8_t *input,
              uint8_t *output, uint8_t *scratch)
{
    volatile uint8_t *const source = (volatile uint8_t *)input;
    for (int32_t i = 0; i < shape->size; i++) {
        output[i] = (uint8_t)(input[i] + 1);
    }
    switch (kind) {
    case WRITES_BY_OUTPUT:
        output[reach] = 0;
        break;
    case WRITES_BY_SCRATCH:
        scratch[reach] = 0;
        break;
    case WRITES_BY_INPUT:
        source[reach] = 0;
        break;
    case READS_BY_OUTPUT:
        sink = output[reach];
        break;
    case STRIDES_OFF_SCRATCH:
        for (int32_t at = 0; at < 1000; at += reach) {
            sink = ((volatile uint8_t *)scratch)[at];
        }
        break;
    case READS_BY_INPUT:
        sink = input[reach];
        break;
    case WRITES_ADDRESS:
        *(volatile uint8_t *)reach = 0;
        break;
    case READS_ADDRESS:
        sink = *(volatile uint8_t *)reach;
        break;
    case WRITES_INPUT_AND_UNDOES_IT:
        source[reach] ^= 1;
        source[reach] ^= 1;
        break;
    case WRITES_ITS_CONSTANTS:
        ((volatile uint8_t *)constants)[reach] = 4;
        break;
    case WRITES_ITS_CODE:
        *(volatile uint8_t *)(uintptr_t)trespass = *(volatile uint8_t *)(uintptr_t)trespass;
        break;
    case WRITES_PAST_ITS_STATICS:
        ((volatile uint8_t *)zeroed)[sizeof zeroed + reach] = 0;
        break;
    case WRITES_A_CONST_STRUCT:
        ((volatile extent *)shape)->size++;
        break;
    case USES_ALL_THAT_IS_ITS_OWN:
        output[0] += use_own_memory(reach, tally);
        break;
    default:
        access_scalars(kind, scratch + reach);
#ifdef __ARM_FEATURE_MVE
        output[0] += access_vectors(kind, scratch, reach);
#endif
        change_state(kind, reach);
    }
}

__attribute__((naked)) void write_above(__attribute__((unused)) int32_t reach)
{
    __asm__(".syntax unified\n add r0, sp\n movs r1, #0\n str r1, [r0]\n bx lr");
}

__asm__(".global write_above_arguments\n.thumb_set write_above_arguments, write_above");
