"""Scales and clamps for operators that have one of each for a whole tensor."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from kernproof.errors import DomainError
from kernproof.ops.shared.quant import Requantiser
from kernproof.ops.shared.special_scales import HALF, greatest_shift, round_multiplier, special_scales
from kernproof.ops.shared.whole_range import INT32_MAX, MAX_SCALED, Range, near_the_ends
from kernproof.spec.data import Array, Data
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Integer, Parameter


def zero_point_parameter(tensor: str) -> Parameter:
    return Integer(None, f"the stored {tensor} that means 0", low=-128, high=127)


def scale_parameters(prefix: str, what: str) -> dict[str, Parameter]:
    return {
        f"{prefix}multiplier": Integer(None, f"Q31; scales {what}", low=-INT32_MAX, high=INT32_MAX),
        f"{prefix}shift": Integer(None, "the scale is multiplier * 2^(shift - 31)", low=-31, high=30),
    }


def peak(values: Array) -> int:
    return max(int(values.max()), -int(values.min()), 1)


def seeded_multiplier(case: Case, data: Data, key: str) -> int:
    if multiplier := round_multiplier(case):
        return multiplier
    if special_scales(case) == "equal":
        key = "multiplier"
    # One half makes ties in both roundings common.
    anywhere = data.integer(key, HALF, INT32_MAX)
    return int(data.choice(f"{key} kind", (anywhere,) * 7 + (HALF, HALF, INT32_MAX)))


@dataclass(frozen=True)
class Scale:
    multiplier: int
    shift: int
    # The case's key for the shift, for messages.
    key: str = "shift"

    @classmethod
    def near(
        cls, case: Case, data: Data, prefix: str, factor: float, largest: int, most_scaled: int = MAX_SCALED
    ) -> "Scale":
        """The case's scale. What it leaves out is seeded, to come within a factor of two below `factor`.

        With `whole_range` it is any that keeps values up to `largest` within `most_scaled`.
        """
        multiplier, shift = case[f"{prefix}multiplier"], case[f"{prefix}shift"]
        if case["whole_range"]:
            allowed = Range(case["whole_range"], most_scaled=most_scaled)
            shift = allowed.shift(data, prefix, largest) if shift is None else shift
            multiplier = allowed.multiplier(data, prefix, shift, factor) if multiplier is None else multiplier
        if multiplier is None:
            multiplier = seeded_multiplier(case, data, f"{prefix}multiplier")
        if shift is None:
            shift = min(cls.fitted(multiplier, factor).shift, greatest_shift(case))
        return cls(multiplier, shift, f"{prefix}shift")

    @classmethod
    def fitted(cls, multiplier: int, factor: float) -> "Scale":
        exponent = math.frexp(factor * (1 << 31) / max(abs(multiplier), 1))[1] - 1
        return cls(multiplier, max(-31, min(exponent, 30)))

    def apply(self, values: Array, requantiser: Requantiser) -> Array:
        if peak(values) > INT32_MAX >> max(self.shift, 0):
            raise DomainError(self.key, "a value times 2^shift overflows 32 bits. Use a smaller shift.")
        return requantiser(values, self.multiplier, self.shift)

    def fields(self) -> dict[str, int]:
        return {"multiplier": self.multiplier, "shift": self.shift}


def biting_range(case: Case, data: Data, values: Array, dtype: DTypeLike, key: str = "activation") -> tuple[int, int]:
    """The case's clamp, or a seeded one that cuts some of `values` off at one end, at both or at neither."""
    if case[key] is not None:
        return case[key][0], case[key][1]
    least, greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    if data.pattern:
        return least, greatest
    ordered = np.sort(values, axis=None)
    cut = ordered.size * data.integer(f"{key} share", 5, 30) // 100
    low, high = sorted(min(max(int(end), least), greatest) for end in (ordered[cut] + 1, ordered[-1 - cut] - 1))
    chosen: tuple[int, int] = data.choice(
        key, ((least, greatest),) * 2 + ((low, high),) * 4 + ((low, greatest), (least, high))
    )
    return chosen


def seeded_bias(case: Case, data: Data, name: str, length: int, dtype: DTypeLike, reach: int, spare: int) -> Array:
    """The given bias, or one within about `reach`. With `whole_range` it may be as large as `spare`."""
    bias = data.given(name, (length,), dtype)
    if bias is not None:
        return bias
    if case["whole_range"]:
        reach = Range(case["whole_range"]).bias_reach(data, name, spare)
        return near_the_ends(data.integers(name, (length,), 0, 2 * reach), reach).astype(dtype)
    return data.integers(name, (length,), -reach - 3, reach + 3).astype(dtype)
