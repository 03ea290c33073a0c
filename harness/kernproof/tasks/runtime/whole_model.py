"""What --runtime adds to the check of a model."""

from collections.abc import Sequence

from msgspec.structs import replace

from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan
from kernproof.engine.recorder import Recorder
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.results.result import Result
from kernproof.results.run import DefectInfo, LayerInfo
from kernproof.spec.any_api import any_api
from kernproof.tasks.model.check import ModelCheck
from kernproof.tasks.runtime.calls import Stage
from kernproof.tasks.runtime.causes import Suspects
from kernproof.tasks.runtime.costs import with_plain_costs, with_waits_for_weights
from kernproof.tasks.runtime.program import Program
from kernproof.tasks.runtime.reference import Reference
from kernproof.tasks.runtime.session import Session
from kernproof.tasks.runtime.trial import try_model
from kernproof.tasks.runtime.users_build import UsersBuild
from kernproof.tasks.runtime.verdicts import Verdicts
from kernproof.verdict.faults import fault_table

_OWN_CODE = "your runtime computes it in its own code"


class WholeModel:
    def __init__(self, runtime: UsersBuild, check: ModelCheck) -> None:
        """Links the firmware, so that a runtime that cannot be used is refused before anything runs."""
        plan, model = check.plan, check.model
        if model.format != "tflite":
            raise KernproofError("--runtime runs a .tflite model in TensorFlow Lite Micro. Leave it out for a .pte.")
        if plan.shard.total > 1:
            raise KernproofError("--runtime runs the model as a whole, which cannot be shared out. Leave out --shard.")
        self._runtime, self._program = runtime, Program(runtime, model)
        # A macro of the library may change how it rounds.
        api = any_api(plan.setups[0].build.defines)
        self._reference = Reference(model, check.content, check.samples.invocations, plan.settings.seed, api)
        self._faults: dict[str, DefectInfo] = {}
        # These link no workarounds.
        self._plain = {_key(setup): Session(self._program, self._reference, plan, setup) for setup in plan.setups}

    def run(self, executor: Executor, recorder: Recorder) -> None:
        """Adds its results to those of the library's own cases."""
        assert recorder.run.model
        plan, layers = executor.plan, recorder.run.model.layers
        sessions = list(self._plain.values())
        layers = tuple(
            layer
            if layer.elsewhere or not layer.kernel or any(session.links(layer.kernel) for session in sessions)
            else replace(layer, kernel=None, advice=None, elsewhere=_OWN_CODE)
            for layer in layers
        )
        with executor.progress("Running the whole model", len(plan.setups)) as progress:
            for setup in plan.setups:
                others = [result for result in recorder.results if (result.build, result.runner) != _key(setup)]
                ours = [result for result in recorder.results if (result.build, result.runner) == _key(setup)]
                recorder.results = [*others, *self._results(plan, setup, ours, layers)]
                progress.advance()
        self._describe(recorder, layers)

    def _results(self, plan: Plan, setup: Setup, ours: Sequence[Result], layers: Sequence[LayerInfo]) -> list[Result]:
        plain = self._plain[_key(setup)]
        session = Session(self._program, self._reference, plan, setup) if setup.builder.workarounds else plain
        # What this runtime never calls says nothing about it. Its own profile has the rest.
        library = [
            replace(result, profile=None)
            for result in ours
            if result.layer is not None and not layers[result.layer].elsewhere and plain.links(result.kernel)
        ]
        trial = try_model(session, self._reference)
        if (ending := trial.runs[0].ending) and ending.stage == Stage.OTHER_HEADERS:
            raise KernproofError(
                f"{self._runtime.path} was built from other headers than its flags find: its MicroInterpreter is "
                "larger. Give the headers and the macros that it was built with, or build it again."
            )
        suspects = Suspects(self._reference.walk, plan, setup, library)
        verdicts = Verdicts(trial, self._reference, self._program.unknown, library, suspects, plan.settings.strict)
        self._faults |= suspects.named
        results = [*verdicts.of_layers(setup, layers), *verdicts.of_the_whole(setup, session.code_bytes)]
        if session is not plain:
            results = with_plain_costs(results, plain, trial)
        return [*library, *with_waits_for_weights(results, library, self._reference.model)]

    def _describe(self, recorder: Recorder, layers: Sequence[LayerInfo]) -> None:
        """The runtime's results say which layers were checked, whether or not the library could be called for them."""
        assert recorder.run.model
        main, unknown = ({layer.index for layer in some} for some in (self._reference.layers, self._program.unknown))
        recorder.not_checked = [entry for entry in recorder.not_checked if entry.layer not in main]

        def described(layer: LayerInfo) -> LayerInfo:
            kernel, elsewhere = None if layer.elsewhere else layer.kernel, layer.elsewhere
            elsewhere = None if layer.index in unknown else elsewhere
            return replace(layer, reason=None, seeded=None, kernel=kernel, elsewhere=elsewhere)

        layers = tuple(described(layer) if layer.index in main else layer for layer in layers)
        name = fault_table("tflite").name
        model = replace(recorder.run.model, layers=layers, runtime=name, runtime_build=str(self._runtime.path))
        # Only the library's calls get the worst inputs.
        model = replace(model, worst_case=model.worst_case and any(layer.kernel for layer in layers))
        recorder.run = replace(recorder.run, model=model, defects={**(recorder.run.defects or {}), **self._faults})


def _key(setup: Setup) -> tuple[str, str]:
    return setup.build.key, setup.runner.key
