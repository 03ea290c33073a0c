"""Runs the searches of a plan, keeps what they found in the cache, and offers it as ordinary cases."""

import functools
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import msgspec

from kernproof.build.libraries.selection import Libraries, needs_cmsis_nn
from kernproof.build.tracing import build_for_tracing
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan
from kernproof.engine.setup import Setup
from kernproof.engine.sources import Suite
from kernproof.errors import KernproofError
from kernproof.inputs.cases import given_cases
from kernproof.results.result import FOUND_CASE, CaseEntry
from kernproof.results.unchecked import Kind, NotChecked
from kernproof.spec.call import ALL_TRIALS, SHARED_TRIAL
from kernproof.spec.data import Array
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.storage import FIRMWARE, PACKAGE, cache_root, cached, digest, is_whole
from kernproof.tasks.guide.aims import Aim, aim_at
from kernproof.tasks.guide.changes import Lines, changed_lines
from kernproof.tasks.guide.conditions import left_out
from kernproof.tasks.guide.copy import CopyLostError, InstrumentedCopy, Reached
from kernproof.tasks.guide.corpus import Corpus, Entry
from kernproof.tasks.guide.search import Search

# The runs of a search of code that is as in the baseline.
SHORT_BUDGET = 128
# Besides the cases that reach new blocks, a search keeps one for so many runs of its budget, at most.
_RUNS_PER_KEPT_CASE, _MOST_KEPT = 40, 150
_KIND = "searches"
# A long search deals each round out in hands. Their number must not depend on -j, since a kernel may keep state.
_MOST_HANDS, _LEAST_IN_A_HAND = 4, 50

# A case as it goes to a worker, which has its kernel already: its keys, tensors and trials, and its most work.
_Sent = tuple[Params, Mapping[str, Array], int, int | None]


class Kept(msgspec.Struct):
    case: CaseEntry
    # How many runs the search had made when it came to this case.
    number: int
    # Such a case is only for fuzzing, which does not run the suite.
    is_in_suite: bool


class Outcome(msgspec.Struct):
    """What one search leaves in the cache."""

    runs: int
    # The positions of the blocks that were reached, among the kernel's sites.
    blocks: list[int]
    # The cases for the real build.
    kept: list[Kept]
    # Whether it stopped at a case that fails on the real builds.
    has_ended_early: bool


@dataclass(frozen=True, eq=False)
class Group:
    """The setups that compile the same code, and so share one instrumented copy."""

    copy: InstrumentedCopy
    positions: tuple[int, ...]

    @property
    def path(self) -> str:
        return self.copy.builder.build.path


Task = tuple[Group, Kernel]


@functools.cache
def _our_code() -> str:
    """Names all of kernproof that decides what a search finds."""
    folders = [*(PACKAGE / name for name in ("ops", "spec", "tasks/guide", "verdict")), FIRMWARE]
    suffixes = ".py", ".yaml", ".c", ".h", ".S"
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes)
    return digest(version("numpy"), *(path.read_bytes() for path in files))


def _entry(entry: Entry) -> Kept:
    return Kept(replace(entry.case, name=None).entry(), entry.number, entry.is_in_suite)


def _single_stepped(entry: Entry) -> Entry:
    case = replace(entry.case, params=entry.case.params | {"single_step": True})
    return replace(entry, case=case, is_in_suite=False)


def _failure(step: str, error: KernproofError) -> tuple[Kind, str]:
    return "search-failed", f"its instrumented copy could not be {step}: {str(error).strip().splitlines()[-1]}"


