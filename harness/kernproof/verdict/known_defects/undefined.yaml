# What --sanitize finds. These name no releases: each applies wherever its own case shows it.
- id: int4-unpacking-shifts-negative
  title: Unpacking 4-bit weights shifts a negative number left
  class: undefined
  kernels: [arm_convolve_s4, arm_convolve_wrapper_s4, arm_convolve_1_x_n_s4]
  kind: undefined
  when: check == "shift-of-negative" and function in ("arm_convolve_s4", "arm_nn_mat_mult_kernel_s4_s16")
  case: {kernel: arm_convolve_s4, input: [1, 3, 5, 5], filter: [1, 3], out_channels: 9}
  cause: The low half of a byte of weights is sign-extended as `(int8_t)(byte << 4) >> 4`, with a signed byte.
  workaround: None is needed with GCC or Clang, which shift the bits. To mend it, cast the byte to uint8_t first.

- id: int4-product-shifts-negative
  title: The 4-bit matrix product shifts a negative number left
  class: undefined
  same_cause_as: int4-unpacking-shifts-negative
  kernels: arm_convolve_*s4*
  kind: undefined
  when: check == "shift-of-negative" and function == "arm_nn_mat_mult_nt_t_s4"
  case: {kernel: arm_convolve_1x1_s4, input: [1, 1, 5, 7], out_channels: 5}
  cause: The same expression stands in arm_nn_mat_mult_nt_t_s4.c.
  workaround: None is needed with GCC or Clang, which shift the bits.

- id: int4-vector-product-shifts-negative
  title: The 4-bit fully connected layer shifts a negative number left
  class: undefined
  same_cause_as: int4-unpacking-shifts-negative
  kernels: arm_fully_connected_s4
  kind: undefined
  when: check == "shift-of-negative" and function == "arm_nn_vec_mat_mult_t_s4"
  case: {kernel: arm_fully_connected_s4, input: [2, 19], out_channels: 7}
  cause: The same expression stands in arm_nn_vec_mat_mult_t_s4.c.
  workaround: None is needed with GCC or Clang, which shift the bits.

- id: int4-depthwise-shifts-negative
  title: The 4-bit depthwise convolution shifts a negative number left
  class: undefined
  same_cause_as: int4-unpacking-shifts-negative
  kernels: arm_depthwise_conv_*s4*
  kind: undefined
  when: >
    check == "shift-of-negative"
    and function in ("depthwise_conv_s4_generic", "arm_depthwise_conv_s4_opt", "arm_nn_depthwise_conv_nt_t_s4")
  case: {kernel: arm_depthwise_conv_s4, input: [1, 3, 3, 5], filter: 2}
  cause: The same expression stands in arm_depthwise_conv_s4.c, arm_depthwise_conv_s4_opt.c and arm_nn_depthwise_conv_nt_t_s4.c.
  workaround: None is needed with GCC or Clang, which shift the bits.

- id: packing-shifts-negative
  title: Packing bytes or halfwords into a word shifts a negative number left
  class: undefined
  kernels: [arm_elementwise_mul_*, arm_lstm_*]
  paths: [c, dsp]
  kind: undefined
  when: >
    check == "shift-of-negative" and function in ("arm_elementwise_mul_s8", "arm_elementwise_mul_s16",
    "arm_elementwise_mul_s16_s8", "arm_elementwise_mul_s16_batch_offset", "arm_elementwise_mul_acc_s16",
    "arm_nn_lstm_update_cell_state_s16")
  case: {kernel: arm_elementwise_mul_s16, input: [32]}
  cause: PACK_S8x4_32x1 and PACK_Q15x2_32x1 in arm_nnsupportfunctions.h shift signed values, as does `offset << 16U`.
  workaround: None is needed with GCC or Clang, which shift the bits. To mend it, cast each value to uint32_t first.

- id: addition-shifts-signed
  title: Addition scales its inputs with a left shift of a signed number
  class: undefined
  kernels: arm_elementwise_add_s*
  paths: [c, dsp]
  kind: undefined
  when: check in ("shift-of-negative", "shift-overflow") and function == kernel
  case: {kernel: arm_elementwise_add_s16, input: [32]}
  cause: >
    Each input is shifted by `left_shift` while it may be negative. The DSP code masks it to 16 bits first, and counts on
    the shift to push the sign into place. The results are packed as in packing-shifts-negative.
  workaround: None is needed with GCC or Clang, which shift the bits.

- id: softmax-shifts-signed
  title: The 8-bit softmax shifts negative numbers left, and shifts into the sign bit
  class: undefined
  kernels: [arm_softmax_s8, arm_softmax_s8_s16, arm_softmax_u8]
  kind: undefined
  when: >
    check == "shift-overflow" and function in ("arm_nn_softmax_common_s8", "arm_softmax_s8", "arm_softmax_u8")
    or check in ("shift-of-negative", "shift-overflow")
    and function in ("arm_nn_exp_on_negative_values", "arm_nn_mult_by_power_of_two")
  case: {kernel: arm_softmax_u8}
  cause: >
    The sum of exponentials is normalised as `(sum << headroom) - (1 << 31)` in an int32_t. The fixed-point helpers shift
    a negative argument, and arm_nn_mult_by_power_of_two shifts before it tests for saturation.
  workaround: None is needed with GCC or Clang, which shift the bits.

