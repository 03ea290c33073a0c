"""The last screen of a run. Its last lines are the verdict, what to do next, and what went unchecked."""

from collections.abc import Iterator
from pathlib import Path

from kernproof.reports.conclusion import Conclusion, Step
from kernproof.reports.replay import folded_command
from kernproof.reports.text import fitted, known_defect_lines, side_notes, tally, wrapped
from kernproof.reports.words import printable
from kernproof.results.record import Record

# Beside a failure, this much is shown of what can wait.
_MOST_LATER_LINES = 4


def _item(text: str) -> list[str]:
    first, *rest = wrapped(text, "    ")
    return [f"  - {first.lstrip()}", *rest]


def step_lines(step: Step) -> Iterator[str]:
    yield from _item(step.text)
    yield from (folded_command(f"      {label}:  ", command) for label, command in step.commands)


def _before_shipping(advice: list[str], most: int | None = None) -> list[str]:
    lines: list[str] = []
    for shown, item in enumerate(map(_item, advice)):
        if most and len(lines) + len(item) > most:
            lines.append(f"  - See the report for {len(advice) - shown}{' more' * bool(shown)}.")
            break
        lines += item
    return ["Before you ship:", *lines] if lines else []


def summary(record: Record, folder: Path, outcome: str, *, lists_defects: bool = False) -> str:
    """`outcome` says where the results are, or why they are not. With none, there is no such line."""
    conclusion = Conclusion(record, folder)
    advice, can_wait = conclusion.before_shipping, bool(conclusion.steps)
    lines = [
        *(map(fitted, known_defect_lines(record)) if lists_defects else ()),
        *(_before_shipping(advice, _MOST_LATER_LINES) if can_wait else ()),
        *map(fitted, side_notes(record)),
        tally(record),
        *filter(None, [outcome]),
        "",
        fitted(conclusion.verdict),
        *(line for step in conclusion.steps for line in step_lines(step)),
        *(() if can_wait else _before_shipping(advice)),
        *map(fitted, conclusion.unchecked),
    ]
    return printable("\n".join(lines))
