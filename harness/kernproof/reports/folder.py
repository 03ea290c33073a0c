"""The folder that a run writes."""

from pathlib import Path

from kernproof.errors import KernproofError
from kernproof.reports.record import Record
from kernproof.storage import write_atomically

DEFAULT_FOLDER = Path("build/results")
RESULTS = "results.json"


def clear_folder(folder: Path) -> None:
    """Removes an earlier run's files, which would pass for this one's if it broke off."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RESULTS).unlink(missing_ok=True)
    except OSError as error:
        raise KernproofError(
            f"Results cannot be written to {folder}: {error.strerror}. Choose another --out."
        ) from None


def write_folder(record: Record, folder: Path) -> None:
    write_atomically(folder / RESULTS, record.to_json())
