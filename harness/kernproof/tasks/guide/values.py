"""Changes to a case that leave its sizes alone: to its data, scales, clamps and options."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kernproof.spec.draws import Draw
from kernproof.spec.operator import DATA_KEYS, MAX_MISALIGN, MAX_SEED, Case
from kernproof.spec.parameters import Choice, Flag, Integer, Integers, Padding, Parameter, Real, Varied
from kernproof.tasks.guide.changes import Constants, around
from kernproof.tasks.guide.edits import Edit, Place
from kernproof.tasks.guide.places import Places

_PATTERN, _INPUT_ENDS, _OTHER_ENDS, _PATCHES = "data_pattern", "seeded_input", "seeded_others", "patches"
_EXTREMES = ("greatest", "least", "opposed")
_TYPES = ((-128, 127), (-32768, 32767))
# These clamps lie around zero and on either side of it.
_RANGES = ((-5, 5), (40, 120), (-120, -40), (0, 127), (-128, 0), None)
# A short cut for data often asks that it fit in a few bits, with or without a sign.
_FEW_BITS = ((-2, 1), (-8, 7), (0, 1), (0, 0), (0, 15), (-1, 1), (-64, 63), (0, 127), (-128, -1), (-4, 3), (-32, 31))
_PATCH_COUNTS = (1, 1, 2, 4, 12)
_MOST_USUAL_PAD = 16
# A list of small numbers with one for each channel is taken to hold shifts.
_USUAL_SHIFT, _MOST_SPREAD = -8, 64


def _is_a_range(item: Parameter) -> bool:
    """A pair of signed numbers is one, such as a clamp."""
    return isinstance(item, Integers) and len(item.axes) == 2 and item.low < 0


def _symmetric(end: int) -> list[tuple[int, int]]:
    """Ranges whose other end is the negative of this one, or its complement."""
    return [(min(end, other), max(end, other)) for other in (-end, ~end)]


def _ranges_with(number: int) -> list[tuple[int, int]]:
    one_end = (pair for low, high in _TYPES for pair in ((number, high), (low, number)))
    return [(0, number), *_symmetric(number), *one_end]


def _edit(**values: Any) -> Edit:
    return {(key, None): value for key, value in values.items()}


class Values:
    def __init__(self, places: Places, suite: Sequence[Case], draw: Draw, constants: Constants) -> None:
        self._places, self._parameters, self._draw = places, places.parameters, draw
        self._constants, self._reals = constants.sizes, constants.reals or [1.0]
        self._has_data = _PATTERN in self._parameters
        self._ends = _TYPES[suite[0].kernel.traits.get("dtype") is np.int16]
        # An option that none of the operator's own cases takes may be meant for case files alone.
        self._choices = {
            key: [None, *item.options] if key in DATA_KEYS else list(dict.fromkeys(case[key] for case in suite))
            for key, item in self._parameters.items()
            if isinstance(item, Choice)
        }
        self.worst_data = list(self._worst_data()) if self._has_data else []
        self.at_their_best = list(self._at_their_best())

    def _data(self, **values: Any) -> Edit:
        """One kind of data would hide another, so these take the place of any that the case has."""
        return _edit(**dict.fromkeys(DATA_KEYS) | values) if self._has_data else {}

    def _options(self, key: str, value: Any) -> Sequence[Any]:
        """The values of a key that are worth trying whatever the code does."""
        parameter = self._parameters[key]
        if isinstance(parameter, Choice):
            return self._choices[key]
        if key == _PATCHES:
            return _PATCH_COUNTS
        if key in DATA_KEYS:
            return [*_FEW_BITS, *(ends for k in self._constants for ends in ((-k, k), (0, k), (k, 32767))), None]
        if isinstance(parameter, Flag):
            return True, False
        if isinstance(parameter, Padding):
            return "same", "valid", 1, 2
        if isinstance(parameter, Real):
            near = (real * factor for real in self._reals for factor in (1, -1, 1.5, 0.75))
            return [*((value or 1) * factor for factor in (2, 0.5, -1, 16, 1 / 16, 1 / 256)), *near]
        if _is_a_range(parameter):
            return [*_RANGES, *(ends for constant in self._constants for ends in _symmetric(constant))]
        if isinstance(parameter, Integer):
            return () if parameter.low == 1 else (parameter.low, parameter.high, 0, 1, -1, None)
        # An operator's own kind of key may take a range of floats. If not, these are refused.
        ends = ((-1, 1), (0, 1), (-1, 0), (1, 8), (0.25, 1), (-1, 8))
        return [(low * real, high * real) for real in self._reals for low, high in ends]

    def each_form(self) -> Iterator[Edit]:
        """Each gives the data one pattern, structure or kind of special values."""
        return (self._data(**{key: form}) for key in DATA_KEYS for form in self._choices.get(key, ()))

    def each_variant(self) -> Iterator[Edit]:
        """Each takes one special kind of scale or the like, and leaves the data as it is."""
        varied = ((key, item) for key, item in self._parameters.items() if isinstance(item, Varied))
        return (_edit(**{key: option}) for key, item in varied if key not in DATA_KEYS for option in item.options)

    def each_option(self, case: Case) -> Iterator[Edit]:
        for key in self._parameters:
            make = self._data if key in DATA_KEYS else _edit
            yield from (make(**{key: option}) for option in self._options(key, case[key]))
        yield from self.at_their_best
        yield from (self._data(**{_INPUT_ENDS: ends, _OTHER_ENDS: ends}) for ends in _FEW_BITS if self._has_data)

    def _at_their_best(self) -> Iterator[Edit]:
        """Each takes an option together with the keys that make it show."""
        for key, item in self._parameters.items():
            for option, keys in item.shown_by.items() if isinstance(item, Varied) else ():
                yield {(name, None): value for name, value in {key: option, **keys}.items() if name in self._parameters}

    def spelt_out(self, case: Case, value: int, wanted: int) -> Iterator[Edit]:
        """Each gives `wanted` to a key that may now have `value`, from the seed or from a word such as "same"."""
        for key, item in self._parameters.items():
            place: Place = key, None
            if isinstance(item, Integer) and case[key] is None and key not in DATA_KEYS:
                yield from ({place: wanted}, {place: -wanted})
            elif isinstance(item, Padding) and (case[key] == "same" or (case[key], value) == ("valid", 0)):
                # A path that is reached by a vast pad on each side would see little but padding.
                yield from [{place: wanted}] * (wanted <= _MOST_USUAL_PAD)
                yield from ({place: (0, wanted, 0, 0)}, {place: (wanted, 0, 0, 0)})

    def ranges_with(self, number: int) -> Iterator[Edit]:
        """Each gives a clamp this number as its width, or as one of its ends, or as both."""
        for key, item in self._parameters.items():
            is_a_clamp = _is_a_range(item) and key not in DATA_KEYS
            yield from (_edit(**{key: pair}) for pair in _ranges_with(number) if is_a_clamp)

    def spreads(self, case: Case, constant: int) -> Iterator[Edit]:
        """Each gives all channels one small value, such as a shift, but for one that lies about the constant below."""
        for key, item in self._parameters.items():
            if isinstance(item, Integers) and not item.axes and item.low < -constant and item.high < _MOST_SPREAD:
                for gap, count in itertools.product(around(constant), dict.fromkeys(self._places.sizes(case).values())):
                    values = [max(_USUAL_SHIFT, item.low + gap)] * count
                    values[self._draw.integer(0, count - 1)] -= gap
                    yield {(key, None): tuple(values)}

    def _zero_points(self, *, at_top: bool) -> Edit:
        integers = ((key, item) for key, item in self._parameters.items() if type(item) is Integer)
        ends = ((key, (item.low, item.high)) for key, item in integers)
        return {(key, None): pair[at_top] for key, pair in ends if pair in _TYPES}

    def loud(self, *, at_top: bool = True) -> Edit:
        """Data near an end of its range. Constant data would hide a fault that only loses the low bits of a sum."""
        near = sorted((self._ends[at_top], self._ends[at_top] * 7 // 8))
        return {**self._data(**{_INPUT_ENDS: near, _OTHER_ENDS: near}), **self._zero_points(at_top=not at_top)}

    def _worst_data(self) -> Iterator[Edit]:
        """Each takes the data as far from its zero points as it can go, or nearly."""
        for pattern in _EXTREMES:
            yield {**self._data(**{_PATTERN: pattern}), **self._zero_points(at_top=pattern != "greatest")}
        yield self._data(**{_PATTERN: "ends"})
        yield from (self.loud(at_top=at_top) for at_top in (True, False))
        yield self._two_levels(self._ends[1] - 2)

    def _two_levels(self, level: int) -> Edit:
        """A mean of two neighbouring values lies near the edge of rounding, however many terms it has."""
        return self._data(**{_INPUT_ENDS: (level, level + 1)})

    def _some_number(self, low: int, high: int) -> int:
        """Code treats those near a power of two apart, and those that stand in it."""
        draw = self._draw
        if draw.chance(0.5):
            return draw.integer(low, high)
        is_ours = self._constants and draw.chance(0.5)
        number = draw.choice(self._constants) if is_ours else 1 << draw.integer(0, max(high, -low).bit_length())
        return min(max(number * draw.choice((1, 1, -1)) + draw.choice((0, -1, 0, 1)), low), high)

    def random_data(self) -> Edit:
        """Plain data is the likeliest, since it best shows a wrong index."""
        draw = self._draw
        if not self._has_data or draw.chance(0.3):
            return self._data()
        if draw.chance(0.3):
            kind = draw.choice(self.worst_data)
        elif draw.chance(0.15):
            kind = self._two_levels(draw.integer(self._ends[0], self._ends[1] - 1))
        else:
            keys = (draw.choice((_PATTERN, "special_values", *DATA_KEYS)) for _ in range(draw.choice((1, 1, 2))))
            kind = self._data(**{key: draw.choice(self._options(key, None)) for key in keys})
        return {**kind, **self.patched()} if draw.chance(0.25) else kind

    def patched(self) -> Edit:
        """A test for special data is most often wrong for data that is only nearly so."""
        return _edit(**{_PATCHES: self._draw.choice(_PATCH_COUNTS)}) if self._has_data else {}

    def _random_value(self, case: Case, key: str) -> Any:
        draw, parameter = self._draw, self._parameters[key]
        if isinstance(parameter, Integer) and key not in self._places.size_keys and draw.chance(0.5):
            if _is_a_range(parameter):
                return draw.choice(_ranges_with(abs(self._some_number(*draw.choice(_TYPES)))))
            others = [
                value for place, value in self._places.numbers(case).items() if not self._places.is_of_shape(place)
            ]
            if others and draw.chance(0.3):
                return draw.choice(others) * draw.choice((1, -1))
            return self._some_number(parameter.low, parameter.high)
        return draw.choice(self._options(key, case[key]) or [None])

    def random_step(self, case: Case, donor: Case) -> Edit:
        """Some values are taken from the `donor`, whose operator chose them."""
        draw, keys = self._draw, [key for key in self._parameters if key not in DATA_KEYS]
        if not keys:
            return {}
        key = draw.choice(keys)
        if draw.chance(0.15):
            return {(key, None): None}
        return {(key, None): donor[key] if draw.chance(0.4) else self._random_value(case, key)}

    def other_seed(self, *, is_needed: bool) -> Edit:
        draw, edit = self._draw, dict[Place, Any]()
        if is_needed or draw.chance(0.5):
            edit["seed", None] = draw.integer(0, MAX_SEED)
        if draw.chance(0.1):
            edit["misalign", None] = draw.integer(0, MAX_MISALIGN)
        return edit
