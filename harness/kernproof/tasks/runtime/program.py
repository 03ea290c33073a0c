"""Generates the C++ file for one model, and finds what to link with it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kernproof.build.compiler import STRICT_WARNINGS, Build
from kernproof.build.elf import contents_of
from kernproof.build.objects import compile_library
from kernproof.build.prebuilt import check_objects_fit
from kernproof.build.program.image import Image
from kernproof.build.reach import CallGraph
from kernproof.errors import KernproofError
from kernproof.inputs.models.graph import Model
from kernproof.reports.words import counted, listed
from kernproof.spec.library import Library
from kernproof.storage import FIRMWARE, cached, digest
from kernproof.tasks.runtime.users_build import RESOLVER_HEADER, UsersBuild
from kernproof.templating import render

_OUR_CODE = FIRMWARE / "model"
_ADD_METHOD = re.compile(
    r"TfLiteStatus\s+(Add\w+)\([^{};]*\{[^{}]*?(?:AddBuiltin\(\s*BuiltinOperator_(\w+)|AddCustom\(\s*\"(\w+)\")"
)
_UNDEFINED = re.compile(r"undefined (?:reference to `(.+)'|symbol: (.+))")
# An input section in a linker's map: its name, its address, its size and its object.
_PLACED = re.compile(r"^ (?:\.text|\.rodata|\.data|\.ARM\.ex)\S*\s+0x\w+\s+0x(\w+) (\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class _Operator:
    method: str
    # What FindOp is given.
    code: str


def _offered(build: UsersBuild) -> dict[str, _Operator]:
    """The operators that this release of the runtime has, by the names that layers have."""
    header = build.header(RESOLVER_HEADER)
    assert header
    return {
        built_in or f"CUSTOM {custom}": _Operator(
            method, f"tflite::BuiltinOperator_{built_in}" if built_in else f'"{custom}"'
        )
        for method, built_in, custom in _ADD_METHOD.findall(header.read_text(errors="replace"))
    }


def _closure(objects: Sequence[Path], pool: Sequence[Path], wrapped: Sequence[str]) -> list[Path]:
    """Those of the `pool` that a linker would take from it, if it were an archive."""
    definers = {name: path for path in reversed(pool) for name in contents_of(path).exports}
    taken: list[Path] = []
    while True:
        graph = CallGraph([*objects, *taken])
        missing = {name.removeprefix("__real_") for name in graph.undefined}.union(wrapped) - graph.definers.keys()
        if not (more := sorted({definers[name] for name in missing if name in definers})):
            return taken
        taken += more


class Program:
    """What runs one model in the user's runtime, on any build that can link it."""

    def __init__(self, runtime: UsersBuild, model: Model) -> None:
        self._runtime = runtime
        offered = _offered(runtime)
        # The layers whose operators this runtime lacks.
        self.unknown = [layer for layer in model.layers if layer.operator not in offered]
        if custom := next((layer for layer in self.unknown if layer.operator.startswith("CUSTOM")), None):
            raise KernproofError(
                f"Layer {custom.index} is {custom.operator}, which only your application can register, so the model "
                "cannot be run as a whole. Leave out --runtime."
            )
        names = list(dict.fromkeys(layer.operator for layer in model.layers if layer.operator in offered))
        handles = (layer for layer in model.layers if layer.operator == "VAR_HANDLE")
        self._source = render(
            "interpreter.cc.j2",
            operators=[offered[name] for name in names],
            layers=[names.index(layer.operator) if layer.operator in names else 0 for layer in model.layers],
            main_layer_count=sum(not layer.subgraph for layer in model.layers),
            variable_count=len({(item.options.get("Container"), item.options.get("SharedName")) for item in handles}),
        )

    def _interpreter(self, build: Build) -> Path:
        def write(folder: Path) -> None:
            folder.mkdir()
            (folder / "interpreter.cc").write_text(self._source)

        folder = cached("programs", digest(self._source), write)
        code = Library("the model's set-up", folder, sources=("*.cc",), headers=(), include=(str(_OUR_CODE),))
        try:
            flags = (*build.machine_flags, "-Os", "-std=c++17", *self._runtime.flags)
            return compile_library(build.compiler, flags, code)[0]
        except KernproofError as error:
            problem = "\n".join(line for line in str(error).splitlines() if "error" in line.partition(": ")[2])
            raise KernproofError(
                f"The headers of {self._runtime.path} do not compile:\n{problem}\nThey need every -I and -D flag that "
                "the runtime was built with, and the C++ headers of the compiler (--cc)."
            ) from None

    def library(
        self, build: Build, more: Sequence[Path], wrapped: Sequence[str], cmsis_nn: Callable[[], Sequence[Path]]
    ) -> tuple[Library, list[Path]]:
        """Also gives the objects that an application would link. `cmsis_nn` serves a runtime that holds none."""
        check_objects_fit(build, self._core_objects())
        self._runtime.require_same_path(build)
        ours = Library("the model's firmware", _OUR_CODE, sources=("*.c", "*.S"), headers=())
        test_code = compile_library(build.compiler, (*build.machine_flags, "-O2", *STRICT_WARNINGS), ours)
        theirs = [self._interpreter(build), *more]
        theirs += _closure([*test_code, *theirs], list(self._runtime.objects), wrapped)
        # Where the runtime's definition is weak, nothing is missing, and the application's still wins.
        theirs += [path for path in self._runtime.replacing(theirs) if path not in theirs]
        theirs += _closure([*test_code, *theirs], list(self._runtime.objects), wrapped)
        taken = [path for path in theirs if path in self._runtime.objects]
        self._runtime.require_unambiguous(taken)
        check_objects_fit(build, {path: self._runtime.objects[path] for path in taken})
        calls_library = any(name.startswith(("arm_", "__real_arm_")) for name in CallGraph(theirs).undefined)
        if calls_library and not self._runtime.holds_library:
            theirs += _closure([*test_code, *theirs], cmsis_nn(), wrapped)
        sources = tuple(map(str, [*test_code, *theirs]))
        return Library("the runtime", _OUR_CODE, sources=sources, headers=("kp_model.h",)), theirs

    def _core_objects(self) -> dict[Path, str]:
        """One is enough to refuse another core before anything is compiled."""
        return dict([next(iter(self._runtime.objects.items()))])

    def explained(self, error: KernproofError) -> KernproofError:
        """A linker's complaint, in terms of the user's build."""
        if not (names := dict.fromkeys(one or other for one, other in _UNDEFINED.findall(str(error)))):
            return error
        unbuilt = self._runtime.unbuilt
        advice = (
            f"{counted(len(unbuilt), 'object')} of it have not been built, such as {unbuilt[0]}. Build the project."
            if unbuilt
            else "Build it with the sources that define them, and check that the headers are those it was built from."
        )
        return KernproofError(f"{self._runtime.path} lacks what this model needs: {listed(names, 6)}. {advice}")


def flash_bytes(image: Image, objects: Sequence[Path]) -> int:
    """What these objects take in the program, with the routines of the C library and of the compiler."""
    names = {digest(path.read_bytes()) for path in objects}
    placed = image.elf.with_suffix(".map").read_text(errors="replace").partition("Linker script and memory map")[2]
    sections = _PLACED.findall(placed)
    return sum(int(size, 16) for size, origin in sections if origin.endswith(")") or Path(origin).stem in names)
