"""The search for one kernel: it keeps each case that does something new on the copy, and changes it further.

Its choices come from one seeded stream, and the sizes of its rounds from what it finds, so it is the same on any number
of cores.
"""

import enum
import heapq
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kernproof.build.tracing import EQUAL, GREATER, LESS, OUTCOMES
from kernproof.spec.call import ALIGNMENT_TRIALS
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case
from kernproof.tasks.guide.changes import Constants
from kernproof.tasks.guide.copy import Reached, is_thorough
from kernproof.tasks.guide.corpus import WORK_OF_A_RUN, Corpus, Entry, Feature, rank
from kernproof.tasks.guide.edits import Edit, Place, edited, value_at
from kernproof.tasks.guide.mutations import Mutator
from kernproof.tasks.guide.solver import Solver, secant
from kernproof.tasks.guide.walk import Walk

# Runs the cases, each with the most work that it may be.
RunCases = Callable[[Sequence[tuple[Case, int | None]]], Sequence[Reached | None]]

# Rounds are short while they get further into edited code, since each case then builds on the last.
ROUND, _SHORT_ROUND = 128, 10
# The most multiply-accumulates, or outputs, of a case that is made on purpose, and of one that is made at random.
_MOST_WORK, _MOST_RANDOM_WORK = 3_000_000, 150_000
# The real build runs all of the suite. Its larger cases run here only for code that nothing else has reached.
_MOST_SUITE_WORK = 30_000
# A case is left out if its sizes suggest more callbacks than this, since its reference could take minutes.
_MOST_CALLBACKS = 12_000_000
# How many cases one outcome of a comparison is solved from, and how many guesses of each kind are tried each time.
_ATTEMPTS, _GUESSES = 6, 10
# A case that is called at each alignment counts as so many more runs.
_RUNS_OF_TRIALS = 8
# A case that turns out too large has cost only its reference, which is so many times quicker.
_QUICKER_REFERENCE = 40
_RUNS_PER_LATER_ATTEMPT = 250
# With nothing left to solve, the search ends once so many rounds have found no new block or outcome.
_IDLE_ROUNDS = 3


class _Queue(enum.IntEnum):
    """Each kind of planned case has its own."""

    # Solves the changed conditions in front of code that has never run, or else any other that matters.
    CLIMBING = enum.auto()
    SOLVING = enum.auto()
    # These change a case that has reached a rare path, each by the method of Mutator that has a like name.
    NEIGHBOURS = enum.auto()
    CONSTANTS = enum.auto()
    EXTREMES = enum.auto()
    PAIRS = enum.auto()
    SCANS = enum.auto()
    PAST_16_BITS = enum.auto()
    # These go on from the corpus's corners and summits.
    CORNERS = enum.auto()
    SUMMITS = enum.auto()
    # Calls such a case at each alignment, and in place.
    TRIALS = enum.auto()
    # Solves the conditions of unchanged code.
    ELSEWHERE = enum.auto()
    WALKING = enum.auto()


# The order in which the queues give their cases.
_TURNS = (
    *(_Queue.CLIMBING, _Queue.CLIMBING, _Queue.NEIGHBOURS, _Queue.SOLVING, _Queue.NEIGHBOURS, _Queue.CONSTANTS),
    *(_Queue.SOLVING, _Queue.NEIGHBOURS, _Queue.EXTREMES, _Queue.PAIRS, _Queue.PAST_16_BITS, _Queue.CORNERS),
    *(_Queue.SUMMITS, _Queue.SUMMITS, _Queue.TRIALS, _Queue.SCANS, _Queue.SCANS),
)
# A queue of costly cases waits while it has had more than this share of what was spent.
_SHARES = {
    **dict.fromkeys((_Queue.CONSTANTS, _Queue.EXTREMES, _Queue.PAIRS, _Queue.PAST_16_BITS, _Queue.CORNERS), 0.12),
    _Queue.SUMMITS: 0.15,
    _Queue.TRIALS: 0.08,
}
# Or while all of them have, since many faults show only among many small cases.
_JOINT_SHARE, _SCANS_SHARE = 0.5, 0.15


class _Change(NamedTuple):
    queue: _Queue
    parent: Entry
    edit: Edit
    # The outcome of a comparison that it is made for.
    goal: Feature | None = None


class _Trial(NamedTuple):
    case: Case
    most_work: int | None = None
    # A case of the suite has none.
    change: _Change | None = None
    # How many callbacks it would make, if they grew with the product of its sizes.
    guess: int = 0


