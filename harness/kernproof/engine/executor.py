"""The one executor. It alone knows about batches, workers, shards, progress and lost runners."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from typing import NamedTuple, Self, TypeVar

from kernproof.engine.batches import Batch, Batcher, CaseRange
from kernproof.engine.known_defects import KnownDefects
from kernproof.engine.pipeline import Encoded, Pipeline, Unrunnable, encode
from kernproof.engine.plan import Plan
from kernproof.engine.profile import Profiler
from kernproof.engine.progress import Progress
from kernproof.engine.setup import Setup
from kernproof.engine.sources import Source, encode_all
from kernproof.engine.workers import crew, spread
from kernproof.errors import KernproofError
from kernproof.results.result import Result
from kernproof.results.run import RunnerInfo
from kernproof.spec.operator import Case
from kernproof.verdict.evidence import Evidence

Task = TypeVar("Task")
Answer = TypeVar("Answer")

# How much slower than QEMU a board is taken to be, until it has been timed.
_BOARD_SLOWDOWN = 10


class Checked(NamedTuple):
    """One run of a source's case."""

    result: Result
    # Its position among the plan's setups, and how to make the case again.
    setup: int
    number: int
    attempt: int
    # This release of the library lacks a feature that the case needs.
    unsupported: bool


class Dump(NamedTuple):
    """The counters of coverage that a setup sent after some cases of a kernel."""

    setup: int
    kernel: str
    content: bytes


class _WorkerReport(NamedTuple):
    """What a worker has learnt of its runners and builds."""

    runners: dict[str, RunnerInfo]
    lost: dict[str, str]
    dumps: list[Dump]
    evidence: list[Evidence]


