"""A run as a test runner sees it: items, each a group of one kernel's cases on one setup, asked for one by one."""

import functools
from collections.abc import Generator, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from kernproof.engine.batches import CaseRange
from kernproof.engine.describe import command_line, describe, describe_build
from kernproof.engine.executor import Checked, Executor
from kernproof.engine.plan import Plan
from kernproof.engine.recorder import is_listed
from kernproof.engine.sources import Source
from kernproof.engine.unchecked import skipped, unplanned
from kernproof.errors import KernproofError
from kernproof.results.portable import portable_result, portable_run
from kernproof.results.record import Record
from kernproof.results.result import Result
from kernproof.results.run import BuildInfo, Run, RunnerInfo, SearchInfo
from kernproof.results.unchecked import NotChecked
from kernproof.tasks.guide.found import FoundCases
from kernproof.tasks.guide.guide import Guide
from kernproof.tasks.guide.lines import not_checked, summary
from kernproof.tasks.model.diagnosis.cases import diagnoser


class ItemResults(Struct):
    """What an item gives. It travels with the test's report, perhaps from another machine."""

    results: list[Result]
    runners: dict[str, RunnerInfo]
    # Why the item's runner was given up, if that cost it some results.
    lost: str | None
    not_checked: list[NotChecked]
    # Whether the cases are the user's own.
    given: bool
    # These two come once from each process.
    builds: dict[str, BuildInfo]
    run: Run | None
    search: SearchInfo | None = None


def merge_items(items: Sequence[ItemResults], *, complete: bool) -> Record:
    run = next(item.run for item in items if item.run)
    run = replace(
        run,
        command=command_line("pytest"),
        builds=run.builds | {key: build for item in items for key, build in item.builds.items()},
        runners=run.runners | {key: runner for item in items for key, runner in item.runners.items()},
        search=next((item.search for item in items if item.search), None),
        complete=complete and not any(item.lost for item in items),
    )
    unchecked = dict.fromkeys(entry for item in items for entry in item.not_checked)
    results = [portable_result(result) for item in items for result in item.results]
    skips = skipped(results, list(unchecked), given=items[0].given)
    return Record(portable_run(run), [*unchecked, *skips], results)


def _joined(items: Iterable[CaseRange]) -> list[CaseRange]:
    """The same cases on several setups make one range, so that they share their references."""
    setups: dict[tuple[str, range], tuple[int, ...]] = {}
    for item in items:
        setups[item.kernel, item.numbers] = setups.get((item.kernel, item.numbers), ()) + item.setups
    return [CaseRange(kernel, numbers, positions) for (kernel, numbers), positions in setups.items()]


