"""How far a run that met known defects can be trusted: what was verified, and what was held against a baseline."""

from kernproof.reports.search import search_lines
from kernproof.reports.words import listed
from kernproof.results.likeness import defects_behind
from kernproof.results.record import Record, natural_order


def _at_most(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"{lines[most - 1]} The report has {len(lines) - most:,} more such notes."]


def assurance_lines(record: Record, most: int | None = None) -> list[str]:
    """There are no more than `most` lines of one kind."""
    run, lines = record.run, []
    mended: dict[tuple[str, str], dict[str, None]] = {}
    for build in run.builds.values():
        for defect in (build.mended or {}).items():
            mended.setdefault(defect, {})[build.target] = None
    still_met = {name for result in record.with_findings for name in defects_behind(result)} if mended else ()
    for (name, title), targets in mended.items():
        lines.append(
            f"{'Partly mended' if name in still_met else 'Mended'}: {name}: {title} (on {', '.join(targets)})."
        )
    lines = _at_most(lines, most)
    if run.baseline:
        lines.append(f"Baseline: {run.baseline.source}. A known defect excuses only what the baseline does too.")
    if count := record.uncompared:
        why = "with the baseline" if run.baseline else "with an unedited library. Name one with --baseline"
        runs = "1 wrong run is" if count == 1 else f"{count:,} wrong runs are"
        lines.append(f"{runs} excused by known defects, and could not be compared {why}.")
    few: dict[str, list[str]] = {}
    for entry in record.entries("few-verified"):
        few.setdefault(str(entry.kernel), []).append(entry.target)
    alike: dict[str, list[str]] = {}
    for kernel, names in few.items():
        alike.setdefault(", ".join(sorted(set(names), key=natural_order)), []).append(kernel)
    thin = [
        f"Few values of {listed(kernels)} could be verified on {on}: known defects cover nearly all of the cases."
        for on, kernels in alike.items()
    ]
    return lines + _at_most(thin, most) + search_lines(record)
