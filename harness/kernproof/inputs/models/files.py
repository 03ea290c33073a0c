"""Opens a model's file, whichever kind it is."""

import re
import struct
from pathlib import Path

from kernproof.errors import KernproofError
from kernproof.inputs.models.c_array import byte_arrays, lacks_alignment
from kernproof.inputs.models.graph import Model
from kernproof.inputs.models.pte_file import read_pte
from kernproof.inputs.models.tflite_file import read_tflite

MAX_MODEL_BYTES = 256 << 20
# By the identifier in bytes 4 to 7 of a flatbuffer.
_READERS = {b"TFL3": read_tflite, b"ET12": read_pte}
_REMEDY = "Give a .tflite or .pte file, or C source that holds one as an array of bytes."
_OTHER_HOLDERS = {rb"std::array\s*<": "a std::array", rb'=\s*"[^"\n]{0,64}\\(x[0-9a-fA-F]|[0-7])': "a string literal"}
_PLAIN_ARRAY = "Give the .tflite or .pte file itself, or a plain array of it, as `xxd -i` writes."


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size or MAX_MODEL_BYTES, MAX_MODEL_BYTES) + 1)
    except OSError as error:
        raise KernproofError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(content) > MAX_MODEL_BYTES:
        raise KernproofError(f"{path} is over {MAX_MODEL_BYTES >> 20} MiB. Give a model for a microcontroller.")
    return content


def _embedded(path: Path, content: bytes) -> bytes:
    if content.startswith(b"version https://git-lfs"):
        raise KernproofError(f"{path} looks like a Git LFS pointer, not a model. Fetch it with `git lfs pull`.")
    if content[4:6] == b"ET" and content[6:8].isdigit():
        raise KernproofError(f"{path} has ExecuTorch's format {content[4:8].decode()}. Export it with one of ET12.")
    arrays = byte_arrays(content, path)
    models = {name: array for name, array in arrays.items() if array[4:8] in _READERS}
    if len(models) > 1:
        raise KernproofError(f"{path} holds {len(models)} models: {', '.join(models)}. Give a file with one.")
    if models:
        return next(iter(models.values()))
    if holder := next((words for sign, words in _OTHER_HOLDERS.items() if re.search(sign, content)), None):
        raise KernproofError(f"{path} holds its bytes in {holder}, which kernproof does not read. {_PLAIN_ARRAY}")
    if arrays:
        raise KernproofError(f"{path} has C arrays, but none holds a model: {', '.join(list(arrays)[:4])}. {_REMEDY}")
    if b"extern " in content[: 1 << 16] and b"[]" in content[: 1 << 16]:
        raise KernproofError(f"{path} only declares an array. Give the .c or .cc file that defines it.")
    what = "is not a TensorFlow Lite model, nor an ExecuTorch one" if content else "is empty"
    raise KernproofError(f"{path} {what}. {_REMEDY}")


def model_bytes(path: Path) -> bytes:
    """The flatbuffer, which is the same whether the file is that or C source."""
    content = _content(path)
    return content if content[4:8] in _READERS else _embedded(path, content)


def is_unaligned_array(path: Path) -> bool:
    content = _content(path)
    return content[4:8] not in _READERS and lacks_alignment(content)


def parse_model(content: bytes, path: Path) -> Model:
    try:
        return _READERS[content[4:8]](content)
    except (struct.error, LookupError, ValueError, TypeError, OverflowError):
        raise KernproofError(f"{path} is truncated or damaged. Copy it again, or convert it again.") from None


def read_model(path: Path) -> Model:
    return parse_model(model_bytes(path), path)
