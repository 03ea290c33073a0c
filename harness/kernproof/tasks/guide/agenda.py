"""The changes that a search has planned, and which of them are due. Each kind has a queue and a share of the budget."""

import enum
import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kernproof.spec.operator import Case
from kernproof.tasks.guide.corpus import Corpus, Entry, Feature
from kernproof.tasks.guide.edits import Edit


class Queue(enum.IntEnum):
    """Each kind of planned case has its own."""

    # Solves the changed conditions in front of code that has never run, or else any other that matters.
    CLIMBING = enum.auto()
    SOLVING = enum.auto()
    # These change a case that has reached a rare path, each by the method of Mutator that has a like name.
    NEIGHBOURS = enum.auto()
    CONSTANTS = enum.auto()
    EXTREMES = enum.auto()
    PAIRS = enum.auto()
    PAST_16_BITS = enum.auto()
    # These go on from the corpus's corners and summits.
    CORNERS = enum.auto()
    SUMMITS = enum.auto()
    # Goes on from the cases whose data makes a block run most often.
    FILLING = enum.auto()
    # Calls such a case at each alignment, and in place.
    TRIALS = enum.auto()
    # Solves the conditions of unchanged code.
    ELSEWHERE = enum.auto()
    WALKING = enum.auto()


# The order in which the queues give their cases.
TURNS = (
    *(Queue.CLIMBING, Queue.CLIMBING, Queue.NEIGHBOURS, Queue.SOLVING, Queue.NEIGHBOURS, Queue.CONSTANTS),
    *(Queue.SOLVING, Queue.NEIGHBOURS, Queue.EXTREMES, Queue.PAIRS, Queue.PAST_16_BITS, Queue.CORNERS),
    *(Queue.SUMMITS, Queue.SUMMITS, Queue.FILLING, Queue.TRIALS),
)
# A queue of costly cases waits while it has had more than this share of what was spent.
_SHARES = {
    **dict.fromkeys((Queue.CONSTANTS, Queue.EXTREMES, Queue.PAIRS, Queue.PAST_16_BITS, Queue.CORNERS), 0.12),
    Queue.SUMMITS: 0.15,
    Queue.FILLING: 0.05,
    Queue.TRIALS: 0.08,
}
# Or while all of them have, since many faults show only among many small cases.
_JOINT_SHARE = 0.5
# One that has run dry is filled again while it has had less than this.
_LEAST_SHARE = 0.05


class Change(NamedTuple):
    queue: Queue
    parent: Entry
    edit: Edit
    # The outcome of a comparison that it is made for.
    goal: Feature | None = None


class Agenda:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._planned: defaultdict[Queue, list[tuple[int, int, int, Change]]] = defaultdict(list)
        self._order = itertools.count()
        self._explored: set[tuple[Queue, Entry]] = set()
        self.spent: Counter[Queue] = Counter()

    @property
    def is_empty(self) -> bool:
        return not any(self._planned.values())

    def plan(
        self, queue: Queue, parent: Entry, edits: Iterable[Edit], goal: Feature | None = None, delay: int = 0
    ) -> None:
        """Within a queue, the deeper a parent is in rare code the better. Plans of one depth take turns.

        A plan is dropped once another case has met its `goal`.
        """
        depth = sum(map(self._corpus.is_rare, parent.reached.blocks))
        for turn, edit in enumerate(edits, delay):
            heapq.heappush(self._planned[queue], (-depth, turn, next(self._order), Change(queue, parent, edit, goal)))

    def is_new(self, queue: Queue, parent: Entry) -> bool:
        """True the first time that it is asked of this pair."""
        is_new = (queue, parent) not in self._explored
        self._explored.add((queue, parent))
        return is_new

    def once(self, queue: Queue, parent: Entry, edits: Callable[[Case], Iterable[Edit]], delay: int = 0) -> None:
        if self.is_new(queue, parent):
            self.plan(queue, parent, edits(parent.case), delay=delay)

    def _is_overtaken(self, change: Change) -> bool:
        """Whether another case has met its goal, or has got much further along its parent's way."""
        if change.goal:
            return change.goal in self._corpus.best
        if change.queue == Queue.SUMMITS and change.parent not in self._corpus.summits.values():
            return True
        if change.queue == Queue.FILLING:
            return change.parent not in self._corpus.densest()
        if change.queue not in (Queue.SUMMITS, Queue.CORNERS) and self._corpus.has_cheaper_ways(change.parent):
            return True
        blocks = change.parent.reached.blocks.keys() & self._corpus.changed
        return blocks <= self._corpus.deepest and 2 * len(blocks) < len(self._corpus.deepest)

    def has_room(self, queue: Queue) -> bool:
        spent, total = self.spent, self.spent.total()
        is_within_all = sum(spent[other] for other in _SHARES) <= _JOINT_SHARE * total
        return queue not in _SHARES or (is_within_all and spent[queue] <= _SHARES[queue] * total)

    def is_starved(self, queue: Queue) -> bool:
        return not self._planned[queue] and self.spent[queue] < _LEAST_SHARE * self.spent.total()

    def due(self, *turns: Queue) -> Iterator[Change]:
        queues = [self._planned[queue] for queue in turns if self.has_room(queue)]
        while any(queues):
            changes = (heapq.heappop(queue)[-1] for queue in queues if queue)
            yield from itertools.filterfalse(self._is_overtaken, changes)
