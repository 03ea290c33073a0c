"""A C file that the linker puts between callers and the library, as an option of a build."""

from dataclasses import dataclass
from pathlib import Path

from kernproof.build.compiler import Build
from kernproof.build.objects import compile_library
from kernproof.spec.flags import header_flags
from kernproof.spec.library import Library
from kernproof.storage import cached, digest

SOURCE_FILE, FLAGS_FILE = "kp_workarounds.c", "kp_workarounds.flags"
# The library's headers may warn, but a call that does not fit them must never compile.
_ERRORS = ("-Werror=incompatible-pointer-types", "-Werror=implicit-function-declaration", "-Werror=int-conversion")


@dataclass(frozen=True)
class Workarounds:
    library: Library
    source: str
    # The library's functions that it takes the place of.
    wrapped: tuple[str, ...]
    # The ids of the defects that it avoids.
    covered: tuple[str, ...]

    @property
    def link_flags(self) -> tuple[str, ...]:
        return tuple(f"-Wl,--wrap={function}" for function in self.wrapped)

    def objects(self, build: Build) -> list[Path]:
        def write(folder: Path) -> None:
            folder.mkdir()
            (folder / SOURCE_FILE).write_text(self.source, "utf-8")

        include = tuple(str(self.library.root / folder) for folder in self.library.include)
        macros = header_flags(self.library.flags)
        folder = cached("programs", digest(self.source), write)
        ours = Library("the workarounds", folder, sources=(SOURCE_FILE,), headers=(), include=include, flags=macros)
        flags = (flag for flag in build.flags if not flag.startswith("-flto"))
        return compile_library(build.compiler, (*flags, *_ERRORS), ours)
