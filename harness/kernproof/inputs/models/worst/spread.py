"""Data for a layer whose output is nearly constant on the samples, which would prove little of its kernel."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from kernproof.inputs.models.graph import Tensor
from kernproof.inputs.models.worst.subject import Subject, Trial
from kernproof.inputs.models.worst.sums import Span
from kernproof.spec.data import Array, Data, Shape, limits

# Of the noise, as a share of the input's range.
_AMPLITUDES = (1, 1 / 4, 1 / 16, 1 / 64, 1 / 256)
_ENOUGH_SHARE, _ENOUGH_VALUES = 0.2, 16
# Powers of two, from where a tanh is straight to beyond where an exponential overflows.
_FLOAT_SIZES = (-8, 7)

Inputs = dict[Tensor, Array]


def is_spread(outputs: Sequence[Array]) -> bool:
    """Whether a fair share of the values lies between its channel's least and greatest, and they are of many kinds."""
    values = np.concatenate([output.reshape(-1, output.shape[-1] if output.ndim else 1) for output in outputs])
    inner = values[(values > values.min(axis=0)) & (values < values.max(axis=0))]
    return inner.size >= _ENOUGH_SHARE * values.size and np.unique(inner).size >= min(_ENOUGH_VALUES, inner.size / 2)


def noise(data: Data, name: str, span: Span, zero: Array | int = 0, amplitude: float = 1) -> Array:
    """Uniform over the span, once that has shrunk towards `zero`."""
    centre, shares = np.clip(zero, span.low.astype(int), span.high), data.integers(name, span.low.shape, 0, 0xFFFF)
    anywhere = span.low + shares / 0xFFFF * (span.high.astype(int) - span.low)
    return np.asarray(np.rint(centre + amplitude * (anywhere - centre)))


def floats_of_every_size(data: Data, tensors: Sequence[Tensor]) -> Trial:
    """A float has no range to take to its ends, and its sums neither saturate nor wrap."""

    def drawn(name: str, shape: Shape) -> Array:
        powers = data.integers(f"{name} powers", shape, *(size << 16 for size in _FLOAT_SIZES)) / (1 << 16)
        return np.asarray((2 * data.integers(f"{name} signs", shape, 0, 1) - 1) * np.exp2(powers))

    return Trial("values of every size", {item: drawn(f"floats {n}", item.shape) for n, item in enumerate(tensors)})


def spreading_trials(subject: Subject, data: Data, output_of: Callable[[Inputs], Array | None]) -> Iterator[Trial]:
    """The kind of noise that leaves the most outputs clear of the clamp, in enough calls to vary each channel."""
    case = subject.case
    zero = case.params.get("input_zero_point") or 0
    low, high = case.params.get("activation") or limits(subject.source.dtype)

    def score(values: Inputs) -> float:
        if (output := output_of(values)) is None:
            return 0
        inner = output[(output > low) & (output < high)]
        return inner.size / output.size * min(np.unique(inner).size / min(output.size, 2 * _ENOUGH_VALUES), 1)

    def drawn(centre: Array | int, amplitude: float, number: int = 0) -> Inputs:
        names = (f"spread {number} {position}" for position in range(len(spans)))
        return {item: noise(data, next(names), span, centre, amplitude) for item, span in spans.items()}

    def kinds() -> Iterator[tuple[Array | int, float]]:
        yield from ((zero, amplitude) for amplitude in _AMPLITUDES)
        if subject.sums:
            centre = subject.sums.centring(*spans[subject.source])
            yield from ((centre, amplitude) for amplitude in _AMPLITUDES[1:])

    # Behind a layer that is constant on every input, only data from outside the range says anything of the kernel.
    whole = {
        item: Span(*(np.full(span.low.shape, end) for end in limits(item.dtype)))
        for item, span in subject.spans.items()
    }
    spans = whole if np.mean(subject.span.low == subject.span.high) > 0.9 else subject.spans
    scored = []
    for kind in kinds():
        scored.append((score(drawn(*kind)), kind))
        if scored[-1][0] >= 2 * _ENOUGH_SHARE:
            break
    _, best = max(scored, key=lambda pair: pair[0])
    pixels = subject.sums.output_shape[:3] if subject.sums else subject.span.low.shape[:-1]
    for number in range(-(-4 // int(np.prod(pixels)))):
        yield Trial(f"spread data {number + 1}", drawn(*best, number))
