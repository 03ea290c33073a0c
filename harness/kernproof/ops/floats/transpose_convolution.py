"""Transpose convolution: each input pixel adds a scaled copy of the OHWI weights to the output."""

import functools

import numpy as np

from kernproof.ops import transpose_convolution as integer
from kernproof.ops.floats.shared.family import LAYOUT, NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.layers import LAYER, float_scratch, layer_arguments
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import FAINT, Tensors
from kernproof.ops.shared.cmsis import context
from kernproof.ops.shared.window import WINDOW_PARAMETERS
from kernproof.spec.api import Api
from kernproof.spec.call import Call
from kernproof.spec.data import check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.spec.parameters import Flag


def check(case: Case) -> None:
    integer.forward_window(case)
    check_work("out_channels", (*case["input"], *case["filter"], case["out_channels"]))


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    window, filters = integer.forward_window(case), case["out_channels"]
    h, w, shape = window.h, window.w, (filters, *case["filter"], case["input"][3])
    tensors.reserve_output(case["input"][0], h.size, w.size, filters)
    image, weights, bias = tensors.operands({"input": case["input"], "filter": shape}, int(np.prod(shape[1:])), filters)

    scatter = functools.partial(integer.convolve_transposed, window=window)
    result, activation = tensors.clamp(sum_of_products(tensors.kind, scatter, image, weights, bias))
    arguments = layer_arguments(case, image, weights, bias, tensors.output(result, axes="NHWC"))
    getter = case.kernel.traits["getter"].replace("get_buffer", "get_reverse_conv_buffer")
    arguments["output_ctx"] = context(float_scratch(case, "output_scratch", getter=getter))
    excess = [max(axis.pad_after - axis.pad_before, 0) * case["padding_offsets"] for axis in (h, w)]
    arguments["transpose_conv_params"] = window.arguments() | {
        "padding_offsets": {"h": excess[0], "w": excess[1]},
        "activation": activation,
    }
    return Call(arguments, macs=image.size * weights.size // shape[3], facts=window.facts())


def draw(draw: Draw, kernel: Kernel) -> Params:
    params = integer.draw(draw, integer.KERNELS[0])
    if "output" not in params and draw.chance(0.25):
        params["dilation"] = (draw.integer(1, 3), draw.integer(1, 3))
    # Every tap is a floating-point operation to emulate, so the deepest and widest layers are left to the named cases.
    params["input"] = (*params["input"][:3], (params["input"][3] - 1) % 20 + 1)
    return params | {"out_channels": draw.size(draw.choice((5, 10)), 35), "padding_offsets": draw.chance(0.05)}


_OFFSET = {"input": (1, 2, 2, 1), "filter": 3, "stride": 2, "padding": "same", "padding_offsets": True}

FLOAT_TRANSPOSE_CONVOLUTION = float_operator(
    integer.TRANSPOSE_CONVOLUTION,
    (*WINDOW_PARAMETERS, "out_channels", "dilation", "output"),
    parameters={
        **LAYER,
        "faint": FAINT,
        "padding_offsets": Flag(False, "passes the trailing pad's excess over the leading one, as for int8, and not 0"),
    },
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT | null("transpose_conv_params", "input_dims", "filter_dims", "output_dims", "filter_data") | LAYOUT,
    sweep=80,
    edges={
        "dilated unevenly": {"input": (1, 3, 4, 2), "filter": (2, 3), "dilation": (3, 2), "stride": (1, 2)},
        "padding offsets": _OFFSET,
        "a padding offset down": _OFFSET | {"filter": (3, 2)},
        "a padding offset across": _OFFSET | {"filter": (2, 3)},
        "filters 9364 apart": {"input": (1, 1, 1, 2341), "filter": 2, "out_channels": 9},
    },
)

_GETTER = "arm_transpose_conv_{}"

KERNELS = [
    *float_kernels("arm_transpose_conv_wrapper_{}", FLOAT_TRANSPOSE_CONVOLUTION, getter=_GETTER),
    *float_kernels("arm_transpose_conv_{}", FLOAT_TRANSPOSE_CONVOLUTION, getter=_GETTER),
    *float_kernels("arm_transpose_conv_nhwc_{}", FLOAT_TRANSPOSE_CONVOLUTION, getter=_GETTER, unchecked=(*LAYOUT,)),
]
