"""Spreads work over processes, and leaves none behind."""

import ctypes
import multiprocessing
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from kernproof.engine.interrupts import SIGNALS, postponed
from kernproof.errors import KernproofError

Task = TypeVar("Task")
Answer = TypeVar("Answer")
Submit = Callable[[Any], Future[Any]]

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 2


def _stop(*_: object) -> None:
    # A second signal must not break off the clean-up that the first one starts.
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit(1)


def _serve(work: Callable[[Any], Any], pipe: Connection, parents_end: Connection) -> None:
    """Answers each task with its result and its error, until the parent stops it or is gone."""
    parents_end.close()
    # Ctrl-C and a hang-up reach the whole group, but the parent alone decides what happens next.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGHUP, lambda *_: None)
    signal.signal(signal.SIGTERM, _stop)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                reply: tuple[Any, Exception | None] = work(task), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                reply = None, error
            pipe.send(reply)


def _ask(idle: SimpleQueue[Connection], task: Any) -> Any:
    pipe = idle.get()
    try:
        pipe.send(task)
        answer, error = pipe.recv()
    except (EOFError, OSError):
        raise KernproofError("A worker process was killed. If memory is short, use a smaller -j.") from None
    finally:
        idle.put(pipe)
    if error:
        raise error
    return answer


@contextmanager
def _pool(work: Callable[[Any], Any], jobs: int) -> Iterator[Submit]:
    """Gives each worker a pipe of its own, which ends when it does.

    The workers of a ProcessPoolExecutor share one, and it waits for ever if one is stopped in the middle of an answer.
    """
    context, threads, workers = multiprocessing.get_context("fork"), ThreadPoolExecutor(jobs), []
    idle: SimpleQueue[Connection] = SimpleQueue()
    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            # Until a worker has handlers of its own, it has the parent's.
            with theirs, postponed():
                worker = context.Process(target=_serve, args=(work, theirs, ours), daemon=True)
                worker.start()
                workers.append(worker)
            idle.put(ours)
        yield lambda task: threads.submit(_ask, idle, task)
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            # One that gets the signal just as it starts to wait for a lock sleeps through it.
            worker.join(_GRACE_SECONDS)
            worker.kill()
            worker.join()
        threads.shutdown(cancel_futures=True)


@contextmanager
def crew(work: Callable[[Task], Answer], jobs: int) -> Iterator[Callable[[Iterable[Task]], list[Answer]]]:
    """Gives a function that answers some tasks in order. The same workers serve all its calls."""
    if jobs <= 1:
        yield lambda tasks: list(map(work, tasks))
        return
    with _pool(work, jobs) as submit:
        yield lambda tasks: [future.result() for future in list(map(submit, tasks))]


def spread(
    work: Callable[[Task], Answer], lanes: Sequence[Iterable[Task]], width: int
) -> Generator[Answer, None, None]:
    """Yields answers as they come. Each lane has `width` workers of its own, and may be endless.

    Workers are forked, so `work` may be a closure.
    """
    queues = list(map(iter, lanes))
    if len(queues) == 1:
        first = list(islice(queues[0], width))
        queues, width = [chain(first, queues[0])], len(first)
        if width <= 1:
            yield from map(work, queues[0])
            return
    running: dict[Future[Answer], tuple[Submit, Iterator[Task]]] = {}

    def hand_out(submit: Submit, waiting: Iterator[Task], count: int) -> None:
        running.update({submit(task): (submit, waiting) for task in islice(waiting, count)})

    with ExitStack() as pools:
        # Every worker is forked before the first thread starts, so that none inherits a lock that is held.
        for submit, queue in [(pools.enter_context(_pool(work, width)), queue) for queue in queues]:
            # A task in hand keeps workers busy while the caller is.
            hand_out(submit, queue, width + (width > 1))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                hand_out(*running.pop(future), 1)
