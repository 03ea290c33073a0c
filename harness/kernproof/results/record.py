"""The record of a run, which is results.json and the only source of every report."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kernproof.results.result import Result
from kernproof.results.run import DefectInfo, Found, FuzzedRuns, Part, Run
from kernproof.results.unchecked import NotChecked, exit_status

FORMAT = 1
RESULTS = "results.json"
CHECKED = ("pass", "known", "fail")


def cost_of(result: Result) -> int | None:
    """Cycles where they were counted, or else their estimate, or else instructions."""
    return (result.estimated_cycles or result.instructions) if result.cycles is None else result.cycles


def cost_unit(results: Iterable[Result]) -> str:
    """What `cost_of` counts, for the results of one build on one runner."""
    units = {"cycles" if r.cycles is not None else "estimated cycles" if r.estimated_cycles else None for r in results}
    return min(filter(None, units), default="instructions")


def peak(sizes: Iterable[int | None]) -> int | None:
    return max((size for size in sizes if size is not None), default=None)


def smallest(results: Iterable[Result]) -> Result:
    """Ties go by the seed, so that the choice does not depend on how a run was sharded."""
    return min(results, key=lambda result: (result.size, str(result.case.get("seed"))))


def mark_of(result: Result) -> str:
    """The outcome, with `known` told apart into a mere `over-read` and anything `harmful`."""
    if result.outcome != "known":
        return result.outcome
    return "over-read" if {item.kind for item in result.findings} == {"over-read"} else "harmful"


def found_in(result: Result) -> tuple[Found, ...]:
    """Equal for results with the same kinds of finding and the same known defects."""
    pairs = sorted({(item.kind, item.defect or "") for item in result.findings})
    return tuple(Found(kind, defect or None) for kind, defect in pairs)


def cell_of(result: Result) -> FuzzedRuns:
    """The entry of `run.fuzzed` that counts it, with no runs yet."""
    found = found_in(result) if result.findings else ()
    return FuzzedRuns(
        result.kernel, result.build, result.runner, mark_of(result), runs=0, findings=found, compared=result.compared
    )


def is_verified(result: Result) -> bool:
    """Whether the run's values were compared with the reference, and are right."""
    return result.output_digest is not None and (result.outcome == "pass" or mark_of(result) == "over-read")


