"""Inputs that take each output channel's sum to its greatest and its least, in as few calls as will hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernproof.inputs.models.worst.slices import slices_of
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import Sums
from kernproof.ops.shared.whole_range import INT32_MAX
from kernproof.spec.data import Array

# What one layer's extremes may cost in all, and what a call costs besides its work, in multiply-accumulates.
MOST_WORK, _COST_OF_A_CALL = 10_000_000_000, 500_000
# A layer that is over the limit still gets these, which hold its largest sums.
_FEWEST_CALLS = 6
# A layer that needs more calls is cut into slices.
_MOST_UNSLICED = 16


class Target(NamedTuple):
    channel: int
    # 1 for its greatest sum, and -1 for its least.
    sign: int
    # Counted through the batch, row by row.
    pixel: int = 0


def wish_for(sums: Sums, targets: Sequence[Target]) -> Array:
    wish = np.zeros(sums.output_shape).reshape(-1, sums.bias.size)
    for target in targets:
        wish[target.pixel, target.channel] = target.sign
    return wish


def _by_danger(subject: Subject, sums: Sums) -> tuple[list[Target], list[Target]]:
    """The largest sums, and all others that may overflow or saturate. The rest provably do neither.

    Known defects and the reference's limits depend on the largest: as it is, once it is shifted, and once it is scaled.
    """
    least, most = subject.bounds.by_channel()
    sizes = np.concatenate([most, -least])
    scaled = sizes * np.tile(sums.scales, 2)
    # Rounding can add a step.
    beyond = scaled + 1 - np.repeat([sums.clamp[1], -sums.clamp[0]], most.size)
    beyond[np.tile(sums.magnitudes(subject.span) > INT32_MAX, 2)] = np.inf
    halves = (slice(0, most.size), slice(most.size, None))
    measures = sizes, np.ldexp(sizes, np.tile(np.frexp(sums.scales)[1], 2)), scaled
    found = dict.fromkeys(half.start + int(measure[half].argmax()) for measure in measures for half in halves)
    largest = sorted(found, key=lambda number: -scaled[number])
    others = np.argsort(-beyond, kind="stable")[: np.count_nonzero(beyond >= 0)].tolist()
    targets = [
        Target(number % most.size, 1 if number < most.size else -1) for number in dict.fromkeys(largest + others)
    ]
    return targets[: len(largest)], targets[len(largest) :]


def _packed(subject: Subject, sums: Sums, targets: Sequence[Target]) -> list[list[Target]]:
    """Gives each target a pixel at which its extreme lies, in the first call where no other needs those inputs."""
    image, (rows, columns) = sums.output_shape[:3], sums.spacing
    if image == (1, 1, 1) and len(sums.weights) == 1:
        return [[target] for target in targets]
    calls: list[list[Target]] = []
    # Filters of different groups read different channels, so each group has its own free pixels in each call.
    free: dict[tuple[int, int], Array] = {}
    first_with_room: dict[tuple[int, bytes], int] = {}
    for target in targets:
        reach = target.sign * subject.bounds[target.sign > 0][..., target.channel]
        is_best, group = reach == reach.max(), target.channel // sums.weights.shape[1]
        number = first_with_room.get(kind := (group, np.packbits(is_best).tobytes()), 0)
        while not (usable := is_best & free.setdefault((group, number), np.ones(image, bool))).any():
            number += 1
        first_with_room[kind], pixel = number, int(usable.argmax())
        n, y, x = map(int, np.unravel_index(pixel, image))
        free[group, number][n, max(y - rows + 1, 0) : y + rows, max(x - columns + 1, 0) : x + columns] = False
        calls += [[]] * (number == len(calls))
        calls[number].append(target._replace(pixel=pixel))
    return calls


def _last_pixel(subject: Subject, sums: Sums) -> Iterator[Trial]:
    """Kernels that work on several pixels at a time have other code for the last, which may sum in 32 bits."""
    pixel = int(np.prod(sums.output_shape[:3])) - 1
    ends = np.stack([end[-1, -1, -1] for end in subject.bounds])
    targets = (
        Target(int(channel), 1 if end else -1, pixel)
        for sizes in (np.abs(ends - sums.bias), np.abs(ends))
        for end, channel in [np.unravel_index(sizes.argmax(), sizes.shape)]
        if pixel and sizes.max() > INT32_MAX
    )
    for number, target in enumerate(dict.fromkeys(targets), 1):
        yield subject.trial(f"an extreme last pixel {number}", sums.pull_back(wish_for(sums, [target])))


class Extremes(NamedTuple):
    trials: list[Trial]
    # Why some channels are left untried.
    gap: str = ""


def _over_the_limit(calls: int, macs: float) -> str:
    if calls <= _FEWEST_CALLS or macs + calls * _COST_OF_A_CALL <= MOST_WORK:
        return ""
    return (
        f"its worst inputs would take {calls:,} calls, which is over the limit of work, so only the first "
        f"{_FEWEST_CALLS} ran. --no-worst-case keeps to the samples"
    )


def extreme_sums(subject: Subject, sums: Sums) -> Extremes:
    (largest, others), slices = _by_danger(subject, sums), slices_of(subject.case)
    calls: list[tuple[range | None, list[Target]]] = [(None, call) for call in _packed(subject, sums, largest + others)]
    # An LSTM's unit has a sum in each gate.
    count = slices[-1].stop if slices else 1
    if slices and len(calls) > _MOST_UNSLICED:
        calls = [(None, call) for call in _packed(subject, sums, largest)]
        for part in slices:
            own = [target for target in others if target.channel % count in part]
            calls += [(part, call) for call in _packed(subject, sums, own)]
    shares = sum(len(channels) / count if channels else 1 for channels, _ in calls)
    gap, trials = _over_the_limit(len(calls), shares * sums.macs), []
    for number, (channels, targets) in enumerate(calls[:_FEWEST_CALLS] if gap else calls, 1):
        direction = sums.pull_back(wish_for(sums, targets))
        first = sums.pull_back(wish_for(sums, targets[:1])) if targets[1:] else None
        trials.append(replace(subject.trial(f"extreme sums {number}", direction, first), channels=channels))
    return Extremes([*trials, *_last_pixel(subject, sums)], gap)


def matched_rows(subject: Subject) -> Extremes:
    """For a batch matmul with one constant side. Each row of the other takes the signs of one of the constant's."""
    case, layer, shape = subject.case, subject.layer, subject.span.low.shape
    is_left = layer.inputs[0] is subject.source
    varying, constant = ("input", "rhs") if is_left else ("rhs", "input")
    signs = np.sign(case.tensors[constant].astype(np.int32) - case[f"{constant}_zero_point"])
    for axis in (axis for axis in (0, 1) if case[varying][axis] == 1):
        signs = np.concatenate(np.split(signs, signs.shape[axis], axis), axis=2)
    signs, rows = np.concatenate([signs, -signs], axis=2), case[varying][2]
    # A case has the summed axis last on both sides, and a .tflite file need not.
    is_turned = layer.operator == "BATCH_MATMUL" and bool(
        layer.options.get("AdjX") if is_left else not layer.options.get("AdjY")
    )
    starts = range(0, signs.shape[2], rows)
    batches = np.prod(np.broadcast_shapes(case["input"][:2], case["rhs"][:2]))
    macs = int(batches * np.prod(case["input"][2:]) * case["rhs"][2])
    gap, trials = _over_the_limit(len(starts), len(starts) * macs), []
    for number, start in enumerate(starts[:_FEWEST_CALLS] if gap else starts, 1):
        direction = np.broadcast_to(signs.take(range(start, start + rows), axis=2, mode="wrap"), case[varying])
        if is_turned:
            direction = direction.reshape(*shape[:-2], shape[-1], shape[-2]).mT
        trials.append(subject.trial(f"extreme sums {number}", direction))
    return Extremes(trials, gap)
