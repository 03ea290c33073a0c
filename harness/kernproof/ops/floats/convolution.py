"""2-D convolution of an NHWC image with OHWI weights."""

import math

from kernproof.ops.convolution import CONVOLUTION
from kernproof.ops.floats.shared.family import LAYOUT, NO_INPUT, Flaw, float_kernels, float_operator, null
from kernproof.ops.floats.shared.layers import (
    LAYER,
    SCRATCH_BYTES,
    WEIGHT_FORMAT,
    draw_layer,
    formatted,
    layer_arguments,
    specialises,
)
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import FAINT, Tensors
from kernproof.ops.shared.window import FORMS, WINDOW_PARAMETERS, Window, draw_window, near_misses
from kernproof.spec.api import Api
from kernproof.spec.call import Call, SizeOf
from kernproof.spec.data import Array, Shape, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params

_SPECIAL: dict[str, Flaw] = {
    "padding on the top": ("conv_params", "padding", "h", 1),
    "a filter of two rows": ("filter_dims", "h", 2),
    "a filter too wide for any scratch": ("filter_dims", "w", 1 << 30),
}
_ROW_ONLY: dict[str, Flaw] = null("ctx") | {
    "no scratch": ("ctx", "buf", None),
    "empty scratch": ("ctx", "size", SizeOf(None)),
    "two rows": ("input_dims", "h", 2),
    "two rows of output": ("output_dims", "h", 2),
    "a filter of one tap": ("filter_dims", "w", 1),
    "a filter of other channels": ("filter_dims", "c", 1 << 20),
    "a stride down": ("conv_params", "stride", "h", 2),
    "no stride across": ("conv_params", "stride", "w", 0),
    "dilation down": ("conv_params", "dilation", "h", 2),
    "dilation across": ("conv_params", "dilation", "w", 2),
}


def _filter_shape(case: Case) -> Shape:
    return (case["out_channels"], *case["filter"], case["input"][3])


def check(case: Case) -> None:
    window = Window.of(case)
    check_work("out_channels", (case["input"][0], window.h.out, window.w.out, *_filter_shape(case)))


def _facts(case: Case, window: Window, api: Api, one_filter: Array) -> Params:
    """Which of the library's special forms the case has."""
    h, w = window.h, window.w
    one_row = h.padded_size == h.stride == h.dilation == w.dilation == 1 and w.filter > 1
    short = case["input"][0] == w.stride == 1 and w.filter in (3, 5) and not w.pad_before
    return window.facts() | {
        "terms": one_filter.size,
        "pointwise": h.filter == w.filter == 1 and not (h.pad_before or w.pad_before),
        "one_row": one_row,
        "unrolled": one_row and short and specialises(api) and "form" not in case.kernel.traits,
        "has_scratch": case["scratch_bytes"] is None or case["scratch_bytes"] >= one_filter.nbytes,
    }


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    window, shape = Window.of(case), _filter_shape(case)
    filters, terms = shape[0], math.prod(shape[1:])
    tensors.reserve_output(case["input"][0], window.h.out, window.w.out, filters)
    image, weights, bias = tensors.operands({"input": case["input"], "filter": shape}, terms, filters)

    def convolve(image: Array, weights: Array) -> Array:
        patches = window.patches(image)
        return (patches.reshape(-1, terms) @ weights.reshape(filters, terms).T).reshape(*patches.shape[:3], filters)

    result, activation = tensors.clamp(sum_of_products(tensors.kind, convolve, image, weights, bias))
    arguments = layer_arguments(case, image, weights, bias, tensors.output(result, axes="NHWC", borders=window.borders))
    stored, weight_format = formatted(case, api, weights.reshape(filters, terms))
    if case["weight_format"] == "packed":
        arguments["filter_data"].data = stored
    arguments["conv_params"] = window.arguments() | {"activation": activation, "weight_format": weight_format}
    return Call(arguments, macs=result.value.size * terms, facts=_facts(case, window, api, weights[0]))


