"""Results in plain words, for a terminal or a test report."""

import json
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from kernproof.reports.record import Record
from kernproof.verdict.finding import Finding, Result

MAX_EXPLAINED = 10


def replay_command(result: Result, run: dict[str, Any]) -> str:
    """A command to paste, which runs this case alone."""
    arguments = [*run["builds"][result["build"]]["arguments"], *run["runners"][result["runner"]].get("arguments", ())]
    strict = ["--strict"] if run.get("strict") else []
    case = json.dumps(result["case"], ensure_ascii=False)
    return shlex.join([*run.get("launcher", ["kernproof"]), "run", *arguments, *strict, "--case", case])


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(text, 110, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def _finding_lines(item: Finding, run: dict[str, Any]) -> Iterator[str]:
    yield f"  {item['kind']}: {item['message']}"
    for element in item.get("first", ()):
        labels = [f"{axis.lower()}=" for axis in item["axes"]] or [""] * len(element["index"])
        index = ", ".join(f"{label}{position}" for label, position in zip(labels, element["index"], strict=False))
        actual = "never written" if element["actual"] is None else f"got {element['actual']}"
        yield f"    [{index}] expected {element['expected']}, {actual}"
    if "defect" in item:
        defect = run["defects"][item["defect"]]
        yield f"    Known defect {item['defect']}: {defect['title']}"
        yield from _wrapped(f"Cause: {defect['cause']}", "    ")
        if defect["workaround"]:
            yield from _wrapped(f"Way round: {defect['workaround']}", "    ")


def explain(result: Result, run: dict[str, Any]) -> str:
    case = ", ".join(
        f"{key}: {json.dumps(value, ensure_ascii=False):.80}"
        for key, value in result["case"].items()
        if key != "kernel"
    )
    lines = [f"{result['outcome'].upper()} {result['kernel']} on {result['build']}", f"  case: {case}"]
    if "reason" in result:
        lines.append(textwrap.indent(result["reason"], "  "))
    for item in result["findings"]:
        lines += _finding_lines(item, run)
    return "\n".join([*lines, f"  replay: {replay_command(result, run)}"])


def symptom(result: Result) -> tuple[object, ...]:
    """Equal for results that look like one fault."""
    findings = [item for item in result["findings"] if "defect" not in item] or result["findings"]
    signs = {(item["kind"], item.get("buffer"), item.get("function"), item.get("defect")) for item in findings}
    return result["kernel"], result["build"], result["outcome"], result.get("reason"), frozenset(signs)


def explain_all(results: Iterable[Result], run: dict[str, Any]) -> str:
    """Explains the smallest case of each symptom, and counts the rest."""
    alike: dict[tuple[object, ...], list[Result]] = {}
    for result in results:
        key = (result.get("reason"),) if result["outcome"] == "error" else symptom(result)
        alike.setdefault(key, []).append(result)
    sections = []
    for group in list(alike.values())[:MAX_EXPLAINED]:
        smallest = min(group, key=lambda result: result["macs"] or result["elements"] or 0)
        sections.append(explain(smallest, run) + (f"\n  and {len(group) - 1} more like it" if len(group) > 1 else ""))
    if len(alike) > MAX_EXPLAINED:
        sections.append(f"{len(alike) - MAX_EXPLAINED} more kinds of failure are in the results.")
    return "\n\n".join(sections)


def known_defect_lines(record: Record) -> list[str]:
    """One line for each known defect that the run met. Those that spoil results come first."""
    runs: Counter[str] = Counter()
    targets: dict[str, dict[str, None]] = {}
    for result in record.results:
        for name in {item["defect"] for item in result["findings"] if "defect" in item}:
            runs[name] += 1
            targets.setdefault(name, {})[result["target"]] = None
    defects = record.run.get("defects", {})
    return [
        f"  {defects[name]['kind']:<13} {name}: {defects[name]['title']} "
        f"({runs[name]:,} on {', '.join(sorted(targets[name]))})"
        for name in sorted(runs, key=lambda name: (defects[name]["kind"] == "over-read", name))
    ]


def verdict(record: Record) -> str:
    counts = record.counts
    tally = (
        f"{counts['pass']:,} passed, {counts['fail']:,} failed, {counts['known']:,} met known defects, "
        f"{counts['skipped']:,} skipped, {counts['error']:,} errors"
    )
    if not record.run.get("complete"):
        return f"The run stopped early. So far: {tally}."
    if not record.checked and not counts["error"]:
        return f"Nothing was checked: {tally}. Check --kernel, --target and the library."
    return f"{counts.total():,} runs: {tally}."


def summary(record: Record) -> str:
    lines = []
    if known := known_defect_lines(record):
        lines += ["Known defects in this library:", *known]
    skips = Counter(result.get("reason") for result in record.results if result["outcome"] == "skipped")
    lines += [f"Skipped {count:,}: {reason}." for reason, count in skips.most_common(3)]
    for reason in ("absent", "not covered"):
        names = sorted({entry["kernel"] for entry in record.not_checked if entry["reason"] == reason})
        if names:
            listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
            lines.append(f"{'Absent on some or all targets' if reason == 'absent' else 'Not covered'}: {listed}.")
    return "\n".join([*lines, verdict(record)])
