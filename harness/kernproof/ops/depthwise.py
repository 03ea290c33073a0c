"""Depthwise convolution: each input channel feeds `out_channels / C` outputs of its own."""

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.callers import (
    BIAS_FIELDS,
    CALLER_PARAMETERS,
    as_others_call,
    unused_offsets,
    vary_for_getters,
)
from kernproof.ops.shared.cmsis import (
    REFUSED,
    Checked,
    check_refusal,
    due_status,
    image_arguments,
    layer_kernel,
    offsets,
)
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.old_rules import require_old_rules
from kernproof.ops.shared.quant import (
    LAYER_PARAMETERS,
    LAYER_VARIANTS,
    check_layer,
    draw_layer,
    layer_operands,
    requantise_layer,
)
from kernproof.ops.shared.window import FORMS, WINDOW_PARAMETERS, Window, draw_window, near_misses, window_axes
from kernproof.spec.api import Api
from kernproof.spec.call import Call
from kernproof.spec.data import Array, Data, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Integer, Spacing
from kernproof.spec.routes import LONG_SUM

_ONE_TO_ONE = "as many output channels as input channels"
_ONE_IMAGE = "a batch of 1"
_NARROW_BORDER = "at most 1 column of padding on the left"
# TensorFlow Lite Micro sets only a part of the parameters before it asks the getters of these.
_SIZED_BY_MICRO = ("arm_depthwise_conv_wrapper_s8", "arm_depthwise_conv_wrapper_s4")
# The header says that the getters of these do not use N.
_SIZED_FOR_ANY_BATCH = ("arm_depthwise_conv_s8_opt", "arm_depthwise_conv_s4_opt", "arm_depthwise_conv_fast_s16")


