"""One model in the user's runtime, on one build and runner: its runs, and what each showed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from kernproof.build.builder import Builder
from kernproof.build.elf import symbol_addresses
from kernproof.devices.observation import PassResult
from kernproof.engine.pipeline import Encoded, Judged, Pipeline, Unrunnable, encode
from kernproof.engine.plan import Plan
from kernproof.engine.profile import Profiler
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.results.finding import Finding
from kernproof.results.record import cost_of
from kernproof.results.result import Result
from kernproof.spec.call import NO_TRIALS
from kernproof.spec.operator import Case
from kernproof.tasks.runtime.calls import ALIGNMENT, WHOLE_MODEL, Ending, Stage, captures, ending_in, kernels_for
from kernproof.tasks.runtime.program import Program, flash_bytes
from kernproof.tasks.runtime.reference import Reference
from kernproof.verdict.values import compare_outputs

_OURS = ("kp_model_", "kp_interpreter_")


@dataclass(frozen=True)
class Run:
    """Some invocations in a row, from rest."""

    arena: int
    # None if the firmware did not come back to tell.
    ending: Ending | None
    # By layer: each invocation at which its output was wrong, and how.
    wrong: dict[int, dict[int, Finding]]
    # The layers whose outputs changed with what memory held before.
    unstable: set[int]
    # The layers that ran at every invocation.
    reached: set[int]
    # What the guards and the other detectors caught.
    findings: tuple[Finding, ...]
    # Why it could not be made, with the outcome that this has.
    obstacle: tuple[str, str] | None

    @property
    def finished(self) -> bool:
        return bool(self.ending and self.ending.stage == Stage.FINISHED and not self.obstacle)

    def is_no_worse_than(self, other: "Run") -> bool:
        kinds = {item.kind for item in self.findings} - {item.kind for item in other.findings}
        return self.finished and self.wrong.keys() <= other.wrong.keys() and not kinds


def _came_before(ending: Ending, invocation: int, layer: int) -> bool:
    """`invocation` counts from the run's first."""
    if ending.stage != Stage.INVOKING:
        return ending.stage == Stage.FINISHED
    return (invocation, layer) < (ending.invocation, ending.layer)


def _spoilt_outputs(endings: Sequence[Ending]) -> list[Finding]:
    positions = sorted({ending.spoilt_output for ending in endings if ending.spoilt_output >= 0})
    words = "was overwritten by a later layer, so it is wrong after Invoke"
    return [Finding("overwrite", f"output {position} of the model {words}") for position in positions]


def _without_our_lines(result: Result) -> Result:
    """A runtime built without -g has no lines, and the few of ours would then head its profile."""
    functions = (
        structs.replace(item, lines=()) if item.function.startswith(_OURS) else item for item in result.profile or ()
    )
    return structs.replace(result, profile=tuple(functions)) if result.profile else result


