"""Everything that one build makes of the libraries: their APIs, bindings, objects and images."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kernproof.build.compiler import IEEE_HALF, Build
from kernproof.build.getter_flaws import Flaw, getter_flaws
from kernproof.build.host_getters import HostGetters, build_host_getters, counterparts, plain_objects
from kernproof.build.libraries.cmsis_nn import PATH_MACROS, header_revision
from kernproof.build.libraries.patches import require_one_definition
from kernproof.build.libraries.prebuilt_cmsis_nn import require_same_path
from kernproof.build.libraries.source_text import code_of, definitions
from kernproof.build.library_flags import macro_of
from kernproof.build.objects import compile_each, compile_library, machine_code, require_objects
from kernproof.build.obstacles import Obstacle, find_obstacle, prebuilt_obstacle, provided
from kernproof.build.prebuilt import check_objects_fit, prebuilt_objects
from kernproof.build.program.binding import Binding, bind
from kernproof.build.program.header import parse_headers, preprocess_headers, require_macro
from kernproof.build.program.image import Image, link_image
from kernproof.build.program.platform import Platform
from kernproof.build.reach import CallGraph, Reach
from kernproof.build.sanitize import is_sanitized
from kernproof.build.workarounds import Workarounds
from kernproof.errors import KernproofError, UnsupportedError
from kernproof.spec.api import Api
from kernproof.spec.generate import sweep_case
from kernproof.spec.library import CMSIS_NN, OWN_KERNELS, Library
from kernproof.spec.operator import Kernel
from kernproof.storage import digest

# How many drawn cases are tried, at least, to find one that the release supports.
_SAMPLES = 20


@functools.cache
def _binding(kernel: Kernel, api: Api) -> Binding:
    """Builds that see the same header share a binding, and with it each case's encoded row."""
    reasons: Counter[str] = Counter()
    for index in range(max(kernel.operator.sweep, _SAMPLES)):
        try:
            return bind(kernel, api, sweep_case(kernel, 0, index).prepare(api))
        except UnsupportedError as error:
            reasons[str(error)] += 1
    advice = " Check its `only` and `needs`." * isinstance(kernel.library, Library)
    raise KernproofError(f"{kernel.name} can take none of the built-in cases: {reasons.most_common(1)[0][0]}.{advice}")


