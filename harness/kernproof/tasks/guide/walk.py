"""A random walk inside each rare path. Every case that stays on one may be changed further, new or not.

So changes add up, and reach the corners of what the path allows, such as two offsets at their limits on extreme data.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from kernproof.build.tracing import EQUAL, GREATER, LESS, OUTCOMES
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case
from kernproof.tasks.guide.corpus import Corpus, Entry, rank
from kernproof.tasks.guide.edits import Edit, Place, axis_of, edited, old_and_new, value_at
from kernproof.tasks.guide.mutations import Mutator
from kernproof.tasks.guide.solver import Solver

# How many cases are kept for each block.
_POOL = 24
# A case with more callbacks than this, and far more than its path needs, is kept only while there are few others.
_CHEAP = 40_000
# A kind of change that always leaves the path is still made this often.
_LEAST_CHANCE = 0.08

# A place, and whether its new value is a multiple of the old, which keeps whatever divided that.
_Move = tuple[Place, bool]


def _moves(case: Case, edit: Edit) -> list[_Move]:
    multiples = {place for place, old, new in old_and_new(case, edit) if new % old == 0}
    return [(place, place in multiples) for place in edit]


class Walk:
    def __init__(self, corpus: Corpus, mutator: Mutator, solver: Solver, draw: Draw, suite: Sequence[Case]) -> None:
        self._corpus, self._mutator, self._solver, self._draw, self._suite = corpus, mutator, solver, draw, suite
        self._worst_data = [*mutator.worst_data()] or [{}]
        self._special_options = [*mutator.at_their_best()] or [{}]
        self._pools: dict[int, list[Entry]] = {}
        self._made: Counter[_Move] = Counter()
        self._stayed: Counter[_Move] = Counter()

    def _is_ours(self, site: int) -> bool:
        """The walk keeps to the edited code, if there is any."""
        return site in self._corpus.changed or not self._corpus.changed

    def _blocks(self, entry: Entry) -> list[int]:
        return list(filter(self._is_ours, entry.reached.blocks))

    def keep(self, entry: Entry) -> None:
        hits = self._corpus.hits
        # The commoner blocks of a case have enough others.
        for site in sorted(self._blocks(entry), key=hits.__getitem__)[:_POOL]:
            pool = self._pools.setdefault(site, [])
            is_cheap = entry.reached.work < max(_CHEAP, 3 * self._corpus.best[site, 0].reached.work)
            if len(pool) < _POOL // 4 or (is_cheap and not entry.reached.is_spoilt):
                place = self._draw.integer(0, _POOL - 1) if len(pool) == _POOL else len(pool)
                pool[place : place + 1] = [entry]

    def has_stayed(self, entry: Entry, parent: Entry) -> bool:
        blocks = self._blocks(parent)
        return sum(site in entry.reached.blocks for site in blocks) >= 0.7 * len(blocks)

    def learn(self, entry: Entry, parent: Entry, edit: Edit) -> None:
        """Notes whether a change of one value has stayed on the parent's path."""
        if self._blocks(parent) and len(edit.keys() - {("seed", None)}) == 1:
            stays = self.has_stayed(entry, parent)
            for move in _moves(parent.case, edit):
                self._made[move] += 1
                self._stayed[move] += stays

    def would_leave(self, case: Case, edit: Edit) -> bool:
        """Whether it changes a size that has seldom stayed on the path, and none on that axis to make up for it."""
        sizes = self._mutator.sizes(case)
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
        apart = [site for site, (outcomes, _, _) in comparisons.items() if not outcomes & EQUAL and self._is_ours(site)]
        if not apart:
            return {}
        outcomes = comparisons[site := draw.choice(apart)][0]
        outcome = draw.choice((EQUAL, EQUAL, LESS if outcomes & LESS else GREATER))
        edits = itertools.islice(draw.choice(self._solver.guesses(parent, site, outcome) or [()]), 4)
        return draw.choice([*edits] or [{}])

    def _graft(self, parent: Entry) -> Edit:
        """Takes a drawn case's values, but for most of those on which the path's conditions depend.

        A case that was solved for a path is plain in all else, and a filter of 1x1 with no padding hides most faults.
        """
        draw, case, donor = self._draw, parent.case, self._draw.choice(self._suite)
        guards = (
            site for site, seen in parent.reached.comparisons.items() if seen[0] in OUTCOMES and self._is_ours(site)
        )
        needed = set[Place]().union(*(self._solver.movers.get(site, ()) for site in guards))
        edit: dict[Place, object] = {}
        for key in self._mutator.parameters:
            own, other = case[key], donor[key]
            is_alike = isinstance(own, tuple) and isinstance(other, tuple) and len(own) == len(other)
            for place in [(key, at) for at in range(len(own))] if is_alike else [(key, None)]:
                if draw.chance(self._chance_to_stay((place, False)) * (0.4 if place in needed else 0.9)):
                    edit[place] = value_at(donor.params, place)
        return edit

    def _edit(self, parent: Entry, pool: Sequence[Entry]) -> Edit:
        draw, edit = self._draw, dict[Place, object]()
        if draw.chance(0.3) and edited(parent.case, graft := self._graft(parent)):
            return {**self._mutator.other_data(is_needed=True), **graft}
        if draw.chance(0.3):
            edit |= self._to_a_limit(parent)
        if draw.chance(0.3 if edit else 0.05):
            edit |= draw.choice(self._worst_data)
        elif self._corpus.changed and draw.chance(0.1):
            edit |= draw.choice(self._special_options)
        for _ in range(draw.choice((0, 0, 1) if edit else (1, 1, 2, 2, 3, 4))):
            donor = draw.choice(pool).case if draw.chance(0.4) else draw.choice(self._suite)
            steps = (self._mutator.random_step(parent.case, donor) for _ in range(8))
            step = next((step for step in steps if self._is_promising(parent.case, step)), {})
            if edited(parent.case, step):
                edit = {**step, **edit}
        return {**self._mutator.other_data(is_needed=not edit), **edit}

    def steps(self) -> Iterator[tuple[Entry, Edit]]:
        """The fewer cases have reached a block, and the further they got, the more start from it."""
        hits = self._corpus.hits
        sites = sorted(self._pools, key=hits.__getitem__)
        depths = {site: len(self._blocks(self._pools[site][0])) for site in sites}
        weights = list(itertools.accumulate((depths[site] / (hits[site] + 4 * _POOL)) ** 2 for site in sites))
        while sites:
            share = weights[-1] * self._draw.integer(0, 999) / 1000
            pool = self._pools[next(site for site, weight in zip(sites, weights, strict=True) if weight > share)]
            parent = min(self._draw.choice(pool), self._draw.choice(pool), key=rank)
            yield parent, self._edit(parent, pool)
