# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Once the search has been changed for one of them, move them all to faults.yaml, and have new ones written.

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
