"""Reads counters with the compiler's own gcov."""

import json
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kernproof.build.compiler import Compiler
from kernproof.build.tools import run_tool

# In a file of counters: when the object was compiled, and the number and checksums of its first function.
_STAMP, _FIRST_FUNCTION = slice(8, 12), slice(24, 36)


class Point(NamedTuple):
    """A line, or with `branch` one way out of it."""

    file: str
    line: int
    unit: str  # the source file of the object
    function: str | None
    branch: int | None


def split_dump(dump: bytes) -> Iterator[bytes]:
    """The .gcda contents in what firmware/coverage/counters.c wrote."""
    position = 0
    while position + 4 <= len(dump) and (length := struct.unpack_from("<I", dump, position)[0]):
        yield dump[position + 4 : position + 4 + length]
        position += 4 + length


def _belongs_to(notes: bytes, counters: bytes) -> bool:
    """Objects that were compiled in the same millisecond have the same stamp."""
    return counters[_STAMP] == notes[_STAMP] and counters[_FIRST_FUNCTION] in notes


def read_points(compiler: Compiler, objects: Sequence[Path], counters: Sequence[bytes] | None) -> dict[Point, bool]:
    """Whether each point of the objects that ran was reached. With no `counters`, every point of every object."""
    with tempfile.TemporaryDirectory(prefix="kernproof-") as name:
        folder = Path(name)
        for path in objects:
            notes = path.with_suffix(".gcno").read_bytes()
            own = next((content for content in counters or () if _belongs_to(notes, content)), None)
            if counters is None or own:
                (folder / f"{path.stem}.gcno").write_bytes(notes)
            if own:
                (folder / f"{path.stem}.gcda").write_bytes(own)
        files = sorted(path.name for path in folder.glob("*.gcno"))
        command = [compiler.binutil("gcov"), "--json-format", "--stdout", "--branch-probabilities", *files]
        output = run_tool(command, "gcov could not read the counters:", cwd=folder) if files else ""

    return {point: hit for report in output.splitlines() for point, hit in _points(json.loads(report)["files"]).items()}


def _points(sources: list[dict[str, Any]]) -> dict[Point, bool]:
    """Says which of one object's points were reached. Code that is always inlined belongs to no function."""
    unit = next((source["file"] for source in sources if source["file"].endswith(".c")), "")
    points: dict[Point, bool] = {}
    for source in sources:
        if Path(source["file"]).is_absolute():
            continue  # the compiler's own headers
        for line in source["lines"]:
            counts = {None: line["count"]} | {index: way["count"] for index, way in enumerate(line["branches"])}
            for branch, count in counts.items():
                point = Point(source["file"], line["line_number"], unit, line.get("function_name"), branch)
                points[point] = points.get(point, False) or count > 0
    return points
