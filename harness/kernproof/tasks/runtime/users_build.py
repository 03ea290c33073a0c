"""The runtime as its user has built it: its objects, its flags, and the settings that follow from them."""

import functools
import itertools
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kernproof.build.attributes import attributes_of_flags
from kernproof.build.compiler import Build, Compiler, find_compiler, linker_for
from kernproof.build.elf import contents_of
from kernproof.build.prebuilt import members, most_demanding
from kernproof.build.reach import CallGraph
from kernproof.build.tools import GCC
from kernproof.engine.settings import Settings
from kernproof.errors import KernproofError
from kernproof.inputs.compile_commands import Compilation, read_compilations
from kernproof.spec.flags import header_flags, portable_flags, words_of

RESOLVER_HEADER = "tensorflow/lite/micro/micro_mutable_op_resolver.h"
_LIBRARY_HEADER = "Include/arm_nnfunctions.h"
_INTERPRETER_SOURCE = re.compile(r"/tensorflow/lite/micro/micro_interpreter\.c\w+$")
_LIBRARY_SOURCE = re.compile(r"/Source/\w+Functions/arm_[^/]+\.c$")
_RUNTIME_SOURCE = re.compile(rf"/tensorflow/(lite|compiler)/|/signal/(src|micro)/|{_LIBRARY_SOURCE.pattern}")
_INTERPRETER = re.compile(r"_ZN6tflite16MicroInterpreter6InvokeEv")
_OWN_SYMBOL = re.compile(r"_ZNK?6tflite|arm_")
_KERNEL = re.compile(r"arm_\w+_s(8|16)$")
_KERNEL_DEFINITION = re.compile(r"(TFLMRegistration\s+Register_|arm_cmsis_nn_status\s+arm_)\w+\s*\([^;{}]*\{")
_BUILD_FIRST = "Build the project first: its objects are linked."
_LIBRARY_MACRO = re.compile(r"-D((CMSIS_NN_USE|ARM_NN_ENABLE|ARM_MATH)_.*)")
_FOR_CXX = re.compile(r"-std=(c|gnu)\+\+|-nostdinc|-stdlib=|--sysroot=")
# The macros that change what the runtime's headers declare. Each has a symbol that tells how the objects were built,
# and whether the macro adds that symbol or takes it away.
_TELLTALES = {
    "TF_LITE_STATIC_MEMORY": (re.compile("TfLiteIntArrayCreate$"), False),
    "TF_LITE_STRIP_ERROR_STRINGS": (re.compile(r"_Z\w*11MicroPrintf"), False),
    "USE_TFLM_COMPRESSION": (re.compile(r"\w*24GetTensorCompressionData"), True),
}


@dataclass(frozen=True)
class UsersBuild:
    path: Path
    # Each as an entry of the cache, with the name that the user knows it by.
    objects: Mapping[Path, str]
    # For C++ that includes its headers.
    flags: tuple[str, ...]
    # The settings of the run, with the runtime's own CMSIS-NN as the library under test.
    settings: Settings
    # The objects that its commands name, and that are not there.
    unbuilt: Sequence[Path] = ()
    # The objects of the application that take the place of some of the runtime's code.
    replacements: Sequence[Path] = ()

    def header(self, name: str) -> Path | None:
        return _find(self.flags, name)

    @property
    def holds_library(self) -> bool:
        return self.defines(_KERNEL)

    def defines(self, symbol: re.Pattern[str]) -> bool:
        return any(symbol.match(name) for path in self.objects for name in contents_of(path).exports)

    def replacing(self, objects: Sequence[Path]) -> list[Path]:
        defined = {name for path in objects for name in contents_of(path).exports}
        return [path for path in self.replacements if _own_symbols(path) & defined]

    def require_same_path(self, build: Build) -> None:
        """With compile commands, our own calls use the library's sources, which another core compiles differently."""
        kernels = {path: name for path, name in self.objects.items() if any(map(_KERNEL.match, _own_symbols(path)))}
        theirs = most_demanding(kernels) if self.path.suffix != ".a" else None
        if theirs and theirs.path != attributes_of_flags(build.compiler, build.flags, build.key).path:
            raise KernproofError(
                f"{self.path} builds CMSIS-NN for {theirs}, and on {build.target.name} the library runs other code. "
                "Build the runtime for that core, or give --runtime its .a file."
            )

    def require_unambiguous(self, taken: Sequence[Path]) -> None:
        """An archive's order says which of two definitions a linker takes. Compile commands do not."""
        if self.path.suffix == ".a":
            return
        for path, other in itertools.product(taken, self.objects):
            is_rival = other != path and (other in self.replacements) == (path in self.replacements)
            if is_rival and _own_symbols(path) & _own_symbols(other):
                raise KernproofError(
                    f"{self.objects[path]} and {self.objects[other]} define the same code, and {self.path} does not "
                    "say which your firmware links. Take one out of the build, or give --runtime its .a file."
                )


