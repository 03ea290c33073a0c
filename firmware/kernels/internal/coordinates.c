#include "coordinates.h"

#include <math.h>

/* The weight of a whole pixel, in fixed point. */
#define IMAGE_ONE 2048
#define TFLITE_ONE 1024

/* The last bit of a coordinate can move a tap. Every step's result is hidden from the compiler,
 * so that it cannot fuse the step with the next, reorder it, or multiply by a reciprocal. */
KP_INLINE float rounded(float value)
{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__ volatile("" : "+t"(value));
    return value;
#else
    volatile float kept = value;
    return kept;
#endif
}

KP_INLINE double wide_rounded(double value)
{
    volatile double kept = value;
    return kept;
}

KP_INLINE float divide(float a, float b)
{
    return rounded(rounded(a) / rounded(b));
}

KP_INLINE float multiply_add(float a, float b, float c)
{
    return rounded(rounded(a * b) + c);
}

KP_INLINE int32_t round_down(float value)
{
    const int32_t truncated = (int32_t)value;
    return truncated - (value < (float)truncated);
}

kp_axis kp_make_axis(int32_t in, int32_t out)
{
    return (kp_axis){.in = in, .out = out, .pairs = 1, .scale = divide((float)out, (float)in)};
}

void kp_prepare_image_axis(kp_axis *axis)
{
    axis->wide_scale = wide_rounded((double)axis->out / axis->in);
    axis->ratio = 1 / wide_rounded(axis->wide_scale);
}

float kp_reciprocal(int32_t count)
{
    return divide(1, (float)count);
}

int32_t kp_whole_ratio(const kp_axis *axis)
{
    const int32_t whole = axis->in / axis->out;
    return axis->ratio == whole ? whole : 0;
}

void kp_choose(const kp_axis *whole, uint16_t *positions)
{
    const kp_axis axis = *whole;
    for (int32_t index = 0; index < axis.out; index++) {
        positions[index] = (uint16_t)kp_min((int32_t)divide((float)index, axis.scale), axis.in - 1);
    }
}

KP_INLINE int32_t image_floor(const kp_axis *axis, int32_t index)
{
    /* Doubles are slow on most cores, and their rounding matters only at a whole position. */
    const int32_t scaled = index * axis->in;
    return scaled % axis->out ? scaled / axis->out : (int32_t)(index * axis->ratio);
}

void kp_choose_image(const kp_axis *axis, uint16_t *positions)
{
    for (int32_t index = 0; index < axis->out; index++) {
        positions[index] = (uint16_t)image_floor(axis, index);
    }
}

void kp_choose_tflite(const kp_axis *whole, uint16_t *positions)
{
    const kp_axis axis = *whole;
    const int32_t corner = axis.align_corners && axis.out > 1;
    const float step = divide((float)(axis.in - corner), (float)(axis.out - corner));
    for (int32_t index = 0; index < axis.out; index++) {
        const int32_t halves =
            (int32_t)(rounded((float)(2 * index + axis.half_pixel_centers)) * step);
        positions[index] = (uint16_t)kp_min((halves + axis.align_corners) >> 1, axis.in - 1);
    }
}

void kp_locate_tflite(const kp_axis *whole, kp_pair *pairs, int32_t spacing, int32_t step)
{
    (void)step;
    const kp_axis axis = *whole;
    const int32_t corner = axis.align_corners && axis.out > 1;
    const int32_t span = axis.in - corner, steps = axis.out - corner;
    const int32_t stride = (TFLITE_ONE * span + steps / 2) / steps;
    const int32_t start = axis.half_pixel_centers ? stride / 2 - TFLITE_ONE / 2 : 0;
    for (int32_t index = 0; index < axis.out; index++, pairs += spacing) {
        const uint32_t position = kp_clamp(start + index * stride, 0, (axis.in - 1) * TFLITE_ONE);
        const int32_t first = position / TFLITE_ONE, weight = position % TFLITE_ONE;
        *pairs = (kp_pair){
            first, first + (weight > 0), {.fixed = TFLITE_ONE - weight}, {.fixed = weight}};
    }
}