def draw(draw: Draw, kernel: Kernel) -> Params:
    channels = draw.size(draw.choice((4, 9, 18)), 300 if draw.wide else 70)
    out_channels = draw.size(draw.choice((5, 10, 19)), 19 if channels > 32 else 70)
    form = kernel.traits.get("form")
    forms = (form,) if form else (*FORMS, "row")
    params = draw_window(draw, max(channels, out_channels), dilated="dilation" not in kernel.fixed, forms=forms)
    params |= draw_layer(draw) | {"input": (*params["input"][:3], channels), "out_channels": out_channels}
    padding = params["padding"]
    if form == "pointwise":
        params["padding"] = "valid"
    elif params["input"][1] == params["filter"][0] == 1 and (form or draw.chance(0.8)):
        # A true conv1d, which has code of its own, and more still for three taps and five.
        params["stride"] = (1, params["stride"][1])
        params["padding"] = padding if isinstance(padding, str) else (0, padding[1], 0, padding[3])
        if draw.chance(0.4):
            taps, width, channels = draw.choice((3, 5)), params["input"][2], draw.choice((channels, channels, 4, 16))
            params |= {"input": (1, 1, width + taps - 1, channels), "filter": (1, taps), "stride": 1, "dilation": 1}
            params["padding"] = draw.choice(("valid", "valid", params["padding"]))
    return params | {"scratch_bytes": None} if form == "row" else params


_BORDER = {"input": (1, 1, 2, 2), "filter": (1, 8), "padding": (0, 7, 0, 5), "out_channels": 3}
_STRIDED = {"input": (1, 5, 7, 16), "filter": 1, "stride": 2, "out_channels": 8}
_UNEVEN = {"input": (2, 7, 9, 3), "filter": (2, 3), "padding": (1, 2, 3, 0), "out_channels": 11}
_EDGES: dict[str, Params] = {
    **near_misses("three taps", {"input": (1, 1, 7, 5), "filter": (1, 3)}),
    **near_misses("five taps", {"input": (1, 1, 9, 5), "filter": (1, 5)}),
    "three taps padded behind": {"input": (1, 1, 4, 2), "filter": (1, 3), "padding": (0, 0, 0, 2)},
    "conv1d with a window of padding alone": {"input": (1, 1, 2, 3), "filter": (1, 2), "padding": (0, 3, 0, 3)},
    **{
        f"five taps over {channels} channels": {"input": (1, 1, 8, channels), "filter": (1, 5), "out_channels": 35}
        for channels in (4, 16)
    },
    "whole tiles of patches": {"input": (2, 5, 6, 4), "filter": 2, "out_channels": 8},
    "room for three patches": {"input": (1, 5, 6, 4), "filter": 2, "out_channels": 9, "scratch_bytes": 200},
    "strided pointwise in tiles": {"input": (2, 5, 7, 17), "filter": 1, "stride": 2, "out_channels": 9},
    # Few drawn cases are large enough for the tiles, so these have every pair of numbers unequal.
    **{
        f"tiles of patches, stride {stride}": _UNEVEN | {"stride": stride, "dilation": stride[::-1]}
        for stride in ((1, 2), (3, 2))
    },
    **{
        f"pointwise in tiles, stride {stride}": {
            "input": (2, 8, 11, 17),
            "filter": 1,
            "stride": stride,
            "out_channels": 9,
        }
        for stride in ((1, 2), (2, 1), (2, 3))
    },
    **{
        f"conv1d that is all border, with {size} bytes of scratch": _BORDER | {"scratch_bytes": size}
        for size in (130, 260)
    },
    "room for no patch": {"input": (1, 5, 6, 4), "filter": 2, "out_channels": 9, "scratch_bytes": 28},
    "strided pointwise with little room": _STRIDED | {"scratch_bytes": 200},
    "strided pointwise with room for no pixel": _STRIDED | {"scratch_bytes": 28},
    **{
        f"{taps} taps, {filters} filters": {"input": (1, 1, 11, 19), "filter": (1, taps), "out_channels": filters}
        for taps in (1, 2, 3, 5)
        for filters in (16, 29)
    },
    **{
        f"{taps} taps with no bias": {"input": (1, 1, 11, 19), "filter": (1, taps), "out_channels": 31, "bias": False}
        for taps in (1, 2, 3, 5)
    },
}
# Helium gathers float16 through 16-bit offsets, which these pass in the sixteenth lane and in the eighth.
_FAR_APART: dict[str, Params] = {
    f"filters {2 * half} apart": {"input": (1, 1, 2, half), "filter": (1, 2), "out_channels": 17}
    for half in (2185, 4682)
}