@functools.cache
def _own_symbols(path: Path) -> frozenset[str]:
    """Those of the runtime and of the library that the object defines, but for inline functions and templates."""
    contents = contents_of(path)
    return frozenset(filter(_OWN_SYMBOL.match, contents.exports)).difference(contents.weak)


def _file_named(name: str | Path) -> Path:
    """A build's folder stands for its commands."""
    return Path(name, "compile_commands.json") if Path(name).is_dir() else Path(name)


def _find(flags: Sequence[str], name: str) -> Path | None:
    folders = (found[2] for flag in flags if (found := re.match("-(I|isystem|iquote|idirafter)(.+)", flag)))
    return next(filter(Path.is_file, (Path(folder, name) for folder in folders)), None)


def _cxx_flags(flags: Sequence[str]) -> tuple[str, ...]:
    return *header_flags(flags), *filter(_FOR_CXX.match, flags)


def _linker(settings: Settings) -> Compiler:
    return linker_for(find_compiler((*settings.compilers, GCC)[0]))


def _from_archive(path: Path, settings: Settings) -> UsersBuild:
    objects = dict.fromkeys(members(_linker(settings), path), str(path))
    flags = _cxx_flags(portable_flags(words_of(settings.runtime_cflags or ""), Path()))
    return UsersBuild(path, objects, flags, settings)


def _interpreter_among(compilations: Sequence[Compilation], path: Path) -> Compilation:
    found = [item for item in compilations if _INTERPRETER_SOURCE.search(str(item.source))]
    if not found:
        advice = "If that build links a prebuilt one, give --runtime that .a file."
        raise KernproofError(f"{path} does not compile TensorFlow Lite Micro (micro_interpreter.cc). {advice}")
    if len({item.compiler_and_flags() for item in found}) > 1:
        advice = "Generate one for a single core and configuration."
        raise KernproofError(f"{path} builds TensorFlow Lite Micro in more than one way. {advice}")
    if not found[0].object.is_file():
        raise KernproofError(f"{found[0].object} does not exist. {_BUILD_FIRST}")
    return found[0]


def _require_built(inside: Sequence[Compilation], others: Sequence[Compilation]) -> None:
    """Any other object that is not there may belong to a target that was not asked for."""
    library = [item for item in inside if _LIBRARY_SOURCE.search(str(item.source))]
    missing = [] if any(item.object.is_file() for item in library) else library
    unbuilt = (item for item in others if not item.object.is_file() and item.source.is_file())
    missing += [item for item in unbuilt if _KERNEL_DEFINITION.search(item.source.read_text("latin-1"))]
    if missing:
        raise KernproofError(f"{missing[0].object} does not exist. {_BUILD_FIRST}")


def _require_current(built: Iterable[Compilation]) -> None:
    for item in built:
        if item.source.is_file() and item.source.stat().st_mtime > item.object.stat().st_mtime:
            raise KernproofError(f"{item.source} has changed since it was compiled. Build the project again.")


def _may_hold_own_code(item: Compilation) -> bool:
    """Reading an object's symbols is slow, and an application has hundreds."""
    return item.object.is_file() and bool(_OWN_SYMBOL.search(item.object.read_text("latin-1")))


def _from_commands(path: Path, settings: Settings) -> UsersBuild:
    if settings.runtime_cflags:
        raise KernproofError(f"{path} has the runtime's flags already. Leave out --runtime-cflags.")
    compilations = read_compilations(path)
    inside = [item for item in compilations if _RUNTIME_SOURCE.search(str(item.source))]
    others = [item for item in compilations if item not in inside]
    compiler, flags = _interpreter_among(inside, path).compiler_and_flags()
    _require_built(inside, others)
    # The driver for C compiles C++ too, and serves for the rest of the program.
    driver = re.sub(r"(?<=clang)\+\+|(?<=-)[gc]\+\+", lambda found: "gcc" * (found[0] != "++"), compiler)
    settings = replace(settings, compilers=settings.compilers or (driver,))
    linker = _linker(settings)

    def stored(items: Iterable[Compilation]) -> dict[Path, Compilation]:
        return {entry: item for item in items if item.object.is_file() for entry in members(linker, item.object)}

    # An application may have its own copy of a kernel, in place of the runtime's or beside it.
    outside = {entry: item for entry, item in stored(filter(_may_hold_own_code, others)).items() if _own_symbols(entry)}
    built = stored(inside)
    _require_current([*built.values(), *outside.values()])
    defined = {name for entry in built for name in contents_of(entry).exports}
    replacements = [entry for entry in outside if _own_symbols(entry) & defined]
    for entry in replacements:
        print(
            f"{outside[entry].source} replaces some of the runtime's code, and comes first in the link.",
            file=sys.stderr,
        )
    objects = {entry: str(item.object) for entry, item in (outside | built).items()}
    unbuilt = [item.object for item in inside if not item.object.is_file()]
    return UsersBuild(path, objects, _cxx_flags(flags), settings, unbuilt, replacements)


