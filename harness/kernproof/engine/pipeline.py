"""Takes cases through one setup: it encodes them, executes them, judges what was seen and records a result."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import convert

from kernproof.build.elf import text_at
from kernproof.build.host_getters import SUFFIXES
from kernproof.build.program.image import NULL_GUARD_BYTES, Image
from kernproof.build.program.locate import locate
from kernproof.build.program.table import BATCH_OVERHEAD, Row, constant, encode_row
from kernproof.devices.driver import Driver
from kernproof.devices.observation import Observation, Stopped
from kernproof.devices.runner import core_of
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError, TooLargeError, UnsupportedError
from kernproof.results.finding import Finding
from kernproof.results.result import CaseEntry, Outcome, Result
from kernproof.results.run import RunnerInfo
from kernproof.spec.call import Call
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.context import Context, Program, Verdict
from kernproof.verdict.judge import active_detectors, blind_detectors, judge


class Encoded(NamedTuple):
    """A case that is ready to run. It serves every build that sees the same header."""

    case: Case
    entry: CaseEntry
    call: Call
    row: Row
    status: int
    # The call in the case's `earlier_call`.
    earlier: Call | None = None


class Unrunnable(NamedTuple):
    """A case that cannot be run."""

    entry: CaseEntry
    verdict: Verdict
    # This release of the library lacks the kernel, or a feature that the case needs.
    unsupported: bool = False


class Judged(NamedTuple):
    subject: Encoded | Unrunnable
    verdict: Verdict
    observation: Observation | None = None


def _unrunnable(case: Case, error: KernproofError) -> Unrunnable:
    outcome: Outcome = "skipped" if isinstance(error, UnsupportedError | TooLargeError) else "error"
    return Unrunnable(case.entry(), Verdict(outcome, reason=str(error)), isinstance(error, UnsupportedError))


def encode_alike(cases: Sequence[Case], setup: Setup, room: int | None = None) -> list[Encoded | Unrunnable]:
    """Encodes cases of one kernel. One whose tensors exceed `room`, by default the RAM, gets no reference."""
    kernel, builder, room = cases[0].kernel, setup.builder, room or setup.runner.platform.ram.size
    try:
        if not builder.has(kernel):
            raise UnsupportedError(builder.why_absent(kernel))
        api, binding = builder.api(kernel), builder.binding(kernel)
    except KernproofError as error:
        return [_unrunnable(case, error) for case in cases]

    def prepared(case: Case) -> Call | Unrunnable:
        try:
            return case.prepare(api, room)
        except KernproofError as error:
            return _unrunnable(case, error)

    def encoded(case: Case, call: Call | Unrunnable) -> Encoded | Unrunnable:
        if isinstance(call, Unrunnable):
            return call
        try:
            row = encode_row(binding, api, call, case["misalign"])
            earlier = kernel.case(case["earlier_call"]).prepare(api, room) if case["earlier_call"] else None
            if earlier:
                row = row.after(encode_row(binding, api, earlier))
            return Encoded(case, case.entry(), call, row, constant(api, call.status), earlier)
        except KernproofError as error:
            return _unrunnable(case, error)

    # Each step takes all the cases before the next begins, which keeps its code in the processor's caches.
    return list(map(encoded, cases, list(map(prepared, cases))))


def encode(case: Case, setup: Setup, room: int | None = None) -> Encoded | Unrunnable:
    return encode_alike([case], setup, room)[0]


def _space(row: Row) -> int:
    return sum(part.size for part in row.with_earlier)


def loads(rows: dict[int, Row], capacity: int) -> Iterator[list[int]]:
    """Yields the positions of as many rows at a time as the image has room for."""
    load: list[int] = []
    used = 0
    for position, row in rows.items():
        if used + _space(row) > capacity:
            yield load
            load, used = [], 0
        load.append(position)
        used += _space(row)
    if load:
        yield load


def _program(image: Image) -> Program:
    suffix, where = SUFFIXES[image.build.path], functools.partial(locate, image)
    text = functools.partial(text_at, image.elf)
    return Program(image.symbols, image.platform.stack_bytes, NULL_GUARD_BYTES, suffix, where, text)


class Pipeline:
    """Runs encoded cases on one setup, and remembers what its runner said of itself."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._driver = Driver(setup.runner)
        self._image_for = functools.cache(setup.image_for)
        # The counters of coverage that were sent after the cases of each kernel.
        self.dumps: list[tuple[str, bytes]] = []

    @property
    def lost(self) -> str | None:
        """Why the runner was given up, if it was."""
        return self._driver.gone.detail if self._driver.gone else None

    def describe_runner(self) -> RunnerInfo:
        runner, hello = self.setup.runner, self._driver.hello
        seen = (
            {"core": core_of(hello.cpuid), "detectors": active_detectors(hello), "blind": blind_detectors(hello)}
            if hello
            else {}
        )
        return convert(runner.describe() | {"stack_bytes": runner.platform.stack_bytes} | seen, RunnerInfo)

    def execute(self, image: Image, rows: Sequence[Row]) -> list[Observation | Stopped]:
        last = [encode(kernel.case({}), self.setup) for kernel in filter(None, [self.setup.coverage_dump])]
        calls = [part for row in rows for part in row.with_earlier]
        try:
            answers = self._driver.run(image, [*calls, *(item.row for item in last if isinstance(item, Encoded))])
        except KernproofError as error:
            self._driver.gone = Stopped("gone", str(error))
            return [self._driver.gone] * len(rows)
        if last:
            dump = answers.pop()
            if not isinstance(dump, Observation) or [result.status for result in dump.results] != [0]:
                raise KernproofError(f"The counters of {image.build.key} could not be read. Run without --coverage.")
            self.dumps.append((rows[0].binding.name, dump.results[0].outputs))
        ends = itertools.accumulate(len(row.with_earlier) for row in rows)
        return [answers[end - 1] for end in ends]

    def judge(self, subjects: Sequence[Encoded | Unrunnable]) -> list[Judged]:
        judged: dict[int, Judged] = {}
        queues: dict[tuple[Image, Kernel | None], dict[int, Encoded]] = {}
        for position, subject in enumerate(subjects):
            if isinstance(subject, Unrunnable):
                judged[position] = Judged(subject, subject.verdict)
                continue
            kernel = subject.case.kernel
            image = self._image_for(kernel)
            if (space := _space(subject.row)) > (capacity := image.cases.size - BATCH_OVERHEAD):
                reason = f"its tensors need {space:,} bytes of flash, and {max(capacity, 0):,} are free"
                judged[position] = Judged(subject, Verdict("skipped", reason=reason))
            # A probe is too slow to carry what cannot run.
            elif self.setup.runner.is_board and (least := subject.row.least_ram) > image.arena.size:
                reason = f"its buffers need at least {least:,} bytes of RAM, and {image.arena.size:,} are free"
                judged[position] = Judged(subject, Verdict("skipped", reason=reason))
            else:
                queues.setdefault((image, self.setup.coverage_dump and kernel), {})[position] = subject
        for (image, _), queue in queues.items():
            program, rows = _program(image), {position: subject.row for position, subject in queue.items()}
            for load in loads(rows, image.cases.size - BATCH_OVERHEAD):
                for position, answer in zip(load, self.execute(image, [rows[at] for at in load]), strict=True):
                    judged[position] = self._judged(queue[position], program, answer)
        return [judged[position] for position in range(len(subjects))]

    def _judged(self, subject: Encoded, program: Program, answer: Observation | Stopped) -> Judged:
        case, row = subject.case, subject.row
        constants = self.setup.builder.api(case.kernel).constants
        context = Context(program, row.buffers, subject.status, constants, row.instruction_limit, row.labels)
        verdict = judge(context, answer)
        if case["check_getters"]:
            verdict = self._with_getter_flaws(verdict, case.kernel)
        return Judged(subject, verdict, answer if isinstance(answer, Observation) else None)

    def _with_getter_flaws(self, verdict: Verdict, kernel: Kernel) -> Verdict:
        flaws = self.setup.builder.getter_flaws(kernel)
        findings = [Finding("scratch-size", flaw.problem, function=flaw.getter) for flaw in flaws]
        if not findings or verdict.outcome == "error":
            return verdict
        return verdict._replace(outcome="fail", findings=(*verdict.findings, *findings))

    def measure(self, judged: Judged) -> tuple[int | None, int | None]:
        """The instructions and cycles of a call that came to its end."""
        seen, hello = judged.observation, self._driver.hello
        return self.setup.runner.measure(hello, seen.cost) if seen and seen.finished and hello else (None, None)

    def record(self, judged: Judged, verdict: Verdict) -> Result:
        subject, seen, setup = judged.subject, judged.observation, self.setup
        finished = seen if seen and seen.finished else None
        instructions, cycles = self.measure(judged)
        return Result(
            kernel=subject.entry["kernel"],
            target=setup.build.target.name,
            build=setup.build.key,
            runner=setup.runner.key,
            case=subject.entry,
            outcome=verdict.outcome,
            findings=verdict.findings,
            instructions=instructions,
            cycles=cycles,
            stack_bytes=finished.cost.stack_bytes if finished else None,
            scratch_bytes=seen.scratch_requested if seen else None,
            scratch_touched_bytes=finished.scratch_touched if finished else None,
            elements=subject.row.elements if isinstance(subject, Encoded) else None,
            macs=subject.call.macs if isinstance(subject, Encoded) else None,
            output_digest=verdict.output_digest,
            reason=verdict.reason,
            ulps=verdict.ulps,
            static_data=verdict.static_data,
            in_place=verdict.in_place,
        )
