- id: depthwise-padding-overruns-scratch
  title: Depthwise convolution writes past its scratch when a window lies beyond the top or bottom edge
  class: model
  kernels: [arm_depthwise_conv_wrapper_s8, arm_depthwise_conv_s8_opt]
  paths: dsp
  kind: [overwrite, fault, timeout]
  when: >
    max(h.pad_before, h.pad_after) > h.filter and (buffer == "scratch" and side == "after"
    or buffer == None and (max(h.pad_before, h.pad_after) - h.filter) * w.filter * input[3] > 4096)
    and out_channels == input[3] and input[0] == 1 and dilation == (1, 1)
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 1, 2], filter: 1, padding: [2, 0, 0, 0]}
  cause: >
    The DSP code of arm_depthwise_conv_s8_opt.c clears one row of scratch for each row between the window and
    the image, and does not limit that count to the filter's height. With thousands of rows it may never return.
  workaround: Call arm_depthwise_conv_s8. SAME and VALID never cause this.
  in_model: >
    Pad the layer's input with a layer of its own (ZeroPadding2D, or F.pad), and give the convolution no padding.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-3x3-right-padding
  title: A 3x3 depthwise convolution reads the next row in place of a second column of right padding
  class: outside-contract
  kernels: [arm_depthwise_conv_wrapper_s8, arm_depthwise_conv_3x3_s8]
  kind: [mismatch, over-read, uninitialised]
  when: >
    filter == (3, 3) and w.pad_after >= 2 and buffer in ("output", "input", None)
    and (kernel == "arm_depthwise_conv_3x3_s8" or path != "mve" and max(h.pad_before, w.pad_before) <= 1
    and out_channels == input[3] and input[0] == 1 and dilation == (1, 1))
  case: {kernel: arm_depthwise_conv_3x3_s8, input: [1, 4, 1, 4], filter: 3, padding: [0, 0, 0, 2]}
  cause: >
    arm_depthwise_conv_3x3_s8.c tests only the window's third column against the right edge, and the wrapper
    checks only the left pad.
  workaround: Call arm_depthwise_conv_s8. SAME and VALID never cause this.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-null-bias-block
  title: Depthwise convolution with no bias and over 124 channels reads its bias through NULL
  class: model
  kernels: [arm_depthwise_conv_wrapper_s8, arm_depthwise_conv_s8_opt]
  paths: mve
  kind: fault
  when: not bias and out_channels > 124 and address == 496 and function == "arm_nn_depthwise_conv_nt_t_s8"
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 4, 125], filter: 1, bias: false}
  cause: >
    arm_depthwise_conv_s8_opt.c passes `bias + block_offset` for each block of 124 channels, which is no longer
    NULL after the first. Where address 496 is readable, the result is wrong values and no fault.
  workaround: Pass a bias of zeros.
  in_model: >
    Give the layer a bias: use_bias=True in Keras, bias=True in PyTorch. The converter may drop one that is all zeros.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-reads-past-channels
  title: Depthwise convolution reads up to three elements past its per-channel arrays and filter
  class: outside-contract
  kernels: [arm_depthwise_conv_wrapper_s8, arm_depthwise_conv_s8_opt]
  paths: mve
  kind: over-read
  when: >
    out_channels % 4 != 0 and side == "after" and distance <= 12
    and buffer in ("bias", "filter", "multiplier", "shift")
    and function in ("arm_depthwise_conv_s8_opt", "arm_nn_depthwise_conv_nt_t_s8")
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 1, 1], filter: 1}
  cause: >
    arm_depthwise_conv_s8_opt.c and arm_nn_depthwise_conv_nt_t_s8.c load four channels at a time and mask only
    the store. The library's header documents this.
  workaround: Keep three readable elements after each of the four arrays.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s16-padding-overruns-scratch
  title: An int16 depthwise convolution writes past its scratch when a window lies beyond the top or bottom edge
  class: model
  same_cause_as: depthwise-padding-overruns-scratch
  kernels: [arm_depthwise_conv_wrapper_s16, arm_depthwise_conv_fast_s16]
  paths: dsp
  kind: [overwrite, fault, timeout]
  when: >
    max(h.pad_before, h.pad_after) > h.filter and (buffer == "scratch" and side == "after"
    or buffer == None and (max(h.pad_before, h.pad_after) - h.filter) * w.filter * input[3] > 4096)
    and out_channels == input[3] and dilation == (1, 1)
  case: {kernel: arm_depthwise_conv_wrapper_s16, input: [1, 1, 1, 2], filter: 1, padding: [2, 0, 0, 0]}
  cause: >
    The DSP code of arm_depthwise_conv_fast_s16.c clears one row of scratch for each row between the window and
    the image, and does not limit that count to the filter's height.
  workaround: Call arm_depthwise_conv_s16. SAME and VALID never cause this.
  in_model: >
    Pad the layer's input with a layer of its own (ZeroPadding2D, or F.pad), and give the convolution no padding.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s16-reads-past-channels
  title: An int16 depthwise convolution reads up to three elements past its per-channel arrays and filter
  class: outside-contract
  same_cause_as: depthwise-reads-past-channels
  kernels: [arm_depthwise_conv_wrapper_s16, arm_depthwise_conv_fast_s16]
  paths: mve
  kind: over-read
  when: >
    out_channels % 4 != 0 and side == "after" and distance <= (24 if buffer == "bias" else 12)
    and buffer in ("bias", "filter", "multiplier", "shift")
    and function in ("arm_depthwise_conv_fast_s16", "arm_nn_depthwise_conv_nt_t_s16")
  case: {kernel: arm_depthwise_conv_wrapper_s16, input: [1, 1, 1, 1], filter: 1}
  cause: >
    arm_depthwise_conv_fast_s16.c and arm_nn_depthwise_conv_nt_t_s16.c work on four channels at a time and mask only
    the store. The header documents this for int8 alone.
  workaround: Keep three readable elements after each of the four arrays.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s4-padding-overruns-scratch
  title: A 4-bit depthwise convolution writes past its scratch when a window lies beyond the top or bottom edge
  class: model
  same_cause_as: depthwise-padding-overruns-scratch
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4_opt]
  kind: [overwrite, fault, timeout]
  when: >
    max(h.pad_before, h.pad_after) > h.filter and (buffer == "scratch" and side == "after"
    or buffer == None and (max(h.pad_before, h.pad_after) - h.filter) * w.filter * input[3] > 4096)
    and out_channels == input[3] and input[0] == 1 and dilation == (1, 1)
  case: {kernel: arm_depthwise_conv_wrapper_s4, input: [1, 1, 1, 2], filter: 1, padding: [2, 0, 0, 0]}
  cause: >
    The scalar code of arm_depthwise_conv_s4_opt.c clears one row of scratch for each row between the window and
    the image, and does not limit that count to the filter's height.
  workaround: Pad the input first. SAME and VALID never cause this.
  in_model: >
    Pad the layer's input with a layer of its own (ZeroPadding2D, or F.pad), and give the convolution no padding.
  releases: [v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s4-odd-channels-multiplied
  title: A 4-bit depthwise convolution with a channel multiplier and an odd number of input channels is wrong
  class: model
  same_cause_as: depthwise-s4-odd-channels-padded
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4]
  kind: mismatch
  when: input[3] % 2 == 1 and out_channels > input[3] and filter != (1, 1) and not unwritten
  case: {kernel: arm_depthwise_conv_wrapper_s4, input: [1, 1, 9, 1], filter: [1, 2], out_channels: 2}
  cause: >
    arm_depthwise_conv_s4.c steps from tap to tap by (C / 2) * ch_mult bytes and half a byte more. That is the
    length of a tap only when ch_mult is 1.
  workaround: Add an input channel, or unpack the weights and call arm_depthwise_conv_wrapper_s8.
  in_model: Give the layer an even number of input channels, or int8 weights.
  releases: [v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s4-odd-channels-padded
  title: A 4-bit depthwise convolution over an odd number of channels is wrong wherever a window sees padding
  class: model
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4]
  kind: mismatch
  when: >
    input[3] % 2 == 1 and out_channels == input[3] and filter != (1, 1) and not unwritten
    and h.pad_before + h.pad_after + w.pad_before + w.pad_after > 0
    and (kernel == "arm_depthwise_conv_s4" or input[0] > 1 or dilation != (1, 1))
  case: {kernel: arm_depthwise_conv_s4, input: [1, 9, 1, 3], filter: [1, 3], padding: same}
  cause: >
    arm_depthwise_conv_s4.c finds each weight's half of a byte by counting the taps that it has visited, and it does
    not visit those that lie in the padding.
  workaround: Pad the input first, or call arm_depthwise_conv_s4_opt for one image at a time.
  in_model: Give the layer an even number of channels, or int8 weights.
  releases: [v5.0.0, snapshot, v6.0.0, v7.0.0, main]

