"""Depthwise convolution: each input channel feeds `out_channels / C` outputs of its own."""

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops._cmsis import bias_arguments, context, dims, offsets, per_channel_scales
from kernproof.ops._quant import LAYER_PARAMETERS, check_layer, draw_layer, requantise_layer, seeded_weights, zero_point
from kernproof.ops._window import WINDOW_PARAMETERS, Window, draw_window
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output, Scratch
from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Integer, Pair
from kernproof.spec.registry import register


def convolve_depthwise(image: Array, weights: Array, window: Window) -> Array:
    """`image` has had its zero point taken off, and `weights` is [1, H, W, out_channels]."""
    repeated = np.repeat(image, weights.shape[3] // image.shape[3], axis=3)
    return np.asarray(np.einsum("nyxhwc,hwc->nyxc", window.patches(repeated), weights[0].astype(np.int64)))


def check(case: Case) -> None:
    if case["out_channels"] % case["input"][3]:
        raise DomainError("out_channels", f"give a multiple of the input's {case['input'][3]} channels.")
    Window.of(case)
    check_layer(case, case["out_channels"])


def prepare(case: Case, data: Data, api: Api) -> Call:
    window = Window.of(case)
    zero = zero_point(case, data, "input_zero_point")
    image = data.tensor("input", case["input"], np.int8, zero=zero)
    weights = seeded_weights(case, data, (1, *case["filter"], case["out_channels"]))
    layer = requantise_layer(case, data, api, convolve_depthwise(image.astype(np.int64) - zero, weights, window))
    arguments = {
        "ctx": context(Scratch("scratch", getter=f"{case.kernel.symbol}_get_buffer_size")),
        "dw_conv_params": offsets(zero, layer) | window.arguments() | {"ch_mult": weights.shape[3] // image.shape[3]},
        "quant_params": per_channel_scales(layer),
        "input_dims": dims(*image.shape),
        "input_data": Input("input", image),
        "filter_dims": dims(*weights.shape),
        "filter_data": Input("filter", weights),
        **bias_arguments(layer),
        "output_dims": dims(*layer.output.shape),
        "output_data": Output("output", layer.output, axes="NHWC", borders=window.borders),
    }
    macs = layer.output.size * window.h.filter * window.w.filter
    return Call(arguments, macs=macs, informative=layer.informative, facts=window.facts())


def draw(draw: Draw, kernel: Kernel) -> Params:
    channels = draw.size(17, 520 if draw.wide else 280, rarely=0.06)
    multiplied, multiplier = draw.chance(0.35), draw.size(5, 17, low=2)
    if multiplied:
        channels = 1 + (channels - 1) % 5
    out_channels = channels * multiplier if multiplied else channels
    window = draw_window(draw, out_channels)
    return window | draw_layer(draw) | {"input": (*window["input"][:3], channels), "out_channels": out_channels}


DEPTHWISE = Operator(
    "depthwise",
    parameters={
        **WINDOW_PARAMETERS,
        "out_channels": Integer(lambda params: params["input"][3], "a multiple of C"),
        "dilation": Pair(1, "H, W"),
        **LAYER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=300,
    edges={
        "one element": {"input": (1, 1, 1, 1)},
        "3x3 same": {"input": (1, 5, 6, 8), "padding": "same"},
        "3x3 on one pixel": {"input": (1, 1, 1, 4), "filter": 3, "padding": "same"},
        "3x3 strided": {"input": (1, 6, 7, 5), "stride": (2, 3), "padding": "same"},
        "channel tail": {"input": (1, 4, 5, 7), "filter": (2, 3)},
        "no bias": {"input": (1, 4, 5, 4), "filter": (2, 3), "bias": False},
        "multiplier of four": {"input": (1, 4, 3, 2), "filter": 2, "out_channels": 8},
        "one input channel": {"input": (1, 4, 5, 1), "out_channels": 9},
        "batch of two": {"input": (2, 3, 4, 4), "filter": (2, 3), "padding": "same"},
        "dilated unevenly": {"input": (1, 7, 9, 3), "filter": (2, 3), "dilation": (3, 2), "padding": "same"},
        "window of padding alone": {"input": (1, 2, 2, 4), "filter": (1, 2), "padding": (2, 3, 1, 2)},
        "more than a block of channels": {"input": (1, 2, 3, 252), "filter": 2, "padding": "same"},
    },
)

register(Kernel("arm_depthwise_conv_wrapper_s8", DEPTHWISE))
