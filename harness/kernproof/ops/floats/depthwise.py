"""Depthwise convolution: each input channel feeds `out_channels / C` outputs of its own."""

import numpy as np

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops.depthwise import DEPTHWISE
from kernproof.ops.floats.shared.family import LAYOUT, NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.layers import LAYER, SCRATCH_BYTES, draw_layer, layer_arguments, specialises
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import FAINT, Tensors
from kernproof.ops.shared.cmsis import declared_parameters
from kernproof.ops.shared.window import WINDOW_PARAMETERS, Window, draw_window, near_misses
from kernproof.spec.api import Api
from kernproof.spec.call import Call
from kernproof.spec.data import Array, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.spec.parameters import Choice

_LAYOUTS = ("kc", "ck")
_UNEVEN = {"filter": (2, 3), "padding": (1, 2, 3, 0), "out_channels": 11}


def check(case: Case) -> None:
    (batch, *_, channels), window, filters = case["input"], Window.of(case), case["out_channels"]
    if filters % channels:
        raise DomainError("out_channels", f"give a multiple of the input's {channels} channels.")
    check_tensor_size("out_channels", (batch, window.h.padded_size, window.w.padded_size, filters))
    check_work("out_channels", (batch, window.h.out, window.w.out, *case["filter"], filters))


def _kernel_layout(case: Case, tensors: Tensors, api: Api) -> str:
    """CMSIS-NN names two layouts, but so far none of its prototypes lets a caller choose."""
    declared = set(declared_parameters(api, case.kernel.symbol))
    if "kernel_layout" in declared:
        return str(case["kernel_layout"] or tensors.data.choice("kernel layout", _LAYOUTS))
    if case["kernel_layout"] == "ck" and "dw_conv_params" in declared:
        raise UnsupportedError("this kernel has no kernel_layout parameter, and always reads its weights as kc")
    return case["kernel_layout"] or "kc"


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    window, filters, layout = Window.of(case), case["out_channels"], _kernel_layout(case, tensors, api)
    taps, multiplier = window.h.filter * window.w.filter, filters // case["input"][3]
    shapes = {"input": case["input"], "filter": (1, *case["filter"], filters)}
    tensors.reserve_output(case["input"][0], window.h.out, window.w.out, filters)
    image, weights, bias = tensors.operands(shapes, taps, filters)

    def convolve(image: Array, weights: Array) -> Array:
        return np.asarray(np.einsum("nyxhwc,hwc->nyxc", window.patches(image.repeat(multiplier, axis=3)), weights[0]))

    result, activation = tensors.clamp(sum_of_products(tensors.kind, convolve, image, weights, bias))
    arguments = layer_arguments(case, image, weights, bias, tensors.output(result, axes="NHWC", borders=window.borders))
    if layout == "ck":
        arguments["filter_data"].data = weights.swapaxes(0, 3)
    arguments["kernel_layout"] = f"ARM_NN_DW_KERNEL_{layout.upper()}"
    arguments["dw_conv_params"] = window.arguments() | {"activation": activation, "ch_mult": multiplier}
    dense = case["stride"] == case["dilation"] == (1, 1) and not (window.h.pad_before or window.w.pad_before)
    facts = window.facts() | {"unrolled": dense and specialises(api)}
    return Call(arguments, macs=result.value.size * taps, facts=facts)


def draw(draw: Draw, kernel: Kernel) -> Params:
    multiplier = draw.choice((1,) * 12 + (2, 2, 3, 4, 5, 8, 9, 17))
    channels = draw.size(19, 280 if draw.wide else 70) if multiplier == 1 else draw.size(draw.choice((1, 5)))
    params = draw_window(draw, channels * multiplier)
    batch, height, width, _ = params["input"]
    if draw.chance(0.2):
        # Filters that span the input's height, of which these two have code of their own.
        height, taps = params["filter"] = draw.choice(((1, 3), (2, 5)))
        width += taps - 1
        params |= {"stride": 1, "dilation": 1, "padding": draw.choice(("valid", "valid", params["padding"]))}
    return (
        params | draw_layer(draw) | {"input": (batch, height, width, channels), "out_channels": channels * multiplier}
    )


FLOAT_DEPTHWISE = float_operator(
    DEPTHWISE,
    (*WINDOW_PARAMETERS, "out_channels", "dilation"),
    parameters={
        **LAYER,
        "faint": FAINT,
        "kernel_layout": Choice(None, "weights as [taps, channels] or as [channels, taps]", options=_LAYOUTS),
        "scratch_bytes": SCRATCH_BYTES,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT | null("dw_conv_params", "input_dims", "filter_dims", "output_dims", "filter_data") | LAYOUT,
    sweep=200,
    edges={
        **near_misses("three taps", {"input": (1, 1, 7, 5), "filter": (1, 3)}),
        **near_misses("2x5", {"input": (1, 2, 9, 5), "filter": (2, 5)}),
        "2x5 but for dilation H": {"input": (1, 3, 9, 5), "filter": (2, 5), "dilation": (2, 1)},
        "three taps padded behind": {"input": (1, 1, 4, 2), "filter": (1, 3), "padding": (0, 0, 0, 2)},
        "2x5 padded behind": {"input": (1, 2, 6, 2), "filter": (2, 5), "padding": (0, 0, 0, 2)},
        "3x3 with windows of padding alone": {"input": (1, 3, 4, 5), "filter": 3, "padding": (3, 3, 4, 4)},
        "2x5, multiplied": {"input": (2, 2, 9, 3), "filter": (2, 5), "out_channels": 27},
        **{
            f"{rows}x{taps} with no bias": {"input": (1, rows, 9, 19), "filter": (rows, taps), "bias": False}
            for rows, taps in ((1, 3), (2, 5), (3, 3))
        },
        **{
            f"{channels} to 11 channels, stride {stride}": _UNEVEN | {"input": (2, 7, 9, channels), "stride": stride}
            for channels in (1, 11)
            for stride in ((1, 2), (3, 2))
        },
        "one input channel, dilated unevenly": _UNEVEN | {"input": (2, 7, 9, 1), "dilation": (3, 2)},
        "no scratch": {"input": (2, 5, 6, 9), "filter": (2, 3), "padding": (1, 2, 1, 2), "scratch_bytes": 0},
        **{
            f"one input channel, {size} bytes of scratch": {
                "input": (1, 4, 5, 1),
                "out_channels": 8,
                "scratch_bytes": size,
            }
            # No room at all; none for the weights; and, in each type, room for the weights but for no patch.
            for size in (0, 16, 144, 148, 288, 292)
        },
    },
)

KERNELS = [
    *float_kernels("arm_depthwise_conv_{}", FLOAT_DEPTHWISE, getter="arm_depthwise_conv_{}"),
    *float_kernels("arm_depthwise_nhwc_conv_{}", FLOAT_DEPTHWISE, getter="arm_depthwise_conv_{}", unchecked=(*LAYOUT,)),
    *float_kernels(
        "arm_depthwise_conv_wrapper_{}", FLOAT_DEPTHWISE, getter="arm_depthwise_conv_wrapper_{}", unchecked=(*LAYOUT,)
    ),
]
