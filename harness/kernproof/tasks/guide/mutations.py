"""Changes to a case's sizes, some with the data that makes them telling."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from kernproof.spec.draws import Draw
from kernproof.spec.generate import LENGTHS
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Real
from kernproof.tasks.guide.changes import around
from kernproof.tasks.guide.edits import Edit, Place, axis_of, edited, factorised
from kernproof.tasks.guide.places import Places, is_hw
from kernproof.tasks.guide.values import Values

# Sums overflow 16 bits, and indices 8, within these lengths.
_LONG = (19, 37, 70, 150, 300, 600, 1100)
_PAIR_LENGTH = 101
# A counter may count elements, or pairs, words or vectors of them.
_COUNTED_TOGETHER = (1, 2, 8)
# Of the top, left, bottom and right.
_PADDED_AXES = "HWHW"
MIDDLING = range(9, 131)
_STRETCHES = (16, 3, 40)


class Mutator:
    def __init__(self, places: Places, values: Values, draw: Draw, constants: Sequence[int]) -> None:
        self._places, self._values, self._draw, self._constants = places, values, draw, constants
        self._sizes = places.sizes

    def resets(self, case: Case) -> Iterator[Edit]:
        """Each gives one list of numbers its default, such as no padding, which is what most fast paths ask for."""
        return ({(key, None): None} for key in self._places.parameters if isinstance(case[key], tuple))

    def probes(self, case: Case) -> Iterator[Edit]:
        """Each moves one number a little, which shows what depends on it."""
        for place, value in self._places.numbers(case).items():
            yield {place: value + 1 if edited(case, {place: value + 1}) else 2 * value}
        for key, parameter in self._places.parameters.items():
            if isinstance(parameter, Real) and case[key]:
                yield {(key, None): case[key] * 1.25}
        yield from self._reshapes(case)

    def _reshapes(self, case: Case) -> Iterator[Edit]:
        """Each shares the product of two neighbouring sizes out otherwise, which keeps a condition on it true."""
        sizes = self._sizes(case)
        for one, other in itertools.pairwise(sizes):
            if one[0] == other[0] and (product := sizes[one] * sizes[other]) > 3:
                yield from (factorised(pair, product, self._draw) for pair in ((one, other), (other, one)))

    def smaller(self, case: Case) -> Iterator[Edit]:
        """Each makes one size, a tied set of them or a pad far smaller."""
        for places in self._places.singly_and_tied(case):
            if (value := self._sizes(case)[places[0]]) > 3:
                yield from (dict.fromkeys(places, new) for new in (2, value // 2))
        pads = (place for place, value in self._places.numbers(case).items() if value > 1)
        yield from ({place: 0} for place in pads if place[0] in self._places.padding_keys)

    def neighbours(self, case: Case) -> Iterator[Edit]:
        """Each changes little, and so is likely to stay on the case's path and to take its tails otherwise."""
        sizes = self._sizes(case)
        for places in self._places.singly_and_tied(case):
            value = sizes[places[0]]
            yield from (dict.fromkeys(places, new) for new in (value + 1, value + 2, value + 3, 2 * value, value - 1))
        # Where the tails of two axes meet, there is a corner of its own.
        long = [place for place, value in sizes.items() if value > 1]
        yield from ({place: sizes[place] + 1 for place in some} for some in (long, *itertools.combinations(long, 2)))
        yield from self._reshapes(case)
        yield from self._values.each_option(case)
        yield from self._lopsided(case)

    def _lopsided(self, case: Case) -> list[Edit]:
        """Each pads one side alone: by one, or by all but one of a size on that axis, such as the filter's."""
        edits: list[Edit] = []
        for key, (side, axis) in itertools.product(self._places.padding_keys, enumerate(_PADDED_AXES)):
            along = (size - 1 for at, size in self._sizes(case).items() if axis_of(case, at) == axis and size > 2)
            pads = dict.fromkeys([1, *sorted(along)[:2]])
            edits += [{(key, None): tuple(pad * (at == side) for at in range(len(_PADDED_AXES)))} for pad in pads]
        return edits

    def roomy(self, case: Case) -> Edit:
        """Makes an image a little larger than its window. Taps that fall on padding show nothing."""
        sizes, edit = self._sizes(case), dict[Place, int]()
        for image, other in self._places.along_one_axis(case):
            if is_hw(case, other) and not is_hw(case, image) and sizes[image] < sizes[other] + 2:
                edit[image] = edit.get(image, self._draw.integer(0, 6)) + sizes[other]
        return edit

    def _longest_sums(self, case: Case, length: int) -> Iterator[Edit]:
        """A window as long as its image has the most terms in a row for the least work."""
        plain: dict[Place, Any] = {place: 1 for place in self._sizes(case) if is_hw(case, place)}
        plain |= {(key, None): None for key in self._places.padding_keys}
        pairs = [pair for pair in self._places.along_one_axis(case) if not is_hw(case, pair[0])]
        for worst, pair in itertools.product(self._values.worst_data[:2], pairs):
            across = {image: 1 for image, _ in pairs if length > _LONG[-1]}
            yield {**plain, **across, **worst, **dict.fromkeys(pair, length)}

    def extremes(self, case: Case) -> Iterator[Edit]:
        """Each makes some sizes large, with data that takes sums as far as they go."""
        worst = itertools.cycle(self._values.worst_data[:3] or [{}])
        yield from self._longest_sums(case, _LONG[-1])
        for length, places in itertools.product(_LONG[::2], self._places.singly_and_tied(case)):
            # A multiple of the size keeps whatever divided it.
            value = self._sizes(case)[places[0]]
            yield {**next(worst), **dict.fromkeys(places, value * -(-length // value))}
        yield from self._longest_sums(case, LENGTHS[15])

    def doublings(self, case: Case) -> Iterator[Edit]:
        """Each doubles one size, or two on one axis."""
        sizes = self._sizes(case)
        for places in (*([place] for place in sizes), *self._places.along_one_axis(case)):
            yield {place: 2 * sizes[place] for place in places}

    def pairs(self, case: Case) -> Iterator[Edit]:
        """Each makes two sizes large at once, just short of a constant or at an odd length. Neighbours come first."""
        sizes = self._sizes(case)
        # Two sizes on one axis take positions far, and may leave the output as it is.
        for factor, pair in itertools.product(_STRETCHES, self._places.along_one_axis(case)):
            yield {place: sizes[place] * factor for place in pair}
        pairs = dict.fromkeys([*itertools.pairwise(sizes), *itertools.combinations(sizes, 2)])
        limits = [constant - 1 for constant in self._constants if _PAIR_LENGTH / 4 < constant < 3 * _PAIR_LENGTH]
        for length, pair in itertools.product([*limits[:1], _PAIR_LENGTH], pairs):
            yield {place: sizes[place] * max(length // sizes[place], 1) for place in pair}

    def past_16_bits(self, case: Case) -> Iterator[Edit]:
        """Each lengthens one size, until 16 bits cannot count it, or a product such as a row's pitch."""
        sizes, products = self._sizes(case), list[tuple[Place, ...]]()
        for key in sorted(self._places.size_keys):
            places = tuple(place for place in sizes if place[0] == key and not is_hw(case, place))
            products += filter(None, (places, places[-2:], places[:-1]))
        for elements, places in itertools.product(_COUNTED_TOGETHER, dict.fromkeys(products)):
            # Two is enough of each other size, since a wrong pitch shows in the second row.
            others = {at: 2 for at, size in sizes.items() if size > 2 and at not in places and not is_hw(case, at)}
            factor = -(-LENGTHS[16] * elements // math.prod(sizes[place] for place in places))
            # Long and loud data also overflows a running total, and is still not all alike.
            data = self._values.loud() if elements == _COUNTED_TOGETHER[1] else {}
            for place in places:
                longer = {place: sizes[place] * factor, **data}
                edit = {**others, **longer} if edited(case, {**others, **longer}) else longer
                # With a long stride, far positions cost little.
                along = (at for image, at in self._places.along_one_axis(case) if image == place)
                yield from ({**edit, at: max(factor // 3, 1)} for at in along if at[0] in self._places.stride_keys)
                yield edit

    def at_constant(self, case: Case, constant: int) -> Iterator[Edit]:
        """Each puts a size, or a product of sizes, on or beside the constant or its double."""
        sizes = self._sizes(case)
        places = list(sizes)
        runs = [places[start : start + length] for length in (1, 2, 3) for start in range(len(places) - length + 1)]
        groups = [run for run in runs if run[0][0] == run[-1][0]]
        # A window's terms are the product of one list and one other size.
        lists = [[place for place in places if place[0] == key] for key in self._places.size_keys]
        yield from self._values.spreads(case, constant)
        # A path may need a size that is far above the constant, and then its tails are at the next multiple.
        for place, value in sizes.items():
            multiple = (value // constant + 2) * constant
            yield from ({place: multiple + step} for step in (-1, 0, 1) if value > constant)
        for target in around(constant):
            yield from (factorised(group, target, self._draw) for group in groups)
            for group, place in itertools.product(sorted(lists), places):
                if len(group) == 2 and place not in group and (product := sizes[group[0]] * sizes[group[1]]) > 1:
                    yield {place: -(-target // product)}

    def _random_size(self, value: int) -> int:
        draw, constants = self._draw, self._constants
        if constants and draw.chance(0.2):
            constant = draw.choice(constants)
            # A size that is cut into tiles has other tails at each value up to a few tiles.
            return draw.choice(around(constant)) if draw.chance(0.6) else draw.integer(constant // 2, 3 * constant)
        if draw.chance(0.12):
            return value * draw.choice((2, 3, 4, 8, 16, 32))
        if draw.chance(0.2):
            return draw.choice((1, 1, 2, max(1, value // 2), max(1, value // 4)))
        if draw.chance(0.05):
            return draw.choice(MIDDLING)
        if draw.chance(0.06):
            return draw.choice(_LONG) + draw.integer(-3, 3)
        return value + draw.choice((1, -1, 2, -2, 3, 4, -4, 8, 16)) if draw.chance(0.5) else draw.size(20)

    def random_step(self, case: Case, donor: Case) -> Edit:
        """Some values are taken from the `donor`, whose operator chose them."""
        draw, sizes, constants = self._draw, self._sizes(case), self._constants
        if not (sizes and draw.chance(0.65)):
            lopsided = self._lopsided(case) if draw.chance(0.15) else ()
            return draw.choice(lopsided) if lopsided else self._values.random_step(case, donor)
        places = [draw.choice(list(sizes))]
        if constants and draw.chance(0.15):
            group = list(dict.fromkeys([*places, *(draw.choice(list(sizes)) for _ in range(draw.integer(1, 2)))]))
            return factorised(group, max(1, draw.choice(around(draw.choice(constants)))), draw)
        if (pairs := self._places.along_one_axis(case)) and draw.chance(0.15):
            factor = draw.choice((2, 4, *_STRETCHES))
            return {place: sizes[place] * factor for place in draw.choice(pairs)}
        places = draw.choice(self._places.tied(case) or [places]) if draw.chance(0.25) else places
        return dict.fromkeys(places, self._random_size(sizes[places[0]]))
