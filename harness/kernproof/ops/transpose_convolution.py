"""Transpose convolution: each input pixel adds a scaled copy of the OHWI weights to the output."""

import itertools

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.axes import along
from kernproof.ops.shared.callers import (
    BIAS_FIELDS,
    CALLER_PARAMETERS,
    UNUSED_FIELDS,
    as_others_call,
    set_members,
    vary_for_getters,
)
from kernproof.ops.shared.cmsis import context, image_arguments, layer_kernel, offsets
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import (
    LAYER_PARAMETERS,
    LAYER_VARIANTS,
    check_layer,
    draw_layer,
    layer_operands,
    requantise_layer,
)
from kernproof.ops.shared.window import WINDOW_PARAMETERS, Axis, Window
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Scratch
from kernproof.spec.data import Array, Data, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Integer, Pair
from kernproof.spec.routes import LONG_SUM

# With more channels, and strides up to 2, the wrapper turns the layer into a plain convolution.
_FEW_CHANNELS = 16
# The header's revision in v7.0.0, the first release that does not read `padding_offsets`.
_OFFSETS_UNUSED_SINCE = (18, 0, 0)


def _usual_output(size: int, span: int, stride: int, padding: str | tuple[int, ...]) -> int:
    if padding == "same":
        return size * stride
    return (size - 1) * stride + span - (0 if isinstance(padding, str) else sum(padding))


def _forward_axis(case: Case, axis: int) -> Axis:
    size, taps, stride, padding = case["input"][1 + axis], case["filter"][axis], case["stride"][axis], case["padding"]
    dilation = case["dilation"][axis] if case["dilation"] else 1
    if not isinstance(padding, str):
        padding = padding[axis::2]
    out = case["output"][axis] if case["output"] else _usual_output(size, (taps - 1) * dilation + 1, stride, padding)
    if out < 1:
        raise DomainError("padding", "it leaves no output. Use less padding.")
    forward = Axis.padded(out, taps, stride, dilation, padding)
    if forward.out != size:
        raise DomainError("output", "a convolution of this size would not give the input's size. Leave the key out.")
    return forward


def forward_window(case: Case) -> Window:
    """Of the convolution that this one transposes: its `size` is our output's, and its `out` our input's."""
    window = Window(_forward_axis(case, 0), _forward_axis(case, 1))
    check_tensor_size("input", (case["input"][0], window.h.padded_size, window.w.padded_size, case["out_channels"]))
    return window


def convolve_transposed(image: Array, weights: Array, window: Window) -> Array:
    """`image` has had its zero point taken off, and its type is that of the sums."""
    h, w = window.h, window.w
    canvas = np.zeros((len(image), h.padded_size, w.padded_size, len(weights)), image.dtype)
    taps = weights.astype(image.dtype).transpose(1, 2, 3, 0)
    # The loop is over the taps or over the pixels, whichever are fewer.
    if h.filter * w.filter <= h.out * w.out:
        for y, x in itertools.product(range(h.filter), range(w.filter)):
            reached = canvas[:, y * h.dilation :: h.stride, x * w.dilation :: w.stride]
            reached[:, : h.out, : w.out] += image @ taps[y, x]
    else:
        for y, x in itertools.product(range(h.out), range(w.out)):
            reached = canvas[:, y * h.stride :: h.dilation, x * w.stride :: w.dilation]
            reached[:, : h.filter, : w.filter] += np.einsum("nc,hwco->nhwo", image[:, y, x], taps)
    return canvas[:, h.pad_before : h.pad_before + h.size, w.pad_before : w.pad_before + w.size]


def check(case: Case) -> None:
    forward_window(case)
    check_work("out_channels", (*case["input"], *case["filter"], case["out_channels"]))
    check_layer(case, case["out_channels"])


def _facts(case: Case, window: Window) -> Params:
    """`h.size` is the output's height, and `h.out` the input's."""
    reversible = case["input"][3] > _FEW_CHANNELS and max(case["stride"]) <= 2
    direct = case.kernel.symbol == "arm_transpose_conv_s8" or not reversible
    dilated = any(axis.filter > 1 < axis.dilation for axis in (window.h, window.w))
    return window.facts() | {"reversible": reversible, "direct": direct, "dilated": dilated}


