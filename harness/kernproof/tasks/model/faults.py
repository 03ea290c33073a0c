"""Matches a model's layers against the table of its runtime's faults."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from kernproof.engine.settings import Settings
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError, suggest
from kernproof.inputs.models.facts import facts_of, scratch_buffers
from kernproof.inputs.models.graph import Layer, Tensor
from kernproof.inputs.models.walk import Walk
from kernproof.results.finding import Finding
from kernproof.results.result import Result
from kernproof.results.run import DefectInfo
from kernproof.tasks.model.results import without_call
from kernproof.verdict.faults import FORMATS, Fault, FaultTable, fault_table

_EFFECTS = {"wrong": "computes this layer wrongly", "aborts": "aborts in this layer", "refuses": "refuses this layer"}
_MISSED = ("on the worst input", "never")


class Met(NamedTuple):
    layer: Layer
    fault: Fault


@dataclass(frozen=True)
class Outlook:
    """What a model meets in the newest runtime that works with some library."""

    failures: list[Met]
    # Those that need an older runtime, or something that no model shows.
    warnings: list[Met]

    def beside_a_real_run(self, judged: Collection[int | None]) -> "Outlook":
        """What the user's own runtime shows overrides the table, which keeps only what that run can miss.

        It shows any refusal or abort, and wrong values in the `judged` layers.
        """
        failures = [
            met
            for met in self.failures
            if met.fault.shows in _MISSED or (met.fault.effect == "wrong" and met.layer.index not in judged)
        ]
        lucky = [met for met in self.failures if met.fault.shows == "by luck" and met not in failures]
        return Outlook(failures, [*lucky, *(met for met in self.warnings if met.fault.shows == "never")])


def check_names(settings: Settings) -> None:
    """One project file may serve models of both runtimes."""
    faults = [fault for name in FORMATS for fault in fault_table(name).faults]
    ids = [fault.id for fault in faults]
    operators = {operator for fault in faults if fault.in_glue for operator in fault.operators}
    operators |= {"ADD", "MUL", "SOFTMAX"}
    for flag, given, known in (
        ("--mended", settings.mended, ids),
        ("--reference-kernel", settings.reference_kernels, sorted(operators)),
    ):
        for name in (name for name in given if name not in known):
            raise KernproofError(f"{flag} does not know '{name}'. {suggest(name, known)}")


def _described(tensors: Iterable[Tensor | None]) -> str:
    varying = [f"{tensor.dtype} {list(tensor.shape)}" for tensor in tensors if tensor and not tensor.is_constant]
    return next(iter(varying), "constants")


def _ways_out(fault: Fault) -> str:
    operator = fault.operators[0] if len(fault.operators) == 1 else "OPERATOR"
    own = (
        f" Or build TFLM with its own kernel in place of the one in cmsis_nn/, and give --reference-kernel {operator}."
    )
    newer = f" Or move to a newer library, and a runtime from {fault.until.date} on." if fault.until else ""
    return (
        f"{fault.remedy.strip()}{newer}{own * fault.in_glue} Once your runtime is free of it, give --mended {fault.id}."
    )


def summary(fault: Fault) -> DefectInfo:
    since, until = (
        f" It came with {fault.since}." * bool(fault.since),
        f" It went with {fault.until}." * bool(fault.until),
    )
    return DefectInfo(fault.title, "runtime", f"{fault.cause.strip()}{since}{until}", _ways_out(fault), "model")


def warning(fault: Fault) -> str:
    condition = f"Before its {fault.until}" if fault.until else f"If {fault.only_if or 'you have not mended it'}"
    return f"{condition}, {fault.title}. {fault.remedy.strip()} ({fault.id})"


class RuntimeFaults:
    def __init__(self, table: FaultTable, walk: Walk, settings: Settings) -> None:
        self.table, self._settings = table, settings
        self._layers: list[tuple[Layer, dict[str, Any]]] = []
        for item in walk.layers:
            types = table.types_of(item.layer.operator)
            more = {"types": types, "is_known": types is not None, "is_stream": walk.values.carried}
            self._layers.append((item.layer, facts_of(item.layer) | more | {"overflows": item.overflows}))

    def _applies(self, fault: Fault, layer: Layer) -> bool:
        is_replaced = fault.in_glue and layer.operator in self._settings.reference_kernels
        return not is_replaced and fault.id not in self._settings.mended

    def outlook(
        self, path: str, revision: tuple[int, ...], with_scratch: Collection[int], *, is_dated: bool
    ) -> Outlook:
        """`with_scratch` are the layers whose size getters asked for some. Only a library that `is_dated` says
        anything of the runtime's age."""
        date, outlook, buffers = self.table.last_date_for(revision if is_dated else ()), Outlook([], []), 0
        for layer, own in self._layers:
            facts = own | {"path": path, "revision": revision, "scratch_before": buffers}
            buffers += scratch_buffers(own, layer.index in with_scratch)
            for fault in (item for item in self.table.faults if item.is_met(facts) and self._applies(item, layer)):
                if fault.lives_on(date):
                    (outlook.warnings if fault.only_if else outlook.failures).append(Met(layer, fault))
                elif fault.until and fault.until.date <= date:
                    outlook.warnings.append(Met(layer, fault))
        return outlook

    def assumed(self, revision: tuple[int, ...]) -> str:
        """The runtime that a verdict for this library is about."""
        table, date = self.table, self.table.last_date_for(revision)
        if date == table.assumed.date:
            return f"{table.name} at {table.assumed}"
        return f"{table.name} as of {date} (its {table.assumed} needs a newer library)"

    def result(self, met: Met, setup: Setup) -> Result:
        layer, fault = met
        tensors = f"from {_described(layer.inputs)} to {_described(layer.outputs)}"
        message = f"{self.table.name} {_EFFECTS[fault.effect]} ({tensors})"
        finding = Finding("runtime", message, defect=fault.id)
        return without_call(setup, layer.operator, f"layer {layer.index}, {fault.id}", finding, layer=layer.index)
