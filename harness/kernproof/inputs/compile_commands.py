"""How a compile_commands.json compiles CMSIS-NN."""

import itertools
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kernproof.build.libraries.cmsis_nn import HEADER
from kernproof.build.libraries.source_text import code_of, definitions, includes
from kernproof.build.library_flags import include_folders
from kernproof.errors import KernproofError
from kernproof.spec.flags import portable_flags, words_of

_SOURCE = re.compile(r"(.*)/(Source/\w+Functions/[^/]+\.c)")
_LAUNCHERS = ("env", "ccache", "sccache", "buildcache", "distcc", "icecc")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# These variables do what a flag does, for each folder that they list.
_AS_FLAGS = {"CPATH": "-I", "C_INCLUDE_PATH": "-isystem"}
_CHANGES_THE_COMPILER = ("COMPILER_PATH", "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS", "CPLUS_INCLUDE_PATH")
# These say what to write, to warn of or to link, and change no code.
_IGNORED = re.compile(
    r"-[cw]$|-[MoLlT]|-g(?!cc)|-W(?![ap],)|-Wp,-M|-Wa,-a[a-z]*(=|$)|-pedantic|-xc$|-+save-temps"
    r"|-f(diagnostics|color-diag|\w+-prefix-map|stack-usage|callgraph-info|dump-)"
)
_IGNORED_WITH_A_VALUE = ("-o", "-MF", "-MT", "-MQ", "-MJ", "-u", "-z")
_ONE_WAY = "Generate one for a single core and configuration."


