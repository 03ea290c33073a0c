"""2-D convolution of an NHWC image with OHWI weights."""

import numpy as np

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


def convolve(image: Array, weights: Array, window: Window) -> Array:
    """The sum of products under each window. `image` has had its zero point taken off."""
    return np.tensordot(window.patches(image), weights.astype(np.int64), axes=([3, 4, 5], [1, 2, 3]))


def check(case: Case) -> None:
    Window.of(case)
    check_layer(case, case["out_channels"])


def prepare(case: Case, data: Data, api: Api) -> Call:
    window = Window.of(case)
    zero = zero_point(case, data, "input_zero_point")
    image = data.tensor("input", case["input"], np.int8, zero=zero)
    weights = seeded_weights(case, data, (case["out_channels"], *case["filter"], case["input"][3]))
    layer = requantise_layer(case, data, api, convolve(image.astype(np.int64) - zero, weights, window))
    arguments = {
        "ctx": context(Scratch("scratch", getter=f"{case.kernel.symbol}_get_buffer_size")),
        "conv_params": offsets(zero, layer) | window.arguments(),
        "quant_params": per_channel_scales(layer),
        "input_dims": dims(*image.shape),
        "input_data": Input("input", image),
        "filter_dims": dims(*weights.shape),
        "filter_data": Input("filter", weights),
        **bias_arguments(layer),
        "output_dims": dims(*layer.output.shape),
        "output_data": Output("output", layer.output, axes="NHWC", borders=window.borders),
    }
    macs = layer.output.size * weights[0].size
    return Call(arguments, macs=macs, informative=layer.informative, facts=window.facts())


def draw(draw: Draw, kernel: Kernel) -> Params:
    channels = draw.size(17, 520 if draw.wide else 280, rarely=0.06)
    out_channels = draw.size(9, 9 if channels > 32 else 300 if draw.wide else 140, rarely=0.02)
    window = draw_window(draw, max(channels, out_channels))
    return window | draw_layer(draw) | {"input": (*window["input"][:3], channels), "out_channels": out_channels}


CONVOLUTION = Operator(
    "convolution",
    parameters={
        **WINDOW_PARAMETERS,
        "out_channels": Integer(4, "how many filters"),
        "dilation": Pair(1, "H, W"),
        **LAYER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=300,
    edges={
        "one element": {"input": (1, 1, 1, 1), "out_channels": 1},
        "pointwise": {"input": (1, 3, 5, 8), "filter": 1, "out_channels": 5},
        "strided pointwise": {"input": (2, 5, 4, 7), "filter": 1, "stride": (2, 3)},
        "3x3 same": {"input": (1, 5, 6, 3), "padding": "same"},
        "no bias": {"input": (1, 4, 5, 4), "bias": False},
        "batch of three": {"input": (3, 3, 4, 2), "filter": (2, 3), "padding": "same"},
        "dilated unevenly": {"input": (1, 7, 9, 2), "filter": (2, 3), "dilation": (3, 2), "padding": "same"},
        "window of padding alone": {"input": (1, 2, 2, 3), "filter": (1, 2), "padding": (2, 3, 1, 2)},
        "filter wider than the row": {"input": (1, 1, 2, 4), "filter": (1, 4), "padding": "same"},
        "conv1d that leaves a tail": {"input": (1, 1, 4, 4), "filter": (1, 2), "stride": (1, 3)},
        "conv1d with stride 2": {"input": (1, 1, 6, 4), "filter": (1, 3), "stride": (1, 2), "out_channels": 2},
        "deep accumulation": {"input": (1, 3, 3, 130), "out_channels": 3, "input_zero_point": -128},
        "opposite zero points": {"input": (1, 4, 3, 5), "input_zero_point": 127, "output_zero_point": -128},
    },
)

register(Kernel("arm_convolve_wrapper_s8", CONVOLUTION))
