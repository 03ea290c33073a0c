"""What objects and programs hold."""

import functools
import os
import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
from elftools.common.utils import parse_cstring_from_stream
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import Symbol, SymbolTableSection

from kernproof.storage import cached


class Section(msgspec.Struct):
    """One that takes flash."""

    size: int
    # Of its bytes and its relocations.
    checksum: int
    functions: list[str]
    # What its relocations name: sections of its own object by their numbers, and global symbols.
    uses: list[int | str]


class Contents(msgspec.Struct):
    sections: dict[int, Section]
    # Each global symbol that the object defines, with its section's number, and those of them that are weak.
    exports: dict[str, int]
    weak: list[str]


def _symbols(elf: ELFFile) -> Iterable[Symbol]:
    table = elf.get_section_by_name(".symtab")
    return table.iter_symbols() if isinstance(table, SymbolTableSection) else ()


def _read(path: Path) -> Contents:
    with path.open("rb") as file:
        elf, contents = ELFFile(file), Contents({}, {}, [])
        for number, section in enumerate(elf.iter_sections()):
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOBITS":
                contents.sections[number] = Section(section["sh_size"], zlib.crc32(section.data()), [], [])
        targets: list[int | str] = []
        offsets = []
        for symbol in _symbols(elf):
            number, info = symbol["st_shndx"], symbol["st_info"]
            targets.append(number if info["bind"] == "STB_LOCAL" else symbol.name)
            offsets.append(symbol["st_value"])
            if info["type"] == "STT_FUNC" and number in contents.sections:
                contents.sections[number].functions.append(symbol.name)
            if info["bind"] != "STB_LOCAL" and isinstance(number, int):
                contents.exports[symbol.name] = number
                contents.weak += [symbol.name] * (info["bind"] == "STB_WEAK")
        for table in elf.iter_sections("SHT_REL"):
            if isinstance(table, RelocationSection) and (user := contents.sections.get(table["sh_info"])):
                for item in table.iter_relocations():
                    user.uses.append(targets[item["r_info_sym"]])
                    place = b"%d %d %d" % (item["r_offset"], item["r_info_type"], offsets[item["r_info_sym"]])
                    user.checksum = zlib.crc32(place, user.checksum)
        return contents


@functools.cache
def contents_of(path: Path) -> Contents:
    """`path` is an object in the cache, whose name stands for its content."""
    entry = cached("sections", path.stem, lambda draft: draft.write_bytes(msgspec.json.encode(_read(path))))
    return msgspec.json.decode(entry.read_bytes(), type=Contents)


@functools.cache
def text_at(program: Path, address: int) -> str:
    with program.open("rb") as file:
        offset = next(ELFFile(file).address_offsets(address), None)
        return "" if offset is None else os.fsdecode(parse_cstring_from_stream(file, offset) or b"")


def loaded_sections(program: Path) -> list[tuple[int, bytes]]:
    """With their load addresses, in order. A segment may start before its sections, with the file's own header."""
    with program.open("rb") as file:
        elf = ELFFile(file)
        return sorted(
            (segment["p_paddr"] + section["sh_offset"] - segment["p_offset"], section.data())
            for segment in elf.iter_segments("PT_LOAD")
            for section in elf.iter_sections()
            if section["sh_type"] != "SHT_NOBITS" and section["sh_size"] and segment.section_in_segment(section)
        )


def symbol_addresses(program: Path) -> dict[str, int]:
    with program.open("rb") as file:
        symbols = _symbols(ELFFile(file))
        symbols = (
            item for item in symbols if item["st_shndx"] != "SHN_UNDEF" and item["st_info"]["type"] != "STT_FILE"
        )
        # The low bit of a function's value says that it is Thumb code.
        return {item.name: item["st_value"] & ~int(item["st_info"]["type"] == "STT_FUNC") for item in symbols}


def function_ranges(program: Path) -> dict[str, range]:
    """The addresses from the start of each function to that of the next."""
    with program.open("rb") as file:
        functions = [item for item in _symbols(ELFFile(file)) if item["st_info"]["type"] == "STT_FUNC"]
    starts = sorted({item["st_value"] & ~1 for item in functions})
    ends = dict(zip(starts, [*starts[1:], 1 << 32], strict=True))
    return {item.name: range(start := item["st_value"] & ~1, ends[start]) for item in functions}
