"""Spreads work over processes, and leaves none behind."""

import ctypes
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, TypeVar

from kernproof.errors import KernproofError

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 2
_work: Callable[[Any], Any]


def _stop(*_: object) -> None:
    # A second signal must not break off the clean-up that the first one starts.
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit(1)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Ctrl-C reaches the whole group, but the parent alone decides what happens next.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, _stop)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _run_task(task: Any) -> Any:
    try:
        return _work(task)
    except SystemExit:
        # Its emulator is stopped by now. The pool would hand this worker another task.
        os._exit(1)


@contextmanager
def _pool(work: Callable[[Any], Any], jobs: int) -> Iterator[ProcessPoolExecutor]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        yield pool
    except BrokenProcessPool:
        raise KernproofError("A worker process was killed. If memory is short, use a smaller -j.") from None
    finally:
        workers = set(multiprocessing.active_children()) - others
        for worker in workers:
            worker.terminate()
        for worker in workers:
            # One that gets the signal just as it starts to wait for a lock sleeps through it.
            if not multiprocessing.connection.wait([worker.sentinel], _GRACE_SECONDS):
                worker.kill()
        pool.shutdown(cancel_futures=True)


def spread(work: Callable[[Task], Answer], tasks: Iterable[Task], jobs: int) -> Generator[Answer, None, None]:
    """Yields answers as they come. Workers are forked, so `work` may be a closure; `tasks` may be endless."""
    if jobs == 1:
        yield from map(work, tasks)
        return
    waiting = iter(tasks)
    running: set[Future[Answer]] = set()
    with _pool(work, jobs) as pool:
        while running := running | {pool.submit(_run_task, task) for task in islice(waiting, 2 * jobs - len(running))}:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                yield future.result()


def spread_lanes(work: Callable[[Task], Answer], lanes: Sequence[Iterable[Task]]) -> Generator[Answer, None, None]:
    """Like `spread`, with a worker for each lane. An error ends its own lane, and is raised when all have ended."""
    if len(lanes) == 1:
        yield from map(work, lanes[0])
        return
    errors: list[KernproofError] = []
    running: dict[Future[Answer], tuple[ProcessPoolExecutor, Iterator[Task]]] = {}

    def submit_next(pool: ProcessPoolExecutor, waiting: Iterator[Task]) -> None:
        for task in islice(waiting, 1):
            running[pool.submit(_run_task, task)] = pool, waiting

    with ExitStack() as pools:
        for lane in lanes:
            submit_next(pools.enter_context(_pool(work, 1)), iter(lane))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, waiting = running.pop(future)
                try:
                    yield future.result()
                    submit_next(pool, waiting)
                except KernproofError as error:
                    errors.append(error)
    if errors:
        raise KernproofError("\n".join(map(str, errors)))
