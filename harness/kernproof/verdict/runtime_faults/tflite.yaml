# What TensorFlow Lite Micro (TFLM) gets wrong, aborts on, refuses or lacks. verdict/faults.py explains the keys, and
# inputs/models/facts.py the names in `when`. Files are under tensorflow/lite/micro/kernels/. The causes are
# model-labelled: a language model judged them from the source.
# tests/models/test_faults.py tries those outside cmsis_nn/ on a real TFLM.
name: TensorFlow Lite Micro
assumed: {commit: 90b983c2, date: 2026-08-20}

# From each date on, TFLM does not compile with a CMSIS-NN whose header has a lower revision.
needs_library:
  2023-09-19: [12, 0, 0]
  2023-11-14: [12, 4, 0]
  2024-02-09: [13, 0, 0]
  2024-04-29: [16, 0, 0]
  2024-09-09: [16, 3, 0]
  2024-09-17: [17, 0, 0]
  2024-11-12: [18, 0, 0]

# Every operator of micro_mutable_op_resolver.h, by the types that its main input may have.
operators:
  any: [ASSIGN_VARIABLE, BROADCAST_ARGS, BROADCAST_TO, CALL_ONCE, IF, READ_VARIABLE, RESHAPE, SHAPE, SQUEEZE, VAR_HANDLE,
    WHILE]
  bool: [LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, REDUCE_ALL]
  float32: [CEIL, COS, EXP, FLOOR, FLOOR_DIV, FLOOR_MOD, L2_POOL_2D, LOG, NEG, ROUND, SIN, SQRT, SQUARE]
  float32 int8: [ADD_N, ARG_MAX, ARG_MIN, BATCH_TO_SPACE_ND, CUMSUM, DEPTH_TO_SPACE, ELU, EMBEDDING_LOOKUP, GATHER,
    GATHER_ND, HARD_SWISH, L2_NORMALIZATION, LOG_SOFTMAX, MIRROR_PAD, REDUCE_MAX, REDUCE_MIN, RESIZE_BILINEAR,
    SPACE_TO_BATCH_ND, SPACE_TO_DEPTH, SVDF]
  float32 int8 int16: [ABS, AVERAGE_POOL_2D, BATCH_MATMUL, CONV_2D, DEPTHWISE_CONV_2D, EXPAND_DIMS, FULLY_CONNECTED,
    LEAKY_RELU, LOGISTIC, MAX_POOL_2D, MEAN, PRELU, RELU, RELU6, RESIZE_NEAREST_NEIGHBOR, RSQRT, SELECT_V2, SOFTMAX, SUM,
    TANH, TRANSPOSE, TRANSPOSE_CONV, UNIDIRECTIONAL_SEQUENCE_LSTM]
  float32 int8 int32: [DIV, FILL]
  float32 int8 int16 int32: [ADD, DYNAMIC_UPDATE_SLICE, MUL, PAD, PADV2, SPLIT, SPLIT_V, SQUARED_DIFFERENCE, SUB, UNPACK]
  float32 int8 int16 int32 bool: [SLICE, STRIDED_SLICE]
  float32 int8 int16 int32 int64: [GREATER, MAXIMUM, MINIMUM, PACK]
  float32 int8 int16 int32 int64 bool: [CONCATENATION]
  float32 int8 int16 int32 int64 uint8 bool: [REVERSE_V2]
  float32 int8 int16 int32 uint8: [QUANTIZE]
  float32 int8 int16 int32 uint32 bool: [CAST]
  float32 int8 int32 int64: [GREATER_EQUAL, LESS, LESS_EQUAL, ZEROS_LIKE]
  float32 int8 int32 int64 bool: [EQUAL, NOT_EQUAL]
  int8 int16 uint8: [DEQUANTIZE]

