"""A batch of vectors times a matrix of [out_channels, C] weights."""

import math
from typing import Any

import numpy as np

from kernproof.ops.shared.callers import BIAS_FIELDS, CALLER_PARAMETERS, CONTEXT_OF_SUMS, as_others_call, set_members
from kernproof.ops.shared.cmsis import (
    bias_arguments,
    context,
    declared_parameters,
    dims,
    filter_input,
    layer_kernel,
    offsets,
    per_channel_scales,
    per_tensor_scale,
    require_v6,
    scratch_context,
)
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import (
    LAYER_PARAMETERS,
    LAYER_VARIANTS,
    check_layer,
    draw_layer,
    layer_operands,
    requantise_layer,
)
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Array, Data, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Flag, Habit, Integer, Integers
from kernproof.spec.routes import LONG_SUM

_SUMS_GETTER = "arm_fully_connected_s8_get_buffer_size"
_INPUT_DIMS = Habit.of(
    "which of H, W and C in `input_dims` hold the depth, which is their product",
    {
        "hwc": "the depth is spread over input_dims->h, w and c, as the header allows",
        "w": "the depth is in input_dims->w, and c is 1, as the header allows",
        "h": "the depth is in input_dims->h, and c is 1, as the header allows",
    },
)


def _sums_include_the_bias(api: Api) -> bool:
    return "rhs_offset" in declared_parameters(api, "arm_vector_sum_s8")


def kernel_sums(api: Api, weights: Array, input_offset: int, bias: Array | None, filter_offset: int = 0) -> Array:
    """What the Helium path expects in `ctx`: row sums, which from v7.0.0 include the offsets and the bias."""
    sums = weights.sum(axis=1, dtype=np.int64)
    if _sums_include_the_bias(api):
        sums = (sums + filter_offset * weights.shape[1]) * input_offset + (0 if bias is None else bias)
    return np.asarray(sums).astype(np.int32)


def _spread(depth: int, members: str) -> dict[str, int]:
    """Each member but the last takes the least factor that is left."""
    sizes = dict.fromkeys("hwc", 1)
    for member in members[:-1]:
        sizes[member] = next((factor for factor in range(2, math.isqrt(depth) + 1) if depth % factor == 0), depth)
        depth //= sizes[member]
    return sizes | {members[-1]: depth}


def check(case: Case) -> None:
    check_tensor_size("out_channels", (case["input"][0], case["out_channels"]))
    check_work("out_channels", (*case["input"], case["out_channels"]))
    check_layer(case, case["out_channels"] if case["per_channel"] else 1)


def prepare(case: Case, data: Data, api: Api) -> Call:
    (batch, depth), out_channels, per_channel = case["input"], case["out_channels"], case["per_channel"]
    filter_offset = -case["filter_zero_point"]
    if filter_offset:
        require_v6(api, "filter zero point")
    vectors, zero, weights = layer_operands(case, data, (batch, out_channels), (out_channels, depth))
    sums = np.subtract(vectors, zero, dtype=np.int64) @ np.add(weights.T, filter_offset, dtype=np.int64)
    layer = requantise_layer(case, data, api, sums, depth, per_channel=per_channel)

    if case.kernel.traits["getter"] == _SUMS_GETTER:
        row_sums = kernel_sums(api, weights, -zero, layer.bias, filter_offset)
        ctx = context(Input("kernel_sums", row_sums, getter=_SUMS_GETTER))
    else:
        ctx = scratch_context(case)
    if case.kernel.fixed.get("per_channel") is False:
        scales = per_tensor_scale(layer)
    else:
        scales = per_channel_scales(layer) | {"is_per_channel": per_channel}
    arguments: dict[str, Any] = {
        "ctx": ctx,
        "fc_params": offsets(zero, layer) | {"filter_offset": filter_offset},
        "quant_params": scales,
        "input_dims": dims(batch, 1, 1, depth),
        "input_data": Input("input", vectors),
        "filter_dims": dims(depth, 1, 1, out_channels),
        "filter_data": filter_input(case, weights),
        **bias_arguments(layer),
        "output_dims": dims(batch, 1, 1, out_channels),
        "output_data": Output("output", layer.output, axes="NC"),
    }
    call = Call(arguments, macs=batch * weights.size, informative=layer.informative, facts=layer.facts)
    if case["context"] == "folded-bias" and arguments["bias_data"] and _sums_include_the_bias(api):
        arguments["bias_data"].is_folded = True
    if case["input_dims"] in _INPUT_DIMS.causes:
        set_members(call, arguments["input_dims"], _spread(depth, case["input_dims"]))
    return as_others_call(case, data, call, {**BIAS_FIELDS, "filter_dims": "hw", "output_dims": "hw"})


