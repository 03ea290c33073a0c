"""The search for one kernel: it keeps each case that does something new on the copy, and changes it further.

Its choices come from one seeded stream, and the sizes of its rounds from what it finds, so it is the same on any number
of cores.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kernproof.build.tracing import EQUAL, GREATER, LESS, OUTCOMES
from kernproof.spec.call import ALIGNMENT_TRIALS, FEW_TRIALS
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case
from kernproof.tasks.guide.agenda import TURNS, Agenda, Change, Queue
from kernproof.tasks.guide.changes import Constants
from kernproof.tasks.guide.copy import Reached, is_thorough
from kernproof.tasks.guide.corpus import WORK_OF_A_RUN, Corpus, Entry, Feature, rank
from kernproof.tasks.guide.edits import Edit, Place, edited, value_at
from kernproof.tasks.guide.mutations import Mutator
from kernproof.tasks.guide.places import Places
from kernproof.tasks.guide.solver import Solver
from kernproof.tasks.guide.values import Values
from kernproof.tasks.guide.walk import Walk

# Runs the cases, each with the most work that it may be.
RunCases = Callable[[Sequence[tuple[Case, int | None]]], Sequence[Reached | None]]

# Rounds are short while they get further into edited code, since each case then builds on the last.
_ROUND, _SHORT_ROUND = 128, 10
# The most multiply-accumulates, or outputs, of a case that is made on purpose, and of one that is made at random.
_MOST_WORK, _MOST_RANDOM_WORK = 3_000_000, 150_000
# The real build runs all of the suite. Its larger cases run here only for code that nothing else has reached.
_MOST_SUITE_WORK = 30_000
# A case is left out if its sizes suggest more callbacks than this, since its reference could take minutes.
_MOST_CALLBACKS = 12_000_000
# How many cases one outcome of a comparison is solved from, and how many guesses of each kind are tried each time.
_ATTEMPTS, _GUESSES = 6, 10
# A case counts as one more run for so many of its trials.
_TRIALS_OF_A_RUN = 2
# This share of a walk's steps in edited code get a few trials, for a fault that needs both special data and a caller.
_TRIED_STEPS = 0.12
# A case that turns out too large has cost only its reference, which is so many times quicker.
_QUICKER_REFERENCE = 40
_RUNS_PER_LATER_ATTEMPT = 250
# With nothing left to solve, the search ends once so many rounds have found no new block or outcome.
_IDLE_ROUNDS = 3


class _Trial(NamedTuple):
    case: Case
    most_work: int | None = None
    # A case of the suite has none.
    change: Change | None = None
    # How many callbacks it would make, if they grew with its sizes.
    guess: int = 0


def _key(case: Case) -> tuple[str, bool]:
    return repr(case.params), is_thorough(case)


def _most_work(change: Change) -> int:
    """A guess at a comparison is seldom right if its case is far larger than the operands."""
    if change.goal and (seen := change.parent.reached.comparisons.get(change.goal[0])):
        return min(max(_MOST_RANDOM_WORK, 64 * abs(seen[1]), 64 * abs(seen[2])), _MOST_WORK)
    return _MOST_RANDOM_WORK if change.queue == Queue.WALKING else _MOST_WORK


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
        self._draw = draw = Draw(f"guide/{suite[0].kernel.name}/{seed}")
        self._places = places = Places(suite[0].kernel)
        self._values = values = Values(places, suite, draw, constants)
        self._mutator = Mutator(places, values, draw, constants.sizes)
        self._solver = Solver(corpus.sites, places, values, draw, constants.sizes)
        self._walk = Walk(corpus, places, values, self._mutator, self._solver, draw, suite)
        # They are run from the last, which are drawn and so are the most varied.
        self._unrun = list(suite)
        self._tried = set(map(_key, suite))
        self._agenda = Agenda(corpus)
        self._attempts: Counter[Feature] = Counter()
        self._amended: Counter[frozenset[Place]] = Counter()
        self._solved: set[tuple[int, int, Entry, int]] = set()
        self._has_tried_constants = False
        self._large: list[Case] = []

    def _queue(self, site: int) -> Queue:
        if self._corpus.is_in_the_way(site):
            return Queue.CLIMBING
        is_wanted = site in self._changed if self._changed else self._corpus.guards_unreached_code(site)
        return Queue.SOLVING if is_wanted else Queue.ELSEWHERE

    def _may_try(self, site: int, outcome: int) -> bool:
        """A condition in front of unreached code is tried again as the search goes on, from its closer cases."""
        more = self._agenda.spent.total() // _RUNS_PER_LATER_ATTEMPT if self._corpus.is_in_the_way(site) else 0
        return self._attempts[site, outcome] < _ATTEMPTS + more

    def _solve(self, entry: Entry, site: int, outcome: int) -> None:
        attempt = site, outcome, entry, len(self._solver.movers.get(site, ()))
        if not self._may_try(site, outcome) or attempt in self._solved:
            return
        self._solved.add(attempt)
        self._attempts[site, outcome] += 1
        self._agenda.once(queue := self._queue(site), entry, self._mutator.probes, _GUESSES // 2)
        goal = None if (site, -outcome) in self._corpus.best else (site, -outcome)
        resets = [self._mutator.resets(entry.case)] if queue == Queue.CLIMBING else []
        for edits in (*self._solver.guesses(entry, site, outcome), *resets):
            legal = (edit for edit in edits if edited(entry.case, edit))
            self._agenda.plan(queue, entry, itertools.islice(legal, _GUESSES), goal, 2 * (outcome != EQUAL))

    def _learn_slopes(self, entry: Entry, parent: Entry, place: Place) -> None:
        """Sees which comparisons the one change has moved, and follows each to where its missing outcome lies."""
        values = value_at(parent.case.params, place), value_at(entry.case.params, place)
        if not (isinstance(values[0], int | float) and isinstance(values[1], int | float)) or values[0] == values[1]:
            return
        for site, (_, left, right) in entry.reached.comparisons.items():
            before = parent.reached.comparisons.get(site)
            if before and (rise := left - right - (before[1] - before[2])):
                self._solver.learn(site, place, rise / (values[1] - values[0]))
                for outcome in self._corpus.missing(site):
                    if self._attempts[site, -outcome] < self._attempts[site, outcome] * _GUESSES:
                        self._attempts[site, -outcome] += 1
                        edits = self._solver.along_slopes(entry, site, outcome, place)
                        self._agenda.plan(self._queue(site), entry, edits, (site, -outcome))

    def _take(self, trial: _Trial, reached: Reached | None) -> None:
        if change := trial.change:
            work = reached.work if reached else trial.guess // _QUICKER_REFERENCE
            self._agenda.spent[change.queue] += 1 + work // WORK_OF_A_RUN
        elif trial.most_work and not reached:
            self._large.append(trial.case)
        if not reached:
            return
        entry = self._corpus.add(trial.case, reached, is_in_suite=change is None)
        self._walk.pools.add(entry, is_a_step=bool(change and change.queue == Queue.WALKING))
        if change:
            self._walk.learn(entry, change.parent, change.edit)
            self._make_room(entry, change)
            self._corpus.compare_counts(entry, change.parent)
        if change and len(change.edit) == 1:
            self._learn_slopes(entry, change.parent, *change.edit)
            self._go_back_in(entry, change)

    def _go_back_in(self, entry: Entry, change: Change) -> None:
        """Some conditions are met only by two changes at once, such as a large output with no padding."""
        _, parent, edit, goal = change
        if goal and goal[0] in self._changed - entry.reached.comparisons.keys():
            edits = ({**edit, **amend} for amend in self._solver.amends(entry, parent, edit))
            self._agenda.plan(self._queue(goal[0]), parent, edits, goal, _GUESSES)

    def _make_room(self, entry: Entry, change: Change) -> None:
        """A solved case lies on its path's limits, so a wider filter, say, stays only with a wider image."""
        queue, parent, edit, _ = change
        places = frozenset(filter(self._places.is_of_shape, edit))
        is_exploring = self._changed and places and queue in (Queue.CLIMBING, Queue.NEIGHBOURS, Queue.WALKING)
        if is_exploring and not self._walk.has_stayed(entry, parent):
            kind = places if len(places) == 1 else frozenset()
            self._amended[kind] += 1
            if self._amended[kind] <= _ATTEMPTS * (1 if kind else _GUESSES):
                edits = ({**edit, **amend} for amend in self._solver.amends(entry, parent, edit))
                self._agenda.plan(Queue.SOLVING, parent, itertools.islice(edits, _GUESSES // 2))

    def _go_on_inside(self, entry: Entry) -> None:
        """The faults of a rare path are in its tails, at its constants, and in its largest sums."""
        if entry.reached.work > WORK_OF_A_RUN:
            self._agenda.plan(Queue.CLIMBING, entry, self._mutator.smaller(entry.case))
        self._agenda.once(Queue.NEIGHBOURS, entry, self._mutator.neighbours)
        self._agenda.once(Queue.EXTREMES, entry, self._mutator.extremes)
        if self._is_long:
            self._agenda.once(Queue.TRIALS, entry, lambda _: [{}])
        if self._changed:
            self._agenda.once(Queue.PAIRS, entry, self._mutator.pairs)
            self._agenda.once(Queue.PAST_16_BITS, entry, self._mutator.past_16_bits)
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
        if self._agenda.is_new(Queue.SUMMITS, summit):
            case, mutator = summit.case, self._mutator
            smaller = mutator.smaller(case) if summit.reached.work > WORK_OF_A_RUN else ()
            for edits in (smaller, self._values.worst_data, mutator.doublings(case), self._to_other_limits(summit)):
                self._agenda.plan(Queue.SUMMITS, summit, edits)
            self._agenda.plan(Queue.SUMMITS, summit, self._values.each_variant(), delay=_GUESSES // 2)

    def _fill_up(self, entry: Entry) -> None:
        """A list that the data fills overflows where the data is both long and of the worst form."""
        if self._agenda.is_new(Queue.FILLING, entry):
            for edits in (self._mutator.doublings(entry.case), self._values.each_form()):
                self._agenda.plan(Queue.FILLING, entry, edits)

    def _try_constants(self, entry: Entry) -> None:
        if self._agenda.is_new(Queue.CONSTANTS, entry):
            for constant in self._constants:
                self._agenda.plan(Queue.CONSTANTS, entry, self._mutator.at_constant(entry.case, constant))

    def _go_large_again(self) -> None:
        """The first case on a path may be one that cannot grow in the way that matters."""
        mutator = self._mutator
        ways = {Queue.EXTREMES: mutator.extremes, Queue.PAIRS: mutator.pairs, Queue.PAST_16_BITS: mutator.past_16_bits}
        for queue, way in ways.items():
            if self._agenda.is_starved(queue) and (start := next(self._walk.pools.starts(), None)):
                self._agenda.plan(queue, start[0], (edit for edit in way(start[0].case) if self._draw.chance(0.5)))

    def _plan_next(self) -> None:
        corpus = self._corpus
        is_time_for_constants = not (self._changed or self._unrun or self._has_tried_constants)
        fresh = list(corpus.best) if is_time_for_constants else corpus.fresh
        for entry in corpus.holders(feature for feature in fresh if not feature[1] and corpus.is_rare(feature[0]))[:3]:
            self._go_on_inside(entry)
            self._try_constants(entry)
        while corpus.corners:
            entry = corpus.corners.pop()
            for edits in (self._values.worst_data, self._to_other_limits(entry)):
                self._agenda.plan(Queue.CORNERS, entry, edits, delay=entry.reached.work // WORK_OF_A_RUN)
            self._agenda.once(Queue.TRIALS, entry, lambda _: [{}])
        for entry in dict.fromkeys(corpus.summits.values()):
            self._climb_on(entry)
        for entry in corpus.densest():
            self._fill_up(entry)
        if self._changed:
            self._go_large_again()
        if is_time_for_constants:
            self._has_tried_constants = True
            for entry in corpus.holders((site, 0) for site in sorted(corpus.hits))[:3]:
                self._try_constants(entry)
                self._agenda.once(Queue.EXTREMES, entry, self._mutator.extremes)
        has_time_for_others = not (self._unrun or (self._changed and not self._agenda.is_empty))
        for site, (_, closest) in corpus.closest.items():
            missing = [outcome for outcome in corpus.missing(site) if self._may_try(site, outcome)]
            if missing and (site in self._changed or (has_time_for_others and corpus.guards_unreached_code(site))):
                # The cheapest case that gets here is the easiest to read, and the closest has the least to go.
                cheapest = min((corpus.best[site, -o] for o in OUTCOMES if (site, -o) in corpus.best), key=rank)
                for outcome in missing:
                    self._solve(closest if self._attempts[site, outcome] % 2 else cheapest, site, outcome)

    def _trials(self, changes: Iterable[Change]) -> Iterator[_Trial]:
        for change in changes:
            parent = change.parent
            case = edited(parent.case, change.edit)
            needs_trials = self._corpus.needs_trials(parent) and self._agenda.has_room(Queue.TRIALS)
            if case and (needs_trials or change.queue == Queue.TRIALS):
                case = replace(case, trials=ALIGNMENT_TRIALS)
            elif case and self._changed and change.queue == Queue.WALKING and self._draw.chance(_TRIED_STEPS):
                case = replace(case, trials=FEW_TRIALS)
            if case and (key := _key(case)) not in self._tried:
                self._tried.add(key)
                growth = self._places.growth(parent.case, case)
                guess = int(parent.reached.work * growth)
                # A large case that leaves the path would spend the budget in code that nobody has edited.
                is_wasted = (
                    guess > 2 * WORK_OF_A_RUN and not change.goal and self._walk.would_leave(parent.case, change.edit)
                )
                # The copy refuses one that is too large only after its reference, which can take a second.
                is_too_large = guess > _MOST_CALLBACKS or parent.reached.size * growth > 4 * _most_work(change)
                is_too_costly = change.queue == Queue.WALKING and not self._walk.pools.affords(parent, guess)
                if not (is_too_large or is_wasted or is_too_costly):
                    payer = Queue.TRIALS if case.trials > FEW_TRIALS else change.queue
                    self._agenda.spent[payer] += case.trials // _TRIALS_OF_A_RUN
                    yield _Trial(case, _most_work(change), change, guess)

    def _next_round(self, size: int, budget: int) -> list[_Trial]:
        room = min(size, max(budget, 0))
        # A chain of conditions takes a round for each, and nothing else is tried while one is being climbed.
        if size < _ROUND and (urgent := _some(self._trials(self._agenda.due(Queue.CLIMBING)), room)):
            return urgent
        trials: list[_Trial] = []
        if self._changed or not self._unrun:
            planned = itertools.chain(self._agenda.due(*TURNS), self._agenda.due(Queue.ELSEWHERE))
            trials += _some(self._trials(planned), room * 3 // 5)
            steps = (Change(Queue.WALKING, *step) for step in itertools.islice(self._walk.steps(), 10 * room))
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
        idle, size, end = 0, _SHORT_ROUND if self._changed else _ROUND, budget
        while trials := self._next_round(size, end - self._agenda.spent.total()):
            answers, known = run_cases([(trial.case, trial.most_work) for trial in trials]), len(corpus.suspects)
            for trial, reached in zip(trials, answers, strict=True):
                self._take(trial, reached)
            corpus.has_run_the_suite = not self._unrun
            if fails and (suspect := min(corpus.suspects[known:], key=rank, default=None)):
                asked[suspect.reached.suspicions] += 1
                if asked[suspect.reached.suspicions] <= _ATTEMPTS and fails(suspect.case):
                    return suspect
            latest = (entry for entry in corpus.excused() if entry.number > corpus.runs - len(trials))
            if fails and (excused := next(latest, None)) and fails(excused.case):
                return excused
            is_further = any(site in self._changed and not kind for site, kind in corpus.fresh)
            if is_further:
                # Edited code that is reached late still gets a share of the budget, or it would pass for tested.
                end = min(max(end, self._agenda.spent.total() + budget // 4), 2 * budget)
            size = _SHORT_ROUND if is_further else min(2 * size, _ROUND)
            idle = 0 if not self._agenda.is_empty or any(kind <= 0 for _, kind in corpus.fresh) else idle + 1
            if idle >= _IDLE_ROUNDS and not (self._unrun or self._changed):
                end = 0
            if self._agenda.spent.total() < end:
                self._plan_next()
            corpus.fresh.clear()
        return None
