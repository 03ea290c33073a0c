"""For a layer that fails, an input of the whole model on which it does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kernproof.engine.executor import Executor
from kernproof.engine.setup import Setup
from kernproof.inputs.models.graph import Model
from kernproof.inputs.models.walk import Invocation, LayerCases, Walk
from kernproof.inputs.models.worst.reach import Inputs, likely_inputs
from kernproof.inputs.models.worst.subject import Trial
from kernproof.results.result import Result
from kernproof.tasks.model.choice import choose_calls

# So many of a layer's failing worst cases are followed back.
_MOST_TRIALS = 2


def _fails(item: LayerCases, executor: Executor, setup: Setup) -> bool:
    (chosen,) = choose_calls([item], executor.plan)
    results = executor.check([call.case for call in chosen.calls], setup, given=True)
    return any(result.outcome == "fail" for result in results)


@dataclass(frozen=True)
class Search:
    model: Model
    new_walk: Callable[[], Walk]
    # Of the whole model, and then the worst cases by the numbers of their invocations.
    invocations: Sequence[Invocation]
    trials: Mapping[int, Trial]
    # How long an input must be held to fill the model's state.
    steps: int

    def frames(self, layer: int, failures: Sequence[Result], executor: Executor, setup: Setup) -> list[Inputs]:
        """The inputs of one invocation after another. Empty if none was found."""
        numbers = sorted({result.invocation or 0 for result in failures})
        if numbers[0] not in self.trials:
            last = self.invocations[numbers[0]]
            return [item.inputs for item in (self.invocations[: numbers[0] + 1] if last.carried else [last])]
        start = self.invocations[0].inputs
        # Those that set no state are the easiest to bring about.
        for trial in sorted(map(self.trials.__getitem__, numbers), key=lambda item: len(item.values))[:_MOST_TRIALS]:
            for frames, walk in likely_inputs(
                self.model, self.new_walk, start, self.model.layers[layer], trial, self.steps
            ):
                if _fails(walk.layers[layer], executor, setup):
                    return frames
        return []
