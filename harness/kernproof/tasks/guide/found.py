"""The cases that searches found, as a source for the real builds."""

from collections.abc import Collection, Iterable
from contextlib import closing

from kernproof.engine.batches import CaseRange
from kernproof.engine.executor import Checked, Executor
from kernproof.engine.plan import Plan
from kernproof.engine.recorder import is_listed
from kernproof.engine.sources import Source
from kernproof.spec.operator import Case, Kernel
from kernproof.tasks.guide.guide import Guide

# Than a case of the suite, since most of them are larger and get every trial.
_COSTLIER = 20


class FoundCases(Source):
    """Each case is for the setups that compile the code in which it was found. The user's extra cases are for all."""

    def __init__(self, guides: Iterable[Guide]) -> None:
        self._cases: dict[Kernel, list[Case]] = {}
        self._parts: list[CaseRange] = []
        # For each kernel's cases: how many runs it took to come to each.
        self.effort: dict[str, list[int]] = {}
        seen: set[tuple[object, ...]] = set()
        for guide in guides:
            everywhere = tuple(range(len(guide.plan.setups)))
            shares = [(everywhere, [(case, 0)]) for case in guide.extra_cases]
            shares += [(task[0].positions, guide.cases(task)) for task in guide.tasks(guide.plan.kernels)]
            for positions, found in shares:
                keys = [(positions, repr(case.entry())) for case, _ in found]
                self._add(positions, [item for item, key in zip(found, keys, strict=True) if key not in seen])
                seen.update(keys)

    def _add(self, positions: tuple[int, ...], found: list[tuple[Case, int]]) -> None:
        if found:
            kernel = found[0][0].kernel
            cases = self._cases.setdefault(kernel, [])
            self._parts.append(CaseRange(kernel.name, range(len(cases), len(cases) + len(found)), positions))
            cases += [case for case, _ in found]
            self.effort.setdefault(kernel.name, []).extend(runs for _, runs in found)

    @property
    def total(self) -> int:
        return sum(map(len, self._cases.values()))

    def seconds_per_run(self, kernel: Kernel) -> float:
        return _COSTLIER * super().seconds_per_run(kernel)

    def groups(self, kernel: Kernel) -> dict[str, range]:
        return {"guided": range(len(self._cases.get(kernel, ())))}

    def case(self, kernel: Kernel, number: int, attempt: int = 0) -> Case:
        return self._cases[kernel][number]

    def ranges(self, plan: Plan, wanted: Collection[tuple[str, int]] | None = None) -> list[CaseRange]:
        """This shard's part, on the setups that have the kernel. `wanted` narrows it to some kernels on some setups."""
        ranges = []
        for part in self._parts:
            kernel = plan.catalogue[part.kernel]
            having = (
                at for at in part.setups if kernel in plan.setups[at].kernels and plan.setups[at].builder.has(kernel)
            )
            setups = tuple(at for at in having if wanted is None or (part.kernel, at) in wanted)
            ranges.append(CaseRange(part.kernel, plan.shard.part_of(part.numbers, part.numbers.start), setups))
        return ranges

    def run(self, executor: Executor, wanted: Collection[tuple[str, int]] | None = None) -> list[Checked]:
        with closing(executor.run(self, self.ranges(executor.plan, wanted), label="Running what was found")) as batches:
            runs = [run for batch in batches for run in batch if is_listed(run, self)]
        return sorted(runs, key=lambda run: (run.result.kernel, run.setup, run.number))
