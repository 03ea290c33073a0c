"""The report as JUnit XML: a suite for each kernel and column, and a test for each listed run."""

from collections import Counter
from collections.abc import Iterator
from html import escape

from kernproof.reports.case_index import CaseIndex
from kernproof.reports.overview import Cell, Column, Overview
from kernproof.reports.text import explain, problem
from kernproof.verdict.finding import Result

# A known defect is an expected failure, which JUnit has long written as a skip.
_ELEMENTS = {"fail": "failure", "error": "error", "known": "skipped", "skipped": "skipped"}
# Beyond these, a failure has its message alone. The example of every group is explained in any case.
MAX_EXPLAINED = 1000


def _totals(outcomes: Counter[str]) -> str:
    return (
        f'tests="{outcomes.total()}" failures="{outcomes["fail"]}" errors="{outcomes["error"]}" '
        f'skipped="{outcomes["known"] + outcomes["skipped"]}"'
    )


def _attribute(text: str) -> str:
    """A parser would turn plain line breaks and tabs into spaces."""
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


class _Writer:
    def __init__(self, overview: Overview, index: CaseIndex) -> None:
        self._overview, self._index = overview, index
        self._names = [_attribute(str(case.get("name") or f"seed {case.get('seed')}")) for case in index.cases]
        wrong = [result for group in overview.failures for result in group.results]
        examples = [group.example for group in overview.failures]
        self._explained = {id(result) for result in examples + wrong[:MAX_EXPLAINED]}
        self.totals: Counter[str] = Counter()

    def _outcome(self, result: Result) -> str:
        element, message = _ELEMENTS[result["outcome"]], problem(result)
        kind = result["findings"][0]["kind"] if result["findings"] else result["outcome"]
        if result["outcome"] == "known":
            names = dict.fromkeys(item["defect"] for item in result["findings"] if "defect" in item)
            kind, message = "known", f"Known defect {', '.join(names)}"
        text = escape(explain(result, self._overview.run), quote=False) if id(result) in self._explained else ""
        return f'<{element} type="{_attribute(kind)}" message="{_attribute(message)}">{text}</{element}>'

    def suite(self, kernel: str, column: Column, cell: Cell) -> Iterator[str]:
        outcomes = Counter(result["outcome"] for result in cell.results)
        start, label = f'<testcase classname="{_attribute(kernel)}" name="', _attribute(column.label)
        if random_cases := cell.fuzzed and cell.mark == "pass":
            outcomes["pass"] += 1
        self.totals += outcomes
        yield f'<testsuite name="{_attribute(kernel)} on {label}" {_totals(outcomes)}>'
        if random_cases:
            yield f'{start}random cases [{label}]"/>'
        seen: dict[str, int] = {}
        for result in cell.results:
            name = self._names[self._index.number(result)]
            # CI servers fold tests of one name together, and a pass could hide a failure.
            seen[name] = repeat = seen.get(name, 0) + 1
            test = f'{start}{name} [{label}]"' if repeat == 1 else f'{start}{name} [{label}] #{repeat}"'
            yield f"{test}/>" if result["outcome"] == "pass" else f"{test}>{self._outcome(result)}</testcase>"
        yield "</testsuite>"

    def verdict(self) -> Iterator[str]:
        """A run can be wrong, or incomplete, with no test to show for it."""
        status = self._overview.record.exit_status
        if status and not self.totals["fail"] and not self.totals["error"]:
            outcome = Counter(["fail" if status == 1 else "error"])
            self.totals += outcome
            yield f'<testsuite name="kernproof" {_totals(outcome)}>'
            element = f'<{_ELEMENTS[next(iter(outcome))]} message="{_attribute(self._overview.headline)}"/>'
            yield f'<testcase classname="kernproof" name="the whole run">{element}</testcase>'
            yield "</testsuite>"


def junit_report(overview: Overview, index: CaseIndex) -> str:
    writer = _Writer(overview, index)
    lines = [
        line
        for kernel, cells in overview.matrix.items()
        for column, cell in zip(overview.columns, cells, strict=True)
        if cell.results or cell.runs
        for line in writer.suite(kernel, column, cell)
    ]
    lines += writer.verdict()
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="kernproof" {_totals(writer.totals)}>'
    return "\n".join([head, *lines, "</testsuites>\n"])
