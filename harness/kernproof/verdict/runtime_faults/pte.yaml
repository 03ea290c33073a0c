# What ExecuTorch's Cortex-M back end gets wrong, aborts on, refuses or lacks. verdict/faults.py explains the keys, and
# inputs/models/facts.py the names in `when`. Files are under backends/cortex_m/ops/. The causes were read from the
# source, and are model-labelled: a language model judged them. None was run.
name: ExecuTorch 1.5
assumed: {commit: cff6f4dd, date: 2026-08-22}
oldest_library: v7.0.0

# The operators of operators.yaml and, without their aten::, those of kernels/portable/functions.yaml.
operators:
  int8: [cortex_m::maximum, cortex_m::minimum, cortex_m::pad, cortex_m::quantized_activation, cortex_m::quantized_add,
    cortex_m::quantized_avg_pool2d, cortex_m::quantized_avg_pool2d_nhwc, cortex_m::quantized_batch_matmul,
    cortex_m::quantized_conv2d, cortex_m::quantized_conv2d_nhwc, cortex_m::quantized_depthwise_conv2d,
    cortex_m::quantized_depthwise_conv2d_nhwc, cortex_m::quantized_linear, cortex_m::quantized_max_pool2d,
    cortex_m::quantized_max_pool2d_nhwc, cortex_m::quantized_mul, cortex_m::quantized_transpose_conv2d,
    cortex_m::quantized_transpose_conv2d_nhwc, cortex_m::softmax, cortex_m::transpose]
  int8 int16: [cortex_m::dequantize_per_tensor, cortex_m::quantized_div]
  float32: [cortex_m::quantize_per_tensor]
  any: [_adaptive_avg_pool2d, _cdist_forward, _conj_physical, _log_softmax, _native_batch_norm_legit,
    _native_batch_norm_legit_no_training, _pdist_forward, _softmax, _to_copy, _upsample_bilinear2d_aa, abs, acos,
    acosh, add, addmm, alias_copy, amax, amin, any, arange, argmax, argmin, as_strided_copy, asin, asinh, atan, atan2,
    atanh, avg_pool2d, bitwise_and, bitwise_left_shift, bitwise_not, bitwise_or, bitwise_right_shift, bitwise_xor,
    bmm, cat, ceil, clamp, clone, constant_pad_nd, convolution, convolution_backward, copy, copy_, cos, cosh, cumsum,
    detach_copy, diagonal_copy, div, elu, embedding, empty, eq, erf, exp, expand_copy, expm1, fill, flip, floor,
    floor_divide, fmod, full, full_like, gather, ge, gelu, glu, grid_sampler_2d, gt, hardtanh, index, index_put,
    index_put_, index_select, isinf, isnan, le, leaky_relu, lift_fresh_copy, log, log10, log1p, log2, logical_and,
    logical_not, logical_or, logical_xor, logit, lt, masked_fill, masked_scatter, masked_select, max,
    max_pool2d_with_indices, max_pool2d_with_indices_backward, maximum, mean, min, minimum, mm, mul, narrow_copy,
    native_dropout, native_group_norm, native_layer_norm, ne, neg, nonzero, ones, permute_copy, pixel_shuffle,
    pixel_unshuffle, pow, prod, rand, randn, reciprocal, reflection_pad1d, reflection_pad2d, reflection_pad3d, relu,
    remainder, repeat, repeat_interleave, replication_pad1d, replication_pad2d, replication_pad3d, roll, round, rsqrt,
    rsub, scalar_tensor, scatter, scatter_add, select_copy, select_scatter, sigmoid, sign, sin, sinh, slice_copy,
    slice_scatter, split_copy, split_with_sizes_copy, sqrt, squeeze_copy, stack, sub, sum, t_copy, tan, tanh, topk,
    transpose_copy, tril, trunc, unbind_copy, unfold_copy, unsqueeze_copy, upsample_bilinear2d, upsample_nearest2d,
    var, var_mean, view_as_real_copy, view_copy, where, zeros]