/* No position lies below -0.5, so truncation takes those below 0 to the first pixel. */
KP_INLINE void set_linear(const kp_axis *axis, float position, kp_pair *pair)
{
    const int32_t first = (int32_t)position, last = axis->in - 1;
    float weight = rounded(position - (float)first);
    if (first < last && weight > 0) {
        pair->first = first;
        pair->second = first + 1;
    } else {
        pair->first = pair->second = kp_min(first, last);
        weight = 0;
    }
    if (axis->fixed_point) {
        pair->second_weight.fixed = (int32_t)(weight * IMAGE_ONE);
        pair->first_weight.fixed = IMAGE_ONE - pair->second_weight.fixed;
    } else {
        pair->second_weight.real = weight;
        pair->first_weight.real = 1 - weight;
    }
}

KP_INLINE float centre(const kp_axis *axis, int32_t index)
{
    return rounded(divide((float)index + 0.5f, axis->scale) - 0.5f);
}

static float image_centre(const kp_axis *axis, int32_t index)
{
    return rounded((float)(wide_rounded(wide_rounded(index + 0.5) * axis->ratio) - 0.5));
}

void kp_locate_linear(const kp_axis *whole, kp_pair *pairs, int32_t spacing, int32_t step)
{
    (void)step;
    const kp_axis axis = *whole;
    for (int32_t index = 0; index < axis.out; index++, pairs += spacing) {
        set_linear(&axis, centre(&axis, index), pairs);
    }
}

void kp_locate_image_linear(const kp_axis *whole, kp_pair *pairs, int32_t spacing, int32_t step)
{
    (void)step;
    const kp_axis axis = *whole;
    const float ratio = divide(1, axis.scale);
    for (int32_t index = 0; index < axis.out; index++, pairs += spacing) {
        set_linear(&axis, multiply_add(rounded((float)index + 0.5f), ratio, -0.5f), pairs);
    }
}

KP_INLINE kp_value make_weight(const kp_axis *axis, float weight)
{
    if (!axis->fixed_point) {
        return (kp_value){.real = weight};
    }
    /* A float this large holds no fraction, so the sum rounds half to even. */
    const int32_t large = 3 << 22;
    return (kp_value){.fixed = (int32_t)multiply_add(weight, IMAGE_ONE, (float)large) - large};
}

/* Consecutive taps from `first`. Those outside the input take its edge. */
static void set_taps(const kp_axis *axis, int32_t first, const float *weights, kp_pair *pairs,
                     int32_t step)
{
    for (int32_t tap = 0; tap < 2 * axis->pairs; tap += 2) {
        pairs[tap / 2 * step] = (kp_pair){
            kp_clamp(first + tap, 0, axis->in - 1),
            kp_clamp(first + tap + 1, 0, axis->in - 1),
            make_weight(axis, weights[tap]),
            make_weight(axis, weights[tap + 1]),
        };
    }
}

/* The two pieces of Keys' kernel with a = -0.75. */
KP_INLINE float cubic_inner(float distance)
{
    return multiply_add(rounded(multiply_add(1.25f, distance, -2.25f) * distance), distance, 1);
}

KP_INLINE float cubic_outer(float distance)
{
    const float linear = multiply_add(-0.75f, distance, 3.75f);
    return multiply_add(multiply_add(linear, distance, -6), distance, 3);
}

static void set_cubic(const kp_axis *axis, float position, kp_pair *pairs, int32_t step)
{
    const int32_t left = round_down(position);
    const float fraction = rounded(position - (float)left);
    float weights[4] = {
        cubic_outer(rounded(1 + fraction)),
        cubic_inner(fraction),
        cubic_inner(rounded(1 - fraction)),
    };
    weights[3] = rounded(rounded(1 - weights[0]) - weights[1]) - weights[2];
    set_taps(axis, left - 1, weights, pairs, step);
}

void kp_locate_cubic(const kp_axis *axis, kp_pair *pairs, int32_t spacing, int32_t step)
{
    for (int32_t index = 0; index < axis->out; index++, pairs += spacing) {
        set_cubic(axis, centre(axis, index), pairs, step);
    }
}

void kp_locate_image_cubic(const kp_axis *axis, kp_pair *pairs, int32_t spacing, int32_t step)
{
    for (int32_t index = 0; index < axis->out; index++, pairs += spacing) {
        set_cubic(axis, image_centre(axis, index), pairs, step);
    }
}

