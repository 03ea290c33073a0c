"""kernproof compare"""

from pathlib import Path

import click

from kernproof.errors import KernproofError
from kernproof.reports.comparison import Comparison
from kernproof.reports.comparison_text import as_markdown, as_text, exit_status, obstacle
from kernproof.reports.folder import printable
from kernproof.reports.stored import read_record
from kernproof.storage import write_atomically

DEFAULT_THRESHOLD = 5.0


@click.command("compare")
@click.argument("old", type=click.Path(path_type=Path), metavar="OLD_DIR")
@click.argument("new", type=click.Path(path_type=Path), metavar="NEW_DIR")
@click.option(
    "--threshold",
    type=float,
    default=DEFAULT_THRESHOLD,
    metavar="PERCENT",
    help=f"A cost may move this much unremarked; inf ignores costs. Default: {DEFAULT_THRESHOLD:g}.",
)
@click.option("--strict", is_flag=True, help="A case that is no longer run is a regression too.")
@click.option("--markdown", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="Write it here too.")
def command(old: Path, new: Path, threshold: float, strict: bool, markdown: Path | None) -> int:
    """List what regressed between two runs."""
    if not threshold >= 0:
        raise KernproofError(f"--threshold {threshold:g} is not a percentage. Give a number from 0 up.")
    comparison = Comparison(read_record(old), read_record(new), threshold, strict=strict)
    click.echo(printable(as_text(comparison)))
    if markdown:
        text = printable(as_markdown(comparison))
        # Renaming a draft over something like /dev/stdout would replace it.
        if markdown.is_symlink() or (markdown.exists() and not markdown.is_file()):
            markdown.write_text(text, "utf-8")
        else:
            write_atomically(markdown, text)
    if problem := obstacle(comparison):
        click.echo(f"kernproof: {problem}", err=True)
    return exit_status(comparison)