- id: depthwise-s4-gcc-constant-predicate
  title: GCC 12.2 miscompiles the Helium 4-bit depthwise convolution, and every second channel is wrong
  class: compiler
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4_opt]
  paths: mve
  kind: mismatch
  when: >
    revision >= (13, 0, 0) and "gcc" in compiler and out_channels == input[3] > 1 and input[0] == 1
    and dilation == (1, 1) and not unwritten
  case: {kernel: arm_depthwise_conv_s4_opt, input: [1, 1, 9, 4], filter: 1}
  cause: >
    The fault is the compiler's. arm_depthwise_conv_s4_opt.c and arm_nn_depthwise_conv_nt_t_s4.c pick the low halves
    of the weights' bytes with the constant predicate 0x0F0F. GCC 12.2 loads 0xFFFFFFFF into P0 in its place, so the
    odd channels get their neighbours' weights.
  workaround: Build those two files with another compiler. Clang 19 is right.
  in_model: Quantise this layer's weights to int8, or build the library with Clang.
  releases: [v6.0.0, v7.0.0, main]

- id: depthwise-s4-null-bias-block
  title: A 4-bit depthwise convolution with no bias and over 124 channels reads its bias through NULL
  class: model
  same_cause_as: depthwise-null-bias-block
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4_opt]
  paths: mve
  kind: fault
  when: >
    revision >= (13, 0, 0) and not bias and out_channels > 124 and address == 496
    and function == "arm_nn_depthwise_conv_nt_t_s4"
  case: {kernel: arm_depthwise_conv_wrapper_s4, input: [1, 1, 4, 125], filter: 1, bias: false}
  cause: >
    arm_depthwise_conv_s4_opt.c passes `bias + block_offset` for each block of 124 channels, which is no longer
    NULL after the first. Where address 496 is readable, the result is wrong values and no fault.
  workaround: Pass a bias of zeros.
  in_model: >
    Give the layer a bias: use_bias=True in Keras, bias=True in PyTorch. The converter may drop one that is all zeros.
  releases: [v6.0.0, v7.0.0, main]