FLOAT_CONVOLUTION = float_operator(
    CONVOLUTION,
    (*WINDOW_PARAMETERS, "out_channels", "dilation"),
    parameters={**LAYER, "faint": FAINT, "weight_format": WEIGHT_FORMAT, "scratch_bytes": SCRATCH_BYTES},
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT
    | null("conv_params", "input_dims", "filter_dims", "output_dims", "filter_data")
    | LAYOUT
    | _SPECIAL
    | _ROW_ONLY,
    sweep=150,
    edges=_EDGES
    | _FAR_APART
    # The getter gives such a call no scratch, which would be reason enough to refuse it.
    | {f"refused with scratch: {flaw}": {"refused": flaw, "scratch_bytes": 4096} for flaw in _SPECIAL | _ROW_ONLY}
    | {f"{name}, packed": params | {"weight_format": "packed"} for name, params in _EDGES.items() if "but" not in name},
)


def _is_unpadded(case: Case) -> bool:
    window = Window.of(case)
    return not (window.h.pad_before or window.h.pad_after or window.w.pad_before or window.w.pad_after)


_GENERAL: Params = {"getter": "arm_convolve_{}"}
_POINTWISE: Params = {
    "getter": "arm_convolve_1x1_{}",
    "traits": {"form": "pointwise"},
    "fixed": {"filter": 1, "dilation": 1},
    "needs": {"no padding": _is_unpadded},
}
_ROW: Params = {
    "getter": "arm_convolve_1_x_n_{}",
    "traits": {"form": "row"},
    "fixed": {"dilation": 1},
    "needs": {
        "one row, with no padding above or below": lambda case: Window.of(case).h.padded_size == 1,
        "a stride H of 1": lambda case: case["stride"][0] == 1,
        "a filter wider than 1": lambda case: case["filter"][1] > 1,
        "all the scratch that its getter asks for": lambda case: case["scratch_bytes"] is None or bool(case["refused"]),
    },
    "adapt": lambda params: {"input": (1, 1, 6, 4)} | params,
}
_ANY_SHAPE = (*_SPECIAL, *_ROW_ONLY)

KERNELS = [
    *float_kernels(
        "arm_convolve_wrapper_{}", FLOAT_CONVOLUTION, unchecked=(*_ANY_SHAPE, *LAYOUT), getter="arm_convolve_wrapper_{}"
    ),
    *float_kernels("arm_convolve_{}", FLOAT_CONVOLUTION, unchecked=_ANY_SHAPE, **_GENERAL),
    *float_kernels("arm_convolve_nhwc_{}", FLOAT_CONVOLUTION, unchecked=(*_ANY_SHAPE, *LAYOUT), **_GENERAL),
    *float_kernels("arm_convolve_1x1_{}", FLOAT_CONVOLUTION, unchecked=(*_ROW_ONLY,), **_POINTWISE),
    *float_kernels("arm_convolve_1x1_nhwc_{}", FLOAT_CONVOLUTION, unchecked=(*_ROW_ONLY, *LAYOUT), **_POINTWISE),
    *float_kernels("arm_convolve_1_x_n_{}", FLOAT_CONVOLUTION, **_ROW),
    *float_kernels("arm_convolve_1_x_n_nhwc_{}", FLOAT_CONVOLUTION, unchecked=(*LAYOUT,), **_ROW),
]
