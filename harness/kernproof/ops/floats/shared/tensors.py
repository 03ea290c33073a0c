"""A float case's tensors. Stored cases depend on every value that this file yields."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.floats.shared.rounding import Format
from kernproof.spec.call import Output
from kernproof.spec.data import Array, Data, Shape
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Choice, Flag, Parameter, Varied
from kernproof.spec.tolerance import Tolerance

NAMED_RANGES = {"none": (-math.inf, math.inf), "relu": (0, math.inf), "relu6": (0, 6)}
_RANGE_NAMES = Choice(None, "", options=tuple(NAMED_RANGES))


@dataclass(frozen=True)
class Range(Parameter):
    def parse(self, value: Any) -> Any:
        if isinstance(value, str):
            return _RANGE_NAMES.parse(value)
        is_pair = isinstance(value, list | tuple) and len(value) == 2
        if not (is_pair and all(type(end) in (int, float) for end in value) and -1e39 < value[0] <= value[1] < 1e39):
            raise ValueError(f"{value!r:.60} is not a range. Give none, relu, relu6, or finite numbers as [min, max].")
        return float(value[0]), float(value[1])


_FEW_DIGITS, _FAR_APART, ANY_SIZE = "few-digits", "far-apart", "any-size"
VALUES = Choice(
    "whole",
    "whole: nothing rounds, so the output must be exact; others round",
    options=("whole", "real", _FEW_DIGITS, _FAR_APART),
)
# Values that are far apart go this far past the point at which one is lost in its sum with another.
_BEYOND_THE_LAST_PLACE = 64
ACTIVATION = Range(None, "the output's range: none, relu, relu6 or [min, max]")
# For each type: how far from 0 `offset` takes the input, with its small differences kept.
_FAR = {np.dtype(np.float32): 100_000, np.dtype(np.float16): 1000}
_OFFSETS = ("far-below", "far-above", "masked", "masked-start", "vast", "each-row", "each-value")
OFFSET = Varied(None, "moves the seeded input far from 0, or some of it", options=_OFFSETS)
# For each type: a power of two, which scales without rounding, and takes small values below any usual epsilon.
_FAINTNESS = {np.dtype(np.float32): 2.0**-40, np.dtype(np.float16): 2.0**-8}
# And one that leaves values whose squares are zero.
_UTTER_FAINTNESS = _FAINTNESS | {np.dtype(np.float32): 2.0**-100}
_FAINT = {"input": (_FAINTNESS, 1), "weights": (_FAINTNESS, -1)}
_FAINT |= {f"{name}-utterly": (_UTTER_FAINTNESS, power) for name, (_, power) in _FAINT.items()}
FAINT = Varied(None, "makes one seeded operand tiny, and the other larger to match", options=tuple(_FAINT))
BIAS = Flag(True, "false passes NULL")


class Tensors:
    """Seeded values are never NaN, infinite or subnormal."""

    def __init__(self, case: Case, data: Data) -> None:
        self.case, self.data = case, data
        self.kind = Format.of(case.kernel.traits["dtype"])
        self.whole = case.params.get("values") == "whole"

    def given(self, name: str, shape: Shape) -> Array | None:
        tensor = self.data.given(name, shape, self.kind.dtype)
        if (
            tensor is not None
            and not (np.isfinite(tensor) & ((abs(tensor) >= self.kind.least_normal) | (tensor == 0))).all()
        ):
            problem = "holds a NaN, an infinity or a subnormal, for which CMSIS-NN promises nothing"
            raise DomainError("data", f"'{name}' {problem}. Replace those values.")
        return tensor

    def number(self, key: str, value: float) -> float:
        """A value of the case's `key`, as the kernel's type has it."""
        least, most = self.kind.least_normal, self.kind.greatest
        if value and not least <= abs(value) <= most:
            raise DomainError(
                key, f"{value:g} is no normal {self.kind.dtype}. Give 0, or a size of {least:.3g} to {most:g}."
            )
        return float(self.kind.dtype.type(value))

    def reserve_output(self, *shape: int) -> None:
        """So that a case that is too large for the target is given up before its reference is computed."""
        self.data.reserve("output", shape, 8 * self.kind.dtype.itemsize)

    def seeded(self, name: str, shape: Shape, most: float, step: float = 1) -> Array:
        """Within ±`most`: multiples of `step` in a case of whole values, and otherwise with every digit in use."""
        count = max(1, int(most / step))
        if self.whole and not self.data.pattern:
            values = self.data.structured(name, self.data.integers(name, shape, -count, count), -count, count) * step
        else:
            shares = self.data.reals(name, shape, float) / 8
            values = np.rint(shares * count) * step if self.whole else shares * most
        if (kind := self.case.params.get("values")) in (_FAR_APART, ANY_SIZE):
            values = self._scattered(name, values, most)
        return self._normal(self._shortened(name, values) if kind == _FEW_DIGITS else values)

    def _shortened(self, name: str, values: Array) -> Array:
        """All of a tensor's values keep one number of binary digits, as if they had come from a narrower type."""
        kept = self.data.integer(f"{name} digits", 1, np.finfo(self.kind.dtype).nmant * 3 // 4)
        digits, exponents = np.frexp(values)
        return np.asarray(np.ldexp(np.trunc(np.ldexp(digits, kept)), exponents - kept))

    def _scattered(self, name: str, values: Array, most: float) -> Array:
        """Halves each value some number of times, and puts every other one on a power of two or just beside it."""
        unit, (digits, exponents) = self.kind.unit, np.frexp(values)
        span = most / self.kind.least_normal if self.case["values"] == ANY_SIZE else _BEYOND_THE_LAST_PLACE / unit
        beside = unit * self.data.integers(f"{name} steps", values.shape, 1, 3)
        forms = np.broadcast_arrays(0.5, 0.5, 0.5 + beside, 0.5 - beside / 2, *[abs(digits)] * 4)
        digits = np.sign(digits) * np.choose(self.data.integers(f"{name} forms", values.shape, 0, 7), forms)
        halvings = self.data.integers(f"{name} halvings", values.shape, 0, math.frexp(span)[1] - 1)
        return np.asarray(np.ldexp(digits, exponents - halvings))

    def typed(self, values: Array) -> Array:
        self.kind.check_range(abs(values))
        return values.astype(self.kind.dtype)

    def _normal(self, values: Array) -> Array:
        return self.typed(np.where(abs(values) >= self.kind.least_normal, values, 0))

    def within(self, name: str, shape: Shape, most: float, step: float = 1, density: float = 1) -> Array:
        """The given tensor, or a seeded one of which only the share `density` is left non-zero."""
        tensor = self.given(name, shape)
        if tensor is None:
            tensor = self.seeded(name, shape, most, step)
            if density < 1:
                tensor[self.data.integers(f"{name} zeros", shape, 0, 0xFFFF) > density * 0xFFFF] = 0
        return tensor

    def _distances(self, shape: Shape, most: float) -> Array:
        """Of either sign. Half lie where an exponential leaves the type's range or nearer, and half at any size."""
        shares = self.data.integers("distances", shape, -(1 << 12), 1 << 12) / (1 << 12)
        anywhere = np.ldexp(1.0, self.data.integers("distance bits", shape, 1, math.frexp(most)[1] - 1))
        near = math.frexp(self.kind.greatest)[1]
        return np.asarray(shares * np.where(self.data.integers("is near", shape, 0, 1), near, anywhere))

    def moved(self, tensor: Array) -> Array:
        """The input at the case's `offset`. A mask adds a vast negative number to a part of each row."""
        offset, far = self.case["offset"], _FAR[self.kind.dtype]
        if offset is None or "input" in self.case.tensors:
            return tensor
        # The greatest power of two whose multiples up to 7 do not overflow.
        vast = 2.0 ** (math.frexp(self.kind.greatest)[1] - 3)
        if offset in ("masked", "masked-start"):
            kept = self.data.integers("kept", (*tensor.shape[:-1], 1), 0, tensor.shape[-1])
            shift = np.where(np.arange(tensor.shape[-1]) < kept, 0, -min(vast, 1e9))
            shift = shift[..., ::-1] if offset == "masked-start" else shift
        elif offset == "vast":
            shift = self.data.integers("vast", tensor.shape, -1, 1) * vast
        elif offset == "each-row":
            shift = self._distances((*tensor.shape[:-1], 1), vast)
        elif offset == "each-value":
            shift = self._distances(tensor.shape, vast) * self.data.integers("moved", tensor.shape, 0, 1)
            # In a softmax, one that is far above would hide all the others.
            shift = -abs(shift) if self.data.integer("all below", 0, 1) else shift
        else:
            shift = np.array(far if offset == "far-above" else -far)
        return self.typed(tensor.astype(float) + shift)

    def any(self, name: str, shape: Shape) -> Array:
        """Of every size that the type has, for an operator that only moves or compares."""
        tensor = self.given(name, shape)
        if tensor is not None:
            return tensor
        tensor = self.data.bits(name, shape, self.kind.dtype)
        with np.errstate(invalid="ignore"):
            return np.where(np.isfinite(tensor) & (abs(tensor) >= self.kind.least_normal), tensor, 0)

    def operands(self, shapes: Mapping[str, Shape], terms: int, biases: int = 0) -> tuple[Array, Array, Array | None]:
        """Two named tensors, whose products are summed `terms` at a time, and a bias if the case has one.

        Whole values are small enough that no sum rounds. Among real values, so many weights are zero that the error
        which a sum may have stays well below one of its terms.
        """
        if self.whole:
            most = min(max(math.isqrt(int(0.5 / self.kind.unit) // terms), 1), 127)
            density = 2 / self.kind.unit / terms
        else:
            most, density = self.data.choice("scale", (1, 2, 8)), math.sqrt(1 / 8 / self.kind.unit) / terms
        left, right = shapes
        bias = self.within("bias", (biases,), most * most) if biases and self.case["bias"] else None
        first, second = self.within(left, shapes[left], most), self.within(right, shapes[right], most, density=density)
        if (faint := self.case["faint"]) and not self.case.tensors:
            scale = _FAINT[faint][0][self.kind.dtype] ** _FAINT[faint][1]
            first, second = self._normal(first.astype(float) * scale), self._normal(second.astype(float) / scale)
        return first, second, bias

    def clamp(self, result: Tolerance, key: str = "activation") -> tuple[Tolerance, dict[str, float]]:
        """The result within the case's range, and that range. A seeded range cuts a few values off."""
        ends = self.case[key]
        if ends is None:
            ordered = np.sort(result.value, axis=None)
            cut = ordered.size // 8
            low, high = (float(end) * (abs(end) >= self.kind.least_normal) for end in ordered[[cut, -1 - cut]])
            choices = (*("none",) * 3, (low, high), (low, high), (low, math.inf), (-math.inf, high))
            ends = self.data.choice(key, choices) if cut and low < high else "none"
        most = self.kind.greatest
        low, high = (self.number(key, min(max(end, -most), most)) for end in NAMED_RANGES.get(ends, ends))
        self.kind.check_range(abs(result.value))
        return result.through(lambda values: values.clip(low, high)), {"min": low, "max": high}

    def output(self, result: Tolerance, name: str = "output", kind: type[Output] = Output, **options: Any) -> Output:
        """Bounds compare by value, so that a zero may have either sign even where the result is exact."""
        stored = self.kind.stored(result)
        return kind(name, stored.value, bounds=stored.bounds, magnitude=stored.magnitude, **options)
