"""A layer that is to be tried, and one input to try it on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kernproof.inputs.models.graph import Layer, Tensor
from kernproof.inputs.models.worst.sums import Span, Sums
from kernproof.spec.data import Array
from kernproof.spec.operator import Case


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    # Of the layer's varying inputs and its state, as they lie in memory.
    values: dict[Tensor, Array]
    # How much each element of the first input matters to what is tried. None if the values themselves matter.
    aim: Array | None = None
    # The slice of the layer's output channels that is enough to try it on. None for the whole layer.
    channels: range | None = None


@dataclass(frozen=True)
class Subject:
    """A layer, with a case that it has given. Spans and values have the shapes that they have in memory."""

    layer: Layer
    case: Case
    sums: Sums | None
    # Of its varying inputs.
    spans: dict[Tensor, Span]
    # Values within the first one's span, for the elements that do not matter.
    noise: Array

    @property
    def operator(self) -> str:
        return self.case.kernel.operator.name

    @property
    def source(self) -> Tensor:
        return next(iter(self.spans))

    @property
    def span(self) -> Span:
        return self.spans[self.source]

    @property
    def variables(self) -> list[Tensor]:
        return [tensor for tensor in self.layer.inputs if tensor and tensor.is_variable]

    @cached_property
    def bounds(self) -> Span:
        """Of its sums, at each output."""
        assert self.sums
        return self.sums.bounds(self.span)

    def trial(self, name: str, direction: Array, aim: Array | None = None, states: Sequence[Array] = ()) -> Trial:
        values = {self.source: self.span.towards(direction, self.noise).astype(self.source.dtype)}
        values |= zip(self.variables, states, strict=False)
        return Trial(name, values, (direction if aim is None else aim).astype("float32"))
