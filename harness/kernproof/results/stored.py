"""Writes results.json, reads it, and says what is wrong with one that cannot be trusted."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import Any, BinaryIO, NoReturn

import msgspec
from msgspec.structs import astuple, replace

from kernproof.errors import KernproofError, shortened
from kernproof.results.finding import Stored
from kernproof.results.older import add_kinds, up_to_date
from kernproof.results.record import FORMAT, RESULTS, Record
from kernproof.results.result import OUTCOMES, CaseEntry, Result
from kernproof.results.run import Run
from kernproof.results.unchecked import NotChecked

_encode = msgspec.json.Encoder().encode
# A suite's file is over 50 MB, so its results are written and read a few at a time, between these two lines.
_OPENING, _CLOSING = b' "results": [\n', b"]}\n"
_RESULTS_AT_A_TIME, _BYTES_AT_A_TIME = 1000, 1 << 18
# By their JSON. Every target runs the same cases, so results share them, to save time and memory.
Cases = dict[bytes, CaseEntry]


class Counts(Stored, frozen=True):
    """Runs by outcome. Fuzzing counts more runs than it lists."""

    passed: int = msgspec.field(name="pass")
    fail: int
    known: int
    skipped: int
    error: int


class _Versioned(Stored, frozen=True):
    format: int


class Document(_Versioned, frozen=True):
    """results.json. Later releases may add keys."""

    run: Run
    counts: Counts
    not_checked: tuple[NotChecked, ...]
    results: tuple[Result, ...]


def _line(result: Result) -> bytes:
    """msgspec is the quick way, but it writes an infinity as null and refuses half of a surrogate pair."""
    try:
        line = _encode(result)
        # Only the case, which stands before the outcome, can hold an infinity.
        if line.find(b"null", 0, line.rfind(b',"outcome":')) < 0:
            return line
    except UnicodeEncodeError:
        pass
    return json.dumps(msgspec.to_builtins(result), separators=(",", ":")).encode()


def record_json(record: Record) -> Iterator[bytes]:
    """Yields the file in pieces, with one result to a line, in an order that does not depend on the workers' speed."""
    builds = {key: index for index, key in enumerate(record.run.builds)}
    results = sorted(record.results, key=lambda result: (result.kernel, builds[result.build], result.runner))
    met = {item.defect for result in record.with_findings for item in result.findings}
    run = replace(record.run, defects={name: entry for name, entry in record.defects.items() if name in met})
    head = Document(FORMAT, run, Counts(*(record.counts[outcome] for outcome in OUTCOMES)), record.not_checked, ())
    yield json.dumps(msgspec.to_builtins(head), indent=1).rpartition("]")[0].encode() + b"\n"
    for start in range(0, len(results), _RESULTS_AT_A_TIME):
        yield b",\n" * bool(start) + b",\n".join(map(_line, results[start : start + _RESULTS_AT_A_TIME]))
    yield b"\n" + _CLOSING


def _contradictions(record: Record) -> Iterator[str]:
    """What is wrong with a file in which each value has the right type."""
    run = record.run
    for index, result in enumerate(record.results):
        if result.build not in run.builds:
            yield f"results[{index}] has the unknown build {result.build!r}"
        if result.runner not in run.runners:
            yield f"results[{index}] has the unknown runner {result.runner!r}"
        for item in result.findings:
            if item.defect is not None and item.defect not in record.defects:
                yield f"results[{index}] has the unknown defect {item.defect!r}"
    listed = Counter(map(attrgetter("outcome"), record.results))
    for outcome in OUTCOMES:
        counted = record.counts[outcome]
        # Fuzzing lists a run once for each distinct fault that it was the smallest to show.
        if (counted < 0 or (listed[outcome] and not counted)) if record.is_fuzzing else listed[outcome] != counted:
            yield f"it counts {counted:,} results as '{outcome}' and lists {listed[outcome]:,}"
    if any(entry.build not in run.builds or entry.runner not in run.runners for entry in record.fuzzed):
        yield "run.fuzzed has an unknown build or runner"
    for part in record.parts:
        if part.shard and not 1 <= part.shard[0] <= part.shard[1] < 10**6:
            yield f"{list(part.shard)} is not a shard"


def _refuse(path: Path, problem: object) -> NoReturn:
    words = shortened(str(problem), 200)
    raise KernproofError(f"{path} is damaged: {words}. Copy it again, or repeat the run that wrote it.") from None


def results_file(place: Path) -> Path:
    """`place` is a folder of results, or the file itself."""
    try:
        path = place / RESULTS if place.is_dir() else place
        if path.exists():
            return path
    except OSError as error:
        raise KernproofError(f"{place} cannot be read: {error.strerror}. Check its permissions.") from None
    raise KernproofError(f"{path} does not exist. Name the --out folder of a run.")


class _Line(Result, frozen=True, gc=False):
    """A result whose case is still JSON."""

    case: msgspec.Raw  # type: ignore[assignment]


def _results_in(file: BinaryIO, cases: Cases) -> Iterator[Result]:
    """Reads from the first result to the end of the file."""
    decode, decode_case = msgspec.json.Decoder(list[_Line]).decode, msgspec.json.Decoder(CaseEntry).decode
    is_closed = False
    while more := file.read(_BYTES_AT_A_TIME) + file.readline():
        for line in decode(b"[%b]" % more.removesuffix(b",\n").removesuffix(_CLOSING)):
            text, fields = bytes(line.case), astuple(line)
            case = cases.get(text) or cases.setdefault(text, decode_case(text))
            yield Result(
                intern(line.kernel), intern(line.target), intern(line.build), intern(line.runner), case, *fields[5:]
            )
        is_closed = more.endswith(_CLOSING)
    if not is_closed:
        raise ValueError("the results do not end")


def _parse(path: Path, cases: Cases) -> Any:
    """Reads a file as `record_json` lays it out. Python's parser is slower, reads any other, and words errors well."""
    with path.open("rb") as file, suppress(msgspec.DecodeError, ValueError):
        head = b"".join(itertools.takewhile(_OPENING.__ne__, file))
        return json.loads(head + _OPENING + _CLOSING) | {"results": list(_results_in(file, cases))}
    return json.loads(path.read_bytes())


def read_record(place: Path, cases: Cases | None = None) -> Record:
    """Records that are read with one table of `cases` share them."""
    path = results_file(place)
    try:
        plain = _parse(path, {} if cases is None else cases)
    except OSError as error:
        raise KernproofError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None
    except (ValueError, RecursionError) as error:
        _refuse(path, f"it is not JSON, or it was cut short ({error})")
    try:
        number = msgspec.convert(plain, _Versioned).format
        if number > FORMAT:
            raise KernproofError(
                f"{path} has format {number}, which is newer than this kernproof reads ({FORMAT}). Upgrade kernproof."
            )
        if number < 1:
            _refuse(path, f"there is no format {number}")
        add_kinds(plain)
        document = msgspec.convert(plain, Document)
    except (msgspec.ValidationError, UnicodeError) as error:
        _refuse(path, str(error).replace(" - at `$.", " at `"))
    counts: dict[str, int] = msgspec.to_builtins(document.counts)
    record = Record(document.run, document.not_checked, document.results, counts)
    for problem in _contradictions(record):
        _refuse(path, problem)
    return up_to_date(record)
