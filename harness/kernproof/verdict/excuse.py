"""Which failures known defects account for."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from msgspec.structs import replace

from kernproof.results.finding import Finding
from kernproof.verdict.context import Verdict
from kernproof.verdict.defects import Defect

# For each finding of a verdict, the entries that describe it.
Suspects = Sequence[Sequence[Defect]]


@dataclass(frozen=True)
class Evidence:
    """What the entries' own cases showed on one build, by their ids."""

    live: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    # With the reason that the case did not run: a board was too small, or was lost.
    untried: Mapping[str, str] = field(default_factory=dict)
    # Absent, but their case still shows their undefined behaviour, which this compiler happens to get right.
    latent: frozenset[str] = frozenset()
    # Not live by their own case, but live on the baseline, against which the run will be held.
    inherited: Set[str] = frozenset()

    def __contains__(self, name: str) -> bool:
        return name in self.live or name in self.absent or name in self.untried

    def __or__(self, other: "Evidence") -> "Evidence":
        untried = {**self.untried, **other.untried}
        return Evidence(self.live | other.live, self.absent | other.absent, untried, self.latent | other.latent)

    def about(self, names: Set[str]) -> "Evidence":
        """What is certain of these entries."""
        return Evidence(self.live & names, self.absent & names, latent=self.latent & names)

    @classmethod
    def of(cls, defect: Defect, verdict: Verdict, suspects: Suspects) -> "Evidence":
        """`verdict` is that of the entry's own case."""
        shown = {item.kind for item, entries in zip(verdict.findings, suspects, strict=True) if defect in entries}
        name = frozenset([defect.id])
        if defect.kinds[0] in shown:
            return cls(live=name)
        if verdict.outcome in ("skipped", "error"):
            return cls(untried={defect.id: str(verdict.reason)})
        return cls(absent=name, latent=name if "undefined" in shown else frozenset())

    def explains(self, defect: Defect, finding: Finding) -> bool:
        return defect.id in self.live or (finding.kind == "undefined" and defect.id in self.latent)


def excuse(verdict: Verdict, suspects: Suspects, evidence: Evidence, *, strict: bool, given: bool) -> Verdict:
    """Names the live defect behind each finding. In a case that the user has `given`, only an over-read is excused."""
    findings, excused, doubt = [], not strict, None
    for item, entries in zip(verdict.findings, suspects, strict=True):
        live = [entry for entry in entries if evidence.explains(entry, item)]
        live = live or [entry for entry in entries if entry.id in evidence.inherited]
        defect, also = next(iter(live), None), tuple(entry.id for entry in live[1:])
        findings.append(replace(item, defect=defect.id, also_defects=also) if defect else item)
        if not defect and (defect := next((entry for entry in entries if entry.id in evidence.untried), None)):
            doubt = defect
        excused &= defect is not None and (defect.kinds == ("over-read",) or not given)
    verdict = verdict._replace(findings=tuple(findings))
    if excused and doubt:
        reason = f"This may be the known defect {doubt.id}, whose own case did not run: {evidence.untried[doubt.id]}"
        return verdict._replace(outcome="error", reason=reason)
    if excused:
        # With a reason, the case ran out of room before all its values were checked.
        return verdict._replace(outcome="skipped" if verdict.reason else "known")
    return verdict
