"""What a model is invoked on: the user's samples or seeded noise, and then both ends of the inputs' range."""

import math
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kernproof.errors import KernproofError
from kernproof.inputs.models.graph import NUMPY_TYPES, Model, Tensor
from kernproof.inputs.models.walk import Invocation, steps_to_fill
from kernproof.inputs.tensors import read_tensor
from kernproof.spec.data import MAX_TENSOR_ELEMENTS, Array, Data, Shape, limits

MAX_STEPS = 2000
_MAX_ARCHIVE_BYTES = 8 * MAX_TENSOR_ELEMENTS
# Of a .npy file, in bytes.
_SHORTEST_HEADER = 64


@dataclass
class Samples:
    invocations: list[Invocation] = field(default_factory=list)
    # How many of them come before the ends of the range.
    steps: int = 0
    # How the user's files were understood, where there was a choice.
    notes: list[str] = field(default_factory=list)
    # The user's samples of each input, along a first axis, before they were quantised.
    given: dict[Tensor, Array] = field(default_factory=dict)


class _Role(NamedTuple):
    """What the user's files hold, and the flag that names them."""

    noun: str
    flag: str


INPUTS, OUTPUTS = _Role("input", "--input"), _Role("output", "--expected")


class Frames(NamedTuple):
    """The samples of one tensor, along a first axis."""

    given: Array
    stored: Array


