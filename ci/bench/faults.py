"""Plants realistic faults and harmless edits in the snapshot, and reports what a plain `kernproof run` makes of each.

The cache keeps what a search has found, so set KERNPROOF_CACHE to an empty folder if the seconds are to count.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import click
from edits import Edit, copy_of_snapshot, faults, harmless

from kernproof.errors import KernproofError
from kernproof.results.record import CHECKED

MODES = {"guided": (), "blind": ("--no-guide",)}
PASSED, FAILED, UNCHECKED = 0, 1, 2
FUZZ_CAP = 20_000
_FIRST_TRY = 800
# Another seed than that of `run`, so that fuzzing cannot take that search from the cache.
FUZZ_SEED = 1


@dataclass(frozen=True)
class Command:
    status: int
    seconds: float
    output: str
    results: dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One edit in one mode."""

    edit: Edit
    status: int
    seconds: float
    # Fuzzing's runs and seconds up to its first failure: infinite if it had none, and None if it was not tried.
    runs_to_failure: float | None = None
    seconds_to_failure: float | None = None

    def __str__(self) -> str:
        runs = self.runs_to_failure
        fuzzed = "" if runs is None else f", fuzzed at run {runs:,}" if math.isfinite(runs) else ", not by fuzzing"
        return f"status {self.status} in {self.seconds:.1f} s{fuzzed}"


def kernproof(verb: str, code: str, edit: Edit, *arguments: str) -> Command:
    with tempfile.TemporaryDirectory(prefix="kernproof-") as out:
        selection = [code, f"--kernel={edit.kernel}", f"--target={edit.target}", f"--out={out}"]
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "kernproof", verb, *selection, *arguments], capture_output=True, text=True
        )
        seconds, output, stored = time.perf_counter() - started, done.stdout + done.stderr, Path(out, "results.json")
        # An edit that does not compile gives status 2 as well, which must not count as a finding of unchecked code.
        if not stored.exists():
            raise KernproofError(f"{edit.name}: `kernproof {verb}` gave no results:\n{output[-2000:]}")
        return Command(done.returncode, seconds, output, json.loads(stored.read_text()))


def _first_failure(code: str, edit: Edit, cap: int, *arguments: str) -> tuple[float | None, float | None]:
    """Fuzzing goes on after a failure, so the seconds are those of that many runs at its mean rate."""
    # Most failures come early, so a short try saves most of the time.
    for count in dict.fromkeys([min(cap, _FIRST_TRY), cap]):
        done = kernproof("fuzz", code, edit, "--no-shrink", f"--count={count}", f"--seed={FUZZ_SEED}", *arguments)
        if done.status == FAILED:
            break
    else:
        return math.inf, math.inf
    fuzz, runs = done.results["run"]["fuzz"], sum(done.results["counts"][outcome] for outcome in CHECKED)
    first = fuzz.get("first_failure")
    return first, first and fuzz["seconds"] * min(1, first / runs)


def trial(edit: Edit, mode: str, cap: int = 0, arguments: Sequence[str] = ()) -> Trial:
    """Runs the edited kernel. With a cap, a fault is also fuzzed for that many runs."""
    with tempfile.TemporaryDirectory(prefix="kernproof-") as folder:
        code, flags = edit.apply(Path(folder)), (*MODES[mode], *arguments)
        run = kernproof("run", code, edit, *flags)
        fuzzed = _first_failure(code, edit, cap, *flags) if cap and edit.is_fault else (None, None)
    return Trial(edit, run.status, run.seconds, *fuzzed)


def witness_fails(edit: Edit, arguments: Sequence[str] = ()) -> bool:
    with tempfile.TemporaryDirectory(prefix="kernproof-") as folder:
        cases = f"--cases={edit.witness_file(Path(folder))}"
        done = kernproof("run", edit.apply(Path(folder)), edit, cases, *MODES["blind"], *arguments)
    if not any(done.results["counts"][outcome] for outcome in CHECKED):
        raise KernproofError(f"{edit.name}: its witness was not run:\n{done.output[-2000:]}")
    return done.status == FAILED


def is_sound(edit: Edit, arguments: Sequence[str] = ()) -> bool:
    """Whether the witness fails because of the fault, and of nothing else in the edit or the library."""
    return not witness_fails(edit.mended(), arguments) and (not edit.is_fault or witness_fails(edit, arguments))


