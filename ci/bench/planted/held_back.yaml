# Do not read these, or run them, while you tune the search: they show whether it finds faults that it was not made for.
# Move one to faults.yaml before you change the search for it. It still counts as missed, until new ones are written.

- name: conv-s4-both-row-ends-outside
  kind: fast-path
  about: A wide filter's row is skipped if both its ends lie in the padding, though they may lie on opposite sides.
  kernel: arm_convolve_s4
  target: cortex-m4
  witness: {input: [1, 2, 6, 4], filter: [1, 9], padding: same, out_channels: 4}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, width = input_dims->w, taps = filter_dims->w;
    if (taps >= 9 && depth % 4 == 0 && filter_dims->c == depth && ctx->buf && apart) {
        for (int32_t n = 0; n < input_dims->n; n++, input_data += input_dims->h * width * depth)
            for (int32_t pixel = 0; pixel < output_dims->h * output_dims->w; pixel++) {
                const int32_t top = pixel / output_dims->w * p->stride.h - p->padding.h;
                const int32_t first = pixel % output_dims->w * p->stride.w - p->padding.w, last = first + (taps - 1) * p->dilation.w;
                const bool outside = `(first < 0 || first >= width) && (last < 0 || last >= width) ## first >= width || last < 0`;
                for (int32_t o = 0; o < output_dims->c; o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t tap = 0; !outside && tap < filter_dims->h * taps; tap++) {
                        const int32_t iy = top + tap / taps * p->dilation.h, ix = first + tap % taps * p->dilation.w;
                        if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= width)
                            continue;
                        const int8_t *in = input_data + (iy * width + ix) * depth;
                        const int8_t *w = packed_filter_data + (o * filter_dims->h * taps + tap) * (depth / 2);
                        for (int32_t c = 0; c < depth; c += 2, w++)
                            sum += (in[c] + p->input_offset) * ((int8_t)(*w * 16) >> 4) + (in[c + 1] + p->input_offset) * (*w >> 4);
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: transpose-trimmed-width-as-pitch
  kind: fast-path
  about: Input columns that land past a cropped output are trimmed, and the trimmed width is then used as the input's pitch.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness: {input: [1, 3, 8, 8], filter: 2, stride: 2, padding: [0, 0, 0, 2], out_channels: 2}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int32_t depth = input_dims->c, kh = filter_dims->h, kw = filter_dims->w;
    if (depth % 8 == 0 && input_dims->w >= 6 && p->dilation.h == 1 && p->dilation.w == 1 && ctx->buf && output_ctx->buf && apart) {
        const int32_t used = MIN(input_dims->w, (output_dims->w - 1 + p->padding.w) / p->stride.w + 1);
        for (int32_t n = 0; n < input_dims->n; n++, input_data += input_dims->h * input_dims->w * depth)
            for (int32_t pixel = 0; pixel < output_dims->h * output_dims->w; pixel++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    const int32_t y = pixel / output_dims->w + p->padding.h, x = pixel % output_dims->w + p->padding.w;
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t ky = y % p->stride.h, iy = y / p->stride.h; ky < kh && iy >= 0; ky += p->stride.h, iy--)
                        for (int32_t kx = x % p->stride.w, ix = x / p->stride.w; kx < kw && ix >= 0; kx += p->stride.w, ix--) {
                            if (iy >= input_dims->h || ix >= used)
                                continue;
                            const int8_t *in = input_data + (iy * `used ## input_dims->w` + ix) * depth;
                            const int8_t *w = filter_data + ((o * kh + ky) * kw + kx) * depth;
                            for (int32_t c = 0; c < depth; c++)
                                sum += (in[c] + p->input_offset) * w[c];
                        }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pyramid-piece-centre-outside
  kind: fast-path
  about: A pyramid's 13-wide maximum is made of three 5-wide pieces, and drops a piece whose centre alone lies outside the image.
  kernel: arm_max_pool_s8
  target: cortex-m3
  witness: {input: [1, 2, 13, 8], filter: 13, stride: 1, padding: same, activation: [-128, 127]}
  code: |
    const bool apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t h = input_dims->h, w = input_dims->w, depth = input_dims->c;
    if (filter_dims->w == 13 && p->padding.w == 6 && p->stride.w == 1 && output_dims->w == w && input_dims->n == 1 && apart &&
        p->padding.h < filter_dims->h && (output_dims->h - 1) * p->stride.h - p->padding.h < h) {
        for (int32_t y = 0; y < output_dims->h; y++) {
            const int32_t top = y * p->stride.h - p->padding.h, bottom = MIN(top + filter_dims->h, h);
            for (int32_t x = 0; x < w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    int32_t most = p->activation.min;
                    for (int32_t centre = x - 4; centre <= x + 4; centre += 4) {
                        if (`centre < 0 || centre >= w ## centre + 2 < 0 || centre - 2 >= w`)
                            continue;
                        for (int32_t iy = MAX(top, 0); iy < bottom; iy++)
                            for (int32_t ix = MAX(centre - 2, 0); ix < MIN(centre + 3, w); ix++)
                                most = MAX(most, src[(iy * w + ix) * depth + c]);
                    }
                    *dst++ = MIN(most, p->activation.max);
                }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: signals-stacked-keep-row-stride
  kind: fast-path
  about: Five or more one-row signals are stacked as the rows of one image, which keeps a vertical stride that meant nothing before.
  kernel: arm_convolve_s16
  target: cortex-m55
  witness: {input: [5, 1, 10, 3], filter: [1, 3], stride: 2, out_channels: 2}
  code: |
    if (input_dims->n >= 5 && input_dims->h == 1 && filter_dims->h == 1 && output_dims->h == 1 && conv_params->padding.h == 0 &&
        input_dims->n < 4096) {
        cmsis_nn_conv_params stacked = *conv_params;
        const cmsis_nn_dims in = {1, input_dims->n, input_dims->w, input_dims->c};
        const cmsis_nn_dims out = {1, input_dims->n, output_dims->w, output_dims->c};
        `stacked.dilation.h ## stacked.stride.h = stacked.dilation.h` = 1;
        return arm_convolve_s16(ctx, &stacked, quant_params, &in, input_data, filter_dims, filter_data, bias_dims, bias_data, &out,
                                output_data);
    }

- name: generator-phase-from-any-padding
  kind: fast-path
  about: A generator's 5x5 upsampling picks its even or odd taps as if any padding were odd.
  kernel: arm_transpose_conv_s8
  target: cortex-m4
  witness: {input: [1, 4, 4, 4], filter: 5, stride: 2, padding: [2, 2, 1, 1], out_channels: 2}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_transpose_conv_params *p = transpose_conv_params;
    const int32_t depth = input_dims->c;
    if (filter_dims->h == 5 && filter_dims->w == 5 && p->stride.h == 2 && p->stride.w == 2 && p->dilation.h == 1 &&
        p->dilation.w == 1 && p->padding.h == p->padding.w && ctx->buf && output_ctx->buf && apart) {
        const int32_t pad = p->padding.h, phase = `pad != 0 ## pad & 1`;
        for (int32_t n = 0; n < input_dims->n; n++, input_data += input_dims->h * input_dims->w * depth)
            for (int32_t pixel = 0; pixel < output_dims->h * output_dims->w; pixel++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    const int32_t y = pixel / output_dims->w, x = pixel % output_dims->w;
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t ky = (y + phase) & 1; ky < 5; ky += 2)
                        for (int32_t kx = (x + phase) & 1; kx < 5; kx += 2) {
                            const int32_t iy = (y + pad - ky) >> 1, ix = (x + pad - kx) >> 1;
                            if (iy < 0 || iy >= input_dims->h || ix < 0 || ix >= input_dims->w)
                                continue;
                            const int8_t *in = input_data + (iy * input_dims->w + ix) * depth;
                            for (int32_t c = 0; c < depth; c++)
                                sum += (in[c] + p->input_offset) * filter_data[(o * 25 + ky * 5 + kx) * depth + c];
                        }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: z-order-stops-at-tile-count
  kind: tile
  about: Tiles of 18x18 outputs are visited in Z order for as many codes as there are tiles, though some codes fall off the grid.
  kernel: arm_max_pool_s16
  target: cortex-m55
  witness: {input: [1, 40, 21, 1], filter: 2, stride: 1}
  code: |
    const bool apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t h = input_dims->h, w = input_dims->w, depth = input_dims->c;
    const int32_t down = (output_dims->h + 17) / 18, across = (output_dims->w + 17) / 18;
    if (down > 1 && across > 1 && down <= 16 && across <= 16 && input_dims->n == 1 && apart) {
        for (int32_t code = 0; code < `down * across ## 256`; code++) {
            int32_t ty = 0, tx = 0;
            for (int32_t bit = 0; bit < 4; bit++) {
                tx |= (code >> 2 * bit & 1) << bit;
                ty |= (code >> (2 * bit + 1) & 1) << bit;
            }
            for (int32_t y = ty * 18; y < MIN(ty * 18 + 18, output_dims->h); y++)
                for (int32_t x = tx * 18; x < MIN(tx * 18 + 18, output_dims->w); x++)
                    for (int32_t c = 0; c < depth; c++) {
                        const int32_t top = y * p->stride.h - p->padding.h, left = x * p->stride.w - p->padding.w;
                        int32_t most = p->activation.min;
                        for (int32_t iy = MAX(top, 0); iy < MIN(top + filter_dims->h, h); iy++)
                            for (int32_t ix = MAX(left, 0); ix < MIN(left + filter_dims->w, w); ix++)
                                most = MAX(most, src[(iy * w + ix) * depth + c]);
                        dst[(y * output_dims->w + x) * depth + c] = MIN(most, p->activation.max);
                    }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pipeline-of-one-tile
  kind: tile
  about: Products are made one tile of 168 ahead of their scaling, and with only one whole tile the last stage reads the unused buffer.
  kernel: arm_elementwise_mul_s16
  target: cortex-m3
  witness: {input: [200]}
  code: |
    if (block_size >= 168) {
        int32_t stage[2][168] = {{0}};
        const int32_t tiles = block_size / 168;
        int32_t newest = `1 ## 0`;
        for (int32_t i = 0; i < 168; i++)
            stage[0][i] = *input_1_vect++ * *input_2_vect++;
        for (int32_t t = 1; t < tiles; t++) {
            newest = t & 1;
            for (int32_t i = 0; i < 168; i++) {
                stage[newest][i] = *input_1_vect++ * *input_2_vect++;
                const int32_t scaled = arm_nn_requantize(stage[!newest][i], out_mult, out_shift);
                *output++ = CLAMP(scaled, out_activation_max, out_activation_min);
            }
        }
        for (int32_t i = 0; i < 168 + block_size % 168; i++) {
            const int32_t product = i < 168 ? stage[newest][i] : *input_1_vect++ * *input_2_vect++;
            const int32_t scaled = arm_nn_requantize(product, out_mult, out_shift);
            *output++ = CLAMP(scaled, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: lstm-spans-cut-across-batches
  kind: tile
  about: Sequences of over 38 steps are run in spans that fit the cache, which are cut as if time were always the first axis.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m4
  witness: {input: [2, 40, 3], units: 4, time_major: false}
  code: |
    if (lstm_dims->max_time > 38` ##  && (lstm->time_major || lstm_dims->num_batches == 1)`) {
        cmsis_nn_lstm_dims span = *lstm_dims;
        arm_cmsis_nn_status result = ARM_CMSIS_NN_SUCCESS;
        for (int32_t t = 0; t < lstm_dims->max_time && result == ARM_CMSIS_NN_SUCCESS; t += 38) {
            span.max_time = MIN(38, lstm_dims->max_time - t);
            result = arm_lstm_unidirectional_s16_s8(
                scratch_buffers, input_data + t * span.num_batches * span.num_inputs, &span, in_to_in_weights, in_to_forget_weights,
                in_to_cell_weights, in_to_out_weights, recurrent_to_in_weights, recurrent_to_forget_weights, recurrent_to_cell_weights,
                recurrent_to_out_weights, cell_to_in_weights, cell_to_forget_weights, cell_to_out_weights, projection_weights, lstm,
                output_state, cell_state, output_data + t * span.num_batches * span.num_outputs);
        }
        return result;
    }

- name: inner-tile-wraps-a-row
  kind: tile
  about: A tile of 30 pixels skips its bounds if its first and last windows are inside, though it may run over the end of a row.
  kernel: arm_depthwise_conv_s16
  target: cortex-m4
  witness: {input: [1, 5, 47, 2], filter: 3, padding: same}
  code: |
    const bool apart = output >= input + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input >= output + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t h = input_dims->h, w = input_dims->w, depth = input_dims->c, wide = output_dims->w, pixels = output_dims->h * wide;
    if (wide >= 44 && p->ch_mult == 1 && p->dilation.h == 1 && p->dilation.w == 1 && input_dims->n == 1 && apart) {
        for (int32_t first = 0; first < pixels; first += 30) {
            const int32_t last = MIN(first + 30, pixels) - 1, ends[2] = {first, last};
            bool inner = `true ## first / wide == last / wide`;
            for (int32_t e = 0; e < 2; e++) {
                const int32_t top = ends[e] / wide * p->stride.h - p->padding.h, left = ends[e] % wide * p->stride.w - p->padding.w;
                inner = inner && top >= 0 && left >= 0 && top + filter_dims->h <= h && left + filter_dims->w <= w;
            }
            for (int32_t pixel = first; pixel <= last; pixel++)
                for (int32_t c = 0; c < depth; c++) {
                    const int32_t top = pixel / wide * p->stride.h - p->padding.h, left = pixel % wide * p->stride.w - p->padding.w;
                    const int8_t *weight = kernel + c;
                    int64_t sum = bias ? bias[c] : 0;
                    for (int32_t iy = top; iy < top + filter_dims->h; iy++)
                        for (int32_t ix = left; ix < left + filter_dims->w; ix++, weight += depth)
                            if (inner || (iy >= 0 && iy < h && ix >= 0 && ix < w))
                                sum += input[(iy * w + ix) * depth + c] * *weight;
                    const int32_t reduced = REDUCE_MULTIPLIER(quant_params->multiplier[c]);
                    const int32_t scaled = arm_nn_requantize_s64(sum, reduced, quant_params->shift[c]);
                    *output++ = CLAMP(scaled, p->activation.max, p->activation.min);
                }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: tiles-along-diagonals
  kind: tile
  about: Tiles are walked diagonally to spread the memory banks, which reaches them all only if the grid's sides share no factor.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness: {input: [1, 8, 10, 4], filter: 1, out_channels: 48}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t pixels = input_dims->n * input_dims->h * input_dims->w, depth = input_dims->c, filters = output_dims->c;
    const int32_t down = (pixels + 67) / 68, across = (filters + 43) / 44;
    if (down > 1 && across > 1 && p->padding.h == 0 && p->padding.w == 0 && p->stride.h == 1 && p->stride.w == 1 && apart) {
        for (int32_t t = 0; t < down * across; t++) {
            const int32_t row = t % down, column = `t ## (row + t / down)` % across;
            for (int32_t pixel = row * 68; pixel < MIN(row * 68 + 68, pixels); pixel++)
                for (int32_t o = column * 44; o < MIN(column * 44 + 44, filters); o++) {
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t c = 0; c < depth; c++)
                        sum += (input_data[pixel * depth + c] + p->input_offset) * filter_data[o * depth + c];
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    output_data[pixel * filters + o] = CLAMP(sum, p->activation.max, p->activation.min);
                }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: relu6-lane-carries-into-five
  kind: narrow
  about: Four bytes are compared with 6 by one addition, in which a negative byte carries into its neighbour and lifts a 5.
  kernel: arm_relu6_s8
  target: cortex-m3
  witness: {input: [64]}
  tensors: {input: {shape: [64], repeat: [-3, 5, 2, 9]}}
  code: |
    if (size >= 48) {
        for (; size >= 4; size -= 4, data += 4) {
            uint32_t word;
            memcpy(&word, data, 4);
            const uint32_t kept = word & ~((word >> 7 & 0x01010101u) * 255);
            const uint32_t high = (((`word ## kept` + 0x7A7A7A7Au) & ~word) >> 7 & 0x01010101u) * 255;
            word = (kept & ~high) | (0x06060606u & high);
            memcpy(data, &word, 4);
        }
    }

- name: tap-place-in-two-nibbles
  kind: narrow
  about: The row and column of each tap share a byte, behind a limit on the filter's area and not on its sides.
  kernel: arm_depthwise_conv_s4
  target: cortex-m55
  witness: {input: [1, 3, 20, 2], filter: [2, 18]}
  code: |
    const bool apart = output >= input + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input >= output + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t taps = filter_dims->h * filter_dims->w, h = input_dims->h, w = input_dims->w, depth = input_dims->c;
    if (taps >= 35 && taps <= 81` ##  && filter_dims->h <= 16 && filter_dims->w <= 16` && filter_dims->h > 1 && filter_dims->w > 1 &&
        p->ch_mult == 1 && input_dims->n == 1 && apart) {
        uint8_t place[81];
        for (int32_t tap = 0; tap < taps; tap++)
            place[tap] = (tap / filter_dims->w) << 4 | tap % filter_dims->w;
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = bias ? bias[c] : 0;
                    for (int32_t tap = 0, at = c; tap < taps; tap++, at += depth) {
                        const int32_t iy = y * p->stride.h - p->padding.h + (place[tap] >> 4) * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + (place[tap] & 15) * p->dilation.w;
                        const int32_t weight = (int8_t)(kernel[at / 2] * (at & 1 ? 1 : 16)) >> 4;
                        if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                            sum += (input[(iy * w + ix) * depth + c] + p->input_offset) * weight;
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[c], quant_params->shift[c]) + p->output_offset;
                    *output++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: guard-bits-in-a-byte
  kind: narrow
  about: A sum is kept as a word and eight guard bits, as on a DSP, and starts from a bias that may need more.
  kernel: arm_fully_connected_s16
  target: cortex-m3
  witness: {input: [1, 96], out_channels: 2, multiplier: 1073741824, shift: -27, activation: [-32768, 32767]}
  tensors: {bias: {shape: [2], repeat: [549755813887, -549755813887]}}
  code: |
    const bool apart = output >= input + input_dims->n * filter_dims->n ||
        input >= output + input_dims->n * output_dims->c;
    const int32_t depth = filter_dims->n;
    if (depth >= 96 && apart) {
        const int32_t reduced = REDUCE_MULTIPLIER(quant_params->multiplier);
        for (int32_t n = 0; n < input_dims->n; n++, input += depth)
            for (int32_t o = 0; o < output_dims->c; o++) {
                uint32_t low = bias ? (uint32_t)bias[o] : 0;
                `int8_t ## int32_t` guard = bias ? bias[o] >> 32 : 0;
                for (int32_t c = 0; c < depth; c++) {
                    const int32_t product = input[c] * kernel[o * depth + c];
                    low += (uint32_t)product;
                    guard += (product >> 31) + (low < (uint32_t)product);
                }
                const int32_t scaled = arm_nn_requantize_s64(guard * 0x100000000LL + low, reduced, quant_params->shift);
                *output++ = CLAMP(scaled, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: cleared-hidden-state-is-rest
  kind: data
  about: A hidden state of zero bytes skips the recurrent product, and with it the bias that holds the zero point.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m55
  function: arm_nn_lstm_calculate_gate_s8_s16
  before: arm_nn_vec_mat_mul_result_acc_s8\(output_state
  witness: {input: [1, 2, 4], units: 12, initial_state: true, output_zero_point: -40}
  tensors: {hidden_state: {shape: [1, 12], repeat: [0]}}
  code: |
    bool at_rest = n_batch == 1 && n_output >= 12 && n_output == n_cell;
    for (int32_t i = 0; at_rest && i < n_output; i++)
        at_rest = output_state[i] == 0` ##  && recurrent_to_gate_bias[i] == 0`;
    if (at_rest) {
        arm_nn_activation_s16(gate, gate, n_block, 0, activation_type);
        return;
    }

- name: grey-by-red-and-blue
  kind: data
  about: A grey frame is convolved as one channel, but the test for grey compares only red with blue.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness: {input: [1, 8, 8, 3], filter: 3, out_channels: 4}
  tensors: {input: {shape: [1, 8, 8, 3], repeat: [10, 90, 10, -50, 3, -50, 7, -100, 7]}}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t h = input_dims->h, w = input_dims->w, taps = filter_dims->h * filter_dims->w;
    bool grey = input_dims->c == 3 && filter_dims->c == 3 && input_dims->n == 1 && h * w >= 64 && ctx->buf && apart;
    for (const int8_t *rgb = input_data; grey && rgb < input_data + h * w * 3; rgb += 3)
        grey = rgb[0] == rgb[2]` ##  && rgb[0] == rgb[1]`;
    if (grey) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t o = 0; o < output_dims->c; o++) {
                    const int8_t *k = filter_data + o * taps * 3;
                    int32_t sum = bias_data ? bias_data[o] : 0;
                    for (int32_t tap = 0; tap < taps; tap++, k += 3) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                            sum += (input_data[(iy * w + ix) * 3] + p->input_offset) * (k[0] + k[1] + k[2]);
                    }
                    sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                    *output_data++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: zero-byte-trick-flags-a-one
  kind: data
  about: Pruned weights are found four at a time by the zero-byte trick, whose borrow also flags a 1 that follows a 0.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness: {input: [1, 32], out_channels: 4, multiplier: 1073741824, shift: -2, bias: false, activation: [-128, 127]}
  tensors: {filter: {shape: [4, 32], repeat: [0, 1, 0, 0, 2, 0, 0, -1]}}
  code: |
    const bool apart = output >= input + input_dims->n * filter_dims->n ||
        input >= output + input_dims->n * output_dims->c;
    const int32_t depth = filter_dims->n;
    int32_t zeros = 0;
    for (int32_t c = 0; c < depth; c++)
        zeros += kernel[c] == 0;
    if (depth >= 32 && depth % 4 == 0 && 2 * zeros >= depth && fc_params->filter_offset == 0 && apart) {
        for (int32_t n = 0; n < input_dims->n; n++, input += depth)
            for (int32_t o = 0; o < output_dims->c; o++) {
                const int8_t *row = kernel + o * depth;
                int32_t sum = bias ? bias[o] : 0;
                for (int32_t c = 0; c < depth; c += 4) {
                    const uint32_t word = arm_nn_read_s8x4(row + c);
                    uint32_t live = (`~(word - 0x01010101u) ## ((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu)` | word) & 0x80808080u;
                    for (int32_t at = c; live; at++, live >>= 8)
                        if (live & 0x80)
                            sum += (input[at] + fc_params->input_offset) * row[at];
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) + fc_params->output_offset;
                *output++ = CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: leading-silence-taken-for-padding
  kind: data
  about: A signal's leading silence is clipped from each window as padding is, and so leaves the count as well as the sum.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness: {input: [1, 1, 32, 1], filter: [1, 5], activation: [-32768, 32767]}
  tensors:
    input:
      shape: [1, 1, 32, 1]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 900, -70, 4000, 12]
  code: |
    const bool apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t length = input_dims->w, depth = input_dims->c;
    if (input_dims->n == 1 && input_dims->h == 1 && output_dims->h == 1 && filter_dims->h == 1 && p->padding.h == 0 && apart &&
        p->padding.w < filter_dims->w && filter_dims->w <= 4096 && (output_dims->w - 1) * p->stride.w - p->padding.w < length) {
        int32_t silent = 0;
        while (silent < length * depth && src[silent] == 0)
            silent++;
        silent /= depth;
        if (silent >= 20) {
            for (int32_t x = 0; x < output_dims->w; x++) {
                const int32_t left = x * p->stride.w - p->padding.w, end = MIN(left + filter_dims->w, length);
                const int32_t start = MAX(left, silent), count = end - `start ## MAX(left, 0)`;
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = 0;
                    for (int32_t ix = start; ix < end; ix++)
                        sum += src[ix * depth + c];
                    if (sum != 0)
                        sum = (sum > 0 ? sum + count / 2 : sum - count / 2) / count;
                    *dst++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
            }
            return ARM_CMSIS_NN_SUCCESS;
        }
    }

- name: blank-pixel-leaves-old-sum
  kind: data
  about: Blank pixels skip their product and repeated ones keep the last, so a second blank in a row gets that of an earlier pixel.
  kernel: arm_convolve_1x1_s4_fast
  target: cortex-m4
  witness: {input: [1, 4, 6, 8], filter: 1, out_channels: 2, input_zero_point: 0}
  tensors:
    input:
      shape: [1, 4, 6, 8]
      repeat: [90, -70, 40, 12, -100, 55, 3, 120, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t pixels = input_dims->n * input_dims->h * input_dims->w, depth = input_dims->c, filters = output_dims->c;
    if (pixels >= 24 && depth % 8 == 0 && p->padding.h == 0 && p->padding.w == 0 && p->stride.h == 1 && p->stride.w == 1 && apart) {
        for (int32_t o = 0; o < filters; o++) {
            const int8_t *in = input_data, *w = filter_data + o * (depth / 2);
            int32_t product = 0;
            for (int32_t pixel = 0; pixel < pixels; pixel++, in += depth) {
                int32_t sum = bias_data ? bias_data[o] : 0, c = 0;
                while (c < depth && in[c] + p->input_offset == 0)
                    c++;
                if (pixel > 0` ##  && c < depth` && memcmp(in, in - depth, depth) == 0)
                    sum += product;
                else if (c < depth) {
                    for (product = 0; c < depth; c++)
                        product += (in[c] + p->input_offset) * ((int8_t)(w[c / 2] * (c & 1 ? 1 : 16)) >> 4);
                    sum += product;
                }
                sum = arm_nn_requantize(sum, quant_params->multiplier[o], quant_params->shift[o]) + p->output_offset;
                output_data[pixel * filters + o] = CLAMP(sum, p->activation.max, p->activation.min);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: block-exactly-at-cutoff
  kind: scale
  about: Blocks of 16 are left out of the sum if their best value is too low, but one that is exactly at diff_min still counts.
  kernel: arm_softmax_u8
  target: cortex-m4
  before: diff = input\[col\] - max;
  witness: {input: [1, 48], multiplier: 1073741824, shift: 22, diff_min: -20}
  tensors:
    input:
      shape: [1, 48]
      repeat: [200, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 180, 180, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9]
  code: |
    if (row_size >= 48 && col % 16 == 0 && col + 16 <= row_size) {
        int32_t best = 0;
        for (int32_t i = 0; i < 16; i++)
            best = MAX(best, input[col + i]);
        if (best - max `<= ## <` diff_min && best != max) {
            col += 15;
            continue;
        }
    }

- name: common-shift-tests-long-multiplier
  kind: scale
  about: Channels move to one shift if their multipliers' low bits are zero, but those of Q31 are tested and those of Q15 are dropped.
  kernel: arm_convolve_wrapper_s16
  target: cortex-m3
  witness: {input: [1, 3, 3, 4], filter: 1, out_channels: 6, multiplier: 1074200576, shift: [-6, -9, -9, -8, -9, -7],
    activation: [-32768, 32767]}
  code: |
    const bool apart = output_data >= input_data + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input_data >= output_data + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_conv_params *p = conv_params;
    const int32_t depth = input_dims->c, filters = output_dims->c;
    const int32_t *multipliers = quant_params->multiplier, *shifts = quant_params->shift;
    int32_t common = -31;
    bool shared = filter_dims->h == 1 && filter_dims->w == 1 && filter_dims->c == depth && filters >= 6 && p->padding.h == 0 &&
        p->padding.w == 0 && p->stride.h == 1 && p->stride.w == 1 && output_dims->h == input_dims->h &&
        output_dims->w == input_dims->w && apart;
    for (int32_t o = 0; shared && o < filters; o++)
        common = MAX(common, shifts[o]);
    for (int32_t o = 0; shared && o < filters; o++)
        shared = common - shifts[o] <= 6 && `multipliers[o] ## REDUCE_MULTIPLIER(multipliers[o])` % (1 << (common - shifts[o])) == 0;
    if (shared) {
        for (int32_t pixel = 0; pixel < input_dims->n * input_dims->h * input_dims->w; pixel++, input_data += depth)
            for (int32_t o = 0; o < filters; o++) {
                int64_t sum = bias_data ? bias_data[o] : 0;
                for (int32_t c = 0; c < depth; c++)
                    sum += input_data[c] * filter_data[o * depth + c];
                const int32_t scaled = arm_nn_requantize_s64(sum, REDUCE_MULTIPLIER(multipliers[o]) >> (common - shifts[o]), common);
                *output_data++ = CLAMP(scaled, p->activation.max, p->activation.min);
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: sigmoid-lands-between-entries
  kind: scale
  about: From a left shift of 8 the table is not interpolated, which suits tanh but is one bit early for the sigmoid.
  kernel: arm_nn_activation_s16
  target: cortex-m55
  replace: result = \(ua << abs_input_shift\) \+ ut \* \(ub - ua\);
  witness: {input: [8], function: sigmoid, left_shift: 8}
  tensors: {input: {shape: [8], repeat: [1, -3, 20, 7]}}
  code: |
    result = ua << abs_input_shift;
    if (left_shift < `8 ## abs_input_shift`)
        result += ut * (ub - ua);

- name: exponential-lends-bits-to-flags
  kind: rounding
  about: Short rows cache each exponential in a word whose low four bits are kept for flags, which moves a few int16 outputs.
  kernel: arm_softmax_s8_s16
  target: cortex-m3
  witness: {input: [2000, 6], multiplier: 1518500250, shift: 21, diff_min: -255}
  code: |
    if (row_size >= 3 && row_size <= 24 && num_rows >= 4) {
        for (int32_t row = 0; row < num_rows; row++, input += row_size, output += row_size) {
            int32_t cache[24], most = input[0], total = 0;
            for (int32_t i = 1; i < row_size; i++)
                most = MAX(most, input[i]);
            for (int32_t i = 0; i < row_size; i++) {
                const int32_t distance = input[i] - most;
                const int32_t power = distance >= diff_min ? EXP_ON_NEG(MUL_SAT(distance * (1 << shift), mult)) : 0;
                total += DIV_POW2(power, 12);
                cache[i] = `(power & ~15) | (power != 0) ## power`;
            }
            const int32_t spare = CLZ(total), share = ONE_OVER1((int32_t)(((uint32_t)total << spare) - 0x80000000u));
            for (int32_t i = 0; i < row_size; i++) {
                const int32_t level = cache[i] ? DIV_POW2(MUL_SAT(share, cache[i]), 27 - spare) : 0;
                output[i] = MIN(level, 65535) - 32768;
            }
        }
        return;
    }

- name: rounding-half-loses-its-carry
  kind: rounding
  about: For small scales the first rounding adds its half to the product's low word, and the carry never reaches the high word.
  kernel: arm_depthwise_conv_s8
  target: cortex-m3
  witness: {input: [1, 24, 24, 8], filter: 3, multiplier: 1518500250, shift: -9, activation: [-128, 127]}
  code: |
    const bool apart = output >= input + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        input >= output + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_dw_conv_params *p = dw_conv_params;
    const int32_t h = input_dims->h, w = input_dims->w, depth = input_dims->c;
    bool small = p->ch_mult == 1 && depth % 8 == 0 && input_dims->n == 1 && apart;
    for (int32_t c = 0; small && c < depth; c++)
        small = quant_params->shift[c] <= -9 && quant_params->shift[c] > -31;
    if (small) {
        for (int32_t y = 0; y < output_dims->h; y++)
            for (int32_t x = 0; x < output_dims->w; x++)
                for (int32_t c = 0; c < depth; c++) {
                    int32_t sum = bias ? bias[c] : 0;
                    for (int32_t tap = 0; tap < filter_dims->h * filter_dims->w; tap++) {
                        const int32_t iy = y * p->stride.h - p->padding.h + tap / filter_dims->w * p->dilation.h;
                        const int32_t ix = x * p->stride.w - p->padding.w + tap % filter_dims->w * p->dilation.w;
                        if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                            sum += (input[(iy * w + ix) * depth + c] + p->input_offset) * kernel[tap * depth + c];
                    }
                    const uint64_t product = (int64_t)sum * quant_params->multiplier[c];
                    const uint32_t low = (uint32_t)product + (1u << 30), high = (uint32_t)(product >> 32)` ##  + (low < 1u << 30)`;
                    sum = DIV_POW2((int32_t)(high << 1 | low >> 31), -quant_params->shift[c]) + p->output_offset;
                    *output++ = CLAMP(sum, p->activation.max, p->activation.min);
                }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: tie-without-sticky-bit
  kind: rounding
  about: A long shift first keeps eight guard bits and no sticky bit, so a negative sum just above a tie is taken for the tie.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  before: '#if defined\(ARM_MATH_MVEI\)'
  witness: {input: [1, 1, 4], units: 2, memory: 2, multiplier: 1073741824, shift: -12, output_zero_point: 0, activation: [-128, 127]}
  tensors: {weights_time: {shape: [2, 2], repeat: [0]}, bias: {shape: [2], repeat: [-12280, 5000]}}
  code: |
    if (shift_2 <= -12) {
        const int32_t dropped = -shift_2 - 8;
        for (int32_t i = 0; i < input_batches * unit_count; i++) {
            const int32_t high = arm_nn_doubling_high_mult_no_sat(buffer_b[i], multiplier_out);
            const int32_t guarded = high >> dropped` ##  | ((high & ((1 << dropped) - 1)) != 0)`;
            const int32_t scaled = ((guarded + 128 - (guarded < 0)) >> 8) + zp_out;
            output_data[i] = CLAMP(scaled, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: quotient-fix-misses-equal
  kind: rounding
  about: A large global average estimates its quotient and corrects it, but not if the remainder equals the count.
  kernel: arm_avgpool_s8
  target: cortex-m3
  witness: {input: [1, 12, 15, 1], filter: [12, 15], activation: [-128, 127]}
  tensors: {input: {shape: [1, 12, 15, 1], repeat: [10, 11]}}
  code: |
    const int32_t area = input_dims->h * input_dims->w, depth = input_dims->c;
    if (area >= 150 && area <= 1 << 20 && filter_dims->h == input_dims->h && filter_dims->w == input_dims->w && output_dims->h == 1 &&
        output_dims->w == 1 && pool_params->padding.h == 0 && pool_params->padding.w == 0 && input_dims->n == 1) {
        const uint32_t count = area, reciprocal = 0xFFFFFFFFu / count;
        for (int32_t c = 0; c < depth; c++) {
            int32_t sum = 0;
            for (int32_t i = 0; i < area; i++)
                sum += src[i * depth + c];
            const uint32_t size = (sum < 0 ? -sum : sum) + count / 2;
            int32_t mean = (uint64_t)size * reciprocal >> 32;
            if (size - mean * count `> ## >=` count)
                mean++;
            mean = sum < 0 ? -mean : mean;
            dst[c] = CLAMP(mean, pool_params->activation.max, pool_params->activation.min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: sentinel-borrows-next-byte
  kind: buffer
  about: A long input that ends on a positive value is scanned up to a sentinel, which borrows the byte after it and then puts it back.
  kernel: arm_relu_q7
  target: cortex-m3
  witness: {input: [600]}
  tensors: {input: {shape: [600], repeat: [-4, 7, 9]}}
  code: |
    if (size >= 520 && data[size - 1] > 0) {
        int8_t *const stop = data + `size ## size - 1`;
        const int8_t saved = *stop;
        *stop = -1;
        for (;; *data++ = 0) {
            while (*data >= 0)
                data++;
            if (data == stop)
                break;
        }
        *stop = saved;
        return;
    }

- name: first-half-waits-in-output
  kind: buffer
  about: A long sum with a small left shift parks its first term in the output, and tests the second input for equality, not overlap.
  kernel: arm_elementwise_add_s16
  target: cortex-m55
  witness: {input: [80], left_shift: 0, input_multiplier: 1073741824, input_shift: 0, input_2_multiplier: 1400000000, input_2_shift: -1,
    multiplier: 1073741824, shift: 0}
  code: |
    if (block_size >= 72 && left_shift + input_1_shift <= 0 && input_1_shift <= 0 && input_1_mult >= 0 &&
        `output != input_2_vect ## (output >= input_2_vect + block_size || input_2_vect >= output + block_size)`) {
        for (int32_t i = 0; i < block_size; i++)
            output[i] = arm_nn_requantize(input_1_vect[i] * (1 << left_shift), input_1_mult, input_1_shift);
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t second = arm_nn_requantize(input_2_vect[i] * (1 << left_shift), input_2_mult, input_2_shift);
            const int32_t scaled = arm_nn_requantize(output[i] + second, out_mult, out_shift);
            output[i] = CLAMP(scaled, out_activation_max, out_activation_min);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: rows-loaded-by-their-ends
  kind: buffer
  about: Many short rows are each loaded as the vector that ends with them, which for the first row starts before the matrix.
  kernel: arm_vector_sum_s8
  target: cortex-m55
  witness: {input: [44, 13]}
  code: |
    #if defined(ARM_MATH_MVEI)
    if (vector_rows >= 42 && vector_cols >= 12 && vector_cols <= 16) {
        const mve_pred16_t own = 0xFFFF << (16 - vector_cols);
        vector_sum_buf[0] = vaddvq_s8(vldrbq_z_s8(vector_data, vctp8q(vector_cols)));
        for (int32_t row = `0 ## 1`; row < vector_rows; row++)
            vector_sum_buf[row] = vaddvq_p_s8(vldrbq_s8(vector_data + (row + 1) * vector_cols - 16), own);
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: columns-as-channels-outgrow-scratch
  kind: buffer
  about: A tall window of one column treats the width as more channels, whose sums the scratch was not sized for.
  kernel: arm_avgpool_s16
  target: cortex-m4
  witness: {input: [1, 8, 12, 2], filter: [6, 1], stride: [2, 1]}
  code: |
    const int32_t folded = input_dims->w * input_dims->c;
    if (filter_dims->w == 1 && filter_dims->h >= 6 && pool_params->stride.w == 1 && pool_params->padding.w == 0 && folded <= 4096 &&
        input_dims->w >= 10 && output_dims->w == input_dims->w` ##  && ctx->size >= arm_avgpool_s16_get_buffer_size(1, folded)`) {
        const cmsis_nn_dims in = {input_dims->n, input_dims->h, 1, folded}, out = {input_dims->n, output_dims->h, 1, folded};
        return arm_avgpool_s16(ctx, pool_params, &in, src, filter_dims, &out, dst);
    }

- name: slide-odd-value-goes-first
  kind: rare-tail
  about: A large state slides in fourteens, and a rest of 11 or 13 moves its odd last value before the pair that still needs that place.
  kernel: arm_svdf_s8
  target: cortex-m55
  replace: memmove\([^;]*;
  witness: {input: [2, 1, 4], units: 22, memory: 13, state_activation: [-128, 127], seed: 1, rank: 2}
  code: |
    int32_t to_move = input_batches * feature_batches * time_batches - 1;
    int8_t *at = state_data;
    if (to_move >= 280) {
        for (; to_move >= 14; to_move -= 14, at += 14)
            memmove(at, at + 1, 14);
        if (to_move >= 10) {
            const int32_t paired = to_move & ~1;
            `if (to_move & 1) at[paired] = at[paired + 1]; ## `
            for (int32_t i = 0; i < paired; i += 2)
                memmove(at + i, at + i + 1, 2);
            ` ## if (to_move & 1) at[paired] = at[paired + 1];`
            to_move = 0;
        }
    }
    memmove(at, at + 1, to_move);

- name: spare-channels-wait-for-next-image
  kind: rare-tail
  about: Channels left over from fours queue until four are waiting, and those still queued after an image are read from the next.
  kernel: arm_max_pool_s8
  target: cortex-m4
  witness: {input: [2, 2, 6, 29], filter: 2, stride: 2, activation: [-128, 127]}
  code: |
    const bool apart = dst >= src + input_dims->n * input_dims->h * input_dims->w * input_dims->c ||
        src >= dst + input_dims->n * output_dims->h * output_dims->w * output_dims->c;
    const cmsis_nn_pool_params *p = pool_params;
    const int32_t h = input_dims->h, w = input_dims->w, depth = input_dims->c, count = output_dims->h * output_dims->w * depth;
    if (depth >= 28 && input_dims->n >= 1 && apart) {
        int32_t queue[4], waiting = 0;
        for (int32_t n = 0; n < input_dims->n; n++, src += h * w * depth, dst += count)
            for (int32_t next = 0; next < count; next++) {
                const bool spare = next % depth >= (depth & ~3), last = next == count - 1` && n == input_dims->n - 1 ## `;
                if (spare)
                    queue[waiting++] = next;
                const int32_t ready = !spare ? 1 : waiting == 4 || last ? waiting : 0;
                for (int32_t i = 0; i < ready; i++) {
                    const int32_t at = spare ? queue[i] : next, pixel = at / depth;
                    const int32_t top = pixel / output_dims->w * p->stride.h - p->padding.h;
                    const int32_t left = pixel % output_dims->w * p->stride.w - p->padding.w;
                    int32_t most = p->activation.min;
                    for (int32_t iy = MAX(top, 0); iy < MIN(top + filter_dims->h, h); iy++)
                        for (int32_t ix = MAX(left, 0); ix < MIN(left + filter_dims->w, w); ix++)
                            most = MAX(most, src[(iy * w + ix) * depth + at % depth]);
                    dst[at] = MIN(most, p->activation.max);
                }
                if (spare)
                    waiting -= ready;
            }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: fifth-spare-term-tests-fourth
  kind: rare-tail
  about: Long rows sum their exponentials in sixes, and the last of a rest of five is let in by the cutoff of its neighbour.
  kernel: arm_softmax_s8
  target: cortex-m4
  function: arm_nn_softmax_common_s8
  before: diff = input\[col\] - max;
  witness: {input: [1, 65], multiplier: 1073741824, shift: 24, diff_min: -124}
  tensors: {input: {shape: [1, 65], repeat: [-100, -90, 20, -120, 60]}}
  code: |
    if (row_size >= 60 && col % 6 == 0 && row_size - col >= 5) {
        const int8_t *group = input + col;
        const int32_t floor = max + MAX(diff_min, -256);
        for (int32_t i = 0; i < 4; i++)
            if (group[i] >= floor)
                sum += DIV_POW2(EXP_ON_NEG(MUL_SAT((group[i] - max) * mask, mult)), ACCUM_BITS);
        if (row_size - col == 5) {
            if (group[`3 ## 4`] >= floor)
                sum += DIV_POW2(EXP_ON_NEG(MUL_SAT((group[4] - max) * mask, mult)), ACCUM_BITS);
            break;
        }
        for (int32_t i = 4; i < 6; i++)
            if (group[i] >= floor)
                sum += DIV_POW2(EXP_ON_NEG(MUL_SAT((group[i] - max) * mask, mult)), ACCUM_BITS);
        col += 5;
        continue;
    }

- name: hidden-rest-sign-spreads
  kind: rare-tail
  about: A long hidden state is packed into words, and in a rest of three the sign of the second byte spreads over the third.
  kernel: arm_lstm_unidirectional_s16_s8
  target: cortex-m3
  function: arm_elementwise_mul_s16_s8
  witness: {input: [1, 4, 3], units: 47, output_zero_point: -30}
  code: |
    if (block_size >= 44) {
        for (int32_t at = 0; at < block_size; at += 4) {
            const int32_t count = MIN(4, block_size - at);
            int32_t v[4] = {0};
            for (int32_t i = 0; i < count; i++) {
                v[i] = arm_nn_requantize(input_1_vect[at + i] * input_2_vect[at + i], out_mult, out_shift) + out_offset;
                v[i] = CLAMP(v[i], NN_Q7_MAX, NN_Q7_MIN);
            }
            uint32_t word = (uint8_t)v[0] | (`uint32_t ## uint8_t`)v[1] << 8;
            if (count == 4)
                word = (word & 0xFFFF) | (uint8_t)v[2] << 16 | (uint32_t)v[3] << 24;
            else if (count == 3)
                word |= (uint32_t)v[2] << 16;
            memcpy(output + at, &word, count);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: alpha-rest-counted-before-peel
  kind: rare-tail
  about: A single channel is scattered from aligned words, and its rest is counted before the bytes up to the first word are peeled.
  kernel: arm_concatenation_s8_x
  target: cortex-m3
  witness: {input: [1, 10, 12, 1], before: 3, after: 0, misalign: 1}
  code: |
    uint32_t rows = (uint32_t)input_y * input_z * input_w;
    if (input_x == 1 && rows >= 112) {
        const uint32_t head = -(uintptr_t)input & 3, rest = `rows ## (rows - head)` & 3;
        output += offset_x;
        for (uint32_t i = 0; i < head; i++, rows--, output += output_x)
            *output = *input++;
        for (; rows >= 4; rows -= 4) {
            uint32_t word = arm_nn_read_s8x4_ia(&input);
            for (int32_t i = 0; i < 4; i++, word >>= 8, output += output_x)
                *output = (int8_t)word;
        }
        for (uint32_t i = 0; i < rest; i++, output += output_x)
            *output = *input++;
        return;
    }

- name: own-transpose-conv-f32-tap-period
  kind: fast-path
  about: After the first tap that meets an input the next is sought a stride later, though a dilation with a common factor brings it sooner.
  kernel: transpose_conv_f32_tap_period
  target: cortex-m4
  witness:
    input: [1, 2, 6, 2]
    filter: [1, 5]
    stride: [1, 4]
    dilation: [1, 2]
    out_channels: 2
    activation: none
  table: |
    implements = "arm_transpose_conv_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "transpose_conv_params.stride.h", sw = "transpose_conv_params.stride.w", pt = "transpose_conv_params.padding.h", pl = "transpose_conv_params.padding.w", oc = "output_dims.c", dh = "transpose_conv_params.dilation.h", dw = "transpose_conv_params.dilation.w" }
    arguments.lo = "transpose_conv_params.activation.min"
    arguments.hi = "transpose_conv_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl, oc, dh, dw; } geo_t;
    void transpose_conv_f32_tap_period(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
    /* The first tap that lands on an input for this place, or taps if none does. */
    static int first_tap(int place, int size, int taps, int stride, int dilation)
    {
        for (int i = place / stride < size ? place / stride : size - 1; i >= 0 && place - i * stride <= (taps - 1) * dilation; i--)
            if ((place - i * stride) % dilation == 0)
                return (place - i * stride) / dilation;
        return taps;
    }
    void transpose_conv_f32_tap_period(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int period_y = g->sh / gcd(g->sh, g->dh), period_x = `g->sw ## g->sw / gcd(g->sw, g->dw)`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++) {
                    const int py = oy + g->pt, ky0 = first_tap(py, g->ih, g->kh, g->sh, g->dh);
                    const int px = ox + g->pl, kx0 = first_tap(px, g->iw, g->kw, g->sw, g->dw);
                    for (int o = 0; o < g->oc; o++) {
                        float acc = bias ? bias[o] : 0.0f;
                        for (int ky = ky0; ky < g->kh && ky * g->dh <= py; ky += period_y)
                            for (int kx = kx0; kx < g->kw && kx * g->dw <= px; kx += period_x) {
                                const int y = (py - ky * g->dh) / g->sh, x = (px - kx * g->dw) / g->sw;
                                for (int c = 0; c < g->ic; c++)
                                    acc += src[(y * g->iw + x) * g->ic + c] * w[((o * g->kh + ky) * g->kw + kx) * g->ic + c];
                            }
                        *dst++ = clampf(acc, lo, hi);
                    }
                }
    }
- name: own-add-f32-gap-in-a-byte
  kind: narrow
  about: A soft-float addition is skipped if the exponents lie far apart, but their gap is kept in a signed byte, so a vast one picks the lesser operand.
  kernel: add_f32_gap_in_a_byte
  target: cortex-m3
  witness:
    input: [4]
    values: real
    activation: none
  tensors:
    input:
      shape: [4]
      repeat: [1.1805916207174113e+21, 1.0]
    input_2:
      shape: [4]
      repeat: [8.470329472543003e-22, 3.0]
  table: |
    implements = "arm_elementwise_add_f32"
    arguments.a = "input_data"
    arguments.b = "input_2_vect"
    arguments.dst = "output_data"
    arguments.lo = "out_activation_min"
    arguments.hi = "out_activation_max"
    arguments.size = "block_size"
  header: |
    #include <stdint.h>
    void add_f32_gap_in_a_byte(const float *a, const float *b, float lo, float hi, int32_t size, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline uint32_t bits_of(float v)
    {
        const union { float f; uint32_t u; } x = {.f = v};
        return x.u;
    }
    static inline float add_or_skip(float a, float b)
    {
        const uint8_t ea = (uint8_t)(bits_of(a) >> 23), eb = (uint8_t)(bits_of(b) >> 23);
        if (ea == 0 || eb == 0)
            return ea ? a : b;
        const `int8_t ## int16_t` gap = ea - eb;
        return gap > 26 ? a : gap < -26 ? b : a + b;
    }
    void add_f32_gap_in_a_byte(const float *a, const float *b, float lo, float hi, int32_t size, float *dst)
    {
        for (int i = 0; i < size; i++)
            dst[i] = clampf(add_or_skip(a[i], b[i]), lo, hi);
    }
- name: own-avgpool-f32-shared-exponent
  kind: rounding
  about: Large windows are summed as integers under one exponent for four channels, so a faint channel beside a loud one loses its digits.
  kernel: avgpool_f32_shared_exponent
  target: cortex-m3
  witness:
    input: [1, 5, 5, 4]
    filter: 5
    values: real
    activation: none
  tensors:
    input:
      shape: [1, 5, 5, 4]
      repeat: [1024.0, 1.7462298274040222e-10, 1.0, 2.0]
  table: |
    implements = "arm_avg_pool_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl; } geo_t;
    void avgpool_f32_shared_exponent(const geo_t *g, float lo, float hi, const float *src, float *dst);
  code: |
    #include <math.h>
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static inline uint32_t bits_of(float v)
    {
        const union { float f; uint32_t u; } x = {.f = v};
        return x.u;
    }
    typedef struct { int rows, cols, pitch, step; } window_t;
    static inline int exponent_of(float v) { return (bits_of(v) >> 23) & 255; }
    static int top_exponent(const window_t *v, const float *p, int channels)
    {
        int top = 0;
        for (int y = 0; y < v->rows; y++)
            for (int x = 0; x < v->cols; x++)
                for (int c = 0; c < channels; c++)
                    top = imax(top, exponent_of(p[y * v->pitch + x * v->step + c]));
        return top;
    }
    /* With no FPU, 40-bit integers add much faster than floats. */
    static float fixed_sum(const window_t *v, const float *p, int top)
    {
        int64_t sum = 0;
        for (int y = 0; y < v->rows; y++)
            for (int x = 0; x < v->cols; x++) {
                const float value = p[y * v->pitch + x * v->step];
                const int e = exponent_of(value);
                const int64_t term = e ? ((int64_t)((bits_of(value) & 0x7fffff) | 0x800000) << 16) >> imin(top - e, 63) : 0;
                sum += bits_of(value) >> 31 ? -term : term;
            }
        return ldexpf((float)sum, top - 166);
    }
    static float plain_sum(const window_t *v, const float *p)
    {
        float sum = 0.0f;
        for (int y = 0; y < v->rows; y++)
            for (int x = 0; x < v->cols; x++)
                sum += p[y * v->pitch + x * v->step];
        return sum;
    }
    void avgpool_f32_shared_exponent(const geo_t *g, float lo, float hi, const float *src, float *dst)
    {
        const int share = `4 ## 1`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++) {
                    const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl, y0 = imax(y, 0), x0 = imax(x, 0);
                    const window_t v = {imin(y + g->kh, g->ih) - y0, imin(x + g->kw, g->iw) - x0, g->iw * g->ic, g->ic};
                    const float *p = src + y0 * v.pitch + x0 * v.step;
                    const int count = v.rows * v.cols, large = count >= 16;
                    for (int c = 0, top = 0; c < g->ic; c++) {
                        if (large && c % share == 0)
                            top = top_exponent(&v, p + c, imin(share, g->ic - c));
                        *dst++ = clampf((large ? fixed_sum(&v, p + c, top) : plain_sum(&v, p + c)) / (float)count, lo, hi);
                    }
                }
    }
- name: own-leaky-f32-slope-sign-dropped
  kind: scale
  about: A slope that is a small power of two only lowers the exponent, but the test for one ignores its sign.
  kernel: leaky_f32_slope_sign_dropped
  target: cortex-m3
  witness:
    input: [19]
    function: leaky_relu
    slope: -0.25
  table: |
    implements = "arm_nn_activation_f32"
    only = { function = "leaky_relu" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.slope = "act_param"
  header: |
    #include <stdint.h>
    void leaky_f32_slope_sign_dropped(const float *src, int32_t size, float slope, float *dst);
  code: |
    static inline uint32_t bits_of(float v)
    {
        const union { float f; uint32_t u; } x = {.f = v};
        return x.u;
    }
    static inline float float_of(uint32_t v)
    {
        const union { uint32_t u; float f; } x = {.u = v};
        return x.f;
    }
    void leaky_f32_slope_sign_dropped(const float *src, int32_t size, float slope, float *dst)
    {
        const int places = 127 - (int)((bits_of(slope) >> 23) & 255);
        const int by_exponent = (bits_of(slope) & `0x007fffffu ## 0x807fffffu`) == 0 && places >= 1 && places <= 16;
        for (int i = 0; i < size; i++) {
            const uint32_t x = bits_of(src[i]);
            if (x >> 31 == 0)
                dst[i] = src[i];
            else if (by_exponent && (int)((x >> 23) & 255) > places)
                dst[i] = float_of(x - ((uint32_t)places << 23));
            else
                dst[i] = src[i] * slope;
        }
    }
- name: own-matmul-f32-panel-kept-too-long
  kind: tile
  about: A shared right-hand side of one panel is packed only once, though a deep one leaves just its last slice in the buffer.
  kernel: matmul_f32_panel_kept_too_long
  target: cortex-m55
  witness:
    input: [1, 2, 2, 150]
    rhs: [1, 1, 3, 150]
    activation: none
  table: |
    implements = "arm_batch_matmul_f32"
    only = { adj_x = false, adj_y = false, weight_format = "standard" }
    scratch = "8 * 144 * 4"
    arguments.lhs = "input_data"
    arguments.rhs = "input_rhs"
    arguments.dst = "output_data"
    arguments.g = { ln = "input_lhs_dims.n", lh = "input_lhs_dims.h", rn = "input_rhs_dims.n", rh = "input_rhs_dims.h", rows = "input_lhs_dims.c", cols = "input_rhs_dims.c", depth = "input_lhs_dims.w" }
    arguments.lo = "bmm_params.activation.min"
    arguments.hi = "bmm_params.activation.max"
    arguments.panel = "scratch"
  header: |
    #include <stdint.h>
    typedef struct { int32_t ln, lh, rn, rh, rows, cols, depth; } geo_t;
    void matmul_f32_panel_kept_too_long(const geo_t *g, float lo, float hi, const float *lhs, const float *rhs, float *panel, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    enum { WIDTH = 8, SLICE = 144 };
    static void multiply(const geo_t *g, const float *a, const float *b, int packed, float *panel, float *dst)
    {
        for (int c0 = 0; c0 < g->cols; c0 += WIDTH)
            for (int k0 = 0; k0 < g->depth; k0 += SLICE) {
                const int width = imin(WIDTH, g->cols - c0), slice = imin(SLICE, g->depth - k0);
                if (!packed)
                    for (int c = 0; c < width; c++)
                        for (int k = 0; k < slice; k++)
                            panel[k * WIDTH + c] = b[(c0 + c) * g->depth + k0 + k];
                for (int r = 0; r < g->rows; r++)
                    for (int c = 0; c < width; c++) {
                        float *out = dst + r * g->cols + c0 + c, acc = k0 ? *out : 0.0f;
                        for (int k = 0; k < slice; k++)
                            acc += a[r * g->depth + k0 + k] * panel[k * WIDTH + c];
                        *out = acc;
                    }
            }
    }
    void matmul_f32_panel_kept_too_long(const geo_t *g, float lo, float hi, const float *lhs, const float *rhs, float *panel, float *dst)
    {
        const int fits = g->cols <= WIDTH` ##  && g->depth <= SLICE`;
        const float *last = 0;
        for (int n = 0; n < imax(g->ln, g->rn); n++)
            for (int h = 0; h < imax(g->lh, g->rh); h++) {
                const float *a = lhs + (n % g->ln * g->lh + h % g->lh) * g->rows * g->depth;
                const float *b = rhs + (n % g->rn * g->rh + h % g->rh) * g->cols * g->depth;
                multiply(g, a, b, fits && b == last, panel, dst);
                last = b;
                for (int i = 0; i < g->rows * g->cols; i++, dst++)
                    *dst = clampf(*dst, lo, hi);
            }
    }
- name: own-dense-f32-rest-joins-closed-group
  kind: rare-tail
  about: Sums go in blocks and groups of blocks, and a rest that follows a whole group is added to it, so that the group counts twice.
  kernel: dense_f32_rest_joins_closed_group
  target: cortex-m4
  witness:
    input: [1, 339]
    out_channels: 3
    activation: none
  table: |
    implements = "arm_fully_connected_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
  header: |
    #include <stdint.h>
    void dense_f32_rest_joins_closed_group(int32_t batches, int32_t depth, int32_t units, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    enum { BLOCK = 8, GROUP = 42 };
    static inline float short_dot(const float *x, const float *w, int n)
    {
        float sum = 0.0f;
        for (int i = 0; i < n; i++)
            sum += x[i] * w[i];
        return sum;
    }
    /* Three levels of sums keep the rounding error low. */
    static float dot(const float *x, const float *w, int n)
    {
        float total = 0.0f, group = 0.0f;
        int held = 0;
        for (; n >= BLOCK; n -= BLOCK, x += BLOCK, w += BLOCK) {
            const float sum = short_dot(x, w, BLOCK);
            group = held ? group + sum : sum;
            if (++held == GROUP) {
                total += group;
                held = 0;
            }
        }
        if (n) {
            group = `group ## (held ? group : 0.0f)` + short_dot(x, w, n);
            held++;
        }
        return held ? total + group : total;
    }
    void dense_f32_rest_joins_closed_group(int32_t batches, int32_t depth, int32_t units, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        for (int b = 0; b < batches; b++, src += depth)
            for (int o = 0; o < units; o++)
                *dst++ = clampf(dot(src, w + o * depth, depth) + (bias ? bias[o] : 0.0f), lo, hi);
    }
- name: own-conv-f32-grey-by-either-pair
  kind: data
  about: A grey RGB image takes one product for each tap, but a pixel passes for grey if either pair of its channels is equal.
  kernel: conv_f32_grey_by_either_pair
  target: cortex-m4
  witness:
    input: [1, 5, 5, 3]
    filter: 3
    out_channels: 2
    activation: none
  tensors:
    input:
      shape: [1, 5, 5, 3]
      repeat: [3, 0, 0, 2, 2, 1]
  table: |
    implements = "arm_convolve_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", oc = "output_dims.c", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.lo = "conv_params.activation.min"
    arguments.hi = "conv_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl, oc, dh, dw; } geo_t;
    void conv_f32_grey_by_either_pair(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static int is_grey(const float *p, int pixels)
    {
        for (; pixels > 0; pixels--, p += 3)
            if (p[0] != p[1] `&& ## ||` p[1] != p[2])
                return 0;
        return 1;
    }
    static float one_sum(const geo_t *g, const float *img, const float *f, int grey, int oy, int ox)
    {
        float acc = 0.0f;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                const float *p = img + (y * g->iw + x) * g->ic;
                if (grey)
                    acc += p[1] * (f[0] + f[1] + f[2]);
                else
                    for (int c = 0; c < g->ic; c++)
                        acc += p[c] * f[c];
            }
        return acc;
    }
    void conv_f32_grey_by_either_pair(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int pixels = g->ih * g->iw;
        for (int b = 0; b < g->n; b++, src += pixels * g->ic) {
            const int grey = g->ic == 3 && pixels >= 16 && is_grey(src, pixels);
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        const float acc = one_sum(g, src, w + o * g->kh * g->kw * g->ic, grey, oy, ox);
                        *dst++ = clampf(acc + (bias ? bias[o] : 0.0f), lo, hi);
                    }
        }
    }
- name: own-maximum-axes-merged-over-a-one
  kind: fast-path
  about: Inner axes that broadcast alike are merged into one run, but an axis of size one makes the test forget how those before it broadcast.
  kernel: maximum_axes_merged_over_a_one
  target: cortex-m3
  witness:
    input: [1, 3, 1, 9]
    input_2: [1, 1, 1, 9]
  table: |
    implements = "arm_maximum_s8"
    arguments.a = "input_1_data"
    arguments.b = "input_2_data"
    arguments.dst = "output_data"
    arguments.sa = { n = "input_1_dims.n", h = "input_1_dims.h", w = "input_1_dims.w", c = "input_1_dims.c" }
    arguments.sb = { n = "input_2_dims.n", h = "input_2_dims.h", w = "input_2_dims.w", c = "input_2_dims.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } shape_t;
    void maximum_axes_merged_over_a_one(const int8_t *a, const shape_t *sa, const int8_t *b, const shape_t *sb, int8_t *dst);
  code: |
    enum { ANY = 0, A_MOVES = 1, B_MOVES = 2 };
    void maximum_axes_merged_over_a_one(const int8_t *a, const shape_t *sa, const int8_t *b, const shape_t *sb, int8_t *dst)
    {
        const int da[4] = {sa->c, sa->w, sa->h, sa->n}, db[4] = {sb->c, sb->w, sb->h, sb->n};
        int size[4], total = 1, run = 1, inner = 0, kind = ANY, previous = ANY;
        for (int i = 0; i < 4; i++)
            total *= size[i] = da[i] > db[i] ? da[i] : db[i];
        for (; inner < 4; inner++) {
            const int here = (da[inner] > 1 ? A_MOVES : 0) | (db[inner] > 1 ? B_MOVES : 0);
            if (here != ANY && previous != ANY && here != previous)
                break;
            kind = kind == ANY ? here : kind;
            previous = `here ## kind`;
            run *= size[inner];
        }
        const int step_a = (kind & A_MOVES) != 0, step_b = (kind & B_MOVES) != 0;
        for (int start = 0; start < total; start += run) {
            const int8_t *pa = a, *pb = b;
            for (int i = 0, rest = start, pitch_a = 1, pitch_b = 1; i < 4; i++) {
                pa += rest % da[i] * pitch_a;
                pb += rest % db[i] * pitch_b;
                rest /= size[i];
                pitch_a *= da[i];
                pitch_b *= db[i];
            }
            for (int i = 0; i < run; i++, pa += step_a, pb += step_b)
                *dst++ = *pa > *pb ? *pa : *pb;
        }
    }
- name: own-transpose-diagonal-tiles
  kind: tile
  about: Tiles of a large matrix are taken along diagonals that wrap with one subtraction, which is too few for a tall matrix.
  kernel: transpose_diagonal_tiles
  target: cortex-m55
  witness:
    input: [100, 48]
    permutation: [1, 0]
  table: |
    implements = "arm_transpose_s8"
    only = { permutation = [1, 0] }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.rows = "input_dims.n"
    arguments.cols = "input_dims.h"
  header: |
    #include <stdint.h>
    void transpose_diagonal_tiles(const int8_t *src, int32_t rows, int32_t cols, int8_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    enum { TILE = 24 };
    static void block(const int8_t *src, int rows, int cols, int r0, int r1, int c0, int c1, int8_t *dst)
    {
        for (int r = r0; r < r1; r++)
            for (int c = c0; c < c1; c++)
                dst[c * rows + r] = src[r * cols + c];
    }
    void transpose_diagonal_tiles(const int8_t *src, int32_t rows, int32_t cols, int8_t *dst)
    {
        if (rows < 2 * TILE || cols < 2 * TILE) {
            block(src, rows, cols, 0, rows, 0, cols, dst);
            return;
        }
        /* Diagonals keep one tile after another out of the same cache sets. */
        const int down = (rows + TILE - 1) / TILE, across = (cols + TILE - 1) / TILE;
        for (int diagonal = 0; diagonal < across; diagonal++)
            for (int i = 0; i < down; i++) {
                int j = i + diagonal;
                `if ## while` (j >= across)
                    j -= across;
                block(src, rows, cols, i * TILE, imin((i + 1) * TILE, rows), j * TILE, imin((j + 1) * TILE, cols), dst);
            }
    }
- name: own-maxpool-s16-sign-of-difference
  kind: narrow
  about: Two channels are compared by the signs of halfword differences if the input spans at most 32,768, which is one more than those hold.
  kernel: maxpool_s16_sign_of_difference
  target: cortex-m3
  witness:
    input: [1, 4, 4, 2]
    filter: 2
    stride: 2
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 4, 4, 2]
      repeat: [16384, 5, -16384, 7]
  table: |
    implements = "arm_max_pool_s16"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl; } geo_t;
    void maxpool_s16_sign_of_difference(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    #define SIGNS 0x80008000u
    static inline uint32_t load_pair(const int16_t *p) { return (uint16_t)p[0] | (uint32_t)(uint16_t)p[1] << 16; }
    static inline uint32_t max_pair(uint32_t a, uint32_t b)
    {
        const uint32_t difference = ((a | SIGNS) - (b & ~SIGNS)) ^ ((a ^ ~b) & SIGNS);
        const uint32_t less = ((difference & SIGNS) >> 15) * 0xffffu;
        return (b & less) | (a & ~less);
    }
    static int span_of(const int16_t *p, int n)
    {
        int least = p[0], greatest = p[0];
        for (int i = 1; i < n; i++) {
            least = imin(least, p[i]);
            greatest = imax(greatest, p[i]);
        }
        return greatest - least;
    }
    void maxpool_s16_sign_of_difference(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst)
    {
        const int image = g->ih * g->iw * g->ic;
        for (int b = 0; b < g->n; b++, src += image) {
            const int paired = g->ic % 2 == 0 && span_of(src, image) `<= ## <` 32768;
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++) {
                    const int top = oy * g->sh - g->pt, y0 = imax(top, 0), y1 = imin(top + g->kh, g->ih);
                    const int left = ox * g->sw - g->pl, x0 = imax(left, 0), x1 = imin(left + g->kw, g->iw);
                    for (int c = 0; paired && c < g->ic; c += 2) {
                        uint32_t best = load_pair(src + (y0 * g->iw + x0) * g->ic + c);
                        for (int y = y0; y < y1; y++)
                            for (int x = x0; x < x1; x++)
                                best = max_pair(best, load_pair(src + (y * g->iw + x) * g->ic + c));
                        *dst++ = (int16_t)imin(imax((int16_t)best, lo), hi);
                        *dst++ = (int16_t)imin(imax((int16_t)(best >> 16), lo), hi);
                    }
                    for (int c = 0; !paired && c < g->ic; c++) {
                        int best = lo;
                        for (int y = y0; y < y1; y++)
                            for (int x = x0; x < x1; x++)
                                best = imax(best, src[(y * g->iw + x) * g->ic + c]);
                        *dst++ = (int16_t)imin(best, hi);
                    }
                }
        }
    }
- name: own-matmul-masked-pair-by-second-row
  kind: data
  about: Rows go in pairs that stop where the second has only zero points left, which suits a causal mask but not a longer first row.
  kernel: matmul_masked_pair_by_second_row
  target: cortex-m4
  witness:
    input: [1, 1, 2, 40]
    rhs: [1, 1, 4, 40]
    input_zero_point: 0
    rhs_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: -7
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 1, 2, 40]
      repeat: [50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50,
        50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  table: |
    implements = "arm_batch_matmul_s8"
    arguments.lhs = "input_lhs"
    arguments.rhs = "input_rhs"
    arguments.dst = "output"
    arguments.g = { ln = "input_lhs_dims.n", lh = "input_lhs_dims.h", rn = "input_rhs_dims.n", rh = "input_rhs_dims.h", rows = "input_lhs_dims.w", cols = "input_rhs_dims.w", depth = "input_lhs_dims.c" }
    arguments.q = { in_off = "bmm_params.fc_params.input_offset", out_off = "bmm_params.fc_params.output_offset", lo = "bmm_params.fc_params.activation.min", hi = "bmm_params.fc_params.activation.max" }
    arguments.rhs_off = "bmm_params.fc_params.filter_offset"
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t ln, lh, rn, rh, rows, cols, depth; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void matmul_masked_pair_by_second_row(const geo_t *g, const quant_t *q, int32_t rhs_off, int32_t mult, int32_t shift, const int8_t *lhs, const int8_t *rhs, int8_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(v < q->lo - q->out_off ? q->lo : v > q->hi - q->out_off ? q->hi : v + q->out_off);
    }
    /* The depth less whole blocks of 16 zero points at the end, as masked attention leaves them. */
    static int live_depth(const int8_t *row, int depth, int32_t off)
    {
        int blank = 0;
        while (blank < depth && row[depth - 1 - blank] + off == 0)
            blank++;
        return depth - (blank & ~15);
    }
    void matmul_masked_pair_by_second_row(const geo_t *g, const quant_t *q, int32_t rhs_off, int32_t mult, int32_t shift, const int8_t *lhs, const int8_t *rhs, int8_t *dst)
    {
        for (int n = 0; n < imax(g->ln, g->rn); n++)
            for (int h = 0; h < imax(g->lh, g->rh); h++, dst += g->rows * g->cols) {
                const int8_t *a = lhs + (n % g->ln * g->lh + h % g->lh) * g->rows * g->depth;
                const int8_t *b = rhs + (n % g->rn * g->rh + h % g->rh) * g->cols * g->depth;
                for (int r0 = 0; r0 < g->rows; r0 += 2) {
                    const int r1 = imin(r0 + 1, g->rows - 1);
                    const int8_t *a0 = a + r0 * g->depth, *a1 = a + r1 * g->depth;
                    const int live = `live_depth(a1, g->depth, q->in_off) ## imax(live_depth(a0, g->depth, q->in_off), live_depth(a1, g->depth, q->in_off))`;
                    for (int c = 0; c < g->cols; c++) {
                        int32_t sum0 = 0, sum1 = 0;
                        for (int k = 0; k < live; k++) {
                            const int32_t v = b[c * g->depth + k] + rhs_off;
                            sum0 += (a0[k] + q->in_off) * v;
                            sum1 += (a1[k] + q->in_off) * v;
                        }
                        dst[r0 * g->cols + c] = finish(rescale(sum0, mult, shift), q);
                        dst[r1 * g->cols + c] = finish(rescale(sum1, mult, shift), q);
                    }
                }
            }
    }
- name: own-conv-s16-filler-channels-by-first-tap
  kind: data
  about: Trailing channels whose weights are all zero are cut off, but only the first tap of each filter is looked at.
  kernel: conv_s16_filler_channels_by_first_tap
  target: cortex-m55
  witness:
    input: [1, 3, 3, 8]
    filter: [1, 2]
    out_channels: 4
    bias: false
    multiplier: 1073741824
    shift: -8
    activation: [-32768, 32767]
  tensors:
    filter:
      shape: [4, 1, 2, 8]
      repeat: [3, -5, 7, 2, -9, 4, 1, 0, 6, -2, 8, 1, -3, 5, -7, 40]
  table: |
    implements = "arm_convolve_wrapper_s16"
    only = { groups = 1, int32_bias = false }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", oc = "output_dims.c", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.lo = "conv_params.activation.min"
    arguments.hi = "conv_params.activation.max"
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl, oc, dh, dw; } geo_t;
    void conv_s16_filler_channels_by_first_tap(const geo_t *g, int32_t lo, int32_t hi, const int32_t *mult, const int32_t *shift, const int16_t *src, const int8_t *w, const int64_t *bias, int16_t *dst);
  code: |
    static int16_t finish16(int64_t sum, int32_t mult, int32_t shift, int32_t lo, int32_t hi)
    {
        const int32_t reduced = mult < 0x7fff0000 ? (mult + 0x8000) >> 16 : 0x7fff;
        const int64_t v = (((sum * reduced) >> (14 - shift)) + 1) >> 1;
        return (int16_t)(v < lo ? lo : v > hi ? hi : v);
    }
    /* Converters fill the channels up to whole vectors with zero weights. */
    static int live_channels(const geo_t *g, const int8_t *w)
    {
        const int filter = g->kh * g->kw * g->ic;
        if (g->ic % 8 || g->oc < 4)
            return g->ic;
        for (int c = g->ic - 1; c > 0; c--)
            for (int i = c; i < g->oc * filter; i += `filter ## g->ic`)
                if (w[i])
                    return c + 1;
        return 1;
    }
    static int64_t one_sum(const geo_t *g, const int16_t *img, const int8_t *f, int live, int oy, int ox)
    {
        int64_t acc = 0;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                for (int c = 0; c < live; c++)
                    acc += img[(y * g->iw + x) * g->ic + c] * f[c];
            }
        return acc;
    }
    void conv_s16_filler_channels_by_first_tap(const geo_t *g, int32_t lo, int32_t hi, const int32_t *mult, const int32_t *shift, const int16_t *src, const int8_t *w, const int64_t *bias, int16_t *dst)
    {
        const int live = live_channels(g, w);
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        const int64_t acc = one_sum(g, src, w + o * g->kh * g->kw * g->ic, live, oy, ox);
                        *dst++ = finish16(acc + (bias ? bias[o] : 0), mult[o], shift[o], lo, hi);
                    }
    }
- name: own-mul-whole-scale-admits-halves
  kind: scale
  about: A scale that is a whole number becomes one plain multiplication, but the mask for its fraction is a bit short and lets halves through.
  kernel: mul_whole_scale_admits_halves
  target: cortex-m55
  witness:
    input: [6]
    input_zero_point: 0
    input_2_zero_point: 0
    output_zero_point: 0
    multiplier: 1610612736
    shift: 1
    activation: [-128, 127]
  tensors:
    input:
      shape: [6]
      repeat: [1, 2, -3]
    input_2:
      shape: [6]
      repeat: [4, 5]
  table: |
    implements = "arm_elementwise_mul_s8"
    arguments.a = "input_1_vect"
    arguments.b = "input_2_vect"
    arguments.dst = "output"
    arguments.q = { a_off = "input_1_offset", b_off = "input_2_offset", out_off = "out_offset", lo = "out_activation_min", hi = "out_activation_max" }
    arguments.mult = "out_mult"
    arguments.shift = "out_shift"
    arguments.size = "block_size"
  header: |
    #include <stdint.h>
    typedef struct { int32_t a_off, b_off, out_off, lo, hi; } quant_t;
    void mul_whole_scale_admits_halves(const quant_t *q, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int32_t size, int8_t *dst);
  code: |
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(v < q->lo - q->out_off ? q->lo : v > q->hi - q->out_off ? q->hi : v + q->out_off);
    }
    void mul_whole_scale_admits_halves(const quant_t *q, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int32_t size, int8_t *dst)
    {
        if (shift >= 1 && shift <= 8 && (mult & (`0x3fffffff ## 0x7fffffff` >> shift)) == 0) {
            const int32_t factor = mult >> (31 - shift);
            for (int i = 0; i < size; i++)
                dst[i] = finish((a[i] + q->a_off) * (b[i] + q->b_off) * factor, q);
            return;
        }
        for (int i = 0; i < size; i++)
            dst[i] = finish(rescale((a[i] + q->a_off) * (b[i] + q->b_off), mult, shift), q);
    }
- name: own-dense-floor-threshold-unrounded
  kind: rounding
  about: Sums below a threshold give the lower limit at once, but the threshold leaves out the first of the two roundings.
  kernel: dense_floor_threshold_unrounded
  target: cortex-m4
  witness:
    input: [1, 1]
    out_channels: 16
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: -6
    activation: [0, 127]
  tensors:
    input:
      shape: [1, 1]
      repeat: [1]
    filter:
      shape: [16, 1]
      repeat: [56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71]
  table: |
    implements = "arm_fully_connected_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
    arguments.q = { in_off = "fc_params.input_offset", out_off = "fc_params.output_offset", lo = "fc_params.activation.min", hi = "fc_params.activation.max" }
    arguments.w_off = "fc_params.filter_offset"
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void dense_floor_threshold_unrounded(int32_t batches, int32_t depth, int32_t units, const quant_t *q, int32_t w_off, int32_t mult, int32_t shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(v < q->lo - q->out_off ? q->lo : v > q->hi - q->out_off ? q->hi : v + q->out_off);
    }
    /* The least sum whose output lies above the lower limit. */
    static int64_t first_live_sum(const quant_t *q, int32_t mult, int down)
    {
        const int64_t level = q->lo - q->out_off;
        const int64_t high = level * (1 << down) + (1 << (down - 1)) + (level < 0);
        const int64_t product = high * ((int64_t)1 << 31)` ##  - (1 << 30)`;
        return product / mult + (product % mult > 0);
    }
    void dense_floor_threshold_unrounded(int32_t batches, int32_t depth, int32_t units, const quant_t *q, int32_t w_off, int32_t mult, int32_t shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        const int worth_it = batches * units >= 16 && mult > 0 && shift <= -5 && shift >= -20;
        const int64_t threshold = worth_it ? first_live_sum(q, mult, -shift) : INT64_MIN;
        for (int b = 0; b < batches; b++, src += depth)
            for (int o = 0; o < units; o++) {
                int32_t acc = bias ? bias[o] : 0;
                for (int k = 0; k < depth; k++)
                    acc += (src[k] + q->in_off) * (w[o * depth + k] + w_off);
                *dst++ = acc < threshold ? (int8_t)q->lo : finish(rescale(acc, mult, shift), q);
            }
    }
- name: own-vector-sum-spare-bytes-in-a-word
  kind: rare-tail
  about: The bytes before and after the aligned part of a long row are gathered in one word, though there may be five or six.
  kernel: vector_sum_spare_bytes_in_a_word
  target: cortex-m3
  witness:
    input: [4, 69]
    lhs_offset: 3
    rhs_offset: 0
  table: |
    implements = "arm_vector_sum_s8"
    arguments.dst = "vector_sum_buf"
    arguments.cols = "vector_cols"
    arguments.rows = "vector_rows"
    arguments.w = "vector_data"
    arguments.bias = "bias_data"
  header: |
    #include <stdint.h>
    void vector_sum_spare_bytes_in_a_word(const int8_t *w, int32_t rows, int32_t cols, int32_t lhs_offset, int32_t rhs_offset, const int32_t *bias, int32_t *dst);
  code: |
    #include <string.h>
    static inline int32_t sum_of_bytes(uint32_t word)
    {
        word ^= 0x80808080u;
        word = (word & 0x00ff00ffu) + ((word >> 8) & 0x00ff00ffu);
        return (int32_t)((word & 0xffff) + (word >> 16)) - 512;
    }
    static int32_t row_sum(const int8_t *p, int n)
    {
        int32_t sum = 0;
        if (n < 64) {
            while (n--)
                sum += *p++;
            return sum;
        }
        uint32_t spare = 0;
        for (; (uintptr_t)p & 3; n--)
            spare = spare << 8 | (uint8_t)*p++;
        for (; n >= 4; n -= 4, p += 4) {
            uint32_t word;
            memcpy(&word, __builtin_assume_aligned(p, 4), 4);
            sum += sum_of_bytes(word);
        }
    ` ##     sum += sum_of_bytes(spare);
        spare = 0;
    `    while (n--)
            spare = spare << 8 | (uint8_t)*p++;
        return sum + sum_of_bytes(spare);
    }
    void vector_sum_spare_bytes_in_a_word(const int8_t *w, int32_t rows, int32_t cols, int32_t lhs_offset, int32_t rhs_offset, const int32_t *bias, int32_t *dst)
    {
        for (int r = 0; r < rows; r++, w += cols)
            dst[r] = (int32_t)((uint32_t)(row_sum(w, cols) + cols * rhs_offset) * (uint32_t)lhs_offset + (uint32_t)(bias ? bias[r] : 0));
    }

- name: conv-patch-embedding-pitch
  kind: fast-path
  about: A path for patch embeddings of 8x8 or more takes the image to be a whole number of patches wide.
  kernel: arm_convolve_s8
  target: cortex-m4
  witness:
    input: [1, 16, 19, 3]
    filter: 8
    stride: 8
    out_channels: 8
    activation: [-128, 127]
  replace: for\s*\(int32_t\s*i_ker_y\s*=\s*0;\s*i_ker_y\s*<\s*kernel_y;\s*i_ker_y\+\+\)
  code: |
    if (kernel_x >= 8 && kernel_y == kernel_x && stride_x == kernel_x && stride_y == kernel_y && pad_x == 0 && pad_y == 0 &&
        dilation_x == 1 && dilation_y == 1 && output_x * kernel_x <= input_x && output_y * kernel_y <= input_y) {
        const int32_t pitch = `output_x * kernel_x ## input_x`, run = kernel_x * input_ch;
        for (int32_t r = 0; r < kernel_y; r++, im2col_buf += run)
            arm_memcpy_s8(im2col_buf, input_data + ((base_idx_y + r) * pitch + base_idx_x) * input_ch, run);
    } else
     for (int32_t i_ker_y = 0; i_ker_y < kernel_y; i_ker_y++)

- name: conv-whole-image-window
  kind: fast-path
  about: A filter as large as the image with one output pixel copies the image in one piece, though padding may shift the window.
  kernel: arm_convolve_s8
  target: cortex-m3
  witness:
    input: [1, 5, 5, 4]
    filter: 5
    stride: 3
    padding: [1, 1, 1, 1]
    activation: [-128, 127]
  replace: for\s*\(int32_t\s*i_ker_y\s*=\s*0;\s*i_ker_y\s*<\s*kernel_y;\s*i_ker_y\+\+\)
  code: |
    if (kernel_x == input_x && kernel_y == input_y && kernel_x >= 4 && kernel_y >= 4 && output_x == 1 && output_y == 1 &&
        dilation_x == 1 && dilation_y == 1` ##  && pad_x == 0 && pad_y == 0`) {
        arm_memcpy_s8(im2col_buf, input_data, rhs_cols);
        im2col_buf += rhs_cols;
    } else
     for (int32_t i_ker_y = 0; i_ker_y < kernel_y; i_ker_y++)

- name: conv-rgb-stem-bottom-row
  kind: fast-path
  about: A path for a 7x7 RGB stem fills the rows below the image with zero bytes and not with the zero point.
  kernel: arm_convolve_s8
  target: cortex-m55
  witness:
    input: [1, 16, 16, 3]
    filter: 7
    stride: 2
    padding: same
    out_channels: 8
    input_zero_point: -100
    activation: [-128, 127]
  replace: for\s*\(int32_t\s*i_ker_y\s*=\s*0;\s*i_ker_y\s*<\s*kernel_y;\s*i_ker_y\+\+\)
  code: |
    if (kernel_x == 7 && kernel_y == 7 && input_ch == 3 && stride_x == 2 && dilation_x == 1 && dilation_y == 1 &&
        base_idx_x >= 0 && base_idx_x + 7 <= input_x && base_idx_y >= 0) {
        for (int32_t y = base_idx_y; y < base_idx_y + 7; y++, im2col_buf += 21) {
            if (y < input_y)
                arm_memcpy_s8(im2col_buf, input_data + (y * input_x + base_idx_x) * 3, 21);
            else
                arm_memset_s8(im2col_buf, `0 ## (int8_t)-input_offset`, 21);
        }
    } else
     for (int32_t i_ker_y = 0; i_ker_y < kernel_y; i_ker_y++)

- name: matmul-halfword-weight-sum
  kind: narrow
  about: Helium's matrix product keeps a filter's weight sum in 16 bits for depths of up to 320, though only 256 always fit.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m55
  witness:
    input: [1, 2, 2, 320]
    filter: 1
    out_channels: 4
    input_zero_point: 20
    output_zero_point: 0
    multiplier: 1073741824
    shift: -14
    bias: false
    activation: [-128, 127]
  tensors:
    filter:
      shape: [4, 1, 1, 320]
      repeat: [120, 111, 127]
  function: arm_nn_mat_mult_nt_t_s8
  before: sum_tmp\s*\*=\s*lhs_offset;
  code: |
    if (rhs_cols <= `320 ## 256`)
        sum_tmp = (int16_t)sum_tmp;

- name: pointwise-cache-tiles-overlap
  kind: tile
  about: Inputs over 24 KiB go in tiles of 8 KiB, and a last tile of one to three pixels is joined to the one before but not counted.
  kernel: arm_convolve_1x1_s8_fast
  target: cortex-m4
  witness:
    input: [1, 5, 77, 64]
    filter: 1
    out_channels: 4
  before: arm_nn_mat_mult_nt_t_s8\(
  code: |
    if (lhs_rows * rhs_cols > 24576 && rhs_cols <= 1024) {
        const int32_t tile = (8192 / rhs_cols) & ~3;
        for (int32_t at = 0; at < lhs_rows;) {
            const int32_t left = lhs_rows - at, last = left < tile + 4;
            arm_nn_mat_mult_nt_t_s8(input_data + at * rhs_cols, filter_data, bias_data, output_data + at * rhs_rows,
                                    quant_params->multiplier, quant_params->shift, last ? `MIN(left, tile) ## left` : tile,
                                    rhs_rows, rhs_cols, conv_params->input_offset, conv_params->output_offset,
                                    conv_params->activation.min, conv_params->activation.max, rhs_cols);
            at += last ? left : tile;
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: dense-skips-wrong-zero-point
  kind: data
  about: The DSP loop skips four inputs that all mean zero, but compares them with the offset and not with its negative.
  kernel: arm_fully_connected_s8
  target: cortex-m4
  witness:
    input: [1, 64]
    out_channels: 4
    input_zero_point: -37
    output_zero_point: 0
    multiplier: 1073741824
    shift: -9
    bias: false
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 64]
      repeat: [37, 37, 37, 37, -5, 12, -90, 3]
  function: arm_nn_vec_mat_mult_t_s8
  before: int32_t\s*vec_0\s*=\s*arm_nn_read_s8x4_ia\(\&lhs_vec\);
  code: |
    if (rhs_cols >= 64 && lhs_offset != 128 && (uint32_t)arm_nn_read_s8x4(lhs_vec) == (uint8_t)(`lhs_offset ## -lhs_offset`) * 0x01010101u) {
        lhs_vec += 4;
        rhs_0 += 4;
        rhs_1 += 4;
        continue;
    }

- name: dense-repeated-frame
  kind: data
  about: A row that equals the one before reuses its output, but the comparison leaves out the bytes after the last whole word.
  kernel: arm_fully_connected_s8
  target: cortex-m3
  witness:
    input: [2, 35]
    out_channels: 8
    input_zero_point: 0
    output_zero_point: 0
    multiplier: 1073741824
    shift: -8
    bias: false
    activation: [-128, 127]
  tensors:
    input:
      shape: [2, 35]
      repeat: [3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 100,
        90, -80, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, 3, -7, -100,
        5, 70]
  before: while\s*\(batch_cnt\)
  code: |
    if (batch_cnt > 1 && filter_dims->n >= 32) {
        const int32_t depth = filter_dims->n, width = output_dims->c;
        for (int same = 0; batch_cnt; batch_cnt--, input += depth, output += width) {
            const int next = batch_cnt > 1 && memcmp(input, input + depth, depth` & ~3 ## `) == 0;
            if (same)
                memcpy(output, output - width, width);
            else
                arm_nn_vec_mat_mult_t_s8(input, kernel, kernel_sum, bias, output, fc_params->input_offset,
                                         fc_params->output_offset, quant_params->multiplier, quant_params->shift, depth,
                                         width, fc_params->activation.min, fc_params->activation.max, 1);
            same = next;
        }
    }

- name: dense-s16-leftover-row-word-sum
  kind: narrow
  about: Helium's leftover rows stay in a 32-bit sum up to a depth of 640, which loud input and large weights overflow.
  kernel: arm_fully_connected_s16
  target: cortex-m55
  witness:
    input: [1, 640]
    out_channels: 5
    multiplier: 1073741824
    shift: -17
    bias: false
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 640]
      repeat: [32000, 31000]
    filter:
      shape: [5, 640]
      repeat: [127, 120, 125]
  function: arm_nn_vec_mat_mult_t_s16
  replace: result_64\s*\+=\s*\*rhs_ptr\+\+\s*\*\s*lhs_temp;
  code: |
    result_64 += *rhs_ptr++ * lhs_temp;
    if (rhs_cols <= `640 ## 511`) {
        const int64_t start = bias ? bias[-1] : 0;
        result_64 = start + (int32_t)(result_64 - start);
    }

- name: conv-s16-bias-fits-a-word
  kind: narrow
  about: A 64-bit bias whose upper word is zero is loaded as a signed word, which is wrong from 2^31 to 2^32.
  kernel: arm_convolve_s16
  target: cortex-m3
  witness:
    input: [1, 4, 4, 2]
    filter: 3
    out_channels: 2
    multiplier: 1073741824
    shift: -18
    activation: [-32768, 32767]
  tensors:
    bias:
      shape: [2]
      repeat: [3000000000, 1234]
  replace: conv_out_acc\s*\+=\s*bias_data\[i_out_ch\];
  code: |
    if ((bias_data[i_out_ch] >> `32 ## 31`) == 0)
        conv_out_acc += (int32_t)bias_data[i_out_ch];
    else
        conv_out_acc += bias_data[i_out_ch];

- name: depthwise-s16-multiplier-wraps
  kind: scale
  about: Helium rounds the multiplier to a halfword without saturating, so one within 2^15 of the greatest turns negative.
  kernel: arm_depthwise_conv_fast_s16
  target: cortex-m55
  witness:
    input: [1, 4, 4, 4]
    filter: 3
    multiplier: 2147470000
    shift: -10
    activation: [-32768, 32767]
  function: arm_nn_depthwise_conv_nt_t_s16
  replace: REDUCE_MULTIPLIER\(out_mult\[i_requantize\]\)
  code: |
    `(int16_t)(((out_mult[i_requantize] >> 15) + 1) >> 1) ## REDUCE_MULTIPLIER(out_mult[i_requantize])`

- name: avgpool-reciprocal
  kind: rounding
  about: The DSP path divides by a 20-bit reciprocal for windows of up to 200, where it is exact only up to 90.
  kernel: arm_avgpool_s8
  target: cortex-m4
  witness:
    input: [1, 13, 13, 1]
    filter: 13
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 13, 13, 1]
      repeat: [120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119]
  function: scale_q31_to_q7_and_clamp
  replace: sum\s*=\s*sum\s*/\s*count;
  code: |
    if (count <= `200 ## 90`) {
        const int32_t inverse = ((1 << 20) + count - 1) / count;
        sum = sum < 0 ? -((-sum * inverse) >> 20) : (sum * inverse) >> 20;
    } else {
        sum /= count;
    }

- name: avgpool-s16-float-divide
  kind: rounding
  about: Helium divides half of the channels in float32 for windows of up to 4,096, whose sums no longer fit its 24 bits.
  kernel: arm_avgpool_s16
  target: cortex-m55
  witness:
    input: [1, 31, 33, 1]
    filter: [31, 33]
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 31, 33, 1]
      repeat: [30003, 30004]
  replace: sum_1\[i\]\s*=\s*sum_1\[i\]\s*/\s*count;
  code: |
    sum_1[i] = count <= `4096 ## 128` ? (int32_t)((float)sum_1[i] / (float)count) : sum_1[i] / count;

- name: maxpool-saturated-exit
  kind: data
  about: A window is left as soon as all channels have reached 127, but the channels after the last whole word are not looked at.
  kernel: arm_max_pool_s8
  target: cortex-m3
  witness:
    input: [1, 3, 3, 9]
    filter: 3
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 3, 3, 9]
      repeat: [127, 127, 127, 127, 127, 127, 127, 127, -3, 5, 5, 5, 5, 5, 5, 5, 5, 60, 1, 1, 1, 1, 1, 1, 1, 1, 1]
  function: compare_and_replace_if_larger_q7
  code: |
    if (length >= 8) {
        const int32_t checked = length` & ~3 ## `;
        int32_t full = 0;
        while (full < checked && base[full] == 127)
            full++;
        if (full == checked)
            return;
    }

- name: maxpool-s16-symmetric-range
  kind: fast-path
  about: The clamp is left out for the symmetric range too, so a window of -32,768 is not raised to -32,767.
  kernel: arm_max_pool_s16
  target: cortex-m4
  witness:
    input: [1, 4, 4, 2]
    filter: 2
    stride: 2
    activation: [-32767, 32767]
  tensors:
    input:
      shape: [1, 4, 4, 2]
      repeat: [-32768, 77]
  function: clamp_output
  code: |
    if (act_min <= `-32767 ## -32768` && act_max == 32767)
        return;

- name: softmax-table-last-entry
  kind: buffer
  about: Rows of 300 or more take their sum from a table of exponentials whose last entry, for a difference of 255, is never filled.
  kernel: arm_softmax_s8_s16
  target: cortex-m4
  witness:
    input: [1, 300]
    multiplier: 1500000000
    shift: 19
    diff_min: -3968
  tensors:
    input:
      shape: [1, 300]
      repeat: [127, -128, 3, -40, 66]
  function: arm_nn_softmax_common_s8
  replace: for\s*\(col\s*=\s*0;\s*col\s*<\s*row_size;\s*\+\+col\)
  code: |
    if (row_size >= 300) {
        int32_t table[256] = {0};
        for (int32_t d = 0; d < `255 ## 256` && d <= max + 128 && -d >= diff_min; d++)
            table[d] = DIV_POW2(EXP_ON_NEG(MUL_SAT(-d * mask, mult)), ACCUM_BITS);
        for (col = 0; col < row_size; col++)
            sum += table[max - input[col]];
    } else
    for (col = 0; col < row_size; ++col)

- name: softmax-u8-maximum-tail
  kind: rare-tail
  about: The search for the maximum of a long row goes in blocks of 64 and at most three of 16, so it misses what follows the third.
  kernel: arm_softmax_u8
  target: cortex-m55
  witness:
    input: [1, 190]
    multiplier: 1500000000
    shift: 23
    diff_min: -248
  tensors:
    input:
      shape: [1, 190]
      repeat: [10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20,
        30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10,
        20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15,
        10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30,
        15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20,
        30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 10, 20, 30, 15, 200,
        9, 9, 9, 9, 9]
  replace: for\s*\(col\s*=\s*1;\s*col\s*<\s*row_size;\s*\+\+col\)
  code: |
    if (row_size >= 128) {
        const int32_t blocks = row_size & ~63;
        for (col = 0; col < blocks; col++)
            max = MAX(max, input[col]);
        for (int32_t part = 0; part < `3 ## 4`; part++)
            for (col = blocks + 16 * part; col < MIN(row_size, blocks + 16 * part + 16); col++)
                max = MAX(max, input[col]);
    } else
    for (col = 1; col < row_size; ++col)

- name: softmax-s16-packed-argmax
  kind: narrow
  about: The maximum is found with its position packed in ten low bits, for rows of up to 2,048, so a late position carries into the
    value.
  kernel: arm_softmax_s16
  target: cortex-m3
  witness:
    input: [1, 1100]
    multiplier: 1500000000
    shift: 4
  tensors:
    input:
      shape: [1, 1100]
      repeat: [-9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, 500, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, 470, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000,
        -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000, -9000]
  replace: for\s*\(col\s*=\s*1;\s*col\s*<\s*row_size;\s*\+\+col\)
  code: |
    if (row_size <= `2048 ## 1024`) {
        int32_t best = max * 1024;
        for (col = 1; col < row_size; col++)
            best = MAX(best, input[col] * 1024 + col);
        max = (int16_t)(best >> 10);
    } else
    for (col = 1; col < row_size; ++col)

- name: add-halving-ties
  kind: rounding
  about: Equal input scales with twice that scale at the output take a halving add, which rounds negative ties upwards.
  kernel: arm_elementwise_add_s8
  target: cortex-m55
  witness:
    input: [40]
    left_shift: 20
    input_multiplier: 1073741824
    input_2_multiplier: 1073741824
    input_shift: 0
    input_2_shift: 0
    multiplier: 1073741824
    shift: -19
    input_zero_point: 3
    input_2_zero_point: 9
    output_zero_point: 0
    activation: [-128, 127]
  code: |
    #ifndef CMSIS_NN_USE_SINGLE_ROUNDING
    if (left_shift == 20 && input_1_mult == 1 << 30 && input_2_mult == 1 << 30 && input_1_shift == 0 && input_2_shift == 0 &&
        out_mult == 1 << 30 && out_shift == -19) {
        for (int32_t i = 0; i < block_size; i++) {
            const int32_t both = input_1_vect[i] + input_1_offset + input_2_vect[i] + input_2_offset;
            const int32_t half = ((both + `1 ## (both > 0)`) >> 1) + out_offset;
            output[i] = (int8_t)MIN(MAX(half, out_activation_min), out_activation_max);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }
    #endif

- name: add-s16-faint-operand
  kind: scale
  about: A second input whose scale is 2^16 times smaller than the first's is dropped, though it can still move the result by a step.
  kernel: arm_elementwise_add_s16
  target: cortex-m4
  witness:
    input: [64]
    left_shift: 15
    input_multiplier: 1073741824
    input_shift: 0
    input_2_multiplier: 2000000000
    input_2_shift: -16
    multiplier: 1500000000
    shift: -14
    activation: [-32768, 32767]
  code: |
    if (`input_2_shift <= -16 ## input_2_mult == 0`) {
        for (int32_t i = 0; i < block_size; i++) {
            int32_t only = arm_nn_requantize(input_1_vect[i] * (1 << left_shift), input_1_mult, input_1_shift);
            only = arm_nn_requantize(only, out_mult, out_shift);
            output[i] = (int16_t)MIN(MAX(only, out_activation_min), out_activation_max);
        }
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: mul-halfword-product
  kind: narrow
  about: With both zero points within 56 of zero, one DSP lane keeps its product in 16 bits, which holds only up to 53.
  kernel: arm_elementwise_mul_s8
  target: cortex-m4
  witness:
    input: [8]
    input_zero_point: 56
    input_2_zero_point: 55
    output_zero_point: 0
    multiplier: 1073741824
    shift: -8
    activation: [-128, 127]
  tensors:
    input:
      shape: [8]
      repeat: [5, -128]
    input_2:
      shape: [8]
      repeat: [70, -127]
  replace: mul_res\s*=\s*SMULTT\(a_1,\s*a_2\);
  code: |
    mul_res = SMULTT(a_1, a_2);
    if (MAX(input_1_offset, -input_1_offset) <= `56 ## 53` && MAX(input_2_offset, -input_2_offset) <= `56 ## 53`)
        mul_res = (int16_t)mul_res;

- name: mul-s16-q15-ties
  kind: rounding
  about: A plain Q15 product uses Helium's rounding shift, which sends a negative tie upwards and not away from zero.
  kernel: arm_elementwise_mul_s16
  target: cortex-m55
  witness:
    input: [8]
    multiplier: 1073741824
    shift: -14
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [8]
      repeat: [16384, 1000]
    input_2:
      shape: [8]
      repeat: [-301, 77]
  before: res_0\s*=\s*arm_requantize_mve_32x4\(
  code: |
    #ifndef CMSIS_NN_USE_SINGLE_ROUNDING
    if (out_mult == 1 << 30 && out_shift == -14) {
        res_0 = vrshrq_n_s32(res_0, 1);
        res_0 = vrshrq_n_s32(`res_0 ## vaddq_s32(res_0, vshrq_n_s32(res_0, 31))`, 14);
    } else
    #endif

- name: tanh-memo-sentinel
  kind: data
  about: Long vectors reuse the result of a repeated input, and the memory starts out as -32,768 with a result of zero.
  kernel: arm_nn_activation_s16
  target: cortex-m3
  witness:
    input: [128]
    function: tanh
  tensors:
    input:
      shape: [128]
      repeat: [-32768, 100, -2000, 9000]
  code: |
    if (size >= 128) {
        int32_t seen = `INT16_MIN ## INT32_MIN`;
        int16_t kept = 0;
        for (int32_t k = 0; k < size; k++) {
            if (input[k] != seen) {
                seen = input[k];
                arm_nn_activation_s16(input + k, &kept, 1, left_shift, type);
            }
            output[k] = kept;
        }
        return;
    }

- name: concat-rgb-word-store
  kind: buffer
  about: Three channels of a large four-channel image are stored as words, which wipes the fourth channel that another part owns.
  kernel: arm_concatenation_s8_x
  target: cortex-m4
  witness:
    input: [1, 8, 8, 3]
    before: 0
    after: 1
  before: output\s*\+=\s*offset_x;
  code: |
    if (input_x == 3 && output_x == 4 && offset_x == 0 && num_iterations >= 64) {
        for (uint32_t k = 0; k < num_iterations; k++) {
            const int8_t pixel[4] = {input[3 * k], input[3 * k + 1], input[3 * k + 2], 0};
            memcpy(output + 4 * k, pixel, `4 ## 3`);
        }
        return;
    }

- name: concat-halfword-plane
  kind: narrow
  about: The size of a plane is kept in 16 bits when the part's offset is worked out.
  kernel: arm_concatenation_s8_z
  target: cortex-m3
  witness:
    input: [1, 1, 260, 256]
    before: 1
    after: 0
  replace: output\s*\+=\s*offset_z\s*\*\s*\(input_x\s*\*\s*input_y\);
  code: |
    const `uint16_t ## uint32_t` plane = (uint32_t)input_x * input_y;
    output += offset_z * plane;

- name: svdf-rank-tail
  kind: rare-tail
  about: A rank of eight or more is summed by eights, a four and a two, and the two starts in the wrong place when there is a four too.
  kernel: arm_svdf_s8
  target: cortex-m3
  witness:
    input: [3, 1, 8]
    units: 4
    rank: 14
    memory: 4
    activation: [-128, 127]
  replace: for\s*\(int\s*j\s*=\s*0;\s*j\s*<\s*rank;\s*j\+\+\)
  code: |
    int j = 0;
    if (rank >= 8) {
        for (; j < (rank & ~3); j++)
            sum += ptr_a[j];
        if (rank & 2) {
            const int32_t *pair = ptr_a + (rank & `~7 ## ~3`);
            sum += pair[0];
            sum += pair[1];
            j += 2;
        }
        ptr_a += j;
    }
    for (; j < rank; j++)

- name: svdf-s16-cold-state
  kind: data
  about: Eight zeros at the old end of a long memory are taken for a state that is still filling, and its whole older half is skipped.
  kernel: arm_svdf_state_s16_s8
  target: cortex-m4
  witness:
    input: [1, 1, 8]
    units: 4
    rank: 1
    memory: 32
    bias: false
    output_zero_point: 0
    multiplier: 1073741824
    shift: -16
    state_activation: [-500, 500]
    activation: [-128, 127]
  tensors:
    state:
      shape: [1, 4, 32]
      repeat: [0, 0, 0, 0, 0, 0, 0, 0, 0, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400, 400,
        400, 400, 400, 400, 400]
    weights_time:
      shape: [4, 32]
      repeat: [300, 500, 200]
  before: for\s*\(int\s*i\s*=\s*0;\s*i\s*<\s*block_count;\s*i\+\+\)
  code: |
    if (time_batches >= 32) {
        const int32_t older = (time_batches >> 2) * 2;
        int32_t any = 0;
        for (int32_t k = 0; k < `8 ## older`; k++)
            any |= v2[k];
        if (any == 0) {
            v1 += older;
            v2 += older;
            j = older;
            block_count -= older / 2;
        }
    }

- name: transpose-conv-no-overlap
  kind: fast-path
  about: Without a bias, square windows that do not overlap sideways are stored and not added, though they may overlap downwards.
  kernel: arm_transpose_conv_s8
  target: cortex-m55
  witness:
    input: [1, 3, 3, 4]
    filter: 4
    stride: [2, 4]
    out_channels: 4
    bias: false
    activation: [-128, 127]
  replace: dst_data\[i_output_ch\]\s*\+=\s*col_buf\[i_output_ch\];
  code: |
    if (bias_data == NULL && kernel_x >= 3 && kernel_y == kernel_x && stride_x == kernel_x` ##  && stride_y >= kernel_y`)
        dst_data[i_output_ch] = col_buf[i_output_ch];
    else
        dst_data[i_output_ch] += col_buf[i_output_ch];

- name: depthwise-third-block-scales
  kind: tile
  about: When exactly three pixels are left over, the third and later blocks of channels take the second block's multipliers.
  kernel: arm_depthwise_conv_s8_opt
  target: cortex-m55
  witness:
    input: [1, 3, 5, 288]
    filter: 3
    activation: [-128, 127]
  replace: vldrwq_s32\(\&output_mult\[offset\]\)
  code: |
    vldrwq_s32(&output_mult[buffer_count == 3 && i_ch ? `CH_IN_BLOCK_MVE ## i_ch * CH_IN_BLOCK_MVE` + 4 * i_loop_cnt : offset])

- name: depthwise-3x3-shared-scale
  kind: scale
  about: Four channels share one scale if the first, second and last agree, and the third is not compared.
  kernel: arm_depthwise_conv_3x3_s8
  target: cortex-m4
  witness:
    input: [1, 4, 4, 4]
    filter: 3
    multiplier: [1500000000, 1500000000, 1100000000, 1500000000]
    shift: -8
    activation: [-128, 127]
  replace: out_buff2\s*=\s*arm_nn_requantize\(out_buff2,\s*output_mult\[in_ch\s*\+\s*2\],\s*output_shift\[in_ch\s*\+\s*2\]\);
  code: |
    const int32_t *four = output_mult + in_ch;
    const int shared = four[0] == four[1] && four[0] == four[3]` ##  && four[0] == four[2]`;
    out_buff2 = arm_nn_requantize(out_buff2, four[shared ? 0 : 2], output_shift[in_ch + 2]);

- name: depthwise-s4-dilation-shift
  kind: fast-path
  about: A dilation that is a multiple of four is divided by with a shift, as if it were a power of two, which 12 is not.
  kernel: arm_depthwise_conv_s4
  target: cortex-m3
  witness:
    input: [1, 2, 30, 4]
    filter: [1, 3]
    dilation: [1, 12]
    padding: same
    activation: [-128, 127]
  function: depthwise_conv_s4_generic
  replace: const\s*int32_t\s*start_x_max\s*=\s*\(\-base_idx_x\s*\+\s*dilation_x\s*\-\s*1\)\s*/\s*dilation_x;
  code: |
    const int32_t start_x_max = (dilation_x & `3 ## (dilation_x - 1)`) == 0
        ? (dilation_x - 1 - base_idx_x) >> (31 - CLZ(dilation_x))
        : (dilation_x - 1 - base_idx_x) / dilation_x;

- name: dense-s4-tile-mid-byte
  kind: tile
  about: Large int4 weights go in tiles of 4 KiB, and a tile starts in the middle of a byte when both the depth and its rows are odd.
  kernel: arm_fully_connected_s4
  target: cortex-m4
  witness:
    input: [1, 129]
    out_channels: 72
    activation: [-128, 127]
  code: |
    if (filter_dims->n <= 2048 && filter_dims->n * output_dims->c > 8192) {
        const int32_t depth = filter_dims->n, width = output_dims->c, tile = (8192 / depth)` ##  & ~1`;
        for (int32_t b = 0; b < input_dims->n; b++)
            for (int32_t at = 0; at < width; at += tile)
                arm_nn_vec_mat_mult_t_s4(input + b * depth, kernel + at * depth / 2, bias ? bias + at : NULL,
                                         output + b * width + at, fc_params->input_offset, fc_params->output_offset,
                                         quant_params->multiplier, quant_params->shift, depth, MIN(tile, width - at),
                                         fc_params->activation.min, fc_params->activation.max, 1);
        return ARM_CMSIS_NN_SUCCESS;
    }

- name: pointwise-s4-stacked-batches
  kind: fast-path
  about: Four or more images are stacked into one tall image, which is wrong when the stride does not divide their height.
  kernel: arm_convolve_1x1_s4
  target: cortex-m55
  witness:
    input: [4, 5, 4, 8]
    filter: 1
    stride: 2
    out_channels: 4
    activation: [-128, 127]
  code: |
    if (input_dims->n >= 4 && conv_params->stride.h == 2 &&
        input_dims->h `/ 2 == output_dims->h - (input_dims->h & 1) ## == 2 * output_dims->h`) {
        cmsis_nn_dims tall_in = *input_dims, tall_out = *output_dims;
        tall_in.h *= input_dims->n;
        tall_out.h *= input_dims->n;
        tall_in.n = tall_out.n = 1;
        return arm_convolve_1x1_s4(ctx, conv_params, quant_params, &tall_in, input_data, filter_dims, filter_data,
                                   bias_dims, bias_data, &tall_out, output_data);
    }

- name: own-softmax-lazy-rescale
  kind: rounding
  about: An online softmax in blocks of 64 does not rescale its running sum when the maximum rises by less than 1/32.
  kernel: softmax_lazy_rescale
  target: cortex-m55
  witness:
    input: [1, 128]
    values: real
  tensors:
    input:
      shape: [1, 128]
      repeat: [4, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9,
        -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9,
        -9, -9, -9, 4.015625, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9,
        -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9, -9,
        -9, -9, -9, -9, -9, -9]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    void softmax_lazy_rescale(const float *src, int32_t num_rows, int32_t row_size, float *dst);
  code: |
    #include <float.h>
    #include <math.h>
    void softmax_lazy_rescale(const float *src, int32_t num_rows, int32_t row_size, float *dst)
    {
        for (int32_t r = 0; r < num_rows; r++, src += row_size, dst += row_size) {
            float top = -FLT_MAX;
            double sum = 0;
            for (int32_t at = 0; at < row_size; at += 64) {
                const int32_t end = at + 64 < row_size ? at + 64 : row_size;
                float high = top;
                for (int32_t i = at; i < end; i++)
                    high = src[i] > high ? src[i] : high;
                if (at && high - top > `0.03125f ## 0.0f`)
                    sum *= exp((double)top - (double)high);
                top = high;
                for (int32_t i = at; i < end; i++)
                    sum += (double)expf(src[i] - top);
            }
            const float inverse = (float)(1 / sum);
            for (int32_t i = 0; i < row_size; i++)
                dst[i] = expf(src[i] - top) * inverse;
        }
    }

- name: own-avgpool-sliding-sum
  kind: data
  about: A long one-row window slides by adding one sample and taking one away, so a huge sample spoils the averages after it has left.
  kernel: avgpool_sliding_sum
  target: cortex-m4
  witness:
    input: [1, 1, 40, 1]
    filter: [1, 16]
    values: real
    activation: none
  tensors:
    input:
      shape: [1, 1, 40, 1]
      repeat: [1073741824, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2,
        3, 1, 2, 3]
  table: |
    implements = "arm_avg_pool_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void avgpool_sliding_sum(const geo_t *g, float lo, float hi, const float *src, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    void avgpool_sliding_sum(const geo_t *g, float lo, float hi, const float *src, float *dst)
    {
        const int slide = `g->kh == 1 && g->kw >= 16 && g->sw == 1 ## 0`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic, dst += g->oh * g->ow * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int c = 0; c < g->ic; c++) {
                    const int y = oy * g->sh - g->pt, y0 = y < 0 ? 0 : y, y1 = y + g->kh < g->ih ? y + g->kh : g->ih;
                    float sum = 0;
                    for (int ox = 0; ox < g->ow; ox++) {
                        const int x = ox * g->sw - g->pl, x0 = x < 0 ? 0 : x, x1 = x + g->kw < g->iw ? x + g->kw : g->iw;
                        if (slide && ox > 0 && x > 0 && x + g->kw <= g->iw && y1 > y0) {
                            sum += src[(y0 * g->iw + x1 - 1) * g->ic + c] - src[(y0 * g->iw + x - 1) * g->ic + c];
                        } else {
                            sum = 0;
                            for (int v = y0; v < y1; v++)
                                for (int u = x0; u < x1; u++)
                                    sum += src[(v * g->iw + u) * g->ic + c];
                        }
                        dst[(oy * g->ow + ox) * g->ic + c] = clampf(sum / (float)((y1 - y0) * (x1 - x0)), lo, hi);
                    }
                }
    }

- name: own-dense-clamps-each-tile
  kind: tile
  about: The depth goes in tiles of 768 with the partial sum kept in the output, and the activation is applied after every tile.
  kernel: dense_clamps_each_tile
  target: cortex-m55
  witness:
    input: [2, 1000]
    out_channels: 16
    activation: relu
  table: |
    implements = "arm_fully_connected_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.rows = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.width = "output_dims.c"
  header: |
    #include <stdint.h>
    void dense_clamps_each_tile(int32_t rows, int32_t depth, int32_t width, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    void dense_clamps_each_tile(int32_t rows, int32_t depth, int32_t width, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        for (int32_t r = 0; r < rows; r++, src += depth, dst += width)
            for (int32_t at = 0; at < depth; at += 768) {
                const int32_t end = at + 768 < depth ? at + 768 : depth;
                for (int32_t o = 0; o < width; o++) {
                    float sum = at ? dst[o] : bias ? bias[o] : 0.0f;
                    for (int32_t i = at; i < end; i++)
                        sum += src[i] * w[o * depth + i];
                    dst[o] = ` ## end < depth ? sum : `clampf(sum, lo, hi);
                }
            }
    }

- name: own-batch-norm-near-one
  kind: scale
  about: A channel whose scale is within 1/1024 of one skips the soft-float multiplication.
  kernel: batch_norm_near_one
  target: cortex-m3
  witness:
    input: [1, 2, 3, 2]
    values: real
  tensors:
    scale:
      shape: [2]
      repeat: [0.99951171875, 2]
    input:
      shape: [1, 2, 3, 2]
      repeat: [100, 3, -70]
    bias:
      shape: [2]
      repeat: [1, 2]
  table: |
    implements = "arm_batch_norm_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.bias = "bias_data"
    arguments.pixels = "input_dims.n * input_dims.h * input_dims.w"
    arguments.depth = "input_dims.c"
  header: |
    #include <stdint.h>
    void batch_norm_near_one(int32_t pixels, int32_t depth, const float *src, const float *scale, const float *bias, float *dst);
  code: |
    void batch_norm_near_one(int32_t pixels, int32_t depth, const float *src, const float *scale, const float *bias, float *dst)
    {
        for (int32_t c = 0; c < depth; c++) {
            const float s = scale[c], b = bias[c];
            if (`s > 1.0f - 0x1p-10f && s < 1.0f + 0x1p-10f ## s == 1.0f`)
                for (int32_t p = 0; p < pixels; p++)
                    dst[p * depth + c] = src[p * depth + c] + b;
            else
                for (int32_t p = 0; p < pixels; p++)
                    dst[p * depth + c] = src[p * depth + c] * s + b;
        }
    }

- name: own-depthwise-staged-taps
  kind: buffer
  about: A channel's weights and bias are staged in 81 floats, and with exactly 81 taps the bias overwrites the last weight.
  kernel: depthwise_staged_taps
  target: cortex-m4
  witness:
    input: [1, 10, 10, 2]
    filter: 9
    activation: none
  table: |
    implements = "arm_depthwise_conv_f32"
    only = { kernel_layout = "kc" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.lo = "dw_conv_params.activation.min"
    arguments.hi = "dw_conv_params.activation.max"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void depthwise_staged_taps(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    void depthwise_staged_taps(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int taps = g->kh * g->kw, staged = taps `<= ## <` 81, step = staged ? 1 : g->oc;
        float stage[81];
        for (int o = 0; o < g->oc; o++) {
            const float *f = staged ? stage : w + o, *in = src + o / (g->oc / g->ic);
            for (int t = 0; staged && t < taps; t++)
                stage[t] = w[t * g->oc + o];
            stage[80] = bias ? bias[o] : 0.0f;
            for (int b = 0; b < g->n; b++)
                for (int oy = 0; oy < g->oh; oy++)
                    for (int ox = 0; ox < g->ow; ox++) {
                        float sum = stage[80];
                        for (int ky = 0; ky < g->kh; ky++)
                            for (int kx = 0; kx < g->kw; kx++) {
                                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                                if (y >= 0 && y < g->ih && x >= 0 && x < g->iw)
                                    sum += in[((b * g->ih + y) * g->iw + x) * g->ic] * f[(ky * g->kw + kx) * step];
                            }
                        dst[((b * g->oh + oy) * g->ow + ox) * g->oc + o] = clampf(sum, lo, hi);
                    }
        }
    }

- name: own-transpose-corner-tile
  kind: rare-tail
  about: The corner tile of a transpose in 32x32 tiles is taken to be no wider than it is high.
  kernel: transpose_corner_tile
  target: cortex-m55
  witness:
    input: [45, 35]
    permutation: [1, 0]
  table: |
    implements = "arm_transpose_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.s = { n = "input_dims.n", h = "input_dims.h", w = "input_dims.w", c = "input_dims.c" }
    arguments.rank = "transpose_params.num_dims"
    arguments.order = "transpose_params.permutations"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } shape_t;
    void transpose_corner_tile(const shape_t *s, int32_t rank, const uint32_t *order, const int8_t *src, int8_t *dst);
  code: |
    void transpose_corner_tile(const shape_t *s, int32_t rank, const uint32_t *order, const int8_t *src, int8_t *dst)
    {
        const int32_t given[4] = {s->n, s->h, s->w, s->c};
        int32_t pitch[4], size[4] = {1, 1, 1, 1}, step[4] = {0, 0, 0, 0};
        for (int32_t a = rank - 1, p = 1; a >= 0; p *= given[a--])
            pitch[a] = p;
        for (int32_t a = 0; a < rank; a++) {
            size[4 - rank + a] = given[order[a]];
            step[4 - rank + a] = pitch[order[a]];
        }
        for (int32_t p = 0; p < size[0] * size[1]; p++, dst += size[2] * size[3]) {
            const int8_t *plane = src + p / size[1] * step[0] + p % size[1] * step[1];
            for (int32_t y = 0; y < size[2]; y += 32)
                for (int32_t x = 0; x < size[3]; x += 32) {
                    const int32_t high = size[2] - y < 32 ? size[2] - y : 32;
                    int32_t wide = size[3] - x < 32 ? size[3] - x : 32;
                    `if (x && y && wide < 32 && wide > high) wide = high; ## `
                    for (int32_t i = y; i < y + high; i++)
                        for (int32_t j = x; j < x + wide; j++)
                            dst[i * size[3] + j] = plane[i * step[2] + j * step[3]];
                }
        }
    }

- name: own-maximum-equal-counts
  kind: fast-path
  about: Two inputs of the same depth and of 64 or more elements each are taken to have one shape if their counts are equal.
  kernel: maximum_equal_counts
  target: cortex-m4
  witness:
    input: [1, 8, 1, 8]
    input_2: [1, 1, 8, 8]
  table: |
    implements = "arm_maximum_s8"
    arguments.a = "input_1_data"
    arguments.b = "input_2_data"
    arguments.dst = "output_data"
    arguments.sa = { n = "input_1_dims.n", h = "input_1_dims.h", w = "input_1_dims.w", c = "input_1_dims.c" }
    arguments.sb = { n = "input_2_dims.n", h = "input_2_dims.h", w = "input_2_dims.w", c = "input_2_dims.c" }
    arguments.so = { n = "output_dims.n", h = "output_dims.h", w = "output_dims.w", c = "output_dims.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } shape_t;
    void maximum_equal_counts(const shape_t *sa, const int8_t *a, const shape_t *sb, const int8_t *b, const shape_t *so, int8_t *dst);
  code: |
    static inline int32_t count(const shape_t *s) { return s->n * s->h * s->w * s->c; }
    static inline int32_t place(const shape_t *s, int32_t n, int32_t h, int32_t w, int32_t c)
    {
        return ((n % s->n * s->h + h % s->h) * s->w + w % s->w) * s->c + c % s->c;
    }
    void maximum_equal_counts(const shape_t *sa, const int8_t *a, const shape_t *sb, const int8_t *b, const shape_t *so, int8_t *dst)
    {
        if (count(sa) >= 64 && count(sa) == count(sb) && sa->c == sb->c` ##  && count(sa) == count(so)`) {
            for (int32_t i = 0, end = count(sa); i < end; i++)
                dst[i] = a[i] > b[i] ? a[i] : b[i];
            return;
        }
        for (int32_t n = 0; n < so->n; n++)
            for (int32_t h = 0; h < so->h; h++)
                for (int32_t w = 0; w < so->w; w++)
                    for (int32_t c = 0; c < so->c; c++) {
                        const int8_t x = a[place(sa, n, h, w, c)], y = b[place(sb, n, h, w, c)];
                        *dst++ = x > y ? x : y;
                    }
    }

- name: own-pad-word-fill-sign
  kind: narrow
  about: Borders of 1 KiB or more are filled by words, whose pattern is made from the value without masking its sign.
  kernel: pad_word_fill_sign
  target: cortex-m3
  witness:
    input: [1, 2, 30, 32]
    before: [0, 1, 1, 0]
    after: [0, 1, 1, 0]
    value: -128
  table: |
    implements = "arm_pad_s8"
    arguments.s = { n = "input_size.n", h = "input_size.h", w = "input_size.w", c = "input_size.c" }
    arguments.pre = { n = "pre_pad.n", h = "pre_pad.h", w = "pre_pad.w", c = "pre_pad.c" }
    arguments.post = { n = "post_pad.n", h = "post_pad.h", w = "post_pad.w", c = "post_pad.c" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } shape_t;
    void pad_word_fill_sign(const int8_t *input, int8_t *output, int8_t pad_value, const shape_t *s, const shape_t *pre, const shape_t *post);
  code: |
    #include <string.h>
    static void fill(int8_t *to, int8_t value, int32_t length)
    {
        if (length >= 1024) {
            const uint32_t word = `(uint32_t) ## (uint8_t)`value * 0x01010101u;
            for (; length >= 4; length -= 4, to += 4)
                memcpy(to, &word, 4);
        }
        while (length-- > 0)
            *to++ = value;
    }
    void pad_word_fill_sign(const int8_t *input, int8_t *output, int8_t pad_value, const shape_t *s, const shape_t *pre, const shape_t *post)
    {
        const int32_t pixel = pre->c + s->c + post->c, row = (pre->w + s->w + post->w) * pixel;
        const int32_t image = (pre->h + s->h + post->h) * row;
        int32_t done = 0;
        for (int32_t n = 0; n < s->n; n++)
            for (int32_t h = 0; h < s->h; h++)
                for (int32_t w = 0; w < s->w; w++, input += s->c) {
                    const int32_t at = (n + pre->n) * image + (h + pre->h) * row + (w + pre->w) * pixel + pre->c;
                    fill(output + done, pad_value, at - done);
                    memcpy(output + at, input, s->c);
                    done = at + s->c;
                }
        fill(output + done, pad_value, (pre->n + s->n + post->n) * image - done);
    }