class Items:
    def __init__(self, plan: Plan, source: Source, jobs: int | None) -> None:
        """With `jobs`, all selected items run ahead on so many workers. With none, only those of the one asked for."""
        self.plan, self._source, self._runs_ahead = plan, source, jobs is not None
        self._executor = Executor(plan, jobs or 1)
        self.run = describe(self._executor, source, built=False)
        # Each with the name of its group.
        self.by_kernel: dict[str, list[tuple[str, CaseRange]]] = {}
        for group, part in self._executor.ranges(source):
            self.by_kernel.setdefault(part.kernel, []).extend(
                (group, part._replace(setups=(at,))) for at in part.setups
            )
        self._guide = Guide(self._executor)
        # An item with no numbers stands for what the guided search will find.
        if not source.given and (plan.settings.guide or plan.settings.extra_cases):
            for at, setup in enumerate(plan.setups):
                for kernel in filter(setup.builder.has, setup.kernels):
                    self.by_kernel.setdefault(kernel.name, []).append(
                        ("guided", CaseRange(kernel.name, range(0), (at,)))
                    )
        self.has_lines = not source.given and bool(plan.settings.guide or self._guide.changed)
        self._found: dict[CaseRange, list[Checked]] = {}
        self._has_failed = False
        for items in self.by_kernel.values():
            items.sort(key=lambda item: item[1].setups)
        # What was asked for and cannot be checked gets an item too, so that it counts only if it is selected.
        self.gaps: dict[str, list[NotChecked]] = {}
        self._notes: list[NotChecked] = []
        for entry in unplanned(plan, source):
            is_an_item = entry.was_asked_for and entry.kind != "board"
            (self.gaps.setdefault(str(entry.kernel), []) if is_an_item else self._notes).append(entry)
        self._is_described = False
        self._diagnosed = diagnoser(plan, source)
        self._selected: dict[CaseRange, None] = {}
        self._ever_selected: set[CaseRange] = set()
        self._underway: set[CaseRange] = set()
        self._streams: list[Generator[list[Checked], None, None]] = []
        self._arrived: dict[tuple[str, int, int], Checked] = {}
        self._introduced: set[int] = set()

    def select(self, item: CaseRange) -> None:
        self._selected[item] = None
        self._ever_selected.add(item)

    def close(self) -> None:
        while self._streams:
            self._streams.pop().close()

    def _goes_with(self, item: CaseRange, other: CaseRange) -> bool:
        on_board = self.plan.setups[item.setups[0]].runner.is_board
        return self._runs_ahead or (other.kernel == item.kernel and (other.setups == item.setups or not on_board))

    def _take_with(self, item: CaseRange) -> list[CaseRange]:
        """Takes the selected items that are run together with this one, and builds their setups."""
        alike = (other for other in self._selected | {item: None} if bool(other.numbers) == bool(item.numbers))
        items = [other for other in alike if self._goes_with(item, other)]
        self._executor.build(self.plan.setups[at] for at in sorted({other.setups[0] for other in items}))
        for other in items:
            self._selected.pop(other, None)
        return items

    def _guided(self, item: CaseRange) -> list[Checked]:
        if item not in self._found:
            items = self._take_with(item)
            wanted = {(other.kernel, other.setups[0]) for other in items}
            tasks = self._guide.tasks({self.plan.catalogue[other.kernel] for other in items})
            self._guide.search_tasks([(g, k) for g, k in tasks if any((k.name, at) in wanted for at in g.positions)])
            self._found |= {other: [] for other in items}
            for run in FoundCases([self._guide]).run(self._executor, wanted):
                self._found[CaseRange(run.result.kernel, range(0), (run.setup,))].append(run)
        return self._found.pop(item)

    def _start(self, item: CaseRange) -> None:
        self._underway.update(items := self._take_with(item))
        self._streams.append(self._executor.run(self._source, _joined(items)))

    def _wait_for(self, item: CaseRange) -> list[Checked]:
        """Returns its runs, of which some are missing if its runner was lost."""
        if item not in self._underway:
            self._start(item)
        self._underway.remove(item)
        keys = [(item.kernel, *item.setups, number) for number in item.numbers]
        while self._streams and not all(key in self._arrived for key in keys):
            if (batch := next(self._streams[-1], None)) is None:
                self._streams.pop()
            self._arrived |= {(run.result.kernel, run.setup, run.number): run for run in batch or ()}
        return [self._arrived.pop(key) for key in keys if key in self._arrived]

    def _results(self, results: list[Result], unchecked: list[NotChecked]) -> ItemResults:
        is_first, self._is_described = not self._is_described, True
        notes = self._notes if is_first else []
        return ItemResults(results, {}, None, notes + unchecked, self._source.given, {}, self.run if is_first else None)

    def fetch_gaps(self, kernel: str) -> ItemResults:
        return self._results([], self.gaps[kernel])

    @functools.cached_property
    def _unrun_lines(self) -> list[NotChecked]:
        """A search counts only if the cases that it finds are selected. With no item selected, all of them count."""
        guide, items = self._guide, self._ever_selected
        asked = {(item.kernel, *item.setups) for item in items if not (item.numbers and self.plan.settings.guide)}
        for group, kernel in guide.tasks(self.plan.kernels) if items else ():
            if not any((kernel.name, at) in asked for at in group.positions):
                guide.deselected.add((group, kernel))
        guide.search_tasks(guide.selected)
        return not_checked(guide, failed=self._has_failed)

    def fetch_lines(self) -> ItemResults:
        """Says which lines ran. The searches are in the cache by now, or are being made by other workers."""
        fetched = self._results([], self._unrun_lines)
        fetched.search = summary(self._guide, FoundCases([self._guide]).total)
        return fetched

    def fetch(self, item: CaseRange) -> ItemResults:
        runs, (at,) = self._wait_for(item) if item.numbers else self._guided(item), item.setups
        setup, known = self.plan.setups[at], self._executor.known_defects
        lost = self._executor.lost.get(setup.runner.key)
        if len(runs) < item.runs and not lost:
            raise KernproofError("These cases were not run, since an earlier error has stopped the run.")
        results = [self._diagnosed(run.result) for run in runs if is_listed(run, self._source)]
        kernel = self.plan.catalogue[item.kernel]
        wanted = known.shortfall(results) if item.numbers and item.numbers[0] in self._source.drawn(kernel) else 0
        extra = known.draw_extra(self._source, kernel, setup, wanted, self._executor.check)
        fetched = self._results(results + extra.results, extra.not_checked)
        self._has_failed |= any(result.outcome == "fail" for result in fetched.results)
        # Whoever selects some items by name seldom names `lines` too.
        if self.has_lines and self._guide.changed and len(self._ever_selected) < sum(map(len, self.by_kernel.values())):
            fetched.not_checked += self._unrun_lines
        fetched.runners = {setup.runner.key: self._executor.runners[setup.runner.key]}
        if len(runs) < item.runs or any(run.result.outcome == "error" for run in runs):
            fetched.lost = lost
        if at not in self._introduced:
            self._introduced.add(at)
            fetched.builds = {setup.build.key: describe_build(self._executor, setup)}
        return fetched
