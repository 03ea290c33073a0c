"""The report as Markdown, short enough for a comment on a pull request."""

import functools
from collections.abc import Iterator

from kernproof.reports import facts, tables
from kernproof.reports.assurance import assurance_lines
from kernproof.reports.census import class_in_words
from kernproof.reports.conclusion import Step
from kernproof.reports.layers import LayerTable
from kernproof.reports.markup import document, fenced, folded, text
from kernproof.reports.matrix import Rows, sections
from kernproof.reports.overview import Overview
from kernproof.reports.profile import profile_tables
from kernproof.reports.search import missed_lines
from kernproof.reports.target_table import target_table
from kernproof.reports.text import MAX_EXPLAINED, case_text, explain, tally
from kernproof.reports.vocabulary import MARKS, standing_of, tags_of
from kernproof.reports.words import counted, listed, share
from kernproof.results.result import Result

_MAX_LISTED_RUNS = 100
table = functools.partial(tables.table, markdown=True, most=200)


def _step(step: Step) -> str:
    commands = (f"{label.capitalize()}:\n\n{fenced(command)}" for label, command in step.commands)
    return "\n\n".join([text(step.text), *commands])


def _layers(overview: Overview, layers: LayerTable) -> str:
    rows = (
        (
            *(str(row.index), row.operator, row.kernel or "", f"{row.verdict}: {row.note}".removesuffix(": ")),
            *(row.cost, f"{row.share:.1%}" if row.share else ""),
            *(row.scratch_bytes, row.stack_bytes),
        )
        for row in layers.rows
    )
    headings = ("Layer", "Operator", "Kernel", "Verdict", layers.unit.capitalize(), "Share", "Scratch", "Stack")
    total = ("", layers.totals.label, "", "", layers.totals.sum().value, "", "", "")
    return folded(f"Layers on {text(overview.label(layers.build, layers.runner))}", table(headings, [*rows, total]))


def _matrix(overview: Overview, heading: str, rows: Rows) -> str:
    headings = ["Kernel", *(column.label for column in overview.columns)]
    block = table(headings, ([kernel, *(cell.text for cell in cells)] for kernel, cells in rows.items()))
    title = f"{heading} ({counted(len(rows), 'kernel')})"
    is_urgent = heading in (MARKS[mark].section for mark in ("fail", "error", "wrong"))
    return f"### {title}\n\n{block}" if is_urgent or len(overview.matrix) <= 20 else folded(title, block)


def _failures(overview: Overview) -> Iterator[str]:
    if overview.failures:
        yield "### Failures"
    for group in overview.failures[:MAX_EXPLAINED]:
        spread = overview.spread(group)
        yield fenced(explain(group.example, overview.run) + (spread and f"\n  seen in: {spread}"))
    if len(overview.failures) > MAX_EXPLAINED:
        yield f"{counted(len(overview.failures) - MAX_EXPLAINED, 'more kind')} of failure: see index.html."


def _defects(overview: Overview) -> str:
    rows = []
    for name, group in overview.defects.items():
        defect = overview.record.defects[name]
        where = listed(overview.where(group), 8)
        kin = defect.same_cause_as
        reach = f"Same cause as {kin}" if kin in overview.defects else class_in_words(defect)
        rows.append((overview.defect_tag(name).text(), name, defect.title, reach, f"{group.runs:,}", where))
    return f"### Known defects\n\n{table(('Finding', 'Name', 'Defect', 'Class', 'Runs', 'On'), rows)}" if rows else ""


def _tested(overview: Overview) -> str:
    run = overview.run
    every, notes = facts.detectors(overview.record)
    rows = (
        (
            *(column.label, run.builds[column.build].compiler, " ".join(run.builds[column.build].flags)),
            *((facts.runner_text(run.runners[column.runner]), notes[column.runner]) if column.runner else ("", "")),
        )
        for column in overview.columns
    )
    blocks = [
        "\n".join(f"- {text(label)}: {text(value)}" for label, value in facts.run_facts(overview.record)),
        f"Detectors: {text(', '.join(every))}." * bool(every),
        table(("Target", "Compiler", "Flags", "Runner", "Detectors"), rows),
        fenced("\n".join(facts.commands(overview.record))),
    ]
    return folded("What was tested", "\n\n".join(filter(None, blocks)))


def _verified(overview: Overview) -> str:
    runs, builds = overview.record.verified, overview.run.builds
    kernels = sorted({kernel for kernel, _ in runs})
    rows = ([kernel, *(f"{runs[kernel, build]:,}" for build in builds)] for kernel in kernels)
    return folded("Runs whose values were verified", table(["Kernel", *builds], rows)) if runs else ""


def _missed(overview: Overview) -> str:
    rows = missed_lines(overview.record)
    return folded("Lines that no case ran", table(("File", "Lines"), rows)) if rows else ""


def _coverage(overview: Overview) -> str:
    rows = [
        (facts.PATH_NAMES.get(path, path), share(summary.lines), share(summary.branches))
        for path, summary in (overview.run.coverage or {}).items()
    ]
    return f"### Coverage\n\n{table(('Code path', 'Lines', 'Branches'), rows)}" if rows else ""


def _found(result: Result) -> str:
    return ", ".join(tag.text() for tag in tags_of(standing_of(result)))


def _legend(overview: Overview) -> str:
    marks = dict.fromkeys(tag.mark for tag in overview.tags)
    meanings = " · ".join(f"{MARKS[mark].sign} {MARKS[mark].meaning}" for mark in marks)
    return f"Numbers count runs. {text(meanings)}" if marks else ""


def _every_run(overview: Overview) -> str:
    if not 0 < len(overview.record.results) <= _MAX_LISTED_RUNS:
        return ""
    rows = (
        (kernel, column.label, str(result.case.get("name") or case_text(result)), _found(result))
        for kernel, cells in overview.matrix.items()
        for column, cell in zip(overview.columns, cells, strict=True)
        for result in cell.results
    )
    return folded("Runs", table(("Kernel", "Target", "Case", "Outcome"), rows))


def markdown_report(overview: Overview) -> str:
    matrices = [_matrix(overview, heading, rows) for heading, rows in sections(overview.matrix).items()]
    blocks = [
        f"## kernproof: {overview.conclusion.status}",
        f"**{text(overview.conclusion.verdict)}** {text(overview.left_out)}".strip(),
        *map(_step, overview.conclusion.steps),
        "\n".join(f"- {text(line)}" for line in overview.conclusion.unchecked),
        text(f"{tally(overview.record)} {facts.subject(overview.record)}"),
        "\n".join(f"- {text(overview.label(t.build, t.runner))}: {text(' '.join(t.summary))}" for t in overview.layers),
        target_table(overview.record, markdown=True),
        "\n".join(f"- **Before you ship:** {text(step)}" for step in overview.conclusion.before_shipping),
        "\n".join(f"- {text(line)}" for line in facts.limits(overview.record)),
        _tested(overview),
        *matrices[:1],
        _legend(overview),
        *_failures(overview),
        _defects(overview),
        *matrices[1:],
        "\n".join(f"- {text(line)}" for line in assurance_lines(overview.record)),
        _verified(overview),
        _missed(overview),
        _coverage(overview),
        *(folded(text(title), body) for title, body in profile_tables(overview.record, markdown=True)),
        *(_layers(overview, layers) for layers in overview.layers),
        _every_run(overview),
    ]
    return document(blocks, "See index.html.")
