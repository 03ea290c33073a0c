"""kernproof workaround"""

from pathlib import Path

import click

from kernproof.build.workarounds import FLAGS_FILE, SOURCE_FILE, Workarounds
from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import PATH, concluded, firmware_options
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings, settings_from
from kernproof.engine.unchecked import boards_left_out
from kernproof.reports.folder import claim, write_files
from kernproof.tasks.model.check import ModelCheck
from kernproof.tasks.workaround.linking import survey
from kernproof.tasks.workaround.scope import Scope
from kernproof.tasks.workaround.text import model_survey_text, survey_text

_UNMENDED = "Do not rely on these workarounds yet. Change the build as it says above, and run this again."
_STILL_FAILS = "Do not ship: the model still fails. Deal with each failure above, and run this again."


def _write(workarounds: Workarounds, out: Path) -> None:
    flags = "".join(f"{flag}\n" for flag in workarounds.link_flags)
    write_files(out, {SOURCE_FILE: workarounds.source, FLAGS_FILE: flags})


def _for_library(settings: Settings, jobs: int, out: Path) -> int:
    plan = make_plan(settings)
    with claim(out, (SOURCE_FILE, FLAGS_FILE)):
        found = survey(plan, jobs, Scope.of_kernels(plan))
        unmended = found.unmended(jobs)
        _write(found.workarounds, out)
    click.echo(survey_text(found, unmended, out))
    return concluded(_UNMENDED * bool(unmended), boards_left_out(plan), require_all=settings.require_all)


def _for_model(settings: Settings, model: Path, jobs: int, out: Path) -> int:
    check = ModelCheck(settings, model, (), None, out)
    with claim(out, (SOURCE_FILE, FLAGS_FILE)):
        found = check.survey(jobs)
        record = check.record(found.linked(), jobs)
        _write(found.workarounds, out)
    click.echo(model_survey_text(found, record, out))
    return concluded(_STILL_FAILS * bool(record.counts["fail"]), record.gaps, require_all=settings.require_all)


@click.command("workaround", cls=GroupedCommand)
@click.argument("model", type=PATH, metavar="[MODEL]", required=False)
@firmware_options
def command(model: Path | None, jobs: int, out: Path, **options: object) -> int:
    """Write C that avoids the library's known defects, or only those that a model meets."""
    settings = settings_from(options, workarounds=True)
    return _for_model(settings, model, jobs, out) if model else _for_library(settings, jobs, out)
