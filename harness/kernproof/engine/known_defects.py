"""Decides which failures the library's known defects excuse. Nothing else does.

A finding is excused only if all of this holds:

1. An entry describes it, and no linked workaround is meant to avoid that entry.
2. The entry is live: its own smallest case shows it on this setup.
3. The run is not strict, and the case is not the user's own. In a user's case, only an over-read is excused.
4. Where there is a baseline, the same case goes just as wrong there.
"""

import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace as with_fields
from typing import NamedTuple

from msgspec.structs import replace

from kernproof.engine.habits import name_habits
from kernproof.engine.history import name_earlier_calls
from kernproof.engine.in_place import InPlaceUse
from kernproof.engine.pipeline import Encoded, Judged, Pipeline, Unrunnable, encode
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.engine.sources import Source
from kernproof.errors import DomainError
from kernproof.ops import built_in
from kernproof.results.likeness import defects_behind, held_against, is_explained
from kernproof.results.record import is_verified, mark_of
from kernproof.results.result import EXTRA_CASE, Result
from kernproof.results.unchecked import NotChecked
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.context import Verdict
from kernproof.verdict.defects import Defect, describing
from kernproof.verdict.evidence import Evidence, Suspects

Subjects = Sequence[Encoded | Unrunnable]
Check = Callable[[Sequence[Case], Setup], list[Result]]

VERIFIED_RUNS = 100
# So many cases are drawn, at most, for each verified run that is wanted.
_PATIENCE = 20
_MOST_AT_ONCE = 400


class ExtraRuns(NamedTuple):
    # The runs that were verified, or that failed. The others fell where the defects are.
    results: list[Result]
    # It has an entry if there are still too few.
    not_checked: list[NotChecked]


def _concerning(defects: Iterable[Defect], setup: Setup, kernel: Kernel) -> list[Defect]:
    revision = setup.builder.api(kernel).revision
    return [defect for defect in defects if defect.concerns(kernel, setup.build.path, revision)]


def _own_case(defect: Defect, setup: Setup) -> Case:
    """An entry about several kernels has its case in one of them, which this build may lack or fail to compile."""
    case = defect.case
    if setup.builder.has(case.kernel):
        return case
    if case.kernel.is_float:
        names = [re.sub("f(16|32)", kind, case.kernel.name) for kind in ("f16", "f32")]
    else:
        names = list(defect.kernels) if setup.builder.obstacle(case.kernel) else []
    for twin in filter(None, map(built_in().get, names)):
        if setup.builder.has(twin) and _concerning([defect], setup, twin):
            with suppress(DomainError):
                return with_fields(case, kernel=twin) if twin.is_float else twin.case(_given(case))
    return case


def _given(case: Case) -> dict[str, object]:
    return {key: value for key, value in case.entry().items() if key not in ("kernel", "name")}


def _suspects(judged: Judged, setup: Setup, entries: Callable[[Kernel], Sequence[Defect]]) -> Suspects:
    if not (judged.verdict.findings and isinstance(judged.subject, Encoded)):
        return ()
    case, build = judged.subject.case, setup.build
    facts = judged.subject.call.facts | {
        "kernel": case.kernel.name,
        "path": build.path,
        "compiler": build.compiler.name,
        "revision": setup.builder.api(case.kernel).revision,
    }
    return [describing(entries(case.kernel), case.params | facts, item) for item in judged.verdict.findings]


def is_described(defects: Sequence[Defect], judged: Judged, setup: Setup) -> list[bool]:
    """Says of each finding whether some entry describes it. That alone excuses nothing."""
    return list(map(bool, _suspects(judged, setup, functools.partial(_concerning, defects, setup))))


def _excused(verdict: Verdict, suspects: Suspects, evidence: Evidence, inherited: Set[str], allowed: str) -> Verdict:
    """Names the live defect behind each finding. `allowed` says what may be excused: all, over-reads or nothing."""
    findings, is_excused, doubt = [], allowed != "nothing", None
    for item, entries in zip(verdict.findings, suspects, strict=True):
        live = [entry for entry in entries if evidence.explains(entry, item)]
        live = live or [entry for entry in entries if entry.id in inherited]
        defect, also = next(iter(live), None), tuple(entry.id for entry in live[1:])
        findings.append(replace(item, defect=defect.id, also_defects=also) if defect else item)
        if not defect and (defect := next((entry for entry in entries if entry.id in evidence.untried), None)):
            doubt = defect
        is_excused &= defect is not None and (allowed == "all" or defect.kinds == ("over-read",))
    verdict = verdict._replace(findings=tuple(findings))
    if is_excused and doubt:
        reason = f"This may be the known defect {doubt.id}, whose own case did not run: {evidence.untried[doubt.id]}"
        return verdict._replace(outcome="error", reason=reason)
    if is_excused:
        # With a reason, the case ran out of room before all its values were checked.
        return verdict._replace(outcome="skipped" if verdict.reason else "known")
    return verdict


