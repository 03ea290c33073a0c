"""Matches an operator's named arguments to a prototype. One binding serves all of a kernel's cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kernproof.build.program.stacked import stacked_bytes
from kernproof.errors import KernproofError
from kernproof.spec.api import Api, CType
from kernproof.spec.call import FOR_GETTERS, Buffer, Call, Input, Nullable, Output, Packing, Present, SizeOf
from kernproof.spec.operator import Kernel

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Column:
    """One 32-bit member of a kernel's row, and where its value is found among a call's arguments."""

    path: Path
    kind: str  # integer, real, buffer, size or presence
    # What a buffer's elements must be, or the range of an integer.
    dtype: str | None = None
    c_type: str = "int32_t"

    @property
    def name(self) -> str:
        return ("has_" if self.kind == "presence" else "") + "_".join(map(str, self.path))


@dataclass(frozen=True)
class Struct:
    declaration: str
    initialiser: str


@dataclass(frozen=True)
class Getter:
    name: str
    column: str
    arguments: tuple[str, ...]
    stacked_bytes: str
    # The symbol of the getter that host tools call in its place, if the image has one.
    host: str | None = None
    # A C condition. Where it holds, this getter's answer replaces that of the one before it.
    only_if: str | None = None


@dataclass(frozen=True)
class Packer:
    name: str
    # That of the buffer that it fills.
    column: str
    arguments: tuple[str, ...]
    stacked_bytes: str


@dataclass(frozen=True, eq=False)
class Binding:
    name: str
    function: str
    returns_status: bool
    columns: tuple[Column, ...]
    structs: tuple[Struct, ...]
    arguments: tuple[str, ...]
    stacked_bytes: str
    getter_structs: tuple[Struct, ...]
    getters: tuple[Getter, ...]
    packers: tuple[Packer, ...] = ()

    def with_host_getters(self, symbols: Mapping[str, str]) -> "Binding":
        return replace(self, getters=tuple(replace(getter, host=symbols.get(getter.name)) for getter in self.getters))


@dataclass
class _Binder:
    """Binds one function's arguments, and adds the columns that they need."""

    kernel: Kernel
    api: Api
    sample: Call
    columns: dict[Column, Any]
    structs: dict[str, Struct] = field(default_factory=dict)
    function: str = ""
    is_sizing: bool = False

    def refuse(self, problem: str) -> KernproofError:
        return KernproofError(
            f"Cannot bind {self.function}: {problem}. If the prototype is right, its kernel needs "
            "an alias or a new argument in its operator."
        )

    def arguments(self, function: str) -> tuple[str, ...]:
        self.function = function
        if function in self.api.unreadable:
            raise self.refuse(f"`{self.api.unreadable[function]}` could not be parsed")
        if function not in self.api.functions:
            raise self.refuse(f"the header does not declare it, and {self.kernel.name} needs it")
        expressions = []
        for parameter, ctype in self.api.functions[function].parameters.items():
            key = parameter if parameter in self.sample.arguments else self.kernel.aliases.get(parameter, parameter)
            if key not in self.sample.arguments:
                offered = ", ".join(self.sample.arguments)
                raise self.refuse(f"its parameter '{parameter}' is none of those that we know ({offered})")
            own = self.sample.arguments.get(FOR_GETTERS, {}) if self.is_sizing else {}
            path, value = ((FOR_GETTERS, key), own[key]) if key in own else ((key,), self.sample.arguments[key])
            expressions.append(self.expression(path, ctype, value))
        return tuple(expressions)

    def packer(self, packing: Packing) -> Packer:
        self.function, given = packing.function, self.sample.arguments[packing.arguments]
        parameters = self.api.functions[packing.function].parameters
        arguments = [
            self.expression((packing.arguments, name), ctype, given[name]) for name, ctype in parameters.items()
        ]
        filled = self.sample.arguments[packing.buffer]
        column = next(column for column, value in self.columns.items() if value is filled)
        return Packer(
            packing.function, column.name, tuple(arguments), stacked_bytes(self.api.functions[packing.function])
        )

    def column(self, path: Path, kind: str, sample: Any, dtype: str | None = None, c_type: str = "int32_t") -> str:
        new = Column(path, kind, dtype, c_type)
        column = next((old for old in self.columns if (old.path, old.kind) == (path, kind)), new)
        self.columns[column] = sample
        return f"row->{column.name}"

    def expression(self, path: Path, ctype: CType, value: Any) -> str:
        label = ".".join(map(str, path))
        if ctype.length is not None:
            if not isinstance(value, list | tuple) or len(value) != ctype.length:
                raise self.refuse(f"'{label}' is an array of {ctype.length}")
            element = CType(ctype.spelling, ctype.dtype, ctype.fields, ctype.pointers, ctype.const)
            return "{" + ", ".join(self.expression((*path, i), element, item) for i, item in enumerate(value)) + "}"
        if ctype.fields is not None and ctype.pointers <= 1 and not isinstance(value, Buffer):
            return self.struct_expression(path, ctype, value)
        if ctype.pointers == 1 and (value is None or isinstance(value, Buffer)):
            self.check_buffer(label, ctype, value)
            return f"rt_buffer({self.column(path, 'buffer', value, ctype.dtype)})"
        if ctype.pointers == 0 and ctype.dtype:
            if isinstance(value, SizeOf):
                return f"rt_buffer_size({self.column(path, 'size', value)})"
            if isinstance(value, int | float | str | np.number):
                if "float" not in ctype.dtype:
                    return self.column(path, "integer", value, ctype.dtype)
                # To convert a half without an FPU, Clang calls a routine that libgcc lacks.
                c_type = f"_Alignas(4) {ctype.spelling}" if ctype.dtype == "float16" else "float"
                return self.column(path, "real", value, ctype.dtype, c_type)
        raise self.refuse(
            f"'{label}' is a {ctype.spelling}{'*' * ctype.pointers}, and we have a {type(value).__name__}"
        )

    def check_buffer(self, label: str, ctype: CType, buffer: Buffer | None) -> None:
        tensor = buffer.data if isinstance(buffer, Input) else buffer.expected if isinstance(buffer, Output) else None
        if tensor is None or ctype.dtype in (None, tensor.dtype.name):
            return
        # C has no standard half-precision type, so uint16_t commonly stands in.
        if (ctype.dtype, tensor.dtype.name) != ("uint16", "float16"):
            raise self.refuse(f"'{label}' points to {ctype.spelling}, and we have {tensor.dtype.name} data")

    def struct_expression(self, path: Path, ctype: CType, value: Any) -> str:
        if value is None and ctype.pointers:
            return "NULL"
        if not ctype.pointers:
            initialiser = self.initialiser(path, ctype, value)
            return initialiser if len(path) > 1 else f"({ctype.spelling}){initialiser}"
        name = "_".join(map(str, path))
        declaration = f"{'const ' if ctype.const else ''}{ctype.spelling} {name}"
        if not isinstance(value, Nullable | Present):
            self.structs[name] = Struct(declaration, self.initialiser(path, ctype, value))
            return f"&{name}"
        fields = value.fields or {field_name: 0 for field_name, _ in ctype.fields or ()}
        self.structs[name] = Struct(declaration, self.initialiser(path, ctype, dict(fields)))
        return f"{self.column(path, 'presence', value)} ? &{name} : NULL"

    def initialiser(self, path: Path, ctype: CType, value: Any) -> str:
        label = ".".join(map(str, path))
        if not isinstance(value, dict):
            raise self.refuse(f"'{label}' is a {ctype.spelling}, and we have a {type(value).__name__}")
        members = []
        for name, member in ctype.fields or ():
            if name not in value:
                raise self.refuse(f"'{label}' has a member '{name}' that we do not know")
            members.append(f".{name} = {self.expression((*path, name), member, value[name])}")
        if sum(map(len, members)) < 76 and len(members) <= 2 and not any("\n" in member for member in members):
            return "{" + ", ".join(members) + "}"
        return "{\n" + "".join("    " + member.replace("\n", "\n    ") + ",\n" for member in members) + "}"


