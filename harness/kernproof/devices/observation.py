"""What a device saw of a case. This is all that the judge knows of devices."""

import enum
from dataclasses import dataclass
from typing import NamedTuple


class EventKind(enum.IntEnum):
    GUARD = 0
    CANARY = 1
    INPUT = 2
    REGISTER = 3
    STACK = 4
    FAULT = 5
    TIMEOUT = 6
    DEPENDS = 7
    NO_ROOM = 8
    BAD_SIZE = 9
    SIZES_DIFFER = 10
    FRAME = 11
    UNDEFINED = 12
    ENTRY = 13
    INTERRUPTED = 14
    ALIGNMENT = 15
    STATIC = 16
    SECOND_CALL = 17
    UNMASKED = 18


class Blind(enum.IntFlag):
    """What the firmware tried at its start, and found that the device lets through."""

    STRAYS = 1
    UNALIGNED = 2
    UNALIGNED_HELIUM = 4
    INTERRUPTS = 8


class Hello(NamedTuple):
    cpuid: int
    features: int
    # Of the MPU, for buffers.
    windows: int
    case_count: int
    # SysTick's readings for a loop of three instructions, and for one that is `loop_extra` longer.
    short_loop_ticks: int
    long_loop_ticks: int
    loop_extra: int
    blind: int


class Event(NamedTuple):
    kind: int
    buffer: int
    wrote: bool
    offset: int
    detail: int
    pc: int
    lr: int


class Cost(NamedTuple):
    calls: int
    wraps: int
    ticks: int
    stack_bytes: int
    # Instructions among those ticks that silicon would not have run.
    excess: int


class PassResult(NamedTuple):
    status: int
    outputs: bytes
    poisoned: bool  # every pattern was flipped


class Observation(NamedTuple):
    """All that the firmware said about one case."""

    events: tuple[Event, ...]
    # The first pass, and the first that disagreed with it. Empty if no pass came to its end.
    results: tuple[PassResult, ...]
    finished: bool
    cost: Cost
    scratch_requested: int
    scratch_touched: int
    # A bit for each input that the output was laid over, by how that went.
    right_in_place: int = 0
    wrong_in_place: int = 0
    # Only an instrumented copy sends one.
    trace: bytes = b""


@dataclass
class Stopped(Exception):  # noqa: N818
    """No more output will come.

    `cause` is hang if a kernel did it, and lock-up, reset or silence if one may have. Otherwise it is damage to the
    output, lost if the runner failed, gone if it is no use to start it again, or untried if the kernel keeps hanging.
    """

    cause: str
    detail: str = ""
    pc: int | None = None
    sp: int | None = None
