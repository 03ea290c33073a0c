#include "pick.h"

#if KP_HELIUM

#include "assembly.h"
#include "copy.h"
#include "helium.h"

/* clang-format off */
/* Runs `loop` on each plane's row. */
#define ROWS(entries, loop)                                                                        \
    KP_EACH_PLANE(span, input, output) {                                                           \
        const void *offsets = table, *from = input, *pixel;                                        \
        uint8_t *to = output;                                                                      \
        __asm__ volatile(loop                                                                      \
                         : [offsets] "+&l"(offsets), [from] "+&l"(from), [to] "+&l"(to),           \
                           [pixel] "=&r"(pixel)                                                    \
                         : [count] "r"(entries)                                                    \
                         : KP_CLOBBERS);                                                           \
    }

#define PICK(name, entries, loop)                                                                  \
    void name(const kp_span *whole, const void *table, const uint8_t *input, uint8_t *output)      \
    {                                                                                              \
        const kp_span span = *whole;                                                               \
        ROWS(entries, loop)                                                                        \
    }

PICK(kp_pick_near_8, span.length,
     KP_EACH_VECTOR(8, "vldrb.8 q1, [%[offsets]], #16\n"
                       "vldrb.u8 q0, [%[from], q1]\n"
                       "vstrb.8 q0, [%[to]], #16\n"))

PICK(kp_pick_8, span.length,
     KP_EACH_VECTOR(16, "vldrh.16 q1, [%[offsets]], #16\n"
                        "vldrb.u16 q0, [%[from], q1]\n"
                        "vstrb.16 q0, [%[to]], #8\n"))

PICK(kp_pick_16, span.length,
     KP_EACH_VECTOR(16, "vldrh.16 q1, [%[offsets]], #16\n"
                        "vldrh.u16 q0, [%[from], q1, uxtw #1]\n"
                        "vstrh.16 q0, [%[to]], #16\n"))

PICK(kp_pick_32, span.length,
     KP_EACH_VECTOR(32, "vldrh.u32 q1, [%[offsets]], #8\n"
                        "vldrw.u32 q0, [%[from], q1, uxtw #2]\n"
                        "vstrw.32 q0, [%[to]], #16\n"))

PICK(kp_repeat_16, span.length / 2,
     KP_EACH_VECTOR(32, "vldrh.u32 q0, [%[from]], #8\n"
                        "vsli.32 q0, q0, #16\n"
                        "vstrh.16 q0, [%[to]], #16\n"))

PICK(kp_repeat_128, span.length / 2,
     KP_TIMES("vldrb.8 q0, [%[from]], #16\n"
              "vstrb.8 q0, [%[to]], #16\n"
              "vstrb.8 q0, [%[to]], #16\n"))

#define PIXELS_OF(vectors)                                                                         \
    KP_TIMES("ldr %[pixel], [%[offsets]], #4\n"                                                    \
             "add %[pixel], %[from]\n"                                                             \
             KP_REPEAT_##vectors("vldrb.8 q0, [%[pixel]], #16\n"                                   \
                                 "vstrb.8 q0, [%[to]], #16\n"))
/* clang-format on */

void kp_pick_pixels(const kp_span *whole, const void *table, const uint8_t *input, uint8_t *output)
{
    const kp_span span = *whole;
    if (span.lanes == 16) {
        ROWS(span.length, PIXELS_OF(1))
    } else if (span.lanes == 32) {
        ROWS(span.length, PIXELS_OF(2))
    } else if (span.lanes == 64) {
        ROWS(span.length, PIXELS_OF(4))
    } else if (span.lanes == 128) {
        ROWS(span.length, PIXELS_OF(8))
    } else {
        const int32_t *offsets = table;
        KP_EACH_PLANE(span, input, output) {
            for (int32_t x = 0; x < span.length; x++) {
                kp_copy(input + offsets[x], output + x * span.lanes, span.lanes);
            }
        }
    }
}

/* VST2 cannot stop within a vector, so the last few elements go one by one. */
void kp_repeat_32(const kp_span *whole, const void *table, const uint8_t *input, uint8_t *output)
{
    const kp_span span = *whole;
    const int32_t width = span.length / 2;
    for (int32_t x = width - width % 4; x < width; x++) {
        const uint8_t *from = input + 4 * x;
        uint8_t *to = output + 8 * x;
        KP_EACH_PLANE(span, from, to) {
            kp_copy_element(from, to, 4);
            kp_copy_element(from, to + 4, 4);
        }
    }
    if (width >= 4) {
        ROWS(width / 4, KP_TIMES("vldrw.32 q0, [%[from]], #16\n"
                                 "vmov q1, q0\n" KP_VST2(32, "%[to]")))
    }
}

#endif
