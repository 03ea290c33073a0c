"""What the commands that run firmware have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import click

from kernproof.build.cores import limit_jobs
from kernproof.build.tools import usable_cores
from kernproof.cli import completion
from kernproof.cli.main import complain
from kernproof.engine.executor import Executor
from kernproof.engine.interrupts import uninterrupted
from kernproof.engine.plan import Plan
from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import OPTIONS, Option
from kernproof.engine.sources import Source
from kernproof.errors import KernproofError
from kernproof.reports.folder import DEFAULT_FOLDER, RUN_FILES, claim, write_folder, write_replays
from kernproof.reports.profile import profile_text
from kernproof.reports.terminal import summary
from kernproof.reports.text import explain_all, explained_cases, fitted
from kernproof.reports.unchecked import FATAL_STEPS, closing_lines
from kernproof.reports.words import printable
from kernproof.results.record import Record
from kernproof.results.unchecked import NotChecked, exit_status
from kernproof.tasks.workaround.linking import with_workarounds

Command = TypeVar("Command", bound=Callable[..., object])
# Lines to print of a record.
Words = Callable[[Record], list[str]]

PATH = click.Path(path_type=Path)
strict_option = click.option("--strict", is_flag=True, help="Treat known defects of the library as failures too.")
defect_option = click.option(
    "--defect",
    "defects",
    multiple=True,
    metavar="ID",
    shell_complete=completion.defects,
    help="Run the smallest case that shows this known defect. Repeatable.",
)
profile_option = click.option("--profile", is_flag=True, help="Count instructions by function and by source line.")


def case_options(command: Command) -> Command:
    """Adds `files` and `texts`, for `given_cases`."""
    one = "Run this case, such as '{kernel: arm_avgpool_s8, input: [1, 4, 4, 3]}'. Repeatable."
    many = "Run the cases in this YAML or JSON file. Repeatable."
    command = click.option("--case", "texts", multiple=True, metavar="YAML", help=one)(command)
    return click.option("--cases", "files", type=PATH, multiple=True, metavar="FILE", help=many)(command)


def _switch(option: Option) -> Callable[[Command], Command]:
    """It gives None unless a flag is given, so that the project file can decide."""
    flags = "/".join(filter(None, [option.flag, option.negation]))
    return click.option(flags, option.name, help=option.help, is_flag=True, default=None)


def firmware_options(command: Command) -> Command:
    """Adds every setting's flag, `jobs` and `out`. Pass the settings on to `settings_from`."""
    command = click.option(
        "--out", type=PATH, default=DEFAULT_FOLDER, metavar="DIR", help=f"Where to write. Default: {DEFAULT_FOLDER}."
    )(command)
    command = click.option(
        "-j",
        "--jobs",
        type=click.IntRange(1),
        default=usable_cores,
        callback=lambda _context, _option, count: limit_jobs(count),
        metavar="N",
        help="How many processes to use. Default: one for each CPU of this computer.",
    )(command)
    name = command.__module__.rpartition(".")[2]
    for option in (option for option in reversed(OPTIONS) if name in option.only or not option.only):
        text = option.help + " Repeatable." * option.repeatable
        if option.type is bool:
            add = _switch(option)
        else:
            add = click.option(
                option.flag,
                option.name,
                help=text,
                metavar=option.metavar,
                type=option.type,
                multiple=True,
                shell_complete=completion.completer(option.flag, option.metavar),
            )
        command = add(command)
    return command


def _require_a_kernel(plan: Plan) -> None:
    """A typing mistake that stops every kernel from building must not cost the earlier results."""
    pairs = [(setup.builder, kernel) for setup in plan.setups for kernel in setup.kernels]
    if not any(builder.has(kernel) for builder, kernel in pairs):
        for builder, kernel in pairs:
            if obstacle := builder.obstacle(kernel):
                raise KernproofError(f"{builder.why_absent(kernel).rstrip('.')}. {obstacle.remedy}")


@contextmanager
def executing(plan: Plan, jobs: int, out: Path, names: Iterable[str] = RUN_FILES) -> Iterator[Executor]:
    """Yields an executor whose firmware is built, and holds `out` for the files with these `names`."""
    with claim(out, names), Executor(plan, jobs, quiet=False) as executor:
        executor.build()
        _require_a_kernel(plan)
        yield executor


def joint_status(records: Sequence[Record], if_wrong: str) -> int:
    """The exit status of a command that makes several runs, with its last lines as `concluded` prints them."""
    gaps, require_all = [entry for record in records for entry in record.gaps], records[0].run.require_all
    return concluded(if_wrong * any(record.counts["fail"] for record in records), gaps, require_all=require_all)


def concluded(wrong: str, gaps: Sequence[NotChecked], *, require_all: bool) -> int:
    """Prints the last lines, and returns the exit status. `wrong` is empty, or says what is wrong and what to do."""
    status = exit_status(bool(wrong), gaps, require_all=require_all)
    verdict = wrong or "There is no verdict, since not all that was asked for was checked." * bool(status)
    fatal = [step for kind, step in FATAL_STEPS.items() if any(entry.kind == kind for entry in gaps)]
    for line in filter(None, [verdict, *fatal, *closing_lines(gaps, status, require_all=require_all)]):
        click.echo(printable(fitted(line)))
    return status


def failures_text(record: Record, folder: Path | None = None) -> list[str]:
    wrong = [result for result in record.results if result.is_wrong]
    return [explain_all(wrong, record.run, folder) + "\n"] if wrong else []


def _conclude(record: Record, out: Path, preface: Words, closing: Words, *, lists_defects: bool) -> None:
    """A full disk does not cost the summary, nor a closed terminal the results."""
    where = ""
    try:
        write_folder(record, out)
        write_replays(explained_cases(record.results), record.run, out)
        where = f"Results: {out}"
    finally:
        with suppress(OSError):
            failures = failures_text(record, out if where else None)
            blocks = [*map(fitted, preface(record)), *profile_text(record), *failures]
            click.echo("\n".join([*blocks, *closing(record), summary(record, out, where, lists_defects=lists_defects)]))


def carry_out(
    plan: Plan,
    source: Source,
    jobs: int,
    out: Path,
    work: Callable[[Executor, Recorder], None],
    preface: Words = lambda _: [],
    closing: Words = lambda _: [],
    names: Iterable[str] = RUN_FILES,
    *,
    lists_defects: bool = False,
) -> int:
    """Does the `work`, and writes and prints its results however it ends. Returns the exit status."""
    record = None
    try:
        with executing(with_workarounds(plan, jobs), jobs, out, names) as executor:
            recorder, complete = Recorder(executor, source), False
            try:
                work(executor, recorder)
                complete = not executor.lost
            finally:
                with uninterrupted():
                    record = recorder.record(complete=complete)
                    _conclude(record, out, preface, closing, lists_defects=lists_defects)
    except (KeyboardInterrupt, KernproofError, OSError) as error:
        if record is None:
            raise
        complain(error)
        # A kernel that is at fault stays so, whatever else went wrong.
        return record.exit_status or 2
    return record.exit_status
