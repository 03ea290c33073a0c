"""Results in plain words, for a terminal or a test report."""

import itertools
import json
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from kernproof.errors import shortened
from kernproof.reports.assurance import assurance_lines
from kernproof.reports.calling import reentrancy_notes
from kernproof.reports.census import cause_of, census, class_of, in_order
from kernproof.reports.replay import replay_command, replay_lines
from kernproof.reports.vocabulary import explained_failures, standing_of, tags_of, term
from kernproof.reports.words import MAX_LINE, WIDTH, counted, listed, printable
from kernproof.results.finding import Finding
from kernproof.results.record import Record, natural_order
from kernproof.results.result import Result
from kernproof.results.run import DEFECT_CLASSES, DefectInfo, Run

MAX_EXPLAINED = 10
# Keys that only the results of models or of fuzzing have, with their labels.
PATH_KEYS = {"case_file": "case file", "reproducer": "reproducer"}
_EXTRAS = {"layer": "layer", "caveat": "likely cause", "depends_on": "depends on", **PATH_KEYS}
_EXTRAS |= {"model_input": "model input"}


def library_name(record: Record) -> str:
    """Every library that was tested. The main one has its source."""
    library = record.run.library
    main = [f"{library.name} ({library.source})"] if library.name else []
    others = ["kernproof's own kernels" if name == "kernproof" else name for name in record.run.other_libraries or ()]
    return listed(main + others)


def layer_names(indices: Iterable[int | None]) -> str:
    numbers = [str(index) for index in sorted({index for index in indices if index is not None})]
    return f"{'layers' if numbers[1:] else 'layer'} {listed(numbers, 8)}"


def case_text(result: Result) -> str:
    pairs = (item for item in result.case.items() if item[0] != "kernel")
    return ", ".join(f"{key}: {shortened(json.dumps(value, ensure_ascii=False), 80)}" for key, value in pairs)


def problem(result: Result) -> str:
    """What went wrong, in one line."""
    messages = [f"{term(item.kind).name}: {item.message}" for item in result.findings]
    return "; ".join(messages) or (result.reason or result.outcome).partition("\n")[0]


def extras(result: Result) -> dict[str, str]:
    """Further facts about a result, by their labels. Paths are relative to the folder of results."""
    facts = {label: getattr(result, key) for key, label in _EXTRAS.items()}
    return {label: str(value) for label, value in facts.items() if value is not None}


def wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def fitted(text: str) -> str:
    """Breaks only the lines that are far too long, so that the others can be searched for whole."""

    def pieces(line: str) -> list[str]:
        indent = line[: len(line) - len(line.lstrip())]
        first, *rest = wrapped(line.lstrip(), f"{indent}  ")
        return [indent + first.lstrip(), *rest]

    lines = text.split("\n")
    return "\n".join(piece for line in lines for piece in (pieces(line) if line.rstrip()[MAX_LINE:] else [line]))


def _finding_lines(item: Finding) -> Iterator[str]:
    yield f"  {term(item.kind).name}: {item.message}"
    for element in item.first:
        labels = [f"{axis.lower()}=" for axis in item.axes or ""] or [""] * len(element.index)
        index = ", ".join(f"{label}{position}" for label, position in zip(labels, element.index, strict=False))
        actual = "never written" if element.actual is None else f"got {element.actual}"
        allowed = " (allowed: {} to {})".format(*element.allowed) if element.allowed else ""
        yield f"    [{index}] expected {element.expected}{allowed}, {actual}"


def _defect_lines(name: str, defect: DefectInfo, *, is_brief: bool) -> Iterator[str]:
    yield f"    Known defect {name}: {defect.title}"
    if not is_brief:
        yield from wrapped(f"Cause: {defect.cause}", "    ")
        yield from wrapped(f"To avoid it: {defect.workaround}", "    ") if defect.workaround else ()


def _briefly(findings: tuple[Finding, ...]) -> list[Finding]:
    """One wrong element will do, and a known over-read goes under "Before you ship"."""
    harmful = [item for item in findings if not (item.kind == "over-read" and item.defect)] or findings
    shown = next((item for item in harmful if item.first), None)
    return [replace(item, first=item.first[: int(item is shown)]) for item in harmful]


