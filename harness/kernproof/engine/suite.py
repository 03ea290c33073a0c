"""The plan of a run: which cases go to which station."""

import functools
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from kernproof.engine.pool import spread, spread_lanes
from kernproof.engine.session import Session
from kernproof.engine.trial import Trial
from kernproof.errors import DomainError, UnsupportedError
from kernproof.spec.generate import edge_cases, sweep_case
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.finding import Result


@dataclass(frozen=True)
class Delivery:
    """Results on their way from a worker, with what their runners reported of themselves."""

    results: list[Result]
    runners: dict[str, dict[str, Any]]
    # How many of the plan's runs they settle.
    planned: int


def _rehearse(session: Session, case: Case) -> None:
    """Some mistakes show only when the reference is computed. They are reported before anything is built."""
    for workshop in (station.workshop for station in session.stations if station.workshop.has(case.kernel)):
        try:
            case.prepare(workshop.api(case.kernel))
        except UnsupportedError:
            continue
        except DomainError as error:
            raise case.blame(error.key, error.problem) from None
        return


class Suite:
    """The built-in cases of the session's kernels, or else the user's `cases`."""

    def __init__(self, session: Session, cases: Sequence[Case] | None = None) -> None:
        self.session = session
        self._own: dict[Kernel, dict[str, Case]] | None = None
        if cases is not None:
            session.narrow_to([case.kernel for case in cases])
            session.given_cases = cases
            self._own = {kernel: {} for kernel in session.kernels}
            for index, case in enumerate(cases):
                if case.kernel in self._own and session.shard.has(index):
                    self._own[case.kernel][f"{index + 1} {case.name or ''}".strip()] = case
            for case in (case for by_name in self._own.values() for case in by_name.values()):
                _rehearse(session, case)
        # Work comes kernel by kernel, so the last one's references are all that is worth keeping.
        self.groups = functools.lru_cache(maxsize=1)(self._groups)
        self._edges = functools.cache(self._shard_of_edges)

    def _shard_of_edges(self, kernel: Kernel) -> list[Case]:
        return [case for index, case in enumerate(edge_cases(kernel)) if self.session.shard.has(index)]

    def _sweep_indices(self, kernel: Kernel) -> list[int]:
        return list(filter(self.session.shard.has, range(kernel.operator.sweep)))

    def group_sizes(self, kernel: Kernel) -> dict[str, int]:
        if self._own is not None:
            return dict.fromkeys(self._own[kernel], 1)
        sizes = {"edges": len(self._edges(kernel)), "sweep": len(self._sweep_indices(kernel))}
        return {name: size for name, size in sizes.items() if size}

    def _groups(self, kernel: Kernel) -> dict[str, list[Trial]]:
        if self._own is not None:
            return {name: [Trial(case, own=True)] for name, case in self._own[kernel].items()}
        sweep = [sweep_case(kernel, self.session.settings.seed, index) for index in self._sweep_indices(kernel)]
        return {"edges": list(map(Trial, self._edges(kernel))), "sweep": list(map(Trial, sweep))}

    def _size(self, kernel: Kernel) -> int:
        return sum(self.group_sizes(kernel).values())

    def station_indices(self, kernel: Kernel) -> list[int]:
        """A user's case for an absent kernel still goes there, to be reported as skipped."""
        stations = enumerate(self.session.stations)
        return [index for index, station in stations if self._own is not None or station.workshop.has(kernel)]

    def planned(self) -> int:
        return sum(self._size(kernel) * len(self.station_indices(kernel)) for kernel in self.session.kernels)

    def check(self, kernel: Kernel, station_index: int, groups: Sequence[str]) -> dict[str, list[Result]]:
        """Runs these groups together, in as few images as they fit."""
        trials = [(name, trial) for name in groups for trial in self.groups(kernel)[name]]
        answers = self.session.stations[station_index].check([trial for _, trial in trials])
        results: dict[str, list[Result]] = {name: [] for name in groups}
        for (name, _), answer in zip(trials, answers, strict=True):
            if answer:
                results[name].append(answer)
        return results

    def _deliver(self, task: tuple[int, list[int]]) -> Delivery:
        kernel, indices = self.session.kernels[task[0]], task[1]
        by_group = [self.check(kernel, index, list(self.groups(kernel))) for index in indices]
        stations = [self.session.stations[index] for index in indices]
        return Delivery(
            [result for groups in by_group for results in groups.values() for result in results],
            {station.runner.key: station.describe_runner() for station in stations},
            self._size(kernel) * len(indices),
        )

    def _lanes(self) -> list[list[tuple[int, list[int]]]]:
        """One for each board. It goes build by build, so that a program is flashed once."""
        lanes: dict[str, list[tuple[int, list[int]]]] = {}
        for index, station in enumerate(self.session.stations):
            lanes.setdefault(station.runner.key, []).extend(
                (position, [index])
                for position, kernel in enumerate(self.session.kernels)
                if index in self.station_indices(kernel)
            )
        return list(lanes.values())

    def run(self, jobs: int) -> Generator[Delivery, None, None]:
        if any(station.runner.exclusive for station in self.session.stations):
            return spread_lanes(self._deliver, self._lanes())
        kernels = self.session.kernels
        # A kernel stays with one worker, which computes its references once, unless that leaves cores idle.
        shares = -(-jobs // max(len(kernels), 1))
        tasks = [
            (position, indices)
            for position, kernel in sorted(enumerate(kernels), key=lambda item: -item[1].operator.sweep)
            for share in range(shares)
            if (indices := self.station_indices(kernel)[share::shares])
        ]
        return spread(self._deliver, tasks, max(1, min(jobs, len(tasks))))
