"""What changed between two records."""

import functools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import starmap, zip_longest
from pathlib import PurePath

from msgspec import Struct

from kernproof.reports.two_models import are_two_models, two_models
from kernproof.results.likeness import defects_behind, held_against, is_comparable, what_is_new
from kernproof.results.record import CHECKED, Record, mark_of
from kernproof.results.result import Result
from kernproof.results.run import BuildInfo
from kernproof.results.unchecked import NotChecked, exit_status

CODE_SIZE = "code size"
_encode = json.JSONEncoder(sort_keys=True).encode


class Change(Struct, frozen=True, gc=False):
    """One side is None where only the other has the case."""

    old: Result | None
    new: Result | None


@dataclass(frozen=True)
class Shift:
    """The largest move of one measure, in one direction, among the cases of a kernel on a build."""

    kernel: str
    build: str
    measure: str
    old: int
    new: int
    # None for code size, which belongs to no case.
    result: Result | None = None
    cases: int = 1

    @property
    def percent(self) -> float:
        return 100 * (self.new - self.old) / self.old if self.old else math.inf


def _content(result: Result) -> str:
    """A case is its parameters. Its name may change, and so may the folder that holds its tensors."""
    case = {key: value for key, value in result.case.items() if key != "name"}
    if isinstance(case.get("data"), dict):
        case["data"] = {key: PurePath(str(path)).name for key, path in case["data"].items()}
    return _encode(case)


def _layer_call(result: Result) -> str:
    """In runs of one model a case is its layer and its invocation, whichever kernel the library has for it."""
    return str(result.case.get("name"))


def _pair_builds(old: Mapping[str, BuildInfo], new: Mapping[str, BuildInfo], *, across_targets: bool) -> dict[str, str]:
    """For each new build, the most alike of the old ones for its target, or else for any, each used once."""

    def likeness(keys: tuple[str, str]) -> tuple[int, ...]:
        before, after = old[keys[0]], new[keys[1]]
        same_family = before.compiler.split()[:1] == after.compiler.split()[:1]
        return (
            before.target == after.target,
            keys[0] == keys[1],
            same_family,
            -len(set(before.flags) ^ set(after.flags)),
        )

    candidates = [
        (before, after) for before in old for after in new if across_targets or old[before].target == new[after].target
    ]
    pairs: dict[str, str] = {}
    for before, after in sorted(candidates, key=likeness, reverse=True):
        if after not in pairs and before not in pairs.values():
            pairs[after] = before
    return pairs


def _pair_results(old: list[Result], new: list[Result], identities: Mapping[int, str]) -> Iterator[Change]:
    """Pairs one build's results, by the `identities` of their cases. Those with the same runner and name pair first."""
    sides: dict[str, tuple[list[Result], list[Result]]] = defaultdict(lambda: ([], []))
    for side, results in enumerate((old, new)):
        for result in results:
            sides[identities[id(result.case)]][side].append(result)
    for before, after in sides.values():
        if len(before) == 1 == len(after):
            yield Change(before[0], after[0])
        else:
            shared = Counter(map(_label, before)) & Counter(map(_label, after))
            yield from starmap(Change, zip_longest(_shared_first(before, shared.copy()), _shared_first(after, shared)))


def _label(result: Result) -> tuple[str, str]:
    return result.runner, str(result.case.get("name"))


def _shared_first(results: list[Result], shared: Counter[tuple[str, str]]) -> list[Result]:
    first: list[Result] = []
    rest: list[Result] = []
    for result in sorted(results, key=_label):
        shared[_label(result)] -= 1
        (first if shared[_label(result)] >= 0 else rest).append(result)
    return first + rest


def _kinds(result: Result, *, unexplained: bool = False) -> set[str]:
    return {item.kind for item in result.findings if not (unexplained and item.defect)}


def _measures(old: Result, new: Result) -> dict[str, str]:
    """Each field that is compared, with its name. Speed goes by the best measure that both runs have."""
    speeds = ("cycles", "estimated_cycles")
    speed = next((key for key in speeds if getattr(old, key) and getattr(new, key)), "instructions")
    return {speed: speed.replace("_", " "), "stack_bytes": "stack", "scratch_bytes": "scratch"}


