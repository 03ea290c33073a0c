"""The Makefile of a reproducer, and the run-time files that it compiles."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from kernproof.build.compiler import STRICT_WARNINGS, Build, Compiler
from kernproof.build.host_getters import HOST_PREFIX, plain_build
from kernproof.build.library_flags import LEVEL, folder_inside
from kernproof.build.program.image import LINK_FLAGS, RUNTIME, runtime_flags
from kernproof.build.program.platform import Platform
from kernproof.build.tools import QEMU, search_paths
from kernproof.devices.machines import machine_for
from kernproof.devices.qemu import STACK_BYTES_AT_O0
from kernproof.errors import KernproofError
from kernproof.spec.flags import header_flags
from kernproof.spec.library import CMSIS_NN, Library
from kernproof.storage import FIRMWARE
from kernproof.templating import render

# Virtual time passes with instructions, so the watchdog is as patient on any host.
_ICOUNT_SHIFT = 10
_SYSTICK_PERIOD = 1 << 24
# What a reproducer's own main and verdict.c stand in for.
_FOR_THE_HOST = ("main", "batch", "frames", "hooks", "outputs")


def watchdog_wraps(build: Build, instructions: int) -> int:
    return int(instructions * 2**_ICOUNT_SHIFT / 1e9 * machine_for(build.target).clock_hz / _SYSTICK_PERIOD) + 1


def runtime_files(platform: Platform) -> list[Path]:
    shared = (path for path in RUNTIME.glob("*.[chS]") if path.stem not in _FOR_THE_HOST)
    return sorted([*shared, *(FIRMWARE / "reproducer").glob("*.[ch]"), platform.channel])


def library_variable(library: Library) -> str:
    return "CMSIS_NN" if library.name == CMSIS_NN else "LIBRARY"


def _for_make(text: str) -> str:
    if "\n" in text:
        raise KernproofError(f"A Makefile cannot hold {text!r}, which has a line break. Write it without one.")
    return re.sub(r"(\\*)#", r"\1\1\\#", text.replace("$", "$$"))


def _words(words: Iterable[str]) -> str:
    return _for_make(shlex.join(words))


def _program(compiler: Compiler) -> str:
    return _words([compiler.path if os.sep in compiler.command else compiler.command])


def _sources(library: Library) -> str:
    """A folder that is compiled whole is a glob, so that a mended library may have new files."""
    folders: dict[tuple[str, str], set[str]] = {}
    for name in library.source_files():
        folders.setdefault((os.path.dirname(name), Path(name).suffix), set()).add(name)
    words = []
    for (folder, suffix), names in folders.items():
        whole = {os.path.join(folder, path.name) for path in (library.root / folder).glob(f"*{suffix}")} == names
        words += [f"{_words([folder or '.'])}/*{_words([suffix])}"] if whole else [_words([n]) for n in sorted(names)]
    return " \\\n\t".join(words)


def _flags(flags: Iterable[str], last: Library) -> str:
    """Folders in the `last` library follow its variable, so that `make` can be given another copy, headers and all."""
    words = []
    for flag in flags:
        inside = folder_inside(flag, last.root)
        words.append(f'{inside[0]}"$$used"/{_words([inside[1]])}' if inside else _words([flag]))
    return " ".join(words)


def _includes(folders: Iterable[str]) -> list[str]:
    return [f"-I{folder}" for folder in dict.fromkeys(folders)]


def _part(library: Library, excerpt: Library, build: Build, last: Library) -> dict[str, str]:
    # Another compiler's warnings are no reason to stop.
    flags = [flag for flag in build.compiler.own_flags(library.flags) if flag not in STRICT_WARNINGS]
    more = {name: own for name in library.source_files() if (own := library.flags_for(name))}

    def arms(by_file: Mapping[str, Sequence[str]], start: str) -> str:
        return "".join(f"{_words([name])}) set -- {start}{_flags(own, last)};; " for name, own in by_file.items())

    return {
        "variable": library_variable(library),
        "root": _for_make(str(library.root)),
        "sources": _sources(excerpt),
        "all_sources": _sources(library),
        "flags": _flags([*flags, *_includes(library.include)], last),
        "other_flags": arms(
            {name: build.compiler.own_flags(own) for name, own in build.flags_by_file(library).items()}, ""
        ),
        "more_flags": arms(more, '"$$@" '),
        "prebuilt": _words(str(library.root / name) for name in library.prebuilt_files()),
    }


def render_makefile(
    build: Build,
    platform: Platform,
    excerpts: Mapping[Library, Library],
    instructions: int,
    host_getters: Sequence[str],
) -> str:
    """`excerpts` start with the kernel's own library. `host_getters` are symbols of getters built as plain C."""
    library, last = next(iter(excerpts)), list(excerpts)[-1]
    shaping = header_flags(
        build.compiler.own_flags([*build.extra.others, *(f for part in excerpts for f in part.flags)])
    )
    theirs = build.extra.for_the_library_alone
    machine = machine_for(build.target, own_core=not platform.mainline)
    return render(
        "reproducer/Makefile.j2",
        parts=[_part(*pair, build, last) for pair in excerpts.items()],
        compiler=_program(build.compiler),
        linker=_program(build.linker),
        opt=f"-{build.opt}",
        machine_flags=_words(build.machine_flags),
        has_architecture=any(flag.startswith("-march=") for flag in build.flags),
        library_flags=" ".join("$(OPT)" if flag == LEVEL else _flags([flag], last) for flag in theirs),
        search_paths={name: _for_make(folders) for name, folders in search_paths().items()},
        finishes_lto=build.compiler.family == "clang" and any(flag.startswith("-flto") for flag in build.flags),
        defines=_words(flag for flag in build.flags if flag.startswith("-D")),
        program_flags=_flags([*shaping, *_includes([*library.include, *library.header_folders()])], last),
        runtime_flags=_words(runtime_flags(platform)),
        link_flags=_words(flag for flag in (*build.link_flags, *LINK_FLAGS) if not flag.startswith("-Wl,-Map")),
        host_getters={symbol.removeprefix(HOST_PREFIX): symbol for symbol in host_getters},
        plain_flags=_flags(plain_build(build).flags, last) if host_getters else "",
        stack_bytes=platform.stack_bytes,
        stack_bytes_at_o0=platform.stack_bytes if build.opt == "O0" else max(platform.stack_bytes, STACK_BYTES_AT_O0),
        qemu=QEMU,
        qemu_options=_words(["-machine", machine.name, *machine.options]),
        icount_shift=_ICOUNT_SHIFT,
        seconds=60 + instructions // 1_000_000,
    )