def natural_order(name: str) -> list[str]:
    """Sorts cortex-m7 before cortex-m33."""
    return [piece.zfill(12) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def shard_plan(part: Part) -> tuple[object, ...]:
    """Equal for the shards of one run."""
    return part.shard and part.shard[1], part.seed, part.plan, part.runner_kinds


def skipped_layers(run: Run, results: Iterable[Result], listed: Iterable[NotChecked]) -> list[NotChecked]:
    """An entry for each layer and target on which a call was not checked, unless it is `listed` already."""
    layers = {layer.index: layer.operator for layer in run.model.layers} if run.model else {}
    known, entries = {(entry.target, entry.layer) for entry in listed}, []
    for result in results if layers else ():
        if result.layer in layers and result.outcome not in CHECKED and (result.target, result.layer) not in known:
            known.add((result.target, result.layer))
            reason = result.reason or result.outcome
            entries.append(NotChecked("layer", layers[result.layer], result.target, reason, result.layer))
    return entries


@dataclass(frozen=True, init=False)
class Record:
    run: Run
    not_checked: tuple[NotChecked, ...]
    results: tuple[Result, ...]
    # Of every run, which in fuzzing is more than `results` lists.
    counts: Counter[str]

    def __init__(
        self,
        run: Run,
        not_checked: Sequence[NotChecked],
        results: Sequence[Result],
        counts: Mapping[str, int] | None = None,
    ) -> None:
        outcomes = Counter([result.outcome for result in results] if counts is None else counts)
        vars(self).update(run=run, not_checked=tuple(not_checked), results=tuple(results), counts=outcomes)

    @functools.cached_property
    def with_findings(self) -> list[Result]:
        """They are few beside the passes of a suite, so what concerns them alone starts here."""
        return [result for result in self.results if result.findings]

    def by_build_and_runner(self) -> dict[tuple[str, str], list[Result]]:
        """In the order of the builds."""
        groups: dict[tuple[str, str], list[Result]] = {}
        for result in self.results:
            groups.setdefault((result.build, result.runner), []).append(result)
        builds = list(self.run.builds)
        return {key: groups[key] for key in sorted(groups, key=lambda key: (builds.index(key[0]), key[1]))}

    @property
    def parts(self) -> tuple[Part, ...]:
        """How each run in this record was made. There are several once records are merged."""
        own = {name: getattr(self.run, name) for name in Part.__struct_fields__}
        own["runner_kinds"] = ", ".join(sorted({runner.kind for runner in self.run.runners.values()}))
        return self.run.parts or (Part(**own),)

    @property
    def missing_shards(self) -> list[str]:
        """As I/N."""
        present: dict[tuple[int, object], set[int]] = {}
        for part in self.parts:
            if part.shard:
                present.setdefault((part.shard[1], shard_plan(part)), set()).add(part.shard[0])
        return [
            f"{number}/{total}"
            for (total, _), numbers in present.items()
            for number in range(1, total + 1)
            if number not in numbers
        ]

    @property
    def library_hashes(self) -> dict[str, str]:
        library = self.run.library
        main = {library.name: str(library.content_hash)} if library.name else {}
        return main | (self.run.other_libraries or {})

    @property
    def defects(self) -> Mapping[str, DefectInfo]:
        return self.run.defects or {}

    @property
    def is_fuzzing(self) -> bool:
        return self.run.fuzz is not None or self.run.fuzzed is not None

    @property
    def fuzzed(self) -> tuple[FuzzedRuns, ...]:
        return self.run.fuzzed or ()

    @property
    def uncompared(self) -> int:
        """Runs that are excused with more than an over-read, on the word of a known defect's entry alone."""
        fuzzed = sum(cell.runs for cell in self.fuzzed if cell.mark == "harmful" and not cell.compared)
        listed = (result for result in self.with_findings if result.occurrences is None and not result.compared)
        return fuzzed + sum(mark_of(result) == "harmful" for result in listed)

    @functools.cached_property
    def verified(self) -> Counter[tuple[str, str]]:
        """How many runs had their values verified, by kernel and build."""
        runs = Counter([(item.kernel, item.build) for item in self.results if not item.cause and is_verified(item)])
        for cell in self.fuzzed:
            runs[cell.kernel, cell.build] += cell.runs * (cell.mark in ("pass", "over-read"))
        return runs

    @functools.cached_property
    def ulps(self) -> dict[str, float]:
        """The largest error of each float kernel, among the runs that passed."""
        runs: tuple[Result | FuzzedRuns, ...] = (*self.results, *self.fuzzed)
        measured = sorted((item.ulps, item.kernel) for item in runs if item.ulps is not None)
        return {kernel: ulps for ulps, kernel in measured}

    @property
    def checked(self) -> int:
        return sum(self.counts[outcome] for outcome in CHECKED)

    def is_of_same_model(self, other: "Record") -> bool:
        ours, theirs = self.run.model, other.run.model
        return bool(ours and theirs and ours.content_hash and ours.content_hash == theirs.content_hash)

    def entries(self, *kinds: str) -> list[NotChecked]:
        return [entry for entry in self.not_checked if entry.kind in kinds]

    @property
    def gaps(self) -> list[NotChecked]:
        """All that was asked for and went unchecked, with whatever keeps the run as a whole from a verdict."""
        gaps = [entry for entry in self.not_checked if entry.was_asked_for]
        if self.counts["error"]:
            gaps.append(NotChecked("error", None, "", "some runs could not be made"))
        if not self.run.complete:
            gaps.append(NotChecked("stopped", None, "", "it is not a whole run"))
        if not (self.checked or self.entries("same-code", "other-shards")):
            gaps.append(NotChecked("nothing", None, "", "nothing was checked"))
        return gaps

    @property
    def exit_status(self) -> int:
        return exit_status(bool(self.counts["fail"]), self.gaps, require_all=self.run.require_all)
