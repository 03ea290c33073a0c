"""Finds which defects are live on a plan's builds, writes their workarounds, and makes the plan that links them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from kernproof.build.builder import Builder
from kernproof.build.libraries.cmsis_nn import describe_cmsis_nn
from kernproof.build.workarounds import Workarounds
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.spec.library import CMSIS_NN
from kernproof.tasks.workaround.scope import Functions, Scope
from kernproof.tasks.workaround.source import LiveDefect, Source, write_source
from kernproof.verdict.defects import Defect
from kernproof.verdict.evidence import Evidence

_INNER_HEADER = "Include/arm_nnsupportfunctions.h"


@dataclass(frozen=True)
class Survey:
    plan: Plan
    # What each defect's own case showed on each of its setups, with no workaround.
    evidence: Mapping[Setup, Evidence]
    workarounds: Workarounds

    def targets_of(self, defect: Defect) -> list[str]:
        return list(dict.fromkeys(setup.build.target.name for setup in _showing(defect, self.evidence)))

    def linked(self) -> Plan:
        """A covered defect then excuses nothing. Any other stays live, even if a workaround mends its own case."""
        linked: dict[Setup, Evidence] = {}
        for setup, evidence in self.evidence.items():
            build = replace(setup.build, link_flags=(*setup.build.link_flags, *self.workarounds.link_flags))
            builder = Builder(build, setup.builder.library_of, self.workarounds, setup.builder.unedited)
            linked[replace(setup, builder=builder)] = evidence
        return replace(self.plan, setups=tuple(linked), evidence=linked)

    def unmended(self, jobs: int) -> list[str]:
        """The covered defects whose own cases still show them once the workarounds are linked."""
        covered = [item for item in self.plan.defects if item.id in self.workarounds.covered]
        evidence = find_evidence(self.linked(), covered, jobs)
        return [defect.id for defect in covered if any(defect.id in seen.live for seen in evidence.values())]


def _showing(defect: Defect, evidence: Mapping[Setup, Evidence]) -> list[Setup]:
    """A defect whose case a small board has no room for may well be there."""
    return [setup for setup, seen in evidence.items() if defect.id in seen.live or defect.id in seen.untried]


def find_evidence(plan: Plan, defects: Sequence[Defect], jobs: int) -> dict[Setup, Evidence]:
    """A defect is not tried where the library lacks a source that its case needs."""
    tried: dict[Setup, list[Defect]] = {}
    for setup in plan.setups:
        functions, on_path = (
            Functions(setup.builder, plan),
            (item for item in defects if setup.build.path in item.paths),
        )
        own = [item for item in on_path if item.case.kernel.library == CMSIS_NN and functions.can_run(item.case.kernel)]
        kernels = tuple(dict.fromkeys(defect.case.kernel for defect in own))
        tried[replace(setup, kernels=kernels, coverage_dump=None)] = own
    kernels = tuple(dict.fromkeys(kernel for trial in tried for kernel in trial.kernels))
    with Executor(replace(plan, kernels=kernels, setups=tuple(tried)), jobs, quiet=False) as executor:

        def find(trial: Setup) -> Evidence:
            return executor.known_defects.try_out(trial, tried[trial])

        executor.build()
        found = dict(executor.each("Trying the known defects", find, list(tried), lambda trial: trial))
    return {setup: found[trial] for setup, trial in zip(plan.setups, tried, strict=True)}


def source_for(plan: Plan, live: Mapping[str, LiveDefect], scope: Scope) -> Source:
    library, builds = plan.libraries.cmsis_nn, [Functions(setup.builder, plan) for setup in plan.setups]
    info, inner = describe_cmsis_nn(library, plan.settings.cmsis_nn), library.root / _INNER_HEADER
    origin = f"the library with header revision {info.header_revision} and content hash {info.content_hash}"

    def links(function: str) -> bool:
        return any(functions.links(function) for functions in builds)

    def written(also: Collection[str]) -> Source:
        """`also` are functions to count as reached, with all that they call."""
        reached = {name for functions in builds for name in functions.reached(scope.kernels or (), also)}
        return write_source(
            live,
            {setup.build.path for setup in plan.setups},
            plan.setups[0].builder.library_api(library),
            inner.read_text("latin-1") if inner.is_file() else "",
            [origin, *dict.fromkeys(setup.build.key for setup in plan.setups)],
            may_wrap=lambda function: links(function) and (scope.kernels is None or function in reached),
            may_call=links,
        )

    source = written(())
    return source if scope.kernels is None else written(source.called)


def survey(plan: Plan, jobs: int, scope: Scope | None = None) -> Survey:
    scope = scope or Scope(plan.defects)
    evidence = find_evidence(plan, scope.defects, jobs)
    live = {
        defect.id: LiveDefect(defect.title, frozenset(setup.build.path for setup in setups))
        for defect in scope.defects
        if (setups := _showing(defect, evidence))
    }
    source = source_for(plan, live, scope)
    workarounds = Workarounds(plan.libraries.cmsis_nn, source.text, source.wrapped, tuple(sorted(source.covered)))
    return Survey(plan, evidence, workarounds)


def with_workarounds(plan: Plan, jobs: int) -> Plan:
    """The plan itself, unless its settings ask for workarounds and it links none yet."""
    is_due = plan.settings.workarounds and plan.uses_cmsis_nn and not plan.setups[0].builder.workarounds
    return survey(plan, jobs).linked() if is_due else plan
