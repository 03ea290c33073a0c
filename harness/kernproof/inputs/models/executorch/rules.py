"""The call that each cortex_m operator makes. Its kernel sees a tensor's bytes, whatever order its axes lie in."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.inputs.models.graph import Tensor
from kernproof.inputs.models.step import NoKernelError, Plan, Step, Use, four_axes
from kernproof.spec.data import Array, Shape
from kernproof.spec.operator import Params

_WHOLE_RANGE = (-128, 127)
_EXPORT_AGAIN = "Export the model again for this core and this library."


def _bytes(step: Step, tensor: Tensor, shape: Shape | None = None) -> Array:
    return tensor.as_stored(step.read(tensor)).reshape(shape or tensor.shape)


def _nhwc(step: Step, tensor: Tensor) -> Shape:
    """The _nhwc operators state their sizes in that order, and the others as N, C, H, W."""
    n, first, second, third = tensor.shape
    return (n, first, second, third) if step.layer.operator.endswith("_nhwc") else (n, second, third, first)


def _scaled(prefix: str, multiplier: object, shift: object) -> Params:
    return {f"{prefix}multiplier": multiplier, f"{prefix}shift": shift}


def _planned(use: Use, *scratches: Tensor) -> Use:
    """The exporter sized the scratch, and nothing asks the library again."""
    sizes = [tensor.nbytes for tensor in scratches]
    caveat = (
        f"The .pte file plans {' and '.join(f'{size:,}' for size in sizes)} bytes of scratch for this layer, "
        f"for the core and the library that it was exported for. {_EXPORT_AGAIN}"
    )
    return replace(use, params=use.params | {"planned_scratch": sizes}, caveat=caveat)


def _window(step: Step, image: Array, taps: Shape, stride: Shape, padding: Shape, dilation: Shape = (1, 1)) -> Params:
    """The kernel is told only the leading pads, and goes on until it has filled the output."""
    out = _nhwc(step, step.output)[1:3]
    reach = [(out[i] - 1) * stride[i] + (taps[i] - 1) * dilation[i] + 1 for i in (0, 1)]
    trailing = [max(0, reach[i] - padding[i] - image.shape[1 + i]) for i in (0, 1)]
    return {"input": image.shape, "filter": taps, "stride": stride, "padding": (*padding, *trailing)}


def _weighted(
    step: Step,
    kernel: str,
    operands: tuple[Tensor, Tensor, Tensor | None],
    quantisation: list[Any],
    geometry: Callable[[Array, Array], Params],
) -> Use:
    (source, filters, bias), (input_offset, output_offset, multipliers, shifts, low, high) = operands, quantisation
    image, weights = _bytes(step, source, _nhwc(step, source)), _bytes(step, filters)
    params = {
        **geometry(image, weights),
        "out_channels": _nhwc(step, step.output)[3],
        "bias": bias is not None,
        "input_zero_point": -input_offset,
        "output_zero_point": output_offset,
        **_scaled("", step.read(multipliers).ravel().tolist(), step.read(shifts).ravel().tolist()),
        "activation": (low, high),
    }
    return Use(kernel, params, {"input": image, "filter": weights} | ({"bias": step.read(bias)} if bias else {}))


def convolution(step: Step) -> Plan:
    source, filters, bias, stride, padding, dilation, *quantisation, scratch = _arguments(step, 13)

    def geometry(image: Array, weights: Array) -> Params:
        window = _window(step, image, weights.shape[1:3], stride, padding, dilation)
        return window | {"dilation": dilation, "groups": image.shape[3] // weights.shape[3]}

    use = _weighted(step, "arm_convolve_wrapper_s8", (source, filters, bias), quantisation, geometry)
    return Plan([_planned(use, scratch)])


def depthwise(step: Step) -> Plan:
    source, filters, bias, stride, padding, dilation, _, *quantisation, scratch = _arguments(step, 14)

    def geometry(image: Array, weights: Array) -> Params:
        return _window(step, image, weights.shape[1:3], stride, padding, dilation) | {"dilation": dilation}

    use = _weighted(step, "arm_depthwise_conv_wrapper_s8", (source, filters, bias), quantisation, geometry)
    return Plan([_planned(use, scratch)])


def transpose_convolution(step: Step) -> Plan:
    source, filters, bias, stride, padding, _, dilation, *quantisation, scratch, second = _arguments(step, 15)

    def geometry(image: Array, weights: Array) -> Params:
        window = {"input": image.shape, "filter": weights.shape[1:3], "stride": stride, "padding": padding * 2}
        return (
            window | {"output": _nhwc(step, step.output)[1:3]} | ({"dilation": dilation} if max(dilation) > 1 else {})
        )

    use = _weighted(step, "arm_transpose_conv_wrapper_s8", (source, filters, bias), quantisation, geometry)
    return Plan([_planned(use, scratch, second)])


def linear(step: Step) -> Plan:
    """The exporter gives Helium the bias inside the sums of the weights, and other cores the bias alone."""
    source, matrix, bias, sums, input_offset, filter_offset, output_offset, *rest = _arguments(step, 11)
    multipliers, shifts, high, low = rest
    vectors, weights = _bytes(step, source).reshape(-1, source.shape[-1]), _bytes(step, matrix)
    params = {
        "input": vectors.shape,
        "out_channels": len(weights),
        "bias": bias is not None,
        "input_zero_point": -input_offset,
        "filter_zero_point": -filter_offset,
        "output_zero_point": output_offset,
        **_scaled("", multipliers[0], shifts[0]),
        "activation": (low, high),
    }
    tensors = {"input": vectors, "filter": weights} | ({"bias": step.read(bias)} if bias else {})
    kernel = "arm_fully_connected_s8"
    if sums is None:
        caveat = f"The .pte file has no sums of this layer's weights, which Helium code needs. {_EXPORT_AGAIN}"
        return Plan([Use(kernel, params | {"planned_scratch": [0]}, tensors, caveat=caveat)])
    kernel_sums = step.read(sums).ravel()
    folded = kernel_sums - (weights.astype(np.int64) + filter_offset).sum(axis=1) * input_offset
    plain = Use(kernel, params | {"bias": True}, tensors | {"bias": folded})
    tensors |= {"kernel_sums": kernel_sums, "expected": step.results(plain)["output"]}
    caveat = (
        "The .pte file folds this layer's bias into the sums of its weights, which only the Helium code of v7.0.0 "
        f"and later reads in that way. {_EXPORT_AGAIN}"
    )
    return Plan([Use(kernel, params, tensors, plain=plain, caveat=caveat)])


def batch_matmul(step: Step) -> Plan:
    left, left_offset, right, right_offset, output_zero, multiplier, shift, scratch = _arguments(step, 8)
    tensors = {"input": four_axes(_bytes(step, left)), "rhs": four_axes(_bytes(step, right))}
    params = {
        **{name: tensor.shape for name, tensor in tensors.items()},
        "input_zero_point": -left_offset,
        "rhs_zero_point": -right_offset,
        "output_zero_point": output_zero,
        **_scaled("", multiplier, shift),
        "activation": _WHOLE_RANGE,
    }
    return Plan([_planned(Use("arm_batch_matmul_s8", params, tensors), scratch)])


def _elementwise(step: Step, kernel: str, operands: list[tuple[Tensor, Params]], params: Params) -> Plan:
    """An operand with one value for each channel comes second, and the kernel is called for each pixel."""
    operands.sort(key=lambda operand: -operand[0].size)
    (first, _), (second, _) = operands
    tensors = {"input": _bytes(step, first).reshape(-1, second.size), "input_2": _bytes(step, second).ravel()}
    for name, (_, own) in zip(tensors, operands, strict=True):
        params |= {f"{name}_{key}": value for key, value in own.items()}
    params |= {"input": tensors["input"].shape, "row_by_row": first.size > second.size or None}
    return Plan([Use(kernel, params, tensors)])


def add(step: Step) -> Plan:
    first, *rest = _arguments(step, 13)
    keys, (zero, multiplier, shift, low, high) = ("zero_point", "multiplier", "shift"), rest[7:]
    operands = [(first, dict(zip(keys, rest[:3], strict=True))), (rest[3], dict(zip(keys, rest[4:7], strict=True)))]
    params = {"left_shift": 20, "output_zero_point": zero, **_scaled("", multiplier, shift), "activation": (low, high)}
    return _elementwise(step, "arm_elementwise_add_s8", operands, params)


def multiply(step: Step) -> Plan:
    first, first_zero, second, second_zero, zero, multiplier, shift = _arguments(step, 7)
    operands = [(first, {"zero_point": first_zero}), (second, {"zero_point": second_zero})]
    params = {"output_zero_point": zero, **_scaled("", multiplier, shift), "activation": _WHOLE_RANGE}
    return _elementwise(step, "arm_elementwise_mul_s8", operands, params)


def _pool(step: Step, kernel: str, activation: tuple[int, int]) -> Use:
    source, taps, stride, padding = step.layer.arguments[:4]
    image = _bytes(step, source, _nhwc(step, source))
    return Use(kernel, _window(step, image, taps, stride, padding) | {"activation": activation}, {"input": image})


def average_pool(step: Step) -> Plan:
    scratch = _arguments(step, 9)[-1]
    return Plan([_planned(_pool(step, "arm_avgpool_s8", _WHOLE_RANGE), scratch)])


def max_pool(step: Step) -> Plan:
    *_, dilation, ceil_mode, _, _, low, high = _arguments(step, 10)
    if ceil_mode or max(dilation) > 1:
        raise NoKernelError("ExecuTorch refuses to run it with dilation or ceil_mode")
    return Plan([_pool(step, "arm_max_pool_s8", (low, high))])


def softmax(step: Step) -> Plan:
    source, axis, _, _, multiplier, shift, diff_min = _arguments(step, 7)
    rows = _bytes(step, source)
    if axis not in (-1, rows.ndim - 1):
        raise NoKernelError("ExecuTorch refuses to run it on any axis but the last")
    params = {"input": rows.shape, **_scaled("", multiplier, shift), "diff_min": diff_min}
    return Plan([Use("arm_softmax_s8", params, {"input": rows})])


def extremum(step: Step) -> Plan:
    first, second = (four_axes(_bytes(step, tensor)) for tensor in _arguments(step, 2))
    kernel = f"arm_{step.layer.operator.removeprefix('cortex_m::')}_s8"
    return Plan([Use(kernel, {"input": first.shape, "input_2": second.shape}, {"input": first, "input_2": second})])


def transpose(step: Step) -> Plan:
    source, permutation = _arguments(step, 2)
    params = {"input": source.shape, "permutation": permutation}
    return Plan([Use("arm_transpose_s8", params, {"input": _bytes(step, source)})])


def pad(step: Step) -> Plan:
    source, before, after, value = _arguments(step, 4)
    shape = source.shape
    if len(shape) == 4 and (source.order == (0, 2, 3, 1) or shape[1] == 1 or shape[2:] == (1, 1)):
        shape = (shape[0], *shape[2:], shape[1])
    tensor = four_axes(_bytes(step, source, shape))
    params = {"input": tensor.shape, "before": before, "after": after, "value": value}
    return Plan([Use("arm_pad_s8", params, {"input": tensor})])


def _arguments(step: Step, count: int) -> tuple[Any, ...]:
    """In the order of the operator's signature, without `out`."""
    if len(step.layer.arguments) != count:
        raise NoKernelError(f"it has {len(step.layer.arguments)} arguments, where ExecuTorch 1.5 gives it {count}")
    step.kernel((0,), int8="")
    return step.layer.arguments


_IN_BOTH_LAYOUTS = {
    "quantized_conv2d": convolution,
    "quantized_depthwise_conv2d": depthwise,
    "quantized_transpose_conv2d": transpose_convolution,
    "quantized_avg_pool2d": average_pool,
    "quantized_max_pool2d": max_pool,
}
RULES: dict[str, Callable[[Step], Plan]] = {
    **{f"cortex_m::{name}{layout}": rule for name, rule in _IN_BOTH_LAYOUTS.items() for layout in ("", "_nhwc")},
    "cortex_m::quantized_linear": linear,
    "cortex_m::quantized_batch_matmul": batch_matmul,
    "cortex_m::quantized_add": add,
    "cortex_m::quantized_mul": multiply,
    "cortex_m::softmax": softmax,
    "cortex_m::minimum": extremum,
    "cortex_m::maximum": extremum,
    "cortex_m::transpose": transpose,
    "cortex_m::pad": pad,
}
