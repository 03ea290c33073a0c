"""What the tables of faults and defects say of a model on one setup, beyond what its calls have shown."""

import os
import shlex
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from kernproof.build.libraries.cmsis_nn import header_revision
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.inputs.models.graph import Layer
from kernproof.inputs.models.walk import Walk
from kernproof.reports.words import listed
from kernproof.results.model_notes import ModelNotes
from kernproof.results.record import CHECKED
from kernproof.results.result import Result
from kernproof.results.unchecked import NotChecked
from kernproof.tasks.model.faults import Met, Outlook, RuntimeFaults, warning
from kernproof.tasks.model.releases import (
    copies_near,
    defects_in_doubt,
    defects_met,
    defects_possible,
    of_release,
    releases_from,
)
from kernproof.verdict.defects import Defect
from kernproof.verdict.releases import RELEASES


class SetupOutlook:
    def __init__(self, walk: Walk, faults: RuntimeFaults, plan: Plan, setup: Setup, results: Sequence[Result]) -> None:
        """`results` are the setup's."""
        self._walk, self._faults, self._plan, self._build = walk, faults, plan, setup.build
        self._revision = header_revision(plan.libraries.cmsis_nn)
        self._avoided = setup.builder.workarounds.covered if setup.builder.workarounds else ()
        self._with_scratch = {result.layer for result in results if result.scratch_bytes and result.layer is not None}
        findings = [item for result in results for item in result.findings]
        self._shown = {name for item in findings for name in (item.defect, *item.also_defects)}
        self._failed = {result.layer for result in results if result.outcome == "fail"}
        self._judged = {result.layer for result in results if result.in_runtime and result.outcome in CHECKED}
        outlook = self._outlook(self._revision, is_dated=plan.settings.names_library)
        self.failures, self._warnings = outlook.failures, outlook.warnings

    def _outlook(self, revision: tuple[int, ...], *, is_dated: bool) -> Outlook:
        outlook = self._faults.outlook(self._build.path, revision, self._with_scratch, is_dated=is_dated)
        return outlook.beside_a_real_run(self._judged) if self._plan.settings.runtime else outlook

    def doubts(self) -> list[tuple[Layer, Defect]]:
        """The defects that would spoil a layer which has not failed, on some input that was not found."""
        defects = [defect for defect in self._plan.defects if defect.id not in self._avoided]
        failed = self._failed | {layer.index for layer, _ in self.failures}
        possible = defects_in_doubt(self._walk, defects, self._build, self._revision)
        return [(item.layer, defect) for item, defect in possible if item.layer.index not in failed]

    def _harm(self, release: str, feared: Collection[str]) -> dict[str, list[int]]:
        """The layers that each defect or fault spoils, or may spoil, with this release, by its id."""
        revision, harm = RELEASES[release], dict[str, list[int]]()
        defects = [defect for defect in of_release(self._plan.defects, release) if defect.id not in self._avoided]
        if revision == self._revision:
            # The run knows better than an entry does.
            defects = [defect for defect in defects if defect.id in (*self._shown, *feared)]
        met = [(item.layer, defect.id) for item, defect in defects_possible(self._walk, defects, self._build, revision)]
        met += [(layer, fault.id) for layer, fault in self._outlook(revision, is_dated=True).failures]
        for layer, name in dict.fromkeys(met):
            harm.setdefault(name, []).append(layer.index)
        return harm

    def _advice(self) -> dict[str, list[int]]:
        advice: dict[str, list[int]] = {}
        for layer, fault in self._warnings:
            advice.setdefault(warning(fault), []).append(layer.index)
        return advice

    def _against_releases(
        self, harms: Mapping[str, Mapping[str, list[int]]], feared: Collection[str]
    ) -> dict[str, list[int]]:
        """Advice on what other releases would bring, unless this run has met it or has warned of it."""
        words = {defect.id: f"{defect.title}. {defect.in_model or defect.workaround}" for defect in self._plan.defects}
        words |= {fault.id: f"{fault.title}. {fault.remedy.strip()}" for fault in self._faults.table.faults}
        told = {*self._shown, *feared, *(met.fault.id for met in (*self.failures, *self._warnings))}
        advice = {}
        for name in dict.fromkeys(name for harm in harms.values() for name in harm if name not in told):
            releases = [release for release, harm in harms.items() if name in harm]
            layers = sorted({layer for release in releases for layer in harms[release][name]})
            advice[f"Do not ship it with {listed(releases, 6)}: {words[name]} ({name})"] = layers
        return advice

    def notes(self, oldest: str | None, feared: Collection[str]) -> ModelNotes:
        """`feared` are the ids of the doubts that this library is known to have."""
        harms = {release: self._harm(release, feared) for release in releases_from(oldest)}
        return ModelNotes(harms, self._advice() | self._against_releases(harms, feared))

    def possible_faults(self) -> list[Met]:
        """Those that give wrong values, in any runtime and with any release that a user's device may have."""
        met = []
        for revision in (self._revision, *RELEASES.values()):
            outlook = self._faults.outlook(self._build.path, revision, self._with_scratch, is_dated=False)
            met += [*outlook.failures, *outlook.warnings]
        return [item for item in dict.fromkeys(met) if item.fault.effect == "wrong"]

    def defects_by_release(self) -> list[str]:
        """In words, the known defects that give wrong values with some release."""
        releases: dict[str, dict[str, None]] = {}
        for release, revision in RELEASES.items():
            for _, defect in defects_met(self._walk, of_release(self._plan.defects, release), self._build, revision):
                if "mismatch" in defect.kinds:
                    releases.setdefault(defect.id, {})[release] = None
        return [f"the known defect {name} (with {listed(some, 6)})" for name, some in releases.items()]


def own_copies(folders: Sequence[Path]) -> str:
    """A sentence on the copies of the library that lie in the user's project, if any does."""
    paths = [shlex.quote(os.path.relpath(path)) for path in copies_near(folders)]
    if not paths:
        return ""
    return f"Your project has {'copies' if paths[1:] else 'a copy'} of it: give --cmsis-nn {' or '.join(paths[:3])}."


def unnamed_library(notes: ModelNotes, target: str, copies: str) -> list[NotChecked]:
    """For a run on the default library, which the user may not ship."""
    if not (wrong := [release for release, harm in notes.releases.items() if harm]):
        return []
    reason = (
        f"the library that you ship, which was not named. On {target} this model is not safe with {listed(wrong, 6)}"
    )
    remedy = copies or "Name it with --cmsis-nn: its folder, a release such as v7.0.0, or main."
    return [NotChecked("library", None, target, reason, remedy=remedy)]