- id: depthwise-s4-reads-past-channels
  title: A 4-bit depthwise convolution reads up to three elements past its per-channel arrays and filter
  class: outside-contract
  same_cause_as: depthwise-reads-past-channels
  kernels: [arm_depthwise_conv_wrapper_s4, arm_depthwise_conv_s4_opt]
  paths: mve
  kind: over-read
  when: >
    revision >= (13, 0, 0) and out_channels % 4 != 0 and side == "after" and distance <= 12
    and buffer in ("bias", "filter", "multiplier", "shift")
    and function in ("arm_depthwise_conv_s4_opt", "arm_nn_depthwise_conv_nt_t_s4")
  case: {kernel: arm_depthwise_conv_wrapper_s4, input: [1, 1, 1, 1], filter: 1}
  cause: >
    arm_depthwise_conv_s4_opt.c and arm_nn_depthwise_conv_nt_t_s4.c load four channels at a time and mask only
    the store. The library's header documents this.
  workaround: Keep three readable elements after each of the four arrays.
  releases: [v6.0.0, v7.0.0, main]

- id: depthwise-one-channel-reads-past-scratch
  title: A depthwise convolution over one input channel reads up to 16 bytes past its scratch
  class: harmless-over-read
  same_cause_as: mat-mult-reads-past-filter
  kernels: arm_depthwise_conv_wrapper_s8
  paths: mve
  kind: over-read
  when: >
    revision > (16, 0, 0) and input[3] == 1 and buffer == "scratch" and side == "after" and distance <= 16
    and function == "arm_nn_mat_mult_nt_t_s8"
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 1, 1], filter: 1, out_channels: 9}
  cause: >
    arm_depthwise_conv_wrapper_s8.c transposes the weights into the end of the scratch and calls the plain
    convolution, whose matrix product reads past its weights.
  workaround: Keep 16 readable bytes after the scratch.
  releases: [v7.0.0, main]

- id: depthwise-one-channel-pointwise-padding
  title: A 1x1 depthwise convolution over one input channel ignores padding at the bottom and right
  class: direct-call
  same_cause_as: conv-pointwise-trailing-padding
  kernels: arm_depthwise_conv_wrapper_s8
  paths: mve
  kind: [mismatch, over-read, uninitialised]
  when: >
    revision > (16, 0, 0) and input[3] == 1 < out_channels and filter == dilation == (1, 1)
    and h.pad_before == w.pad_before == 0 and h.pad_after + w.pad_after > 0 and buffer in ("output", "input", None)
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 1, 1], filter: 1, out_channels: 9, padding: [0, 0, 0, 1]}
  cause: >
    arm_depthwise_conv_wrapper_s8.c hands such a layer to arm_convolve_wrapper_s8, whose 1x1 kernels assume that every
    output pixel has an input pixel.
  workaround: Call arm_depthwise_conv_s8. SAME and VALID never cause this.
  releases: [v7.0.0, main]

- id: depthwise-one-channel-row
  title: A depthwise convolution over one row of one channel is refused or wrong when its stride is a multiple of 4
  class: model
  same_cause_as: conv-1xn-uneven-padding
  kernels: arm_depthwise_conv_wrapper_s8
  paths: mve
  kind: [status, mismatch, over-read, uninitialised]
  when: >
    revision > (16, 0, 0) and input[3] == h.size == h.filter == w.dilation == 1 < out_channels and w.stride % 4 == 0
    and status in (-3, None) and buffer in ("output", "input", "scratch", None)
    and (function == "arm_convolve_1_x_n_s8" or h.pad_before + h.pad_after > 0
    or (w.pad_before, w.overhang) not in ((0, 0), (0, 1), (1, 1)))
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 4, 1], filter: [1, 2], stride: [1, 4], out_channels: 9}
  cause: >
    arm_depthwise_conv_wrapper_s8.c hands such a layer to arm_convolve_wrapper_s8, and so it meets the defects of
    arm_convolve_1_x_n_s8.c.
  workaround: Call arm_depthwise_conv_s8.
  in_model: Use a stride that 4 does not divide, or add a second input channel of zeros.
  releases: [v7.0.0, main]
