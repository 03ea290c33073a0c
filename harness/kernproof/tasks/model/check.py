"""A model's cases for one plan, and what its record must say of the model."""

import functools
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr
from pathlib import Path

from msgspec.structs import replace

from kernproof.build.libraries.cmsis_nn import header_revision
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan, catalogue_of, make_plan
from kernproof.engine.progress import Progress
from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import Settings
from kernproof.engine.setup import Setup
from kernproof.engine.sources import GivenCases
from kernproof.inputs.models.files import is_unaligned_array, model_bytes, parse_model
from kernproof.inputs.models.samples import MAX_STEPS, choose_samples
from kernproof.inputs.models.walk import Walk, steps_to_fill
from kernproof.inputs.models.worst.layers import WorstCases
from kernproof.reports.folder import draft_of
from kernproof.reports.ownership import LAYERS
from kernproof.results.record import Record
from kernproof.results.result import Result
from kernproof.results.run import LayerInfo, ModelInfo, Run
from kernproof.results.unchecked import NotChecked
from kernproof.spec.any_api import any_api
from kernproof.spec.catalogue import Catalogue
from kernproof.spec.operator import Case, Kernel, sharing_trials
from kernproof.storage import digest
from kernproof.tasks.model.choice import ChosenCall, ChosenLayer, choose_calls, nothing_to_check
from kernproof.tasks.model.diagnosis.outputs import ExpectedOutputs
from kernproof.tasks.model.diagnosis.suspects import suspects
from kernproof.tasks.model.doubts import note_doubts, on_this_library
from kernproof.tasks.model.faults import RuntimeFaults, check_names, summary
from kernproof.tasks.model.outlook import SetupOutlook, own_copies, unnamed_library
from kernproof.tasks.model.reaching import Search
from kernproof.tasks.model.releases import needing_workarounds
from kernproof.tasks.model.results import without_call
from kernproof.tasks.model.saved import save_cases, save_input, with_files
from kernproof.tasks.model.screening import unsettled
from kernproof.tasks.workaround.linking import Survey, survey
from kernproof.tasks.workaround.scope import Scope
from kernproof.verdict.faults import fault_table

_ON_GIVEN_OUTPUT = re.compile(r"; [^;]*your expected output[^;]*")
_ALIGN = (
    "The model's array is declared with no alignment, so its weights may lie at any address, which faults on some "
    "cores and slows others. Declare it with alignas(16)."
)
_NOT_REACHED = "none was found that reaches this case. It lies within the layer's range, so one may exist."
# An input of the whole model is looked for at so many failing layers.
_MOST_SEARCHES = 8


def _layer_info(item: ChosenLayer, live_bytes: int) -> LayerInfo:
    layer = item.walked.layer
    advice = dict.fromkeys(call.use.advice for call in item.calls if call.use.advice)
    return LayerInfo(
        layer.index,
        layer.operator,
        kernel=item.calls[0].case.kernel.name if item.calls else None,
        reason=item.reason or None,
        subgraph=layer.subgraph or None,
        elsewhere=item.walked.elsewhere or None,
        seeded=item.walked.seeded or None,
        advice=" ".join(advice) or None,
        live_bytes=live_bytes,
    )


def _with_caveat(result: Result, call: ChosenCall) -> Result:
    """Where the runtime's way of calling may be to blame. The expected output is then ours, and not the user's."""
    unexplained = [item for item in result.findings if not item.defect]
    if "expected" in call.case.tensors and any(item.kind == "mismatch" for item in unexplained):
        findings = (replace(item, message=_ON_GIVEN_OUTPUT.sub("", item.message)) for item in result.findings)
        return replace(result, findings=tuple(findings), caveat=call.use.caveat)
    lacks_room = any(item.kind in ("status", "fault") or "scratch" in (item.buffer or "") for item in unexplained)
    return replace(result, caveat=call.use.caveat) if lacks_room and call.case["planned_scratch"] else result


