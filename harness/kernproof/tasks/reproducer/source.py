"""reproduce.c: one case, with literal arrays and a literal call."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.build.program.binding import Column, Struct
from kernproof.build.program.table import (
    FLAGS,
    MAY_BE_OVERLAID,
    MAY_BE_OVERLAPPED,
    ROLES,
    Row,
    argument_at,
    describe_buffer,
    skews_of,
)
from kernproof.results.finding import Finding
from kernproof.spec.call import ALL_TRIALS, Buffer, Call, Input, Output, State
from kernproof.spec.data import Array
from kernproof.tasks.reproducer import literals
from kernproof.templating import render

_TYPES = {"i": "SIGNED_ELEMENTS", "f": "FLOAT_ELEMENTS"}
# How a binding reads a column of its row.
_COLUMN = re.compile(r"rt_buffer(?:_size)?\(row->(\w+)\)|row->(\w+)")


def _inwards(bound: Array, dtype: np.dtype[Any], direction: int) -> Array:
    """The bound in the output's own type, rounded so that the same values pass."""
    if dtype.kind != "f":
        whole = np.ceil(bound) if direction > 0 else np.floor(bound)
        return np.asarray(np.clip(whole, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype))
    with np.errstate(over="ignore"):
        near = bound.astype(dtype)
        outside = near < bound if direction > 0 else near > bound
        return np.where(outside, np.nextafter(near, dtype.type(direction * np.inf)), near)


def _tensors(buffer: Buffer) -> dict[str, Array]:
    """Maps what a tensor is to the buffer, such as its expected content, to that tensor."""
    tensors = {}
    if isinstance(buffer, Input | State):
        tensors["initial"] = buffer.data if isinstance(buffer, Input) else buffer.initial
    if isinstance(buffer, Output):
        expected = tensors["expected"] = buffer.expected
        for member, direction, bound in zip(("least", "greatest"), (1, -1), buffer.bounds or (), strict=False):
            tensors[member] = _inwards(np.broadcast_to(bound, expected.shape), expected.dtype, direction)
    return tensors


def _members(buffer: Buffer, skew: int, let_through: Sequence[Finding], reported: Sequence[Finding]) -> dict[str, Any]:
    role, flags, alignment, size, _ = describe_buffer(buffer)
    for item in reported:
        if item.kind == "in-place" and item.buffer == buffer.name:
            flags |= MAY_BE_OVERLAPPED if item.side else MAY_BE_OVERLAID
    sides = {item.side for item in let_through if item.buffer == buffer.name}
    members = {
        "name": literals.string(buffer.name),
        "buffer.role": f"RT_{ROLES[role]}",
        "buffer.flags": " | ".join(f"RT_{name}" for bit, name in enumerate(FLAGS) if flags >> bit & 1),
        "buffer.size": size,
        "buffer.alignment": alignment,
        "buffer.skew": skew - skew % alignment,
        "may_read_before": "before" in sides,
        "may_read_after": "after" in sides,
    }
    if isinstance(buffer, Output):
        dtype = buffer.expected.dtype
        members |= {"type": _TYPES.get(dtype.kind, "UNSIGNED_ELEMENTS"), "element_size": dtype.itemsize}
    return _initialisers(members)


def _initialisers(members: dict[str, Any]) -> dict[str, Any]:
    return {name: "true" if value is True else value for name, value in members.items() if value}


class _Literals:
    """Rewrites a binding's expressions, which read a row, to hold this call's values."""

    def __init__(self, call: Call, row: Row, varied: Sequence[Column], prefix: str) -> None:
        """The `varied` columns stay in a row, where the runtime can give them other values."""
        self._call, self._varied = call, varied
        self._columns = {column.name: column for column in row.binding.columns}
        self.stems: dict[Buffer, str] = {}
        for index, buffer in enumerate(row.buffers):
            stem = prefix + literals.identifier(buffer.name)
            self.stems[buffer] = f"{stem}_{index}" if stem in self.stems.values() else stem
        taken = {struct.declaration.split()[-1] for struct in (*row.binding.structs, *row.binding.getter_structs)}
        self.names = {
            buffer: f"{stem}_buffer" + "_" * (f"{stem}_buffer" in taken) for buffer, stem in self.stems.items()
        }

    def value_of(self, column: str) -> Any:
        return argument_at(self._call.arguments, self._columns[column].path)

    def literal(self, column: Column) -> str:
        value = self.value_of(column.name)
        match column.kind:
            case "buffer":
                return f"rt_buffer({self.names[value]})" if value else "NULL"
            case "size":
                return f"rt_buffer_size({self.names[value.buffer]})" if value and value.buffer in self.names else "0"
            case "presence":
                return "true" if value and value.fields is not None else "false"
            case "real":
                return literals.real(value or 0)
        return value if isinstance(value, str) else literals.integer(int(value or 0))

    def expression(self, text: str) -> str:
        def rewritten(match: re.Match[str]) -> str:
            column = self._columns[match[1] or match[2]]
            return match[0] if column in self._varied else self.literal(column)

        return _COLUMN.sub(rewritten, text)

    def structs(self, structs: Sequence[Struct]) -> list[Struct]:
        return [replace(struct, initialiser=self.expression(struct.initialiser)) for struct in structs]


