# For each defect that a model can meet: how to know an affected call, and where to send it. All of it is C, with the
# helpers of templates/workaround/. `s` is the layer's shape, and $ARGUMENTS is all that the function was given.
#
#   when:    by the id of a defect, what is true of the calls that it spoils; empty if that depends on the data
#   where:   what must be true besides, such as that the library would not refuse the call
#   instead: by the library's function, what is done with such a call
#   before:  the first revision of the header in which these functions are free of the defects
#
# Of several routes for one function, the first that suits a call is taken.
routes:
  # Convolutions
  - when: {conv-groups-ignored: groups(&s) > 1}
    instead:
      arm_convolve_wrapper_s4: &plain_s4 return plain_layer(&s, CONVOLUTION, TENSORS(INT4));
      arm_convolve_wrapper_s16: &plain_s16 return plain_layer(&s, CONVOLUTION, TENSORS_S16);

  - when: {conv-16-bit-sizes: outgrows_uint16(&s)}
    instead:
      arm_convolve_s8: &plain_s8 return plain_layer(&s, CONVOLUTION, TENSORS(INT8));
      arm_convolve_s4: *plain_s4
      arm_convolve_even_s4: *plain_s4
      arm_convolve_1_x_n_s4: *plain_s4

  - when: {conv-16-bit-sizes: outgrows_uint16(&s)}
    before: [13]
    instead: {arm_convolve_1_x_n_s8: *plain_s8}

  - when: {conv-16-bit-term-count: term_count(&s) > 65535}
    instead: {arm_convolve_s8: *plain_s8, arm_convolve_s16: *plain_s16}

  - when: {conv-s16-16-bit-term-count: term_count(&s) > 66047}
    instead: {arm_convolve_s16: *plain_s16}

  - where: is_row(&s)
    when: &row_defects
      conv-1xn-vertical-padding: is_padded(s.h)
      conv-1xn-uneven-padding: ends_unevenly(s.w)
      conv-1xn-overlapping-borders: borders_overlap(s.w)
      conv-1xn-window-outside-row: leaves_input(s.w)
      conv-1xn-strided-last-window: strides_past_end(s.w)
    instead:
      arm_convolve_1_x_n_s8: &general return general_convolution($ARGUMENTS);
      arm_convolve_1_x_n_s8_get_buffer_size: &general_scratch
        return arm_convolve_s8_get_buffer_size(input_dims, filter_dims);

  - where: is_row(&s) && !is_pointwise(&s)
    when: *row_defects
    instead: {arm_convolve_wrapper_s8_get_buffer_size: *general_scratch}

  - when: {conv-s4-row-no-scratch: is_row(&s) && !is_pointwise(&s)}
    instead: {arm_convolve_wrapper_s8_get_buffer_size: *general_scratch}

  - where: groups(&s) > 1
    when:
      conv-groups-pointwise-no-scratch: is_pointwise(&s)
      conv-groups-row-scratch-too-small: is_row(&s)
    instead: {arm_convolve_wrapper_s8: *general, arm_convolve_wrapper_s8_get_buffer_size: *general_scratch}

  - where: groups(&s) > 1
    when: {conv-groups-null-bias: "!bias", conv-groups-null-bias-unguarded: "!bias"}
    instead: {arm_convolve_s8: *plain_s8}

  - where: is_row(&s)
    when:
      conv-1xn-s4-vertical-padding: is_padded(s.h)
      conv-1xn-s4-uneven-padding: ends_unevenly(s.w)
      conv-1xn-s4-overlapping-borders: borders_overlap(s.w)
      conv-1xn-s4-odd-channels: s.in_channels % 2 && (s.w.pad || overhang(s.w))
      requantise-once-rounds-twice: ""
    instead: {arm_convolve_1_x_n_s4: *plain_s4}

  - when: {requantise-once-rounds-twice: is_pointwise(&s)}
    instead: {arm_convolve_1x1_s4: *plain_s4}
  - when: {requantise-once-rounds-twice: is_pointwise(&s) && s.h.stride * s.w.stride == 1}
    instead: {arm_convolve_1x1_s4_fast: *plain_s4}
  - when: {requantise-once-rounds-twice: term_count(&s) % 2 == 0}
    instead: {arm_convolve_even_s4: *plain_s4}
  - when: {requantise-once-rounds-twice: ""}
    instead: {arm_convolve_s4: *plain_s4}

  - when:
      requantise-wide-top-bit: may_scale_too_far(TENSORS_S16, term_count(&s), s.out_channels)
    instead: {arm_convolve_s16: *plain_s16, arm_convolve_fast_s16: *plain_s16}

  - when: {conv-s16-no-bias-rounding: "!bias"}
    instead: {arm_convolve_fast_s16: return arm_convolve_s16($ARGUMENTS);}

  - when: {conv-s16-deep-odd-filter: term_count(&s) > 512 && term_count(&s) % 4 && s.out_channels % 2}
    instead: {arm_convolve_s16: *plain_s16}

  - when: {conv-s16-last-pixel-overflows: term_count(&s) >= 512 && s.h.out * s.w.out % 2}
    instead:
      arm_convolve_s16: |-
        __real_arm_convolve_s16($ARGUMENTS);
        return plain_pixels(&s, CONVOLUTION, TENSORS_S16, s.h.out * s.w.out - 1);

  # Depthwise convolutions
  - when: &long_depthwise
      depthwise-16-bit-position: starts_past_int16(s.h) || starts_past_int16(s.w)
      depthwise-16-bit-sizes: outgrows_uint16(&s) || s.batch > 65535
    instead:
      arm_depthwise_conv_s8: &plain_depthwise_s8 return plain_layer(&s, DEPTHWISE, TENSORS(INT8));
      arm_depthwise_conv_s4: &plain_depthwise_s4 return plain_layer(&s, DEPTHWISE, TENSORS(INT4));
      arm_depthwise_conv_s4_opt: *plain_depthwise_s4
      arm_depthwise_conv_s16: &plain_depthwise_s16 return plain_layer(&s, DEPTHWISE, TENSORS(INT16));
      arm_depthwise_conv_fast_s16: *plain_depthwise_s16

  - where: "!USES_HELIUM"
    when: *long_depthwise
    instead: {arm_depthwise_conv_s8_opt: *plain_depthwise_s8}

  - where: s.in_channels == s.out_channels
    when:
      depthwise-padding-overruns-scratch: leaves_input(s.h)
      depthwise-null-bias-block: "!bias && s.out_channels > 124"
    instead: {arm_depthwise_conv_s8_opt: &general_depthwise return arm_depthwise_conv_s8($ARGUMENTS);}

  - where: s.in_channels == s.out_channels
    when: {depthwise-s16-padding-overruns-scratch: leaves_input(s.h)}
    instead: {arm_depthwise_conv_fast_s16: return arm_depthwise_conv_s16($ARGUMENTS);}

  - when: {depthwise-one-channel-row: s.in_channels == 1 && is_row(&s) && !has_simple_borders(&s)}
    instead: {arm_depthwise_conv_wrapper_s8: *general_depthwise}

  - where: s.in_channels == s.out_channels
    when:
      depthwise-s4-padding-overruns-scratch: leaves_input(s.h)
      depthwise-s4-null-bias-block: "!bias && s.out_channels > 124"
      depthwise-s4-gcc-constant-predicate: s.out_channels > 1
    instead: {arm_depthwise_conv_s4_opt: return arm_depthwise_conv_s4($ARGUMENTS);}

  - where: s.in_channels % 2
    when:
      depthwise-s4-odd-channels-multiplied: s.out_channels > s.in_channels
      depthwise-s4-odd-channels-padded: is_padded(s.h) || is_padded(s.w)
      depthwise-s4-16-bit-tap-count: s.h.taps * s.w.taps > 65535
    instead: {arm_depthwise_conv_s4: *plain_depthwise_s4}

  - when: &wide_depthwise
      requantise-wide-top-bit: may_scale_too_far(TENSORS(INT16), s.h.taps * s.w.taps, s.out_channels)
    instead: {arm_depthwise_conv_s16: *plain_depthwise_s16}
  - where: s.in_channels == s.out_channels
    when: *wide_depthwise
    instead: {arm_depthwise_conv_fast_s16: *plain_depthwise_s16}

  # Transpose convolutions
  - when:
      transpose-conv-top-padding: s.h.pad % s.h.stride
      transpose-conv-short-input: s.h.pad > s.h.size * s.h.stride
      transpose-conv-writes-past-output: s.h.pad + s.h.out < s.h.size * s.h.stride
      transpose-conv-tall-output: outruns_filter(s.h)
      transpose-conv-wide-output: outruns_filter(s.w)
      transpose-conv-scratch-wrong-stride: s.w.stride > s.w.taps && s.w.stride > s.h.stride
      transpose-conv-scratch-huge: &huge (int64_t)s.h.stride * s.h.stride * s.out_channels >= 1 << 22
      transpose-conv-ignores-dilation: &dilated is_dilated(s.h) || is_dilated(s.w)
      transpose-conv-16-bit-filter: s.h.taps > 65535 || s.w.taps > 65535
    instead:
      arm_transpose_conv_s8: &plain_transposed return plain_layer(&s, TRANSPOSED, TENSORS(INT8));

  - where: is_reversed(&s)
    when:
      transpose-conv-ignores-dilation: *dilated
      transpose-conv-padding-beyond-filter: s.h.pad >= s.h.taps || s.w.pad >= s.w.taps
      transpose-conv-16-bit-sizes:
        outgrows_uint16(&s) || s.h.size * s.h.stride > 65535 || s.w.size * s.w.stride > 65535
    instead: {arm_transpose_conv_wrapper_s8: *plain_transposed}

  - when: {transpose-conv-scratch-huge: *huge}
    instead: {arm_transpose_conv_wrapper_s8: *plain_transposed, arm_transpose_conv_s8_get_buffer_size: return 0;}

  # Matrix products
  - when:
      requantise-wide-top-bit: may_outgrow(30 - shift, bias, rows, (int64_t)cols << 22)
    instead:
      arm_nn_vec_mat_mult_t_s16: &plain_product |-
        for (int32_t row = 0; row < rows; row++, rhs += cols) {
            int64_t sum = bias ? bias[row] : 0;
            for (int32_t i = 0; i < cols; i++) {
                sum += lhs[i] * rhs[i];
            }
            output[row] = (int16_t)clamp(rescale_q15(sum, q15, shift), low, high);
        }
        return ARM_CMSIS_NN_SUCCESS;
  - when:
      requantise-wide-top-bit: may_outgrow(30 - shift, bias, rows, (int64_t)cols << 30)
    instead: {arm_nn_vec_mat_mult_t_s16_s16: *plain_product}

  # Layers with a state
  - when:
      svdf-int8-state-wraps: svdf_params->input_activation.min < -128 || svdf_params->input_activation.max > 127
    instead:
      arm_svdf_s8: |-
        const cmsis_nn_svdf_params narrowed = with_int8_clamp(*svdf_params);
        svdf_params = &narrowed;
        return __real_arm_svdf_s8($ARGUMENTS);

  - when: {lstm-time-major-batch: batch > 1, lstm-before-v6-term-not-saturated: ""}
    instead:
      arm_nn_vec_mat_mul_result_acc_s8: |-
        for (int32_t n = 0; n < batch; n++, lhs += cols, sums += rows) {
            for (int32_t row = 0; row < rows; row += TERMS) {
                int16_t terms[TERMS] = {0};
                const int32_t count = clamp(rows - row, 0, TERMS);
                __real_$FUNCTION(lhs, rhs + row * cols, bias + row, terms, offset, multiplier, shift, cols, count, 1);
                add_terms(sums + row, terms, count, INT16_MIN, INT16_MAX);
            }
        }
        return;

  - when: {lstm-fine-cell-scale: cell_power < -12}
    instead:
      arm_nn_lstm_update_output_s8_s16: |-
        /* The library may spoil this copy. */
        cell_state = memcpy(scratch, cell_state, batch * cells * sizeof *cell_state);

  - when: {lstm-before-v6-term-not-saturated: cell_power < -15}
    instead:
      arm_nn_lstm_update_cell_state_s16: |-
        for (int32_t at = 0; at < size; at += TERMS) {
            int16_t terms[TERMS] = {0};
            const int16_t shut[TERMS] = {0};
            const int32_t count = clamp(size - at, 0, TERMS);
            __real_$FUNCTION(count, cell_power, terms, input_gate + at, shut, cell_gate + at);
            __real_$FUNCTION(count, cell_power, cell_state + at, shut, forget_gate + at, shut);
            add_terms(cell_state + at, terms, count, INT16_MIN, INT16_MAX);
        }
        return;

  - when:
      lstm-s16-bias-cut-to-32-bits: may_outgrow(31, bias, rows, (int64_t)clamp(cols, 0, 512) << 22)
      requantise-wide-top-bit: may_outgrow(30 - shift, bias, rows, (int64_t)cols << 22)
    instead: {arm_nn_vec_mat_mul_result_acc_s16: return plain_gate_sums_s16($ARGUMENTS);}

  - when: {lstm-term-not-saturated: ""}
    instead:
      arm_nn_vec_mat_mul_result_acc_s8_s16: &term_by_term |-
        for (int32_t n = 0; n < batch; n++, lhs += cols * batch_step, sums += rows) {
            for (int32_t row = 0; row < rows; row += TERMS) {
                int16_t terms[TERMS] = {0};
                const int32_t count = clamp(rows - row, 0, TERMS);
                __real_$FUNCTION(lhs, rhs + row * cols, bias + row, terms, multiplier, shift, cols, count, 1, 1);
                add_terms(sums + row, terms, count, INT16_MIN, INT16_MAX);
            }
        }
        return ARM_CMSIS_NN_SUCCESS;
      arm_nn_vec_mat_mul_result_acc_s16: *term_by_term

  - when: {lstm-term-not-saturated: shift >= -14}
    instead:
      arm_elementwise_mul_acc_s16: |-
        for (int32_t at = 0; at < size; at += TERMS) {
            int16_t terms[TERMS];
            const int32_t count = clamp(size - at, 0, TERMS);
            arm_elementwise_mul_s16(a + at, b + at, a_offset, b_offset, terms, offset, multiplier, shift, INT16_MIN, INT16_MAX, count);
            /* An upper limit of 0 stands for no clamp. */
            add_terms(sums + at, terms, count, high > 0 ? low : INT16_MIN, high > 0 ? high : INT16_MAX);
        }
        return ARM_CMSIS_NN_SUCCESS;

  # Others
  - when:
      min-max-scalar-for-each-row: is_scalar_for_each_row(input_1_dims, input_2_dims)
    instead:
      arm_minimum_s8: &as_rows return __real_$FUNCTION(ctx, input_1_data, AS_ROWS(input_1_dims), input_2_data,
        AS_ROWS(input_2_dims), output, AS_ROWS(output_dims));
      arm_maximum_s8: *as_rows

  - when:
      transpose-identity-of-matrix: moves_no_axis(transpose_params)
      transpose-identity-of-four-axes: moves_no_axis(transpose_params)
      transpose-long-rows: swaps_longer_than(INT32_MAX, 65535 / 7, input_dims, transpose_params)
      transpose-16-bit-sizes: swaps_longer_than(65535, 65535, input_dims, transpose_params)
    instead:
      arm_transpose_s8: return plain_transpose(input, output, input_dims, transpose_params);

  - where: input_dims->n > 0
    when: {avgpool-s16-sum-overflows: (int64_t)filter_dims->h * filter_dims->w > 65535}
    instead:
      arm_avgpool_s16: return plain_average_s16(pool_params, input_dims, input, filter_dims, output_dims, output);

  - when: {softmax-s16-certainty-wraps: row_size == 1, softmax-s16-sum-rounds-up: row_size > 8}
    instead: {arm_softmax_s16: return plain_softmax_s16($ARGUMENTS);}

  - when: {softmax-long-flat-row: row_size > 511}
    instead:
      arm_softmax_s8: &row_by_row |-
        const uint8_t least = IS_SIGNED(*output) ? 0x80 : 0;
        for (int32_t row = 0; row < num_rows; row++, input += row_size, output += row_size) {
            if (sums_to_512(input, least, row_size, mult, shift, diff_min)) {
                memset(output, least, row_size);
            } else {
                __real_$FUNCTION(input, 1, row_size, mult, shift, diff_min, output);
            }
        }
        return;
      arm_softmax_u8: *row_by_row

