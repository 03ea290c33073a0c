"""Scales that a kernel may have a short cut for, and that random ones almost never are."""

import numpy as np

from kernproof.spec.data import Array
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Varied

HALF = 1 << 30
_POWERS_OF_TWO = ("power-of-two", "ties", "one")
# For the kinds in which one channel differs from the others: which it may be. A test for equal scales may skip an end.
_ODD_CHANNELS = {"nearly-equal": (-2,), "odd-end": (-1, -1, 0)}
_OF_CHANNELS = (*_ODD_CHANNELS, "equal-shifts", "equal-multipliers", "dead-channels")
# Only small sums take such scales without saturating.
_SMALL_SUMS = {"ties": {"data_pattern": "tiny"}, "one": {"data_pattern": "tiny"}}
_DOC = "makes the seeded scales or zero points equal, or round"

SPECIAL_SCALES = Varied(None, _DOC, options=("equal", "symmetric", *_POWERS_OF_TWO), shown_by=_SMALL_SUMS)
SPECIAL_CHANNEL_SCALES = Varied(
    None, _DOC, options=("equal", "symmetric", *_OF_CHANNELS, *_POWERS_OF_TWO), shown_by=_SMALL_SUMS
)


def special_scales(case: Case) -> str | None:
    return case.params.get("special_scales")


def is_power_of_two(case: Case) -> bool:
    return special_scales(case) in _POWERS_OF_TWO


def greatest_shift(case: Case) -> int:
    """With a multiplier of one half, a shift of -1 makes ties of both roundings common, and 1 is no scaling."""
    return {"ties": -1, "one": 1}.get(special_scales(case) or "", 30)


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
    if is_power_of_two(case):
        return np.full_like(multipliers, HALF)
    if special_scales(case) == "dead-channels":
        # A converter writes 0 for a channel whose weights are all zero.
        return np.where(np.arange(multipliers.size) % 3 == 1, 0, multipliers)
    multipliers = _alike(case, multipliers, "equal-multipliers")
    if case["seed"] % 2:
        multipliers[_odd_channel(case)] ^= HALF >> 1
    return multipliers


def special_shifts(case: Case, shifts: Array) -> Array:
    shifts = np.minimum(_alike(case, shifts, "equal-shifts"), greatest_shift(case))
    if not case["seed"] % 2:
        odd = _odd_channel(case)
        shifts[odd] = np.maximum(shifts[odd] - 1, -31)
    return np.asarray(shifts)