def _check_macros(build: UsersBuild) -> None:
    """With other macros, our code and the runtime would disagree about its structures."""
    given = {}
    for flag in build.flags:
        if flag.startswith(("-D", "-U")):
            given[flag[2:].partition("=")[0]] = flag.startswith("-D")
    # Such a header may define a macro, and compile commands cannot be told so.
    has_forced_header = any(flag.startswith(("-include", "-imacros")) for flag in build.flags)
    for macro, (symbol, adds) in _TELLTALES.items():
        has_it = build.defines(symbol) == adds
        if has_it == given.get(macro, False):
            continue
        how = f"{'with' if has_it else 'without'} {macro}"
        if build.path.suffix == ".a":
            advice = f"Add -D{macro} to" if has_it else f"Take -D{macro} out of"
            raise KernproofError(
                f"{build.path} was built {how}, which changes the runtime's interface. {advice} --runtime-cflags."
            )
        if macro in given or not has_forced_header:
            raise KernproofError(
                f"The objects of {build.path} were built {how}, unlike what it says. Build the project again."
            )


def _library_root(build: UsersBuild) -> str | None:
    header = build.header(_LIBRARY_HEADER) or build.header(Path(_LIBRARY_HEADER).name)
    return str(header.parents[1]) if header else None


def _settings_for(build: UsersBuild, is_archive: bool) -> Settings:
    """The layers are checked on the very CMSIS-NN that the runtime holds, so that a fault can be laid at one door."""
    settings, root = build.settings, _library_root(build)
    if build.holds_library:
        named = [(settings.archive, build.path), (settings.compile_commands, build.path)]
        # For an archive, --cmsis-nn gives the headers.
        named += [] if is_archive else [(settings.cmsis_nn, Path(root or build.path))]
        if any(given and _file_named(given).resolve() != _file_named(own).resolve() for given, own in named):
            raise KernproofError(
                f"{build.path} has its own CMSIS-NN. Leave out --cmsis-nn, --archive and --compile-commands."
            )
        if not is_archive:
            settings = replace(settings, compile_commands=str(build.path))
            # For another core, the commands lose their ABI along with their -mcpu.
            attributes = most_demanding(dict(build.objects))
            if attributes and set(settings.targets) - {attributes.target}:
                settings = replace(settings, library_cflags=(" ".join(attributes.abi_flags),))
            return settings
        if not (settings.cmsis_nn or root):
            raise KernproofError(
                f"{build.path} holds a CMSIS-NN whose headers were not found. Add its folder to --runtime-cflags, "
                "as in -Ipath/to/cmsis_nn."
            )
        macros = [found[1] for found in map(_LIBRARY_MACRO.match, build.flags) if found]
        defines = (*settings.defines, *macros)
        return replace(settings, archive=str(build.path), cmsis_nn=settings.cmsis_nn or root, defines=defines)
    if settings.compile_commands:
        return settings
    settings = settings if settings.names_snapshot else replace(settings, cmsis_nn=settings.cmsis_nn or root)
    is_named = replace(settings, runtime=None).names_library
    if not is_named and any(map(_KERNEL.match, CallGraph(list(build.objects)).undefined)):
        raise KernproofError(f"{build.path} calls CMSIS-NN and does not hold it. Name yours with --cmsis-nn.")
    if settings.archive or not (attributes := most_demanding(dict(build.objects))):
        return settings
    return replace(
        settings,
        targets=settings.targets or (() if settings.hardware_map else (attributes.target,)),
        library_cflags=tuple(" ".join([*attributes.abi_flags, own]).strip() for own in settings.library_cflags or [""]),
    )


def open_users_build(settings: Settings) -> UsersBuild | None:
    """What --runtime names, if it is given."""
    if not settings.runtime:
        if settings.runtime_cflags:
            raise KernproofError("--runtime-cflags describes a runtime. Give that too, with --runtime.")
        return None
    if settings.opts or settings.library_cflags or settings.sanitize or len(set(settings.compilers)) > 1:
        raise KernproofError(
            "A --runtime is compiled already, so --opt, --library-cflags, --sanitize and a second --cc cannot apply. "
            "Leave them out."
        )
    path = _file_named(settings.runtime)
    if path.suffix != ".a" and path.suffix.lower() != ".json":
        raise KernproofError(
            f"--runtime takes a .a file, a compile_commands.json or its folder, and {path} is none of those."
        )
    build = (_from_archive if path.suffix == ".a" else _from_commands)(path, settings)
    if not build.defines(_INTERPRETER):
        raise KernproofError(f"{path} does not hold TensorFlow Lite Micro: it has no MicroInterpreter. Check the path.")
    if not build.header(RESOLVER_HEADER):
        raise KernproofError(
            f"The headers of {path} were not found. Give --runtime-cflags the -I and -D flags that it was built with, "
            f"so that they find {RESOLVER_HEADER}."
        )
    _check_macros(build)
    return replace(build, settings=_settings_for(build, path.suffix == ".a"))
