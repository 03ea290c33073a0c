"""What `kernproof list KERNEL` shows."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from kernproof.errors import DomainError
from kernproof.ops import built_in
from kernproof.ops.shared.quant import ACTIVATION
from kernproof.spec.any_api import any_api
from kernproof.spec.call import FOR_GETTERS, Call, Input, Nullable, Output, Scratch, SizeOf
from kernproof.spec.data import Array, Data, Shape, limits
from kernproof.spec.generate import edge_cases, sweep_case
from kernproof.spec.operator import COMMON_PARAMETERS, Case, Kernel
from kernproof.spec.parameters import Choice, Integer, Parameter

_FLOAT_TYPES = {"float32": "float", "float64": "double"}


class _NotingData(Data):
    def __init__(self) -> None:
        super().__init__(0)
        self.tensors: dict[str, tuple[Shape, DTypeLike]] = {}

    def given(self, name: str, shape: Shape, dtype: DTypeLike) -> Array | None:
        self.tensors[name] = shape, dtype
        return None

    def tensor(
        self, name: str, shape: Shape, dtype: DTypeLike, bounds: tuple[int, int] | None = None, zero: int = 0
    ) -> Array:
        self.given(name, shape, dtype)
        return super().tensor(name, shape, dtype, bounds, zero)


def _example(kernel: Kernel) -> Case:
    with contextlib.suppress(DomainError):
        return kernel.case({})
    return next(iter(edge_cases(kernel)), None) or sweep_case(kernel, 0, 0)


def _shown(value: Any) -> str:
    is_word = isinstance(value, str) and value.isidentifier()
    return value if is_word else json.dumps(value)


def _lacked(kernel: Kernel) -> set[str]:
    """Returns the keys of features that only the operator's other kernels have."""
    family = (other for other in built_in().values() if other.operator.name == kernel.operator.name)
    return {key for other in family for key in other.traits.get("takes", ())} - {*kernel.traits.get("takes", ())}


def example_text(kernel: Kernel) -> str:
    left_out = {"name", *COMMON_PARAMETERS, *kernel.fixed, *_lacked(kernel)}
    entry = {key: value for key, value in _example(kernel).entry().items() if key not in left_out}
    return "- " + "\n  ".join(f"{key}: {_shown(value)}" for key, value in entry.items())


def _default(kernel: Kernel, key: str, parameter: Parameter) -> str:
    if key in kernel.fixed:
        return f"only {_shown(kernel.fixed[key])}"
    if callable(parameter.default):
        return "derived"
    return "-" if parameter.default is None else _shown(parameter.default)


def _meaning(parameter: Parameter) -> str:
    if isinstance(parameter, Integer):
        return f"{parameter.doc} ({parameter.low}..{parameter.high})"
    return f"{parameter.doc} ({', '.join(parameter.options)})" if isinstance(parameter, Choice) else parameter.doc


def _columns(rows: list[tuple[str, str, str]]) -> Iterator[str]:
    first, second = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    return (f"  {row[0]:<{first}}  {row[1]:<{second}}  {row[2]}" for row in rows)


def _key_rows(kernel: Kernel, parameters: Mapping[str, Parameter], call: Call) -> list[tuple[str, str, str]]:
    shown = {key: item for key, item in parameters.items() if key not in _lacked(kernel)}
    for output in call.outputs():
        if output.name == "output" and shown.get("activation") is ACTIVATION:
            low, high = limits(output.expected.dtype)
            shown["activation"] = replace(ACTIVATION, low=low, high=high)
    return [(key, _default(kernel, key, item), _meaning(item)) for key, item in shown.items()]


def _c_value(value: Any) -> str:
    """Gives a buffer as the type of its pointer, and anything else as C would initialise it."""
    if isinstance(value, Input | Output):
        name = (value.data if isinstance(value, Input) else value.expected).dtype.name
        return f"{'const ' * isinstance(value, Input)}{_FLOAT_TYPES.get(name, f'{name}_t')} *"
    if isinstance(value, Nullable):
        return _c_value(value.fields)
    if isinstance(value, dict):
        return f"{{{', '.join(f'.{member} = {_c_value(item)}' for member, item in value.items())}}}"
    if isinstance(value, list | tuple | np.ndarray):
        return f"{{{', '.join(map(_c_value, value))}}}"
    if isinstance(value, Scratch | SizeOf):
        return "void *" if isinstance(value, Scratch) else "its size in bytes"
    if isinstance(value, bool):
        return _shown(value)
    return "NULL" if value is None else str(np.float32(value) if isinstance(value, float) else value)


def _argument_lines(call: Call) -> Iterator[str]:
    internal = {FOR_GETTERS, *(buffer.other_getter[0] for buffer in call.buffers() if buffer.other_getter)}
    shown = {name: value for name, value in call.arguments.items() if name not in internal}
    width = max(map(len, shown), default=0)
    for name, value in shown.items():
        # Lines break only between members.
        text, margin = re.sub(r"(?<!,) ", "\0", _c_value(value)), f"  {name:<{width}}  "
        lines = textwrap.wrap(text, 116, initial_indent=margin, subsequent_indent=" " * (len(margin) + 1))
        yield from (line.replace("\0", " ") for line in lines)


def _tensor_rows(call: Call, data: _NotingData) -> list[tuple[str, str, str]]:
    outputs = {
        f"expected_{output.name}".removesuffix("_output"): (output.expected.shape, output.expected.dtype)
        for output in call.outputs()
    }
    return [(name, np.dtype(dtype).name, str(list(shape))) for name, (shape, dtype) in (data.tensors | outputs).items()]


def kernel_page(kernel: Kernel) -> str:
    data = _NotingData()
    call = kernel.operator.prepare(_example(kernel), data, any_api())
    lines = [
        f"{kernel.name} implements {kernel.operator.name}.",
        *(f"It needs {need}." for need in kernel.needs),
        "\nKeys and their defaults (- is unset, or chosen by the seed):",
        *_columns(_key_rows(kernel, kernel.operator.parameters, call)),
        "\nKeys that every kernel has:",
        *_columns(_key_rows(kernel, COMMON_PARAMETERS, call)),
        "\nTensors that `data` may give as .npy files, with their shapes in the example:",
        *_columns(_tensor_rows(call, data)),
        "\nValues for the `arguments` of your own kernel, with each pointer's type and the example's numbers:",
        *_argument_lines(call),
        "\nExample:",
        example_text(kernel),
    ]
    return "\n".join(lines)
