"""The table of cases, as firmware/runtime/batch.h reads it."""

import functools
import itertools
import operator
import re
import struct
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernproof.build.program.binding import Binding, Column, Path
from kernproof.errors import KernproofError
from kernproof.spec.api import Api
from kernproof.spec.call import Buffer, Call, Input, Nullable, Output, Scratch, State, Trials
from kernproof.spec.data import Data, limits

MAX_BUFFERS = 40
# Of a wrong output, the firmware sends only the blocks that differ.
BLOCK_BYTES = 1024
_BATCH = struct.Struct("<4sI")
_CASE = struct.Struct("<IIHHBBBBQI")
_CHECKSUM = struct.Struct("<II")
_BUFFER = struct.Struct("<BBBBIII")
ROLES = ("INPUT", "OUTPUT", "STATE", "SCRATCH")
FLAGS = ("SIZED_ON_TARGET", "PER_STEP", "FLOAT_OUTPUT", "MAY_BE_OVERLAID", "MAY_BE_OVERLAPPED", "NEVER_NULL", "FOLDED")
_INPUT, _OUTPUT, _STATE, _SCRATCH = range(4)
_SIZED_ON_TARGET, _PER_STEP, _FLOAT_OUTPUT, MAY_BE_OVERLAID = 1, 2, 4, 8
MAY_BE_OVERLAPPED, _NEVER_NULL, _FOLDED = 16, 32, 64
_MAX_SCALARS = 64
# A layer's own tensors lie in flash, so no caller would put an output there.
_CONSTANT_TENSOR = re.compile("filter|weight|kernel|bias|multiplier|shift|scale|sums|table|lut|perm")

BATCH_OVERHEAD = _BATCH.size


class Row(NamedTuple):
    """One call in the firmware's terms. It is the same in any batch, on any target."""

    binding: Binding
    buffers: tuple[Buffer, ...]
    steps: int
    misaligned: bool
    # The watchdog's patience: far beyond what an unoptimised kernel with soft floats needs.
    instruction_limit: int
    body: bytes
    # What a pass sends if it gives the reference's very bits.
    expected: bytes
    elements: int
    trials: Trials
    # A bit for each column that is a plain number, which an earlier call may have another value for.
    scalars: int
    # Whether nothing but `expected` is right.
    is_exact: bool
    # Whether the kernel is called in one pass only, which leaves out most of the checks.
    once: bool = False
    # Whether its seed chooses which ends of the buffers the first pass guards.
    any_arrangement: bool = False
    # Whether static data is first put back as it was at start-up.
    afresh: bool = False
    # A call that is made just before this one.
    earlier: "Row | None" = None

    @property
    def size(self) -> int:
        return _CASE.size + len(self.body)

    def after(self, earlier: "Row | None") -> "Row":
        """It finds static data as that one call leaves it, or with none as it is at start-up."""
        return self._replace(earlier=earlier and earlier._replace(once=True, afresh=True), afresh=not earlier)

    @property
    def with_earlier(self) -> "tuple[Row, ...]":
        return (self.earlier, self) if self.earlier else (self,)

    @property
    def labels(self) -> tuple[str, ...]:
        """Of its columns, as C would name them."""
        return _labels(self.binding)

    @property
    def least_ram(self) -> int:
        """Without guards, and without the buffers that the firmware sizes."""
        return sum(describe_buffer(buffer)[3] for buffer in self.buffers if not buffer.getter)


@functools.cache
def _labels(binding: Binding) -> tuple[str, ...]:
    return tuple(".".join(map(str, column.path)) for column in binding.columns)


def constant(api: Api, value: Any) -> int:
    if isinstance(value, str):
        if value not in api.constants:
            raise KernproofError(f"The header has no enum constant {value}. Check that it is the right header.")
        return api.constants[value]
    return int(value)


def _limits(dtype: str | None) -> tuple[int, int]:
    return (0, 1) if dtype == "bool" else limits("int32" if dtype is None or "64" in dtype else dtype)


