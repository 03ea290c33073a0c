"""C sources that hold kernels."""

import functools
import glob
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import NamedTuple

CXX_SUFFIXES = (".cc", ".cpp", ".cxx")
PREBUILT_SUFFIXES = (".a", ".lib", ".o", ".obj")
_ASSEMBLY_SUFFIXES = (".s", ".S")
# No C++ run-time library is linked.
_CXX_FLAGS = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-use-cxa-atexit")


class Place(NamedTuple):
    """A line of a library's source. `line` is 0 if it is not known."""

    function: str
    file: str
    line: int


def own_line(places: Sequence[Place]) -> Place:
    """Of an instruction's place and those that it was inlined into, the first that is not in a header's helper."""
    return next((place for place in places if not place.file.endswith(".h")), places[-1])


@dataclass(frozen=True)
class Library:
    """Paths are relative to `root`. `sources` may be globs, and may name C, C++, assembly, objects and archives."""

    name: str
    root: Path
    _: KW_ONLY
    sources: tuple[str, ...]
    headers: tuple[str, ...]
    include: tuple[str, ...] = (".",)
    flags: tuple[str, ...] = ()
    # More flags for single sources, by their names.
    file_flags: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Whether it may lack functions that its headers declare.
    partial: bool = False
    # "cmsis-nn" offers these sources the headers and the functions of the CMSIS-NN under test.
    uses: "Library | str | None" = None

    def __post_init__(self) -> None:
        # Plugins write lists and lone strings too, and a library must be hashable.
        object.__setattr__(self, "root", Path(self.root).absolute())
        for key in ("sources", "headers", "include", "flags"):
            value = getattr(self, key)
            object.__setattr__(self, key, (value,) if isinstance(value, str) else tuple(map(str, value)))

    def on_top_of(self, other: "Library") -> "Library":
        headers = (*(str(other.root / name) for name in other.headers), *self.headers)
        include = (*self.include, *(str(other.root / name) for name in other.include))
        return replace(self, headers=headers, include=include, uses=other)

    def linked(self) -> "list[Library]":
        return [self, self.uses] if isinstance(self.uses, Library) else [self]

    def header_folders(self) -> list[str]:
        """Where a program looks for the headers, after `include`."""
        return [*(str(Path(header).parent) for header in self.headers), "."]

    def header_names(self) -> list[str]:
        """How a program includes each: by its name alone, unless that would find another file."""
        names = []
        for header in self.headers:
            places = (self.root / folder / Path(header).name for folder in (*self.include, *self.header_folders()))
            found = next(filter(Path.is_file, places), None)
            names.append(Path(header).name if found and found.samefile(self.root / header) else header)
        return names

    @functools.cached_property
    def _files(self) -> list[str]:
        found = {name for name in self.sources if (self.root / name).is_file()}
        for pattern in set(self.sources) - found:
            found.update(glob.glob(pattern, root_dir=self.root, recursive=True))
        return sorted(found)

    def source_files(self) -> list[str]:
        """Those that are compiled."""
        return [name for name in self._files if not name.endswith(PREBUILT_SUFFIXES)]

    def prebuilt_files(self) -> list[str]:
        return [name for name in self._files if name.endswith(PREBUILT_SUFFIXES)]

    def has_machine_code(self) -> bool:
        """Whether some of it is written in assembly, or is prebuilt."""
        return any(name.endswith((*_ASSEMBLY_SUFFIXES, *PREBUILT_SUFFIXES)) for name in self._files)

    def flags_for(self, source: str) -> tuple[str, ...]:
        """What it gets after `flags`."""
        own = (flag for name, flags in self.file_flags if name == source for flag in flags)
        return *(_CXX_FLAGS if source.endswith(CXX_SUFFIXES) else ()), *own


# Stand-ins, for libraries whose place is known only once a run is set up.
CMSIS_NN = "cmsis-nn"
OWN_KERNELS = "kernproof"
