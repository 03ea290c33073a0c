# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Once the search has been changed for one of them, move them all to faults.yaml, and have new ones written.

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
