"""Why one of CMSIS-NN's float kernels cannot be built, so that the others still can."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kernproof.build.compiler import Build
from kernproof.build.elf import symbol_addresses
from kernproof.build.program.image import LINK_FLAGS
from kernproof.build.sanitize import HANDLER_PREFIX
from kernproof.build.tools import run_tool
from kernproof.spec.library import Library
from kernproof.storage import cached, digest

# A crash, or an assembler that refuses the compiler's own output.
_COMPILER_FAILS = re.compile(r"internal compiler error.*|fatal error: error in backend.*|(?<=\.s:)\d+: Error: .*")


@dataclass(frozen=True)
class Obstacle:
    reason: str
    # The toolchain cannot build this kernel, whoever wrote it. Otherwise the source may be wrong, which is an error.
    is_toolchains: bool


@functools.cache
def provided(build: Build, names: frozenset[str]) -> set[str]:
    """Those that the runtime, the linker, the C library and the compiler's own library define."""
    ours = {name for name in names if name.startswith((HANDLER_PREFIX, "_GLOBAL_OFFSET_TABLE_"))}
    flags = [
        *build.link_flags,
        *LINK_FLAGS,
        # The C library may call what only a whole program defines, such as _exit.
        "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec",
        *(f"-u{name}" for name in sorted(names - ours)),
    ]

    def link(folder: Path) -> None:
        folder.mkdir()
        run_tool(
            [build.linker.path, *flags, "-lm", "-o", "probe.elf"], "The C library could not be linked:", cwd=folder
        )
        (folder / "names").write_text(" ".join(symbol_addresses(folder / "probe.elf")))

    return ours.union((cached("answers", digest(build.linker.identity, flags), link) / "names").read_text().split())


def find_obstacle(build: Build, library: Library, missing: set[str], failures: Mapping[str, str]) -> Obstacle:
    """`missing` are the symbols that it needs and nothing defines. `failures` has messages by source."""
    compiler = build.compiler.name
    for source, message in failures.items():
        if not missing.isdisjoint(re.findall(r"\w+", (library.root / source).read_text(errors="replace"))):
            if crash := _COMPILER_FAILS.search(message):
                return Obstacle(f"{compiler} fails on {Path(source).name} ({crash[0]})", is_toolchains=True)
            return Obstacle(message, is_toolchains=False)
    names = ", ".join(sorted(missing))
    # Only a compiler and its headers may use such names.
    if all(name.startswith("__") for name in missing):
        return Obstacle(f"{compiler} makes it call {names}, which nothing defines", is_toolchains=True)
    return Obstacle(next(iter(failures.values()), f"Nothing in {library.root} defines {names}."), is_toolchains=False)