def prepare(case: Case, data: Data, api: Api) -> Call:
    window = forward_window(case)
    output_shape = case["input"][0], window.h.size, window.w.size, case["out_channels"]
    filter_shape = case["out_channels"], *case["filter"], case["input"][3]
    image, zero, weights = layer_operands(case, data, output_shape, filter_shape)
    sums = convolve_transposed(np.subtract(image, zero, dtype=np.int64), weights, window)
    layer = requantise_layer(case, data, api, sums, weights[0].size)

    getter = case.kernel.traits.get("output_getter")
    trailing = {"padding_offsets": {"h": window.h.pad_after, "w": window.w.pad_after}}
    arguments = image_arguments(case, image, weights, layer, {}) | {
        "output_ctx": context(Scratch("output_scratch", getter=getter, size=None if getter else 4 * sums.size)),
        "transpose_conv_params": offsets(zero, layer) | window.arguments() | trailing,
    }
    macs = image.size * weights.size // image.shape[3]
    call = Call(arguments, macs=macs, informative=layer.informative, facts=_facts(case, window) | layer.facts)
    if case["unused_fields"] in UNUSED_FIELDS.causes and api.revision >= _OFFSETS_UNUSED_SINCE:
        # Each runtime means something else by them.
        set_members(call, trailing["padding_offsets"], dict.fromkeys("hw", int(case["unused_fields"] == "junk")))
    if case.kernel.symbol == "arm_transpose_conv_wrapper_s8":
        # TensorFlow Lite Micro sets nothing else before it asks for the sizes.
        vary_for_getters(case, data, call, "transpose_conv_params", kept=("stride",))
    return as_others_call(case, data, call, BIAS_FIELDS)


def draw(draw: Draw, kernel: Kernel) -> Params:
    channels = draw.size(draw.choice((9, 18, 36)), 520 if draw.wide else 280, rarely=0.07)
    out_channels = draw.size(6, 6 if channels > 36 else 140 if draw.wide else 40, rarely=0.03)
    small = max(channels, out_channels) > 36
    size = (draw.size(3, 3 if small else 7), draw.size(5, 5 if small else 60 if draw.wide else 17))
    taps = (draw.size(4, 7), draw.size(4, 7))
    stride = (draw.choice((1, 1, 1, 2, 2, 2, 3, 4)), draw.choice((1, 1, 1, 2, 2, 2, 3, 4)))
    # PyTorch pads both ends of an axis alike, by any amount, and may dilate.
    pads = (draw.size(taps[0] - 1, taps[0] + 1, low=0), draw.size(taps[1] - 1, taps[1] + 1, low=0))
    paddings: tuple[str | tuple[int, ...], ...] = ("valid", "valid", "same", "same", pads * 2)
    padding = draw.choice(paddings)
    dilation = draw.choice((None,) * 87 + ((1, 2), (2, 1), (2, 3)))
    params = {"input": (draw.choice((1, 1, 1, 1, 2, 3)), *size, channels), "filter": taps, "stride": stride}
    if draw.chance(0.2) and not dilation:
        # With a stride, several output sizes give the same input size.
        step = -1 if padding == "same" else 1
        params["output"] = tuple(
            _usual_output(size[i], taps[i], stride[i], padding if isinstance(padding, str) else padding[i::2])
            + step * draw.integer(0, stride[i] - 1)
            for i in (0, 1)
        )
    return params | draw_layer(draw) | {"padding": padding, "dilation": dilation, "out_channels": out_channels}


_TINY = {"input": (1, 2, 2, 1), "out_channels": 1}
_ONE = {"input": (1, 1, 1, 1), "filter": (1, 1), "stride": (1, 1), "out_channels": 1}
_DOUBLING = _ONE | {"filter": (2, 2), "stride": (2, 2)}
_TYPICAL = {"input": (1, 2, 3, 7), "out_channels": 7, "full_range_weights": True}

