"""A random walk inside each rare path. Every case that stays on one may be changed further, new or not.

So changes add up, and reach the corners of what the path allows, such as two offsets at their limits on extreme data.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from kernproof.build.tracing import EQUAL, GREATER, LESS, OUTCOMES
from kernproof.spec.draws import Draw
from kernproof.spec.operator import DATA_KEYS, Case
from kernproof.tasks.guide.corpus import Corpus, Entry, Feature
from kernproof.tasks.guide.edits import Edit, Place, axis_of, edited, old_and_new, value_at
from kernproof.tasks.guide.mutations import MIDDLING, Mutator
from kernproof.tasks.guide.places import Places
from kernproof.tasks.guide.pools import Pools
from kernproof.tasks.guide.solver import Solver
from kernproof.tasks.guide.values import Values

# A kind of change that always leaves the path is still made this often.
_LEAST_CHANCE = 0.08
# It has no factor in common with the number of middling sizes, so that a short scan is spread over all of them.
_SCAN_STEP = 47

# A place, and whether its new value is a multiple of the old, which keeps whatever divided that.
_Move = tuple[Place, bool]


def _moves(case: Case, edit: Edit) -> list[_Move]:
    multiples = {place for place, old, new in old_and_new(case, edit) if new % old == 0}
    return [(place, place in multiples) for place in edit]


class Walk:
    def __init__(
        self,
        corpus: Corpus,
        places: Places,
        values: Values,
        mutator: Mutator,
        solver: Solver,
        draw: Draw,
        suite: Sequence[Case],
    ) -> None:
        self._corpus, self._places, self._values, self._mutator = corpus, places, values, mutator
        self._solver, self._draw, self._suite = solver, draw, suite
        self.pools = Pools(corpus, places, draw)
        self._made: Counter[_Move] = Counter()
        self._stayed: Counter[_Move] = Counter()
        self._scanned: Counter[tuple[Feature, Place]] = Counter()

    def has_stayed(self, entry: Entry, parent: Entry) -> bool:
        blocks = self._corpus.wanted_blocks(parent)
        return sum(site in entry.reached.blocks for site in blocks) >= 0.7 * len(blocks)

    def learn(self, entry: Entry, parent: Entry, edit: Edit) -> None:
        """Notes whether a change of one value has stayed on the parent's path."""
        edit = {at: new for at, new in edit.items() if at[0] != "seed" and new != value_at(parent.case.params, at)}
        if self._corpus.wanted_blocks(parent) and len(edit) == 1:
            stays = self.has_stayed(entry, parent)
            for move in _moves(parent.case, edit):
                self._made[move] += 1
                self._stayed[move] += stays

    def would_leave(self, case: Case, edit: Edit) -> bool:
        """Whether it changes a size that has seldom stayed on the path, and none on that axis to make up for it."""
        sizes = self._places.sizes(case)
        moves = [move for move in _moves(case, edit) if move[0] in sizes]
        axes = Counter(axis_of(case, place) for place, _ in moves)
        alone = (move for move in moves if axes[axis_of(case, move[0])] == 1)
        return any(self._made[move] > max(1, 4 * self._stayed[move]) for move in alone)

    def _chance_to_stay(self, move: _Move) -> float:
        return (1 + self._stayed[move]) / (1 + self._made[move])

    def _is_promising(self, case: Case, edit: Edit) -> bool:
        # Several sizes that change together may stay on a path that each alone would leave.
        chances = list(map(self._chance_to_stay, _moves(case, edit)))
        return self._draw.chance(max(min(chances, default=0) ** (1 / max(len(chances), 1)), _LEAST_CHANCE))

    def _to_a_limit(self, parent: Entry) -> Edit:
        """Puts the operands of one comparison level, or side by side."""
        draw, comparisons = self._draw, parent.reached.comparisons
        apart = [
            site
            for site, (outcomes, _, _) in comparisons.items()
            if not outcomes & EQUAL and self._corpus.is_wanted(site)
        ]
        if not apart:
            return {}
        outcomes = comparisons[site := draw.choice(apart)][0]
        outcome = draw.choice((EQUAL, EQUAL, LESS if outcomes & LESS else GREATER))
        ways = [[*itertools.islice(way, 4)] for way in self._solver.guesses(parent, site, outcome)]
        # An operand that is a sum of several sizes, such as the room that a path needs, can be read in no other way.
        ways.append([*self._solver.along_slopes(parent, site, outcome)])
        return draw.choice(draw.choice([*filter(None, ways)] or [[{}]]))

    def _graft(self, parent: Entry) -> Edit:
        """Takes a drawn case's values, but for most of those on which the path's conditions depend.

        A case that was solved for a path is plain in all else, and a filter of 1x1 with no padding hides most faults.
        """
        draw, case, donor = self._draw, parent.case, self._draw.choice(self._suite)
        guards = (
            site
            for site, seen in parent.reached.comparisons.items()
            if seen[0] in OUTCOMES and self._corpus.is_wanted(site)
        )
        needed = set[Place]().union(*(self._solver.movers.get(site, ()) for site in guards))
        edit: dict[Place, object] = {}
        for key in (key for key in self._places.parameters if key not in DATA_KEYS):
            own, other = case[key], donor[key]
            is_alike = isinstance(own, tuple) and isinstance(other, tuple) and len(own) == len(other)
            for place in [(key, at) for at in range(len(own))] if is_alike else [(key, None)]:
                if draw.chance(self._chance_to_stay((place, False)) * (0.4 if place in needed else 0.9)):
                    edit[place] = value_at(donor.params, place)
        return edit

    def _scan(self, parent: Entry, feature: Feature) -> Edit:
        """Each size takes each middling value in turn, since a table or a reciprocal may be wrong for one alone."""
        case = parent.case
        places = [at for at in self._places.sizes(case) if self._draw.chance(self._chance_to_stay((at, False)))]
        if not places:
            return {}
        self._scanned[feature, place := self._draw.choice(places)] += 1
        return {place: MIDDLING[self._scanned[feature, place] * _SCAN_STEP % len(MIDDLING)]}

    def _other_keys(self, parent: Entry, feature: Feature) -> Edit:
        draw, edit, pool = self._draw, dict[Place, object](), self.pools[feature]
        if draw.chance(0.25) and edited(parent.case, graft := self._graft(parent)):
            return graft
        if self._corpus.changed and draw.chance(0.2):
            return self._scan(parent, feature)
        if draw.chance(0.3):
            edit |= self._to_a_limit(parent)
        if self._corpus.changed and self._values.at_their_best and draw.chance(0.1):
            edit |= draw.choice(self._values.at_their_best)
        for _ in range(draw.choice((0, 0, 1) if edit else (0, 1, 1, 2, 2, 3, 4))):
            donor = draw.choice(pool).case if draw.chance(0.4) else draw.choice(self._suite)
            steps = (self._mutator.random_step(parent.case, donor) for _ in range(8))
            step = next((step for step in steps if self._is_promising(parent.case, step)), {})
            if edited(parent.case, step):
                edit = {**step, **edit}
        return edit

    def _edit(self, parent: Entry, feature: Feature) -> Edit:
        """The data is drawn apart from the sizes, so that each kind of it meets each kind of shape."""
        draw, values, edit = self._draw, self._values, self._other_keys(parent, feature)
        if draw.chance(0.15) and (case := edited(parent.case, edit)):
            edit = {**edit, **self._mutator.roomy(case)}
        data = values.random_data() if draw.chance(0.55) else values.patched() if draw.chance(0.2) else {}
        return {**values.other_seed(is_needed=not edit), **data, **edit}

    def steps(self) -> Iterator[tuple[Entry, Edit]]:
        return ((parent, self._edit(parent, feature)) for parent, feature in self.pools.starts())