def convolve_depthwise(image: Array, weights: Array, window: Window) -> Array:
    """`image` has had its zero point taken off, and `weights` is [1, H, W, out_channels]."""
    repeated = image.repeat(weights.shape[3] // image.shape[3], axis=3)
    return np.asarray(np.einsum("nyxhwc,hwc->nyxc", window.patches(repeated), weights[0].astype(np.int64)))


def _route(case: Case) -> str:
    """The code that runs the case on a DSP core: "generic", or that for "fours" of outputs, "3x3" or "optimised"."""
    words, window = case.kernel.symbol.split("_"), Window.of(case)
    multiplier, taps = case["out_channels"] // case["input"][3], window.h.filter * window.w.filter
    plain = case["dilation"] == (1, 1) and (taps < 512 if "s16" in words else case["input"][0] == 1)
    small_border = max(window.h.pad_before, window.w.pad_before) <= 1
    if "3x3" in words:
        return "3x3"
    if "opt" in words or "fast" in words:
        return "optimised"
    if "wrapper" in words and plain and multiplier == 1:
        return "3x3" if "s8" in words and case["filter"] == (3, 3) and small_border else "optimised"
    return "fours" if "s8" in words and plain and multiplier % 4 == 0 else "generic"


def check(case: Case) -> None:
    if case["out_channels"] % case["input"][3]:
        raise DomainError("out_channels", f"give a multiple of the input's {case['input'][3]} channels.")
    window = Window.of(case)
    check_tensor_size(
        "out_channels", (case["input"][0], window.h.padded_size, window.w.padded_size, case["out_channels"])
    )
    check_work("out_channels", (case["input"][0], window.h.out, window.w.out, *case["filter"], case["out_channels"]))
    check_layer(case, case["out_channels"])
    check_refusal(case)


def prepare(case: Case, data: Data, api: Api) -> Call:
    window = Window.of(case)
    require_old_rules(case, api, window.w.out)
    output_shape = case["input"][0], window.h.out, window.w.out, case["out_channels"]
    filter_shape = 1, *case["filter"], case["out_channels"]
    image, zero, weights = layer_operands(case, data, output_shape, filter_shape)
    sums = convolve_depthwise(np.subtract(image, zero, dtype=np.int64), weights, window)
    layer = requantise_layer(case, data, api, sums, window.h.filter * window.w.filter)
    own = offsets(zero, layer) | window.arguments() | {"ch_mult": weights.shape[3] // image.shape[3]}
    call = Call(
        image_arguments(case, image, weights, layer, window.borders) | {"dw_conv_params": own},
        status=due_status(case),
        macs=layer.output.size * window.h.filter * window.w.filter,
        informative=layer.informative,
        facts=window.facts() | layer.facts | {"route": _route(case)},
    )
    if case.kernel.symbol in _SIZED_BY_MICRO:
        vary_for_getters(case, data, call, "dw_conv_params", kept=("padding", "dilation"))
    elif case.kernel.symbol in _SIZED_FOR_ANY_BATCH:
        vary_for_getters(case, data, call, "input_dims", kept="hwc")
    return as_others_call(case, data, call, {**BIAS_FIELDS, **unused_offsets(case, "dw_conv_params")})


def draw(draw: Draw, kernel: Kernel) -> Params:
    # Helium works on blocks of 124 channels.
    channels = draw.size(17, 520 if draw.wide else 280, rarely=0.08)
    multiplier = 1 if _ONE_TO_ONE in kernel.needs else draw.choice((1,) * 11 + (2, 2, 3, 4, 4, 5, 8, 9, 12))
    if multiplier > 1:
        channels = -(-channels // 4)
    forms = ("3x3",) if "filter" in kernel.fixed else FORMS
    params = draw_window(draw, channels * multiplier, dilated="dilation" not in kernel.fixed, forms=forms)
    batch, height, width, _ = params["input"]
    params["input"] = (1 if _ONE_IMAGE in kernel.needs else batch, height, width, channels)
    return params | draw_layer(draw) | {"out_channels": channels * multiplier}


_TYPICAL = {"input": (1, 3, 5, 19), "padding": "same", "full_range_weights": True}
_AXES = window_axes() | {
    "out_channels": lambda length: {"input": (1, 1, 1, 1), "filter": 1, "out_channels": length},
    "3x3 H": lambda length: {"input": (1, length, 1, 1), "filter": 3, "padding": "same"},
    "3x3 W": lambda length: {"input": (1, 1, length, 1), "filter": 3, "padding": "same"},
    "3x3 C": lambda length: {"input": (1, 1, 1, length), "filter": 3, "padding": "same"},
}
_STRIDES = ("stride H", "stride W")
_TWO_BY_TWO = {"input": (1, 2, 2, 2), "filter": (2, 2), "stride": (1, 1), "padding": (1, 1, 0, 0)}
_ROUTES = {
    "optimised": Route(_TWO_BY_TWO, {"H": 3, "W": 3, "C": 38}, {"filter W": LONG_SUM // 24}, _STRIDES),
    "3x3": Route(_TWO_BY_TWO | {"filter": (3, 3), "padding": "same"}, {"H": 3, "W": 4, "C": 38}, strides=_STRIDES),
    "multiplied": Route(
        _TWO_BY_TWO | {"input": (1, 2, 1, 2), "out_channels": 8},
        {"H": 3, "W": 3, "out_channels": 40},
        strides=_STRIDES,
    ),
}
_LARGE = {"extreme_sums": True, "full_range_weights": True}

DEPTHWISE = Operator(
    "depthwise",
    parameters={
        **WINDOW_PARAMETERS,
        "out_channels": Integer(lambda params: params["input"][3], "a multiple of C"),
        "dilation": Spacing(1, "H, W"),
        **LAYER_PARAMETERS,
        "refused": REFUSED,
        **CALLER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=240,
    typical=_TYPICAL,
    variants=LAYER_VARIANTS,
    axes=_AXES,
    routes=_ROUTES,
    layers=layers_of("depthwise"),
    edges={
        "one element": {"input": (1, 1, 1, 1)},
        **near_misses("3x3", {"input": (1, 5, 6, 5), "filter": (3, 3), "padding": (1, 1, 1, 1)}),
        "3x3 same": {"input": (1, 5, 6, 8), "padding": "same"},
        "3x3 on one pixel": {"input": (1, 1, 1, 4), "filter": 3, "padding": "same"},
        "3x3 strided": {"input": (1, 6, 7, 5), "stride": (2, 3), "padding": "same"},
        "3x3 with two columns of right padding": {"input": (1, 4, 1, 4), "filter": 3, "padding": (0, 0, 0, 2)},
        "3x3 with two columns of left padding": {"input": (1, 4, 4, 5), "padding": (0, 2, 0, 0)},
        "3x3 with two rows of top padding": {"input": (1, 4, 4, 5), "padding": (2, 0, 0, 0)},
        "channel tail": {"input": (1, 4, 5, 7), "filter": (2, 3)},
        "no bias": {"input": (1, 4, 5, 4), "filter": (2, 3), "bias": False},
        "multiplier of four": {"input": (1, 4, 3, 2), "filter": 2, "out_channels": 8},
        "odd channels, multiplied": {"input": (1, 3, 4, 3), "filter": 2, "out_channels": 6},
        "one input channel": {"input": (1, 4, 5, 1), "out_channels": 9},
        "one input channel in one row": {"input": (1, 1, 9, 1), "filter": (1, 2), "stride": (1, 4), "out_channels": 9},
        "one input channel, padded behind": {
            "input": (1, 2, 2, 1),
            "filter": 1,
            "padding": (0, 0, 0, 1),
            "out_channels": 9,
        },
        "batch of two": {"input": (2, 3, 4, 4), "filter": (2, 3), "padding": "same"},
        "odd channels in a padded batch": {"input": (2, 3, 4, 3), "filter": (2, 3), "padding": "same"},
        "dilated unevenly": {"input": (1, 7, 9, 3), "filter": (2, 3), "dilation": (3, 2), "padding": "same"},
        "window of padding alone": {"input": (1, 2, 2, 4), "filter": (1, 2), "padding": (2, 3, 1, 2)},
        **{
            f"{channels} channels": {"input": (1, 2, 3, channels), "filter": 2, "padding": "same"}
            for channels in (124, 125, 248, 253)
        },
        "two blocks of channels with no bias": {"input": (1, 1, 5, 125), "filter": 1, "bias": False},
        "511 large taps": _LARGE | {"input": (1, 7, 77, 5), "filter": (7, 73)},
        "512 large taps": _LARGE | {"input": (1, 16, 33, 2), "filter": (16, 32)},
        "625 large taps": _LARGE | {"input": (1, 25, 26, 2), "filter": 25},
        "least shift": {"input": (1, 3, 7, 5), "shift": -31},
        "whole range, multiplied": {"input": (1, 2, 3, 2), "filter": 2, "out_channels": 8, "whole_range": "any"},
        "refuses a multiplier": {"input": (1, 3, 3, 2), "out_channels": 4, "refused": True},
        "refuses two columns of left padding": {"input": (1, 3, 3, 4), "padding": (0, 2, 0, 0), "refused": True},
    },
)

_UNMULTIPLIED = {_ONE_TO_ONE: Checked(lambda case: case["out_channels"] == case["input"][3])}
_OPTIMISED = _UNMULTIPLIED | {_ONE_IMAGE: lambda case: case["input"][0] == 1}
_SHORT_NAMES = {"input": "input_data", "kernel": "filter_data", "bias": "bias_data", "output": "output_data"}

KERNELS = [
    layer_kernel(
        "arm_depthwise_conv_wrapper_s8",
        DEPTHWISE,
        long_axes={
            15: ("N", "W", "C", "optimised H"),
            16: ("N", "3x3 H", "3x3 W", "H times W", "C", "out_channels", "optimised stride H", "optimised stride W"),
        },
    ),
    layer_kernel(
        "arm_depthwise_conv_s8",
        DEPTHWISE,
        sized=False,
        dispatches=True,
        long_axes={15: ("filter H", "filter W", "stride H", "dilation W"), 16: ("filter H", "filter W")},
    ),
    layer_kernel("arm_depthwise_conv_s8_opt", DEPTHWISE, fixed={"dilation": 1}, needs=_OPTIMISED),
    layer_kernel(
        "arm_depthwise_conv_3x3_s8",
        DEPTHWISE,
        sized=False,
        fixed={"filter": 3, "dilation": 1},
        needs=_OPTIMISED | {_NARROW_BORDER: Checked(lambda case: Window.of(case).w.pad_before <= 1)},
    ),
    layer_kernel("arm_depthwise_conv_wrapper_s4", DEPTHWISE, long_axes={15: ("C",)}),
    layer_kernel("arm_depthwise_conv_s4", DEPTHWISE, sized=False, aliases=_SHORT_NAMES),
    layer_kernel("arm_depthwise_conv_s4_opt", DEPTHWISE, fixed={"dilation": 1}, needs=_OPTIMISED),
    layer_kernel("arm_depthwise_conv_wrapper_s16", DEPTHWISE, long_axes={15: ("C",)}),
    layer_kernel("arm_depthwise_conv_s16", DEPTHWISE, sized=False),
    layer_kernel(
        "arm_depthwise_conv_fast_s16",
        DEPTHWISE,
        fixed={"dilation": 1},
        needs=_UNMULTIPLIED | {"fewer than 512 taps": lambda case: case["filter"][0] * case["filter"][1] < 512},
    ),
]
