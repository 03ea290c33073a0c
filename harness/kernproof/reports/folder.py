"""The folder that a run writes. New files gather in a draft, and replace the earlier ones only once all are whole."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kernproof.errors import KernproofError
from kernproof.reports.ownership import LAYER_CASES, LAYERS, ours_in
from kernproof.reports.replay import save_long_cases
from kernproof.reports.words import listed, printable
from kernproof.results.record import RESULTS, Record
from kernproof.results.result import Result
from kernproof.results.run import Run
from kernproof.results.stored import record_json

DEFAULT_FOLDER = Path("build/results")
HTML, MARKDOWN, JUNIT = REPORTS = "index.html", "report.md", "junit.xml"
RUN_FILES = (RESULTS, *REPORTS)
# A large file comes in pieces, so that it is never in memory as a whole.
Content = str | bytes | Iterable[str | bytes]
_LOCK, _DRAFT = ".kernproof.lock", ".kernproof.draft"
# This is room for the results of a few kernels.
_TRIAL_BYTES = 1 << 20
_MAKE_ROOM = "The earlier files there are unchanged. Make room, or choose another --out."


@contextmanager
def _writing(folder: Path, advice: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KernproofError(f"Results cannot be written to {folder}: {error.strerror or error}. {advice}") from None


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _replaced(folder: Path, names: Iterable[str]) -> list[Path]:
    """Our earlier files that those with these relative `names` replace. Anything else in their way is an error."""
    paths = [Path(name) for name in names]
    ours = [path for top in dict.fromkeys(path.parts[0] for path in paths) for path in ours_in(folder, top)]
    known = set(ours)
    in_the_way = (folder / path for path in paths if os.path.lexists(folder / path))
    if foreign := [str(path) for path in in_the_way if known.isdisjoint([path, *path.parents])]:
        raise KernproofError(
            f"kernproof did not write {listed(foreign)}, and will not replace {'them' if foreign[1:] else 'it'}. "
            "Choose another --out."
        )
    return ours


def draft_of(folder: Path) -> Path:
    """Where a task puts its own files. They move into `folder` together with the results."""
    (folder / _DRAFT).mkdir(parents=True, exist_ok=True)
    return folder / _DRAFT


@contextmanager
def claim(folder: Path, names: Iterable[str] = RUN_FILES) -> Iterator[None]:
    """Keeps other runs out of `folder`, and refuses it if the files with these `names` cannot be written there.

    If nothing is written, it leaves no trace.
    """
    with ExitStack() as held:
        with _writing(folder, "Choose another --out."):
            for missing in [path for path in (*reversed(folder.parents), folder) if not path.exists()]:
                missing.mkdir(exist_ok=True)
                held.callback(_remove_if_empty, missing)
            if not folder.is_dir():
                raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
            try:
                held.enter_context(FileLock(folder / _LOCK, blocking=False))
            except Timeout:
                raise KernproofError(
                    f"Another kernproof is writing its results to {folder}. Wait for it, or choose another --out."
                ) from None
            # It goes while it is still held. filelock does not count a lock on a file that has gone.
            held.callback((folder / _LOCK).unlink, missing_ok=True)
            # A run that was killed may have left its draft.
            _remove(folder / _DRAFT)
            held.callback(_remove, folder / _DRAFT)
            _replaced(folder, [LAYER_CASES if name == LAYERS else name for name in names])
            with tempfile.TemporaryFile(dir=folder) as trial:
                trial.write(bytes(_TRIAL_BYTES))
        yield


def write_files(folder: Path, contents: Mapping[str, Content]) -> None:
    """Puts these files into `folder` with all that its draft holds, or else changes nothing."""
    try:
        with _writing(folder, _MAKE_ROOM):
            draft = draft_of(folder)
            for name, content in contents.items():
                with (draft / name).open("wb") as file:
                    for piece in [content] if isinstance(content, str | bytes) else content:
                        file.write(printable(piece).encode() if isinstance(piece, str) else piece)
            names = sorted(str(path.relative_to(draft)) for path in draft.rglob("*") if path.is_file())
            earlier = _replaced(folder, names)
            # An empty folder in the draft still replaces what we wrote into the earlier one.
            earlier += [old for path in draft.iterdir() if path.is_dir() for old in ours_in(folder, path.name)]
        with _writing(folder, "Choose another --out."):
            _swap(folder, draft, names, earlier)
    finally:
        _remove(folder / _DRAFT)


def _swap(folder: Path, draft: Path, names: list[str], earlier: list[Path]) -> None:
    """It only renames and removes, so it needs no room and takes next to no time."""
    for path in earlier:
        if path.is_dir():
            _remove(path)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)
    new = {folder / name for name in names}
    for path in set(earlier) - new:
        if path.is_file():
            path.unlink()
        if path.parent != folder:
            _remove_if_empty(path.parent)


def _reports(record: Record, folder: Path) -> dict[str, Content]:
    # They are imported here, so that a command that writes no report does not load them.
    from kernproof.reports.case_index import CaseIndex
    from kernproof.reports.html import html_report
    from kernproof.reports.junit import junit_report
    from kernproof.reports.markdown import markdown_report
    from kernproof.reports.overview import Overview

    overview, index = Overview(record, folder), CaseIndex(record.results)
    return {
        JUNIT: junit_report(overview, index),
        MARKDOWN: markdown_report(overview),
        HTML: html_report(overview, index),
    }


def write_replays(results: Iterable[Result], run: Run, folder: Path) -> None:
    with _writing(folder, "Make room, or choose another --out."):
        save_long_cases(results, run, folder)


def write_reports(record: Record, folder: Path) -> None:
    write_files(folder, _reports(record, folder))


def write_folder(record: Record, folder: Path, more: Mapping[str, str] | None = None) -> None:
    """Writes the results, their reports, and any `more` files by their names."""
    write_files(folder, {RESULTS: record_json(record), **_reports(record, folder), **(more or {})})
