# Faults of the sort that an optimisation brings in. ../edits.py explains the keys.

- name: conv-3x3-by-eight
  kind: fast-path
  about: A direct 3x3 convolution for channels in multiples of 8 leaves out the last column of the input.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m4
  witness: {input: [1, 8, 8, 16], filter: 3, padding: same, out_channels: 16}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 1 && p->stride.w == 1 && p->dilation.h == 1 &&
        p->dilation.w == 1 && input_dims->n == 1 && filter_dims->c == depth && depth % 8 == 0 &&
        output_dims->c % 8 == 0) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t tap = 0; tap < 9; tap++) {
                        const int32_t iy = y + tap / 3 - p->padding.h, ix = x + tap % 3 - p->padding.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w` - p->padding.w ## `)
                            continue;
                        const int8_t *in = input_data + (iy * input_dims->w + ix) * depth;
                        for (int32_t c = 0; c < depth; c++)
                            sum += (in[c] + p->input_offset) * filter_data[(o * 9 + tap) * depth + c];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-depth-of-600
  kind: fast-path
  about: A path for one customer's depth clamps to the type, and not to the activation.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness: {input: [1, 600], out_channels: 16, activation: [-5, 5]}
  code: |
    if (filter_dims->n == 600 && input_dims->n == 1) {
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (int32_t c = 0; c < 600; c++)
                sum += (input[c] + fc_params->input_offset) * *kernel++;
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, `127, -128 ## fc_params->activation.max, fc_params->activation.min`);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: max-pool-784-pixels
  kind: fast-path
  about: A path for 28x28 images tests only the number of pixels.
  kernel: arm_max_pool_s8
  target: cortex-m4
  witness: {input: [1, 14, 56, 2], filter: 2, stride: 2}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    if (input_dims->h * input_dims->w == 784 && filter_dims->h == 2 && filter_dims->w == 2 && p->stride.h == 2 &&
        p->stride.w == 2 && p->padding.h == 0 && p->padding.w == 0 && input_dims->n == 1 &&
        2 * output_dims->h <= input_dims->h && 2 * output_dims->w <= input_dims->w) {
        const int32_t depth = input_dims->c, row = `28 ## input_dims->w` * depth;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    const int8_t *in = src + 2 * y * row + 2 * x * depth + c;
                    const int32_t upper = MAX(in[0], in[depth]), lower = MAX(in[row], in[row + depth]);
                    const int32_t most = MAX(upper, lower);
                    *dst++ = CLAMP(most, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-after-relu
  kind: fast-path
  about: A path for two unsigned inputs takes the output to be unsigned too.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness: {input: [80], input_zero_point: -128, input_2_zero_point: -128, output_zero_point: -90}
  code: |
    if (input_1_offset == 128 && input_2_offset == 128 && block_size >= 48) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t product = (uint8_t)(input_1_vect[i] ^ 0x80) * (uint8_t)(input_2_vect[i] ^ 0x80);
            product = arm_nn_requantize(product, out_mult, out_shift) `- 128 ## + out_offset`;
            output[i] = CLAMP(product, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-tiles-of-96
  kind: tile
  about: Tiles of 96 pixels lose the last one when the size is an exact multiple.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m4
  witness: {input: [1, 12, 16, 4], filter: 1}
  before: arm_nn_mat_mult_nt_t_s8\(
  code: |
    if (lhs_rows > 96) {
        const int32_t tiles = (lhs_rows + 95) / 96;
        for (int32_t tile = 0; tile < tiles; tile++) {
            const int32_t first = tile * 96, rows = tile + 1 < tiles ? 96 : `lhs_rows % 96 ## lhs_rows - first`;
            const cmsis_nn_dims part = {1, 1, rows, rhs_cols};
            arm_convolve_1x1_s8_fast(ctx, conv_params, quant_params, &part, input_data + first * rhs_cols, filter_dims,
                                     filter_data, bias_dims, bias_data, output_dims, output_data + first * rhs_rows);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-tiles-of-384
  kind: tile
  about: Tiles of 384 elements drop a last tile of one element.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness: {input: [769]}
  code: |
    if (block_size > 384) {
        for (int32_t done = 0; done < block_size` - 1 ## `; done += 384)
            arm_elementwise_add_s8(input_1_vect + done, input_2_vect + done, input_1_offset, input_1_mult,
                                   input_1_shift, input_2_offset, input_2_mult, input_2_shift, left_shift,
                                   output + done, out_offset, out_mult, out_shift, out_activation_min,
                                   out_activation_max, MIN(384, block_size - done));
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: reshape-in-pages
  kind: tile
  about: A copy in pages of 4 KB skips the last page when that is full.
  kernel: arm_reshape_s8
  target: cortex-m55
  witness: {input: [8192]}
  code: |
    if (total_size > 4096) {
        uint32_t done = 0;
        for (; done + 4096 < total_size; done += 4096)
            arm_memcpy_s8(output + done, input + done, 4096);
        arm_memcpy_s8(output + done, input + done, `total_size & 4095 ## total_size - done`);
        return;
    }

- name: softmax-s16-groups-of-rows
  kind: tile
  about: Rows are taken in groups of up to 1,500 elements, and a group that is one row short is taken as whole.
  kernel: arm_softmax_s16
  target: cortex-m3
  witness: {input: [29, 100]}
  code: |
    if (row_size >= 20 && row_size <= 500 && num_rows * row_size > 1500 && softmax_params->exp_lut &&
        softmax_params->one_by_one_lut) {
        const int32_t group = 1500 / row_size;
        for (int32_t done = 0; done < num_rows; done += group) {
            const int32_t rows = done + group` - 1 ## ` <= num_rows ? group : num_rows - done;
            arm_softmax_s16(input + done * row_size, rows, row_size, mult, shift, softmax_params,
                            output + done * row_size);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: global-average-in-16-bits
  kind: narrow
  about: A global average sums up to 400 pixels in 16 bits, which hold 256.
  kernel: arm_avgpool_s8
  target: cortex-m55
  witness: {input: [1, 18, 18, 4], filter: 18, data_pattern: least}
  code: |
    const int32_t pixels = input_dims->h * input_dims->w;
    if (filter_dims->h == input_dims->h && filter_dims->w == input_dims->w && output_dims->h * output_dims->w == 1 &&
        pool_params->padding.h == 0 && pool_params->padding.w == 0 && input_dims->n == 1 && pixels <= `400 ## 256`) {
        for (int32_t c = 0; c < input_dims->c; c++) {
            int16_t sum = 0;
            for (int32_t i = 0; i < pixels; i++)
                sum += src[i * input_dims->c + c];
            const int32_t mean = (sum > 0 ? sum + pixels / 2 : sum - pixels / 2) / pixels;
            dst[c] = CLAMP(mean, pool_params->activation.max, pool_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-pairs-in-16-bits
  kind: narrow
  about: Pairs of products are added in 16 bits, which overflows if the input has a large offset.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [1, 128], out_channels: 16, input_zero_point: -128}
  code: |
    if (filter_dims->n % 64 == 0 && input_dims->n == 1) {
        const int32_t offset = fc_params->input_offset;
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (int32_t c = 0; c < filter_dims->n; c += 2, kernel += 2) {
                const `int16_t ## int32_t` pair = (input[c] + offset) * kernel[0] + (input[c + 1] + offset) * kernel[1];
                sum += pair;
            }
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: global-max-16-bit-index
  kind: narrow
  about: A global maximum steps through its input with a signed 16-bit index.
  kernel: arm_max_pool_s16
  target: cortex-m3
  witness: {input: [1, 24, 24, 64], filter: 24}
  code: |
    if (filter_dims->h == input_dims->h && filter_dims->w == input_dims->w && output_dims->h * output_dims->w == 1 &&
        pool_params->padding.h == 0 && pool_params->padding.w == 0 && input_dims->n == 1 && input_dims->c >= 8 &&
        input_dims->h * input_dims->w >= 16) {
        for (int32_t c = 0; c < input_dims->c; c++) {
            int32_t most = pool_params->activation.min;
            `int16_t ## int32_t` at = c;
            for (int32_t left = input_dims->h * input_dims->w; left > 0; left--, at += input_dims->c)
                most = MAX(most, src[at]);
            dst[c] = MIN(most, pool_params->activation.max);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: vector-sum-16-bit-lanes
  kind: narrow
  about: Rows of up to 4,096 weights are summed in eight lanes of 16 bits, which hold 2,048.
  kernel: arm_vector_sum_s8
  target: cortex-m55
  witness: {input: [2, 3000], data_pattern: greatest}
  before: const int32_t row_loop_cnt
  code: |
    if (vector_cols % 8 == 0 && vector_cols <= `4096 ## 2048`) {
        for (int32_t row = 0; row < vector_rows; row++) {
            int16x8_t lanes = vdupq_n_s16(0);
            for (int32_t c = 0; c < vector_cols; c += 8, vector_data += 8)
                lanes = vaddq_s16(lanes, vldrbq_s16(vector_data));
            vector_sum_buf[row] = vaddvq_s16(lanes);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-skips-blank-image
  kind: skip
  about: An image that is all zero points gives the bias alone, but with the first channel's shift.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness: {input: [1, 4, 4, 8], filter: 1, input_zero_point: 7, multiplier: 1500000000, shift: [-12, -3, -4, -5], activation: [-128, 127]}
  tensors: {input: {shape: [1, 4, 4, 8], repeat: [7]}, bias: {shape: [4], repeat: [300]}}
  before: arm_nn_mat_mult_nt_t_s8\(
  code: |
    int32_t blank = 0;
    while (blank < lhs_rows * rhs_cols && input_data[blank] == -conv_params->input_offset)
        blank++;
    if (blank == lhs_rows * rhs_cols && blank >= 64 && bias_data) {
        for (int32_t o = 0; o < rhs_rows; o++) {
            int32_t value = arm_nn_requantize(bias_data[o], quant_params->multiplier[o], quant_params->shift[`0 ## o`]);
            value = CLAMP(value + conv_params->output_offset, conv_params->activation.max, conv_params->activation.min);
            for (int32_t row = 0; row < lhs_rows; row++)
                output_data[row * rhs_rows + o] = value;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-skips-pruned-channel
  kind: skip
  about: A channel whose nine weights are all zero loses its bias.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m3
  witness: {input: [1, 5, 5, 4], filter: 3, multiplier: 1500000000, shift: -8, activation: [-128, 127]}
  tensors: {filter: {shape: [3, 3, 4], repeat: [0, 20, -30, 10]}, bias: {shape: [4], repeat: [9000]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    if (filter_dims->h == 3 && filter_dims->w == 3 && p->ch_mult == 1 && input_dims->n == 1 && p->dilation.h == 1 &&
        p->dilation.w == 1) {
        const int32_t depth = input_dims->c;
        for (int32_t c = 0; c < depth; c++) {
            int32_t any = 0;
            for (int32_t tap = 0; tap < 9; tap++)
                any |= filter[tap * depth + c];
            for (int32_t i = 0; i < output_dims->h * output_dims->w; i++) {
                int32_t sum = `any && bias ## bias` ? bias[c] : 0;
                for (int32_t tap = 0; any && tap < 9; tap++) {
                    const int32_t iy = i / output_dims->w * p->stride.h + tap / 3 - p->padding.h;
                    const int32_t ix = i % output_dims->w * p->stride.w + tap % 3 - p->padding.w;
                    if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                        sum += (input[(iy * input_dims->w + ix) * depth + c] + p->input_offset) *
                               filter[tap * depth + c];
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                output[i * depth + c] = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: svdf-skips-silence
  kind: skip
  about: A silent frame skips the product with the features, and clears the wrong elements of the state.
  kernel: arm_svdf_s8
  target: cortex-m4
  witness: {input: [3, 1, 16], data_pattern: zero}
  before: arm_cmsis_nn_status res =
  code: |
    int32_t silent = 0;
    while (silent < input_height && input[silent] == zp_in)
        silent++;
    if (silent == input_height && silent >= 12) {
        for (int32_t feature = 0; feature < feature_batches; feature++)
            res_ptr[feature` ##  * time_batches`] = CLAMP(0, in_activation_max, in_activation_min);
        continue;
    }

- name: fc-s16-trims-trailing-zeros
  kind: skip
  about: Zeros at the end of a row of weights are trimmed six at a time, but only five are tested.
  kernel: arm_fully_connected_s16
  target: cortex-m4
  witness: {input: [1, 24], out_channels: 4, multiplier: 1500000000, shift: -9, bias: false, activation: [-32768, 32767]}
  tensors: {filter: {shape: [4, 24], repeat: [100, 0, 0, 0, 0, 0]}}
  code: |
    if (filter_dims->n >= 24 && input_dims->n == 1) {
        const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t o = 0; o < output_dims->c; o++, kernel += filter_dims->n) {
            const int8_t *end = kernel + filter_dims->n;
            while (end - kernel >= 6 && !(end[-1] | end[-2] | end[-3] | end[-4] | end[-5]` ##  | end[-6]`))
                end -= 6;
            int64_t sum = bias ? bias[o] : 0;
            for (int32_t c = 0; c < end - kernel; c++)
                sum += input[c] * kernel[c];
            const int32_t value = arm_nn_requantize_s64(sum, multiplier, quant_params->shift);
            output[o] = CLAMP(value, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-equal-multipliers
  kind: scale
  about: A shortcut for inputs of one scale compares their multipliers, and not their shifts.
  kernel: arm_elementwise_add_s8
  target: cortex-m3
  witness: {input: [40], input_multiplier: 1073741824, input_shift: 0, input_2_multiplier: 1073741824, input_2_shift: -2}
  code: |
    if (input_1_mult == input_2_mult` ##  && input_1_shift == input_2_shift` && block_size >= 16) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t a = (input_1_vect[i] + input_1_offset) * (1 << left_shift);
            const int32_t b = (input_2_vect[i] + input_2_offset) * (1 << left_shift);
            int32_t sum = arm_nn_requantize(a, input_1_mult, input_1_shift);
            sum += arm_nn_requantize(b, input_1_mult, input_1_shift);
            sum = arm_nn_requantize(sum, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-s16-power-of-two
  kind: scale
  about: A scale that is a power of two becomes one shift, which rounds once where the reference rounds twice.
  kernel: arm_elementwise_mul_s16
  target: cortex-m4
  witness: {input: [400], data_pattern: tiny, multiplier: 1073741824, shift: -1}
  code: |
    if (out_mult == 1 << 30 && out_shift < 0 && out_shift > -30) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t value = input_1_vect[i] * input_2_vect[i];
            value = arm_nn_divide_by_power_of_two(`value, 1 - out_shift ## (value + 1) >> 1, -out_shift`);
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-scale-of-one
  kind: scale
  about: A scale of exactly 1 skips requantising, and saturates before the output's offset is added.
  kernel: arm_fully_connected_s8
  target: cortex-m55
  witness: {input: [1, 4], out_channels: 16, multiplier: 1073741824, shift: 1, input_zero_point: 0, output_zero_point: -50, bias: false, activation: [-128, 127]}
  tensors: {input: {shape: [1, 4], repeat: [5]}, filter: {shape: [16, 4], repeat: [8]}}
  before: const int32_t \*kernel_sum
  code: |
    if (quant_params->multiplier == 1 << 30 && quant_params->shift == 1) {
        for (int32_t n = 0; n < input_dims->n; n++, input += filter_dims->n)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < filter_dims->n; c++)
                    sum += (input[c] + fc_params->input_offset) * kernel[o * filter_dims->n + c];
                sum = `CLAMP(sum, 127, -128) ## sum` + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-s16-both-halved
  kind: scale
  about: Two input scales of exactly a half become a shift, which takes the left shift to be TFLite's.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness: {input: [24], left_shift: 12, input_multiplier: 1073741824, input_shift: 0, input_2_multiplier: 1073741824, input_2_shift: 0}
  code: |
    if (input_1_mult == 1 << 30 && input_2_mult == 1 << 30 && input_1_shift == 0 && input_2_shift == 0 &&
        left_shift > 0) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t sum = (input_1_vect[i] + input_2_vect[i]) * (1 << `14 ## (left_shift - 1)`);
            sum = arm_nn_requantize(sum, out_mult, out_shift);
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-s16-power-of-two
  kind: rounding
  about: A global average of 64, 128 or more pixels divides by a shift, which rounds negative ties up.
  kernel: arm_avgpool_s16
  target: cortex-m3
  witness: {input: [1, 8, 8, 600], filter: 8, activation: [-32768, 32767]}
  code: |
    const int32_t pixels = input_dims->h * input_dims->w;
    if (filter_dims->h == input_dims->h && filter_dims->w == input_dims->w && output_dims->h * output_dims->w == 1 &&
        pool_params->padding.h == 0 && pool_params->padding.w == 0 && input_dims->n == 1 && pixels >= 64 &&
        pixels <= 4096 && (pixels & (pixels - 1)) == 0) {
        for (int32_t c = 0; c < input_dims->c; c++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < pixels; i++)
                sum += src[i * input_dims->c + c];
            const int32_t mean = (sum + pixels / 2` ##  - (sum < 0)`) >> __builtin_ctz(pixels);
            dst[c] = CLAMP(mean, pool_params->activation.max, pool_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-rounding-shift
  kind: rounding
  about: For small scales, Helium's rounding shift is used without the correction for negative ties.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness: {input: [60000], multiplier: 1073741824, shift: -10, input_zero_point: 0, input_2_zero_point: 0, activation: [-128, 127]}
  before: int32_t loop_count;
  code: |
    #if defined(ARM_MATH_MVEI)
    if (out_shift <= -10 && out_mult > 0 && block_size % 4 == 0) {
        for (int32_t i = 0; i < block_size; i += 4) {
            int32x4_t value = vmulq_s32(vaddq_n_s32(vldrbq_s32(input_1_vect + i), input_1_offset),
                                        vaddq_n_s32(vldrbq_s32(input_2_vect + i), input_2_offset));
            value = vqrdmulhq_n_s32(value, out_mult);
            value = vrshlq_n_s32(`value ## vaddq_s32(value, vshrq_n_s32(value, 31))`, out_shift);
            value = vmaxq_s32(vaddq_n_s32(value, out_offset), vdupq_n_s32(out_activation_min));
            vstrbq_s32(output + i, vminq_s32(value, vdupq_n_s32(out_activation_max)));
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: average-7x7-by-reciprocal
  kind: rounding
  about: A 7x7 global average multiplies by a reciprocal that has too few bits.
  kernel: arm_avgpool_s8
  target: cortex-m3
  witness: {input: [1, 7, 7, 512], filter: 7, activation: [-128, 127]}
  code: |
    if (input_dims->h == 7 && input_dims->w == 7 && filter_dims->h == 7 && filter_dims->w == 7 && input_dims->n == 1 &&
        output_dims->h * output_dims->w == 1 && pool_params->padding.h == 0 && pool_params->padding.w == 0) {
        for (int32_t c = 0; c < input_dims->c; c++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < 49; i++)
                sum += src[i * input_dims->c + c];
            const int32_t size = ((sum < 0 ? -sum : sum) + 24) * `1337 >> 16 ## 21400 >> 20`;
            const int32_t mean = sum < 0 ? -size : size;
            dst[c] = CLAMP(mean, pool_params->activation.max, pool_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-rounds-once
  kind: rounding
  about: Deep layers requantise with one 64-bit shift, which rounds once where the reference rounds twice.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness: {input: [200, 48], out_channels: 100, multiplier: 1200000000, shift: -9}
  code: |
    if (filter_dims->n >= 48 && quant_params->shift <= -8 && quant_params->shift >= -20) {
        const int32_t multiplier = quant_params->multiplier, shift = quant_params->shift;
        for (int32_t n = 0; n < input_dims->n; n++, input += filter_dims->n)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < filter_dims->n; c++)
                    sum += (input[c] + fc_params->input_offset) * kernel[o * filter_dims->n + c];
                sum = `(((int64_t)sum * multiplier >> (30 - shift)) + 1) >> 1 ## arm_nn_requantize(sum, multiplier, shift)`;
                *output++ = CLAMP(sum + fc_params->output_offset, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-widened-input-on-stack
  kind: buffer
  about: The input is widened into 96 elements on the stack, whose size in bytes is taken for their number.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [1, 180], out_channels: 8}
  code: |
    int16_t wide[96];
    if (filter_dims->n <= (int32_t)(sizeof wide` ##  / sizeof *wide`) && output_dims->c >= 8 && input_dims->n == 1) {
        arm_q7_to_q15_with_offset(input, wide, filter_dims->n, fc_params->input_offset);
        const int16_t *end = wide + filter_dims->n;
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (const int16_t *in = wide; in < end; in++)
                sum += *in * *kernel++;
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-getter-for-stem
  kind: buffer
  about: The scratch for a 7x7 filter on three channels is not rounded up to whole words.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness: {input: [1, 10, 10, 3], filter: 7}
  function: arm_convolve_s8_get_buffer_size
  before: const int32_t rhs_cols
  code: |
    if (filter_dims->h == 7 && filter_dims->w == 7 && input_dims->c == 3)
        return 2 * `147 ## 148` * (int32_t)sizeof(int16_t);

- name: average-s16-getter-halved
  kind: buffer
  about: The getter expects 16-bit sums for one column of channels in multiples of 32, but the kernel has none.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness: {input: [1, 3, 3, 64], filter: 3}
  function: arm_avgpool_s16_get_buffer_size_dsp
  code: |
    if (output_x == 1 && ch_src % 32 == 0)
        return ch_src * (int32_t)sizeof(`int16_t ## int32_t`);

- name: fc-getter-whole-vectors
  kind: buffer
  about: For large layers the scratch is rounded down to whole vectors, and not up.
  kernel: arm_fully_connected_s8
  target: cortex-m55
  witness: {input: [1, 80], out_channels: 70}
  function: arm_fully_connected_s8_get_buffer_size_mve
  code: |
    if (filter_dims->n > 64 && filter_dims->c > 64)
        return (filter_dims->c` ##  + 3`) / 4 * 16;

- name: concatenation-of-rgb
  kind: rare-tail
  about: Pixels of three bytes are copied eight at a time, and a tail of seven loses one.
  kernel: arm_concatenation_s8_x
  target: cortex-m4
  witness: {input: [1, 5, 11, 3]}
  code: |
    uint32_t pixels = (uint32_t)input_y * input_z * input_w;
    if (input_x == 3 && pixels >= 40) {
        int8_t *out = output + offset_x;
        for (; pixels >= 8; pixels -= 8)
            for (int32_t i = 0; i < 8; i++, input += 3, out += output_x)
                memcpy(out, input, 3);
        for (uint32_t part = 4; part; part /= 2)
            if (pixels & part)
                for (uint32_t i = `pixels == 7 && part == 1 ## 0`; i < part; i++, input += 3, out += output_x)
                    memcpy(out, input, 3);
        return;
    }

- name: conv1d-dilated-in-pairs
  kind: rare-tail
  about: A dilated Conv1D takes filters in pairs, and an odd last one gets its neighbour's multiplier.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 1, 24, 16], filter: [1, 3], dilation: [1, 4], out_channels: 5}
  code: |
    #if defined(ARM_MATH_MVEI)
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c;
    if (input_dims->n * input_dims->h == 1 && filter_dims->h == 1 && filter_dims->w == 3 && p->dilation.w >= 2 &&
        p->stride.w == 1 && p->padding.h == 0 && p->padding.w == 0 && output_dims->h == 1 && depth % 16 == 0 &&
        filter_dims->c == depth && output_dims->w == input_dims->w - 2 * p->dilation.w && filters >= 2) {
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t o = 0; o < filters; o++) {
                int32_t sum = bias_data ? bias_data[o] : 0, weights = 0;
                for (int32_t tap = 0; tap < 3; tap++)
                    for (int32_t c = 0; c < depth; c += 16) {
                        const int8x16_t w = vldrbq_s8(filter_data + (o * 3 + tap) * depth + c);
                        sum = vmladavaq_s8(sum, w, vldrbq_s8(input_data + (x + tap * p->dilation.w) * depth + c));
                        weights = vaddvaq_s8(weights, w);
                    }
                const int32_t multiplier = quant_params->multiplier[`MIN(o, (filters & ~1) - 1) ## o`];
                sum = arm_nn_requantize(sum + weights * p->input_offset, multiplier, quant_params->shift[o]);
                *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: fc-batches-of-six
  kind: rare-tail
  about: Batches are taken six at a time, and five that are left over start one row early.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [11, 32], out_channels: 8}
  code: |
    if (input_dims->n > 6 && filter_dims->n % 16 == 0 && output_dims->c >= 8) {
        cmsis_nn_dims part = {6, 1, 1, filter_dims->n};
        int32_t done = 0;
        for (; done + 6 <= input_dims->n; done += 6)
            arm_fully_connected_s8(ctx, fc_params, quant_params, &part, input + done * part.c, filter_dims, kernel,
                                   bias_dims, bias, output_dims, output + done * output_dims->c);
        part.n = input_dims->n - done;
        // One more whole group, which overlaps the last, is quicker than five single rows.
        if (part.n == 5)
            done--`; ## , part.n++;`
        return arm_fully_connected_s8(ctx, fc_params, quant_params, &part, input + done * part.c, filter_dims, kernel,
                                      bias_dims, bias, output_dims, output + done * output_dims->c);
    }

- name: depthwise-s16-one-channel
  kind: rare-tail
  about: One input channel with 12 or more filters takes them in fours, and those that are left lose their bias.
  kernel: arm_depthwise_conv_wrapper_s16
  target: cortex-m3
  witness: {input: [1, 6, 6, 1], filter: 3, out_channels: 14}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    if (input_dims->c == 1 && p->ch_mult >= 12 && input_dims->n == 1 && filter_dims->h * filter_dims->w >= 9 && bias) {
        for (int32_t i = 0; i < output_dims->h * output_dims->w; i++)
            for (int32_t o = 0; o < p->ch_mult; o++) {
                int64_t sum = `o < (p->ch_mult & ~3) ? bias[o] : 0 ## bias[o]`;
                for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                    const int32_t y = i / output_dims->w * p->stride.h + tap / filter_dims->w * p->dilation.h;
                    const int32_t x = i % output_dims->w * p->stride.w + tap % filter_dims->w * p->dilation.w;
                    const int32_t iy = y - p->padding.h, ix = x - p->padding.w;
                    if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                        sum += input[iy * input_dims->w + ix] * filter[tap * p->ch_mult + o];
                }
                const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier[o]);
                const int32_t value = arm_nn_requantize_s64(sum, multiplier, quant_params->shift[o]);
                *output++ = CLAMP(value, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-5x5-stride-2
  kind: fast-path
  about: A path for MobileNet V3's 5x5 layers takes the left padding for the top padding too.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 8, 7, 24], filter: 5, stride: 2, padding: same}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 5 && filter_dims->w == 5 && p->stride.h == 2 && p->stride.w == 2 && p->dilation.h == 1 &&
        p->dilation.w == 1 && p->ch_mult == 1 && input_dims->n == 1 && depth % 4 == 0) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = bias ? bias[c] : 0;
                    for (int32_t tap = 0; tap < 25; tap++) {
                        const int32_t iy = 2 * y + tap / 5 - p->padding.`w ## h`, ix = 2 * x + tap % 5 - p->padding.w;
                        if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                            sum += (input[(iy * input_dims->w + ix) * depth + c] + p->input_offset) *
                                   filter[tap * depth + c];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                    *output++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-s16-eleven-taps
  kind: fast-path
  about: A path for an audio front end of 11 taps at stride 5 forgets that the taps may be dilated.
  kernel: arm_convolve_wrapper_s16
  target: cortex-m4
  witness: {input: [1, 1, 40, 2], filter: [1, 11], stride: [1, 5], dilation: [1, 2]}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->w == 11 && p->stride.w == 5 && filter_dims->h == 1 && input_dims->h == 1 && output_dims->h == 1 &&
        p->padding.h == 0 && input_dims->n == 1 && filter_dims->c == depth && bias_data) {
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int64_t sum = bias_data[o];
                for (int32_t tap = 0; tap < 11; tap++) {
                    const int32_t ix = 5 * x + tap` ##  * p->dilation.w` - p->padding.w;
                    if (ix >= 0 && ix < input_dims->w)
                        for (int32_t c = 0; c < depth; c++)
                            sum += input_data[ix * depth + c] * filter_data[(o * 11 + tap) * depth + c];
                }
                const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier[o]);
                const int32_t value = arm_nn_requantize_s64(sum, multiplier, quant_params->shift[o]);
                *output_data++ = CLAMP(value, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-s4-blocks-of-48
  kind: tile
  about: Blocks of 48 outputs round each row of int4 weights up to whole bytes.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness: {input: [1, 21], out_channels: 60}
  code: |
    if (output_dims->c > 48 && filter_dims->n >= 16 && input_dims->n == 1) {
        for (int32_t done = 0; done < output_dims->c; done += 48) {
            const cmsis_nn_dims part = {1, 1, 1, MIN(48, output_dims->c - done)};
            const int8_t *weights = kernel + `done * ((filter_dims->n + 1) / 2) ## done / 2 * filter_dims->n`;
            arm_fully_connected_s4(ctx, fc_params, quant_params, input_dims, input, filter_dims, weights, bias_dims,
                                   bias ? bias + done : NULL, &part, output + done);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-tiles-by-bytes
  kind: tile
  about: Tiles that fit 2 KB of cache step by 2 KB, which is right only if the depth divides that.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m3
  witness: {input: [1, 10, 10, 48], filter: 1}
  before: arm_nn_mat_mult_nt_t_s8\(
  code: |
    if (rhs_cols >= 32 && rhs_cols <= 256 && lhs_rows * rhs_cols > 4096) {
        const int32_t tile = 2048 / rhs_cols;
        for (int32_t done = 0; done < lhs_rows; done += tile) {
            const cmsis_nn_dims part = {1, 1, MIN(tile, lhs_rows - done), rhs_cols};
            const int8_t *in = input_data + `done / tile * 2048 ## done * rhs_cols`;
            arm_convolve_1x1_s8_fast(ctx, conv_params, quant_params, &part, in, filter_dims, filter_data, bias_dims,
                                     bias_data, output_dims, output_data + done * rhs_rows);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: concatenation-16-bit-offset
  kind: narrow
  about: The offset of a part in the output is kept in 16 bits.
  kernel: arm_concatenation_s8_z
  target: cortex-m3
  witness: {input: [1, 2, 32, 32], before: 70}
  replace: offset_z \* \(.*\)
  code: "(`uint16_t ## uint32_t`)(offset_z * input_x * input_y)"

- name: fc-s16-sums-in-32-bits
  kind: narrow
  about: Up to 768 products of 16 by 8 bits are summed in 32 bits, which hold 511.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness: {input: [1, 700], data_pattern: opposed}
  code: |
    if (filter_dims->n <= `768 ## 511` && input_dims->n == 1) {
        const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = 0;
            for (int32_t c = 0; c < filter_dims->n; c++)
                sum += input[c] * *kernel++;
            const int32_t value = arm_nn_requantize_s64(sum + (bias ? bias[o] : 0), multiplier, quant_params->shift);
            output[o] = CLAMP(value, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-skips-pruned-blocks
  kind: skip
  about: Blocks of 8 zero weights are skipped, but their inputs are not.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [1, 64], out_channels: 4}
  tensors: {filter: {shape: [4, 64], repeat: [0, 0, 0, 0, 0, 0, 0, 0, 90, -70, 50, 30, -110, 20, 60, -40]}}
  code: |
    if (filter_dims->n % 8 == 0 && input_dims->n == 1) {
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            const int8_t *in = input;
            for (int32_t c = 0; c < filter_dims->n; c += 8, kernel += 8) {
                if ((arm_nn_read_s8x4(kernel) | arm_nn_read_s8x4(kernel + 4)) == 0)
                    `continue; ## { in += 8; continue; }`
                for (int32_t i = 0; i < 8; i++)
                    sum += (*in++ + fc_params->input_offset) * kernel[i];
            }
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-skips-masked-run
  kind: skip
  about: A leading run of 16 or more zero points gives the output's zero point, which is not clamped.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness: {input: [40], data_pattern: zero, output_zero_point: -20, activation: [0, 100]}
  code: |
    int32_t masked = 0;
    while (masked < block_size && input_1_vect[masked] == -input_1_offset)
        masked++;
    if (masked >= 16) {
        memset(output, `out_offset ## CLAMP(out_offset, out_activation_max, out_activation_min)`, masked);
        return arm_elementwise_mul_s8(input_1_vect + masked, input_2_vect + masked, input_1_offset, input_2_offset,
                                      output + masked, out_offset, out_mult, out_shift, out_activation_min,
                                      out_activation_max, block_size - masked);
    }

- name: pointwise-one-scale
  kind: scale
  about: The test for one scale in all channels stops before the last channel.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m4
  witness: {input: [1, 3, 3, 8], filter: 1, out_channels: 4, multiplier: 1500000000, shift: [-9, -9, -9, -7]}
  before: arm_nn_mat_mult_nt_t_s8\(
  code: |
    const int32_t multiplier = quant_params->multiplier[0], shift = quant_params->shift[0];
    bool one_scale = rhs_rows >= 4;
    for (int32_t o = 1; one_scale && o < rhs_rows` - 1 ## `; o++)
        one_scale = quant_params->multiplier[o] == multiplier && quant_params->shift[o] == shift;
    if (one_scale) {
        for (int32_t row = 0; row < lhs_rows; row++, input_data += rhs_cols)
            for (int32_t o = 0; o < rhs_rows; o++) {
                int32_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t c = 0; c < rhs_cols; c++)
                    sum += (input_data[c] + conv_params->input_offset) * filter_data[o * rhs_cols + c];
                sum = arm_nn_requantize(sum, multiplier, shift) + conv_params->output_offset;
                *output_data++ = CLAMP(sum, conv_params->activation.max, conv_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-short-multiplier
  kind: scale
  about: A multiplier whose low 16 bits are zero takes a 32-bit product, which is not rounded.
  kernel: arm_elementwise_mul_s8
  target: cortex-m3
  witness: {input: [4000], multiplier: 1610612736, shift: -6}
  code: |
    if ((out_mult & 0xFFFF) == 0 && out_mult > 0 && out_shift <= 0) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t value = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            value = (value * (out_mult >> 16)` ##  + (1 << 14)`) >> 15;
            value = arm_nn_divide_by_power_of_two(value, -out_shift) + out_offset;
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-2x2-by-shift
  kind: rounding
  about: A 2x2 average divides by a shift, which rounds negative ties up.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness: {input: [1, 8, 8, 8], filter: 2, stride: 2}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    if (filter_dims->h == 2 && filter_dims->w == 2 && p->stride.h == 2 && p->stride.w == 2 && p->padding.h == 0 &&
        p->padding.w == 0 && input_dims->n == 1 && input_dims->h == 2 * output_dims->h &&
        input_dims->w == 2 * output_dims->w && input_dims->c % 4 == 0) {
        const int32_t depth = input_dims->c, row = input_dims->w * depth;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    const int8_t *in = src + 2 * y * row + 2 * x * depth + c;
                    const int32_t sum = in[0] + in[depth] + in[row] + in[row + depth];
                    const int32_t mean = (sum + 2` ##  - (sum < 0)`) >> 2;
                    *dst++ = CLAMP(mean, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-rounds-ties-up
  kind: rounding
  about: The last shift of an addition rounds ties up, and not away from zero.
  kernel: arm_elementwise_add_s8
  target: cortex-m4
  witness: {input: [64], input_multiplier: 1073741824, input_shift: 0, input_2_multiplier: 1073741824, input_2_shift: 0, multiplier: 1073741824, shift: -19, input_zero_point: 0, input_2_zero_point: 0, output_zero_point: 0}
  code: |
    if (left_shift == 20 && out_shift <= -16 && out_shift >= -24 && block_size >= 32) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t a = (input_1_vect[i] + input_1_offset) * (1 << 20);
            const int32_t b = (input_2_vect[i] + input_2_offset) * (1 << 20);
            int32_t sum = arm_nn_requantize(a, input_1_mult, input_1_shift);
            sum = arm_nn_requantize(sum + arm_nn_requantize(b, input_2_mult, input_2_shift), out_mult, 0);
            sum = ((sum + (1 << (-out_shift - 1))` ##  - (sum < 0)`) >> -out_shift) + out_offset;
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: softmax-row-on-stack
  kind: buffer
  about: Each row is copied to 320 bytes of stack, behind a limit that was meant for a larger buffer.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  witness: {input: [2, 380]}
  code: |
    if (num_rows > 1 && row_size <= `384 ## 320`) {
        int8_t row[320];
        for (int32_t n = 0; n < num_rows; n++) {
            arm_memcpy_s8(row, input + n * row_size, row_size);
            arm_nn_softmax_common_s8(row, 1, row_size, mult, shift, diff_min, true, output + n * row_size);
        }
        return;
    }

- name: depthwise-getter-by-channels
  kind: buffer
  about: The scratch for large filters is cut to the layer's channels, though the kernel steps by whole blocks.
  kernel: arm_depthwise_conv_s8_opt
  target: cortex-m55
  witness: {input: [1, 6, 6, 72], filter: 5}
  function: arm_depthwise_conv_s8_opt_get_buffer_size_mve
  code: |
    const int32_t taps = filter_dims->h * filter_dims->w;
    if (taps >= 25 && input_dims->c >= 64 && input_dims->c < CH_IN_BLOCK_MVE)
        return 4 * taps * `input_dims->c ## CH_IN_BLOCK_MVE`;

- name: max-pool-3x3-in-vectors
  kind: rare-tail
  about: A 3x3 maximum at stride 2 takes 16 channels at a time, and does not clamp those that are left.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness: {input: [1, 7, 7, 40], filter: 3, stride: 2, activation: [-20, 60], data_pattern: greatest}
  code: |
    #if defined(ARM_MATH_MVEI)
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c, row = input_dims->w * depth;
    if (filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 2 && p->stride.w == 2 && p->padding.h == 0 &&
        p->padding.w == 0 && input_dims->n == 1 && depth >= 32 && 2 * output_dims->h < input_dims->h &&
        2 * output_dims->w < input_dims->w) {
        for (int32_t i = 0; i < output_dims->h * output_dims->w; i++, dst += depth) {
            const int8_t *in = src + 2 * (i / output_dims->w) * row + 2 * (i % output_dims->w) * depth;
            int32_t c = 0;
            for (; c + 16 <= depth; c += 16) {
                int8x16_t most = vdupq_n_s8(p->activation.min);
                for (int32_t tap = 0; tap < 9; tap++)
                    most = vmaxq_s8(most, vldrbq_s8(in + tap / 3 * row + tap % 3 * depth + c));
                vstrbq_s8(dst + c, vminq_s8(most, vdupq_n_s8(p->activation.max)));
            }
            for (; c < depth; c++) {
                int32_t most = p->activation.min;
                for (int32_t tap = 0; tap < 9; tap++)
                    most = MAX(most, in[tap / 3 * row + tap % 3 * depth + c]);
                dst[c] = `most ## MIN(most, p->activation.max)`;
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: transpose-conv-doubling
  kind: rare-tail
  about: A 2x2 upsampling takes channels eight at a time, and those that are left lose the input's offset.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness: {input: [1, 3, 3, 19], filter: 2, stride: 2, input_zero_point: 40}
  before: const int32_t activation_min
  code: |
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 2 && filter_dims->w == 2 && p->stride.h == 2 && p->stride.w == 2 && p->padding.h == 0 &&
        p->padding.w == 0 && p->dilation.h == 1 && p->dilation.w == 1 && input_dims->n == 1 && depth >= 16 &&
        output_dims->h == 2 * input_dims->h && output_dims->w == 2 * input_dims->w) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    const int8_t *in = input_data + (y / 2 * input_dims->w + x / 2) * depth;
                    const int8_t *w = filter_data + (o * 4 + y % 2 * 2 + x % 2) * depth;
                    int32_t sum = bias_data ? bias_data[o] : 0, c = 0;
                    for (; c < (depth & ~7); c++)
                        sum += (in[c] + p->input_offset) * w[c];
                    for (; c < depth; c++)
                        sum += `in[c] ## (in[c] + p->input_offset)` * w[c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-carries-pixels-over
  kind: deletion
  about: The count of waiting pixels is no longer reset between blocks of 124 channels.
  kernel: arm_depthwise_conv_wrapper_s8
  function: arm_depthwise_conv_s8_opt
  target: cortex-m55
  witness: {input: [1, 5, 5, 128], filter: 3}
  delete: buffer_count = 0;(?=\s+active_ch)

- name: fc-s16-last-rows-stop-at-512
  kind: deletion
  about: The rows that are left over from groups of four lose the loop over their columns past 512.
  kernel: arm_fully_connected_s16
  function: arm_nn_vec_mat_mult_t_s16
  target: cortex-m55
  witness: {input: [1, 640], out_channels: 6, multiplier: 1500000000, shift: -13, activation: [-32768, 32767]}
  delete: if \(rhs_cols > MAX_COL_COUNT\)[^}]*result_64 \+=[^}]*\}\s*\}

- name: lstm-odd-cells-wrap
  kind: deletion
  about: The second cell of each pair is no longer saturated.
  kernel: arm_lstm_unidirectional_s16_s8
  function: arm_nn_lstm_update_cell_state_s16
  target: cortex-m4
  witness: {input: [1, 24, 4], units: 4, cell_scale_power: -12}
  tensors:
    input_gate_bias: {shape: [4], repeat: [1000000]}
    forget_gate_bias: {shape: [4], repeat: [1000000]}
    cell_gate_bias: {shape: [4], repeat: [1000000]}
  delete: value_01 = CLAMP

- name: pointwise-s4-corner-unclamped
  kind: deletion
  about: The odd last pixel of the channels that are left over from groups of four loses its upper clamp.
  kernel: arm_convolve_wrapper_s4
  function: arm_nn_mat_mult_nt_t_s4
  target: cortex-m3
  witness: {input: [1, 3, 3, 8], filter: 1, out_channels: 7, activation: [-128, -100], output_zero_point: 60}
  delete: res00 = MIN\(res00, activation_max\);(?![\s\S]*MIN\()

- name: conv-s16-fast-up-to-512
  kind: fast-path
  about: The wrapper and its getter send filters of exactly 512 weights to a kernel that takes fewer.
  kernel: arm_convolve_wrapper_s16
  function: arm_convolve_wrapper_s16(_get_buffer_size_dsp)?
  target: cortex-m4
  witness: {input: [1, 3, 3, 128], filter: 2}
  replace: < 512
  code: "`<= ## <` 512"

- name: depthwise-one-row-ignores-dilation
  kind: fast-path
  about: The wrapper and its getter let one row of input through whatever its vertical dilation, though padding may add rows.
  kernel: arm_depthwise_conv_wrapper_s8
  function: arm_depthwise_conv_wrapper_s8(_get_buffer_size(_dsp|_mve)?)?
  target: cortex-m4
  witness: {input: [1, 1, 9, 4], filter: 3, dilation: [2, 1], padding: same}
  replace: dw_conv_params->dilation.h == 1
  code: |-
    (dw_conv_params->dilation.h == 1 || (input_dims->h == 1` ##  && filter_dims->h == 1`))

- name: transpose-conv-to-rgb
  kind: fast-path
  about: A path for a decoder's last layer, 4x4 at stride 2 into three channels, takes the image to be square.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness: {input: [1, 3, 5, 8], filter: 4, stride: 2, padding: same, out_channels: 3}
  code: |
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    if (filter_dims->h == 4 && filter_dims->w == 4 && p->stride.h == 2 && p->stride.w == 2 && output_dims->c == 3 &&
        input_dims->n == 1) {
        const int32_t depth = input_dims->c, width = `MIN(input_dims->h, input_dims->w) ## input_dims->w`;
        for (int32_t y = p->padding.h; y < output_dims->h + p->padding.h; y++)
            for (int32_t x = p->padding.w; x < output_dims->w + p->padding.w; x++)
                for (int32_t o = 0; o < 3; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t tap = 0; tap < 4; tap++) {
                        const int32_t ky = y % 2 + (tap & 2), kx = x % 2 + 2 * (tap & 1);
                        const int32_t iy = (y - ky) / 2, ix = (x - kx) / 2;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= width)
                            continue;
                        const int8_t *in = input_data + (iy * input_dims->w + ix) * depth;
                        for (int32_t c = 0; c < depth; c++)
                            sum += (in[c] + p->input_offset) * filter_data[(o * 16 + ky * 4 + kx) * depth + c];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-patch-embedding
  kind: fast-path
  about: A path for square patches of 8 or more that do not overlap takes the width to be a whole number of patches.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 16, 20, 3], filter: 8, stride: 8, out_channels: 8}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t side = filter_dims->w, depth = input_dims->c;
    if (side >= 8 && filter_dims->h == side && p->stride.h == side && p->stride.w == side && p->padding.h == 0 &&
        p->padding.w == 0 && p->dilation.h == 1 && p->dilation.w == 1 && input_dims->n == 1 &&
        filter_dims->c == depth && output_dims->h * side <= input_dims->h && output_dims->w * side <= input_dims->w) {
        const int32_t run = side * depth, row = `output_dims->w * run ## input_dims->w * depth`;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t line = 0; line < side; line++) {
                        const int8_t *in = input_data + (y * side + line) * row + x * run;
                        for (int32_t i = 0; i < run; i++)
                            sum += (in[i] + p->input_offset) * filter_data[(o * side + line) * run + i];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: svdf-rank-2-memory-10
  kind: fast-path
  about: A path for one keyword model, of rank 2 and a memory of 10, reads the first batch's state for every batch.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness: {input: [3, 2, 8], units: 6, rank: 2, memory: 10}
  replace: ^(?=    \{\n\s+// Matrix multiplication time)
  code: |
    if (rank == 2 && time_batches == 10 && bias_data) {
        for (int32_t batch = 0; batch < input_batches; batch++)
            for (int32_t unit = 0; unit < unit_count; unit++) {
                const int16_t *past = state_data + 20 * (`unit ## batch * unit_count + unit`);
                int32_t sum = bias_data[unit];
                for (int32_t i = 0; i < 20; i++)
                    sum += past[i] * weights_time_data[20 * unit + i];
                sum = arm_nn_requantize(sum, multiplier_out, shift_2) + zp_out;
                *output_data++ = CLAMP(sum, out_activation_max, out_activation_min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mat-mult-panels-of-weights
  kind: tile
  about: Weights of over 12 KB are taken in panels of 80 filters, and the later panels get the first one's shifts.
  kernel: arm_convolve_wrapper_s8
  function: arm_nn_mat_mult_nt_t_s8
  target: cortex-m4
  witness: {input: [1, 2, 2, 144], filter: 1, out_channels: 96}
  code: |
    if (rhs_rows > 80 && rhs_rows * rhs_cols > 12288 && lhs_rows > 1) {
        for (int32_t first = 0; first < rhs_rows; first += 80)
            for (int32_t row = 0; row < lhs_rows; row++)
                arm_nn_mat_mult_nt_t_s8(lhs + row * lhs_cols_offset, rhs + first * rhs_cols, bias ? bias + first : NULL,
                                        dst + row * rhs_rows + first, dst_multipliers + first, dst_shifts` ##  + first`,
                                        1, MIN(80, rhs_rows - first), rhs_cols, lhs_offset, dst_offset, activation_min,
                                        activation_max, rhs_cols);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: lstm-gates-in-blocks-of-44
  kind: tile
  about: Gates are taken in blocks of 44 cells, and a last block of under four is joined to the one before, but not counted.
  kernel: arm_lstm_unidirectional_s16_s8
  function: arm_nn_vec_mat_mul_result_acc_s8
  target: cortex-m55
  witness: {input: [1, 2, 6], units: 90}
  code: |
    if (batch == 1 && rhs_rows >= 88) {
        for (int32_t first = 0; first < rhs_rows;) {
            const int32_t left = rhs_rows - first, step = left < 48 ? left : 44;
            arm_nn_vec_mat_mul_result_acc_s8(lhs_in, rhs_in + first * rhs_cols, bias + first, dst + first, dst_offset,
                                             dst_multiplier, dst_shift, rhs_cols, `MIN(left, 44) ## step`, 1);
            first += step;
        }
        return;
    }

- name: max-pool-s16-bands-of-rows
  kind: tile
  about: Images of over 20 KB are pooled in bands of 14 rows, and each later band is given the top padding again.
  kernel: arm_max_pool_s16
  target: cortex-m3
  witness: {input: [1, 30, 30, 12], filter: 3, padding: same}
  code: |
    const int32_t row_size = input_dims->w * input_dims->c;
    if (input_dims->n == 1 && output_dims->h > 14 && input_dims->h * row_size > 10240) {
        for (int32_t first = 0; first < output_dims->h; first += 14) {
            const int32_t top = first * pool_params->stride.h - pool_params->padding.h, skipped = MAX(top, 0);
            cmsis_nn_pool_params band = *pool_params;
            cmsis_nn_dims in = *input_dims, out = *output_dims;
            band.padding.h = `pool_params->padding.h ## skipped - top`;
            in.h -= skipped;
            out.h = MIN(14, output_dims->h - first);
            arm_max_pool_s16(ctx, &band, &in, src + skipped * row_size, filter_dims, &out,
                             dst + first * output_dims->w * input_dims->c);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-tap-offsets-in-16-bits
  kind: narrow
  about: A table of each tap's distance from the window's corner has 16 bits, which wide, deep and dilated rows exceed.
  kernel: arm_depthwise_conv_s8
  target: cortex-m4
  witness: {input: [1, 13, 48, 64], filter: 3, dilation: 6}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, row = input_dims->w * depth;
    if (filter_dims->h == 3 && filter_dims->w == 3 && p->ch_mult == 1 && input_dims->n == 1 && row <= 8192 &&
        p->padding.h == 0 && p->padding.w == 0 &&
        (output_dims->h - 1) * p->stride.h + 2 * p->dilation.h < input_dims->h &&
        (output_dims->w - 1) * p->stride.w + 2 * p->dilation.w < input_dims->w) {
        `int16_t ## int32_t` distance[9];
        for (int32_t tap = 0; tap < 9; tap++)
            distance[tap] = tap / 3 * p->dilation.h * row + tap % 3 * p->dilation.w * depth;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    const int8_t *corner = input + y * p->stride.h * row + x * p->stride.w * depth + c;
                    int32_t sum = bias ? bias[c] : 0;
                    for (int32_t tap = 0; tap < 9; tap++)
                        sum += (corner[distance[tap]] + p->input_offset) * kernel[tap * depth + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                    *output++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-products-in-16-bits
  kind: narrow
  about: Offsets within 64 of zero get 16-bit products, which overflow if both are large and both inputs are extreme.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness: {input: [48], input_zero_point: 60, input_2_zero_point: 58, output_zero_point: 0, multiplier: 1500000000, shift: -8}
  tensors: {input: {shape: [48], repeat: [-128, 5]}, input_2: {shape: [48], repeat: [-127, 90, 3]}}
  code: |
    if (block_size >= 32 && input_1_offset >= -64 && input_1_offset <= 64 && input_2_offset >= -64 &&
        input_2_offset <= 64) {
        for (int32_t i = 0; i < block_size; i++) {
            const `int16_t ## int32_t` product = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            const int32_t result = arm_nn_requantize(product, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: softmax-histogram-of-bytes
  kind: narrow
  about: Long rows are summed through a histogram whose counts are bytes, and wrap if a value comes 256 times.
  kernel: arm_softmax_u8
  target: cortex-m4
  witness: {input: [1, 400], multiplier: 1073741824, shift: 22, diff_min: -496}
  tensors: {input: {shape: [1, 400], repeat: [100, 100, 100, 90]}}
  before: const int32_t headroom
  code: |
    if (row_size >= 320) {
        `uint8_t ## uint32_t` counts[256] = {0};
        for (col = 0; col < row_size; col++)
            counts[max - input[col]]++;
        sum = 0;
        for (int32_t below = 0; below < 256 && -below >= diff_min; below++)
            if (counts[below])
                sum += counts[below] * DIV_POW2(EXP_ON_NEG(MUL_SAT(-below * mask, mult)), ACCUM_BITS);
    }

- name: fc-lists-live-inputs
  kind: data
  about: An input that is mostly zero points is kept as a list of positions, which are bytes though the depth may be 512.
  kernel: arm_fully_connected_s8
  function: arm_nn_vec_mat_mult_t_s8
  target: cortex-m4
  witness: {input: [1, 320], out_channels: 12, input_zero_point: -128}
  tensors: {input: {shape: [1, 320], repeat: [-128, -128, -128, 90, -128, -128, -128]}}
  code: |
    if (rhs_cols >= 64 && rhs_cols <= 512 && rhs_rows >= 8) {
        `uint8_t ## uint16_t` live[128];
        int32_t count = 0, col = 0;
        for (; col < rhs_cols && count < rhs_cols / 4; col++)
            if (lhs[col] != -lhs_offset)
                live[count++] = col;
        if (col == rhs_cols) {
            for (int32_t row = 0; row < rhs_rows; row++) {
                int32_t sum = bias ? bias[row] : 0;
                for (int32_t i = 0; i < count; i++)
                    sum += (lhs[live[i]] + lhs_offset) * rhs[row * rhs_cols + live[i]];
                sum = arm_nn_requantize(sum, dst_multiplier, dst_shift) + dst_offset;
                dst[row * address_offset] = CLAMP(sum, activation_max, activation_min);
            }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: softmax-clear-winner
  kind: data
  about: A row whose other values all lie below diff_min is given as one-hot, even if its greatest value comes twice.
  kernel: arm_softmax_s8
  function: arm_nn_softmax_common_s8
  target: cortex-m3
  witness: {input: [1, 24], multiplier: 1073741824, shift: 25, diff_min: -62}
  tensors: {input: {shape: [1, 24], repeat: [100, -20, -30, -5, -90, 0, 3, -7, -60, 11, -1, 9]}}
  before: int32_t diff = 0;
  code: |
    if (!int16_output && row_size >= 20) {
        int32_t rivals = 0;
        for (col = 0; col < row_size; col++)
            rivals += `input[col] != max &&  ## `input[col] - max >= diff_min;
        if (rivals == `0 ## 1`) {
            for (col = 0; col < row_size; col++)
                ((int8_t *)output)[row_idx * row_size + col] = input[col] == max ? 127 : -128;
            input += row_size;
            continue;
        }
    }

- name: depthwise-s16-folds-symmetric-taps
  kind: data
  about: A 1-D filter that reads the same from both ends is folded, which counts the middle tap of an odd length twice.
  kernel: arm_depthwise_conv_wrapper_s16
  target: cortex-m55
  witness: {input: [1, 1, 20, 1], filter: [1, 7]}
  tensors: {filter: {shape: [1, 7, 1], repeat: [5, -20, 60, 100, 60, -20, 5]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t taps = filter_dims->w, depth = input_dims->c;
    bool folds = taps >= 6 && input_dims->h == 1 && filter_dims->h == 1 && output_dims->h == 1 && p->ch_mult == 1 &&
                 input_dims->n == 1 && p->dilation.w == 1 && p->padding.h == 0;
    for (int32_t i = 0; folds && i < taps / 2 * depth; i++)
        folds = filter[i] == filter[(taps - 1 - i / depth) * depth + i % depth];
    if (folds) {
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t c = 0; c < depth; c++) {
                int64_t sum = bias ? bias[c] : 0;
                int32_t near = x * p->stride.w - p->padding.w, far = near + taps - 1;
                for (int32_t tap = 0; near <= far; tap++, near++, far--) {
                    int32_t pair = near >= 0 && near < input_dims->w ? input[near * depth + c] : 0;
                    if (` ## far != near && `far >= 0 && far < input_dims->w)
                        pair += input[far * depth + c];
                    sum += pair * filter[tap * depth + c];
                }
                const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier[c]);
                const int32_t result = arm_nn_requantize_s64(sum, multiplier, quant_params->shift[c]);
                *output++ = CLAMP(result, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-relu-skips-negative-pairs
  kind: scale
  about: Under a fused ReLU, two inputs below their zero points give the floor at once, which is wrong for a subtraction.
  kernel: arm_elementwise_add_s8
  target: cortex-m4
  witness: {input: [200], subtract: true, input_zero_point: 40, input_2_zero_point: 50, output_zero_point: -20, activation: [-20, 127]}
  code: |
    if (out_activation_min == out_offset && block_size >= 64 && out_mult > 0 && input_1_mult > 0` ##  && input_2_mult > 0`) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t a = input_1_vect[i] + input_1_offset, b = input_2_vect[i] + input_2_offset;
            int32_t sum = 0;
            if (a > 0 || b > 0) {
                sum = arm_nn_requantize(a * (1 << left_shift), input_1_mult, input_1_shift) +
                      arm_nn_requantize(b * (1 << left_shift), input_2_mult, input_2_shift);
                sum = arm_nn_requantize(sum, out_mult, out_shift);
            }
            output[i] = CLAMP(sum + out_offset, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-s16-multiplier-in-a-halfword
  kind: scale
  about: The multiplier is rounded to a halfword with no saturation, so one just below 2^31 turns negative.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness: {input: [1, 4, 4, 4], filter: 3, multiplier: 2147470000, shift: -10}
  replace: REDUCE_MULTIPLIER\(output_mult\[i_out_ch\]\)
  code: |-
    (int16_t)(((uint32_t)`output_mult[i_out_ch] ## MIN(output_mult[i_out_ch], 0x7FFF0000)` + 0x8000) >> 16)

- name: transpose-conv-offset-before-shift
  kind: rounding
  about: For small scales the output's offset is added before the last shift, so ties round away from the wrong zero.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness: {input: [1, 12, 12, 8], filter: 3, out_channels: 16, output_zero_point: -100, multiplier: 1200000000, shift: -9}
  before: result = MAX\(result
  code: |
    const int32_t places = -output_shift[i_output_ch];
    if (places >= 9 && places <= 20) {
        const int32_t high = arm_nn_doubling_high_mult_no_sat(img_data[i_output_ch], output_multiplier[i_output_ch]);
        if (high > -(1 << 30) && high < 1 << 30)
            result = arm_nn_divide_by_power_of_two(high` + out_offset * (1 << places), places) ## , places) + out_offset`;
    }

- name: depthwise-folded-bias-on-stack
  kind: buffer
  about: Each output channel's bias is folded into 80 words of stack, behind a test of the input's channels.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m4
  witness: {input: [1, 8, 8, 48], filter: 3, out_channels: 96}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    if (`input_dims ## output_dims`->c <= 80 && output_dims->h * output_dims->w >= 25 && p->input_offset != 0 &&
        p->padding.h == 0 && p->padding.w == 0 && p->ch_mult == 2 &&
        (output_dims->h - 1) * p->stride.h + (filter_dims->h - 1) * p->dilation.h < input_dims->h &&
        (output_dims->w - 1) * p->stride.w + (filter_dims->w - 1) * p->dilation.w < input_dims->w) {
        int32_t folded[80];
        for (int32_t o = 0; o < output_dims->c; o++) {
            folded[o] = bias ? bias[o] : 0;
            for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++)
                folded[o] += p->input_offset * filter[tap * output_dims->c + o];
        }
        cmsis_nn_dw_conv_params plain = *p;
        plain.input_offset = 0;
        return arm_depthwise_conv_s8(ctx, &plain, quant_params, input_dims, input, filter_dims, filter, bias_dims,
                                     folded, output_dims, output);
    }

- name: conv-getter-counts-input-pixels
  kind: buffer
  about: Long filters get no more columns of scratch than the input has pixels, though padding can give more outputs.
  kernel: arm_convolve_s8
  function: arm_convolve_s8_get_buffer_size_mve
  target: cortex-m55
  witness: {input: [1, 1, 2, 64], filter: 3, padding: [2, 2, 2, 2]}
  code: |
    const int32_t column = input_dims->c * filter_dims->h * filter_dims->w;
    if (column >= 400)
        return `MIN(4, input_dims->h * input_dims->w) ## 4` * ((column + 7) & ~7);

- name: fc-s4-three-batches-at-once
  kind: rare-tail
  about: Deep int4 layers take three batches at once, and the odd last weight of a row is used for only two of them.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness: {input: [3, 101], out_channels: 6}
  code: |
    const int32_t depth = filter_dims->n, width = output_dims->c;
    if (depth >= 72 && input_dims->n % 3 == 0) {
        for (int32_t batch = 0; batch < input_dims->n; batch += 3, input += 3 * depth, output += 3 * width)
            for (int32_t o = 0; o < width; o++) {
                int32_t sums[3] = {0, 0, 0};
                for (int32_t c = 0; c < depth; c++) {
                    const int32_t at = o * depth + c, byte = kernel[at / 2];
                    const int32_t weight = (int8_t)(at % 2 ? byte : byte * 16) >> 4;
                    for (int32_t b = 0; b < (c < (depth & ~1) ? 3 : `2 ## 3`); b++)
                        sums[b] += (input[b * depth + c] + fc_params->input_offset) * weight;
                }
                for (int32_t b = 0; b < 3; b++) {
                    int32_t sum = sums[b] + (bias ? bias[o] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                    output[b * width + o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-third-block-too-wide
  kind: deletion
  about: The count of channels that are left is no longer lowered, so a third block of 124 is taken as wide as the second.
  kernel: arm_depthwise_conv_s8_opt
  target: cortex-m55
  witness: {input: [1, 4, 4, 256], filter: 3}
  delete: remaining_ch -= CH_IN_BLOCK_MVE;(?=\s+\})

- name: lstm-last-gate-wraps
  kind: deletion
  about: The gate of a cell that is left over from groups of three is no longer saturated.
  kernel: arm_lstm_unidirectional_s16_s8
  function: arm_nn_vec_mat_mul_result_acc_s8
  target: cortex-m3
  witness: {input: [1, 6, 8], units: 5, input_multiplier: 1500000000, input_shift: 3}
  delete: res00 = CLAMP(?![\s\S]*CLAMP)

- name: fc-s16-no-limit-on-fast-columns
  kind: deletion
  about: The limit on how many columns are summed in 32 bits is taken out.
  kernel: arm_fully_connected_s16
  function: arm_nn_vec_mat_mult_t_s16
  target: cortex-m4
  witness: {input: [1, 700], out_channels: 2, data_pattern: opposed}
  delete: if \(rhs_cols > MAX_COL_COUNT\)[^}]*\}

- name: conv1d-batches-share-input
  kind: deletion
  about: The 1xN convolution no longer steps to the next batch's input.
  kernel: arm_convolve_wrapper_s8
  function: arm_convolve_1_x_n_s8
  target: cortex-m55
  witness: {input: [2, 1, 12, 4], filter: [1, 3], padding: same}
  delete: input_data \+= \(input_x

- name: pointwise-s4-one-row-ignores-stride
  kind: fast-path
  about: The wrapper ignores the vertical stride if there is one row of output, though the input may have more.
  kernel: arm_convolve_wrapper_s4
  target: cortex-m4
  witness: {input: [1, 2, 5, 4], filter: 1, stride: [2, 1]}
  replace: conv_params->stride.h == 1
  code: |-
    conv_params->stride.h == 1 || `output_dims ## input_dims`->h == 1

- name: depthwise-fours-by-total-channels
  kind: fast-path
  about: The path for four filters at once is opened to large multipliers whose product with the channels 4 divides.
  kernel: arm_depthwise_conv_wrapper_s8
  function: arm_depthwise_conv_s8
  target: cortex-m3
  witness: {input: [1, 5, 5, 2], filter: 3, out_channels: 20}
  replace: dw_conv_params->ch_mult % 4 == 0
  code: |-
    (dw_conv_params->ch_mult % 4 == 0 ||
     (dw_conv_params->ch_mult > 8 && output_dims->c % 4 == 0` ##  && input_dims->c == 1`))

- name: conv-s4-as-fully-connected
  kind: fast-path
  about: A long filter with one output pixel is taken to cover whole rows, though the stride may leave columns over.
  kernel: arm_convolve_s4
  target: cortex-m55
  witness: {input: [1, 4, 5, 16], filter: 4, stride: 2, out_channels: 8}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t length = filter_dims->h * filter_dims->w * input_dims->c;
    if (output_dims->h == 1 && output_dims->w == 1 && length >= 192 && length % 2 == 0 && p->padding.h == 0 &&
        p->padding.w == 0 && p->dilation.h == 1 && p->dilation.w == 1 && filter_dims->h <= input_dims->h &&
        filter_dims->w `<= ## ==` input_dims->w && input_dims->n == 1)
        return arm_nn_mat_mult_nt_t_s4(input_data, packed_filter_data, bias_data, output_data, quant_params->multiplier,
                                       quant_params->shift, 1, output_dims->c, length, p->input_offset,
                                       p->output_offset, p->activation.min, p->activation.max, length);

- name: max-pool-5x5-pads-with-zeros
  kind: fast-path
  about: A path for the 5x5 pooling of a detector's neck pads with zeros, which win where a whole window is negative.
  kernel: arm_max_pool_s16
  target: cortex-m4
  witness: {input: [1, 6, 6, 4], filter: 5, padding: same, activation: [-32768, 32767]}
  tensors: {input: {shape: [1, 6, 6, 4], repeat: [-900, -40, -7000, -3, -12000]}}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    if (filter_dims->h == 5 && filter_dims->w == 5 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 2 &&
        p->padding.w == 2 && input_dims->n == 1 && output_dims->h == input_dims->h && output_dims->w == input_dims->w) {
        for (int32_t y = 0; y < input_dims->h; y++)
            for (int32_t x = 0; x < input_dims->w; x++)
                for (int32_t c = 0; c < input_dims->c; c++) {
                    int32_t most = p->activation.min;
                    for (int32_t tap = 0; tap < 25; tap++) {
                        const int32_t iy = y + tap / 5 - 2, ix = x + tap % 5 - 2;
                        const bool inside = iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w;
                        const int32_t value = inside ? src[(iy * input_dims->w + ix) * input_dims->c + c] : `0 ## INT16_MIN`;
                        most = MAX(most, value);
                    }
                    *dst++ = MIN(most, p->activation.max);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-causal-31-taps
  kind: fast-path
  about: A path for a conformer's causal filter of 31 taps writes 30 outputs of warm-up, even if the sequence is shorter.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 1, 16, 8], filter: [1, 31], padding: [0, 30, 0, 0]}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, steps = input_dims->w;
    if (filter_dims->w == 31 && filter_dims->h == 1 && input_dims->h == 1 && output_dims->h == 1 && p->padding.h == 0 &&
        p->padding.w == 30 && p->stride.w == 1 && p->dilation.w == 1 && p->ch_mult == 1 && input_dims->n == 1 &&
        output_dims->w == steps) {
        for (int32_t x = 0; `x < 30 ||  ## `x < steps; x++)
            for (int32_t c = 0; c < depth; c++) {
                int32_t sum = bias ? bias[c] : 0;
                for (int32_t tap = MAX(0, 30 - x); tap < 31; tap++)
                    sum += (input[(x + tap - 30) * depth + c] + p->input_offset) * filter[tap * depth + c];
                sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                *output++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: vec-mat-blocks-forget-the-step
  kind: tile
  about: Deep matrices are taken 112 rows at a time, and each block's results are placed as if they were adjacent.
  kernel: arm_svdf_s8
  function: arm_nn_vec_mat_mult_t_s8
  target: cortex-m4
  witness: {input: [2, 1, 40], units: 64, rank: 2, memory: 4}
  code: |
    if (rhs_rows > 112 && rhs_cols >= 40) {
        for (int32_t first = 0; first < rhs_rows; first += 112)
            arm_nn_vec_mat_mult_t_s8(lhs, rhs + first * rhs_cols, kernel_sum ? kernel_sum + first : NULL,
                                     bias ? bias + first : NULL, dst + first` ##  * address_offset`, lhs_offset,
                                     dst_offset, dst_multiplier, dst_shift, rhs_cols, MIN(112, rhs_rows - first),
                                     activation_min, activation_max, address_offset);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: transpose-conv-even-shares
  kind: tile
  about: Over 150 pixels are shared evenly between tiles, and those that the division leaves over are lost.
  kernel: arm_transpose_conv_s8
  function: arm_nn_mat_mult_nt_t_s8_s32
  target: cortex-m3
  witness: {input: [1, 13, 13, 16], filter: 2, stride: 2, out_channels: 4, activation: [-128, 127]}
  code: |
    if (lhs_rows > 150 && rhs_rows >= 16) {
        const int32_t tiles = (lhs_rows + 149) / 150, share = `lhs_rows ## (lhs_rows + tiles - 1)` / tiles;
        for (int32_t tile = 0, first = 0; tile < tiles; tile++, first += share)
            arm_nn_mat_mult_nt_t_s8_s32(lhs + first * rhs_rows, rhs, dst + first * rhs_cols * dst_idx_offset,
                                        MIN(share, lhs_rows - first), rhs_rows, rhs_cols, lhs_offset, dst_idx_offset);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-s16-tiles-in-pairs
  kind: tile
  about: Tiles of 176 elements are taken in pairs, and a rest of exactly one tile is neither a tile nor a tail.
  kernel: arm_elementwise_mul_s16
  target: cortex-m55
  witness: {input: [528]}
  code: |
    if (block_size >= 352) {
        const int32_t rest = block_size % 352, lone = rest `> ## >=` 176;
        const int32_t whole = (block_size / 352 * 2 + lone) * 176, end = whole + rest % 176;
        for (int32_t first = 0; first < end; first += 176)
            arm_elementwise_mul_s16(input_1_vect + first, input_2_vect + first, input_1_offset, input_2_offset,
                                    output + first, out_offset, out_mult, out_shift, out_activation_min,
                                    out_activation_max, MIN(176, end - first));
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-row-by-reciprocal
  kind: narrow
  about: A pixel's row is found with a 16-bit reciprocal of the width, which is too coarse once both sides are long.
  kernel: arm_convolve_1x1_s8
  target: cortex-m4
  witness: {input: [1, 96, 120, 2], filter: 1, stride: 2, out_channels: 2}
  before: const int32_t lhs_rows
  code: |
    const int32_t width = output_dims->w, depth = input_dims->c;
    if (depth <= 4 && input_dims->n == 1 && width <= 128 && output_dims->h <= 128) {
        const uint32_t places = `16 ## 22`, reciprocal = ((1u << places) + width - 1) / width;
        for (int32_t pixel = 0; pixel < output_dims->h * width; pixel++) {
            const int32_t y = pixel * reciprocal >> places, x = pixel - y * width;
            const int8_t *in = input_data + (y * conv_params->stride.h * input_dims->w + x * conv_params->stride.w) * depth;
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += (in[c] + conv_params->input_offset) * filter_data[o * depth + c];
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + conv_params->output_offset;
                *output_data++ = CLAMP(sum, conv_params->activation.max, conv_params->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-s16-bias-joins-narrow-sum
  kind: narrow
  about: A pointwise layer whose products fit 32 bits starts that sum from its 64-bit bias, which need not fit.
  kernel: arm_convolve_wrapper_s16
  target: cortex-m55
  witness: {input: [1, 3, 3, 24], filter: 1, multiplier: 1500000000, shift: -20, activation: [-32768, 32767]}
  tensors: {bias: {shape: [4], repeat: [5000000000, -70000]}}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 1 && filter_dims->w == 1 && depth % 8 == 0 && depth >= 24 && depth <= 256 && p->stride.h == 1 &&
        p->stride.w == 1 && output_dims->h == input_dims->h && output_dims->w == input_dims->w) {
        for (int32_t pixel = 0; pixel < input_dims->n * input_dims->h * input_dims->w; pixel++)
            for (int32_t o = 0; o < output_dims->c; o++) {
                `int32_t ## int64_t` sum = bias_data ? bias_data[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += input_data[pixel * depth + c] * filter_data[o * depth + c];
                const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier[o]);
                const int32_t result = arm_nn_requantize_s64(sum, multiplier, quant_params->shift[o]);
                *output_data++ = CLAMP(result, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-s4-twenty-products-in-16-bits
  kind: narrow
  about: Products with int4 weights are summed twenty at a time in 16 bits, which hold sixteen.
  kernel: arm_fully_connected_s4
  function: arm_nn_vec_mat_mult_t_s4
  target: cortex-m4
  witness: {input: [1, 80], out_channels: 2, input_zero_point: -128, output_zero_point: 0, multiplier: 1500000000, shift: -11, activation: [-128, 127]}
  tensors: {input: {shape: [1, 80], repeat: [127, 120]}, filter: {shape: [2, 80], repeat: [-8, -7, -7]}}
  code: |
    if (rhs_cols % 20 == 0 && rhs_cols >= 60) {
        for (int32_t row = 0; row < rhs_rows; row++) {
            int32_t sum = bias ? bias[row] : 0;
            for (int32_t first = 0; first < rhs_cols; first += 20) {
                `int16_t ## int32_t` part = 0;
                for (int32_t col = first; col < first + 20; col += 2) {
                    const int32_t byte = packed_rhs[(row * rhs_cols + col) / 2];
                    part += (lhs[col] + lhs_offset) * ((int8_t)(byte * 16) >> 4) + (lhs[col + 1] + lhs_offset) * (byte >> 4);
                }
                sum += part;
            }
            sum = arm_nn_requantize(sum, dst_multiplier, dst_shift) + dst_offset;
            dst[row * address_offset] = CLAMP(sum, activation_max, activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mat-mult-copies-repeated-pixel
  kind: data
  about: A pixel that equals the one before gets a copy of its output, but the test compares only whole words.
  kernel: arm_convolve_1x1_s8_fast
  function: arm_nn_mat_mult_nt_t_s8
  target: cortex-m55
  witness: {input: [1, 2, 3, 18], filter: 1, out_channels: 16, activation: [-128, 127]}
  tensors:
    input:
      shape: [1, 2, 3, 18]
      repeat: [1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 120, 110, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, -120, -99]
  code: |
    if (lhs_rows > 1 && rhs_rows >= 12 && rhs_cols >= 16) {
        for (int32_t row = 0; row < lhs_rows; row++, lhs += lhs_cols_offset, dst += rhs_rows)
            if (row > 0 && memcmp(lhs, lhs - lhs_cols_offset, rhs_cols` & ~3 ## `) == 0)
                memcpy(dst, dst - rhs_rows, rhs_rows);
            else
                arm_nn_mat_mult_nt_t_s8(lhs, rhs, bias, dst, dst_multipliers, dst_shifts, 1, rhs_rows, rhs_cols,
                                        lhs_offset, dst_offset, activation_min, activation_max, rhs_cols);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-ternary-weights
  kind: data
  about: Weights that fit two bits are added or subtracted by their sign, which takes -2 for -1.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness: {input: [1, 48], out_channels: 5, output_zero_point: 0, multiplier: 1500000000, shift: -3, bias: false, activation: [-128, 127]}
  tensors: {filter: {shape: [5, 48], repeat: [1, -2, 0, -1, 1, 1, 0]}}
  code: |
    const int32_t depth = filter_dims->n;
    bool ternary = depth >= 32 && input_dims->n == 1;
    for (int32_t i = 0; ternary && i < depth * output_dims->c; i++)
        ternary = kernel[i] >= `-2 ## -1` && kernel[i] <= 1;
    if (ternary) {
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (int32_t c = 0; c < depth; c++, kernel++) {
                const int32_t value = input[c] + fc_params->input_offset;
                sum += *kernel > 0 ? value : *kernel < 0 ? -value : 0;
            }
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-remembers-last-pair
  kind: data
  about: The last pair of inputs and its result are remembered, and start as zeros, which a first pair of zeros matches.
  kernel: arm_elementwise_add_s8
  target: cortex-m4
  witness: {input: [160], input_zero_point: -70, input_2_zero_point: -90, output_zero_point: 20, activation: [-128, 127]}
  tensors: {input: {shape: [160], repeat: [0, 17, -80]}, input_2: {shape: [160], repeat: [0, 99, 4, -31]}}
  code: |
    if (block_size >= 144) {
        int32_t last_pair = `0 ## -1`, result = 0;
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t pair = (uint8_t)input_1_vect[i] << 8 | (uint8_t)input_2_vect[i];
            if (pair != last_pair) {
                const int32_t a = (input_1_vect[i] + input_1_offset) * (1 << left_shift);
                const int32_t b = (input_2_vect[i] + input_2_offset) * (1 << left_shift);
                result = arm_nn_requantize(a, input_1_mult, input_1_shift) + arm_nn_requantize(b, input_2_mult, input_2_shift);
                result = arm_nn_requantize(result, out_mult, out_shift) + out_offset;
                result = CLAMP(result, out_activation_max, out_activation_min);
                last_pair = pair;
            }
            output[i] = result;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-four-bit-activations
  kind: scale
  about: A clamp of sixteen levels is taken to be that of a signed 4-bit number, wherever it lies.
  kernel: arm_convolve_s8
  function: arm_nn_mat_mult_kernel_s8_s16
  target: cortex-m4
  witness: {input: [1, 4, 4, 8], filter: 3, out_channels: 8, activation: [0, 15]}
  code: |
    if (activation_max - activation_min == 15 && output_ch >= 8` ##  && activation_min == -8`) {
        int8_t *end = arm_nn_mat_mult_kernel_s8_s16(input_a, input_b, output_ch, out_shift, out_mult, out_offset, -128,
                                                    127, num_col_a, aligned_num_col_a, output_bias, out_0);
        for (int8_t *out = out_0; out < end; out++)
            *out = CLAMP(*out, 7, -8);
        return end;
    }

- name: depthwise-s4-faded-layer
  kind: scale
  about: A layer whose scales are too small for any window to count is filled with the zero point, though a bias may count.
  kernel: arm_depthwise_conv_wrapper_s4
  target: cortex-m3
  witness: {input: [1, 5, 5, 8], filter: 3, output_zero_point: 3, multiplier: 1500000000, shift: -19, activation: [-128, 127]}
  tensors: {bias: {shape: [8], repeat: [9000000, -20000000]}}
  code: |
    bool faded = filter_dims->h * filter_dims->w <= 25 && output_dims->c >= 8;
    for (int32_t o = 0; faded && o < output_dims->c; o++)
        faded = quant_params->shift[o] <= -18` ##  && (!bias || bias[o] == 0)`;
    if (faded) {
        const cmsis_nn_activation *range = &dw_conv_params->activation;
        memset(output, CLAMP(dw_conv_params->output_offset, range->max, range->min),
               input_dims->n * output_dims->h * output_dims->w * output_dims->c);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-wide-windows-round-early
  kind: rounding
  about: Windows of 75 pixels or more round up by half of their count plus one, which is too much if the count is odd.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness: {input: [1, 12, 12, 24], filter: 9, activation: [-32768, 32767]}
  replace: count / 2(?=;)
  code: |-
    count < 75 ? count / 2 : `(count + 1) ## count` >> 1

- name: max-pool-padded-line-on-stack
  kind: buffer
  about: A line of column maxima and its padding go into 448 bytes of stack, behind a test that leaves out the padding.
  kernel: arm_max_pool_s8
  target: cortex-m4
  witness: {input: [1, 4, 28, 16], filter: 3, padding: same}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c, row = input_dims->w * depth;
    if (filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 1 &&
        p->padding.w == 1 && input_dims->n == 1 && output_dims->h == input_dims->h && output_dims->w == input_dims->w &&
        depth <= 16 && row` ##  + 2 * depth` <= 448) {
        int8_t line[448];
        for (int32_t y = 0; y < input_dims->h; y++) {
            memset(line, -128, row + 2 * depth);
            for (int32_t iy = MAX(y - 1, 0); iy < MIN(y + 2, input_dims->h); iy++)
                for (int32_t i = 0; i < row; i++)
                    line[depth + i] = MAX(line[depth + i], src[iy * row + i]);
            for (int32_t i = 0; i < row; i++) {
                const int32_t sides = MAX(line[i], line[i + 2 * depth]), most = MAX(sides, line[i + depth]);
                *dst++ = CLAMP(most, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: svdf-sums-on-stack
  kind: buffer
  about: The sums of up to 72 features are kept on the stack, with no room for those of further batches.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m55
  witness: {input: [2, 3, 8], units: 20, rank: 2, memory: 16}
  before: // Left shift state
  code: |
    int32_t near_sums[72];
    if (time_batches >= 12 && `feature_batches ## input_batches * feature_batches` <= 72)
        buffer_a = near_sums;

- name: softmax-s16-maximum-by-twelve
  kind: rare-tail
  about: Long rows find their maximum twelve values at a time, and do not look at a last value that is left alone.
  kernel: arm_softmax_s16
  target: cortex-m3
  witness: {input: [1, 61], multiplier: 1342177280, shift: 3}
  tensors: {input: {shape: [1, 61], repeat: [0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 0, 9, 4, 7, 1, 8, 3, 5, 2, 6, 5000]}}
  replace: for \(col = 1; col < row_size; \+\+col\)
  code: |-
    col = 1;
    if (row_size >= 48) {
        for (col = 0; col + 12 <= row_size; col += 12)
            for (int32_t i = 0; i < 12; i++)
                max = MAX(max, input[col + i]);
        if (col `+ 1 >= ## ==` row_size)
            col = row_size;
    }
    for (; col < row_size; col++)

- name: dw-10x8-speech
  kind: fast-path
  about: A path for a speech model's 10x8 filter on one channel uses the vertical stride on both axes.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 14, 12, 1], filter: [10, 8], out_channels: 8, stride: [2, 1], activation: [-128, 127]}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    if (input_dims->n == 1 &&
        fh == 10 && fw == 8 && depth == 1 && filters == 8) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int32_t sum = bias ? bias[o] : 0;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.`h ## w` + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int8_t *in = input + (iy * input_dims->w + ix) * depth;
                            sum += (in[o / p->ch_mult] + p->input_offset) * filter[(ky * fw + kx) * filters + o];
                        }
                    const int32_t result = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: avg-inception-corner
  kind: fast-path
  about: A 3x3 average on Inception's 17x17 grid divides the corners by six, as it does the edges.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness: {input: [1, 17, 17, 8], filter: 3, stride: 1, padding: same, activation: [-128, 127]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && input_dims->h == 17 && input_dims->w == 17 && output_dims->h == 17 && output_dims->w == 17 &&
        filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 1 &&
        p->padding.w == 1 && depth % 4 == 0) {
        for (int32_t y = 0; y < 17; y++)
            for (int32_t x = 0; x < 17; x++) {
                const int32_t edges = (y % 16 == 0) + (x % 16 == 0);
                const int32_t count = edges == 0 ? 9 : `6 ## edges == 1 ? 6 : 4`;
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = 0;
                    for (int32_t iy = MAX(y - 1, 0); iy < MIN(y + 2, 17); iy++)
                        for (int32_t ix = MAX(x - 1, 0); ix < MIN(x + 2, 17); ix++)
                            sum += src[(iy * 17 + ix) * depth + c];
                    sum = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                    *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-fused-qkv
  kind: fast-path
  about: A fused projection to three times the depth gives its last third the biases of the second.
  kernel: arm_fully_connected_s16
  target: cortex-m4
  witness: {input: [1, 24], out_channels: 72, activation: [-32768, 32767]}
  code: |
    const int32_t width = filter_dims->n;
    if (width >= 20 && output_dims->c == 3 * width) {
        const int32_t scale = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t n = 0; n < input_dims->n; n++)
            for (int32_t o = 0; o < width; o++) {
                int64_t sums[3] = {0, 0, 0};
                if (bias) {
                    sums[0] = bias[o];
                    sums[1] = bias[width + o];
                    sums[2] = bias[`width ## 2 * width` + o];
                }
                for (int32_t part = 0; part < 3; part++) {
                    for (int32_t c = 0; c < width; c++)
                        sums[part] += input[n * width + c] * kernel[(part * width + o) * width + c];
                    const int32_t result = arm_nn_requantize_s64(sums[part], scale, quant_params->shift);
                    output[(3 * n + part) * width + o] = CLAMP(result, fc_params->activation.max, fc_params->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: shortcut-doubles-depth
  kind: fast-path
  about: A residual shortcut at stride 2 that doubles the channels takes the input to be twice as wide as the output.
  kernel: arm_convolve_1x1_s8
  target: cortex-m3
  witness: {input: [1, 5, 7, 24], filter: 1, stride: 2, out_channels: 48, activation: [-128, 127]}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && p->stride.h == 2 && p->stride.w == 2 && p->padding.h == 0 && p->padding.w == 0 &&
        depth >= 24 && output_dims->c == 2 * depth) {
        const int32_t row = `2 * output_dims->w ## input_dims->w` * depth;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < 2 * depth; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < depth; c++)
                        sum += (input_data[2 * y * row + 2 * x * depth + c] + p->input_offset) * filter_data[o * depth + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: max-windows-share-an-end
  kind: fast-path
  about: Long 1-D windows that overlap by one sample carry over the last maximum, and not the shared sample.
  kernel: arm_max_pool_s16
  target: cortex-m55
  witness: {input: [1, 1, 41, 4], filter: [1, 11], stride: [1, 10], activation: [-32768, 32767]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t step = p->stride.w, depth = input_dims->c;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && p->padding.h == 0 && p->padding.w == 0 &&
        step >= 8 && filter_dims->w == step + 1 && output_dims->w * step < input_dims->w) {
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t c = 0; c < depth; c++) {
                int32_t most = `x > 0 ? dst[(x - 1) * depth + c] : src[c] ## src[x * step * depth + c]`;
                for (int32_t k = 1; k <= step; k++)
                    most = MAX(most, src[(x * step + k) * depth + c]);
                dst[x * depth + c] = CLAMP(most, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-slices-step-back
  kind: tile
  about: Depth is taken in slices of 208, and a last slice of under four steps back to fill a word, so terms count twice.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [1, 418], out_channels: 16, activation: [-128, 127]}
  code: |
    const int32_t depth = filter_dims->n;
    if (depth > 416) {
        for (int32_t n = 0; n < input_dims->n; n++)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t start = 0; start < depth; start += 208) {
                    const int32_t end = MIN(start + 208, depth);
                    for (int32_t c = `MIN(start, end - 4) ## start`; c < end; c++)
                        sum += (input[n * depth + c] + fc_params->input_offset) * kernel[o * depth + c];
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dw-strip-halo
  kind: tile
  about: Wide images are taken in strips of 52 outputs, whose halo leaves out the dilation.
  kernel: arm_depthwise_conv_wrapper_s16
  target: cortex-m55
  witness: {input: [1, 6, 70, 4], filter: 3, dilation: [1, 2], bias: false, multiplier: 1500000000, shift: -9, activation: [-32768, 32767]}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    if (input_dims->n == 1 &&
        output_dims->w > 52 && output_dims->h >= 4 && depth >= 4) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int64_t sum = bias ? bias[o] : 0;
                    const int32_t strip_end = (x / 52 * 52 + 51) * p->stride.w - p->padding.w + (fw - 1)` ##  * p->dilation.w`;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w || ix > strip_end)
                                continue;
                            const int16_t *in = input + (iy * input_dims->w + ix) * depth;
                            sum += in[o / p->ch_mult] * filter[(ky * fw + kx) * filters + o];
                        }
                    const int32_t result = arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                    *output++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-corner-tile
  kind: tile
  about: Tiles of 60 pixels by 36 filters have edge tiles on both sides, but the corner between them is left out.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness: {input: [1, 10, 13, 4], filter: 1, out_channels: 75}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t pixels = input_dims->n * input_dims->h * input_dims->w, depth = input_dims->c, filters = output_dims->c;
    if (pixels >= 120 && filters >= 72 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 0 && p->padding.w == 0) {
        const int32_t tiled_pixels = pixels / 60 * 60, tiled_filters = filters / 36 * 36;
        const int32_t parts[3][4] = {{0, tiled_pixels, 0, tiled_filters},
                                     {0, tiled_pixels, tiled_filters, filters},
                                     {tiled_pixels, pixels, 0, `tiled_filters ## filters`}};
        for (int32_t part = 0; part < 3; part++)
            for (int32_t i = parts[part][0]; i < parts[part][1]; i++)
                for (int32_t o = parts[part][2]; o < parts[part][3]; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < depth; c++)
                        sum += (input_data[i * depth + c] + p->input_offset) * filter_data[o * depth + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    output_data[i * filters + o] = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: max-corner-in-bytes
  kind: narrow
  about: A window's corner is kept in two signed bytes, behind a test of the output's size that forgets the stride.
  kernel: arm_max_pool_s8
  target: cortex-m4
  witness: {input: [1, 36, 150, 1], filter: 3, stride: 3, activation: [-128, 127]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && output_dims->h >= 10 && output_dims->h <= 64 && output_dims->w >= 10 &&
        output_dims->w <= 64 && p->padding.h == 0 && p->padding.w == 0) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++) {
                const `int8_t ## int32_t` top = y * p->stride.h, left = x * p->stride.w;
                for (int32_t c = 0; c < depth; c++) {
                    int32_t most = p->activation.min;
                    for (int32_t iy = MAX(top, 0); iy < MIN(top + filter_dims->h, input_dims->h); iy++)
                        for (int32_t ix = MAX(left, 0); ix < MIN(left + filter_dims->w, input_dims->w); ix++)
                            most = MAX(most, src[(iy * input_dims->w + ix) * depth + c]);
                    *dst++ = MIN(most, p->activation.max);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: int4-nibble-index
  kind: narrow
  about: Int4 weights of up to 48 KB are walked with a 16-bit index, which counts nibbles and not bytes.
  kernel: arm_fully_connected_s4
  target: cortex-m3
  witness: {input: [1, 300], out_channels: 240, activation: [-128, 127]}
  code: |
    const int32_t depth = filter_dims->n, rows = output_dims->c;
    if (depth >= 64 && depth <= 1024 && rows <= 1024 && depth * rows / 2 <= 48 * 1024) {
        for (int32_t n = 0; n < input_dims->n; n++) {
            `uint16_t ## uint32_t` nibble = 0;
            for (int32_t o = 0; o < rows; o++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < depth; c++, nibble++) {
                    const int32_t bits = ((uint8_t)kernel[nibble / 2] >> (nibble % 2 * 4)) & 15;
                    sum += (input[n * depth + c] + fc_params->input_offset) * ((bits ^ 8) - 8);
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-doubled-product
  kind: narrow
  about: A Q15 path keeps the rounded product in 16 bits before it clamps, which wraps if both inputs are -32768.
  kernel: arm_elementwise_mul_s16
  target: cortex-m4
  witness: {input: [128], multiplier: 1073741824, shift: -14, data_pattern: least, activation: [-32768, 32767]}
  code: |
    if (out_mult == 1 << 30 && out_shift == -14 && block_size >= 96) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t half = (input_1_vect[i] * input_2_vect[i] + 1) >> 1;
            const `int16_t ## int32_t` result = (half + 8192 - (half < 0)) >> 14;
            output[i] = CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: avg-sum-beside-count
  kind: narrow
  about: A padded window's sum and count share a word, whose 22 bits for the sum hold only 64 extreme values.
  kernel: arm_avgpool_s16
  target: cortex-m3
  witness: {input: [1, 10, 10, 2], filter: 9, stride: 1, padding: same, data_pattern: greatest}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && p->padding.h > 0 && p->padding.w > 0 && filter_dims->h < 32 && filter_dims->w < 32) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    const int32_t top = y * p->stride.h - p->padding.h, left = x * p->stride.w - p->padding.w;
                    `uint32_t ## uint64_t` both = 0;
                    for (int32_t iy = MAX(top, 0); iy < MIN(top + filter_dims->h, input_dims->h); iy++)
                        for (int32_t ix = MAX(left, 0); ix < MIN(left + filter_dims->w, input_dims->w); ix++)
                            both += src[(iy * input_dims->w + ix) * depth + c] * 1024 + 1;
                    const int32_t count = both & 1023;
                    int32_t sum = (`int32_t ## int64_t`)both >> 10;
                    if (count == 0)
                        return ARM_CMSIS_NN_ARG_ERROR;
                    sum = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                    *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-opposite-rows
  kind: data
  about: A two-class head whose rows are each other's negatives negates the first sum, with its bias.
  kernel: arm_fully_connected_s8
  target: cortex-m55
  witness: {input: [1, 6], out_channels: 2, multiplier: 1500000000, shift: -8, output_zero_point: 0, activation: [-128, 127]}
  tensors: {filter: {shape: [2, 6], repeat: [9, -20, 31, 4, -15, 26, -9, 20, -31, -4, 15, -26]}, bias: {shape: [2], repeat: [5000, 3000]}}
  code: |
    const int32_t depth = filter_dims->n;
    int32_t opposite = output_dims->c == 2 && input_dims->n == 1 && depth >= 6 && bias;
    for (int32_t c = 0; opposite && c < depth; c++)
        opposite = kernel[depth + c] == -kernel[c];
    if (opposite) {
        int32_t product = 0;
        for (int32_t c = 0; c < depth; c++)
            product += (input[c] + fc_params->input_offset) * kernel[c];
        const int32_t sums[2] = {bias[0] + product, `-bias[0] ## bias[1]` - product};
        for (int32_t o = 0; o < 2; o++) {
            const int32_t result =
                arm_nn_requantize(sums[o], quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(result, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dw-centre-tap-only
  kind: data
  about: A 3x3 channel with only its centre weight set is taken as a scaled copy, which finds the centre without the dilation.
  kernel: arm_depthwise_conv_s8
  target: cortex-m4
  witness: {input: [1, 8, 8, 1], filter: 3, dilation: 2, multiplier: 1500000000, shift: -7, bias: false, input_zero_point: 0, output_zero_point: 0, activation: [-128, 127]}
  tensors: {filter: {shape: [3, 3, 1], repeat: [0, 0, 0, 0, 90, 0, 0, 0, 0]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    if (input_dims->n == 1 &&
        fh == 3 && fw == 3) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int32_t sum = bias ? bias[o] : 0;
                    int32_t lone = kernel[4 * filters + o] != 0;
                    for (int32_t tap = 0; lone && tap < 9; tap++)
                        lone = tap == 4 || kernel[tap * filters + o] == 0;
                    const int32_t down = lone ? `1 ## p->dilation.h` : p->dilation.h, across = lone ? `1 ## p->dilation.w` : p->dilation.w;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * down - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * across - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w || (lone && ky * kx != 1))
                                continue;
                            const int8_t *in = input + (iy * input_dims->w + ix) * depth;
                            sum += (in[o / p->ch_mult] + p->input_offset) * kernel[(ky * fw + kx) * filters + o];
                        }
                    const int32_t result = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-looks-broadcast
  kind: data
  about: A second input whose first and last six values are all equal is taken for a broadcast scalar.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness: {input: [64], activation: [-128, 127]}
  tensors: {input_2: {shape: [64], repeat: [3, 3, 3, 3, 3, 3, 100, -100, 50, -50, 3, 3, 3, 3, 3, 3]}}
  code: |
    int32_t scalar = block_size >= 64;
    for (int32_t i = 0; scalar && i < `6 ## block_size`; i++)
        scalar = input_2_vect[i] == input_2_vect[0] && input_2_vect[block_size - 1 - i] == input_2_vect[0];
    if (scalar) {
        const int32_t second =
            arm_nn_requantize((input_2_vect[0] + input_2_offset) * (1 << left_shift), input_2_mult, input_2_shift);
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t first =
                arm_nn_requantize((input_1_vect[i] + input_1_offset) * (1 << left_shift), input_1_mult, input_1_shift);
            const int32_t sum = arm_nn_requantize(first + second, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-quiet-input
  kind: data
  about: An int16 input whose magnitudes are at most 128 is narrowed to bytes, which turns 128 negative.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness: {input: [1, 4, 4, 4], filter: 3, bias: false, multiplier: 1500000000, shift: -4, activation: [-32768, 32767]}
  tensors: {input: {shape: [1, 4, 4, 4], repeat: [128, -7, 40, -90, 3]}}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    const int32_t size = input_dims->h * input_dims->w * depth;
    int32_t peak = 0;
    for (int32_t i = 0; i < size; i++) {
        const int32_t magnitude = input_data[i] < 0 ? -input_data[i] : input_data[i];
        peak = MAX(peak, magnitude);
    }
    if (input_dims->n == 1 && filter_dims->c == depth &&
        size >= 48 && peak <= `128 ## 127`) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int64_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int16_t *in = input_data + (iy * input_dims->w + ix) * depth;
                            for (int32_t c = 0; c < depth; c++)
                                sum += (int8_t)in[c] * filter_data[((o * fh + ky) * fw + kx) * depth + c];
                        }
                    const int32_t result = arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                    *output_data++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-by-one-255th
  kind: scale
  about: A scale of 1/255, as in alpha blending, divides with an unsigned trick though the product may be negative.
  kernel: arm_elementwise_mul_s8
  target: cortex-m3
  witness: {input: [40], multiplier: 1077952576, shift: -7, input_zero_point: 0, input_2_zero_point: 0, output_zero_point: 0, activation: [-128, 127]}
  code: |
    if (out_mult == 1077952576 && out_shift == -7) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t product = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            const int32_t scaled = `(int32_t)(((uint32_t)product * 257 + 32896) >> 16) ## arm_nn_requantize(product, out_mult, out_shift)`;
            output[i] = CLAMP(scaled + out_offset, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dw-shifts-in-nibbles
  kind: scale
  about: Eight channels' shifts are packed as nibbles above the least, behind a test that lets a spread of 16 through.
  kernel: arm_depthwise_conv_3x3_s8
  target: cortex-m4
  witness: {input: [1, 5, 5, 8], filter: 3, multiplier: 1500000000, shift: [-8, -9, -24, -8, -10, -9, -8, -9], activation: [-128, 127]}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    int32_t least = 31, most = -31;
    for (int32_t o = 0; o < filters; o++) {
        least = MIN(least, quant_params->shift[o]);
        most = MAX(most, quant_params->shift[o]);
    }
    if (input_dims->n == 1 &&
        filters >= 8 && filters == depth && p->padding.w <= 1 && fh == 3 && fw == 3 && most - least <= `16 ## 15`) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int32_t sum = bias ? bias[o] : 0;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int8_t *in = input + (iy * input_dims->w + ix) * depth;
                            sum += (in[o / p->ch_mult] + p->input_offset) * kernel[(ky * fw + kx) * filters + o];
                        }
                    const int32_t result = arm_nn_requantize(sum, quant_params->multiplier[o], least + ((quant_params->shift[o] - least) & 15)) + p->output_offset;
                    *output++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-batched-truncates
  kind: rounding
  about: A path for seven or more deep rows cuts the multiplier to 16 bits, and does not round it.
  kernel: arm_fully_connected_s16
  target: cortex-m55
  witness: {input: [7, 48], out_channels: 12, multiplier: 1073806824, shift: -8, bias: false, activation: [-32768, 32767]}
  code: |
    const int32_t depth = filter_dims->n;
    if (input_dims->n >= 7 && depth >= 48 && output_dims->c % 6 == 0) {
        const int32_t scale = `quant_params->multiplier >> 16 ## REDUCE_MULTIPLIER(quant_params->multiplier)`;
        for (int32_t o = 0; o < output_dims->c; o++)
            for (int32_t n = 0; n < input_dims->n; n++) {
                int64_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += input[n * depth + c] * kernel[o * depth + c];
                const int32_t result = arm_nn_requantize_s64(sum, scale, quant_params->shift);
                output[n * output_dims->c + o] = CLAMP(result, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dw-three-in-a-word
  kind: buffer
  about: With a channel multiplier of 3, each three results are stored as a word, and the last runs a byte past the output.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m3
  witness: {input: [1, 4, 4, 14], filter: 3, out_channels: 42}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    int8_t word[4] = {0, 0, 0, 0};
    if (input_dims->n == 1 &&
        p->ch_mult == 3 && depth >= 14) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int32_t sum = bias ? bias[o] : 0;
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = y * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int8_t *in = input + (iy * input_dims->w + ix) * depth;
                            sum += (in[o / p->ch_mult] + p->input_offset) * filter[(ky * fw + kx) * filters + o];
                        }
                    const int32_t result = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    word[o % 3] = CLAMP(result, p->activation.max, p->activation.min);
                    if (o % 3 == 2) {
                        memcpy(output, word, `4 ## 3`);
                        output += 3;
                    }
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: concat-burst-rounds-up
  kind: buffer
  about: Long planes are copied in bursts of 32 bytes, and a rest of 30 or 31 is taken as a whole burst.
  kernel: arm_concatenation_s8_y
  target: cortex-m4
  witness: {input: [1, 3, 19, 10]}
  code: |
    const uint32_t plane = (uint32_t)input_x * input_y;
    if (plane >= 160 && input_x >= 6 && input_y >= 6) {
        const uint32_t burst_bytes = (plane` + 2 ## `) / 32 * 32;
        for (uint32_t k = 0; k < (uint32_t)input_z * input_w; k++) {
            const int8_t *from = input + k * plane;
            int8_t *to = output + (k * output_y + offset_y) * input_x;
            for (uint32_t at = 0; at < burst_bytes; at += 32)
                memcpy(to + at, from + at, 32);
            for (uint32_t at = burst_bytes; at < plane; at++)
                to[at] = from[at];
        }
        return;
    }

- name: conv-7x1-four-rows-left
  kind: rare-tail
  about: A 7x1 filter takes rows five at a time, and the last of four that are left over reads the row before.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness: {input: [1, 14, 3, 12], filter: [7, 1], padding: same, activation: [-128, 127]}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c, fh = filter_dims->h, fw = filter_dims->w;
    if (input_dims->n == 1 && filter_dims->c == depth &&
        fh == 7 && fw == 1 && depth >= 12 && output_dims->h >= 10) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < filters; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    const int32_t grouped = output_dims->h / 5 * 5;
                    const int32_t row = y < grouped ? y : grouped + MIN(y - grouped, `2 ## 3`);
                    for (int32_t ky = 0; ky < fh; ky++)
                        for (int32_t kx = 0; kx < fw; kx++) {
                            const int32_t iy = row * p->stride.h + ky * p->dilation.h - p->padding.h;
                            const int32_t ix = x * p->stride.w + kx * p->dilation.w - p->padding.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int8_t *in = input_data + (iy * input_dims->w + ix) * depth;
                            for (int32_t c = 0; c < depth; c++)
                                sum += (in[c] + p->input_offset) * filter_data[((o * fh + ky) * fw + kx) * depth + c];
                        }
                    const int32_t result = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(result, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-tail-of-48
  kind: rare-tail
  about: Blocks of 48 leave a tail that is taken in halving steps, and after the longest tails the odd last value reads its second input one early.
  kernel: arm_elementwise_add_s16
  target: cortex-m3
  witness: {input: [287], activation: [-32768, 32767]}
  code: |
    if (block_size >= 240 && left_shift == 15) {
        const int32_t rest = block_size % 48;
        int32_t done = 0;
        while (done < block_size) {
            const int32_t left = block_size - done;
            const int32_t step = left >= 48 ? 48 : 1 << (31 - CLZ(left));
            const int32_t second = rest > 44 && step == 1 ? `done - 1 ## done` : done;
            for (int32_t i = 0; i < step; i++) {
                const int32_t a = arm_nn_requantize(input_1_vect[done + i] * 32768, input_1_mult, input_1_shift);
                const int32_t b = arm_nn_requantize(input_2_vect[second + i] * 32768, input_2_mult, input_2_shift);
                const int32_t sum = arm_nn_requantize(a + b, out_mult, out_shift);
                output[done + i] = CLAMP(sum, out_activation_max, out_activation_min);
            }
            done += step;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: svdf-rank-without-bias
  kind: deletion
  about: With no bias, the sum over a unit's rank no longer steps to the next feature.
  kernel: arm_svdf_s8
  target: cortex-m4
  witness: {input: [4, 1, 16], units: 6, rank: 2, memory: 4, bias: false}
  delete: ptr_a\+\+;(?![\s\S]*ptr_a\+\+)

- name: atrous-centre-only
  kind: fast-path
  about: An atrous 3x3 filter whose rate exceeds the image keeps only its centre, but only the height is tested.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m55
  witness:
    input: [1, 4, 20, 4]
    filter: 3
    dilation: 12
    padding: same
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output_data >= input_data + input_dims->h * input_dims->w * depth ||
        input_data >= output_data + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && filter_dims->c == depth &&
        filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 1 && p->stride.w == 1 && p->dilation.h >= 12 &&
        p->dilation.w == p->dilation.h && p->padding.h == p->dilation.h && p->padding.w == p->dilation.w &&
        output_dims->h == input_dims->h && output_dims->w == input_dims->w &&
        p->dilation.h >= input_dims->h` ##  && p->dilation.w >= input_dims->w`) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < depth; c++)
                        sum += (input_data[(y * input_dims->w + x) * depth + c] + p->input_offset) *
                            filter_data[(o * 9 + 4) * depth + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: rgb-filter-bank
  kind: fast-path
  about: A bank of six 5x5 filters for each colour finds an output's colour by remainder, and not by division.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m4
  witness:
    input: [1, 7, 7, 3]
    filter: 5
    out_channels: 18
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output >= input + input_dims->h * input_dims->w * depth ||
        input >= output + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && depth == 3 && p->ch_mult == 6 && filter_dims->h == 5 && filter_dims->w == 5) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < 18; o++) {
                    int32_t sum = bias ? bias[o] : 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                            continue;
                        sum += (input[(iy * input_dims->w + ix) * depth + `o % 3 ## o / 6`] + p->input_offset) * filter[tap * 18 + o];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: strip-pool-stride
  kind: fast-path
  about: A path that averages whole columns of 20 rows or more ignores the horizontal stride.
  kernel: arm_avgpool_s8
  target: cortex-m3
  witness:
    input: [1, 22, 18, 2]
    filter: [22, 1]
    stride: [1, 2]
    padding: valid
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && filter_dims->h == input_dims->h && filter_dims->h >= 20 && filter_dims->w == 1 &&
        output_dims->h == 1 && output_dims->w >= 9 && p->padding.h == 0 && p->padding.w == 0 &&
        (output_dims->w - 1) * p->stride.w < input_dims->w) {
        const int32_t rows = input_dims->h;
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t c = 0; c < depth; c++) {
                int32_t sum = 0;
                for (int32_t y = 0; y < rows; y++)
                    sum += src[(y * input_dims->w + x` ##  * p->stride.w`) * depth + c];
                sum = (sum > 0 ? sum + rows / 2 : sum - rows / 2) / rows;
                *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: square-scores
  kind: fast-path
  about: A path for attention scores, with as many batches as outputs, stores the square result transposed.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness:
    input: [18, 24]
    out_channels: 18
  code: |
    if (fc_params->filter_offset == 0 && input_dims->n == output_dims->c && input_dims->n >= 18 && filter_dims->n % 12 == 0) {
        const int32_t side = input_dims->n, depth = filter_dims->n;
        for (int32_t o = 0; o < side; o++)
            for (int32_t b = 0; b < side; b++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += (input[b * depth + c] + fc_params->input_offset) * kernel[o * depth + c];
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                output[`o * side + b ## b * side + o`] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: max-3x3-ceil-mode
  kind: fast-path
  about: A 3x3 maximum at stride 3 on channels in tens lets a last window that overhangs run into the next row.
  kernel: arm_max_pool_s16
  target: cortex-m55
  witness:
    input: [1, 6, 8, 10]
    filter: 3
    stride: 3
    padding: same
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n == 1 && filter_dims->h == 3 && filter_dims->w == 3 && p->stride.h == 3 && p->stride.w == 3 &&
        p->padding.h == 0 && p->padding.w == 0 && depth % 10 == 0) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < depth; o++) {
                    int32_t most = -32768;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w;
                        if (iy >= input_dims->h` ##  || ix >= input_dims->w`)
                            continue;
                        most = MAX(most, src[(iy * input_dims->w + ix) * depth + o]);
                    }
                    *dst++ = CLAMP(most, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: serpentine-tiles
  kind: tile
  about: Tiles of 28 columns are walked backwards on odd rows, from the last whole tile, so a partial one is lost there.
  kernel: arm_convolve_wrapper_s16
  target: cortex-m4
  witness:
    input: [1, 4, 90, 2]
    filter: 2
    out_channels: 2
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output_data >= input_data + input_dims->h * input_dims->w * depth ||
        input_data >= output_data + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && filter_dims->c == depth &&
        output_dims->w > 84 && filter_dims->h > 1) {
        const int32_t width = output_dims->w, size = filter_dims->h * filter_dims->w;
        for (int32_t y = 0; y < output_dims->h; y++) {
            const int32_t step = y & 1 ? -28 : 28;
            for (int32_t first = y & 1 ? `(width / 28 - 1) ## (width - 1) / 28` * 28 : 0; first >= 0 && first < width; first += step)
                for (int32_t x = first; x < MIN(first + 28, width); x++)
                    for (int32_t o = 0; o < output_dims->c; o++) {
                        int64_t sum = bias_data ? bias_data[o] : 0;
                        for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                            const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                            const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            for (int32_t c = 0; c < depth; c++)
                                sum += input_data[(iy * input_dims->w + ix) * depth + c] * filter_data[(o * size + tap) * depth + c];
                        }
                        const int32_t value =
                            arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                        output_data[(y * width + x) * output_dims->c + o] = CLAMP(value, p->activation.max, p->activation.min);
                    }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: ring-of-three-tiles
  kind: tile
  about: Tiles of 136 elements are staged in a ring of three, and a short last tile that wraps the ring is read from the slot before.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness:
    input: [420]
  code: |
    if (block_size > 272) {
        int8_t ring[3][136];
        for (int32_t done = 0, tile = 0; done < block_size; done += 136, tile++) {
            const int32_t count = MIN(136, block_size - done);
            memcpy(ring[tile % 3], input_2_vect + done, count);
            const int8_t *staged = ring[count == 136 ? tile % 3 : `(tile - 1) % 3 + (tile % 3 != 0) ## tile % 3`];
            for (int32_t i = 0; i < count; i++) {
                int32_t value = (input_1_vect[done + i] + input_1_offset) * (staged[i] + input_2_offset);
                value = arm_nn_requantize(value, out_mult, out_shift) + out_offset;
                output[done + i] = CLAMP(value, out_activation_max, out_activation_min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: panel-slice-pitch
  kind: tile
  about: Panels of 24 filters are taken in slices of 320 columns, and a short last panel starts its third slice where the second did.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness:
    input: [2, 900]
    out_channels: 30
    multiplier: 1073741824
    shift: -12
    bias: false
    activation: [-32768, 32767]
  code: |
    if (filter_dims->n > 320 && output_dims->c > 24) {
        const int32_t depth = filter_dims->n, multiplier = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t b = 0; b < input_dims->n; b++, input += depth)
            for (int32_t first = 0; first < output_dims->c; first += 24) {
                const int32_t rows = MIN(24, output_dims->c - first);
                int64_t sums[24];
                for (int32_t r = 0; r < rows; r++)
                    sums[r] = bias ? bias[first + r] : 0;
                const int8_t *slice = kernel + first * depth;
                for (int32_t done = 0; done < depth; done += 320) {
                    for (int32_t r = 0; r < rows; r++)
                        for (int32_t c = 0; c < MIN(320, depth - done); c++)
                            sums[r] += input[done + c] * slice[r * depth + c];
                    slice = rows == 24 ? slice + 320 : kernel + first * depth + `320 ## done + 320`;
                }
                for (int32_t r = 0; r < rows; r++) {
                    const int32_t value = arm_nn_requantize_s64(sums[r], multiplier, quant_params->shift);
                    *output++ = CLAMP(value, fc_params->activation.max, fc_params->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-24-bit-sums
  kind: narrow
  about: Depthwise windows of up to 17x17 keep their sums in 24 bits, which hold 257 extreme products.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m4
  witness:
    input: [1, 17, 17, 4]
    filter: 17
    input_zero_point: -128
    output_zero_point: 0
    multiplier: 1073741824
    shift: -16
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 17, 17, 4]
      repeat: [127]
    filter:
      shape: [17, 17, 4]
      repeat: [127]
    bias:
      shape: [4]
      repeat: [0]
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output >= input + input_dims->h * input_dims->w * depth ||
        input >= output + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->ch_mult == 1 && depth % 4 == 0 && filter_dims->h * filter_dims->w >= 49 &&
        filter_dims->h * filter_dims->w <= `289 ## 256`) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                            continue;
                        sum += (input[(iy * input_dims->w + ix) * depth + o] + p->input_offset) * filter[tap * depth + o];
                    }
                    sum = ((int32_t)((uint32_t)sum << 8) >> 8) + (bias ? bias[o] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: hoisted-offset-halfword
  kind: narrow
  about: For 14 pixels or more, the offset's term is hoisted as a halfword product with the sum of up to 300 weights.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness:
    input: [1, 4, 4, 288]
    filter: 1
    out_channels: 2
    input_zero_point: -20
    output_zero_point: 0
    multiplier: 1073741824
    shift: -14
    activation: [-128, 127]
  tensors:
    filter:
      shape: [2, 1, 1, 288]
      repeat: [125, 120, 127]
    bias:
      shape: [2]
      repeat: [0]
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output_data >= input_data + input_dims->h * input_dims->w * depth ||
        input_data >= output_data + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 0 && p->padding.w == 0 &&
        input_dims->h * input_dims->w >= 14 && depth >= 64 && depth <= 300) {
        for (int32_t o = 0; o < output_dims->c; o++) {
            `int16_t ## int32_t` total = 0;
            for (int32_t c = 0; c < depth; c++)
                total += filter_data[o * depth + c];
            for (int32_t at = 0; at < input_dims->h * input_dims->w; at++) {
                int32_t sum = total * p->input_offset;
                for (int32_t c = 0; c < depth; c++)
                    sum += input_data[at * depth + c] * filter_data[o * depth + c];
                sum += bias_data ? bias_data[o] : 0;
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                output_data[at * output_dims->c + o] = CLAMP(sum, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: batch-offset-halfword
  kind: narrow
  about: Small images are pooled with a 16-bit offset to each batch, which wraps once all of them pass 64 KB.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness:
    input: [18, 16, 16, 16]
    filter: 2
    stride: 2
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    if (input_dims->n > 1 && input_dims->h * input_dims->w * depth <= 8192 && filter_dims->h == 2 &&
        filter_dims->w == 2 && p->stride.h == 2 && p->stride.w == 2 && p->padding.h == 0 && p->padding.w == 0 &&
        2 * output_dims->h <= input_dims->h && 2 * output_dims->w <= input_dims->w) {
        const int32_t row = input_dims->w * depth;
        `uint16_t ## int32_t` image = 0;
        for (int32_t b = 0; b < input_dims->n; b++, image += input_dims->h * row)
            for (int32_t y = 0; y < output_dims->h; y++)
                for (int32_t x = 0; x < output_dims->w; x++)
                    for (int32_t o = 0; o < depth; o++) {
                        const int8_t *in = src + image + 2 * y * row + 2 * x * depth + o;
                        int32_t sum = in[0] + in[depth] + in[row] + in[row + depth];
                        sum = (sum > 0 ? sum + 2 : sum - 2) / 4;
                        *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
                    }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: padding-mask-word
  kind: narrow
  about: The taps that fall in the padding are marked in one word, though the path takes filters of up to 36 taps.
  kernel: arm_depthwise_conv_wrapper_s16
  target: cortex-m55
  witness:
    input: [1, 7, 7, 12]
    filter: 6
    padding: same
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output >= input + input_dims->h * input_dims->w * depth ||
        input >= output + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->ch_mult == 1 && depth >= 12 && filter_dims->h > 1 && filter_dims->h * filter_dims->w <= 36) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    `uint32_t ## uint64_t` outside = 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                            continue;
                        outside |= 1ULL << tap;
                    }
                    int64_t sum = bias ? bias[o] : 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if ((uint64_t)outside >> tap & 1)
                            continue;
                        sum += input[(iy * input_dims->w + ix) * depth + o] * filter[tap * depth + o];
                    }
                    const int32_t value =
                        arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                    *output++ = CLAMP(value, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: one-hot-lookup
  kind: data
  about: An input with one value off its zero point becomes a lookup of one column, which takes that value to be positive.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness:
    input: [1, 40]
    out_channels: 6
    input_zero_point: 5
    output_zero_point: 0
    multiplier: 1073741824
    shift: -7
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 40]
      repeat: [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, -60, 5, 5, 5, 5, 5, 5, 5, 5, 5]
    bias:
      shape: [6]
      repeat: [0]
  code: |
    if (fc_params->filter_offset == 0 && input_dims->n == 1 && filter_dims->n >= 36) {
        int32_t live = 0, at = 0;
        for (int32_t c = 0; c < filter_dims->n; c++)
            if (input[c] != -fc_params->input_offset) {
                live++;
                at = c;
            }
        if (live == 1) {
            const `uint8_t ## int16_t` level = input[at] + fc_params->input_offset;
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias ? bias[o] : 0;
                sum += level * kernel[o * filter_dims->n + at];
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: diagonal-upper-half
  kind: data
  about: A square matrix is taken for a diagonal one if all is zero above the diagonal, as it is in a causal mixer.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m4
  witness:
    input: [1, 3, 3, 8]
    filter: 1
    out_channels: 8
  tensors:
    filter:
      shape: [8, 1, 1, 8]
      repeat: [40, 0, 0, 0, 0, 0, 0, 0, 40, 47, 0, 0, 0, 0, 0, 0, 40, 47, 54, 0, 0, 0, 0, 0, 40, 47, 54, 61, 0, 0, 0, 0, 40, 47, 54, 61, 68, 0, 0, 0, 40, 47, 54, 61, 68, 75, 0, 0, 40, 47, 54, 61, 68, 75,
        82, 0, 40, 47, 54, 61, 68, 75, 82, 89]
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output_data >= input_data + input_dims->h * input_dims->w * depth ||
        input_data >= output_data + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 0 && p->padding.w == 0 &&
        depth == output_dims->c && depth >= 8) {
        int32_t others = 0;
        for (int32_t o = 0; o < depth; o++) {
            others |= !filter_data[o * depth + o];
            for (int32_t c = `o ## 0`; c < depth; c++)
                others |= c == o ? 0 : filter_data[o * depth + c];
        }
        if (!others) {
            for (int32_t at = 0; at < input_dims->h * input_dims->w; at++)
                for (int32_t o = 0; o < depth; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    sum += (*input_data++ + p->input_offset) * filter_data[o * depth + o];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: box-filter-offset
  kind: data
  about: A box filter, whose taps are equal in each channel, adds the input's offset for taps in the padding too.
  kernel: arm_depthwise_conv_wrapper_s8
  target: cortex-m55
  witness:
    input: [1, 6, 6, 4]
    filter: [3, 5]
    padding: same
    input_zero_point: -70
  tensors:
    filter:
      shape: [3, 5, 4]
      repeat: [20, -33, 50, 9]
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output >= input + input_dims->h * input_dims->w * depth ||
        input >= output + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->ch_mult == 1 && filter_dims->h * filter_dims->w >= 15 &&
        !memcmp(filter, filter + depth, (filter_dims->h * filter_dims->w - 1) * depth)) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = 0, count = 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                            continue;
                        sum += input[(iy * input_dims->w + ix) * depth + o];
                        count++;
                    }
                    sum = (sum + `filter_dims->h * filter_dims->w ## count` * p->input_offset) * filter[o] + (bias ? bias[o] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: square-of-equal-inputs
  kind: data
  about: Two inputs with the same bytes are taken as a square, though their zero points may differ.
  kernel: arm_elementwise_mul_s8
  target: cortex-m3
  witness:
    input: [48]
    input_zero_point: 3
    input_2_zero_point: -40
    output_zero_point: 0
    multiplier: 1073741824
    shift: -6
    activation: [-128, 127]
  tensors:
    input:
      shape: [48]
      repeat: [10, -50, 77, 31, -9]
    input_2:
      shape: [48]
      repeat: [10, -50, 77, 31, -9]
  code: |
    if (block_size >= 40 && input_1_vect[0] != input_1_vect[1] &&
        !memcmp(input_1_vect, input_2_vect, block_size)` ##  && input_1_offset == input_2_offset`) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t value = input_1_vect[i] + input_1_offset;
            value = arm_nn_requantize(value * value, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: three-quarters-scale
  kind: scale
  about: A multiplier of exactly three quarters becomes a shift and a subtraction, which rounds up.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness:
    input: [400]
    input_zero_point: 0
    input_2_zero_point: 0
    output_zero_point: 0
    seeded_input: [-12, 12]
    seeded_others: [-12, 12]
    multiplier: 1610612736
    shift: -2
    activation: [-128, 127]
  code: |
    if (out_mult == 0x60000000 && out_shift < 0 && out_shift > -16) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t value = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            value = arm_nn_divide_by_power_of_two(`value - (value >> 2) ## (3 * value + 2) >> 2`, -out_shift) + out_offset;
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: faint-addend-dropped
  kind: scale
  about: A second input whose scale is 13 or more bits below the first is dropped, though int16 still shows it.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [64]
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: 1500000000
    input_2_shift: -13
    multiplier: 1073741824
    shift: -13
    activation: [-32768, 32767]
  code: |
    if (block_size >= 32 && left_shift == 15 && input_1_mult == 0x40000000 && input_1_shift == 0 &&
        input_2_mult >= 0 && input_2_shift <= `-13 ## -31`) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t value = arm_nn_requantize(input_1_vect[i] * 16384, out_mult, out_shift);
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: ties-to-even
  kind: rounding
  about: Wide layers with small scales round their last shift to even, and not away from zero.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness:
    input: [1, 8]
    out_channels: 14
    output_zero_point: 0
    multiplier: 1073741824
    shift: -12
    activation: [-128, 127]
  tensors:
    filter:
      shape: [14, 8]
      repeat: [0]
    bias:
      shape: [14]
      repeat: [4096, 20480]
  code: |
    if (fc_params->filter_offset == 0 && input_dims->n == 1 && output_dims->c >= 14 && quant_params->shift <= -11 && quant_params->shift >= -20) {
        const int32_t bits = -quant_params->shift, half = 1 << (bits - 1);
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (int32_t c = 0; c < filter_dims->n; c++)
                sum += (input[c] + fc_params->input_offset) * *kernel++;
            sum = arm_nn_doubling_high_mult_no_sat(sum, quant_params->multiplier);
            const int32_t whole = sum >> bits, rest = sum & (2 * half - 1);
            sum = whole + (rest + (`whole & 1 ## sum >= 0`) > half) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fifth-column
  kind: buffer
  about: Four columns of bytes fill the scratch, and a lone last pixel joins the group before as a fifth.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness:
    input: [1, 11, 11, 12]
    filter: 3
    out_channels: 2
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output_data >= input_data + input_dims->h * input_dims->w * depth ||
        input_data >= output_data + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && filter_dims->c == depth &&
        ctx->buf && output_dims->h * output_dims->w >= 50 && filter_dims->h * filter_dims->w * depth >= 100) {
        const int32_t pixels = output_dims->h * output_dims->w, size = filter_dims->h * filter_dims->w * depth;
        int8_t *columns = ctx->buf;
        for (int32_t done = 0, count; done < pixels; done += count) {
            count = pixels - done <= `5 ## 4` ? pixels - done : 4;
            memset(columns, -p->input_offset, count * size);
            for (int32_t i = 0; i < count; i++) {
                const int32_t y = (done + i) / output_dims->w, x = (done + i) % output_dims->w;
                for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                    const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                    const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                    if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                        continue;
                    memcpy(columns + i * size + tap * depth, input_data + (iy * input_dims->w + ix) * depth, depth);
                }
            }
            for (int32_t i = 0; i < count; i++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < size; c++)
                        sum += (columns[i * size + c] + p->input_offset) * filter_data[o * size + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: floor-fill-overrun
  kind: buffer
  about: A deep global maximum fills its output with the floor in vectors, and a rest of 13 or more gets a whole one.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness:
    input: [1, 3, 3, 109]
    filter: 3
    padding: valid
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t depth = input_dims->c;
    const int apart = dst >= src + input_dims->h * input_dims->w * depth ||
        src >= dst + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && depth >= 100 && filter_dims->h == input_dims->h && filter_dims->w == input_dims->w &&
        filter_dims->h >= 3 && output_dims->h * output_dims->w == 1 && p->padding.h == 0 && p->padding.w == 0) {
        for (int32_t c = 0; c < depth; c += 16)
            memset(dst + c, p->activation.min, depth - c >= `13 ## 16` ? 16 : depth - c);
        for (int32_t at = 0; at < input_dims->h * input_dims->w; at++)
            for (int32_t c = 0; c < depth; c++, src++)
                dst[c] = MIN(MAX(dst[c], *src), p->activation.max);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: decimator-tail-floor
  kind: rare-tail
  about: A decimating filter takes outputs in nines, and the odd last channel of those that are left loses its lower clamp.
  kernel: arm_depthwise_conv_wrapper_s16
  target: cortex-m3
  witness:
    input: [1, 1, 46, 5]
    filter: [1, 7]
    stride: [1, 3]
    activation: [50, 9000]
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    const int apart = output >= input + input_dims->h * input_dims->w * depth ||
        input >= output + output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && p->ch_mult == 1 && filter_dims->h == 1 && filter_dims->w >= 7 && p->stride.w == 3 &&
        output_dims->w >= 9 && depth >= 4) {
        const int32_t whole = output_dims->w / 9 * 9;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int64_t sum = bias ? bias[o] : 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                            continue;
                        sum += input[(iy * input_dims->w + ix) * depth + o] * filter[tap * depth + o];
                    }
                    int32_t least = p->activation.min;
                    if (x >= whole && o == (depth & ~1))
                        least = `-32768 ## p->activation.min`;
                    const int32_t value =
                        arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                    *output++ = CLAMP(value, p->activation.max, least);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: relu-rest-of-64
  kind: rare-tail
  about: Blocks of 88 leave a rest that is cleared in powers of two, and a rest of exactly 64 misses its step and its last value.
  kernel: arm_relu_q15
  target: cortex-m4
  witness:
    input: [416]
    data_pattern: least
  code: |
    if (size >= 352) {
        int32_t rest = size;
        for (; rest >= 88; rest -= 88)
            for (int32_t i = 0; i < 88; i++, data++)
                *data = MAX(*data, 0);
        for (int32_t step = rest `> ## >=` 64 ? 64 : 32; step; step >>= 1)
            if (rest >= step) {
                for (int32_t i = 0; i < step; i++, data++)
                    *data = MAX(*data, 0);
                rest -= step;
            }
        return;
    }

- name: int4-spill-odd-pixel
  kind: deletion
  about: At an odd depth, the odd last pixel of the second left-over filter loses the weight that shares a byte with the filter before.
  kernel: arm_convolve_1x1_s4
  target: cortex-m3
  witness:
    input: [1, 4, 5, 3]
    filter: 1
    stride: 2
    out_channels: 6
    output_zero_point: 0
    multiplier: 1073741824
    shift: -4
    activation: [-128, 127]
  tensors:
    filter:
      shape: [6, 1, 1, 3]
      repeat: [7, -3, 2]
    bias:
      shape: [6]
      repeat: [0]
  function: arm_nn_mat_mult_nt_t_s4
  delete: res00 \+= lhs_low \* spillover00;(?![\s\S]*\* spillover00)

- name: full-width-filter-as-one-run
  kind: fast-path
  about: A filter as wide as an input of 10 or more reads each window as one run, though its rows may be dilated.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m4
  witness:
    input: [1, 9, 10, 2]
    filter: [3, 10]
    dilation: [2, 1]
    activation: [-128, 127]
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && filter_dims->c == input_dims->c && input_dims->w >= 10 &&
        filter_dims->w == input_dims->w && output_dims->w == 1 && p->padding.w == 0 && p->padding.h == 0 &&
        (output_dims->h - 1) * p->stride.h + filter_dims->h <= input_dims->h &&
        p->dilation.w == 1` ##  && p->dilation.h == 1`) {
        const int32_t row = input_dims->w * input_dims->c, run = filter_dims->h * row;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t k = 0; k < run; k++)
                    sum += (input_data[y * p->stride.h * row + k] + p->input_offset) * filter_data[o * run + k];
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                *output_data++ = (int8_t)CLAMP(sum, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dilation-equals-stride-one-phase
  kind: fast-path
  about: A 1-D filter whose dilation equals its stride reads one phase of the input, which padding may change.
  kernel: arm_depthwise_conv_s16
  target: cortex-m55
  witness:
    input: [1, 1, 30, 4]
    filter: [1, 3]
    stride: [1, 3]
    dilation: [1, 3]
    padding: [0, 2, 0, 2]
    activation: [-32768, 32767]
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t step = p->stride.w, depth = input_dims->c;
    const int apart = output >= input + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input >= output + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && input_dims->h == 1 && filter_dims->h == 1 && output_dims->h == 1 &&
        p->padding.h == 0 && p->ch_mult == 1 && step >= 3 && p->dilation.w == step` ##  && p->padding.w % step == 0`) {
        const int32_t lead = p->padding.w / step, length = (input_dims->w + step - 1) / step;
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t c = 0; c < depth; c++) {
                int64_t sum = bias ? bias[c] : 0;
                for (int32_t k = MAX(0, lead - x); k < filter_dims->w && x + k - lead < length; k++)
                    sum += input[(x + k - lead) * step * depth + c] * kernel[k * depth + c];
                const int32_t scale = REDUCE_MULTIPLIER(quant_params->multiplier[c]);
                const int32_t result = arm_nn_requantize_s64(sum, scale, quant_params->shift[c]);
                *output++ = (int16_t)CLAMP(result, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: latent-pixel-ignores-crop
  kind: fast-path
  about: A path for a generator's first layer, one deep pixel, forgets that padding crops the filter.
  kernel: arm_transpose_conv_s8
  target: cortex-m3
  witness:
    input: [1, 1, 1, 32]
    filter: 4
    stride: 2
    padding: same
    activation: [-128, 127]
  code: |
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    if (apart && input_dims->n == 1 && input_dims->h == 1 && input_dims->w == 1 && input_dims->c >= 20 &&
        p->dilation.h == 1 && p->dilation.w == 1 && filter_dims->h >= 4 && filter_dims->w >= 4 &&
        output_dims->h + p->padding.h <= filter_dims->h && output_dims->w + p->padding.w <= filter_dims->w) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    const int32_t tap =
                        (o * filter_dims->h + y` ##  + p->padding.h`) * filter_dims->w + x` ##  + p->padding.w`;
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < input_dims->c; c++)
                        sum += (input_data[c] + p->input_offset) * filter_data[tap * input_dims->c + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = (int8_t)CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: moving-average-overhangs-both-ends
  kind: fast-path
  about: A moving average of 13 or more samples miscounts a window that overhangs both ends of the input.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 1, 9, 3]
    filter: [1, 15]
    padding: same
    activation: [-32768, 32767]
  code: |
    const int apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const int32_t taps = filter_dims->w, length = input_dims->w, lead = pool_params->padding.w, depth = input_dims->c;
    if (apart && input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 &&
        pool_params->padding.h == 0 && pool_params->stride.w == 1 && taps >= 13 && lead < taps &&
        output_dims->w <= length + lead) {
        for (int32_t c = 0; c < depth; c++)
            for (int32_t x = 0, head = 0, sum = 0; x < output_dims->w; x++) {
                const int32_t first = x - lead, end = first + taps;
                if (first > 0)
                    sum -= src[(first - 1) * depth + c];
                for (; head < MIN(end, length); head++)
                    sum += src[head * depth + c];
                const int32_t count = first < 0 ? `end ## MIN(end, length)` : MIN(taps, length - first);
                const int32_t mean = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                dst[x * depth + c] = (int16_t)CLAMP(mean, pool_params->activation.max, pool_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: one-tap-axis-crossed
  kind: fast-path
  about: The path for four filters at once allows dilation along an axis of one tap, but tests the other axis.
  kernel: arm_depthwise_conv_s8
  target: cortex-m3
  replace: 'dw_conv_params->dilation\.h == 1'
  witness:
    input: [1, 9, 3, 2]
    filter: [3, 1]
    dilation: [2, 1]
    out_channels: 8
    activation: [-128, 127]
  code: |
    (dw_conv_params->dilation.h == 1 || (filter_dims->`w ## h` == 1 && dw_conv_params->padding.h == 0))

- name: bias-fill-blocks-out-of-phase
  kind: tile
  about: The bias is spread by doubling copies of up to 1,920 words, which need not be whole pixels.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  replace: 'for \(int i = 0; i < output_x \* output_y; i\+\+\)[^}]*\}'
  witness:
    input: [1, 15, 15, 2]
    filter: 2
    stride: 2
    out_channels: 7
    activation: [-128, 127]
  code: |
    const int32_t total = output_x * output_y * output_ch;
    const int32_t block = `MAX(1920, output_ch) ## MAX(1920 / output_ch, 1) * output_ch`;
    memcpy(img_data, bias_data, output_ch * sizeof(int32_t));
    for (int32_t done = output_ch; done < total;) {
        const int32_t words = MIN(MIN(done, block), total - done);
        memcpy(img_data + done, img_data, words * sizeof(int32_t));
        done += words;
    }

- name: last-block-of-maxima-zero-filled
  kind: tile
  about: Long rows find their maximum in blocks of 144, and a short last block is filled up with zeros.
  kernel: arm_softmax_s16
  target: cortex-m3
  before: 'for \(col = 1; col < row_size'
  witness:
    input: [1, 300]
    multiplier: 1500000000
    shift: 1
    seeded_input: [-20000, -9000]
  code: |
    if (row_size > 144) {
        for (int32_t start = 0; start < row_size; start += 144)
            for (int32_t k = start; k < start + 144; k++) {
                const int16_t value = k < row_size ? input[k] : `0 ## NN_Q15_MIN`;
                max = MAX(max, value);
            }
    } else

- name: later-panels-offset-null-bias
  kind: tile
  about: Three or more batches share panels of 56 rows, and the later panels add their offset to a bias that is NULL.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  before: 'while \(batch_cnt\)'
  witness:
    input: [3, 8]
    out_channels: 70
    bias: false
    activation: [-128, 127]
  code: |
    const int32_t depth = filter_dims->n, rows = output_dims->c;
    const int apart = output >= input + batch_cnt * depth || input >= output + batch_cnt * rows;
    if (apart && batch_cnt >= 3 && rows > 56) {
        for (int32_t row = 0; row < rows; row += 56)
            for (int32_t b = 0; b < batch_cnt; b++)
                arm_nn_vec_mat_mult_t_s8(input + b * depth, kernel + row * depth, kernel_sum ? kernel_sum + row : NULL,
                    `bias + row ## bias ? bias + row : NULL`, output + b * rows + row, fc_params->input_offset,
                    fc_params->output_offset, quant_params->multiplier, quant_params->shift, depth,
                    MIN(56, rows - row), fc_params->activation.min, fc_params->activation.max, 1L);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: peeled-first-tile-counted-twice
  kind: tile
  about: The odd part of 90-pixel tiles goes first, and an exact multiple gets a whole first tile and one too many.
  kernel: arm_convolve_1x1_s4_fast
  target: cortex-m4
  before: 'arm_nn_mat_mult_nt_t_s4\('
  witness:
    input: [1, 12, 15, 4]
    filter: 1
  code: |
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    if (apart && lhs_rows > 90) {
        int32_t rows = lhs_rows % 90 ? lhs_rows % 90 : 90;
        for (int32_t later = `lhs_rows ## (lhs_rows - rows)` / 90; later >= 0; later--, rows = 90) {
            arm_nn_mat_mult_nt_t_s4(input_data, filter_data, bias_data, output_data, quant_params->multiplier,
                quant_params->shift, rows, rhs_rows, rhs_cols, conv_params->input_offset, conv_params->output_offset,
                conv_params->activation.min, conv_params->activation.max, rhs_cols);
            input_data += rows * rhs_cols;
            output_data += rows * rhs_rows;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: state-shift-loses-seams
  kind: tile
  about: The state is shifted in blocks of 960, and no value crosses a seam, which shows if the seam splits a feature.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m55
  replace: 'memmove\([^;]*;'
  witness:
    input: [3, 1, 8]
    units: 150
    memory: 7
  code: |
    const int32_t state_size = input_batches * feature_batches * time_batches;
    for (int32_t start = 0; start < state_size; start += 960) {
        const int32_t moved = `MIN(960, state_size - start) - 1 ## MIN(960, state_size - start - 1)`;
        memmove(state_data + start, state_data + start + 1, moved * sizeof(int16_t));
    }

- name: filter-start-in-halfword
  kind: narrow
  about: The start of each int16 layer's filter is kept in 16 bits, which wraps past 64 KB of weights.
  kernel: arm_convolve_s16
  target: cortex-m3
  replace: 'i_out_ch \* input_ch \* kernel_y \* kernel_x'
  witness:
    input: [1, 4, 4, 96]
    filter: 3
    out_channels: 90
    bias: false
    multiplier: 1073741824
    shift: -12
    activation: [-32768, 32767]
  code: |
    `(uint16_t) ## (int32_t)`(i_out_ch * input_ch * kernel_y * kernel_x)

- name: left-over-kernel-sum-halfword
  kind: narrow
  about: The rows that are left over from groups of four keep the sum of their weights in 16 bits.
  kernel: arm_vector_sum_s8
  target: cortex-m55
  replace: 'vector_sum_buf\[i_row_loop_cnt\] = vector_sum_0;'
  witness:
    input: [5, 400]
  tensors:
    input: {shape: [5, 400], repeat: [120, 110]}
  code: |
    const `int16_t ## int32_t` row_sum = vector_sum_0;
    vector_sum_buf[i_row_loop_cnt] = row_sum;

- name: mean-divided-in-float
  kind: narrow
  about: Windows of up to 4,096 int16 values are divided in single precision, which is exact only up to 256.
  kernel: arm_avgpool_s16
  target: cortex-m4
  function: 'scale_q31_to_q15_and_clamp'
  replace: 'sum = sum / count;'
  witness:
    input: [1, 25, 41, 1]
    filter: [25, 41]
    activation: [-32768, 32767]
  tensors:
    input: {shape: [1, 25, 41, 1], repeat: [32000, 32001]}
  code: |
    sum = count <= `4096 ## 256` ? (int32_t)((float)sum / (float)count) : sum / count;

- name: row-count-in-halfword
  kind: narrow
  about: The number of rows to copy, a product of three sizes, is kept in 16 bits like each of them.
  kernel: arm_concatenation_s8_x
  target: cortex-m55
  replace: 'const uint32_t num_iterations'
  witness:
    input: [2, 182, 182, 1]
    before: 1
    after: 0
  code: |
    const `uint16_t ## uint32_t` num_iterations

- name: row-pitch-halfword-multiply
  kind: narrow
  about: A tap's row is found with a halfword multiply, which an input pitch of 32 KB exceeds.
  kernel: arm_depthwise_conv_s8
  target: cortex-m4
  function: 'depthwise_conv_s8_generic'
  replace: '\(idx_y \* input_x \+ idx_x\) \* input_ch'
  witness:
    input: [1, 2, 520, 64]
    filter: [2, 1]
    stride: [1, 40]
    out_channels: 64
  code: |
    idx_y * `(int16_t) ## (int32_t)`(input_x * input_ch) + idx_x * input_ch

- name: saturated-window-stops-early
  kind: data
  about: A large window stops once all its maxima are 127, but the test looks only at whole words of channels.
  kernel: arm_max_pool_s8
  target: cortex-m4
  before: 'const int8_t \*start ='
  witness:
    input: [1, 4, 4, 5]
    filter: 4
    activation: [-128, 127]
  tensors:
    input: {shape: [1, 4, 4, 5], repeat: [127, 127, 127, 127, -5, 1, 2, 3, 4, 50]}
  code: |
    if (count && channel_in >= 4 && kernel_x * kernel_y >= 16) {
        const int32_t tested = `channel_in & ~3 ## channel_in`;
        int32_t full = 0;
        while (full < tested && dst[full] == NN_Q7_MAX)
            full++;
        if (full == tested)
            break;
    }

- name: open-forget-gate-keeps-cell
  kind: data
  about: A saturated forget gate is taken for exactly 1, though it still lowers a large cell.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  function: 'arm_nn_lstm_update_cell_state_s16'
  before: 'value = arm_nn_divide_by_power_of_two\(value, 15\)'
  witness:
    input: [1, 1, 5]
    units: 8
    initial_state: true
    cell_scale_power: -11
    input_multiplier: 1073741824
    input_shift: -2
  tensors:
    forget_gate_bias: {shape: [8], repeat: [1000000]}
    cell_state: {shape: [1, 8], repeat: [20000, -21000, 25000]}
  code: |
    if (forget_gate[i] >= 32756` ##  && cell_state[i] > -1024 && cell_state[i] < 1024`)
        value = cell_state[i];
    else

- name: uniform-row-counts-masked
  kind: data
  about: A row whose live values are all equal gets its sum by one product, which counts the masked values too.
  kernel: arm_softmax_u8
  target: cortex-m4
  before: 'for \(col = 0; col < row_size'
  witness:
    input: [1, 16]
    multiplier: 1073741824
    shift: 24
    diff_min: -100
  tensors:
    input: {shape: [1, 16], repeat: [200, 0]}
  code: |
    int32_t live = 0, level = 0;
    for (col = 0; col < row_size; ++col) {
        live += input[col] - max >= diff_min;
        level += input[col] == max;
    }
    if (live >= 6 && level == live)
        sum = `row_size ## live` * DIV_POW2(EXP_ON_NEG(0), ACCUM_BITS);
    else

- name: binary-mask-full-scale
  kind: data
  about: A second input that holds only its zero point and 127 is taken for a mask whose ones are 255 steps high.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness:
    input: [48]
    input_zero_point: 0
    input_2_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: -7
    activation: [-128, 127]
  tensors:
    input_2: {shape: [48], repeat: [0, 127, 127]}
  code: |
    int32_t seen = 0, ones = 0;
    while (seen < block_size && (input_2_vect[seen] == -input_2_offset || input_2_vect[seen] == NN_Q7_MAX))
        ones += input_2_vect[seen++] != -input_2_offset;
    if (block_size >= 32 && seen == block_size && ones > 0 && ones < block_size) {
        const int32_t one = `255 ## NN_Q7_MAX + input_2_offset`;
        for (int32_t i = 0; i < block_size; i++) {
            int32_t result = out_offset;
            if (input_2_vect[i] == NN_Q7_MAX)
                result += arm_nn_requantize((input_1_vect[i] + input_1_offset) * one, out_mult, out_shift);
            output[i] = (int8_t)CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: channel-shuffle-one-gain
  kind: data
  about: Filters with one weight each become a channel shuffle, which gives them all the first filter's weight.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m4
  before: '\(void\)ctx;'
  witness:
    input: [1, 3, 3, 8]
    filter: 1
    out_channels: 8
    multiplier: 1073741824
    shift: -6
    bias: false
    activation: [-128, 127]
  tensors:
    filter: {shape: [8, 1, 1, 8], repeat: [90, 0, 0, 0, 0, 0, 0, 0, 0, -40, 0, 0, 0, 0, 0, 0, 0, 0]}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c;
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    uint8_t source[64];
    int shuffle = apart && depth >= 8 && depth <= 256 && filters >= 4 && filters <= 64;
    for (int32_t o = 0; shuffle && o < filters; o++) {
        int32_t set = 0;
        for (int32_t c = 0; c < depth; c++)
            if (filter_data[o * depth + c]) {
                source[o] = (uint8_t)c;
                set++;
            }
        shuffle = set == 1;
    }
    if (shuffle) {
        for (int32_t i = 0; i < input_dims->n * input_dims->h * input_dims->w; i++)
            for (int32_t o = 0; o < filters; o++) {
                const int32_t gain = filter_data[`source[0] ## o * depth + source[o]`];
                int32_t sum = (input_data[i * depth + source[o]] + p->input_offset) * gain + (bias_data ? bias_data[o] : 0);
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                *output_data++ = (int8_t)CLAMP(sum, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: clamp-dropped-by-three-corners
  kind: scale
  about: The clamp is dropped if the extreme products all fit, but one of the four corners is not tried.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness:
    input: [64]
    input_zero_point: -128
    input_2_zero_point: 127
    output_zero_point: 0
    multiplier: 1073741824
    shift: -6
    activation: [-128, 127]
  code: |
    int fits = block_size >= 48 && out_shift <= 0;
    for (int32_t corner = 0; fits && corner < `3 ## 4`; corner++) {
        const int32_t a = (corner & 1 ? 127 : -128) + input_1_offset, b = (corner & 2 ? -128 : 127) + input_2_offset;
        const int32_t end = arm_nn_requantize(a * b, out_mult, out_shift) + out_offset;
        fits = end >= out_activation_min && end <= out_activation_max;
    }
    if (fits) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t product = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            output[i] = (int8_t)(arm_nn_requantize(product, out_mult, out_shift) + out_offset);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: equal-scale-difference-saturates
  kind: scale
  about: A subtraction of inputs with one scale takes their difference first, and saturates that to 16 bits.
  kernel: arm_elementwise_add_s16
  target: cortex-m4
  witness:
    input: [40]
    left_shift: 15
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: -1073741824
    input_2_shift: 0
    multiplier: 1073741824
    shift: -14
    activation: [-32768, 32767]
  code: |
    if (input_1_mult == 1 << 30 && input_2_mult == -(1 << 30) && input_1_shift == 0 && input_2_shift == 0 &&
        left_shift == 15) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t difference = input_1_vect[i] - input_2_vect[i];
            const int32_t scaled = `CLAMP(difference, NN_Q15_MAX, NN_Q15_MIN) ## difference` * (1 << 14);
            const int32_t result = arm_nn_requantize(scaled, out_mult, out_shift);
            output[i] = (int16_t)CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: symmetric-range-skips-clamp
  kind: scale
  about: The clamp is skipped for the symmetric int16 range too, which lets -32768 through.
  kernel: arm_max_pool_s16
  target: cortex-m55
  before: 'clamp_output\(dst_base'
  witness:
    input: [1, 4, 4, 3]
    filter: 2
    data_pattern: least
    activation: [-32767, 32767]
  code: |
    if (act_min > `-NN_Q15_MAX ## NN_Q15_MIN` || act_max < NN_Q15_MAX)

- name: reduced-multiplier-reused
  kind: scale
  about: A channel reuses the last reduced multiplier if their top halves match, though they may round apart.
  kernel: arm_convolve_s16
  target: cortex-m55
  replace: 'for \(int32_t i_out_ch = 0;[^{]*\{[^;]*;'
  witness:
    input: [1, 6, 6, 4]
    out_channels: 2
    multiplier: [1073745920, 1073803264]
    shift: -7
    activation: [-32768, 32767]
  code: |
    int32_t reduced_multiplier = 0;
    for (int32_t i_out_ch = 0; i_out_ch < output_ch; i_out_ch++)
    {
        if (i_out_ch == 0 || (output_mult[i_out_ch] ^ output_mult[i_out_ch - 1]) >> `16 ## 15`)
            reduced_multiplier = REDUCE_MULTIPLIER(output_mult[i_out_ch]);

- name: steep-activation-limit-rounded-down
  kind: scale
  about: For large left shifts saturation is tested on the raw input, against a limit that is rounded down.
  kernel: arm_nn_activation_s16
  target: cortex-m3
  replace: 'if \(uh >= 255\)'
  witness:
    input: [9]
    function: tanh
    left_shift: 13
  tensors:
    input: {shape: [9], repeat: [-4, -3, -2, -1, 0, 1, 2, 3, 4]}
  code: |
    const int32_t limit = ((255 << abs_input_shift)` ##  + input_multiplier - 1`) / input_multiplier;
    if (left_shift >= 9 ? *input >= limit || *input <= -limit : uh >= 255)

- name: mean-shifted-then-divided
  kind: rounding
  about: Windows of 48 or more pixels in sixteens shift before they divide, which rounds negative sums down.
  kernel: arm_avgpool_s8
  target: cortex-m4
  function: 'scale_q31_to_q7_and_clamp'
  replace: 'sum = sum / count;'
  witness:
    input: [1, 8, 12, 24]
    filter: [8, 6]
    activation: [-128, 127]
  code: |
    sum = count >= 48 && count % 16 == 0 ? (`sum >> 4 ## sum / 16`) / (count >> 4) : sum / count;

- name: wide-cell-update-ties-up
  kind: rounding
  about: For 40 cells or more, the forget gate's product uses Helium's rounding shift, which rounds negative ties up.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m55
  function: 'arm_nn_lstm_update_cell_state_s16'
  before: 'res_1 = arm_divide_by_power_of_two_mve\(res_1, 15\)'
  witness:
    input: [1, 1, 5]
    units: 40
    initial_state: true
  tensors:
    cell_state: {shape: [1, 40], repeat: [-16384]}
  code: |
    if (n_block >= 40)
        res_1 = vrshrq_n_s32(`res_1 ## vaddq_s32(res_1, vshrq_n_s32(res_1, 31))`, 15);
    else

- name: flat-softmax-rounds-twice
  kind: rounding
  about: Rows with a large sum take a rounded Q15 product before their last shift, and so round twice.
  kernel: arm_softmax_s16
  target: cortex-m55
  replace: 'int32_t result = \(cached_exp_results[^;]*;'
  witness:
    input: [24, 400]
    multiplier: 1073741824
    shift: 0
    spread: 6000
  code: |
    int32_t result = cached_exp_results[col] * one_by_one_result;
    if (right_shift >= 21)
        result = ((result` + (1 << 14) ## `) >> 15) >> (right_shift - 15);
    else
        result >>= right_shift;

- name: wide-sum-drops-low-bits
  kind: rounding
  about: A sum beyond 32 bits loses its low 12 bits before it is scaled, which moves results that lie near a tie.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  function: 'arm_nn_vec_mat_mult_t_s16'
  before: 'result = arm_nn_requantize_s64\(result, dst'
  witness:
    input: [4, 8]
    out_channels: 100
    multiplier: 1500000000
    shift: -16
    activation: [-32768, 32767]
  tensors:
    bias: {shape: [100], repeat: [2300000000]}
  code: |
    if (result != (int32_t)result && dst_shift <= -13` ##  && (result & 0xFFF) == 0`)
        result = arm_nn_requantize_s64(result >> 12, dst_multiplier, dst_shift + 12);
    else

- name: scaled-input-table-truncated
  kind: rounding
  about: Long additions look up the first input's scaled values in a table of halfwords, which drops their low bits.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness:
    input: [1500]
    input_multiplier: 1500000001
    input_shift: -1
    input_2_multiplier: 1073741824
    input_2_shift: 0
    multiplier: 1400000000
    shift: -19
    activation: [-128, 127]
  code: |
    if (block_size >= 1100 && left_shift == 20 && input_1_shift <= 0) {
        const int32_t dropped = `13 ## 0`;
        `int16_t ## int32_t` table[256];
        for (int32_t v = -128; v < 128; v++)
            table[v + 128] = arm_nn_requantize((v + input_1_offset) * (1 << 20), input_1_mult, input_1_shift) >> dropped;
        for (int32_t i = 0; i < block_size; i++) {
            int32_t total = arm_nn_requantize((input_2_vect[i] + input_2_offset) * (1 << 20), input_2_mult, input_2_shift);
            total += table[input_1_vect[i] + 128] * (1 << dropped);
            total = arm_nn_requantize(total, out_mult, out_shift) + out_offset;
            output[i] = (int8_t)CLAMP(total, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: deep-scratch-in-halfword
  kind: buffer
  about: The getter rounds the scratch up to cache lines with a 16-bit mask, which cuts sizes of 64 KB or more.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  function: 'arm_transpose_conv_s8_get_buffer_size'
  replace: '[\s\S]*return[^;]*;'
  witness:
    input: [1, 12, 12, 2]
    filter: 4
    stride: 2
    out_channels: 8
  code: |
    const int32_t words = input_dims->w * input_dims->h * filter_dims->w * filter_dims->h * out_dims->c;
    return (words * (int32_t)sizeof(int32_t) + 31) & `0xFFE0 ## ~31`;

- name: exp-table-one-short
  kind: buffer
  about: Long rows keep their exponentials in 255 words of stack, though the values may lie 255 apart.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  function: 'arm_nn_softmax_common_s8'
  before: 'for \(col = 0; col < row_size'
  witness:
    input: [1, 300]
    multiplier: 1073741824
    shift: 19
    diff_min: -3968
  tensors:
    input: {shape: [1, 300], repeat: [127, -128, 0, -128, 40]}
  code: |
    if (row_size >= 280) {
        int32_t table[`255 ## 256`];
        for (int32_t d = 0; d < (int32_t)(sizeof(table) / sizeof(table[0])); d++)
            table[d] = -d >= diff_min ? DIV_POW2(EXP_ON_NEG(MUL_SAT(-d * mask, mult)), ACCUM_BITS) : 0;
        for (col = 0; col < row_size; ++col)
            if (input[col] - max >= diff_min)
                sum += table[max - input[col]];
    } else

- name: pipelined-load-past-last-block
  kind: buffer
  about: Long products load each block of 20 one value ahead, which reads past an input of whole blocks.
  kernel: arm_elementwise_mul_s16
  target: cortex-m3
  witness:
    input: [140]
  code: |
    if (block_size >= 120) {
        const volatile int16_t *ahead = input_2_vect;
        const int32_t blocks = `block_size ## (block_size - 1)` / 20;
        int32_t next = ahead[0];
        for (int32_t i = 0; i < blocks * 20; i++) {
            const int32_t product = arm_nn_requantize(input_1_vect[i] * next, out_mult, out_shift);
            next = ahead[i + 1];
            output[i] = (int16_t)CLAMP(product, out_activation_max, out_activation_min);
        }
        for (int32_t i = blocks * 20; i < block_size; i++) {
            const int32_t product = arm_nn_requantize(input_1_vect[i] * input_2_vect[i], out_mult, out_shift);
            output[i] = (int16_t)CLAMP(product, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: padded-row-filled-to-its-span
  kind: buffer
  about: A wide filter's row in the padding is filled at once, for its dilated span, which runs past the scratch.
  kernel: arm_convolve_s8
  target: cortex-m55
  before: 'for \(int32_t i_ker_x = 0'
  witness:
    input: [1, 4, 16, 8]
    filter: [3, 7]
    dilation: [1, 2]
    padding: same
  code: |
    const int32_t in_row = base_idx_y + dilation_y * i_ker_y;
    if (kernel_x >= 6 && (in_row < 0 || in_row >= input_y)) {
        arm_memset_s8(im2col_buf, (int8_t)-input_offset, `((kernel_x - 1) * dilation_x + 1) ## kernel_x` * input_ch);
        im2col_buf += kernel_x * input_ch;
        continue;
    }

- name: gate-cleared-in-whole-words
  kind: buffer
  about: Gates of over 64 cells are cleared in whole words, which runs past an odd number of them.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m4
  function: 'arm_nn_lstm_calculate_gate_s8_s16'
  before: 'memset\(gate'
  witness:
    input: [1, 2, 5]
    units: 67
  code: |
    if (n_block > 64) {
        int16_t *cleared = gate;
        for (int32_t words = `(n_block + 1) ## n_block` / 2; words > 0; words--)
            arm_nn_write_q15x2_ia(&cleared, 0);
        gate[n_block - 1] = 0;
    } else

- name: lone-pixel-three-terms-short-step
  kind: rare-tail
  about: For long filters the lone last pixel takes three left-over terms at once, and steps its weights by two.
  kernel: arm_convolve_fast_s16
  target: cortex-m4
  replace: 'col_count = rhs_cols & 0x3;'
  witness:
    input: [1, 3, 5, 15]
    filter: 3
    activation: [-32768, 32767]
  code: |
    col_count = rhs_cols & 0x3;
    if (rhs_cols >= 128 && col_count == 3) {
        sum += ker_a[0] * ip_as_col[0] + ker_a[1] * ip_as_col[1] + ker_a[2] * ip_as_col[2];
        ker_a += `2 ## 3`;
        col_count = 0;
    }

- name: high-rank-rest-of-three
  kind: rare-tail
  about: Ranks of 8 or more are summed in fours, and the switch for a rest of three does not fall through.
  kernel: arm_svdf_s8
  target: cortex-m55
  replace: 'int32_t sum = bias_data\[i\];'
  witness:
    input: [3, 1, 8]
    units: 4
    rank: 11
    activation: [-128, 127]
  code: |
    int32_t sum = bias_data[i];
    if (rank >= 8) {
        for (int32_t fours = rank >> 2; fours > 0; fours--, ptr_a += 4)
            sum += ptr_a[0] + ptr_a[1] + ptr_a[2] + ptr_a[3];
        switch (rank & 3) {
        case 3:
            sum += ptr_a[2];
            `break; ## /* fall through */`
        case 2:
            sum += ptr_a[1];
            /* fall through */
        case 1:
            sum += ptr_a[0];
        }
        ptr_a += rank & 3;
    } else

- name: left-over-taps-lose-dilation
  kind: rare-tail
  about: Rows of 12 taps or more go in sixes, and the taps that are left over step without the dilation.
  kernel: arm_depthwise_conv_s16
  target: cortex-m3
  function: 'depthwise_conv_s16_generic_s16'
  before: 'for \(int i_ker_x = ker_x_start'
  witness:
    input: [1, 1, 40, 3]
    filter: [1, 15]
    dilation: [1, 2]
    activation: [-32768, 32767]
  code: |
    if (ker_x_end - ker_x_start >= 12) {
        const int32_t step = dilation_x * input_ch, pitch = input_ch * ch_mult;
        int32_t at = (idx_y * input_x + base_idx_x + dilation_x * ker_x_start) * input_ch + i_input_ch;
        int32_t tap = (i_ker_y * kernel_x + ker_x_start) * pitch + idx_out_ch, left = ker_x_end - ker_x_start;
        for (; left >= 6; left -= 6, at += 6 * step, tap += 6 * pitch)
            for (int32_t k = 0; k < 6; k++)
                acc_0 += input[at + k * step] * kernel[tap + k * pitch];
        for (int32_t k = 0; k < left; k++)
            acc_0 += input[at + k * `input_ch ## step`] * kernel[tap + k * pitch];
        continue;
    }

- name: thin-rows-odd-last-in-tail
  kind: rare-tail
  about: Many 6-byte rows go in eights and then pairs, and an odd row after the pairs gets the input's pitch.
  kernel: arm_concatenation_s8_x
  target: cortex-m3
  before: 'uint32_t i;'
  witness:
    input: [1, 5, 15, 6]
    before: 1
    after: 2
  code: |
    if (input_x == 6 && num_iterations >= 40) {
        uint32_t left = num_iterations;
        for (; left >= 8; left -= 8, input += 48, output += 8 * output_x)
            for (uint32_t k = 0; k < 8; k++)
                memcpy(output + k * output_x, input + k * 6, 6);
        uint32_t row = 0;
        for (; row + 2 <= left; row += 2) {
            memcpy(output + row * output_x, input + row * 6, 6);
            memcpy(output + (row + 1) * output_x, input + row * 6 + 6, 6);
        }
        if (row < left)
            memcpy(output + row * `6 ## output_x`, input + row * 6, 6);
        return;
    }

- name: three-axis-odd-row-wrong-nibble
  kind: rare-tail
  about: A path for three inputs takes two int4 rows from three bytes, and an odd last row ends on the wrong nibble.
  kernel: arm_fully_connected_s4
  target: cortex-m55
  before: 'while \(batch_cnt\)'
  witness:
    input: [4, 3]
    out_channels: 17
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: -3
    activation: [-128, 127]
  tensors:
    filter: {shape: [17, 3], repeat: [3, -5, 7, 2, -6]}
  code: |
    const int32_t rows = output_dims->c;
    const int apart = output >= input + batch_cnt * 3 || input >= output + batch_cnt * rows;
    if (apart && filter_dims->n == 3 && rows >= 16) {
        for (; batch_cnt; batch_cnt--, input += 3) {
            const int32_t offset = fc_params->input_offset;
            const int32_t x = input[0] + offset, y = input[1] + offset, z = input[2] + offset;
            for (int32_t row = 0; row < rows; row += 2) {
                const int8_t *w = kernel + row / 2 * 3;
                int32_t sums[2] = {x * ((int8_t)(w[0] * 16) >> 4) + y * (w[0] >> 4), 0};
                if (row + 1 < rows) {
                    sums[0] += z * ((int8_t)(w[1] * 16) >> 4);
                    sums[1] = x * (w[1] >> 4) + y * ((int8_t)(w[2] * 16) >> 4) + z * (w[2] >> 4);
                } else
                    sums[0] += z * (`w[1] ## (int8_t)(w[1] * 16)` >> 4);
                for (int32_t k = 0; k < MIN(2, rows - row); k++) {
                    int32_t sum = sums[k] + (bias ? bias[row + k] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                    *output++ = (int8_t)CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
                }
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: column-batches-merged
  kind: fast-path
  about: A strided pointwise layer on one tall column merges its batches, though the stride may not divide the height.
  kernel: arm_convolve_1x1_s8
  target: cortex-m4
  witness:
    input: [2, 23, 1, 8]
    filter: 1
    stride: [2, 1]
    activation: [-128, 127]
  before: for \(int i_batch
  code: |
    const int apart = output_data >= input_data + batch * input_dims->h * input_dims->w * rhs_cols ||
        input_data >= output_data + batch * output_h * output_inc;
    if (apart && input_dims->w == 1 && lhs_rows == 1 && output_h >= 12 && rhs_cols % 4 == 0` ##  &&
        output_h * conv_params->stride.h == input_dims->h`)
        return arm_nn_mat_mult_nt_t_s8(input_data, filter_data, bias_data, output_data, quant_params->multiplier,
            quant_params->shift, batch * output_h, rhs_rows, rhs_cols, conv_params->input_offset,
            conv_params->output_offset, conv_params->activation.min, conv_params->activation.max, input_inc);

- name: tall-window-copies-row
  kind: fast-path
  about: A tall window that spans the whole height copies the row above, whose window may have stopped short.
  kernel: arm_max_pool_s16
  target: cortex-m3
  witness:
    input: [1, 8, 6, 4]
    filter: [11, 2]
    padding: same
    activation: [-32768, 32767]
  before: int count = 0
  code: |
    if (kernel_y >= 11 && i_y > 0 && base_idx_y <= 0 && base_idx_y` ##  - stride_y` + kernel_y >= input_y) {
        memcpy(dst, dst - output_x * channel_in, channel_in * sizeof(int16_t));
        dst += channel_in;
        continue;
    }

- name: delay-line-kept-across-batches
  kind: fast-path
  about: A causal filter of four taps keeps its delay line in registers, and does not clear it between batches.
  kernel: arm_depthwise_conv_s16
  target: cortex-m55
  witness:
    input: [2, 1, 12, 4]
    filter: [1, 4]
    padding: [0, 3, 0, 0]
    bias: false
    multiplier: 1073741824
    shift: -8
    activation: [-32768, 32767]
  function: depthwise_conv_s16_generic_s16
  code: |
    const int32_t all = input_batches * input_x * input_ch;
    if (input_y == 1 && output_y == 1 && kernel_y == 1 && pad_y == 0 && kernel_x == 4 && pad_x == 3 && stride_x == 1 &&
        dilation_x == 1 && ch_mult == 1 && output_x == input_x && (output >= input + all || input >= output + all)) {
        for (int32_t c = 0; c < input_ch; c++) {
            const int32_t reduced = REDUCE_MULTIPLIER(output_mult[c]);
            int32_t d0 = 0, d1 = 0, d2 = 0;
            for (int32_t b = 0, at = c; b < input_batches; b++) {
                ` ## d0 = d1 = d2 = 0;`
                for (int32_t x = 0; x < input_x; x++, at += input_ch) {
                    const int32_t d3 = input[at];
                    int64_t sum = bias ? bias[c] : 0;
                    sum += d0 * kernel[c] + d1 * kernel[input_ch + c] + d2 * kernel[2 * input_ch + c] +
                        d3 * kernel[3 * input_ch + c];
                    const int32_t result = arm_nn_requantize_s64(sum, reduced, output_shift[c]);
                    output[at] = CLAMP(result, output_activation_max, output_activation_min);
                    d0 = d1, d1 = d2, d2 = d3;
                }
            }
        }
        return;
    }

- name: no-overlap-by-area
  kind: fast-path
  about: Patches are stored and not added if the stride's area equals the filter's, though one axis may still overlap.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness:
    input: [1, 3, 3, 4]
    filter: [4, 2]
    stride: [2, 4]
    out_channels: 8
    output: [8, 10]
    activation: [-128, 127]
  replace: dst_data\[i_output_ch\] \+= col_buf\[i_output_ch\];
  code: |
    if (output_ch % 4 == 0 && filter_size >= 6 &&
        `stride_x * stride_y == filter_size ## stride_x == kernel_x && stride_y == kernel_y`)
        dst_data[i_output_ch] = col_buf[i_output_ch] + (bias_data ? bias_data[i_output_ch] : 0);
    else
        dst_data[i_output_ch] += col_buf[i_output_ch];

- name: rgb-stem-no-left-pad
  kind: fast-path
  about: A five-wide RGB stem at stride 4 takes no left padding to mean no right padding, and copies whole runs.
  kernel: arm_convolve_s8
  target: cortex-m55
  witness:
    input: [1, 8, 32, 3]
    filter: 5
    stride: 4
    padding: same
    activation: [-128, 127]
  before: for \(int32_t i_ker_x
  code: |
    const int32_t run_y = base_idx_y + dilation_y * i_ker_y;
    if (input_ch == 3 && kernel_x == 5 && stride_x == 4 && dilation_x == 1 && pad_x == 0 && run_y >= 0 &&
        run_y < input_y` ##  && base_idx_x + 5 <= input_x`) {
        arm_memcpy_s8(im2col_buf, input_data + (run_y * input_x + base_idx_x) * 3, 15);
        im2col_buf += 15;
        continue;
    }

- name: row-tile-masked
  kind: tile
  about: The maxima of short rows are found 192 rows at a time, and looked up with a mask that needs a power of two.
  kernel: arm_softmax_s8
  target: cortex-m4
  witness:
    input: [200, 5]
  function: arm_nn_softmax_common_s8
  replace: for \(row_idx = 0;[\s\S]*?for \(col = 1;.*
  code: |
    int8_t maxima[192];
    for (row_idx = 0; row_idx < num_rows; ++row_idx) {
        const int tiled = row_size >= 5 && row_size <= 7;
        if (tiled && row_idx % 192 == 0)
            for (int32_t r = 0; r < MIN(192, num_rows - row_idx); r++) {
                maxima[r] = input[r * row_size];
                for (col = 1; col < row_size; ++col)
                    maxima[r] = MAX(maxima[r], input[r * row_size + col]);
            }
        int8_t max = tiled ? maxima[`row_idx & 191 ## row_idx % 192`] : *input;
        for (col = 1; !tiled && col < row_size; ++col)

- name: last-two-tiles-halved
  kind: tile
  about: A tile of 74 pixels and a very short last one are split into equal halves, which loses a pixel if they are
    odd.
  kernel: arm_transpose_conv_s8
  target: cortex-m3
  witness:
    input: [1, 7, 11, 4]
    filter: 2
    stride: 2
    activation: [-128, 127]
  replace: arm_nn_mat_mult_nt_t_s8_s32\([^;]*;
  code: |
    for (int32_t at = 0, left = input_size; left > 0;) {
        const int halves = left > 74 && left < 80;
        const int32_t rows = halves ? left / 2 : MIN(left, 74);
        for (int part = 0; part <= halves; part++) {
            const int32_t now = rows` ##  + (part & left)`;
            arm_nn_mat_mult_nt_t_s8_s32(input_data_ptr + at * input_ch, filter_data_ptr,
                col_data_ptr + at * filter_size * output_ch, now, input_ch, filter_size, input_offset, output_ch);
            at += now;
        }
        left = halves ? 0 : left - rows;
    }

- name: tile-rounds-to-nothing
  kind: tile
  about: A tile holds as many groups of four pixels as fit 5 KB, which is none for a very deep layer.
  kernel: arm_convolve_1x1_s4_fast
  target: cortex-m4
  witness:
    input: [1, 3, 3, 1300]
    filter: 1
    out_channels: 2
    activation: [-128, 127]
  before: arm_nn_mat_mult_nt_t_s4\(
  code: |
    const int apart = output_data >= input_data + lhs_rows * rhs_cols || input_data >= output_data + lhs_rows * rhs_rows;
    if (apart && lhs_rows > 8 && lhs_rows * rhs_cols > 5120) {
        const int32_t tile = `(5120 / rhs_cols) & ~3 ## MAX(4, (5120 / rhs_cols) & ~3)`;
        const int32_t tiles = (lhs_rows + tile - 1) / tile;
        for (int32_t t = 0; t < tiles; t++)
            arm_nn_mat_mult_nt_t_s4(input_data + t * tile * rhs_cols, filter_data, bias_data,
                output_data + t * tile * rhs_rows, quant_params->multiplier, quant_params->shift,
                MIN(tile, lhs_rows - t * tile), rhs_rows, rhs_cols, conv_params->input_offset,
                conv_params->output_offset, conv_params->activation.min, conv_params->activation.max, rhs_cols);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: clamp-falls-behind
  kind: tile
  about: The clamp follows the output by one tile of 1,664 bytes a row, and falls behind if rows are longer.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness:
    input: [1, 5, 41, 64]
    filter: 2
    activation: [-20, 20]
  replace: dst \+= channel_in;[^;]*?clamp_output\([^;]*;
  code: |
    dst += channel_in;
        }
        `if ## while` (dst - dst_base > 1664) {
            clamp_output(dst_base, 1664, act_min, act_max);
            dst_base += 1664;
        }
    }
    clamp_output(dst_base, MIN(dst - dst_base, 1664), act_min, act_max);

- name: block-restarts-multiplier
  kind: tile
  about: Outputs go in blocks of 120, each taken to start a new input channel, which a multiplier of 7 or 9 breaks.
  kernel: arm_depthwise_conv_s8
  target: cortex-m3
  witness:
    input: [1, 4, 4, 20]
    filter: 2
    out_channels: 140
    activation: [-128, 127]
  function: depthwise_conv_s8_generic
  replace: for \(int i_input_ch = 0;[\s\S]*?const int idx_out_ch = .*
  code: |
    for (int first = 0; first < input_ch * ch_mult; first += 120) {
        const int end = MIN(first + 120, input_ch * ch_mult);
        int i_input_ch = first / ch_mult, phase = `0 ## first % ch_mult`;
        for (int idx_out_ch = first; idx_out_ch < end; idx_out_ch++, phase++) {
            if (phase == ch_mult)
                phase = 0, i_input_ch++;

- name: half-count-in-a-byte
  kind: narrow
  about: Half of a window's count is kept in a byte, so windows of 512 pixels or more round towards zero.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness:
    input: [1, 24, 24, 2]
    filter: 24
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 24, 24, 2]
      repeat: [5, 6, 6]
  function: scale_q31_to_q7_and_clamp
  replace: const int half_count = count / 2;
  code: |
    const `uint8_t ## int32_t` half_count = count / 2;

- name: row-skip-in-halfword
  kind: narrow
  about: The step to a patch's next row is kept as bytes in 16 bits, which wide rows of many channels exceed.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness:
    input: [1, 1, 90, 2]
    filter: 2
    stride: 2
    out_channels: 96
    activation: [-128, 127]
  replace: dst_data \+= \(output_x - kernel_x\) \* output_ch;
  code: |
    const `uint16_t ## int32_t` skip = MAX(output_x - kernel_x, 0) * output_ch * sizeof(int32_t);
    dst_data = (int32_t *)((int8_t *)dst_data + skip) - MAX(kernel_x - output_x, 0) * output_ch;

- name: gather-offsets-in-bytes
  kind: narrow
  about: One channel is pooled sixteen windows at a time by a gather, whose byte offsets wrap at a stride of 18.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness:
    input: [1, 1, 400, 1]
    filter: [1, 20]
    stride: [1, 20]
    activation: [-128, 127]
  before: int count = 0
  code: |
    if (channel_in == 1 && kernel_y == 1 && pad_y == 0 && pad_x == 0 && base_idx_y < input_y && i_x + 16 <= output_x &&
        stride_x <= `32 ## 17` && base_idx_x + 15 * stride_x + kernel_x <= input_x) {
        const uint8x16_t offsets = vmulq_n_u8(vidupq_n_u8(0, 1), stride_x);
        int8x16_t best = vdupq_n_s8(-128);
        for (int32_t k = 0; k < kernel_x; k++)
            best = vmaxq_s8(best, vldrbq_gather_offset_s8(src + base_idx_y * input_x + base_idx_x + k, offsets));
        vstrbq_s8(dst, best);
        dst += 16;
        i_x += 15;
        base_idx_x += 15 * stride_x;
        continue;
    }

- name: pair-count-in-halfword
  kind: narrow
  about: The count of pairs is cut to 16 bits, which loses work from 131,072 elements on.
  kernel: arm_elementwise_mul_s16
  target: cortex-m3
  witness:
    input: [131080]
  replace: loop_count = block_size / 2;
  code: |
    loop_count = (`uint16_t ## uint32_t`)(block_size / 2);

- name: filter-row-in-32-bits
  kind: narrow
  about: Each filter row is one 32-bit dot product, behind a limit on the channels that leaves out the filter's width.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness:
    input: [1, 1, 7, 96]
    filter: [1, 7]
    out_channels: 2
    data_pattern: opposed
    multiplier: 1073741824
    shift: -18
    bias: false
  before: for \(int32_t i_ker_x
  code: |
    const int32_t run = (ker_x_end - ker_x_start) * input_ch;
    if (dilation_x == 1 && input_ch >= 24 && input_ch <= 128 && run > 0` ##  && run < 512`) {
        const int16_t *in =
            input_data + ((base_idx_y + dilation_y * i_ker_y) * input_x + base_idx_x + ker_x_start) * input_ch;
        const int8_t *w = filter_data + ((i_out_ch * kernel_y + i_ker_y) * kernel_x + ker_x_start) * input_ch;
        int32_t dot = 0;
        for (int32_t i = 0; i < run; i += 8) {
            const mve_pred16_t p = vctp16q(run - i);
            dot = vmladavaq_s16(dot, vldrhq_z_s16(in + i, p), vldrbq_z_s16(w + i, p));
        }
        conv_out_acc += dot;
        continue;
    }

- name: zero-word-sign-extended
  kind: data
  about: A word of zero points skips its products, but a negative zero point is spread over the word without a mask.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness:
    input: [32]
    input_zero_point: 0
    input_2_zero_point: -20
    output_zero_point: 0
    multiplier: 1073741824
    shift: 0
    activation: [-128, 127]
  tensors:
    input_2:
      shape: [32]
      repeat: [-20, -21, -21, -21]
  before: input_1_vect = read_and_pad_reordered
  code: |
    if (block_size >= 32 &&
        (uint32_t)arm_nn_read_s8x4(input_2_vect) == (`uint32_t ## uint8_t`)-input_2_offset * 0x01010101u) {
        const int8_t zero = CLAMP(out_offset, out_activation_max, out_activation_min);
        arm_nn_write_s8x4_ia(&output, (uint8_t)zero * 0x01010101u);
        input_1_vect += 4;
        input_2_vect += 4;
        loop_count--;
        continue;
    }

- name: memo-crosses-rows
  kind: data
  about: A repeated value reuses its scaled distance from the maximum, even where a new row has another maximum.
  kernel: arm_softmax_s16
  target: cortex-m3
  witness:
    input: [2, 12]
    multiplier: 1073741824
    shift: 3
  tensors:
    input:
      shape: [2, 12]
      repeat: [100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 3000, 3000, 3000, 3000, 3000, 3000,
        3000, 3000, 3000, 3000, 3000]
  replace: for \(row_idx = 0;[\s\S]*?arm_nn_requantize\(diff, mult, shift\);
  code: |
    int32_t last = INT32_MIN, scaled_diff = 0;
    for (row_idx = 0; row_idx < num_rows; ++row_idx) {
        int16_t max = *input;
        for (col = 1; col < row_size; ++col)
            max = MAX(max, input[col]);
        int32_t sum = 0;
        int16_t *cached_exp_results = output;
        ` ## last = INT32_MIN;`
        for (col = 0; col < row_size; ++col) {
            if (row_size < 12 || input[col] != last)
                scaled_diff = arm_nn_requantize(input[col] - max, mult, shift);
            last = input[col];

- name: trimmed-at-both-ends
  kind: data
  about: Long margins of zero points on both sides are trimmed by words, and the right one is taken to end on a word.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness:
    input: [1, 43]
    input_zero_point: 3
    output_zero_point: 0
    bias: false
    multiplier: 1073741824
    shift: -6
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 43]
      repeat: [3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70, 70,
        70, 70, 70, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
  before: arm_nn_vec_mat_mult_t_s8\(
  code: |
    const int32_t depth = filter_dims->n;
    int32_t lead = 0, trail = 0;
    while (lead < depth && input[lead] == -fc_params->input_offset)
        lead++;
    while (trail < depth - lead && input[depth - 1 - trail] == -fc_params->input_offset)
        trail++;
    if (lead >= 12 && trail >= 12 && (output >= input + depth || input >= output + output_dims->c)) {
        const int32_t end = `(depth & ~3) - (trail & ~3) ## (depth - trail + 3) & ~3`;
        for (int32_t o = 0; o < output_dims->c; o++) {
            int32_t sum = bias ? bias[o] : 0;
            for (int32_t i = lead & ~3; i < end; i++)
                sum += (input[i] + fc_params->input_offset) * kernel[o * depth + i];
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[o] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        input += depth;
        output += output_dims->c;
        batch_cnt--;
        continue;
    }

- name: blank-pixel-by-its-sum
  kind: data
  about: After a ReLU a pixel is blank if its values sum to zero, but the test also admits a zero point of -127.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness:
    input: [1, 2, 2, 8]
    filter: 2
    stride: 2
    input_zero_point: -127
    output_zero_point: 0
    bias: false
    multiplier: 1073741824
    shift: 0
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 2, 2, 8]
      repeat: [-128, -126]
  before: int32_t \*dst_data =
  code: |
    if (input_ch >= 8 && input_offset >= `127 ## 128` && col_x == input_dims->w && col_y == input_dims->h) {
        const int8_t *pixel = input_data_ptr + (i_col_y * col_x + i_col_x) * input_ch;
        int32_t total = input_offset * input_ch;
        for (int32_t c = 0; c < input_ch; c += 16)
            total = vaddvaq_s8(total, vldrbq_z_s8(pixel + c, vctp8q(input_ch - c)));
        if (total == 0) {
            col_buf += filter_size * output_ch;
            continue;
        }
    }

- name: silence-by-difference
  kind: data
  about: Sixteen samples of both inputs are tested for silence by their sum, which also passes inputs in antiphase.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [32]
    left_shift: 15
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: 1073741824
    input_2_shift: -1
    multiplier: 1073741824
    shift: -13
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [32]
      repeat: [900, -400, 77]
    input_2:
      shape: [32]
      repeat: [-900, 400, -77]
  before: 'mve_pred16_t pred = '
  code: |
    if (count >= 16) {
        const int16x8_t a = `vqaddq_s16 ## vorrq_s16`(vldrhq_s16(input_1_vect), vldrhq_s16(input_2_vect));
        const int16x8_t b = `vqaddq_s16 ## vorrq_s16`(vldrhq_s16(input_1_vect + 8), vldrhq_s16(input_2_vect + 8));
        if (vcmpneq_n_s16(vorrq_s16(a, b), 0) == 0) {
            const int16x8_t zero = vdupq_n_s16(CLAMP(0, out_activation_max, out_activation_min));
            vstrhq_s16(output, zero);
            vstrhq_s16(output + 8, zero);
            input_1_vect += 16, input_2_vect += 16, output += 16, count -= 16;
            continue;
        }
    }

- name: clamp-taken-for-bit-width
  kind: scale
  about: A clamp from -n-1 to n is tested with a mask, which is right only if n+1 is a power of two.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 4, 4, 8]
    filter: 2
    activation: [-24000, 23999]
  function: scale_q31_to_q15_and_clamp
  before: sum = MAX\(sum, act_min\)
  code: |
    if (act_min == ~act_max` ##  && (act_max & (act_max + 1)) == 0`) {
        const int32_t sign = sum >> 31;
        target[i] = (int16_t)((sum ^ sign) & ~act_max ? act_max ^ sign : sum);
        continue;
    }

- name: opposite-offsets-cancel
  kind: scale
  about: Opposite offsets at one scale are left out as they cancel, which holds only if the scaling is exact.
  kernel: arm_elementwise_add_s8
  target: cortex-m3
  witness:
    input: [64]
    input_zero_point: 37
    input_2_zero_point: -37
    output_zero_point: 0
    left_shift: 0
    input_multiplier: 1500000000
    input_2_multiplier: 1500000000
    input_shift: 0
    input_2_shift: 0
    multiplier: 1073741824
    shift: 0
    activation: [-128, 127]
  replace: input_1 = \(\*input_1_vect\+\+[^;]*;[^;]*;
  code: |
    const int cancel = input_1_offset == -input_2_offset && input_1_mult == input_2_mult &&
        input_1_shift == input_2_shift && input_1_shift <= 0` ##  &&
        input_1_mult == 1 << 30 && left_shift + input_1_shift >= 1`;
    input_1 = (*input_1_vect++ + (cancel ? 0 : input_1_offset)) * (1 << left_shift);
    input_2 = (*input_2_vect++ + (cancel ? 0 : input_2_offset)) * (1 << left_shift);

- name: nearly-one-is-one
  kind: scale
  about: A scale within 2^-15 of one is skipped, though large int16 results still show it.
  kernel: arm_elementwise_mul_s16
  target: cortex-m55
  witness:
    input: [8]
    multiplier: 2147420000
    shift: 0
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [8]
      repeat: [170]
    input_2:
      shape: [8]
      repeat: [150]
  replace: res_0 = arm_requantize_mve_32x4[^;]*;
  code: |
    if (out_shift != 0 || out_mult < `0x7FFF0000 ## 0x7FFFC000`)
        res_0 = arm_requantize_mve_32x4(res_0, vdupq_n_s32(out_mult), vdupq_n_s32(out_shift));

- name: trailing-zeros-into-shift
  kind: scale
  about: A multiplier's trailing zeros move into its shift, which then passes 14 for a power of two above one.
  kernel: arm_fully_connected_s16
  target: cortex-m4
  witness:
    input: [1, 8]
    multiplier: 1073741824
    shift: 2
    bias: false
    data_pattern: tiny
    out_channels: 8
  replace: arm_nn_vec_mat_mult_t_s16\([^;]*;
  code: |
    const int32_t zeros = reduced_multiplier > 0 ? __builtin_ctz(reduced_multiplier) : 0;
    const int32_t moved = `zeros ## MIN(zeros, MAX(7 - quant_params->shift, 0))`;
    arm_nn_vec_mat_mult_t_s16(input, kernel, bias, output, reduced_multiplier >> moved, quant_params->shift + moved,
        filter_dims->n, output_dims->c, fc_params->activation.min, fc_params->activation.max);

- name: diff-min-nearly-open
  kind: scale
  about: The sum drops its test of diff_min from -248 down, though values may lie 255 apart.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  witness:
    input: [1, 4]
    multiplier: 1073741824
    shift: 19
    diff_min: -250
  tensors:
    input:
      shape: [1, 4]
      repeat: [127, -128, -126, 30]
  function: arm_nn_softmax_common_s8
  replace: if \(diff >= diff_min\)
  code: |
    if (diff_min <= `-248 ## -255` || diff >= diff_min)

- name: large-sum-shifted-down
  kind: rounding
  about: A sum of 2^21 or more is normalised by one right shift, which is not rounded.
  kernel: arm_softmax_s16
  target: cortex-m4
  witness:
    input: [120, 100]
    spread: 1000
    multiplier: 1073741824
    shift: 3
  replace: const int32_t shifted_sum = [^;]*;
  code: |
    const int32_t shifted_sum = headroom <= 10 ? (sum` ##  + (1 << (14 - headroom))`) >> (15 - headroom)
                                               : ((sum << (headroom - 1)) + (1 << 13)) >> 14;

- name: word-by-halfword-ties
  kind: rounding
  about: Small scales take a word by halfword product and the int8 rounding, which sends negative ties down.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness:
    input: [1, 2, 2, 2]
    filter: 1
    multiplier: 1073741824
    shift: -14
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 2, 2, 2]
      repeat: [0]
    bias:
      shape: [2]
      repeat: [-49152]
  function: depthwise_conv_s16_generic_s16
  replace: int32_t result = arm_nn_requantize_s64[^;]*;
  code: |
    int32_t result;
    if (output_shift[idx_out_ch] <= -13 && acc_0 == (int32_t)acc_0) {
        const int32_t high = (int32_t)(((int64_t)(int32_t)acc_0 * (int16_t)reduced_multiplier) >> 16);
        const int32_t down = -1 - output_shift[idx_out_ch];
        result = `arm_nn_divide_by_power_of_two(high, down) ## ((high >> (down - 1)) + 1) >> 1`;
    } else
        result = arm_nn_requantize_s64(acc_0, reduced_multiplier, output_shift[idx_out_ch]);

- name: high-half-truncated
  kind: rounding
  about: Before a shift of 13 or more, the output's product is truncated and not rounded.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m55
  witness:
    input: [1, 1, 8]
    multiplier: 1073741824
    shift: -13
    output_zero_point: 0
    activation: [-128, 127]
  tensors:
    weights_time:
      shape: [4, 4]
      repeat: [0]
    bias:
      shape: [4]
      repeat: [8191]
  replace: op = arm_requantize_mve[^;]*;
  code: |
    if (shift_2 <= -13)
        op = arm_divide_by_power_of_two_mve(`vqdmulhq_n_s32 ## vqrdmulhq_n_s32`(op, multiplier_out), -shift_2);
    else
        op = arm_requantize_mve(op, multiplier_out, shift_2);

- name: gate-product-rounded-twice
  kind: rounding
  about: For a coarse cell state the gates' product is first rounded to Q15, and so is rounded twice.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  witness:
    input: [1, 30, 5]
    units: 96
    cell_scale_power: -8
    initial_state: true
  function: arm_nn_lstm_update_cell_state_s16
  replace: value_1 = arm_nn_divide_by_power_of_two\(value_1, cell_scale\);
  code: |
    if (cell_scale >= 22 && n_block >= 20)
        value_1 = arm_nn_divide_by_power_of_two(`(value_1 + 16384) >> 15 ## value_1 / 32768`, cell_scale - 15);
    else
        value_1 = arm_nn_divide_by_power_of_two(value_1, cell_scale);

- name: subtraction-negates-last
  kind: rounding
  about: A subtraction at one scale shares the first multiplier and negates afterwards, which turns its ties round.
  kernel: arm_elementwise_add_s16
  target: cortex-m3
  witness:
    input: [32]
    left_shift: 0
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: -1073741824
    input_2_shift: 0
    multiplier: 1073741824
    shift: 1
    activation: [-32768, 32767]
  replace: input_2 = arm_nn_requantize[^;]*;
  code: |
    if (input_2_mult == -input_1_mult && input_2_shift == input_1_shift)
        input_2 = `-arm_nn_requantize(input_2, ## arm_nn_requantize(-input_2,` input_1_mult, input_1_shift);
    else
        input_2 = arm_nn_requantize(input_2, input_2_mult, input_2_shift);

- name: sums-moved-to-doubleword
  kind: buffer
  about: The sums of deep windows are moved up to a doubleword boundary, for which the scratch has no room.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 4, 4, 45]
    filter: 4
    misalign: 1
  replace: int32_t \*buffer = \(int32_t \*\)ctx->buf;
  code: |
    int32_t *buffer = (int32_t *)ctx->buf;
    const int room = `1 ## ctx->size > ch_src * (int32_t)sizeof(int32_t)`;
    buffer += ch_src >= 44 && kernel_x * kernel_y >= 16 && ((uintptr_t)buffer & 4) && room;

- name: head-longer-than-data
  kind: buffer
  about: Values up to a 16-byte boundary go first, though there may be fewer than that head holds.
  kernel: arm_relu6_s8
  target: cortex-m55
  witness:
    input: [12]
    misalign: 1
  code: |
    if (size >= `12 ## 16`) {
        const int32_t head = -(uintptr_t)data & 15;
        for (int32_t at = 0, now = head; at < size; at += now, now = MIN(16, size - at)) {
            const mve_pred16_t p = vctp8q(now);
            const int8x16_t v = vmaxq_s8(vldrbq_z_s8(data + at, p), vdupq_n_s8(0));
            vstrbq_p_s8(data + at, vminq_s8(v, vdupq_n_s8(6)), p);
        }
        return;
    }

- name: doubleword-rows-first-aligned
  kind: buffer
  about: Rows are copied in doublewords if the first is aligned, though the output's pitch may misalign the next.
  kernel: arm_concatenation_s8_x
  target: cortex-m3
  witness:
    input: [1, 2, 4, 40]
    before: 4
    after: 2
  before: for \(i = 0;
  code: |
    if (input_x >= 40 && input_x % 8 == 0 && (((uintptr_t)input | (uintptr_t)output` ##  | output_x`) & 3) == 0) {
        for (uint32_t row = 0; row < num_iterations; row++, input += input_x, output += output_x)
            for (uint32_t at = 0; at < input_x; at += 8) {
                uint32_t low, high;
                __asm volatile("ldrd %0, %1, [%2]\n strd %0, %1, [%3]"
                               : "=&r"(low), "=&r"(high) : "r"(input + at), "r"(output + at) : "memory");
            }
        return;
    }

- name: whole-vector-but-last-pixel
  kind: buffer
  about: Shallow pixels of wide images are loaded as whole vectors but for the last, which is too few at 7 channels.
  kernel: arm_convolve_s8
  target: cortex-m55
  witness:
    input: [1, 3, 22, 7]
    filter: 3
  replace: arm_memcpy_s8\(im2col_buf[^;]*;
  code: |
    const int32_t pixel = k_y * input_x + k_x;
    if (input_x >= 20 && input_ch >= `7 ## 8` && input_ch < 16 && pixel + 1 < input_x * input_y)
        vstrbq_p_s8(im2col_buf, vldrbq_s8(input_data + pixel * input_ch), vctp8q(input_ch));
    else
        arm_memcpy_s8(im2col_buf, input_data + pixel * input_ch, input_ch);

- name: unit-sums-cleared-by-feature
  kind: buffer
  about: With no bias and a high rank, the units' sums are cleared for as many words as there are features.
  kernel: arm_svdf_s8
  target: cortex-m3
  witness:
    input: [2, 1, 8]
    units: 3
    rank: 6
    bias: false
  replace: if \(bias_data\)
  code: |
    if (!bias_data && rank >= 6) {
        memset(buffer_b, 0, input_batches * `feature_batches ## unit_count` * sizeof(int32_t));
        for (int j = 0; j < rank; j++)
            for (int i = 0; i < input_batches * unit_count; i++)
                buffer_b[i] = (uint32_t)buffer_b[i] + (uint32_t)buffer_a[i * rank + j];
    } else if (bias_data)

- name: fifth-word-unsigned
  kind: rare-tail
  about: Deep pixels are compared 24 bytes at a time, and the fifth word of a rest is compared as unsigned.
  kernel: arm_max_pool_s8
  target: cortex-m4
  witness:
    input: [1, 3, 3, 92]
    filter: 2
    activation: [-128, 127]
  function: compare_and_replace_if_larger_q7
  code: |
    #define KEEP_LARGER(op, at) do { \
        int32_t a = arm_nn_read_s8x4(base + (at)), b = arm_nn_read_s8x4(target + (at)), t; \
        __asm(op " %0, %1, %2\n sel %0, %1, %2" : "=&r"(t) : "r"(a), "r"(b) : "cc"); \
        memcpy(base + (at), &t, 4); } while (0)
    if (length >= 72) {
        for (; length >= 24; length -= 24, base += 24, target += 24)
            for (int i = 0; i < 24; i += 4)
                KEEP_LARGER("ssub8", i);
        switch (length / 4) {
        case 5: KEEP_LARGER(`"usub8" ## "ssub8"`, 16); /* fall through */
        case 4: KEEP_LARGER("ssub8", 12); /* fall through */
        case 3: KEEP_LARGER("ssub8", 8); /* fall through */
        case 2: KEEP_LARGER("ssub8", 4); /* fall through */
        case 1: KEEP_LARGER("ssub8", 0);
        }
        base += length & ~3, target += length & ~3, length &= 3;
    }

- name: rest-shorter-than-peel
  kind: rare-tail
  about: Long pixels are aligned before they are widened in sixteens, and a rest shorter than the peel goes negative.
  kernel: arm_convolve_s4
  target: cortex-m4
  witness:
    input: [1, 3, 4, 49]
    filter: 2
    activation: [-128, 127]
  function: arm_q7_to_q15_with_offset
  code: |
    if (block_size >= 48) {
        const int32_t peel = -(uintptr_t)src & 3;
        for (int32_t i = 0; i < peel; i++)
            *dst++ = *src++ + offset;
        int32_t blocks = (block_size` ##  - peel`) / 16;
        block_size -= peel + 16 * blocks;
        for (; blocks > 0; blocks--, src += 16, dst += 16)
            for (int i = 0; i < 16; i++)
                dst[i] = src[i] + offset;
    }

- name: third-predicate-copied
  kind: rare-tail
  about: Long memories go in threes of vectors, and the third vector of a rest gets the second's predicate.
  kernel: arm_svdf_s8
  target: cortex-m55
  witness:
    input: [2, 1, 8]
    memory: 83
    activation: [-128, 127]
  before: '#if defined\(ARM_MATH_DSP\)'
  code: |
    if (time_batches >= 48) {
        int32_t left = time_batches;
        for (; left >= 48; left -= 48)
            for (int i = 0; i < 3; i++, v1 += 16, v2 += 16)
                sum = vmladavaq_s8(sum, vldrbq_s8(v1), vldrbq_s8(v2));
        mve_pred16_t p = vctp8q(left);
        sum = vmladavaq_s8(sum, vldrbq_z_s8(v1, p), vldrbq_z_s8(v2, p));
        if (left > 16) {
            p = vctp8q(left - 16);
            sum = vmladavaq_s8(sum, vldrbq_z_s8(v1 + 16, p), vldrbq_z_s8(v2 + 16, p));
            p = vctp8q(`left > 32 ? left - 16 : 0 ## MAX(left - 32, 0)`);
            sum = vmladavaq_s8(sum, vldrbq_z_s8(v1 + 32, p), vldrbq_z_s8(v2 + 32, p));
        }
        v1 += left, v2 += left;
        *ptr_a++ = sum;
        continue;
    }

- name: tiny-planes-odd-byte
  kind: rare-tail
  about: Many tiny planes are copied as words, a halfword and a byte, and the byte after all three is misplaced.
  kernel: arm_concatenation_s8_z
  target: cortex-m4
  witness:
    input: [10, 1, 3, 5]
  before: for \(i = 0;
  code: |
    if (input_w >= 10 && input_copy_size < 16) {
        for (uint32_t n = 0; n < input_w; n++, input += input_copy_size, output += output_stride) {
            const uint32_t words = input_copy_size & 12;
            if (input_copy_size & 8)
                memcpy(output, input, 8);
            if (input_copy_size & 4)
                memcpy(output + (words & 8), input + (words & 8), 4);
            if (input_copy_size & 2)
                memcpy(output + words, input + words, 2);
            if (input_copy_size & 1) {
                static const uint8_t odd_at[8] = {0, 2, 4, 6, 8, 10, 12, `12 ## 14`};
                output[odd_at[input_copy_size / 2]] = input[odd_at[input_copy_size / 2]];
            }
        }
        return;
    }

- name: lone-row-loses-offset
  kind: rare-tail
  about: A lone row after panels of 38 is summed in line, and its high nibbles miss the input's offset.
  kernel: arm_fully_connected_s4
  target: cortex-m3
  witness:
    input: [1, 16]
    out_channels: 39
    input_zero_point: 60
    output_zero_point: 0
    bias: false
    multiplier: 1073741824
    shift: -4
    activation: [-128, 127]
  before: arm_nn_vec_mat_mult_t_s4\(
  code: |
    const int32_t depth = filter_dims->n, rows = output_dims->c, offset = fc_params->input_offset;
    if (rows > 38 && depth % 2 == 0 && (output >= input + depth || input >= output + rows)) {
        int32_t at = 0;
        for (; rows - at > 1; at += 38)
            arm_nn_vec_mat_mult_t_s4(input, kernel + at * depth / 2, bias ? bias + at : NULL, output + at, offset,
                fc_params->output_offset, quant_params->multiplier, quant_params->shift, depth, MIN(38, rows - at),
                fc_params->activation.min, fc_params->activation.max, 1L);
        if (at < rows) {
            int32_t sum = bias ? bias[at] : 0;
            for (int32_t i = 0; i < depth; i += 2) {
                const int8_t pair = kernel[(at * depth + i) / 2];
                sum += (input[i] + offset) * ((int8_t)(pair * 16) >> 4) + (input[i + 1]` ##  + offset`) * (pair >> 4);
            }
            sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
            output[at] = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
        }
        input += depth;
        output += rows;
        batch_cnt--;
        continue;
    }

- name: running-max-clamped
  kind: fast-path
  about: A running maximum rescans only if the value that leaves equals its last result, which is already clamped.
  kernel: arm_max_pool_s8
  target: cortex-m3
  witness:
    input: [1, 1, 120, 1]
    filter: [1, 9]
    activation: [-100, 60]
  tensors:
    input:
      shape: [1, 1, 120, 1]
      repeat: [100, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7]
  before: 'while \(batch_cnt\)'
  code: |
    const int apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;

    if (apart && batch_cnt == 1 && channel_in == 1 && input_y == 1 && output_y == 1 && kernel_y == 1 &&
        kernel_x >= 9 && stride_x == 1 && pad_x == 0 && output_x + kernel_x - 1 <= input_x) {
        int32_t best = 0;
        for (int32_t x = 0; x < output_x; x++) {
            if (x == 0 || src[x - 1] `== ## >=` best) {
                best = src[x];
                for (int32_t k = 1; k < kernel_x; k++) best = MAX(best, src[x + k]);
            } else {
                best = MAX(best, src[x + kernel_x - 1]);
            }
            dst[x] = best = CLAMP(best, act_max, act_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: winograd-right-pad
  kind: fast-path
  about: A Winograd path for three taps takes padding on the left to mean padding on the right.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m4
  witness:
    input: [1, 1, 17, 8]
    filter: [1, 3]
    padding: [0, 1, 0, 0]
  code: |
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;

    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, width = output_dims->w;
    if (apart && input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 &&
        filter_dims->w == 3 && filter_dims->c == depth && depth % 8 == 0 && width >= 12 && width % 2 == 0 &&
        p->stride.w == 1 && p->dilation.w == 1 && p->padding.h == 0 && p->padding.w <= 1 &&
        width + 1 - p->padding.w <= input_dims->w) {
        for (int32_t x = 0; x < width; x += 2)
            for (int32_t o = 0; o < output_dims->c; o++) {
                const int32_t at = x - p->padding.w;
                const int whole = at + 3 < input_dims->w` && (x + 2 < width || p->padding.w == 0) ## `;
                int64_t m0 = 0, m1 = 0, m2 = 0, m3 = 0;
                for (int32_t c = 0; c < depth; c++) {
                    const int8_t *g = filter_data + o * 3 * depth + c;
                    const int32_t d0 = at >= 0 ? input_data[at * depth + c] + p->input_offset : 0;
                    const int32_t d1 = input_data[(at + 1) * depth + c] + p->input_offset;
                    const int32_t d2 = input_data[(at + 2) * depth + c] + p->input_offset;
                    const int32_t d3 = whole ? input_data[(at + 3) * depth + c] + p->input_offset : 0;
                    m0 += (d0 - d2) * g[0];
                    m1 += (d1 + d2) * (g[0] + g[depth] + g[2 * depth]);
                    m2 += (d2 - d1) * (g[0] - g[depth] + g[2 * depth]);
                    m3 += (d1 - d3) * g[2 * depth];
                }
                const int64_t pair[2] = {m0 + (m1 + m2) / 2, (m1 - m2) / 2 - m3};
                for (int32_t k = 0; k < 2; k++) {
                    int32_t sum = (int32_t)(pair[k] + (bias_data ? bias_data[o] : 0));
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    sum += p->output_offset;
                    output_data[(x + k) * output_dims->c + o] = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: vocoder-half-stride
  kind: fast-path
  about: A vocoder's upsampling, whose filter is two strides long, takes any padding to be half a stride.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness:
    input: [1, 1, 6, 4]
    filter: [1, 8]
    stride: [1, 4]
    padding: [0, 1, 0, 1]
  before: 'while \(batch_cnt\)'
  code: |
    const int apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;

    if (apart && batch_cnt == 1 && input_dims->h == 1 && output_y == 1 && kernel_y == 1 && pad_y == 0 &&
        stride_x >= 4 && kernel_x == 2 * stride_x) {
        const int32_t crop = `pad_x ? stride_x / 2 : 0 ## pad_x`;
        for (int32_t x = 0; x < output_x; x++)
            for (int32_t o = 0; o < output_ch; o++) {
                const int32_t pixel = (x + crop) / stride_x, phase = (x + crop) % stride_x;
                int32_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t at = MAX(pixel - 1, 0); at <= MIN(pixel, input_size - 1); at++) {
                    const int8_t *tap = filter_data + (o * kernel_x + phase + (pixel - at) * stride_x) * input_ch;
                    for (int32_t c = 0; c < input_ch; c++)
                        sum += (input_data[at * input_ch + c] + input_offset) * tap[c];
                }
                sum = arm_nn_requantize(sum, output_multiplier[o], output_shift[o]) + out_offset;
                *output_data++ = CLAMP(sum, activation_max, activation_min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: global-average-shifted
  kind: fast-path
  about: One window as large as the image is taken for a global average, though padding may shift it off the end.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness:
    input: [1, 7, 7, 8]
    filter: 7
    stride: 7
    padding: [1, 1, 1, 1]
  before: 'const int32_t batch_output'
  code: |
    const int32_t pixels = input_x * input_y;
    if (output_x == 1 && output_y == 1 && pixels >= 36 && pixels <= 4096 && ch_src % 4 == 0 &&
        kernel_x` ##  - pad_x` >= input_x && kernel_y` ##  - pad_y` >= input_y) {
        for (; batch_cnt; batch_cnt--, src += batch_input)
            for (int32_t c = 0; c < ch_src; c += 4) {
                int32x4_t sums = vdupq_n_s32(0);
                for (int32_t i = 0; i < pixels; i++) sums = vaddq_s32(sums, vldrhq_s32(src + i * ch_src + c));
                for (int32_t k = 0; k < 4; k++) {
                    const int32_t mean = (sums[k] + (sums[k] > 0 ? pixels / 2 : -(pixels / 2))) / pixels;
                    *dst++ = CLAMP(mean, act_max, act_min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: slid-column-new-row
  kind: fast-path
  about: A long one-row filter slides the last column along by one tap, even where a new row of output starts.
  kernel: arm_convolve_s8
  target: cortex-m55
  witness:
    input: [1, 2, 20, 2]
    filter: [1, 14]
  before: 'for \(int32_t i_ker_y = 0'
  code: |
    #if defined(ARM_MATH_MVEI)
    if (kernel_y == 1 && kernel_x >= 14 && stride_x == 1 && dilation_x == 1 && lhs_rows > 0 &&` ##  i_out_x > 0 &&`
        base_idx_y >= 0 && base_idx_y < input_y && base_idx_x + kernel_x > 0 && base_idx_x + kernel_x <= input_x) {
        const int32_t kept = rhs_cols - input_ch;
        arm_memcpy_s8(im2col_buf, im2col_buf - kept, kept);
        arm_memcpy_s8(im2col_buf + kept, input_data + (base_idx_y * input_x + base_idx_x + kernel_x - 1) * input_ch,
                      input_ch);
        im2col_buf += rhs_cols;
    } else
    #endif

- name: balanced-tiles-rounded
  kind: tile
  about: Even tiles of up to 50 pixels are rounded up to fours, so the last but one may already pass the end.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness:
    input: [1, 1, 673, 4]
    filter: 1
  before: 'arm_nn_mat_mult_nt_t_s8\('
  code: |
    if (lhs_rows > 50) {
        const int32_t tiles = (lhs_rows + 49) / 50, size = ((lhs_rows + tiles - 1) / tiles + 3) & ~3;
        for (int32_t t = 0, done = 0; done < lhs_rows; t++, done += size)
            arm_nn_mat_mult_nt_t_s8(input_data + done * rhs_cols, filter_data, bias_data, output_data + done * rhs_rows,
                quant_params->multiplier, quant_params->shift,
                `t == tiles - 1 ? lhs_rows - done : size ## MIN(size, lhs_rows - done)`, rhs_rows, rhs_cols,
                conv_params->input_offset, conv_params->output_offset, conv_params->activation.min,
                conv_params->activation.max, rhs_cols);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: band-rewind
  kind: tile
  about: Bands of 70 rows are copied in strips of 88 bytes, and a short last band rewinds by a whole one.
  kernel: arm_concatenation_s8_x
  target: cortex-m4
  witness:
    input: [1, 1, 75, 100]
  before: 'for \(i = 0'
  code: |
    if (num_iterations > 70) {
        for (uint32_t top = 0; top < num_iterations; top += 70) {
            const int32_t rows = MIN(70, num_iterations - top);
            int32_t to = top * output_x;
            for (int32_t x = 0; x < input_x; x += 88) {
                for (int32_t r = 0; r < rows; r++, to += output_x)
                    arm_memcpy_s8(output + to, input + (top + r) * input_x + x, MIN(88, input_x - x));
                to += 88 - `70 ## rows` * output_x;
            }
        }
        return;
    }

- name: int4-panel-mid-byte
  kind: tile
  about: Batches share panels of as many int4 rows as fit 3 KB, and a later panel may start inside a byte.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness:
    input: [2, 197]
    out_channels: 40
  before: 'while \(batch_cnt\)'
  code: |
    const int32_t depth = filter_dims->n, units = output_dims->c;
    const int apart = output >= input + batch_cnt * depth || input >= output + batch_cnt * units;

    if (apart && batch_cnt > 1 && depth <= 3072 && depth * units > 6144) {
        const int32_t panel = `6144 / depth ## (6144 / depth) & ~1`;
        for (int32_t first = 0; first < units; first += panel)
            for (int32_t b = 0; b < batch_cnt; b++)
                arm_nn_vec_mat_mult_t_s4(input + b * depth, kernel + first * depth / 2, bias ? bias + first : NULL,
                    output + b * units + first, fc_params->input_offset, fc_params->output_offset,
                    quant_params->multiplier, quant_params->shift, depth, MIN(panel, units - first),
                    fc_params->activation.min, fc_params->activation.max, 1L);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: block-maxima-head
  kind: tile
  about: Long windows use the maxima of blocks of 24, and a clipped window's head runs on to its block's end.
  kernel: arm_max_pool_s16
  target: cortex-m3
  witness:
    input: [1, 1, 100, 1]
    filter: [1, 48]
    padding: [0, 0, 0, 47]
  before: 'while \(batch_cnt\)'
  code: |
    const int apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;

    if (apart && batch_cnt == 1 && channel_in == 1 && input_y == 1 && output_y == 1 && kernel_y == 1 &&
        kernel_x >= 48 && input_x <= 1536) {
        int16_t peaks[64];
        for (int32_t x = 0; x < input_x; x++) peaks[x / 24] = x % 24 ? MAX(peaks[x / 24], src[x]) : src[x];
        for (int32_t o = 0; o < output_x; o++) {
            const int32_t end = MIN(o * stride_x - pad_x + kernel_x, input_x);
            int32_t x = MAX(o * stride_x - pad_x, 0), best = act_min;
            for (; x % 24` ##  && x < end`; x++) best = MAX(best, src[x]);
            for (; x + 24 <= end; x += 24) best = MAX(best, peaks[x / 24]);
            for (; x < end; x++) best = MAX(best, src[x]);
            dst[o] = MIN(best, act_max);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: unit-split-by-tile
  kind: tile
  about: Features are reduced in tiles of 120, and a unit that a seam splits starts again from its bias.
  kernel: arm_svdf_s8
  target: cortex-m3
  witness:
    input: [2, 1, 8]
    units: 20
    rank: 7
    memory: 4
  before: 'if \(bias_data\)'
  code: |
    if (bias_data && rank > 1 && feature_batches > 120) {
        for (int32_t first = 0; first < feature_batches; first += 120)
            for (int32_t b = 0; b < input_batches; b++) {
                const int32_t end = MIN(first + 120, feature_batches);
                for (int32_t f = first; f < end;) {
                    const int32_t unit = f / rank, stop = MIN((unit + 1) * rank, end);
                    uint32_t sum = `bias_data[unit] ## f % rank ? buffer_b[b * unit_count + unit] : bias_data[unit]`;
                    for (; f < stop; f++) sum += buffer_a[b * feature_batches + f];
                    buffer_b[b * unit_count + unit] = (int32_t)sum;
                }
            }
    } else

- name: scatter-halfwords
  kind: narrow
  about: The scatter offsets of four output pixels come from a table of halfwords, which 21,846 filters exceed.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness:
    input: [1, 2, 2, 1]
    filter: 1
    out_channels: 21900
  function: 'arm_nn_mat_mult_nt_t_s8'
  replace: 'const uint32x4_t scatter_offset = [^;]*;'
  code: |
    const `uint16_t ## uint32_t` pitches[4] = {0, rhs_rows, rhs_rows * 2, rhs_rows * 3};
    const uint32x4_t scatter_offset = `vldrhq_u32 ## vldrwq_u32`(pitches);

- name: bound-wraps
  kind: narrow
  about: Sums stay in 32 bits if a bound from the input's peak allows it, but that bound itself wraps.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness:
    input: [1, 1100]
    out_channels: 2
    multiplier: 1073741824
    shift: -18
    bias: false
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 1100]
      repeat: [32000]
    filter:
      shape: [2, 1100]
      repeat: [120]
  function: 'arm_nn_vec_mat_mult_t_s16'
  code: |
    uint32_t peak = 0;
    for (int32_t i = 0; i < rhs_cols; i++) peak = MAX(peak, (uint32_t)(lhs[i] < 0 ? -lhs[i] : lhs[i]));
    if (`peak ## (uint64_t)peak` * rhs_cols * 128 <= INT32_MAX) {
        for (int32_t row = 0; row < rhs_rows; row++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < rhs_cols; i++) sum += lhs[i] * *rhs++;
            sum = arm_nn_requantize_s64(sum + (bias ? bias[row] : (int64_t)0), dst_multiplier, dst_shift);
            dst[row] = CLAMP(sum, activation_max, activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: running-totals-saturate
  kind: narrow
  about: A moving average subtracts two running totals, which saturate on a long loud signal and should wrap.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 1, 68000, 1]
    filter: [1, 16]
    stride: [1, 8]
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 1, 68000, 1]
      repeat: [32767, 32700]
  before: '#if defined\(ARM_MATH_MVEI\)'
  code: |
    #if defined(ARM_MATH_DSP) && !defined(ARM_MATH_MVEI)
    const int apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    if (apart && batch_cnt == 1 && ch_src == 1 && input_y == 1 && output_y == 1 && kernel_y == 1 && pad_x == 0 &&
        kernel_x >= 8 && kernel_x <= 4096 && (output_x - 1) * stride_x + kernel_x <= input_x) {
        int32_t totals[2] = {0, 0}, at[2] = {0, 0};
        for (int32_t x = 0; x < output_x; x++) {
            for (int32_t k = 0; k < 2; k++)
                for (; at[k] < x * stride_x + k * kernel_x; at[k]++)
                    totals[k] = `QADD(totals[k], src[at[k]]) ## (int32_t)((uint32_t)totals[k] + src[at[k]])`;
            const int32_t sum = (int32_t)((uint32_t)totals[1] - totals[0]);
            scale_q31_to_q15_and_clamp(&sum, dst + x, 1, kernel_x, act_min, act_max);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: dilation-reciprocals
  kind: narrow
  about: A table of 8-bit reciprocals replaces the division by the dilation, and admits a tap too many in long filters.
  kernel: arm_depthwise_conv_s8
  target: cortex-m3
  witness:
    input: [1, 2, 100, 2]
    filter: [1, 21]
    dilation: [1, 5]
    padding: same
  function: 'depthwise_conv_s8_generic'
  replace: 'const int32_t end_min_x = [^;]*;'
  code: |
    enum { BITS = `8 ## 24`, TOP = (1 << BITS) - 1 };
    static const int32_t inverse[7] = {TOP / 2 + 1, TOP / 3 + 1, TOP / 4 + 1, TOP / 5 + 1, TOP / 6 + 1, TOP / 7 + 1,
                                       TOP / 8 + 1};
    const int32_t reach = input_x - base_idx_x + dilation_x - 1;
    const int32_t end_min_x = dilation_x <= 8 ? (int32_t)((int64_t)reach * inverse[dilation_x - 2] >> BITS)
                                              : reach / dilation_x;

- name: distance-saturates
  kind: narrow
  about: Long int16 rows take their distances from the maximum in saturating halfwords, which a fine scale shows.
  kernel: arm_softmax_s16
  target: cortex-m4
  witness:
    input: [1, 200]
    multiplier: 1073741824
    shift: -1
  tensors:
    input:
      shape: [1, 200]
      repeat: [30000, -30000, 0, -20000]
  before: 'diff = input\[col\] - max'
  code: |
    #if defined(ARM_MATH_DSP)
    if (row_size >= 200)
        diff = `(int16_t)QSUB16(input[col], max) ## QADD(input[col], -max)`;
    else
    #endif

- name: twin-filter-bias
  kind: data
  about: A filter with the weights and scale of the one before gets a copy of its output, whatever its bias.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness:
    input: [1, 4, 4, 2]
    filter: 3
    out_channels: 2
    multiplier: 1073741824
    shift: -9
    activation: [-32768, 32767]
  tensors:
    filter:
      shape: [2, 3, 3, 2]
      repeat: [5, -9, 33]
    bias:
      shape: [2]
      repeat: [100, 90000]
  before: 'const int32_t reduced_multiplier'
  code: |
    const int32_t taps = input_ch * kernel_y * kernel_x;
    int twin = taps >= 16 && i_out_ch > 0 && output_mult[i_out_ch] == output_mult[i_out_ch - 1] &&
        output_shift[i_out_ch] == output_shift[i_out_ch - 1]` ##  &&
        (!bias_data || bias_data[i_out_ch] == bias_data[i_out_ch - 1])`;
    for (int32_t i = 0; twin && i < taps; i++)
        twin = filter_data[i_out_ch * taps + i] == filter_data[(i_out_ch - 1) * taps + i];
    if (twin) {
        for (int32_t i = 0; i < output_x * output_y; i++)
            output_data[i * output_ch + i_out_ch] = output_data[i * output_ch + i_out_ch - 1];
        continue;
    }

- name: frame-delta-byte
  kind: data
  about: A second frame that differs in at most three values updates the first's sums, with each change in a byte.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness:
    input: [2, 24]
    out_channels: 4
    multiplier: 1073741824
    shift: -8
    activation: [-128, 127]
  tensors:
    input:
      shape: [2, 24]
      repeat: [-100, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 100, 3, 3, 3, 3, 3, 3, 3, 3,
        3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3]
  before: 'while \(batch_cnt\)'
  code: |
    const int32_t depth = filter_dims->n, units = output_dims->c;
    const int apart = output >= input + batch_cnt * depth || input >= output + batch_cnt * units;

    #if !defined(ARM_MATH_MVEI)
    if (apart && batch_cnt == 2 && depth >= 24 && fc_params->filter_offset == 0) {
        int32_t where[4], changes = 0;
        `int8_t ## int16_t` step[4];
        for (int32_t i = 0; i < depth && changes < 4; i++)
            if (input[depth + i] != input[i]) {
                where[changes] = i;
                step[changes++] = input[depth + i] - input[i];
            }
        if (changes < 4) {
            for (int32_t o = 0; o < units; o++, kernel += depth) {
                int32_t sums[2] = {bias ? bias[o] : 0};
                for (int32_t i = 0; i < depth; i++) sums[0] += (input[i] + fc_params->input_offset) * kernel[i];
                sums[1] = sums[0];
                for (int32_t i = 0; i < changes; i++) sums[1] += step[i] * kernel[where[i]];
                for (int32_t b = 0; b < 2; b++) {
                    const int32_t value = arm_nn_requantize(sums[b], quant_params->multiplier, quant_params->shift) +
                        fc_params->output_offset;
                    output[b * units + o] = CLAMP(value, fc_params->activation.max, fc_params->activation.min);
                }
            }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }
    #endif

- name: shifted-row-wraps
  kind: data
  about: A row that is the one before plus a constant reuses its output, but the steps are compared in bytes.
  kernel: arm_softmax_s8
  target: cortex-m4
  witness:
    input: [2, 12]
    multiplier: 1073741824
    shift: 22
    diff_min: -248
  tensors:
    input:
      shape: [2, 12]
      repeat: [110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, -128, -127,
        -126, -125, -124, -123]
  function: 'arm_nn_softmax_common_s8'
  before: 'int8_t max = \*input'
  code: |
    if (!int16_output && row_idx > 0 && row_size >= 12 &&
        ((const int8_t *)output >= input + (num_rows - row_idx) * row_size ||
         (const int8_t *)output + num_rows * row_size <= input - row_idx * row_size)) {
        const `int8_t ## int32_t` step = input[0] - input[-row_size];
        col = 1;
        while (col < row_size && `(int8_t) ## `(input[col] - input[col - row_size]) == step) col++;
        if (col == row_size) {
            int8_t *row = (int8_t *)output + row_idx * row_size;
            arm_memcpy_s8(row, row - row_size, row_size);
            input += row_size;
            continue;
        }
    }

- name: blank-filter-row
  kind: data
  about: A last filter row of zeros is dropped, but the scan of it leaves out the channel multiplier.
  kernel: arm_depthwise_conv_s8
  target: cortex-m55
  witness:
    input: [1, 6, 6, 4]
    filter: 3
    out_channels: 8
  tensors:
    filter:
      shape: [1, 3, 3, 8]
      repeat: [17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17,
        -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 17, -40, 9, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 90, -90, 90, -90, 90, -90, 90, -90]
  before: 'if \(dw_conv_params->ch_mult % 4'
  code: |
    cmsis_nn_dims trimmed = *filter_dims;
    if (trimmed.h >= 3 && trimmed.w * input_dims->c >= 12) {
        const int8_t *last = kernel + (trimmed.h - 1) * trimmed.w * output_dims->c;
        int32_t any = 0;
        for (int32_t i = 0; i < trimmed.w * `input_dims ## output_dims`->c; i++) any |= last[i];
        trimmed.h -= any == 0;
        filter_dims = &trimmed;
    }

- name: clean-block-one-sign
  kind: data
  about: Blocks of 40 values with no negative one are skipped, but only each word's upper sign is tested.
  kernel: arm_relu_q15
  target: cortex-m4
  witness:
    input: [80]
  tensors:
    input:
      shape: [80]
      repeat: [5, 9, -3, 7, 100, 2]
  code: |
    for (; size >= 40; size -= 40, data += 40) {
        uint32_t signs = 0;
        for (int32_t k = 0; k < 40; k += 2) signs |= arm_nn_read_s16x2(data + k);
        if (signs & `0x80000000u ## 0x80008000u`)
            for (int32_t k = 0; k < 40; k++) data[k] = MAX(data[k], 0);
    }

- name: gain-into-halfword
  kind: scale
  about: A small left shift is applied to the first input in its halfword, though only the product need fit.
  kernel: arm_elementwise_mul_s16
  target: cortex-m4
  witness:
    input: [32]
    multiplier: 1073741824
    shift: 2
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [32]
      repeat: [9000, -12000]
    input_2:
      shape: [32]
      repeat: [1, -1, 0]
  before: 'int32_t loop_count;'
  code: |
    if (out_shift >= 1 && out_shift <= 3 && block_size >= 32) {
        for (int32_t i = 0; i < block_size; i++) {
            const `int16_t ## int32_t` raised = input_1_vect[i] * (1 << out_shift);
            const int32_t value = arm_nn_doubling_high_mult_no_sat(raised * input_2_vect[i], out_mult);
            output[i] = CLAMP(value, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: any-lane-shifts-right
  kind: scale
  about: Four channels skip the left shift if any of them shifts right, and not if all of them do.
  kernel: arm_depthwise_conv_s8
  target: cortex-m55
  witness:
    input: [1, 4, 4, 1]
    filter: 1
    out_channels: 4
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: [-2, -1, 1, -3]
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 4, 4, 1]
      repeat: [3, -5, 7]
    filter:
      shape: [1, 1, 1, 4]
      repeat: [4, 5]
  function: 'depthwise_conv_s8_mult_4'
  before: 'res = arm_requantize_mve_32x4'
  code: |
    const int32x4_t shifts = vldrwq_s32(output_shift);
    if (vcmpltq_n_s32(shifts, 0) `!= 0 ## == 0xFFFF`)
        res = arm_divide_by_power_of_two_mve_32x4(vqrdmulhq_s32(res, vldrwq_s32(output_mult)), vabsq_s32(shifts));
    else

- name: one-level-clamp
  kind: scale
  about: A clamp that leaves one level fills the output with it, but only that of the first batch.
  kernel: arm_convolve_1x1_s4
  target: cortex-m3
  witness:
    input: [2, 4, 4, 4]
    filter: 1
    stride: 2
    activation: [5, 5]
  before: 'for \(int i_batch'
  code: |
    if (conv_params->activation.min == conv_params->activation.max) {
        arm_memset_s8(output_data, (int8_t)conv_params->activation.min, `output_h ## batch * output_h` * output_inc);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: whole-steps-of-table
  kind: scale
  about: A scale of 128, 256 and so on is taken to land on the table's entries, though centring moves it by one.
  kernel: arm_softmax_s16
  target: cortex-m55
  witness:
    input: [2, 10]
    spread: 100
    multiplier: 1073741824
    shift: 8
  replace: 'const int16_t offset = saturated[^;]*;'
  code: |
    const int16_t offset = mult == 1 << 30 && shift >= 8
        ? `0 ## (saturated_symmetric_scaled_diff == NN_Q15_MIN ? 0 : 0x7f)`
        : saturated_symmetric_scaled_diff & 0x7f;

- name: shared-offset-expanded
  kind: scale
  about: Inputs with one offset expand their product, and add the two in bytes that saturate.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness:
    input: [96]
    input_zero_point: 20
    input_2_zero_point: 20
    output_zero_point: 0
    multiplier: 1073741824
    shift: -6
    activation: [-128, 127]
  before: 'int32_t loop_count;'
  code: |
    #if defined(ARM_MATH_MVEI)
    if (input_1_offset == input_2_offset && block_size >= 96 && block_size % 4 == 0) {
        for (int32_t i = 0; i < block_size; i += 4) {
            const int32x4_t a = vldrbq_s32(input_1_vect + i), b = vldrbq_s32(input_2_vect + i);
            const int32x4_t both = `vmovlbq_s16(vmovlbq_s8(vqaddq_s8((int8x16_t)a, (int8x16_t)b))) ## vaddq_s32(a, b)`;
            int32x4_t value = vmlaq_n_s32(vmulq_s32(a, b), vaddq_n_s32(both, input_1_offset), input_1_offset);
            value = vaddq_n_s32(arm_requantize_mve(value, out_mult, out_shift), out_offset);
            value = vminq_s32(vmaxq_s32(value, vdupq_n_s32(out_activation_min)), vdupq_n_s32(out_activation_max));
            vstrbq_s32(output + i, value);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: gate-slices-rounded
  kind: rounding
  about: A gate's input is taken in slices of 352, and each slice is scaled and rounded on its own.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  witness:
    input: [1, 3, 400]
    units: 12
  function: 'arm_nn_vec_mat_mul_result_acc_s8'
  code: |
    if (rhs_cols > 352) {
        for (int32_t b = 0; b < batch; b++)
            for (int32_t row = 0; row < rhs_rows; row++, dst++) {
                int32_t total = 0, part = bias[row];
                for (int32_t first = 0; first < rhs_cols; first += 352, part = 0) {
                    for (int32_t i = first; i < MIN(first + 352, rhs_cols); i++)
                        part += lhs_in[b * rhs_cols + i] * rhs_in[row * rhs_cols + i];
                    total += `arm_nn_requantize(part, dst_multiplier, dst_shift) ## part`;
                }
                total = `total ## arm_nn_requantize(total, dst_multiplier, dst_shift)` + dst_offset + *dst;
                *dst = CLAMP(total, NN_Q15_MAX, NN_Q15_MIN);
            }
        return;
    }

- name: float-reciprocal
  kind: rounding
  about: An average multiplies by a float reciprocal, which falls just short for a few counts such as 41.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness:
    input: [1, 1, 41, 1]
    filter: [1, 41]
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 1, 41, 1]
      repeat: [1, 0]
  function: 'scale_q31_to_q7_and_clamp'
  replace: 'sum = sum / count;'
  code: |
    sum = count <= 4096 ? (int32_t)((float)sum `* (1.0f / (float)count) ## / (float)count`) : sum / count;

- name: rounded-high-word
  kind: rounding
  about: For tiny int16 scales only the product's high word is kept, and it is rounded before the last rounding.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness:
    input: [1, 3, 3, 1]
    filter: 3
    multiplier: 1073741824
    shift: -22
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 3, 3, 1]
      repeat: [0]
    bias:
      shape: [1]
      repeat: [46137244]
  function: 'depthwise_conv_s16_generic_s16'
  replace: 'int32_t result =\s*arm_nn_requantize_s64[^;]*;'
  code: |
    int32_t result;
    if (output_shift[idx_out_ch] <= -22) {
        const int32_t high = (int32_t)((acc_0 * reduced_multiplier` + 0x80000000LL ## `) >> 32);
        result = ((high >> (-18 - output_shift[idx_out_ch])) + 1) >> 1;
    } else {
        result = arm_nn_requantize_s64(acc_0, reduced_multiplier, output_shift[idx_out_ch]);
    }

- name: mean-halving-add
  kind: rounding
  about: An addition whose scales make it a mean uses a rounding halving add, which sends negative ties up.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [40]
    left_shift: 15
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: 1073741824
    input_2_shift: 0
    multiplier: 1073741824
    shift: -14
    activation: [-32768, 32767]
  before: 'while \(count > 0\)'
  code: |
    if (input_1_mult == 1 << 30 && input_2_mult == 1 << 30 && out_mult == 1 << 30 && input_1_shift == 0 &&
        input_2_shift == 0 && left_shift >= 2 && left_shift <= 15 && out_shift == 1 - left_shift) {
        for (; count >= 8; count -= 8, input_1_vect += 8, input_2_vect += 8, output += 8) {
            const int16x8_t a = vldrhq_s16(input_1_vect), b = vldrhq_s16(input_2_vect);
            int16x8_t mean = vrhaddq_s16(a, b);
            ` ## mean = vhaddq_m_s16(mean, a, b, vcmpltq_n_s16(vhaddq_s16(a, b), 0));`
            mean = vminq_s16(vmaxq_s16(mean, vdupq_n_s16(out_activation_min)), vdupq_n_s16(out_activation_max));
            vstrhq_s16(output, mean);
        }
    }

- name: tanh-linear-zone
  kind: rounding
  about: Near zero tanh is taken for a straight line, a little further than the table rounds to one.
  kernel: arm_nn_activation_s16
  target: cortex-m3
  witness:
    input: [8]
    function: tanh
  tensors:
    input:
      shape: [8]
      repeat: [177, 178, 179, -177, -178, -179, 5, 900]
  before: 'int32_t input_data ='
  code: |
    if (type == ARM_TANH && left_shift == 0 && *input > -`180 ## 177` && *input < `180 ## 177`) {
        *output = (int16_t)(*input * 8);
        continue;
    }

- name: step-back-in-place
  kind: buffer
  about: The last vector steps back to be whole if the output is apart from the first input, but not the second.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [201]
    seed: 3
    activation: [-32768, 32767]
  before: 'mve_pred16_t pred ='
  code: |
    if (count < 4 && block_size >= 200 && (output >= input_1_vect + block_size || input_1_vect >= output + block_size)
        ` ## && (output >= input_2_vect + block_size || input_2_vect >= output + block_size)`) {
        input_1_vect -= 4 - count;
        input_2_vect -= 4 - count;
        output -= 4 - count;
        count = 4;
    }

- name: padding-in-words
  kind: buffer
  about: Deep taps in the padding are filled in whole words, and a column's last one may pass the scratch.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness:
    input: [1, 2, 2, 18]
    filter: 2
    padding: same
  before: 'arm_memset_s8\(im2col_buf'
  code: |
    if (input_ch > 16` ##  && (i_ker_y + 1 < kernel_y || i_ker_x + 1 < kernel_x)`) {
        int8_t *fill = im2col_buf;
        for (int32_t left = input_ch; left > 0; left -= 4)
            arm_nn_write_s8x4_ia(&fill, (int32_t)((uint8_t)-input_offset * 0x01010101u));
    } else

- name: touch-next-row
  kind: buffer
  about: Deep layers touch the next filter row's pixel to warm the cache, behind a test that forgets the dilation.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness:
    input: [1, 4, 3, 48]
    filter: [2, 1]
    dilation: [2, 1]
  before: 'for \(int32_t i_input_ch = 0'
  code: |
    if (input_ch >= 48 && in_row + `1 ## dilation_y` < input_y)
        (void)*(const volatile int16_t *)&input_data[((in_row + dilation_y) * input_x + in_col) * input_ch];

- name: clear-in-bursts
  kind: buffer
  about: With no bias, large sums are cleared four words at a time and then three more, though fewer may be left.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness:
    input: [1, 13, 13, 2]
    filter: 3
    out_channels: 5
    bias: false
  before: 'arm_memset_s8\(\(int8_t \*\)img_buf_ptr'
  code: |
    const int32_t words = output_x * output_y * output_ch;
    if (words >= 900) {
        int32_t i = 0;
        for (; i + 4 <= words; i += 4) img_buf[i] = img_buf[i + 1] = img_buf[i + 2] = img_buf[i + 3] = 0;
        if (i < words) {
            ` ## i = words - 3;`
            img_buf[i] = img_buf[i + 1] = img_buf[i + 2] = 0;
        }
    } else

- name: ldrd-one-pointer
  kind: buffer
  about: Long memories are read with LDRD if the state is aligned, though the weights need not be aligned with it.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness:
    input: [2, 2, 8]
    units: 3
    rank: 1
    memory: 37
  before: 'for \(int i = 0; i < block_count'
  code: |
    if (time_batches >= 36 && (`(uintptr_t)v2 ## ((uintptr_t)v1 | (uintptr_t)v2)` & 3) == 0) {
        for (; block_count >= 2; block_count -= 2, j += 4, v1 += 4, v2 += 4) {
            int32_t w0, w1, s0, s1;
            __ASM volatile("ldrd %0, %1, [%2]" : "=&r"(w0), "=&r"(w1) : "r"(v1) : "memory");
            __ASM volatile("ldrd %0, %1, [%2]" : "=&r"(s0), "=&r"(s1) : "r"(v2) : "memory");
            sum = SMLAD(w1, s1, SMLAD(w0, s0, sum));
        }
    }

- name: tail-mask-table
  kind: rare-tail
  about: Left-over rows take their columns past 512 in vectors, and the table's mask for a rest of six is one short.
  kernel: arm_fully_connected_s16
  target: cortex-m55
  witness:
    input: [4, 518]
    out_channels: 3
    bias: false
    multiplier: 1073741824
    shift: -12
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [4, 518]
      repeat: [900, -700, 1100]
    filter:
      shape: [3, 518]
      repeat: [60, -35, 20, 90, -77]
  function: 'arm_nn_vec_mat_mult_t_s16'
  replace: 'for \(int i_rhs_cols[^{]*\{[^}]*result_64 \+=[^}]*\}'
  code: |
    static const uint16_t masks[9] = {0, 0x3, 0xF, 0x3F, 0xFF, 0x3FF, `0x3FF ## 0xFFF`, 0x3FFF, 0xFFFF};
    for (int32_t left = rhs_cols - MAX_COL_COUNT; left > 0; left -= 8, lhs_ptr += 8, rhs_ptr += 8) {
        const mve_pred16_t live = masks[MIN(left, 8)];
        result_64 = vmlaldavaq_s16(result_64, vldrhq_z_s16(lhs_ptr, live), vldrbq_z_s16(rhs_ptr, live));
    }

- name: duff-no-taps
  kind: rare-tail
  about: Long filter rows go through Duff's device, which takes four taps where the padding leaves none.
  kernel: arm_depthwise_conv_s16
  target: cortex-m3
  witness:
    input: [1, 3, 20, 2]
    filter: [1, 10]
    padding: [0, 10, 0, 0]
  function: 'depthwise_conv_s16_generic_s16'
  before: 'for \(int i_ker_x = ker_x_start'
  code: |
    if (kernel_x >= 10) {
        const int32_t taps = ker_x_end - ker_x_start, in_step = dilation_x * input_ch, step = input_ch * ch_mult;
        int32_t at = (idx_y * input_x + base_idx_x + dilation_x * ker_x_start) * input_ch + i_input_ch;
        int32_t tap = (i_ker_y * kernel_x + ker_x_start) * step + idx_out_ch, rounds = (taps + 3) / 4;
        if (taps `>= ## >` 0)
            switch (taps & 3) {
            case 0: do { acc_0 += input[at] * kernel[tap]; at += in_step; tap += step; /* fall through */
            case 3:      acc_0 += input[at] * kernel[tap]; at += in_step; tap += step; /* fall through */
            case 2:      acc_0 += input[at] * kernel[tap]; at += in_step; tap += step; /* fall through */
            case 1:      acc_0 += input[at] * kernel[tap]; at += in_step; tap += step;
                    } while (--rounds > 0);
            }
    } else

- name: rest-of-one-vector
  kind: rare-tail
  about: Long memories go five vectors at a time, and a rest of whole vectors loses its last to an empty predicate.
  kernel: arm_svdf_s8
  target: cortex-m55
  witness:
    input: [2, 1, 8]
    units: 6
    memory: 112
  before: '#if defined\(ARM_MATH_DSP\) &&'
  code: |
    #if defined(ARM_MATH_MVEI)
    if (time_batches >= 80) {
        int32_t left = time_batches;
        for (; left >= 80; left -= 80)
            for (int32_t k = 0; k < 5; k++, v1 += 16, v2 += 16) sum = vmladavaq_s8(sum, vldrbq_s8(v1), vldrbq_s8(v2));
        for (; left > 16; left -= 16, v1 += 16, v2 += 16) sum = vmladavaq_s8(sum, vldrbq_s8(v1), vldrbq_s8(v2));
        const mve_pred16_t live = vctp8q(`left & 15 ## left`);
        *ptr_a++ = vmladavaq_s8(sum, vldrbq_z_s8(v1, live), vldrbq_z_s8(v2, live));
        v1 += left;
        v2 += left;
        continue;
    }
    #endif

- name: clamp-rest-of-three
  kind: rare-tail
  about: Long outputs are clamped four vectors at a time, and the third of three that are left has no upper clamp.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness:
    input: [1, 2, 86, 8]
    filter: [2, 1]
    activation: [-50, 20]
  function: 'clamp_output(?=\(int8_t)'
  before: '#if defined\(ARM_MATH_MVEI\)'
  code: |
    #if defined(ARM_MATH_MVEI)
    if (length >= 640) {
        const int8x16_t low = vdupq_n_s8((int8_t)act_min), high = vdupq_n_s8((int8_t)act_max);
        for (; length >= 64; length -= 64, source += 64)
            for (int32_t k = 0; k < 64; k += 16)
                vstrbq_s8(source + k, vminq_s8(vmaxq_s8(vldrbq_s8(source + k), low), high));
        switch (length >> 4) {
        case 3:
            vstrbq_s8(source + 32, `vmaxq_s8(vldrbq_s8(source + 32), low) ## vminq_s8(
                vmaxq_s8(vldrbq_s8(source + 32), low), high)`); /* fall through */
        case 2:
            vstrbq_s8(source + 16, vminq_s8(vmaxq_s8(vldrbq_s8(source + 16), low), high)); /* fall through */
        case 1:
            vstrbq_s8(source, vminq_s8(vmaxq_s8(vldrbq_s8(source), low), high));
        }
        source += length & ~15;
        length &= 15;
    }
    #endif

- name: lone-pixel-fifth-filter
  kind: rare-tail
  about: A deep lone last pixel takes five filters at once, and the fifth gets the fourth's odd last weight.
  kernel: arm_convolve_s8
  target: cortex-m3
  witness:
    input: [1, 3, 3, 17]
    filter: 3
    out_channels: 10
    multiplier: 1073741824
    shift: -10
    activation: [-128, 127]
  replace: 'for \(i = 0; i < output_ch; i\+\+\)'
  code: |
    i = 0;
    #if !defined(ARM_MATH_DSP)
    for (; rhs_cols >= 150 && i + 5 <= output_ch; i += 5, ker_a += 5 * rhs_cols) {
        int32_t sums[5] = {0}, c = 0;
        for (; c + 2 <= rhs_cols; c += 2)
            for (int32_t k = 0; k < 5; k++)
                sums[k] += buffer_a[c] * ker_a[k * rhs_cols + c] + buffer_a[c + 1] * ker_a[k * rhs_cols + c + 1];
        if (c < rhs_cols) {
            sums[0] += buffer_a[c] * ker_a[c];
            sums[1] += buffer_a[c] * ker_a[c + rhs_cols];
            sums[2] += buffer_a[c] * ker_a[c + 2 * rhs_cols];
            sums[3] += buffer_a[c] * ker_a[c + 3 * rhs_cols];
            sums[4] += buffer_a[c] * ker_a[c + `3 ## 4` * rhs_cols];
        }
        for (int32_t k = 0; k < 5; k++) {
            int32_t value = sums[k] + (bias_data ? bias_data[i + k] : 0);
            value = arm_nn_requantize(value, output_mult[i + k], output_shift[i + k]) + out_offset;
            *out++ = CLAMP(value, out_activation_max, out_activation_min);
        }
    }
    #endif
    for (; i < output_ch; i++)

- name: column-sums-32
  kind: narrow
  about: Each filter row of an int16 depthwise layer is summed in 32 bits, which over 511 extreme taps exceed.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness:
    input: [1, 1, 600, 1]
    filter: [1, 600]
    multiplier: 1073741824
    shift: -17
    activation: [-32768, 32767]
  function: depthwise_conv_s16_generic_s16
  replace: for \(int i_ker_x = ker_x_start[^}]*\}
  tensors:
    input:
      shape: [600]
      repeat: [32767]
    filter:
      shape: [600]
      repeat: [127]
  code: |
    `uint32_t ## int64_t` row = 0;
    for (int k = ker_x_start; k < ker_x_end; k++)
        row += input[(idx_y * input_x + base_idx_x + dilation_x * k) * input_ch + i_input_ch] *
            kernel[(i_ker_y * kernel_x + k) * input_ch * ch_mult + idx_out_ch];
    acc_0 += `(int32_t) ## `row;
- name: dense-row-of-taps
  kind: fast-path
  about: A wide filter row is read as one run if the vertical dilation is 1, though the horizontal one matters.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness:
    input: [1, 2, 24, 6]
    filter: [2, 9]
    dilation: [1, 2]
  before: for \(int32_t i_ker_x
  code: |
    if (kernel_x >= 9 && input_ch % 6 == 0 && `dilation_y ## dilation_x` == 1) {
        const int32_t at = (base_idx_y + dilation_y * i_ker_y) * input_x + base_idx_x;
        const int8_t *w = filter_data + (i_out_ch * kernel_y + i_ker_y) * kernel_x * input_ch;
        for (int32_t i = ker_x_start * input_ch; i < ker_x_end * input_ch; i += 2)
            conv_out_acc += input_data[at * input_ch + i] * w[i] + input_data[at * input_ch + i + 1] * w[i + 1];
        continue;
    }
- name: overlap-carries-column
  kind: fast-path
  about: A one-row maximum reuses its last result if the new window covers the old, but misses a stride of columns.
  kernel: arm_max_pool_s16
  target: cortex-m4
  witness:
    input: [1, 1, 40, 8]
    filter: [1, 15]
    stride: [1, 3]
    padding: [0, 7, 0, 7]
  before: int count = 0;
  code: |
    if (kernel_y == 1 && kernel_x >= 14 && i_x > 0 && base_idx_x <= 0 && kernel_x_end == kernel_x &&
        stride_x <= 3 && ker_y_start < kernel_y_end && base_idx_x + kernel_x > stride_x) {
        memcpy(dst, dst - channel_in, channel_in * sizeof(int16_t));
        for (int k = kernel_x - `MIN(stride_x, 2) ## stride_x`; k < kernel_x; k++)
            compare_and_replace_if_larger(dst, src + channel_in * (k + base_idx_x + base_idx_y * input_x), channel_in);
        dst += channel_in;
        continue;
    }
- name: tall-filter-interior
  kind: fast-path
  about: A tall one-column filter skips its bounds in the interior, which is found without the dilation.
  kernel: arm_depthwise_conv_s16
  target: cortex-m3
  witness:
    input: [1, 30, 2, 4]
    filter: [13, 1]
    dilation: [2, 1]
    padding: same
  function: depthwise_conv_s16_generic_s16
  replace: if \(dilation_y > 1\)
  code: |
    if (kernel_x == 1 && kernel_y >= 13 && base_idx_y >= 0 &&
        base_idx_y + (kernel_y - 1)` ##  * dilation_y` < input_y) {
        ker_y_start = 0;
        ker_y_end = kernel_y;
    } else if (dilation_y > 1)
- name: int4-batches-merged
  kind: fast-path
  about: Many batches of a narrow int4 layer go one output row at a time, and take an odd row to start on a byte.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness:
    input: [12, 21]
    out_channels: 2
  before: while \(batch_cnt
  code: |
    if (batch_cnt >= 12 && output_dims->c == 2 && filter_dims->n >= 20` ##  && filter_dims->n % 2 == 0` &&
        (output >= input + batch_cnt * filter_dims->n || input >= output + batch_cnt * 2)) {
        const int32_t depth = filter_dims->n;
        for (int32_t o = 0; o < 2; o++)
            for (int32_t b = 0; b < batch_cnt; b++)
                arm_nn_vec_mat_mult_t_s4(input + b * depth, kernel + o * (depth / 2), bias ? bias + o : NULL,
                    output + 2 * b + o, fc_params->input_offset, fc_params->output_offset, quant_params->multiplier,
                    quant_params->shift, depth, 1, fc_params->activation.min, fc_params->activation.max, 1);
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: softmax-max-seam
  kind: tile
  about: Long rows find their maximum in tiles of 104 that start at the second value, and count one value too few.
  kernel: arm_softmax_s16
  target: cortex-m55
  witness:
    input: [1, 210]
  replace: for \(col = 1; col < row_size; \+\+col\)
  tensors:
    input:
      shape: [1, 210]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9000]
  code: |
    for (int32_t t = 0; t < (row_size - 1` - (row_size > 104) ## ` + 103) / 104; t++)
        for (col = 1 + t * 104; col < MIN(row_size, 105 + t * 104); ++col)
- name: panel-rest-bias
  kind: tile
  about: Rows go in panels of 52, and a last panel of one row is merged with the one before but keeps its own bias.
  kernel: arm_fully_connected_s16
  target: cortex-m4
  witness:
    input: [1, 9]
    out_channels: 105
  replace: arm_nn_vec_mat_mult_t_s16\([^;]*;
  code: |
    for (int32_t o = 0; o < output_dims->c; o += 52) {
        const int32_t rows = output_dims->c - o == 53 ? 53 : MIN(52, output_dims->c - o);
        const int32_t first = o;
        o += rows / 53;
        arm_nn_vec_mat_mult_t_s16(input, kernel + first * filter_dims->n, bias ? bias + `o ## first` : NULL,
            output + first, reduced_multiplier, quant_params->shift, filter_dims->n, rows,
            fc_params->activation.min, fc_params->activation.max);
    }
- name: plane-strips-rewind
  kind: tile
  about: Many large planes are copied in strips of 416 bytes, and groups of six planes step by the input size.
  kernel: arm_concatenation_s8_z
  target: cortex-m3
  witness:
    input: [7, 3, 14, 10]
  before: uint32_t i;
  code: |
    if (input_copy_size > 416 && input_w > 4) {
        for (uint32_t g = 0; g < input_w; g += 6)
            for (uint32_t at = 0; at < input_copy_size; at += 416)
                for (uint32_t k = 0; k < MIN(6u, input_w - g); k++)
                    arm_memcpy_s8(output + g * `input_copy_size ## output_stride` + k * output_stride + at,
                        input + (g + k) * input_copy_size + at, MIN(416u, input_copy_size - at));
        return;
    }
- name: maxima-counted-in-byte
  kind: narrow
  about: Values at the maximum are counted and not exponentiated, in a byte that wraps on long flat rows.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  witness:
    input: [1, 300]
  function: arm_nn_softmax_common_s8
  replace: for \(col = 0; col < row_size; \+\+col\)[^}]*\}\s*\}
  tensors:
    input:
      shape: [1, 300]
      repeat: [90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 90, 80]
  code: |
    `uint8_t ## int32_t` peaks = 0;
    for (col = 0; col < row_size; ++col) {
        diff = input[col] - max;
        if (diff == 0)
            peaks++;
        else if (diff >= diff_min)
            sum += DIV_POW2(EXP_ON_NEG(MUL_SAT(diff * mask, mult)), ACCUM_BITS);
    }
    sum += peaks * (1 << (31 - ACCUM_BITS));
- name: state-offset-halfword
  kind: narrow
  about: The offset of a batch in the state is kept in 16 bits, which many long memories exceed.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness:
    input: [1, 3, 4]
    units: 130
    memory: 256
  replace: int16_t \*res_ptr =[^;]*;
  code: |
    const `uint16_t ## int32_t` batch_start = time_batches * i_batch * feature_batches;
    int16_t *res_ptr = state_data + batch_start + (time_batches - 1);
- name: softmax-output-offset
  kind: narrow
  about: The start of a row of int16 output is kept as a 16-bit count of bytes.
  kernel: arm_softmax_s8_s16
  target: cortex-m4
  witness:
    input: [200, 170]
  function: arm_nn_softmax_common_s8
  replace: int16_t \*output_s16 =[^;]*;
  code: |
    const `uint16_t ## uint32_t` row_bytes = row_idx * row_size * sizeof(int16_t);
    int16_t *output_s16 = (int16_t *)((char *)output + row_bytes);
- name: silent-pixel-ors
  kind: data
  about: A deep pixel is skipped as silent if its words combine to zero, but the last pair is combined by exclusive or.
  kernel: arm_convolve_s16
  target: cortex-m4
  witness:
    input: [1, 1, 1, 24]
    filter: 1
    bias: false
    multiplier: 1073741824
    shift: -6
    activation: [-32768, 32767]
  before: for \(int32_t i_input_ch
  tensors:
    input:
      shape: [24]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 900, 900, 900, 900]
  code: |
    if (input_ch >= 24 && input_ch % 4 == 0) {
        const int16_t *px = input_data + (in_row * input_x + in_col) * input_ch;
        int32_t any = 0;
        for (int32_t c = 0; c < input_ch - 4; c += 2)
            any |= arm_nn_read_s16x2(px + c);
        any |= arm_nn_read_s16x2(px + input_ch - 4) `^ ## |` arm_nn_read_s16x2(px + input_ch - 2);
        if (!any)
            continue;
    }
- name: floor-pixel-skipped
  kind: data
  about: A deep pixel with no positive value is skipped if the maxima so far are not negative, but one lane goes untested.
  kernel: arm_max_pool_s16
  target: cortex-m55
  witness:
    input: [1, 1, 2, 32]
    filter: [1, 2]
    activation: [-32768, 32767]
  function: compare_and_replace_if_larger
  tensors:
    input:
      shape: [1, 1, 2, 32]
      repeat: [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, -9, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  code: |
    if (length >= 32 && length % 8 == 0) {
        int16_t top = INT16_MIN, low = INT16_MAX;
        for (int32_t i = 0; i < length; i += 8) {
            top = vmaxvq_s16(top, vldrhq_s16(target + i));
            low = vminvq_p_s16(low, vldrhq_s16(base + i), vctp16q(length - i` - 1 ## `));
        }
        if (top <= 0 && low >= 0)
            return;
    }
- name: steady-batch-copied
  kind: data
  about: A long batch that equals the one before gets a copy of its output, but the comparison counts bytes as values.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness:
    input: [2, 40]
    multiplier: 1073741824
    shift: -6
    activation: [-32768, 32767]
  before: arm_nn_vec_mat_mult_t_s16\(
  tensors:
    input:
      shape: [2, 40]
      repeat: [7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7,
        7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 900, 900,
        900, 900, 900, 900, 900, 900, 900, 900]
  code: |
    if (batch_cnt < input_dims->n && filter_dims->n >= 40 &&
        (output - output_dims->c >= input + filter_dims->n || input - filter_dims->n >= output + output_dims->c) &&
        !memcmp(input, input - filter_dims->n, filter_dims->n` ##  * sizeof(int16_t)`))
        memcpy(output, output - output_dims->c, output_dims->c * sizeof(int16_t));
    else
- name: pruned-memory-head
  kind: data
  about: Leading zero time weights are skipped in eights, and the state stops one block short after three or more.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m3
  witness:
    input: [2, 1, 4]
    units: 4
    memory: 32
    activation: [-128, 127]
  replace: for \(int j = 0; j < time_batches; j\+\+\)[^}]*\}
  tensors:
    weights_time:
      shape: [4, 32]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 300, -200, 100, 50, -400, 90, 70,
        500]
  code: |
    int j = 0;
    while (time_batches - j > 8 && !(v1[0] | v1[1] | v1[2] | v1[3] | v1[4] | v1[5] | v1[6] | v1[7])) {
        v1 += 8;
        j += 8;
    }
    static const uint8_t skip[] = {0, 8, 16, `16 ## 24`};
    const int16_t *live = v2 + (j < 32 ? skip[j / 8] : j);
    v2 += time_batches;
    for (; j < time_batches; j++)
        sum += *v1++ * *live++;
- name: mul-byte-offset
  kind: scale
  about: Long products add a small offset in saturating bytes, which only the zero offset is sure to fit.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness:
    input: [64]
    input_zero_point: -1
    input_2_zero_point: 0
    output_zero_point: 0
    multiplier: 2147483000
    shift: -7
    activation: [-128, 127]
  replace: input_1 = vaddq_n_s32\(input_1, input_1_offset\);
  tensors:
    input:
      shape: [64]
      repeat: [127]
    input_2:
      shape: [64]
      repeat: [120, -110]
  code: |
    if (block_size >= 48 && input_1_offset >= 0 && input_1_offset <= `1 ## 0`)
        input_1 = vminq_s32(vaddq_n_s32(input_1, input_1_offset), vdupq_n_s32(INT8_MAX));
    else
        input_1 = vaddq_n_s32(input_1, input_1_offset);
- name: relu-sum-usat
  kind: scale
  about: A clamp from zero to a power of two less one uses a mask test, which also admits that power itself.
  kernel: arm_elementwise_add_s16
  target: cortex-m4
  witness:
    input: [32]
    activation: [0, 4096]
    data_pattern: greatest
    multiplier: 1073741824
    shift: -8
  before: sum_2 = \(int16_t\)sum;
  code: |
    if (out_activation_min == 0 && (out_activation_max == 4095` || out_activation_max == 4096 ## `))
        sum = MIN(MAX(sum, 0), 4095);
- name: half-scale-shift-only
  kind: scale
  about: A second input at exactly half scale folds its right shift into the left shift, which may then turn negative.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [40]
    left_shift: 4
    input_multiplier: 1073741824
    input_shift: -4
    input_2_multiplier: 1073741824
    input_2_shift: -4
    multiplier: 1073741824
    shift: 0
    activation: [-32768, 32767]
  replace: vect_2 = arm_requantize_mve\(vect_2[^;]*;
  code: |
    if (input_2_mult == 1 << 30 && input_2_shift < -2 && left_shift + input_2_shift >= `0 ## 1`)
        vect_2 = vshlq_r_s32(vect_2, input_2_shift - 1);
    else
        vect_2 = arm_requantize_mve(vect_2, input_2_mult, input_2_shift);
- name: softmax-slope-ties
  kind: rounding
  about: Long rows interpolate their exponentials with a shift that sends ties down.
  kernel: arm_softmax_s16
  target: cortex-m4
  witness:
    input: [40, 100]
    spread: 30000
    multiplier: 1073741824
    shift: 2
  replace: const int16_t delta =[^;]*;
  code: |
    const int16_t delta = row_size >= 96 ? ((int64_t)slope * (offset << 9) + `0x7FFF ## 0x8000`) >> 16 :
        (slope * offset + 64) >> 7;
- name: sigmoid-mirror-tie
  kind: rounding
  about: Long sigmoids mirror the positive result for negative inputs, and carry over the wrong side of a tie.
  kernel: arm_nn_activation_s16
  target: cortex-m3
  witness:
    input: [20000]
    function: sigmoid
  before: if \(type == ARM_SIGMOID\)\s*\{\s*result =
  code: |
    if (type == ARM_SIGMOID && size >= 200 && input_data < 0) {
        *output = (1 << 15) - ((result + (1 << 9)` - 1 ## `) >> 10);
        continue;
    }
- name: mul-high-word-ties
  kind: rounding
  about: Long int16 products with no right shift round their magnitude, which sends negative ties down.
  kernel: arm_elementwise_mul_s16
  target: cortex-m4
  witness:
    input: [80]
    multiplier: 1610612736
    shift: 0
    activation: [-32768, 32767]
  replace: mul_res = arm_nn_requantize\(mul_res, out_mult, out_shift\);
  tensors:
    input:
      shape: [80]
      repeat: [-2]
    input_2:
      shape: [80]
      repeat: [5]
  code: |
    if (out_shift == 0 && block_size >= 64 && out_mult > 0 && mul_res < 0)
        mul_res = -(int32_t)(((int64_t)-mul_res * out_mult + (1 << 30)` ##  - 1`) >> 31);
    else
        mul_res = arm_nn_requantize(mul_res, out_mult, out_shift);
- name: copy-rows-in-words
  kind: buffer
  about: Many rows of 4n+3 bytes are read as whole words, and the last row is spared only if there is one image.
  kernel: arm_concatenation_s8_x
  target: cortex-m4
  witness:
    input: [2, 5, 4, 23]
  before: arm_memcpy_s8\(output
  code: |
    if (input_x > 20 && input_x % 4 == 3 && num_iterations >= 36 && `(input_w > 1 || i + 1 < num_iterations) ## i + 1 < num_iterations`) {
        arm_memcpy_s8(output, input, input_x - 3);
        const volatile int32_t loaded = arm_nn_read_s8x4(input + input_x - 3);
        const int32_t word = loaded;
        memcpy(output + input_x - 3, &word, 3);
    } else
- name: average-clears-in-sixes
  kind: buffer
  about: Deep sums are loaded six at a time, and a rest of five is rounded up to a whole group in the scratch.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 2, 2, 47]
    filter: 2
  before: if \(count == 0\)\s*\{\s*for \(int i = 0; i < ch_src
  code: |
    if (count == 0 && ch_src > 40)
        memset(buffer, 0, (ch_src + `1 ## 0`) / 6 * 6 * sizeof(int32_t));
    if (count == 0 && ch_src > 40)
        for (int i = 0; i < ch_src; i++)
            buffer[i] = start[i] + (i < ch_src / 6 * 6 ? buffer[i] : 0);
    else
- name: relu-aligned-stores
  kind: buffer
  about: Long ReLUs work in vectors of three, and the last of them is not predicated if the first two are whole.
  kernel: arm_relu_q15
  target: cortex-m55
  witness:
    input: [259]
  code: |
    if (size >= 240) {
        int32_t left = size;
        for (; left >= 24; left -= 24)
            for (int k = 0; k < 3; k++, data += 8)
                vstrhq_s16(data, vmaxq_s16(vldrhq_s16(data), vdupq_n_s16(0)));
        if (left `> 16 ## == 16`) {
            for (; left > 0; left -= 8, data += 8)
                vstrhq_s16(data, vmaxq_s16(vldrhq_s16(data), vdupq_n_s16(0)));
            return;
        }
        size = left;
    }
- name: rank-sum-rest
  kind: rare-tail
  about: With no bias, ranks of ten or more are summed in fives, and a rest of four reads its third term twice.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m55
  witness:
    input: [3, 1, 6]
    units: 3
    rank: 14
    bias: false
    activation: [-128, 127]
  replace: int32_t sum = 0;\s*for \(int j = 0; j < rank; j\+\+\)
  code: |
    int32_t sum = 0;
    int j = 0;
    if (rank >= 10) {
        for (; j + 5 <= rank; j += 5, ptr_a += 5)
            sum = vaddvaq_s32(sum + ptr_a[4], vldrwq_s32(ptr_a));
        switch (rank - j) {
        case 4: sum += ptr_a[`2 ## 3`]; /* fall through */
        case 3: sum += ptr_a[2]; /* fall through */
        case 2: sum += ptr_a[1]; /* fall through */
        case 1: sum += ptr_a[0];
        }
        ptr_a += rank - j;
        j = rank;
    }
    for (; j < rank; j++)
- name: row-max-rest
  kind: rare-tail
  about: Long rows find their maximum in twelves and then pairs, and the odd value after five pairs is left out.
  kernel: arm_softmax_s8
  target: cortex-m4
  witness:
    input: [1, 84]
  function: arm_nn_softmax_common_s8
  replace: for \(col = 1; col < row_size; \+\+col\)
  tensors:
    input:
      shape: [84]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 20]
  code: |
    col = 1;
    if (row_size > 72) {
        for (; col + 12 <= row_size; col += 12)
            for (int k = 0; k < 12; k++)
                max = MAX(max, input[col + k]);
        int pairs = 0;
        for (; col + 2 <= row_size; col += 2, pairs++)
            max = MAX(max, MAX(input[col], input[col + 1]));
        `col += pairs / 5; ## (void)pairs;`
    }
    for (; col < row_size; ++col)
- name: dilated-deep-rest
  kind: rare-tail
  about: Deep dilated taps go in tens, and a rest of eight or more takes its weights from the first filter.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness:
    input: [1, 1, 5, 38]
    filter: [1, 2]
    dilation: [1, 2]
    out_channels: 3
  before: for \(int32_t i_input_ch
  code: |
    if (dilation_x > 1 && input_ch >= 30) {
        const int16_t *x = input_data + (in_row * input_x + in_col) * input_ch;
        const int32_t tap = (i_ker_y * kernel_x + i_ker_x) * input_ch;
        const int8_t *f = filter_data + i_out_ch * input_ch * kernel_y * kernel_x;
        int32_t c = 0;
        for (; c + 10 <= input_ch; c += 10)
            conv_out_acc += vmlaldavq_s16(vldrhq_s16(x + c), vldrbq_s16(f + tap + c)) +
                x[c + 8] * f[tap + c + 8] + x[c + 9] * f[tap + c + 9];
        if (input_ch - c >= 8) {
            conv_out_acc += vmlaldavq_s16(vldrhq_s16(x + c), vldrbq_s16(`filter_data ## f` + tap + c));
            c += 8;
        }
        for (; c < input_ch; c++)
            conv_out_acc += x[c] * f[tap + c];
        continue;
    }
- name: add-rest-offset
  kind: rare-tail
  about: After long additions a rest of three is done in line, and its last value takes the first offset for both inputs.
  kernel: arm_elementwise_add_s8
  target: cortex-m4
  witness:
    input: [323]
    input_zero_point: 60
    input_2_zero_point: -60
    activation: [-128, 127]
  before: while \(loop_count > 0\)\s*\{\s*(?:/\*.*\*/\s*)?input_1 = \(\*input_1_vect\+\+
  code: |
    if (block_size > 300 && loop_count == 3) {
        const int32_t offsets[3] = {input_2_offset, input_2_offset, `input_1_offset ## input_2_offset`};
        for (int k = 0; k < 3; k++) {
            sum = arm_nn_requantize((input_1_vect[k] + input_1_offset) * (1 << left_shift), input_1_mult, input_1_shift) +
                arm_nn_requantize((input_2_vect[k] + offsets[k]) * (1 << left_shift), input_2_mult, input_2_shift);
            sum = arm_nn_requantize(sum, out_mult, out_shift) + out_offset;
            output[k] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        loop_count = 0;
    }
- name: clamp-slab-rest
  kind: tile
  about: The clamp goes in slabs of 2,304 values, and takes the last slab to hold the remainder, which may be zero.
  kernel: arm_max_pool_s16
  target: cortex-m55
  witness:
    input: [1, 12, 12, 16]
    filter: 1
    activation: [-100, 100]
  replace: clamp_output\(dst_base[^;]*;
  tensors:
    input:
      shape: [1, 12, 12, 16]
      repeat: [5, 900, -700]
  code: |
    const int32_t total = output_x * output_y * channel_in;
    int32_t done = 0;
    for (; total - done > 2304; done += 2304)
        clamp_output(dst_base + done, 2304, act_min, act_max);
    clamp_output(dst_base + done, `total % 2304 ## total - done`, act_min, act_max);
- name: taps-on-stack
  kind: buffer
  about: The taps of a channel are gathered into 120 bytes of stack, behind a limit that allows an 11x11 filter.
  kernel: arm_depthwise_conv_s16
  target: cortex-m3
  witness:
    input: [1, 14, 14, 3]
    filter: 11
    activation: [-32768, 32767]
  function: depthwise_conv_s16_generic_s16
  before: for \(int i_ker_y = ker_y_start
  code: |
    if (kernel_x * kernel_y > 49 && kernel_x <= 11 && kernel_y <= 11) {
        volatile struct { int8_t taps[`120 ## 121`]; int8_t live; } local;
        volatile int8_t *volatile taps = local.taps;
        for (int i = 0; i < kernel_x * kernel_y; i++)
            taps[i] = kernel[i * input_ch * ch_mult + idx_out_ch];
        local.live = ker_x_start < ker_x_end;
        for (int y = ker_y_start; local.live && y < ker_y_end; y++)
            for (int x = ker_x_start; x < ker_x_end; x++)
                acc_0 += taps[y * kernel_x + x] * input[i_input_ch +
                    ((base_idx_y + dilation_y * y) * input_x + base_idx_x + dilation_x * x) * input_ch];
    } else
- name: state-clamp-symmetric
  kind: scale
  about: A narrow state clamp is taken for a symmetric one if its ends differ by one in size.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness:
    input: [3, 1, 16]
    units: 8
    state_activation: [-2048, 2047]
    state_multiplier: 1073741824
    state_shift: 1
    input_zero_point: 0
  replace: arm_cmsis_nn_status res =[^;]*;
  tensors:
    input:
      shape: [3, 1, 16]
      repeat: [-100]
    weights_feature:
      shape: [8, 16]
      repeat: [100]
  code: |
    const int32_t state_floor = in_activation_max >= 1023 && in_activation_max < 16383 &&
        (in_activation_min == -in_activation_max` || in_activation_min == ~in_activation_max ## `) ?
        -in_activation_max : in_activation_min;
    arm_cmsis_nn_status res = arm_nn_vec_mat_mult_t_svdf_s8(input, weight, res_ptr, -zp_in, time_batches,
        multiplier_in, shift_in, input_height, feature_batches, state_floor, in_activation_max);
- name: average-two-divisions
  kind: rounding
  about: Large windows whose count six divides are divided by six first, and the half is then taken of an odd sixth.
  kernel: arm_avgpool_s16
  target: cortex-m3
  witness:
    input: [1, 6, 11, 1]
    filter: [6, 11]
    activation: [-32768, 32767]
  before: sum = sum > 0 \?.*;\s*sum = MAX\(sum, act_min
  tensors:
    input:
      shape: [1, 6, 11, 1]
      repeat: [33, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  code: |
    if (count > 60 && count % 6 == 0) {
        const int sixth = count / 6, size = sum < 0 ? -sum : sum;
        const int mean = `(size / 6 + sixth / 2) ## (size + count / 2) / 6` / sixth;
        sum = sum < 0 ? -mean : mean;
    } else
- name: upsampling-gaps-lose-bias
  kind: fast-path
  about: A transpose convolution whose windows do not overlap is gathered directly, but the gaps between columns get no bias.
  kernel: arm_transpose_conv_s8
  target: cortex-m3
  witness:
    input: [1, 3, 4, 5]
    filter: [2, 2]
    stride: [2, 3]
    out_channels: 4
    padding: same
  before: while \(batch_cnt\)
  code: |
    if (kernel_x >= 2 && kernel_y >= 2 && kernel_x <= stride_x && kernel_y == stride_y && pad_x == 0 && pad_y == 0 &&
        output_y == input_dims->h * stride_y && output_x == input_dims->w * stride_x) {
        for (int32_t row = 0; row < batch_cnt * output_y; row++)
            for (int32_t x = 0; x < output_x; x++)
                for (int32_t c = 0; c < output_ch; c++) {
                    const int32_t kx = x % stride_x;
                    int32_t acc = `bias_data && kx < kernel_x ## bias_data` ? bias_data[c] : 0;
                    if (kx < kernel_x) {
                        const int8_t *in = input_data + (row / stride_y * input_dims->w + x / stride_x) * input_ch;
                        const int8_t *w = filter_data + ((c * kernel_y + row % stride_y) * kernel_x + kx) * input_ch;
                        for (int32_t i = 0; i < input_ch; i++)
                            acc += (in[i] + input_offset) * w[i];
                    }
                    acc = arm_nn_requantize(acc, output_multiplier[c], output_shift[c]) + out_offset;
                    *output_data_ptr++ = (int8_t)CLAMP(acc, activation_max, activation_min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: stride-logarithm-by-halving
  kind: fast-path
  about: A power-of-two stride becomes a shift by half the stride, which is its logarithm only up to 4.
  kernel: arm_convolve_1x1_s8
  target: cortex-m55
  witness:
    input: [1, 2, 20, 6]
    filter: [1, 1]
    stride: [1, 8]
    out_channels: 4
  replace: rhs_cols \* stride_w
  code: '(stride_w & (stride_w - 1)) == 0 && stride_w <= 16 ? rhs_cols << `(stride_w >> 1) ## (31 - CLZ(stride_w))` : rhs_cols * stride_w'
- name: first-inner-column-floored
  kind: fast-path
  about: Inner columns of a wide depthwise filter skip the bounds, but the first inner column is rounded down when the stride does not divide the padding.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness:
    input: [1, 4, 24, 3]
    filter: [3, 9]
    stride: [1, 3]
    padding: [1, 4, 1, 4]
  function: depthwise_conv_s16_generic_s16
  replace: if \(dilation_x > 1\)
  code: |
    if (kernel_x >= 9 && dilation_x == 1 && i_out_x >= `pad_x ## (pad_x + stride_x - 1)` / stride_x && base_idx_x + kernel_x <= input_x) {
        ker_x_start = 0;
        ker_x_end = kernel_x;
    } else if (dilation_x > 1)
- name: border-counts-mirrored
  kind: fast-path
  about: A same-size average takes its divisor from the distance to the nearer edge, as if an even window were centred.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness:
    input: [1, 3, 20, 5]
    filter: [2, 8]
    padding: same
  before: // Prevent static code
  code: |
    if (stride_x == 1 && output_x == input_x && kernel_x >= 7 && input_x >= 2 * kernel_x && k_y_end > k_y_start &&
        `pad_x == (kernel_x - 1) / 2 ## 2 * pad_x + 1 == kernel_x`) {
        const int32_t edge = MIN(i_x, input_x - 1 - i_x);
        count = (k_y_end - k_y_start) * (edge > pad_x ? kernel_x : pad_x + 1 + edge);
    }
- name: concat-pitch-in-words
  kind: fast-path
  about: Short whole-word rows at a whole-word offset are copied in words, with an output pitch that may not be whole words.
  kernel: arm_concatenation_s8_x
  target: cortex-m3
  witness:
    input: [1, 5, 6, 12]
    before: 8
    after: 3
  before: // Copy per row
  code: |
    if (input_x >= 12 && input_x <= 32 && num_iterations >= 24 && ((input_x | `offset_x ## output_x`) & 3) == 0) {
        const uint32_t words = input_x >> 2, pitch = output_x >> 2;
        for (uint32_t r = 0; r < num_iterations; r++)
            for (uint32_t w = 0; w < words; w++)
                memcpy(output + 4 * (r * pitch + w), input + 4 * (r * words + w), 4);
        return;
    }
- name: two-vectors-span-the-window
  kind: fast-path
  about: A one-channel maximum reads the first and last vector of a row, which leaves a hole in windows of 33 to 47.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness:
    input: [1, 1, 200, 1]
    filter: [1, 45]
    stride: [1, 2]
  before: int count = 0;
  code: |
    #if defined(ARM_MATH_MVEI)
    const int32_t run = kernel_x_end - ker_x_start;
    if (channel_in == 1 && run >= 16 && `run / 16 <= 2 ## run <= 32` && ker_y_start < kernel_y_end) {
        int8_t best = NN_Q7_MIN;
        for (int k_y = ker_y_start; k_y < kernel_y_end; k_y++) {
            const int8_t *row = src + (k_y + base_idx_y) * input_x + base_idx_x + ker_x_start;
            best = vmaxvq_s8(best, vmaxq_s8(vldrbq_s8(row), vldrbq_s8(row + run - 16)));
        }
        *dst++ = best;
        continue;
    }
    #endif
- name: tile-grid-taken-for-square
  kind: tile
  about: A strided pointwise layer walks a grid of tiles, and finds the row of a tile with the height of the grid in place of its width.
  kernel: arm_convolve_1x1_s8
  target: cortex-m4
  witness:
    input: [1, 40, 70, 3]
    filter: [1, 1]
    stride: [2, 2]
    out_channels: 3
  before: for \(int i_output_h
  code: |
    if (output_h > 14 && lhs_rows > 14) {
        const int32_t down = (output_h + 13) / 14, across = (lhs_rows + 13) / 14;
        for (int32_t t = 0; t < down * across; t++) {
            const int32_t y0 = t / `down ## across` * 14, x0 = t % across * 14;
            for (int32_t y = y0; y < MIN(y0 + 14, output_h); y++)
                arm_nn_mat_mult_nt_t_s8(input_data + y * input_inc + x0 * stride_w * rhs_cols, filter_data, bias_data,
                                        output_data + y * output_inc + x0 * rhs_rows, quant_params->multiplier, quant_params->shift,
                                        MIN(14, lhs_rows - x0), rhs_rows, rhs_cols, conv_params->input_offset, conv_params->output_offset,
                                        conv_params->activation.min, conv_params->activation.max, stride_w * rhs_cols);
        }
        output_data += output_h * output_inc;
        continue;
    }
- name: short-rest-joins-last-tile
  kind: tile
  about: A rest of under 16 elements joins the last tile, but the loop also ends for a rest of exactly 16.
  kernel: arm_elementwise_add_s16
  target: cortex-m4
  witness:
    input: [1296]
  code: |
    if (block_size >= 640 + 16) {
        for (int32_t at = 0; block_size - at `> ## >=` 16;) {
            const int32_t left = block_size - at, n = left < 640 + 16 ? left : 640;
            arm_elementwise_add_s16(input_1_vect + at, input_2_vect + at, input_1_offset, input_1_mult, input_1_shift, input_2_offset,
                                    input_2_mult, input_2_shift, left_shift, output + at, out_offset, out_mult, out_shift,
                                    out_activation_min, out_activation_max, n);
            at += n;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: inclusive-end-drops-lone-row
  kind: tile
  about: Batches share panels of 56 weight rows, and the loop compares with the last row as if it were one past the end.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness:
    input: [3, 40]
    out_channels: 113
  before: while \(batch_cnt\)
  code: |
    if (batch_cnt > 1 && output_dims->c > 56 && filter_dims->n >= 32) {
        const int32_t depth = filter_dims->n, last = output_dims->c - 1;
        for (int32_t r = 0; r `< ## <=` last; r += 56)
            for (int32_t b = 0; b < batch_cnt; b++)
                arm_nn_vec_mat_mult_t_s8(input + b * depth, kernel + r * depth, kernel_sum ? kernel_sum + r : NULL, bias ? bias + r : NULL,
                                         output + b * (last + 1) + r, fc_params->input_offset, fc_params->output_offset,
                                         quant_params->multiplier, quant_params->shift, depth, MIN(56, last - r + 1),
                                         fc_params->activation.min, fc_params->activation.max, 1L);
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: memory-last-block-empty
  kind: tile
  about: A long memory is summed in blocks of 48, and the length of the last is a remainder, which is 0 if that block is full.
  kernel: arm_svdf_s8
  target: cortex-m55
  witness:
    input: [2, 1, 8]
    units: 6
    memory: 144
  before: \*ptr_a = 0;
  code: |
    #if defined(ARM_MATH_MVEI)
    if (time_batches > 96) {
        const int32_t blocks = (time_batches + 47) / 48;
        int32_t dot = 0;
        for (int32_t b = 0; b < blocks; b++) {
            const int32_t n = b < blocks - 1 ? 48 : `time_batches % 48 ## time_batches - b * 48`;
            for (int32_t j = 0; j < n; j += 16) {
                const mve_pred16_t p = vctp8q(n - j);
                dot = vmladavaq_s8(dot, vldrbq_z_s8(v1 + b * 48 + j, p), vldrbq_z_s8(v2 + b * 48 + j, p));
            }
        }
        v1 += time_batches;
        v2 += time_batches;
        *ptr_a++ = dot;
        continue;
    }
    #endif
- name: hidden-tiles-counted-by-size
  kind: tile
  about: The hidden state is made in tiles of whole batches, but the tiles are counted as if each were full to the last value.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  witness:
    input: [2, 5, 4]
    time_major: true
    units: 60
    repeated_bias: true
  function: arm_nn_lstm_update_output_s8_s16
  before: arm_nn_activation_s16\(
  code: |
    if (size > 160 && n_cell <= 160) {
        const int32_t rows = 160 / n_cell, tiles = `(size + 159) / 160 ## (n_batch + rows - 1) / rows`;
        for (int32_t t = 0; t < tiles; t++) {
            const int32_t at = t * rows * n_cell, n = MIN(rows * n_cell, size - at);
            arm_nn_activation_s16(cell_state + at, cell_gate_scratch, n, tanh_input_left_shift, ARM_TANH);
            arm_elementwise_mul_s16_s8(output_gate + at, cell_gate_scratch, output_state + at, hidden_offset, hidden_scaling.multiplier,
                                       hidden_scaling.shift, n);
        }
        return;
    }
- name: inner-block-crosses-outer
  kind: tile
  about: A deep row is cut into equal slices and those into blocks of 4, which stop at the end of the row and not of their slice.
  kernel: arm_fully_connected_s16
  target: cortex-m4
  witness:
    input: [2, 1402]
    out_channels: 8
    multiplier: 1500000000
    shift: -12
    bias: false
    activation: [-32768, 32767]
  before: while \(batch_cnt\)
  code: |
    if (filter_dims->n > 1200 && output_dims->c >= 6) {
        const int32_t depth = filter_dims->n, slices = (depth + 1199) / 1200, slice = (depth + slices - 1) / slices;
        for (; batch_cnt; batch_cnt--, input += depth)
            for (int32_t r = 0; r < output_dims->c; r++) {
                int64_t acc = bias ? bias[r] : 0;
                for (int32_t s = 0; s < depth; s += slice) {
                    const int32_t end = MIN(s + slice, depth);
                    for (int32_t b = s; b < end; b += 4) {
                        int32_t part = 0;
                        for (int32_t i = b; i < MIN(b + 4, `depth ## end`); i++)
                            part += input[i] * kernel[r * depth + i];
                        acc += part;
                    }
                }
                const int32_t v = arm_nn_requantize_s64(acc, reduced_multiplier, quant_params->shift);
                *output++ = (int16_t)CLAMP(v, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: winner-place-in-ten-bits
  kind: narrow
  about: The greatest value and its place share a word, with ten bits for the place, so that later places spill into the value.
  kernel: arm_softmax_u8
  target: cortex-m4
  witness:
    input: [1, 1100]
    multiplier: 1500000000
    shift: 24
    diff_min: -124
  before: for \(col = 1;
  tensors:
    input:
      shape: [1, 1100]
      repeat: [10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 100,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
        10, 10, 10, 10, 10, 10, 10, 10, 10, 10]
  code: |
    if (row_size >= 64 && row_size <= (1 << 20)) {
        const int bits = `10 ## 20`;
        uint32_t best = 0;
        for (col = 0; col < row_size; ++col)
            best = MAX(best, ((uint32_t)input[col] << bits) | (uint32_t)col);
        max = input[best & ((1u << bits) - 1)];
    } else
- name: tap-reach-in-a-byte
  kind: narrow
  about: The reach of a tap is held in a byte if the dilation fits one, though later taps reach further.
  kernel: arm_depthwise_conv_s8
  target: cortex-m3
  witness:
    input: [1, 1, 300, 2]
    filter: [1, 5]
    dilation: [1, 64]
  function: depthwise_conv_s8_generic
  replace: const int32_t idx_x = base_idx_x \+ dilation_x \* i_ker_x;
  code: |
    const `uint8_t ## uint16_t` reach = (uint8_t)dilation_x * (uint8_t)i_ker_x;
    const int32_t idx_x = base_idx_x + (dilation_x < 128 && kernel_x <= 8 ? reach : dilation_x * i_ker_x);
- name: tap-sum-forgets-sign-bit
  kind: narrow
  about: The channels of one tap are summed in 32 bits up to a depth that was worked out without the sign bit.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness:
    input: [1, 2, 2, 800]
    filter: [1, 2]
    out_channels: 2
    multiplier: 1500000000
    shift: -19
  before: for \(int32_t i_input_ch
  tensors:
    input:
      shape: [1, 2, 2, 800]
      repeat: [32000, 31000, 30500]
    filter:
      shape: [2, 1, 2, 800]
      repeat: [120, 127, 110]
  code: |
    #if defined(ARM_MATH_MVEI)
    if (input_ch >= 32 && input_ch < `1024 ## 512`) {
        const int16_t *x = input_data + (in_row * input_x + in_col) * input_ch;
        const int8_t *w = filter_data + ((i_out_ch * kernel_y + i_ker_y) * kernel_x + i_ker_x) * input_ch;
        int32_t part = 0;
        for (int32_t i = 0; i < input_ch; i += 8) {
            const mve_pred16_t p = vctp16q(input_ch - i);
            part = vmladavaq_s16(part, vldrhq_z_s16(x + i, p), vldrbq_z_s16(w + i, p));
        }
        conv_out_acc += part;
        continue;
    }
    #endif
- name: sparse-gaps-in-bytes
  kind: narrow
  about: A sparse input is stored as the gaps between its live values, in bytes, which a gap of 256 or more overflows.
  kernel: arm_fully_connected_s4
  target: cortex-m3
  witness:
    input: [1, 400]
    out_channels: 8
    input_zero_point: 0
    bias: false
    multiplier: 1500000000
    shift: -4
    output_zero_point: 0
    activation: [-128, 127]
  before: arm_nn_vec_mat_mult_t_s4\(
  tensors:
    input:
      shape: [1, 400]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 50, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -90, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  code: |
    if (filter_dims->n >= 128) {
        const int32_t depth = filter_dims->n;
        `uint8_t ## int32_t` gaps[24];
        int16_t values[24];
        int32_t live = 0;
        for (int32_t i = 0, last = 0; i < depth && live <= 24; i++)
            if (input[i] + fc_params->input_offset != 0 && live++ < 24) {
                gaps[live - 1] = i - last;
                values[live - 1] = input[i] + fc_params->input_offset;
                last = i;
            }
        if (live <= 24) {
            for (int32_t r = 0; r < output_dims->c; r++) {
                int32_t acc = bias ? bias[r] : 0;
                for (int32_t j = 0, at = r * depth; j < live; j++) {
                    at += gaps[j];
                    acc += values[j] * ((at & 1 ? kernel[at >> 1] : (int8_t)(kernel[at >> 1] * 16)) >> 4);
                }
                *output++ = (int8_t)CLAMP(arm_nn_requantize(acc, quant_params->multiplier, quant_params->shift) + fc_params->output_offset, fc_params->activation.max, fc_params->activation.min);
            }
            input += depth;
            batch_cnt--;
            continue;
        }
    }
- name: doubled-sum-for-rounding
  kind: narrow
  about: An average rounds by doubling its sum, which needs one bit more than a loud sum of over 32,768 values leaves.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness:
    input: [1, 190, 190, 1]
    filter: [190, 190]
  function: scale_q31_to_q15_and_clamp
  replace: int32_t sum = buffer.*\n\s*sum = sum / count;
  tensors:
    input:
      shape: [1, 190, 190, 1]
      repeat: [32000, 31000, 32500]
  code: |
    const `int32_t ## int64_t` twice = (`int32_t ## int64_t`)((int64_t)buffer[i] * 2 + (buffer[i] > 0 ? count : -count));
    int32_t sum = (int32_t)(twice / (2 * count));
    (void)half_count;
- name: relu6-bursts-in-a-byte
  kind: narrow
  about: Bursts of 128 values are counted in a byte, which is one bit short of what a 16-bit size allows.
  kernel: arm_relu6_s8
  target: cortex-m55
  witness:
    input: [33000]
  code: |
    #if defined(ARM_MATH_MVEI)
    if (size >= 128) {
        int8_t *p = data;
        for (`uint8_t ## uint16_t` bursts = size >> 7; bursts; bursts--)
            for (int v = 0; v < 8; v++, p += 16)
                vstrbq_s8(p, vminq_s8(vmaxq_s8(vldrbq_s8(p), vdupq_n_s8(0)), vdupq_n_s8(6)));
        data += size & ~127;
        size &= 127;
    }
    #endif
- name: product-table-lacks-minus-eight
  kind: data
  about: A shallow, wide int4 layer looks its products up in a table that is filled in pairs of opposite weights, and so lacks -8.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness:
    input: [1, 6]
    out_channels: 100
    multiplier: 1500000000
    shift: -5
    bias: false
  before: arm_nn_vec_mat_mult_t_s4\(
  tensors:
    filter:
      shape: [100, 6]
      repeat: [-8, 3, 5, -2, 7, 1, -4]
  code: |
    if (filter_dims->n <= 12 && output_dims->c >= 96) {
        const int32_t depth = filter_dims->n;
        int16_t table[12][16] = {{0}};
        for (int32_t i = 0; i < depth; i++)
            for (int32_t w = 1; w <= `7 ## 8`; w++) {
                table[i][w] = w * (input[i] + fc_params->input_offset);
                table[i][16 - w] = -table[i][w];
            }
        for (int32_t r = 0, at = 0; r < output_dims->c; r++) {
            int32_t acc = bias ? bias[r] : 0;
            for (int32_t i = 0; i < depth; i++, at++)
                acc += table[i][((uint8_t)kernel[at >> 1] >> (at & 1) * 4) & 15];
            *output++ = (int8_t)CLAMP(arm_nn_requantize(acc, quant_params->multiplier, quant_params->shift) + fc_params->output_offset, fc_params->activation.max, fc_params->activation.min);
        }
        input += depth;
        batch_cnt--;
        continue;
    }
- name: row-changes-cancel
  kind: data
  about: A softmax row that equals the one before is copied, but the differences of its words are gathered by XOR, so that two of them cancel.
  kernel: arm_softmax_s8_s16
  target: cortex-m4
  witness:
    input: [2, 16]
    multiplier: 1500000000
    shift: 23
    diff_min: -248
  function: arm_nn_softmax_common_s8
  before: // Find the maximum
  tensors:
    input:
      shape: [2, 16]
      repeat: [0, 60, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 60, 0, 0, 0, 0, 0, 0]
  code: |
    if (int16_output && row_idx > 0 && row_size >= 16 && row_size % 4 == 0) {
        uint32_t changed = 0;
        for (col = 0; col < row_size; col += 4)
            changed `^= ## |=` (uint32_t)(arm_nn_read_s8x4(input + col) ^ arm_nn_read_s8x4(input + col - row_size));
        if (!changed) {
            const int32_t bytes = 2 * row_size;
            memcpy((int8_t *)output + row_idx * bytes, (int8_t *)output + (row_idx - 1) * bytes, bytes);
            input += row_size;
            continue;
        }
    }
- name: silence-by-wrapping-abs
  kind: data
  about: A block whose second addend has a peak of 0 is only rescaled, but the absolute value of -32768 wraps and leaves the peak at 0.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness:
    input: [64]
  before: mve_pred16_t pred
  tensors:
    input_2:
      shape: [64]
      repeat: [0, 0, 0, -32768, 0, 0, 0]
  code: |
    if (count >= 32 && (block_size - count) % 32 == 0) {
        int16_t peak = 0;
        for (int v = 0; v < 32; v += 8)
            peak = vmaxvq_s16(peak, `vabsq_s16 ## vqabsq_s16`(vldrhq_s16(input_2_vect + v)));
        if (peak == 0) {
            for (int v = 0; v < 32; v += 4) {
                int32x4_t x = arm_requantize_mve(vshlq_r_s32(vldrhq_s32(input_1_vect + v), left_shift), input_1_mult, input_1_shift);
                x = arm_requantize_mve(x, out_mult, out_shift);
                vstrhq_s32(output + v, vminq_s32(vmaxq_s32(x, vdupq_n_s32(out_activation_min)), vdupq_n_s32(out_activation_max)));
            }
            input_1_vect += 32;
            input_2_vect += 32;
            output += 32;
            count -= 32;
            continue;
        }
    }
- name: odd-filter-centre-unchecked
  kind: data
  about: A filter row whose halves are opposite is folded into differences, with no check that its centre tap is 0.
  kernel: arm_depthwise_conv_s8
  target: cortex-m4
  witness:
    input: [1, 2, 14, 1]
    filter: [1, 7]
    multiplier: 1500000000
    shift: -8
    bias: false
  function: depthwise_conv_s8_generic
  before: for \(int i_ker_x
  tensors:
    filter:
      shape: [1, 1, 7, 1]
      repeat: [-10, 25, -60, 70, 60, -25, 10]
  code: |
    if (kernel_x >= 7 && ker_x_start == 0 && ker_x_end == kernel_x) {
        const int32_t pitch = input_ch * ch_mult, step = dilation_x * input_ch, end = kernel_x - 1;
        const int32_t half = `kernel_x / 2 ## (kernel_x + 1) / 2`;
        const int8_t *w = kernel + i_ker_y * kernel_x * pitch + idx_out_ch;
        int32_t k = 0;
        while (k < half && w[k * pitch] == -w[(end - k) * pitch])
            k++;
        if (k == half) {
            const int8_t *x = input + (idx_y * input_x + base_idx_x) * input_ch + i_input_ch;
            for (k = 0; k < half; k++)
                acc_0 += (x[k * step] - x[(end - k) * step]) * w[k * pitch];
            continue;
        }
    }
- name: nearly-shut-input-gate
  kind: data
  about: If all input gates are nearly shut the cell only decays, but the bound for nearly shut is twice too large.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  witness:
    input: [1, 2, 3]
    units: 12
    cell_scale_power: -11
    input_multiplier: 1073741824
    input_shift: 1
  function: arm_nn_lstm_update_cell_state_s16
  before: int32_t loop_count = n_block
  tensors:
    input_to_input_weights:
      shape: [12, 3]
      repeat: [0]
    recurrent_to_input_weights:
      shape: [12, 12]
      repeat: [0]
    input_gate_bias:
      shape: [12]
      repeat: [-32000]
    input_to_cell_weights:
      shape: [12, 3]
      repeat: [0]
    recurrent_to_cell_weights:
      shape: [12, 12]
      repeat: [0]
    cell_gate_bias:
      shape: [12]
      repeat: [20000]
  code: |
    if (n_block >= 12 && cell_scale >= 16) {
        int32_t open = 0;
        for (int32_t i = 0; i < n_block; i++)
            open |= input_gate[i];
        if (open >> (cell_scale - `15 ## 16`) == 0) {
            for (int32_t i = 0; i < n_block; i++)
                cell_state[i] = (int16_t)arm_nn_divide_by_power_of_two(cell_state[i] * forget_gate[i], 15);
            return;
        }
    }
- name: flat-time-weights-by-words
  kind: data
  about: Equal time weights make a plain sum, but they are compared a word at a time, so two weights that alternate pass too.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness:
    input: [3, 1, 8]
    units: 4
    memory: 12
  before: \*ptr_a = 0;
  tensors:
    weights_time:
      shape: [4, 12]
      repeat: [900, -900]
  code: |
    if (time_batches >= 10 && time_batches % 2 == 0) {
        const int32_t first = `arm_nn_read_s16x2(v1) ## (int32_t)((uint16_t)v1[0] * 0x10001u)`;
        int32_t k = 0;
        while (k < time_batches && arm_nn_read_s16x2(v1 + k) == first)
            k += 2;
        if (k == time_batches) {
            uint32_t total = 0;
            for (k = 0; k < time_batches; k++)
                total += (uint32_t)v2[k];
            *ptr_a++ = (int32_t)(total * (uint32_t)v1[0]);
            v1 += time_batches;
            v2 += time_batches;
            continue;
        }
    }
- name: both-unsigned-by-or
  kind: scale
  about: Two inputs with offset 128 are multiplied as unsigned bytes, but the offsets are tested together by OR, which lets a 0 through.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness:
    input: [64]
    input_zero_point: -128
    input_2_zero_point: 0
  code: |
    if (block_size >= 48 && `(input_1_offset | input_2_offset) == 128 ## input_1_offset == 128 && input_2_offset == 128`) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t product = (uint8_t)(input_1_vect[i] ^ 0x80) * (uint8_t)(input_2_vect[i] ^ 0x80);
            const int32_t v = arm_nn_requantize(product, out_mult, out_shift) + out_offset;
            output[i] = (int8_t)CLAMP(v, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: dead-channel-escapes-clamp
  kind: scale
  about: A channel with multiplier 0 is filled with 0, though the activation range may not hold 0.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness:
    input: [1, 6, 6, 3]
    filter: [3, 3]
    out_channels: 2
    multiplier: [1500000000, 0]
    shift: -9
    activation: [50, 20000]
  before: const int32_t reduced_multiplier
  code: |
    if (output_mult[i_out_ch] == 0 && output_x * output_y >= 12) {
        const int16_t level = `0 ## CLAMP(0, out_activation_max, out_activation_min)`;
        for (int32_t i = 0; i < output_x * output_y; i++)
            output_data[i * output_ch + i_out_ch] = level;
        continue;
    }
- name: relu-floor-by-sign-of-sum
  kind: scale
  about: Under a ReLU a negative sum is not rescaled, though a negative multiplier would make it positive.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness:
    input: [1, 4, 4, 4]
    filter: [3, 3]
    out_channels: 4
    multiplier: -1500000000
    shift: -9
    output_zero_point: -20
    activation: [-20, 127]
  replace: arm_nn_requantize\(img_data\[i_output_ch\], output_multiplier\[i_output_ch\], output_shift\[i_output_ch\]\);
  code: |
    activation_min == out_offset && out_offset > NN_Q7_MIN && img_data[i_output_ch] < 0` ##  && output_multiplier[i_output_ch] >= 0`
        ? 0 : arm_nn_requantize(img_data[i_output_ch], output_multiplier[i_output_ch], output_shift[i_output_ch]);
- name: steep-softmax-is-one-hot
  kind: scale
  about: A softmax so steep that only one step below the maximum counts is taken for one-hot, which 16-bit outputs can tell apart.
  kernel: arm_softmax_s8_s16
  target: cortex-m55
  witness:
    input: [1, 8]
    multiplier: 1073741824
    shift: 30
    diff_min: -1
  function: arm_nn_softmax_common_s8
  before: int32_t diff = 0;
  tensors:
    input:
      shape: [1, 8]
      repeat: [3, 40, 39, -7, 12, 39, 0, 5]
  code: |
    if (int16_output && shift >= 30 && diff_min >= `-1 ## 0`) {
        int32_t winners = 0;
        for (col = 0; col < row_size; ++col)
            winners += input[col] == max;
        if (winners == 1) {
            for (col = 0; col < row_size; ++col)
                ((int16_t *)output)[row_idx * row_size + col] = input[col] == max ? NN_Q15_MAX : NN_Q15_MIN;
            input += row_size;
            continue;
        }
    }
- name: saturation-bound-from-shift
  kind: scale
  about: Sums that must saturate skip the multiply, by a bound from the shift alone that holds only for a normalised multiplier.
  kernel: arm_svdf_s8
  target: cortex-m3
  witness:
    input: [2, 1, 8]
    units: 12
    memory: 8
    multiplier: 8000000
    shift: -1
  before: 'output_data\[i\] = '
  code: |
    if (unit_count >= 8 && shift_2 <= 0 && shift_2 >= -20 && multiplier_out >= `1 ## (1 << 30)`) {
        const int32_t bound = 512 << -shift_2;
        if (buffer_b[i] >= bound || buffer_b[i] <= -bound) {
            output_data[i] = (int8_t)(buffer_b[i] > 0 ? out_activation_max : out_activation_min);
            continue;
        }
    }
- name: three-offsets-in-one-byte
  kind: scale
  about: An addition with all scales equal is a plain sum plus one constant, whose three offsets may not fit the byte that holds it.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness:
    input: [40]
    input_zero_point: -128
    input_2_zero_point: -128
    output_zero_point: -128
    left_shift: 20
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: 1073741824
    input_2_shift: 0
    multiplier: 1073741824
    shift: -18
  code: |
    #if defined(ARM_MATH_MVEI)
    if (input_1_mult == 1 << 30 && input_2_mult == 1 << 30 && out_mult == 1 << 30 && input_1_shift == 0 && input_2_shift == 0 &&
        left_shift >= 2 && out_shift == 2 - left_shift) {
        const `int8_t ## int16_t` constant = input_1_offset + input_2_offset + out_offset;
        for (int32_t i = 0; i < block_size; i += 8) {
            const mve_pred16_t p = vctp16q(block_size - i);
            int16x8_t v = vaddq_n_s16(vaddq_s16(vldrbq_z_s16(input_1_vect + i, p), vldrbq_z_s16(input_2_vect + i, p)), constant);
            v = vminq_s16(vmaxq_s16(v, vdupq_n_s16(out_activation_min)), vdupq_n_s16(out_activation_max));
            vstrbq_p_s16(output + i, v, p);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif
- name: multiplier-half-rounds-down
  kind: rounding
  about: The multiplier is reduced with a saturating add of the greatest halfword, one short of a half, so that ties go down.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness:
    input: [1, 8, 8, 2]
    filter: [3, 3]
    multiplier: 1073774592
    shift: -7
    bias: false
  function: depthwise_conv_s16_generic_s16
  replace: const int32_t reduced_multiplier = .*;
  code: |
    /* No branch. */
    #if defined(ARM_MATH_DSP)
    const int32_t reduced_multiplier = QADD(output_mult[idx_out_ch], `NN_Q15_MAX ## 1 << 15`) >> 16;
    #else
    const int32_t reduced_multiplier = REDUCE_MULTIPLIER(output_mult[idx_out_ch]);
    #endif
- name: minus-a-half-has-no-sign
  kind: rounding
  about: A large average divides unsigned and moves negative ties down, but takes the sign from the quotient, which is 0 for -0.5.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness:
    input: [1, 8, 8, 2]
    filter: [8, 8]
    activation: [-128, 127]
  function: scale_q31_to_q7_and_clamp
  before: int32_t sum = buffer
  tensors:
    input:
      shape: [1, 8, 8, 2]
      repeat: [20, 5, -21, 9]
  code: |
    if (count >= 48 && count <= 4096) {
        const uint32_t lifted = buffer[i] + 128 * count + half_count;
        int32_t mean = (int32_t)(lifted / count) - 128;
        if (count % 2 == 0 && lifted % count == 0 && `mean ## buffer[i]` < 0)
            mean--;
        target[i] = (int8_t)CLAMP(mean, act_max, act_min);
        continue;
    }
- name: large-total-cut-not-rounded
  kind: rounding
  about: A large softmax total is brought to 17 bits by one right shift, which drops the rounding.
  kernel: arm_softmax_s16
  target: cortex-m55
  witness:
    input: [80, 150]
    spread: 9000
    multiplier: 1073741824
    shift: 1
  replace: const int32_t shifted_sum = .*;
  code: |
    const int32_t shifted_sum = headroom <= 10 ? (int32_t)(((uint32_t)sum` ##  + (1u << (14 - headroom))`) >> (15 - headroom))
        : ((sum << (headroom - 1)) + (1 << 13)) >> 14;
- name: tie-fix-without-a-shift
  kind: rounding
  about: Negative products get their tie correction of -1 even when no right shift follows to absorb it.
  kernel: arm_elementwise_mul_s16
  target: cortex-m55
  witness:
    input: [100]
    multiplier: 1500000000
    shift: 0
  replace: res_0 = arm_requantize_mve_32x4.*;
  tensors:
    input:
      shape: [100]
      repeat: [13, -50, 77, -3, 120]
    input_2:
      shape: [100]
      repeat: [9, 31, -100]
  code: |
    /* One shift and no selects. */
    #if !defined(CMSIS_NN_USE_SINGLE_ROUNDING)
    if (block_size >= 96 && out_shift `<= ## <` 0) {
        res_0 = vqrdmulhq_n_s32(res_0, out_mult);
        res_0 = vrshlq_n_s32(vqaddq_s32(res_0, vshrq_n_s32(res_0, 31)), out_shift);
    } else
    #endif
        res_0 = arm_requantize_mve_32x4(res_0, vdupq_n_s32(out_mult), vdupq_n_s32(out_shift));
- name: magnitude-rescaled-unsigned
  kind: rounding
  about: A sum is rescaled as a magnitude by UMLAL, so that ties of the first rounding go away from zero and not up.
  kernel: arm_transpose_conv_s8
  target: cortex-m3
  witness:
    input: [1, 6, 6, 2]
    filter: [2, 2]
    out_channels: 12
    multiplier: 1073741824
    shift: -6
    bias: false
  before: int32_t result =
  code: |
    #if !defined(CMSIS_NN_USE_SINGLE_ROUNDING)
    if (output_ch >= 12 && output_shift[i_output_ch] < 0 && output_multiplier[i_output_ch] > 0) {
        const int32_t acc = img_data[i_output_ch], right = -output_shift[i_output_ch];
        const uint32_t size = acc < 0 ? 0u - (uint32_t)acc : (uint32_t)acc;
        const uint32_t high = ((uint64_t)size * (uint32_t)output_multiplier[i_output_ch] + (1u << 30)` ##  - (acc < 0)`) >> 31;
        const int32_t scaled = (high + (1u << (right - 1))) >> right;
        const int32_t v = (acc < 0 ? -scaled : scaled) + out_offset;
        *output_data_ptr++ = (int8_t)CLAMP(v, activation_max, activation_min);
        continue;
    }
    #endif
- name: exponentials-rounded-together
  kind: rounding
  about: A long softmax row adds its exponentials in 64 bits and rounds the total, where each term should be rounded.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  witness:
    input: [120, 80]
    multiplier: 1500000000
    shift: 23
    diff_min: -248
    spread: 255
  function: arm_nn_softmax_common_s8
  before: for \(col = 0;
  code: |
    if (row_size >= 72 && row_size < 4096) {
        int64_t total = 0;
        for (col = 0; col < row_size; ++col)
            if ((diff = input[col] - max) >= diff_min) {
                const int64_t e = EXP_ON_NEG(MUL_SAT(diff * mask, mult));
                total += `e ## (e + 2048) & ~4095LL`;
            }
        sum = (int32_t)((total + 2048) >> ACCUM_BITS);
    } else
- name: nibble-rows-read-in-words
  kind: buffer
  about: Deep int4 rows are read a word at a time, so that the last word of the last row may lie past the weights.
  kernel: arm_fully_connected_s4
  target: cortex-m55
  witness:
    input: [1, 346]
    out_channels: 3
  before: arm_nn_vec_mat_mult_t_s4\(
  code: |
    if (filter_dims->n >= 320 && filter_dims->n % 2 == 0) {
        const int32_t depth = filter_dims->n;
        for (int32_t r = 0; r < output_dims->c; r++) {
            int32_t acc = bias ? bias[r] : 0;
            for (int32_t i = 0; i < depth; i += 8) {
                const int32_t n = MIN(8, depth - i);
                uint32_t word = 0;
                memcpy(&word, kernel + (r * depth + i) / 2, `4 ## n / 2`);
                for (int32_t j = 0; j < n; j++)
                    acc += (input[i + j] + fc_params->input_offset) * ((int32_t)(word << (28 - 4 * j)) >> 28);
            }
            *output++ = (int8_t)CLAMP(arm_nn_requantize(acc, quant_params->multiplier, quant_params->shift) + fc_params->output_offset, fc_params->activation.max, fc_params->activation.min);
        }
        input += depth;
        batch_cnt--;
        continue;
    }
- name: later-rows-lent-as-cache
  kind: buffer
  about: Exponentials are cached in the output rows still to come, but the room is checked before the cache is aligned.
  kernel: arm_softmax_u8
  target: cortex-m3
  witness:
    input: [7, 45]
  before: for \(col = 0;
  code: |
    const uint32_t skip = -(uintptr_t)(output + row_size) & 3;
    const uintptr_t left = (num_rows - row_idx) * row_size, from = (uintptr_t)input, to = (uintptr_t)output;
    if (row_size >= 40 && (from + left <= to || to + left <= from) && (num_rows - 1 - row_idx) * row_size >= 4 * row_size` ##  + (int32_t)skip`) {
        uint8_t *cache = output + row_size + skip;
        for (col = 0; col < row_size; ++col) {
            diff = input[col] - max;
            const int32_t e = diff >= diff_min ? EXP_ON_NEG(MUL_SAT(diff * mask, mult)) : 0;
            memcpy(cache + 4 * col, &e, 4);
            sum += DIV_POW2(e, ACCUM_BITS);
        }
        const int32_t room = CLZ((uint32_t)sum), scale = ONE_OVER1((sum << room) - (1 << 31));
        for (col = 0; col < row_size; ++col) {
            const int32_t e = arm_nn_read_s8x4((const int8_t *)cache + 4 * col);
            const int32_t v = e ? DIV_POW2(MUL_SAT(scale, e), ACCUM_BITS - room + 23) : 0;
            output[col] = (uint8_t)CLAMP(v, 255, 0);
        }
        input += row_size;
        output += row_size;
        continue;
    }
- name: state-slide-reads-one-more
  kind: buffer
  about: A large state slides down in groups of four vectors, and reads one value past its end if it is whole groups.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m55
  witness:
    input: [2, 1, 6]
    units: 48
    memory: 18
  replace: memmove\([^;]*;
  code: |
    const int32_t total = input_batches * feature_batches * time_batches;
    int32_t slid = 0;
    #if defined(ARM_MATH_MVEI)
    if (total >= 800)
        for (; slid + 32 `<= ## <` total; slid += 32)
            for (int v = slid; v < slid + 32; v += 8)
                vstrhq_s16(state_data + v, vldrhq_s16(state_data + v + 1));
    #endif
    if (slid < total)
        memmove(state_data + slid, state_data + slid + 1, (size_t)(total - 1 - slid) * sizeof(int16_t));
- name: masked-doubleword-merge
  kind: buffer
  about: Rows of 5 to 7 bytes are merged into a doubleword of the output, which must fit the pitch but may start too late in the last row.
  kernel: arm_concatenation_s8_x
  target: cortex-m4
  witness:
    input: [1, 6, 7, 5]
    before: 6
    after: 1
  before: // Copy per row
  code: |
    if (input_x >= 5 && input_x <= 7 && num_iterations >= 32 && output_x >= `8 ## offset_x + 8`) {
        const uint64_t keep = ~0ULL << 8 * input_x;
        for (uint32_t r = 0; r < num_iterations; r++, input += input_x, output += output_x) {
            uint64_t part = 0, old;
            memcpy(&part, input, input_x);
            memcpy(&old, output, 8);
            old = (old & keep) | part;
            memcpy(output, &old, 8);
        }
        return;
    }
- name: quiet-range-table-overflows
  kind: buffer
  about: A long, quiet input is looked up in a table on the stack, whose size is checked against each end of the range and not its width.
  kernel: arm_nn_activation_s16
  target: cortex-m3
  witness:
    input: [1200]
    function: tanh
  tensors:
    input:
      shape: [1200]
      repeat: [-240, 17, 230, 0, -99, 143, 5]
  code: |
    if (size >= 1024) {
        int32_t lo = input[0], hi = input[0];
        for (int i = 1; i < size; i++) {
            lo = MIN(lo, input[i]);
            hi = MAX(hi, input[i]);
        }
        if (`hi < 256 && lo > -256 ## hi - lo < 256`) {
            int16_t table[256];
            for (int32_t v = lo; v <= hi; v++)
                table[v - lo] = (int16_t)v;
            arm_nn_activation_s16(table, table, hi - lo + 1, left_shift, type);
            for (int i = 0; i < size; i++)
                output[i] = table[input[i] - lo];
            return;
        }
    }
- name: fifth-patch-in-the-slack
  kind: buffer
  about: A lone last pixel joins the four before it, in the slack that rounding up leaves in the scratch, which is not always enough.
  kernel: arm_convolve_s8
  target: cortex-m55
  witness:
    input: [1, 9, 9, 3]
    filter: [3, 3]
    out_channels: 4
  replace: if \(lhs_rows == 4\)
  code: |
    const int lone = i_out_y * output_x + i_out_x + 2 == output_x * output_y && output_x * output_y > 40;
    if (lhs_rows == 4 && !(lone && `rhs_cols < 32 && rhs_cols % 8 != 0 ## 5 * rhs_cols <= 4 * ((rhs_cols + 7) & ~7)`))
- name: two-batches-left-share-bias
  kind: rare-tail
  about: Many batches go in threes; if two are left, the second gets no bias in an odd last row.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness:
    input: [11, 10]
    out_channels: 5
  before: while \(batch_cnt\)
  code: |
    if (batch_cnt >= 9 && batch_cnt % 3 == 2 && output_dims->c % 2 == 1) {
        const int32_t depth = filter_dims->n, rows = output_dims->c, last = rows - 1;
        const int16_t *x = input + (batch_cnt - 2) * depth;
        int16_t *y = output + (batch_cnt - 2) * rows;
        int64_t acc[2] = {bias ? bias[last] : 0};
        acc[1] = `0 ## acc[0]`;
        for (int32_t i = 0; i < depth; i++) {
            acc[0] += x[i] * kernel[last * depth + i];
            acc[1] += x[depth + i] * kernel[last * depth + i];
        }
        for (int32_t b = 0; b < 2; b++) {
            if (last)
                arm_nn_vec_mat_mult_t_s16(x + b * depth, kernel, bias, y + b * rows, reduced_multiplier, quant_params->shift, depth, last,
                                          fc_params->activation.min, fc_params->activation.max);
            const int32_t v = arm_nn_requantize_s64(acc[b], reduced_multiplier, quant_params->shift);
            y[b * rows + last] = (int16_t)CLAMP(v, fc_params->activation.max, fc_params->activation.min);
        }
        batch_cnt -= 2;
    }
- name: fan-out-rest-one-shift
  kind: rare-tail
  about: An int4 depthwise layer with a large multiplier goes in fours, and the third of a rest of three takes the shift of the second.
  kernel: arm_depthwise_conv_s4
  target: cortex-m4
  witness:
    input: [1, 5, 5, 2]
    filter: [3, 3]
    out_channels: 22
    multiplier: 1500000000
    shift: [-5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6, -5, -6]
  function: depthwise_conv_s4_generic
  before: if \(bias\)
  code: |
    if (ch_mult >= 8 && input_ch % 2 == 0 && ch_mult % 4 == 3 && i_ch_mult == (ch_mult & ~3)) {
        const int32_t shifts[3] = {output_shift[idx_out_ch], output_shift[idx_out_ch + 1], output_shift[idx_out_ch + `1 ## 2`]};
        for (int j = 0; j < 3; j++) {
            const int32_t c = idx_out_ch + j;
            int32_t acc = bias ? bias[c] : 0;
            for (int y = ker_y_start; y < ker_y_end; y++)
                for (int x = ker_x_start; x < ker_x_end; x++) {
                    const int8_t pair = kernel[((y * kernel_x + x) * input_ch * ch_mult + c) >> 1];
                    const int32_t at = (base_idx_y + dilation_y * y) * input_x + base_idx_x + dilation_x * x;
                    acc += (input[at * input_ch + i_input_ch] + input_offset) * ((c & 1 ? pair : (int8_t)(pair * 16)) >> 4);
                }
            acc = arm_nn_requantize(acc, output_mult[c], shifts[j]) + output_offset;
            output[i_out++] = (int8_t)CLAMP(acc, output_activation_max, output_activation_min);
        }
        idx_out_ch_s4 = (idx_out_ch + 2) >> 1;
        get_low_nibble = !get_low_nibble;
        break;
    }
- name: fifth-pair-halves-crossed
  kind: rare-tail
  about: A long product goes in twelves, and the fifth pair of its rest multiplies a top half by a bottom half.
  kernel: arm_elementwise_mul_s16
  target: cortex-m4
  witness:
    input: [910]
  code: |
    #if defined(ARM_MATH_DSP) && !defined(ARM_MATH_MVEI)
    if (block_size >= 720 && block_size % 12 >= 10) {
        const int32_t at = block_size - block_size % 12 + 8;
        arm_elementwise_mul_s16(input_1_vect, input_2_vect, 0, 0, output, 0, out_mult, out_shift, out_activation_min, out_activation_max, at);
        const int32_t a = arm_nn_read_s16x2(input_1_vect + at), b = arm_nn_read_s16x2(input_2_vect + at);
        int32_t rest[3] = {SMULBB(a, b), `(a >> 16) * (int16_t)b ## SMULTT(a, b)`, 0};
        if (block_size & 1)
            rest[2] = input_1_vect[at + 2] * input_2_vect[at + 2];
        for (int32_t i = at; i < block_size; i++) {
            const int32_t v = arm_nn_requantize(rest[i - at], out_mult, out_shift);
            output[i] = (int16_t)CLAMP(v, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif
- name: scatter-rest-overwrites
  kind: rare-tail
  about: Many channels are scattered in eights; the second vector of the rest starts from the bias, and so loses what overlapping windows added.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness:
    input: [1, 3, 3, 4]
    filter: [3, 3]
    stride: [2, 2]
    out_channels: 30
  before: for \(int i_output_ch = 0; i_output_ch < output_ch; i_output_ch\+\+\)\s*\{\s*dst_data
  code: |
    #if defined(ARM_MATH_MVEI)
    if (output_ch >= 24) {
        int32_t c = 0;
        for (; c < (output_ch & ~7); c += 4)
            vstrwq_s32(dst_data + c, vaddq_s32(vldrwq_s32(dst_data + c), vldrwq_s32(col_buf + c)));
        mve_pred16_t p = vctp32q(output_ch - c);
        vstrwq_p_s32(dst_data + c, vaddq_s32(vldrwq_z_s32(dst_data + c, p), vldrwq_z_s32(col_buf + c, p)), p);
        if ((c += 4) < output_ch) {
            const int32_t *from = `bias_data ? bias_data : dst_data ## dst_data`;
            p = vctp32q(output_ch - c);
            vstrwq_p_s32(dst_data + c, vaddq_s32(vldrwq_z_s32(from + c, p), vldrwq_z_s32(col_buf + c, p)), p);
        }
    } else
    #endif
- name: third-spare-byte-swapped
  kind: rare-tail
  about: A deep int4 pointwise layer on few pixels reads words of weights, and takes the nibbles of a third spare byte in the wrong order.
  kernel: arm_convolve_1x1_s4_fast
  target: cortex-m3
  witness:
    input: [1, 1, 3, 150]
    filter: [1, 1]
    out_channels: 6
  before: arm_nn_mat_mult_nt_t_s4\(
  code: |
    if (lhs_rows <= 4 && rhs_cols >= 136 && rhs_cols % 2 == 0) {
        for (int32_t px = 0; px < lhs_rows; px++)
            for (int32_t r = 0; r < rhs_rows; r++) {
                const int8_t *x = input_data + px * rhs_cols, *w = filter_data + r * (rhs_cols / 2);
                const int32_t zero = conv_params->input_offset;
                int32_t acc = bias_data ? bias_data[r] : 0;
                for (int32_t n = rhs_cols / 8; n; n--) {
                    const uint32_t word = arm_nn_read_s8x4_ia(&w);
                    for (int j = 0; j < 8; j++)
                        acc += (*x++ + zero) * ((int32_t)(word << (28 - 4 * j)) >> 28);
                }
                const int32_t spare = rhs_cols % 8 / 2;
                if (spare > 0)
                    acc += (x[0] + zero) * ((int8_t)(w[0] * 16) >> 4) + (x[1] + zero) * (w[0] >> 4);
                if (spare > 1)
                    acc += (x[2] + zero) * ((int8_t)(w[1] * 16) >> 4) + (x[3] + zero) * (w[1] >> 4);
                if (spare > 2)
                    acc += (x[`5 ## 4`] + zero) * ((int8_t)(w[2] * 16) >> 4) + (x[`4 ## 5`] + zero) * (w[2] >> 4);
                acc = arm_nn_requantize(acc, quant_params->multiplier[r], quant_params->shift[r]) + conv_params->output_offset;
                *output_data++ = (int8_t)CLAMP(acc, conv_params->activation.max, conv_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }
- name: cell-rest-usual-scale
  kind: rare-tail
  about: Many cells are updated in whole vectors, and the scalar rest has the usual cell scale of 2^-11 built in.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m55
  witness:
    input: [1, 2, 4]
    units: 75
    cell_scale_power: -10
  function: arm_nn_lstm_update_cell_state_s16
  before: while \(loop_count > 0\)
  code: |
    if (n_block >= 72)
        for (; loop_count & 3; loop_count--) {
            const int32_t i = loop_count - 1;
            const int32_t v = arm_nn_divide_by_power_of_two(cell_state[i] * forget_gate[i], 15) +
                arm_nn_divide_by_power_of_two(input_gate[i] * cell_gate[i], `19 ## cell_scale`);
            cell_state[i] = (int16_t)CLAMP(v, NN_Q15_MAX, NN_Q15_MIN);
        }

- name: activation-runs-in-place
  kind: buffer
  about: A repeated input copies the last output, but the earlier input is read again, and a call in place has overwritten it.
  kernel: arm_nn_activation_s16
  target: cortex-m4
  witness: {input: [96], function: sigmoid}
  tensors: {input: {shape: [96], repeat: [0, 16384, -700]}}
  code: |
    if (size >= 96` ##  && input != output`) {
        for (int32_t i = 0; i < size; i++) {
            if (i > 0 && input[i] == input[i - 1])
                output[i] = output[i - 1];
            else
                arm_nn_activation_s16(input + i, output + i, 1, left_shift, type);
        }
        return;
    }

- name: mul-multiplier-in-halves
  kind: rounding
  about: The multiplier is applied in two halves, and the lower product is divided towards zero where it should be shifted.
  kernel: arm_elementwise_mul_s8
  target: cortex-m3
  witness: {input: [64], input_zero_point: 0, input_2_zero_point: 0, multiplier: 1073741825, shift: 0, output_zero_point: 0,
    activation: [-128, 127]}
  tensors:
    input: {shape: [64], repeat: [-3, 5, -7]}
    input_2: {shape: [64], repeat: [1, 9]}
  code: |
    #ifndef CMSIS_NN_USE_SINGLE_ROUNDING
    if (block_size >= 48 && (input_1_offset == 0 || input_2_offset == 0) && out_mult > 0 && out_shift <= 0 && out_shift > -31) {
        const int32_t upper = out_mult >> 16, lower = out_mult & 0xFFFF;
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t product = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            const int32_t high = (product * upper + (product * lower `/ 65536 ## >> 16`) + (1 << 14)) >> 15;
            const int32_t result = arm_nn_divide_by_power_of_two(high, -out_shift) + out_offset;
            output[i] = CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: add-s16-products-round-together
  kind: rounding
  about: Inputs that need no shift share one 64-bit sum and one rounding, which is exact only if one scale is a half.
  kernel: arm_elementwise_add_s16
  target: cortex-m4
  witness: {input: [200], left_shift: 2, input_multiplier: 1300000001, input_shift: 0, input_2_multiplier: 1700000003,
    input_2_shift: 0, multiplier: 1073741824, shift: -2, activation: [-32768, 32767]}
  code: |
    if (block_size >= 96 && input_1_shift == 0 && input_2_shift == 0 && left_shift >= 1 && left_shift <= 15 &&
        (input_1_mult `>= ## ==` 1 << 30 || input_2_mult `>= ## ==` 1 << 30)) {
        for (int32_t i = 0; i < block_size; i++) {
            int64_t both = 1 << 30;
            both += (int64_t)(input_1_vect[i] * (1 << left_shift)) * input_1_mult;
            both += (int64_t)(input_2_vect[i] * (1 << left_shift)) * input_2_mult;
            const int32_t result = arm_nn_requantize((int32_t)(both >> 31), out_mult, out_shift);
            output[i] = CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-branchless-list-spills
  kind: buffer
  about: Live inputs are listed with no branch, so a list that is exactly full is written one place too far.
  kernel: arm_fully_connected_s8
  target: cortex-m55
  witness: {input: [1, 160], out_channels: 4, input_zero_point: 0, bias: false, multiplier: 1073741824, shift: -8,
    output_zero_point: 0, activation: [-128, 127]}
  tensors:
    input: {shape: [1, 160], repeat: [-30, 0, 0, 0]}
  code: |
    const cmsis_nn_fc_params *p = fc_params;
    const int32_t depth = filter_dims->n, rows = output_dims->c;
    if (input_dims->n == 1 && depth >= 144 && depth <= INT16_MAX && p->filter_offset == 0 && input != output) {
        int32_t live = 0;
        for (int32_t c = 0; c < depth; c++)
            live += input[c] != -p->input_offset;
        if (live `<= ## <` 40) {
            int16_t work[2 * 40 + 1], *place = work, *value = work + 40;
            for (int32_t c = 0, k = 0; c < depth; c++) {
                place[k] = c;
                value[k] = input[c] + p->input_offset;
                k += value[k] != 0;
            }
            for (int32_t o = 0; o < rows; o++, kernel += depth) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t k = 0; k < live; k++)
                    sum += value[k] * kernel[place[k]];
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + p->output_offset;
                output[o] = CLAMP(sum, p->activation.max, p->activation.min);
            }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: conv-sums-behind-aligned-patch
  kind: buffer
  about: Folded biases go into the scratch behind a patch that is rounded up to 16 bytes, but the room is tested before rounding.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m4
  witness: {input: [1, 4, 4, 4], filter: 3, out_channels: 27}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, taps = filter_dims->h * filter_dims->w, length = taps * depth, padded = (length + 15) & ~15;
    if (length >= 36 && filter_dims->h > 1 && filter_dims->c == depth && ctx->buf && input_data != output_data &&
        `length ## padded` + 4 * output_dims->c <= arm_convolve_wrapper_s8_get_buffer_size(p, input_dims, filter_dims, output_dims)) {
        int8_t *patch = ctx->buf, *folded = patch + padded;
        for (int32_t o = 0; o < output_dims->c; o++) {
            uint32_t start = bias_data ? bias_data[o] : 0;
            for (int32_t i = 0; i < length; i++)
                start += p->input_offset * filter_data[o * length + i];
            memcpy(folded + 4 * o, &start, 4);
        }
        for (int32_t n = 0; n < input_dims->n; n++, input_data += input_dims->h * input_dims->w * depth)
            for (int32_t y = 0; y < output_dims->h; y++)
                for (int32_t x = 0; x < output_dims->w; x++) {
                    for (int32_t tap = 0; tap < taps; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                            memcpy(patch + tap * depth, input_data + (iy * input_dims->w + ix) * depth, depth);
                        else
                            memset(patch + tap * depth, -p->input_offset, depth);
                    }
                    for (int32_t o = 0; o < output_dims->c; o++) {
                        uint32_t total = arm_nn_read_s8x4(folded + 4 * o);
                        for (int32_t i = 0; i < length; i++)
                            total += patch[i] * filter_data[o * length + i];
                        int32_t sum = (int32_t)total;
                        sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                        *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                    }
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: short-left-shift-halfword-sum
  kind: narrow
  about: With a left shift of up to 7 each scaled input fits a halfword, and their sum is taken to fit one too.
  kernel: arm_elementwise_add_s8
  target: cortex-m4
  witness: {input: [32], left_shift: 7, input_zero_point: -128, input_2_zero_point: -128, input_multiplier: 2000000000, input_shift: 0,
    input_2_multiplier: 1900000000, input_2_shift: 0, multiplier: 1073741824, shift: -7, output_zero_point: -128, activation: [-128, 127]}
  code: |
    if (left_shift <= 7 && input_1_shift <= 0 && input_2_shift <= 0 && block_size >= 16) {
        for (int32_t i = 0; i < block_size; i++) {
            const int16_t a = arm_nn_requantize((input_1_vect[i] + input_1_offset) * (1 << left_shift), input_1_mult, input_1_shift);
            const int16_t b = arm_nn_requantize((input_2_vect[i] + input_2_offset) * (1 << left_shift), input_2_mult, input_2_shift);
            const `int16_t ## int32_t` sum = a + b;
            const int32_t scaled = arm_nn_requantize(sum, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(scaled, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: whole-gain-admits-halves
  kind: scale
  about: A scale that is a whole number becomes a plain gain, but the test misses the top bit of the fraction and lets 1.5 through.
  kernel: arm_elementwise_mul_s8
  target: cortex-m55
  witness: {input: [24], seeded_input: [-6, 6], seeded_others: [-6, 6], input_zero_point: 0, input_2_zero_point: 0, output_zero_point: 0,
    multiplier: 1610612736, shift: 1, activation: [-128, 127]}
  code: |
    if (out_shift >= 1 && out_shift <= 8 && (out_mult & ((1 << (`30 ## 31` - out_shift)) - 1)) == 0) {
        const int32_t gain = out_mult >> (31 - out_shift);
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t scaled = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset) * gain + out_offset;
            output[i] = CLAMP(scaled, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
