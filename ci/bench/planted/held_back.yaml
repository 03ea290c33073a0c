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
