"""What our layout and resize kernels share: packed layouts, and calls that must be refused."""

from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.spec.call import Call, Input, Nullable, Output, Scratch, SizeOf
from kernproof.spec.data import Array
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import Choice

# The limit that kp_resize.h and kp_resize_tflite.h set on heights and widths.
MAX_SIDE = 32767
LANES = {"nchw44": 4, "nchw88": 8}

MISUSES = ("unsupported", "null-params", "null-input", "null-output", "empty", "huge")
# The bytes of scratch that each of these misuses gives.
SHORT_SCRATCH = {"no-scratch": 0, "short-scratch": 1}
SCRATCH_MISUSES = (*MISUSES, *SHORT_SCRATCH)
# The fields that each misuse puts in the input's shape. The product of the huge ones wraps to 0.
_BAD_SHAPES = {"empty": {"h": 0}, "huge": {"n": 1 << 16, "c": 1 << 16}}


def misuse_parameter(options: tuple[str, ...]) -> Choice:
    return Choice(
        None, "how the call is wrong; it must then be refused, and write nothing", free=False, options=options
    )


def misuse_edges(options: tuple[str, ...]) -> dict[str, Params]:
    return {f"refuses {misuse}": {"misuse": misuse} for misuse in options if misuse != "unsupported"}


def check_support(case: Case, objection: DomainError | None) -> None:
    """`objection` says why the kernel does not support the case, if it does not."""
    if objection and case["misuse"] != "unsupported":
        raise objection
    if not objection and case["misuse"] == "unsupported":
        raise DomainError("misuse", f"{case.kernel.name} supports this case. Leave the key out.")


def check_sides(case: Case, height: int, width: int) -> None:
    for key, sides in (("input", (height, width)), ("size", case["size"])):
        if max(sides) > MAX_SIDE:
            raise DomainError(key, f"{case.kernel.name} takes no height or width over {MAX_SIDE:,}. Use a smaller one.")


def shape_fields(case: Case, layout: str) -> dict[str, int]:
    """The C struct for the case's `input`."""
    return dict(zip(layout[:4], case["input"], strict=True)) | _BAD_SHAPES.get(case["misuse"], {})


def packing_objection(layout: str, channels: int) -> DomainError | None:
    if channels % LANES.get(layout, 1):
        return DomainError("input", f"{layout} cannot hold {channels} channels. Use a multiple of {LANES[layout]}.")
    return None


def stored_shape(shape: tuple[int, ...], layout: str) -> tuple[int, ...]:
    """Of a case's `input`, as it lies in memory."""
    lanes = LANES.get(layout)
    return (shape[0], shape[1] // lanes, *shape[2:], lanes) if lanes else shape


def to_planes(tensor: Array, layout: str) -> Array:
    if layout in LANES:
        return np.moveaxis(tensor, 4, 2).reshape(tensor.shape[0], -1, *tensor.shape[2:4])
    return tensor.transpose([layout.index(axis) for axis in "nchw"])


def from_planes(planes: Array, layout: str) -> Array:
    if layout in LANES:
        return np.moveaxis(planes.reshape(planes.shape[0], -1, LANES[layout], *planes.shape[2:]), 2, 4)
    return planes.transpose(["nchw".index(axis) for axis in layout])


def axes_of(layout: str) -> str:
    return "NCHWL" if layout in LANES else layout.upper()


def make_call(case: Case, fields: dict[str, Any], source: Array, output: Output | None) -> Call:
    """`fields` make up the first argument. A misuse has no output: an input stands in, so a write shows."""
    misuse = case["misuse"]
    scratch = Scratch("scratch", getter=f"{case.kernel.symbol}_scratch_size", size=SHORT_SCRATCH.get(misuse))
    first = Nullable(None if misuse == "null-params" else fields)
    arguments = {
        "params": first,
        "shape": first,
        "input": None if misuse == "null-input" else Input("input", source),
        "output": None if misuse == "null-output" else output or Input("output", source),
        "scratch": scratch,
        "scratch_size": SizeOf(scratch),
    }
    status = 0 if not misuse else "KP_UNSUPPORTED" if misuse == "unsupported" else "KP_BAD_ARGUMENT"
    return Call(arguments, status=status)