def _explanation(result: Result, run: Run, *, is_brief: bool) -> str:
    """A brief one is of a model's layer. The closing steps give the advice, and the reports the cause."""
    facts = extras(result)
    lines = [f"{result.outcome.upper()} {result.kernel}{f' in layer {result.layer}' * is_brief} on {result.build}"]
    if is_brief:
        facts = {label: value for label, value in facts.items() if label not in ("layer", "case file")}
    if not is_brief or ("kernel" in result.case and not result.case_file):
        lines.append(f"  case: {case_text(result)}")
    if result.reason:
        lines.append(textwrap.indent(result.reason, "  "))
    by_defect: dict[str | None, list[Finding]] = {}
    for item in _briefly(result.findings) if is_brief else result.findings:
        by_defect.setdefault(item.defect, []).append(item)
    for name, items in by_defect.items():
        lines += [line for item in items for line in _finding_lines(item)]
        if name and run.defects:
            lines += _defect_lines(name, run.defects[name], is_brief=is_brief)
    if result.occurrences:
        lines.append(f"  runs: {', '.join(f'{count:,} on {name}' for name, count in result.runs.items())}")
    lines += [f"  {label}: {value}" for label, value in facts.items()]
    return "\n".join(lines)


def explain(result: Result, run: Run) -> str:
    """For a report. Its command needs no file beside it."""
    return f"{_explanation(result, run, is_brief=False)}\n  replay: {replay_command(result, run)}"


def explain_on_screen(result: Result, run: Run, folder: Path | None = None) -> str:
    """No line is long. `folder` holds the results, and the files that `save_long_cases` wrote."""
    text = _explanation(result, run, is_brief=folder is not None and result.layer is not None)
    return f"{fitted(text)}\n{replay_lines(result, run, folder)}"


def symptom(result: Result) -> tuple[object, ...]:
    """Equal for results that look like one fault."""
    findings = [item for item in result.findings if not item.defect] or result.findings
    signs = {(item.kind, item.buffer, item.function, item.defect) for item in findings}
    details = (result.outcome, result.reason, result.cause)
    return result.kernel, result.build, *details, frozenset(signs)


def failure_groups(results: Iterable[Result]) -> list[list[Result]]:
    """By symptom, each led by its smallest case. A model's start from its first layer, others from the worst harm."""

    def simplicity(result: Result) -> tuple[object, ...]:
        return result.layer or 0, not result.case_file, result.size, str(result.case.get("seed"))

    alike: dict[tuple[object, ...], list[Result]] = {}
    for result in sorted(results, key=simplicity):
        key = (result.reason,) if result.outcome == "error" else symptom(result)
        if result.layer is not None and result.outcome == "fail":
            harm = frozenset((item.kind, item.defect) for item in result.findings if item.kind != "over-read")
            key = (result.kernel, harm)
        alike.setdefault(key, []).append(result)

    def rank(first: Result) -> tuple[object, ...]:
        harm = tags_of(standing_of(first))[0].rank
        return first.layer is None, first.layer or 0, harm, first.kernel, natural_order(first.build)

    return sorted(alike.values(), key=lambda group: rank(group[0]))


def _others(group: list[Result]) -> str:
    layers, builds = {result.layer for result in group}, dict.fromkeys(result.build for result in group)
    where = f", in {layer_names(result.layer for result in group[1:])}" * (len(layers) > 1)
    where += f", on {listed(builds, 2)}" * (len(builds) > 1 and group[0].outcome == "fail")
    return f"\n  and {len(group) - 1:,} more like it{where}" if group[1:] else ""


def explained_cases(results: Iterable[Result]) -> list[Result]:
    """Those that `explain_all` shows."""
    return [group[0] for group in failure_groups(item for item in results if item.is_wrong)[:MAX_EXPLAINED]]


def explain_all(results: Iterable[Result], run: Run, folder: Path | None = None) -> str:
    """Explains one case of each symptom as `explain_on_screen` does, and counts the rest."""
    groups = failure_groups(results)
    sections = [explain_on_screen(group[0], run, folder) + _others(group) for group in groups[:MAX_EXPLAINED]]
    if len(groups) > MAX_EXPLAINED:
        sections.append(f"The results have {counted(len(groups) - MAX_EXPLAINED, 'more kind')} of failure.")
    return printable("\n\n".join(sections))


def defects_met(result: Result) -> set[str]:
    """A result of fuzzing stands for the runs of its own cause, and of no other defect that it happens to show."""
    names = {item.defect for item in result.findings if item.defect}
    return {name for name in names if result.cause in (None, f"known {name}")}


