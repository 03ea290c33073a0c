"""The sums of products in a kernel's case: how far they can go, and which inputs move them."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kernproof.ops.shared.lstm import GATES
from kernproof.ops.shared.window import Axis, Window
from kernproof.ops.transpose_convolution import forward_window
from kernproof.spec.data import Array, Shape, limits
from kernproof.spec.operator import Case

_POINT = Axis.padded(1, 1, 1, 1, "valid")
_DESCENTS = 40


class Span(NamedTuple):
    """Each element's least and greatest value."""

    low: Array
    high: Array

    def towards(self, direction: Array, otherwise: Array) -> Array:
        direction = direction.reshape(self.low.shape)
        return np.where(direction > 0, self.high, np.where(direction < 0, self.low, otherwise))

    def by_channel(self) -> "Span":
        """Over all but the last axis."""
        low, high = (end.reshape(-1, end.shape[-1]) for end in self)
        return Span(low.min(axis=0), high.max(axis=0))


def _taps(window: Window, padded: Array) -> Iterator[tuple[int, int, Array]]:
    """Each tap of a filter, with a view of the pixels that it meets."""
    h, w = window.h, window.w
    for y, x in itertools.product(range(h.filter), range(w.filter)):
        yield y, x, padded[:, y * h.dilation :: h.stride, x * w.dilation :: w.stride][:, : h.out, : w.out]


def _canvas(window: Window, batch: int, channels: int) -> tuple[Array, Array]:
    """A padded image of zeros, and a view of it without the padding."""
    h, w = window.h, window.w
    padded = np.zeros((batch, h.padded_size, w.padded_size, channels))
    return padded, padded[:, h.pad_before : h.pad_before + h.size, w.pad_before : w.pad_before + w.size]


def _gather(image: Array, weights: Array, window: Window) -> Array:
    """A convolution. Doubles hold its sums exactly, and are far quicker than integers."""
    (padded, inner), groups = _canvas(window, len(image), image.shape[3]), len(weights)
    inner[...] = image
    total = np.zeros((groups, len(image) * window.h.out * window.w.out, weights.shape[1]))
    for y, x, met in _taps(window, padded):
        total += met.reshape(total.shape[1], groups, -1).swapaxes(0, 1) @ weights[:, :, y, x].mT
    return total.swapaxes(0, 1).reshape(len(image), window.h.out, window.w.out, -1)


def _scatter(image: Array, weights: Array, window: Window) -> Array:
    """The transpose of that convolution."""
    padded, inner = _canvas(window, len(image), len(weights) * weights.shape[4])
    by_group = image.reshape(-1, *weights.shape[:2]).swapaxes(0, 1)
    # Most of a wish is zeros.
    used = np.flatnonzero(by_group.any(axis=(0, 1)))
    for y, x, met in _taps(window, padded):
        met += (by_group[..., used] @ weights[:, used, y, x]).swapaxes(0, 1).reshape(met.shape)
    return inner