def _read_archive(path: Path) -> dict[str, Array]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            if sum(member.file_size for member in archive.zip.infolist()) > _MAX_ARCHIVE_BYTES:
                raise KernproofError(f"{path} holds over {_MAX_ARCHIVE_BYTES >> 20} MiB. Save fewer samples.")
            arrays = {name: archive[name] for name in archive.files}
    except (OSError, ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise KernproofError(f"{path} is damaged, or holds Python objects. Save arrays with numpy.savez.") from None
    numbers = {
        name: item for name, item in arrays.items() if isinstance(item, np.ndarray) and item.dtype.kind in "biuf"
    }
    if not numbers:
        raise KernproofError(f"{path} holds no array of numbers. Save the samples with numpy.savez.")
    return numbers


def _read(path: Path) -> dict[str, Array]:
    """By name. That of a .npy file's one array is empty."""
    try:
        with path.open("rb") as file:
            is_archive = file.read(2) == b"PK"
    except OSError:
        is_archive = False
    if is_archive:
        return _read_archive(path)
    tensor = read_tensor(path)
    if path.stat().st_size > np.load(path, mmap_mode="r").offset + tensor.nbytes + _SHORTEST_HEADER:
        raise KernproofError(f"{path} holds several arrays, one after another. Stack them, and call numpy.save once.")
    return {"": tensor}


def _long_axes(shape: Shape) -> list[int]:
    return [size for size in shape if size != 1]


def _frames(tensor: Tensor, given: Array) -> Array | None:
    """With the samples along a new first axis, or None if `given` is not one or more of the tensor."""
    if not given.size or not tensor.size or given.size % tensor.size:
        return None
    axes, wanted = _long_axes(given.shape), _long_axes(tensor.shape)
    ends = [axes[start:] for start in range(len(axes) + 1) if math.prod(axes[start:]) == tensor.size]
    # Where either side is flat there is only one order that the values can be in.
    if wanted in ends or (ends and min(len(wanted), len(ends[0])) == 1):
        return given.reshape(-1, *tensor.shape)
    if tensor.order and _long_axes(tuple(tensor.shape[axis] for axis in tensor.order)) in ends:
        return np.stack([tensor.from_stored(frame) for frame in given.reshape(-1, tensor.size)])
    return None


def _describe(tensor: Tensor, role: _Role) -> str:
    scale = f", with scale {tensor.scales[0]:.6g}" if tensor.scales.size else ""
    zero = f" and zero point {tensor.zero_points[0]}" if scale and tensor.zero_points.size else ""
    return f"the model's {role.noun} '{tensor.name}' is {tensor.dtype} of shape {list(tensor.shape)}{scale}{zero}"


def _quantisation(tensor: Tensor) -> tuple[np.float32, int] | None:
    if tensor.dtype not in ("int8", "uint8", "int16") or not tensor.scales.size or not 0 < tensor.scales[0] < math.inf:
        return None
    return tensor.scales[0], int(tensor.zero_points[0]) if tensor.zero_points.size else 0


def _stored(tensor: Tensor, frames: Array, path: Path, notes: list[str], role: _Role) -> Array:
    if not np.isfinite(frames).all():
        raise KernproofError(f"{path} holds a NaN or an infinity. Save finite values.")
    with np.errstate(all="ignore"):
        converted = frames.astype(tensor.dtype)
    are_floats, quantisation = frames.dtype.kind == "f", _quantisation(tensor)
    if converted.dtype.kind == "f" or np.array_equal(converted, frames):
        if are_floats and quantisation:
            notes.append(
                f"{path} holds floats, but all are whole, so they were taken as the stored {tensor.dtype} values. "
                "If they are features, quantise them yourself."
            )
        return converted
    if not (are_floats and quantisation):
        raise KernproofError(
            f"{path} holds {frames.dtype} values from {frames.min():g} to {frames.max():g}, "
            f"and {_describe(tensor, role)}. "
            f"Save the values as the model takes them{', or the features as floats' if quantisation else ''}."
        )
    with np.errstate(over="ignore"):
        steps = (frames.astype(np.float32) / quantisation[0]).astype(float)
    unclamped = np.trunc(steps + np.copysign(0.5, steps)) + quantisation[1]
    stored = np.clip(unclamped, *limits(tensor.dtype))
    clipped = f"; {np.mean(stored != unclamped):.1%} of them lay outside its range" * bool((stored != unclamped).any())
    notes.append(f"The floats in {path} were quantised: {_describe(tensor, role)}{clipped}.")
    return np.asarray(stored, tensor.dtype)


def _samples_of(tensor: Tensor, arrays: dict[str, Array], path: Path, notes: list[str], role: _Role) -> Frames:
    """An array that bears the tensor's name, or else all those that fit it, one after another."""
    if tensor.dtype not in NUMPY_TYPES:
        raise KernproofError(f"The model's {role.noun} '{tensor.name}' is {tensor.dtype}. Leave {role.flag} out.")
    arrays = {tensor.name: arrays[tensor.name]} if tensor.name in arrays else arrays
    fitting = {name: frames for name, array in arrays.items() if (frames := _frames(tensor, array)) is not None}
    if not fitting:
        held = ", ".join(f"{array.dtype} of shape {list(array.shape)}" for array in list(arrays.values())[:4])
        raise KernproofError(
            f"{path} holds {held}, and {_describe(tensor, role)}. Save one such sample, or several along a first axis."
        )
    if others := [f"{name!r:.40}" for name in arrays if name not in fitting]:
        notes.append(f"In {path}, {', '.join(others[:4])} did not fit the model's {role.noun}, and went unused.")
    stored = [_stored(tensor, frames, path, notes, role) for frames in fitting.values()]
    return Frames(np.concatenate(list(fitting.values())), np.concatenate(stored))


def read_frames(
    tensors: Sequence[Tensor], paths: Sequence[Path], notes: list[str], role: _Role
) -> dict[Tensor, Frames]:
    files = [(path, _read(path)) for path in paths]
    names = [tensor.name for tensor in tensors]
    if len(files) == 1 < len(names):
        path, arrays = files[0]
        if len(arrays.keys() & set(names)) == len(names):
            files = [(path, {name: arrays[name]}) for name in names]
        elif list(arrays) == [f"arr_{position}" for position in range(len(names))]:
            files = [(path, {"": array}) for array in arrays.values()]
    if len(files) != len(names):
        raise KernproofError(
            f"The model has {len(names)} {role.noun}{'s' * (len(names) != 1)}: {', '.join(map(repr, names))}. "
            f"Give {role.flag} once for each, or one .npz file whose arrays have those names."
        )
    given = {
        tensor: _samples_of(tensor, arrays, path, notes, role)
        for tensor, (path, arrays) in zip(tensors, files, strict=True)
    }
    if len(counts := {len(frames.stored) for frames in given.values()} - {1}) > 1:
        raise KernproofError(
            f"The {role.noun}s have {min(counts)} and {max(counts)} samples. Give each the same number."
        )
    return given


def quantised_form(model: Model, tensor: Tensor) -> Tensor | None:
    """The input itself, or what the model quantises it to."""
    if tensor.dtype in ("int8", "uint8", "int16"):
        return tensor
    reached = {tensor}
    for layer in model.layers if tensor.dtype == "float32" else ():
        if any(item and (item.view_of or item) in reached for item in layer.inputs):
            reached.update(layer.outputs)
            if form := next(filter(_quantisation, layer.outputs), None):
                return form
    return None


def _made(tensor: Tensor, form: Tensor | None, data: Data, name: str, end: int | None = None) -> Array:
    """Noise over the input's whole range, or one end of it. A float input that is never quantised spans ±1."""
    low, high = limits(form.dtype if form else np.int16)
    stored = data.integers(name, tensor.shape, low, high) if end is None else np.full(tensor.shape, (low, high)[end])
    if form is tensor:
        return stored.astype(tensor.dtype)
    scale, zero = (form and _quantisation(form)) or (np.float32(2**-15), 0)
    return np.asarray((stored - zero) * scale, tensor.dtype)


def choose_samples(model: Model, paths: Sequence[Path], steps: int | None, seed: int) -> Samples:
    samples, data = Samples(), Data(seed)
    read = read_frames(model.inputs, paths, samples.notes, INPUTS) if paths else {}
    given = {tensor: frames.stored for tensor, frames in read.items()}
    samples.given = {tensor: frames.given for tensor, frames in read.items()}
    count, filling = max(map(len, given.values()), default=1), steps_to_fill(model)
    if count > MAX_STEPS and not steps:
        raise KernproofError(
            f"The input has {count:,} samples, and the limit is {MAX_STEPS:,}. Give fewer, or --steps."
        )
    if filling > MAX_STEPS and not steps:
        samples.notes.append(f"It takes {filling:,} invocations to fill the model's memory, and {MAX_STEPS:,} ran.")
    samples.steps, carried = steps or min(max(count, filling), MAX_STEPS), (steps or filling) > 1
    if samples.steps < count:
        samples.notes.append(f"--steps left all but the first {samples.steps:,} of {count:,} samples unused.")
    forms = {tensor: quantised_form(model, tensor) for tensor in model.inputs if 0 < tensor.size <= MAX_TENSOR_ELEMENTS}
    forms = {tensor: form for tensor, form in forms.items() if form or tensor.dtype in ("float16", "float32")}
    for step in range(samples.steps):
        inputs = {tensor: frames[step % len(frames)] for tensor, frames in given.items()} or {
            tensor: _made(tensor, form, data, f"tensor {step * len(forms) + position}")
            for position, (tensor, form) in enumerate(forms.items())
        }
        name = f"{'step' if carried else 'sample'} {step + 1}" if step else ""
        samples.invocations.append(Invocation(name, inputs, carried))
    for end, name in enumerate(("the lowest input", "the highest input")):
        ends = {tensor: _made(tensor, form, data, name, end) for tensor, form in forms.items()}
        samples.invocations.append(Invocation(name, {**samples.invocations[0].inputs, **ends}, carried))
    samples.notes = list(dict.fromkeys(samples.notes))
    return samples
