# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Once the search has been changed for one of them, move them all to faults.yaml, and have new ones written.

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
