"""kernproof compare"""

from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace

from kernproof.cli.comparing import comparison_options, show_comparison
from kernproof.cli.require_all import require_all_option
from kernproof.errors import KernproofError
from kernproof.reports.case_index import CaseIndex
from kernproof.reports.comparison import Comparison
from kernproof.reports.comparison_text import NO_ADDITIONS
from kernproof.results.record import Record
from kernproof.results.result import CaseEntry
from kernproof.results.stored import Cases, read_record


def _completed(case: CaseEntry) -> CaseEntry:
    # The operators need NumPy, which is slow to import.
    from kernproof.ops import built_in

    if kernel := built_in().get(str(case.get("kernel"))):
        given = {key: value for key, value in case.items() if key not in ("kernel", "name", "data")}
        with suppress(KernproofError):
            return kernel.case(given).entry() | case
    return case


def _with_defaults(record: Record) -> Record:
    """A later release may give an operator another parameter, and a case that leaves it out is still the same."""
    index = CaseIndex(record.results)
    cases = list(map(_completed, index.cases))
    results = [replace(result, case=cases[index.number(result)]) for result in record.results]
    return Record(record.run, record.not_checked, results, record.counts)


@click.command("compare")
@click.argument("old", type=click.Path(path_type=Path), metavar="OLD_DIR")
@click.argument("new", type=click.Path(path_type=Path), metavar="NEW_DIR")
@comparison_options
@click.option("--strict", is_flag=True, help="A case that is no longer run is a regression too.")
@require_all_option
def command(old: Path, new: Path, threshold: float, strict: bool, require_all: bool, markdown: Path | None) -> int:
    """Compare two folders of results, and list what got worse or better."""
    cases: Cases = {}
    records = read_record(old, cases), read_record(new, cases)
    if records[0].run.kernproof != records[1].run.kernproof:
        records = _with_defaults(records[0]), _with_defaults(records[1])
    comparison = Comparison(*records, threshold, strict=strict, require_all=require_all)
    return show_comparison(comparison, NO_ADDITIONS, filter(None, [markdown]))
