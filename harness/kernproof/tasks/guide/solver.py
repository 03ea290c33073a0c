"""Guesses, from a comparison's operands, which change to a case would give it another outcome."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence, Set

from kernproof.build.sites import Site
from kernproof.build.tracing import EQUAL, GREATER, LESS
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case
from kernproof.tasks.guide.corpus import Entry
from kernproof.tasks.guide.edits import Edit, Place, axis_of, factorised, value_at
from kernproof.tasks.guide.places import Places
from kernproof.tasks.guide.values import Values

# How far the left operand must lie above the right one for each outcome.
_GAPS = {EQUAL: 0, LESS: -1, GREATER: 1}
_MOVABLE_OPERANDS = {"float": 0, "constant": 1, "comparison": 2}
_LARGEST_PRODUCT = 1 << 22
_USUAL_DIVISORS = (2, 3, 4, 8, 16, 32)


def _products(sizes: Mapping[Place, int]) -> Iterator[tuple[tuple[Place, ...], int]]:
    for length in (1, 2, 3, 4):
        for places in itertools.combinations(sizes, length):
            yield places, math.prod(sizes[place] for place in places)


class Solver:
    def __init__(
        self, sites: Sequence[Site], places: Places, values: Values, draw: Draw, constants: Sequence[int]
    ) -> None:
        self._sites, self._places, self._values, self._draw = sites, places, values, draw
        # For each comparison: the places that are known to change its operands.
        self.movers: dict[int, set[Place]] = {}
        # And for each of those: how much further the left operand last moved than the right, for a step of one.
        self._slopes: dict[int, dict[Place, float]] = {}
        self._divisors = list(dict.fromkeys([*constants, *_USUAL_DIVISORS]))

    def learn(self, site: int, place: Place, slope: float) -> None:
        self.movers.setdefault(site, set()).add(place)
        self._slopes.setdefault(site, {})[place] = slope

    def along_slopes(self, entry: Entry, site: int, outcome: int, only: Place | None = None) -> Iterator[Edit]:
        """Each moves one place as far as would give the outcome, if the operands follow it in a straight line."""
        _, left, right = entry.reached.comparisons[site]
        slopes = self._slopes.get(site, {})
        for place in [only] if only else slopes:
            if isinstance(value := value_at(entry.case.params, place), int | float):
                root = value + (_GAPS[outcome] - left + right) / slopes[place]
                near = [root] if isinstance(value, float) else sorted({math.floor(root), math.ceil(root)})
                yield from ({place: new} for new in near)

    def _as_number(self, case: Case, value: int, wanted: int, movers: Set[Place]) -> Iterator[Edit]:
        """The operand may be a number of the case, its negative, or one that the seed chose."""
        numbers = self._places.numbers(case)
        for sign in (1, -1):
            same = [place for place, number in numbers.items() if number == sign * value]
            yield from ({place: sign * wanted} for place in same)
            if len(same) > 1 and abs(value) > 1:
                yield from (dict.fromkeys(pair, sign * wanted) for pair in itertools.combinations(same[:4], 2))
        sizes = self._places.sizes(case)
        is_a_size = not movers.isdisjoint(sizes) or (value > 1 and value in sizes.values())
        if not is_a_size:
            yield from self._values.spelt_out(case, value, wanted)

    def _as_product(self, sizes: Mapping[Place, int], value: int, wanted: int, is_exact: bool) -> Iterator[Edit]:
        if not 0 < wanted <= _LARGEST_PRODUCT:
            return
        for places, product in _products(sizes):
            if len(places) > 1 and product == value:
                for place in places:
                    rest = product // sizes[place]
                    if wanted % rest == 0 or not is_exact:
                        yield {place: -(-wanted // rest) if wanted > value else wanted // rest}
                yield from (factorised(order, wanted, self._draw) for order in (places, places[::-1]))

    def _as_remainder(self, sizes: Mapping[Place, int], value: int, wanted: int) -> Iterator[Edit]:
        divisors = [divisor for divisor in self._divisors if 0 <= min(value, wanted) <= max(value, wanted) < divisor]
        for (places, product), divisor in itertools.product(_products(sizes), divisors):
            if len(places) < 4 and product % divisor == value:
                target = product + (wanted - value) % divisor
                yield factorised(places, target, self._draw)
                if len(places) > 1 and not wanted:
                    yield {places[-1]: sizes[places[-1]] * divisor // math.gcd(product, divisor)}

    def amends(self, entry: Entry, parent: Entry, edit: Edit) -> Iterator[Edit]:
        """The edit has undone a condition that the parent met. These changes to its case try to meet that again."""
        before, after = parent.reached.comparisons, entry.reached.comparisons
        sizes = self._places.sizes(entry.case)
        axes = {axis_of(parent.case, place) for place in edit} - {None}
        for site in (site for site in after if site in before and not before[site][0] & after[site][0]):
            # Most operands follow a size one for one, as an output's width follows the input's.
            gap = after[site][1] - after[site][2] - (before[site][1] - before[site][2])
            likely = self.movers.get(site) or {place for place in sizes if sizes[place] > 1}
            movers = (place for place in sizes if place in likely and place not in edit)
            yield from ({place: sizes[place] + abs(gap)} for place in movers)
            ways = self.guesses(entry, site, before[site][0]) if before[site][0] in _GAPS else ()
            yield from (guess for way in ways for guess in itertools.islice(way, 2))
            for place, size in sizes.items():
                if place not in edit and (place in self.movers.get(site, ()) or axis_of(entry.case, place) in axes):
                    yield from ({place: new} for new in (4 * size, 1))

    def guesses(self, entry: Entry, site: int, outcome: int) -> list[Iterator[Edit]]:
        """Some changes for each way of reading the operands that the case gave the comparison."""
        case, kind, movers = entry.case, self._sites[site].kind, self.movers.get(site, set())
        (_, left, right), gap = entry.reached.comparisons[site], _GAPS[outcome]
        every = self._places.sizes(case)
        sizes = {place: size for place, size in every.items() if place in movers} or {
            place: size for place, size in every.items() if size > 1
        }
        ways: list[Iterator[Edit]] = []
        for value, wanted in [(right, left - gap), (left, right + gap)][: _MOVABLE_OPERANDS[kind]]:
            edits = self._as_number(case, value, wanted, movers)
            ways.append(iter(sorted(edits, key=lambda edit: not edit.keys() & movers)))
            ways.append(self._as_product(sizes, value, wanted, outcome == EQUAL))
            # A seeded clamp moves with the sizes too, but no size is negative.
            if value < 0 or (kind == "constant" and movers.isdisjoint(every)):
                ways.append(self._values.ranges_with(wanted))
            if kind == "constant":
                ways.append(self._as_remainder(sizes, value, wanted))
        return ways