def bind(kernel: Kernel, api: Api, sample: Call) -> Binding:
    """`sample` is any call of this kernel: it shows what kind of value each argument is."""
    columns: dict[Column, Any] = {}
    call = _Binder(kernel, api, sample, columns)
    arguments = call.arguments(kernel.symbol)
    passed = {value: column for column, value in columns.items() if column.kind == "buffer" and value}
    for output in sample.outputs():
        if output not in passed:
            raise call.refuse(f"no parameter takes the output '{output.name}'")

    packers = tuple(map(call.packer, sample.packings))
    passed = {value: column for column, value in columns.items() if column.kind == "buffer" and value} | passed

    sizing = _Binder(kernel, api, sample, columns, is_sizing=True)

    def getter(name: str, column: Column, only_if: str | None = None) -> Getter:
        return Getter(name, column.name, sizing.arguments(name), stacked_bytes(api.functions[name]), only_if=only_if)

    getters = []
    for buffer, column in passed.items():
        if buffer.getter:
            getters.append(getter(buffer.getter, column))
        if buffer.other_getter and buffer.other_getter[1] in api.functions:
            flag, name = buffer.other_getter
            condition = sizing.column((flag,), "integer", sample.arguments[flag], "bool")
            getters.append(getter(name, column, condition))
    return Binding(
        name=kernel.name,
        function=kernel.symbol,
        returns_status=api.functions[kernel.symbol].returns.dtype is not None,
        columns=tuple(columns),
        structs=tuple(call.structs.values()),
        arguments=arguments,
        stacked_bytes=stacked_bytes(api.functions[kernel.symbol]),
        getter_structs=tuple(sizing.structs.values()),
        getters=tuple(getters),
        packers=packers,
    )