class _Run(NamedTuple):
    """Neighbouring columns that lie in one struct."""

    parent: Path
    columns: tuple[Column, ...]
    # For two or more int32 members, which most columns are: takes them all from the struct at once.
    members: Callable[[Any], tuple[Any, ...]] | None


@functools.cache
def _runs(binding: Binding) -> list[_Run]:
    def likeness(column: Column) -> tuple[Path, bool]:
        return column.path[:-1], column.kind == "integer" and column.dtype == "int32"

    runs = []
    for (parent, plain), group in itertools.groupby(binding.columns, likeness):
        columns = tuple(group)
        names = [column.path[-1] for column in columns]
        runs.append(_Run(parent, columns, operator.itemgetter(*names) if plain and names[1:] else None))
    return runs


def argument_at(arguments: Any, path: Path) -> Any:
    for step in path:
        if type(arguments) is Nullable:
            if arguments.fields is None:
                return None
            arguments = arguments.fields
        arguments = arguments[step]
    return arguments


def _number(binding: Binding, api: Api, column: Column, value: Any) -> int:
    if column.kind == "real":
        single = np.float32(value or 0)
        return int(np.float16(single).view(np.uint16) if column.dtype == "float16" else single.view(np.int32))
    if column.kind == "presence":
        return value is not None and value.fields is not None
    number, (low, high) = constant(api, value or 0), _limits(column.dtype)
    if not low <= number <= high:
        raise KernproofError(f"{binding.function} cannot take {number} as {column.name}. Use a smaller case.")
    return number - (1 << 32) if number >= 1 << 31 else number


def _words(binding: Binding, api: Api, call: Call, *, quickly: bool = True) -> tuple[bytes, list[Buffer], int]:
    """The row, its buffers in the order of their numbers, and a bit for each word that is no plain number."""
    others = 0
    words: list[Any] = []
    buffers: dict[Buffer, int] = {}
    sizes: dict[int, Buffer] = {}
    for path, columns, members in _runs(binding):
        parent = argument_at(call.arguments, path)
        if type(parent) is Nullable:
            parent = parent.fields
        if members and parent and quickly:
            words += members(parent)
            continue
        for column in columns:
            value: Any = None if parent is None else parent[column.path[-1]]
            others |= (column.kind not in ("integer", "real") or isinstance(value, str)) << len(words)
            if column.kind == "buffer":
                words.append(-1 if value is None else buffers.setdefault(value, len(buffers)))
            elif column.kind == "size":
                sizes[len(words)] = value and value.buffer
                words.append(-1)
            else:
                words.append(_number(binding, api, column, value))
    for position, buffer in sizes.items():
        words[position] = buffers.get(buffer, -1)
    try:
        return struct.pack(f"<{len(words)}i", *words), list(buffers), others
    except struct.error:
        # A member is the name of a constant, or is out of range.
        return _words(binding, api, call, quickly=False)


def describe_buffer(buffer: Buffer) -> tuple[int, int, int, int, bytes]:
    """The role, flags, alignment, size and first content of a buffer."""
    flags = (_SIZED_ON_TARGET if buffer.getter else 0) | (_PER_STEP if buffer.per_step else 0)
    flags |= _NEVER_NULL * buffer.never_null
    if isinstance(buffer, Input):
        flags |= _FOLDED * buffer.is_folded
        role, tensor, content = _INPUT, buffer.data, buffer.data.tobytes()
    elif isinstance(buffer, State):
        role, tensor, content = _STATE, buffer.expected, buffer.initial.tobytes()
    elif isinstance(buffer, Output):
        role, tensor, content = _OUTPUT, buffer.expected, b""
    else:
        assert isinstance(buffer, Scratch)
        flags &= ~0 if buffer.size is None else ~_SIZED_ON_TARGET
        return _SCRATCH, flags, buffer.alignment or 4, buffer.size or 0, b""
    flags |= _FLOAT_OUTPUT if role != _INPUT and tensor.dtype.kind == "f" else 0
    return role, flags, buffer.alignment or tensor.itemsize, tensor.nbytes, content


def skews_of(misalign: int, count: int) -> list[int]:
    """How far past a boundary each buffer lies in the misaligned pass, before its own alignment rounds that down."""
    return list(Data(misalign).integers("skew", (count,), 0, 15).tolist()) if misalign else [0] * count


