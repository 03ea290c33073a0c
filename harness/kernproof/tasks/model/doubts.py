"""A layer is not right until each defect that depends on data has been reached, or ruled out."""

from collections.abc import Sequence

from msgspec.structs import replace

from kernproof.engine.plan import Plan
from kernproof.engine.recorder import Recorder
from kernproof.engine.setup import Setup
from kernproof.inputs.models.graph import Layer
from kernproof.results.unchecked import NotChecked
from kernproof.tasks.model.results import without_call
from kernproof.tasks.workaround.linking import find_evidence
from kernproof.tasks.workaround.routes import table
from kernproof.verdict.defects import Defect

Doubts = Sequence[tuple[Layer, Defect]]


def on_this_library(plan: Plan, doubts: Sequence[Doubts]) -> list[Doubts]:
    """Of each setup's doubts, those whose defect's own case does not clear the library."""
    defects = list(dict.fromkeys(defect for some in doubts for _, defect in some))
    if not (defects and plan.uses_cmsis_nn):
        return [[] for _ in doubts]
    return [
        [(layer, defect) for layer, defect in some if defect.id in (*seen.live, *seen.untried)]
        for some, seen in zip(doubts, find_evidence(plan, defects, 1).values(), strict=True)
    ]


def _remedy(defect: Defect, setup: Setup) -> str:
    has_route = not setup.builder.workarounds and any(defect.id in route.when for route in table().routes)
    linking = "Link what `kernproof workaround MODEL` writes, and check with --workarounds. Or change the model: "
    return " ".join(f"{defect.title}. {linking * has_route}{defect.in_model or defect.workaround}".split())


def note_doubts(doubts: Doubts, setup: Setup, recorder: Recorder) -> None:
    for layer, defect in doubts:
        reason, target = f"{defect.id} was neither reached nor ruled out", setup.build.target.name
        result = without_call(setup, layer.operator, f"layer {layer.index}, {defect.id}", layer=layer.index)
        recorder.results.append(replace(result, outcome="skipped", reason=reason))
        recorder.not_checked.append(
            NotChecked("layer", layer.operator, target, reason, layer.index, _remedy(defect, setup))
        )