def draw(draw: Draw, kernel: Kernel) -> Params:
    # Sums of int16 move to 64 bits after 512 terms.
    depth = draw.size(draw.choice((9, 40, 70)), 2100 if draw.wide else 1100, rarely=0.12)
    out_channels = draw.size(13, 13 if depth > 70 else 400 if draw.wide else 150)
    params = {"input": (draw.size(4, 9), depth), "out_channels": out_channels} | draw_layer(draw)
    if "filter_zero_point" not in kernel.fixed and draw.chance(0.3):
        params["filter_zero_point"] = draw.choice((1, -128, 127, draw.integer(-128, 127), draw.integer(-9, 9)))
    return params | {"per_channel": draw.chance(0.5)}


def _has_many_scales(params: Params) -> bool:
    return any(len(params[key] or ()) > 1 for key in ("multiplier", "shift"))


_TYPICAL = {"input": (2, 19), "out_channels": 7, "full_range_weights": True}
_LARGE = {"out_channels": 7, "extreme_sums": True, "full_range_weights": True}

FULLY_CONNECTED = Operator(
    "fully_connected",
    parameters={
        "input": Integers((1, 16), "N, C", axes="NC"),
        "out_channels": Integer(4, "the length of each output vector"),
        **LAYER_PARAMETERS,
        "filter_zero_point": Integer(0, "the stored weight that means 0", low=-128, high=127),
        "per_channel": Flag(_has_many_scales, "each output channel has a scale of its own"),
        **CALLER_PARAMETERS,
        "context": CONTEXT_OF_SUMS,
        "input_dims": _INPUT_DIMS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=240,
    typical=_TYPICAL,
    variants=LAYER_VARIANTS,
    axes={
        "N": lambda length: {"input": (length, 1), "out_channels": 1},
        "C": lambda length: {"input": (1, length), "out_channels": 5},
        "out_channels": lambda length: {"input": (1, 1), "out_channels": length},
    },
    routes={
        "plain": Route({"input": (1, 4), "out_channels": 2}, {"C": 150, "out_channels": 7, "N": 2}, {"C": LONG_SUM})
    },
    layers=layers_of("fully_connected"),
    edges={
        "one element": {"input": (1, 1), "out_channels": 1},
        "tails on both axes": {"input": (2, 19), "out_channels": 7},
        "whole vectors": {"input": (1, 32), "out_channels": 12},
        "no bias": {"input": (3, 9), "out_channels": 5, "bias": False},
        "deep accumulation": {"input": (1, 1025), "input_zero_point": -128, "full_range_weights": True},
        **{f"{terms} large terms": _LARGE | {"input": (2, terms)} for terms in (511, 512, 513, 1100)},
        # This seed makes every product -32768 times -128.
        "512 largest terms": _LARGE | {"input": (1, 512), "seed": 21},
        "filter zero point": {"input": (2, 9), "out_channels": 7, "filter_zero_point": 99, "per_channel": True},
        "least shift": {"input": (2, 5), "out_channels": 7, "shift": -31},
    },
)

_PER_TENSOR = {"per_channel": False}
_SYMMETRIC = _PER_TENSOR | {"filter_zero_point": 0}
_ALL_LONG, _DEEP = {16: ("N", "C", "out_channels")}, {16: ("C",)}
_WITH_SUMS = {"getter": _SUMS_GETTER}

KERNELS = [
    layer_kernel("arm_fully_connected_s8", FULLY_CONNECTED, fixed=_PER_TENSOR, long_axes=_ALL_LONG),
    layer_kernel(
        "arm_fully_connected_per_channel_s8",
        FULLY_CONNECTED,
        traits=_WITH_SUMS,
        fixed={"per_channel": True},
        long_axes=_ALL_LONG,
    ),
    layer_kernel("arm_fully_connected_wrapper_s8", FULLY_CONNECTED, traits=_WITH_SUMS),
    layer_kernel("arm_fully_connected_s4", FULLY_CONNECTED, sized=False, fixed=_SYMMETRIC, long_axes=_DEEP),
    layer_kernel("arm_fully_connected_s16", FULLY_CONNECTED, fixed=_SYMMETRIC, long_axes=_DEEP),
]
