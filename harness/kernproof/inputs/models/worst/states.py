"""The worst states of an SVDF and an LSTM, and what an LSTM's weights leave possible."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kernproof.inputs.models.worst.extremes import Target, wish_for
from kernproof.inputs.models.worst.steering import FloatLstm
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import Span, Sums, gate_sums, real_scales
from kernproof.ops.shared.whole_range import INT32_MAX
from kernproof.spec.data import Array, limits
from kernproof.spec.operator import Case

# Of an LSTM's recurrent sums that may saturate, so many are steered over the last steps, and the best are tried.
_MOST_STEERED, _MOST_STEERED_STEPS, _MOST_OPPOSED = 64, 32, 8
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


def _opposing(sums: Sums, target: Target) -> Array:
    """The direction of one step's input that takes a gate's sum the other way."""
    return np.ravel(-sums.pull_back(wish_for(sums, [target]))[0])


def _from_rest(subject: Subject, sums: Sums, recurrent: Sums, targets: Sequence[Target]) -> Iterator[Trial]:
    """The earlier steps build a recurrent sum up, and the last step's input opposes it."""
    case, swap = subject.case, 0 if subject.case["time_major"] else 1
    low, high = (end.reshape(case["input"]).swapaxes(0, swap) for end in subject.span)
    if len(low) == 1 or not targets:
        return
    lstm, steered = FloatLstm(case, sums, recurrent), slice(-1 - _MOST_STEERED_STEPS, -1)
    aims = np.array([target.sign * lstm.recurrent[target.channel] for target in targets])
    reached, sequences = lstm.climb(Span(low[steered, 0], high[steered, 0]), aims)
    for number, best in enumerate(np.argsort(-reached)[:_MOST_OPPOSED], 1):
        values = np.resize(sequences[0, best], low.shape)
        values[steered] = sequences[:, best, None]
        values[-1] = np.where(_opposing(sums, targets[best]) > 0, high[-1], low[-1])
        yield Trial(f"opposed sums {number}", {subject.source: np.clip(values, low, high).swapaxes(0, swap)})


def lstm_states(subject: Subject, sums: Sums, extremes: Sequence[Trial]) -> Iterator[Trial]:
    """The `extremes` of its input sums come first, each with a state in which every gate counts."""
    case, count = subject.case, sums.bias.size
    recurrent, hidden = gate_sums(case, "recurrent"), _hidden_span(case)
    # A forget gate shows only in a cell that holds something.
    cell = np.full(hidden.low.shape, min(2 ** -case["cell_scale_power"], case["cell_clip"] or _INT16_MAX))
    yield from (replace(trial, values=trial.values | dict.fromkeys(subject.variables[1:], cell)) for trial in extremes)
    for name, sign in (("the greatest state", 1), ("the least state", -1)):
        # The input opens every gate, and fills the cells further.
        wish = np.repeat([1, 1, sign, 1], case["units"]) * sums.scales
        full = np.full(hidden.low.shape, sign * (case["cell_clip"] or _INT16_MAX))
        yield subject.trial(name, sums.pull_back(np.tile(wish, sums.batch)), states=[hidden[sign > 0], full])
    overshoot = _overshoot(subject, sums, recurrent)
    worst = np.argsort(-overshoot)[: min(np.count_nonzero(overshoot > 0), _MOST_STEERED)].tolist()
    targets = [Target(number % count, 1 if number < count else -1) for number in worst]
    yield from _from_rest(subject, sums, recurrent, targets)
    for number, target in enumerate(targets[:_MOST_OPPOSED], 1):
        aim = np.resize(recurrent.pull_back(wish_for(recurrent, [target]))[0], hidden.low.shape)
        direction = np.resize(_opposing(sums, target), case["input"])
        yield subject.trial(f"an opposed state {number}", direction, states=[hidden.towards(aim, hidden.low), cell])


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
