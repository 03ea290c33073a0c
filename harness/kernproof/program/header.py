"""Reads a library's declarations from its own headers, preprocessed by the build's compiler."""

import functools
import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pycparser import CParser, c_ast
from pycparser.c_parser import ParseError

from kernproof.errors import KernproofError
from kernproof.spec.api import Api, CType, Prototype
from kernproof.spec.library import Library
from kernproof.storage import digest
from kernproof.toolchain.compiler import Build
from kernproof.toolchain.objects import Derivation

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
_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_EXTENSIONS = re.compile(
    rf"\b(?:__attribute__|__asm__|__asm|asm)\s*(?:(?:__)?volatile(?:__)?\s*)?{_PARENTHESES}"
    r"|\b(?:__restrict(?:__)?|__inline(?:__)?|__extension__)\b"
)
_OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    "|": operator.or_,
}


def preprocess_headers(build: Build, library: Library) -> list[str]:
    """Each header's text, with its #define lines kept."""
    derivation, action = Derivation(build.compiler, build.flags, library), ("-E", "-dD", "-x", "c")
    texts = []
    for header in library.headers:
        failure = f"{build.compiler.name} could not read {library.root / header}:"
        product = derivation.find(header, action) or derivation.make(header, action, failure)
        texts.append(product.read_text(errors="replace"))
    return texts


def _own_text(preprocessed: str) -> str:
    pieces = re.split(r'^# \d+ "(.*)"(.*)$', preprocessed, flags=re.MULTILINE)
    markers = list(zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True))
    system = {name for name, flags, _ in markers if {"1", "3"} <= set(flags.split())}
    text = "".join(body for name, _, body in markers if name not in system)
    return re.sub(r"^\s*#.*$", "", text, flags=re.MULTILINE)


def _declarations(text: str) -> list[str]:
    """Top-level declarations, without the definitions of inline functions."""
    text = _EXTENSIONS.sub(" ", text)
    found, start, depth, in_function = [], 0, 0, False
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|[{};]', text):
        if token[0] == "{" and not depth:
            in_function = text[start : token.start()].rstrip().endswith(")")
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth and token[0] == ("}" if in_function else ";"):
            if not in_function:
                found.append(" ".join(text[start : token.end()].split()))
            start, in_function = token.end(), False
    return found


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


@functools.cache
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


def header_revision(library: Library) -> tuple[int, ...]:
    found = re.search(r"\$Revision:\s*V\.?(\d+(?:\.\d+)*)", (library.root / library.headers[0]).read_text("latin-1"))
    return tuple(map(int, found[1].split("."))) if found else ()


def parse_headers(texts: list[str], defines: tuple[str, ...], revision: tuple[int, ...] = ()) -> Api:
    declarations = dict.fromkeys(item for text in texts for item in _declarations(_own_text(text)))
    return parse_declarations(tuple(declarations), frozenset(define.partition("=")[0] for define in defines), revision)


def require_macro(texts: list[str], macro: str, build: Build) -> None:
    if not any(re.search(rf"^#define {macro}\b", text, re.MULTILINE) for text in texts):
        raise KernproofError(
            f"The library does not define {macro} for {build.target.name}, so its plain C code would be "
            "tested in place of the core's own. Restore that macro in its headers, or pass it with -D."
        )