def _quiet_plan(settings: Settings, catalogue: Catalogue, kernels: Iterable[Kernel]) -> Plan:
    """A check makes several plans, and one of them is enough to tell the user where the settings came from."""
    with redirect_stderr(io.StringIO()):
        return make_plan(settings, catalogue, kernels)


def _defines(settings: Settings, catalogue: Catalogue) -> tuple[str, ...]:
    """The macros that all builds share, however they were given. One of them may change how the library rounds."""
    if not (settings.library_cflags or settings.compile_commands):
        return settings.defines
    first, *others = (setup.build.defines for setup in _quiet_plan(settings, catalogue, ()).setups)
    return tuple(define for define in first if all(define in other for other in others))


def _of_setup(results: Sequence[Result], setup: Setup) -> list[Result]:
    return [item for item in results if (item.build, item.runner) == (setup.build.key, setup.runner.key)]


class ModelCheck:
    def __init__(
        self,
        settings: Settings,
        path: Path,
        inputs: Sequence[Path],
        steps: int | None,
        out: Path,
        expected: Sequence[Path] = (),
    ) -> None:
        """Nothing is written to `out` until the cases are saved."""
        check_names(settings)
        catalogue, self.content = catalogue_of(settings), model_bytes(path)
        self.model = model = parse_model(self.content, path)
        self.samples = samples = choose_samples(model, inputs, steps, settings.seed)
        self._expected = ExpectedOutputs(model, samples, expected, settings.seed) if expected else None
        changes = settings.mended, settings.reference_kernels
        new_walk = functools.partial(Walk, model, settings.seed, any_api(_defines(settings, catalogue)), *changes)
        self._walk = walk = new_walk()
        self._worst = worst = WorstCases(walk, settings.seed)
        self._compute(worst if settings.worst_case else None)
        holding = (steps or min(steps_to_fill(model), MAX_STEPS)) if walk.values.carried else 1
        self._search = Search(model, new_walk, samples.invocations, worst.trials, holding)
        self._faults = RuntimeFaults(fault_table(model.format), walk, settings)

        candidates = {case.kernel for item in walk.layers for call in item.calls for case, _ in call.choices}
        layers = choose_calls(walk.layers, make_plan(settings, catalogue, candidates))
        self._path, self._out, self._folder = path, out, (out / LAYERS).resolve()
        self._layers, self._calls = layers, dict[str | None, tuple[int, ChosenCall]]()
        self.cases = [case for item in layers for case in self._new_cases(item)]
        self._are_saved = False
        self.plan = _quiet_plan(settings, catalogue, [case.kernel for case in self.cases])
        fails_anyway = (self._outlook(self.plan, setup, ()).failures for setup in self.plan.setups)
        if not (self.cases or settings.runtime or any(fails_anyway)):
            raise nothing_to_check(path, layers)
        revision = header_revision(self.plan.libraries.cmsis_nn) if settings.names_library else ()
        self._info = ModelInfo(
            file=str(path),
            content_hash=digest(self.content),
            layers=tuple(map(_layer_info, layers, model.live_bytes())),
            runtime=self._faults.assumed(revision),
            steps=samples.steps,
            state_carried=samples.invocations[0].carried,
            worst_case=settings.worst_case,
            require_all=settings.require_all,
            weight_bytes=model.weight_bytes,
            notes=tuple(dict.fromkeys(samples.notes)),
            advice=(_ALIGN,) * is_unaligned_array(path),
        )

    def _compute(self, worst: WorstCases | None) -> None:
        rounds = len(self.samples.invocations) + bool(worst)
        with Progress("Computing the layers", len(self.model.layers) * rounds) as progress:
            for invocation in self.samples.invocations:
                self._walk.invoke(invocation, progress.advance)
                if self._expected:
                    self._expected.note(self._walk)
            if worst:
                worst.add(progress.advance)

    def _new_cases(self, item: ChosenLayer) -> list[Case]:
        index = item.walked.layer.index
        cases = with_files(sharing_trials(call.case for call in item.calls), index, self._folder)
        new = [case for case in cases if case.name not in self._calls]
        self._calls |= {call.case.name: (index, call) for call in item.calls}
        return new

    def _outlook(self, plan: Plan, setup: Setup, results: Sequence[Result]) -> SetupOutlook:
        return SetupOutlook(self._walk, self._faults, plan, setup, _of_setup(results, setup))

    def survey(self, jobs: int) -> Survey:
        """Finds the workarounds that this model needs."""
        revision, builds = header_revision(self.plan.libraries.cmsis_nn), [setup.build for setup in self.plan.setups]
        needed = needing_workarounds(self._walk, self.plan.defects, builds, revision)
        return survey(self.plan, jobs, Scope(needed, self.plan.kernels))

    def plan_to_run(self, jobs: int) -> Plan:
        return self.survey(jobs).linked() if self.plan.settings.workarounds and self.plan.uses_cmsis_nn else self.plan

    def described(self, run: Run, plan: Plan) -> Run:
        """`plan` is the one that is run, which may link workarounds."""
        sizes = {setup.build.key: setup.builder.linked_bytes(plan.kernels) for setup in plan.setups}
        builds = {key: replace(build, linked_bytes=sizes[key]) for key, build in run.builds.items()}
        # Whoever ships a model cannot change how the runtime calls the library.
        advised = {item.id: replace(item.summary(), workaround=item.in_model) for item in plan.defects if item.in_model}
        return replace(run, model=self._info, builds=builds, defects={**(run.defects or {}), **advised})

    def save_cases(self) -> None:
        if self.cases:
            save_cases(self.cases, draft_of(self._out) / LAYERS)
            self._are_saved = True

    def not_checked(self) -> list[NotChecked]:
        return [
            NotChecked("layer", layer.operator, target, layer.reason, layer.index)
            for target in dict.fromkeys(setup.build.target.name for setup in self.plan.setups)
            for layer in self._info.layers
            if layer.reason
        ]

    def annotate(self, result: Result) -> Result:
        layer, call = self._calls[result.case["name"]]
        result = replace(result, layer=layer, invocation=call.invocation)
        if planned := call.case["planned_scratch"]:
            result = replace(result, scratch_bytes=sum(planned))
        return _with_caveat(result, call) if result.outcome == "fail" and call.use.caveat else result

    def _try_slices(self, executor: Executor, recorder: Recorder) -> None:
        """The inputs of each slice that is not right become further cases."""
        assert recorder.run.model
        # A build of the runtime may never call a layer's kernel.
        called = (layer.index for layer in recorder.run.model.layers if layer.kernel)
        slices = {index: self._worst.slices[index] for index in called if index in self._worst.slices}
        for index, trials in unsettled(executor, self._layers, slices, recorder.results):
            item = self._layers[index].walked
            self._worst.add_calls(item, trials)
            (chosen,) = choose_calls([item], self.plan)
            cases = self._new_cases(chosen)
            self.cases = [*self.cases, *cases]
            for setup in executor.plan.setups:
                recorder.results += map(self.annotate, executor.check(cases, setup, given=True))
                if chosen.reason != self._layers[index].reason:
                    target = setup.build.target.name
                    recorder.not_checked.append(NotChecked("layer", item.layer.operator, target, chosen.reason, index))
            self._layers[index] = chosen
            if self._are_saved:
                self.save_cases()

    def conclude(self, executor: Executor, recorder: Recorder) -> None:
        """Adds what the slices show, what the tables of faults and defects say, and the user's outputs' verdict."""
        self._try_slices(executor, recorder)
        plan, run, faulty = executor.plan, recorder.run, set[int]()
        near = [Path(), self._path.parent, *([Path(plan.settings.project).parent] if plan.settings.project else [])]
        copies = "" if plan.settings.names_library else own_copies(near)
        builds, defects = dict(run.builds), dict(run.defects or {})
        outlooks = [self._outlook(plan, setup, recorder.results) for setup in plan.setups]
        all_doubts = on_this_library(self.plan, [outlook.doubts() for outlook in outlooks])
        for setup, outlook, doubts in zip(plan.setups, outlooks, all_doubts, strict=True):
            notes = outlook.notes(self._faults.table.oldest_library, {defect.id for _, defect in doubts})
            builds[setup.build.key] = replace(builds[setup.build.key], model_notes=notes)
            defects |= {fault.id: summary(fault) for _, fault in outlook.failures}
            faulty |= {layer.index for layer, _ in outlook.failures}
            if self._expected:
                self._compare(self._expected, executor, recorder, setup, outlook)
            recorder.results += [self._faults.result(met, setup) for met in outlook.failures]
            note_doubts(doubts, setup, recorder)
            is_wrong = any(result.is_wrong for result in _of_setup(recorder.results, setup))
            if not (plan.settings.names_library or is_wrong):
                recorder.not_checked += unnamed_library(notes, setup.build.target.name, copies)
        # A layer that fails in the runtime has its verdict, whoever would have computed it.
        recorder.not_checked = [entry for entry in recorder.not_checked if entry.layer not in faulty]
        assert run.model
        layers = (
            replace(item, reason=None, elsewhere=None, seeded=None) if item.index in faulty else item
            for item in run.model.layers
        )
        is_untold = bool(copies) and not any(entry.remedy == copies for entry in recorder.not_checked)
        advice = (*run.model.advice, *[f"This verdict is for the default library. {copies}"] * is_untold)
        recorder.run = replace(
            run, model=replace(run.model, layers=tuple(layers), advice=advice), builds=builds, defects=defects
        )

    def record(self, plan: Plan, jobs: int) -> Record:
        """Runs the whole check on `plan`, and writes nothing."""
        source = GivenCases(self.cases)
        with Executor(plan, jobs, quiet=False) as executor:
            executor.build()
            recorder = Recorder(executor, source)
            recorder.run = self.described(recorder.run, plan)
            recorder.not_checked += self.not_checked()
            recorder.run_all(self.annotate)
            self.conclude(executor, recorder)
            return recorder.record(complete=not executor.lost)

    def _compare(
        self, expected: ExpectedOutputs, executor: Executor, recorder: Recorder, setup: Setup, outlook: SetupOutlook
    ) -> None:
        if obstacle := expected.obstacle(self._walk):
            remedy = "Cut the model off before that layer, or leave --expected out."
            recorder.not_checked.append(NotChecked("other", None, setup.build.target.name, obstacle, remedy=remedy))
            return
        result = without_call(setup, "the model's output", "--expected", *expected.findings())
        if result.findings:
            failures = [item for item in _of_setup(recorder.results, setup) if item.outcome == "fail"]
            imitations, unproven = suspects(failures, outlook, executor, setup)
            result = replace(result, caveat=expected.diagnosis(self._walk, imitations, unproven))
        recorder.results.append(result)

    def find_inputs(self, executor: Executor, recorder: Recorder) -> None:
        """Saves an input of the whole model for each layer whose calls fail, where one can be found."""
        failures: dict[int, list[Result]] = {}
        for result in recorder.results:
            if result.outcome == "fail" and result.layer is not None and result.invocation is not None:
                failures.setdefault(result.layer, []).append(result)
        words: dict[int | None, str] = {}
        for layer, results in sorted(failures.items())[:_MOST_SEARCHES]:
            found = (
                self._search.frames(layer, own, executor, setup)
                for setup in executor.plan.setups
                if (own := _of_setup(results, setup)) and not executor.lost
            )
            words[layer] = _NOT_REACHED
            if frames := next(filter(None, found), None):
                name = save_input(frames, self.model.inputs, layer, draft_of(self._out) / LAYERS)
                words[layer] = f"{LAYERS}/{name} in the folder of results makes this layer fail. Give it to --input."
        searched = {id(result) for results in failures.values() for result in results}
        recorder.results = [
            replace(result, model_input=words.get(result.layer)) if id(result) in searched else result
            for result in recorder.results
        ]