class KnownDefects:
    """Holds what the entries' own cases have shown on each setup of a plan, and on each setup's baseline."""

    def __init__(self, plan: Plan, pipeline: Callable[[Setup], Pipeline]) -> None:
        self._plan, self._pipeline = plan, pipeline
        # Only these are excused the defects that they have, and not any other setup of the same library.
        self.baselines = {setup: other for setup in plan.setups if (other := plan.baseline_of(setup))}
        self._evidence = {
            setup: plan.evidence.get(setup, Evidence()) for setup in (*plan.setups, *self.baselines.values())
        }
        # What each baseline has given already, by the `repr` of the case.
        self._earlier: dict[Setup, Mapping[str, Result]] = {}
        self._entries = functools.cache(self._find_entries)
        self._in_place = functools.cache(lambda setup: InPlaceUse(setup, pipeline(self.baselines[setup])))

    def _find_entries(self, setup: Setup, kernel: Kernel) -> list[Defect]:
        """A setup that is not the plan's, such as another build on which a failure is tried, is excused nothing."""
        avoided = setup.builder.workarounds.covered if setup.builder.workarounds else ()
        defects = self._plan.defects if setup in self._evidence else ()
        return _concerning((defect for defect in defects if defect.id not in avoided), setup, kernel)

    def results(self, setup: Setup, subjects: Subjects, *, given: bool = False) -> list[Result]:
        """Runs the cases, and excuses only those that go wrong just as a known defect does on the baseline."""
        pipeline, baseline = self._pipeline(setup), self.baselines.get(setup)
        judged = pipeline.judge(subjects)
        suspects = [_suspects(item, setup, functools.partial(self._entries, setup)) for item in judged]
        suspected = list(dict.fromkeys(defect for some in suspects for entries in some for defect in entries))
        evidence = self.try_out(setup, suspected) if suspected else Evidence()
        # A defect that is mended in one kernel may live on in another, and the baseline will show whether it does.
        inherited = {defect.id for defect in self.mended(setup, suspected)}
        allowed = "nothing" if self._plan.settings.strict else "over-reads" if given else "all"
        results = [
            pipeline.record(item, _excused(item.verdict, some, evidence, inherited, allowed) if some else item.verdict)
            for item, some in zip(judged, suspects, strict=True)
        ]
        results = name_earlier_calls(pipeline, subjects, name_habits(pipeline, subjects, results))
        if not baseline:
            return results
        return self._in_place(setup).with_losses(subjects, self._held_against(baseline, setup, subjects, results))

    def try_out(self, setup: Setup, defects: Iterable[Defect]) -> Evidence:
        """Runs the own case of each entry that has not been tried on this setup, to see whether it is live."""
        new = [defect for defect in dict.fromkeys(defects) if defect.id not in self._evidence[setup]]
        trials = self._pipeline(setup).judge([encode(_own_case(defect, setup), setup) for defect in new])
        for defect, judged in zip(new, trials, strict=True):
            is_unsupported = isinstance(judged.subject, Unrunnable) and judged.subject.unsupported
            suspects = _suspects(judged, setup, functools.partial(_concerning, [defect], setup))
            self._evidence[setup] |= Evidence.of(
                defect, Verdict("pass") if is_unsupported else judged.verdict, suspects
            )
        return self._evidence[setup]

    def mended(self, setup: Setup, defects: Iterable[Defect]) -> list[Defect]:
        """Returns the defects whose own case shows them on the baseline, and no longer on this setup."""
        baseline = self.baselines.get(setup, setup)
        # A copy of the library may lack whole folders, and then their kernels cannot be linked.
        touched = [
            defect
            for defect in defects
            if not setup.has_same_code(baseline, defect.case.kernel) and setup.builder.reach(defect.case.kernel)
        ]
        if not touched:
            return []
        live = self.try_out(baseline, touched).live
        had = [defect for defect in touched if defect.id in live]
        absent = self.try_out(setup, had).absent
        return [defect for defect in had if defect.id in absent]

    def _held_against(self, baseline: Setup, setup: Setup, subjects: Subjects, results: list[Result]) -> list[Result]:
        unedited: dict[int, Result] = {}
        again: dict[int, Encoded | Unrunnable] = {}
        for position, (subject, result) in enumerate(zip(subjects, results, strict=True)):
            if not (is_explained(result) and isinstance(subject, Encoded)):
                continue
            kernel, builder = subject.case.kernel, baseline.builder
            if setup.has_same_code(baseline, kernel):
                results[position] = replace(result, compared=True)
            elif earlier := self._earlier.get(baseline, {}).get(repr(subject.entry)):
                unedited[position] = earlier
            elif builder.can_call(kernel) and builder.binding(kernel) is subject.row.binding:
                again[position] = subject
            else:
                again[position] = encode(subject.case, baseline)
        unedited.update(zip(again, self.results(baseline, list(again.values())) if again else (), strict=True))
        for position, earlier in unedited.items():
            names = defects_behind(earlier) | defects_behind(results[position])
            mended = self.mended(setup, (defect for defect in self._plan.defects if defect.id in names))
            results[position] = held_against(results[position], earlier, {defect.id for defect in mended})
        return results

    def shortfall(self, sweep: list[Result]) -> int:
        """How many more verified runs are wanted, where known defects spoil a kernel's sweep on one setup."""
        marks = set(map(mark_of, sweep))
        if "harmful" not in marks or marks & {"fail", "error"}:
            return 0
        wanted = min(VERIFIED_RUNS, self._plan.catalogue[sweep[0].kernel].operator.sweep)
        return max(0, -(-wanted // self._plan.shard.total) - sum(map(is_verified, sweep)))

    def draw_extra(self, source: Source, kernel: Kernel, setup: Setup, wanted: int, check: Check) -> ExtraRuns:
        """Goes on with the kernel's sweep until `wanted` more runs have had their values verified."""
        first = source.drawn(kernel).stop
        numbers, size = self._plan.shard.part_of(range(first, first + _PATIENCE * VERIFIED_RUNS)), 2 * wanted + 8
        kept: list[Result] = []
        while numbers and len(kept) < wanted:
            results = check([source.case(kernel, number) for number in numbers[:size]], setup)
            found = [result for result in results if is_verified(result) or result.is_wrong]
            kept += found
            if not kept and size == _MOST_AT_ONCE:
                break
            numbers, size = numbers[size:], min((wanted - len(kept)) * size // max(len(found), 1) + 8, _MOST_AT_ONCE)
        kept = [result for position, result in enumerate(kept) if position < wanted or result.is_wrong]
        too_few = NotChecked("few-verified", kernel.name, setup.build.target.name, "few verified")
        named = [replace(result, case=result.case | {"name": EXTRA_CASE}) for result in kept]
        return ExtraRuns(named, [too_few] * (len(kept) < wanted))

    def shared(self) -> list[Evidence]:
        """Returns all that is known, for another process of this run to `learn`, so that no entry is tried twice."""
        return list(self._evidence.values())

    def learn(self, shared: Sequence[Evidence]) -> None:
        for setup, more in zip(self._evidence, shared, strict=True):
            self._evidence[setup] |= more

    def adopt(self, earlier: "KnownDefects", results: Iterable[Result]) -> None:
        """Takes over what a run of the baseline has shown, so that none of it is run again."""
        by_setup: dict[tuple[str, str], dict[str, Result]] = {}
        for result in results:
            by_setup.setdefault((result.build, result.runner), {})[repr(result.case)] = result
        for (setup, baseline), old in zip(self.baselines.items(), earlier._plan.setups, strict=True):
            evidence = earlier._evidence[old]
            tried = (defect for defect in self._plan.defects if defect.id in evidence)
            self._evidence[baseline] |= evidence
            self._evidence[setup] |= evidence.about({d.id for d in tried if setup.has_same_code(old, d.case.kernel)})
            self._earlier[baseline] = by_setup.get((old.build.key, old.runner.key), {})