class Comparison:
    def __init__(
        self, old: Record, new: Record, threshold: float, *, strict: bool = False, require_all: bool = True
    ) -> None:
        """`threshold` is a percentage. With `strict`, a case that is no longer run is a regression."""
        self.old, self.new, self.threshold, self.strict = old, new, threshold, strict
        self.require_all = require_all
        self.by_layer = old.is_of_same_model(new)
        self.builds = _pair_builds(old.run.builds, new.run.builds, across_targets=self.by_layer)
        self._has_two_models, self._totals = are_two_models(old, new), two_models(old, new, self.builds)
        self.libraries_differ = any(
            old.library_hashes.get(name, own) != own for name, own in new.library_hashes.items()
        )
        # Instrumented code costs more.
        self.costs_compare = (old.run.coverage is None) == (new.run.coverage is None)
        self.failures: list[Change] = []
        # Wrong before, and now wrong in another way.
        self.altered: list[Change] = []
        self.fixes: list[Change] = []
        self.lost: list[Change] = []
        # Each kernel and target that OLD's library had, and NEW's lacks.
        self.removed = self._removed()
        # Known defects that OLD never met, in cases that it did not run.
        self.newly_met: list[Change] = []
        self.tally: Counter[str] = Counter()
        self._shifts: dict[tuple[str, str, str, bool], Shift] = {}
        self._old_defects = {item.defect for result in old.with_findings for item in result.findings}
        self._changes = list(self._pair())
        self.mended = self._mended()
        for change in self._changes:
            self._sort(change)
        if self.costs_compare and not self._has_two_models:
            self._compare_code()
        for totals in self._totals:
            for measure in totals.measures():
                self._note("the whole model", totals.new.build, *measure)

    def _removed(self) -> list[tuple[str, str]]:
        """In runs of a model the runtime picks another kernel, or else the layer goes unchecked."""
        if self.by_layer or self._has_two_models or not self.libraries_differ:
            return []
        had = _tested(self.old) | {(entry.kernel, entry.target) for entry in self.old.entries("uncovered", "unbuilt")}
        lacks = {(str(entry.kernel), entry.target) for entry in self.new.entries("absent", "named-absent")}
        return sorted(lacks & had - _tested(self.new))

    def _mended(self) -> dict[str, set[str]]:
        """For each new build, the known defects that its old one met and that it meets nowhere."""
        met: dict[str, tuple[set[str], set[str]]] = {build: (set(), set()) for build in self.builds}
        for change in self._changes:
            if change.new and change.new.findings and change.new.build in met:
                met[change.new.build][1].update(defects_behind(change.new))
            if change.old and change.old.findings and change.new and change.new.outcome in ("pass", "known"):
                met[change.new.build][0].update(defects_behind(change.old))
        return {build: before - now for build, (before, now) in met.items()}

    def _pair(self) -> Iterator[Change]:
        old, new = ({key: list[Result]() for key in record.run.builds} for record in (self.old, self.new))
        # Two models have no case in common, however alike their layers look.
        for record, by_build in ((self.old, old), (self.new, new))[self._has_two_models :]:
            for result in record.results:
                by_build[result.build].append(result)
        # The targets of a record share their cases, so each is spelled out once.
        examples = {id(result.case): result for record in (self.old, self.new) for result in record.results}
        names = {key: (_layer_call if self.by_layer else _content)(result) for key, result in examples.items()}
        for build, results in new.items():
            before = old.pop(self.builds[build]) if build in self.builds else []
            yield from _pair_results(before, results, names)
        yield from (Change(result, None) for results in old.values() for result in results)

    def _sort(self, change: Change) -> None:
        old = change.old if change.old and change.old.outcome in CHECKED else None
        new = change.new if change.new and change.new.outcome in CHECKED else None
        if old and new:
            self.tally["common"] += 1
            if new.outcome != "pass" or old != new:
                self._sort_common(change, old, new)
        elif old:
            # A fault of the runtime has a result only while the model meets it.
            is_gone = (old.kernel, old.target) in self.removed or any(item.kind == "runtime" for item in old.findings)
            self.lost += [change] * (old.is_fixed_case and not is_gone)
        elif new:
            self.tally["added"] += 1
            if new.outcome == "fail":
                self.failures.append(change)
            elif {item.defect for item in new.findings} - self._old_defects:
                # Fuzzing lists no passes, so with another library this may well have been one.
                (self.failures if self.old.is_fuzzing and self.libraries_differ else self.newly_met).append(change)

    def _is_new_way(self, old: Result, new: Result) -> bool:
        """How far a compiler lets a load stray differs from build to build, and is no fault of the library's."""
        if old.build != new.build and mark_of(new) == "over-read":
            return False
        return _kinds(new) <= _kinds(old) and what_is_new(old, new) is not None

    def _is_excused(self, old: Result, new: Result) -> bool:
        """The rule is that of a run whose baseline is OLD. If NEW was such a run, it has the last word."""
        baseline = self.new.run.baseline
        if baseline and baseline.content_hash == self.old.run.library.content_hash and old.build == new.build:
            return True
        mended = self.mended[new.build].union(self.new.run.builds[new.build].mended or ())
        return held_against(new, old, mended).outcome == "known"

    def _sort_common(self, change: Change, old: Result, new: Result) -> None:
        before, after = old.outcome, new.outcome
        if after == "pass":
            self.fixes += [change] * (before != "pass")
        elif after == "known" and old.target != new.target:
            # In a model that is a known over-read of the new core's code, which the migration report advises on.
            self.tally["still known"] += before == "known"
        elif after == "known" and self._is_excused(old, new):
            has_changed = _kinds(old) - _kinds(new) or not is_comparable(old, new, self.mended[new.build])
            self.fixes += [change] * bool(has_changed)
            self.tally["still known"] += not has_changed
        elif before != "pass" and self._is_new_way(old, new):
            self.altered.append(change)
        elif (
            before == "pass"
            or _kinds(new) - _kinds(old)
            or _kinds(new, unexplained=True) - _kinds(old, unexplained=True)
            or (after == "fail" and new.runs.keys() - old.runs.keys())
            or ((before, after) == ("known", "fail") and not self.new.run.strict)
        ):
            self.failures.append(change)
        elif _kinds(old) - _kinds(new) and mark_of(new) == "over-read":
            self.fixes.append(change)
        else:
            self.tally[f"still {after}"] += 1
        # A run with wrong values may have left work out.
        if self.costs_compare and old.target == new.target and {mark_of(old), mark_of(new)} <= {"pass", "over-read"}:
            for key, measure in _measures(old, new).items():
                self._note(new.kernel, new.build, measure, getattr(old, key), getattr(new, key), new)

    def _note(
        self, kernel: str, build: str, measure: str, old: int | None, new: int | None, result: Result | None = None
    ) -> None:
        if old is None or new is None or old == new:
            return
        shift = Shift(kernel, build, measure, old, new, result)
        if abs(shift.percent) > self.threshold:
            earlier = self._shifts.get(key := (kernel, build, measure, new > old))
            worst = earlier if earlier and abs(earlier.percent) >= abs(shift.percent) else shift
            cases = 1 + (earlier.cases if earlier else 0)
            self._shifts[key] = Shift(kernel, build, measure, worst.old, worst.new, worst.result, cases)

    def _compare_code(self) -> None:
        for build, before in self.builds.items():
            is_alike = self.old.run.builds[before].target == self.new.run.builds[build].target
            sizes = (self.old.run.builds[before].code_bytes or {}) if is_alike else {}
            for kernel, size in (self.new.run.builds[build].code_bytes or {}).items():
                self._note(kernel, build, CODE_SIZE, sizes.get(kernel), size)

    def shifts(self, *, up: bool) -> list[Shift]:
        chosen = (shift for key, shift in self._shifts.items() if key[-1] == up)
        return sorted(chosen, key=lambda shift: (-abs(shift.percent), shift.kernel, shift.build, shift.measure))

    @property
    def regressed(self) -> bool:
        return bool(
            self.failures or self.altered or self.removed or self.shifts(up=True) or (self.strict and self.lost)
        )

    def _no_longer_run(self) -> set[tuple[str, str]]:
        """Fuzzing draws other cases each time, so there a kernel on a target has to do."""
        if not (self.old.is_fuzzing or self.new.is_fuzzing):
            return {(change.old.kernel, change.old.target) for change in self.lost if change.old}
        return _tested(self.old) - _tested(self.new) - set(self.removed)

    @functools.cached_property
    def gaps(self) -> list[NotChecked]:
        """Whatever the absence of a regression does not speak for."""
        had_no_cases = set(self.old.entries("uncovered"))
        gaps = [entry for entry in self.new.gaps if entry not in had_no_cases]
        is_explained = {(entry.kernel, entry.target) for entry in (*gaps, *self.new.entries("same-code"))}
        lost = sorted(self._no_longer_run() - is_explained)
        gaps += [NotChecked("no-longer-run", kernel, target, "no longer run") for kernel, target in lost]
        gaps += [gap for totals in self._totals for gap in totals.gaps]
        has_no_work = self.new.entries("same-code", "other-shards") and not self.old.checked
        if not (self.overlaps or has_no_work):
            gaps.append(NotChecked("nothing", None, "", "no case in common"))
        return gaps

    @property
    def exit_status(self) -> int:
        return exit_status(self.regressed, self.gaps, require_all=self.require_all)

    @property
    def overlaps(self) -> bool:
        """Whether anything was compared. Fuzzing lists no passes, so there a kernel on a target has to do."""
        if not (self.old.is_fuzzing or self.new.is_fuzzing):
            return bool(self.tally["common"] or self._totals)
        return bool(_tested(self.old) & _tested(self.new))


def _tested(record: Record) -> set[tuple[str, str]]:
    builds = record.run.builds
    fuzzed = {(entry.kernel, builds[entry.build].target) for entry in record.fuzzed}
    return fuzzed | {(result.kernel, result.target) for result in record.results if result.outcome in CHECKED}
