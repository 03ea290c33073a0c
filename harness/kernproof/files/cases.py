"""Case files."""

from pathlib import Path

import numpy as np

from kernproof.errors import DomainError, KernproofError
from kernproof.files.document import Entry, parse_entries, read_entries
from kernproof.spec.data import Array
from kernproof.spec.operator import Case
from kernproof.spec.registry import find_kernel


def _load_tensor(entry: Entry, path: Path) -> Array:
    try:
        return np.asarray(np.load(path, allow_pickle=False))
    except (OSError, ValueError, EOFError) as error:
        raise entry.error("data", f"{path} is not a readable .npy file ({error}). Save it with numpy.save.") from None


def case_from_entry(entry: Entry, folder: Path) -> Case:
    """Tensor files are looked for from `folder`."""
    kernel_name = str(entry.require("kernel"))
    try:
        kernel = find_kernel(kernel_name)
    except KernproofError as error:
        raise entry.error("kernel", str(error)) from None
    data = entry.get("data") or {}
    if not isinstance(data, dict):
        raise entry.error("data", "give a mapping of tensors to files, such as {input: x.npy}.")
    files = {str(name): str((folder / str(file)).resolve()) for name, file in data.items()}
    tensors = {name: _load_tensor(entry, Path(file)) for name, file in files.items()}
    params = {key: value for key, value in entry.items() if key not in ("kernel", "name", "data")}
    name = None if entry.get("name") is None else str(entry["name"])
    try:
        return kernel.case(params, name=name, tensors=tensors, files=files)
    except DomainError as error:
        raise entry.error(error.key, error.problem) from None


def read_cases(path: Path) -> list[Case]:
    return [case_from_entry(entry, path.parent) for entry in read_entries(path)]


def parse_cases(text: str, source: str = "--case") -> list[Case]:
    return [case_from_entry(entry, Path()) for entry in parse_entries(text, source)]
