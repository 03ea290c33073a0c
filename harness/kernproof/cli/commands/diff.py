"""kernproof diff"""

from dataclasses import replace
from pathlib import Path

import click

from kernproof.cli import completion
from kernproof.cli.comparing import comparison_options, show_comparison
from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import firmware_options
from kernproof.engine.executor import Executor
from kernproof.engine.interrupts import uninterrupted
from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import settings_from
from kernproof.engine.sources import Suite
from kernproof.errors import KernproofError
from kernproof.reports.comparison import Comparison
from kernproof.reports.comparison_text import Additions, as_markdown, explained_changes
from kernproof.reports.folder import RUN_FILES, claim, write_folder, write_replays
from kernproof.tasks.diff.bisect import bisect, read_history
from kernproof.tasks.diff.old_run import run_old
from kernproof.tasks.diff.plans import plan_both
from kernproof.tasks.guide.found import FoundCases
from kernproof.tasks.guide.stage import add_lines, searched

MARKDOWN = "diff.md"


@click.command("diff", cls=GroupedCommand)
@click.argument("old", shell_complete=completion.files)
@click.argument("new", shell_complete=completion.files)
@click.option("--bisect", "bisects", is_flag=True, help="Also find the commit that caused each regression.")
@comparison_options
@firmware_options
def command(
    old: str, new: str, bisects: bool, threshold: float, markdown: Path | None, jobs: int, out: Path, **options: object
) -> int:
    """Run two copies of CMSIS-NN, and say what changed.

    OLD and NEW are anything that --cmsis-nn takes, such as `.@main` and `.`. Only the kernels whose machine code
    differs are run. The exit status is 1 on a regression.
    """
    if options["cmsis_nn"] or options["baseline"]:
        raise KernproofError("OLD and NEW name the libraries. Leave out --cmsis-nn and --baseline.")
    settings = settings_from(options, channel="semihosting")
    history = read_history(old, new) if bisects else None
    plans, suite = plan_both(settings, old, new), Suite(settings.seed)
    with claim(out, (*RUN_FILES, MARKDOWN)):
        with Executor(plans.new, jobs, quiet=False) as executor:
            with Executor(plans.old, jobs, quiet=False) as earlier:
                # NEW is built first, being the likelier to fail.
                earlier.build([*plans.new.setups, *plans.old.setups])
                found = FoundCases([searched(earlier), guide := searched(executor)])
                before = run_old(earlier, suite, found, plans.old_unchecked)
            executor.known_defects.adopt(earlier.known_defects, before.results)
            after, complete = Recorder(executor, suite), False
            after.not_checked += plans.new_unchecked
            try:
                after.run_all()
                after.results += [run.result for run in found.run(executor)]
                add_lines(guide, found, after)
                complete = not executor.lost
            finally:
                with uninterrupted():
                    record = after.record(complete=complete)
                    comparison = Comparison(before, record, threshold, require_all=settings.require_all)
                    additions = Additions("diff", (plans.note,), folder=out)
                    write_folder(record, out, {MARKDOWN: as_markdown(comparison, additions)})
                    write_replays(explained_changes(comparison), record.run, out)
            if history:
                additions = replace(additions, culprits=sorted(bisect(executor, old, history, comparison)))
        return show_comparison(comparison, additions, filter(None, [out / MARKDOWN if history else None, markdown]))
