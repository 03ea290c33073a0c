"""The reference for kp_resize, on planes (N, C, H, W). docs/kernel-notes.md derives the tolerance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kernproof.spec.data import Array
from kernproof.spec.tolerance import Tolerance

F32 = np.float32
FIXED_ONE = 2048


class Taps(NamedTuple):
    """Row o lists the input positions that output o reads, and their weights. Positions beyond an edge take it."""

    position: Array
    weight: Array


class Resampled(NamedTuple):
    expected: Array
    # The least and greatest value that each element may have, or None if it must be exact.
    bounds: tuple[Array, Array] | None = None


def _ratio(size: int, out: int) -> float:
    return 1 / (out / size)


def nearest_index(size: int, out: int, image: bool) -> Array:
    position = np.arange(out) * _ratio(size, out) if image else np.arange(out, dtype=F32) / (F32(out) / F32(size))
    return np.asarray(np.minimum(position.astype(int), size - 1))


def _centres(size: int, out: int) -> Array:
    return (np.arange(out, dtype=F32) + 0.5) / (F32(out) / F32(size)) - 0.5


def _image_centres(size: int, out: int) -> Array:
    return ((np.arange(out) + 0.5) * _ratio(size, out) - 0.5).astype(F32)


def _around(centres: Array, taps: int) -> Array:
    return np.asarray(np.floor(centres)[:, None] + np.arange(taps) + 1 - taps // 2, int)


def linear_taps(size: int, out: int, image: bool) -> Taps:
    """A triangle of width two around each output's centre, which is kept inside the input."""
    centres = (np.arange(out, dtype=F32) + 0.5) * (1 / (F32(out) / F32(size))) - 0.5 if image else _centres(size, out)
    centres = np.clip(centres.astype(float), 0, size - 1)
    index = _around(centres, 2)
    return Taps(index, 1 - np.abs(index - centres[:, None]))


def cubic_taps(size: int, out: int, image: bool) -> Taps:
    """Keys' kernel with a = -0.75. The weights are defined by these steps in float32."""
    centres = (_image_centres if image else _centres)(size, out)
    t = centres - np.floor(centres)
    outer = ((-0.75 * (1 + t) + 3.75) * (1 + t) - 6) * (1 + t) + 3
    left, right = ((1.25 * u - 2.25) * u * u + 1 for u in (t, 1 - t))
    return Taps(_around(centres, 4), np.stack([outer, left, right, 1 - outer - left - right], 1).astype(float))


def lanczos4_taps(size: int, out: int, image: bool) -> Taps:
    centres = _image_centres(size, out).astype(float)
    index = _around(centres, 8)
    distance = centres[:, None] - index
    weight = np.sinc(distance) * np.sinc(distance / 4)
    # At a whole distance, what np.sinc gives in place of 0 is only the error of its pi.
    weight[np.abs(weight) < 1e-12] = 0
    return Taps(index, weight / weight.sum(1, keepdims=True))


def shrinking_area_taps(size: int, out: int) -> Taps:
    """Lengths count 1/out of an input pixel, so a pixel is `out` long and an output's cell `size`."""
    start = np.arange(out)[:, None] * size
    index = start // out + np.arange(size // out + 2)
    overlap = np.minimum(start + size, (index + 1) * out) - np.maximum(start, index * out)
    used = (overlap > 0).any(0)
    return Taps(index[:, used], np.where(overlap * 1000 > out, overlap / size, 0)[:, used])


def growing_area_taps(size: int, out: int, horizontal: bool) -> Taps:
    first = nearest_index(size, out, image=True)
    beyond = (np.arange(1, out + 1) - (first + 1) * (out / size)).astype(F32)
    t = np.where((beyond <= 0) | (horizontal & (first == size - 1)), 0, beyond % 1).astype(float)
    return Taps(first[:, None] + np.arange(2), np.stack([1 - t, t], 1))


_FILTERS = {"linear": linear_taps, "cubic": cubic_taps, "lanczos4": lanczos4_taps}


def _across(planes: Array, taps: Taps) -> Array:
    terms = (
        planes.take(index, -1, mode="clip") * weight
        for index, weight in zip(taps.position.T, taps.weight.T, strict=True)
    )
    return np.asarray(sum(terms))


def weigh(planes: Array, rows: Taps, columns: Taps) -> Array:
    return _across(_across(planes, columns).swapaxes(2, 3), rows).swapaxes(2, 3)


