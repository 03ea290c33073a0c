- kernel: arm_convolve_wrapper_s8
  name: first layer
  input: [1, 49, 10, 1]
  filter: [10, 4]
  out_channels: 8
  stride: 2
  padding: same

- kernel: arm_fully_connected_s8
  name: classifier
  input: [1, 64]
  out_channels: 12
  input_zero_point: -128
