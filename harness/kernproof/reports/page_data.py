"""A record as the page's script reads it. templates/report/script/data.js has the layout.

What a run means is decided here, and the script only selects, counts and draws. Runs that do not fit the budget are
still counted, so no number on the page depends on its size.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, repeat, zip_longest

import msgspec

from kernproof.reports import facts
from kernproof.reports.case_index import CaseIndex
from kernproof.reports.census import class_in_words
from kernproof.reports.matrix import Cell
from kernproof.reports.overview import Overview
from kernproof.reports.replay import replay_prefix
from kernproof.reports.text import PATH_KEYS, extras, symptom
from kernproof.reports.vocabulary import MARKS, TERMS, Standing, Tag, is_counted, standing_of, tags_of, term
from kernproof.results.finding import MAP_CELLS
from kernproof.results.record import CHECKED, cost_of, cost_unit
from kernproof.results.result import Result

_SHOWN = ("kind", "message", "defect", "axes", "first", "picture")
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_spell = json.JSONEncoder(ensure_ascii=False).encode


def _script_json(value: object) -> str:
    """JSON that nothing in it can end, inside a <script> element."""
    return _encode(value).replace("<", "\\u003c")


class _Table:
    """Distinct pieces of JSON, by number."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0

    def number(self, piece: str) -> int:
        if piece not in self.numbers:
            self.numbers[piece] = len(self.numbers)
            self.size += len(piece.encode(errors="backslashreplace")) + 1
        return self.numbers[piece]

    def __str__(self) -> str:
        return f"[{','.join(self.numbers)}]"


def choices_of(standing: Standing) -> list[str]:
    """The values of the page's outcome filter that select such a run."""
    detail = ["explained" if standing.is_explained else "new"] * (standing.outcome == "fail")
    return [standing.outcome, *detail, *(tag.kind for tag in tags_of(standing) if tag.kind)]


class _Packer:
    def __init__(self, index: CaseIndex, tags: list[Tag], most_detail_bytes: int) -> None:
        """Past `most_detail_bytes`, findings go without their messages and pictures."""
        self._index, self._most_detail_bytes = index, most_detail_bytes
        self._tags = {tag: number for number, tag in enumerate(tags)}
        self.fields, self.cases, self.details = _Table(), _Table(), _Table()
        # Of those tables, and of every row so far.
        self.size = 0
        self._field_numbers: dict[tuple[str, str], str] = {}
        self._case_numbers: dict[tuple[int, int | None, int | None], str] = {}
        self._symptoms: dict[tuple[object, ...], int] = {}
        self._plain_details: dict[tuple[object, ...], str] = {}

    def _number(self, table: _Table, piece: str) -> str:
        before, number = table.size, table.number(piece)
        self.size += table.size - before
        return str(number)

    def _new_field(self, key: str, value: object) -> str:
        text = f"{_spell(key)}: {value if type(value) is int else _spell(value)}"
        number = self._field_numbers[key, repr(value)] = self._number(self.fields, _script_json(text))
        return number

    def _new_case(self, result: Result) -> str:
        # A call that is meant to be refused does no work.
        work = "0,0" if "refused" in result.case else f"{result.macs or 0},{result.elements or 0}"
        known = self._field_numbers.get
        fields = [known((name, repr(value))) or self._new_field(name, value) for name, value in result.case.items()]
        return self._number(self.cases, f"[{','.join([work, *fields])}]")

    def detail(self, standing: Standing, **more: object) -> str:
        detail = {
            "choices": choices_of(standing),
            "tags": [self._tags[tag] for tag in tags_of(standing)],
            "defects": list(dict.fromkeys(item.defect for item in standing.findings if item.defect)),
        }
        given = {key: value for key, value in (detail | more).items() if value not in (None, [], "")}
        return self._number(self.details, _script_json(given))

    def _listed_detail(self, result: Result) -> str:
        keys = _SHOWN if self.details.size < self._most_detail_bytes else ("kind", "defect")
        # One thing that keeps cases from being run is one failure, whichever kernels it hits.
        signs = (result.reason,) if result.outcome == "error" else (result.kernel, result.layer, *symptom(result)[2:])
        # A run with wrong values may have left work out, and what fuzzing lists is shrunk.
        has_rate = result.outcome in CHECKED and all(item.kind == "over-read" for item in result.findings)
        return self.detail(
            standing_of(result),
            findings=[{key: item[key] for key in keys if key in item} for item in msgspec.to_builtins(result.findings)],
            reason=result.reason,
            # The page is often sent alone, so a link to a file beside it would be dead.
            facts=[
                [label, text + ", in the folder of results" * (label in PATH_KEYS.values())]
                for label, text in extras(result).items()
            ],
            layer=result.layer,
            symptom=self._symptoms.setdefault(signs, len(self._symptoms)) if result.is_wrong else None,
            region="; ".join(item.region for item in result.findings if item.region) if result.is_wrong else None,
            hasRate=(has_rate and result.cause is None) or None,
            cause=result.cause,
            occurrences=result.occurrences,
            isExample=not is_counted(result) or None,
        )

    def row(self, result: Result) -> str:
        key = self._index.number(result), result.macs, result.elements
        case = self._case_numbers.get(key) or self._case_numbers.setdefault(key, self._new_case(result))
        has_more = result.layer is not None or result.case_file or result.occurrences
        if result.outcome in ("pass", "known") and not has_more:
            # Most runs differ from thousands of others in nothing but their case and their costs.
            known, signs = self._plain_details, (result.outcome, result.findings)
            detail = known.get(signs) or known.setdefault(signs, self._listed_detail(result))
        else:
            detail = self._listed_detail(result)
        cost, stack, scratch = cost_of(result), result.stack_bytes, result.scratch_bytes
        row = (
            f"{case},{detail},{-1 if cost is None else cost},"
            f"{-1 if stack is None else stack},{-1 if scratch is None else scratch}"
        )
        self.size += len(row) + 1
        return row


