# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Move one to faults.yaml before you change the search for it. It still counts as missed, until new ones are written.

- name: transpose-stride-1-as-convolution
  kind: fast-path
  about: A transpose convolution at stride 1 is run as a flipped convolution, whose top padding is found from the filter's width.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness: {input: [1, 4, 4, 12], filter: [3, 5], padding: same, out_channels: 3}
  before: const int32_t activation_min
  code: |
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int32_t depth = input_dims->c, kh = filter_dims->h, kw = filter_dims->w;
    if (p->stride.h == 1 && p->stride.w == 1 && p->dilation.h == 1 && p->dilation.w == 1 && kh >= 3 && kw >= 3 && depth >= 12) {
        const int32_t top = `kw ## kh` - 1 - p->padding.h, left = kw - 1 - p->padding.w;
        for (int32_t n = 0; n < input_dims->n; n++, input_data += input_dims->h * input_dims->w * depth)
            for (int32_t at = 0; at < output_dims->h * output_dims->w; at++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t tap = 0; tap < kh * kw; tap++) {
                        const int32_t y = at / output_dims->w + tap / kw - top, x = at % output_dims->w + tap % kw - left;
                        if (y < 0 || y >= input_dims->h || x < 0 || x >= input_dims->w)
                            continue;
                        const int8_t *w = filter_data + ((o + 1) * kh * kw - 1 - tap) * depth;
                        for (int32_t c = 0; c < depth; c++)
                            sum += (input_data[(y * input_dims->w + x) * depth + c] + p->input_offset) * w[c];
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                    *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-s4-column-on-its-side
  kind: fast-path
  about: A tall image of one column is turned into one row, but the dilation is not turned with it.
  kernel: arm_depthwise_conv_s4
  target: cortex-m55
  witness: {input: [1, 40, 1, 4], filter: [3, 1], dilation: [2, 1]}
  code: |
    if (input_dims->w == 1 && filter_dims->w == 1 && output_dims->w == 1 && dw_conv_params->padding.w == 0 &&
        input_dims->h >= 36 && input_dims->n == 1 && input_dims->c % 2 == 0 && dw_conv_params->ch_mult == 1) {
        const cmsis_nn_dims in = {1, 1, input_dims->h, input_dims->c}, out = {1, 1, output_dims->h, output_dims->c};
        const cmsis_nn_dims taps = {1, 1, filter_dims->h, filter_dims->c};
        cmsis_nn_dw_conv_params turned = *dw_conv_params;
        turned.stride = (cmsis_nn_tile){.w = dw_conv_params->stride.h, .h = 1};
        turned.padding = (cmsis_nn_tile){.w = dw_conv_params->padding.h, .h = 0};
        turned.dilation = `dw_conv_params->dilation ## (cmsis_nn_tile){.w = dw_conv_params->dilation.h, .h = 1}`;
        return arm_depthwise_conv_s4(ctx, &turned, quant_params, &in, input, &taps, kernel, bias_dims, bias, &out, output);
    }

- name: conv-two-far-taps-warm-up
  kind: fast-path
  about: A WaveNet layer of two far taps skips the older one for as long as the dilation, though the padding may be shorter.
  kernel: arm_convolve_wrapper_s8
  target: cortex-m55
  witness: {input: [1, 1, 40, 4], filter: [1, 2], dilation: [1, 16], padding: same, out_channels: 4}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, gap = p->dilation.w, pad = p->padding.w;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && filter_dims->w == 2 &&
        filter_dims->c == depth && gap >= 16 && p->stride.w == 1 && p->padding.h == 0 && pad > 0 && pad <= gap) {
        const int32_t warm_up = `gap ## pad`;
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t tap = x < warm_up; tap < 2 && x - pad + tap * gap < input_dims->w; tap++) {
                    const int8_t *in = input_data + (x - pad + tap * gap) * depth;
                    for (int32_t c = 0; c < depth; c++)
                        sum += (in[c] + p->input_offset) * filter_data[(2 * o + tap) * depth + c];
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]);
                *output_data++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-stale-divisor
  kind: fast-path
  about: A large average finds its divisor anew only when the window's width changes, and misses a change of height alone.
  kernel: arm_avgpool_s8
  target: cortex-m3
  witness: {input: [1, 8, 9, 3], filter: 5, padding: [2, 0, 2, 0]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    if (input_dims->n == 1 && filter_dims->h >= 5 && filter_dims->w >= 5 && output_dims->w >= 4 &&
        p->padding.h < filter_dims->h && (output_dims->h - 1) * p->stride.h - p->padding.h < input_dims->h &&
        p->padding.w < filter_dims->w && (output_dims->w - 1) * p->stride.w - p->padding.w < input_dims->w) {
        int32_t width = 0, count = 0;
        for (int32_t y = 0, top = -p->padding.h; y < output_dims->h; y++, top += p->stride.h)
            for (int32_t x = 0, left = -p->padding.w; x < output_dims->w; x++, left += p->stride.w) {
                const int32_t y0 = MAX(top, 0), y1 = MIN(top + filter_dims->h, input_dims->h);
                const int32_t x0 = MAX(left, 0), x1 = MIN(left + filter_dims->w, input_dims->w);
                if (x1 - x0 != width` ##  || x == 0`) {
                    width = x1 - x0;
                    count = width * (y1 - y0);
                }
                for (int32_t c = 0; c < input_dims->c; c++) {
                    int32_t sum = 0;
                    for (int32_t iy = y0; iy < y1; iy++)
                        for (int32_t ix = x0; ix < x1; ix++)
                            sum += src[(iy * input_dims->w + ix) * input_dims->c + c];
                    sum = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                    *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-s16-shared-hops
  kind: tile
  about: Overlapping windows share the sums of whole hops, but a padding that is not whole hops is let in too.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness: {input: [1, 1, 60, 2], filter: [1, 12], stride: [1, 6], padding: [0, 3, 0, 3]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t hop = p->stride.w, hops = input_dims->w / hop, span = filter_dims->w / hop, lead = p->padding.w / hop;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && p->padding.h == 0 &&
        hop >= 6 && input_dims->w % hop == 0 && filter_dims->w % hop == 0` ##  && p->padding.w % hop == 0` &&
        span >= 2 && hops <= 64 && lead < span && output_dims->w - 1 - lead < hops) {
        for (int32_t c = 0; c < input_dims->c; c++) {
            int32_t sums[64] = {0};
            for (int32_t x = 0; x < input_dims->w; x++)
                sums[x / hop] += src[x * input_dims->c + c];
            for (int32_t x = 0; x < output_dims->w; x++) {
                const int32_t first = MAX(x - lead, 0), end = MIN(x - lead + span, hops), count = (end - first) * hop;
                int32_t sum = 0;
                for (int32_t i = first; i < end; i++)
                    sum += sums[i];
                sum = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                dst[x * input_dims->c + c] = CLAMP(sum, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: transpose-strips-look-back
  kind: tile
  about: Strips of 92 outputs look back by the filter's whole strides, and miss an input that reaches in with the taps left over.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness: {input: [1, 1, 50, 3], filter: [1, 5], stride: [1, 2], out_channels: 2}
  before: const int32_t activation_min
  code: |
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int32_t depth = input_dims->c, taps = filter_dims->w, step = p->stride.w;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && p->padding.h == 0 &&
        p->dilation.w == 1 && taps >= step && output_dims->w > 92) {
        const int32_t back = `taps / step ## (taps + step - 1) / step` - 1;
        for (int32_t start = 0; start < output_dims->w; start += 92)
            for (int32_t o = 0; o < output_dims->c; o++) {
                const int32_t length = MIN(92, output_dims->w - start), origin = start + p->padding.w;
                int32_t sums[92] = {0};
                for (int32_t x = MAX(origin / step - back, 0); x < input_dims->w && x * step < origin + length; x++)
                    for (int32_t tap = 0; tap < taps; tap++) {
                        const int32_t at = x * step + tap - origin;
                        if (at < 0 || at >= length)
                            continue;
                        for (int32_t c = 0; c < depth; c++)
                            sums[at] += (input_data[x * depth + c] + p->input_offset) * filter_data[(o * taps + tap) * depth + c];
                    }
                for (int32_t i = 0; i < length; i++) {
                    int32_t sum = sums[i] + (bias_data ? bias_data[o] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    output_data[(start + i) * output_dims->c + o] = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-s16-halved-until-it-fits
  kind: tile
  about: Weights are halved until they fit 18 KB of cache, and the second half's biases start at its own size, which may be one more.
  kernel: arm_fully_connected_s16
  target: cortex-m55
  witness: {input: [1, 200], out_channels: 101}
  code: |
    if (input_dims->n == 1 && output_dims->c >= 16 && output_dims->c * filter_dims->n > 18 * 1024) {
        cmsis_nn_dims low = *output_dims, high = *output_dims;
        low.c = output_dims->c / 2;
        high.c = output_dims->c - low.c;
        arm_fully_connected_s16(ctx, fc_params, quant_params, input_dims, input, filter_dims, kernel, bias_dims, bias, &low, output);
        return arm_fully_connected_s16(ctx, fc_params, quant_params, input_dims, input, filter_dims, kernel + low.c * filter_dims->n,
                                       bias_dims, bias ? bias + `high.c ## low.c` : NULL, &high, output + low.c);
    }

- name: svdf-groups-of-nine-streams
  kind: tile
  about: Batches are run nine at a time, and each group's state is found from the units, as if the rank were 1.
  kernel: arm_svdf_s8
  target: cortex-m4
  witness: {input: [3, 11, 8], units: 3, rank: 2, memory: 4}
  code: |
    if (input_dims->n > 9) {
        const int32_t features = weights_feature_dims->n, units = features / svdf_params->rank;
        arm_cmsis_nn_status status = ARM_CMSIS_NN_SUCCESS;
        for (int32_t first = 0; first < input_dims->n && status == ARM_CMSIS_NN_SUCCESS; first += 9) {
            cmsis_nn_dims group = *input_dims;
            group.n = MIN(9, input_dims->n - first);
            int8_t *state = state_data + first * `units ## features` * weights_time_dims->h;
            status = arm_svdf_s8(ctx, input_ctx, output_ctx, svdf_params, input_quant_params, output_quant_params, &group,
                                 input_data + first * input_dims->h, state_dims, state, weights_feature_dims, weights_feature_data,
                                 weights_time_dims, weights_time_data, bias_dims, bias_data, output_dims, output_data + first * units);
        }
        return status;
    }

- name: conv-s16-padding-deeper-than-band
  kind: tile
  about: Tall outputs go in bands of 12 rows, and only the first band is given top padding, though that may be deeper than a band.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness: {input: [1, 30, 2, 2], filter: [3, 1], dilation: [7, 1], padding: [14, 0, 0, 0], out_channels: 2}
  code: |
    if (input_dims->n == 1 && output_dims->h > 12 &&
        (output_dims->h - 1) * conv_params->stride.h - conv_params->padding.h < input_dims->h) {
        for (int32_t row = 0; row < output_dims->h; row += 12) {
            const int32_t top = row * conv_params->stride.h - conv_params->padding.h, skipped = MAX(top, 0);
            cmsis_nn_conv_params band = *conv_params;
            cmsis_nn_dims in = *input_dims, out = *output_dims;
            band.padding.h = `row == 0 ? -top : 0 ## skipped - top`;
            in.h -= skipped;
            out.h = MIN(12, output_dims->h - row);
            arm_convolve_s16(ctx, &band, quant_params, &in, input_data + skipped * in.w * in.c, filter_dims, filter_data,
                             bias_dims, bias_data, &out, output_data + row * out.w * out.c);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-s16-fits-by-high-word
  kind: narrow
  about: A sum is scaled as one word if its high word is 0 or -1, with no look at the sign of its low word.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness: {input: [1, 96], out_channels: 2, multiplier: 1500000000, shift: -18, activation: [-32768, 32767]}
  tensors: {bias: {shape: [2], repeat: [3000000000, -3000000000]}}
  code: |
    if (filter_dims->n >= 80 && quant_params->shift < 0) {
        const int32_t multiplier = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t n = 0; n < input_dims->n; n++, input += filter_dims->n)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int64_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < filter_dims->n; c++)
                    sum += input[c] * kernel[o * filter_dims->n + c];
                const int32_t high = (int32_t)(sum >> 32), low = (int32_t)sum;
                const int64_t product = `high == 0 || high == -1 ## high == low >> 31` ? (int64_t)low * multiplier : sum * multiplier;
                const int32_t result = ((int32_t)(product >> (14 - quant_params->shift)) + 1) >> 1;
                *output++ = CLAMP(result, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-biases-as-halfwords
  kind: narrow
  about: Small biases are kept as halfwords, behind a test that lets magnitudes of 16 bits through, where 15 fit.
  kernel: arm_depthwise_conv_3x3_s8
  target: cortex-m4
  witness: {input: [1, 7, 7, 8], filter: 3, multiplier: 1500000000, shift: -10, output_zero_point: 0, activation: [-128, 127]}
  tensors: {bias: {shape: [8], repeat: [900, -4000, 40000, 12]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    if (bias && depth >= 8 && depth <= 48 && depth == output_dims->c && input_dims->n == 1 && filter_dims->h == 3 &&
        filter_dims->w == 3 && p->padding.h <= 1 && p->padding.w <= 1 && output_dims->h * output_dims->w >= 25) {
        int16_t starts[48];
        uint32_t bits = 0;
        for (int32_t c = 0; c < depth; c++) {
            starts[c] = (int16_t)bias[c];
            bits |= (uint32_t)(bias[c] ^ (bias[c] >> 31));
        }
        if (bits <= `UINT16_MAX ## INT16_MAX`) {
            for (int32_t y = 0; y < output_dims->h; y++)
                for (int32_t x = 0; x < output_dims->w; x++)
                    for (int32_t c = 0; c < depth; c++) {
                        int32_t sum = starts[c];
                        for (int32_t tap = 0; tap < 9; tap++) {
                            const int32_t iy = y * p->stride.h + tap / 3 - p->padding.h, ix = x * p->stride.w + tap % 3 - p->padding.w;
                            if (iy >= 0 && iy < input_dims->h && ix >= 0 && ix < input_dims->w)
                                sum += (input[(iy * input_dims->w + ix) * depth + c] + p->input_offset) * kernel[tap * depth + c];
                        }
                        sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                        *output++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                    }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: pointwise-s16-as-two-bytes
  kind: narrow
  about: An int16 pixel is split into two signed bytes for int8 products, and the upper one wraps for values of 32,640 or more.
  kernel: arm_convolve_wrapper_s16
  target: cortex-m55
  witness: {input: [1, 1, 2, 48], filter: 1, out_channels: 24}
  tensors: {input: {shape: [1, 1, 2, 48], repeat: [32700, -900, 15, -20000, 7000]}}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 1 && filter_dims->w == 1 && p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 0 &&
        p->padding.w == 0 && output_dims->h == input_dims->h && output_dims->w == input_dims->w && depth >= 48 && depth <= 128 &&
        output_dims->c >= 20) {
        for (int32_t at = 0; at < input_dims->n * input_dims->h * input_dims->w; at++) {
            int8_t high[128];
            `int8_t ## uint8_t` low[128];
            for (int32_t c = 0; c < depth; c++, input_data++) {
                low[c] = *input_data;
                high[c] = (*input_data - low[c]) >> 8;
            }
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t upper = 0, lower = 0;
                for (int32_t c = 0; c < depth; c++) {
                    upper += high[c] * filter_data[o * depth + c];
                    lower += low[c] * filter_data[o * depth + c];
                }
                const int64_t sum = (int64_t)upper * 256 + lower + (bias_data ? bias_data[o] : 0);
                const int32_t result = arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[o]), quant_params->shift[o]);
                *output_data++ = CLAMP(result, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: softmax-cutoff-in-a-halfword
  kind: narrow
  about: Long rows compare their distances in halfwords, and diff_min is cut to one with no saturation.
  kernel: arm_softmax_s8
  target: cortex-m55
  witness: {input: [1, 56], multiplier: 1500000000, shift: 15, diff_min: -63488}
  code: |
    if (row_size >= 56 && row_size <= 256) {
        const int16_t cutoff = (int16_t)`diff_min ## MAX(diff_min, INT16_MIN)`;
        for (int32_t row = 0; row < num_rows; row++, input += row_size, output += row_size) {
            int32_t powers[256], sum = 0;
            int8_t most = input[0];
            for (int32_t i = 1; i < row_size; i++)
                most = MAX(most, input[i]);
            for (int32_t i = 0; i < row_size; i++) {
                const int16_t distance = input[i] - most;
                powers[i] = distance >= cutoff ? EXP_ON_NEG(MUL_SAT((int32_t)((uint32_t)distance << shift), mult)) : 0;
                sum += DIV_POW2(powers[i], 12);
            }
            const int32_t spare = CLZ((uint32_t)sum | 1), scale = ONE_OVER1((int32_t)(((uint32_t)sum << spare) & INT32_MAX));
            for (int32_t i = 0; i < row_size; i++)
                output[i] = MIN(DIV_POW2(MUL_SAT(scale, powers[i]), 35 - spare), 255) - 128;
        }
        return;
    }

- name: lstm-settled-on-held-input
  kind: data
  about: While the input is held and the hidden state has stopped changing, steps are skipped, though the cells may still be moving.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m4
  witness: {input: [1, 30, 3], units: 2, input_zero_point: 0, output_zero_point: 0, input_multiplier: 1073741824, input_shift: 1,
            recurrent_multiplier: 1073741824, recurrent_shift: -8, cell_scale_power: -12, multiplier: 1073741824, shift: -22}
  tensors:
    input: {shape: [1, 30, 3], repeat: [0]}
    input_gate_bias: {shape: [2], repeat: [-12000]}
    forget_gate_bias: {shape: [2], repeat: [20000]}
    cell_gate_bias: {shape: [2], repeat: [400]}
    output_gate_bias: {shape: [2], repeat: [4000]}
  before: if \(lstm->time_major\)
  code: |
    if (num_batch == 1 && max_time >= 14 && num_cell <= 32) {
        bool settled = false;
        for (int32_t t = 0; t < max_time; t++, input_data += num_input, output_data += num_cell) {
            if (settled && memcmp(input_data, input_data - num_input, num_input) == 0) {
                memcpy(output_data, output_state, num_cell);
                continue;
            }
            int8_t hidden[32];
            int16_t cells[32];
            memcpy(hidden, output_state, num_cell);
            memcpy(cells, cell_state, num_cell * sizeof(int16_t));
            arm_nn_lstm_step_s8_s16(input_data, in_to_in_weights, in_to_forget_weights, in_to_cell_weights, in_to_out_weights,
                                    recurrent_to_in_weights, recurrent_to_forget_weights, recurrent_to_cell_weights,
                                    recurrent_to_out_weights, lstm, 1, num_cell, num_input, num_output, output_state, cell_state,
                                    output_data, scratch_buffers);
            settled = memcmp(hidden, output_state, num_cell) == 0` ##  && memcmp(cells, cell_state, num_cell * sizeof(int16_t)) == 0`;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: max-pool-s16-queue-drops-twins
  kind: data
  about: A sliding maximum keeps a falling queue of values and drops equal ones, so a peak that comes twice leaves with its first copy.
  kernel: arm_max_pool_s16
  target: cortex-m3
  witness: {input: [1, 1, 40, 1], filter: [1, 10], activation: [-32768, 32767]}
  tensors: {input: {shape: [1, 1, 40, 1], repeat: [900, 5, 900, 4, 3, 8, -2, 7, 1, 6, -9, 2, 11, -4, 12, 0, 13]}}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t span = filter_dims->w, depth = input_dims->c;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && p->padding.h == 0 &&
        p->padding.w == 0 && p->stride.w == 1 && span >= 10 && span <= 64 && output_dims->w == input_dims->w - span + 1) {
        for (int32_t c = 0; c < depth; c++) {
            int16_t queue[64], leaving = 0;
            uint32_t head = 0, tail = 0;
            for (int32_t x = 0; x < input_dims->w; x++) {
                const int16_t value = src[x * depth + c];
                if (x >= span && queue[head % 64] == leaving)
                    head++;
                while (tail != head && queue[(tail - 1) % 64] `<= ## <` value)
                    tail--;
                queue[tail++ % 64] = value;
                if (x >= span - 1) {
                    leaving = src[(x - span + 1) * depth + c];
                    dst[(x - span + 1) * depth + c] = CLAMP(queue[head % 64], p->activation.max, p->activation.min);
                }
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-s16-pair-key-sign
  kind: data
  about: A repeated pair reuses its result, but the sign of the second value is spread over the first in the word that is compared.
  kernel: arm_elementwise_mul_s16
  target: cortex-m3
  witness: {input: [200]}
  tensors: {input_2: {shape: [200], repeat: [-9000, -9000, 12000]}}
  code: |
    if (block_size >= 160) {
        uint32_t last = 0;
        int32_t result = 0;
        for (int32_t i = 0; i < block_size; i++) {
            const int16_t a = input_1_vect[i], b = input_2_vect[i];
            const uint32_t pair = (uint32_t)a << 16 | `(uint32_t) ## (uint16_t)`b;
            if (i == 0 || pair != last) {
                result = arm_nn_requantize(a * b, out_mult, out_shift);
                result = CLAMP(result, out_activation_max, out_activation_min);
                last = pair;
            }
            output[i] = result;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-two-of-four-lone-weight
  kind: data
  about: Weights pruned to two in four use the first and last live one of each group, which counts a lone one twice.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness: {input: [2, 64], out_channels: 8}
  tensors: {filter: {shape: [8, 64], repeat: [50, 0, -70, 0, 0, 90, 0, 0, 0, 0, 33, -21]}}
  code: |
    const int32_t depth = filter_dims->n;
    bool pruned = depth >= 64 && depth % 4 == 0 && output_dims->c >= 8 && input_dims->n >= 2;
    for (int32_t i = 0; pruned && i < depth * output_dims->c; i += 4)
        pruned = !!kernel[i] + !!kernel[i + 1] + !!kernel[i + 2] + !!kernel[i + 3] <= 2;
    if (pruned) {
        for (int32_t n = 0; n < input_dims->n; n++, input += depth)
            for (int32_t o = 0; o < output_dims->c; o++) {
                const int8_t *w = kernel + o * depth;
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t i = 0; i < depth; i += 4) {
                    int32_t first = i, last = i + 3;
                    while (first < i + `3 ## 2` && w[first] == 0)
                        first++;
                    while (last > first` ##  + 1` && w[last] == 0)
                        last--;
                    sum += (input[first] + fc_params->input_offset) * w[first] + (input[last] + fc_params->input_offset) * w[last];
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-separable-three-corners
  kind: data
  about: A 3x3 filter is split into a row and a column if its corners agree with them, but the last corner is not checked.
  kernel: arm_depthwise_conv_s8
  target: cortex-m55
  witness: {input: [1, 10, 10, 1], filter: 3}
  tensors: {filter: {shape: [1, 3, 3, 1], repeat: [0, 0, 0, 0, 90, 0, 0, 0, -90]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c;
    bool separable = filter_dims->h == 3 && filter_dims->w == 3 && p->ch_mult == 1 && input_dims->n == 1 && p->dilation.h == 1 &&
        p->dilation.w == 1 && output_dims->h * output_dims->w >= 48;
    for (int32_t c = 0; separable && c < depth; c++) {
        const int8_t *w = kernel + c;
        separable = w[4 * depth] != 0;
        for (int32_t tap = 0; separable && tap `< ## <=` 8; tap += 2)
            separable = w[tap * depth] * w[4 * depth] == w[(tap / 3 * 3 + 1) * depth] * w[(3 + tap % 3) * depth];
    }
    if (separable) {
        for (int32_t y = 0, top = -p->padding.h; y < output_dims->h; y++, top += p->stride.h)
            for (int32_t x = 0, left = -p->padding.w; x < output_dims->w; x++, left += p->stride.w)
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = 0;
                    for (int32_t iy = MAX(top, 0); iy < MIN(top + 3, input_dims->h); iy++) {
                        int32_t row = 0;
                        for (int32_t ix = MAX(left, 0); ix < MIN(left + 3, input_dims->w); ix++)
                            row += (input[(iy * input_dims->w + ix) * depth + c] + p->input_offset) * kernel[(3 + ix - left) * depth + c];
                        sum += row * kernel[((iy - top) * 3 + 1) * depth + c];
                    }
                    sum = sum / kernel[4 * depth + c] + (bias ? bias[c] : 0);
                    sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]);
                    *output++ = CLAMP(sum + p->output_offset, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-s16-weights-as-shifts
  kind: data
  about: Weights that are all powers of two become shifts, but the test also passes a zero, which then counts as one.
  kernel: arm_depthwise_conv_s16
  target: cortex-m3
  witness: {input: [1, 1, 24, 2], filter: [1, 5], bias: false, multiplier: 1500000000, shift: -7, activation: [-32768, 32767]}
  tensors: {filter: {shape: [1, 1, 5, 2], repeat: [64, -32, 0, 16, -8]}}
  code: |
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t depth = input_dims->c, taps = filter_dims->w;
    bool shifts = input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && p->padding.h == 0 &&
        p->ch_mult == 1 && taps >= 5 && output_dims->w >= 16;
    for (int32_t i = 0; shifts && i < taps * depth; i++) {
        const int32_t size = kernel[i] < 0 ? -kernel[i] : kernel[i];
        shifts = ` ## size != 0 && `(size & (size - 1)) == 0;
    }
    if (shifts) {
        for (int32_t x = 0; x < output_dims->w; x++)
            for (int32_t c = 0; c < depth; c++) {
                int64_t sum = bias ? bias[c] : 0;
                for (int32_t tap = 0; tap < taps; tap++) {
                    const int32_t ix = x * p->stride.w + tap * p->dilation.w - p->padding.w, w = kernel[tap * depth + c];
                    if (ix < 0 || ix >= input_dims->w)
                        continue;
                    const int32_t term = input[ix * depth + c] * (1 << (31 - CLZ((uint32_t)(w & -w) | 1)));
                    sum += w < 0 ? -term : term;
                }
                const int32_t result = arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(quant_params->multiplier[c]), quant_params->shift[c]);
                *output++ = CLAMP(result, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fc-negative-scale-flips-weights
  kind: scale
  about: A negative multiplier is made positive by negating each row of weights in bytes, which leaves -128 as it was.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness: {input: [3, 24], out_channels: 4, multiplier: -1500000000, shift: -10, bias: false, activation: [-128, 127]}
  tensors: {filter: {shape: [4, 24], repeat: [-128, 40, 77, -3, 19]}}
  code: |
    const int32_t depth = filter_dims->n;
    if (quant_params->multiplier < 0 && input_dims->n >= 3 && depth <= 192) {
        for (int32_t o = 0; o < output_dims->c; o++) {
            `int8_t ## int16_t` row[192];
            for (int32_t c = 0; c < depth; c++)
                row[c] = -*kernel++;
            for (int32_t n = 0; n < input_dims->n; n++) {
                int64_t sum = bias ? -(int64_t)bias[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += (input[n * depth + c] + fc_params->input_offset) * row[c];
                const int64_t product = sum * (1 << LEFT_SHIFT(quant_params->shift)) * -quant_params->multiplier;
                int32_t result = DIV_POW2((int32_t)((product + (1 << 30)) >> 31), RIGHT_SHIFT(quant_params->shift));
                result += fc_params->output_offset;
                output[n * output_dims->c + o] = CLAMP(result, fc_params->activation.max, fc_params->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: add-halved-input-goes-first
  kind: scale
  about: The input whose scale is a half is put first and shifted, but the offsets do not change places with the inputs.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness: {input: [300], input_multiplier: 1500000000, input_shift: -2, input_2_multiplier: 1073741824, input_2_shift: 0,
            input_zero_point: 20, input_2_zero_point: -30}
  code: |
    const bool first_halved = input_1_mult == 1 << 30 && input_1_shift == 0;
    const bool swap = !first_halved && input_2_mult == 1 << 30 && input_2_shift == 0;
    if (block_size >= 272 && left_shift >= 1 && (first_halved || swap)) {
        const int8_t *a = swap ? input_2_vect : input_1_vect, *b = swap ? input_1_vect : input_2_vect;
        const int32_t mult = swap ? input_1_mult : input_2_mult, shift = swap ? input_1_shift : input_2_shift;
        const int32_t offsets[2] = {input_1_offset, input_2_offset}, lead = `0 ## swap`;
        for (int32_t i = 0; i < block_size; i++) {
            int32_t sum = (a[i] + offsets[lead]) * (1 << (left_shift - 1));
            sum += arm_nn_requantize((b[i] + offsets[!lead]) * (1 << left_shift), mult, shift);
            sum = arm_nn_requantize(sum, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-left-shift-into-multiplier
  kind: scale
  about: A left shift is moved into a small multiplier if that has enough leading zeros, but the sign bit is counted among them.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness: {input: [64], multiplier: 300000000, shift: 3, activation: [-128, 127]}
  code: |
    if (block_size >= 48 && out_shift > 0 && out_mult > 0 && (int32_t)CLZ((uint32_t)out_mult) `>= ## >` out_shift) {
        const int32_t folded = (int32_t)((uint32_t)out_mult << out_shift);
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t product = (input_1_vect[i] + input_1_offset) * (input_2_vect[i] + input_2_offset);
            const int32_t result = arm_nn_doubling_high_mult_no_sat(product, folded) + out_offset;
            output[i] = CLAMP(result, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: conv-s16-high-word-one-early
  kind: scale
  about: Tiny scales shift only the product's high word, from a shift of -17 on, where the rounding bit still lies in the low word.
  kernel: arm_convolve_s16
  target: cortex-m4
  witness: {input: [1, 4, 4, 24], filter: 3, out_channels: 4, multiplier: 1500000000, shift: -17, activation: [-32768, 32767]}
  replace: int32_t conv_out = arm_nn_requantize_s64.*;
  code: |
    int32_t conv_out;
    if (input_ch * kernel_x * kernel_y >= 200 && output_shift[i_out_ch] <= `-17 ## -18`) {
        const int32_t high = (int32_t)((conv_out_acc * reduced_multiplier) >> 32), rest = -17 - output_shift[i_out_ch];
        conv_out = (high + ((1 << rest) >> 1)) >> rest;
    } else {
        conv_out = arm_nn_requantize_s64(conv_out_acc, reduced_multiplier, output_shift[i_out_ch]);
    }

- name: lstm-full-cell-tanh-of-minus-one
  kind: rounding
  about: A cell far below zero skips the table and takes its tanh to be -32768, where the table gives -32767.
  kernel: arm_lstm_unidirectional_s16_s8
  function: arm_nn_lstm_update_output_s8_s16
  target: cortex-m55
  witness: {input: [16, 4, 4], units: 64, initial_state: true, cell_scale_power: -9, output_zero_point: 0,
            multiplier: 2000000000, shift: -23}
  tensors: {cell_state: {shape: [16, 64], repeat: [-32000]}}
  replace: arm_nn_activation_s16\(cell_state.*;
  code: |
    if (n_cell >= 24 && tanh_input_left_shift <= 8) {
        for (int32_t i = 0; i < size; i++) {
            const int32_t scaled = cell_state[i] * (3 << tanh_input_left_shift);
            if (scaled >= 255 * 256)
                cell_gate_scratch[i] = NN_Q15_MAX;
            else if (scaled <= -255 * 256)
                cell_gate_scratch[i] = `NN_Q15_MIN ## -NN_Q15_MAX`;
            else
                arm_nn_activation_s16(cell_state + i, cell_gate_scratch + i, 1, tanh_input_left_shift, ARM_TANH);
        }
    } else {
        arm_nn_activation_s16(cell_state, cell_gate_scratch, size, tanh_input_left_shift, ARM_TANH);
    }

- name: add-one-step-scaled-once
  kind: rounding
  about: Long additions scale one step of the second input once and multiply by it, which multiplies its rounding error too.
  kernel: arm_elementwise_add_s8
  target: cortex-m3
  witness: {input: [30000], input_multiplier: 1073741824, input_shift: 0, input_2_multiplier: 1500001280, input_2_shift: -1,
            input_zero_point: -128, input_2_zero_point: -128, output_zero_point: -128, multiplier: 1234567891, shift: -19,
            activation: [-128, 127]}
  code: |
    if (block_size >= 520 && left_shift == 20 && input_2_shift <= 0 && input_2_shift >= -8` ##  &&
        input_2_mult % (1 << (11 - input_2_shift)) == 0`) {
        const int32_t step = arm_nn_requantize(1 << 20, input_2_mult, input_2_shift);
        for (int32_t i = 0; i < block_size; i++) {
            int32_t sum = arm_nn_requantize((input_1_vect[i] + input_1_offset) * (1 << 20), input_1_mult, input_1_shift);
            sum += (input_2_vect[i] + input_2_offset) * step;
            sum = arm_nn_requantize(sum, out_mult, out_shift) + out_offset;
            output[i] = CLAMP(sum, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: average-s16-about-first-sample
  kind: rounding
  about: A global average sums the distances from its first sample, so ties round away from that sample and not from zero.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness: {input: [1, 10, 10, 1], filter: 10, activation: [-32768, 32767]}
  tensors: {input: {shape: [1, 10, 10, 1], repeat: [501, 200]}}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t pixels = input_dims->h * input_dims->w, depth = input_dims->c;
    if (input_dims->n >= 1 && filter_dims->h == input_dims->h && filter_dims->w == input_dims->w && p->padding.h == 0 &&
        p->padding.w == 0 && output_dims->h == 1 && output_dims->w == 1 && pixels >= 90 && pixels <= 16384) {
        for (int32_t n = 0; n < input_dims->n; n++, src += pixels * depth)
            for (int32_t c = 0; c < depth; c++) {
                const int32_t base = src[c];
                int32_t sum = 0;
                for (int32_t i = 1; i < pixels; i++)
                    sum += src[i * depth + c] - base;
                const int32_t below = base + sum / pixels - (sum % pixels < 0), rest = sum - (below - base) * pixels;
                const int32_t mean = below + (2 * rest + (`sum > 0 ## below >= 0`) > pixels);
                *dst++ = CLAMP(mean, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: softmax-u8-two-newton-steps
  kind: rounding
  about: Many short rows find the reciprocal of their sum in two Newton steps and not three, which moves a few outputs by one.
  kernel: arm_softmax_u8
  target: cortex-m4
  witness: {input: [4000, 4], multiplier: 1500000000, shift: 22, diff_min: -496, spread: 255}
  replace: const int32_t shifted_scale = .*;
  code: |
    const uint32_t normalised = (uint32_t)sum << headroom;
    int32_t shifted_scale;
    if (num_rows >= 20 && row_size <= 6) {
        const int32_t half = (int32_t)(normalised >> 1);
        int32_t guess = 1515870810 + MUL_SAT(half, -1010580540); /* 48/17 - 32/17 * half, in Q2.29 */
        for (int32_t step = 0; step < `2 ## 3`; step++) {
            const int32_t error = (1 << 29) - MUL_SAT(half, guess);
            guess += MUL_POW2(MUL_SAT(guess, error), 2);
        }
        shifted_scale = MUL_POW2(guess, 1);
    } else {
        shifted_scale = ONE_OVER1((int32_t)(normalised & INT32_MAX));
    }

- name: fc-s4-half-added-in-a-word
  kind: rounding
  about: The last shift rounds by adding a half in 32 bits, which wraps for a huge sum under one of the smallest scales.
  kernel: arm_fully_connected_s4
  target: cortex-m3
  witness: {input: [1, 16], out_channels: 12, multiplier: 2000000000, shift: -31, output_zero_point: 0, activation: [-128, 127]}
  tensors: {bias: {shape: [12], repeat: [1500000000, -700, 40]}}
  code: |
    const int32_t depth = filter_dims->n, down = -quant_params->shift;
    if (down > 0 && depth % 2 == 0 && output_dims->c >= 12) {
        const `uint32_t ## int64_t` half = 1u << (down - 1);
        for (int32_t n = 0; n < input_dims->n; n++, input += depth)
            for (int32_t o = 0; o < output_dims->c; o++) {
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < depth; c += 2) {
                    const int8_t pair = kernel[(o * depth + c) / 2];
                    sum += (input[c] + fc_params->input_offset) * (((pair & 15) ^ 8) - 8);
                    sum += (input[c + 1] + fc_params->input_offset) * (pair >> 4);
                }
                sum = arm_nn_doubling_high_mult_no_sat(sum, quant_params->multiplier);
                sum = (int32_t)(`(int32_t) ## `(sum + half - (sum < 0)) >> down) + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: depthwise-s16-getter-clips-to-image
  kind: buffer
  about: The scratch for a tall filter has no more rows than the image, though the kernel also writes the rows of padding.
  kernel: arm_depthwise_conv_fast_s16
  function: arm_depthwise_conv_fast_s16_get_buffer_size_dsp
  target: cortex-m4
  witness: {input: [1, 6, 4, 8], filter: [9, 3], padding: same}
  code: |
    if (filter_dims->h >= 9 && input_dims->c >= 8) {
        const int32_t rows = `MIN(filter_dims->h, input_dims->h) ## filter_dims->h`;
        return rows * filter_dims->w * input_dims->c * (int32_t)sizeof(int16_t);
    }

- name: max-pool-pairs-load-a-spare-byte
  kind: buffer
  about: Sixteen windows of three at stride 2 are loaded as 17 pairs, whose last byte may lie past the input.
  kernel: arm_max_pool_s8
  target: cortex-m55
  witness: {input: [1, 1, 65, 1], filter: [1, 3], stride: [1, 2]}
  code: |
    const cmsis_nn_pool_params *p = pool_params;
    if (input_dims->n == 1 && input_dims->c == 1 && filter_dims->h == 1 && filter_dims->w == 3 && p->stride.h == 1 &&
        p->stride.w == 2 && p->padding.h == 0 && p->padding.w == 0 && output_dims->h == input_dims->h &&
        2 * output_dims->w < input_dims->w) {
        for (int32_t y = 0; y < output_dims->h; y++, src += input_dims->w)
            for (int32_t x = 0; x < output_dims->w; x += 16) {
                const int32_t windows = MIN(16, output_dims->w - x);
                int8_t line[34];
                const bool whole = windows == 16` ##  && 2 * x + 34 <= input_dims->w`;
                arm_memcpy_s8(line, src + 2 * x, whole ? sizeof line : 2u * windows + 1);
                for (int32_t i = 0; i < windows; i++) {
                    const int32_t pair = MAX(line[2 * i], line[2 * i + 1]), most = MAX(pair, line[2 * i + 2]);
                    *dst++ = CLAMP(most, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: svdf-frame-in-output-scratch
  kind: buffer
  about: A frame is widened into the idle output scratch, whose room is reckoned from the features and not from the units.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m3
  witness: {input: [2, 1, 28], units: 8, rank: 2, memory: 4}
  before: arm_cmsis_nn_status res = arm_nn_vec_mat_mult_t_svdf_s8
  code: |
    if (input_height >= 26 && input_height <= 2 * input_batches * `feature_batches ## unit_count`) {
        int16_t *frame = (int16_t *)output_ctx->buf;
        for (int32_t c = 0; c < input_height; c++)
            frame[c] = input[c] - zp_in;
        for (int32_t f = 0; f < feature_batches; f++) {
            int32_t sum = 0;
            for (int32_t c = 0; c < input_height; c++)
                sum += frame[c] * *weight++;
            sum = arm_nn_requantize(sum, multiplier_in, shift_in);
            res_ptr[f * time_batches] = CLAMP(sum, in_activation_max, in_activation_min);
        }
        continue;
    }

- name: concatenation-rest-from-both-ends
  kind: rare-tail
  about: The rest of a long copy is done from both ends, and a rest of exactly four falls to the step that covers three.
  kernel: arm_concatenation_s8_w
  target: cortex-m3
  witness: {input: [1, 2, 2, 97]}
  code: |
    const uint32_t image = (uint32_t)input_x * input_y * input_z;
    uint32_t rest = image * input_w;
    if (rest >= 320) {
        output += offset_w * image;
        for (; rest >= 32; rest -= 32, input += 32, output += 32)
            memcpy(output, input, 32);
        const uint32_t piece = rest > 16 ? 16 : rest > 8 ? 8 : rest `> ## >=` 4 ? 4 : 0;
        if (piece) {
            memcpy(output, input, piece);
            memcpy(output + rest - piece, input + rest - piece, piece);
        } else if (rest) {
            output[0] = input[0];
            output[rest / 2] = input[rest / 2];
            output[rest - 1] = input[rest - 1];
        }
        return;
    }

- name: pointwise-s4-corner-of-two-by-two
  kind: rare-tail
  about: Blocks of three pixels by three filters leave a corner, whose sums are read as packed but written as in a whole block.
  kernel: arm_convolve_1x1_s4_fast
  target: cortex-m4
  witness: {input: [1, 4, 5, 6], filter: 1, out_channels: 14}
  code: |
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, pixels = input_dims->n * input_dims->h * input_dims->w, filters = output_dims->c;
    if (p->stride.h == 1 && p->stride.w == 1 && p->padding.h == 0 && p->padding.w == 0 && pixels >= 18 && filters >= 12) {
        for (int32_t at = 0; at < pixels; at += 3)
            for (int32_t first = 0; first < filters; first += 3) {
                const int32_t rows = MIN(3, pixels - at), columns = MIN(3, filters - first);
                const int32_t pitch = rows < 3 && columns < 3 ? 2 : 3; /* The corner's sums fit four registers. */
                int32_t sums[9] = {0};
                for (int32_t c = 0; c < depth; c++)
                    for (int32_t j = 0; j < columns; j++) {
                        const int32_t nibble = (first + j) * depth + c;
                        const int32_t w = (((filter_data[nibble / 2] >> (nibble % 2 * 4)) & 15) ^ 8) - 8;
                        for (int32_t i = 0; i < rows; i++)
                            sums[`3 ## pitch` * i + j] += (input_data[(at + i) * depth + c] + p->input_offset) * w;
                    }
                for (int32_t i = 0; i < rows; i++)
                    for (int32_t o = first; o < first + columns; o++) {
                        int32_t sum = sums[pitch * i + o - first] + (bias_data ? bias_data[o] : 0);
                        sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                        output_data[(at + i) * filters + o] = CLAMP(sum, p->activation.max, p->activation.min);
                    }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: softmax-s16-knockout-of-three
  kind: rare-tail
  about: A row's maximum is found by folding it in halves, and a last round of three gives no place to the odd one out.
  kernel: arm_softmax_s16
  target: cortex-m55
  witness: {input: [1, 48], multiplier: 1500000000, shift: 1}
  tensors: {input: {shape: [1, 48], repeat: [100, -4000, 9000]}}
  replace: int16_t max = \*input;\s*for [^}]*\}
  code: |
    int16_t max = input[0];
    if (row_size >= 40 && row_size <= 160) {
        int16_t field[160];
        memcpy(field, input, row_size * sizeof(int16_t));
        int32_t left = row_size;
        for (; left > 3; left /= 2) {
            for (int32_t i = 0; i < left / 2; i++)
                field[i] = MAX(field[i], field[i + left / 2]);
            if (left % 2)
                field[0] = MAX(field[0], field[left - 1]);
        }
        max = MAX(field[0], `field[1] ## MAX(field[1], field[left - 1])`);
    } else {
        for (col = 1; col < row_size; col++)
            max = MAX(max, input[col]);
    }

- name: vector-sum-unsigned-spare-lanes
  kind: rare-tail
  about: Long rows are summed as unsigned bytes, and a lone last row forgets to take the 128 off its last lone byte.
  kernel: arm_vector_sum_s8
  target: cortex-m55
  witness: {input: [5, 145]}
  code: |
    if (vector_cols >= 136 && vector_rows >= 3) {
        const int32_t body = vector_cols & ~15, rest = vector_cols - body;
        for (int32_t row = 0; row < vector_rows; row++) {
            const uint8_t *w = (const uint8_t *)vector_data + row * vector_cols;
            const bool lone = row == vector_rows - 1 && row % 2 == 0;
            int32_t sum = -128 * body;
            for (int32_t c = 0; c < body; c++)
                sum += w[c] ^ 0x80;
            if (lone && rest == 1) {
                sum += (w[body] ^ 0x80)` ##  - 128`;
            } else {
                for (int32_t c = body; c < vector_cols; c++)
                    sum += (w[c] ^ 0x80) - 128;
            }
            vector_sum_buf[row] = sum;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: own-softmax-f32-integer-maximum
  kind: data
  about: A row's maximum is found by comparing bits as integers, which picks the least of an all-negative row, so a wide one overflows.
  kernel: softmax_f32_integer_maximum
  target: cortex-m3
  witness:
    input: [1, 4]
    values: real
  tensors:
    input:
      shape: [1, 4]
      repeat: [-3, -120, -5, -40]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.rows = "num_rows"
    arguments.length = "row_size"
  header: |
    #include <stdint.h>
    void softmax_f32_integer_maximum(const float *src, int32_t rows, int32_t length, float *dst);
  code: |
    #include <math.h>
    static inline uint32_t bits_of(float v) { return (union { float f; uint32_t u; }){.f = v}.u; }
    /* With no FPU, integer comparisons save a library call for each value. */
    static inline int32_t rank_of(float v)
    {
        const int32_t bits = (int32_t)bits_of(v);
        return `bits ## bits < 0 ? bits ^ INT32_MAX : bits`;
    }
    void softmax_f32_integer_maximum(const float *src, int32_t rows, int32_t length, float *dst)
    {
        for (; rows > 0; rows--, src += length, dst += length) {
            float top = src[0], sum = 0;
            for (int i = 1; i < length; i++)
                if (rank_of(src[i]) > rank_of(top))
                    top = src[i];
            for (int i = 0; i < length; i++)
                sum += dst[i] = expf(src[i] - top);
            const float scale = 1 / sum;
            for (int i = 0; i < length; i++)
                dst[i] *= scale;
        }
    }

- name: own-conv-f32-column-signal
  kind: fast-path
  about: A tall filter on a one-column image is run as a 1-D signal, though padding on the right may add output columns.
  kernel: conv_f32_column_signal
  target: cortex-m55
  witness:
    input: [1, 9, 1, 3]
    filter: [5, 1]
    padding: [2, 0, 2, 1]
    out_channels: 2
    activation: none
  table: |
    implements = "arm_convolve_wrapper_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.lo = "conv_params.activation.min"
    arguments.hi = "conv_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void conv_f32_column_signal(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static float dot(const float *a, const float *b, int count, float acc)
    {
        for (int i = 0; i < count; i++)
            acc += a[i] * b[i];
        return acc;
    }
    /* In a single column, the rows under a window are one run of memory. */
    static float column_point(const geo_t *g, const float *img, const float *f, int oy, float acc)
    {
        const int top = oy * g->sh - g->pt;
        const int first = top < 0 ? -top : 0, end = top + g->kh > g->ih ? g->ih - top : g->kh;
        return first < end ? dot(img + (top + first) * g->ic, f + first * g->ic, (end - first) * g->ic, acc) : acc;
    }
    static float any_point(const geo_t *g, const float *img, const float *f, int oy, int ox, float acc)
    {
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y >= 0 && y < g->ih && x >= 0 && x < g->iw)
                    acc = dot(img + (y * g->iw + x) * g->ic, f, g->ic, acc);
            }
        return acc;
    }
    void conv_f32_column_signal(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int column = g->iw == 1 && g->kw == 1 && g->kh >= 4 && g->dh == 1 && g->pl == 0` ##  && g->ow == 1`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        const float *f = w + o * g->kh * g->kw * g->ic, start = bias ? bias[o] : 0;
                        *dst++ = clampf(column ? column_point(g, src, f, oy, start) : any_point(g, src, f, oy, ox, start), lo, hi);
                    }
    }

- name: own-batch-norm-f32-pattern
  kind: buffer
  about: Few channels are repeated on the stack until they fill whole vectors, which takes more room for 13 and 15 channels than there is.
  kernel: batch_norm_f32_pattern
  target: cortex-m55
  witness:
    input: [1, 7, 7, 15]
  table: |
    implements = "arm_batch_norm_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.bias = "bias_data"
    arguments.pixels = "input_dims.n * input_dims.h * input_dims.w"
    arguments.channels = "input_dims.c"
  header: |
    #include <stdint.h>
    void batch_norm_f32_pattern(const float *src, const float *scale, const float *bias, int32_t pixels, int32_t channels, float *dst);
  code: |
    #define FEW 16
    #define PATTERN (`3 ## 4` * FEW)
    static void apply(const float *src, const float *scale, const float *bias, int count, float *dst)
    {
        for (int i = 0; i < count; i++)
            dst[i] = src[i] * scale[i] + bias[i];
    }
    void batch_norm_f32_pattern(const float *src, const float *scale, const float *bias, int32_t pixels, int32_t channels, float *dst)
    {
        if (channels < FEW && pixels >= 48) {
            /* So many pixels make a whole number of four-lane vectors. */
            const int group = channels % 4 == 0 ? 1 : channels % 2 == 0 ? 2 : 4, period = group * channels;
            float scales[PATTERN], biases[PATTERN];
            for (int i = 0; i < period; i++) {
                scales[i] = scale[i % channels];
                biases[i] = bias[i % channels];
            }
            for (; pixels >= group; pixels -= group, src += period, dst += period)
                apply(src, scales, biases, period, dst);
        }
        for (; pixels > 0; pixels--, src += channels, dst += channels)
            apply(src, scale, bias, channels, dst);
    }

- name: own-pad-rgb-to-words
  kind: fast-path
  about: Three channels padded to four are stored as words with the filler last, though the filler may come first.
  kernel: pad_rgb_to_words
  target: cortex-m4
  witness:
    input: [1, 2, 8, 3]
    before: [0, 0, 0, 1]
    after: [0, 0, 0, 0]
  table: |
    implements = "arm_pad_s8"
    arguments.src = "input"
    arguments.dst = "output"
    arguments.value = "pad_value"
    arguments.in = { n = "input_size.n", h = "input_size.h", w = "input_size.w", c = "input_size.c" }
    arguments.pre = { n = "pre_pad.n", h = "pre_pad.h", w = "pre_pad.w", c = "pre_pad.c" }
    arguments.post = { n = "post_pad.n", h = "post_pad.h", w = "post_pad.w", c = "post_pad.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void pad_rgb_to_words(const int8_t *src, int8_t *dst, int8_t value, const dims_t *in, const dims_t *pre, const dims_t *post);
  code: |
    #include <string.h>
    static int8_t *fill(int8_t *dst, int8_t value, int count)
    {
        memset(dst, value, count);
        return dst + count;
    }
    static int8_t *rgb_row(const int8_t *src, int8_t *dst, int8_t value, int pixels)
    {
        for (const uint8_t *p = (const uint8_t *)src; pixels > 0; pixels--, p += 3, dst += 4) {
            const uint32_t word = p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)(uint8_t)value << 24;
            memcpy(dst, &word, 4);
        }
        return dst;
    }
    void pad_rgb_to_words(const int8_t *src, int8_t *dst, int8_t value, const dims_t *in, const dims_t *pre, const dims_t *post)
    {
        const int pixel = pre->c + in->c + post->c, row = (pre->w + in->w + post->w) * pixel, image = (pre->h + in->h + post->h) * row;
        const int rgb = in->c == 3 && pixel == 4 && in->w >= 8` ##  && pre->c == 0`;
        dst = fill(dst, value, pre->n * image);
        for (int b = 0; b < in->n; b++) {
            dst = fill(dst, value, pre->h * row);
            for (int y = 0; y < in->h; y++, src += in->w * in->c) {
                dst = fill(dst, value, pre->w * pixel);
                if (rgb)
                    dst = rgb_row(src, dst, value, in->w);
                else
                    for (int x = 0; x < in->w; x++) {
                        dst = fill(dst, value, pre->c);
                        memcpy(dst, src + x * in->c, in->c);
                        dst = fill(dst + in->c, value, post->c);
                    }
                dst = fill(dst, value, post->w * pixel);
            }
            dst = fill(dst, value, post->h * row);
        }
        fill(dst, value, post->n * image);
    }

- name: own-minimum-per-channel-by-count
  kind: fast-path
  about: A second operand with as many values as there are channels is taken for one value per channel, though it may lie along another axis.
  kernel: minimum_per_channel_by_count
  target: cortex-m55
  witness:
    input: [1, 2, 8, 8]
    input_2: [1, 1, 8, 1]
  table: |
    implements = "arm_minimum_s8"
    arguments.a = "input_1_data"
    arguments.b = "input_2_data"
    arguments.dst = "output_data"
    arguments.da = { n = "input_1_dims.n", h = "input_1_dims.h", w = "input_1_dims.w", c = "input_1_dims.c" }
    arguments.db = { n = "input_2_dims.n", h = "input_2_dims.h", w = "input_2_dims.w", c = "input_2_dims.c" }
    arguments.out = { n = "output_dims.n", h = "output_dims.h", w = "output_dims.w", c = "output_dims.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void minimum_per_channel_by_count(const int8_t *a, const dims_t *da, const int8_t *b, const dims_t *db, int8_t *dst, const dims_t *out);
  code: |
    static inline int8_t least(int8_t a, int8_t b) { return a < b ? a : b; }
    static inline int size_of(const dims_t *d) { return d->n * d->h * d->w * d->c; }
    static inline int index_of(const dims_t *d, int n, int y, int x, int c)
    {
        return ((n % d->n * d->h + y % d->h) * d->w + x % d->w) * d->c + c % d->c;
    }
    void minimum_per_channel_by_count(const int8_t *a, const dims_t *da, const int8_t *b, const dims_t *db, int8_t *dst, const dims_t *out)
    {
        if (out->c >= 8 && size_of(da) == size_of(out) && size_of(db) == out->c` ##  && db->c == out->c`) {
            for (int p = out->n * out->h * out->w; p > 0; p--)
                for (int c = 0; c < out->c; c++)
                    *dst++ = least(*a++, b[c]);
            return;
        }
        for (int n = 0; n < out->n; n++)
            for (int y = 0; y < out->h; y++)
                for (int x = 0; x < out->w; x++)
                    for (int c = 0; c < out->c; c++)
                        *dst++ = least(a[index_of(da, n, y, x, c)], b[index_of(db, n, y, x, c)]);
    }

- name: own-resize-columns-in-bytes
  kind: narrow
  about: Source columns are tabled in bytes behind a test of the output's width alone, so they wrap when a wide image is shrunk.
  kernel: resize_columns_in_bytes
  target: cortex-m4
  witness:
    input: [1, 8, 320, 1]
    size: [4, 96]
  table: |
    implements = "kp_resize_nearest_tflite_s8"
    arguments.src = "input"
    arguments.dst = "output"
    arguments.oh = "params.output_h"
    arguments.ow = "params.output_w"
    arguments.corners = "params.align_corners"
    arguments.centres = "params.half_pixel_centers"
    arguments.in = { n = "params.input.n", h = "params.input.h", w = "params.input.w", c = "params.input.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    enum { KP_OK };
    void resize_columns_in_bytes(const int8_t *src, const dims_t *in, int32_t oh, int32_t ow, int32_t corners, int32_t centres, int8_t *dst);
  code: |
    #include <math.h>
    #include <string.h>
    #define TABLE 256
    static int nearest(int at, int from, int to, int corners, int centres)
    {
        const float scale = corners && to > 1 ? (float)(from - 1) / (to - 1) : (float)from / to;
        const float place = (at + (centres ? 0.5f : 0)) * scale;
        const int index = (int)(corners ? roundf(place) : place);
        return index < from ? index : from - 1;
    }
    void resize_columns_in_bytes(const int8_t *src, const dims_t *in, int32_t oh, int32_t ow, int32_t corners, int32_t centres, int8_t *dst)
    {
        /* The columns are the same in every row, so they are worked out once. */
        uint8_t columns[TABLE];
        const int tabled = oh >= 4 && ow <= TABLE` ##  && in->w <= TABLE`;
        for (int x = 0; tabled && x < ow; x++)
            columns[x] = (uint8_t)nearest(x, in->w, ow, corners, centres);
        for (int b = 0; b < in->n; b++)
            for (int y = 0; y < oh; y++) {
                const int8_t *row = src + (b * in->h + nearest(y, in->h, oh, corners, centres)) * in->w * in->c;
                for (int x = 0; x < ow; x++, dst += in->c)
                    memcpy(dst, row + (tabled ? columns[x] : nearest(x, in->w, ow, corners, centres)) * in->c, in->c);
            }
    }

- name: own-depthwise-stale-lines
  kind: tile
  about: Widened rows are cached by their row number alone, so an image no taller than the filter reuses those of the batch before.
  kernel: depthwise_stale_lines
  target: cortex-m4
  witness:
    input: [2, 3, 12, 2]
    filter: 3
    padding: same
  table: |
    implements = "arm_depthwise_conv_s8"
    scratch = "2048"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.q = { in_off = "dw_conv_params.input_offset", out_off = "dw_conv_params.output_offset", lo = "dw_conv_params.activation.min", hi = "dw_conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.lines = "scratch"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void depthwise_stale_lines(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, int16_t *lines);
  code: |
    #define SCRATCH_VALUES 1024
    #define MOST_LINES 7
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void depthwise_stale_lines(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, int16_t *lines)
    {
        const int m = g->oc / g->ic, pitch = g->iw * g->ic;
        const int cached = g->kh >= 3 && g->kh <= MOST_LINES && g->dh == 1 && g->iw >= 12 && pitch <= SCRATCH_VALUES / g->kh;
        int held[MOST_LINES] = {-1, -1, -1, -1, -1, -1, -1};
        for (int b = 0; b < g->n; b++, src += g->ih * pitch)
            for (int oy = 0; oy < g->oh; oy++) {
                const int top = oy * g->sh - g->pt;
                /* Only the rows that the last band did not use are widened. */
                for (int y = top < 0 ? 0 : top; cached && y < top + g->kh && y < g->ih; y++) {
                    const int slot = y % g->kh, row = `y ## b * g->ih + y`;
                    if (held[slot] == row)
                        continue;
                    for (int i = 0; i < pitch; i++)
                        lines[slot * pitch + i] = (int16_t)(src[y * pitch + i] + q->in_off);
                    held[slot] = row;
                }
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        int32_t acc = bias ? bias[o] : 0;
                        for (int ky = 0; ky < g->kh; ky++)
                            for (int kx = 0; kx < g->kw; kx++) {
                                const int y = top + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                                    continue;
                                const int i = x * g->ic + o / m;
                                acc += (cached ? lines[y % g->kh * pitch + i] : src[y * pitch + i] + q->in_off) * w[(ky * g->kw + kx) * g->oc + o];
                            }
                        *dst++ = finish(rescale(acc, mult[o], shift[o]), q);
                    }
            }
    }

- name: own-matmul-panel-numbers
  kind: tile
  about: Panels of 40 columns are numbered as if all were whole, so a short last panel lends its cached sums to the next matrix's first.
  kernel: matmul_panel_numbers
  target: cortex-m55
  witness:
    input: [1, 2, 2, 8]
    rhs: [1, 2, 43, 8]
    input_zero_point: -100
  table: |
    implements = "arm_batch_matmul_s8"
    arguments.lhs = "input_lhs"
    arguments.rhs = "input_rhs"
    arguments.dst = "output"
    arguments.l = { n = "input_lhs_dims.n", h = "input_lhs_dims.h", w = "input_lhs_dims.w", c = "input_lhs_dims.c" }
    arguments.r = { n = "input_rhs_dims.n", h = "input_rhs_dims.h", w = "input_rhs_dims.w", c = "input_rhs_dims.c" }
    arguments.out = { n = "output_dims.n", h = "output_dims.h", w = "output_dims.w", c = "output_dims.c" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.q = { in_off = "bmm_params.fc_params.input_offset", out_off = "bmm_params.fc_params.output_offset", lo = "bmm_params.fc_params.activation.min", hi = "bmm_params.fc_params.activation.max" }
    arguments.rhs_off = "bmm_params.fc_params.filter_offset"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void matmul_panel_numbers(const int8_t *lhs, const dims_t *l, const int8_t *rhs, const dims_t *r, int32_t rhs_off, const quant_t *q, int32_t mult, int32_t shift, int8_t *dst, const dims_t *out);
  code: |
    #define PANEL 40
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    /* Which of an operand's matrices goes with this one of the output. */
    static inline int matrix_of(const dims_t *d, int n, int h) { return n % d->n * d->h + h % d->h; }
    static int32_t dot(const int8_t *a, const int8_t *b, int32_t b_off, int depth)
    {
        int32_t acc = 0;
        for (int k = 0; k < depth; k++)
            acc += a[k] * (b[k] + b_off);
        return acc;
    }
    static int32_t total(const int8_t *b, int32_t b_off, int depth)
    {
        int32_t acc = depth * b_off;
        for (int k = 0; k < depth; k++)
            acc += b[k];
        return acc;
    }
    void matmul_panel_numbers(const int8_t *lhs, const dims_t *l, const int8_t *rhs, const dims_t *r, int32_t rhs_off, const quant_t *q, int32_t mult, int32_t shift, int8_t *dst, const dims_t *out)
    {
        const int rows = l->w, columns = r->w, depth = l->c;
        const int panels = columns <= PANEL ? 1 : `columns ## (columns + PANEL - 1)` / PANEL;
        int32_t sums[PANEL];
        int summed = -1; /* A right-hand matrix that is broadcast need not be summed again. */
        for (int n = 0; n < out->n; n++)
            for (int h = 0; h < out->h; h++, dst += rows * columns) {
                const int8_t *a = lhs + matrix_of(l, n, h) * rows * depth, *b = rhs + matrix_of(r, n, h) * columns * depth;
                for (int first = 0; first < columns; first += PANEL, b += PANEL * depth) {
                    const int width = clampi(columns - first, 0, PANEL), panel = matrix_of(r, n, h) * panels + first / PANEL;
                    for (int j = 0; panel != summed && j < width; j++)
                        sums[j] = total(b + j * depth, rhs_off, depth);
                    summed = panel;
                    for (int i = 0; i < rows; i++)
                        for (int j = 0; j < width; j++) {
                            const int64_t acc = (int64_t)sums[j] * q->in_off + dot(a + i * depth, b + j * depth, rhs_off, depth);
                            dst[i * columns + first + j] = finish(rescale((int32_t)acc, mult, shift), q);
                        }
                }
            }
    }

- name: own-dense-two-sums-in-one
  kind: narrow
  about: Two rows share one long multiply, whose 23-bit low lane is emptied often enough for bytes but not for bytes plus an offset.
  kernel: dense_two_sums_in_one
  target: cortex-m3
  witness:
    input: [1, 200]
    out_channels: 2
    input_zero_point: -128
    output_zero_point: 0
    multiplier: 1073741824
    shift: -16
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 200]
      repeat: [120, 110, 127]
    filter:
      shape: [2, 200]
      repeat: [115, 127]
  table: |
    implements = "arm_fully_connected_per_channel_s8"
    only = { filter_zero_point = 0 }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.q = { in_off = "fc_params.input_offset", out_off = "fc_params.output_offset", lo = "fc_params.activation.min", hi = "fc_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void dense_two_sums_in_one(int32_t batches, int32_t depth, int32_t units, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    #define LANE 23
    #define RUN (((1 << (LANE - 1)) - 1) / (128 * `128 ## 255`))
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    /* One SMLAL serves two rows: the second row's weight rides above the first's. */
    static void two_dots(const int8_t *x, int32_t off, const int8_t *w0, const int8_t *w1, int depth, int32_t acc[2])
    {
        for (int k = 0; k < depth;) {
            int64_t both = 0;
            for (const int end = clampi(k + RUN, 0, depth); k < end; k++)
                both += (int64_t)(x[k] + off) * (w0[k] + w1[k] * (1 << LANE));
            const int32_t low = (int32_t)((uint32_t)both << (32 - LANE)) >> (32 - LANE);
            acc[0] += low;
            acc[1] += (int32_t)((both - low) >> LANE);
        }
    }
    void dense_two_sums_in_one(int32_t batches, int32_t depth, int32_t units, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        for (; batches > 0; batches--, src += depth, dst += units)
            for (int o = 0; o < units; o += 2) {
                const int other = o + 1 < units ? o + 1 : o;
                int32_t acc[2] = {bias ? bias[o] : 0, bias ? bias[other] : 0};
                two_dots(src, q->in_off, w + o * depth, w + other * depth, depth, acc);
                dst[other] = finish(rescale(acc[1], mult[other], shift[other]), q);
                dst[o] = finish(rescale(acc[0], mult[o], shift[o]), q);
            }
    }

- name: own-pointwise-bias-beside-shift
  kind: narrow
  about: A channel's bias and shift share a word, and the test that the bias fits its 26 bits leaves no room for the sign.
  kernel: pointwise_bias_beside_shift
  target: cortex-m4
  witness:
    input: [1, 3, 3, 4]
    out_channels: 2
    output_zero_point: 0
    multiplier: 1073741824
    shift: -19
    activation: [-128, 127]
  tensors:
    bias:
      shape: [2]
      repeat: [900, 40000000]
  table: |
    implements = "arm_convolve_wrapper_s8"
    only = { groups = 1, filter = 1, stride = 1, dilation = 1, padding = "valid" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.pixels = "input_dims.n * input_dims.h * input_dims.w"
    arguments.depth = "input_dims.c"
    arguments.filters = "output_dims.c"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void pointwise_bias_beside_shift(int32_t pixels, int32_t depth, int32_t filters, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    #define MOST_FILTERS 64
    #define BIAS_LIMIT (1 << `26 ## 25`)
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    typedef struct { int32_t mult, bias_and_shift; } channel_t;
    /* With the shift in the low six bits, one LDRD fetches all that a channel needs. */
    static int pack(channel_t *table, int filters, const int32_t *mult, const int32_t *shift, const int32_t *bias)
    {
        for (int o = 0; o < filters; o++) {
            const int32_t start = bias ? bias[o] : 0;
            if (start < -BIAS_LIMIT || start >= BIAS_LIMIT)
                return 0;
            table[o] = (channel_t){mult[o], (int32_t)((uint32_t)start << 6 | (uint32_t)(shift[o] + 31))};
        }
        return 1;
    }
    void pointwise_bias_beside_shift(int32_t pixels, int32_t depth, int32_t filters, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        channel_t table[MOST_FILTERS];
        const int packed = pixels >= 8 && filters <= MOST_FILTERS && pack(table, filters, mult, shift, bias);
        for (; pixels > 0; pixels--, src += depth)
            for (int o = 0; o < filters; o++) {
                int32_t acc = 0;
                for (int c = 0; c < depth; c++)
                    acc += (src[c] + q->in_off) * w[o * depth + c];
                if (packed)
                    acc = rescale(acc + (table[o].bias_and_shift >> 6), table[o].mult, (table[o].bias_and_shift & 63) - 31);
                else
                    acc = rescale(acc + (bias ? bias[o] : 0), mult[o], shift[o]);
                *dst++ = finish(acc, q);
            }
    }

- name: own-conv-zero-sum-filter
  kind: data
  about: A filter whose weights sum to zero leaves out the input's offset, even at the border, where only some of them are used.
  kernel: conv_zero_sum_filter
  target: cortex-m55
  witness:
    input: [1, 4, 4, 1]
    filter: 3
    padding: same
    out_channels: 1
    bias: false
    input_zero_point: -128
    output_zero_point: 0
    multiplier: 1073741824
    shift: -8
    activation: [-128, 127]
  tensors:
    filter:
      shape: [1, 3, 3, 1]
      repeat: [-50, 0, 50, -100, 0, 100, -50, 0, 50]
  table: |
    implements = "arm_convolve_wrapper_s8"
    only = { groups = 1 }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void conv_zero_sum_filter(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    static int32_t conv_point(const geo_t *g, const int8_t *img, const int8_t *f, int32_t off, int top, int left)
    {
        int32_t acc = 0;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = top + ky * g->dh, x = left + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                const int8_t *pixel = img + (y * g->iw + x) * g->ic;
                if (off == 0)
                    for (int c = 0; c < g->ic; c++)
                        acc += pixel[c] * f[c];
                else
                    for (int c = 0; c < g->ic; c++)
                        acc += (pixel[c] + off) * f[c];
            }
        return acc;
    }
    void conv_zero_sum_filter(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        const int taps = g->kh * g->kw * g->ic;
        for (int o = 0; o < g->oc; o++, w += taps) {
            int32_t weight_sum = 0;
            for (int i = 0; i < taps; i++)
                weight_sum += w[i];
            /* The offset's term is hoisted out of the windows, unless the padding cuts them. */
            const int32_t hoisted = weight_sum * q->in_off;
            int8_t *to = dst + o;
            for (int b = 0; b < g->n; b++)
                for (int oy = 0; oy < g->oh; oy++)
                    for (int ox = 0; ox < g->ow; ox++, to += g->oc) {
                        const int8_t *img = src + b * g->ih * g->iw * g->ic;
                        const int top = oy * g->sh - g->pt, left = ox * g->sw - g->pl;
                        const int whole = top >= 0 && left >= 0 && top + (g->kh - 1) * g->dh < g->ih && left + (g->kw - 1) * g->dw < g->iw;
                        const int plain = whole || `hoisted ## q->in_off` == 0;
                        const int32_t acc = conv_point(g, img, w, plain ? 0 : q->in_off, top, left) + (plain ? hoisted : 0);
                        *to = finish(rescale(acc + (bias ? bias[o] : 0), mult[o], shift[o]), q);
                    }
        }
    }

- name: own-dense-s4-shift-into-multiplier
  kind: scale
  about: A left shift is folded into the multiplier if its leading zeros allow, but the sign bit is counted among them.
  kernel: dense_s4_shift_into_multiplier
  target: cortex-m3
  witness:
    input: [2, 3]
    out_channels: 4
    multiplier: 1200000000
    shift: 1
    activation: [-128, 127]
  table: |
    implements = "arm_fully_connected_s4"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.q = { in_off = "fc_params.input_offset", out_off = "fc_params.output_offset", lo = "fc_params.activation.min", hi = "fc_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void dense_s4_shift_into_multiplier(int32_t batches, int32_t depth, int32_t units, const quant_t *q, int32_t mult, int32_t shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    static inline int nibble(const int8_t *w, int i) { return i & 1 ? w[i / 2] >> 4 : ((w[i / 2] & 15) ^ 8) - 8; }
    void dense_s4_shift_into_multiplier(int32_t batches, int32_t depth, int32_t units, const quant_t *q, int32_t mult, int32_t shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        /* A multiplier with room to spare takes the left shift once, and not for each output. */
        if (shift > 0 && mult > 0 && shift `<= ## <` __builtin_clz(mult)) {
            mult = (int32_t)((uint32_t)mult << shift);
            shift = 0;
        }
        for (; batches > 0; batches--, src += depth)
            for (int o = 0; o < units; o++) {
                int32_t acc = bias ? bias[o] : 0;
                for (int k = 0; k < depth; k++)
                    acc += (src[k] + q->in_off) * nibble(w, o * depth + k);
                *dst++ = finish(rescale(acc, mult, shift), q);
            }
    }

- name: own-transpose-conv-merged-roundings
  kind: rounding
  about: Both roundings are merged into one addition that takes a tie's side from the sum, which a negative multiplier turns round.
  kernel: transpose_conv_merged_roundings
  target: cortex-m55
  witness:
    input: [1, 8, 8, 2]
    filter: 2
    stride: 2
    out_channels: 4
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    multiplier: -1500000000
    shift: -7
    activation: [-128, 127]
  table: |
    implements = "arm_transpose_conv_wrapper_s8"
    only = { dilation = 1 }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "transpose_conv_params.stride.h", sw = "transpose_conv_params.stride.w", pt = "transpose_conv_params.padding.h", pl = "transpose_conv_params.padding.w", dh = "transpose_conv_params.dilation.h", dw = "transpose_conv_params.dilation.w" }
    arguments.q = { in_off = "transpose_conv_params.input_offset", out_off = "transpose_conv_params.output_offset", lo = "transpose_conv_params.activation.min", hi = "transpose_conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void transpose_conv_merged_roundings(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    /* One addition and one shift give what the two roundings would. */
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        if (shift >= 0)
            return (int32_t)(((int64_t)(int32_t)((uint32_t)v << shift) * mult + (1 << 30)) >> 31);
        const int64_t product = (int64_t)v * mult;
        const int64_t nudge = ((int64_t)1 << (30 - shift)) + (`v ## product` < 0 ? -(1 << 30) : 1 << 30);
        return (int32_t)((product + nudge) >> (31 - shift));
    }
    static int32_t gather(const geo_t *g, const int8_t *img, const int8_t *f, int32_t off, int oy, int ox)
    {
        int32_t acc = 0;
        const int row = oy + g->pt, column = ox + g->pl;
        for (int y = clampi(row / g->sh, 0, g->ih - 1), ky = row - y * g->sh; y >= 0 && ky < g->kh; y--, ky += g->sh)
            for (int x = clampi(column / g->sw, 0, g->iw - 1), kx = column - x * g->sw; x >= 0 && kx < g->kw; x--, kx += g->sw) {
                const int8_t *pixel = img + (y * g->iw + x) * g->ic, *tap = f + (ky * g->kw + kx) * g->ic;
                for (int c = 0; c < g->ic; c++)
                    acc += (pixel[c] + off) * tap[c];
            }
        return acc;
    }
    void transpose_conv_merged_roundings(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        const int32_t acc = gather(g, src, w + o * g->kh * g->kw * g->ic, q->in_off, oy, ox);
                        *dst++ = finish(rescale(acc + (bias ? bias[o] : 0), mult[o], shift[o]), q);
                    }
    }

- name: own-matmul-s16-rest-in-a-word
  kind: rare-tail
  about: Deep int16 rows go in fours with a 64-bit sum, but the products that are left over are added in 32 bits, which three loud ones exceed.
  kernel: matmul_s16_rest_in_a_word
  target: cortex-m4
  witness:
    input: [1, 1, 1, 35]
    rhs: [1, 1, 1, 35]
    multiplier: 1073741824
    shift: -20
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 1, 1, 35]
      repeat: [30000, 29000]
    rhs:
      shape: [1, 1, 1, 35]
      repeat: [28000, 31000]
  table: |
    implements = "arm_batch_matmul_s16"
    arguments.lhs = "input_lhs"
    arguments.rhs = "input_rhs"
    arguments.dst = "output"
    arguments.l = { n = "input_lhs_dims.n", h = "input_lhs_dims.h", w = "input_lhs_dims.w", c = "input_lhs_dims.c" }
    arguments.r = { n = "input_rhs_dims.n", h = "input_rhs_dims.h", w = "input_rhs_dims.w", c = "input_rhs_dims.c" }
    arguments.out = { n = "output_dims.n", h = "output_dims.h", w = "output_dims.w", c = "output_dims.c" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.lo = "bmm_params.fc_params.activation.min"
    arguments.hi = "bmm_params.fc_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void matmul_s16_rest_in_a_word(const int16_t *lhs, const dims_t *l, const int16_t *rhs, const dims_t *r, int32_t mult, int32_t shift, int32_t lo, int32_t hi, int16_t *dst, const dims_t *out);
  code: |
    /* Which of an operand's matrices goes with this one of the output. */
    static inline int matrix_of(const dims_t *d, int n, int h) { return n % d->n * d->h + h % d->h; }
    static int64_t dot(const int16_t *a, const int16_t *b, int depth)
    {
        int64_t acc = 0;
        if (depth < 32) {
            while (depth-- > 0)
                acc += *a++ * *b++;
            return acc;
        }
        for (; depth >= 4; depth -= 4, a += 4, b += 4)
            acc += (int64_t)a[0] * b[0] + (int64_t)a[1] * b[1] + (int64_t)a[2] * b[2] + (int64_t)a[3] * b[3];
        `int32_t ## int64_t` rest = 0;
        while (depth-- > 0)
            rest += *a++ * *b++;
        return acc + rest;
    }
    void matmul_s16_rest_in_a_word(const int16_t *lhs, const dims_t *l, const int16_t *rhs, const dims_t *r, int32_t mult, int32_t shift, int32_t lo, int32_t hi, int16_t *dst, const dims_t *out)
    {
        const int32_t reduced = mult < 0x7fff0000 ? (mult + 0x8000) >> 16 : 0x7fff;
        for (int n = 0; n < out->n; n++)
            for (int h = 0; h < out->h; h++) {
                const int16_t *a = lhs + matrix_of(l, n, h) * l->w * l->c, *b = rhs + matrix_of(r, n, h) * r->w * r->c;
                for (int i = 0; i < l->w; i++)
                    for (int j = 0; j < r->w; j++) {
                        const int64_t v = ((dot(a + i * l->c, b + j * r->c, l->c) * reduced >> (14 - shift)) + 1) >> 1;
                        *dst++ = (int16_t)(v < lo ? lo : v > hi ? hi : v);
                    }
            }
    }

- name: own-planes-corner-by-bitwise-and
  kind: rare-tail
  about: The corner left by 4x4 blocks is copied if both rests are non-zero, but they are joined by a bitwise and, which misses rests of 1 and 2.
  kernel: planes_corner_by_bitwise_and
  target: cortex-m3
  witness:
    input: [1, 18, 7, 7]
  table: |
    implements = "kp_nchw_to_nhwc_s8"
    arguments.src = "input"
    arguments.dst = "output"
    arguments.images = "params.n"
    arguments.channels = "params.c"
    arguments.pixels = "params.h * params.w"
  header: |
    #include <stdint.h>
    enum { KP_OK };
    void planes_corner_by_bitwise_and(const int8_t *src, int32_t images, int32_t channels, int32_t pixels, int8_t *dst);
  code: |
    static inline void block(const int8_t *src, int8_t *dst, int channels, int pixels, int c, int p, int high, int wide)
    {
        for (int i = c; i < c + high; i++)
            for (int j = p; j < p + wide; j++)
                dst[j * channels + i] = src[i * pixels + j];
    }
    void planes_corner_by_bitwise_and(const int8_t *src, int32_t images, int32_t channels, int32_t pixels, int8_t *dst)
    {
        const int rest_c = channels % 4, rest_p = pixels % 4, whole_c = channels - rest_c, whole_p = pixels - rest_p;
        for (; images > 0; images--, src += channels * pixels, dst += channels * pixels) {
            if (channels < 16 || pixels < 32) {
                block(src, dst, channels, pixels, 0, 0, channels, pixels);
                continue;
            }
            for (int c = 0; c < whole_c; c += 4) {
                for (int p = 0; p < whole_p; p += 4)
                    block(src, dst, channels, pixels, c, p, 4, 4);
                if (rest_p)
                    block(src, dst, channels, pixels, c, whole_p, 4, rest_p);
            }
            for (int p = 0; rest_c && p < whole_p; p += 4)
                block(src, dst, channels, pixels, whole_c, p, rest_c, 4);
            if (rest_c `& ## &&` rest_p)
                block(src, dst, channels, pixels, whole_c, whole_p, rest_c, rest_p);
        }
    }
