"""What went unchecked, in words: what is missing, and how to get it checked."""

from collections.abc import Iterable
from typing import NamedTuple

from kernproof.reports.words import listed
from kernproof.results.record import natural_order
from kernproof.results.unchecked import REQUIRED, NotChecked

_MOST_LINES_OF_A_KIND = 4


class _Words(NamedTuple):
    # It may name the `subjects`, the `targets` and the `reason`.
    missing: str
    remedy: str = ""


_MORE_ROOM = "Use a target with more memory, or a smaller --stack-bytes."
_WORDS = {
    "named-absent": _Words(
        "{subjects}, absent from this library on {targets}", "Name a library that has it with --cmsis-nn."
    ),
    "unbuilt": _Words(
        "{subjects} on {targets}, which {reason}", "Try another compiler with --cc, or choose others with --kernel."
    ),
    "uncovered": _Words(
        "{subjects}, for which kernproof has no cases",
        "Describe it in a project file or a plugin, or choose others with --kernel.",
    ),
    "unreached": _Words("{subjects} on {targets}, which fuzzing did not reach", "Raise --seconds, or give a --count."),
    "too-large": _Words("{subjects} on {targets}, since no case could run: {reason}", _MORE_ROOM),
    "case-skipped": _Words("your cases of {subjects} on {targets}: {reason}", "Change the case, or the target."),
    "case-excluded": _Words("your cases of {subjects}, which --kernel leaves out", "Widen --kernel, or drop it."),
    "search-failed": _Words(
        "the guided search of {subjects} on {targets}: {reason}", "Try another compiler with --cc, or give --no-guide."
    ),
    "layer": _Words("{subjects} on {targets}: {reason}"),
    "board": _Words("the board {targets}", "Correct its entry in the hardware map, or write `connected: false`."),
    "no-longer-run": _Words(
        "cases of {subjects} on {targets} that only OLD ran", "Give NEW the same targets, kernels and cases."
    ),
}
# What to do about each of the kinds that leave a run with no verdict at all.
FATAL_STEPS = {
    "error": "Remove what kept those runs from being made, which each ERROR names, and run it again.",
    "stopped": "Run it again, to its end.",
    "nothing": "Check --kernel, --target and the library. `kernproof list` names the kernels and the targets.",
}
_PLAIN = _Words("{reason}")


def _subject(entry: NotChecked) -> str:
    return str(entry.kernel) if entry.layer is None else f"layer {entry.layer} ({entry.kernel})"


def _line(entries: list[NotChecked]) -> str:
    first, words = entries[0], _WORDS.get(entries[0].kind, _PLAIN)
    targets = sorted({entry.target for entry in entries}, key=natural_order)
    subjects = listed(dict.fromkeys(map(_subject, entries)))
    missing = words.missing.format(subjects=subjects, targets=listed(targets, 6), reason=first.reason.rstrip("."))
    return f"Not checked: {missing}. {first.remedy or words.remedy}".strip()


def unchecked_lines(entries: Iterable[NotChecked]) -> list[str]:
    """A line for each thing that was asked for and is missing. Entries with one reason share a line."""
    by_kind: dict[str, dict[tuple[str, str | None], list[NotChecked]]] = {}
    for entry in entries:
        if entry.kind in REQUIRED:
            by_kind.setdefault(entry.kind, {}).setdefault((entry.reason, entry.remedy), []).append(entry)
    lines: list[str] = []
    for groups in by_kind.values():
        lines += map(_line, list(groups.values())[:_MOST_LINES_OF_A_KIND])
        if (more := len(groups) - _MOST_LINES_OF_A_KIND) > 0:
            lines.append(f"Not checked: {more:,} more of that kind, which `not_checked` in results.json lists.")
    return lines


def closing_lines(entries: Iterable[NotChecked], status: int, *, require_all: bool) -> list[str]:
    """The same, with what it means for the status."""
    lines = unchecked_lines(entries)
    if lines and status == 2 and require_all:
        lines.append("The status is 2, since not all was checked. --no-require-all accepts that.")
    return lines
