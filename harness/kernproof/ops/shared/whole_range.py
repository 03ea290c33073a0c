"""Scales and biases from all that CMSIS-NN's header allows, and not only from what a converter usually writes.

That is a multiplier of either sign, normalised or not, any shift, and sums up to their type's limit. One limit
remains: a sum times 2^shift fits 32 bits. TensorFlow Lite's own arithmetic is undefined beyond it.
"""

from typing import NamedTuple

import numpy as np

from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Params
from kernproof.spec.parameters import Choice

INT32_MAX = (1 << 31) - 1
# What the library's 64-bit requantisation takes.
INT48_MAX = (1 << 47) - 1
MIN_SHIFT, MAX_SHIFT, MAX_WIDE_SHIFT = -31, 30, 7
# A zero point, or a 16-bit term, may still be added to what has been scaled.
MAX_SCALED = INT32_MAX - (1 << 16)

_CORNERS = ("least-shift", "greatest-shift", "saturating", "negative")
WHOLE_RANGE = Choice(
    None, "takes seeded scales and biases from a corner of all that the header allows", options=("any", *_CORNERS)
)
WHOLE_RANGE_VARIANTS: dict[str, Params] = {
    **{f"{corner} scales": {"whole_range": corner} for corner in _CORNERS},
    # The smaller the sums, the greater the shift that they can take.
    "greatest-shift scales of tiny values": {"whole_range": "greatest-shift", "data_pattern": "tiny"},
}


def draw_whole_range(draw: Draw) -> Params:
    return {"whole_range": "any"} if draw.chance(0.08) else {}


class Range(NamedTuple):
    """What one requantisation takes, and the case's `whole_range`, which is where in that to look."""

    corner: str
    # Whether its values have 64 bits.
    wide: bool = False
    signed: bool = True
    most_scaled: int = MAX_SCALED

    def _kind(self, data: Data, name: str, others: int = 0) -> int:
        """The position of the corner, or else any position among the corners and so many `others`."""
        if self.corner in _CORNERS:
            return _CORNERS.index(self.corner)
        return data.integer(f"{name} kind", 0, len(_CORNERS) + others - 1)

    def capacity(self, shift: int) -> int:
        """The greatest value that may be scaled with this shift."""
        return min(self.most_scaled << 31 >> 31 + shift, INT48_MAX if self.wide else INT32_MAX)

    def shift(self, data: Data, name: str, largest: int) -> int:
        """One that suits values up to `largest`."""
        fitting = ((self.most_scaled << 31) // max(largest, 1)).bit_length() - 32
        top = max(MIN_SHIFT, min(fitting, MAX_WIDE_SHIFT if self.wide else MAX_SHIFT))
        by_corner, kind = (MIN_SHIFT, top, top, min(top, -1)), self._kind(data, f"{name} shift", 5)
        return by_corner[kind] if kind < len(by_corner) else data.integer(f"{name} shift", MIN_SHIFT, top)

    def multiplier(self, data: Data, name: str, shift: int, factor: float) -> int:
        """Half of them make the scale `factor`, if any can, so that the output is not all at its clamp."""
        fitted = max(1, min(int(factor * 2.0 ** (31 - shift)), INT32_MAX))
        fixed = (INT32_MAX, fitted, INT32_MAX, fitted, fitted, fitted, fitted, 1 << 30)
        kind = self._kind(data, f"{name} multiplier", 6)
        size = fixed[kind] if kind < len(fixed) else data.integer(f"{name} multiplier", 0, INT32_MAX)
        if kind > len(fixed):
            size >>= data.integer(f"{name} bits", 1, 31)
        return size * (1, 1, 1, -1)[self._kind(data, f"{name} sign")] if self.signed else size

    def bias_reach(self, data: Data, name: str, spare: int) -> int:
        """How far from 0 a bias may lie: all that is `spare`, or any number of bits less."""
        spare = max(spare, 0)
        by_corner, kind = (spare, spare, spare, 0), self._kind(data, f"{name} bias", 4)
        if kind < len(by_corner):
            return by_corner[kind]
        return spare >> data.integer(f"{name} bias bits", 0, spare.bit_length())


def near_the_ends(noise: Array, reach: Array | int) -> Array:
    """Values within `reach` of 0. The first two of every three lie at its ends."""
    turn = np.arange(noise.size) % 3
    return np.where(turn == 2, noise % (2 * reach + 1) - reach, reach * (1 - 2 * turn))