def met_defects(record: Record) -> dict[str, DefectInfo]:
    return {name: record.defects[name] for item in record.with_findings for name in defects_met(item)}


def known_defect_lines(record: Record) -> list[str]:
    """Their count, and a line for each that the run met, by class. One that shares the cause above is indented."""
    runs: Counter[str] = Counter()
    targets: dict[str, dict[str, None]] = {}
    for result in record.with_findings:
        for name in defects_met(result):
            runs[name] += sum(result.runs.values())
            targets.setdefault(name, {}).update(dict.fromkeys(result.runs))
    met = met_defects(record)
    kinds = {name: term(met[name].kind).name for name in met}
    width = max(map(len, kinds.values()), default=0)
    lines = [f"Known defects that this run met: {listed(census(met), 6)}."] if met else []
    for of_class, names in itertools.groupby(in_order(met), lambda name: class_of(met[name])):
        lines.append(f"{DEFECT_CLASSES[of_class]}:")
        for _, sharing in itertools.groupby(names, lambda name: cause_of(name, met[name])):
            lines += [
                f"  {kinds[name]:<{width}}  {'  same cause, ' * bool(place)}{name}: {met[name].title} "
                f"({counted(runs[name], 'run')} on {', '.join(sorted(targets[name], key=natural_order))})"
                for place, name in enumerate(sharing)
            ]
    return lines


def gap(record: Record) -> str | None:
    """Why the record holds less than a whole run."""
    missing = record.missing_shards
    if not all(part.complete for part in record.parts):
        return "The run stopped early." if len(record.parts) == 1 else "One of the merged runs stopped early."
    if record.run.shard:
        return "This answers for shard {}/{} alone: merge them all with `kernproof report`.".format(*record.run.shard)
    if missing:
        return f"Shard {missing[0]} is missing." if len(missing) == 1 else f"Shards {listed(missing)} are missing."
    if not record.run.complete:
        return "The run stopped early."
    if layers := record.entries("layer"):
        return f"Incomplete: {layer_names(entry.layer or 0 for entry in layers)} of the model went unchecked."
    return None


def explained_sentence(record: Record) -> str:
    """Known defects fail a strict run, and a user's own case."""
    explained, failed = explained_failures(record), record.counts["fail"]
    share = f"{explained:,} of the failures" if explained < failed else "every failure"
    return f"Known defects explain {share}." if explained else ""


def tally(record: Record) -> str:
    counts = record.counts
    # Beside failures that known defects explain, "0 met known defects" would be untrue.
    known = f"{counts['known']:,} met known defects, " if counts["known"] or not explained_failures(record) else ""
    start = counted(counts.total(), "run") if record.run.complete else "So far"
    return (
        f"{start}: {counts['pass']:,} passed, {counts['fail']:,} failed, {known}"
        f"{counts['skipped']:,} skipped, {counted(counts['error'], 'error')}."
    )


def tolerance_notes(record: Record) -> list[str]:
    """For each kernel that is approximate on purpose, what a pass means."""
    stated = record.run.tolerances or {}
    return [f"{kernel} may differ from the reference by up to {amount}" for kernel, amount in stated.items()]


def float_facts(record: Record) -> list[tuple[str, str]]:
    """The largest errors of the float kernels, with a label."""
    facts = []
    if ulps := record.ulps:
        worst = [f"{ulps[name]:,g} in {name}" for name in sorted(ulps, key=lambda name: -ulps[name]) if ulps[name]]
        facts.append(("Largest float errors, in units in the last place", listed(worst) or "none"))
    return facts


def side_notes(record: Record) -> list[str]:
    """What the terminal says of a run besides its verdict."""
    lines = assurance_lines(record, most=2)
    skips: Counter[str | None] = Counter()
    for result in record.results if record.counts["skipped"] else ():
        if result.outcome == "skipped":
            skips[result.reason] += sum(result.runs.values())
    for reason, count in skips.most_common(1):
        others = f" The report says why {skips.total() - count:,} more were." * (len(skips) > 1)
        lines.append(f"Skipped {count:,}: {reason}.{others}")
    if absent := sorted({str(entry.kernel) for entry in record.entries("absent")}):
        lines.append(f"Absent on some or all targets: {listed(absent)}.")
    lines += [f"{label}: {value}." for label, value in float_facts(record)]
    lines += [f"Stated tolerance: {note}." for note in tolerance_notes(record)] + reentrancy_notes(record)
    if library := library_name(record):
        lines.append(f"Library: {library}.")
    return lines
