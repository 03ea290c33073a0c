"""Runs the slices of a model's wide layers. One that is right settles its channels, but none can fail the model."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from kernproof.engine.executor import Executor
from kernproof.engine.pipeline import Encoded, Unrunnable, encode
from kernproof.engine.setup import Setup
from kernproof.inputs.models.worst.slices import sliced
from kernproof.inputs.models.worst.subject import Trial
from kernproof.results.result import Result
from kernproof.tasks.model.choice import ChosenLayer


def _has_verdict(layer: int, setup: Setup, results: Collection[Result]) -> bool:
    """Whether the layer fails there, or cannot be run at all."""
    place = layer, setup.build.key, setup.runner.key
    own = [item for item in results if (item.layer, item.build, item.runner) == place]
    return any(item.is_wrong for item in own) or {item.outcome for item in own} == {"skipped"}


def _encoded(layer: ChosenLayer, channels: range, trials: Sequence[Trial], setup: Setup) -> Encoded | Unrunnable:
    """For one pass. The layer's own calls have had the others, which move its buffers about."""
    use = layer.calls[0].use
    subject = encode(sliced((use.plain or use).case(), channels, trials), setup)
    return subject._replace(row=subject.row._replace(once=True)) if isinstance(subject, Encoded) else subject


def unsettled(
    executor: Executor,
    layers: Sequence[ChosenLayer],
    slices: Mapping[int, Mapping[range, Sequence[Trial]]],
    results: Collection[Result],
) -> Iterator[tuple[int, Sequence[Trial]]]:
    """Yields a layer's index with trials that must be run in its own shape, and then added to `results`."""
    own = [list(slices)[at] for at in executor.plan.shard.part_of(range(len(slices)))]

    def not_right(setup: Setup) -> list[tuple[int, range]]:
        parts = [(index, part) for index in own if not _has_verdict(index, setup, results) for part in slices[index]]
        subjects = [_encoded(layers[index], part, slices[index][part], setup) for index, part in parts]
        seen = executor.known_defects.results(setup, subjects, given=True)
        return [part for part, result in zip(parts, seen, strict=True) if result.outcome not in ("pass", "known")]

    setups = executor.plan.setups if own else ()
    answers = dict(executor.each("Trying every channel", not_right, setups, lambda setup: setup))
    for setup in setups:
        for index, channels in answers.get(setup, ()):
            if not _has_verdict(index, setup, results):
                yield index, slices[index][channels]
