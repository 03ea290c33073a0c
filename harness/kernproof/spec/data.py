"""A case's tensors. Stored cases depend on every byte that this file yields, so it may only grow."""

import functools
import math
from collections.abc import Callable, Mapping
from hashlib import shake_128
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kernproof.errors import DomainError, TooLargeError
from kernproof.spec.patches import patched
from kernproof.spec.special import SPECIAL_VALUES, structured
from kernproof.spec.structures import LIKE_INPUT, STRUCTURES, shaped

Array = NDArray[Any]
Shape = tuple[int, ...]
Ends = tuple[int, int]

MAX_TENSOR_ELEMENTS = 1 << 24
MAX_MACS = 1 << 30
# A reference may copy all that its windows see.
MAX_WINDOW_ELEMENTS = 1 << 26
# Data that chance would never give: what the tensor called `input` holds, and what the others hold. None is as usual.
PATTERNS = {
    "least": ("least", "least"),
    "greatest": ("greatest", "greatest"),
    "opposed": ("least", "greatest"),
    "ends": ("ends", "ends"),
    "tiny": ("tiny", "tiny"),
    "constant": ("constant", None),
    "zero": ("zero", None),
    "rising": ("rising", None),
    "falling": ("falling", None),
}
# Small values let an error of one in an accumulator reach the output; extremes overflow.
_STYLES = ("full",) * 5 + ("small",) * 2 + ("extremes",)
_SHORT_WORD, _LONG_WORD = np.dtype("<u2"), np.dtype("<u8")


def _limits(dtype: Any) -> tuple[int, int]:
    """An integer type's least and greatest value."""
    info = np.iinfo(dtype)
    return int(info.min), int(info.max)


limits: Callable[[Any], tuple[int, int]] = functools.cache(_limits)


@functools.lru_cache(maxsize=4096)
def operand(number: float, dtype: DTypeLike = np.int64) -> Array:
    """The number as an array. With a Python number, an operation on a small tensor takes twice as long."""
    array = np.array(number, dtype)
    array.setflags(write=False)
    return array


def check_tensor_size(key: str, shape: Shape) -> int:
    """Returns the size."""
    if (size := math.prod(shape)) > MAX_TENSOR_ELEMENTS:
        raise DomainError(
            key, f"a tensor of shape {list(shape)} has over {MAX_TENSOR_ELEMENTS:,} elements. Use a smaller one."
        )
    return size


def check_work(key: str, factors: Shape, most: int = MAX_MACS) -> None:
    if math.prod(factors) > most:
        raise DomainError(key, f"the case takes {math.prod(factors):,} steps, and the limit is {most:,}. Shrink it.")


