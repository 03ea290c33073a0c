"""The sum and the product of two tensors of one shape."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.callers import UNUSED_FIELDS, vary_unused
from kernproof.ops.shared.flat import (
    FLAT_AXES,
    FLAT_EDGES,
    FLAT_PARAMETERS,
    FLAT_ROUTES,
    FLAT_TYPICAL,
    check_flat,
    draw_flat,
)
from kernproof.ops.shared.quant import (
    ACTIVATION,
    SCALE_VARIANTS,
    Requantiser,
    check_activation,
    is_informative,
    zero_point,
)
from kernproof.ops.shared.scaling import Scale, biting_range, peak, scale_parameters, zero_point_parameter
from kernproof.ops.shared.special_scales import EQUAL_SHIFTS, HALF, SPECIAL_SCALES, with_equal_shifts
from kernproof.ops.shared.whole_range import INT32_MAX, WHOLE_RANGE, draw_whole_range
from kernproof.spec.api import Api
from kernproof.spec.call import MAX_STEPS, Call, Input, Output
from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Flag, Integer

# The left shift that TFLite uses, by the size of an element.
USUAL_LEFT_SHIFT = {1: 20, 2: 15}
# Each tensor's name here, and in the prototypes.
_OPERANDS = {"input": "input_1", "input_2": "input_2"}
# The header says that the int16 kernels use none of these.
_OFFSETS = dict.fromkeys(("input_1_offset", "input_2_offset", "out_offset"), "")


def _calls(case: Case) -> int:
    return math.prod(case["input"][:-1]) if case["row_by_row"] else 1


def _operands(case: Case, data: Data) -> tuple[list[Array], dict[str, Any]]:
    """Both inputs less their zero points, and their arguments."""
    values = []
    arguments: dict[str, Any] = {}
    for name, parameter in _OPERANDS.items():
        zero = zero_point(case, data, f"{name}_zero_point")
        is_row = case["row_by_row"] and name == "input_2"
        tensor = data.tensor(
            name, case["input"][-1:] if is_row else case["input"], case.kernel.traits["dtype"], zero=zero
        )
        values.append(tensor.astype(np.int64) - zero)
        buffer = Input(name, tensor, per_step=bool(case["row_by_row"]) and not is_row)
        arguments |= {f"{parameter}_vect": buffer, f"{parameter}_offset": -zero}
    return values, arguments


def _finish(case: Case, data: Data, requantiser: Requantiser, results: Array, arguments: dict[str, Any]) -> Call:
    dtype = case.kernel.traits["dtype"]
    zero = zero_point(case, data, "output_zero_point")
    reach = np.iinfo(dtype).max * data.choice("reach", (1, 2, 3))
    largest = peak(results)
    scale = Scale.near(case, data, "", reach / largest, largest)
    unclamped = scale.apply(results, requantiser) + zero
    low, high = biting_range(case, data, unclamped, dtype)
    output = np.clip(unclamped, low, high).astype(dtype)
    arguments |= {
        "output": Output("output", output, per_step=bool(case["row_by_row"])),
        "out_offset": zero,
        "out_mult": scale.multiplier,
        "out_shift": scale.shift,
        "out_activation_min": low,
        "out_activation_max": high,
        "block_size": output.size // _calls(case),
    }
    facts = requantiser.facts | {"size": arguments["block_size"], "left_shift": arguments.get("left_shift")}
    facts["peak"] = largest
    call = Call(arguments, steps=_calls(case), informative=is_informative(output, low, high), facts=facts)
    vary_unused(case, data, call, _OFFSETS if dtype is np.int16 else {})
    return call


def _usual_left_shift(kernel: Kernel) -> int:
    return USUAL_LEFT_SHIFT[np.dtype(kernel.traits["dtype"]).itemsize]


def prepare_add(case: Case, data: Data, api: Api) -> Call:
    values, arguments = _operands(case, data)
    left_shift = _usual_left_shift(case.kernel) if case["left_shift"] is None else case["left_shift"]
    # TFLite halves the input with the coarser scale, and scales the other by less.
    halved = data.choice("halved", (*_OPERANDS, None))
    total, requantiser = np.zeros_like(values[0]), Requantiser(api)
    for (name, parameter), value in zip(_OPERANDS.items(), values, strict=True):
        factor = 0.5 ** data.choice(f"{name} halvings", (1, 1, 2, 2, 3, 5))
        scale = Scale.near(case, data, f"{name}_", factor, peak(value) << left_shift, INT32_MAX // 2)
        is_halved = name == halved or case["special_scales"] == "equal"
        if case["special_scales"] == EQUAL_SHIFTS and case[f"{name}_shift"] is None:
            scale = replace(scale, shift=-data.choice("shift of both", (0, 0, 1, 2)))
        elif is_halved and case[f"{name}_multiplier"] is None and case[f"{name}_shift"] is None:
            scale = Scale(HALF, 0)
        if name == "input_2" and case["subtract"]:
            scale = replace(scale, multiplier=-scale.multiplier)
        total += scale.apply(value << left_shift, requantiser)
        arguments |= {f"{parameter}_mult": scale.multiplier, f"{parameter}_shift": scale.shift}
    return _finish(case, data, requantiser, total, arguments | {"left_shift": left_shift})


def prepare_multiply(case: Case, data: Data, api: Api) -> Call:
    (first, second), arguments = _operands(case, data)
    return _finish(case, data, Requantiser(api), first * second, arguments)


def check(case: Case) -> None:
    check_flat(case)
    if _calls(case) > MAX_STEPS:
        raise DomainError("row_by_row", f"each row is a call, and a case makes at most {MAX_STEPS:,}. Use fewer.")
    check_activation(case, case.kernel.traits["dtype"])
    most = _usual_left_shift(case.kernel)
    if (case.params.get("left_shift") or 0) > most:
        raise DomainError("left_shift", f"the sum could overflow 32 bits. Give at most {most}.")


def draw_multiply(draw: Draw, kernel: Kernel) -> Params:
    return draw_flat(draw, kernel) | draw_whole_range(draw)


def draw_add(draw: Draw, kernel: Kernel) -> Params:
    # Only a small left shift lets the rounding of each input reach the output.
    unusual, left_shift = draw.chance(0.25), draw.size(4, _usual_left_shift(kernel), low=0, rarely=0.4)
    options = {"left_shift": left_shift if unusual else None, "subtract": draw.chance(0.15) or None}
    return draw_multiply(draw, kernel) | options


_PARAMETERS = {
    **FLAT_PARAMETERS,
    "input_zero_point": zero_point_parameter("first input"),
    "input_2_zero_point": zero_point_parameter("second input"),
    "output_zero_point": zero_point_parameter("output"),
    **scale_parameters("", "the result"),
    "whole_range": WHOLE_RANGE,
    "special_scales": SPECIAL_SCALES,
    "activation": ACTIVATION,
    "row_by_row": Flag(
        None, "one call for each row of the first input; the second is one row, as ExecuTorch broadcasts"
    ),
    "unused_fields": UNUSED_FIELDS,
}
_EDGES = {
    **FLAT_EDGES,
    "opposite zero points": {"input": 67, "input_zero_point": -128, "input_2_zero_point": 127},
}

ADD = Operator(
    "add",
    parameters={
        **_PARAMETERS,
        "special_scales": with_equal_shifts(SPECIAL_SCALES),
        "left_shift": Integer(None, "of both inputs, first; by default 20 for int8 and 15 for int16", low=0, high=20),
        **scale_parameters("input_", "the first input"),
        **scale_parameters("input_2_", "the second input"),
        "subtract": Flag(None, "negates the second input's multiplier, which is how ExecuTorch subtracts"),
    },
    prepare=prepare_add,
    draw=draw_add,
    check=check,
    sweep=120,
    typical=FLAT_TYPICAL,
    variants=SCALE_VARIANTS,
    axes=FLAT_AXES,
    routes=FLAT_ROUTES,
    edges=_EDGES
    | {
        "left shift below 16": {"input": 4, "left_shift": 15, "input_zero_point": 127},
        "subtraction": FLAT_TYPICAL | {"subtract": True},
        "subtraction of the ends": FLAT_TYPICAL | {"subtract": True, "data_pattern": "ends"},
    },
)
MULTIPLY = Operator(
    "multiply",
    parameters=_PARAMETERS,
    prepare=prepare_multiply,
    draw=draw_multiply,
    check=check,
    edges=_EDGES,
    typical=FLAT_TYPICAL,
    variants=SCALE_VARIANTS,
    axes=FLAT_AXES,
    routes=FLAT_ROUTES,
)

_SYMMETRIC = dict.fromkeys(("input_zero_point", "input_2_zero_point", "output_zero_point"), 0)

KERNELS = [
    Kernel("arm_elementwise_add_s8", ADD, traits={"dtype": np.int8}),
    Kernel("arm_elementwise_add_s16", ADD, traits={"dtype": np.int16}, fixed=_SYMMETRIC),
    Kernel("arm_elementwise_mul_s8", MULTIPLY, traits={"dtype": np.int8}),
    Kernel("arm_elementwise_mul_s16", MULTIPLY, traits={"dtype": np.int16}, fixed=_SYMMETRIC),
]
