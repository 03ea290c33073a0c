"""The structure that real tensors have and random ones lack. Stored cases depend on every byte of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Gives so many seeded numbers from 0 to 255, under a name.
Noise = Callable[[str, int], Array]

# What each kind does to the tensor called `input`, and to the others. None leaves a tensor as it is.
SPECIAL_VALUES = {
    "pruned": (None, "zero runs"),
    "zero-runs": ("zero runs", None),
    "stored-zeros": ("stored zero runs", None),
    "two-in-four": (None, "two in four"),
    "sparse": ("sparse", "sparse"),
    "repeats": ("repeats", "repeats"),
    "spikes": ("spikes", "spikes"),
    "near-repeats": ("near repeats", "near repeats"),
    "near-zeros": ("near zeros", "near zeros"),
}
# A kernel that skips zeros looks at a word, a vector or a block at a time, wherever that starts.
_RUN_LENGTHS = np.array((1, 2, 3, 4, 5, 8, 8, 9, 16, 17, 32, 35, 64, 70))


def _runs(noise: Noise, name: str, size: int) -> Array:
    """Marks about a third of the positions, in runs of which none is longer than half of them."""
    lengths = _RUN_LENGTHS[: max(1, np.searchsorted(_RUN_LENGTHS, size // 2, "right"))]
    numbers = noise(name, 3 * (size // int(lengths.mean()) // 3 + 1))
    marked = np.arange(numbers.size) % 3 == 1
    return np.resize(marked.repeat(lengths[numbers % lengths.size]), size)


def _gaps(noise: Noise, shape: tuple[int, int]) -> Array:
    """Runs within rows, runs of columns that all rows share, and whole rows."""
    rows, columns = shape
    within = _runs(noise, "runs", rows * columns).reshape(shape)
    return np.asarray(within | _runs(noise, "columns", columns) | (np.arange(rows) % 5 == 2)[:, None])


def _repeated(noise: Noise, rows: Array) -> Array:
    """Runs of one value, and rows that equal the one before."""
    fresh = ~_runs(noise, "runs", rows.size)
    rows = rows.take(np.maximum.accumulate(np.arange(rows.size) * fresh)).reshape(rows.shape)
    rows[1::3] = rows[:-1:3]
    return rows


def _spiked(noise: Noise, rows: Array, low: float, high: float, zero: float) -> Array:
    """Small values, and in each row one at an end of the range: the last, the first, or any other."""
    spiked = (zero + np.trunc((rows.astype(float) - zero) / 16)).astype(rows.dtype)
    turn, columns = np.arange(len(rows)), rows.shape[1]
    anywhere = noise("spikes", len(rows)) * columns // 256
    spiked[turn, np.choose(turn % 3, (columns - 1, 0, anywhere))] = np.where(turn % 4 == 3, low, high)
    return np.asarray(spiked)


def _but_for_an_end(rows: Array, others: Array) -> Array:
    """Two rows in three are as in `others`, but for their last element, or more seldom their first."""
    turn, result = np.arange(len(rows)), rows.copy()
    chosen = turn[(turn % 3 != 0) | (len(rows) == 1)]
    result[chosen], end = others[chosen], np.where(chosen % 6 == 5, 0, -1)
    result[chosen, end] = rows[chosen, end]
    return result


def structured(kind: str, noise: Noise, values: Array, low: float, high: float, zero: float) -> Array:
    """Gives random `values` this kind of structure. They stay within `low` and `high`, and `zero` means 0."""
    rows = values.reshape(-1, values.shape[-1] if values.ndim else 1)
    zero = min(max(0 if kind == "stored zero runs" else zero, low), high)
    if kind == "repeats":
        return _repeated(noise, rows).reshape(values.shape)
    if kind == "spikes":
        return _spiked(noise, rows, low, high, zero).reshape(values.shape)
    if kind in ("near repeats", "near zeros"):
        others = rows[np.arange(len(rows)) // 3 * 3] if kind == "near repeats" else np.full_like(rows, zero)
        return _but_for_an_end(rows, others).reshape(values.shape)
    if kind == "two in four":
        # Each number has a bit for each of four neighbours.
        fours = np.array((3, 5, 6, 9, 10, 12))[noise("fours", rows.size) % 6].reshape(rows.shape)
        column = np.arange(rows.shape[1])
        gaps = fours[:, column // 4] >> column % 4 & 1 == 1
    elif kind == "sparse":
        gaps = noise("sparse", rows.size).reshape(rows.shape) >= 48
    else:
        gaps = _gaps(noise, (len(rows), rows.shape[1]))
    return np.where(gaps, zero, rows).astype(values.dtype).reshape(values.shape)
