"""The flash that a product pays for calling one kernel."""

import tempfile
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from kernproof.build.builder import Builder
from kernproof.build.program.image import LINK_FLAGS
from kernproof.build.tools import run_tool
from kernproof.spec.operator import Kernel


def linked_bytes(builder: Builder, kernel: Kernel) -> int:
    """Links the kernel alone, with --gc-sections. That includes what it needs of the C library."""
    build, objects = builder.build, builder.objects(builder.library_of(kernel))
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder, "alone.elf")
        flags = [*build.link_flags, *LINK_FLAGS, f"-Wl,--entry={kernel.symbol}"]
        run_tool(
            [build.linker.path, *flags, *map(str, objects), "-lm", "-o", str(elf)],
            f"{kernel.name} could not be linked alone for {build.key}:",
            # The linker writes its map to the current folder.
            cwd=Path(folder),
        )
        with elf.open("rb") as file:
            stored = (section for section in ELFFile(file).iter_sections() if section["sh_type"] != "SHT_NOBITS")
            return sum(section["sh_size"] for section in stored if section["sh_flags"] & SH_FLAGS.SHF_ALLOC)
