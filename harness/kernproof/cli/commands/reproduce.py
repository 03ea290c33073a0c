"""kernproof reproduce"""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click
from click.core import ParameterSource
from msgspec.structs import replace

from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import PATH, case_options, executing, firmware_options, joint_status, strict_option
from kernproof.engine.executor import Checked
from kernproof.engine.plan import catalogue_of, make_plan
from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import Settings, settings_from
from kernproof.engine.sources import GivenCases
from kernproof.errors import KernproofError
from kernproof.inputs.cases import given_cases
from kernproof.reports.text import fitted, problem
from kernproof.results.record import Record
from kernproof.results.result import Result
from kernproof.results.stored import read_record
from kernproof.spec.catalogue import Catalogue
from kernproof.spec.operator import Case
from kernproof.tasks.fuzzing.causes import Cause, causes_of, findings_of
from kernproof.tasks.fuzzing.failures import examine
from kernproof.tasks.reproducer.folder import case_of, write_reproducer
from kernproof.tasks.reproducer.stored import distinct_failures, stored_options, with_tensors_found

_WRONG = "The failures are still there. Send each reproducer's folder to whoever maintains the kernel."


def _reproduce(
    settings: Settings, catalogue: Catalogue, cases: Sequence[Case], shrink: bool, jobs: int, out: Path
) -> Record:
    """Runs the cases again, since only a failure that is still there is worth sending."""
    plan, source = make_plan(settings, catalogue, [case.kernel for case in cases]), GivenCases(cases)
    with executing(plan, jobs, out, ()) as executor:
        runs = sorted(
            (run for batch in executor.run(source) for run in batch),
            key=lambda run: (run.setup, run.result.kernel, run.number),
        )
        failures: dict[object, tuple[Checked, Cause]] = {}
        for run in runs:
            found = run.result
            for cause in causes_of(replace(found, outcome="fail")):
                failures.setdefault((found.kernel, run.number, plan.setups[run.setup].build.path, cause), (run, cause))
            if not found.findings:
                click.echo(f"{found.outcome.upper()} {found.kernel} on {found.build}: nothing to reproduce.")
                click.echo(f"  {found.reason}\n" if found.reason else "", nl=False)

        def smallest(failure: tuple[Checked, Cause]) -> Result:
            run, cause = failure
            case = source.case(catalogue[run.result.kernel], run.number)
            return examine(executor, plan.setups[run.setup], cause, case, run.result)[1] if shrink else run.result

        recorder = Recorder(executor, source)
        recorder.results = [run.result for run in runs]
        description, tasks = recorder.run, list(failures.values())
        with closing(executor.each("Shrinking", smallest, tasks, lambda task: plan.setups[task[0].setup])) as answers:
            for (run, cause), result in answers:
                case, reported = case_of(result, catalogue), findings_of(result, cause)
                result = write_reproducer(plan.setups[run.setup], case, result, reported, description, out, out)
                click.echo(fitted(f"{run.result.outcome.upper()} {result.kernel} on {result.build}: {problem(result)}"))
                click.echo(f"  depends on: {result.depends_on}\n" if result.depends_on else "", nl=False)
                click.echo(f"  reproducer: {out / str(result.reproducer)}")
    return recorder.record(complete=True)


@click.command("reproduce", cls=GroupedCommand)
@click.argument("folder", type=PATH, required=False, metavar="[DIR]")
@case_options
@click.option("--shrink", is_flag=True, help="First reduce each failure to a small case, and try it on other builds.")
@strict_option
@firmware_options
def command(
    folder: Path | None,
    files: tuple[Path, ...],
    texts: tuple[str, ...],
    shrink: bool,
    strict: bool,
    jobs: int,
    out: Path,
    **options: Sequence[str],
) -> int:
    """Write a small C program that shows each failure without kernproof.

    It takes the failures from the results in DIR, or from running the cases that you give.
    """
    records: list[Record] = []
    if files or texts:
        if folder:
            raise KernproofError("Give either a folder of results, or --case or --cases, but not both.")
        settings = settings_from(options, strict=strict, channel="semihosting")
        catalogue = catalogue_of(settings)
        records.append(_reproduce(settings, catalogue, given_cases(catalogue, files, texts), shrink, jobs, out))
    else:
        folder = folder or out
        record = read_record(folder)
        if click.get_current_context().get_parameter_source("out") is ParameterSource.DEFAULT:
            out = folder if folder.is_dir() else folder.parent
        failures = list(distinct_failures(record, options["kernels"], options["targets"], strict))
        if not failures:
            click.echo(f"{folder} has no failure to reproduce. Add --strict to reproduce known defects too.")
            return 0
        for build in dict.fromkeys(result.build for result in failures):
            stored = stored_options(record.run.builds[build].arguments, options, folder)
            settings = settings_from(stored, strict=strict or bool(record.run.strict), channel="semihosting")
            catalogue = catalogue_of(settings)
            cases = [
                case_of(with_tensors_found(result, folder), catalogue) for result in failures if result.build == build
            ]
            records.append(_reproduce(settings, catalogue, cases, shrink, jobs, out))
    return joint_status(records, _WRONG)
