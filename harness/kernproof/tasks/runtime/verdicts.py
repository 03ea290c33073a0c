"""Turns a trial into results: one for each layer, and one for the whole model."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from kernproof.engine.setup import Setup
from kernproof.inputs.models.graph import Layer
from kernproof.reports.words import counted
from kernproof.results.finding import Finding
from kernproof.results.result import Footprint, Outcome, Result
from kernproof.results.run import LayerInfo
from kernproof.tasks.model.results import without_call
from kernproof.tasks.runtime.calls import WHOLE_MODEL, Ending, Stage
from kernproof.tasks.runtime.causes import Suspects
from kernproof.tasks.runtime.reference import Reference
from kernproof.tasks.runtime.trial import Trial, lacks_room

_CHANGE_VALUES = ("mismatch", "uninitialised")
_GOES_ASTRAY = ("overwrite", "fault", "timeout")
_DOING = {Stage.LOADING: "load the model", Stage.PREPARING: "prepare this layer", Stage.INVOKING: "run this layer"}


def _with_costs(result: Result, source: Result | None) -> Result:
    costs = ("instructions", "cycles", "estimated_cycles", "estimated_cycles_in_flash", "stack_bytes", "profile")
    return replace(result, in_runtime=True, **{key: getattr(source or result, key) for key in costs})


def _sign(finding: Finding) -> tuple[str, str | None]:
    return finding.kind, finding.function


class Verdicts:
    def __init__(
        self,
        trial: Trial,
        reference: Reference,
        unknown: Sequence[Layer],
        library: Sequence[Result],
        suspects: Suspects,
        strict: bool,
    ) -> None:
        """`unknown` has the layers that the runtime has no operator for, and `library` the results of our own calls."""
        self._trial, self._reference, self._library, self._strict = trial, reference, library, strict
        self._findings: dict[int, list[Finding]] = {}
        self._suspects = suspects
        self._obstacle = next((run.obstacle for run in trial.runs if run.obstacle), None)
        ending = next((run.ending for run in trial.runs if run.ending and run.ending.stage != Stage.FINISHED), None)
        if lacks_room(trial.runs[0]):
            reason = f"the largest arena that fits beside the model, of {trial.runs[0].arena:,} bytes, is too small"
            self._obstacle = "skipped", reason
        elif ending:
            self._add_stop(ending, unknown)
        for layer in reference.layers:
            self._add_mismatch(layer)
        if trial.spoilt:
            message = (
                f"the model loads in an arena of {max(run.arena for run in trial.spoilt):,} bytes and then goes wrong, "
                "as it does not in a larger one. A layer must write outside its part of the arena"
            )
            self._add(WHOLE_MODEL, Finding("overwrite", message))
        caught = {_sign(item): item for run in reversed(trial.runs) for item in run.findings}
        located = {(item.kind, item.buffer) for item in caught.values() if item.function}
        for finding in caught.values():
            # A canary in one run may have seen what the MPU caught in another.
            if finding.function or (finding.kind, finding.buffer) not in located:
                self._add(self._layer_of(finding), self._excused(finding))

    def _add(self, layer: int, finding: Finding) -> None:
        is_listed = any(item.index == layer for item in self._reference.layers)
        self._findings.setdefault(layer if is_listed else WHOLE_MODEL, []).append(finding)

    def _add_fault(self, layer: int, finding: Finding, effect: str) -> None:
        """For a finding that is the runtime's own."""
        self._add(layer, replace(finding, defect=self._suspects.live(layer, effect)))

    def _add_stop(self, ending: Ending, unknown: Sequence[Layer]) -> None:
        said = f', and said: "{ending.log}"' if ending.log else ", with no message"
        said += ", which is all that it says of a failed assertion" * (ending.log == "HALTED")
        if unknown and ending.stage == Stage.LOADING:
            for layer in unknown:
                self._add_fault(
                    layer.index, Finding("runtime", f"the runtime has no {layer.operator}{said}"), "refuses"
                )
            return
        doing = _DOING[Stage(ending.stage)]
        if ending.layer == WHOLE_MODEL:
            doing = doing.replace("this layer", "the model")
        elif self._reference.model.layers[ending.layer].subgraph:
            doing = doing.replace("this layer", f"layer {ending.layer}")
        how = "aborted as it tried to" if ending.aborted else "refused to"
        finding = Finding("runtime", f"the runtime {how} {doing}{said}")
        self._add_fault(ending.layer, finding, "aborts" if ending.aborted else "refuses")

    def _wrong_at(self, layer: Layer) -> dict[int, Finding]:
        found = (item for run in reversed(self._trial.runs) for item in run.wrong.get(layer.index, {}).items())
        return dict(sorted(dict(found).items()))

    def _library_findings(self, layer: Layer) -> list[Finding]:
        """What went wrong in our own calls of the library, on inputs on which the runtime's layer is wrong too."""
        results = (item for item in self._library if item.layer == layer.index)
        alike = (item for item in results if item.invocation in self._wrong_at(layer))
        return [finding for item in alike for finding in item.findings if finding.kind != "over-read"]

    def _add_mismatch(self, layer: Layer) -> None:
        if not (wrong := self._wrong_at(layer)):
            return
        number, finding = next(iter(wrong.items()))
        name = self._reference.invocations[number].name or "the first input"
        more = f", and on {counted(len(wrong) - 1, 'more invocation')}" * (len(wrong) > 1)
        source = "; the reference is LiteRT's" * self._reference.is_from_litert(layer)
        defects = (item.defect for item in self._library_findings(layer) if item.kind in _CHANGE_VALUES)
        finding = replace(finding, message=f"on {name}{more}: {finding.message}{source}")
        if self._library_findings(layer):
            self._add(layer.index, replace(finding, defect=next(filter(None, defects), None)))
        else:
            self._add_fault(layer.index, finding, "wrong")

    def _layer_of(self, finding: Finding) -> int:
        """A guard does not know the layer, but a layer that runs alone may meet it again."""
        if finding.kind == "uninitialised":
            return min((layer for run in self._trial.runs for layer in run.unstable), default=WHOLE_MODEL)
        alone = self._trial.layers.items()
        showing = [layer for layer, result in alone if _sign(finding) in map(_sign, result.findings)]
        # What every layer shows comes from loading the model.
        return showing[0] if 0 < len(showing) < max(len(alone), 2) else WHOLE_MODEL

    def _excused(self, finding: Finding) -> Finding:
        """The library's own cases say which of its over-reads are known."""
        if finding.kind == "uninitialised":
            return replace(finding, message=finding.message.replace("the scratch", "the arena"))
        alike = (item for result in self._library for item in result.findings if _sign(item) == _sign(finding))
        return replace(finding, defect=next((item.defect for item in alike if item.defect), None))

    def _outcome(self, findings: Sequence[Finding]) -> Outcome:
        if not findings:
            return "pass"
        is_harmless = all(item.kind == "over-read" and item.defect for item in findings)
        return "known" if is_harmless and not self._strict else "fail"

    def _blame(self, layer: Layer, *, is_own_code: bool) -> str | None:
        findings = [item for item in self._findings.get(layer.index, ()) if item.kind != "over-read"]
        calls = [item for item in self._library if item.layer == layer.index]
        astray = {item.kind for item in findings if item.kind in _GOES_ASTRAY}
        if self._library_findings(layer) or any(item.kind in astray for call in calls for item in call.findings):
            return "The library is at fault: it is wrong on this layer without the runtime too."
        is_explained = any(item.defect for item in findings)
        hint = self._suspects.others(layer.index) if findings and not is_explained else ""
        if not (astray or self._wrong_at(layer)):
            return hint or None
        if calls:
            blame = "The runtime is at fault: the library is right on this layer when it is called correctly."
        elif is_own_code:
            blame = "The runtime is at fault: it computes this layer in its own code."
        elif is_explained:
            blame = "The runtime is at fault."
        else:
            blame = "The runtime or the library is at fault: the library could not be tried on this layer alone."
        return f"{blame} {hint}".strip()

    def _gap(self, layer: Layer) -> str | None:
        """Why the layer was not checked in the runtime."""
        if layer.index in self._findings and self._outcome(self._findings[layer.index]) == "fail":
            return None
        if self._obstacle:
            return f"the model could not be run in the runtime: {self._obstacle[1]}"
        # A run that is cut short in the large arena has had only the first sample, unless others follow it.
        if not all(layer.index in run.reached for run in self._trial.runs) or len(self._trial.runs) == 1:
            return "the runtime did not get through the model"
        return self._reference.gap(layer)

    def of_layers(self, setup: Setup, layers: Sequence[LayerInfo]) -> Iterator[Result]:
        for layer in self._reference.layers:
            findings, gap = tuple(self._findings.get(layer.index, ())), self._gap(layer)
            blank = without_call(setup, layer.operator, f"layer {layer.index} {layer.operator}, in the runtime")
            yield replace(
                _with_costs(blank, self._trial.layers.get(layer.index)),
                elements=sum(tensor.size for tensor in layer.outputs),
                outcome="skipped" if gap else self._outcome(findings),
                findings=findings,
                reason=gap,
                layer=layer.index,
                caveat=self._blame(layer, is_own_code=bool(layers[layer.index].elsewhere)),
            )

    def of_the_whole(self, setup: Setup, code_bytes: int) -> Iterator[Result]:
        """There is none if the layers' results tell all: that the model did not run to its end, and why."""
        trial, blank = self._trial, without_call(setup, "Invoke", "the whole model, in the runtime")
        findings = tuple(self._findings.get(WHOLE_MODEL, ()))
        costed = (trial.whole, *trial.layers.values())
        errors = [str(item.reason) for item in costed if item and item.outcome == "error"]
        errors += [run.obstacle[1] for run in trial.runs if run.obstacle and run.obstacle[0] == "error"]
        outcome = "error" if errors and self._outcome(findings) != "fail" else self._outcome(findings)
        result = replace(_with_costs(blank, None), outcome=outcome, findings=findings, reason=next(iter(errors), None))
        if trial.smallest_arena and trial.runs[0].ending and all(run.finished for run in trial.runs):
            sizes = trial.smallest_arena, trial.runs[0].ending.arena_used, code_bytes, len(self._reference.content)
            yield replace(
                _with_costs(result, trial.whole),
                scratch_bytes=trial.smallest_arena,
                footprint=Footprint(*sizes),
            )
        elif outcome != "pass":
            yield result
