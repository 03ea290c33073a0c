- id: depthwise-padding-overruns-scratch
  title: Depthwise convolution writes past its scratch when a window lies beyond the top or bottom edge
  kernels: arm_depthwise_conv_wrapper_s8
  paths: dsp
  kind: overwrite
  when: >
    buffer == "scratch" and side == "after" and max(h.pad_before, h.pad_after) > h.filter
    and out_channels == input[3] and input[0] == 1 and dilation == (1, 1)
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 1, 2], filter: 1, padding: [2, 0, 0, 0]}
  cause: >
    The DSP code of arm_depthwise_conv_s8_opt.c clears one row of scratch for each row between the window and
    the image, and does not limit that count to the filter's height.
  workaround: Call arm_depthwise_conv_s8. SAME and VALID never cause this.
  releases: snapshot

- id: depthwise-3x3-right-padding
  title: A 3x3 depthwise convolution reads the next row in place of a second column of right padding
  kernels: arm_depthwise_conv_wrapper_s8
  paths: [c, dsp]
  kind: [mismatch, over-read, uninitialised]
  when: >
    filter == (3, 3) and w.pad_after >= 2 and max(h.pad_before, w.pad_before) <= 1
    and out_channels == input[3] and input[0] == 1 and dilation == (1, 1) and buffer in ("output", "input", None)
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 4, 1, 4], filter: 3, padding: [0, 0, 0, 2]}
  cause: >
    arm_depthwise_conv_3x3_s8.c tests only the window's third column against the right edge, and the wrapper
    checks only the left pad.
  workaround: Call arm_depthwise_conv_s8. SAME and VALID never cause this.
  releases: snapshot

- id: depthwise-null-bias-block
  title: Depthwise convolution with no bias and over 124 channels reads its bias through NULL
  kernels: arm_depthwise_conv_wrapper_s8
  paths: mve
  kind: fault
  when: not bias and out_channels > 124 and address == 496 and function == "arm_nn_depthwise_conv_nt_t_s8"
  case: {kernel: arm_depthwise_conv_wrapper_s8, input: [1, 1, 4, 125], filter: 1, bias: false}
  cause: >
    arm_depthwise_conv_s8_opt.c passes `bias + block_offset` for each block of 124 channels, which is no longer
    NULL after the first. Where address 496 is readable, the result is wrong values and no fault.
  workaround: Pass a bias of zeros.
  releases: snapshot

- id: depthwise-reads-past-channels
  title: Depthwise convolution reads up to three elements past its per-channel arrays and filter
  kernels: arm_depthwise_conv_wrapper_s8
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
  releases: snapshot
