"""A comparison in words, for a terminal and as Markdown."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kernproof.errors import shortened
from kernproof.reports import markup, tables
from kernproof.reports.comparison import Change, Comparison, Shift
from kernproof.reports.conclusion import Step
from kernproof.reports.facts import subject
from kernproof.reports.migration import migrations
from kernproof.reports.search import search_lines
from kernproof.reports.terminal import step_lines
from kernproof.reports.text import case_text, explain, explain_on_screen, fitted, gap, symptom, tolerance_notes
from kernproof.reports.unchecked import FATAL_STEPS, closing_lines
from kernproof.reports.vocabulary import term
from kernproof.reports.words import counted
from kernproof.results.record import smallest
from kernproof.results.result import Result

_MAX_EXPLAINED = 5
_MAX_TERMINAL_ROWS = 25


@dataclass(frozen=True)
class _Table:
    title: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


class Culprit(NamedTuple):
    """Where a regression came in."""

    kernel: str
    build: str
    regression: str
    commit: str


@dataclass(frozen=True)
class Additions:
    """What a command knows beyond the two records."""

    command: str = "compare"
    notes: Sequence[str] = ()
    culprits: Sequence[Culprit] = ()
    # Where the long ones of `explained_changes` are saved.
    folder: Path | None = None


NO_ADDITIONS = Additions()


def obstacle(comparison: Comparison) -> str | None:
    """Why the absence of a regression would prove nothing at all."""
    new, kinds = comparison.new, {entry.kind for entry in comparison.gaps}
    if "stopped" in kinds:
        return f"NEW is not a whole run. {gap(new)}"
    if "error" in kinds:
        first = next((result.reason for result in new.results if result.outcome == "error"), "")
        return f"{counted(new.counts['error'], 'run')} of NEW could not be made. The first: {first}"
    if "nothing" in kinds:
        return "OLD and NEW checked no case in common. Give both runs the same --target, --kernel and cases."
    return None


def _state(result: Result | None) -> str:
    if result is None:
        return "not listed"
    kinds = ", ".join(dict.fromkeys(term(item.kind).name for item in result.findings))
    return result.outcome + (kinds and f" ({kinds})")


def _case(result: Result) -> str:
    return shortened(str(result.case.get("name") or case_text(result)), 70)


def _change_table(title: str, changes: list[Change]) -> _Table:
    groups: dict[tuple[str, ...], list[Result]] = {}
    for change in changes:
        result = change.new or change.old
        assert result
        key = (result.kernel, result.build, f"{_state(change.old)} -> {_state(change.new)}")
        groups.setdefault(key, []).append(result)
    rows = [(*key, f"{len(results):,}", _case(smallest(results))) for key, results in sorted(groups.items())]
    return _Table(f"{title}: {len(changes):,}", ("Kernel", "Build", "Change", "Cases", "Smallest"), rows)


def _shift_table(title: str, shifts: list[Shift]) -> _Table:
    rows = [
        (
            *(shift.kernel, shift.build, shift.measure),
            f"{shift.old:,} -> {shift.new:,}" + f" ({shift.percent:+.1f}%)" * math.isfinite(shift.percent),
            *((f"{shift.cases:,}", _case(shift.result)) if shift.result else ("", "")),
        )
        for shift in shifts
    ]
    return _Table(f"{title}: {len(rows):,}", ("Kernel", "Build", "Measure", "Largest change", "Cases", "In"), rows)


def _mended_table(comparison: Comparison) -> _Table:
    builds: dict[str, list[str]] = {}
    for build, names in comparison.mended.items():
        for name in names:
            builds.setdefault(name, []).append(comparison.new.run.builds[build].target)
    titles = {name: defect.title for name, defect in comparison.old.defects.items()}
    rows = [(name, titles.get(name, ""), ", ".join(dict.fromkeys(builds[name]))) for name in sorted(builds)]
    return _Table(f"Known defects that are mended: {len(rows):,}", ("Name", "Defect", "On"), rows)


def _tables(comparison: Comparison, additions: Additions) -> list[_Table]:
    beyond = f"by more than {comparison.threshold:g}%"
    every = [
        _change_table("New failures", comparison.failures),
        _change_table("Wrong in a new way", comparison.altered),
        _Table(f"Kernels that NEW lacks: {len(comparison.removed):,}", ("Kernel", "Target"), comparison.removed),
        _Table("First commit of each regression", ("Kernel", "Build", "Regression", "Commit"), additions.culprits),
        _shift_table(f"Costs that rose {beyond}", comparison.shifts(up=True)),
        _change_table("Cases no longer run", comparison.lost),
        _change_table("New cases with a known defect that OLD did not meet", comparison.newly_met),
        _change_table("Fixes", comparison.fixes),
        _mended_table(comparison),
        _shift_table(f"Costs that fell {beyond}", comparison.shifts(up=False)),
    ]
    return [table for table in every if table.rows]


def explained_changes(comparison: Comparison) -> list[Result]:
    alike: dict[tuple[object, ...], list[Result]] = {}
    for change in (*comparison.failures, *comparison.altered):
        assert change.new
        kernel, _build, *signs = symptom(change.new)
        alike.setdefault((kernel, *signs), []).append(change.new)
    return [smallest(group) for group in list(alike.values())[:_MAX_EXPLAINED]]


def _notes(comparison: Comparison) -> Iterator[str]:
    old, new, tally = comparison.old, comparison.new, comparison.tally
    yield f"OLD: {subject(old)}"
    yield f"NEW: {subject(new)}"
    for name, record in (("OLD", old), ("NEW", new)):
        yield from (f"In {name}, {note}." for note in tolerance_notes(record))
    if comparison.libraries_differ:
        yield "The libraries differ in content."
    yield from (f"{before} is compared with {after}." for after, before in comparison.builds.items() if before != after)
    if (missing := gap(old)) and not (old.run.complete and old.run.shard == new.run.shard):
        yield f"OLD is not a whole run. {missing}"
    if old.is_fuzzing or new.is_fuzzing:
        yield (
            "Fuzzing lists only its distinct failures. One that is no longer listed may not be fixed: "
            "run its case file to see."
        )
    yield from search_lines(new)
    if not comparison.costs_compare:
        yield "Costs are not compared, since only one of the runs was instrumented for coverage."
    yield (
        f"{counted(tally['common'], 'listed run')} in common, of which {tally['still fail']:,} still fail and "
        f"{tally['still known']:,} still meet known defects. {tally['added']:,} are only in NEW."
    )


def _verdict(comparison: Comparison) -> str:
    status = ("No regression", "Regression", "No verdict")[comparison.exit_status]
    fixes, costs = len(comparison.fixes), len(comparison.shifts(up=True))
    altered = f"{len(comparison.altered):,} wrong in a new way, " * bool(comparison.altered)
    removed = {kernel for kernel, _ in comparison.removed}
    gone = f"{counted(len(removed), 'kernel')} removed, " * bool(removed)
    tally = (
        f"{counted(len(comparison.failures), 'new failure')}, {altered}{gone}{counted(costs, 'higher cost')}, "
        f"{fixes:,} {'fix' if fixes == 1 else 'fixes'}, {counted(len(comparison.lost), 'case')} no longer run"
    )
    part = " This answers for shard {}/{} alone.".format(*shard) if (shard := comparison.new.run.shard) else ""
    return f"{status}: {tally}.{part}"


def _steps(comparison: Comparison, additions: Additions) -> Iterator[Step]:
    if comparison.failures or comparison.altered:
        bisect = " Between two commits, --bisect finds the one at fault." * (
            additions.command == "diff" and not additions.culprits
        )
        yield Step(f"Mend each failure above. Its `replay` command runs it again.{bisect}")
    if comparison.removed:
        yield Step("Bring back the kernels that NEW lacks, or move their callers to others.")
    if comparison.shifts(up=True):
        yield Step("See where each cost rose with --profile, or accept it with a larger --threshold.")
    if comparison.strict and comparison.lost:
        yield Step("Give NEW the cases that it no longer runs, or drop --strict.")
    kinds = {entry.kind for entry in comparison.gaps}
    yield from (Step(f"For NEW: {FATAL_STEPS[kind]}") for kind in ("error", "stopped") if kind in kinds)


def _unchecked(comparison: Comparison) -> list[str]:
    return closing_lines(comparison.gaps, comparison.exit_status, require_all=comparison.require_all)


def _aligned(table: _Table) -> str:
    body = tables.table(table.headings, table.rows, most=_MAX_TERMINAL_ROWS)
    return f"{table.title}\n{textwrap.indent(body, '  ')}"


def _marked_up(table: _Table) -> str:
    return f"### {table.title}\n\n{tables.table(table.headings, table.rows, markdown=True, most=60)}"


def as_text(comparison: Comparison, additions: Additions = NO_ADDITIONS) -> str:
    aligned = [*map(_aligned, _tables(comparison, additions))]
    aligned += (move.text() for move in migrations(comparison.old, comparison.new, comparison.builds))
    failures = (explain_on_screen(item, comparison.new.run, additions.folder) for item in explained_changes(comparison))
    steps = (line for step in _steps(comparison, additions) for line in step_lines(step))
    ending = "\n".join([_verdict(comparison), *steps, *_unchecked(comparison)])
    notes = "\n".join([*_notes(comparison), *additions.notes])
    return "\n\n".join([fitted(notes), *failures, *map(fitted, aligned), fitted(ending)])


def as_markdown(comparison: Comparison, additions: Additions = NO_ADDITIONS) -> str:
    blocks = [
        f"## kernproof {additions.command}",
        f"**{_verdict(comparison)}** {markup.text(obstacle(comparison) or '')}".strip(),
        *(markup.text(step.text) for step in _steps(comparison, additions)),
        "\n".join(
            f"- {markup.text(note)}" for note in (*_unchecked(comparison), *_notes(comparison), *additions.notes)
        ),
        *(block for move in migrations(comparison.old, comparison.new, comparison.builds) for block in move.markdown()),
        *map(_marked_up, _tables(comparison, additions)),
        *(markup.fenced(explain(result, comparison.new.run)) for result in explained_changes(comparison)),
    ]
    return markup.document(blocks, "See the output of the command.")
