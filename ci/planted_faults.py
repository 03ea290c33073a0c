"""Plants seeded one-token faults in a copy of CMSIS-NN, and reports the share that the suite catches.

.venv/bin/python ci/planted_faults.py --seed 1 --count 150
.venv/bin/python ci/planted_faults.py --cmsis-nn MAIN --kernel 'arm_*_f32*' --kernel 'arm_*_f16*' --target cortex-m4
"""

import functools
import os
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import click
from elftools.elf.elffile import ELFFile

from kernproof.build.host_getters import counterparts
from kernproof.build.reach import CallGraph
from kernproof.build.tools import run_tool, usable_cores
from kernproof.cli.comparing import DEFAULT_THRESHOLD
from kernproof.engine.describe import describe
from kernproof.engine.executor import Executor
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings
from kernproof.engine.sources import Suite
from kernproof.engine.workers import spread
from kernproof.errors import KernproofError
from kernproof.reports.comparison import Comparison
from kernproof.results.record import Record
from kernproof.results.result import Result
from kernproof.spec.operator import Case, Kernel

TARGETS = ("cortex-m3", "cortex-m4", "cortex-m55")
SWAPS = {
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "&&": "||", "||": "&&"},
    **{"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<", "&": "|", "|": "&"},
    **{"+=": "-=", "-=": "+=", "++": "--", "--": "++", "MIN": "MAX", "MAX": "MIN"},
}
AXES = {"x": "y", "y": "x", "w": "h", "h": "w"}
TOKEN = re.compile(
    r'/\*.*?\*/|//[^\n]*|^\s*#[^\n]*|"(?:\\.|[^"\\])*"|\w+|->|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%&|<>=!]=?', re.S | re.M
)
# A fault that hangs is slow to run, and most faults show at once, so a few cases go first.
FIRST_CASES = 12
# A fault in a function that nothing calls on its target, such as a Helium getter on the M3.
UNCALLED = "uncalled"
# One that leaves every result right, and raises a cost enough for `kernproof diff` to fail.
COSTLIER = "costlier"


@dataclass(frozen=True)
class Fault:
    target: str
    file: str
    line: int
    start: int
    old: str
    new: str


def replacement(token: str) -> str | None:
    if token.isdigit():
        return str(int(token) + 1)
    stem, underscore, axis = token.rpartition("_")
    return stem + underscore + AXES[axis] if axis in AXES else SWAPS.get(token)


