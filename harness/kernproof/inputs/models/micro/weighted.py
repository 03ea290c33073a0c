"""Layers that multiply and accumulate."""

import functools
from contextlib import suppress
from dataclasses import replace

from kernproof.errors import DomainError
from kernproof.inputs.models.graph import Tensor
from kernproof.inputs.models.micro.scales import channel_rescaling, clamp, rescaling, scale_of, single, zero_of
from kernproof.inputs.models.micro.window import pair, window
from kernproof.inputs.models.step import NoKernelError, Plan, Step, Use
from kernproof.spec.data import Array
from kernproof.spec.operator import Params

# In the schema's TensorType.
INT32 = 2


def _quantisation(step: Step, source: int = 0) -> Params:
    zero_points = {"input_zero_point": zero_of(step.tensor(source)), "output_zero_point": zero_of(step.output)}
    return zero_points | {"activation": clamp(step.layer)}


# A layer is called for its worst inputs many times in a row.
@functools.lru_cache(1)
def _scales_between(source: Tensor, weights: Tensor, output: Tensor) -> Params:
    if not weights.scales.size:
        raise NoKernelError("its weights have no scale")
    before, after = scale_of(source), scale_of(output)
    return channel_rescaling(before * scale / after for scale in weights.scales.tolist())


def _channel_scales(step: Step, source: int = 0) -> Params:
    return dict(_scales_between(step.tensor(source), step.tensor(1), step.output))


def _one_scale(step: Step) -> Params:
    return rescaling(single(scale_of(step.tensor(0)) * scale_of(step.tensor(1))) / scale_of(step.output))


def _by_types(step: Step, s8: str, s4: str, s16: str) -> str:
    return step.kernel((0, 1), int8=s8, int8_int4_int8=s4, int16_int8_int16=s16)


def _use(step: Step, kernel: str, params: Params, image: Array, weights: Array, bias: int = 2) -> Use:
    tensors = {"input": image, "filter": weights}
    if step.has(bias):
        due = "int64" if kernel.endswith("s16") and not params.get("int32_bias") else "int32"
        if step.tensor(bias).dtype != due:
            raise NoKernelError(f"{kernel} takes no {step.tensor(bias).dtype} bias")
        tensors["bias"] = step.value(bias)
    return Use(kernel, {"input": image.shape, **params, "bias": step.has(bias)}, tensors)


def _dilated_window(step: Step, weights: Array) -> Params:
    dilation = pair(step, "DilationHFactor", "DilationWFactor")
    return window(step, weights.shape[1:3]) | {"dilation": dilation} | _quantisation(step) | _channel_scales(step)


def convolution(step: Step) -> Plan:
    kernel = _by_types(step, "arm_convolve_wrapper_s8", "arm_convolve_wrapper_s4", "arm_convolve_wrapper_s16")
    image, weights = step.value(0, 4), step.value(1, 4)
    groups = max(image.shape[3] // weights.shape[3], 1)
    params = _dilated_window(step, weights) | {"out_channels": len(weights), "groups": groups}
    if kernel.endswith("s4"):
        params["int8_getter"] = True
    sums_are_narrow = step.tensor(2).dtype == "int32" if step.has(2) else step.option("QuantizedBiasType") == INT32
    if kernel.endswith("s16") and sums_are_narrow:
        params["int32_bias"] = True
    use = _use(step, kernel, params, image, weights)
    if kernel.endswith("s16") and not (sums_are_narrow or step.has(2) or "tflm-conv-s16-no-bias" in step.mended):
        # With no bias at all, Register_CONV_2D asks for 32-bit sums, whatever the model says.
        narrow = replace(use, params=use.params | {"int32_bias": True}, older=use)
        # The table of TFLM's faults reports that. Sums that overflow can only be checked in 64 bits.
        with suppress(DomainError):
            step.results(narrow)
            return Plan([narrow], step.results(use)["output"])
    return Plan([use])


def depthwise(step: Step) -> Plan:
    kernel = _by_types(step, "arm_depthwise_conv_wrapper_s8", "arm_depthwise_conv_wrapper_s4", "arm_depthwise_conv_s16")
    image, weights = step.value(0, 4), step.value(1, 4)
    return Plan(
        [_use(step, kernel, _dilated_window(step, weights) | {"out_channels": weights.shape[3]}, image, weights)]
    )


def transpose_convolution(step: Step) -> Plan:
    kernel = step.kernel((2, 1), int8="arm_transpose_conv_wrapper_s8")
    image, weights = step.value(2, 4), step.value(1, 4)
    params = window(step, weights.shape[1:3]) | _quantisation(step, 2) | _channel_scales(step, 2)
    use = _use(
        step, kernel, params | {"out_channels": len(weights), "output": step.output.shape[1:3]}, image, weights, 3
    )
    return Plan([replace(use, older=replace(use, kernel="arm_transpose_conv_s8"))])


def fully_connected(step: Step) -> Plan:
    kernel = _by_types(step, "arm_fully_connected_wrapper_s8", "arm_fully_connected_s4", "arm_fully_connected_s16")
    vectors, weights = step.value(0), step.value(1, 2)
    (out_channels, depth), per_channel = weights.shape, step.tensor(1).scales.size > 1
    if vectors.size % depth or step.option("WeightsFormat"):
        raise NoKernelError("its weights are shuffled, or do not fit its input")
    if per_channel and not kernel.endswith("s8"):
        raise NoKernelError(f"{kernel} takes one scale, and it has one for each channel")
    params = _quantisation(step) | (_channel_scales(step) if per_channel else _one_scale(step))
    params["out_channels"] = out_channels
    filter_zero = zero_of(step.tensor(1))
    own = {"per_channel": per_channel, "filter_zero_point": filter_zero}
    use = _use(step, kernel, params | own, vectors.reshape(-1, depth), weights)
    if kernel.endswith("s8") and len(step.output.shape) > 2 and depth % 4 == 0:
        pixels, filters = vectors.reshape(-1, 1, 1, depth), weights.reshape(-1, 1, 1, depth)
        pointwise = _use(step, "arm_convolve_1x1_s8_fast", params, pixels, filters)
        # That drops the weights' zero point, which the table of TFLM's faults reports.
        return Plan([pointwise], step.results(use)["output"] if filter_zero else None)
    if kernel.endswith("s8") and not per_channel:
        use = replace(use, older=replace(use, kernel="arm_fully_connected_s8"))
    return Plan([use])


def batch_matmul(step: Step) -> Plan:
    kernel = step.kernel((0, 1), int8="arm_batch_matmul_s8", int16="arm_batch_matmul_s16")
    left, right = step.value(0, 2, 3, 4), step.value(1, 2, 3, 4)
    # The kernel takes both sides with the summed axis last.
    left, right = left.mT if step.option("AdjX") else left, right if step.option("AdjY") else right.mT
    if min(left.ndim, right.ndim) > 2 and right.shape[-3] == 1:
        left, right = left.reshape(*left.shape[:-3], -1, left.shape[-1]), right.squeeze(-3)
    left, right = (side.reshape((1,) * (4 - side.ndim) + side.shape) for side in (left, right))
    params = {"input": left.shape, "rhs": right.shape, "rhs_zero_point": zero_of(step.tensor(1))}
    return Plan([Use(kernel, params | _quantisation(step) | _one_scale(step), {"input": left, "rhs": right})])
