"""The stages of a fuzzing run. Whatever they have learnt by the time of an interrupt can still be stored."""

import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from kernproof.engine.executor import Checked, Executor
from kernproof.engine.recorder import Recorder
from kernproof.reports.folder import draft_of
from kernproof.reports.ownership import FAILURES
from kernproof.results.run import FuzzInfo
from kernproof.results.unchecked import NotChecked
from kernproof.tasks.fuzzing.causes import findings_of
from kernproof.tasks.fuzzing.failures import Failure, as_found, families, shrunk
from kernproof.tasks.fuzzing.search import RandomCases
from kernproof.tasks.fuzzing.tally import Tally
from kernproof.tasks.guide.found import FoundCases
from kernproof.tasks.guide.guide import Guide
from kernproof.tasks.guide.searches import SHORT_BUDGET
from kernproof.tasks.guide.stage import add_lines
from kernproof.tasks.reproducer.folder import case_of, write_reproducer

# The guided search gets a budget of this many runs for each second of fuzzing.
_SEARCH_RUNS_A_SECOND = 300


class Campaign:
    def __init__(self, executor: Executor, source: RandomCases) -> None:
        self._executor, self._plan, self._source = executor, executor.plan, source
        self._tally = Tally()
        self._shrunk: dict[int, list[Failure]] = {}
        self._seconds = 0.0
        self._first_failure: int | None = None
        self._guided: tuple[Guide, FoundCases] | None = None

    def _count(self, run: Checked, effort: int) -> None:
        self._tally.count(run)
        if run.result.outcome == "fail":
            self._first_failure = min(effort, self._first_failure or effort)

    def _guide_search(self, seconds: float | None) -> dict[str, int]:
        """It takes about half of the time, at most. Returns how many runs it made of each kernel."""

        def budget(searches: int) -> int:
            return self._source.limit or max(SHORT_BUDGET, int((seconds or 0) * _SEARCH_RUNS_A_SECOND / searches))

        guide, runs = Guide(self._executor, fuzzed_runs=budget), Counter[str]()
        if self._plan.settings.guide:
            guide.search(self._plan.kernels, seconds and seconds / 2)
        found = FoundCases([guide])
        for run in found.run(self._executor):
            # Numbers below 0 tell these cases from the random ones.
            self._count(run._replace(number=-1 - run.number), found.effort[run.result.kernel][run.number])
        self._guided = (guide, found) if self._plan.settings.guide else None
        for (_, kernel), outcome in guide.outcomes.items():
            runs[kernel.name] += outcome.runs
        return runs

    def search(self, seconds: float | None) -> None:
        started = time.monotonic()
        guided = self._guide_search(seconds)
        self._seconds = time.monotonic() - started
        left = seconds and max(seconds - self._seconds, seconds / 2)
        with closing(self._executor.run(self._source, label="Fuzzing", seconds=left)) as batches:
            for batch in batches:
                for run in batch:
                    self._count(run, guided[run.result.kernel] + run.number + 1)
                self._seconds = time.monotonic() - started

    def add_lines(self, recorder: Recorder) -> None:
        if self._guided:
            recorder.counts = self._tally.counts
            add_lines(*self._guided, recorder)

    def shrink(self) -> None:
        found = families(self._tally.sightings.values())
        answers = self._executor.each(
            "Shrinking",
            lambda number: shrunk(self._executor, self._source, found[number]),
            range(len(found)),
            lambda number: self._plan.setups[found[number][0].smallest.setup],
        )
        with closing(answers):
            self._shrunk.update(answers)

    def _store_counts(self, recorder: Recorder) -> None:
        tally, ranges = self._tally, [part for _, part in self._executor.ranges(self._source)]
        cases = {part.kernel: max(tally.runs[part.kernel, at] for at in part.setups) for part in ranges}
        fuzzed = tuple(
            replace(cell, runs=tally.cells[cell], ulps=tally.ulps.get(cell)) for cell in sorted(tally.cells, key=repr)
        )
        recorder.run = replace(
            recorder.run, fuzz=FuzzInfo(round(self._seconds, 3), cases, self._first_failure), fuzzed=fuzzed
        )
        recorder.counts = tally.counts
        checked = {(cell.kernel, cell.build, cell.runner) for cell in fuzzed if cell.mark != "skipped"}
        for kernel, at in ((part.kernel, at) for part in ranges for at in part.setups):
            build, runner = self._plan.setups[at].build, self._plan.setups[at].runner
            if not tally.runs[kernel, at]:
                recorder.not_checked.append(NotChecked("unreached", kernel, build.target.name, "not reached"))
            elif (kernel, build.key, runner.key) not in checked:
                recorder.not_checked.append(NotChecked("too-large", kernel, build.target.name, "all were skipped"))

    def store(self, recorder: Recorder, out: Path) -> None:
        self._store_counts(recorder)
        found = enumerate(families(self._tally.sightings.values()))
        failures = [failure for number, family in found for failure in self._shrunk.get(number) or as_found(family)]
        # They are recorded first, in case their reproducers cannot be written.
        recorder.results = [failure.result for failure in failures]
        draft = draft_of(out)
        (draft / FAILURES).mkdir(exist_ok=True)
        for position, (cause, at, result) in enumerate(failures):
            if cause.kind not in ("error", "skipped"):
                case, reported = case_of(result, self._plan.catalogue), findings_of(result, cause)
                recorder.results[position] = write_reproducer(
                    self._plan.setups[at], case, result, reported, recorder.run, out, draft
                )