class Original:
    """The unchanged library on one target: its objects, and which kernels use each source."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._executor = settings, Executor(make_plan(settings))
        plan = self._executor.plan
        self._library, builder = plan.libraries.cmsis_nn, plan.setups[0].builder
        self._build, self.root = builder.build, self._library.root
        self.objects = dict(zip(self._library.source_files(), builder.objects(self._library), strict=True))
        graph = CallGraph(list(self.objects.values()))
        self.users: dict[Path, dict[Kernel, int]] = {}
        self.called: set[tuple[str, Path]] = set()
        for kernel in filter(builder.can_call, plan.kernels):
            getters = [getter.name for getter in builder.binding(kernel).getters]
            for_hosts = counterparts(builder.api(kernel), self._build.path, getters).values()
            for symbol in (kernel.symbol, *getters, *for_hosts):
                if reach := graph.reach(symbol):
                    for name, path in reach.functions:
                        self.called.add((f".text.{name}", path))
                        self.users.setdefault(path, {})[kernel] = reach.code_bytes
        self.faults = [
            fault for file, path in self.objects.items() if path in self.users for fault in self._faults(file)
        ]

    def record(self, cases: list[Case]) -> Record:
        return Record(
            describe(self._executor, built=False), (), self._executor.check(cases, *self._executor.plan.setups)
        )

    def must_pass(self, case: Case) -> None:
        (result,) = self._executor.check([case], *self._executor.plan.setups)
        if result.outcome not in ("pass", "known"):
            raise click.ClickException(f"This case fails with no fault planted, so it proves nothing: {result.case}")

    def _compiled_lines(self, file: str) -> set[int]:
        command = [self._build.compiler.path, *self._build.flags, *self._library.flags]
        command += ["-IInclude", "-E", "-fdirectives-only", file]
        lines, current, number = set(), "", 0
        for text in run_tool(command, f"{file} could not be preprocessed:", cwd=self._library.root).split("\n"):
            if marker := re.match(r'# (\d+) "(.*)"', text):
                number, current = int(marker[1]), marker[2]
                continue
            if current == file and text.strip():
                lines.add(number)
            number += 1
        return lines

    def _faults(self, file: str) -> Iterator[Fault]:
        text, compiled = (self._library.root / file).read_text(), self._compiled_lines(file)
        for token in TOKEN.finditer(text):
            new = replacement(token[0])
            if new and (line := text.count("\n", 0, token.start()) + 1) in compiled:
                yield Fault(self._build.target.name, file, line, token.start(), token[0], new)


def machine_code(path: Path) -> dict[str, bytes]:
    with path.open("rb") as file:
        sections = ELFFile(file).iter_sections()
        return {item.name: item.data() for item in sections if item.name.startswith((".text", ".rodata", ".data"))}


@functools.cache
def suite_of(kernel: Kernel) -> list[Case]:
    suite = Suite(seed=0)
    return [suite.case(kernel, number) for number in range(suite.count(kernel))]


def hunt(fault: Fault, original: Original, tree: Path) -> str | None:
    """What caught the fault, or "" if nothing did. None if it does not compile, or changes no code."""
    baseline = original.settings.cmsis_nn
    executor = Executor(make_plan(replace(original.settings, cmsis_nn=str(tree), baseline=baseline)))
    (setup,) = executor.plan.setups
    try:
        objects = dict(zip(original.objects, setup.builder.objects(executor.plan.libraries.cmsis_nn), strict=True))
    except KernproofError:
        return None
    before = original.objects[fault.file]
    changed = {name for name, _ in machine_code(before).items() ^ machine_code(objects[fault.file]).items()}
    if not changed:
        return None
    if all(name.startswith(".text") and (name, before) not in original.called for name in changed):
        return UNCALLED
    users = original.users[before]
    kernels = sorted(users, key=lambda kernel: users[kernel])
    tried: dict[Case, Result] = {}
    for part in (slice(FIRST_CASES), slice(FIRST_CASES, None)):
        for kernel in kernels:
            cases = suite_of(kernel)[part]
            for case, result in zip(cases, executor.check(cases, setup), strict=True):
                tried[case] = result
                if result.outcome == "fail":
                    original.must_pass(case)
                    return next((item.kind for item in result.findings if not item.defect), "baseline")
    edited = Record(describe(executor, built=False), (), list(tried.values()))
    return COSTLIER if Comparison(original.record(list(tried)), edited, DEFAULT_THRESHOLD).shifts(up=True) else ""


def plant(fault: Fault, original: Original, folder: Path) -> str | None:
    tree = folder / str(os.getpid())
    if not tree.exists():
        shutil.copytree(original.root, tree, ignore=shutil.ignore_patterns("Tests", ".git"))
    text = (original.root / fault.file).read_text()
    (tree / fault.file).write_text(text[: fault.start] + fault.new + text[fault.start + len(fault.old) :])
    try:
        return hunt(fault, original, tree)
    finally:
        shutil.copy(original.root / fault.file, tree / fault.file)


@click.command(help=__doc__)
@click.option("--seed", default=0, help="Selects the faults.")
@click.option("--count", "wanted", default=150, help="How many faults, shared evenly between the targets.")
@click.option("--cmsis-nn", "library", help="Default: the snapshot.")
@click.option("--kernel", "kernels", multiple=True, default=["arm_*"], help="Faults go in the sources that these use.")
@click.option("--target", "targets", multiple=True, default=TARGETS, help="Default: M3, M4 and M55.")
@click.option("-j", "--jobs", default=usable_cores, type=int)
def main(
    seed: int, wanted: int, library: str | None, kernels: tuple[str, ...], targets: tuple[str, ...], jobs: int
) -> None:
    settings = Settings(kernels=kernels, cmsis_nn=library, channel="semihosting")
    originals = {target: Original(replace(settings, targets=(target,))) for target in targets}
    caught: Counter[str] = Counter()
    uncalled = 0
    with tempfile.TemporaryDirectory(prefix="kernproof-") as folder:

        def settle(slot: int) -> tuple[Fault, str, int]:
            """Each slot draws until its fault changes the code, so the sample does not depend on -j."""
            original = originals[targets[slot % len(targets)]]
            draws, uncalled = random.Random(f"{seed}/{slot}"), 0
            while True:
                fault = draws.choice(original.faults)
                kind = plant(fault, original, Path(folder))
                uncalled += kind == UNCALLED
                if kind is not None and kind != UNCALLED:
                    return fault, kind, uncalled

        with closing(spread(settle, [range(wanted)], jobs)) as answers:
            for fault, kind, passed_over in answers:
                uncalled += passed_over
                caught[kind] += 1
                if kind in ("", COSTLIER):
                    text = (originals[fault.target].root / fault.file).read_text()
                    before, after = text[: fault.start].rpartition("\n")[2], text[fault.start + len(fault.old) :]
                    line = f"{before}[{fault.old} => {fault.new}]{after.splitlines()[0]}".strip()
                    click.echo(f"{kind or 'survived'} on {fault.target}: {fault.file}:{fault.line}: {line}")
    costlier = caught.pop(COSTLIER, 0)
    survivors = caught.pop("", 0) + costlier
    kinds = ", ".join(f"{number} by {kind}" for kind, number in caught.most_common())
    click.echo(f"Caught {wanted - survivors} of {wanted} ({1 - survivors / wanted:.1%}): {kinds}.")
    click.echo(f"Of the {survivors} others, {costlier} raise a cost by enough for `kernproof diff` to fail.")
    share = (wanted - survivors) / (wanted + uncalled)
    click.echo(f"{uncalled} more lay in functions that their target never calls. Counted as missed: {share:.1%}.")


if __name__ == "__main__":
    main()
