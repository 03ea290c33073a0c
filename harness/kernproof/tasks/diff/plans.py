"""Two plans that differ in their library alone, cut down to the kernels whose code differs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kernproof.build.libraries.selection import needs_cmsis_nn
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan, catalogue_of, make_plan
from kernproof.engine.progress import Progress
from kernproof.engine.settings import Settings, with_library
from kernproof.errors import KernproofError
from kernproof.results.result import Result
from kernproof.results.run import SAME_CODE, NotChecked
from kernproof.spec.operator import Kernel


class Plans(NamedTuple):
    old: Plan
    new: Plan
    # Each kernel on each target where both libraries give it the same machine code.
    left_out: list[NotChecked]

    @property
    def differing(self) -> int:
        return sum(len(setup.kernels) for setup in self.new.setups)

    def new_after(self, executor: Executor, results: Iterable[Result]) -> Plan:
        """`executor` has run OLD, which is NEW's baseline, so none of that is run again."""
        by_setup: dict[tuple[str, str], dict[str, Result]] = {}
        for result in results:
            by_setup.setdefault((result.build, result.runner), {})[repr(result.case)] = result
        setups = []
        for old, new in zip(self.old.setups, self.new.setups, strict=True):
            evidence, given = executor.pipeline(old).evidence, by_setup.get((old.build.key, old.runner.key), {})
            tried = (defect for defect in old.defects if defect.id in evidence)
            shared = evidence.about({defect.id for defect in tried if new.has_same_code(old, defect.case.kernel)})
            baseline = replace(old, baseline=None, evidence=evidence, results=given)
            setups.append(replace(new, baseline=baseline, evidence=shared))
        return replace(self.new, setups=tuple(setups))


def _narrowed(plan: Plan, chosen: list[tuple[Kernel, ...]]) -> Plan:
    setups = (replace(setup, kernels=kernels) for setup, kernels in zip(plan.setups, chosen, strict=True))
    kernels = tuple(kernel for kernel in plan.kernels if any(kernel in some for some in chosen))
    return replace(plan, kernels=kernels, whole_library=False, setups=tuple(setups))


def plan_both(settings: Settings, old: str, new: str) -> Plans:
    if settings.archive or settings.compile_commands:
        raise KernproofError("diff builds OLD and NEW itself. Give their flags with --library-cflags.")
    catalogue = catalogue_of(settings)
    kernels = list(filter(needs_cmsis_nn, catalogue.select(settings.kernels or settings.suite)))
    if not kernels:
        raise KernproofError("None of the selected kernels uses CMSIS-NN. Change --kernel.")
    before, after = (make_plan(with_library(settings, source, old), catalogue, kernels) for source in (old, new))
    chosen, left_out = [], []
    with Progress("Building", len(after.setups)) as progress:
        for one, other in zip(before.setups, after.setups, strict=True):
            present = [kernel for kernel in kernels if one.builder.has(kernel) or other.builder.has(kernel)]
            chosen.append(tuple(kernel for kernel in present if not other.has_same_code(one, kernel)))
            target = other.build.target.name
            left_out += [NotChecked(kernel.name, target, SAME_CODE) for kernel in present if kernel not in chosen[-1]]
            progress.advance()
    return Plans(_narrowed(before, chosen), _narrowed(after, chosen), left_out)
