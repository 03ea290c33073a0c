"""What a result that may round, or be approximated, is allowed to be."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kernproof.spec.data import Array


@dataclass(frozen=True, eq=False)
class Tolerance:
    """For each element: the true value, and the least and the greatest that a right kernel can give."""

    value: Array
    low: Array
    high: Array
    # Errors are counted in the last place of this, where it exceeds the value. A sum that cancels has its terms' size.
    magnitude: Array | float = 0.0

    @classmethod
    def exact(cls, value: Array) -> "Tolerance":
        real = np.asarray(value, float)
        return cls(real, real, real)

    @property
    def is_exact(self) -> bool:
        return self.low is self.high or np.array_equal(self.low, self.high)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """As `Output` takes them."""
        return self.low, self.high

    def widened(self, absolute: Array | float = 0.0, relative: Array | float = 0.0) -> "Tolerance":
        low, high = self.low - absolute - relative * abs(self.low), self.high + absolute + relative * abs(self.high)
        return replace(self, low=low, high=high)

    def through(self, step: Callable[[Array], Array]) -> "Tolerance":
        """After a step that never decreases, such as a clamp or a store, or one that only moves elements."""
        value = step(self.value)
        if self.low is self.high is self.value:
            return Tolerance(value, value, value, self.magnitude)
        return Tolerance(value, step(self.low), step(self.high), self.magnitude)


def error_in_ulps(expected: Array, actual: Array, magnitude: Array | float = 0.0) -> float:
    """The largest error among the finite values, in units in the last place. A subnormal counts as the least normal."""
    kind = np.finfo(expected.dtype)
    with np.errstate(invalid="ignore"):
        true = expected.astype(float)
        _, exponent = np.frexp(np.maximum(np.maximum(abs(true), magnitude), float(kind.tiny)))
        errors = np.ldexp(abs(actual.astype(float) - true), kind.nmant + 1 - exponent)
    is_flushed = (actual == 0) & (abs(true) <= kind.tiny)
    return float(errors.max(where=np.isfinite(errors) & ~is_flushed, initial=0))
