"""kernproof bench"""

import json
from pathlib import Path

import click

from kernproof.cli.help import GroupedCommand
from kernproof.cli.shared import failures_text, firmware_options, joint_status
from kernproof.engine.executor import Executor
from kernproof.engine.plan import Plan
from kernproof.engine.recorder import Recorder
from kernproof.engine.settings import settings_from
from kernproof.engine.sources import GivenCases
from kernproof.errors import KernproofError
from kernproof.reports.folder import claim, write_files
from kernproof.reports.text import tally
from kernproof.results.record import Record
from kernproof.tasks.bench.measure import measure
from kernproof.tasks.bench.table import render

FORMAT = 1
_WRONG = "Some kernels failed, so their counts mean nothing. Look into each failure with its `replay` command above."


@click.command("bench", cls=GroupedCommand)
@firmware_options
def command(jobs: int, out: Path, **options: object) -> int:
    """Count the instructions of kernproof's own kernels, plain C and Arm's libraries.

    Without --target, it measures cortex-m4 and cortex-m55: the DSP extension, and Helium.
    """
    destination = out / "bench.json"

    def run(plan: Plan, source: GivenCases) -> Record:
        with Executor(plan, jobs, quiet=False) as executor:
            executor.build()
            recorder = Recorder(executor, source)
            recorder.run_all()
        return recorder.record(complete=True)

    settings = settings_from(options)
    with claim(out, [destination.name]):
        bench = measure(settings, run)
        click.echo(render(bench.rows, settings.mhz))
        for record in bench.records:
            if record.counts["pass"] < record.counts.total():
                click.echo("\n".join(["", *failures_text(record), tally(record)]))
        write_files(out, {destination.name: json.dumps({"format": FORMAT, "rows": bench.rows}, indent=1) + "\n"})
    click.echo(f"Results: {destination}")
    status = joint_status(bench.records, _WRONG)
    if status == 0 and not any(row["instructions"] or row["cycles"] for row in bench.rows):
        raise KernproofError("Nothing could be counted: the board has no cycle counter. Use another board, or QEMU.")
    return status
