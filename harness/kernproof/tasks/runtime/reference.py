"""The right output of every layer, at every invocation of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kernproof.inputs.models.graph import NUMPY_TYPES, Layer, Model, Tensor
from kernproof.inputs.models.walk import Invocation, LayerCases, Walk
from kernproof.spec.api import Api
from kernproof.spec.call import Output
from kernproof.spec.data import Array
from kernproof.tasks.runtime.litert import ADVICE, LiteRt

# For a float layer whose operator states no bounds of its own: of the largest value in the tensor.
_FLOAT_TOLERANCE = 2.0**-16
# A handle's value is the runtime's own business.
_NOTHING_TO_COMPARE = ("resource",)


@dataclass(frozen=True)
class Slot:
    """A tensor whose right values the firmware has: an output of a layer, or an input or an output of the model."""

    layer: Layer | None
    position: int
    tensor: Tensor
    # It is an output of the model, as the application reads it after Invoke.
    is_result: bool = False


def _bounds(item: LayerCases, number: int, expected: Array, api: Api) -> tuple[Array, Array] | None:
    if expected.dtype.kind != "f":
        return None
    calls = [call for call in item.calls if call.invocation == number]
    for output in calls[0].choices[0][0].prepare(api).outputs() if len(calls) == 1 else ():
        if output.name == "output" and output.bounds and output.expected.size == expected.size:
            return output.bounds[0].reshape(expected.shape), output.bounds[1].reshape(expected.shape)
    margin = _FLOAT_TOLERANCE * np.abs(expected, where=np.isfinite(expected), out=np.zeros_like(expected)).max()
    return expected - margin, expected + margin


class Reference:
    def __init__(self, model: Model, content: bytes, invocations: Sequence[Invocation], seed: int, api: Api) -> None:
        self.model, self.content, self.invocations = model, content, invocations
        self.layers = [layer for layer in model.layers if not layer.subgraph]
        self._litert = LiteRt(content)
        self.walk = walk = Walk(model, seed, api)
        walk.runtime = replace(walk.runtime, own_code=self._litert.behind(walk.runtime.own_code, self.layers))
        self._outputs: list[dict[Tensor, Output]] = []
        for invocation in invocations:
            walk.invoke(invocation)
            self._outputs.append(self._outputs_of(walk, api))
        slots = [Slot(None, position, tensor) for position, tensor in enumerate(model.inputs)]
        slots += [Slot(layer, *output) for layer in self.layers for output in enumerate(layer.outputs)]
        self.slots = slots
        self.results = [Slot(None, *output, is_result=True) for output in enumerate(model.outputs)]
        self._seeded = {item.layer.index for item in walk.layers if item.seeded}
        self._known = {slot.tensor for slot in slots if all(slot.tensor in found for found in self._outputs)}

    def _outputs_of(self, walk: Walk, api: Api) -> dict[Tensor, Output]:
        writers = {tensor: item for item in walk.layers for tensor in item.layer.outputs}
        outputs = {}
        for tensor, values in walk.values.known.items():
            if tensor.dtype in NUMPY_TYPES and tensor.size and not tensor.is_variable:
                expected = np.ascontiguousarray(values, tensor.dtype).reshape(tensor.shape or (1,))
                earlier = (found[tensor] for found in self._outputs if tensor in found)
                # The walk makes no new call for inputs that a layer has met before.
                same = (item for item in earlier if np.array_equal(item.expected, expected))
                output = next(same, None) if expected.dtype.kind == "f" else None
                if output is None:
                    number = len(self._outputs)
                    bounds = _bounds(writers[tensor], number, expected, api) if tensor in writers else None
                    output = Output("output", expected, bounds=bounds, axes="NHWC" if expected.ndim == 4 else "")
                outputs[tensor] = output
        return outputs

    def knows(self, tensor: Tensor) -> bool:
        """Seeded values count, since the layers after them are computed from those."""
        return tensor in self._known

    def output(self, invocation: int, tensor: Tensor) -> Output:
        return self._outputs[invocation][tensor]

    def gap(self, layer: Layer) -> str | None:
        """Why the layer's outputs cannot be judged."""
        compared = (tensor for tensor in layer.outputs if tensor.dtype not in _NOTHING_TO_COMPARE and tensor.size)
        if layer.index not in self._seeded and all(map(self.knows, compared)):
            return None
        if not all(
            not tensor or tensor.is_constant or tensor.is_variable or self.knows(tensor) for tensor in layer.inputs
        ):
            return "its input comes from a layer that has no reference"
        return f"there is no reference for it{'' if self._litert.is_installed else f'; {ADVICE}'}"

    def is_from_litert(self, layer: Layer) -> bool:
        return layer.index in self._litert.computed
