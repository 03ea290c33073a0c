"""kernproof debug"""

from dataclasses import replace
from pathlib import Path

import click

from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import case_options, defect_option, firmware_options
from kernproof.engine.describe import describe
from kernproof.engine.executor import Executor
from kernproof.engine.settings import settings_from
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.reports.text import explain_on_screen
from kernproof.reports.words import printable
from kernproof.results.result import Result
from kernproof.spec.call import NO_TRIALS
from kernproof.spec.operator import Case
from kernproof.tasks.debug import debug, find_gdb
from kernproof.tasks.suite import plan_cases

_SCRIPT = click.Path(exists=True, dir_okay=False, path_type=Path)


def _best_run(executor: Executor, case: Case) -> tuple[Result, Setup]:
    """The first that goes wrong, or else one that passes."""
    tried: list[tuple[Result, Setup]] = []
    for setup in executor.plan.setups:
        result = executor.check([case], setup, given=True)[0]
        if result.findings:
            return result, setup
        tried.append((result, setup))
    return max(tried, key=lambda pair: pair[0].outcome == "pass")


@click.command("debug", cls=GroupedCommand)
@case_options
@defect_option
@click.option("--batch", "script", type=_SCRIPT, metavar="FILE", help="Run this GDB script, and exit.")
@firmware_options
def command(
    files: tuple[Path, ...],
    texts: tuple[str, ...],
    defects: tuple[str, ...],
    script: Path | None,
    jobs: int,
    out: Path,
    **options: object,
) -> int:
    """Stop one case at its kernel's first instruction, under GDB.

    It picks a target on which the case goes wrong. In GDB, type `fault` to run on to the stray access or fault.
    """
    gdb, settings = find_gdb(), settings_from(options, channel="semihosting", debug=True)
    if settings.hardware_map:
        raise KernproofError("debug runs on QEMU. Leave out --hardware-map.")
    plan, source = plan_cases(settings, files, texts, defects)
    cases = (
        [source.case(kernel, number) for kernel in plan.kernels for number in range(source.count(kernel))]
        if source.given
        else []
    )
    if len(cases) != 1:
        raise KernproofError("debug takes one case. Give it with --case, or name a known defect with --defect.")
    (case,), executor = cases, Executor(plan)
    result, setup = _best_run(executor, case)
    click.echo(printable(explain_on_screen(result, describe(executor, built=False))) + "\n")
    if result.static_data:
        # `fault` would stop at that write, which this kernel may make.
        case = replace(case, trials=NO_TRIALS)
    if debug(gdb, setup, case, script):
        raise KernproofError("GDB ended with an error. Its message is above: correct that, and run this again.")
    return 0
