"""The verdict, and what to do next. The terminal, the page and the Markdown all take theirs from here."""

import functools
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kernproof.reports.census import causes, count_of_causes
from kernproof.reports.layers import layer_tables
from kernproof.reports.model_text import to_do
from kernproof.reports.text import explained_sentence, gap, layer_names, met_defects
from kernproof.reports.unchecked import FATAL_STEPS, closing_lines
from kernproof.reports.vocabulary import Standing, fuzzed_standing, is_counted, severity, standing_of
from kernproof.reports.words import counted, listed
from kernproof.results.record import CHECKED, Record, natural_order
from kernproof.results.result import Result

# What one layer does, and what several do, by their worst kind of finding.
_LAYER_VERBS = {
    "mismatch": ("gives wrong values", "give wrong values"),
    "uninitialised": ("reads uninitialised memory", "read uninitialised memory"),
    "overwrite": ("writes outside its buffers", "write outside their buffers"),
    "over-read": ("reads outside its buffers", "read outside their buffers"),
    "status": ("is refused by the library", "are refused by the library"),
    "runtime": ("fails in the runtime", "fail in the runtime"),
    "fault": ("crashes", "crash"),
    "timeout": ("never returns", "never return"),
    "stack": ("overflows the stack", "overflow the stack"),
}


class Step(NamedTuple):
    text: str
    # Each with a few words on what it is for.
    commands: tuple[tuple[str, str], ...] = ()


class _Runs(NamedTuple):
    kernel: str
    target: str
    standing: Standing


def _targets(runs: Iterable[Result | _Runs]) -> str:
    return listed(sorted({item.target for item in runs}, key=natural_order))


def _layers(results: Iterable[Result]) -> str:
    return layer_names(result.layer for result in results)


def _worst_kind(results: Iterable[Result]) -> str:
    return min((item.kind for result in results for item in result.findings), key=severity, default="")


def _faults_of_model(failures: list[Result]) -> Iterator[str]:
    """A clause for each way in which it fails, starting from its first layer."""
    by_layer: dict[int, list[Result]] = {}
    of_whole: dict[str, list[Result]] = {}
    for result in failures:
        if result.layer is not None:
            by_layer.setdefault(result.layer, []).append(result)
        elif _worst_kind([result]) == "budget":
            of_whole.setdefault(f"the model is over {result.case.get('name')}", []).append(result)
        else:
            verb = "is not as expected" if _worst_kind([result]) == "mismatch" else "fails"
            of_whole.setdefault(f"{result.kernel} {verb}", []).append(result)
    alike: dict[tuple[str, str], list[Result]] = {}
    for _, results in sorted(by_layer.items()):
        alike.setdefault((_worst_kind(results), _targets(results)), []).extend(results)
    for (kind, targets), results in alike.items():
        verb = _LAYER_VERBS.get(kind, ("fails", "fail"))[len({result.layer for result in results}) > 1]
        yield f"{_layers(results)} {verb} on {targets}"
    yield from (f"{words} on {_targets(results)}" for words, results in of_whole.items())


