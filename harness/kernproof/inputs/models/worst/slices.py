"""A few of a layer's output channels as a layer of their own, which takes many inputs as the steps of one call.

Two inputs for each channel, each through all the channels, would take time that grows with the square of their number.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernproof.inputs.models.worst.subject import Trial
from kernproof.spec.api import Api
from kernproof.spec.call import NO_TRIALS, Call, Input, Output, State
from kernproof.spec.data import Array
from kernproof.spec.operator import Case

# Kernels take 2, 3, 4 or 8 channels at a time, so each channel keeps its place in its group.
_WIDTH = 24
# By operator, the key that counts its channels.
_COUNTS = {"fully_connected": "out_channels", "convolution": "out_channels", "lstm": "units", "lstm_before_v6": "units"}
_STATES = ("hidden_state", "cell_state")


def slices_of(case: Case) -> list[range]:
    """The last takes the channels that are left over too, and so ends as the layer does. Empty if it has no slices."""
    key = _COUNTS.get(case.kernel.operator.name)
    if key is None or case.params.get("groups", 1) > 1:
        return []
    starts = range(0, max(case[key] - _WIDTH, 0) + 1, _WIDTH)
    return list(itertools.starmap(range, itertools.pairwise([*starts, case[key]])))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Stepped(Case):
    """Each step has the batch of the layer, since a kernel may have other code for a larger one."""

    # Each step's input and state.
    steps: Sequence[dict[str, Array]]

    def prepare(self, api: Api, room: float = math.inf) -> Call:
        """The reference takes all the steps as one batch."""

        def axis(name: str) -> int:
            return int(name not in _STATES and bool(self.params.get("time_major")))

        def by_step(name: str, whole: Array) -> Array:
            return np.stack(np.split(whole, len(self.steps), axis(name)))

        joined = {name: np.concatenate([step[name] for step in self.steps], axis(name)) for name in self.steps[0]}
        batch = self.kernel.case(self.written() | {"input": joined["input"].shape}, tensors={**self.tensors, **joined})
        due = {output.name: output.expected for output in batch.prepare(api, room).outputs()}
        call = super().prepare(api, room)
        for buffer in call.buffers():
            if isinstance(buffer, Input) and buffer.name == "input":
                buffer.per_step, buffer.data = True, by_step("input", joined["input"])
            if isinstance(buffer, Output):
                buffer.per_step, buffer.axes = True, f"K{buffer.axes}"
                buffer.expected = by_step(buffer.name, due[buffer.name])
            if isinstance(buffer, State):
                buffer.initial = np.stack([step.get(buffer.name, buffer.initial) for step in self.steps])
        call.steps, call.macs = len(self.steps), (call.macs or 0) * len(self.steps)
        return call


def sliced(case: Case, channels: range, trials: Sequence[Trial]) -> Case:
    """These channels of the case, with their own weights, scales and bias, and a step for each trial."""
    kept, params = slice(channels.start, channels.stop), case.written()
    params |= {_COUNTS[case.kernel.operator.name]: len(channels), "planned_scratch": None, "single_step": None}
    params |= {key: params[key][kept] for key in ("multiplier", "shift") if np.size(params[key]) > 1}
    constants = {
        name: tensor[kept, kept] if name.startswith("recurrent") else tensor[kept]
        for name, tensor in case.tensors.items()
        if name not in ("input", *_STATES)
    }

    def step(trial: Trial) -> dict[str, Array]:
        values, *cell = trial.values.values()
        tensors = {"input": values.reshape(case["input"])}
        if "cell_state" in case.tensors:
            tensors["cell_state"] = cell[0][:, kept].astype(np.int16)
            tensors["hidden_state"] = np.full_like(tensors["cell_state"], case["output_zero_point"], values.dtype)
        return tensors

    steps = list(map(step, trials))
    params = case.kernel.case(params).params
    return _Stepped(case.kernel, params, None, constants | steps[0], {}, trials=NO_TRIALS, steps=steps)
