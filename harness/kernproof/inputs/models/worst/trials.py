"""The worst inputs of one layer, and what they cannot be sure to show."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernproof.inputs.models.worst.extremes import extreme_sums, matched_rows
from kernproof.inputs.models.worst.states import largest_svdf_output, lstm_doubts, lstm_states, svdf_states
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import real_scales
from kernproof.ops.shared.exponential import EXP_TABLE, look_up
from kernproof.ops.shared.quant import requantise
from kernproof.spec.data import Array, limits
from kernproof.spec.operator import Case

# From this power of two on, the 16-bit softmax rounds a sum that is one short of it up to it.
_FIRST_ROUNDED_POWER = 18
# No input aims at a sum that two ways of rounding differ on.
_ROUNDING = {"largest_error": 1}


class Worst(NamedTuple):
    trials: list[Trial]
    # The facts of known defects that some input in the range may bring about, though none of the trials shows it.
    doubts: dict[str, int]
    # Why some trials are missing.
    gap: str = ""


def _exponentials(case: Case, width: int) -> Array:
    """Of each distance below a row's greatest element, up to `width` or until the scaled distance overflows."""
    below = -np.arange(min(width, limits(np.int32)[1] >> max(case["shift"], 0)) + 1)
    return look_up(EXP_TABLE, requantise(below, case["multiplier"], case["shift"]) + 0xFFFF)


def _sum_that_rounds_up(values: Array, length: int) -> int | None:
    """The least sum of so many of these exponentials, with the greatest among them, that may round up too far."""
    least, most = int(values.max() + (length - 1) * values.min()), int(length * values.max())
    power = max(_FIRST_ROUNDED_POWER, least.bit_length())
    total = max((1 << power) - (1 << power - _FIRST_ROUNDED_POWER), least)
    return total if total <= most else None


def _row_that_rounds_up(case: Case, low: int, high: int) -> Array | None:
    length, (values, first) = case["input"][-1], np.unique(_exponentials(case, high - low), True)
    if (total := _sum_that_rounds_up(values, length)) is None:
        return None
    # The greatest element is one of them, and the last three are left to make the sum exact.
    row, left = [len(values) - 1], total - int(values[-1])
    for remaining in range(length - 1, 3, -1):
        row.append(min(int(np.searchsorted(values, left // remaining)), len(values) - 1))
        left -= int(values[row[-1]])
    for third in np.argsort(np.abs(values - left // 3))[:200].tolist():
        if (seconds := np.flatnonzero(np.isin(left - values[third] - values, values))).size:
            last = np.searchsorted(values, left - values[third] - values[seconds[0]])
            return np.asarray(high - first[[*row, third, seconds[0], last]])
    return None


def _softmax_rows(subject: Subject) -> Iterator[Trial]:
    span, source = subject.span, subject.source
    first = np.arange(span.low.size) % subject.case["input"][-1] == 0
    yield subject.trial("one certain class", np.where(first, 1, -1))
    low, high = int(span.low.max()), int(span.high.min())
    yield Trial("equal classes", {source: np.clip(high, *span)})
    if low < high and source.dtype == "int16" and (row := _row_that_rounds_up(subject.case, low, high)) is not None:
        yield Trial("a sum just under a power of two", {source: np.resize(row, span.low.shape)})


def _corners(subject: Subject) -> Iterator[Trial]:
    """Each input is all at one end of its range."""
    for corner in np.ndindex((2,) * len(subject.spans)):
        name = " and ".join(("the least values", "the greatest values")[end] for end in corner)
        values = {tensor: span[end] for (tensor, span), end in zip(subject.spans.items(), corner, strict=True)}
        yield Trial(name, values)


def _softmax_doubts(subject: Subject) -> dict[str, int]:
    case, span = subject.case, subject.span
    if subject.source.dtype == "int16":
        values = _exponentials(case, int(span.high.max()) - int(span.low.min()))
        return {"sum_rounds_up": _sum_that_rounds_up(values, case["input"][-1]) is not None}
    # Equal classes give the greatest sum, unless their ranges have no value in common.
    return {"largest_sum": case["input"][-1]} if span.low.max() > span.high.min() else {}


def _scaling_doubts(largest: float) -> dict[str, int]:
    """For scaled sums of up to this size. A multiplier is at least a half, so the shift alone may give twice that."""
    return {"scaled_wide": int(largest), "scaled_once": int(largest), "shifted_once": int(2 * largest)}


def _largest_product(subject: Subject, other: str) -> float:
    """A bound on the scaled sums of a layer whose weights vary too."""
    case = subject.case
    terms = case.tensors[other].shape[-1] if other == "rhs" else case.tensors[other].size // case["out_channels"]
    zeros = {name: abs(case.params.get(f"{name}_zero_point") or 0) for name in ("input", other)}
    sizes = (zero - limits(case.tensors[name].dtype)[0] for name, zero in zeros.items())
    bias = np.abs(case.tensors.get("bias", 0), dtype=float).max()
    return float((terms * math.prod(sizes) + bias) * real_scales(case).max())


def worst_of(subject: Subject) -> Worst:
    operator, sums = subject.operator, subject.sums
    if operator.startswith("softmax"):
        return Worst(list(_softmax_rows(subject)), _softmax_doubts(subject))
    if sums is None:
        if operator == "batch_matmul" and any(tensor and tensor.is_constant for tensor in subject.layer.inputs):
            trials, gap = matched_rows(subject)
            return Worst(trials, {}, gap)
        other = next((name for name in ("rhs", "filter") if name in subject.case.tensors), None)
        return Worst(list(_corners(subject)), _scaling_doubts(_largest_product(subject, other)) if other else {})
    trials, gap = extreme_sums(subject, sums)
    if operator == "svdf":
        return Worst([*trials, *svdf_states(subject, sums)], _scaling_doubts(largest_svdf_output(subject, sums)), gap)
    if operator == "lstm":
        facts, largest = lstm_doubts(subject, sums)
        return Worst(list(lstm_states(subject, sums, trials)), facts | _scaling_doubts(largest), gap)
    return Worst(trials, _ROUNDING, gap)
