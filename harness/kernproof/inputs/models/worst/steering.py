"""Steers an LSTM from rest to a hidden state, by gradient ascent on a copy of it in floats."""

import numpy as np

from kernproof.inputs.models.worst.sums import Span, Sums, real_scales
from kernproof.spec.data import Array
from kernproof.spec.operator import Case

# How far the input moves in each round, as a share of its range.
_STRIDES = np.geomspace(1 / 3, 1 / 30, 24)
# A gate's sum is Q3.12.
_ONE = 1 << 12
_CELL_GATE = 2


class FloatLstm:
    """Arrays are indexed [step, sequence, ...], and inputs are as stored."""

    def __init__(self, case: Case, inputs: Sums, recurrent: Sums) -> None:
        hidden_steps = real_scales(case)[0] * 2**30
        self._inputs = inputs.weights[0, :, 0, 0] * inputs.scales[:, None] / _ONE
        self._bias = inputs.bias * inputs.scales / _ONE - inputs.input_zero_point * self._inputs.sum(axis=1)
        self.recurrent = recurrent.weights[0, :, 0, 0] * recurrent.scales[:, None] / _ONE * hidden_steps
        self._most_cell = (case["cell_clip"] or 32767) * 2.0 ** case["cell_scale_power"]

    def _slopes(self, sequences: Array, aims: Array) -> tuple[Array, Array]:
        """Each sequence's last hidden state times its aim, and how that moves with each input."""
        hidden = cell = np.zeros(aims.shape)
        history = []
        for sums in sequences @ self._inputs.T + self._bias:
            sums = (sums + hidden @ self.recurrent.T).reshape(len(aims), 4, -1).swapaxes(0, 1)
            gates = (1 + np.tanh(sums / 2)) / 2
            gates[_CELL_GATE] = np.tanh(sums[_CELL_GATE])
            earlier, cell = cell, np.clip(gates[1] * cell + gates[0] * gates[2], -self._most_cell, self._most_cell)
            hidden = gates[3] * np.tanh(cell)
            history.append((gates, earlier, np.tanh(cell)))
        by_hidden, by_cell, slopes = aims, np.zeros(aims.shape), []
        for (admit, keep, new, emit), earlier, squashed in reversed(history):
            by_cell = by_cell + by_hidden * emit * (1 - squashed**2)
            by_gates = (
                by_cell * new * admit * (1 - admit),
                by_cell * earlier * keep * (1 - keep),
                by_cell * admit * (1 - new**2),
                by_hidden * squashed * emit * (1 - emit),
            )
            by_sums = np.concatenate(by_gates, axis=1)
            by_hidden, by_cell = by_sums @ self.recurrent, by_cell * keep
            slopes.append(by_sums @ self._inputs)
        return (hidden * aims).sum(axis=1), np.array(slopes[::-1])

    def climb(self, span: Span, aims: Array) -> tuple[Array, Array]:
        """For each aim, the best that was reached and the sequence that does. The span is indexed [step, channel]."""
        low, high = (end[:, None].astype(float) for end in span)
        sequences = best = np.repeat((low + high) // 2, len(aims), axis=1)
        reached = np.full(len(aims), -np.inf)
        for stride in _STRIDES:
            values, slopes = self._slopes(sequences, aims)
            best, reached = np.where((values > reached)[:, None], sequences, best), np.maximum(values, reached)
            sequences = np.clip(np.rint(sequences + np.sign(slopes) * stride * (high - low)), low, high)
        return reached, best