def select(patterns: Sequence[str], *, held_back: bool = False) -> list[Edit]:
    """The edits whose name or kind matches one of the patterns, or all if there is none."""
    edits = faults(held_back=True) if held_back else faults() | harmless()
    return [
        edit
        for edit in edits.values()
        if any(fnmatch(word, pattern) for word in (edit.name, edit.label) for pattern in patterns or ["*"])
    ]


def measure(
    edits: Sequence[Edit], modes: Sequence[str], cap: int, arguments: Sequence[str] = ()
) -> dict[str, list[Trial]]:
    """Prints a line for each edit as it goes. The unedited library is built first, and that is not timed."""
    with tempfile.TemporaryDirectory(prefix="kernproof-") as folder:
        code = f"--cmsis-nn={copy_of_snapshot(Path(folder))}"
        for edit in {edit.target: edit for edit in edits if not edit.table}.values():
            for mode in modes:
                kernproof("run", code, edit, *MODES[mode], *arguments)
    trials: dict[str, list[Trial]] = {mode: [] for mode in modes}
    for edit in edits:
        for mode in modes:
            trials[mode].append(trial(edit, mode, cap, arguments))
        columns = "".join(f"{f'{mode}: {trials[mode][-1]}':<52}" for mode in modes)
        click.echo(f"{edit.name:<36}{edit.label:<11}{columns}".rstrip())
    return trials


def median_of(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median_high(known) if len(known) == len(values) else None


def _figures(trials: Sequence[Trial], cap: int) -> Iterator[tuple[str, str]]:
    def share(group: Sequence[Trial], status: int) -> str:
        count = sum(item.status == status for item in group)
        return f"{count} of {len(group)} ({count / len(group):.0%})"

    def median(value: Callable[[Trial], float | None], decimals: int) -> str:
        middle = median_of([value(item) for item in wrong])
        if middle is None:
            return "not measured"
        return f"{middle:,.{decimals}f}" if math.isfinite(middle) else f"none in {cap:,} runs"

    wrong, right = ([item for item in trials if item.edit.is_fault == wanted] for wanted in (True, False))
    if wrong:
        yield "Faults caught (status 1)", share(wrong, FAILED)
        yield "  not checked (status 2)", share(wrong, UNCHECKED)
        yield "  passed (status 0)", share(wrong, PASSED)
        yield "  median seconds of a run", median(lambda item: item.seconds, 1)
        yield "  most seconds of a run", f"{max(item.seconds for item in wrong):.1f}"
    if wrong and cap:
        yield "  median runs to a failure", median(lambda item: item.runs_to_failure, 0)
        yield "  median seconds to a failure", median(lambda item: item.seconds_to_failure, 2)
    if right:
        yield "False alarms (status 1)", share(right, FAILED)
        yield "  not checked (status 2)", share(right, UNCHECKED)


def summary(trials: Mapping[str, Sequence[Trial]], cap: int) -> str:
    lines = [" " * 32 + "".join(f"{mode:<24}" for mode in trials)]
    for row in zip(*(_figures(group, cap) for group in trials.values()), strict=True):
        lines.append(f"{row[0][0]:<32}" + "".join(f"{figure:<24}" for _, figure in row))
    return "\n".join(line.rstrip() for line in lines)


@click.command(help=__doc__)
@click.argument("patterns", metavar="[NAME or KIND]...", nargs=-1)
@click.option(
    "--mode", "modes", multiple=True, type=click.Choice(list(MODES)), default=list(MODES), help="Default: both."
)
@click.option("--held-back", is_flag=True, help="Take the faults that are held back, and no other edits.")
@click.option("--cap", default=FUZZ_CAP, show_default=True, help="The most runs to fuzz a fault for. 0 for none.")
@click.option("--verify", is_flag=True, help="Only check that each witness fails, and passes once its fault is mended.")
@click.option("-j", "--jobs", type=int, help="Passed on to kernproof.")
def main(
    patterns: tuple[str, ...], modes: tuple[str, ...], held_back: bool, cap: int, verify: bool, jobs: int | None
) -> None:
    edits = select(patterns, held_back=held_back)
    if not edits:
        raise click.UsageError("No edit has such a name or kind.")
    arguments = [f"--jobs={jobs}"] if jobs else []
    try:
        if not verify:
            click.echo(summary(measure(edits, modes, cap, arguments), cap))
        elif unsound := [edit.name for edit in edits if not is_sound(edit, arguments)]:
            raise click.ClickException(f"These witnesses prove nothing: {', '.join(unsound)}")
        else:
            click.echo(f"All {len(edits)} witnesses hold.")
    except KernproofError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
