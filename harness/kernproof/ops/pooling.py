"""The average or the greatest of the real input under each window. Padding does not count."""

from typing import Any

import numpy as np

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops.shared.callers import CALLER_PARAMETERS, as_others_call
from kernproof.ops.shared.cmsis import context, dims, due_status
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import ACTIVATION, check_activation, divide_half_away, is_informative
from kernproof.ops.shared.refusal import refusal, refusal_edges
from kernproof.ops.shared.scaling import biting_range
from kernproof.ops.shared.window import WINDOW_PARAMETERS, Axis, Window, draw_window, window_axes
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output, Scratch
from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.routes import LONG_SUM

# Before this revision of the header, which declares nothing new, only the first image is pooled.
_BATCHES_SINCE = (12, 5)
_REFUSALS = ("no images", "empty window")


def _sums_along(values: Array, axis: Axis, position: int) -> Array:
    """Each window's sum is the difference of two running totals, however long it is."""
    totals = np.insert(values.cumsum(position), 0, 0, position)
    starts = np.arange(axis.out) * axis.stride - axis.pad_before
    first, end = (np.clip(edge, 0, axis.size) for edge in (starts, starts + axis.filter))
    return np.asarray(totals.take(end, position) - totals.take(first, position))


def _sums_and_counts(image: Array, window: Window) -> tuple[Array, Array]:
    sums = _sums_along(_sums_along(image.astype(np.int64), window.h, 1), window.w, 2)
    rows, columns = (_sums_along(np.ones(axis.size, np.int64), axis, 0) for axis in (window.h, window.w))
    return sums, np.outer(rows, columns)[..., None]


def average_pool(image: Array, window: Window) -> Array:
    return divide_half_away(*_sums_and_counts(image, window))


