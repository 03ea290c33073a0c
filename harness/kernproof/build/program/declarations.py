"""Parses C declarations into the types, prototypes and constants of an API."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pycparser import CParser, c_ast
from pycparser.c_parser import ParseError

from kernproof.spec.api import Api, CType, Prototype
from kernproof.storage import digest

# System headers are dropped, being full of extensions, so their types are declared here.
_STANDARD_TYPES = {
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("size_t", "uintptr_t"), "uint32"),
    **dict.fromkeys(("ptrdiff_t", "intptr_t", "ssize_t"), "int32"),
    **dict.fromkeys(("_Float16", "__fp16", "float16_t"), "float16"),
    "float32_t": "float32",
    "bool": "bool",
}
_BASIC_TYPES = {"float": "float32", "double": "float64", "_Bool": "bool", "void": None}
_OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    "|": operator.or_,
}


class _Reader:
    def __init__(self) -> None:
        self.types = {name: CType(name, dtype) for name, dtype in _STANDARD_TYPES.items()}
        self.functions: dict[str, Prototype] = {}
        self.constants: dict[str, int] = {}

    def read(self, declaration: str) -> None:
        """One at a time, so that a declaration that we cannot parse costs only those that need it."""
        names = self.types.keys() & set(re.findall(r"\w+", declaration))
        typedefs = "".join(f"typedef int {name};" for name in names)
        for node in CParser().parse(typedefs + declaration).ext[len(names) :]:
            if isinstance(node, c_ast.Typedef):
                self.types[node.name] = replace(self._type(node.type), spelling=node.name)
            elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
                parameters = node.type.args.params if node.type.args else []
                typed = {
                    getattr(item, "name", None) or f"#{index + 1}": self._type(item.type, decay=True)
                    for index, item in enumerate(parameters)
                }
                typed = {name: ctype for name, ctype in typed.items() if ctype != CType("void")}
                self.functions[node.name] = Prototype(self._type(node.type.type), typed)
            elif isinstance(node, c_ast.Decl):
                self._type(node.type)

    def _value(self, node: Any) -> int:
        if isinstance(node, c_ast.Constant):
            return int(node.value.rstrip("uUlL"), 0)
        if isinstance(node, c_ast.UnaryOp):
            return _OPERATORS[node.op](0, self._value(node.expr))
        if isinstance(node, c_ast.BinaryOp):
            return _OPERATORS[node.op](self._value(node.left), self._value(node.right))
        return self.constants[node.name]

    def _type(self, node: Any, decay: bool = False) -> CType:
        if isinstance(node, c_ast.ArrayDecl) and not decay:
            return replace(self._type(node.type), length=self._value(node.dim) if node.dim else 0)
        if isinstance(node, c_ast.PtrDecl | c_ast.ArrayDecl):
            target = self._type(node.type)
            return replace(target, pointers=target.pointers + 1)
        if isinstance(node, c_ast.TypeDecl):
            named = self._type(node.type)
            return replace(named, const=named.const or ("const" in node.quals and not named.pointers))
        if isinstance(node, c_ast.Enum):
            value = -1
            for constant in node.values.enumerators if node.values else ():
                value = self._value(constant.value) if constant.value else value + 1
                self.constants[constant.name] = value
            return CType(f"enum {node.name}", "int32")
        if isinstance(node, c_ast.Struct):
            spelling = f"struct {node.name}"
            if node.decls is not None:
                fields = tuple((field.name, self._type(field.type)) for field in node.decls)
                self.types[spelling] = CType(spelling, fields=fields)
            return self.types.get(spelling, CType(spelling))
        if isinstance(node, c_ast.IdentifierType):
            return self._named(node.names)
        return CType(type(node).__name__.lower())

    def _named(self, words: list[str]) -> CType:
        spelling = " ".join(words)
        if spelling in self.types:
            return self.types[spelling]
        if spelling in _BASIC_TYPES:
            return CType(spelling, _BASIC_TYPES[spelling])
        bits = 8 if "char" in words else 16 if "short" in words else 64 if words.count("long") == 2 else 32
        return CType(spelling, f"{'u' if 'unsigned' in words or spelling == 'char' else ''}int{bits}")


def parse_declarations(
    declarations: tuple[str, ...], defines: frozenset[str] = frozenset(), revision: tuple[int, ...] = ()
) -> Api:
    reader, unreadable = _Reader(), {}
    for declaration in declarations:
        try:
            reader.read(declaration)
        except (ParseError, KeyError, ValueError, AttributeError):
            if name := re.search(r"(\w+)\s*\(", declaration):
                unreadable[name[1]] = declaration
    structs = {name: tuple(dict(ctype.fields)) for name, ctype in reader.types.items() if ctype.fields}
    fingerprint = digest(declarations, sorted(defines), revision)
    return Api(reader.functions, unreadable, structs, reader.constants, defines, fingerprint, revision)
