"""Runs cases on an instrumented copy of the code under test, and says what each one reached."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kernproof.build.builder import Builder
from kernproof.build.compiler import Build
from kernproof.build.reach import CallGraph
from kernproof.build.sites import Site, section_starts, sites_of
from kernproof.build.tracing import instrumented, read_trace
from kernproof.devices.qemu import STACK_BYTES_AT_O0
from kernproof.devices.resident import ResidentQemu
from kernproof.engine.known_defects import is_described
from kernproof.engine.pipeline import Encoded, Judged, Pipeline, encode
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.spec.call import SHARED_TRIAL
from kernproof.spec.library import Library
from kernproof.spec.operator import Case, Kernel
from kernproof.verdict.defects import Defect

# A case that the search makes may have tensors of this many bytes, and of no more than its work can use.
_ROOM, _BYTES_OF_WORK = 3_400_000, 2
# QEMU runs so many in the time of one callback. A long loop soon makes no more callbacks, and still costs time.
_INSTRUCTIONS_OF_A_CALLBACK = 40


def is_thorough(case: Case) -> bool:
    """Whether the copy calls it at each alignment and in place too, as the real build will. Others get one pass."""
    return case.trials > SHARED_TRIAL


def _size(subject: Encoded) -> int:
    return subject.call.macs or subject.row.elements


class CopyLostError(KernproofError):
    """The emulator would not run the copy. Its cases must not pass for ones that reached nothing."""


class Reached(NamedTuple):
    """What one case did on the copy. Sites go by their positions among the kernel's."""

    # How often each block ran.
    blocks: dict[int, int]
    # For each comparison: its outcomes, and the two operands that came closest to each other.
    comparisons: dict[int, tuple[int, int, int]]
    # What it costs, counted in callbacks.
    work: int
    # The kinds of finding that no known defect describes. They only suggest that the real build should try it.
    suspicions: tuple[str, ...]
    # Whether its output would show little: a known defect spoils it, or it is mostly saturated.
    is_spoilt: bool
    # About the greatest magnitude among the sums of the reference, for an operator that gives it.
    peak: int
    # Its multiply-accumulates, or else its outputs.
    size: int
    # The inputs whose place, or the place just before, its output could not take.
    wrong_in_place: tuple[str, ...] = ()
    # Whether it went wrong as a known defect describes.
    is_excused: bool = False


class InstrumentedCopy:
    """One such build, with the kernels that it is to search."""

    def __init__(self, plan: Plan, build: Build, kernels: Sequence[Kernel]) -> None:
        self._defects, libraries = plan.defects, replace(plan.libraries, cmsis_nn_flags=())
        self.builder = Builder(
            build, functools.cache(lambda kernel: instrumented(libraries.of(kernel), build.compiler))
        )
        runner = ResidentQemu(build.target, max(plan.settings.stack_bytes or 0, STACK_BYTES_AT_O0))
        self.setup = Setup(self.builder, runner, tuple(kernels))
        self._defects_of = functools.cache(self._concerning)
        self._graph = functools.cache(self._call_graph)
        self.sites = functools.cache(self._sites)
        self._positions = functools.cache(self._positions_by_address)

    def _concerning(self, kernel: Kernel) -> list[Defect]:
        path, revision = self.builder.build.path, self.builder.api(kernel).revision
        return [defect for defect in self._defects if defect.concerns(kernel, path, revision)]

    def _call_graph(self, library: Library) -> CallGraph:
        return CallGraph([path for part in library.linked() for path in self.builder.objects(part)])

    def sources(self, library: Library) -> dict[Path, Path]:
        """Maps each object that was compiled to its source."""
        return {
            path: part.root / name
            for part in library.linked()
            if part.source_files()
            for path, name in zip(self.builder.source_objects(part), part.source_files(), strict=True)
        }

    def functions(self, kernel: Kernel) -> frozenset[tuple[str, Path]]:
        """Those that the kernel and its size getters can call, each with its object."""
        getters = (getter.name for getter in self.builder.binding(kernel).getters)
        return self._graph(self.builder.library_of(kernel)).reach_of_all([kernel.symbol, *getters]).functions

    def _sites(self, kernel: Kernel) -> list[tuple[Path, Site]]:
        """The kernel's sites with their objects, in an order that depends on the sources alone."""
        functions = {(name.partition(".")[0], path) for name, path in self.functions(kernel)}
        objects = {path for _, path in functions}
        return [
            (path, site)
            for path in self.sources(self.builder.library_of(kernel))
            if path in objects
            for site in sites_of(self.builder.build.linker, path)
            if (site.function, path) in functions
        ]

    def _positions_by_address(self, kernel: Kernel) -> dict[int, tuple[int, bool]]:
        """Each position comes with whether the site is a block. A return address has its lowest bit set."""
        starts = section_starts(self.setup.image_for(kernel))
        return {
            (start + site.offset) | 1: (position, site.kind == "block")
            for position, (path, site) in enumerate(self.sites(kernel))
            if (start := starts.get((path.name, site.section))) is not None
        }

    def link(self, kernel: Kernel) -> None:
        """Builds all that the kernel's runs need, so that forked workers inherit it."""
        self._positions(kernel)

    def _encoded(self, case: Case, most_work: int | None) -> Encoded | None:
        try:
            subject = encode(case, self.setup, most_work and min(_BYTES_OF_WORK * most_work, _ROOM))
        except (ArithmeticError, LookupError, ValueError):
            # A user's reference may not expect all that its operator's parameters allow.
            return None
        if not isinstance(subject, Encoded) or (most_work and _size(subject) > most_work):
            return None
        return subject._replace(row=subject.row._replace(once=not is_thorough(case), any_arrangement=True))

    def _reached(self, judged: Judged, pipeline: Pipeline) -> Reached:
        assert isinstance(judged.subject, Encoded)
        positions, blocks, comparisons, work = self._positions(judged.subject.case.kernel), {}, {}, 0
        trace = judged.observation.trace if judged.observation else b""
        for address, count, outcomes, left, right in read_trace(trace):
            work += count
            position, is_block = positions.get(address, (-1, False))
            if is_block:
                # The counts of many passes say nothing of a loop's length.
                blocks[position] = 1 if is_thorough(judged.subject.case) else count
            elif position >= 0:
                comparisons[position] = outcomes, left, right
        work = max(work, (pipeline.measure(judged)[0] or 0) // _INSTRUCTIONS_OF_A_CALLBACK)
        defects = self._defects_of(judged.subject.case.kernel)
        findings = list(zip(judged.verdict.findings, is_described(defects, judged, self.setup), strict=True))
        suspicions = tuple(sorted({item.kind for item, is_known in findings if not is_known}))
        is_excused = any(item.kind != "over-read" for item, is_known in findings if is_known)
        call, size = judged.subject.call, _size(judged.subject)
        peak = int(call.facts.get("peak", 0))
        lost = tuple(place for place, is_right in (judged.verdict.in_place or {}).items() if not is_right)
        is_spoilt = is_excused or not call.informative
        return Reached(blocks, comparisons, work, suspicions, is_spoilt, peak, size, lost, is_excused)

    def run(self, cases: Sequence[tuple[Case, int | None]]) -> list[Reached | None]:
        """Each case comes with the most work that it may be. One that cannot be run, or is more, gives None."""
        subjects = [self._encoded(*item) for item in cases]
        pipeline = Pipeline(self.setup)
        judged = iter(pipeline.judge(list(filter(None, subjects))))
        if pipeline.lost:
            raise CopyLostError(pipeline.lost)
        return [subject and self._reached(next(judged), pipeline) for subject in subjects]
