"""Our own grouped convolution in two and three dimensions. The reference is direct, and uses no table."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.ops.shared.quant import (
    LAYER_PARAMETERS,
    LAYER_VARIANTS,
    MULTIPLIER,
    check_layer,
    draw_layer,
    layer_operands,
    requantise_layer,
)
from kernproof.ops.shared.volume import (
    EDGES_2D,
    EDGES_3D,
    Volume,
    draw_volume,
    tap_positions,
    volume_axes,
    volume_parameters,
)
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output, Packing, Scratch
from kernproof.spec.data import Array, Data
from kernproof.spec.library import OWN_KERNELS
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route

# kp_conv.h allows no negative one.
_MULTIPLIER = replace(MULTIPLIER, low=0)


def convolve_volume(image: Array, weights: Array, volume: Volume) -> Array:
    """The sum of products under each window, as NDHWC. `image` has had its zero point taken off."""
    sizes = [axis.size for axis in volume.axes]
    # Every tap outside the input reads one added zero.
    padded = np.zeros((volume.batch, *(size + 1 for size in sizes), volume.groups, weights.shape[-1]), np.int64)
    padded[:, :-1, :-1, :-1] = image.reshape(volume.batch, *sizes, volume.groups, -1)
    d, h, w = (np.clip(tap_positions(axis), -1, axis.size) for axis in volume.axes)
    grouped = weights.reshape(volume.groups, -1, *volume.filter_shape[1:]).astype(np.int64)
    sums = sum(
        np.einsum("ndhwgc,goc->ndhwgo", padded[:, d[:, z, None, None], h[:, y, None], w[:, x]], grouped[:, :, z, y, x])
        for z, y, x in itertools.product(*(range(axis.filter) for axis in volume.axes))
    )
    return np.reshape(sums, (volume.batch, len(d), len(h), len(w), volume.out_channels))


def check(case: Case) -> None:
    Volume.of(case)
    check_layer(case, case["out_channels"])


def prepare(case: Case, data: Data, api: Api) -> Call:
    volume, letters = Volume.of(case), "DHW"[-len(case["filter"]) :]
    output_shape = case["input"][0], *(axis.out for axis in volume.axes), volume.out_channels
    filter_shape = volume.out_channels, *case["filter"], volume.filter_shape[-1]
    image, zero, weights = layer_operands(case, data, output_shape, filter_shape)
    sums = convolve_volume(image.astype(np.int64) - zero, weights, volume)
    layer = requantise_layer(case, data, api, sums if "D" in letters else sums[:, 0], weights[0].size)
    borders = {letter: axis.borders for letter, axis in zip("DHW", volume.axes, strict=True) if letter in letters}
    arguments: dict[str, Any] = {
        "shape": volume.argument(flat="D" not in letters),
        "quantisation": {
            "input_zero_point": zero,
            "output_zero_point": layer.zero_point,
            "output_min": layer.low,
            "output_max": layer.high,
            "multiplier": Input("multiplier", layer.multiplier),
            "shift": Input("shift", layer.shift),
        },
        "input": Input("input", image),
        "filter": Input("filter", weights),
        "bias": None if layer.bias is None else Input("bias", layer.bias),
        "output": Output("output", layer.output, axes=f"N{letters}C", borders=borders),
    }
    call = Call(arguments, macs=layer.output.size * weights[0].size, informative=layer.informative)
    if case.kernel.traits.get("prepared"):
        arguments["prepared"] = Scratch("prepared", getter="kp_conv_prepared_get_size")
        arguments["scratch"] = Scratch("scratch", getter="kp_conv_prepared_get_scratch_size")
        arguments["preparing"] = {
            key: arguments[key] for key in ("shape", "quantisation", "filter", "bias", "prepared")
        }
        call.packings = (Packing("kp_conv_prepare", "preparing", "prepared"),)
    else:
        arguments["table"] = Input("table", volume.table(weights, zero))
        arguments["scratch"] = Scratch("scratch", getter="kp_conv_get_scratch_size")
    return call


def _operator(letters: str, edges: dict[str, Params]) -> Operator:
    smallest = volume_axes(letters)["N"](1)
    return Operator(
        f"zero_point_convolution_{len(letters)}d",
        parameters=volume_parameters(letters) | LAYER_PARAMETERS | {"multiplier": _MULTIPLIER},
        prepare=prepare,
        draw=lambda draw, kernel: draw_volume(draw, len(letters)) | draw_layer(draw),
        check=check,
        edges=edges,
        typical={"input": (1, *[3] * len(letters), 19), "padding": "same", "full_range_weights": True},
        variants=LAYER_VARIANTS,
        axes=volume_axes(letters),
        routes={"plain": Route(smallest, {"H": 3, "W": 3, "C": 38, "out_channels": 5}, {"C": 1152})},
    )


_FLAT, _DEEP = _operator("HW", EDGES_2D), _operator("DHW", EDGES_3D)

KERNELS = [
    Kernel("kp_conv2d_s8", _FLAT, library=OWN_KERNELS),
    Kernel("kp_conv3d_s8", _DEEP, library=OWN_KERNELS),
    Kernel("kp_conv2d_prepared_s8", _FLAT, library=OWN_KERNELS, traits={"prepared": True}),
    Kernel("kp_conv3d_prepared_s8", _DEEP, library=OWN_KERNELS, traits={"prepared": True}),
]