def rounding_error(planes: Array, rows: Taps, columns: Taps) -> Array:
    """How far float32 arithmetic can take each result from its exact value."""
    magnitude = weigh(np.abs(planes), *(Taps(taps.position, np.abs(taps.weight)) for taps in (rows, columns)))
    roundings = rows.position.shape[1] + columns.position.shape[1] + 3
    unit = roundings * 2.0**-24
    flushed = 8 * roundings * float(np.finfo(F32).smallest_normal)
    error: Array = magnitude * unit / (1 - unit) + flushed
    if np.abs(planes).max() <= 255 and not (planes % 1).any():
        short_rows, short_columns = (~(taps.weight * 128 % 1).any(1) for taps in (rows, columns))
        error[..., np.outer(short_rows, short_columns)] = 0
    return error


def _half_away(value: Array) -> Array:
    return np.asarray(np.sign(value) * np.floor(np.abs(value) + 0.5))


def through_floats(planes: Array, rows: Taps, columns: Taps, whole: Callable[[Array], Array] = _half_away) -> Resampled:
    """Storing is monotonic, so the bounds are the two ends of the error, stored."""

    def stored(value: Array) -> Array:
        if planes.dtype.kind == "f":
            return value.astype(planes.dtype)
        limits = np.iinfo(planes.dtype)
        return np.clip(whole(value), limits.min, limits.max).astype(planes.dtype)

    real = planes.astype(float)
    result = Tolerance.exact(weigh(real, rows, columns)).widened(rounding_error(real, rows, columns)).through(stored)
    return Resampled(result.value, result.bounds)


def _fixed(taps: Taps, linear: bool = False) -> Taps:
    if linear:
        second = np.trunc(taps.weight[:, 1] * FIXED_ONE)
        return Taps(taps.position, np.stack([FIXED_ONE - second, second], 1).astype(np.int64))
    return Taps(taps.position, np.rint(taps.weight.astype(F32) * FIXED_ONE).astype(np.int64))


def _growing_area_bytes(planes: Array, rows: Taps, columns: Taps) -> Array:
    sums, (index, weight) = _across(planes, _fixed(columns)) >> 4, _fixed(rows)
    upper, lower = (sums.take(index[:, tap], 2, mode="clip") * weight[:, tap, None] >> 16 for tap in range(2))
    return np.asarray((upper + lower + 2) >> 2, np.uint8)


def _block_mean_bytes(planes: Array, size: tuple[int, int]) -> Array:
    blocks = planes.reshape(*planes.shape[:2], size[0], planes.shape[2] // size[0], size[1], -1)
    sums, block = blocks.sum((3, 5), dtype=np.int64), blocks.shape[3::2]
    means = (sums + 2) >> 2 if block == (2, 2) else sums.astype(F32) * (1 / F32(block[0] * block[1]))
    return np.asarray(means, np.uint8)


def _area(planes: Array, size: tuple[int, int]) -> Resampled:
    axes = list(zip(planes.shape[2:], size, strict=True))
    if any(out > length for length, out in axes):
        rows, columns = growing_area_taps(*axes[0], horizontal=False), growing_area_taps(*axes[1], horizontal=True)
        if planes.dtype == np.uint8:
            return Resampled(_growing_area_bytes(planes, rows, columns))
        return through_floats(planes, rows, columns)
    if planes.dtype == np.uint8 and all(_ratio(*axis).is_integer() for axis in axes):
        return Resampled(_block_mean_bytes(planes, size))
    return through_floats(planes, shrinking_area_taps(*axes[0]), shrinking_area_taps(*axes[1]), np.trunc)


def resample(planes: Array, size: tuple[int, int], mode: str, image: bool) -> Resampled:
    """`image` selects the coordinates and rounding of the image route."""
    axes = list(zip(planes.shape[2:], size, strict=True))
    if mode == "nearest":
        return Resampled(planes.take(nearest_index(*axes[0], image), 2).take(nearest_index(*axes[1], image), 3))
    if mode == "area":
        return _area(planes, size)
    rows, columns = (_FILTERS[mode](*axis, image) for axis in axes)
    if not (image and planes.dtype == np.uint8):
        return through_floats(planes, rows, columns)
    total = weigh(planes, _fixed(rows, mode == "linear"), _fixed(columns, mode == "linear"))
    return Resampled(np.clip((total + FIXED_ONE**2 // 2) // FIXED_ONE**2, 0, 255).astype(np.uint8))