def _by_urgency(cells: list[Cell]) -> Iterator[tuple[int, Result]]:
    """Failures come first and passes last. Cells take turns, so that each keeps some of its runs."""
    for outcomes in (("fail", "error"), ("known", "skipped"), ("pass",)):
        queues = (
            zip(repeat(at), [item for item in cell.results if item.outcome in outcomes])
            for at, cell in enumerate(cells)
        )
        yield from filter(None, chain.from_iterable(zip_longest(*queues)))


def _columns(overview: Overview) -> Iterator[dict[str, object]]:
    layers = {(table.build, table.runner): table for table in overview.layers}
    verified = overview.record.verified
    for position, column in enumerate(overview.columns):
        build, table = overview.run.builds[column.build], layers.get((column.build, column.runner))
        results = (result for row in overview.matrix.values() for result in row[position].results)
        yield asdict(column) | {
            "label": column.label,
            "path": build.path,
            "pathName": facts.PATH_NAMES.get(build.path or ""),
            "replay": column.runner and replay_prefix(column.build, column.runner, overview.run),
            "unit": cost_unit(results),
            "isFuzzed": any(row[position].fuzzed for row in overview.matrix.values()),
            "verified": [verified[kernel, column.build] for kernel in overview.matrix],
            "codeBytes": [(build.code_bytes or {}).get(kernel) for kernel in overview.matrix],
            "layers": table and [asdict(row) | {"isFirst": row is table.first_divergence} for row in table.rows],
            "layersVerdict": table and " ".join(table.summary),
            "layersTotal": table
            and {"label": table.totals.label, "whole": table.totals.whole and cost_of(table.totals.whole)},
        }


def _head(overview: Overview, tags: list[Tag]) -> dict[str, object]:
    record = overview.record
    kinds = dict.fromkeys([*TERMS, *(tag.kind for tag in tags if tag.kind)])
    return {
        "command": record.run.command,
        "kernels": list(overview.matrix),
        "columns": list(_columns(overview)),
        "marks": {name: asdict(mark) for name, mark in MARKS.items()},
        "terms": {kind: {"name": term(kind).name, "many": term(kind).after(2)} for kind in kinds},
        "tags": [tag._asdict() | {"alone": tag.words(0), "one": tag.words(1), "many": tag.words(2)} for tag in tags],
        "defects": [
            msgspec.to_builtins(record.defects[name])
            | {"id": name, "mark": overview.defect_tag(name).mark, "reach": class_in_words(record.defects[name])}
            for name in overview.defect_order
        ],
        "coverage": [
            {"kernel": kernel, "path": path, "text": facts.coverage_text(path, covered)}
            for path, coverage in (overview.run.coverage or {}).items()
            for kernel, covered in coverage.kernels.items()
        ],
        "ulps": [[kernel, f"{ulps:,g}"] for kernel, ulps in record.ulps.items()],
        "mapCells": MAP_CELLS,
    }


def page_data(overview: Overview, index: CaseIndex, budget: int) -> Iterator[str]:
    """Yields at most about `budget` bytes of JSON, in pieces. Pictures and messages may take half of that."""
    tags = overview.tags
    packer = _Packer(index, tags, budget // 2)
    cells = [cell for row in overview.matrix.values() for cell in row]
    head = _script_json(_head(overview, tags))
    rows: list[list[str]] = [[] for _ in cells]
    unlisted = [Counter(cell.fuzzed) for cell in cells]
    # Room is kept for counting every run.
    counts = {standing: packer.detail(standing) for cell in cells for standing in cell.runs}
    room = budget - len(head.encode(errors="backslashreplace")) - sum(20 + 16 * len(cell.runs) for cell in cells)
    for position, result in _by_urgency(cells):
        if room > packer.size:
            rows[position].append(packer.row(result))
        elif is_counted(result):
            unlisted[position][standing_of(result)] += 1
    tallies = [[[int(counts[standing]), runs] for standing, runs in cell.items()] for cell in unlisted]
    for tally, cell in zip(tallies, cells, strict=True):
        if cell.unchecked:
            tally.append([int(packer.detail(Standing(cell.unchecked))), 0])
    yield f'{head[:-1]},"unlisted":{_script_json(tallies)}'
    for name, table in (("fields", packer.fields), ("cases", packer.cases), ("details", packer.details)):
        yield f',"{name}":{table}'
    yield ',"listed":['
    yield from (f"{',' * bool(position)}[{','.join(cell)}]" for position, cell in enumerate(rows))
    yield "]}"
