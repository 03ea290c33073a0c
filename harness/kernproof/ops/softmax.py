"""Softmax over the last axis: in fixed point for 8-bit inputs, and by two tables for 16-bit inputs."""

import math
from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.axes import Stretches
from kernproof.ops.shared.cmsis import due_status
from kernproof.ops.shared.exponential import (
    EXP_TABLE,
    RECIPROCAL_TABLE,
    exp_of_negative,
    look_up,
    reciprocal_of_one_plus,
    times,
)
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import Requantiser, divide_half_away
from kernproof.ops.shared.refusal import refusal, refusal_edges
from kernproof.ops.shared.scaling import Scale, scale_parameters, seeded_multiplier
from kernproof.ops.shared.whole_range import INT32_MAX, WHOLE_RANGE, WHOLE_RANGE_VARIANTS, Range, draw_whole_range
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Array, Data, check_tensor_size
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Integer, Integers, Varied

# The 8-bit softmax sums its exponentials in Q12.19.
_SUM_FRACTION_BITS = 19
# The 16-bit one looks up exp(x) for x from -10 to 0, in 65,535 steps.
_STEPS_PER_UNIT = 6553.5


def _bit_length(values: Array) -> Array:
    return np.asarray(np.frexp(values)[1], np.int64)


def _rows(case: Case, data: Data, step: float) -> tuple[Array, Array]:
    """The input, and how far each element lies below its row's greatest. `step` is the real size of a 1."""
    shape, dtype = case["input"], case.kernel.traits["dtype"]
    data.reserve("output", shape, 8 * np.dtype(dtype).itemsize)
    is_chosen = data.pattern or case["seeded_input"]
    tensor = data.tensor("input", shape, dtype) if is_chosen else data.given("input", shape, dtype)
    if tensor is None:
        least, greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        spread = case["spread"]
        if spread is None:
            spread = math.ceil(data.choice("spread", (1, 3, 3, 6, 6, 12, 40)) / max(step, 1e-9))
        spread = min(spread, greatest - least)
        tops = data.integers("tops", (*shape[:-1], 1), least + spread, greatest)
        tensor = (tops - data.integers("input", shape, 0, spread)).astype(dtype)
        tensor = data.structured("input", tensor, least, greatest)
    return tensor, tensor.astype(np.int64) - tensor.max(axis=-1, keepdims=True)


def _sums(exponentials: Array) -> Array:
    sums: Array = exponentials.sum(axis=-1, keepdims=True)
    if not 0 < sums.min() <= sums.max() <= INT32_MAX:
        raise DomainError("input", "a row's exponentials have no positive sum within 32 bits. Use shorter rows.")
    return sums


def _call(tensor: Array, output: Array, scale: Scale, arguments: dict[str, Any], facts: dict[str, Any]) -> Call:
    length = tensor.shape[-1]
    arguments |= {
        "input": Input("input", tensor),
        "num_rows": tensor.size // length,
        "row_size": length,
        "mult": scale.multiplier,
        "shift": scale.shift,
        "output": Output("output", output),
    }
    return Call(arguments, informative=np.unique(output).size >= min(length, 3), facts=facts)


def prepare_8_bit(case: Case, data: Data, api: Api) -> Call:
    multiplier = seeded_multiplier(case, data, "multiplier") if case["multiplier"] is None else case["multiplier"]
    shift = data.choice("shift", (*range(18, 28), 21, 22, 23, 24)) if case["shift"] is None else case["shift"]
    if case["whole_range"] and case["shift"] is None:
        shift = data.integer("any shift", 0, 31)
    if case["whole_range"] and case["multiplier"] is None:
        multiplier = Range(case["whole_range"], signed=False).multiplier(data, "", shift, 2.0**23)
    tensor, below = _rows(case, data, multiplier * 2.0 ** (shift - 31 - 26))
    # Anything further down would overflow Q5.26.
    cut_off = -((31 << 26) >> shift) if case["diff_min"] is None else case["diff_min"]
    if case["diff_min"] is None and case["shift"] is None and data.integer("early cut-off", 0, 3) == 0:
        # Only here does the cut-off fall on an element that would have counted.
        cut_off = max(cut_off, int(below.flat[data.integer("cut-off", 0, below.size - 1)]))
    kept = below >= cut_off
    if (below * kept).min() << shift < -(1 << 31):
        raise DomainError("diff_min", "a difference times 2^shift overflows 32 bits. Leave diff_min out.")

    exponentials = exp_of_negative(times(below * kept << shift, multiplier)) * kept
    sums = _sums(divide_half_away(exponentials, 1 << (31 - _SUM_FRACTION_BITS)))
    length = _bit_length(sums)
    reciprocal = reciprocal_of_one_plus((sums << (32 - length)) - (1 << 31))
    limits = np.iinfo(case.kernel.traits["output"])
    halvings = length - 1 - _SUM_FRACTION_BITS + 31 - limits.bits
    shares = divide_half_away(times(exponentials, reciprocal), 1 << halvings)
    output = np.minimum(shares + limits.min, limits.max).astype(limits.dtype)
    facts = {"largest_sum": int(sums.max()) >> _SUM_FRACTION_BITS}
    return _call(tensor, output, Scale(multiplier, shift), {"diff_min": cut_off}, facts)


