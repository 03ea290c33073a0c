"""The lines of a library that differ from its baseline's, and the numbers that stand in its code."""

import difflib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import NamedTuple

from kernproof.spec.library import Library

# For each file, as its library names it: the numbers of some of its lines.
Lines = Mapping[str, Set[int]]


class Constants(NamedTuple):
    """The numbers in some lines of code, the largest first."""

    # Those that a size could be compared with or divided by.
    sizes: list[int]
    reals: list[float]


_SUFFIXES = (".c", ".h", ".inc", ".cc", ".cpp", ".hpp")
_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_LITERAL = re.compile(r"\b1[uUlL]*\s*<<\s*(\d+)\b|(?<![\w.])(0[xX][0-9a-fA-F]+|[1-9]\d*)[uUlL]*(?![\w.])")
_REAL = re.compile(r"(?<![\w.])(\d+\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)")
_DEFINITION = re.compile(r"#\s*define\s+(\w+)\s+(.+)|\b(\w+)\s*=\s*([^;,}=]+)")
# The suite and the search's small steps reach every size below the first, and no case could have one past the last.
_WORTH_TRYING = range(5, 70_000)
# These are the ends of a type, and the suite's long axes pass them anyway.
_TYPE_LIMITS = {32767, 32768, 65535, 65536}
_MOST_CONSTANTS = 8


def around(constant: int) -> tuple[int, ...]:
    return constant, 2 * constant, constant + 1, constant - 1


@functools.cache
def written_lines(path: Path) -> list[str]:
    return path.read_text("latin-1").split("\n") if path.is_file() else []


@functools.cache
def code_lines(path: Path) -> list[str]:
    """The file's lines without their comments."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else " " + "\n" * found[0].count("\n")

    return _COMMENT_OR_STRING.sub(blank, "\n".join(written_lines(path))).split("\n")


def _changed(old: Path, new: Path) -> set[int]:
    """Lines that differ only in their comments, their spaces or where they break are no change."""
    before, after = (
        [(number, text) for number, line in enumerate(code_lines(path), 1) if (text := "".join(line.split()))]
        for path in (old, new)
    )
    texts = [text for _, text in before], [text for _, text in after]
    changed: set[int] = set()
    for tag, start, end, first, last in difflib.SequenceMatcher(None, *texts, autojunk=False).get_opcodes():
        if tag != "equal" and "".join(texts[0][start:end]) != "".join(texts[1][first:last]):
            changed.update(number for number, _ in after[first:last])
    return changed


def _files(library: Library) -> list[str]:
    """The library's sources and headers, and whatever lies beside them, whether or not this run compiles it."""
    folders = {(library.root / name).parent for name in library.source_files()}
    beside = (path for folder in folders for path in folder.iterdir())
    headers = (path for name in library.headers for path in (library.root / name).parent.rglob("*"))
    names = (os.path.relpath(path, library.root) for path in (*beside, *headers) if path.suffix in _SUFFIXES)
    return sorted(name for name in set(names) if not Path(name).name.startswith("._"))


def changed_lines(library: Library, baseline: Library) -> dict[str, set[int]]:
    pairs = ((name, baseline.root / name, library.root / name) for name in _files(library))
    differing = {name: _changed(old, new) for name, old, new in pairs if written_lines(old) != written_lines(new)}
    return {name: lines for name, lines in differing.items() if lines}


def excluded_lines(path: Path) -> set[int]:
    """Those that lcov's marks say no legal call reaches."""
    excluded, is_inside = set(), False
    for number, line in enumerate(written_lines(path), 1):
        is_inside |= "LCOV_EXCL_START" in line
        if is_inside or "LCOV_EXCL_LINE" in line:
            excluded.add(number)
        is_inside &= "LCOV_EXCL_STOP" not in line
    return excluded


def _literals(text: str) -> Iterator[int]:
    return (1 << min(int(power), 32) if power else int(number, 0) for power, number in _LITERAL.findall(text))


@functools.cache
def _named_numbers(path: Path) -> dict[str, list[int]]:
    """The numbers in each macro, enumerator or variable whose name is in capitals."""
    found = (match for line in code_lines(path) for match in _DEFINITION.findall(line))
    return {
        name: list(_literals(text + value)) for macro, text, other, value in found if (name := macro + other).isupper()
    }


def constants_in(lines: Iterable[tuple[Path, int]], headers: Iterable[Path]) -> Constants:
    shared = {name: numbers for path in headers for name, numbers in _named_numbers(path).items()}
    whole, reals = set[int](), set[float]()
    for path, number in lines:
        text = "".join(code_lines(path)[number - 1 : number])
        whole.update(_literals(text))
        reals.update(map(float, _REAL.findall(text)))
        for word in re.findall(r"\b[A-Z]\w+", text):
            whole.update(_named_numbers(path).get(word) or shared.get(word, ()))
    sizes = sorted((number for number in whole - _TYPE_LIMITS if number in _WORTH_TRYING), reverse=True)
    return Constants(sizes[:_MOST_CONSTANTS], sorted(reals - {0}, reverse=True)[:_MOST_CONSTANTS])