def overlaid_inputs(buffers: Sequence[Buffer]) -> list[Buffer]:
    """Those whose place the call's one output could take: as a rule they have as many elements, none narrower."""
    outputs = [buffer for buffer in buffers if isinstance(buffer, Output)]
    if len(outputs) != 1 or isinstance(output := outputs[0], State) or output.per_step or output.getter:
        return []
    count, width = output.expected.size, output.expected.itemsize
    return [
        buffer
        for buffer in buffers
        if isinstance(buffer, Input)
        and (0 < buffer.data.size == count if buffer.is_overlaid is None else buffer.is_overlaid)
        and buffer.data.itemsize >= width
        and not (buffer.per_step or buffer.getter or _CONSTANT_TENSOR.search(buffer.name))
    ]


def _checksum(content: bytes) -> bytes:
    return _CHECKSUM.pack(zlib.crc32(content), zlib.adler32(content))


def encode_row(binding: Binding, api: Api, call: Call, misalign: int = 0) -> Row:
    words, buffers, others = _words(binding, api, call)
    if len(buffers) > MAX_BUFFERS:
        raise KernproofError(f"{binding.function} takes {len(buffers)} buffers, and the limit is {MAX_BUFFERS}.")
    skews, overlaid = skews_of(misalign, len(buffers)), overlaid_inputs(buffers)
    specs, contents, outputs, total, elements = [], [], [], 0, 0
    is_exact = constant(api, call.status) >= 0
    offset = _CASE.size + _CHECKSUM.size + _BUFFER.size * len(buffers) + len(words)
    for buffer, skew in zip(buffers, skews, strict=True):
        role, flags, alignment, size, content = describe_buffer(buffer)
        flags |= (MAY_BE_OVERLAID | MAY_BE_OVERLAPPED) * (buffer in overlaid)
        specs.append(_BUFFER.pack(role, alignment, skew - skew % alignment, flags, size, len(content), offset))
        contents.append(content + bytes(-len(content) % 4))
        offset += len(contents[-1])
        total += size
        if isinstance(buffer, Output):
            outputs.append(buffer.expected.tobytes())
            elements += buffer.expected.size
            is_exact &= buffer.bounds is None and not buffer.getter
    expected = b"".join(outputs)
    blocks = [
        output[end - BLOCK_BYTES : end]
        for output in outputs
        for end in range(BLOCK_BYTES, len(output) + 1, BLOCK_BYTES)
    ]
    # An exponential in fixed point takes 6,000 instructions a byte on a Cortex-M0 at -O0.
    limit = 10_000_000 + (2000 * max(total, call.macs) if call.macs else 20_000 * total)
    body = b"".join([_checksum(expected), *specs, words, *contents, *map(_checksum, blocks)])
    # Many cases have the same seed.
    trials = call.trials._replace(seed=zlib.crc32(words, call.trials.seed))
    scalars = 0 if trials.is_stateless else ~others % (1 << _MAX_SCALARS)
    varied = trials, scalars, is_exact
    return Row(binding, tuple(buffers), call.steps, bool(misalign), limit, body, expected, elements, *varied)


def encode_batch(rows: Sequence[Row], kernels: Sequence[str], instructions_per_wrap: float) -> bytes:
    """`kernels` names the image's kernels, in the order of its table."""
    parts = [_BATCH.pack(b"KPB1", len(rows))]
    for row in rows:
        wraps = int(row.instruction_limit / instructions_per_wrap) + 1
        kernel = kernels.index(row.binding.name)
        bits = row.misaligned, row.once, row.trials.is_stateless, row.is_exact, row.trials.single_steps, row.afresh
        options = sum(bit << position for position, bit in enumerate((*bits, row.any_arrangement)))
        words = len(row.binding.columns)
        counts = row.steps, words if words < 1 << 8 else 0, len(row.buffers), options, row.trials.most
        parts += [_CASE.pack(row.size, wraps, kernel, *counts, row.scalars, row.trials.seed), row.body]
    return b"".join(parts)
