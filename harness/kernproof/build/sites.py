"""The blocks and comparisons of an instrumented object, each with the source lines that it stands for."""

import functools
import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from kernproof.build.compiler import Compiler
from kernproof.build.program.image import Image
from kernproof.build.program.locate import placed_sections
from kernproof.build.tools import run_tool
from kernproof.storage import cached, digest

# A file, as its library names it, and a line's number.
Line = tuple[str, int]

_SECTION = re.compile(r"Disassembly of section (.*):")
_FUNCTION = re.compile(r"[0-9a-f]+ <([^$>.][^>.]*)[^>]*>:")
_PLACE = re.compile(r"(inlined by )?(\S.*):(\d+)(?: \(.*\))?")
_INSTRUCTION = re.compile(r" +[0-9a-f]+:\t[a-z]")
_CALLBACK = re.compile(r"\t+([0-9a-f]+): R_ARM_THM_CALL\t__sanitizer_cov_trace_(\w+)")
_CALL_BYTES = 4


class Site(msgspec.Struct, array_like=True):
    section: str
    # Where its callback returns to.
    offset: int
    function: str
    # Of a comparison with a `constant`, that is the left operand.
    kind: Literal["block", "comparison", "constant", "float"]
    # All of a block's lines, or a comparison's own. Those that a line was inlined into are among them.
    lines: set[Line]
    # Those of a block's lines at which it has the code of an inlined function.
    calls: set[Line]


def _kind(callback: str) -> Literal["block", "comparison", "constant", "float"]:
    if callback == "pc":
        return "block"
    return "float" if callback in ("cmpf", "cmpd") else "comparison" if callback.startswith("cmp") else "constant"


class _Instruction(NamedTuple):
    # Its own line, and then those that it was inlined into.
    lines: list[Line]
    # Whether the listing names its line. If not, it has the same as the last, or the compiler gave it none.
    is_placed: bool


def _block_lines(instructions: list[_Instruction]) -> list[list[Line]]:
    """Where branches join, Clang gives the first instructions no line. They must not count for the branch above."""
    first = next((at for at, instruction in enumerate(instructions) if instruction.is_placed), 0)
    return [instruction.lines for instruction in instructions[first:]]


def _parse(listing: str) -> list[Site]:
    """An instruction belongs to the block whose callback came last. Those before a function's first belong to that."""
    sites: list[Site] = []
    blocks: list[tuple[Site, list[_Instruction]]] = []
    section = function = ""
    own, inlined_into, block = list[Line](), list[Line](), list[_Instruction]()
    is_placed = is_prologue = False
    for text in listing.splitlines():
        if _INSTRUCTION.match(text):
            block.append(_Instruction([*own, *inlined_into], is_placed))
            inlined_into, is_placed = [], False
        elif found := _CALLBACK.match(text):
            site = Site(
                section, int(found[1], 16) + _CALL_BYTES, function, _kind(found[2]), set(block[-1].lines), set()
            )
            if site.kind == "block":
                block, is_prologue = block if is_prologue else [block.pop()], False
                blocks.append((site, block))
            sites.append(site)
        elif found := _FUNCTION.match(text):
            function, block, own, is_prologue = found[1], [], [], True
        elif found := _SECTION.match(text):
            section = found[1]
        elif found := _PLACE.fullmatch(text):
            line = (os.path.normpath(found[2]), int(found[3]))
            if found[1]:
                inlined_into.append(line)
            else:
                own, is_placed = [line], True
    for site, instructions in blocks:
        places = _block_lines(instructions)
        site.lines = {line for lines in places for line in lines}
        site.calls = {line for lines in places for line in lines[1:]}
    return sites


@functools.cache
def sites_of(linker: Compiler, path: Path) -> list[Site]:
    """`path` is an object in the cache, whose name stands for its content."""

    def write(draft: Path) -> None:
        command = [linker.binutil("objdump"), "-dlr", "--inlines", "--no-show-raw-insn", str(path)]
        draft.write_bytes(msgspec.json.encode(_parse(run_tool(command, "objdump failed:"))))

    return msgspec.json.decode(
        cached("sites", digest(path.name, Site.__struct_fields__), write).read_bytes(), type=list[Site]
    )


@functools.cache
def section_starts(image: Image) -> dict[tuple[str, str], int]:
    """Where each section of code lies in the image, by the name of its object and its own."""
    return {(Path(origin).name, section): start for section, start, _, origin in placed_sections(image)}