class Session:
    def __init__(self, program: Program, reference: Reference, plan: Plan, setup: Setup) -> None:
        """Builds the firmware. `setup` is that of the library's own cases."""
        self._reference, builder = reference, setup.builder
        workarounds = builder.workarounds
        library, linked = program.library(
            setup.build,
            workarounds.objects(setup.build) if workarounds else (),
            workarounds.wrapped if workarounds else (),
            lambda: builder.objects(builder.compilable(plan.libraries.cmsis_nn)),
        )
        self._check, self._cost = kernels = kernels_for(reference, library)
        self.setup = Setup(Builder(setup.build, lambda _: library), setup.runner, kernels)
        try:
            self.image = self.setup.image_for(self._check)
        except KernproofError as error:
            raise program.explained(error) from None
        self.code_bytes = flash_bytes(self.image, linked)
        self._symbols = symbol_addresses(self.image.elf)
        self._pipeline, self._plan = Pipeline(self.setup), replace(plan, setups=(self.setup,))

    def links(self, function: str) -> bool:
        """Whether the runtime can call it. A runtime may have code of its own for a layer instead."""
        return function in self._symbols

    def free_ram(self, invocations: int) -> int:
        """What the other buffers of a check leave for the arena, guards aside."""
        tensors = sum(slot.tensor.nbytes for slot in self._reference.slots if self._reference.knows(slot.tensor))
        results = sum(slot.tensor.nbytes for slot in self._reference.results)
        others = len(self._reference.content) + invocations * (2 * tensors + results)
        return (self.image.arena.size - others) // ALIGNMENT * ALIGNMENT

    def _encoded(self, case: Case, once: bool) -> Encoded | Unrunnable:
        # A runtime has static data, and its kernels have had their trials layer by layer.
        subject = encode(replace(case, trials=NO_TRIALS), self.setup)
        return subject._replace(row=subject.row._replace(once=once)) if isinstance(subject, Encoded) else subject

    def check(self, runs: Sequence[tuple[int, range]], *, once: bool = False) -> list[Run]:
        """Each is the size of an arena, and the invocations to make in it. `once` leaves out most of the guards."""
        cases = [
            self._check.case({"arena": arena, "invocation": steps.start, "invocations": len(steps)})
            for arena, steps in runs
        ]
        judged = self._pipeline.judge([self._encoded(case, once) for case in cases])
        return list(map(self._run, cases, judged))

    def _run(self, case: Case, judged: Judged) -> Run:
        verdict, passes = judged.verdict, judged.observation.results if judged.observation else ()
        endings = [ending_in(result.outputs) for result in passes]
        wrong: dict[int, dict[int, Finding]] = {}
        unstable, missed, start = set(), set(), 0
        for invocation, layer, output in captures(self._reference, case) if passes else ():
            end = start + output.expected.nbytes
            ran = (_came_before(ending, invocation - case["invocation"], layer.index) for ending in endings)
            if not all(ran):
                missed.add(layer.index)
            elif not self._reference.gap(layer):
                parts = tuple(PassResult(0, result.outputs[start:end], result.poisoned) for result in passes)
                findings, changes = compare_outputs([output], parts, stale=False)
                unstable |= {layer.index} if changes else set()
                for finding in findings:
                    wrong.setdefault(layer.index, {}).setdefault(invocation, finding)
            start = end
        return Run(
            case["arena"],
            max(endings, key=lambda ending: ending.stage != Stage.FINISHED, default=None),
            wrong,
            unstable,
            {layer.index for layer in self._reference.layers if passes} - missed,
            (*(item for item in verdict.findings if item.kind != "mismatch"), *_spoilt_outputs(endings)),
            (verdict.outcome, verdict.reason) if verdict.reason else None,
        )

    def costliest(self, arena: int) -> int:
        """The invocation whose inputs make the model take longest, from rest."""
        numbers = range(len(self._reference.invocations))
        cases = (self._cost.case({"arena": arena, "layer": WHOLE_MODEL, "invocation": at}) for at in numbers)
        judged = self._pipeline.judge([self._encoded(case, once=True) for case in cases])
        costs = [cost_of(self._pipeline.record(item, item.verdict)) or 0 for item in judged]
        return costs.index(max(costs))

    def costs(self, arena: int, runs: Sequence[tuple[int, int]]) -> list[Result]:
        """Each is a layer, or WHOLE_MODEL, and the invocation whose inputs it gets."""
        cases = [self._cost.case({"arena": arena, "layer": layer, "invocation": at}) for layer, at in runs]
        subjects = [self._encoded(case, once=False) for case in cases]
        results = [self._pipeline.record(item, item.verdict) for item in self._pipeline.judge(subjects)]
        # A call that was refused has not done its work.
        unfinished = dict.fromkeys(("instructions", "cycles", "stack_bytes"))
        return [
            structs.replace(result, **unfinished) if any(item.kind == "status" for item in result.findings) else result
            for result in self._traced(subjects, results, [layer == WHOLE_MODEL for layer, _ in runs])
        ]

    def _traced(
        self, subjects: list[Encoded | Unrunnable], results: list[Result], are_whole: list[bool]
    ) -> list[Result]:
        """With --mhz and --profile. A profile of the whole would only repeat those of its layers."""
        settings = replace(self._plan.settings, profile=self._plan.settings.profile and not any(are_whole))
        traced = Profiler(replace(self._plan, settings=settings)).annotate(self.setup, subjects, results)
        return list(map(_without_our_lines, traced))
