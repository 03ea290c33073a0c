"""Recorded random choices. A case is a function of its draws, and smaller draws give simpler cases."""

import functools
import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

# Tail faults live on either side of a vector width or an unrolling factor.
_NEAR_WIDTHS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17)


@functools.cache
def _near_widths(low: int, high: int) -> list[int]:
    return [size for size in _NEAR_WIDTHS if low <= size <= high] or [low]


class Draw:
    """Draws from `seed`, or replays an earlier `record`. `wide` reaches further, for fuzzing."""

    def __init__(self, seed: str = "", *, wide: bool = False, replay: Sequence[int] | None = None) -> None:
        self.wide = wide
        self.record: list[int] = []
        self.replaying = replay is not None
        self._replay = replay or ()
        # Only random() is promised to give the same stream in every Python version.
        self._random = random.Random(seed).random

    def _uniform(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def _settle(self, proposal: int, low: int, high: int) -> int:
        if self.replaying:
            position = len(self.record)
            proposal = low + (self._replay[position] if position < len(self._replay) else 0)
        value = proposal if low <= proposal <= high else max(low, min(proposal, high))
        self.record.append(value - low)
        return value

    def integer(self, low: int, high: int) -> int:
        return self._settle(self._uniform(low, high), low, high)

    def chance(self, probability: float) -> bool:
        """True with this probability. False is the simpler answer."""
        return bool(self._settle(self._random() < probability, 0, 1))

    def choice(self, options: Sequence[T]) -> T:
        """One of `options`, of which the first is the simplest."""
        if self.replaying:
            return options[self.integer(0, len(options) - 1)]
        self.record.append(index := int(self._random() * len(options)))
        return options[index]

    def size(self, usual: int, most: int | None = None, *, low: int = 1, rarely: float = 0.04) -> int:
        """A size up to `usual`, often beside a vector width, and `rarely` one up to `most`."""
        most = max(usual if most is None else most, usual, low)
        roll = self._random()
        if roll < (2 * rarely if self.wide else rarely):
            proposal = self._uniform(usual, most)
            if self._random() < 0.4:
                proposal = proposal // 16 * 16 + self._uniform(-1, 1)
        elif roll < 0.4:
            near = _near_widths(low, usual)
            proposal = near[self._uniform(0, len(near) - 1)]
        else:
            proposal = self._uniform(low, max(low, usual))
        return self._settle(proposal, low, most)