class Conclusion:
    def __init__(self, record: Record, folder: Path) -> None:
        """`folder` holds the results. Commands start from where the run did."""
        self._record = record
        self._folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
        self._failures = [result for result in record.results if result.outcome == "fail"]

    @functools.cached_property
    def _runs(self) -> set[_Runs]:
        record = self._record
        passed = {(item.kernel, item.target) for item in record.results if item.outcome == "pass"}
        others = (item for item in record.results if item.outcome != "pass" and is_counted(item))
        own = {(*place, Standing("pass")) for place in passed}
        own |= {(item.kernel, item.target, standing_of(item)) for item in others}
        own |= {(item.kernel, record.run.builds[item.build].target, fuzzed_standing(item)) for item in record.fuzzed}
        return {_Runs(*runs) for runs in own}

    @property
    def status(self) -> str:
        """The verdict in a word or two."""
        record = self._record
        if record.counts["fail"]:
            return "Fail"
        if record.gaps or gap(record):
            return "Incomplete"
        return "Known defects" if record.counts["known"] else "Pass"

    @functools.cached_property
    def verdict(self) -> str:
        """In a sentence, with whatever limits it."""
        record = self._record
        errors = f"{counted(record.counts['error'], 'run')} could not be made." * bool(record.counts["error"])
        limits = [gap(record), errors]
        if self.status == "Fail":
            sentences = [*(self._model_failure() if record.run.model else self._kernel_failure()), *limits]
        elif not record.checked:
            sentences = ["Nothing was checked.", *limits]
        elif self.status == "Incomplete":
            reasons = limits if any(limits) else ["Not all that was asked for was checked."]
            so_far = f"There is no verdict; {self._scope()} showed no new failure."
            sentences = [*reasons, so_far, self._wrong_values(", by known defects")]
        elif record.run.model:
            sentences = [self._model_pass()]
        elif self.status == "Known defects":
            sentences = [f"No new failure in {self._scope()}.", self._wrong_values(", by known defects")]
        else:
            sentences = [f"Passed: {self._scope()}."]
        return " ".join(filter(None, sentences))

    def _scope(self) -> str:
        kernels = {runs.kernel for runs in self._runs if runs.standing.outcome in (*CHECKED, "error")}
        return f"{counted(len(kernels), 'kernel')} on {counted(len({runs.target for runs in self._runs}), 'target')}"

    def _wrong_values(self, why: str = "") -> str:
        """Beside failures, it speaks of those alone."""
        among = (runs for runs in self._runs if runs.standing.outcome == "fail" or not self._failures)
        kernels = {runs.kernel for runs in among if any(item.kind == "mismatch" for item in runs.standing.findings)}
        subject = f"{min(kernels)} gives" if len(kernels) == 1 else f"{len(kernels)} kernels give"
        return f"{subject} wrong values{why}." if kernels else ""

    def _kernel_failure(self) -> list[str]:
        record, failing = self._record, [runs for runs in self._runs if runs.standing.outcome == "fail"]
        kernels = {runs.kernel for runs in failing}
        subject = f"{min(kernels)} fails" if len(kernels) == 1 else f"{len(kernels)} kernels fail"
        share = f"{record.counts['fail']:,} of {counted(record.checked, 'run')}"
        return [f"{subject} on {_targets(failing)}, in {share}.", explained_sentence(record), self._wrong_values()]

    def _model_failure(self) -> list[str]:
        faults = list(_faults_of_model(self._failures))
        return [f"Do not ship: {'; '.join(faults[:3])}{'; and more' * bool(faults[3:])}."]

    def _model_pass(self) -> str:
        model, layers = self._record.run.model, max(table.due for table in layer_tables(self._record))
        which = "in your runtime" if model and model.runtime_build else f"that call{'s' * (layers == 1)} the library"
        subject = f"the one layer {which} is" if layers == 1 else f"all {layers:,} layers {which} are"
        proviso = ", with the steps below" * bool(self.before_shipping)
        return f"Safe to ship{proviso}: {subject} right on {_targets(self._runs)}."

    @functools.cached_property
    def before_shipping(self) -> list[str]:
        """What a model needs besides the `steps`, though nothing fails for the lack of it."""
        return to_do(self._record)

    @functools.cached_property
    def steps(self) -> list[Step]:
        """What to do about the verdict."""
        if self._record.run.model:
            return [*self._remedies(), *self._reproducers(), *self._unexplained(), *self._completions()]
        return [*self._reproducers(), *self._completions(), *self._known_defects()]

    @property
    def unchecked(self) -> list[str]:
        """What was asked for and is missing, and how to get it checked. It follows the `steps`."""
        return closing_lines(self._record.gaps, self._record.exit_status, require_all=self._record.run.require_all)

    def _command(self, *arguments: str) -> str:
        return shlex.join([*(self._record.run.launcher or ["kernproof"]), *arguments])

    def _remedies(self) -> Iterator[Step]:
        record, by_defect = self._record, dict[str, list[Result]]()
        remedy = record.run.model.remedy if record.run.model else None
        for result in sorted(self._failures, key=lambda result: result.layer or 0):
            for item in result.findings:
                if item.defect and item.kind != "over-read":
                    by_defect.setdefault(item.defect, []).append(result)
        if remedy:
            yield Step(
                f"Link a workaround for {listed(remedy.defects)}. Neither the library nor the runtime changes.",
                (("write it", self._command(*remedy.write)), ("prove it", self._command(*remedy.prove))),
            )
        for name, results in by_defect.items():
            if advice := record.defects[name].workaround:
                if remedy and name in remedy.defects:
                    yield Step(f"Or avoid it in {_layers(results)} yourself: {advice}")
                else:
                    yield Step(f"To avoid {name} in {_layers(results)}: {advice}")
            elif not (remedy and name in remedy.defects):
                yield Step(f"No way round {name} is known. Change {_layers(results)}, or use a release without it.")
        if any(standing_of(item).is_explained and _worst_kind([item]) == "over-read" for item in self._failures):
            yield Step("--strict counts known over-reads as failures. Allow for them in your firmware, and drop it.")
        if any(_worst_kind([result]) == "budget" for result in self._failures):
            yield Step("Make the model smaller, or raise the budget. The table of layers shows where its cost lies.")

    def _reproducers(self) -> Iterator[Step]:
        new = [item for item in self._failures if "kernel" in item.case and not standing_of(item).is_explained]
        if new and all(result.reproducer for result in new):
            yield Step("Send each new failure's reproducer, a small C program, to whoever maintains the kernel.")
        elif new:
            subject = f"No known defect explains {_layers(new)}. " * bool(self._record.run.model)
            yield Step(
                f"{subject}Write a small C program that shows each failure, for whoever maintains the kernel.",
                (("write it", self._command("reproduce", str(self._folder))),),
            )

    def _unexplained(self) -> Iterator[Step]:
        """For the new failures of a model that no call of a kernel shows, and that therefore get no reproducer."""
        new = [item for item in self._failures if not standing_of(item).is_explained]
        in_library = {item.layer for item in new if "kernel" in item.case}
        new = [item for item in new if "kernel" not in item.case and _worst_kind([item]) != "budget"]
        if in_runtime := [item for item in new if item.in_runtime and item.layer not in in_library]:
            layers = [item for item in in_runtime if item.layer is not None]
            yield Step(
                f"No known fault explains why {_layers(layers) if layers else 'the model'} "
                f"{'fail' if len({item.layer for item in layers}) > 1 else 'fails'} in your runtime. Try a newer "
                "TensorFlow Lite Micro, or other operators. If it still fails, send the model and this report to "
                "whoever maintains the runtime."
            )
        if not all(item.in_runtime for item in new):
            yield Step(
                "Deal with the failing layers first, since they may be why the output is not as expected."
                if any(item.layer is not None for item in self._failures)
                else "No layer failed here. Start from the failure's likely cause, and make the values of --expected "
                "again: with this very model, the same input bytes and the same state."
            )

    def _completions(self) -> Iterator[Step]:
        """For the gaps whose lines in `unchecked` have no remedy of their own."""
        record, kinds = self._record, {entry.kind for entry in self._record.gaps}
        again = (("run it", record.run.command),) if record.run.command and not record.run.parts else ()
        if missing := not record.run.shard and record.missing_shards:
            yield Step(f"Run it with --shard {listed(missing)} too, and merge them all with `kernproof report`.")
        if "error" in kinds:
            yield Step(FATAL_STEPS["error"], again)
        elif not all(part.complete for part in record.parts) or ("stopped" in kinds and not missing):
            yield Step(FATAL_STEPS["stopped"], again)
        elif kinds == {"nothing"}:
            yield Step(FATAL_STEPS["nothing"])
        elif record.run.model and not self._failures and not all(entry.remedy for entry in record.entries("layer")):
            offer = " --runtime runs any operator that your TensorFlow Lite Micro has built in."
            is_untried = not (record.run.model.runtime_build or record.run.model.file.endswith(".pte"))
            yield Step(f"Remove the cause named below, or test those layers by other means.{offer * is_untried}")

    def _known_defects(self) -> Iterator[Step]:
        """Beside a new failure they can wait."""
        met = met_defects(self._record)
        if not met or not all(standing_of(result).is_explained for result in self._failures):
            return
        can_reach = len(causes(met, "model"))
        if self._failures:
            linked = any(build.workarounds for build in self._record.run.builds.values())
            offer = ", or link what `kernproof workaround` writes" * bool(can_reach and not linked)
            yield Step(f"Avoid each defect as its entry says{offer}.")
        else:
            reach = f" A model can meet {can_reach}: `kernproof model` tells you whether yours does." * bool(can_reach)
            count = counted(count_of_causes(met), "known defect")
            yield Step(f"These runs met {count}, which the report and --list-defects name.{reach}")
