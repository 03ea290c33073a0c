"""Recorded random choices. A case is a function of its draws, and smaller draws give simpler cases."""

import functools
import random
from collections.abc import Sequence
from math import floor
from typing import TypeVar

T = TypeVar("T")

# Tail faults live on either side of a vector width or an unrolling factor.
_NEAR_WIDTHS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17)


@functools.cache
def _usual_sizes(low: int, high: int, near_a_width: bool) -> Sequence[int]:
    sizes = range(low, max(low, high) + 1)
    return [size for size in _NEAR_WIDTHS if size in sizes] or [low] if near_a_width else sizes


class Draw:
    """Draws from `seed`, or replays an earlier `record`. `wide` reaches further, for fuzzing."""

    def __init__(self, seed: str = "", *, wide: bool = False, replay: Sequence[int] | None = None) -> None:
        self.wide = wide
        self.record: list[int] = []
        self.replaying = replay is not None
        self._replay = replay or ()
        # Only random() is promised to give the same stream in every Python version.
        self._random = random.Random(seed).random

    def _settle(self, proposal: int, low: int, high: int) -> int:
        if self.replaying:
            position = len(self.record)
            proposal = low + (self._replay[position] if position < len(self._replay) else 0)
        value = proposal if low <= proposal <= high else max(low, min(proposal, high))
        self.record.append(value - low)
        return value

    def integer(self, low: int, high: int) -> int:
        return self._settle(low + int(self._random() * (high - low + 1)), low, high)

    def chance(self, probability: float) -> bool:
        """True with this probability. False is the simpler answer."""
        if self.replaying:
            return bool(self.integer(0, 1))
        self.record.append(answer := self._random() < probability)
        return answer

    def choice(self, options: Sequence[T]) -> T:
        """One of `options`, of which the first is the simplest."""
        if self.replaying:
            return options[self.integer(0, len(options) - 1)]
        self.record.append(index := floor(self._random() * len(options)))
        return options[index]

    def size(self, usual: int, most: int | None = None, *, low: int = 1, rarely: float = 0.04) -> int:
        """A size up to `usual`, often beside a vector width, and `rarely` one up to `most`."""
        most, roll = max(most or usual, usual, low), self._random()
        sizes: Sequence[int]
        if roll < (2 * rarely if self.wide else rarely):
            proposal = usual + floor(self._random() * (most - usual + 1))
            if self._random() >= 0.4:
                return self._settle(proposal, low, most)
            sizes = range(proposal // 16 * 16 - 1, proposal // 16 * 16 + 2)
        else:
            sizes = _usual_sizes(low, usual, roll < 0.4)
        return self._settle(sizes[floor(self._random() * len(sizes))], low, most)