TRANSPOSE_CONVOLUTION = Operator(
    "transpose_convolution",
    parameters={
        **WINDOW_PARAMETERS,
        "out_channels": Integer(4, "how many filters"),
        # Here a longer stride makes a larger output.
        "stride": Pair(1, "H, W"),
        "dilation": Pair(None, "H, W; by default 1"),
        "output": Pair(None, "H, W; by default input * stride for same, and all that the filter covers otherwise"),
        **LAYER_PARAMETERS,
        **CALLER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=200,
    typical=_TYPICAL,
    variants=LAYER_VARIANTS,
    axes={
        **along("input", "NHW", _ONE),
        "C": lambda length: _ONE | {"input": (1, 1, 2, length), "out_channels": 2},
        "out_channels": lambda length: _ONE | {"out_channels": length},
        **along("filter", ("filter H", "filter W"), _ONE),
        **along("stride", ("stride H", "stride W"), _ONE | {"padding": "same"}),
    },
    routes={
        "direct": Route(_DOUBLING, {"H": 2, "W": 3, "out_channels": 6, "C": 15}),
        "reversible": Route(_DOUBLING | {"input": (1, 1, 2, 20)}, {"C": 72, "out_channels": 6}, {"C": LONG_SUM // 4}),
    },
    layers=layers_of("transpose_convolution"),
    edges={
        "one element": {"input": (1, 1, 1, 1), "out_channels": 1},
        "doubling with a 4x4 filter": _TINY | {"filter": 4, "stride": 2, "padding": "same"},
        "stride beyond the filter": _TINY | {"filter": 1, "stride": 2},
        "wider stride across": _TINY | {"filter": 1, "stride": (1, 3), "padding": "same"},
        "filter far taller than the input": _TINY | {"filter": (7, 1), "padding": "same"},
        "output taller than the filter's reach": _TINY | {"filter": 2, "stride": 2, "output": (5, 4)},
        "odd padding": {"input": (2, 3, 4, 5), "filter": (3, 4), "stride": (2, 1), "padding": "same"},
        "no bias": {"input": (2, 2, 3, 4), "filter": (2, 3), "bias": False},
        "16 channels": {"input": (1, 3, 3, 16), "stride": 2, "padding": "same"},
        "17 channels in a long row": {"input": (1, 1, 9, 17), "filter": 1},
        "17 channels": {"input": (1, 3, 3, 17), "stride": 2, "padding": "same"},
        "output wider than the filter's reach": _TINY | {"filter": 2, "stride": 2, "output": (4, 5)},
        "PyTorch's doubling": {"input": (1, 3, 4, 3), "stride": 2, "padding": 1, "output": (6, 8)},
        "PyTorch's doubling over 17 channels": {"input": (1, 3, 3, 17), "stride": 2, "padding": 1, "output": 6},
        "padding beyond the filter": {"input": (1, 6, 7, 2), "filter": 2, "padding": 2},
        "padding beyond the filter over 17 channels": {"input": (1, 6, 7, 17), "filter": 2, "padding": 2},
        "dilated": {"input": (1, 3, 4, 2), "filter": 2, "dilation": 2},
    },
)

_GETTER = "arm_transpose_conv_s8_get_buffer_size"
_ALIASES = {
    "out_dims": "output_dims",
    "transposed_conv_params": "transpose_conv_params",
    "reverse_conv_ctx": "output_ctx",
}

_LONG_AXES = {16: ("N", "H", "W", "C", "out_channels", "filter H", "filter W")}

KERNELS = [
    layer_kernel(
        "arm_transpose_conv_s8", TRANSPOSE_CONVOLUTION, aliases=_ALIASES, long_axes=_LONG_AXES, dispatches=True
    ),
    layer_kernel(
        "arm_transpose_conv_wrapper_s8",
        TRANSPOSE_CONVOLUTION,
        traits={"getter": _GETTER, "output_getter": "arm_transpose_conv_s8_get_reverse_conv_buffer_size"},
        aliases=_ALIASES,
        long_axes={15: ("C",), 16: ("C",)},
    ),
]
