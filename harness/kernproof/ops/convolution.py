"""2-D convolution of an NHWC image with OHWI weights."""

import numpy as np

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops.shared.axes import with_keys
from kernproof.ops.shared.callers import BIAS_FIELDS, CALLER_PARAMETERS, as_others_call, set_members, unused_offsets
from kernproof.ops.shared.cmsis import (
    REFUSED,
    Checked,
    check_refusal,
    declared_parameters,
    dims,
    due_status,
    image_arguments,
    layer_kernel,
    offsets,
    require_v6,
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
from kernproof.spec.call import Call, Nullable
from kernproof.spec.data import Array, Data, check_work, operand
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Flag, Habit, Integer, Pair, Spacing
from kernproof.spec.routes import LONG_SUM

# From this many terms on, a sum of int16 times int8 can overflow 32 bits.
_TERMS_OF_32_BITS = 512
# TensorFlow Lite Micro hands this kernel some fully connected layers, with their filter's dims as they are.
_RUNS_DENSE_LAYERS = "arm_convolve_1x1_s8_fast"
_FILTER_DIMS = Habit.of(
    "how the caller fills `filter_dims`",
    {
        "one-filter": "filter_dims->n is 1, as TensorFlow Lite Micro passes it",
        "dense": "filter_dims is not [C_OUT, H, W, C_IN], but as TensorFlow Lite Micro passes it",
    },
)


def convolve(image: Array, weights: Array, window: Window) -> Array:
    """The sum of products under each window. `image` has had its zero point taken off.

    Where the weights have fewer channels than the image, each group of filters sees its own slice of them.
    """
    if (groups := image.shape[3] // weights.shape[3]) > 1:
        slices = zip(np.split(image, groups, axis=3), np.split(weights, groups), strict=True)
        return np.concatenate([convolve(channels, filters, window) for channels, filters in slices], axis=3)
    # Doubles multiply far quicker than integers, and hold these sums exactly: none reaches 2^48.
    patches, filters = window.patches(image), weights.astype(float).reshape(len(weights), -1)
    sums: Array = patches.reshape(-1, filters.shape[1]).dot(filters.T)
    return sums.astype(np.int64).reshape(*patches.shape[:3], -1)


def upscaled(image: Array, factors: tuple[int, int]) -> Array:
    """Each pixel is followed by zeros, to the right and below."""
    batch, height, width, channels = image.shape
    spread = np.zeros((batch, height * factors[0], width * factors[1], channels), image.dtype)
    spread[:, :: factors[0], :: factors[1]] = image
    return spread


def _terms(case: Case) -> int:
    return int(case["filter"][0] * case["filter"][1] * case["input"][3] // case["groups"])


def _suits_row_kernel(case: Case) -> bool:
    """Whether the wrappers may hand the case to a 1xN kernel."""
    _, height, _, channels = case["input"]
    return bool(height == case["filter"][0] == case["dilation"][1] == 1 and case["stride"][1] * channels % 4 == 0)


def check(case: Case) -> None:
    for key, usual in (("groups", 1), ("upscale", None), ("int32_bias", None), ("int8_getter", None)):
        if case[key] not in (usual, False) and key not in case.kernel.traits.get("takes", ()):
            raise DomainError(key, f"{case.kernel.name} does not have this feature. Leave the key out.")
    if case["input"][3] % case["groups"] or case["out_channels"] % case["groups"]:
        raise DomainError("groups", "give a number that divides both the input's channels and out_channels.")
    if case["int32_bias"] and case["data_pattern"] and _terms(case) >= _TERMS_OF_32_BITS // 2:
        raise DomainError("int32_bias", "with this data_pattern, a sum could overflow 32 bits. Use a smaller filter.")
    window = Window.of(case)
    check_work("out_channels", (case["input"][0], window.h.out, window.w.out, case["out_channels"], _terms(case)))
    check_layer(case, case["out_channels"])
    check_refusal(case)


def prepare(case: Case, data: Data, api: Api) -> Call:
    window, upscale, parameters = Window.of(case), case["upscale"], declared_parameters(api, case.kernel.symbol)
    if case["groups"] > 1:
        require_v6(api, "grouped convolution")
    if case["int32_bias"]:
        require_v6(api, "32-bit bias for int16")
    require_old_rules(case, api, window.w.out)
    if upscale not in (None, (1, 1)) and "upscale_dims" not in parameters:
        raise UnsupportedError("`upscale` needs a parameter called upscale_dims, which CMSIS-NN has from v7.0.0 on")

    output_shape = case["input"][0], window.h.out, window.w.out, case["out_channels"]
    filter_shape = case["out_channels"], *case["filter"], case["input"][3] // case["groups"]
    image, zero, weights = layer_operands(case, data, output_shape, filter_shape)
    centred = image.astype(float) - operand(zero, float)
    if upscale:
        centred = upscaled(centred, upscale)
    terms = _terms(case)
    layer = requantise_layer(case, data, api, convolve(centred, weights, window), terms)

    arguments = image_arguments(case, image, weights, layer, window.borders)
    arguments["conv_params"] = offsets(zero, layer) | window.arguments()
    arguments["input_dims"] = dims(*centred.shape)
    arguments["upscale_dims"] = Nullable(dims(0, upscale[0], upscale[1], 0) if upscale else None)
    if "int8_getter" in case.kernel.traits.get("takes", ()):
        arguments["int8_getter"] = bool(case["int8_getter"])
        arguments["ctx"]["buf"].other_getter = ("int8_getter", "arm_convolve_wrapper_s8_get_buffer_size")
    if "bias_data" in parameters and parameters["bias_data"].fields:
        arguments["bias_data"] = {"data": arguments["bias_data"], "is_int32_bias": bool(case["int32_bias"])}
    call = Call(
        arguments,
        status=due_status(case),
        macs=layer.output.size * terms,
        informative=layer.informative,
        facts=window.facts() | layer.facts | {"terms": terms, "one_row": _suits_row_kernel(case)},
    )
    if case["filter_dims"] in _FILTER_DIMS.causes:
        as_dense = case["filter_dims"] == "dense" and case.kernel.symbol == _RUNS_DENSE_LAYERS
        set_members(call, arguments["filter_dims"], {"n": terms, "c": len(weights)} if as_dense else {"n": 1})
    return as_others_call(
        case, data, call, {**BIAS_FIELDS, "upscale_dims": "nc", **unused_offsets(case, "conv_params")}
    )


def draw(draw: Draw, kernel: Kernel) -> Params:
    takes = kernel.traits.get("takes", ())
    channels = draw.size(draw.choice((9, 9, 18, 40)), 700 if draw.wide else 280, rarely=0.07)
    out_channels = draw.size(9, 9 if channels > 32 else 300 if draw.wide else 140, rarely=0.02)
    # Every release ignores the groups of an int4 or int16 layer, so few cases are spent on those.
    ungrouped = 17 if kernel.symbol.endswith("s8") else 150
    groups = draw.choice((1,) * ungrouped + (2, 2, 3)) if "groups" in takes else 1
    channels, out_channels = (-(-count // groups) * groups for count in (channels, out_channels))
    forms = kernel.traits.get("forms", FORMS)
    params = draw_window(draw, max(channels, out_channels), dilated="dilation" not in kernel.fixed, forms=forms)
    params |= draw_layer(draw) | {"out_channels": out_channels, "groups": groups}
    params["input"] = (*params["input"][:3], channels)
    if "upscale" in takes:
        params["upscale"] = draw.choice((None,) * 27 + ((1, 1), (1, 2), (2, 1), (2, 2), (2, 2)))
    if "int8_getter" in takes and draw.chance(0.3):
        params["int8_getter"] = True
    if "int32_bias" in takes and draw.chance(0.2):
        params["int32_bias"], params["extreme_sums"] = True, None
    return kernel.traits["fit"](params) if "fit" in kernel.traits else params


def _with_channels(params: Params, channels: int) -> Params:
    return params | {"input": (*params["input"][:3], channels)}


def _unpadded(params: Params) -> Params:
    return params | {"padding": "same" if params["padding"] == "same" else "valid"}


def _fit_row(params: Params) -> Params:
    padding, step = params["padding"], 4 // np.gcd(4, params["stride"][1]).item()
    if not isinstance(padding, str):
        params = params | {"padding": (0, padding[1], 0, padding[3])}
    return _with_channels(params, -(-params["input"][3] // step) * step)


def _fit_even(params: Params) -> Params:
    channels = params["input"][3]
    return _with_channels(params, channels + channels * params["filter"][0] * params["filter"][1] % 2)


def _fit_32_bits(params: Params) -> Params:
    most = (_TERMS_OF_32_BITS - 1) // (params["filter"][0] * params["filter"][1])
    return _with_channels(params, min(params["input"][3], most))


_ROW = {"input": (1, 1, 6, 4), "out_channels": 2}
_TYPICAL = {"input": (1, 3, 5, 20), "out_channels": 7, "padding": "same", "bias": True, "full_range_weights": True}
_AXES = with_keys(window_axes(few_outputs={"out_channels": 2}), {"out_channels": 1}) | {
    "C": lambda length: {"input": (1, 1, 3, length), "filter": 1, "out_channels": 2},
    "out_channels": lambda length: {"input": (1, 1, 1, 2), "filter": 1, "out_channels": length},
    "filter times C": lambda length: {"input": (1, 2, 3, length // 2), "filter": (2, 1), "out_channels": 2},
    "pointwise H": lambda length: {"input": (1, length, 1, 1), "filter": 1, "out_channels": 1},
    "pointwise W": lambda length: {"input": (1, 1, length, 1), "filter": 1, "out_channels": 1},
    "conv1d W": lambda length: (
        _ROW | {"input": (1, 1, length, 4), "filter": (1, 3), "out_channels": 1, "padding": "same"}
    ),
}
_STRIDES = ("stride H", "stride W")
_POINTWISE = {"input": (1, 1, 2, 4), "filter": (1, 1), "stride": (1, 1), "out_channels": 2}
_ROOMY = {"H": 2, "W": 3, "C": 72, "out_channels": 6}
_ROUTES = {
    "3x3": Route(
        {"input": (1, 2, 2, 1), "filter": (3, 3), "stride": (1, 1), "padding": "same", "out_channels": 2},
        {"H": 3, "W": 3, "C": 40, "out_channels": 6},
        {"C": LONG_SUM // 9},
        _STRIDES,
    ),
    "conv1d": Route(
        _POINTWISE | {"input": (1, 1, 4, 4), "filter": (1, 3), "padding": "same"},
        {"W": 7, "C": 40, "out_channels": 6},
        {"C": LONG_SUM // 4},
        ("stride W",),
    ),
    "pointwise": Route(_POINTWISE, _ROOMY, {"C": LONG_SUM}),
    "strided pointwise": Route(_POINTWISE | {"stride": (2, 2)}, _ROOMY | {"H": 3, "W": 5}, strides=_STRIDES),
}
_DEEP = {"filter": 1, "out_channels": 3, "extreme_sums": True, "full_range_weights": True}

CONVOLUTION = Operator(
    "convolution",
    parameters={
        **WINDOW_PARAMETERS,
        "out_channels": Integer(4, "how many filters"),
        "dilation": Spacing(1, "H, W"),
        "groups": Integer(1, "each group of filters sees its own C / groups channels"),
        "upscale": Pair(None, "H, W; 2 puts a zero after each input pixel", high=2),
        **LAYER_PARAMETERS,
        "int32_bias": Flag(None, "an int16 layer has 32-bit sums and bias, and not 64-bit ones"),
        "int8_getter": Flag(None, "sizes an int4 layer's scratch with the int8 wrapper's getter, as TFLite Micro does"),
        "refused": REFUSED,
        **CALLER_PARAMETERS,
        "filter_dims": _FILTER_DIMS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=260,
    typical=_TYPICAL,
    variants=LAYER_VARIANTS,
    axes=_AXES,
    routes=_ROUTES,
    layers=layers_of("convolution"),
    edges={
        "one element": {"input": (1, 1, 1, 1), "out_channels": 1},
        "pointwise": {"input": (1, 3, 5, 8), "filter": 1, "out_channels": 5},
        "strided pointwise": {"input": (2, 5, 4, 7), "filter": 1, "stride": (2, 3)},
        "pointwise with trailing padding": {"input": (1, 2, 2, 3), "filter": 1, "padding": (0, 0, 0, 1)},
        "3x3 same": {"input": (1, 5, 6, 3), "padding": "same"},
        "no bias": {"input": (1, 4, 5, 4), "bias": False},
        "batch of three": {"input": (3, 3, 4, 2), "filter": (2, 3), "padding": "same"},
        "dilated unevenly": {"input": (1, 7, 9, 2), "filter": (2, 3), "dilation": (3, 2), "padding": "same"},
        "window of padding alone": {"input": (1, 2, 2, 3), "filter": (1, 2), "padding": (2, 3, 1, 2)},
        "filter wider than the row": {"input": (1, 1, 2, 4), "filter": (1, 4), "padding": "same"},
        "conv1d that leaves a tail": {"input": (1, 1, 4, 4), "filter": (1, 2), "stride": (1, 3)},
        "conv1d with stride 2": _ROW | {"filter": (1, 3), "stride": (1, 2)},
        "conv1d with a wide border": _ROW | {"filter": (1, 5), "padding": "same"},
        "conv1d with stride 2 and a wide border": _ROW | {"filter": (1, 5), "stride": (1, 2), "padding": "same"},
        "conv1d over odd channels": {"input": (1, 1, 9, 3), "filter": (1, 3), "stride": (1, 4), "padding": "same"},
        "strided conv1d with no border": _ROW | {"filter": (1, 2), "stride": (1, 2)},
        "dilated conv1d": _ROW | {"filter": (1, 2), "dilation": (1, 2)},
        "one row under a taller filter": _ROW | {"filter": (3, 2), "padding": "same"},
        "conv1d padded below": _ROW | {"filter": (1, 2), "padding": (0, 0, 1, 0)},
        "conv1d with windows beyond the row": _ROW | {"filter": 1, "padding": (0, 2, 0, 2)},
        "many channels in a row": {"input": (1, 1, 5, 132), "filter": (1, 3), "out_channels": 3},
        "many channels with a tail": {"input": (1, 3, 2, 131), "filter": (2, 1), "out_channels": 5},
        "deep accumulation": {"input": (1, 3, 3, 130), "out_channels": 3, "input_zero_point": -128},
        **{f"{terms} large terms": _DEEP | {"input": (1, 1, 5, terms)} for terms in (511, 512, 513, 1100)},
        "large terms in whole blocks of pixels": _DEEP | {"input": (1, 2, 2, 1100), "out_channels": 6},
        # This seed makes every product -32768 times -128.
        "512 largest terms": _DEEP | {"input": (1, 1, 2, 512), "seed": 21},
        "opposite zero points": {"input": (1, 4, 3, 5), "input_zero_point": 127, "output_zero_point": -128},
        "least shift": {"input": (1, 1, 5, 4), "out_channels": 5, "shift": -31},
        "whole range, pointwise": {"input": (1, 1, 5, 4), "filter": 1, "out_channels": 7, "whole_range": "any"},
        "whole range, 32-bit bias": _TYPICAL | {"whole_range": "any", "int32_bias": True},
        "two groups": {"input": (1, 4, 4, 4), "groups": 2},
        "two groups in one row": {"input": (1, 1, 4, 4), "filter": (1, 3), "out_channels": 2, "groups": 2},
        "groups with no bias": {"input": (1, 3, 4, 6), "out_channels": 9, "groups": 3, "bias": False},
        "pointwise groups": {"input": (1, 2, 3, 4), "filter": 1, "groups": 2},
        "upscaled": {"input": (2, 2, 3, 3), "filter": (2, 3), "upscale": 2, "padding": "same"},
        "upscaled groups": {"input": (1, 2, 2, 4), "upscale": 2, "groups": 2},
        "32-bit bias": {"input": (1, 3, 5, 5), "filter": (1, 3), "out_channels": 7, "int32_bias": True},
        **near_misses("pointwise", {"input": (1, 3, 4, 4), "filter": (1, 1)}),
        **near_misses("conv1d", {"input": (1, 1, 7, 4), "filter": (1, 3)}),
        "refuses padding on the left": _ROW | {"padding": (0, 1, 0, 0), "refused": True},
        "refuses padding on the top": _ROW | {"input": (1, 2, 6, 4), "padding": (1, 0, 0, 0), "refused": True},
        "refuses a stride across": _ROW | {"stride": (1, 2), "refused": True},
        "refuses a stride down": _ROW | {"stride": (2, 1), "refused": True},
        "refuses two rows": {"input": (1, 2, 4, 4), "filter": (1, 2), "refused": True},
        "refuses an odd filter": {"input": (1, 3, 3, 3), "refused": True},
    },
)


def _has_padding(case: Case) -> bool:
    window = Window.of(case)
    return bool(window.h.pad_before or window.w.pad_before)


def _has_trailing_padding(case: Case) -> bool:
    window = Window.of(case)
    return bool(window.h.pad_after or window.w.pad_after)


def _pointwise(name: str, *, fast: bool) -> Kernel:
    needs = {
        "no padding": Checked(lambda case: not _has_padding(case)),
        "no padding at the bottom or right": lambda case: not _has_trailing_padding(case),
    }
    if fast:
        needs["a stride of 1"] = Checked(lambda case: case["stride"] == (1, 1))
    traits = {"forms": ("pointwise",), "fit": lambda params: _unpadded(params) | ({"stride": 1} if fast else {})}
    fixed = {"filter": 1, "dilation": 1}
    return layer_kernel(name, CONVOLUTION, sized=fast, traits=traits, fixed=fixed, needs=needs, dispatches=not fast)


def _row(name: str) -> Kernel:
    needs = {
        "an input of one row": Checked(lambda case: case["input"][1] == 1),
        "a filter of one row": lambda case: case["filter"][0] == 1,
        "no padding at the top or bottom": lambda case: isinstance(pads := case["padding"], str) or not any(pads[::2]),
        "stride W times C to be a multiple of 4": lambda case: case["stride"][1] * case["input"][3] % 4 == 0,
    }
    traits = {"forms": ("row",), "fit": _fit_row}
    return layer_kernel(name, CONVOLUTION, traits=traits, fixed={"dilation": 1}, needs=needs)


_FAR_ON_ROUTES = ("strided pointwise stride H", "strided pointwise stride W", "conv1d stride W")

KERNELS = [
    layer_kernel(
        "arm_convolve_wrapper_s8",
        CONVOLUTION,
        traits={"takes": ("groups",)},
        long_axes={
            # A known defect spoils most int8 layers past 2^16, so their axes go past 2^15 too.
            15: ("H", "W", "conv1d W", "filter H", "filter W"),
            16: ("N", "pointwise H", "W", "H times W", "C", "out_channels", "filter H", "filter W", *_FAR_ON_ROUTES),
        },
    ),
    layer_kernel(
        "arm_convolve_s8",
        CONVOLUTION,
        traits={"takes": ("groups", "upscale")},
        long_axes={
            15: ("C", "out_channels", "stride H", "stride W", "dilation H", "dilation W", "padding H", "padding W"),
            16: ("filter times C",),
        },
    ),
    _pointwise("arm_convolve_1x1_s8", fast=False),
    _pointwise("arm_convolve_1x1_s8_fast", fast=True),
    _row("arm_convolve_1_x_n_s8"),
    layer_kernel(
        "arm_convolve_wrapper_s4",
        CONVOLUTION,
        traits={"takes": ("groups", "int8_getter")},
        long_axes={15: ("W",), 16: ("C",)},
    ),
    layer_kernel("arm_convolve_s4", CONVOLUTION),
    _pointwise("arm_convolve_1x1_s4", fast=False),
    _pointwise("arm_convolve_1x1_s4_fast", fast=True),
    _row("arm_convolve_1_x_n_s4"),
    layer_kernel(
        "arm_convolve_even_s4",
        CONVOLUTION,
        traits={"getter": "arm_convolve_s4_get_buffer_size", "fit": _fit_even},
        needs={"filter H times W times C to be even": Checked(lambda case: _terms(case) % 2 == 0)},
        paths=("mve",),
    ),
    layer_kernel(
        "arm_convolve_wrapper_s16",
        CONVOLUTION,
        traits={"takes": ("groups", "int32_bias")},
        long_axes={16: ("H", "filter W", "stride W", "dilation H")},
    ),
    layer_kernel("arm_convolve_s16", CONVOLUTION, traits={"takes": ("int32_bias",)}),
    layer_kernel(
        "arm_convolve_fast_s16",
        CONVOLUTION,
        traits={"fit": _fit_32_bits},
        fixed={"dilation": 1},
        needs={"filter H times W times C to be below 512": lambda case: _terms(case) < _TERMS_OF_32_BITS},
        paths=("dsp",),
    ),
]