/* A tap at distance u weighs sin(pi u) sin(pi u / 4) / u^2. The first sine only alternates in
 * sign, and the second follows from one sine and cosine. Doubles keep the fixed-point weights
 * clear of the C library's last bits. */
static void set_lanczos4(const kp_axis *axis, float position, kp_pair *pairs, int32_t step)
{
    const double quarter_pi = 0.78539816339744830962, half_root = 0.70710678118654752440;
    const double negligible = 1e-12;
    const int32_t left = round_down(position);
    const double fraction = wide_rounded((double)position - left);
    float weights[8] = {0};
    if (fraction < negligible || fraction > 1 - negligible) {
        weights[fraction < negligible ? 3 : 4] = 1;
    } else {
        const double sine = sin(fraction * quarter_pi), cosine = cos(fraction * quarter_pi);
        const double sines[4] = {
            (sine - cosine) * half_root,
            cosine,
            -(sine + cosine) * half_root,
            sine,
        };
        double terms[8], total = 0;
        for (int32_t tap = 0; tap < 8; tap++) {
            const double distance = wide_rounded(fraction + (3 - tap));
            terms[tap] = (tap < 4 ? sines[tap] : -sines[tap - 4]) / (distance * distance);
            total += terms[tap];
        }
        const double share = 1 / total;
        for (int32_t tap = 0; tap < 8; tap++) {
            weights[tap] = (float)(terms[tap] * share);
        }
    }
    set_taps(axis, left - 3, weights, pairs, step);
}

void kp_locate_lanczos4(const kp_axis *axis, kp_pair *pairs, int32_t spacing, int32_t step)
{
    for (int32_t index = 0; index < axis->out; index++, pairs += spacing) {
        set_lanczos4(axis, image_centre(axis, index), pairs, step);
    }
}

int32_t kp_area_pairs(const kp_axis *axis)
{
    /* Cells start at multiples of the greatest common divisor; the latest covers the most. */
    int32_t divisor = axis->in;
    for (int32_t rest = axis->out; rest;) {
        const int32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    const int32_t taps = (axis->out - divisor + axis->in + axis->out - 1) / axis->out;
    return (taps + 1) / 2;
}

/* Lengths count 1/out of a pixel. In fixed point the cell is whole pixels, which weigh 1. */
KP_INLINE kp_value area_weight(const kp_axis *axis, int32_t start, int32_t pixel)
{
    int32_t overlap =
        kp_min(start + axis->in, (pixel + 1) * axis->out) - kp_max(start, pixel * axis->out);
    if (overlap <= axis->out / 1000) {
        overlap = 0;
    }
    return axis->fixed_point ? (kp_value){.fixed = overlap > 0}
                             : (kp_value){.real = divide((float)overlap, (float)axis->in)};
}

void kp_locate_area(const kp_axis *whole, kp_pair *pairs, int32_t spacing, int32_t step)
{
    const kp_axis axis = *whole;
    for (int32_t start = 0; start < axis.out * axis.in; start += axis.in, pairs += spacing) {
        const int32_t last = (start + axis.in - 1) / axis.out;
        for (int32_t pair = 0, pixel = start / axis.out; pair < axis.pairs; pair++, pixel += 2) {
            pairs[pair * step] = (kp_pair){
                kp_min(pixel, last),
                kp_min(pixel + 1, last),
                area_weight(&axis, start, pixel),
                area_weight(&axis, start, pixel + 1),
            };
        }
    }
}

void kp_locate_area_growing(const kp_axis *axis, kp_pair *pairs, int32_t spacing, int32_t step)
{
    for (int32_t index = 0; index < axis->out; index++, pairs += spacing) {
        const int32_t first = image_floor(axis, index);
        const float beyond =
            rounded((float)(index + 1 - wide_rounded((first + 1) * axis->wide_scale)));
        const bool alone = beyond <= 0 || (axis->horizontal && first == axis->in - 1);
        const float fraction = alone ? 0 : rounded(beyond - (float)(int32_t)beyond);
        const float weights[2] = {rounded(1 - fraction), fraction};
        set_taps(axis, first, weights, pairs, step);
    }
}
