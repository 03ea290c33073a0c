"""The kinds of value that a case's keys take. `parse` raises ValueError with advice for the user."""

import functools
import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from kernproof.errors import shortened, suggest
from kernproof.spec.data import MAX_TENSOR_ELEMENTS

# One axis may hold a whole tensor.
MAX_SIZE = MAX_TENSOR_ELEMENTS
_SEQUENCES = (list, tuple)


@dataclass(frozen=True)
class Parameter:
    """`default` may be a function of the parameters before it. None leaves the value to the seed."""

    default: Any
    doc: str
    _: KW_ONLY
    # False if a right kernel may fail with a legal value, which only the case's author can rule out.
    free: bool = True

    def parse(self, value: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Integer(Parameter):
    _: KW_ONLY
    low: int = 1
    high: int = MAX_SIZE

    def parse(self, value: Any) -> Any:
        if type(value) is int and self.low <= value <= self.high:
            return value
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, int):
            raise ValueError(
                f"{shortened(repr(value))} is not a whole number. Give one within {self.low}..{self.high}."
            )
        if not self.low <= value <= self.high:
            raise ValueError(f"{value} is out of range. Give a value within {self.low}..{self.high}.")
        return value


@dataclass(frozen=True)
class Integers(Integer):
    """A list with one number for each of `axes`, or of any length if there are none."""

    _: KW_ONLY
    axes: tuple[str, ...] | str = ()
    one_for_all: bool = False

    def parse(self, value: Any) -> Any:
        if not isinstance(value, _SEQUENCES) and self.one_for_all:
            value = [value] * (len(self.axes) or 1)
        if not isinstance(value, _SEQUENCES) or not value or len(self.axes) not in (0, len(value)):
            raise ValueError(
                f"{shortened(repr(value))} is not a list of the form [{', '.join(self.axes) or '1, 2, ...'}]."
            )
        for item in value:
            if type(item) is not int or not self.low <= item <= self.high:
                return tuple([Integer.parse(self, item) for item in value])
        return tuple(value)


@dataclass(frozen=True)
class Pair(Integers):
    """Height and width. One number stands for both."""

    _: KW_ONLY
    axes: tuple[str, ...] | str = "HW"
    one_for_all: bool = True


@dataclass(frozen=True)
class Spacing(Pair):
    """A stride or a dilation, which reaches further into the input for no more work."""

    _: KW_ONLY
    # Whether a greater one leaves fewer outputs, as a stride does.
    skips: bool = False


@dataclass(frozen=True)
class Real(Parameter):
    _: KW_ONLY
    low: float = 0.0
    high: float = math.inf

    def parse(self, value: Any) -> Any:
        if isinstance(value, bool) or not isinstance(value, int | float) or not self.low < value < self.high:
            raise ValueError(f"{shortened(repr(value))} is not a number above {self.low} and below {self.high}.")
        return float(value)


@dataclass(frozen=True)
class Flag(Parameter):
    def parse(self, value: Any) -> Any:
        if not isinstance(value, bool):
            raise ValueError(f"{shortened(repr(value))} is neither true nor false. Give one of those.")
        return value


@dataclass(frozen=True)
class Keys(Parameter):
    """Those of another case, which only its kernel can check."""

    def parse(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError(f"{shortened(repr(value))} is not a set of keys. Give one such as {{seed: 1}}.")
        return dict(value)


@dataclass(frozen=True)
class Choice(Parameter):
    _: KW_ONLY
    options: tuple[str, ...]

    def parse(self, value: Any) -> Any:
        word = str(value).strip().lower()
        if word not in self.options:
            raise ValueError(f"{shortened(repr(value))} is not known. {suggest(word, self.options)}")
        return word


@dataclass(frozen=True)
class Varied(Choice):
    """A choice that suits any case. The suite and fuzzing make it by themselves, so `draw` need not."""

    _: KW_ONLY
    # For an option that shows best in a certain kind of case: the keys that make one.
    shown_by: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)

    @property
    def tried(self) -> tuple[str, ...]:
        return self.options


@dataclass(frozen=True)
class Habit(Varied):
    """How a caller fills the arguments. It changes no tensor, so the output must stay the same."""

    _: KW_ONLY
    # For each option but `plain`: the words that complete "only when ...".
    causes: Mapping[str, str] = field(hash=False)

    @classmethod
    def of(cls, doc: str, causes: Mapping[str, str]) -> "Habit":
        return cls(None, doc, options=("plain", *causes), causes=causes)

    @property
    def tried(self) -> tuple[str, ...]:
        return tuple(self.causes)


_PADDING_WORDS = Choice(None, "", options=("same", "valid"))


@dataclass(frozen=True)
class Padding(Parameter):
    """`same`, `valid`, or the leading pad of each axis and then the trailing pad of each."""

    _: KW_ONLY
    sides: tuple[str, ...] = ("top", "left", "bottom", "right")

    def parse(self, value: Any) -> Any:
        if isinstance(value, str):
            return _PADDING_WORDS.parse(value)
        return self._pads.parse(value)

    @functools.cached_property
    def _pads(self) -> Integers:
        return Integers(None, "", low=0, axes=self.sides, one_for_all=True)
