"""--budget: the most that a model may take."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from msgspec.structs import replace

from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import Settings
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError, shortened, suggest
from kernproof.reports.layers import layer_tables
from kernproof.reports.totals import Figure, Totals
from kernproof.results.finding import Finding
from kernproof.results.result import Result
from kernproof.results.unchecked import NotChecked
from kernproof.tasks.model.results import without_call

_COUNTS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_BYTES = {"": 1, "b": 1, "bytes": 1} | {
    f"{prefix}{end}": size for prefix, size in (("k", 1 << 10), ("m", 1 << 20)) for end in ("", "b", "ib")
}
_AMOUNT = re.compile(r"(0x[\da-f]+|(?:(?:\d{1,3}(?:,\d{3})+|\d[\d_]*)(?:\.\d+)?|\.\d+)(?:e\+?\d\d?)?)\s*([a-z]*)")


@dataclass(frozen=True)
class _Resource:
    suffixes: dict[str, int]
    example: str
    # Follows a number.
    words: str
    figure: Callable[[Totals], Figure]


_RESOURCES = {
    "instructions": _Resource(_COUNTS, "8M", "instructions", lambda totals: totals.least(lambda run: run.instructions)),
    "ms": _Resource({"": 1, "ms": 1}, "12.5", "ms", lambda totals: totals.least(_most_cycles)),
    "arena": _Resource(_BYTES, "48k", "bytes of arena", lambda totals: totals.arena),
    "stack": _Resource(_BYTES, "2k", "bytes of stack", lambda totals: totals.stack),
}


def _most_cycles(result: Result) -> int:
    """The upper estimate, unless a board took longer still."""
    return max(result.estimated_cycles_in_flash or 0, result.cycles or 0)


@dataclass(frozen=True)
class Budget:
    key: str
    most: Decimal
    # How many of what is measured make one of what is budgeted: cycles to a millisecond, or else 1.
    scale: Decimal

    def _amount(self, value: Decimal) -> str:
        return f"{value:,.3f}".rstrip("0").rstrip(".")

    def verdict(self, totals: Totals, blank: Result) -> Result | NotChecked:
        """A lower bound can fail a budget, and never passes one."""
        resource = _RESOURCES[self.key]
        figure = resource.figure(totals)
        amount = f"{'' if figure.is_exact else 'at least '}{self._amount(figure.value / self.scale)} {resource.words}"
        if self.key == "ms":
            amount += " by the upper estimate"
        if figure.value > self.most * self.scale:
            message = f"the model takes {amount}, and its budget is {self._amount(self.most)}"
            return replace(blank, outcome="fail", findings=(Finding("budget", message),))
        if figure.is_exact:
            return blank
        if not totals.in_runtime:
            remedy = "Give --runtime, which measures the whole model."
        elif totals.is_cut_short:
            remedy = "The model must first run to its end in the runtime."
        else:
            remedy = "Run it on QEMU, which counts instructions."
        known = f", where the model takes {amount}" * bool(figure.value)
        reason = f"the budget for {self.key} on {blank.target}{known}"
        return NotChecked("budget", None, blank.target, reason, remedy=remedy)


def _budget(text: str, settings: Settings) -> Budget:
    key, equals, value = (part.strip().lower() for part in text.partition("="))
    if not equals:
        raise KernproofError(f"--budget {shortened(text)} is not KEY=VALUE. Write it as in --budget arena=48k.")
    if "=" in value:
        raise KernproofError(f"--budget {shortened(text)} has several keys. Give one --budget for each.")
    if key not in _RESOURCES:
        raise KernproofError(f"--budget has no key '{shortened(key)}'. {suggest(key, _RESOURCES)}")
    resource, found = _RESOURCES[key], _AMOUNT.fullmatch(value[:25])
    if not found or found[2] not in resource.suffixes or len(value) > 20:
        advice = f"Write it as in {key}={resource.example}."
        raise KernproofError(f"--budget {shortened(text)} has no amount that can be read. {advice}")
    # Nobody groups the thousands of a small number, but many write a comma for the point.
    if "," in found[1] and "." not in found[1] and (key == "ms" or resource.suffixes[found[2]] > 1):
        raise KernproofError(f"--budget {shortened(text)} can be read in two ways. Write a point, or drop the comma.")
    if key == "ms" and not settings.mhz:
        raise KernproofError("--budget ms= needs the core's clock. Give it with --mhz.")
    digits = re.sub("[,_]", "", found[1])
    most = Decimal(int(digits, 16) if digits.startswith("0x") else digits) * resource.suffixes[found[2]]
    return Budget(key, most, 1000 * Decimal(str(settings.mhz)) if key == "ms" else Decimal(1))


def read_budgets(settings: Settings) -> list[Budget]:
    """Of two for one key, the later holds."""
    budgets = (_budget(text, settings) for text in settings.budgets)
    return list({budget.key: budget for budget in budgets}.values())


def apply_budgets(budgets: Sequence[Budget], recorder: Recorder, setups: Sequence[Setup]) -> None:
    tables = layer_tables(recorder.record(complete=True)) if budgets else []
    totals = {(layers.build, layers.runner): layers.totals for layers in tables}
    for setup in setups:
        key = setup.build.key, setup.runner.key
        for budget in budgets if key in totals else ():
            verdict = budget.verdict(totals[key], without_call(setup, "budget", f"the budget for {budget.key}"))
            if isinstance(verdict, Result):
                recorder.results.append(verdict)
            else:
                recorder.not_checked.append(verdict)
