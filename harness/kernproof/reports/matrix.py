"""Kernels by target."""

import functools
from collections import Counter
from dataclasses import dataclass, field

from kernproof.reports.vocabulary import MARKS, Standing, Tag, fuzzed_standing, is_counted, standing_of, tags_of
from kernproof.results.record import Record
from kernproof.results.result import Result

_MARKS_BY_KIND = {"absent": "absent", "named-absent": "absent", "uncovered": "uncovered"}


@dataclass(frozen=True)
class Column:
    build: str
    runner: str
    target: str
    # What tells it from other columns of its target.
    detail: str

    @property
    def label(self) -> str:
        return f"{self.target} {self.detail}".strip()


@dataclass
class Cell:
    results: list[Result] = field(default_factory=list)
    # The runs of fuzzing, which are counted and not listed.
    fuzzed: Counter[Standing] = field(default_factory=Counter)
    # Those, and the results that are runs of their own.
    runs: Counter[Standing] = field(default_factory=Counter)
    # The mark that says why the kernel was not checked here.
    unchecked: str | None = None

    @functools.cached_property
    def tags(self) -> dict[Tag, int]:
        """With their runs, the worst first. A run with several kinds of finding counts under each."""
        tags: Counter[Tag] = Counter({Tag(self.unchecked): 0} if self.unchecked else {})
        for standing, runs in self.runs.items():
            tags.update(dict.fromkeys(tags_of(standing), runs))
        return {tag: tags[tag] for tag in sorted(tags, key=lambda tag: tag.rank)}

    @property
    def mark(self) -> str:
        return next(iter(self.tags)).mark

    @property
    def text(self) -> str:
        """Passes are left out beside anything worse."""
        return ", ".join(tag.text(runs) for tag, runs in self.tags.items() if tag.mark != "pass" or self.mark == "pass")

    def has(self, *outcomes: str) -> bool:
        return any(standing.outcome in outcomes for standing in self.runs)


Rows = dict[str, list[Cell]]


def _columns(record: Record, places: list[tuple[str, str]]) -> list[Column]:
    builds = record.run.builds
    columns = []
    for build, description in builds.items():
        target = description.target
        runners = [runner for key, runner in places if key == build] or [""]
        all_runners = {runner for key, runner in places if builds[key].target == target}
        several_builds = sum(other.target == target for other in builds.values()) > 1
        for runner in runners:
            is_board = runner != "" and record.run.runners[runner].kind != "qemu"
            details = [build] * several_builds + [runner] * (is_board or len(all_runners) > 1)
            columns.append(Column(build, runner, target, " ".join(d.removeprefix(target).strip() for d in details)))
    return columns


def matrix_of(record: Record) -> tuple[list[Column], Rows]:
    listed = record.by_build_and_runner()
    columns = _columns(
        record, list(dict.fromkeys([*listed, *((entry.build, entry.runner) for entry in record.fuzzed)]))
    )
    positions = {(column.build, column.runner): position for position, column in enumerate(columns)}
    unchecked = [(e.kernel, e) for e in record.not_checked if e.kernel and e.kind != "board" and e.layer is None]
    kernels = {result.kernel for result in record.results} | {entry.kernel for entry in record.fuzzed}
    rows = {kernel: [Cell() for _ in columns] for kernel in sorted(kernels | {kernel for kernel, _ in unchecked})}
    for place, results in listed.items():
        position = positions[place]
        for result in results:
            rows[result.kernel][position].results.append(result)
    for fuzzed in record.fuzzed:
        rows[fuzzed.kernel][positions[fuzzed.build, fuzzed.runner]].fuzzed[fuzzed_standing(fuzzed)] += fuzzed.runs
    reasons = {(kernel, entry.target): _MARKS_BY_KIND.get(entry.kind) for kernel, entry in unchecked}
    for kernel, cells in rows.items():
        for column, cell in zip(columns, cells, strict=True):
            others = [item for item in cell.results if item.outcome != "pass"]
            passes = Counter({Standing("pass"): len(cell.results) - len(others)})
            cell.runs = cell.fuzzed + passes + Counter(standing_of(item) for item in others if is_counted(item))
            # A user's case for an absent kernel is skipped, and absence is the reason to show.
            if not cell.has("pass", "known", "fail", "error"):
                cell.unchecked = reasons.get((kernel, column.target)) or (None if cell.runs else "none")
    return columns, rows if columns else {}


def sections(rows: Rows) -> dict[str, Rows]:
    """The rows under their headings, the worst first."""
    headed: dict[str, Rows] = {mark.section: {} for mark in MARKS.values()}
    for kernel, cells in rows.items():
        headed[MARKS[min((cell.mark for cell in cells), key=list(MARKS).index)].section][kernel] = cells
    return {heading: section for heading, section in headed.items() if section}
