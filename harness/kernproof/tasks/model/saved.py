"""A model's cases as files, so that each can be run again without the model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

from kernproof.inputs.cases import MAX_TENSOR_BYTES
from kernproof.inputs.document import MAX_VALUES
from kernproof.inputs.models.graph import Tensor
from kernproof.spec.data import Array
from kernproof.spec.operator import Case
from kernproof.storage import digest

_LONGEST_REPEATED = 8
# So few values also keep a case file well within its limit of bytes.
_MOST_VALUES = MAX_VALUES // 4


def with_files(cases: Sequence[Case], layer: int, folder: Path) -> list[Case]:
    """Names a file for each tensor of one layer's cases. Those that stay the same, as its weights do, share one."""
    files: dict[tuple[str, str], str] = {}
    # By where its bytes lie, so that the weights are read once and not for each call.
    digests: dict[tuple[object, ...], str] = {}

    def file_of(name: str, tensor: Array, number: int) -> str:
        if (place := (tensor.ctypes.data, tensor.shape, tensor.strides)) not in digests:
            digests[place] = digest(tensor.shape, tensor.tobytes())
        return files.setdefault((name, digests[place]), str(folder / f"{layer}-{number}-{name}.npy"))

    return [
        replace(case, files={name: file_of(name, tensor, number) for name, tensor in case.tensors.items()})
        for number, case in enumerate(cases, 1)
    ]


def _is_long_list(value: object) -> bool:
    return isinstance(value, list) and len(value) > _LONGEST_REPEATED


def _parts(cases: Sequence[Case]) -> Iterator[list[Case]]:
    """As many at a time as a case file may hold."""
    part: list[Case] = []
    values, stored, files = 0, 0, set[str]()
    for case in cases:
        count = sum(1 + np.size(item) for item in (*case.written().values(), *case.files))
        own = {file: case.tensors[name].nbytes for name, file in case.files.items()}
        more = sum(size for file, size in own.items() if file not in files)
        if part and (values + count > _MOST_VALUES or stored + more > MAX_TENSOR_BYTES):
            yield part
            part, values, stored, files, more = [], 0, 0, set(), sum(own.values())
        part.append(case)
        files.update(own)
        values, stored = values + count, stored + more
    yield part


def _text(cases: Sequence[Case]) -> str:
    entries = [
        replace(case, files={name: Path(file).name for name, file in case.files.items()}).entry() for case in cases
    ]
    # Equal lists become one object, which YAML writes once. Those of a layer's scales can be long.
    lists: dict[tuple[int, ...], list[int]] = {}
    for entry in entries:
        entry |= {key: lists.setdefault(tuple(item), item) for key, item in entry.items() if _is_long_list(item)}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return str(yaml.dump(entries, Dumper=dumper, sort_keys=False, default_flow_style=None, width=116))


def save_cases(cases: Sequence[Case], folder: Path) -> None:
    """Writes the tensors, and the case files that name them."""
    folder.mkdir(parents=True, exist_ok=True)
    for file, tensor in {file: case.tensors[name] for case in cases for name, file in case.files.items()}.items():
        np.save(folder / Path(file).name, tensor)
    first, *others = _parts(cases)
    text = _text(first)
    for number, part in enumerate(others, 2):
        (folder / f"cases-{number}.yaml").write_text(_text(part))
        # The first case file names each file that is ours to replace.
        names = dict.fromkeys(Path(file).name for case in part for file in case.files.values())
        text += f"# The cases go on in cases-{number}.yaml, with {' '.join(names)}\n"
    (folder / "cases.yaml").write_text(text)


def save_input(frames: Sequence[Mapping[Tensor, Array]], inputs: Sequence[Tensor], layer: int, folder: Path) -> str:
    """Writes the inputs of the whole model as --input takes them, beside the saved cases. Returns the file's name."""
    arrays = [np.stack([frame.get(tensor, np.zeros(tensor.shape, "int8")) for frame in frames]) for tensor in inputs]
    name = f"{layer}-model-input.{'npy' if len(arrays) == 1 else 'npz'}"
    if len(arrays) == 1:
        np.save(folder / name, arrays[0])
    else:
        np.savez(folder / name, *arrays)
    # The case file names each file that is ours to replace.
    with (folder / "cases.yaml").open("a") as cases:
        cases.write(f"# {name} is an input of the whole model, on which layer {layer} fails.\n")
    return name
