# The header takes every size as an int32_t, and sets no limit on it. `h.largest` is the greatest of an axis's input,
# output and filter sizes, its stride and its leading pad.

- id: conv-16-bit-sizes
  title: An 8-bit or 4-bit convolution is wrong when a size, a stride or a pad exceeds 65,535
  class: model
  kernels: [arm_convolve_wrapper_s8, arm_convolve_s8, arm_convolve_1_x_n_s8, arm_convolve_wrapper_s4, arm_convolve_s4,
    arm_convolve_even_s4, arm_convolve_1_x_n_s4]
  kind: [mismatch, over-read, uninitialised, status, fault]
  when: >
    max(h.largest, w.largest, input[3], out_channels) > 65535
    and not ("wrapper" in kernel and filter == dilation == (1, 1) and h.pad_before == w.pad_before == groups - 1 == 0)
    and not (kernel in ("arm_convolve_wrapper_s8", "arm_convolve_1_x_n_s8") and one_row and groups == 1
    and path == "mve" and revision >= (13, 0, 0))
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 65536, 1], filter: [1, 2], stride: [1, 32767]}
  cause: >
    arm_convolve_s8.c, arm_convolve_s4.c, arm_convolve_even_s4.c and arm_convolve_1_x_n_s4.c copy their dimensions
    into `uint16_t` variables, as arm_convolve_1_x_n_s8.c does before v6.0.0. Five seconds of 16 kHz audio are enough.
  workaround: Split the input into overlapping parts that are each shorter than 65,536.
  in_model: Feed the model shorter pieces of the signal, so that no axis reaches 65,536.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: conv-16-bit-term-count
  title: The last of an odd number of output pixels is wrong when a filter has over 65,535 weights
  class: model
  same_cause_as: conv-16-bit-sizes
  kernels: [arm_convolve_wrapper_s8, arm_convolve_s8, arm_convolve_1_x_n_s8, arm_convolve_wrapper_s16, arm_convolve_s16]
  paths: c
  kind: mismatch
  when: >
    terms > 65535 and h.out * w.out % 2 == 1 and not unwritten
    and (revision >= (13, 0, 0) if "s16" in kernel else "wrapper" not in kernel or filter != (1, 1))
  case: {kernel: arm_convolve_s8, input: [1, 2, 1, 32768], filter: [2, 1], out_channels: 2}
  cause: >
    In the loop for the pixel that is left over, arm_convolve_s8.c counts the terms in a `uint16_t`. From v6.0.0, so
    does arm_convolve_s16.c.
  workaround: Keep the output to an even number of pixels.
  in_model: Keep the kernel's area times the input channels under 65,536, as by pooling first.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: conv-s16-16-bit-term-count
  title: An int16 convolution drops terms when a filter has over 66,047 weights
  class: model
  same_cause_as: conv-16-bit-sizes
  kernels: [arm_convolve_wrapper_s16, arm_convolve_s16]
  paths: dsp
  kind: mismatch
  when: revision >= (13, 0, 0) and terms - 512 > 65535 and h.out * w.out > 1 and not int32_bias and not unwritten
  case: {kernel: arm_convolve_s16, input: [1, 2, 2, 33024], filter: [2, 1], out_channels: 2}
  cause: >
    arm_nn_mat_mult_kernel_s16.c sums the first 512 terms in 32 bits. Its DSP code counts the rest in a `uint16_t`.
  workaround: Keep each filter to 66,047 weights or fewer.
  in_model: Keep the kernel's area times the input channels under 65,536, as by pooling first.
  releases: [v6.0.0, v7.0.0, main]