class Builder:
    def __init__(
        self,
        build: Build,
        library_of: Callable[[Kernel], Library],
        workarounds: Workarounds | None = None,
        unedited: "Builder | None" = None,
    ) -> None:
        """The `build` must link with the flags of the `workarounds`. `unedited` builds the baseline."""
        self.workarounds, self.unedited = workarounds, unedited
        self.build = build
        self._library_of = library_of
        # CMSIS-NN without the sources that do not compile, and the compiler's message for each of those.
        self._compilable: dict[Library, Library] = {}
        self._failures: dict[str, str] = {}
        self._obstacles: dict[Kernel, Obstacle | None] = {}
        self._texts: dict[Library, dict[str, str]] = {}
        # The headers with their comments.
        self._written: dict[Library, tuple[bytes, ...]] = {}
        self._apis: dict[Library, Api] = {}
        self._kernel_apis: dict[Kernel, Api] = {}
        self._objects: dict[Library, list[Path]] = {}
        self._compiled: dict[Library, list[Path]] = {}
        # The file that each prebuilt object came from.
        self._origins: dict[Path, str] = {}
        self._outcomes: dict[Library, dict[str, Path | KernproofError]] = {}
        self._graphs: dict[Library, CallGraph] = {}
        self._host_graphs: dict[Library, CallGraph] = {}
        self._images: dict[tuple[tuple[Kernel, ...], Platform], Image] = {}

    def _headers(self, library: Library) -> dict[str, str]:
        if library not in self._texts:
            self._texts[library] = preprocess_headers(self.build, self._with_our_flags(library))
        return self._texts[library]

    def as_included(self, library: Library) -> Library:
        """Without the headers that come in through its others."""
        return replace(library, headers=tuple(self._headers(library)))

    def _with_our_flags(self, library: Library) -> Library:
        """A library's own flags come last, so those that the run overrides must go."""
        extra = self.build.extra
        if library.name == OWN_KERNELS and extra.for_the_library_alone:
            # Without our -Werror, since the user's flags may bring warnings that we never saw.
            return replace(library, flags=())
        for flag in library.flags:
            if flag.startswith("-mcpu=") and flag[6:].partition("+")[0] != self.build.target.name.partition("+")[0]:
                raise KernproofError(
                    f"The flags of {library.name} have {flag}, so its code would not be built for "
                    f"{self.build.target.name}. Leave that out, and name the core with --target."
                )
        macros = {define.partition("=")[0] for define in self.build.defines}
        overridden = ("-O",) * extra.sets_level + ("-fno-sanitize=",) * is_sanitized(extra)
        overridden += (IEEE_HALF,) * any(flag.startswith("-mfp16-format=") for flag in extra.abi)
        flags = tuple(flag for flag in library.flags if not (flag.startswith(overridden) or macro_of(flag) in macros))
        return library if flags == library.flags else replace(library, flags=flags)

    def _compile(self, library: Library) -> dict[str, Path | KernproofError]:
        if library not in self._outcomes:
            build = self.build
            self._outcomes[library] = compile_each(build.compiler, build.flags, library, build.flags_by_file(library))
        return self._outcomes[library]

    def compilable(self, library: Library) -> Library:
        """A file of CMSIS-NN that does not compile is left out, which costs only the kernels that need it."""
        if library not in self._compilable:
            usable = self._with_our_flags(library)
            if isinstance(library.uses, Library):
                usable = replace(usable, uses=self.compilable(library.uses))
            elif library.name == CMSIS_NN and library.source_files():
                # A fault in the header would fail every file.
                self._headers(library)
                outcomes = self._compile(usable)
                compiled = {name: path for name, path in outcomes.items() if isinstance(path, Path)}
                if not compiled:
                    require_objects(outcomes)
                require_one_definition(usable, compiled)
                if failures := {name: str(error) for name, error in outcomes.items() if name not in compiled}:
                    self._failures |= {str(library.root / name): message for name, message in failures.items()}
                    usable = replace(usable, sources=tuple(compiled))
                    self._outcomes[usable] = dict(compiled)
            self._compilable[library] = usable
        return self._compilable[library]

    def library_of(self, kernel: Kernel) -> Library:
        return self.compilable(self._library_of(kernel))

    def library_api(self, library: Library) -> Api:
        if library not in self._apis:
            texts = list(self._headers(library).values())
            if library.name == CMSIS_NN and self.build.path in PATH_MACROS:
                require_macro(texts, PATH_MACROS[self.build.path], self.build)
            # The library's options may also come from a header, as with -include.
            options = [
                name for text in texts for name in re.findall(r"^#define (CMSIS_NN_USE_\w+)", text, re.MULTILINE)
            ]
            self._apis[library] = parse_headers(texts, (*self.build.defines, *options), header_revision(library))
        return self._apis[library]

    def api(self, kernel: Kernel) -> Api:
        if kernel not in self._kernel_apis:
            self._kernel_apis[kernel] = self.library_api(self._library_of(kernel))
        return self._kernel_apis[kernel]

    def _declares(self, kernel: Kernel) -> bool:
        api = self.api(kernel)
        paths = kernel.paths(api) if callable(kernel.paths) else kernel.paths
        if self._library_of(kernel).partial and kernel.symbol not in self._graph(self.library_of(kernel)).definers:
            # It is absent from the user's build, unless a file that does not compile has it.
            texts = (code_of(Path(source)) for source in self._failures)
            if not any(kernel.symbol in definitions(text) or f"/{kernel.symbol}.c" in text for text in texts):
                return False
        return self.build.path in paths and (kernel.symbol in api.functions or kernel.symbol in api.unreadable)

    def _find_obstacle(self, kernel: Kernel) -> Obstacle | None:
        parts = self._library_of(kernel).linked()
        if not any(part.name == CMSIS_NN or part.prebuilt_files() for part in parts):
            return None
        library, symbols = self.library_of(kernel), [kernel.symbol]
        # Otherwise whatever is missing is left to the linker, which knows of more ways to define it.
        may_lack = self._failures or (library.name == CMSIS_NN and (library.partial or kernel.is_float))
        if not (may_lack or any(part.prebuilt_files() for part in parts)):
            return None
        with suppress(KernproofError):
            symbols += [getter.name for getter in _binding(kernel, self.api(kernel)).getters]
        graph = self._graph(library)
        needed = graph.reach_of_all(symbols)
        if not (found := prebuilt_obstacle(self.build, kernel.symbol, needed, self._origins)) and may_lack:
            # A function of the user's own may live in its header.
            missing = set(needed.undefined).union(symbols if library.name == CMSIS_NN else ()) - graph.definers.keys()
            missing -= provided(self.build, graph.undefined) if missing else set()
            found = find_obstacle(self.build, needed, missing, self._failures)
            is_left_out = library.partial and not self._failures
            if found and not is_left_out and self.unedited and self.unedited.can_call(kernel):
                return replace(found, remedy=f"{found.remedy} It builds in the baseline, so see what changed.")
        return found

    def obstacle(self, kernel: Kernel) -> Obstacle | None:
        """Why a kernel that the library has cannot be built as the run asks."""
        if kernel not in self._obstacles:
            self._obstacles[kernel] = self._find_obstacle(kernel) if self._declares(kernel) else None
        return self._obstacles[kernel]

    @functools.cache  # noqa: B019
    def has(self, kernel: Kernel) -> bool:
        return self._declares(kernel) and not self.obstacle(kernel)

    def why_absent(self, kernel: Kernel) -> str:
        if obstacle := self.obstacle(kernel):
            return f"{kernel.name} cannot be built for {self.build.target.name}: {obstacle.reason}"
        return f"{kernel.name} is absent from this library on {self.build.target.name}"

    def binding(self, kernel: Kernel) -> Binding:
        if obstacle := self.obstacle(kernel):
            raise KernproofError(obstacle.reason)
        return _binding(kernel, self.api(kernel))

    def can_call(self, kernel: Kernel) -> bool:
        if not self.has(kernel):
            return False
        try:
            self.binding(kernel)
        except KernproofError:
            return False
        return True

    def objects(self, library: Library) -> list[Path]:
        """What is linked: the compiled sources, and then what is taken of the prebuilt files."""
        if library not in self._objects:
            build, is_all_prebuilt = self.build, library.prebuilt_files() and not library.source_files()
            each = [] if is_all_prebuilt else require_objects(self._compile(library))
            compiled = machine_code(build.compiler, build.flags, each)
            prebuilt = prebuilt_objects(build.linker, library, compiled)
            self._origins |= prebuilt
            check_objects_fit(build, prebuilt)
            if library.name == CMSIS_NN:
                require_same_path(build, library, prebuilt)
            self._compiled[library], self._objects[library] = compiled, [*compiled, *prebuilt]
        return self._objects[library]

    def source_objects(self, library: Library) -> list[Path]:
        """One for each of `library.source_files()`. With -flto these are not what is linked."""
        self.objects(library)
        if len(self._compiled[library]) != len(library.source_files()):
            flags = [flag for flag in self.build.flags if not flag.startswith("-flto")]
            self._compiled[library] = compile_library(
                self.build.compiler, flags, library, self.build.flags_by_file(library)
            )
        return self._compiled[library]

    def _graph(self, library: Library) -> CallGraph:
        if library not in self._graphs:
            self._graphs[library] = CallGraph([path for part in library.linked() for path in self.objects(part)])
        return self._graphs[library]

    def reach(self, kernel: Kernel) -> Reach | None:
        return self._graph(self.library_of(kernel)).reach(kernel.symbol)

    def getter_flaws(self, kernel: Kernel) -> list[Flaw]:
        library, api = self.library_of(kernel), self.api(kernel)
        # A user's build may leave out what the library defines.
        defined = api.functions if library.partial else self._graph(library).definers
        if library not in self._written:
            self._written[library] = tuple((library.root / name).read_bytes() for name in library.headers)
        getters = [getter.name for getter in self.binding(kernel).getters]
        return list(getter_flaws(kernel, self._written[library], api, getters, defined))

    @functools.cache  # noqa: B019
    def code_identity(self, kernel: Kernel) -> str | None:
        """Equal for builds that link the same code for the kernel, and give the same advice on it. None if unknown."""
        if not self.can_call(kernel):
            return None
        getters = [getter.name for getter in self.binding(kernel).getters]
        library = self.library_of(kernel)
        wanted = counterparts(self.api(kernel), self.build.path, getters).values()
        if library not in self._host_graphs:
            every = counterparts(self.api(kernel), self.build.path, self.api(kernel).functions).values()
            compiled = {part: self.source_objects(part) for part in library.linked()}
            self._host_graphs[library] = CallGraph(plain_objects(self.build, compiled, every))
        reaches = list(map(self._graph(library).reach, (kernel.symbol, *getters)))
        if None in reaches:
            return None
        reaches += map(self._host_graphs[library].reach, wanted)
        return digest([reach and reach.identity for reach in reaches], self.getter_flaws(kernel))

    def code_bytes(self, kernels: Sequence[Kernel]) -> dict[str, int]:
        reaches = {kernel.name: self.reach(kernel) for kernel in kernels if self.has(kernel)}
        return {name: reach.code_bytes for name, reach in reaches.items() if reach}

    def _linked(self, kernels: Sequence[Kernel]) -> dict[Library, list[Path]]:
        return {part: self.objects(part) for kernel in kernels for part in self.library_of(kernel).linked()}

    def _workaround_objects(self, kernels: Sequence[Kernel]) -> list[Path]:
        if self.workarounds and any(library.name == CMSIS_NN for library in self._linked(kernels)):
            return self.workarounds.objects(self.build)
        return []

    def linked_bytes(self, kernels: Sequence[Kernel]) -> int:
        """Of all that these kernels and their size getters pull in together."""
        present = list(filter(self.can_call, kernels))
        objects = [path for paths in self._linked(present).values() for path in paths]
        graph = CallGraph(
            [*objects, *self._workaround_objects(present)], self.workarounds.wrapped if self.workarounds else ()
        )
        getters = (getter.name for kernel in present for getter in self.binding(kernel).getters)
        return graph.reach_of_all([*(kernel.symbol for kernel in present), *getters]).code_bytes

    def host_getters(self, kernels: Sequence[Kernel]) -> HostGetters:
        wanted: dict[str, str] = {}
        for kernel in kernels:
            wanted |= counterparts(self.api(kernel), self.build.path, (g.name for g in self.binding(kernel).getters))
        # A getter that a workaround has replaced is meant to differ from the library's for host tools.
        replaced = self.workarounds.wrapped if self.workarounds else ()
        wanted = {getter: name for getter, name in wanted.items() if getter not in replaced}
        return build_host_getters(
            self.build, {part: self.source_objects(part) for part in self._linked(kernels) if wanted}, wanted
        )

    def image(self, kernels: Sequence[Kernel], platform: Platform) -> Image:
        key = (tuple(kernels), platform)
        if key not in self._images:
            host = self.host_getters(kernels)
            bindings = [self.binding(kernel).with_host_getters(host.symbols) for kernel in kernels]
            linked = {self.as_included(library): paths for library, paths in self._linked(kernels).items()}
            more = [*host.objects, *self._workaround_objects(kernels)]
            self._images[key] = link_image(self.build, platform, bindings, linked, more)
        return self._images[key]
