- id: avgpool-s16-sum-overflows
  title: An int16 average pool is wrong when a window of 65,536 or more loud values sums to 2^31
  class: model
  kernels: arm_avgpool_s16
  kind: [mismatch, undefined]
  when: >
    (rounded_sum_overflows or partial_sum_overflows and (path == "dsp" or check == "signed-overflow"))
    and check in (None, "signed-overflow") and not unwritten
  case: {kernel: arm_avgpool_s16, input: [1, 256, 256, 1], filter: [256, 256], data_pattern: least}
  cause: >
    arm_avgpool_s16.c keeps a window's sum in 32 bits, and moves it away from zero by half the count before it divides.
    The DSP code saturates as it adds, so it is also wrong where only the sum so far is too large. arm_avgpool_s8.c is
    written alike, but needs a window of 16,711,936 values.
  workaround: Keep each window to 65,535 values or fewer.
  in_model: Pool in two steps, so that no window holds 65,536 values.
  releases: [v4.1.0, v5.0.0, snapshot, v6.0.0, v7.0.0, main]
