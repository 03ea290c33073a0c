"""The faults and harmless edits in planted/, and how one becomes an edited snapshot, or a user's project."""

import json
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from kernproof.build.libraries.snapshot import snapshot
from kernproof.errors import KernproofError

PLANTED = Path(__file__).resolve().parent / "planted"
CHOICE = re.compile(r"`([^`]*?) ## ([^`]*)`")
HELPERS = '#include "arm_nnsupportfunctions.h"\n'


@dataclass(frozen=True)
class Edit:
    name: str
    kind: str
    about: str
    kernel: str
    target: str
    # A case that reaches the edit. It fails if the edit is a fault, and passes once that is mended.
    witness: dict[str, Any]
    # C, in which `WRONG ## RIGHT` gives the fault and what mends it.
    code: str = ""
    # A pattern for the functions to edit, if not the kernel. The code goes at their start, unless a key below is given.
    function: str = ""
    # The code goes before the first line in the function that matches this.
    before: str = ""
    # The code takes the place of the first match of this in the function.
    replace: str = ""
    # A fault with no code: the whole lines of the first match of this in the function are taken out.
    delete: str = ""
    # The witness's own data: for each tensor, its `shape` and the values to `repeat`.
    tensors: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    # For a kernel of a user's own, whose whole source is the code: its header, and its table in the project file.
    header: str = ""
    table: str = ""

    @property
    def is_fault(self) -> bool:
        return bool(self.delete or CHOICE.search(self.code))

    @property
    def label(self) -> str:
        return self.kind if self.is_fault else "harmless"

    def mended(self) -> "Edit":
        return replace(self, code=CHOICE.sub(r"\2", self.code), delete="")

    def _place(self, text: str, body: int) -> tuple[int, int]:
        """The span of the text that the code replaces, in the function whose body starts there."""
        removed = rf"^.*(?:{self.delete}).*\n" if self.delete else self.replace
        if not (self.before or removed):
            return body, body
        pattern = re.compile(removed or f"^.*{self.before}", re.MULTILINE)
        if not (match := pattern.search(text, body, text.index("\n}", body) + 1)):
            raise KernproofError(f"{self.name}: nothing in the function matches {pattern.pattern}.")
        return match.start(), match.end() if removed else match.start()

    def apply(self, folder: Path) -> str:
        """Writes the code into the folder, and returns the flag that names it to kernproof."""
        return f"--project={self._project(folder)}" if self.table else f"--cmsis-nn={self._library(folder)}"

    def _project(self, folder: Path) -> Path:
        (folder / "kernel.h").write_text(self.header)
        (folder / "kernel.c").write_text('#include "kernel.h"\n' + CHOICE.sub(r"\1", self.code))
        project = folder / "kernproof.toml"
        project.write_text(f'sources = ["kernel.c"]\nheaders = ["kernel.h"]\n[kernels.{self.kernel}]\n{self.table}')
        return project

    def _library(self, folder: Path) -> Path:
        library = copy_of_snapshot(folder)
        definition = re.compile(rf"^\w[\w ]*\s\*?(?:{self.function or self.kernel})\([^;{{]*\{{\n", re.MULTILINE)
        edited = False
        for source in library.glob("Source/*/*.c"):
            text = source.read_text()
            # A function may be defined once for each code path.
            if bodies := [match.end() for match in definition.finditer(text)]:
                for body in reversed(bodies):
                    start, end = self._place(text, body)
                    text = text[:start] + CHOICE.sub(r"\1", self.code) + text[end:]
                source.write_text(HELPERS + text if self.code and HELPERS not in text else text)
                edited = True
        if not edited:
            raise KernproofError(f"{self.name}: no source defines {self.function or self.kernel}.")
        return library

    def witness_file(self, folder: Path) -> Path:
        for name, tensor in self.tensors.items():
            np.save(folder / f"{name}.npy", np.resize(tensor["repeat"], tensor["shape"]))
        data = {"data": {name: f"{name}.npy" for name in self.tensors}} if self.tensors else {}
        file = folder / "witness.json"
        file.write_text(json.dumps([{"kernel": self.kernel, **self.witness, **data}]))
        return file


def copy_of_snapshot(folder: Path) -> Path:
    library = folder / "library"
    for name in ("Include", "Source"):
        shutil.copytree(snapshot() / name, library / name)
    return library


def _entries(name: str) -> list[dict[str, Any]]:
    return list(yaml.load((PLANTED / f"{name}.yaml").read_text(), yaml.CSafeLoader))


def faults(*, held_back: bool = False) -> dict[str, Edit]:
    """Either the faults that the search may be tuned on, or those that are held back."""
    files = ["held_back"] if held_back else ["faults", "own_kernels"]
    return {entry["name"]: Edit(**entry) for name in files for entry in _entries(name)}


def harmless() -> dict[str, Edit]:
    """An entry is either an edit of its own, or names the fault of which it is the `mended` form."""
    known = faults()
    return {
        entry["name"]: replace(known[entry["mended"]].mended(), name=entry["name"])
        if "mended" in entry
        else Edit(**entry)
        for entry in _entries("harmless")
    }
