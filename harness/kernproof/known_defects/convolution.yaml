- id: conv-pointwise-trailing-padding
  title: A 1x1 convolution ignores padding at the bottom and right
  kernels: [arm_convolve_wrapper_s8, arm_convolve_wrapper_s4]
  kind: [mismatch, over-read, uninitialised]
  when: >
    filter == (1, 1) and dilation == (1, 1) and h.pad_before == w.pad_before == 0
    and h.pad_after + w.pad_after > 0 and buffer in ("output", "input", None)
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 1, 1], filter: 1, out_channels: 1, padding: [0, 0, 0, 1]}
  cause: >
    arm_convolve_wrapper_s8.c picks the 1x1 kernels when the top and left pads are 0, and those kernels
    assume that every output pixel has an input pixel.
  workaround: Call arm_convolve_s8, or pad the input first. SAME and VALID never cause this.
  releases: snapshot

- id: conv-1xn-vertical-padding
  title: A convolution over one row ignores padding at the top and bottom
  kernels: arm_convolve_wrapper_s8
  paths: mve
  kind: mismatch
  when: >
    one_row and h.pad_before + h.pad_after > 0
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 2, 4], filter: [1, 2], out_channels: 1, padding: [0, 0, 1, 0]}
  cause: >
    arm_convolve_wrapper_s8.c picks arm_convolve_1_x_n_s8 by the heights of the input and the filter alone.
    Its Helium code writes one output row, from the input's only row.
  workaround: Call arm_convolve_s8. SAME and VALID never cause this.
  releases: snapshot

- id: conv-1xn-uneven-padding
  title: A convolution over one row is refused unless its last window ends as SAME padding would
  kernels: [arm_convolve_wrapper_s8, arm_convolve_1_x_n_s8]
  paths: mve
  kind: status
  when: >
    status == -3 and one_row and w.overhang - w.pad_before not in (0, 1) and (w.pad_before, w.overhang) != (0, -1)
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 4, 4], filter: [1, 2], stride: [1, 3], out_channels: 1}
  cause: >
    arm_convolve_1_x_n_s8.c works the total padding out from the output's width, and fails unless the left pad
    is half of it. A strided VALID layer that leaves two or more columns unused has a negative total.
  workaround: Call arm_convolve_s8, or crop the unused columns.
  releases: snapshot

- id: conv-1xn-overlapping-borders
  title: A convolution over one row is refused when its left and right borders overlap
  kernels: [arm_convolve_wrapper_s8, arm_convolve_1_x_n_s8]
  paths: mve
  kind: status
  when: >
    status == -3 and one_row and -(-w.pad_before // w.stride) + -(-w.pad_after // w.stride) > w.out
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 2, 4], filter: [1, 4], padding: same, out_channels: 1}
  cause: >
    arm_convolve_1_x_n_s8.c splits the outputs into a left border, a middle and a right border, and fails when
    an output belongs to both borders (CMSIS-NN issue 109).
  workaround: Call arm_convolve_s8.
  releases: snapshot

- id: conv-1xn-window-outside-row
  title: A convolution over one row runs away through memory when a window lies beyond the row's end
  kernels: [arm_convolve_wrapper_s8, arm_convolve_1_x_n_s8]
  paths: mve
  kind: [fault, over-read]
  when: >
    one_row and max(w.pad_before, w.pad_after) > w.filter and function in ("arm_nn_mat_mul_core_1x_s8", None)
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 1, 4], filter: 1, out_channels: 1, padding: [0, 2, 0, 2]}
  cause: >
    arm_convolve_1_x_n_s8.c shortens the filter by the padding under it, and passes the length to
    arm_nn_mat_mul_core_1x_s8 even when it has become negative.
  workaround: Call arm_convolve_s8. SAME and VALID never cause this.
  releases: snapshot

- id: mat-mult-reads-past-filter
  title: The Helium matrix product reads up to 16 bytes past the filter
  kernels: arm_convolve_*s8*
  paths: mve
  kind: over-read
  when: >
    buffer == "filter" and side == "after" and distance <= 16
    and function in ("arm_nn_mat_mult_nt_t_s8", "arm_nn_mat_mul_core_1x_s8")
  case: {kernel: arm_convolve_wrapper_s8, input: [1, 1, 1, 1], filter: 1, out_channels: 1}
  cause: >
    The assembly loops in arm_nn_mat_mult_nt_t_s8.c and arm_nn_mat_mul_core_1x_s8.c load the next vector of
    weights at the end of each round, the last one too. The value is not used.
  workaround: Keep 16 readable bytes after the weights.
  releases: snapshot

- id: conv-s16-no-bias-rounding
  title: An int16 convolution with no bias rounds differently on DSP cores
  kernels: [arm_convolve_wrapper_s16, arm_convolve_fast_s16]
  paths: dsp
  kind: mismatch
  when: not bias and terms < 512 and dilation == (1, 1) and largest_error <= 2 and not unwritten
  case: {kernel: arm_convolve_wrapper_s16, input: [1, 1, 9, 4], filter: 1, bias: false}
  cause: >
    With a NULL bias, arm_convolve_fast_s16.c and arm_nn_mat_mult_kernel_s16.c scale by the whole Q31 multiplier and
    round twice. With a bias, and on every other path, the multiplier is cut to Q15 and there is one rounding.
  workaround: Pass a bias of zeros.
  releases: snapshot
