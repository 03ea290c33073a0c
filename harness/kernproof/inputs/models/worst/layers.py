"""Follows the range of every tensor through a model, and tries each layer on the worst inputs in its range."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

import numpy as np

from kernproof.inputs.models.graph import Layer, Tensor
from kernproof.inputs.models.walk import LayerCases, Walk
from kernproof.inputs.models.worst.spread import floats_of_every_size, is_spread, noise, spreading_trials
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import Span, Sums, matrix_product, sums_of
from kernproof.inputs.models.worst.trials import worst_of
from kernproof.spec.data import MAX_TENSOR_ELEMENTS, Array, Data, limits
from kernproof.spec.operator import Case

_INTEGERS = ("int8", "int16")


def varying(layer: Layer, types: Collection[str] = _INTEGERS) -> list[Tensor]:
    """The inputs that the layers before it compute."""
    inputs = dict.fromkeys(filter(None, layer.inputs))
    return [item for item in inputs if item.dtype in types and not item.is_constant and not item.is_variable]


def weighted_sums(layer: Layer, case: Case) -> Sums | None:
    """None unless the layer multiplies its one varying input by constants."""
    if len(varying(layer)) != 1 or not any(weights and weights.is_constant for weights in layer.inputs[1:2]):
        return None
    if case.kernel.operator.name != "batch_matmul":
        return sums_of(case)
    return matrix_product(case) if case["rhs"][:2] == (1, 1) and not layer.options.get("AdjX") else None


def in_layer_shape(values: dict[Tensor, Array]) -> dict[Tensor, Array]:
    return {tensor: tensor.from_stored(np.asarray(stored).astype(tensor.dtype)) for tensor, stored in values.items()}


class WorstCases:
    """A range holds every value that a tensor can take, element by element, and may hold more."""

    def __init__(self, walk: Walk, seed: int) -> None:
        self._walk, self._data = walk, Data(seed)
        self._spans: dict[Tensor, Span] = {}
        # By the number of each invocation that was added to the walk.
        self.trials: dict[int, Trial] = {}
        # Those that are left out of the walk, by their layer's index and their slice of its channels.
        self.slices: dict[int, dict[range, list[Trial]]] = {}

    def _span(self, tensor: Tensor) -> Span:
        shape = tuple(tensor.shape[axis] for axis in tensor.order) or tensor.shape
        if known := self._spans.get(tensor.view_of or tensor):
            return Span(*(end.reshape(shape) for end in known))
        return Span(*(np.broadcast_to(end, shape) for end in limits(tensor.dtype)))

    def _follow_order(self, item: LayerCases) -> None:
        """An operator that keeps the order of its inputs takes their ends to those of its outputs."""
        layer, sources = item.layer, varying(item.layer)
        if any(
            tensor and not tensor.is_constant and tensor not in sources and tensor.dtype != "uint8"
            for tensor in layer.inputs
        ):
            return
        low, high = (
            self._walk.outputs(item, in_layer_shape({tensor: self._span(tensor)[end] for tensor in sources}))
            for end in (0, 1)
        )
        for tensor in low.keys() & high.keys():
            self._spans[tensor] = Span(tensor.as_stored(low[tensor]), tensor.as_stored(high[tensor]))

    def _follow_sums(self, item: LayerCases, subject: Subject) -> None:
        case, sums, output = subject.case, subject.sums, item.layer.outputs[0]
        if not case.params.get("activation"):
            return
        ends = [np.array(end) for end in case["activation"]]
        if sums and subject.operator != "svdf":
            least, most = subject.bounds.by_channel()
            scaled = np.floor(least * sums.scales), np.ceil(most * sums.scales)
            ends = [np.clip(end, *sums.clamp).astype(int) + case["output_zero_point"] for end in scaled]
        self._spans[output] = Span(*(np.resize(end, output.size) for end in ends))

    def _subject(self, item: LayerCases) -> Subject | None:
        spans = {tensor: self._span(tensor) for tensor in varying(item.layer)}
        if not spans or not item.calls or item.calls[0].choices[0][0].kernel.is_float:
            return None
        use, filler = item.calls[0].choices[0][1], noise(self._data, "filler", next(iter(spans.values())))
        case = (use.plain or use).case()
        return Subject(item.layer, case, weighted_sums(item.layer, case), spans, filler)

    def add_calls(self, item: LayerCases, trials: Iterable[Trial]) -> None:
        for trial in trials:
            self.trials[self._walk.try_layer(item, in_layer_shape(trial.values), trial.name)] = trial

    def _try(self, item: LayerCases, subject: Subject) -> None:
        def output_of(values: dict[Tensor, Array]) -> Array | None:
            outputs = self._walk.outputs(item, in_layer_shape(values))
            return next((tensor.as_stored(output) for tensor, output in outputs.items()), None)

        trials, item.doubts, gap = worst_of(subject)
        if not is_spread(item.outputs):
            is_recurrent = subject.operator in ("svdf", "lstm")
            trials += spreading_trials(replace(subject, sums=None) if is_recurrent else subject, self._data, output_of)
        self.add_calls(item, [trial for trial in trials if not trial.channels])
        for trial in trials:
            if trial.channels:
                self.slices.setdefault(item.layer.index, {}).setdefault(trial.channels, []).append(trial)
        item.reason = item.reason or gap

    def add(self, advance: Callable[[], object] = lambda: None) -> None:
        """Adds calls to the layers of the walk, which has taken the samples. `advance` is called after each layer."""
        for item in self._walk.layers:
            tensors = (*varying(item.layer), *item.layer.outputs)
            if all(0 < tensor.size <= MAX_TENSOR_ELEMENTS for tensor in tensors):
                subject = self._subject(item)
                if subject and not item.elsewhere:
                    self._try(item, subject)
                elif item.calls and (floats := varying(item.layer, ("float32",))):
                    self.add_calls(item, [floats_of_every_size(self._data, floats)])
                if item.layer.operator in self._walk.runtime.keeps_order:
                    self._follow_order(item)
                elif subject:
                    self._follow_sums(item, subject)
            advance()
