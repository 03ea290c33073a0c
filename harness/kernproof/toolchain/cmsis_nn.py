"""Finding CMSIS-NN in what the user names, and saying which one it is."""

import re
from pathlib import Path
from typing import Any

from kernproof.errors import KernproofError
from kernproof.spec.library import CMSIS_NN, Library
from kernproof.storage import digest
from kernproof.toolchain.snapshot import COMMIT, snapshot

HEADER = "Include/arm_nnfunctions.h"
# The library's own switch for each of its code paths.
PATH_MACROS = {"dsp": "ARM_MATH_DSP", "mve": "ARM_MATH_MVEI"}


def open_cmsis_nn(source: str | None) -> Library:
    """The library at `source`, or the snapshot."""
    root = snapshot() if source is None else Path(source).expanduser().resolve()
    if not (root / HEADER).is_file():
        raise KernproofError(f"{root} is not CMSIS-NN: it has no {HEADER}. Give --cmsis-nn the library's folder.")
    return Library(CMSIS_NN, root, sources=("Source/*Functions/*.c",), headers=(HEADER,), include=("Include",))


def describe_cmsis_nn(library: Library, source: str | None) -> dict[str, Any]:
    headers = sorted(path.relative_to(library.root).as_posix() for path in library.root.glob("Include/**/*.h"))
    contents = [(name, digest((library.root / name).read_bytes())) for name in (*headers, *library.source_files())]
    revision = re.search(r"\$Revision:\s*V\.?([\d.]+)", (library.root / HEADER).read_text(errors="replace"))
    return {
        "name": "CMSIS-NN",
        "source": source or f"snapshot {COMMIT[:8]}",
        "header_revision": revision[1] if revision else None,
        "content_hash": digest(contents),
    }