- id: depthwise-16-bit-position
  title: A depthwise convolution is wrong from the 32,769th row or column of its input on, and can overrun its scratch
  class: model
  kernels: arm_depthwise_conv_*
  kind: [mismatch, overwrite, timeout, over-read, uninitialised, fault]
  when: >
    max(h.last_start, w.last_start, h.pad_before - 1, w.pad_before - 1) > 32767 and (route == "generic"
    or route == "optimised" and (path != "mve" or "s4" in kernel and revision < (13, 0, 0)))
  case: {kernel: arm_depthwise_conv_s8, input: [1, 1, 32769, 2], filter: 1, stride: [1, 16384]}
  cause: >
    Outside their Helium code, the depthwise kernels keep a window's first row and column in the `int16_t` variables
    `base_idx_y` and `base_idx_x`. Past 32,767 these turn negative, and the window is taken for padding. The DSP code
    then clears a row of scratch for each row of that padding. Three seconds of 16 kHz audio are enough.
  workaround: Split the input into overlapping parts that are each shorter than 32,768.
  in_model: Feed the model shorter pieces of the signal, so that no axis reaches 32,768.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-16-bit-sizes
  title: A depthwise convolution is wrong when a size, a stride or a dilation exceeds 65,535
  class: model
  kernels: arm_depthwise_conv_*
  kind: [mismatch, over-read, uninitialised]
  when: >
    max(input[0], h.largest, w.largest, h.dilation, w.dilation, out_channels) > 65535 and "s4" not in kernel
    and (route == "generic" or route == "optimised" and path == "c")
    or route == "optimised" and max(out_channels, h.filter * w.filter) > 65535 and (path != "mve"
    or "s16" in kernel and h.out * w.out >= 4 or "s4" in kernel and revision < (13, 0, 0))
  case: {kernel: arm_depthwise_conv_s8, input: [1, 1, 65536, 2], filter: [1, 2], stride: [1, 65535], dilation: [1, 2]}
  cause: >
    The generic functions in arm_depthwise_conv_s8.c and arm_depthwise_conv_s16.c take their dimensions as `uint16_t`.
    The optimised kernels count channels and taps in that type: `row_shift`, `col_count` and `num_ch`.
  workaround: Split the layer along its long axis.
  in_model: Feed the model shorter pieces of the signal, so that no axis reaches 65,536.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s4-16-bit-tap-count
  title: A 4-bit depthwise convolution over an odd number of channels reads before its filter when it has over 65,535 taps
  class: model
  same_cause_as: depthwise-16-bit-sizes
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4]
  kind: [mismatch, over-read, uninitialised, stack, fault]
  when: route == "generic" and input[3] % 2 == 1 and h.filter * w.filter > 65535
  case: {kernel: arm_depthwise_conv_s4, input: [1, 69636, 1, 1], filter: [69635, 1]}
  cause: arm_depthwise_conv_s4.c counts pairs of taps in the `int16_t` variable `kernel_index_offset_uneven`.
  workaround: Add an input channel.
  in_model: Give the layer an even number of channels, or a kernel of under 65,536 taps.
  releases: [v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: svdf-16-bit-rank
  title: An SVDF layer is wrong when its rank exceeds 32,767, and can overrun its output
  class: model
  kernels: arm_svdf_*
  kind: [mismatch, overwrite, over-read, uninitialised, fault]
  when: rank > 32767
  case: {kernel: arm_svdf_s8, input: [1, 1, 1], units: 1, rank: 32768, memory: 1}
  cause: arm_svdf_s8.c and arm_svdf_state_s16_s8.c copy the rank into an `int16_t`, and divide the features by that.
  workaround: Keep the rank below 32,768.
  in_model: Give the layer a rank below 32,768.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: lstm-16-bit-size
  title: A time-major LSTM is wrong when its batch times its units exceeds 65,535
  class: model
  kernels: arm_lstm_unidirectional_s16_s8
  kind: mismatch
  when: time_major and batch * units > 65535 and not unwritten
  case: {kernel: arm_lstm_unidirectional_s16_s8, input: [1, 4096, 1], units: 16, time_major: true, repeated_bias: true}
  cause: >
    arm_nn_lstm_calculate_gate_s8_s16.c and arm_nn_lstm_update_output_s8_s16.c pass that product to
    arm_nn_activation_s16, whose size is a `uint16_t`, so some gates keep their sums.
  workaround: Make the batch the first axis.
  in_model: Leave time_major off, so that the batch is the first axis.
  releases: [v4.1.0, v5.0.0, snapshot]

- id: transpose-conv-16-bit-filter
  title: A transpose convolution runs away through memory when its filter is over 65,535 long
  class: model
  kernels: arm_transpose_conv_s8
  kind: [fault, over-read, mismatch, uninitialised, timeout, undefined]
  when: revision <= (16, 0, 0) and max(filter) > 65535 and check in (None, "signed-overflow")
  case: {kernel: arm_transpose_conv_s8, input: [1, 1, 1, 1], filter: [1, 69635], out_channels: 1}
  cause: >
    arm_transpose_conv_s8.c copies the filter's height and width into `uint16_t` variables, and works the input's size
    out from those.
  workaround: Split the filter.
  in_model: Use a kernel of under 65,536 taps on each axis.
  releases: [v5.0.0, snapshot, v6.0.0]

- id: transpose-conv-16-bit-sizes
  title: A transpose convolution over more than 16 channels is wrong when a size exceeds 65,535
  class: model
  same_cause_as: conv-16-bit-sizes
  kernels: arm_transpose_conv_wrapper_s8
  kind: [mismatch, over-read, uninitialised, status, fault]
  when: not direct and max(h.largest, w.largest, h.out * h.stride, w.out * w.stride, input[3], out_channels) > 65535
  case: {kernel: arm_transpose_conv_wrapper_s8, input: [1, 1, 2, 65537], filter: 1, out_channels: 2}
  cause: arm_transpose_conv_wrapper_s8.c hands such a layer to arm_convolve_s8.c, which keeps its sizes in 16 bits.
  workaround: Split the layer along its long axis.
  in_model: Feed the model shorter pieces of the signal, so that no axis reaches 65,536.
  releases: [v7.0.0, main]

- id: transpose-16-bit-sizes
  title: A swap of the last two axes is wrong when either has over 65,535 elements
  class: model
  kernels: arm_transpose_s8
  kind: mismatch
  when: (permutation == (1, 0) or permutation == (0, 1, 3, 2) and path == "mve") and max(input[-2], input[-1]) > 65535
  case: {kernel: arm_transpose_s8, input: [65536, 1], permutation: [1, 0]}
  cause: arm_transpose_s8.c copies the numbers of rows and columns into `uint16_t` variables.
  workaround: Pass the tensor with three axes, which takes the general code.
  in_model: Reshape the tensor to three axes before the permutation, and back after it.
  releases: [v7.0.0, main]

- id: vector-sum-s64-product-overflows
  title: On Helium, a 64-bit row sum is wrong when it comes to 2^31 or more without its bias
  class: direct-call
  kernels: arm_vector_sum_s8_s64
  paths: mve
  kind: [mismatch, undefined]
  when: product_overflows and check in (None, "signed-overflow") and not unwritten
  case: {kernel: arm_vector_sum_s8_s64, input: [1, 131073], lhs_offset: 128, data_pattern: least}
  cause: >
    The Helium code of arm_vector_sum_s8_s64.c multiplies each row's sum by `lhs_offset` in an `int32_t`, where the C
    code has an `int64_t`. With an offset of 128 that takes a row of 131,073 values or more.
  workaround: Pass an `lhs_offset` of 1 and no bias, and multiply and add in your own code.
  releases: [v6.0.0, v7.0.0, main]
