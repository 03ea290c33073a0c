"""Looks for an input of the whole model that takes one layer to its worst case."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from kernproof.inputs.models.graph import Layer, Model, Tensor
from kernproof.inputs.models.samples import quantised_form
from kernproof.inputs.models.step import NoKernelError
from kernproof.inputs.models.walk import NONSENSE, Invocation, LayerCases, Walk
from kernproof.inputs.models.worst.layers import varying, weighted_sums
from kernproof.inputs.models.worst.subject import Trial
from kernproof.inputs.models.worst.sums import window_sums
from kernproof.spec.data import Array, Data, limits

# How far the input moves in each round, as a share of its range.
_STRIDES = (1, 1 / 2, 1 / 4, 1 / 4, 1 / 8, 1 / 8, 1 / 16, 1 / 16)
# An output at its clamp still counts a little, since the next move may free it.
_AT_THE_CLAMP = 0.1
_JUMPS, _HELD_AFTER_A_JUMP = 16, 3

Inputs = Mapping[Tensor, Array]
# By tensor, and flat in the order of memory: how much is gained if each element rises.
Wishes = dict[Tensor, Array]


def _flat(walk: Walk, tensor: Tensor) -> Array:
    values = walk.values.get(tensor)
    return np.zeros(tensor.size) if values is None else tensor.as_stored(values).ravel().astype(float)


def _through_sums(walk: Walk, item: LayerCases, wish: Array) -> Array | None:
    case = item.calls[0].choices[0][0] if item.calls else None
    if case is None or case.kernel.is_float:
        return None
    operator = case.kernel.operator.name
    if (sums := window_sums(case) if operator == "pooling" else weighted_sums(item.layer, case)) is None:
        return None
    if operator == "svdf":
        # The input is held for as long as the state remembers.
        wish = wish.reshape(sums.batch, -1).repeat(case["rank"], axis=1) * case.tensors["weights_time"].sum(axis=1)
    elif operator == "lstm":
        wish = wish.reshape(sums.batch, 1, -1) * np.array([0, 0, 1, 0])[:, None]
    else:
        output, (low, high) = _flat(walk, item.layer.outputs[0]), case["activation"]
        wish = wish * np.where((output > low) & (output < high), 1, _AT_THE_CLAMP)
    return sums.pull_back(wish.reshape(sums.output_shape) * sums.scales)


def _through_moves(walk: Walk, layer: Layer, wishes: Wishes) -> Wishes:
    """The layer's own code moves each element's number in place of its value. Padding is a number below 256."""
    sources = varying(layer)
    starts = np.cumsum([1 << 16, *(tensor.size for tensor in sources)])
    numbers = {
        item: item.from_stored(start + np.arange(item.size)) for item, start in zip(sources, starts, strict=False)
    }
    moved = walk.runtime.own_code[layer.operator](walk.alone(layer, numbers))
    total = np.zeros(starts[-1])
    for tensor, places in zip(layer.outputs, [moved] if isinstance(moved, np.ndarray) else moved, strict=True):
        stored = tensor.as_stored(places.reshape(tensor.shape)).ravel()
        np.add.at(total, np.maximum(stored, 0), wishes.get(tensor, 0))
    return dict(zip(sources, np.split(total, starts)[1:], strict=False))


def _through(walk: Walk, item: LayerCases, wishes: Wishes) -> Wishes:
    layer, wish = item.layer, wishes.get(item.layer.outputs[0], np.zeros(item.layer.outputs[0].size))
    if layer.operator in walk.runtime.moves:
        return _through_moves(walk, layer, wishes)
    if layer.operator == "cortex_m::transpose":
        source, order = layer.arguments
        return {source: wish.reshape(np.take(source.shape, order)).transpose(np.argsort(order)).ravel()}
    if (pulled := _through_sums(walk, item, wish)) is not None:
        return {varying(layer)[0]: pulled.ravel()}
    # Any other layer is taken to rise with its inputs, of which a reduction has more and a broadcast fewer.
    sources = [tensor for tensor in layer.inputs if tensor and not tensor.is_constant and tensor.size]
    return {tensor: np.resize(wish, tensor.size) for tensor in sources}


def _pulled_back(walk: Walk, layer: Layer, source: Tensor, wish: Array) -> Wishes:
    wishes = {source.view_of or source: wish.ravel().astype(float)}
    for item in reversed(walk.layers[: layer.index]):
        if not wishes.keys().isdisjoint(item.layer.outputs):
            try:
                pulled = _through(walk, item, wishes)
            except (NoKernelError, *NONSENSE):
                continue
            for tensor, more in pulled.items():
                wishes[tensor.view_of or tensor] = wishes.get(tensor.view_of or tensor, 0) + more
    return wishes


def _moved(model: Model, inputs: Inputs, wishes: Wishes, stride: float | None = None) -> Inputs:
    """Each element moves by its wish in quantised steps, or else that way by a `stride` of its range."""
    moved = dict(inputs)
    for tensor, values in inputs.items():
        if tensor in wishes and (form := quantised_form(model, tensor)):
            (low, high), wish = limits(form.dtype), tensor.from_stored(wishes[tensor])
            scale, zero = (1, 0) if form is tensor else (float(form.scales[0]), int(form.zero_points[0]))
            steps = wish if stride is None else np.sign(wish) * stride * (high - low)
            moved[tensor] = ((np.clip(np.rint(values / scale + zero + steps), low, high) - zero) * scale).astype(
                tensor.dtype
            )
    return moved


def likely_inputs(
    model: Model, new_walk: Callable[[], Walk], start: Inputs, layer: Layer, trial: Trial, steps: int
) -> Iterator[tuple[list[Inputs], Walk]]:
    """Sequences of inputs, each with the walk that it gives. Only a run can tell whether one works.

    An input is held for `steps` invocations, so that it fills the model's state.
    """
    source, target = next(iter(trial.values)), next(iter(trial.values.values())).ravel()

    def walked(frames: list[Inputs]) -> Walk:
        walk = new_walk()
        del walk.layers[layer.index + 1 if layer.subgraph == model.layers[-1].subgraph else len(walk.layers) :]
        for inputs in frames:
            walk.invoke(Invocation("", inputs, steps > 1))
        return walk

    # This is exact where the layers before it only move and quantise.
    walk = walked([start])
    frames = [_moved(model, start, _pulled_back(walk, layer, source, target - _flat(walk, source)))] * steps
    yield frames, walked(frames)
    if steps > 1:
        # A state and an input that oppose each other come about when the input jumps.
        data, numbers = Data(layer.index), range(_JUMPS)
        jumps = ({item: data.integers(f"{n}", (item.size,), 0, 1) - 0.5 for item in start} for n in numbers)
        frames = [inputs for wishes in jumps for inputs in [_moved(model, start, wishes, 1)] * _HELD_AFTER_A_JUMP]
        yield frames, walked(frames)
    inputs = start
    for stride in _STRIDES if steps == 1 else _STRIDES[:3]:
        aim = target - _flat(walk, source) if trial.aim is None else trial.aim
        inputs = _moved(model, inputs, _pulled_back(walk, layer, source, aim), stride)
        walk = walked([inputs] * steps)
        yield [inputs] * steps, walk
