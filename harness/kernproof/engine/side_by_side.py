"""The same trials at several stations, from one process."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from kernproof.engine.station import Station
from kernproof.engine.trial import Trial
from kernproof.verdict.finding import Result


def check_at(stations: Sequence[Station], trials: Sequence[Trial]) -> Iterator[list[Result | None]]:
    """The results of each station. Boards are mostly waited for, so each gets a thread."""
    boards = {station.runner.key for station in stations if station.runner.exclusive}
    if len(boards) < 2:
        yield from (station.check(trials) for station in stations)
        return
    with ExitStack() as stack:
        threads = {key: ThreadPoolExecutor(1) for key in boards}
        for thread in threads.values():
            stack.callback(thread.shutdown, wait=False, cancel_futures=True)
        futures = [threads[station.runner.key].submit(station.check, trials) for station in stations]
        yield from (future.result() for future in futures)
