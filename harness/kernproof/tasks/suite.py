"""The plain run: the built-in suite, or the cases that the user gives."""

import difflib
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kernproof.engine.plan import Plan, catalogue_of, make_plan
from kernproof.engine.settings import Settings
from kernproof.engine.sources import GivenCases, Source, Suite, rehearse
from kernproof.errors import KernproofError
from kernproof.inputs.cases import given_cases
from kernproof.inputs.defects import read_defects
from kernproof.reports.facts import PATH_NAMES
from kernproof.spec.catalogue import Catalogue
from kernproof.verdict.defects import Defect


def _defect(settings: Settings, catalogue: Catalogue, name: str) -> Defect:
    defects = {defect.id: defect for defect in read_defects(catalogue, list(map(Path, settings.defect_files)))}
    if name not in defects:
        close = difflib.get_close_matches(name, defects, n=1)
        advice = f"Did you mean '{close[0]}'?" if close else "The manual's page of known defects has their ids."
        raise KernproofError(f"There is no known defect '{name}'. {advice}")
    return defects[name]


def _replaying(settings: Settings, defect: Defect) -> Settings:
    """Says what is replayed, and adds what it needs to a build that is ours to choose."""
    needs, is_users_build = defect.needs, settings.archive or settings.compile_commands or settings.library_cflags
    lines = [f"{defect.id}: {defect.title}."]
    if defect.releases:
        lines.append(f"Seen in: {defect.releases}.")
    if any(needs):
        lines.append(f"It needs {needs}, which is {'not added to your build' if is_users_build else 'added'}.")
    print(*lines, file=sys.stderr)
    if is_users_build:
        return settings
    return replace(
        settings,
        opts=tuple(dict.fromkeys(settings.opts + needs.opts)),
        defines=tuple(dict.fromkeys(settings.defines + needs.defines)),
        sanitize=settings.sanitize or needs.sanitize,
    )


def _require_its_code(plan: Plan, defect: Defect) -> None:
    """A pass elsewhere would not show that the library is free of the defect."""
    kernel, suitable = defect.case.kernel, [setup for setup in plan.setups if setup.build.path in defect.paths]
    if not suitable:
        paths = " and ".join(PATH_NAMES[path] for path in defect.paths)
        raise KernproofError(f"{defect.id} is only in {paths} code, which none of the targets runs. Change --target.")
    if not any(setup.builder.has(kernel) for setup in suitable):
        raise KernproofError(f"{defect.id} cannot be replayed: {suitable[0].builder.why_absent(kernel)}.")


def plan_cases(
    settings: Settings, files: Iterable[Path] = (), texts: Iterable[str] = (), defects: Iterable[str] = ()
) -> tuple[Plan, Source]:
    catalogue = catalogue_of(settings)
    cases, replayed = given_cases(catalogue, files, texts), [_defect(settings, catalogue, name) for name in defects]
    for defect in replayed:
        settings = _replaying(settings, defect)
        cases.append(replace(defect.case, name=defect.id))
    if not cases:
        return make_plan(settings, catalogue), Suite(settings.seed)
    plan = make_plan(settings, catalogue, [case.kernel for case in cases])
    for defect in replayed:
        _require_its_code(plan, defect)
    for case in cases:
        rehearse(plan, case)
    return plan, GivenCases(cases)
