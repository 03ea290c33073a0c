"""The folders of a run's failures."""

import itertools
import re
import shutil
from pathlib import Path

import yaml

from kernproof.storage import write_atomically
from kernproof.verdict.finding import Result

FAILURES = "failures"
CASE_FILE = "case.yaml"
_SIGNATURE = "# Found by kernproof.\n"


def clear_failures(out: Path) -> None:
    """Removes the folders that an earlier run wrote, and no others."""
    for case_file in out.glob(f"{FAILURES}/*/{CASE_FILE}"):
        if case_file.read_bytes().startswith(_SIGNATURE.encode()):
            shutil.rmtree(case_file.parent)


def write_case(result: Result, out: Path, label: str) -> Path:
    """Makes a new folder for this failure, with its case file, and notes that in `result`."""
    stem = re.sub(r"[^\w-]+", "-", f"{result['kernel']}-{label}", flags=re.ASCII)[:120]
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    folder = next(path for name in names if not (path := out / FAILURES / name).exists())
    entry = yaml.safe_dump([result["case"]], default_flow_style=None, sort_keys=False, allow_unicode=True)
    write_atomically(folder / CASE_FILE, _SIGNATURE + entry)
    result["case_file"] = (folder / CASE_FILE).relative_to(out).as_posix()
    return folder
