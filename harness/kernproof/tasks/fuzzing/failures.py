"""From sightings to distinct failures: one entry for each defect, however many targets and cases show it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace as with_fields
from typing import NamedTuple

from msgspec.structs import replace

from kernproof.engine.executor import Executor
from kernproof.engine.setup import Setup
from kernproof.results.result import Result
from kernproof.spec.operator import Case
from kernproof.tasks.fuzzing.blame import depends_on
from kernproof.tasks.fuzzing.causes import Cause, causes_of, findings_of
from kernproof.tasks.fuzzing.search import RandomCases
from kernproof.tasks.fuzzing.shrink import shrink
from kernproof.tasks.fuzzing.simpler import Drawn
from kernproof.tasks.fuzzing.tally import Sighting, rank
from kernproof.tasks.reproducer.folder import case_of


class Failure(NamedTuple):
    cause: Cause
    setup: int
    result: Result


def _family(sighting: Sighting) -> tuple[str, str, str]:
    cause, kernel = sighting.cause, sighting.smallest.result.kernel
    if cause.kind in ("known", "skipped"):
        return *cause, ""
    return cause.kind, cause.detail if cause.kind == "error" else "", kernel


def families(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    """Sightings that may be of one defect, smallest first. Families of known defects come last."""
    found: dict[tuple[str, str, str], list[Sighting]] = {}
    for sighting in sorted(sightings, key=lambda item: rank(item.smallest)):
        found.setdefault(_family(sighting), []).append(sighting)
    return [found[key] for key in sorted(found, key=lambda key: (key[0] == "known", key))]


def _failure(result: Result, sightings: Sequence[Sighting]) -> Failure:
    runs: Counter[str] = Counter()
    for sighting in sorted(sightings, key=lambda item: item.smallest.setup):
        runs[sighting.smallest.result.target] += sighting.runs
    first = sightings[0]
    return Failure(first.cause, first.smallest.setup, replace(result, cause=str(first.cause), occurrences=dict(runs)))


def as_found(family: Sequence[Sighting]) -> list[Failure]:
    alike: dict[Cause, list[Sighting]] = {}
    for sighting in family:
        alike.setdefault(sighting.cause, []).append(sighting)
    return [_failure(sightings[0].smallest.result, sightings) for sightings in alike.values()]


def _as_it_ran(case: Case, result: Result) -> Case:
    """A failure that needs an earlier call names it only in its result."""
    return with_fields(case, params=case.params | {"earlier_call": result.case.get("earlier_call")})


def examine(
    executor: Executor, setup: Setup, cause: Cause, case: Case, result: Result, draws: Sequence[int] = ()
) -> tuple[Case, Result]:
    """Shrinks a failure, and finds what it depends on unless it is excused."""
    # No draw gives an earlier call.
    draws = () if "earlier_call" in result.case else draws
    case, result = shrink(lambda cases: executor.check(cases, setup), cause, _as_it_ran(case, result), result, draws)
    case = _as_it_ran(case, result)
    if result.outcome == "fail":
        result = replace(result, depends_on=depends_on(executor, setup, case, findings_of(result, cause)[0]))
    return case, result


def shrunk(executor: Executor, source: RandomCases, family: Sequence[Sighting]) -> list[Failure]:
    """A sighting joins a failure if the failure's shrunk case has that cause on the sighting's setup too."""
    if family[0].cause.kind in ("error", "skipped"):
        return as_found(family)
    plan, failures = executor.plan, []
    while family:
        first, *others = family
        run = first.smallest
        kernel = plan.catalogue[run.result.kernel]
        found = Drawn(case_of(run.result, plan.catalogue), ())
        if run.number >= 0:
            found = Drawn.replay(kernel, source.draws(kernel, run.number, run.attempt))
        case, result = examine(executor, plan.setups[run.setup], first.cause, found.case, run.result, found.draws)
        joined, family = [first], []
        for other in others:
            there = plan.setups[other.smallest.setup]
            alike = first.cause.kind == "known" or other.cause in causes_of(*executor.check([case], there))
            (joined if alike else family).append(other)
        failures.append(_failure(result, joined))
    return failures