faults:
  # Any layer
  - id: tflm-lacks-operator
    title: TFLM has no such operator, so AllocateTensors fails
    effect: refuses
    when: not is_known and "CUSTOM" not in operator
    cause: micro_mutable_op_resolver.h has no Add function for it.
    remedy: >
      Build the layer from operators that TFLM has, and train or convert again. For GELU, use hard swish or
      x * sigmoid(1.702 * x). For TILE, concatenate. Give the converter a fixed batch size, which removes many others.

  - id: tflm-lacks-tensorflow-operator
    title: TFLM cannot run the operators of full TensorFlow
    effect: refuses
    when: '"CUSTOM Flex" in operator'
    cause: They need the Flex delegate, which only LiteRT has.
    remedy: >
      Take SELECT_TF_OPS out of converter.target_spec.supported_ops, and replace what the converter then rejects. For an
      LSTM, give the model a fixed batch size.

  - id: tflm-lacks-type
    title: TFLM does not have this operator for this type
    effect: refuses
    when: types and x and x.type not in types
    cause: The operator's Prepare or Eval returns an error for the type.
    remedy: >
      Convert with full int8 quantisation, and not to uint8 or float16. If the layer is int8 or int16 already, replace
      it, or keep it in float32 with the converter's denylisted_ops.

  - id: tflm-lacks-int64-index
    title: TFLM takes or gives only int32 indices, axes and sizes in this operator
    effect: refuses
    operators: [ARG_MAX, ARG_MIN, SHAPE, GATHER, GATHER_ND, MEAN, SUM, REDUCE_MAX, REDUCE_MIN, CUMSUM, PAD, PADV2]
    when: output.type == "int64" or inputs[1].type == "int64"
    cause: The operator's Prepare or Eval checks the type, or reads the values as int32.
    remedy: Ask for int32, as with output_type=tf.int32, or take the greatest class in your own code.

  - id: tflm-lacks-conversion
    title: TFLM cannot convert between these two types
    effect: refuses
    operators: [QUANTIZE, CAST]
    when: >
      x.type in types and output.type not in (("int8", "int16", "int32", "uint32", "float32") if operator == "CAST"
      else ("int8", "int16", "int32", "uint8") if x.type == "int8" else ("int8", "int16", "int32") if x.type == "int16"
      else ("int8",) if x.type == "uint8" else ("int8", "int16"))
    cause: quantize_common.cc and cast.cc have a case for each pair that they know.
    remedy: Set the converter's inference_input_type and inference_output_type to tf.int8, and leave casts out.

  - id: tflm-converts-with-one-scale
    title: TFLM cannot quantise or dequantise a tensor with a scale for each channel
    effect: wrong
    operators: [QUANTIZE, DEQUANTIZE]
    when: x.scales > 1 or output.scales > 1
    shows: never
    cause: quantize_common.cc refuses it, and dequantize_common.cc takes the first scale for all.
    remedy: Convert with full int8 quantisation, so that no weights are dequantised while the model runs.

  - id: tflm-hybrid
    title: TFLM cannot run a layer whose weights do not suit its input, such as float32 with int8 weights
    effect: refuses
    operators: &weighted [CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED, BATCH_MATMUL, SVDF,
      UNIDIRECTIONAL_SEQUENCE_LSTM]
    when: >
      x.type in types and (output.type != x.type or (inputs[1].type != x.type if operator == "BATCH_MATMUL" else
      (x.type, inputs[1].type) not in (("float32", "float32"), ("int8", "int8"), ("int16", "int8"))
      and not ((x.type, inputs[1].type) == ("int8", "int4")
      and operator in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"))))
    cause: Each Prepare in cmsis_nn/ checks the pair of types. The float LSTM does not, and reads its weights as floats.
    remedy: >
      Convert it with full int8 or 16x8 quantisation: give the converter a representative_dataset. Optimize.DEFAULT
      alone quantises only the weights.

  - id: tflm-sparse-weights
    title: TFLM reads sparse weights as if they were dense
    effect: wrong
    operators: *weighted
    when: inputs[1].is_sparse
    cause: Nothing in TFLM reads a tensor's sparsity.
    remedy: Take Optimize.EXPERIMENTAL_SPARSITY out of converter.optimizations.

  - id: tflm-int16-zero-point
    title: TFLM refuses int16 tensors whose zero point is not 0
    effect: refuses
    operators: [CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED, BATCH_MATMUL, ADD, MUL, SOFTMAX, LOGISTIC, TANH, RELU, ABS,
      CONCATENATION, SQUARED_DIFFERENCE]
    when: x.type == "int16" and has_zero_point
    cause: The operator's Prepare checks each zero point.
    remedy: Quantise int16 tensors symmetrically, as the converter's 16x8 mode does.

  - id: tflm-needs-constant
    title: TFLM refuses a size, an axis or a padding that is computed while the model runs
    effect: refuses
    operators: [PAD, PADV2, TRANSPOSE, EXPAND_DIMS, BROADCAST_TO, RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR,
      STRIDED_SLICE, FILL, SPLIT, SPLIT_V]
    when: >
      not inputs[0 if operator in ("FILL", "SPLIT") else 2 if operator == "SPLIT_V" else 1].is_constant
      or operator == "STRIDED_SLICE" and not (inputs[2].is_constant and inputs[3].is_constant)
    cause: TFLM plans all memory ahead, so the operator's Prepare asks for a constant.
    remedy: Give every axis of the model's input a fixed size, the batch too, as in keras.Input(shape, batch_size=1).

  - id: tflm-too-many-axes
    title: TFLM refuses this operator over so many axes
    effect: refuses
    operators: [BATCH_MATMUL, STRIDED_SLICE, L2_NORMALIZATION, SPACE_TO_BATCH_ND, BATCH_TO_SPACE_ND, PRELU, PAD, PADV2,
      TRANSPOSE, SLICE, BROADCAST_TO]
    when: rank > (5 if operator in ("PAD", "PADV2", "TRANSPOSE", "SLICE", "BROADCAST_TO") else 4)
    cause: The operator's Prepare or Eval checks the number of axes.
    remedy: &fewer_axes Reshape the tensor to four axes or fewer before this layer, and back after it.

  - id: tflm-sums-overflow
    title: On an input in the layer's range, its sums overflow 32 bits
    effect: wrong
    when: overflows
    shows: on the worst input
    cause: TFLM and CMSIS-NN both sum, and scale, in 32 bits. The bias, the weights and the scales leave no room.
    remedy: >
      Look for a channel whose weights are nearly zero beside its bias, or an output that was nearly constant during
      calibration. Prune it, or calibrate on more varied data. For 16x8, keep the bias int64.

  # Convolutions and fully connected layers
  - id: tflm-transpose-conv-no-activation
    title: TFLM leaves out a transpose convolution's fused activation
    effect: wrong
    operators: [TRANSPOSE_CONV]
    when: clamps
    cause: cmsis_nn/transpose_conv.cc:122 works the clamp out for kTfLiteActNone.
    in_glue: true
    acts_as: no activation
    remedy: >
      Have the converter choose the output's range after the activation, so that the clamp changes nothing. Or keep the
      activation a layer of its own.

  - id: tflm-transpose-conv-s16-no-bias
    title: TFLM reads through NULL for a 16x8 transpose convolution with no bias
    effect: aborts
    operators: [TRANSPOSE_CONV]
    when: x.type == "int16" and not inputs[3]
    only_if: address 0 is unreadable, as under an MPU or TrustZone
    cause: cmsis_nn/transpose_conv.cc:134 reads the bias's type without a test.
    in_glue: true
    remedy: Give the layer a bias that is not all zeros, since the converter drops such a one.

  - id: tflm-s16-narrow-bias
    title: TFLM reads the int32 bias of this 16x8 layer as int64
    effect: wrong
    operators: [DEPTHWISE_CONV_2D, FULLY_CONNECTED, TRANSPOSE_CONV, UNIDIRECTIONAL_SEQUENCE_LSTM]
    when: x.type == "int16" and bias and bias.type == "int32"
    cause: In cmsis_nn/, only conv.cc looks at the type of the bias.
    remedy: Leave the converter's _experimental_full_integer_quantization_bias_type unset, so that biases are int64.

  - id: tflm-conv-s16-no-bias
    title: TFLM sums a 16x8 convolution with no bias in 32 bits, so some outputs are off by one, and large sums overflow
    effect: wrong
    operators: [CONV_2D]
    when: x.type == "int16" and not bias and options.QuantizedBiasType != 2
    shows: on the worst input
    since: {commit: e5e23055, date: 2024-04-29}
    cause: >
      cmsis_nn/conv.cc:465 takes a missing bias for an int32 one, whatever the model says. TFLM's own kernel sums in 64
      bits, and scales those sums in another way.
    in_glue: true
    acts_as: narrow sums
    remedy: Give the layer a bias, or register it with Register_CONV_2D_INT16().

  - id: tflm-depthwise-scratch-by-luck
    title: TFLM sizes this depthwise layer's scratch from an unset stride, so the kernel may write past it
    effect: wrong
    operators: [DEPTHWISE_CONV_2D]
    when: >
      path == "mve" and revision > (16, 0, 0) and x.type == inputs[1].type == "int8" and x.shape[1] == x.shape[3] == 1
      and inputs[1].shape[1] == 1 < inputs[1].shape[2] and output.shape[3] > 1 and options.DilationWFactor == 1
    shows: by luck
    cause: >
      cmsis_nn/depthwise_conv.cc:169 fills in only the padding and the dilation for the size getter. On Helium, from
      v7.0.0, a layer over one row of one channel becomes a convolution, whose scratch depends on the stride.
    in_glue: true
    remedy: >
      Use Conv1D in place of DepthwiseConv1D or SeparableConv1D on the one channel. If the converter makes it depthwise
      again, add a second input channel of zeros, or set dw_conv_params.stride in that Prepare.

  - id: tflm-depthwise-wrong-multiplier
    title: TFLM trusts a depthwise layer's depth_multiplier, and this one does not fit its tensors
    effect: wrong
    operators: [DEPTHWISE_CONV_2D]
    when: options.DepthMultiplier * x.shape[3] != output.shape[3]
    cause: cmsis_nn/depthwise_conv.cc:224 passes the option on. LiteRT works it out from the shapes.
    remedy: Convert the model again with TensorFlow's own converter, or set the option to output / input channels.

  - id: tflm-dense-scratch-index
    title: TFLM aborts on a fully connected layer over three or four axes with one scale, early in a model
    effect: aborts
    operators: [FULLY_CONNECTED]
    when: >
      x.type == inputs[1].type == "int8" and output.rank in (3, 4) and inputs[1].shape[1] % 4 == 0
      and inputs[1].scales == 1 and scratch_before < 4
    since: {commit: 47b54507, date: 2024-09-27}
    cause: >
      cmsis_nn/fully_connected.cc:309 asserts that its scratch buffer's index is at least 4, so it aborts if the layers
      before it asked for fewer buffers. Assertions are on in TFLM's default build, and off with NDEBUG.
    in_glue: true
    remedy: >
      Let the converter give Dense layers a scale for each channel, which is its default. Or reshape the input to two
      axes before the layer, or use a Conv1D of width 1.

  - id: tflm-dense-axes
    title: TFLM aborts on a fully connected layer whose output has one axis, or more than four
    effect: aborts
    operators: [FULLY_CONNECTED]
    when: output.rank not in (2, 3, 4)
    cause: cmsis_nn/fully_connected.cc:94 asserts on the number of axes. Assertions are off only with NDEBUG.
    in_glue: true
    remedy: Reshape the input to two axes before the layer, and back after it.

  - id: tflm-dense-per-channel-types
    title: TFLM refuses a 16x8 or int4 fully connected layer with a scale for each channel
    effect: refuses
    operators: [FULLY_CONNECTED]
    when: inputs[1].scales > 1 and (x.type, inputs[1].type) in (("int16", "int8"), ("int8", "int4"))
    cause: cmsis_nn/fully_connected.cc:116 allows that for int8 alone, so AllocateTensors fails.
    remedy: &one_scale Set converter._experimental_disable_per_channel_quantization_for_dense_layers = True.

  - id: tflm-dense-weight-zero-point
    title: TFLM aborts on a fully connected layer whose weights have a zero point
    effect: aborts
    operators: [FULLY_CONNECTED]
    when: x.type in ("int8", "int16") and inputs[1].zero != 0
    cause: fully_connected_common.cc asserts that it is 0. Assertions are off only with NDEBUG.
    remedy: &symmetric Quantise the weights symmetrically.

  - id: tflm-drops-weight-zero-point
    title: TFLM drops the zero point of this layer's weights
    effect: wrong
    operators: [CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, FULLY_CONNECTED]
    when: >
      x.type in ("int8", "int16") and inputs[1].has_zero_point and (operator != "FULLY_CONNECTED" or x.type == "int16"
      or inputs[1].type == "int4" or output.rank > 2 and inputs[1].shape[1] % 4 == 0)
    shows: never
    cause: >
      The library's convolutions take none, nor do its int16 and int4 fully connected kernels. cmsis_nn/fully_connected.cc
      runs an int8 layer over three or four axes as a convolution.
    acts_as: no weight zero point
    remedy: *symmetric

  - id: tflm-dense-bias-scale
    title: TFLM refuses a fully connected layer whose bias does not have the scale of its sums
    effect: refuses
    operators: [FULLY_CONNECTED]
    when: >
      x.type in ("int8", "int16") and bias and inputs[1].scales == 1
      and abs(x.scale * inputs[1].scale - bias.scale) > 0.02 * output.scale
    cause: GetQuantizedConvolutionMultipler, which fully_connected_common.cc calls, compares the two.
    remedy: Give the bias the input's scale times the weights'.

  - id: tflm-dense-shuffled
    title: TFLM reads a fully connected layer's shuffled weights as plain ones
    effect: wrong
    operators: [FULLY_CONNECTED]
    when: options.WeightsFormat
    cause: cmsis_nn/fully_connected.cc never reads weights_format.
    remedy: Convert the model again with a current converter.

  # Layers with a state
  - id: tflm-lstm-state-dropped
    title: TFLM hands the library's LSTM no state, so a stream is wrong from its second Invoke
    effect: wrong
    operators: &lstm [UNIDIRECTIONAL_SEQUENCE_LSTM]
    when: x.type != "float32" and is_stream and revision >= (19, 1, 0)
    cause: >
      cmsis_nn/unidirectional_sequence_lstm.cc:287 and 315 leave hidden_state NULL, and give scratch for cell_state. The
      library then starts from rest, where TFLM's own kernel carries on.
    in_glue: true
    acts_as: no state
    remedy: >
      In both functions of cmsis_nn/unidirectional_sequence_lstm.cc that fill cmsis_buffers, set its hidden_state and
      cell_state to the data of the tensors kLstmOutputStateTensor and kLstmCellStateTensor, and link what
      `kernproof workaround MODEL` writes. That is about a tenth of the instructions of TFLM's own kernel.

  - id: tflm-lstm-library-has-no-state
    title: This library's LSTM cannot carry a state, so a stream is wrong from its second Invoke
    effect: wrong
    operators: *lstm
    when: x.type != "float32" and is_stream and (13, 0, 0) <= revision < (19, 1, 0)
    cause: From v6.0.0 until its commit 4ab83cc3, the library starts each call from rest.
    in_glue: true
    acts_as: no state
    remedy: >
      Move to CMSIS-NN 4ab83cc3 or later, such as main. In TFLM's cmsis_nn/unidirectional_sequence_lstm.cc, point
      hidden_state and cell_state of cmsis_buffers at the layer's two state tensors, and link what
      `kernproof workaround MODEL` writes. That is about a tenth of the instructions of TFLM's own kernel.

  - id: tflm-lstm-restarts
    title: TFLM's LSTM starts from rest at every Invoke, where LiteRT's carries on
    effect: wrong
    operators: *lstm
    when: x.type != "float32" and not is_stream and revision >= (13, 0, 0)
    only_if: you feed one sequence in several parts
    shows: never
    cause: cmsis_nn/unidirectional_sequence_lstm.cc hands the library no state.
    in_glue: true
    acts_as: no state
    remedy: Check such a model with --steps 2.

  - id: tflm-lstm-typed-registration
    title: TFLM aborts in an LSTM that is registered for one type
    effect: aborts
    operators: *lstm
    when: x.type != "float32" and revision >= (13, 0, 0)
    only_if: you use Register_UNIDIRECTIONAL_SEQUENCE_LSTM_INT8 or _INT16 without NDEBUG
    shows: never
    cause: cmsis_nn/unidirectional_sequence_lstm.cc:499 and 526 assert that the int8 weights are int16.
    in_glue: true
    remedy: Use the plain registration.

  - id: tflm-lstm-variant
    title: TFLM refuses an LSTM with peepholes, projection, normalisation or coupled gates
    effect: refuses
    operators: *lstm
    when: >
      not inputs[1] or inputs[9] or inputs[10] or inputs[11] or inputs[16] or inputs[17] or inputs[20] or inputs[21]
      or inputs[22] or inputs[23]
    cause: ValidateTensorStatus in lstm_eval.cc allows none of their tensors.
    remedy: Use a plain keras.layers.LSTM.

  - id: tflm-lstm-activation
    title: TFLM computes a sigmoid, or aborts, where an LSTM's activation is not tanh
    effect: wrong
    operators: *lstm
    when: options.FusedActivationFunction != 4
    cause: cmsis_nn/unidirectional_sequence_lstm.cc:217 takes all else for a sigmoid, and lstm_eval.h asserts.
    remedy: Leave the LSTM's activation at tanh.

  - id: tflm-lstm-one-scale
    title: TFLM uses the first of an LSTM's scales for all its channels
    effect: wrong
    operators: *lstm
    when: inputs[2].scales > 1 or inputs[6].scales > 1
    cause: lstm_eval_common.cc keeps one multiplier for each gate's weights.
    remedy: Quantise the LSTM's weights with one scale each.

  - id: tflm-svdf-no-bias
    title: TFLM reads through NULL for an int8 SVDF with no bias
    effect: aborts
    operators: [SVDF]
    when: x.type == "int8" and not bias
    cause: cmsis_nn/svdf.cc:162 and 271 use the bias without a test.
    remedy: Give the layer a bias.

  - id: tflm-svdf-bias-scale
    title: TFLM refuses an SVDF whose bias does not have the scale of its sums
    effect: refuses
    operators: [SVDF]
    when: x.type == "int8" and bias and abs(bias.scale - inputs[4].scale * inputs[2].scale) >= 0.00001
    cause: cmsis_nn/svdf.cc:160 compares the two.
    remedy: Give the bias the state's scale times that of the time weights.

  - id: tflm-svdf-state
    title: TFLM ignores the zero point of an SVDF's state, and takes its type from the time weights
    effect: wrong
    operators: [SVDF]
    when: x.type == "int8" and (inputs[4].zero != 0 or inputs[4].type != inputs[2].type)
    cause: The library's SVDF takes no such zero point, and cmsis_nn/svdf.cc:313 picks the kernel by the time weights.
    in_glue: true
    remedy: Quantise the state symmetrically, with the type of the time weights.

  - id: tflm-svdf-helium-macro
    title: TFLM refuses an SVDF on Helium
    effect: refuses
    operators: [SVDF]
    when: x.type == "int8" and path == "mve"
    only_if: it is built with neither KERNELS_OPTIMIZED_FOR_SPEED nor KERNELS_OPTIMIZED_FOR_SIZE
    since: {commit: 5a46ab0e, date: 2024-11-01}
    cause: cmsis_nn/svdf.cc:210 needs one of them to know where to keep the sums of the weights.
    in_glue: true
    remedy: Define the first, as TFLM's Makefile does.

  - id: tflm-svdf-size-macro
    title: TFLM refuses an SVDF with int8 state on a core without Helium
    effect: refuses
    operators: [SVDF]
    when: inputs[2].type == x.type == "int8" and path != "mve"
    only_if: it is built with KERNELS_OPTIMIZED_FOR_SIZE
    since: {commit: 5a46ab0e, date: 2024-11-01}
    cause: cmsis_nn/svdf.cc:320 demands a scratch buffer that only Helium asks for.
    in_glue: true
    remedy: Define KERNELS_OPTIMIZED_FOR_SPEED in its place.

  # Layers that move data
  - id: tflm-pad-five-axes
    title: TFLM pads only the last four axes of an int8 tensor, and leaves the rest of the output unwritten
    effect: wrong
    operators: [PAD, PADV2]
    when: x.type == "int8" and rank == 5 and output.shape[0] > 1
    since: &pad_and_transpose {commit: 392b78f2, date: 2025-03-20}
    cause: cmsis_nn/pad.cc:54 gives the library four axes, although Prepare allows five.
    in_glue: true
    remedy: *fewer_axes

  - id: tflm-transpose-five-axes
    title: TFLM never writes the output of an int8 transpose over five axes, and reports success
    effect: wrong
    operators: [TRANSPOSE]
    when: x.type == "int8" and rank == 5
    since: *pad_and_transpose
    cause: cmsis_nn/transpose.cc:83 drops the error that line 30 returns.
    in_glue: true
    remedy: *fewer_axes

  - id: tflm-extremum-five-axes
    title: TFLM aborts on a minimum or maximum over more than four axes
    effect: aborts
    operators: [MINIMUM, MAXIMUM]
    when: rank > 4
    since: &extremum {commit: 740cef38, date: 2025-02-05}
    cause: cmsis_nn/maximum_minimum.cc:34 extends each shape to four axes, whatever its type.
    in_glue: true
    remedy: *fewer_axes

  - id: tflm-space-to-batch-pad-value
    title: TFLM pads SPACE_TO_BATCH_ND with whatever its arena held, and not with the zero point
    effect: wrong
    operators: [SPACE_TO_BATCH_ND]
    when: output.size > x.size and output.zero != 0
    cause: &pad_value space_to_batch_nd.cc never sets output_offset (TFLM issues 1646 and 2319).
    acts_as: no output zero point
    remedy: >
      Keras's dilated convolutions convert to this. Write them as Conv2D with a fixed batch size, so that the converter
      keeps the dilation in the layer. Or pad with a layer of your own, to a multiple of the dilation.

  - id: tflm-space-to-batch-dirty-arena
    title: TFLM pads SPACE_TO_BATCH_ND with whatever its arena held
    effect: wrong
    operators: [SPACE_TO_BATCH_ND]
    when: output.size > x.size and output.zero == 0
    only_if: the arena is not all zeros when the interpreter is made
    cause: *pad_value
    remedy: Clear the arena first.

  - id: tflm-slice-masks
    title: TFLM ignores the new axes, the ellipsis and the offset of a strided slice
    effect: refuses
    operators: [STRIDED_SLICE]
    when: options.EllipsisMask or options.NewAxisMask or options.Offset
    cause: strided_slice_common.cc sets those masks to 0, and its check of the output's shape then fails.
    remedy: Write out every axis of the slice, and add axes with Reshape.

  - id: tflm-concatenation-limits
    title: TFLM refuses to concatenate over 10 inputs, or with an activation, or inputs that are quantised differently
    effect: refuses
    operators: [CONCATENATION]
    when: input_count > 10 or options.FusedActivationFunction or x.type == "int8" and rescales
    cause: Prepare in concatenation.cc checks all three.
    remedy: Concatenate in steps of up to 10 inputs that share one scale, and keep the activation a layer of its own.

  # Others
  - id: tflm-pool-rescales
    title: TFLM refuses a pooling or a reduction whose output is not quantised as its input is
    effect: refuses
    operators: [AVERAGE_POOL_2D, MAX_POOL_2D, REDUCE_MAX, REDUCE_MIN]
    when: x.zero != output.zero or abs(x.scale - output.scale) > (0.000001 if "POOL" in operator else 0)
    cause: pooling_common.cc and reduce_common.cc compare the two.
    remedy: Give the output the input's scale and zero point, as TensorFlow's own converter does.

  - id: tflm-relu6-rescales
    title: TFLM does not rescale in RELU6, so the next layer misreads its output
    effect: wrong
    operators: [RELU6]
    when: rescales
    shows: never
    cause: Relu6Prepare in activations_common.cc never looks at the output's quantisation.
    remedy: Put the ReLU6 straight after a convolution, Dense or Add layer, so that the converter fuses it.

  - id: tflm-fixed-output-scale
    title: TFLM refuses this operator unless its output has the usual scale and zero point
    effect: refuses
    operators: [SOFTMAX, LOG_SOFTMAX, LOGISTIC, TANH]
    when: >
      operator in ("LOGISTIC", "TANH") and output.type == "int16" and abs(output.scale * 32768 - 1) > 0.001
      or x.type == output.type == "int8" and operator != "TANH"
      and (output.zero != (127 if operator == "LOG_SOFTMAX" else -128)
      or operator != "LOGISTIC" and output.scale != (0.0625 if operator == "LOG_SOFTMAX" else 0.00390625))
      or operator == "SOFTMAX" and output.type == "int16" and (output.zero != (-32768 if x.type == "int8" else 0)
      or abs(output.scale * (65536 if x.type == "int8" else 32768) - 1) > 0.001)
    cause: softmax_common.cc, log_softmax.cc, logistic_common.cc and tanh.cc check them.
    remedy: &usual_scale Leave the output's quantisation to TensorFlow's own converter.

  - id: tflm-assumed-output-scale
    title: TFLM takes this operator's output to have the usual scale and zero point, and it has not
    effect: wrong
    operators: [LOGISTIC, TANH, L2_NORMALIZATION]
    when: >
      output.type == "int8" and (abs(output.scale * (256 if operator == "LOGISTIC" else 128) - 1) > 0.005
      or operator != "LOGISTIC" and output.zero != 0)
    shows: never
    cause: logistic.cc, tanh.cc and l2norm.cc never read them.
    remedy: *usual_scale

  - id: tflm-hard-swish-scale
    title: TFLM refuses a hard swish whose output's scale is over 128 times finer than its input's
    effect: refuses
    operators: [HARD_SWISH]
    when: x.type == "int8" and x.scale >= 128 * output.scale
    cause: hard_swish_common.cc allows no shift to the left.
    remedy: &varied_data Calibrate on data for which the layer's output is not nearly constant.

  - id: tflm-bilinear-options
    title: TFLM refuses a bilinear resize with both align_corners and half_pixel_centers
    effect: refuses
    operators: [RESIZE_BILINEAR]
    when: options.AlignCorners and options.HalfPixelCenters
    cause: Prepare in resize_bilinear.cc checks them.
    remedy: Leave one of the two off.

  - id: tflm-add-scale
    title: TFLM aborts on an addition whose output's scale is far finer than its inputs'
    effect: aborts
    operators: [ADD, SUB]
    when: >
      x.type in ("int8", "int16")
      and 2 * max(x.scale, inputs[1].scale) >= (32768 if x.type == "int16" else 1048576) * output.scale
    cause: QuantizeMultiplierSmallerThanOneExp, which cmsis_nn/add.cc:93 and sub_common.cc call, checks its argument.
    remedy: *varied_data

  # Faults that only an older TFLM has
  - id: tflm-dense-per-channel
    title: TFLM uses one scale for all channels of a fully connected layer or, from 2024-05-29, refuses it
    effect: wrong
    operators: [FULLY_CONNECTED]
    when: x.type == inputs[1].type == "int8" and inputs[1].scales > 1
    until: {commit: 47b54507, date: 2024-09-27}
    cause: fully_connected_common.cc read only the first scale, as the copy in Arduino's library still does.
    acts_as: first scale
    remedy: *one_scale

  - id: tflm-conv-groups
    title: TFLM takes each filter of a grouped convolution to span all the input's channels
    effect: wrong
    operators: [CONV_2D]
    when: x.type != "float32" and inputs[1].shape[3] != x.shape[3]
    until: {commit: 0ec823ed, date: 2024-02-09}
    cause: cmsis_nn/conv.cc gave the library the input's channels for the filter's.
    in_glue: true
    remedy: Split the layer into one convolution for each group.

  - id: tflm-depthwise-batch
    title: TFLM aborts on an int8 depthwise convolution over a batch
    effect: aborts
    operators: [DEPTHWISE_CONV_2D]
    when: x.type == "int8" and x.shape[0] > 1
    until: {commit: cc99d059, date: 2026-05-27}
    cause: cmsis_nn/depthwise_conv.cc asserted a batch of 1 (TFLM pull request 3562).
    in_glue: true
    remedy: &batch_of_one Convert with a batch size of 1. TimeDistributed and dilated layers also make batches.

  - id: tflm-pool-batch
    title: TFLM pools only the first image of a batch
    effect: wrong
    operators: [AVERAGE_POOL_2D, MAX_POOL_2D]
    when: x.type != "float32" and x.shape[0] > 1
    until: {commit: "63819227", date: 2026-06-01}
    cause: cmsis_nn/pooling.cc gave the library a batch of 1 (TFLM pull request 3584).
    in_glue: true
    remedy: *batch_of_one

  - id: tflm-pad-few-axes
    title: TFLM aborts on, or is wrong in, an int8 PAD over fewer than four axes
    effect: wrong
    operators: [PAD, PADV2]
    when: x.type == "int8" and rank < 4
    since: *pad_and_transpose
    until: &few_axes {commit: 2ba41b0f, date: 2026-05-27}
    cause: cmsis_nn/pad.cc read four sizes from every shape (TFLM pull request 3563).
    in_glue: true
    remedy: &four_axes Reshape the tensors to four axes before this layer, and back after it.

  - id: tflm-extremum-one-axis
    title: TFLM takes a vector for a single value in an int8 minimum or maximum
    effect: wrong
    operators: [MINIMUM, MAXIMUM]
    when: x.type == "int8" and (x.rank == 1 < x.size or inputs[1].rank == 1 < inputs[1].size)
    since: *extremum
    until: *few_axes
    cause: cmsis_nn/maximum_minimum.cc knew only two to four axes (TFLM pull request 3563).
    in_glue: true
    remedy: *four_axes

  - id: tflm-matmul-adjoint
    title: TFLM is wrong in a batch matmul with adj_x
    effect: wrong
    operators: [BATCH_MATMUL]
    when: options.AdjX and x.rank > 2 and inputs[1].rank > 2 and inputs[1].shape[-3] == 1
    until: {commit: c36885e9, date: 2026-04-09}
    cause: batch_matmul.cc folded the batch into the wrong axis (TFLM pull request 3413).
    remedy: Transpose the left side in a layer of its own.

  - id: tflm-matmul-shape
    title: TFLM gives the library's batch matmul the left side's shape transposed
    effect: wrong
    operators: [BATCH_MATMUL]
    when: x.type != "float32" and x.shape[-1] != x.shape[-2]
    since: {commit: 89f99a9e, date: 2024-09-09}
    until: {commit: "92450028", date: 2024-11-06}
    cause: cmsis_nn/batch_matmul.cc treated integers as its float code needs (TFLM pull request 2741).
    in_glue: true
    remedy: Update TFLM.

  - id: tflm-nearest-half-pixel
    title: TFLM ignores half_pixel_centers in a nearest-neighbour resize
    effect: wrong
    operators: [RESIZE_NEAREST_NEIGHBOR]
    when: >
      options.HalfPixelCenters and (output.shape[1] % x.shape[1] != 0 or output.shape[2] % x.shape[2] != 0)
    until: {commit: ef48280f, date: 2026-02-10}
    cause: resize_nearest_neighbor.cc set it to false.
    remedy: Enlarge by a whole factor, where it makes no difference.

  - &no_int16
    id: tflm-had-no-int16-relu6
    title: TFLM does not have this operator for int16
    effect: refuses
    operators: [RELU6]
    when: x.type == "int16"
    until: {commit: ef2179ce, date: 2024-09-26}
    cause: The operator's Eval had no case for it.
    remedy: Convert with int8 quantisation.
  - {<<: *no_int16, id: tflm-had-no-int16-extremum, operators: [MINIMUM, MAXIMUM],
    until: {commit: 19aaea85, date: 2024-09-09}}
  - {<<: *no_int16, id: tflm-had-no-int16-transpose, operators: [TRANSPOSE, UNPACK, GREATER],
    until: {commit: 39209b41, date: 2025-03-17}}
  - {<<: *no_int16, id: tflm-had-no-int16-relu, operators: [RELU],
    until: {commit: b78bb7e3, date: 2025-03-21}}
  - {<<: *no_int16, id: tflm-had-no-int16-pack, operators: [PACK],
    until: {commit: 7a7a3de0, date: 2025-08-20}}
  - {<<: *no_int16, id: tflm-had-no-int16-prelu, operators: [PRELU],
    until: {commit: aa6e6251, date: 2025-09-09}}

  - &not_yet
    id: tflm-had-no-batch-matmul
    title: TFLM has no such operator
    effect: refuses
    operators: [BATCH_MATMUL]
    until: {commit: 5d542d7e, date: 2023-09-06}
    cause: micro_mutable_op_resolver.h had no Add function for it.
    remedy: Build the layer from other operators.
  - {<<: *not_yet, id: tflm-had-no-embedding-lookup, operators: [EMBEDDING_LOOKUP],
    until: {commit: aa945a0f, date: 2023-07-26}}
  - {<<: *not_yet, id: tflm-had-no-reverse, operators: [REVERSE_V2],
    until: {commit: 41a9c8a6, date: 2025-07-10}}
  - {<<: *not_yet, id: tflm-had-no-reduce-min, operators: [REDUCE_MIN],
    until: {commit: 3d4cdc19, date: 2025-08-05}}
  - {<<: *not_yet, id: tflm-had-no-update-slice, operators: [DYNAMIC_UPDATE_SLICE],
    until: {commit: 62cbc8e3, date: 2025-11-10}}
  - {<<: *not_yet, id: tflm-had-no-reduce-all, operators: [REDUCE_ALL],
    until: {commit: ef382bda, date: 2026-01-08}}
