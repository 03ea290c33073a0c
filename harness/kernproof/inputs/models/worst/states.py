"""The worst states of an SVDF and an LSTM, and what an LSTM's weights leave possible."""

import math
from collections.abc import Iterator

import numpy as np

from kernproof.inputs.models.worst.extremes import Target, wish_for
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import Span, Sums, gate_sums, real_scales
from kernproof.ops.shared.whole_range import INT32_MAX
from kernproof.spec.data import Array, limits
from kernproof.spec.operator import Case

_CELL_GATE = 2
_MOST_OPPOSED = 8
# With a finer cell scale, the new term of an LSTM's cell state can pass 16 bits.
_FINEST_CELL_POWER = -15
_INT16_MAX = limits(np.int16)[1]


def svdf_states(subject: Subject, sums: Sums) -> Iterator[Trial]:
    state, weights = subject.case.tensors["state"], subject.case.tensors["weights_time"]
    least, most = (np.clip(np.rint(end * sums.scales), *sums.clamp)[:, None] for end in subject.bounds.by_channel())
    for name, sign in (("the greatest state", 1), ("the least state", -1)):
        # The state moves along by one before it meets the weights, and the new feature meets the last.
        values = np.where(sign * np.roll(weights, 1, axis=1).astype(int) > 0, most, least)
        wish = np.tile(sign * weights[:, -1].astype(float), sums.batch)
        yield subject.trial(name, sums.pull_back(wish), states=[np.broadcast_to(values, state.shape)])


def largest_svdf_output(subject: Subject, sums: Sums) -> float:
    """A bound on a unit's sum once it is scaled."""
    case, (least, most) = subject.case, subject.bounds.by_channel()
    features = np.minimum(np.ceil(np.maximum(most, -least) * sums.scales), -sums.clamp[0])
    totals = (np.abs(case.tensors["weights_time"], dtype=float).sum(axis=1) * features).reshape(case["units"], -1)
    totals = totals.sum(axis=1) + np.abs(case.tensors.get("bias", 0), dtype=float)
    return float(min(totals.max(), INT32_MAX) * real_scales(case)[0])


def _hidden_span(case: Case) -> Span:
    """A hidden state is a sigmoid times a tanh, and so lies between -1 and 1."""
    one, shape = math.ceil(real_scales(case)[0] * 2**30), (case["input"][case["time_major"]], case["units"])
    ends = np.clip(case["output_zero_point"] + np.array([-one, one]), *limits(case.tensors["input"].dtype))
    return Span(np.full(shape, ends[0]), np.full(shape, ends[1]))


def _overshoot(subject: Subject, inputs: Sums, recurrent: Sums) -> Array:
    """How far each gate's total can move if its recurrent sum is not saturated first: upwards, and then downwards."""
    least, most = subject.bounds.by_channel()
    least_kept, most_kept = recurrent.bounds(_hidden_span(subject.case)).by_channel()
    excess = np.concatenate([most_kept, -least_kept]) * np.tile(recurrent.scales, 2) - _INT16_MAX
    return np.asarray(np.minimum(excess, np.concatenate([-least, most]) * np.tile(inputs.scales, 2)))


def lstm_states(subject: Subject, sums: Sums) -> Iterator[Trial]:
    case, units = subject.case, subject.case["units"]
    recurrent, hidden = gate_sums(case, "recurrent"), _hidden_span(case)

    def driving(aims: Array) -> Array:
        """The direction of the input that opens these units' gates, and fills their cells with these signs."""
        wish = np.tile(np.abs(aims), (4, 1))
        wish[_CELL_GATE] = aims
        return sums.pull_back(np.tile(wish.ravel() * sums.scales, sums.batch)).reshape(case["input"])

    def by_step(direction: Array) -> Array:
        return direction if case["time_major"] else direction.swapaxes(0, 1)

    for name, sign in (("the greatest state", 1), ("the least state", -1)):
        cell = np.full(hidden.low.shape, sign * (case["cell_clip"] or _INT16_MAX))
        yield subject.trial(name, driving(np.full(units, sign)), states=[hidden[sign > 0], cell])
    overshoot = _overshoot(subject, sums, recurrent)
    # A forget gate shows only in a cell that holds something, and an output gate only if that does not cancel.
    cell = np.full(hidden.low.shape, min(2 ** -case["cell_scale_power"], case["cell_clip"] or _INT16_MAX))
    for number, worst in enumerate(np.argsort(-overshoot)[: min(np.count_nonzero(overshoot > 0), _MOST_OPPOSED)], 1):
        target = Target(int(worst) % sums.bias.size, 1 if worst < sums.bias.size else -1)
        aims = recurrent.pull_back(wish_for(recurrent, [target]))[0].ravel()
        against = -sums.pull_back(wish_for(sums, [target]))[0].ravel()
        state = hidden.towards(np.broadcast_to(aims, hidden.low.shape), hidden.low)
        direction = driving(aims)
        # For a kernel that starts from rest, the earlier steps build the state up and the last opposes it.
        by_step(direction)[-1] = against
        yield subject.trial(f"opposed sums {number}", direction, states=[state, cell])
        if len(by_step(direction)) > 1:
            yield subject.trial(f"opposed state {number}", np.resize(against, case["input"]), states=[state, cell])


def lstm_doubts(subject: Subject, sums: Sums) -> tuple[dict[str, int], float]:
    """The facts that its bounds allow, and its largest scaled sum. A gate that is shut can hide any of them."""
    case, recurrent = subject.case, gate_sums(subject.case, "recurrent")
    may_saturate = _overshoot(subject, sums, recurrent).max() > 0 or case["cell_scale_power"] < _FINEST_CELL_POWER
    sizes = sums.magnitudes(subject.span)
    facts = {"term_saturates": int(may_saturate), "first_sums_overflow": int(sizes.max() > INT32_MAX)}
    # That takes 512 weights of -128 in a row.
    facts["first_products_overflow"] = int((sums.weights[..., :512] == -128).sum(axis=4).max() == 512)
    largest = max((sizes * sums.scales).max(), (recurrent.magnitudes(_hidden_span(case)) * recurrent.scales).max())
    return facts, float(largest)
