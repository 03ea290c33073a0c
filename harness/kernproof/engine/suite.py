"""The plan of a run: which cases go to which station."""

import functools
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from kernproof.engine.pool import spread, spread_lanes
from kernproof.engine.session import Session
from kernproof.engine.trial import Trial
from kernproof.errors import DomainError, UnsupportedError
from kernproof.spec.generate import edge_cases, sweep_case
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.finding import Result

# Fewer do not repay the start of a worker and an emulator.
_FEWEST_CASES_IN_A_PART = 100


class _Task(NamedTuple):
    # Positions among the session's.
    kernel: int
    stations: list[int]
    cases: slice = slice(None)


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

    def _deliver(self, task: _Task) -> Delivery:
        groups = self.groups(self.session.kernels[task.kernel])
        trials = [trial for group in groups.values() for trial in group][task.cases]
        stations = [self.session.stations[index] for index in task.stations]
        return Delivery(
            [result for station in stations for result in station.check(trials) if result],
            {station.runner.key: station.describe_runner() for station in stations},
            len(trials) * len(stations),
        )

    def _in_parts(self, task: _Task, jobs: int) -> Generator[Delivery, None, None]:
        """A lone task is cut up, so that it too uses the cores. Its results keep their order."""
        size = self._size(self.session.kernels[task.kernel])
        step = max(-(-size // jobs), _FEWEST_CASES_IN_A_PART)
        parts = [task._replace(cases=slice(start, start + step)) for start in range(0, max(size, 1), step)]
        numbered = spread(lambda number: (number, self._deliver(parts[number])), range(len(parts)), len(parts))
        ready: dict[int, Delivery] = {}
        with closing(numbered):
            for number in range(len(parts)):
                while number not in ready:
                    ready.update([next(numbered)])
                yield ready.pop(number)

    def _lanes(self) -> list[list[_Task]]:
        """One for each board. It goes build by build, so that a program is flashed once."""
        lanes: dict[str, list[_Task]] = {}
        for index, station in enumerate(self.session.stations):
            lanes.setdefault(station.runner.key, []).extend(
                _Task(position, [index])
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
            _Task(position, indices)
            for position, kernel in sorted(enumerate(kernels), key=lambda item: -item[1].operator.sweep)
            for share in range(shares)
            if (indices := self.station_indices(kernel)[share::shares])
        ]
        if len(tasks) == 1:
            return self._in_parts(tasks[0], jobs)
        return spread(self._deliver, tasks, max(1, min(jobs, len(tasks))))