class Executor:
    """A lost runner ends only its own work. As a context manager, the executor raises that error at the end."""

    def __init__(self, plan: Plan, jobs: int = 1, *, quiet: bool = True) -> None:
        self.plan, self._jobs, self._quiet = plan, jobs, quiet
        self._pipelines: dict[Setup, Pipeline] = {}
        self._profiler = Profiler(plan)
        self._used: set[Setup] = set()
        self._has_boards = any(setup.runner.is_board for setup in plan.setups)
        self.known_defects = KnownDefects(plan, self.pipeline)
        # By their keys: what the runners have said of themselves, and why some were given up.
        self.runners = {setup.runner.key: self.pipeline(setup).describe_runner() for setup in plan.setups}
        self.lost: dict[str, str] = {}
        self.dumps: list[Dump] = []
        self._used.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._take(self._report())
        if self.lost and kind is None:
            raise KernproofError("\n".join(self.lost.values()))

    def pipeline(self, setup: Setup) -> Pipeline:
        self._used.add(setup)
        if setup not in self._pipelines:
            self._pipelines[setup] = Pipeline(setup)
        return self._pipelines[setup]

    def progress(self, label: str, total: int | None) -> Progress:
        return Progress(label, total, quiet=self._quiet)

    def build(self, setups: Iterable[Setup] | None = None) -> None:
        chosen = list(self.plan.setups if setups is None else setups)
        with self.progress("Building", len(chosen)) as progress:
            for setup in chosen:
                setup.build_ahead()
                progress.advance()

    def check(self, cases: Sequence[Case], setup: Setup, *, given: bool = False) -> list[Result]:
        """Runs the cases at once, in this process. It is for work whose next cases depend on these results."""
        subjects = [encode(case, setup) for case in cases]
        return self._profiler.annotate(setup, subjects, self.known_defects.results(setup, subjects, given=given))

    def each(
        self,
        label: str,
        work: Callable[[Task], Answer],
        tasks: Sequence[Task],
        setup_of: Callable[[Task], Setup] | None = None,
    ) -> Generator[tuple[Task, Answer], None, None]:
        """Spreads work that calls `check` over the workers, and yields the answers as they come.

        Work that uses none of the plan's runners has no `setup_of`.
        """
        keys = [setup_of(task).runner.key if setup_of else "" for task in tasks]
        lanes: dict[str, list[int]] = {}
        for position, key in enumerate(keys):
            lanes.setdefault(key if self._has_boards else "", []).append(position)
        alive = [(at for at in lane if keys[at] not in self.lost) for lane in lanes.values()]
        with (
            self.progress(label, len(tasks)) as progress,
            closing(self._spread(lambda at: work(tasks[at]), alive, self._width if setup_of else self._jobs)) as done,
        ):
            for position, answer in done:
                progress.advance()
                yield tasks[position], answer

    def crew(
        self, work: Callable[[Task], Answer], most: int
    ) -> AbstractContextManager[Callable[[Iterable[Task]], list[Answer]]]:
        """Up to `most` workers, for many rounds of short work that uses none of the plan's runners."""
        return crew(work, min(most, self._jobs))

    def ranges(self, source: Source) -> Iterator[tuple[str, CaseRange]]:
        """Yields this shard's part of each group of cases, with the group's name."""
        start = 0
        for kernel in self.plan.kernels:
            setups = tuple(
                at
                for at, setup in enumerate(self.plan.setups)
                if kernel in setup.kernels and (source.given or setup.builder.has(kernel))
            )
            for name, numbers in source.groups(kernel).items():
                if (part := CaseRange(kernel.name, self.plan.shard.part_of(numbers, start), setups)).runs:
                    yield name, part
                start += len(numbers)

    def run(
        self,
        source: Source,
        ranges: Sequence[CaseRange] | None = None,
        *,
        label: str = "Running",
        seconds: float | None = None,
    ) -> Generator[list[Checked], None, None]:
        """Yields the runs of each batch as it ends: by default, of all the source's cases."""
        ranges = [part for _, part in self.ranges(source)] if ranges is None else ranges
        slowdown = _BOARD_SLOWDOWN if self._has_boards else 1
        batcher = Batcher(
            lambda kernel: slowdown * source.seconds_per_run(self.plan.catalogue[kernel]),
            takes_turns=source.takes_turns,
            seconds=seconds,
        )

        def work(batch: Batch) -> tuple[list[Checked], float]:
            started = time.monotonic()
            return self._run_batch(source, batch) if started < batcher.deadline else [], time.monotonic() - started

        lanes = [self._without_lost(batcher.batches(lane, self._width)) for lane in self._lanes(ranges)]
        planned, failed = None if seconds else sum(part.runs for part in ranges), 0
        with self.progress(label, planned) as progress, closing(self._spread(work, lanes, self._width)) as done:
            for batch, (runs, taken) in done:
                if runs:
                    batcher.learn(batch, taken)
                failed += sum(run.result.outcome == "fail" for run in runs)
                progress.advance(len(runs), f"{failed:,} failed" if failed else "")
                yield runs

    @property
    def _width(self) -> int:
        """How many workers a lane has. A board does one thing at a time."""
        return 1 if self._has_boards else self._jobs

    def _lanes(self, ranges: Sequence[CaseRange]) -> list[Sequence[CaseRange]]:
        """Gives QEMU one lane, or else each board its own, which goes build by build so that it is flashed once."""
        if not self._has_boards and sum(len(part.numbers) for part in ranges) >= self._jobs:
            return [ranges]
        lanes: dict[str, list[CaseRange]] = {}
        for at, setup in enumerate(self.plan.setups):
            lane = lanes.setdefault(setup.runner.key if self._has_boards else "", [])
            lane += [part._replace(setups=(at,)) for part in ranges if at in part.setups]
        return list(filter(None, lanes.values()))

    def _without_lost(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Takes out of each batch, as it falls due, the setups whose runners have been lost."""
        for batch in batches:
            alive = [at for at, setup in enumerate(self.plan.setups) if setup.runner.key not in self.lost]
            ranges = (part._replace(setups=tuple(at for at in part.setups if at in alive)) for part in batch)
            if batch := [part for part in ranges if part.setups]:
                yield batch
            elif not alive or self._has_boards:
                return

    def _spread(
        self, work: Callable[[Task], Answer], lanes: Sequence[Iterable[Task]], width: int
    ) -> Generator[tuple[Task, Answer], None, None]:
        def informed_work(task_and_evidence: tuple[Task, list[Evidence]]) -> tuple[Task, Answer, _WorkerReport]:
            task, evidence = task_and_evidence
            self.known_defects.learn(evidence)
            return task, work(task), self._report()

        self._take(self._report())
        # A defect that one worker has tried need not be tried by the next.
        informed = [((task, self.known_defects.shared()) for task in lane) for lane in lanes]
        with closing(spread(informed_work, informed, width)) as answers:
            for task, answer, report in answers:
                self._take(report)
                yield task, answer

    def _report(self) -> _WorkerReport:
        report = _WorkerReport({}, {}, [], self.known_defects.shared())
        for at, setup in enumerate(self.plan.setups):
            if setup in self._used:
                pipeline = self.pipeline(setup)
                report.runners[setup.runner.key] = pipeline.describe_runner()
                report.dumps.extend(Dump(at, *dump) for dump in pipeline.dumps)
                pipeline.dumps.clear()
                if pipeline.lost:
                    report.lost[setup.runner.key] = pipeline.lost
        self._used.clear()
        return report

    def _take(self, report: _WorkerReport) -> None:
        self.runners |= {key: runner for key, runner in report.runners.items() if runner.core}
        self.lost = report.lost | self.lost
        self.dumps += report.dumps
        self.known_defects.learn(report.evidence)

    def _run_batch(self, source: Source, batch: Batch) -> list[Checked]:
        positions = sorted({at for part in batch for at in part.setups})
        room = max(self.plan.setups[at].runner.platform.ram.size for at in positions)
        # A reference is computed once, and serves every setup that sees the same header.
        shared: dict[tuple[int, object], list[tuple[int, int, Encoded | Unrunnable]]] = {}
        runs: list[Checked] = []
        for at in positions:
            setup, queue = self.plan.setups[at], []
            for index, part in enumerate(batch):
                if at in part.setups:
                    kernel = self.plan.catalogue[part.kernel]
                    key = index, setup.builder.api(kernel).fingerprint if setup.builder.has(kernel) else setup
                    if key not in shared:
                        shared[key] = encode_all(source, kernel, part.numbers, setup, room)
                    queue += shared[key]
            subjects = [subject for _, _, subject in queue]
            results = self.known_defects.results(setup, subjects, given=source.given)
            results = self._profiler.annotate(setup, subjects, results, source.untraced)
            runs += [
                Checked(result, at, number, attempt, isinstance(subject, Unrunnable) and subject.unsupported)
                for result, (number, attempt, subject) in zip(results, queue, strict=True)
            ]
        return runs
