"""Runs of two different models side by side. Their layers do not correspond, so only their totals are compared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kernproof.reports import markup
from kernproof.reports.layers import LayerTable, comparable_tables
from kernproof.reports.tables import table
from kernproof.reports.totals import Figure
from kernproof.reports.words import listed
from kernproof.results.record import Record
from kernproof.results.unchecked import NotChecked


def are_two_models(old: Record, new: Record) -> bool:
    hashes = {record.run.model and record.run.model.content_hash for record in (old, new)}
    return len(hashes) == 2 and all(hashes)


@dataclass(frozen=True)
class TwoModels:
    target: str
    old: LayerTable
    new: LayerTable

    @property
    def _costs(self) -> tuple[str, Figure, Figure] | None:
        """The best unit that both runs have, with the old cost and the new."""
        if self.old.unit == self.new.unit:
            return self.new.unit, self.old.totals.sum(), self.new.totals.sum()
        old, new = (side.totals.sum(lambda result: result.instructions) for side in (self.old, self.new))
        return ("instructions", old, new) if old.value and new.value else None

    @property
    def _doubt(self) -> str | None:
        """Why the two costs say nothing about which model is faster."""
        if not self._costs:
            return f"OLD counts {self.old.unit}, and NEW counts {self.new.unit}"
        sides = {"OLD": self.old.totals, "NEW": self.new.totals}
        if unfinished := [name for name, totals in sides.items() if totals.is_cut_short]:
            return f"{listed(unfinished)} did not run to the end"
        hidden = [
            f"{name}'s leaves out {listed(dict.fromkeys(layer.operator for layer in totals.dominant))}"
            for name, totals in sides.items()
            if totals.dominant
        ]
        return f"the totals are of library calls only, and {listed(hidden)}" if hidden else None

    @property
    def gaps(self) -> list[NotChecked]:
        if not self._doubt:
            return []
        remedy = "Make both runs in the same way, with --runtime, and see that both get through the model."
        return [NotChecked("other", None, self.target, f"which model is faster, since {self._doubt}", remedy=remedy)]

    def _figures(self) -> dict[str, tuple[Figure, Figure]]:
        old, new = self.old.totals, self.new.totals
        costs = {self._costs[0]: self._costs[1:]} if self._costs else {}
        return costs | {
            "arena": (old.arena, new.arena),
            "stack": (old.stack, new.stack),
            "flash": (old.flash, new.flash),
        }

    def measures(self) -> Iterator[tuple[str, int, int]]:
        """Those that can be compared, each with its old value and its new one."""
        for name, (old, new) in self._figures().items():
            # A lower bound can show that a figure rose, and never that it fell.
            are_alike = old.is_exact == new.is_exact or (old.is_exact and new.value > old.value)
            is_cost = self._costs and name == self._costs[0]
            if are_alike and not (self._doubt and (is_cost or self.old.totals.is_cut_short)):
                yield name, old.value, new.value

    def _table(self, *, markdown: bool) -> str:
        ratios = {name: f"{new / old:.2f}" for name, old, new in self.measures() if old}
        rows = ([name, str(old), str(new), ratios.get(name)] for name, (old, new) in self._figures().items())
        return table(["whole model", "old", "new", "ratio"], rows, align="<>>>", markdown=markdown)

    @property
    def _note(self) -> str:
        is_exact = all(figure.is_exact for both in self._figures().values() for figure in both)
        source = "The figures are from the runtime." if is_exact else '"At least" leaves out what the runtime adds.'
        return f"{source} Sizes are in bytes, and a ratio is new over old."

    def text(self) -> str:
        return "\n\n".join([f"Two different models on {self.new.build}", self._table(markdown=False), self._note])

    def markdown(self) -> list[str]:
        heading = f"### Two different models on {markup.text(self.new.build)}"
        return [heading, self._table(markdown=True), markup.text(self._note)]


def two_models(old: Record, new: Record, builds: Mapping[str, str]) -> list[TwoModels]:
    """One for each of NEW's builds and runners for which `builds` names an old build."""
    before, after = comparable_tables(old, new) if are_two_models(old, new) else ([], [])
    pairs = []
    for layers in after:
        if partners := [one for one in before if one.build == builds.get(layers.build)]:
            partner = max(partners, key=lambda one: one.runner == layers.runner)
            pairs.append(TwoModels(new.run.builds[layers.build].target, partner, layers))
    return pairs