- id: rounding-mask-overflows
  title: A right shift by 31 overflows while its rounding mask is made
  class: undefined
  kernels: arm_*
  kind: undefined
  when: check in ("shift-overflow", "signed-overflow") and function == "arm_nn_divide_by_power_of_two"
  case: {kernel: arm_fully_connected_s8, input: [1, 4], out_channels: 1, multiplier: 1073741824, shift: -31}
  cause: arm_nn_divide_by_power_of_two computes `(1 << exponent) - 1` in an int32_t, and `exponent` may be 31.
  workaround: None is needed where the sum wraps. To mend it, write `(1u << exponent) - 1`.

- id: wrong-sum-overflows
  title: A sum that is already wrong overflows when it is shifted left to be requantised
  class: undefined
  kernels: [arm_conv*, arm_depthwise_*, arm_transpose_conv_*, arm_elementwise_add_s8, arm_lstm_*]
  kind: undefined
  when: '"clang" in compiler and check == "signed-overflow" and function == "arm_nn_requantize"'
  case: {kernel: arm_depthwise_conv_3x3_s8, input: [1, 6, 3, 17], stride: [1, 2], padding: [0, 0, 0, 3],
    whole_range: any, seed: 357633703}
  cause: >
    arm_nn_requantize multiplies by `1 << shift`. In every case the right sum fits, but one that another defect has
    spoilt may not. Nor may an input of the DSP addition, which has lost its sign if `left_shift` is below 16.
  workaround: Avoid the defect that spoils the sum.

- id: conv-advances-null-bias
  title: An 8-bit convolution with no bias adds to its NULL pointer
  same_cause_as: conv-groups-null-bias
  kernels: [arm_convolve_*s8, arm_depthwise_conv_wrapper_s8, arm_transpose_conv_wrapper_s8]
  kind: undefined
  when: not bias and check == "null-arithmetic" and function == "arm_convolve_s8"
  case: {kernel: arm_convolve_s8, input: [1, 1, 4, 1], filter: 1, bias: false}
  cause: arm_convolve_s8.c advances its bias pointer after each group, even after the only one.
  workaround: None is needed with one group, since the pointer is not used again.

- id: depthwise-advances-null-bias
  title: A depthwise convolution with no bias and over 124 channels adds to its NULL pointer
  same_cause_as: depthwise-null-bias-block
  kernels: [arm_depthwise_conv_wrapper_s*, arm_depthwise_conv_s*_opt]
  paths: mve
  kind: undefined
  when: >
    not bias and out_channels > 124 and check == "null-arithmetic"
    and function in ("arm_depthwise_conv_s8_opt", "arm_depthwise_conv_s4_opt")
  case: {kernel: arm_depthwise_conv_s8_opt, input: [1, 1, 4, 125], filter: 1, bias: false}
  cause: It is the `bias + block_offset` that is then read through.
  workaround: Pass a bias of zeros.

- id: depthwise-s16-requantises-stray-lanes
  title: The int16 depthwise convolution requantises channels that do not exist, with whatever shift lies there
  class: outside-contract
  same_cause_as: depthwise-reads-past-channels
  kernels: [arm_depthwise_conv_wrapper_s16, arm_depthwise_conv_fast_s16]
  paths: mve
  kind: undefined
  when: out_channels % 4 != 0 and function == "arm_nn_requantize_s64" and check in ("signed-overflow", "shift-count")
  case: {kernel: arm_depthwise_conv_fast_s16, input: [1, 1, 6, 1], filter: [1, 3], out_channels: 1}
  cause: The last vector's four lanes are all requantised, with the bias, multiplier and shift that it read past the end.
  workaround: None is needed. Those lanes are not stored.

- id: depthwise-s4-gcc-early-load
  title: With --sanitize, GCC loads four 4-bit weights from the stack before it has stored the last
  class: compiler
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4_opt]
  paths: mve
  kind: [uninitialised, mismatch]
  when: >
    "gcc" in compiler and out_channels == input[3] and out_channels % 2 == 1 and memory in (None, ["stack"])
    and not unwritten
  case: {kernel: arm_depthwise_conv_s4_opt, input: [1, 2, 4, 5], filter: [1, 4], stride: [3, 4], padding: same,
    seed: 3821023205}
  needs: {sanitize: true}
  cause: >
    The fault is the compiler's. With an odd number of channels, arm_depthwise_conv_s4_opt.c puts four weights in an
    array and loads it with vldrbq_s32. Among the sanitizer's checks, GCC 12.2 and 14.2 move that load above the store
    of the fourth.
  workaround: None is needed without --sanitize. Clang 19 is right with it too.