class Data:
    """Values that depend only on a seed and a name: not on their order, nor on NumPy's version."""

    def __init__(
        self,
        seed: int,
        attempt: int = 0,
        given: Mapping[str, Array] | None = None,
        room: float = math.inf,
        pattern: str | None = None,
        special: str | None = None,
        ranges: tuple[Ends | None, Ends | None] = (None, None),
        structures: tuple[str | None, str | None] = (None, None),
        patches: int = 0,
    ) -> None:
        """`room` is the target's memory, in bytes. Each pair is for the tensor called `input`, and for the others."""
        self.pattern, self.special, self._ranges, self._structures = pattern, special, ranges, structures
        self._room, self._patches = room, patches
        self._taken: dict[str, int] = {}
        self._prefix = f"{seed}/{attempt}/"
        self._given = given or {}
        self.asked_for: set[str] = set()
        self._style = "full" if special or any(structures) else self.choice("style", _STYLES)

    def _bytes(self, name: str, count: int) -> bytes:
        return shake_128((self._prefix + name).encode()).digest(count)

    def integer(self, name: str, low: int, high: int) -> int:
        return low + int.from_bytes(self._bytes(name, 12), "little") % (high - low + 1)

    def choice(self, name: str, options: tuple[Any, ...]) -> Any:
        return options[self.integer(name, 0, len(options) - 1)]

    def integers(self, name: str, shape: Shape, low: int, high: int) -> Array:
        """Uniform int64 values from `low` to `high`."""
        values: Array = self._offsets(name, shape, high - low + 1).astype(np.int64)
        return values + low if low else values

    def _offsets(self, name: str, shape: Shape, span: int) -> Array:
        """Uniform unsigned values below `span`."""
        word = _SHORT_WORD if span <= 256 else _LONG_WORD
        words: Array = np.ndarray(shape, word, self._bytes(name, check_tensor_size(name, shape) * word.itemsize))
        return words % operand(span, word) if span & (span - 1) else words & operand(span - 1, word)

    def reserve(self, name: str, shape: Shape, bits: int) -> None:
        """Notes a tensor that the target must hold, so that a case that cannot fit costs no reference."""
        self._taken.setdefault(name, math.prod(shape) * bits // 8)
        if (total := sum(self._taken.values())) > self._room:
            raise TooLargeError(f"its tensors need at least {total:,} bytes of RAM, and there are {self._room:,}")

    def _patterned(self, name: str, shape: Shape, low: int, high: int, zero: int = 0) -> Array | None:
        """What the case's pattern puts in this tensor, if anything."""
        kind = PATTERNS[self.pattern][name != "input"] if self.pattern else None
        if kind is None:
            return None
        check_tensor_size(name, shape)
        if kind == "ends":
            ends = np.array((low, low, low, min(low + 1, high), max(high - 1, low), high, high, high))
            return np.asarray(ends.take(self._offsets(name, shape, len(ends))))
        if kind == "tiny":
            return np.asarray(np.clip(self.integers(name, shape, zero - 1, zero + 1), low, high))
        if kind in ("rising", "falling"):
            first, last = (low, high) if kind == "rising" else (high, low)
            return np.linspace(first, last, math.prod(shape)).round().reshape(shape)
        anywhere = self.integer(name, low, high)
        return np.full(shape, {"least": low, "greatest": high, "zero": min(max(zero, low), high)}.get(kind, anywhere))

    def structured(
        self, name: str, values: Array, low: float, high: float, zero: float = 0, legal: Ends | None = None
    ) -> Array:
        """A seeded tensor with the case's special values, structure and patches.

        It stays within `low` and `high`, but for the patches, which may go as far as is `legal`.
        """

        def noise(part: str, count: int) -> Array:
            return self.integers(f"{name} {part}", (count,), 0, 255)

        kind = SPECIAL_VALUES[self.special][name != "input"] if self.special else None
        if kind and values.size:
            values = structured(kind, noise, values, low, high, zero)
        if (structure := self._structures[name != "input"]) in STRUCTURES and values.size:
            values = shaped(structure, noise, values, low, high, min(max(zero, low), high))
        if self._patches and values.size:
            numbers = self.integers(f"{name} patches", (self._patches, 8), 0, (1 << 32) - 1)
            values = patched(values, numbers.tolist(), (low, high), legal or (low, high), zero)
        return values

    def _stream(self, name: str) -> str:
        return "input" if self._structures[1] == LIKE_INPUT else name

    def given(self, name: str, shape: Shape, dtype: DTypeLike) -> Array | None:
        """The tensor that the case supplies under `name`, if it does."""
        self.asked_for.add(name)
        if not name.startswith("expected"):
            self.reserve(name, shape, 8 * np.dtype(dtype).itemsize)
        tensor = self._given.get(name)
        if tensor is None:
            return None
        if [size for size in tensor.shape if size != 1] != [size for size in shape if size != 1]:
            raise DomainError("data", f"'{name}' has shape {list(tensor.shape)}; this case needs {list(shape)}.")
        if tensor.dtype == dtype:
            return tensor.reshape(shape)
        with np.errstate(all="ignore"):
            converted = tensor.astype(dtype)
        if not np.array_equal(converted, tensor):
            raise DomainError("data", f"'{name}' has values that {np.dtype(dtype)} cannot hold. Save it as that type.")
        return converted.reshape(shape)

    def tensor(
        self, name: str, shape: Shape, dtype: DTypeLike, bounds: tuple[int, int] | None = None, zero: int = 0
    ) -> Array:
        """The given tensor, or integers within `bounds` (the type's by default), of which `zero` means 0."""
        low, high = legal = bounds or limits(dtype)
        # Narrow values may be packed.
        self.reserve(name, shape, (high - low).bit_length())
        if self._given and (tensor := self.given(name, shape, dtype)) is not None:
            if not low <= tensor.min() <= tensor.max() <= high:
                raise DomainError("data", f"'{name}' must lie within {low}..{high}.")
            return tensor
        if ends := self._ranges[name != "input"]:
            low, high = (min(max(end, low), high) for end in sorted(ends))
        values = self._seeded(self._stream(name), shape, dtype, low, high, zero)
        return self.structured(name, values, low, high, zero, legal)

    def _seeded(self, name: str, shape: Shape, dtype: DTypeLike, low: int, high: int, zero: int) -> Array:
        if self.pattern and (tensor := self._patterned(name, shape, low, high, zero)) is not None:
            return tensor.astype(dtype)
        if self._style == "extremes":
            ends: Array = np.array((low, high)).astype(dtype).take(self._offsets(name, shape, 2))
            return ends
        if self._style == "small":
            if not low - 3 <= zero <= high + 3:
                zero = min(max(zero, low), high)
            low, high = max(low, zero - 3), min(high, zero + 3)
        if dtype is np.int8:
            # The commonest tensor of all, which need not pass through 64 bits.
            return (self._offsets(name, shape, high - low + 1) + operand(low % 256, _SHORT_WORD)).astype(dtype)
        return self.integers(name, shape, low, high).astype(dtype)

    def reals(self, name: str, shape: Shape, dtype: DTypeLike) -> Array:
        """The given tensor, or finite floats within ±8 that use the whole mantissa."""
        tensor = self.given(name, shape, dtype)
        if tensor is not None:
            return tensor
        eighths = self._patterned(name, shape, -64, 64)
        stream = self._stream(name)
        values = self.integers(stream, shape, -(1 << 31), 1 << 31) / (1 << 28) if eighths is None else eighths / 8
        return self.structured(name, values.astype(dtype), -8, 8)

    def bits(self, name: str, shape: Shape, dtype: DTypeLike) -> Array:
        """The given tensor, or any bit patterns at all: NaNs too, for a float type."""
        tensor = self.given(name, shape, dtype)
        if tensor is not None:
            return tensor
        is_shaped = self.special or self._patches or any(self._structures)
        if is_shaped or (self.pattern and PATTERNS[self.pattern][name != "input"]):
            return (self.reals if np.dtype(dtype).kind == "f" else self.tensor)(name, shape, dtype)
        content = self._bytes(name, check_tensor_size(name, shape) * np.dtype(dtype).itemsize)
        return np.frombuffer(content, dtype).reshape(shape)
