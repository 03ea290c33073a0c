"""Which lines the cases ran, and what it means that a changed line never did."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kernproof.build.compiler import Build, make_build
from kernproof.build.libraries.selection import needs_cmsis_nn
from kernproof.build.sites import Line, Site, sites_of
from kernproof.build.targets import resolve_target
from kernproof.build.tracing import build_for_tracing
from kernproof.errors import KernproofError
from kernproof.reports.facts import PATH_NAMES
from kernproof.reports.words import spans
from kernproof.results.run import SearchInfo
from kernproof.results.unchecked import Kind, NotChecked
from kernproof.spec.library import CMSIS_NN
from kernproof.spec.operator import Kernel
from kernproof.tasks.guide.changes import code_lines, excluded_lines
from kernproof.tasks.guide.conditions import left_out
from kernproof.tasks.guide.copy import InstrumentedCopy
from kernproof.tasks.guide.guide import Guide
from kernproof.tasks.guide.searches import Group, Task

# A core for each code path.
_CORES = {"c": "cortex-m3", "dsp": "cortex-m4", "mve": "cortex-m55"}
_MARK = "If no legal call can reach it, mark it with LCOV_EXCL_LINE."
_ADD_A_CASE = f"Add a case that does with --extra-cases FILE. {_MARK}"
# A choice between two values, or a condition with its statement on the same line.
_BRANCHES = re.compile(r"\?|\belse\b.*;|\b(if|while)\b.*\).*\w.*;|\bcase\b.*;")
# Clang makes branches of MIN and MAX, which are no code of the line's own.
_MACRO = re.compile(r"\b[A-Z_]+\(")
_ADD_A_MACRO = f"Add the -D, --target or --cc that compiles it. {_MARK}"


def _lines(guide: Guide, tasks: Iterable[Task]) -> tuple[set[Line], set[Line]]:
    """The lines that the searched ones of these kernels have code for, and those of them that ran."""
    having, ran = set[Line](), set[Line]()
    for task in filter(guide.outcomes.__contains__, tasks):
        sites = [site for _, site in task[0].copy.sites(task[1])]
        having.update(*(site.lines for site in sites if site.kind == "block"))
        ran.update(*(sites[position].lines for position in guide.outcomes[task].blocks))
    return having, ran


def _partly_run(guide: Guide, tasks: Iterable[Task], lines: Set[Line]) -> set[Line]:
    """Those of the lines that have a block which never ran, on each code path that compiles them."""
    blocks: dict[Line, dict[Group, dict[object, tuple[Site, bool]]]] = {}
    for group, kernel in filter(guide.outcomes.__contains__, tasks):
        ran = set(guide.outcomes[group, kernel].blocks)
        for position, (path, site) in enumerate(group.copy.sites(kernel)):
            for line in site.lines & lines if site.kind == "block" else ():
                seen, key = blocks.setdefault(line, {}).setdefault(group, {}), (path, site.section, site.offset)
                seen[key] = site, position in ran or (key in seen and seen[key][1])

    def is_whole(line: Line, some: Collection[tuple[Site, bool]]) -> bool:
        # The branches inside an inlined function are not this line's own, so it is enough that it was called.
        inlined = [has_run for site, has_run in some if line in site.calls]
        return all(has_run for site, has_run in some if line not in site.calls) and any(inlined or [True])

    return {line for line, paths in blocks.items() if not any(is_whole(line, path.values()) for path in paths.values())}


def _by_file(lines: Iterable[Line]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(line for _, line in some) for name, some in itertools.groupby(sorted(lines), lambda at: at[0])}


def _entries(kind: Kind, lines: Iterable[Line], why: str, remedy: str | None = None) -> Iterator[NotChecked]:
    for name, numbers in _by_file(lines).items():
        yield NotChecked(kind, None, "", f"{name}:{spans(numbers)}, {why}", remedy=remedy)


def _code_of(build: Build) -> str:
    return f"{PATH_NAMES[build.path]} code, as on {build.target.name}"


def _statements(root: Path, lines: Iterable[Line]) -> set[Line]:
    """Leaves out the lines that are marked as unreachable, the toolchain's, and those with only a brace."""
    kept = set()
    for name, numbers in _by_file(lines).items():
        texts, excluded = code_lines(root / name), excluded_lines(root / name)
        if (root / name).is_relative_to(root):
            kept |= {(name, at) for at in numbers if at not in excluded and "".join(texts[at - 1 : at]).strip("{} \t")}
    return kept


