"""Ctrl-C, SIGTERM and a hang-up stop a run alike, and none of them can cut the writing of its results short."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _pass_over(*_: object) -> None:
    """Ignores a signal. Unlike SIG_IGN, this is not handed on to child processes."""


@contextmanager
def _handled_by(handler: Callable[..., None]) -> Iterator[None]:
    """A signal that is ignored stays so, as under nohup. Only the main thread gets signals."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    heeded = [number for number in SIGNALS if in_main_thread and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises KeyboardInterrupt. Later ones are passed over, so that they cannot undo the clean-up."""
    first = iter([True])

    def interrupt(*_: object) -> None:
        if next(first, False):
            raise KeyboardInterrupt

    with _handled_by(interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    with _handled_by(_pass_over):
        yield


@contextmanager
def postponed() -> Iterator[None]:
    """Signals wait until the end. In a process that is forked meanwhile, they wait until it unblocks them."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