faults:
  - id: executorch-lacks-operator
    title: ExecuTorch has no kernel for this operator, so the method does not load
    effect: refuses
    when: not is_known and ("aten::" in operator or "cortex_m::" in operator)
    cause: Neither the Cortex-M back end nor the portable kernels have it.
    remedy: Export with the version of ExecuTorch that you run, and decompose or replace the operator.

  - id: executorch-lacks-type
    title: ExecuTorch's Cortex-M kernel does not take this type
    effect: refuses
    when: types and x and x.type not in types
    cause: Each operator checks its tensors' types, or takes them for int8.
    remedy: Quantise the layer to int8 with CortexMQuantizer.

  - id: executorch-sums-overflow
    title: On an input in the layer's range, its sums overflow 32 bits
    effect: wrong
    when: overflows
    shows: on the worst input
    cause: CMSIS-NN sums, and scales, in 32 bits. The bias, the weights and the scales leave no room.
    remedy: >
      Look for a channel whose weights are nearly zero beside its bias, or an output that was nearly constant during
      calibration. Prune it, or calibrate on more varied data.

  - id: executorch-needs-channels-last
    title: ExecuTorch refuses a convolution or a pooling whose tensors are not channels-last
    effect: refuses
    operators: [cortex_m::quantized_conv2d, cortex_m::quantized_depthwise_conv2d, cortex_m::quantized_transpose_conv2d,
      cortex_m::quantized_avg_pool2d, cortex_m::quantized_max_pool2d]
    when: not (x.is_channels_last and output.is_channels_last)
    cause: Each of these operators checks the order of its tensors' axes.
    remedy: Export with the model and its example input in torch.channels_last.

  - id: executorch-depthwise-batch
    title: ExecuTorch refuses a depthwise convolution over a batch
    effect: refuses
    operators: [cortex_m::quantized_depthwise_conv2d, cortex_m::quantized_depthwise_conv2d_nhwc]
    when: x.shape[0] != 1
    cause: op_quantized_depthwise_conv2d.cpp allows a batch of 1.
    remedy: Export with a batch of 1.

  - id: executorch-conv-one-scale
    title: ExecuTorch refuses a convolution that lacks a multiplier for each channel
    effect: refuses
    operators: [cortex_m::quantized_conv2d, cortex_m::quantized_conv2d_nhwc]
    when: arguments[8].size != arguments[1].shape[0]
    cause: op_quantized_conv2d.cpp compares the two counts.
    remedy: Quantise the weights for each channel.

  - id: executorch-linear-first-scale
    title: ExecuTorch uses the first of a linear layer's scales for all its channels
    effect: wrong
    operators: [cortex_m::quantized_linear]
    when: min(arguments[7]) != max(arguments[7]) or min(arguments[8]) != max(arguments[8])
    cause: op_quantized_linear.cpp reads element 0 of the multipliers and of the shifts.
    remedy: Quantise the weights of nn.Linear with one scale.

  - id: executorch-max-pool-limits
    title: ExecuTorch refuses a max pooling with dilation, with ceil_mode, or whose zero point changes
    effect: refuses
    operators: [cortex_m::quantized_max_pool2d, cortex_m::quantized_max_pool2d_nhwc]
    when: max(arguments[4]) > 1 or arguments[5] or arguments[6] != arguments[7]
    cause: cortex_m_ops_common.h and op_quantized_max_pool2d.cpp check all three.
    remedy: Use a dilation of 1, pad the input in place of ceil_mode, and let the output share the input's quantisation.

  - id: executorch-softmax-limits
    title: ExecuTorch refuses a softmax over any axis but the last, or whose output's zero point is not -128
    effect: refuses
    operators: [cortex_m::softmax]
    when: arguments[1] not in (-1, x.rank - 1) or arguments[3] != -128
    cause: op_softmax.cpp checks both. The exporter lets a channels-last softmax over the channels through.
    remedy: Permute the axis to the end and call contiguous() before the layer.

  - id: executorch-rows-out-of-order
    title: ExecuTorch takes the rows of a channels-last tensor as they lie in memory
    effect: wrong
    operators: [cortex_m::softmax, cortex_m::quantized_linear, cortex_m::quantized_batch_matmul]
    when: not x.is_in_order and (operator != "cortex_m::softmax" or arguments[1] in (-1, x.rank - 1))
    cause: These operators never read dim_order.
    remedy: &contiguous Call contiguous() on the tensor before the layer.

  - id: executorch-transpose-out-of-order
    title: ExecuTorch permutes a channels-last tensor as if it were contiguous
    effect: wrong
    operators: [cortex_m::transpose]
    when: rank <= 4 and not permutes_bytes_alike
    cause: op_transpose.cpp never reads dim_order.
    remedy: *contiguous

  - id: executorch-broadcast
    title: ExecuTorch aborts on an addition or a product that broadcasts anything but one value for each channel
    effect: aborts
    operators: [cortex_m::quantized_add, cortex_m::quantized_mul]
    when: >
      x.shape != inputs[1].shape and not (x.rank == inputs[1].rank == 4
      and x.shape[1] == inputs[1].shape[1] == min(x.size, inputs[1].size))
    cause: validate_cmsis_nn_tensor_requirements in cortex_m_ops_common.h asserts equal sizes.
    remedy: Expand the smaller operand to the larger one's shape first.

  - id: executorch-operands-out-of-order
    title: ExecuTorch pairs the elements of two tensors as they lie in memory, and these do not match
    effect: wrong
    operators: [cortex_m::quantized_add, cortex_m::quantized_mul, cortex_m::minimum, cortex_m::maximum]
    when: >
      not (x.layout == inputs[1].layout == output.layout if x.shape == inputs[1].shape
      else x.rank != 4 or output.is_channels_last if "quantized" in operator
      else min(x.size, inputs[1].size) == 1 or x.is_in_order and inputs[1].is_in_order and output.is_in_order)
    cause: These operators never read dim_order.
    remedy: Give both operands one shape and one memory format.

  - id: executorch-too-many-axes
    title: ExecuTorch refuses a pad or a permutation over more than four axes
    effect: refuses
    operators: [cortex_m::pad, cortex_m::transpose]
    when: rank > 4
    cause: op_pad.cpp and op_transpose.cpp check the number of axes.
    remedy: &fewer_axes Reshape the tensor to four axes or fewer before this layer, and back after it.

  - id: executorch-extremum-five-axes
    title: ExecuTorch computes only the last four axes of a minimum or maximum
    effect: wrong
    operators: [cortex_m::minimum, cortex_m::maximum]
    when: rank > 4 and output.size > output.shape[-1] * output.shape[-2] * output.shape[-3] * output.shape[-4]
    cause: op_minimum.cpp and op_maximum.cpp give the library the last four sizes.
    remedy: *fewer_axes