class Searches(ABC):
    def __init__(self, executor: Executor, plan: Plan, other: Libraries | None) -> None:
        """They aim at the lines of the plan's CMSIS-NN that the `other` lacks."""
        self._executor, self.plan, self._other = executor, plan, other
        self._suite = Suite(plan.settings.seed)
        self.extra_cases = given_cases(plan.catalogue, map(Path, plan.settings.extra_cases), ())
        self._aim = functools.cache(self._find_aim)
        self.outcomes: dict[Task, Outcome] = {}
        # Why there was no search.
        self._reasons: dict[Task, tuple[Kind, str]] = {}

    @abstractmethod
    def _budget(self, task: Task) -> int: ...

    def _stepped_cases(self, task: Task) -> int:
        """How many of its cases are also to be run with an interrupt after each instruction."""
        return 0

    def _is_wanted(self, task: Task) -> bool:
        return True

    def _judges(self, task: Task) -> list[tuple[Setup, Setup | None]]:
        """Real builds, each with its baseline. A search ends at a case that fails on all, and on no baseline."""
        return []

    @functools.cached_property
    def changed(self) -> Lines:
        own, other = self.plan.libraries, self._other
        if other is None or other is own or own.archive or other.archive:
            return {}
        return changed_lines(own.cmsis_nn, other.cmsis_nn)

    def uncompiled(self, setup: Setup) -> dict[str, frozenset[int]]:
        """The changed lines that conditions keep out of this setup's build."""
        library = self.plan.libraries.cmsis_nn if self.changed else None
        return {name: left_out(setup.build, library, name, lines) for name, lines in self.changed.items() if library}

    @functools.cached_property
    def groups(self) -> list[Group]:
        alike: dict[object, list[int]] = {}
        for position, setup in enumerate(self.plan.setups if self.plan.settings.guide or self.changed else ()):
            build = build_for_tracing(setup.build)
            kernels = tuple(kernel for kernel in setup.kernels if setup.builder.has(kernel))
            key = (
                build.path,
                build.compiler,
                build.defines,
                build.extra.others,
                kernels,
                *self.uncompiled(setup).values(),
            )
            alike.setdefault(key, []).append(position)
        return [self._group(positions) for positions in alike.values()]

    def _group(self, positions: list[int]) -> Group:
        # A core with an MPU shows the most, and one with an FPU is the quickest to emulate.
        setups = [self.plan.setups[position] for position in positions]
        setup = min(setups, key=lambda setup: not setup.build.target.name.startswith(("cortex-m3", "cortex-m4")))
        kernels = [kernel for kernel in setup.kernels if setup.builder.can_call(kernel)]
        return Group(InstrumentedCopy(self.plan, build_for_tracing(setup.build), kernels), tuple(positions))

    def tasks(self, kernels: Collection[Kernel]) -> list[Task]:
        return [(group, kernel) for group in self.groups for kernel in group.copy.setup.kernels if kernel in kernels]

    def _find_aim(self, task: Task) -> Aim:
        """A user's own code has no baseline, so all of it is new. So is a CMSIS-NN that has none."""
        group, kernel = task
        is_all_new = not isinstance(kernel.library, str) or (needs_cmsis_nn(kernel) and self._other is None)
        return aim_at(group.copy, kernel, self.changed if needs_cmsis_nn(kernel) else {}, is_all_new=is_all_new)

    def _is_aimed(self, task: Task) -> bool:
        return bool(self.changed) or self._budget(task) > SHORT_BUDGET

    def _fails(self, task: Task, case: Case) -> bool:
        def fails_on(setup: Setup | None) -> bool:
            return bool(setup and self._executor.check([case], setup)[0].outcome == "fail")

        return all(fails_on(new) and not fails_on(old) for new, old in self._judges(task))

    def _key(self, task: Task) -> str:
        copy, kernel, settings = task[0].copy, task[1], self.plan.settings
        code = sorted({path.name for _, path in copy.functions(kernel)}), copy.builder.api(kernel).fingerprint
        # A user's operators and defects may be anywhere in these files.
        users = [Path(name).read_bytes() for name in (*settings.plugins, *settings.defect_files)]
        users += (
            [Path(settings.project).read_bytes()] if settings.project and not isinstance(kernel.library, str) else []
        )
        extra = [(case.params, sorted(case.files.items())) for case in self.extra_cases if case.kernel is kernel]
        # Code that is as in the baseline has an aim that follows from that code, and finding it takes time.
        aim = (sorted(self._aim(task).sites), self._aim(task).constants) if self._is_aimed(task) else ()
        judges = (setup for pair in self._judges(task) for setup in pair if setup)
        # A search that ended at a failure must not stand in for one under settings in which that case passes.
        judging = settings.strict, settings.workarounds, settings.stack_bytes
        real = [(setup.builder.code_identity(kernel), setup.runner.key, judging) for setup in judges]
        budget = self._budget(task), self._stepped_cases(task)
        return digest(_our_code(), kernel.name, code, *users, extra, aim, settings.seed, budget, real)

    def _search(self, task: Task, *, alone: bool) -> Outcome:
        """A search that runs `alone` spreads each of its rounds over the workers."""
        (group, kernel), budget = task, self._budget(task)
        suite = [self._suite.case(kernel, number) for number in range(self._suite.count(kernel))]
        suite += [case for case in self.extra_cases if case.kernel is kernel]
        aim = self._aim(task)
        if not aim.sites and budget <= SHORT_BUDGET:
            suite = [replace(case, trials=SHARED_TRIAL) for case in suite]
        corpus = Corpus([site for _, site in group.copy.sites(kernel)], aim.sites)
        # Most edits are in code that all paths share, so each path makes other choices.
        seed = f"{self.plan.settings.seed}/{group.path}"
        search = Search(suite, corpus, aim.constants, seed, is_long=budget > SHORT_BUDGET)

        def run_hand(hand: Sequence[_Sent]) -> list[Reached | None]:
            return group.copy.run(
                [(Case(kernel, keys, None, tensors, {}, trials=trials), most) for keys, tensors, trials, most in hand]
            )

        with self._executor.crew(run_hand, _MOST_HANDS if alone and budget > SHORT_BUDGET else 1) as run_hands:

            def run_cases(cases: Sequence[tuple[Case, int | None]]) -> list[Reached | None]:
                sent = [(case.params, case.tensors, case.trials, most) for case, most in cases]
                hands = min(len(cases), _MOST_HANDS, 2 + len(cases) // _LEAST_IN_A_HAND) if budget > SHORT_BUDGET else 1
                shares = run_hands(sent[hand::hands] for hand in range(hands))
                return [shares[at % hands][at // hands] for at in range(len(cases))]

            fails = functools.partial(self._fails, task) if self._judges(task) else None
            proof = search.run(run_cases, budget, fails)
        most_kept = min(budget // _RUNS_PER_KEPT_CASE, _MOST_KEPT)
        others = [proof, *corpus.cheapest_suspects()] if proof else corpus.found(most_kept)
        kept = dict.fromkeys([*corpus.telling_in_suite(), *others] if budget else [])
        stepped = map(_single_stepped, corpus.to_step_through(0 if proof else self._stepped_cases(task)))
        entries = [_entry(entry) for entry in (*kept, *stepped) if not entry.case.tensors]
        return Outcome(corpus.runs, sorted(corpus.hits), entries, has_ended_early=bool(proof))

    def _outcome(self, task: Task, key: str, *, alone: bool = False) -> Outcome:
        def write(draft: Path) -> None:
            draft.write_bytes(msgspec.json.encode(self._search(task, alone=alone)))

        return msgspec.json.decode(cached(_KIND, key, write).read_bytes(), type=Outcome)

    def _prepared(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, str]]:
        """Yields each task that can be searched with its key in the cache, and builds what it needs."""
        failed: dict[object, str] = {}
        for task in tasks:
            (group, kernel), library = task, self.plan.libraries.of(task[1])
            if not any(part.source_files() for part in library.linked()[:1]):
                self._reasons[task] = "no-search", "its code is prebuilt"
                continue
            try:
                if (group, library) in failed:
                    raise KernproofError(failed[group, library])
                try:
                    group.copy.builder.objects(group.copy.builder.library_of(kernel))
                except KernproofError as error:
                    failed[group, library] = str(error)
                    raise
                if not self._is_wanted(task):
                    continue
                if not is_whole(cache_root() / _KIND / (key := self._key(task))):
                    group.copy.link(kernel)
                yield task, key
            except KernproofError as error:
                self._reasons[task] = _failure("built", error)

    def search_tasks(self, tasks: Sequence[Task], seconds: float | None = None) -> None:
        deadline = time.monotonic() + seconds if seconds else sys.float_info.max
        keys = dict(self._prepared([task for task in tasks if task not in self.outcomes]))
        pending = [task for task, key in keys.items() if not is_whole(cache_root() / _KIND / key)]
        self.outcomes |= {task: self._outcome(task, key) for task, key in keys.items() if task not in pending}

        def work(task: Task) -> Outcome | tuple[Kind, str]:
            if time.monotonic() > deadline:
                return "no-search", "there was no time for it"
            try:
                return self._outcome(task, keys[task], alone=len(pending) == 1)
            except CopyLostError as error:
                return _failure("run", error)

        with closing(self._executor.each("Searching for cases", work, pending)) as answers:
            for task, answer in answers:
                if isinstance(answer, Outcome):
                    self.outcomes[task] = answer
                else:
                    self._reasons[task] = answer

    def found(self, task: Task, *, with_suite: bool) -> list[tuple[Case, int]]:
        """What the search found, each with the number of runs that it took."""
        kernel, found = task[1], []
        # What a short search finds only adds to the suite, and shares its trials.
        trials = ALL_TRIALS if self._budget(task) > SHORT_BUDGET else SHARED_TRIAL
        every = self.outcomes[task].kept if task in self.outcomes else ()
        for kept in (kept for kept in every if with_suite or not kept.is_in_suite):
            # A user's operator may have changed in a file that the cache's key does not cover.
            with suppress(KernproofError):
                params = {key: value for key, value in kept.case.items() if key != "kernel"}
                found.append((kernel.case(params, name=FOUND_CASE, trials=trials), kept.number))
        return found

    def unsearched(self) -> list[NotChecked]:
        entries = (
            NotChecked(kind, kernel.name, self.plan.setups[position].build.target.name, reason)
            for (group, kernel), (kind, reason) in self._reasons.items()
            for position in group.positions
        )
        return list(dict.fromkeys(entries))
