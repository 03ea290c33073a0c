"""What a whole model takes on one build and runner: as its runtime showed it, or else as a lower bound."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kernproof.reports.words import listed
from kernproof.results.record import cost_of, peak
from kernproof.results.result import Footprint, Result
from kernproof.results.run import BuildInfo, LayerInfo, ModelInfo

LIBRARY_ONLY = "library calls only"
# A layer that was not measured is pointed out if it is likely to take this share of the whole.
_DOMINANT_SHARE = 0.1
Measure = Callable[[Result], int | None]


class Figure(NamedTuple):
    value: int
    # If not, the real one is this or more.
    is_exact: bool

    def __str__(self) -> str:
        return f"{'' if self.is_exact else 'at least '}{self.value:,}"


def costliest(results: Iterable[Result], measure: Measure) -> int | None:
    """The cost of the costliest invocation, each of which may take several calls."""
    by_invocation: Counter[int | None] = Counter()
    for result in results:
        by_invocation[result.invocation] += measure(result) or 0
    return peak(by_invocation.values()) or None


def measured(results: Sequence[Result]) -> Sequence[Result]:
    """Those of one layer's results that give its cost: the runtime's if it ran the layer, or else the library's."""
    return [result for result in results if result.in_runtime and cost_of(result)] or results


@dataclass(frozen=True)
class Totals:
    model: ModelInfo
    build: BuildInfo
    by_layer: dict[int | None, list[Result]]

    @property
    def whole(self) -> Result | None:
        """The result of the whole model in the user's runtime."""
        return next((result for result in self.by_layer.get(None, ()) if result.footprint), None)

    @property
    def in_runtime(self) -> bool:
        return any(result.in_runtime for results in self.by_layer.values() for result in results)

    @property
    def is_cut_short(self) -> bool:
        """The runtime was tried, and did not get through the model."""
        return self.in_runtime and not self.footprint

    @property
    def footprint(self) -> Footprint | None:
        return self.whole.footprint if self.whole else None

    def _of(self, layer: LayerInfo) -> Sequence[Result]:
        return measured(self.by_layer.get(layer.index, []))

    def sum(self, measure: Measure = cost_of) -> Figure:
        """For one invocation."""
        if self.whole and (value := measure(self.whole)):
            return Figure(value, True)
        return Figure(sum(costliest(self._of(layer), measure) or 0 for layer in self.model.layers), False)

    def least(self, measure: Measure) -> Figure:
        """As `sum`, but of calls that one invocation really makes. Each layer's costliest may lie in another."""
        if (figure := self.sum(measure)).is_exact:
            return figure
        made = (
            item for layer in self.model.layers for item in self._of(layer) if item.in_runtime or not layer.elsewhere
        )
        return Figure(costliest(made, measure) or 0, False)

    @property
    def without_workarounds(self) -> int:
        """0 if none were linked."""
        return self.sum(lambda result: result.cost_without_workarounds).value

    @property
    def _left_out(self) -> list[LayerInfo]:
        return [layer for layer in self.model.layers if not any(map(cost_of, self._of(layer)))]

    @property
    def label(self) -> str:
        """What `sum` is of."""
        if self.footprint:
            return "whole Invoke"
        if any(result.in_runtime and cost_of(result) for results in self.by_layer.values() for result in results):
            return "layers that ran"
        return LIBRARY_ONLY if self._left_out or self.in_runtime else "total"

    @property
    def dominant(self) -> list[LayerInfo]:
        """The layers that `sum` leaves out, and that are likely to matter. The costliest is first."""
        guessed = [] if self.in_runtime else [layer for layer in self._left_out if layer.rough_instructions]
        whole = self.sum(lambda result: result.instructions or result.cycles).value
        least = _DOMINANT_SHARE * (whole + sum(layer.rough_instructions or 0 for layer in guessed))
        ranked = sorted(guessed, key=lambda layer: -(layer.rough_instructions or 0))
        large = [layer for layer in ranked if (layer.rough_instructions or 0) >= least]
        # Many small ones can matter together.
        return large or (ranked if sum(layer.rough_instructions or 0 for layer in ranked) >= 2 * least else [])

    @property
    def peak_bytes(self) -> int | None:
        """Of live tensors and scratch together."""
        sizes = ((layer.live_bytes, self.by_layer.get(layer.index, ())) for layer in self.model.layers)
        return peak(
            live + (peak(result.scratch_bytes for result in results) or 0)
            for live, results in sizes
            if live is not None
        )

    @property
    def arena(self) -> Figure:
        if self.footprint:
            return Figure(self.footprint.arena_bytes, True)
        return Figure((self.peak_bytes or 0) + (self.model.kept_bytes or 0), False)

    @property
    def stack(self) -> Figure:
        if self.whole and self.whole.stack_bytes:
            return Figure(self.whole.stack_bytes, True)
        return Figure(peak(item.stack_bytes for layer in self.model.layers for item in self._of(layer)) or 0, False)

    @property
    def flash(self) -> Figure:
        if self.footprint:
            return Figure(self.footprint.code_bytes + self.footprint.model_bytes, True)
        return Figure((self.build.linked_bytes or 0) + (self.model.weight_bytes or 0), False)

    def _measured_sentences(self, footprint: Footprint) -> list[str]:
        return [
            f"Arena: {self.arena} bytes is the least that works; arena_used_bytes says {footprint.arena_used_bytes:,}.",
            f"Stack: {self.stack} bytes.",
            f"Flash: {self.flash} bytes, of which {footprint.model_bytes:,} are the model and the rest is code.",
        ]

    def sentences(self) -> list[str]:
        """On memory, and on what the total leaves out."""
        if self.footprint:
            return self._measured_sentences(self.footprint)
        sentences = []
        if dominant := self.dominant:
            names = listed([f"{layer.index} ({layer.operator})" for layer in dominant], 4)
            rough = float(f"{sum(layer.rough_instructions or 0 for layer in dominant):.1g}")
            sentences.append(
                f"The total leaves out {'layers' if dominant[1:] else 'layer'} {names}, likely to be among the "
                f"costliest at very roughly {rough:,.0f} instructions. --runtime measures every layer."
            )
        if self.peak_bytes is not None:
            kept = f", and {self.model.kept_bytes:,} that the runtime keeps" if self.model.kept_bytes else ""
            sentences.append(
                f"Arena: {self.arena} bytes, for a peak of {self.peak_bytes:,} in live tensors and scratch{kept}."
            )
        return sentences