def summary(guide: Guide, found: int) -> SearchInfo | None:
    """How much of the selected kernels' code ran."""
    tasks = [task for task in guide.selected if task in guide.outcomes]
    by_root: dict[Path, list[Task]] = {}
    for task in tasks:
        by_root.setdefault(guide.plan.libraries.of(task[1]).root, []).append(task)
    total, missed = 0, set[Line]()
    for root, some in by_root.items():
        having, ran = _lines(guide, some)
        total, missed = total + len(statements := _statements(root, having)), missed | (statements - ran)
    runs = sum(guide.outcomes[task].runs for task in tasks)
    return SearchInfo(runs, found, (total - len(missed), total), _by_file(missed)) if tasks else None


class ChangedLines:
    """Sorts each changed line that no case ran by the reason."""

    def __init__(self, guide: Guide) -> None:
        self._guide, self._plan = guide, guide.plan
        self._library = guide.plan.libraries.cmsis_nn
        self._changed = _statements(
            self._library.root, ((name, at) for name in guide.changed for at in guide.changed[name])
        )

    def _wholly_run(self, tasks: Sequence[Task]) -> set[Line]:
        texts = {(name, at): code_lines(self._library.root / name)[at - 1] for name, at in self._changed}
        has_clang = any(group.copy.builder.build.compiler.family == "clang" for group, _ in tasks)
        branching = {
            line for line, text in texts.items() if _BRANCHES.search(text) and not (has_clang and _MACRO.search(text))
        }
        return _lines(self._guide, tasks)[1] - _partly_run(self._guide, tasks, branching)

    def _compiled_to_code(self, group: Group) -> set[Line]:
        """The changed lines that have code in any function, whether or not a selected kernel can call it."""
        kernel = next(kernel for kernel in self._plan.catalogue.values() if kernel.library == CMSIS_NN)
        copy, names = group.copy, {self._library.root / name for name, _ in self._changed}
        sources = copy.sources(copy.builder.library_of(kernel))
        has_headers = not names <= set(sources.values()) and any(name.suffix != ".c" for name in names)
        objects = (path for path, source in sources.items() if has_headers or source in names)
        sites = (site for path in objects for site in sites_of(copy.builder.build.linker, path))
        # The forms of a size getter for host tools are compared with the target's, in a build of their own.
        checked = (site for site in sites if not site.function.endswith(("_size_dsp", "_size_mve")))
        return self._changed & set[Line]().union(*(site.lines for site in checked))

    def _calling(self, group: Group, kernels: Iterable[Kernel], lines: Set[Line]) -> dict[Kernel, set[Line]]:
        """Those of the kernels that can call some of the lines, each with those lines."""
        copy = group.copy
        present = (kernel for kernel in kernels if copy.builder.can_call(kernel) and copy.builder.reach(kernel))
        found = {kernel: {at for _, site in copy.sites(kernel) for at in site.lines & lines} for kernel in present}
        return {kernel: some for kernel, some in found.items() if some}

    def _other_builds(self) -> Iterator[Build]:
        """The first build's compiler and macros, on a core for each code path."""
        own = self._plan.setups[0].build
        extra = replace(own.extra, others=tuple(flag for flag in own.extra.others if not flag.startswith("-m")))
        for core in _CORES.values():
            with suppress(KernproofError):
                yield make_build(resolve_target(core), own.compiler.command, own.opt, own.defines, extra)

    def _is_tested(self, build: Build) -> bool:
        return any(setup.build.path == build.path for setup in self._plan.setups)

    def _uncompiled(self) -> Iterator[NotChecked]:
        by_setup = [self._guide.uncompiled(setup) for setup in self._plan.setups]
        lines = {(name, at) for name, at in self._changed if all(at in absent[name] for absent in by_setup)}
        # With every kernel selected, the float types are turned on too.
        whole = replace(self._plan.libraries, kernels=tuple(self._plan.catalogue.values())).cmsis_nn
        for build in self._other_builds() if lines else ():
            absent = {name: left_out(build, whole, name, set(numbers)) for name, numbers in _by_file(lines).items()}
            there = {(name, at) for name, at in lines if at not in absent[name]}
            why = "for other kernels or cores" if self._is_tested(build) else _code_of(build)
            yield from _entries("other-code", there, f"which is {why}")
            lines -= there
        yield from _entries("changed-line", lines, "changed, which no build compiled", _ADD_A_MACRO)

    def _unrun(self, failed: bool) -> Iterator[NotChecked]:
        guide, settings = self._guide, self._plan.settings
        every = [kernel for kernel in self._plan.catalogue.values() if kernel.library == CMSIS_NN]
        selected = self._plan.catalogue.select(settings.kernels or settings.suite)
        tasks = [task for task in guide.selected if needs_cmsis_nn(task[1])]
        ran = self._wholly_run(tasks)
        unrun, for_others, uncalled, called = set[Line](), set[Line](), set[Line](), set[Line]()
        for group in guide.groups if self._changed else ():
            lines = self._compiled_to_code(group) - ran
            calling = (
                self._calling(group, dict.fromkeys([*every, *(kernel for _, kernel in tasks)]), lines) if lines else {}
            )
            others = [kernel for kernel in calling if kernel not in selected or (group, kernel) in guide.deselected]
            edited = [kernel for kernel in calling if kernel not in others and not guide.is_unedited(group, kernel)]
            due, anyones = (set[Line]().union(*map(calling.__getitem__, some)) for some in (edited, calling))
            # A line that leaves the machine code of the selected kernels as it was cannot have changed them.
            unrun, uncalled, called = unrun | due, uncalled | lines, called | anyones
            for_others |= set[Line]().union(*map(calling.__getitem__, others)) - due
            # A function that both can call may have a branch for the other kernels alone.
            if (sharing := [kernel for kernel in others if calling[kernel] & due]) and not failed:
                wider = Group(InstrumentedCopy(self._plan, group.copy.builder.build, sharing), group.positions)
                guide.search_tasks(searches := [(wider, kernel) for kernel in sharing])
                reached = due & self._wholly_run(searches)
                unrun, for_others = unrun - reached, for_others | reached
        uncalled -= called
        for build in (build for build in self._other_builds() if uncalled and not self._is_tested(build)):
            elsewhere = Group(InstrumentedCopy(self._plan, build_for_tracing(build), every), ())
            there = set[Line]().union(*self._calling(elsewhere, every, uncalled).values())
            yield from _entries("other-code", there, f"which is called only by {_code_of(build)}")
            uncalled -= there
        unrun |= uncalled
        yield from _entries("other-code", for_others - unrun, "which only kernels that were not selected can reach")
        begun = unrun & _lines(guide, tasks)[1]
        yield from _entries("changed-line", unrun - begun, "changed, which no case ran", _ADD_A_CASE)
        yield from _entries("changed-line", begun, "changed, with a branch that no case took", _ADD_A_CASE)

    def not_checked(self, *, failed: bool) -> list[NotChecked]:
        """If the run has `failed` anyway, other kernels are not searched to excuse a line."""
        try:
            # A search that has ended at a failure says nothing of the lines that it had yet to reach.
            has_ended_early = any(outcome.has_ended_early for outcome in self._guide.outcomes.values())
            return [*(() if failed and has_ended_early else self._unrun(failed)), *self._uncompiled()]
        except KernproofError as error:
            why = f"the changed lines, since no instrumented copy could be built: {str(error).strip().splitlines()[-1]}"
            return [NotChecked("changed-line", None, "", why, remedy="Try another compiler with --cc.")]


def not_checked(guide: Guide, *, failed: bool) -> list[NotChecked]:
    lines = ChangedLines(guide).not_checked(failed=failed) if guide.changed else []
    return [*guide.unsearched(), *lines]
