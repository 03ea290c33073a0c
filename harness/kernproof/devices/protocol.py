"""The frames that the firmware sends (firmware/runtime/frames.h), on whatever channel."""

import enum
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from kernproof.build.program.table import BLOCK_BYTES
from kernproof.devices.observation import Cost, Event, Hello, Observation, PassResult

SYNC = 0xF5
# A frame numbers its case in 16 bits.
MAX_CASES = 1 << 16
_HEADER = struct.Struct("<BBBH")
_CRC = struct.Struct("<I")
_HELLO = struct.Struct("<8I")
_EVENT = struct.Struct("<BBHiIII")
_DONE_NUMBERS = 14
_WITHHELD, _OTHER_POISONED, _FINISHED = 1, 2, 4

CODE_PATHS = {0: "c", 1: "dsp", 3: "mve"}


class FrameType(enum.IntEnum):
    HELLO = 0
    EVENT = 1
    OUTPUT = 2
    DONE = 3
    END = 4
    BUSY = 5
    REPEAT = 6
    RIGHT = 7
    TRACE = 8


_LAST_TYPE = int(max(FrameType))


class Frame(NamedTuple):
    type: int
    case: int
    payload: bytes


def parse_hello(payload: bytes) -> Hello:
    return Hello(*_HELLO.unpack(payload))


def _numbers(payload: bytes, count: int) -> list[int]:
    """Seven bits to a byte, lowest first. Zeros at the end are left out."""
    numbers, number, shift = [], 0, 0
    for byte in payload:
        if byte < 0x80:
            numbers.append(number | byte << shift)
            number = shift = 0
        else:
            number |= (byte & 0x7F) << shift
            shift += 7
    return numbers + [0] * (count - len(numbers))


def _signed(word: int) -> int:
    return word - (word >> 31 << 32)


def _output(frame: Frame, expected: bytes) -> bytes:
    if frame.type == FrameType.RIGHT:
        (offset,) = _numbers(frame.payload, 1)
        return expected[offset : offset + BLOCK_BYTES]
    if frame.type == FrameType.REPEAT:
        byte, count = _numbers(frame.payload, 2)
        return bytes([byte]) * count
    return frame.payload if frame.type == FrameType.OUTPUT else b""


def observe(frames: list[Frame], done: Frame, expected: bytes) -> Observation | None:
    """None if one of the case's frames was lost, or if the target's table did not hold this case.

    A first result that has the checksum of the `expected` outputs is not sent.
    """
    numbers = _numbers(done.payload, _DONE_NUMBERS)
    flags, sent, echo, *cost, requested, touched, first, second, excess, right, wrong = numbers
    frames = [frame for frame in frames if frame.case == done.case]
    if len(frames) != sent or echo != zlib.crc32(expected) >> 4:
        return None
    events = tuple(Event(*_EVENT.unpack(frame.payload)) for frame in frames if frame.type == FrameType.EVENT)
    parts = [_output(frame, expected) for frame in frames]
    outputs, count = b"".join([expected, *parts] if flags & _WITHHELD else parts), flags >> 3
    size = len(outputs) // max(count, 1)
    results: tuple[PassResult, ...] = (PassResult(_signed(first), outputs[:size], False),) if count else ()
    if count > 1:
        results += (PassResult(_signed(second), outputs[size:], bool(flags & _OTHER_POISONED)),)
    finished = bool(flags & _FINISHED)
    trace = b"".join(frame.payload for frame in frames if frame.type == FrameType.TRACE)
    return Observation(events, results, finished, Cost._make([*cost, excess]), requested, touched, right, wrong, trace)


class FrameReader:
    """Picks one run's intact frames out of a stream, and passes over everything else."""

    def __init__(self, run_id: int) -> None:
        self._run_id = run_id
        self._pending = b""
        self._unexplained = 0

    @property
    def ends_in_damage(self) -> bool:
        """Whether enough has come since the last intact frame to have been another."""
        return self._unexplained >= _HEADER.size + _CRC.size

    def feed(self, chunk: bytes, *, last: bool = False) -> Iterator[Frame]:
        """With `last`, nothing more will come, so an unfinished frame is damage and hides no others."""
        stream, position = self._pending + chunk, 0
        self._unexplained += len(chunk)
        while (position := stream.find(SYNC, position)) >= 0 and len(stream) - position >= _HEADER.size:
            _, kind, length, case = _HEADER.unpack_from(stream, position)
            end = position + _HEADER.size + length
            if kind <= _LAST_TYPE:
                if end + _CRC.size > len(stream):
                    if not last:
                        break
                elif _CRC.unpack_from(stream, end)[0] == zlib.crc32(stream[position:end], self._run_id):
                    self._unexplained = len(stream) - end - _CRC.size
                    yield Frame(kind, case, stream[position + _HEADER.size : end])
                    position = end + _CRC.size
                    continue
            position += 1
        self._pending = stream[position:] if position >= 0 else b""
