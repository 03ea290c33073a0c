"""Decides how far each kernel of a run is searched, in its own code and in the baseline's."""

import functools
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from kernproof.build.libraries.selection import needs_cmsis_nn
from kernproof.build.sites import Line
from kernproof.engine.executor import Executor
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.results.result import FOUND_CASE
from kernproof.results.unchecked import NotChecked
from kernproof.spec.call import SHARED_TRIAL
from kernproof.spec.generate import stretched_cases
from kernproof.spec.operator import Case, Kernel
from kernproof.tasks.guide.searches import SHORT_BUDGET, Group, Searches, Task

# One search for each new line gets this many runs, until there are more of those searches than the second number.
_FULL_BUDGET, _MOST_FULL_SEARCHES = 12_000, 4
# The other searches of code that is not as in the baseline share this many runs, but each gets some.
_SHARED_BUDGET, _LEAST_LONG_BUDGET = 6000, 400
# Past so many runs of one search, fuzzing does better with its quicker random cases.
_FUZZING_BUDGET = 30_000
# Of edited code, one case is single-stepped for so many of the shared runs, since it costs as much as a hundred.
_RUNS_PER_STEPPED_CASE = 350


class _BaselineSearches(Searches):
    """The cases that needed a line which an edit took away can be found only in the baseline."""

    def __init__(self, executor: Executor) -> None:
        plan = executor.plan
        assert plan.baseline
        setups = tuple(filter(None, map(plan.baseline_of, plan.setups)))
        super().__init__(executor, replace(plan, libraries=plan.baseline, setups=setups), plan.libraries)

    def _budget(self, task: Task) -> int:
        return _LEAST_LONG_BUDGET

    def _is_wanted(self, task: Task) -> bool:
        return any(at in self.changed.get(name, ()) for name, at in self._aim(task).lines)


class Guide(Searches):
    def __init__(self, executor: Executor, *, fuzzed_runs: Callable[[int], int] | None = None) -> None:
        """For fuzzing, `fuzzed_runs` gives the budget of each search, from the number of searches."""
        super().__init__(executor, executor.plan, executor.plan.baseline)
        self._fuzzed_runs = fuzzed_runs
        # Those that pytest was told to leave out.
        self.deselected: set[Task] = set()

    @property
    def selected(self) -> list[Task]:
        return [task for task in self.tasks(self.plan.kernels) if task not in self.deselected]

    def is_unedited(self, group: Group, kernel: Kernel) -> bool:
        """Whether the kernel's machine code is the baseline's, or it is one of kernproof's own."""
        if isinstance(kernel.library, str) and not needs_cmsis_nn(kernel):
            return True
        pairs = ((setup, self.plan.baseline_of(setup)) for setup in self._setups(group))
        return isinstance(kernel.library, str) and all(old and new.has_same_code(old, kernel) for new, old in pairs)

    @functools.cached_property
    def _edited(self) -> set[Task]:
        return {task for task in self.tasks(self.plan.kernels) if not self.is_unedited(*task)}

    @functools.cached_property
    def _leading(self) -> set[Task]:
        """Between them these have each new line. Many short searches of a line find less than one long one.

        Small kernels come first, having the fewest other ways to go, on the path that is the quickest to emulate.
        """
        aims = {}
        for task in filter(self._edited.__contains__, self.tasks(self.plan.kernels)):
            # The search itself will say that its copy cannot be built.
            with suppress(KernproofError):
                aims[task] = self._aim(task)
        leading, covered = set(), set[Line]()
        for task in sorted(aims, key=lambda task: (task[0].path != "dsp", len(task[0].copy.sites(task[1])))):
            if not aims[task].lines <= covered:
                leading.add(task)
                covered |= aims[task].lines
        return leading

    def _setups(self, group: Group) -> list[Setup]:
        return [self.plan.setups[position] for position in group.positions]

    def _budget(self, task: Task) -> int:
        if not self.plan.settings.guide:
            return 0
        if self._fuzzed_runs:
            return min(self._fuzzed_runs(len(self.tasks(self.plan.kernels))), _FUZZING_BUDGET)
        if task not in self._edited:
            return SHORT_BUDGET
        if task in self._leading:
            return max(_LEAST_LONG_BUDGET, min(_FULL_BUDGET, _FULL_BUDGET * _MOST_FULL_SEARCHES // len(self._leading)))
        return max(_LEAST_LONG_BUDGET, _SHARED_BUDGET // len(self._edited))

    def _stepped_cases(self, task: Task) -> int:
        """A whole library with no baseline gets none, since nothing says which of its code is new."""
        if task not in self._edited or not self.plan.settings.guide:
            return 0
        is_new = bool(self.changed) or not isinstance(task[1].library, str)
        return max(2 * is_new, _SHARED_BUDGET // len(self._edited) // _RUNS_PER_STEPPED_CASE)

    def _judges(self, task: Task) -> list[tuple[Setup, Setup | None]]:
        """Fuzzing wants every failure, and a board is too slow to be asked in the middle of a search."""
        setups = self._setups(task[0])
        if self._budget(task) <= _LEAST_LONG_BUDGET or self._fuzzed_runs or any(s.runner.is_board for s in setups):
            return []
        baselines = self._executor.known_defects.baselines
        return [(setup, baselines[setup] if setup.builder.unedited else None) for setup in setups]

    @functools.cached_property
    def _earlier(self) -> Searches | None:
        has_baseline = self.plan.settings.guide and all(setup.builder.unedited for setup in self.plan.setups)
        return earlier if has_baseline and (earlier := _BaselineSearches(self._executor)).changed else None

    def _earlier_tasks(self, task: Task) -> list[Task]:
        """The same kernel's in the baseline. There is no need for them once a failure has been found."""
        is_open = task in self._edited and task in self.outcomes and not self.outcomes[task].has_ended_early
        tasks = self._earlier.tasks([task[1]]) if is_open and self._earlier else ()
        return [other for other in tasks if not set(other[0].positions).isdisjoint(task[0].positions)]

    def search(self, kernels: Collection[Kernel], seconds: float | None = None) -> None:
        """Makes the searches of these kernels. With `seconds`, none starts after that time."""
        tasks = sorted(self.tasks(kernels), key=lambda task: (task not in self._edited, -self._budget(task)))
        self.search_tasks(tasks, seconds)

    def search_tasks(self, tasks: Sequence[Task], seconds: float | None = None) -> None:
        super().search_tasks(tasks, seconds)
        earlier = dict.fromkeys(other for task in tasks for other in self._earlier_tasks(task))
        if earlier and self._earlier:
            self._earlier.search_tasks(list(earlier), seconds)

    def unsearched(self) -> list[NotChecked]:
        own = super().unsearched()
        earlier = self._earlier.unsearched() if self._earlier else []
        return own + [replace_fields(entry, reason=f"in the baseline, {entry.reason}") for entry in earlier]

    def cases(self, task: Task) -> list[tuple[Case, int]]:
        """What the searches found, each case with the number of runs that it took."""
        found = self.found(task, with_suite=bool(self._fuzzed_runs))
        outcome = self.outcomes.get(task)
        if outcome and not (outcome.has_ended_early or self._fuzzed_runs) and self._budget(task) == _FULL_BUDGET:
            # An operator knows how to keep a very long axis legal and telling, which a search can only guess.
            long = stretched_cases(task[1], in_suite=False)
            found += [(replace(case, name=FOUND_CASE, trials=SHARED_TRIAL), outcome.runs) for case in long]
        for other in self._earlier_tasks(task):
            assert self._earlier
            found += self._earlier.found(other, with_suite=bool(self._fuzzed_runs))
        return found
