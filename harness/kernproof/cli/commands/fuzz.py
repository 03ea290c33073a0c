"""kernproof fuzz"""

import functools
import math
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from kernproof.cli.shared import build_all, conclude, firmware_options, progress_bar, recording, strict_option
from kernproof.engine.pool import spread
from kernproof.engine.session import Session
from kernproof.engine.settings import settings_from
from kernproof.errors import KernproofError
from kernproof.fuzzing.failures import Failure, as_found, families, shrunk
from kernproof.fuzzing.search import Search, usable_jobs
from kernproof.fuzzing.tally import Tally
from kernproof.reports.folder import clear_folder
from kernproof.reports.record import Record
from kernproof.reproducer.folder import clear_failures, write_case

DEFAULT_SECONDS = 60
# Where there is no terminal to redraw, a line this often shows that the run is alive.
_SECONDS_BETWEEN_LINES = 10


def _search(search: Search, jobs: int, tally: Tally) -> None:
    started = last_line = time.monotonic()
    with progress_bar() as progress, closing(search.run(jobs)) as pieces:
        bar = progress.add_task("Fuzzing", total=search.planned())
        for piece in pieces:
            tally.absorb(piece)
            now, runs = time.monotonic(), tally.counts.total()
            state = f"{runs / (now - started):,.0f} a second, {tally.counts['fail']:,} failed"
            progress.update(bar, completed=runs, description=f"Fuzzing ({state})")
            if progress.disable and now - last_line > _SECONDS_BETWEEN_LINES:
                click.echo(f"{runs:,} runs, {state}", err=True)
                last_line = now


def _shrink_all(session: Session, tally: Tally, jobs: int, settled: dict[int, list[Failure]]) -> None:
    found = families(tally.sightings.values())
    work = functools.partial(lambda number: (number, shrunk(session, found[number])))
    answers = spread(work, range(len(found)), max(1, min(usable_jobs(session, jobs), len(found))))
    with progress_bar() as progress, closing(answers):
        for number, failures in progress.track(answers, total=len(found), description="Shrinking"):
            settled[number] = failures


def _store(search: Search, tally: Tally, settled: dict[int, list[Failure]], record: Record, out: Path) -> None:
    record.counts = tally.counts
    record.add([], tally.runners)
    record.run["fuzz"]["cases"] = {kernel.name: tally.cases[kernel.name] for kernel in search.stations}
    for number, family in enumerate(families(tally.sightings.values())):
        for failure in settled.get(number) or as_found(family):
            record.results.append(failure.result)
            if failure.result["findings"]:
                write_case(
                    failure.result, out, failure.cause.detail if failure.cause.kind == "known" else failure.cause.kind
                )


@click.command("fuzz")
@click.option("--count", type=click.IntRange(1, 10**15), metavar="N", help="Cases for each kernel and target.")
@click.option("--seconds", type=float, metavar="T", help=f"Search for this long instead. Default: {DEFAULT_SECONDS}.")
@click.option("--shrink/--no-shrink", default=True, help="Shrink each failure, and find what it depends on. Default.")
@strict_option
@firmware_options
def command(
    count: int | None, seconds: float | None, shrink: bool, strict: bool, jobs: int, out: Path, **options: Any
) -> int:
    """Run random cases, and shrink those that fail."""
    if count is not None and seconds is not None:
        raise KernproofError("--count and --seconds each say when to stop. Give one of the two.")
    if seconds is not None and not 0 < seconds < math.inf:
        raise KernproofError(f"--seconds {seconds:g} is not a length of time. Give a number above 0.")
    clear_folder(out)
    clear_failures(out)
    session = Session(settings_from(options, strict=strict, channel="semihosting"))
    click.echo(f"Seed: {session.settings.seed}")
    build_all(session)
    search, tally = Search(session, count, None if count else seconds or DEFAULT_SECONDS), Tally()
    settled: dict[int, list[Failure]] = {}
    with recording(session, out) as record:
        record.run["fuzz"] = {}
        started = time.monotonic()
        try:
            try:
                _search(search, jobs, tally)
            finally:
                record.run["fuzz"]["seconds"] = spent = round(time.monotonic() - started, 3)
                click.echo(
                    f"{tally.counts.total():,} runs in {spent:.1f} s: {tally.counts.total() / spent:,.0f} a second."
                )
            if shrink:
                _shrink_all(session, tally, jobs, settled)
        finally:
            _store(search, tally, settled, record, out)
    return conclude(record, out)
