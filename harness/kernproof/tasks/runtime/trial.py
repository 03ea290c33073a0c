"""All the runs that one setup makes of a model, in their order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kernproof.results.result import Result
from kernproof.tasks.runtime.arena import smallest_arena
from kernproof.tasks.runtime.calls import ALIGNMENT, WHOLE_MODEL, Stage
from kernproof.tasks.runtime.reference import Reference
from kernproof.tasks.runtime.session import Run, Session

_FIRST = range(1)
# Of the free RAM. The guards take some, and on Armv7-M a window of the MPU can waste much more.
_SHARES = (0.5, 0.9, 0.25)
_OUT_OF_MEMORY = re.compile(r"Failed to (allocate|resize)|too small|Failed starting model allocation")


@dataclass
class Trial:
    runs: list[Run]
    smallest_arena: int | None = None
    # Runs in a smaller arena that loads the model, and in which it then goes wrong.
    spoilt: list[Run] = field(default_factory=list)
    # The invocation that costs most.
    costliest: int = 0
    # The cost of each layer alone on the first invocation, and of the costliest as a whole.
    layers: dict[int, Result] = field(default_factory=dict)
    whole: Result | None = None


def lacks_room(run: Run) -> bool:
    return bool(run.ending and run.ending.stage != Stage.FINISHED and _OUT_OF_MEMORY.search(run.ending.log))


def _is_spoilt(run: Run, roomy: Run) -> bool:
    """Spare room can hide a write past the last tensor. A crash proves none: TFLM also crashes when it runs out."""
    if not run.ending or run.ending.stage not in (Stage.FINISHED, Stage.INVOKING) or run.obstacle:
        return False
    harmful = replace(run, findings=tuple(item for item in run.findings if item.kind != "over-read"))
    return not (_OUT_OF_MEMORY.search(run.ending.log) or harmful.is_no_worse_than(roomy))


def _in_a_large_arena(session: Session) -> Run:
    runs = []
    for share in _SHARES:
        arena = max(int(session.free_ram(1) * share) // ALIGNMENT, 1) * ALIGNMENT
        runs += session.check([(arena, _FIRST)], once=True)
        if not (lacks_room(runs[-1]) or (runs[-1].obstacle and runs[-1].obstacle[0] == "skipped")):
            return runs[-1]
    return max(runs, key=lambda run: (lacks_room(run), run.arena))


def try_model(session: Session, reference: Reference) -> Trial:
    """Every sample runs in the smallest arena, where an overrun has the least room to go unseen."""
    roomy, count = _in_a_large_arena(session), len(reference.invocations)
    trial, arena = Trial([roomy]), roomy.arena
    apart = [range(number, number + 1) for number in range(count)]
    groups = [range(count)] if reference.invocations[0].carried else apart
    if roomy.finished and roomy.ending:

        def works(sizes: Sequence[int]) -> list[bool]:
            runs = session.check([(size, _FIRST) for size in sizes], once=True)
            trial.spoilt += [run for run in runs if _is_spoilt(run, roomy)]
            return [run.is_no_worse_than(roomy) for run in runs]

        trial.smallest_arena = arena = smallest_arena(roomy.ending.arena_used, roomy.arena, works)
        trial.runs += session.check([(arena, group) for group in groups])
        trial.costliest = session.costliest(arena)
        [trial.whole] = session.costs(arena, [(WHOLE_MODEL, trial.costliest)])
    elif roomy.ending and roomy.ending.stage == Stage.INVOKING and not lacks_room(roomy):
        # The layers before the one that stops it can still be judged.
        trial.runs += session.check([(arena, group) for group in groups])
    if not roomy.obstacle and (not roomy.ending or roomy.ending.stage in (Stage.FINISHED, Stage.INVOKING)):
        numbers = [layer.index for layer in reference.layers]
        trial.layers = dict(zip(numbers, session.costs(arena, [(number, 0) for number in numbers]), strict=True))
    return trial
