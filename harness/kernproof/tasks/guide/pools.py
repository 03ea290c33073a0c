"""The cases from which a walk goes on: a few for each block and each limit of a condition, as unlike as they can be."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kernproof.spec.draws import Draw
from kernproof.tasks.guide.corpus import WORK_OF_A_RUN, Corpus, Entry, Feature, rank
from kernproof.tasks.guide.edits import Place
from kernproof.tasks.guide.places import Places

_POOL = 24
# A case joins the pools of so many of its blocks, and of its limits. The commoner ones have enough others.
_RAREST = 12
_WEIGHT_OF_A_LIMIT = 0.25
_SHALLOW = 0.75


class _Member(NamedTuple):
    sizes: frozenset[tuple[Place, int]]
    # How many of the wanted blocks it ran.
    depth: int
    work: int


def _join(pool: dict[Entry, _Member], entry: Entry, new: _Member, most_work: int, *, is_limit: bool) -> None:
    """It takes the place of the one that is most like it, or the children of one case would fill the pool."""

    def is_shallower(one: _Member, other: _Member) -> bool:
        """A limit matters only on the path that it guards."""
        return is_limit and one.depth < _SHALLOW * other.depth

    def unfitness(old: Entry) -> tuple[bool, bool, int]:
        member = pool[old]
        return is_shallower(member, new), member.work > most_work, len(member.sizes & new.sizes)

    if len(pool) == _POOL:
        if is_shallower(new, pool[worst := max(pool, key=unfitness)]):
            return
        del pool[worst]
    pool[entry] = new


class Pools:
    def __init__(self, corpus: Corpus, places: Places, draw: Draw) -> None:
        self._corpus, self._places, self._draw = corpus, places, draw
        self._pools: dict[Feature, dict[Entry, _Member]] = {}
        # For each pool: the steps that started from it, and those that came to it.
        self._visits: Counter[Feature] = Counter()

    def __getitem__(self, feature: Feature) -> list[Entry]:
        return list(self._pools[feature])

    def _most_work(self, entry: Entry) -> int:
        """What a case on this one's path should cost, at most."""
        rarest = min(self._corpus.wanted_blocks(entry), key=self._corpus.hits.__getitem__)
        return max(WORK_OF_A_RUN, 3 * self._corpus.best[rarest, 0].reached.work)

    def affords(self, parent: Entry, work: int) -> bool:
        """The more a step would cost, the seldomer it is made, so that a few large cases cannot take the budget."""
        return work < WORK_OF_A_RUN or self._draw.chance(self._most_work(parent) / work)

    def add(self, entry: Entry, *, is_a_step: bool) -> None:
        blocks = [(site, 0) for site in sorted(self._corpus.wanted_blocks(entry), key=self._corpus.hits.__getitem__)]
        if not blocks:
            return
        limits = sorted(entry.limits, key=lambda limit: (self._visits[limit], limit))
        if is_a_step:
            self._visits.update([*blocks, *limits])
        new = _Member(frozenset(self._places.sizes(entry.case).items()), len(blocks), entry.reached.work)
        most_work = self._most_work(entry)
        for feature in (*blocks[:_RAREST], *limits[:_RAREST]):
            pool = self._pools.setdefault(feature, {})
            if len(pool) < _POOL // 4 or (new.work < most_work and not entry.reached.is_spoilt):
                _join(pool, entry, new, most_work, is_limit=bool(feature[1]))

    def _weight(self, feature: Feature) -> float:
        """The less the walk has been in a pool, and the further its cases got, the more steps start from it."""
        members = self._pools[feature].values()
        depth = sum(member.depth for member in members) / len(members)
        return (depth / (self._visits[feature] + 4 * _POOL)) ** 2 * (_WEIGHT_OF_A_LIMIT if feature[1] else 1)

    def starts(self) -> Iterator[tuple[Entry, Feature]]:
        """Yields cases without end, each with its pool."""
        draw, features = self._draw, list(self._pools)
        weights = list(itertools.accumulate(map(self._weight, features)))
        while features:
            pool = self[feature := features[bisect.bisect(weights, weights[-1] * draw.integer(0, 9999) / 10_000)]]
            # A block that no step can reach again, such as one for another alignment, must not hold the walk.
            self._visits[feature] += 1
            yield min(draw.choice(pool), draw.choice(pool), key=rank), feature