class _Command(msgspec.Struct, frozen=True):
    directory: str
    file: str
    command: str = ""
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class CompileCommands:
    path: Path
    root: Path
    compiler: str
    # The flags of each source: by its path from `root`, or by its whole path if it lies outside Source/.
    sources: Mapping[str, tuple[str, ...]]
    # The commands for all other files, by their real paths.
    rest: Mapping[str, Sequence[_Command]]

    @property
    def flags(self) -> tuple[str, ...]:
        """Those that most of the sources get."""
        counts = Counter(self.sources.values())
        return min(counts, key=lambda flags: (-counts[flags], len(flags)))

    def flags_of(self, files: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """For those of these real paths that the build compiles besides CMSIS-NN."""
        return {file: _one_way(self.path, file, self.rest[file])[1] for file in files if file in self.rest}


def _read(path: Path) -> list[_Command]:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig", "replace"), type=list[_Command])
    except OSError as error:
        advice = "CMake writes it if it is given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
        raise KernproofError(f"{path} cannot be read: {error.strerror}. {advice}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        cause = "its values are nested too deeply" if isinstance(error, RecursionError) else error
        raise KernproofError(f"{path} is not a list of compile commands: {cause}. Generate it again.") from None


def _after_launchers(line: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The compiler with its arguments, and the variables that are set for it."""
    rest, variables = list(line), {}
    while rest:
        if assigned := _ASSIGNMENT.fullmatch(rest[0]):
            variables[assigned[1]] = assigned[2]
        elif rest[1:3] == ["-E", "env"]:
            del rest[:2]
        elif rest[0] in ("-u", "--unset"):
            del rest[0]
        elif not (Path(rest[0]).name in _LAUNCHERS or rest[0].startswith(("-i", "--", "-u"))):
            break
        del rest[:1]
    return rest, variables


def _require_variables(path: Path, compiler: str, variables: Mapping[str, str]) -> None:
    """A script may read any variable."""
    program = shutil.which(compiler)
    is_script = bool(variables) and program is not None and Path(program).read_bytes().startswith(b"#!")
    for name, value in variables.items():
        may_be_read = is_script and name not in (*_AS_FLAGS, "PATH") and not name.startswith("CCACHE_")
        if (name in _CHANGES_THE_COMPILER or may_be_read) and os.environ.get(name) != value:
            raise KernproofError(f"{path} runs {compiler} with {name}={value}. Export that, and run kernproof again.")


def _compiler_and_flags(path: Path, file: str, command: _Command) -> tuple[str, tuple[str, ...]]:
    folder = path.parent / command.directory
    line, variables = _after_launchers(command.arguments or words_of(command.command))
    if not line or "\0" in "".join(line):
        raise KernproofError(f"{path} has no command for {file} that could be run. Generate it again.")
    compiler = os.path.abspath(folder / line[0]) if "/" in line[0] else line[0]
    compiler = shutil.which(compiler, path=variables["PATH"]) or compiler if "PATH" in variables else compiler
    _require_variables(path, compiler, variables)
    for name, option in _AS_FLAGS.items():
        line += [option + (item or ".") for item in variables[name].split(":")] if variables.get(name) else []
    flags, rest = [], iter(portable_flags(line[1:], folder))
    for flag in rest:
        if flag in _IGNORED_WITH_A_VALUE:
            next(rest, None)
        elif not flag.startswith("-") and Path(flag).name != Path(command.file).name:
            raise KernproofError(
                f"{path} has '{flag}' in its command for {file}, and that is neither a flag nor the file. "
                "Give the compiler and its flags with --cc and --library-cflags instead."
            )
        elif flag.startswith("-") and flag != "--" and not _IGNORED.match(flag):
            flags.append(flag)
    return compiler, tuple(flags)


def _one_way(path: Path, file: str, commands: Sequence[_Command]) -> tuple[str, tuple[str, ...]]:
    ways = {_compiler_and_flags(path, file, command) for command in commands}
    if len(ways) > 1:
        raise KernproofError(f"{path} builds {file} in more than one way. {_ONE_WAY}")
    return ways.pop()


def _root_of(file: str) -> str | None:
    """CMSIS-DSP has folders of the same form, and so may a user's patches."""
    return found[1] if (found := _SOURCE.fullmatch(file)) and Path(found[1], HEADER).is_file() else None


def _sources_included(file: str, code: str) -> list[str]:
    """As in a unity build."""
    return [os.path.abspath(Path(file).parent / name) for name in includes(code) if name.endswith(".c")]


def _parts_elsewhere(root: Path, others: Mapping[str, str]) -> list[str]:
    """Of the `others`, which are given with their code, those that hold functions of the library, and their helpers."""
    headers = " ".join(map(code_of, root.glob("Include/**/[!.]*.h")))
    # No other file can replace a header's inline functions.
    declared = set(re.findall(r"\b(arm_\w+)\s*\([^;{}]*;", headers)) - definitions(headers)
    names = {path.name for path in root.glob("Source/*Functions/*.c")}
    parts = [
        file
        for file, code in others.items()
        if (Path(file).name in names and not _is_cmsis_dsp(file))
        or any(Path(name).name in names for name in _sources_included(file, code))
        or (not declared.isdisjoint(re.findall(r"arm_\w+", code)) and not declared.isdisjoint(definitions(code)))
    ]
    for part in parts:
        wanted = set(re.findall(r"(\w+)\s*[(\[]", others[part])) - definitions(others[part])
        neighbours = (file for file in others if Path(file).parent == Path(part).parent and file not in parts)
        parts += [file for file in neighbours if wanted & definitions(others[file]) - {"main"}]
    return parts


def _is_cmsis_dsp(file: str) -> bool:
    return bool((found := _SOURCE.fullmatch(file)) and Path(found[1], "Include/arm_math.h").is_file())


def _code(file: str) -> str:
    """Empty for a file that the build has yet to generate."""
    return code_of(Path(file)) if os.path.isfile(file) else ""


def _roots_by_headers(path: Path, commands: Mapping[str, Sequence[_Command]], code: Mapping[str, str]) -> set[str]:
    """For a build that compiles no file of the library where it lies."""
    included = {root for file in code for root in map(_root_of, _sources_included(file, code[file])) if root}
    defining = (file for file in code if any(name.startswith("arm_") for name in definitions(code[file])))
    flags = (flag for file in defining for flag in _one_way(path, file, commands[file])[1])
    return included or {str(item.parent) for item in include_folders(flags) if (item.parent / HEADER).is_file()}


def read_compile_commands(path: Path) -> CompileCommands:
    """`path` may also be the folder that holds the file."""
    path = path / "compile_commands.json" if path.is_dir() else path
    commands: dict[str, list[_Command]] = {}
    for command in _read(path):
        commands.setdefault(os.path.abspath(path.parent / command.directory / command.file), []).append(command)
    inside = {file: home for file in commands if (home := _root_of(file))}
    others = {file: _code(file) for file in commands if file not in inside}
    roots = set(inside.values()) or _roots_by_headers(path, commands, others)
    if len(roots) > 1:
        raise KernproofError(f"{path} builds several copies of CMSIS-NN: {', '.join(sorted(roots))}. {_ONE_WAY}")
    files = [*inside, *(file for root in roots for file in _parts_elsewhere(Path(root), others))]
    # With the library gone, only the paths say which files were its own.
    for file in files or (file for file in others if _SOURCE.fullmatch(file) and "nn" in file.lower()):
        if not os.path.isfile(file):
            raise KernproofError(f"{path} compiles {file}, which does not exist. Generate it again, on this machine.")
    if not files:
        advice = "Enable the library in that build, or test a prebuilt one with --archive."
        raise KernproofError(f"{path} compiles no file of CMSIS-NN (Source/*Functions/*.c). {advice}")
    root = Path(roots.pop())
    ways = {file: _one_way(path, file, commands[file]) for file in sorted(files)}
    # A file in C++ or in assembly may go to another driver of the same toolchain.
    drivers = sorted({ways[file][0] for file in ways if file.endswith(".c")} or {ways[files[0]][0]})
    if len(drivers) > 1:
        raise KernproofError(f"{path} builds CMSIS-NN in more than one way: with {' and '.join(drivers)}. {_ONE_WAY}")
    sources = {str(Path(file).relative_to(root)) if file in inside else file: ways[file][1] for file in ways}
    return CompileCommands(path, root, drivers[0], sources, {os.path.realpath(file): commands[file] for file in others})


class Compilation:
    """One entry of the file at `path`."""

    def __init__(self, path: Path, command: _Command) -> None:
        self._path, self._command, folder = path, command, path.parent / command.directory
        self.source = Path(os.path.abspath(folder / command.file))
        words = itertools.pairwise(command.arguments or words_of(command.command))
        self.object = folder / next((after for word, after in words if word == "-o"), f"{self.source.stem}.o")

    def compiler_and_flags(self) -> tuple[str, tuple[str, ...]]:
        return _compiler_and_flags(self._path, str(self.source), self._command)


def read_compilations(path: Path) -> list[Compilation]:
    return [Compilation(path, command) for command in _read(path)]
