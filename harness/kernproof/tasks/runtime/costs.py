"""What is added to the costs that a trial has counted."""

from collections.abc import Sequence

from msgspec.structs import replace

from kernproof.inputs.models.graph import Model
from kernproof.reports.totals import costliest
from kernproof.results.record import cost_of
from kernproof.results.result import Result
from kernproof.tasks.runtime.calls import WHOLE_MODEL
from kernproof.tasks.runtime.estimates import weight_bytes_read
from kernproof.tasks.runtime.session import Session
from kernproof.tasks.runtime.trial import Trial
from kernproof.timing.flash import wait_cycles


def with_plain_costs(results: Sequence[Result], plain: Session, trial: Trial) -> list[Result]:
    """`results` were made with workarounds, and `plain` links none."""
    runs = [(WHOLE_MODEL, trial.costliest) if result.layer is None else (result.layer, 0) for result in results]
    return [
        replace(result, cost_without_workarounds=cost_of(without))
        for result, without in zip(results, plain.costs(trial.runs[0].arena, runs), strict=True)
    ]


def _waits(result: Result) -> int:
    return (result.estimated_cycles_in_flash or 0) - (result.estimated_cycles or 0)


def with_waits_for_weights(results: Sequence[Result], library: Sequence[Result], model: Model) -> list[Result]:
    """A trace cannot follow the weights' pointers through the runtime, so its upper estimate has only the code's waits.

    Those for the weights come from the library's own call or, if there is none, from a read for each product.
    """
    more: dict[int | None, int] = {}
    for result in results:
        if result.layer is not None:
            called = costliest((item for item in library if item.layer == result.layer), _waits)
            own_code = wait_cycles(0, weight_bytes_read(model.layers[result.layer]))
            more[result.layer] = own_code if called is None else max(called - _waits(result), 0)
    more[None] = sum(more.values())
    return [
        replace(result, estimated_cycles_in_flash=upper + more[result.layer])
        if (upper := result.estimated_cycles_in_flash)
        else result
        for result in results
    ]