def _key(case: Case) -> tuple[str, bool]:
    return repr(case.params), is_thorough(case)


def _most_work(change: _Change) -> int:
    """A guess at a comparison is seldom right if its case is far larger than the operands."""
    if change.goal and (seen := change.parent.reached.comparisons.get(change.goal[0])):
        return min(max(_MOST_RANDOM_WORK, 64 * abs(seen[1]), 64 * abs(seen[2])), _MOST_WORK)
    return _MOST_RANDOM_WORK if change.queue in (_Queue.WALKING, _Queue.SCANS) else _MOST_WORK


def _some(trials: Iterable[_Trial], most: int) -> list[_Trial]:
    """Takes the first few. Large ones end a round early, so that it cannot go far past the budget."""
    taken, guess = [], 0
    for trial in itertools.islice(trials, max(most, 0)):
        taken.append(trial)
        if (guess := guess + trial.guess) > _MOST_CALLBACKS // 2:
            break
    return taken


class Search:
    def __init__(
        self, suite: Sequence[Case], corpus: Corpus, constants: Constants, seed: str, *, is_long: bool
    ) -> None:
        """`constants` are those in the code that matters. What a long search finds gets every trial."""
        self._is_long = is_long
        self._corpus, self._changed, self._constants = corpus, corpus.changed, constants.sizes
        draw = Draw(f"guide/{suite[0].kernel.name}/{seed}")
        self._mutator = Mutator(suite, draw, constants)
        self._solver = Solver(corpus.sites, self._mutator, draw, constants.sizes)
        self._walk = Walk(corpus, self._mutator, self._solver, draw, suite)
        # They are run from the last, which are drawn and so are the most varied.
        self._unrun = list(suite)
        self._tried = set(map(_key, suite))
        self._planned: defaultdict[_Queue, list[tuple[int, int, int, _Change]]] = defaultdict(list)
        self._order = itertools.count()
        self._attempts: Counter[Feature] = Counter()
        self._amended: Counter[frozenset[Place]] = Counter()
        self._solved: set[tuple[int, int, Entry, int]] = set()
        self._explored: set[tuple[_Queue, Entry]] = set()
        self._has_tried_constants = False
        self._spent: Counter[_Queue] = Counter()
        self._deepest: set[int] = set()
        self._large: list[Case] = []

    def _queue(self, site: int) -> _Queue:
        if self._corpus.is_in_the_way(site):
            return _Queue.CLIMBING
        is_wanted = site in self._changed if self._changed else self._corpus.guards_unreached_code(site)
        return _Queue.SOLVING if is_wanted else _Queue.ELSEWHERE

    def _plan(
        self, queue: _Queue, parent: Entry, edits: Iterable[Edit], goal: Feature | None = None, delay: int = 0
    ) -> None:
        """Within a queue, the deeper a parent is in rare code the better. Plans of one depth take turns.

        A plan is dropped once another case has met its `goal`.
        """
        depth = sum(map(self._corpus.is_rare, parent.reached.blocks))
        for turn, edit in enumerate(edits, delay):
            heapq.heappush(self._planned[queue], (-depth, turn, next(self._order), _Change(queue, parent, edit, goal)))

    def _once(self, queue: _Queue, parent: Entry, edits: Callable[[Case], Iterable[Edit]], delay: int = 0) -> None:
        if (queue, parent) not in self._explored:
            self._explored.add((queue, parent))
            self._plan(queue, parent, edits(parent.case), delay=delay)

    def _may_try(self, site: int, outcome: int) -> bool:
        """A condition in front of unreached code is tried again as the search goes on, from its closer cases."""
        more = self._spent.total() // _RUNS_PER_LATER_ATTEMPT if self._corpus.is_in_the_way(site) else 0
        return self._attempts[site, outcome] < _ATTEMPTS + more

    def _solve(self, entry: Entry, site: int, outcome: int) -> None:
        attempt = site, outcome, entry, len(self._solver.movers.get(site, ()))
        if not self._may_try(site, outcome) or attempt in self._solved:
            return
        self._solved.add(attempt)
        self._attempts[site, outcome] += 1
        self._once(queue := self._queue(site), entry, self._mutator.probes, _GUESSES // 2)
        goal = None if (site, -outcome) in self._corpus.best else (site, -outcome)
        resets = [self._mutator.resets(entry.case)] if queue == _Queue.CLIMBING else []
        for edits in (*self._solver.guesses(entry, site, outcome), *resets):
            legal = (edit for edit in edits if edited(entry.case, edit))
            self._plan(queue, entry, itertools.islice(legal, _GUESSES), goal, 2 * (outcome != EQUAL))

    def _learn_slopes(self, entry: Entry, parent: Entry, place: Place) -> None:
        """Sees which comparisons the one change has moved, and follows each to where its missing outcome lies."""
        values = value_at(parent.case.params, place), value_at(entry.case.params, place)
        if not (isinstance(values[0], int | float) and isinstance(values[1], int | float)):
            return
        for site, (_, left, right) in entry.reached.comparisons.items():
            before = parent.reached.comparisons.get(site)
            if before and (gaps := (before[1] - before[2], left - right))[0] != gaps[1]:
                self._solver.movers.setdefault(site, set()).add(place)
                for outcome in self._corpus.missing(site):
                    if self._attempts[site, -outcome] < self._attempts[site, outcome] * _GUESSES:
                        self._attempts[site, -outcome] += 1
                        edits = secant(place, (values[0], values[1]), gaps, outcome)
                        self._plan(self._queue(site), entry, edits, (site, -outcome))

    def _take(self, trial: _Trial, reached: Reached | None) -> None:
        if change := trial.change:
            work = reached.work if reached else trial.guess // _QUICKER_REFERENCE
            self._spent[change.queue] += 1 + work // WORK_OF_A_RUN
        elif trial.most_work and not reached:
            self._large.append(trial.case)
        if not reached:
            return
        entry = self._corpus.add(trial.case, reached, is_in_suite=change is None)
        self._deepest = max(self._deepest, reached.blocks.keys() & self._changed, key=len)
        self._walk.keep(entry)
        if change:
            self._walk.learn(entry, change.parent, change.edit)
            self._make_room(entry, change)
        if change and len(change.edit) == 1:
            self._learn_slopes(entry, change.parent, *change.edit)
            self._go_back_in(entry, change)

    def _go_back_in(self, entry: Entry, change: _Change) -> None:
        """Some conditions are met only by two changes at once, such as a large output with no padding."""
        _, parent, edit, goal = change
        if goal and goal[0] in self._changed - entry.reached.comparisons.keys():
            edits = ({**edit, **amend} for amend in self._solver.amends(entry, parent, edit))
            self._plan(self._queue(goal[0]), parent, edits, goal, _GUESSES)

    def _make_room(self, entry: Entry, change: _Change) -> None:
        """A solved case lies on its path's limits, so a wider filter, say, stays only with a wider image."""
        queue, parent, edit, _ = change
        places = frozenset(filter(self._mutator.is_of_shape, edit))
        is_exploring = self._changed and places and queue in (_Queue.CLIMBING, _Queue.NEIGHBOURS, _Queue.WALKING)
        if is_exploring and not self._walk.has_stayed(entry, parent):
            kind = places if len(places) == 1 else frozenset()
            self._amended[kind] += 1
            if self._amended[kind] <= _ATTEMPTS * (1 if kind else _GUESSES):
                edits = ({**edit, **amend} for amend in self._solver.amends(entry, parent, edit))
                self._plan(_Queue.SOLVING, parent, itertools.islice(edits, _GUESSES // 2))

    def _go_on_inside(self, entry: Entry) -> None:
        """The faults of a rare path are in its tails, at its constants, and in its largest sums."""
        if entry.reached.work > WORK_OF_A_RUN:
            self._plan(_Queue.CLIMBING, entry, self._mutator.smaller(entry.case))
        self._once(_Queue.NEIGHBOURS, entry, self._mutator.neighbours)
        self._once(_Queue.EXTREMES, entry, self._mutator.extremes)
        if self._is_long:
            self._once(_Queue.TRIALS, entry, lambda _: [{}])
        if self._changed:
            self._once(_Queue.PAIRS, entry, lambda case: [*self._mutator.stretches(case), *self._mutator.pairs(case)])
            self._once(_Queue.SCANS, entry, self._mutator.scans)
            self._once(_Queue.PAST_16_BITS, entry, self._mutator.past_16_bits)
        # A condition may have been computed earlier, so each one is turned, whatever other cases made of it.
        for site, (outcomes, _, _) in entry.reached.comparisons.items():
            if site in self._changed and self._corpus.sites[site].kind == "constant" and not outcomes & EQUAL:
                self._solve(entry, site, EQUAL)

    def _to_other_limits(self, entry: Entry) -> Iterator[Edit]:
        """Each puts one more of the changed conditions on its limit."""
        for site, (outcomes, _, _) in entry.reached.comparisons.items():
            if site in self._changed and outcomes in (LESS, GREATER) and self._corpus.sites[site].kind == "constant":
                for outcome in (EQUAL, outcomes):
                    ways = itertools.chain(*self._solver.guesses(entry, site, outcome))
                    yield from itertools.islice((edit for edit in ways if edited(entry.case, edit)), 2)

    def _climb_on(self, summit: Entry) -> None:
        if (_Queue.SUMMITS, summit) not in self._explored:
            self._explored.add((_Queue.SUMMITS, summit))
            case, mutator = summit.case, self._mutator
            smaller = mutator.smaller(case) if summit.reached.work > WORK_OF_A_RUN else ()
            for edits in (smaller, mutator.worst_data(), mutator.doublings(case), self._to_other_limits(summit)):
                self._plan(_Queue.SUMMITS, summit, edits)

    def _try_constants(self, entry: Entry) -> None:
        if (_Queue.CONSTANTS, entry) not in self._explored:
            self._explored.add((_Queue.CONSTANTS, entry))
            for constant in self._constants:
                self._plan(_Queue.CONSTANTS, entry, self._mutator.at_constant(entry.case, constant))

    def _plan_next(self) -> None:
        corpus = self._corpus
        is_time_for_constants = not (self._changed or self._unrun or self._has_tried_constants)
        fresh = list(corpus.best) if is_time_for_constants else corpus.fresh
        for entry in corpus.holders(feature for feature in fresh if not feature[1] and corpus.is_rare(feature[0]))[:3]:
            self._go_on_inside(entry)
            self._try_constants(entry)
        while corpus.corners:
            entry = corpus.corners.pop()
            for edits in (self._mutator.worst_data(), self._to_other_limits(entry)):
                self._plan(_Queue.CORNERS, entry, edits, delay=entry.reached.work // WORK_OF_A_RUN)
            self._once(_Queue.TRIALS, entry, lambda _: [{}])
        for entry in dict.fromkeys(corpus.summits.values()):
            self._climb_on(entry)
        if is_time_for_constants:
            self._has_tried_constants = True
            for entry in corpus.holders((site, 0) for site in sorted(corpus.hits))[:3]:
                self._try_constants(entry)
                self._once(_Queue.EXTREMES, entry, self._mutator.extremes)
        has_time_for_others = not (self._unrun or (self._changed and any(self._planned.values())))
        for site, (_, closest) in corpus.closest.items():
            missing = [outcome for outcome in corpus.missing(site) if self._may_try(site, outcome)]
            if missing and (site in self._changed or (has_time_for_others and corpus.guards_unreached_code(site))):
                # The cheapest case that gets here is the easiest to read, and the closest has the least to go.
                cheapest = min((corpus.best[site, -o] for o in OUTCOMES if (site, -o) in corpus.best), key=rank)
                for outcome in missing:
                    self._solve(closest if self._attempts[site, outcome] % 2 else cheapest, site, outcome)

    def _trials(self, changes: Iterable[_Change]) -> Iterator[_Trial]:
        for change in changes:
            parent = change.parent
            case = edited(parent.case, change.edit)
            needs_trials = self._corpus.needs_trials(parent) and self._has_room(_Queue.TRIALS)
            if case and (needs_trials or change.queue == _Queue.TRIALS):
                case = replace(case, trials=ALIGNMENT_TRIALS)
                self._spent[_Queue.TRIALS] += _RUNS_OF_TRIALS
            if case and (key := _key(case)) not in self._tried:
                self._tried.add(key)
                new, old = (math.prod(self._mutator.sizes(item).values()) for item in (case, parent.case))
                guess = parent.reached.work * new // old
                # A large case that leaves the path would spend the budget in code that nobody has edited.
                is_wasted = (
                    (guess > 2 * WORK_OF_A_RUN or change.queue == _Queue.SCANS)
                    and not change.goal
                    and self._walk.would_leave(parent.case, change.edit)
                )
                # The copy refuses one that is too large only after its reference, which can take a second.
                growth = self._mutator.volume(case) / self._mutator.volume(parent.case)
                is_too_large = guess > _MOST_CALLBACKS or parent.reached.size * growth > 2 * _most_work(change)
                if not (is_too_large or is_wasted):
                    yield _Trial(case, _most_work(change), change, guess)

    def _is_overtaken(self, change: _Change) -> bool:
        """Whether another case has met its goal, or has got much further along its parent's way."""
        if change.goal:
            return change.goal in self._corpus.best
        if change.queue == _Queue.SUMMITS and change.parent not in self._corpus.summits.values():
            return True
        if change.queue not in (_Queue.SUMMITS, _Queue.CORNERS) and self._corpus.has_cheaper_ways(change.parent):
            return True
        blocks = change.parent.reached.blocks.keys() & self._changed
        return blocks <= self._deepest and 2 * len(blocks) < len(self._deepest)

    def _has_room(self, queue: _Queue) -> bool:
        spent, total = self._spent, self._spent.total()
        is_within_all = sum(spent[other] for other in _SHARES) <= _JOINT_SHARE * total
        if queue == _Queue.SCANS:
            return spent[queue] <= _SCANS_SHARE * total
        return queue not in _SHARES or (is_within_all and spent[queue] <= _SHARES[queue] * total)

    def _due(self, *turns: _Queue) -> Iterator[_Change]:
        queues = [self._planned[queue] for queue in turns if self._has_room(queue)]
        while any(queues):
            changes = (heapq.heappop(queue)[-1] for queue in queues if queue)
            yield from itertools.filterfalse(self._is_overtaken, changes)

    def _next_round(self, size: int, budget: int) -> list[_Trial]:
        room = min(size, max(budget, 0))
        # A chain of conditions takes a round for each, and nothing else is tried while one is being climbed.
        if size < ROUND and (urgent := _some(self._trials(self._due(_Queue.CLIMBING)), room)):
            return urgent
        trials: list[_Trial] = []
        if self._changed or not self._unrun:
            planned = itertools.chain(self._due(*_TURNS), self._due(_Queue.ELSEWHERE))
            trials += _some(self._trials(planned), room * 3 // 5)
            steps = (_Change(_Queue.WALKING, *step) for step in itertools.islice(self._walk.steps(), 10 * room))
            walked = (room * 4 // 5 if self._unrun else room) - len(trials)
            trials += _some(self._trials(steps), walked)
        count = max(size - len(trials), 1) if self._changed and room else len(self._unrun)
        self._unrun, taken = self._unrun[:-count], self._unrun[-count:]
        trials += (_Trial(case, _MOST_SUITE_WORK) for case in taken)
        if not trials and self._corpus.may_need_large_cases():
            trials, self._large = list(map(_Trial, self._large)), []
        return trials

    def run(self, run_cases: RunCases, budget: int, fails: Callable[[Case], bool] | None = None) -> Entry | None:
        """Runs all of the suite's cases, and then others until they have used up the `budget` of runs.

        It ends early once the real build `fails` a case that went wrong on the copy, and returns that case.
        """
        corpus, asked = self._corpus, Counter[tuple[str, ...]]()
        idle, size, end = 0, _SHORT_ROUND if self._changed else ROUND, budget
        while trials := self._next_round(size, end - self._spent.total()):
            answers, known = run_cases([(trial.case, trial.most_work) for trial in trials]), len(corpus.suspects)
            for trial, reached in zip(trials, answers, strict=True):
                self._take(trial, reached)
            corpus.has_run_the_suite = not self._unrun
            if fails and (suspect := min(corpus.suspects[known:], key=rank, default=None)):
                asked[suspect.reached.suspicions] += 1
                if asked[suspect.reached.suspicions] <= _ATTEMPTS and fails(suspect.case):
                    return suspect
            is_further = any(site in self._changed and not kind for site, kind in corpus.fresh)
            if is_further:
                # Edited code that is reached late still gets a share of the budget, or it would pass for tested.
                end = min(max(end, self._spent.total() + budget // 4), 2 * budget)
            size = _SHORT_ROUND if is_further else min(2 * size, ROUND)
            idle = 0 if any(self._planned.values()) or any(kind <= 0 for _, kind in corpus.fresh) else idle + 1
            if idle >= _IDLE_ROUNDS and not (self._unrun or self._changed):
                end = 0
            if self._spent.total() < end:
                self._plan_next()
            corpus.fresh.clear()
        return None