# The functions of arm_nnsupportfunctions.h that are wrapped, each with our names for its parameters.
inner:
  arm_nn_vec_mat_mult_t_s16: arm_cmsis_nn_status (const int16_t *lhs, const int8_t *rhs, const int64_t *bias,
    int16_t *output, int32_t q15, int32_t shift, int32_t cols, int32_t rows, int32_t low, int32_t high)
  arm_nn_vec_mat_mult_t_s16_s16: arm_cmsis_nn_status (const int16_t *lhs, const int16_t *rhs, const int64_t *bias,
    int16_t *output, int32_t q15, int32_t shift, int32_t cols, int32_t rows, int32_t low, int32_t high)
  arm_nn_vec_mat_mul_result_acc_s8: void (const int8_t *lhs, const int8_t *rhs, const int32_t *bias, int16_t *sums,
    int32_t offset, int32_t multiplier, int32_t shift, int32_t cols, int32_t rows, int32_t batch)
  arm_nn_vec_mat_mul_result_acc_s8_s16: arm_cmsis_nn_status (const int8_t *lhs, const int8_t *rhs, const int32_t *bias,
    int16_t *sums, int32_t multiplier, int32_t shift, int32_t cols, int32_t rows, int32_t batch, int32_t batch_step)
  arm_nn_vec_mat_mul_result_acc_s16: arm_cmsis_nn_status (const int16_t *lhs, const int8_t *rhs, const int64_t *bias,
    int16_t *sums, int32_t multiplier, int32_t shift, int32_t cols, int32_t rows, int32_t batch, int32_t batch_step)
  arm_nn_lstm_update_output_s8_s16: void (int batch, int cells, int16_t *cell_state, int32_t cell_power,
    const int16_t *output_gate, cmsis_nn_scaling scaling, int32_t offset, int8_t *output, int16_t *scratch)
  arm_nn_lstm_update_cell_state_s16: void (int32_t size, int32_t cell_power, int16_t *cell_state,
    const int16_t *input_gate, const int16_t *forget_gate, const int16_t *cell_gate)
  arm_elementwise_mul_acc_s16: arm_cmsis_nn_status (const int16_t *a, const int16_t *b, int32_t a_offset,
    int32_t b_offset, int16_t *sums, int32_t offset, int32_t multiplier, int32_t shift, int32_t low, int32_t high,
    int32_t size)
