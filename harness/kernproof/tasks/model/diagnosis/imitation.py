"""Runs a model on the references, with some things done otherwise."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kernproof.inputs.models.graph import Layer, Model, Tensor
from kernproof.inputs.models.micro.weighted import INT32
from kernproof.inputs.models.step import Step
from kernproof.inputs.models.walk import Invocation, LayerCall, LayerCases, Walk
from kernproof.spec.api import Api
from kernproof.spec.data import Array
from kernproof.tasks.model.diagnosis.causes import other_rounding
from kernproof.verdict.faults import Imitation

# What a kernel really gave for a call, by the name of each buffer.
Device = Callable[[LayerCall], Mapping[str, Array]]


@dataclass(frozen=True)
class Variation:
    # A sentence for each thing that is done otherwise.
    causes: tuple[str, ...] = ()
    # The indices of the layers that round the other way.
    rounded: frozenset[int] = frozenset()
    faults: Mapping[int, Imitation] = field(default_factory=dict)
    devices: Mapping[int, Device] = field(default_factory=dict)
    # The samples of each input, along a first axis.
    inputs: Mapping[Tensor, Array] = field(default_factory=dict)
    turns_state: bool = False

    def __add__(self, other: "Variation") -> "Variation":
        return Variation(
            self.causes + other.causes,
            self.rounded | other.rounded,
            {**self.faults, **other.faults},
            {**self.devices, **other.devices},
            {**self.inputs, **other.inputs},
            self.turns_state or other.turns_state,
        )


def _as_if(layer: Layer, fault: Imitation) -> Layer:
    def with_weights(**changes: Array) -> Layer:
        weights = layer.inputs[1] and replace(layer.inputs[1], **changes)  # type: ignore[arg-type]
        return replace(layer, inputs=(layer.inputs[0], weights, *layer.inputs[2:]))

    if fault == "no activation":
        return replace(layer, options=layer.options | {"FusedActivationFunction": 0})
    if fault == "narrow sums":
        return replace(layer, options=layer.options | {"QuantizedBiasType": INT32})
    if fault == "no output zero point":
        return replace(layer, outputs=(replace(layer.outputs[0], zero_points=np.zeros(1, np.int64)),))
    if fault == "no weight zero point":
        return with_weights(zero_points=np.zeros(1, np.int64))
    if fault == "first scale" and layer.inputs[1]:
        return with_weights(scales=layer.inputs[1].scales[:1])
    return layer


class _VariedWalk(Walk):
    def __init__(self, model: Model, seed: int, api: Api, variation: Variation) -> None:
        super().__init__(model, seed, api)
        self._variation, self._other_api = variation, other_rounding(api)

    def visit(self, item: LayerCases, step: Step, invocation: Invocation) -> None:
        layer, known, variation = item.layer, step.values.known, self._variation
        states = [tensor for tensor in layer.inputs if tensor and tensor.is_variable]
        if fault := variation.faults.get(layer.index):
            step = replace(step, layer=_as_if(layer, fault))
            for tensor in states if fault == "no state" else ():
                known.pop(tensor, None)
        # A new item has met no input, and so notes every call.
        alone = LayerCases(step.layer, item.elsewhere)
        super().visit(
            alone, replace(step, api=self._other_api) if layer.index in variation.rounded else step, invocation
        )
        known |= {
            ours: known[other] for ours, other in zip(layer.outputs, step.layer.outputs, strict=True) if other in known
        }
        if (device := variation.devices.get(layer.index)) and len(alone.calls) == 1:
            actual = device(alone.calls[0])
            names = ("output", "state") if len(states) == 1 else ("output", "hidden_state", "cell_state")
            for name, tensor in zip(names, (step.output, *states), strict=False):
                if name in actual:
                    step.keep(tensor, actual[name])


def outputs_with(
    variation: Variation, model: Model, seed: int, api: Api, invocations: Sequence[Invocation], numbers: Sequence[int]
) -> Iterator[list[Array | None]]:
    """The model's outputs for the invocations with these numbers. One that cannot be computed is None."""
    walk = _VariedWalk(model, seed, api, variation)
    for number in numbers:
        invocation = invocations[number]
        inputs = {tensor: frames[number % len(frames)] for tensor, frames in variation.inputs.items()}
        walk.invoke(Invocation("", {**invocation.inputs, **inputs}, invocation.carried != variation.turns_state))
        yield [walk.values.get(tensor) for tensor in model.outputs]
