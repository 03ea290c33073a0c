"""The exponential of each element, as a share of its row's sum."""

from dataclasses import replace

import numpy as np

from kernproof.ops import softmax as integer
from kernproof.ops.floats.shared.family import NO_INPUT, check_count, float_kernels, float_operator
from kernproof.ops.floats.shared.functions import exp, scaled_exp
from kernproof.ops.floats.shared.rounding import Format, divide, sum_of_products
from kernproof.ops.floats.shared.tensors import OFFSET, VALUES, Tensors
from kernproof.ops.shared.flat import check_flat
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.data import Array
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.spec.parameters import Integer
from kernproof.spec.tolerance import Tolerance


def _sums(kind: Format, powers: Tolerance) -> Tolerance:
    return sum_of_products(kind, np.matmul, powers, np.ones((powers.value.shape[-1], 1)))


def softmax(kind: Format, below_greatest: Array, greatest: Array) -> Tolerance:
    """A float32 kernel need not subtract a row's greatest value, if the type can hold that value's exponential."""
    powers = exp(kind, kind.rounded(Tolerance.exact(below_greatest)))
    sums = _sums(kind, powers)
    # The greatest element alone gives 1, and adding to it never rounds below that.
    shifted = divide(kind, powers, replace(sums, low=np.maximum(sums.low, 1)))
    may_skip = (greatest != 0) & (abs(greatest) < np.log(kind.greatest))
    # In float16 the wider bound would hide a lost term, even in a row of equal values.
    if kind.dtype == np.float16 or not may_skip.any():
        return shifted
    powers = scaled_exp(kind, Tolerance.exact(below_greatest), greatest)
    plain = divide(kind, powers, _sums(kind, powers))
    low, high = np.minimum(shifted.low, plain.low), np.maximum(shifted.high, plain.high)
    return replace(shifted, low=np.where(may_skip, low, shifted.low), high=np.where(may_skip, high, shifted.high))


def check(case: Case) -> None:
    check_flat(case)
    check_count(case, "input", case["input"][-1])


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    shape, spread = case["input"], case["spread"]
    tensors.reserve_output(*shape)
    tensor = tensors.given("input", shape)
    if tensor is None:
        # Rows lie far apart, so that one row's greatest value is of no use for another.
        centres = tensors.data.integers("centres", (*shape[:-1], 1), -2, 2) * tensors.data.choice("apart", (1, 1, 60))
        near = tensors.seeded("input", shape, spread / 2, step=0.5) if spread else np.zeros(shape)
        tensor = tensors.moved(tensors.typed(centres + near))
    greatest = tensor.max(axis=-1, keepdims=True).astype(float)
    below = tensor - greatest
    tensors.kind.check_range(-below)
    arguments = {
        "input_data": Input("input", tensor),
        "num_rows": tensor.size // shape[-1],
        "row_size": shape[-1],
        "output_data": tensors.output(softmax(tensors.kind, below, greatest)),
    }
    return Call(arguments, facts={"least_exponent": float(below.min())})


def draw(draw: Draw, kernel: Kernel) -> Params:
    # A single pair has code of its own.
    shape = (1, 2) if draw.chance(0.08) else integer.draw(draw, integer.KERNELS[0])["input"]
    return {"input": shape, "spread": draw.choice((4, 4, 1, 2, 2, 9, 9, 9, 0, 30, 200))}


FLOAT_SOFTMAX = float_operator(
    integer.SOFTMAX,
    ("input",),
    parameters={
        "spread": Integer(4, "how far apart a row's seeded values may lie", low=0),
        "values": VALUES,
        "offset": OFFSET,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT | {"no rows": ("num_rows", 0), "empty rows": ("row_size", 0)},
    sweep=120,
    edges={
        **{f"{size} equal values": {"input": (2, size), "spread": 0} for size in (7, 256, 1001)},
        "one pair": {"input": (1, 2), "values": "real"},
        "many pairs": {"input": (600, 2), "spread": 9, "values": "real"},
        "a thousand classes": {"input": (1, 1001), "spread": 30, "values": "real"},
        "beyond the reach of exp": {"input": (3, 35), "spread": 2000},
    },
)

KERNELS = float_kernels("arm_softmax_{}", FLOAT_SOFTMAX, aliases={"rows": "num_rows", "cols": "row_size"})
