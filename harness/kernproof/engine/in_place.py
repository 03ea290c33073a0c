"""Fails an edit after which a kernel's output can no longer take the place of an input.

No header promises that it can, and a kernel may be right in place by luck. So an edit has lost it only if the
unedited kernel is right in place in the same case, and in every one of a number of drawn cases.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace as with_fields

from msgspec.structs import replace

from kernproof.build.program.table import overlaid_inputs
from kernproof.engine.pipeline import Encoded, Pipeline, Unrunnable, encode_alike
from kernproof.engine.setup import Setup
from kernproof.results.finding import Finding
from kernproof.results.result import IN_PLACE_RUNS, Result
from kernproof.spec.call import FEW_TRIALS
from kernproof.spec.generate import sweep_case
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.callers import JUST_BEFORE

_DRAWN_CASES = 60


class InPlaceUse:
    """Of one setup, and of the pipeline that runs its baseline."""

    def __init__(self, setup: Setup, baseline: Pipeline) -> None:
        self._setup, self._baseline = setup, baseline
        self._promised = functools.cache(self._find_promised)

    def _encoded(self, cases: Iterable[Case]) -> list[Encoded | Unrunnable]:
        return encode_alike([with_fields(case, trials=FEW_TRIALS) for case in cases], self._baseline.setup)

    def _find_promised(self, kernel: Kernel) -> set[str]:
        """The inputs whose place the unedited kernel's output can always take."""
        drawn = self._encoded(sweep_case(kernel, 0, index) for index in range(_DRAWN_CASES))
        fitting = [item for item in drawn if isinstance(item, Encoded) and overlaid_inputs(item.row.buffers)]
        seen: dict[str, list[bool]] = {}
        for judged in self._baseline.judge(fitting):
            for name, is_right in (judged.verdict.in_place or {}).items():
                seen.setdefault(name, []).append(is_right)
        return {name for name, runs in seen.items() if len(runs) >= IN_PLACE_RUNS and all(runs)}

    def with_losses(self, subjects: Sequence[Encoded | Unrunnable], results: list[Result]) -> list[Result]:
        doubtful: dict[int, tuple[Case, set[str]]] = {}
        for position, (subject, result) in enumerate(zip(subjects, results, strict=True)):
            if result.in_place and isinstance(subject, Encoded):
                kernel, wrong = subject.case.kernel, {name for name, right in result.in_place.items() if not right}
                is_edited = wrong and not self._setup.has_same_code(self._baseline.setup, kernel)
                if is_edited and (names := wrong & self._promised(kernel)):
                    doubtful[position] = subject.case, names
        before = self._baseline.judge([self._encoded([case])[0] for case, _ in doubtful.values()])
        held = list(results)
        for (position, (_, names)), judged in zip(doubtful.items(), before, strict=True):
            places = {name for name in names if (judged.verdict.in_place or {}).get(name)}
            # What is wrong in place says nothing new by being wrong just before.
            lost = [_loss(place) for place in sorted(places - {JUST_BEFORE + name for name in places})]
            if lost:
                held[position] = replace(held[position], outcome="fail", findings=(*held[position].findings, *lost))
        return held


def _loss(place: str) -> Finding:
    if (name := place.removeprefix(JUST_BEFORE)) == place:
        message = f"is wrong when its output takes the place of {name}; the baseline is right"
        return Finding("in-place", message, buffer=name)
    message = f"is wrong when its output starts one element before {name} and overlaps it; the baseline is right"
    return Finding("in-place", message, buffer=name, side="before")