def prepare_16_bit(case: Case, data: Data, api: Api) -> Call:
    scale = Scale.near(case, data, "", 2.0 ** data.integer("shift", 0, 7), 0xFFFF)
    requantiser = Requantiser(api)
    tensor, below = _rows(case, data, abs(scale.multiplier) * 2.0 ** (scale.shift - 31) / _STEPS_PER_UNIT)
    tables = {}
    for name, usual in (("exp_lut", EXP_TABLE), ("one_by_one_lut", RECIPROCAL_TABLE)):
        given = data.given(name, usual.shape, np.int16)
        tables[name] = usual if given is None else given

    exponentials = look_up(tables["exp_lut"], scale.apply(below, requantiser) + 0xFFFF)
    sums = _sums(exponentials)
    length = _bit_length(sums)
    # The sum as 1 + x, with 16 bits of fraction.
    fraction = divide_half_away(sums << 17, 1 << length) - (1 << 16)
    shares = divide_half_away(exponentials * look_up(tables["one_by_one_lut"], fraction), 1 << (length - 1))
    output = np.clip(shares, 0, 32767).astype(np.int16)

    pointers = {name: None if case["refused"] == f"no {name}" else Input(name, table) for name, table in tables.items()}
    facts = {"sum_rounds_up": bool(fraction.max() == 1 << 16), "largest_share": int(shares.max())}
    call = _call(tensor, output, scale, {"softmax_params": pointers}, facts | requantiser.facts)
    call.status = due_status(case)
    return call


def draw(draw: Draw, kernel: Kernel) -> Params:
    return {"input": (draw.size(3, 6), draw.size(20, 2000 if draw.wide else 300, rarely=0.06))} | draw_whole_range(draw)


_PARAMETERS = {
    "input": Integers((2, 10), "any shape; the last axis is a row", one_for_all=True),
    "spread": Integer(None, "how far apart a row's seeded values may lie", low=0, high=0xFFFF),
    "whole_range": WHOLE_RANGE,
    "special_scales": Varied(None, "makes the seeded scale round", options=("power-of-two",)),
}
_REFUSALS = ("no exp_lut", "no one_by_one_lut")
_TYPICAL = {"input": (2, 19)}
_EDGES: dict[str, Params] = {
    "one element": {"input": (1, 1)},
    "equal values": {"input": (2, 7), "spread": 0},
    "the whole range": {"input": (3, 35), "spread": 0xFFFF},
    "a thousand classes": {"input": (1, 1001), "spread": 0xFFFF},
}
_ROUTES = {"plain": Route({"input": (1, 2)}, {"rows": 4, "row": 37})}


def _axes(shift: int) -> Stretches:
    """With this `shift`, few elements of a long row come near enough to its greatest to count."""
    return {
        "rows": lambda length: {"input": (length, 2)},
        "row": lambda length: {"input": (1, length), "spread": 0xFFFF, "shift": shift},
    }


SOFTMAX = Operator(
    "softmax",
    parameters={
        **_PARAMETERS,
        "multiplier": Integer(None, "Q31", low=0, high=INT32_MAX),
        "shift": Integer(None, "beta times the input's scale is multiplier * 2^(shift - 57)", low=0, high=31),
        "diff_min": Integer(None, "inputs further below their row's greatest count as 0", low=-INT32_MAX, high=0),
    },
    prepare=prepare_8_bit,
    draw=draw,
    check=lambda case: check_tensor_size("input", case["input"]),
    sweep=120,
    typical=_TYPICAL,
    variants=WHOLE_RANGE_VARIANTS,
    axes=_axes(28),
    routes=_ROUTES,
    layers=layers_of("softmax"),
    edges=_EDGES
    | {
        "least shift": {"input": (2, 9), "shift": 0},
        "a multiplier that is not normalised": {"input": (2, 9), "multiplier": 12_345_678, "shift": 30},
        "greatest shift": {"input": (2, 9), "shift": 31},
        "the longest flat row that sums below 512": {"input": (1, 511), "spread": 0},
        "a flat row that sums to 513": {"input": (1, 513), "spread": 0},
    },
)
SOFTMAX_BY_TABLES = Operator(
    "softmax_by_tables",
    parameters={
        **_PARAMETERS,
        **scale_parameters("", "the input so that 65,535 means 10"),
        "refused": refusal(*_REFUSALS),
    },
    prepare=prepare_16_bit,
    draw=draw,
    check=lambda case: check_tensor_size("input", case["input"]),
    sweep=120,
    typical=_TYPICAL,
    variants=WHOLE_RANGE_VARIANTS,
    axes=_axes(8),
    routes=_ROUTES,
    layers=layers_of("softmax"),
    edges=_EDGES
    | {
        "a sum one short of a power of two": {"input": (1, 9), "spread": 1550, "multiplier": 1683100000, "shift": 1},
        **refusal_edges(_REFUSALS),
    },
)

_BOTH_LONG, _LONG_ROW = {16: ("rows", "row")}, {16: ("row",)}

KERNELS = [
    Kernel("arm_softmax_s8", SOFTMAX, traits={"dtype": np.int8, "output": np.int8}, long_axes=_BOTH_LONG),
    Kernel("arm_softmax_u8", SOFTMAX, traits={"dtype": np.uint8, "output": np.uint8}, long_axes=_LONG_ROW),
    Kernel("arm_softmax_s8_s16", SOFTMAX, traits={"dtype": np.int8, "output": np.int16}, long_axes=_LONG_ROW),
    Kernel("arm_softmax_s16", SOFTMAX_BY_TABLES, traits={"dtype": np.int16}, long_axes=_BOTH_LONG),
]
