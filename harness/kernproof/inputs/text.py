"""The text of a user's file, however an editor saved it."""

import io
import re
from pathlib import Path

from kernproof.errors import KernproofError

MAX_FILE_BYTES = 8 << 20

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# Text that is pasted from a web page has no-break spaces in its layout. Those inside a name or a path stay.
_NO_BREAK_SPACE = re.compile(r"(?<![^\s:=,-])\xa0|\xa0(?=[\s=#]|$)")


def _decode(content: bytes, source: str) -> str:
    import chardet  # Here, because a run that reads no file of the user's need not wait for it.

    try:
        found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise KernproofError(f"{source}:1: this is not a text file. Save it as UTF-8.") from None


def as_text(content: str | bytes, source: str) -> str:
    """Every line of it ends in a line feed alone."""
    if len(content) > MAX_FILE_BYTES:
        raise KernproofError(
            f"{source}:1: the file is over {MAX_FILE_BYTES >> 20} MiB. Split it, and keep tensors in .npy files."
        )
    text = io.StringIO(content if isinstance(content, str) else _decode(content, source), newline=None).read()
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise KernproofError(f"{source}:{line}: this is not text: it has the character {control[0]!r}. Check the file.")
    return _NO_BREAK_SPACE.sub(" ", text)


def read_bytes(path: Path) -> bytes:
    """No more than shows that a file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise KernproofError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), str(path))
