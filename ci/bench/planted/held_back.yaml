# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Move one to faults.yaml before you change the search for it. It still counts as missed, until new ones are written.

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