@dataclass(frozen=True)
class Sums:
    """Every such layer is seen as a convolution: a vector is an image of one pixel."""

    # Indexed [group, filter in the group, tap h, tap w, channel in the group].
    weights: Array
    window: Window
    batch: int
    input_zero_point: int
    # One for each filter.
    bias: Array
    scales: Array
    # The least and the greatest scaled sum that is not cut off.
    clamp: tuple[int, int]
    is_transposed: bool = False

    @property
    def input_shape(self) -> Shape:
        sizes = (axis.out if self.is_transposed else axis.size for axis in (self.window.h, self.window.w))
        return (self.batch, *sizes, len(self.weights) * self.weights.shape[4])

    @property
    def output_shape(self) -> Shape:
        sizes = (axis.size if self.is_transposed else axis.out for axis in (self.window.h, self.window.w))
        return (self.batch, *sizes, self.bias.size)

    @property
    def macs(self) -> int:
        return self.batch * self.window.h.out * self.window.w.out * self.weights.size

    @cached_property
    def _real_weights(self) -> Array:
        """As those of the convolution that the layer is, or is the transpose of."""
        return (self.weights.swapaxes(1, 4) if self.is_transposed else self.weights).astype(float)

    def bounds(self, span: Span) -> Span:
        """The least and the greatest sum at each output, which some input in the span gives exactly."""
        low, high = (end.reshape(self.input_shape) - float(self.input_zero_point) for end in span)
        forward = _scatter if self.is_transposed else _gather
        middle = forward((high + low) / 2, self._real_weights, self.window)
        radius = forward((high - low) / 2, np.abs(self._real_weights), self.window)
        return Span(*((middle + side).astype(np.int64) + self.bias for side in (-radius, radius)))

    def magnitudes(self, span: Span) -> Array:
        """For each filter, a size that no part of its sum passes, in whatever order the terms are added."""
        farthest = np.maximum(*(np.abs(end.astype(np.int64) - self.input_zero_point) for end in span))
        by_group = farthest.reshape(-1, len(self.weights), self.weights.shape[4], 1).max(axis=0)
        products = np.abs(self.weights, dtype=np.int32).sum(axis=(2, 3), dtype=np.int64) @ by_group
        return np.asarray(products.ravel() + np.abs(self.bias))

    def centring(self, low: Array, high: Array) -> Array:
        """An input with one value for each channel, which brings the scaled sums near the middle of the clamp."""
        groups, depth = len(self.weights), self.weights.shape[4]
        gains = self.weights.sum(axis=(2, 3), dtype=np.int64) * self.scales.reshape(groups, -1, 1)
        wanted = (np.mean(self.clamp) - self.bias * self.scales).reshape(groups, -1, 1)
        least, most = (end.reshape(-1, groups, depth, 1)[0] - float(self.input_zero_point) for end in (low, high))
        values = np.clip(0, least, most)
        for _ in range(_DESCENTS):
            slope = gains.mT @ (wanted - gains @ values)
            stride = np.square(slope).sum((1, 2)) / np.maximum(np.square(gains @ slope).sum((1, 2)), 1e-30)
            values = np.clip(values + stride[:, None, None] * slope, least, most)
        return np.resize(values + self.input_zero_point, low.shape)

    @property
    def spacing(self) -> tuple[int, int]:
        """Output pixels share no input if they are this many rows, or this many columns, apart."""
        rows, columns = (
            -(-((axis.filter - 1) * axis.dilation + 1) // (1 if self.is_transposed else axis.stride))
            for axis in (self.window.h, self.window.w)
        )
        return rows, columns

    def pull_back(self, wish: Array) -> Array:
        """How much each input raises the total of the sums, each of which is weighted by its element of `wish`."""
        backward = _gather if self.is_transposed else _scatter
        return backward(wish.reshape(self.output_shape), self._real_weights, self.window)


def real_scales(case: Case, prefix: str = "") -> Array:
    return np.atleast_1d(
        np.ldexp(np.asarray(case[f"{prefix}multiplier"], float), np.asarray(case[f"{prefix}shift"]) - 31)
    )


def _layer(case: Case, weights: Array, window: Window, batch: int, *, is_transposed: bool = False) -> Sums:
    count, (low, high), zero = weights.shape[0] * weights.shape[1], case["activation"], case["output_zero_point"]
    bias = case.tensors["bias"].ravel().astype(np.int64) if "bias" in case.tensors else np.zeros(count, np.int64)
    scales, clamp = np.resize(real_scales(case), count), (low - zero, high - zero)
    return Sums(weights, window, batch, case["input_zero_point"], bias, scales, clamp, is_transposed)


def _of_matrix(matrix: Array, zero_point: int = 0) -> Array:
    return (matrix.astype(np.int32) - zero_point)[None, :, None, None]


def _convolution(case: Case) -> Sums:
    weights = case.tensors["filter"]
    return _layer(case, weights.reshape(case["groups"], -1, *weights.shape[1:]), Window.of(case), case["input"][0])


def _depthwise(case: Case) -> Sums:
    weights = case.tensors["filter"][0].transpose(2, 0, 1).reshape(case["input"][3], -1, *case["filter"], 1)
    return _layer(case, weights, Window.of(case), case["input"][0])


def _transpose_convolution(case: Case) -> Sums:
    return _layer(case, case.tensors["filter"][None], forward_window(case), case["input"][0], is_transposed=True)


def _fully_connected(case: Case) -> Sums:
    weights = _of_matrix(case.tensors["filter"], case["filter_zero_point"])
    return _layer(case, weights, Window(_POINT, _POINT), case["input"][0])


def matrix_product(case: Case) -> Sums:
    """For a batch matmul whose right side is one constant matrix."""
    weights = _of_matrix(case.tensors["rhs"][0, 0], case["rhs_zero_point"])
    return _layer(case, weights, Window(_POINT, _POINT), int(np.prod(case["input"][:3])))


def _svdf_features(case: Case) -> Sums:
    matrix, clamp = case.tensors["weights_feature"], limits(case.tensors["state"].dtype)
    bias, scales = np.zeros(len(matrix), np.int64), np.resize(real_scales(case, "state_"), len(matrix))
    point = Window(_POINT, _POINT)
    return Sums(_of_matrix(matrix), point, case["input"][1], case["input_zero_point"], bias, scales, clamp)


def gate_sums(case: Case, source: str = "input") -> Sums:
    """Of an LSTM's four gates, one after another, over its input or its hidden state."""
    matrix = np.concatenate([case.tensors[f"{source}_to_{gate}_weights"] for gate in GATES])
    bias = np.concatenate([case.tensors[f"{gate}_gate_bias"] for gate in GATES]).astype(np.int64)
    scales, point = real_scales(case, f"{source}_").repeat(case["units"]), Window(_POINT, _POINT)
    if source == "input":
        batch, zero = case["input"][0] * case["input"][1], case["input_zero_point"]
    else:
        batch, zero, bias = case["input"][case["time_major"]], case["output_zero_point"], np.zeros_like(bias)
    return Sums(_of_matrix(matrix), point, batch, zero, bias, scales, limits(np.int16))


def window_sums(case: Case) -> Sums:
    """A pooling moves with the sum of each window."""
    channels = case["input"][3]
    weights, none = np.ones((channels, 1, *case["filter"], 1), np.int8), np.zeros(channels, np.int64)
    return Sums(weights, Window.of(case), case["input"][0], 0, none, none + 1.0, case["activation"])


_BY_OPERATOR: dict[str, Callable[[Case], Sums]] = {
    "convolution": _convolution,
    "depthwise": _depthwise,
    "transpose_convolution": _transpose_convolution,
    "fully_connected": _fully_connected,
    "svdf": _svdf_features,
    "lstm": gate_sums,
}


def sums_of(case: Case) -> Sums | None:
    """Those over the case's input. None if it has no weights, or float ones."""
    make = _BY_OPERATOR.get(case.kernel.operator.name)
    return make(case) if make and case.tensors["input"].dtype.kind == "i" else None
