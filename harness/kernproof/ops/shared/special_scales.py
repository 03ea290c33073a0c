"""Scales that a kernel may have a short cut for, and that random ones almost never are."""

from dataclasses import replace

import numpy as np

from kernproof.spec.data import Array, Data
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Varied

HALF = 1 << 30
# Sums of this size leave room in 32 bits for any order of adding their terms.
_ROOMY_SUM = 1 << 28
# The bits after the first, of a multiplier that has few.
_MOST_PLACES = 9
_NEAR_TIES, _FEW_BITS = "near-ties", "few-bits"
_ROUND = ("power-of-two", "ties", "one", _NEAR_TIES, _FEW_BITS)
# For the kinds in which one channel differs from the others: which it may be. A test for equal scales may skip an end.
_ODD_CHANNELS = {"nearly-equal": (-2,), "odd-end": (-1, -1, 0)}
EQUAL_SHIFTS = "equal-shifts"
_OF_CHANNELS = (*_ODD_CHANNELS, EQUAL_SHIFTS, "equal-multipliers", "dead-channels")
# Only small sums take such scales without saturating.
_SMALL_SUMS = {name: {"data_pattern": "tiny"} for name in ("ties", "one", _NEAR_TIES, _FEW_BITS)}
_DOC = "makes the seeded scales or zero points equal, or round"
_ROUNDING_EDGES = "rounding-edges"

SPECIAL_SCALES = Varied(None, _DOC, options=("equal", "symmetric", *_ROUND), shown_by=_SMALL_SUMS)
SPECIAL_CHANNEL_SCALES = Varied(
    None, _DOC, options=("equal", "symmetric", *_OF_CHANNELS, *_ROUND), shown_by=_SMALL_SUMS
)


def with_equal_shifts(scales: Varied) -> Varied:
    """For addition, where only a small left shift lets the rounding of each input reach the output."""
    shown_by = {**scales.shown_by, EQUAL_SHIFTS: {"left_shift": 1}}
    return replace(scales, options=(*scales.options, EQUAL_SHIFTS), shown_by=shown_by)


def with_rounding_edges(scales: Varied) -> Varied:
    """For an operator that has a `bias`."""
    shown_by = {**scales.shown_by, _ROUNDING_EDGES: {"bias": True}}
    return replace(scales, options=(*scales.options, _ROUNDING_EDGES), shown_by=shown_by)


def special_scales(case: Case) -> str | None:
    return case.params.get("special_scales")


def round_multiplier(case: Case) -> int | None:
    """One half, one with few bits, or one that only just misses a power of two."""
    if special_scales(case) == _FEW_BITS:
        rest, places = divmod(int(case["seed"]), _MOST_PLACES)
        return HALF + (2 * rest + 1) * (HALF >> places + 1) % HALF
    if special_scales(case) != _NEAR_TIES:
        return HALF if special_scales(case) in _ROUND else None
    # Only a product's lowest bits then tell on which side of a tie it is.
    distance: int = 1 << 3 * (case["seed"] // 2 % 4)
    return 2 * HALF - distance if case["seed"] % 2 else HALF + distance


def greatest_shift(case: Case) -> int:
    """With a multiplier of one half, a shift of -1 makes ties of both roundings common, and 1 is no scaling."""
    return {"ties": -1, _NEAR_TIES: -1, "one": 1}.get(special_scales(case) or "", 30)


def _alike(case: Case, values: Array, always: str) -> Array:
    if special_scales(case) not in ("equal", *_ODD_CHANNELS, always):
        return values
    return np.full_like(values, values[0])


def _odd_channel(case: Case) -> slice:
    """It is empty if there is none."""
    if not (options := _ODD_CHANNELS.get(special_scales(case) or "")):
        return slice(0)
    channel = options[case["seed"] // 2 % len(options)]
    return slice(channel, channel + 1 or None)


def special_multipliers(case: Case, multipliers: Array) -> Array:
    """In place of the seeded one of each channel."""
    if multiplier := round_multiplier(case):
        return np.full_like(multipliers, multiplier)
    if special_scales(case) == "dead-channels":
        # A converter writes 0 for a channel whose weights are all zero.
        return np.where(np.arange(multipliers.size) % 3 == 1, 0, multipliers)
    multipliers = _alike(case, multipliers, "equal-multipliers")
    if case["seed"] % 2:
        multipliers[_odd_channel(case)] ^= HALF >> 1
    return multipliers


def special_shifts(case: Case, shifts: Array) -> Array:
    shifts = np.minimum(_alike(case, shifts, EQUAL_SHIFTS), greatest_shift(case))
    if not case["seed"] % 2:
        odd = _odd_channel(case)
        shifts[odd] = np.maximum(shifts[odd] - 1, -31)
    return np.asarray(shifts)


def has_rounding_edges(case: Case) -> bool:
    return special_scales(case) == _ROUNDING_EDGES and "bias" not in case.tensors


def to_rounding_edges(data: Data, sums: Array, multiplier: Array | int, shift: Array | int) -> Array:
    """What to add to each channel's seeded bias, so that one of its sums comes out halfway between two results.

    After a shift of n bits, only one sum in 2^n does so by chance.
    """
    rows = sums.reshape(-1, channels := sums.shape[-1])
    chosen = rows[data.integers("edge row", (channels,), 0, len(rows) - 1), np.arange(channels)]
    scale = np.ldexp(np.maximum(multiplier, 1).astype(float), np.asarray(shift) - 31)
    halfway = np.floor(chosen * scale) + data.integers("edge", (channels,), -2, 1) + 0.5
    steps = np.rint(halfway / scale) - chosen + data.integers("beside", (channels,), -1, 1)
    has_room = np.abs(rows).max(axis=0) + np.abs(steps) < _ROOMY_SUM
    return np.where((scale < 0.5) & has_room, steps, 0).astype(np.int64)
