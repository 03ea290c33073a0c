"""Runs layers with the scratch that the library asks for, and again with each size that falls short of it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kernproof.engine.executor import Executor
from kernproof.engine.setup import Setup
from kernproof.results.finding import Finding
from kernproof.results.result import CaseEntry, Result
from kernproof.spec.call import NO_TRIALS
from kernproof.spec.operator import Case, Kernel
from kernproof.tasks.audit.layer import OPERATORS, PlannedCore, PlannedLayer
from kernproof.tasks.audit.planners import Planner

# The library's own sources of a size. The others are planners.
GETTER, HOST_GETTER = "getter", "host getter"
# Added for a kernel that overruns what its getter asks for, to see how far it goes.
_EXTRA_ROOM = 16384


@dataclass
class Measurement:
    layer: PlannedLayer
    case: CaseEntry
    build: str
    runner: str
    # By source. None where a planner has no rule, or the library has no getter for host tools.
    sizes: dict[str, int | None]
    # None if the kernel did not do its work.
    touched: int | None
    # It fails for a reason that is not a known defect, even with all the scratch that it could want.
    fails_anyway: bool
    # For each source that under-allocates, what then goes wrong. None if that could not be run.
    harm: dict[str, list[Finding] | None] = field(default_factory=dict)

    def surplus(self, source: str) -> int | None:
        """The getter is held to what the kernel touches, and every other source to the getter."""
        size, need = self.sizes[source], self.touched if source == GETTER else self.sizes[GETTER]
        return None if size is None or need is None else size - need


@dataclass
class Audit:
    measurements: list[Measurement] = field(default_factory=list)
    # A kernel, a build and a reason, for each run that gave no sizes.
    skipped: list[tuple[str, str, str]] = field(default_factory=list)
    errors: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, other: "Audit") -> None:
        self.measurements += other.measurements
        self.skipped += other.skipped
        self.errors += other.errors


def why_not_audited(setup: Setup, kernel: Kernel) -> str | None:
    if kernel.operator.name not in OPERATORS:
        return "not a convolution, depthwise or average pooling kernel"
    if not setup.builder.has(kernel):
        return "absent from this library or core"
    return None if setup.builder.binding(kernel).getters else "takes no scratch"


def _run_with(
    check: Callable[[list[Case]], list[Result]], cases: Sequence[Case], sizes: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Result]:
    """`sizes` pairs a case's position with its scratch. The pairs that could be run map to their results."""
    plain = [replace(case, params=case.params | {"misalign": 0}) for case in cases]
    results = check([replace(plain[at], scratch_bytes=size) for at, size in sizes])
    return {pair: result for pair, result in zip(sizes, results, strict=True) if not result.reason}


def _may_lack_scratch(result: Result) -> bool:
    return any(
        item.buffer == "scratch" if result.scratch_bytes else item.kind in ("fault", "status", "mismatch")
        for item in result.findings
    )


def _getter_failure(result: Result) -> str | None:
    for item in result.findings:
        if (item.kind == "scratch-size" and item.host_bytes is None) or "buffer_size" in (item.function or ""):
            return item.message
    return None


def _of_the_kernel(result: Result) -> list[Finding]:
    return [item for item in result.findings if item.kind != "scratch-size"]


def _harm(short: Result | None, ample: Result) -> list[Finding] | None:
    usual = {(item.kind, item.buffer) for item in ample.findings}
    if short is None:
        return None
    harm = [item for item in _of_the_kernel(short) if (item.kind, item.buffer) not in usual]
    return sorted(harm, key=lambda item: item.buffer != "scratch")


def _touched(first: Result, ample: Result) -> int | None:
    """A read leaves no mark, but one past the getter's size has met a guard."""
    written = ample.scratch_touched_bytes
    if written is None or any(item.kind == "status" for item in ample.findings):
        return None
    reads = (item for item in first.findings if (item.kind, item.buffer) == ("over-read", "scratch"))
    return max([written, *((item.offset or 0) + 1 for item in reads)])


def _measurement(
    layer: PlannedLayer, first: Result, ample: Result, sizes: Mapping[str, int | None], host: bool
) -> Measurement:
    getter = first.scratch_bytes
    told = next((item.host_bytes for item in first.findings if item.host_bytes is not None), getter)
    return Measurement(
        layer,
        first.case,
        first.build,
        first.runner,
        sizes={**sizes, GETTER: getter, HOST_GETTER: told if host else None},
        touched=_touched(first, ample),
        fails_anyway=any(not item.defect for item in _of_the_kernel(ample)),
    )


def audit_kernel(
    executor: Executor, setup: Setup, kernel: Kernel, cases: Sequence[Case], planners: Mapping[str, Planner]
) -> Audit:
    audit, build = Audit(), setup.build
    if reason := why_not_audited(setup, kernel):
        audit.skipped = [(kernel.name, build.key, reason)] * max(len(cases), 1)
        return audit
    layers = list(map(PlannedLayer.of, cases))
    core = PlannedCore(build.target.name, build.path)
    plans = [{name: planner(layer, core) for name, planner in planners.items()} for layer in layers]

    # Trials take most of a run's time, and no size comes from them.
    cases = [replace(case, trials=NO_TRIALS) for case in cases]
    check = functools.partial(executor.check, setup=setup)
    firsts: dict[int, Result] = {}
    for index, result in enumerate(check(cases)):
        if failure := result.reason if result.outcome == "error" else _getter_failure(result):
            audit.errors.append((kernel.name, build.key, failure))
        elif result.scratch_bytes is None:
            audit.skipped.append((kernel.name, build.key, result.reason or result.findings[0].message))
        else:
            firsts[index] = result

    cramped = [(i, 2 * (r.scratch_bytes or 0) + _EXTRA_ROOM) for i, r in firsts.items() if _may_lack_scratch(r)]
    amples = firsts | {index: result for (index, _), result in _run_with(check, cases, cramped).items()}
    host = bool(setup.builder.host_getters([kernel]).symbols)
    measured = {i: _measurement(layers[i], first, amples[i], plans[i], host) for i, first in firsts.items()}

    short = {
        (index, source): size
        for index, measurement in measured.items()
        for source, size in measurement.sizes.items()
        if size is not None and (measurement.surplus(source) or 0) < 0
    }
    starved = _run_with(check, cases, sorted({(index, size) for (index, _), size in short.items()}))
    for (index, source), size in short.items():
        measured[index].harm[source] = _harm(starved.get((index, size)), amples[index])
    audit.measurements = list(measured.values())
    return audit