def _overflows(image: Array, window: Window, terms: int) -> dict[str, bool]:
    """Says whether 32 bits are too few for a window's sum with its rounding term, or for its sum so far, row by row."""

    def is_wide(values: Array) -> bool:
        return bool((values != values.astype(np.int32)).any())

    rounded = partial = False
    if terms * -np.iinfo(image.dtype).min + terms // 2 > 1 << 31:
        sums, counts = _sums_and_counts(image, window)
        rounded, patches = is_wide(sums + np.sign(sums) * (counts // 2)), window.patches(image)
        windows = (patches[at].reshape(-1, image.shape[3]) for at in np.ndindex(patches.shape[:3]))
        partial = any(is_wide(values.cumsum(0, np.int64)) for values in windows)
    return {"rounded_sum_overflows": rounded, "partial_sum_overflows": partial}


def max_pool(image: Array, window: Window) -> Array:
    return np.asarray(window.patches(image, fill=np.iinfo(image.dtype).min).max(axis=(3, 4)))


def check_window(case: Case) -> None:
    window = Window.of(case)
    if any(max(axis.pad_before, axis.pad_after) >= axis.filter for axis in (window.h, window.w)):
        raise DomainError("padding", "a window would hold padding alone. Keep each pad below the filter's size.")


def check(case: Case) -> None:
    check_window(case)
    if case["refused"] == "empty window" and case.kernel.traits["pool"] is max_pool:
        raise DomainError("refused", "only average pooling refuses an empty window. Leave the key out.")
    check_activation(case, case.kernel.traits["dtype"])


def prepare(case: Case, data: Data, api: Api) -> Call:
    if api.revision and api.revision < _BATCHES_SINCE and (case["input"][0] > 1 or case["refused"] == "no images"):
        raise UnsupportedError("this release pools one image, whatever the batch size")
    window, dtype, pool = Window.of(case), case.kernel.traits["dtype"], case.kernel.traits["pool"]
    limits = np.iinfo(dtype)
    # The greatest of many uniform values is always near the top, so the top itself varies.
    whole = pool is average_pool or case.tensors or data.pattern
    top = limits.max if whole else data.integer("top", limits.min // 2, limits.max * 2)
    image = data.tensor("input", case["input"], dtype, (limits.min, min(top, limits.max)), zero=min(top, 0))
    pooled = pool(image, window).astype(np.int64)
    low, high = biting_range(case, data, pooled, dtype)
    output = np.clip(pooled, low, high).astype(dtype)
    scratch = Scratch("scratch", getter=f"{case.kernel.symbol}_get_buffer_size") if pool is average_pool else None
    arguments: dict[str, Any] = {
        "ctx": context(scratch),
        "pool_params": window.arguments() | {"activation": {"min": low, "max": high}},
        "input_dims": dims(*image.shape),
        "input_data": Input("input", image, is_overlaid=window.is_unpadded),
        "filter_dims": dims(1, window.h.filter, window.w.filter, 1),
        "output_dims": dims(*output.shape),
        "output_data": Output("output", output, axes="NHWC", borders=window.borders),
        "dim_dst_width": window.w.out,
        "ch_src": image.shape[3],
    }
    terms = min(window.h.filter, window.h.size) * min(window.w.filter, window.w.size)
    taps = output.size * window.h.filter * window.w.filter
    if case["refused"] == "no images":
        arguments["input_dims"]["n"] = 0
    elif case["refused"] == "empty window":
        arguments["pool_params"]["padding"]["w"] = window.w.filter
    facts = window.facts() | {"peak": int(np.abs(pooled).max()) * terms * (pool is average_pool)}
    call = Call(
        arguments,
        status=due_status(case),
        macs=taps,
        informative=is_informative(output, low, high),
        facts=facts | (_overflows(image, window, terms) if pool is average_pool else {}),
    )
    return as_others_call(case, data, call, {"filter_dims": "nc", "output_dims": "n"})


def draw(draw: Draw, kernel: Kernel) -> Params:
    return draw_window(draw, draw.size(20, 300), dilated=False)


_GLOBAL_AXES = {
    "global H": lambda length: {"input": (1, length, 1, 2), "filter": (length, 1)},
    "global W": lambda length: {"input": (1, 1, length, 2), "filter": (1, length)},
}
_ROUTES = {
    "halving": Route({"input": (1, 2, 2, 2), "filter": (2, 2), "stride": (2, 2)}, {"H": 4, "W": 6, "C": 37}),
    "whole-image": Route(
        {"input": (1, 2, 2, 2), "filter": (2, 2)},
        {"global H": 2, "global W": 7, "C": 20},
        {"global W": LONG_SUM // 2},
    ),
    "sliding": Route(
        {"input": (1, 2, 2, 1), "filter": (3, 3), "padding": (1, 1, 1, 1)},
        {"H": 3, "W": 4, "C": 7},
        {"filter H": LONG_SUM // 24},
    ),
}

POOLING = Operator(
    "pooling",
    parameters={
        **WINDOW_PARAMETERS,
        "activation": ACTIVATION,
        "refused": refusal(*_REFUSALS),
        **CALLER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=150,
    typical={"input": (1, 3, 4, 19), "filter": (2, 3), "padding": "same"},
    variants={"clamped": {"input": (1, 6, 4, 19), "activation": (-20, 30), "data_pattern": "rising"}},
    axes=window_axes(dilated=False) | _GLOBAL_AXES,
    routes=_ROUTES,
    layers=layers_of("pooling"),
    edges={
        "one element": {"input": (1, 1, 1, 1)},
        "2x2 halving": {"input": (1, 4, 6, 8), "filter": 2, "stride": 2},
        "global": {"input": (1, 25, 5, 17), "filter": (25, 5)},
        "filter larger than the image": {"input": (1, 2, 3, 5), "filter": (5, 4), "padding": "same"},
        "stride beyond the filter": {"input": (1, 7, 9, 3), "filter": (2, 1), "stride": (3, 4)},
        "batch of three": {"input": (3, 3, 4, 19), "filter": (2, 3), "padding": "same"},
        "more taps than a byte can count": {"input": (1, 17, 16, 3), "filter": (17, 16)},
        **refusal_edges(_REFUSALS),
    },
)

_ALL_LONG = {16: ("N", "H", "W", "C", "filter H", "filter W", "stride H", "stride W", "padding H", "padding W")}
_SOME_LONG = {16: ("C", "stride H", "stride W")}

KERNELS = [
    Kernel("arm_avgpool_s8", POOLING, traits={"dtype": np.int8, "pool": average_pool}, long_axes=_ALL_LONG),
    Kernel("arm_max_pool_s8", POOLING, traits={"dtype": np.int8, "pool": max_pool}, long_axes=_ALL_LONG),
    Kernel("arm_avgpool_s16", POOLING, traits={"dtype": np.int16, "pool": average_pool}, long_axes=_SOME_LONG),
    Kernel(
        "arm_max_pool_s16",
        POOLING,
        traits={"dtype": np.int16, "pool": max_pool},
        aliases={"src": "input_data", "dst": "output_data"},
        long_axes=_SOME_LONG,
    ),
]
