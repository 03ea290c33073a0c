"""The report as JUnit XML: a suite for each kernel and column, and a test for each listed run."""

from collections import Counter
from collections.abc import Iterator, Mapping
from html import escape

from kernproof.reports.case_index import CaseIndex
from kernproof.reports.matrix import Cell, Column
from kernproof.reports.overview import Overview
from kernproof.reports.text import explain, problem
from kernproof.results.result import Result

# A known defect is an expected failure, which JUnit has long written as a skip.
_ELEMENTS = {"fail": "failure", "error": "error", "known": "skipped", "skipped": "skipped"}
# Beyond these, a failure has its message alone. The example of every group is explained in any case.
MAX_EXPLAINED = 1000


def _attribute(text: object) -> str:
    """A parser turns any white space in an attribute into a blank, unless it is written as a reference."""
    return escape(str(text)).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


def _element(tag: str, attributes: Mapping[str, object], content: str = "") -> str:
    """ElementTree would take ten times as long over the 100,000 tests of a suite."""
    start = tag + "".join(f' {name}="{_attribute(value)}"' for name, value in attributes.items())
    return f"<{start}>{content}</{tag}>" if content else f"<{start} />"


def _test(classname: str, name: str, content: str = "") -> str:
    return _element("testcase", {"classname": classname, "name": name}, content) + "\n"


def _totals(outcomes: Counter[str]) -> dict[str, int]:
    skipped = outcomes["known"] + outcomes["skipped"]
    return {"tests": outcomes.total(), "failures": outcomes["fail"], "errors": outcomes["error"], "skipped": skipped}


class _Writer:
    def __init__(self, overview: Overview, index: CaseIndex) -> None:
        self._overview, self._index = overview, index
        self._names = [_attribute(case.get("name") or f"seed {case.get('seed')}") for case in index.cases]
        wrong = [result for group in overview.failures for result in group.results]
        examples = [group.example for group in overview.failures]
        self._explained = {id(result) for result in examples + wrong[:MAX_EXPLAINED]}
        self._ulps = overview.record.ulps
        self._defect_names = {
            name: f"{name} ({defect.defect_class})" if defect.defect_class else name
            for name, defect in overview.record.defects.items()
        }
        self.suites: list[str] = []
        self.totals: Counter[str] = Counter()

    def _add_suite(self, name: str, outcomes: Counter[str], content: str) -> None:
        self.totals += outcomes
        self.suites.append(_element("testsuite", {"name": name, **_totals(outcomes)}, f"\n{content}") + "\n")

    def _outcome(self, result: Result) -> str:
        if result.outcome == "known":
            names = dict.fromkeys(self._defect_names[item.defect] for item in result.findings if item.defect)
            kind, message = "known", f"Known defect {', '.join(names)}"
        else:
            kind, message = result.findings[0].kind if result.findings else result.outcome, problem(result)
        text = explain(result, self._overview.run) if id(result) in self._explained else ""
        return _element(_ELEMENTS[result.outcome], {"type": kind, "message": message}, escape(text, quote=False))

    def _properties(self, kernel: str, column: Column) -> str:
        run, ulps = self._overview.run, self._ulps.get(kernel)
        properties = {
            "stated tolerance": (run.tolerances or {}).get(kernel),
            "largest error in units in the last place": None if ulps is None else f"{ulps:g}",
            "blind detectors": ", ".join(run.runners[column.runner].blind),
            "baseline": run.baseline and run.baseline.source,
        }
        given = "".join(_element("property", {"name": key, "value": text}) for key, text in properties.items() if text)
        return given and _element("properties", {}, given)

    def add_cell(self, kernel: str, column: Column, cell: Cell) -> None:
        outcomes: Counter[str] = Counter([result.outcome for result in cell.results])
        lines = [self._properties(kernel, column)]
        if cell.fuzzed and cell.mark == "pass":
            outcomes["pass"] += 1
            lines.append(_test(kernel, f"random cases [{column.label}]"))
        classname, label, seen = _attribute(kernel), _attribute(column.label), dict[str, int]()
        for result, number in zip(cell.results, self._index.numbers(cell.results), strict=True):
            name = self._names[number]
            # CI servers fold tests of one name together, and a pass could hide a failure.
            seen[name] = repeat = seen.get(name, 0) + 1
            suffix = f" #{repeat}" if repeat > 1 else ""
            end = " />" if result.outcome == "pass" else f">{self._outcome(result)}</testcase>"
            lines.append(f'<testcase classname="{classname}" name="{name} [{label}]{suffix}"{end}\n')
        self._add_suite(f"{kernel} on {column.label}", outcomes, "".join(lines))

    def add_unchecked_layers(self) -> None:
        tests = [
            _test(
                "model",
                f"layer {entry.layer} {entry.kernel} [{entry.target}]",
                _element("skipped", {"type": "incomplete", "message": f"Incomplete: {entry.reason}"}),
            )
            for entry in self._overview.record.entries("layer")
        ]
        if tests:
            self._add_suite("layers not checked", Counter(skipped=len(tests)), "".join(tests))

    def add_verdict(self) -> None:
        """A run can be wrong, or incomplete, with no test to show for it."""
        status = self._overview.record.exit_status
        if status and not self.totals["fail"] and not self.totals["error"]:
            outcome = "fail" if status == 1 else "error"
            verdict = _element(_ELEMENTS[outcome], {"message": self._overview.conclusion.verdict})
            self._add_suite("kernproof", Counter([outcome]), _test("kernproof", "the whole run", verdict))


def junit_report(overview: Overview, index: CaseIndex) -> Iterator[str]:
    """Yields the file in pieces."""
    writer = _Writer(overview, index)
    for kernel, cells in overview.matrix.items():
        for column, cell in zip(overview.columns, cells, strict=True):
            if cell.results or cell.runs:
                writer.add_cell(kernel, column, cell)
    writer.add_unchecked_layers()
    writer.add_verdict()
    totals = " ".join(f'{name}="{count}"' for name, count in _totals(writer.totals).items())
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="kernproof" {totals}>\n'
    yield from writer.suites
    yield "</testsuites>\n"