def _render_call(
    call: Call,
    row: Row,
    test: dict[str, Any],
    *,
    prefix: str = "",
    misalign: int = 0,
    reported: Sequence[Finding] = (),
    others: Sequence[Finding] = (),
) -> str:
    """Reads count only if one is `reported`, and then not where the `others` read: mending it must be enough."""
    binding, arguments = row.binding, {item.argument for item in reported}
    varied = [column for column, label in zip(binding.columns, row.labels, strict=True) if label in arguments]
    values = _Literals(call, row, varied, prefix)
    ends = {(item.buffer, item.side) for item in reported if item.kind == "over-read"}
    let_through = [
        item for item in others if ends and item.kind == "over-read" and (item.buffer, item.side) not in ends
    ]
    arrays, buffers = [], {}
    for buffer, skew in zip(row.buffers, skews_of(misalign, len(row.buffers)), strict=True):
        members = buffers[values.names[buffer]] = _members(buffer, skew, let_through, reported)
        for member, tensor in _tensors(buffer).items():
            stem = values.stems[buffer]
            name = f"{stem}_values" if member == "initial" else f"{member}_{stem}"
            arrays.append(literals.array(name, tensor))
            if member != "initial":
                members[member] = name
            elif tensor.size:
                members |= {"buffer.data": name, "buffer.data_size": f"sizeof {name}"}
    getters = [
        replace(getter, column=values.names[buffer], arguments=tuple(map(values.expression, getter.arguments)))
        for getter in binding.getters
        if (buffer := values.value_of(getter.column))
    ]
    packers = [
        replace(
            packer,
            column=values.names[values.value_of(packer.column)],
            arguments=tuple(map(values.expression, packer.arguments)),
        )
        for packer in binding.packers
    ]
    test = {
        "test.steps": call.steps,
        **test,
        "test.misaligned": bool(misalign),
        "test.is_stateless": row.trials.is_stateless,
        "test.single_steps": row.trials.single_steps,
        "test.seed": f"{row.trials.seed}u",
        "test.row": varied and "&varied",
        "test.row_words": len(varied),
        "test.scalars[0]": (1 << len(varied)) - 1,
        "judges_reads": bool(ends),
        "must_see": any("an unaligned access" in item.message for item in reported) and "RT_BLIND_TO_UNALIGNED_HELIUM",
    }
    return render(
        "reproducer/call.c.j2",
        prefix=prefix,
        arrays=arrays,
        varied={column: values.literal(column) for column in varied},
        buffers=buffers,
        getters=getters,
        packers=packers,
        getter_structs=values.structs(binding.getter_structs),
        structs=values.structs(binding.structs),
        function=binding.function,
        stacked_bytes=binding.stacked_bytes,
        returns_status=binding.returns_status,
        arguments=list(map(values.expression, binding.arguments)),
        test=_initialisers(test) | {"status": call.status},
    )


def render_source(
    title: str,
    headers: Sequence[str],
    call: Call,
    row: Row,
    *,
    earlier: Call | None,
    misalign: int,
    watchdog_wraps: int,
    reported: Sequence[Finding],
    others: Sequence[Finding],
) -> str:
    """`earlier` is the call that the row's own `earlier` was made from."""
    watched: dict[str, Any] = {"test.watchdog_wraps": watchdog_wraps}
    test, calls = watched | {"test.trials": ALL_TRIALS}, []
    if earlier and row.earlier:
        calls.append(_render_call(earlier, row.earlier, watched | {"test.once": True}, prefix="earlier_"))
        test["earlier"] = "&earlier_reproducer"
    calls.append(_render_call(call, row, test, misalign=misalign, reported=reported, others=others))
    return render("reproducer/reproduce.c.j2", title=literals.comment(title), headers=headers, calls=calls)
