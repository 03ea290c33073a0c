"""A record, arranged once for every format: the verdict, the matrix, and the failures grouped."""

import functools
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from msgspec.structs import replace

from kernproof.reports.census import in_order
from kernproof.reports.conclusion import Conclusion
from kernproof.reports.layers import layer_tables
from kernproof.reports.matrix import Column, matrix_of
from kernproof.reports.text import defects_met, symptom
from kernproof.reports.vocabulary import Tag, known_mark, standing_of, tags_of
from kernproof.reports.words import counted, listed
from kernproof.results.record import Record, smallest
from kernproof.results.result import Result
from kernproof.results.run import Run


@dataclass
class Group:
    """Results that look like one fault, on whichever columns."""

    results: list[Result] = field(default_factory=list)

    @functools.cached_property
    def example(self) -> Result:
        """The smallest of those that are wrong in the usual region of the output, which the very smallest may lack."""
        by_region: dict[str, list[Result]] = {}
        for result in self.results:
            by_region.setdefault(str([item.region for item in result.findings]), []).append(result)
        return smallest(by_region[max(sorted(by_region), key=lambda region: len(by_region[region]))])

    @property
    def rank(self) -> tuple[object, ...]:
        """A model's first layer comes first, and otherwise the worst harm."""
        first = self.results[0]
        return first.layer is None, first.layer or 0, tags_of(standing_of(first))[0].rank

    @property
    def runs(self) -> int:
        return sum(sum(result.runs.values()) for result in self.results)


def _for_other_readers(run: Run) -> Run:
    """Reports are sent on. A kernproof outside the project's folder is the sender's, and readers have their own."""
    program = PurePath(run.launcher[0] if run.launcher else "")
    return replace(run, launcher=None) if program.is_absolute() or ".." in program.parts else run


class Overview:
    def __init__(self, record: Record, folder: Path) -> None:
        self.record = record
        self.run = _for_other_readers(record.run)
        self.conclusion = Conclusion(Record(self.run, record.not_checked, record.results, record.counts), folder)
        self.columns, self.matrix = matrix_of(record)
        self.layers = layer_tables(record)
        self.failures, self.defects = self._groups()

    def _groups(self) -> tuple[list[Group], dict[str, Group]]:
        failures: dict[tuple[object, ...], Group] = {}
        defects: dict[str, Group] = {}
        cells = (cell for row in self.matrix.values() for cell in row)
        for result in (result for cell in cells for result in cell.results if result.outcome != "pass"):
            if result.outcome == "error":
                failures.setdefault((result.reason,), Group()).results.append(result)
            elif result.outcome == "fail":
                kernel, _build, *signs = symptom(result)
                failures.setdefault((kernel, result.layer, *signs), Group()).results.append(result)
            if result.findings:
                for name in defects_met(result):
                    defects.setdefault(name, Group()).results.append(result)
        groups = sorted(failures.values(), key=lambda group: group.rank)
        return groups, {name: defects[name] for name in self.defect_order if name in defects}

    @property
    def defect_order(self) -> list[str]:
        return in_order(self.record.defects)

    def defect_tag(self, name: str) -> Tag:
        kind = self.record.defects[name].kind
        return Tag(known_mark(kind), kind)

    @functools.cached_property
    def tags(self) -> list[Tag]:
        """All that the matrix and the listed results have, the worst first."""
        tags = {tag for cells in self.matrix.values() for cell in cells for tag in cell.tags}
        tags.update(tag for result in self.record.results if result.occurrences for tag in tags_of(standing_of(result)))
        return sorted(tags, key=lambda tag: (tag.rank, tag.kind or ""))

    @property
    def columns_by_target(self) -> dict[str, list[Column]]:
        return {one.target: [other for other in self.columns if other.target == one.target] for one in self.columns}

    def position(self, build: str, runner: str) -> int:
        return [(column.build, column.runner) for column in self.columns].index((build, runner))

    def label(self, build: str, runner: str) -> str:
        return self.columns[self.position(build, runner)].label

    def spread(self, group: Group) -> str:
        """Where else a group's example was seen, if anywhere."""
        return f"{group.runs:,} runs, on {listed(self.where(group), 8)}" if group.runs > 1 else ""

    def where(self, group: Group) -> list[str]:
        """The columns in which it was seen. Fuzzing knows them by target alone."""
        places = {(result.build, result.runner) for result in group.results}
        targets = {target for result in group.results for target in result.occurrences or ()}
        seen = [
            column for column in self.columns if (column.build, column.runner) in places or column.target in targets
        ]
        return list(dict.fromkeys(column.target if targets else column.label for column in seen))

    @property
    def mark(self) -> str:
        """Of the verdict."""
        return {"Fail": "fail", "Incomplete": "error"}.get(self.conclusion.status) or self.tags[0].mark

    @property
    def left_out(self) -> str:
        """What the verdict does not speak for."""
        facts = []
        if skipped := self.record.counts["skipped"]:
            facts.append(f"{counted(skipped, 'run')} skipped")
        for mark, words in (("uncovered", "not covered by any case"), ("absent", "absent on some or all targets")):
            if kernels := sum(any(cell.unchecked == mark for cell in cells) for cells in self.matrix.values()):
                facts.append(f"{counted(kernels, 'kernel')} {words}")
        if unbuilt := {entry.kernel for entry in self.record.entries("unbuilt")}:
            facts.append(f"{counted(len(unbuilt), 'kernel')} that could not be built for some target")
        if unreached := sum(all(cell.mark == "none" for cell in cells) for cells in self.matrix.values()):
            facts.append(f"{counted(unreached, 'kernel')} not run")
        if boards := [entry.target for entry in self.record.entries("board")]:
            facts.append(f"{counted(len(boards), 'board')} ({listed(boards)})")
        if layers := max((table.due - table.checked for table in self.layers), default=0):
            facts.append(f"{counted(layers, 'layer')} of the model")
        return f"Not checked: {listed(facts, 5)}." if facts else ""
