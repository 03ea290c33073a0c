# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Once the search has been changed for one of them, move them all to faults.yaml, and have new ones written.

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
