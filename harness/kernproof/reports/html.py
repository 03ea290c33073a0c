"""The report as one HTML file, which needs nothing beside it."""

from collections.abc import Iterator
from pathlib import PurePath

from kernproof.reports import facts, tables
from kernproof.reports.assurance import assurance_lines
from kernproof.reports.case_index import CaseIndex
from kernproof.reports.overview import Overview
from kernproof.reports.page_data import choices_of, page_data
from kernproof.reports.profile import profile_tables
from kernproof.reports.search import missed_lines
from kernproof.reports.text import explain_all, known_defect_lines, library_name, tally
from kernproof.reports.vocabulary import MARKS, severity, term
from kernproof.reports.words import listed, share
from kernproof.storage import TEMPLATES
from kernproof.templating import render

PAGE_BYTES = 4_800_000
_LEAST_DATA_BYTES = 500_000
# Each may use what stands before it.
_SCRIPTS = ("dom", "data", "filter", "picture", "card", "matrix", "layers", "findings", "costs", "runs", "page")
_OUTCOMES = {
    "fail": "failed",
    "new": "failed, with a new finding",
    "explained": "failed, by known defects",
    "error": "errors",
    "known": "met known defects",
    "pass": "passed",
    "skipped": "skipped",
    "uncovered": "not covered",
    "absent": "absent",
}


def _outcomes(overview: Overview) -> dict[str, str]:
    """What the filter offers: the outcomes that this record has."""
    cells = [cell for row in overview.matrix.values() for cell in row]
    present = {choice for cell in cells for standing in cell.runs for choice in choices_of(standing)}
    present |= {cell.unchecked for cell in cells if cell.unchecked}
    if "explained" not in present:
        present.discard("new")
    return {value: words for value, words in _OUTCOMES.items() if value in present}


def _plain_text(overview: Overview) -> str:
    """For where scripts do not run, as on many CI servers."""
    rows = ([kernel, *(cell.text for cell in cells)] for kernel, cells in overview.matrix.items())
    blocks = [
        tally(overview.record),
        tables.table(["Kernel", *(column.label for column in overview.columns)], rows),
        explain_all([group.example for group in overview.failures], overview.run),
        "\n".join(known_defect_lines(overview.record)),
    ]
    return "\n\n".join(filter(None, blocks))


def html_report(overview: Overview, index: CaseIndex) -> Iterator[str]:
    """Yields the file in pieces."""
    marks = {tag.mark for tag in overview.tags}
    page = render(
        "report/index.html.j2",
        overview=overview,
        record=overview.record,
        run=overview.run,
        model_name=overview.run.model and PurePath(overview.run.model.file).name,
        library=library_name(overview.record),
        conclusion=overview.conclusion,
        notes=overview.conclusion.unchecked + facts.limits(overview.record) + assurance_lines(overview.record),
        missed=missed_lines(overview.record),
        share=share,
        profiles=list(profile_tables(overview.record)),
        marks=MARKS,
        legend={name: mark for name, mark in MARKS.items() if name in marks},
        outcomes=_outcomes(overview),
        terms={kind: term(kind) for kind in sorted(filter(None, (tag.kind for tag in overview.tags)), key=severity)},
        plain_text=_plain_text(overview),
        style=(TEMPLATES / "report/style.css").read_text("utf-8"),
        facts=facts,
        listed=listed,
    )
    script = "\n".join((TEMPLATES / f"report/script/{name}.js").read_text("utf-8") for name in _SCRIPTS)
    budget = PAGE_BYTES - len((page + script).encode(errors="backslashreplace"))
    # The data goes in last, once it is known how much room the rest has left it.
    body, end, tail = page.rpartition("</body>")
    yield f'{body}<script type="application/json" id="data">'
    yield from page_data(overview, index, max(budget, _LEAST_DATA_BYTES))
    yield f'</script>\n<script type="module">\n{script}</script>\n{end}{tail}'
