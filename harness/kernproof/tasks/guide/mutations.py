"""Changes to a case's parameters. They know an operator only by the kinds of its parameters."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kernproof.spec.draws import Draw
from kernproof.spec.generate import LENGTHS
from kernproof.spec.operator import COMMON_PARAMETERS, DATA_KEYS, MAX_MISALIGN, MAX_SEED, Case
from kernproof.spec.parameters import MAX_SIZE, Choice, Flag, Integer, Integers, Padding, Parameter, Real, Varied
from kernproof.tasks.guide.changes import Constants
from kernproof.tasks.guide.edits import Edit, Place, axis_of, edited, factorised

PATTERN: Place = ("data_pattern", None)
SPECIAL: Place = ("special_values", None)
# A list that is longer has a value for each channel.
_MOST_AXES = 8
# Sums overflow 16 bits, and indices 8, within these lengths.
_LONG = (19, 37, 70, 150, 300, 600, 1100)
# These clamps lie around zero and on either side of it.
_RANGES = ((-5, 5), (40, 120), (-120, -40), (0, 127), (-128, 0), None)
_INPUT_ENDS = "seeded_input"
# A short cut for data often asks that it fit in a few bits, with or without a sign.
_FEW_BITS = ((-2, 1), (-8, 7), (0, 1), (0, 0), (0, 15), (-1, 1), (-64, 63), (0, 127), (-128, -1), (-4, 3), (-32, 31))
_PAIR_LENGTH, _MOST_USUAL_PAD = 101, 16
# A counter may count elements, or pairs, words or vectors of them.
_COUNTED_TOGETHER = (1, 2, 8)
# Of the top, left, bottom and right.
_PADDED_AXES = "HWHW"
_MIDDLING = range(9, 131)
_STRETCHES = (16, 3, 40)
# A list of small numbers with one for each channel is taken to hold shifts.
_USUAL_SHIFT, _MOST_SPREAD = -8, 64
_TYPES = ((-128, 127), (-32768, 32767))
_EXTREMES = ("greatest", "least", "opposed")


def around(constant: int) -> tuple[int, ...]:
    return constant, 2 * constant, constant + 1, constant - 1


def _is_a_size(item: Parameter) -> bool:
    """Some sizes may be 0, such as that of the parts before this one in a concatenation."""
    return isinstance(item, Integer) and (item.low == 1 or (item.low, item.high) == (0, MAX_SIZE))


def _is_a_range(item: Parameter) -> bool:
    """A pair of signed numbers is one, such as a clamp."""
    return isinstance(item, Integers) and len(item.axes) == 2 and item.low < 0


class Mutator:
    def __init__(self, suite: Sequence[Case], draw: Draw, constants: Constants) -> None:
        kernel = suite[0].kernel
        self._draw, self._constants, operator = draw, constants.sizes, kernel.operator
        self._reals = constants.reals or [1.0]
        of_data = {key: COMMON_PARAMETERS[key] for key in DATA_KEYS}
        every = {**operator.parameters, **(of_data if operator.typical is not None else {})}
        self.parameters = {key: item for key, item in every.items() if item.free and key not in kernel.fixed}
        # An option that none of the operator's own cases takes may be meant for case files alone.
        self._choices = {
            key: [None, *item.options] if key in of_data else list(dict.fromkeys(case[key] for case in suite))
            for key, item in self.parameters.items()
            if isinstance(item, Choice)
        }
        self._sizes = {key for key, item in self.parameters.items() if _is_a_size(item)}

    def numbers(self, case: Case) -> dict[Place, int]:
        """Each whole number that the case spells out."""
        numbers: dict[Place, int] = {}
        for key in self.parameters:
            if type(value := case[key]) is int:
                numbers[key, None] = value
            elif isinstance(value, tuple) and len(value) <= _MOST_AXES:
                numbers |= {(key, position): item for position, item in enumerate(value) if type(item) is int}
        return numbers

    def sizes(self, case: Case) -> dict[Place, int]:
        return {place: value or 1 for place, value in self.numbers(case).items() if place[0] in self._sizes}

    def growth(self, old: Case, new: Case) -> float:
        """By how much the product of the sizes has grown. A window that is as long as its image counts only once."""
        before, after = self.sizes(old), self.sizes(new)
        whole = {one for one, other in self._along_one_axis(new) if after[one] == after[other] and one in before}
        return math.prod(before[at] if at in whole else after[at] for at in after) / math.prod(before.values())

    def volume(self, case: Case) -> int:
        """The product of the sizes that add to the work. A stride does not, and nothing tells it from a filter."""
        return math.prod(size for place, size in self.sizes(case).items() if not self._is_hw(case, place))

    def is_of_shape(self, place: Place) -> bool:
        return place[0] in self._sizes or isinstance(self.parameters.get(place[0]), Padding)

    def spelt_out(self, case: Case, value: int, wanted: int) -> Iterator[Edit]:
        """Each gives `wanted` to a key that may now have `value`, from the seed or from a word such as "same"."""
        for key, item in self.parameters.items():
            place: Place = key, None
            if isinstance(item, Integer) and case[key] is None and key not in DATA_KEYS:
                yield from ({place: wanted}, {place: -wanted})
            elif isinstance(item, Padding) and (case[key] == "same" or (case[key], value) == ("valid", 0)):
                # A path that is reached by a vast pad on each side would see little but padding.
                yield from [{place: wanted}] * (wanted <= _MOST_USUAL_PAD)
                yield from ({place: (0, wanted, 0, 0)}, {place: (wanted, 0, 0, 0)})

    def ranges_with(self, number: int) -> Iterator[Edit]:
        """Each gives a clamp this number as its width, or as one of its ends."""
        ends = ((0, number), *(pair for low, high in _TYPES for pair in ((number, high), (low, number))))
        for key, item in self.parameters.items():
            place: Place = key, None
            yield from ({place: pair} for pair in ends if _is_a_range(item) and key not in DATA_KEYS)

    def _options(self, key: str, value: Any) -> Sequence[Any]:
        """The values of a key that are worth trying whatever the code does."""
        parameter = self.parameters[key]
        if isinstance(parameter, Choice):
            return self._choices[key]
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
            return _RANGES
        if isinstance(parameter, Integer) and parameter.low != 1:
            return parameter.low, parameter.high, 0, 1, -1, None
        if isinstance(parameter, Integer):
            return ()
        # An operator's own kind of key may take a range of floats. If not, these are refused.
        ends = ((-1, 1), (0, 1), (-1, 0), (1, 8), (0.25, 1), (-1, 8))
        return [(low * real, high * real) for real in self._reals for low, high in ends]

    def _alone(self, key: str, value: Any) -> Edit:
        """One kind of data would hide another, so it takes the place of any that the case has."""
        cleared: Edit = {(other, None): None for other in DATA_KEYS if key in DATA_KEYS}
        return {**cleared, (key, None): value}

    def _tied(self, sizes: Mapping[Place, int]) -> list[list[Place]]:
        """Sets of sizes that may have to stay equal, such as a window and the image that it covers."""
        groups: dict[int, list[Place]] = {}
        for place, value in sizes.items():
            groups.setdefault(value, []).append(place)
        pairs = [
            list(pair) for value, group in groups.items() if value > 1 for pair in itertools.combinations(group, 2)
        ]
        return [*pairs[:12], *(group for value, group in groups.items() if value > 1 and len(group) > 2)]

    def resets(self, case: Case) -> Iterator[Edit]:
        """Each gives one list of numbers its default, such as no padding, which is what most fast paths ask for."""
        return ({(key, None): None} for key in self.parameters if isinstance(case[key], tuple))

    def probes(self, case: Case) -> Iterator[Edit]:
        """Each moves one number a little, which shows what depends on it."""
        for place, value in self.numbers(case).items():
            yield {place: value + 1 if edited(case, {place: value + 1}) else 2 * value}
        for key, parameter in self.parameters.items():
            if isinstance(parameter, Real) and case[key]:
                yield {(key, None): case[key] * 1.25}
        yield from self._reshapes(case)

    def _reshapes(self, case: Case) -> Iterator[Edit]:
        """Each shares the product of two neighbouring sizes out otherwise, which keeps a condition on it true."""
        sizes = self.sizes(case)
        for one, other in itertools.pairwise(sizes):
            if one[0] == other[0] and (product := sizes[one] * sizes[other]) > 3:
                yield from (factorised(pair, product, self._draw) for pair in ((one, other), (other, one)))

    def smaller(self, case: Case) -> Iterator[Edit]:
        """Each makes one size, a tied set of them or a pad far smaller."""
        sizes = self.sizes(case)
        for places in (*([place] for place in sizes), *self._tied(sizes)):
            if (value := sizes[places[0]]) > 3:
                yield from (dict.fromkeys(places, new) for new in (2, value // 2))
        pads = (place for place, value in self.numbers(case).items() if value > 1)
        yield from ({place: 0} for place in pads if isinstance(self.parameters[place[0]], Padding))

    def neighbours(self, case: Case) -> Iterator[Edit]:
        """Each changes little, and so is likely to stay on the case's path and to take its tails otherwise."""
        sizes = self.sizes(case)
        for places in (*([place] for place in sizes), *self._tied(sizes)):
            value = sizes[places[0]]
            yield from (dict.fromkeys(places, new) for new in (value + 1, value + 2, value + 3, 2 * value, value - 1))
        # Where the tails of two axes meet, there is a corner of its own.
        long = [place for place, value in sizes.items() if value > 1]
        yield from ({place: sizes[place] + 1 for place in some} for some in (long, *itertools.combinations(long, 2)))
        yield from self._reshapes(case)
        for key in self.parameters:
            for option in self._options(key, case[key]):
                yield self._alone(key, option)
        yield from self.at_their_best()
        yield from self._lopsided(case)
        for ends in _FEW_BITS if _INPUT_ENDS in self.parameters else ():
            yield {**self._alone(_INPUT_ENDS, ends), ("seeded_others", None): ends}

    def _lopsided(self, case: Case) -> list[Edit]:
        """Each pads one side alone: by one, or by all but one of a size on that axis, such as the filter's."""
        keys = (key for key, item in self.parameters.items() if isinstance(item, Padding))
        edits: list[Edit] = []
        for key, (side, axis) in itertools.product(keys, enumerate(_PADDED_AXES)):
            along = (size - 1 for place, size in self.sizes(case).items() if axis_of(case, place) == axis and size > 2)
            pads = dict.fromkeys([1, *sorted(along)[:2]])
            edits += [{(key, None): tuple(pad * (at == side) for at in range(len(_PADDED_AXES)))} for pad in pads]
        return edits

    def at_their_best(self) -> Iterator[Edit]:
        """Each takes an option together with the keys that make it show."""
        for key, item in self.parameters.items():
            for option, keys in item.shown_by.items() if isinstance(item, Varied) else ():
                yield {(name, None): value for name, value in {key: option, **keys}.items() if name in self.parameters}

    def scans(self, case: Case) -> Iterator[Edit]:
        """Each size takes each middling value in turn, since a table or a reciprocal may be wrong for one alone."""
        return ({place: value} for value in _MIDDLING for place in self.sizes(case))

    def extremes(self, case: Case) -> Iterator[Edit]:
        """Each makes some sizes large, with data that takes sums as far as they go."""
        sizes = self.sizes(case)
        patterns = itertools.cycle(_EXTREMES if PATTERN[0] in self.parameters else [None])
        # A window as long as its image has the most terms in a row for the least work.
        plain: dict[Place, Any] = {place: 1 for place in sizes if self._is_hw(case, place)}
        plain |= {(key, None): None for key, item in self.parameters.items() if isinstance(item, Padding)}
        for worst, pair in itertools.product(itertools.islice(self.worst_data(), 2), self._along_one_axis(case)):
            if not self._is_hw(case, pair[0]):
                yield {**plain, **worst, **dict.fromkeys(pair, _LONG[-1])}
        for length in _LONG[::2]:
            for places in (*([place] for place in sizes), *self._tied(sizes)):
                # A multiple of the size keeps whatever divided it.
                value = sizes[places[0]]
                yield {**dict.fromkeys(places, value * -(-length // value)), PATTERN: next(patterns)}

    def doublings(self, case: Case) -> Iterator[Edit]:
        """Each doubles one size, or two on one axis."""
        sizes = self.sizes(case)
        for places in (*([place] for place in sizes), *self._along_one_axis(case)):
            yield {place: 2 * sizes[place] for place in places}

    def _zero_points(self, *, at_top: bool) -> Edit:
        integers = ((key, item) for key, item in self.parameters.items() if type(item) is Integer)
        ends = ((key, (item.low, item.high)) for key, item in integers)
        return {(key, None): pair[at_top] for key, pair in ends if pair in _TYPES}

    def _near_an_end(self, ends: tuple[int, int], *, at_top: bool) -> Edit:
        """Constant data would hide a fault that only loses the low bits of a large sum."""
        near = sorted((ends[at_top], ends[at_top] * 7 // 8))
        return {**self._alone(_INPUT_ENDS, near), ("seeded_others", None): near, **self._zero_points(at_top=not at_top)}

    def worst_data(self) -> Iterator[Edit]:
        """Each keeps the sizes, and takes the data as far from its zero points as it can go, or nearly."""
        if PATTERN[0] in self.parameters:
            for pattern in _EXTREMES:
                yield {**self._alone(PATTERN[0], pattern), **self._zero_points(at_top=pattern != "greatest")}
            yield self._alone(PATTERN[0], "ends")
            yield from (self._near_an_end(ends, at_top=at_top) for ends in _TYPES for at_top in (True, False))

    def _along_one_axis(self, case: Case) -> list[tuple[Place, Place]]:
        """Such as an image's width and the stride over it."""
        pairs = itertools.combinations(self.sizes(case), 2)
        return [
            (one, other) for one, other in pairs if axis_of(case, one) and axis_of(case, one) == axis_of(case, other)
        ]

    def _stretches(self, case: Case) -> Iterator[Edit]:
        """Each multiplies two sizes on one axis, which takes positions far and may leave the output as it is."""
        sizes = self.sizes(case)
        for factor, pair in itertools.product(_STRETCHES, self._along_one_axis(case)):
            yield {place: sizes[place] * factor for place in pair}

    def _spreads(self, case: Case, constant: int) -> Iterator[Edit]:
        """Each gives all channels one small value, such as a shift, but for one that lies about the constant below."""
        for key, item in self.parameters.items():
            if isinstance(item, Integers) and not item.axes and item.low < -constant and item.high < _MOST_SPREAD:
                for gap, count in itertools.product(around(constant), dict.fromkeys(self.sizes(case).values())):
                    values = [max(_USUAL_SHIFT, item.low + gap)] * count
                    values[self._draw.integer(0, count - 1)] -= gap
                    yield {(key, None): tuple(values)}

    def pairs(self, case: Case) -> Iterator[Edit]:
        """Each makes two sizes large at once, just short of a constant or at an odd length. Neighbours come first."""
        sizes = self.sizes(case)
        pairs = dict.fromkeys([*itertools.pairwise(sizes), *itertools.combinations(sizes, 2)])
        yield from self._stretches(case)
        limits = [constant - 1 for constant in self._constants if _PAIR_LENGTH / 4 < constant < 3 * _PAIR_LENGTH]
        for length, pair in itertools.product([*limits[:1], _PAIR_LENGTH], pairs):
            yield {place: sizes[place] * max(length // sizes[place], 1) for place in pair}

    def past_16_bits(self, case: Case) -> Iterator[Edit]:
        """Each lengthens one size, until 16 bits cannot count it, or a product such as a row's pitch."""
        sizes, products = self.sizes(case), list[tuple[Place, ...]]()
        for key in sorted(self._sizes):
            places = tuple(place for place in sizes if place[0] == key)
            products += filter(None, (places, places[-2:], places[:-1])) if len(places) != len("HW") else ()
        # Long and loud data also overflows a running total, and is still not all alike.
        ends = _TYPES[case.kernel.traits.get("dtype") is np.int16]
        loud = self._near_an_end(ends, at_top=True) if PATTERN[0] in self.parameters else {}
        for elements, places in itertools.product(_COUNTED_TOGETHER, dict.fromkeys(products)):
            # Two is enough of each other size, since a wrong pitch shows in the second row.
            others = {
                at: 2 for at, size in sizes.items() if size > 2 and at not in places and not self._is_hw(case, at)
            }
            factor = -(-LENGTHS[16] * elements // math.prod(sizes[place] for place in places))
            for place in places:
                longer = {place: sizes[place] * factor, **(loud if elements == _COUNTED_TOGETHER[1] else {})}
                yield {**others, **longer} if edited(case, {**others, **longer}) else longer

    def _is_hw(self, case: Case, place: Place) -> bool:
        """A path often asks for one filter or stride."""
        return place[1] is not None and len(case[place[0]]) == len("HW")

    def at_constant(self, case: Case, constant: int) -> Iterator[Edit]:
        """Each puts a size, or a product of sizes, on or beside the constant or its double."""
        sizes = self.sizes(case)
        places = list(sizes)
        runs = [places[start : start + length] for length in (1, 2, 3) for start in range(len(places) - length + 1)]
        groups = [run for run in runs if run[0][0] == run[-1][0]]
        # A window's terms are the product of one list and one other size.
        lists = [[place for place in places if place[0] == key] for key in self._sizes if isinstance(case[key], tuple)]
        yield from self._spreads(case, constant)
        # A path may need a size that is far above the constant, and then its tails are at the next multiple.
        for place, value in sizes.items():
            multiple = (value // constant + 2) * constant
            yield from ({place: multiple + step} for step in (-1, 0, 1) if value > constant)
        for target in around(constant):
            yield from (factorised(group, target, self._draw) for group in groups)
            for group, place in itertools.product(sorted(lists), places):
                if len(group) == 2 and place not in group and (product := sizes[group[0]] * sizes[group[1]]) > 1:
                    yield {place: target // product} if target % product == 0 else {place: target // product + 1}

    def _random_size(self, value: int) -> int:
        draw, constants = self._draw, self._constants
        if constants and draw.chance(0.2):
            return draw.choice(around(draw.choice(constants)))
        if draw.chance(0.12):
            return value * draw.choice((2, 3, 4, 8, 16, 32))
        if draw.chance(0.2):
            return draw.choice((1, 1, 2, max(1, value // 2), max(1, value // 4)))
        if draw.chance(0.1):
            return draw.choice(_MIDDLING)
        if draw.chance(0.06):
            return draw.choice(_LONG) + draw.integer(-3, 3)
        return value + draw.choice((1, -1, 2, -2, 3, 4, -4, 8, 16)) if draw.chance(0.5) else draw.size(20)

    def _random_value(self, case: Case, key: str) -> Any:
        draw, parameter = self._draw, self.parameters[key]
        if isinstance(parameter, Integer) and key not in self._sizes and draw.chance(0.5):
            others = [value for place, value in self.numbers(case).items() if place[0] not in self._sizes]
            if others and draw.chance(0.3):
                return draw.choice(others) * draw.choice((1, -1))
            return draw.integer(parameter.low, parameter.high)
        return draw.choice(self._options(key, case[key]) or [None])

    def random_step(self, case: Case, donor: Case) -> Edit:
        """Some values are taken from the `donor`, whose operator chose them."""
        draw, sizes, keys, constants = self._draw, self.sizes(case), list(self.parameters), self._constants
        if sizes and draw.chance(0.55):
            places, tied = [draw.choice(list(sizes))], self._tied(sizes)
            if constants and draw.chance(0.15):
                group = list(dict.fromkeys([*places, *(draw.choice(list(sizes)) for _ in range(draw.integer(1, 2)))]))
                return factorised(group, max(1, draw.choice(around(draw.choice(constants)))), draw)
            if (pairs := self._along_one_axis(case)) and draw.chance(0.15):
                factor = draw.choice((2, 4, *_STRETCHES))
                return {place: sizes[place] * factor for place in draw.choice(pairs)}
            places = draw.choice(tied) if tied and draw.chance(0.25) else places
            return dict.fromkeys(places, self._random_size(sizes[places[0]]))
        if draw.chance(0.1) and (lopsided := self._lopsided(case)):
            return draw.choice(lopsided)
        if PATTERN[0] in keys and draw.chance(0.35):
            pattern = draw.choice((*_EXTREMES, "ends", "ends", None, None, None, *self._choices[PATTERN[0]]))
            special = None if pattern and draw.chance(0.8) else draw.choice(self._choices[SPECIAL[0]])
            return {PATTERN: pattern, SPECIAL: special}
        if PATTERN[0] in keys and draw.chance(0.2):
            return self._alone(key := draw.choice(DATA_KEYS), draw.choice(self._options(key, None)))
        if not keys:
            return {}
        key = draw.choice(keys)
        if draw.chance(0.15):
            return {(key, None): None}
        return {(key, None): donor[key] if draw.chance(0.4) else self._random_value(case, key)}

    def other_data(self, *, is_needed: bool) -> Edit:
        draw, edit = self._draw, dict[Place, Any]()
        if is_needed or draw.chance(0.5):
            edit["seed", None] = draw.integer(0, MAX_SEED)
        if draw.chance(0.1):
            edit["misalign", None] = draw.integer(0, MAX_MISALIGN)
        return edit
