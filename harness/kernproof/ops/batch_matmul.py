"""Batches of matrix products, with the right-hand side stored transposed and its batch axes broadcast."""

from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.callers import CALLER_PARAMETERS, as_others_call, set_members
from kernproof.ops.shared.cmsis import dims, layer_kernel, offsets, per_tensor_scale, scratch_context
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import (
    LAYER_PARAMETERS,
    SCALE_VARIANTS,
    check_layer,
    draw_layer,
    layer_input,
    layer_tensor,
    requantise_layer,
    reserve_output,
    zero_point,
)
from kernproof.ops.shared.special_scales import SPECIAL_CHANNEL_SCALES
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Data, check_tensor_size, check_work, limits
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Integer, Integers
from kernproof.spec.routes import LONG_SUM

_WEIGHT_KEYS = ("bias", "full_range_weights")


def check_shapes(case: Case) -> None:
    left, right = case["input"], case["rhs"]
    if left[3] != right[3]:
        raise DomainError("rhs", f"give rows as long as the input's, which is {left[3]}.")
    if any(left[axis] != right[axis] and 1 not in (left[axis], right[axis]) for axis in (0, 1)):
        raise DomainError("rhs", "N and H must each equal the input's, unless one of the two is 1.")
    output = (max(left[0], right[0]), max(left[1], right[1]), left[2], right[2])
    check_tensor_size("rhs", output)
    check_work("rhs", (*output, left[3]))


def check(case: Case) -> None:
    check_shapes(case)
    check_layer(case, 1)


def prepare(case: Case, data: Data, api: Api) -> Call:
    reserve_output(case, data, *map(max, case["input"][:2], case["rhs"][:2]), case["input"][2], case["rhs"][2])
    left, left_zero = layer_input(case, data)
    dtype, right_zero = case.kernel.traits["dtype"], zero_point(case, data, "rhs_zero_point")
    right = layer_tensor(case, data, "rhs", case["rhs"], dtype, limits(dtype), right_zero)
    sums = np.subtract(left, left_zero, dtype=np.int64) @ np.subtract(right, right_zero, dtype=np.int64).swapaxes(2, 3)
    layer = requantise_layer(case, data, api, sums, left.shape[3], per_channel=False)
    fc_params = offsets(left_zero, layer) | {"filter_offset": -right_zero}
    arguments: dict[str, Any] = {
        "ctx": scratch_context(case),
        "bmm_params": {"adj_x": False, "adj_y": False, "fc_params": fc_params},
        "quant_params": per_tensor_scale(layer),
        "input_lhs_dims": dims(*left.shape),
        "input_lhs": Input("input", left),
        "input_rhs_dims": dims(*right.shape),
        "input_rhs": Input("rhs", right),
        "output_dims": dims(*sums.shape),
        "output": Output("output", layer.output, axes="NHWC"),
        # The size getter is that of a fully connected layer with `right` for weights.
        "filter_dims": dims(right.shape[3], 1, 1, right.shape[2]),
    }
    call = Call(arguments, macs=sums.size * left.shape[3], informative=layer.informative, facts=layer.facts)
    if case["unused_fields"] == "junk":
        # TensorFlow Lite Micro transposes the tensors itself, and passes the model's flags all the same.
        set_members(call, arguments["bmm_params"], {"adj_x": True, "adj_y": True})
        # Both runtimes give the size getter the output's dims.
        set_members(call, arguments["filter_dims"], dims(*sums.shape))
    return as_others_call(case, data, call, {})


def _draw_batch_axis(draw: Draw) -> tuple[int, int]:
    size = draw.integer(1, 3)
    return draw.choice(((size, size), (size, 1), (1, size)))


def draw(draw: Draw, kernel: Kernel) -> Params:
    depth = draw.size(draw.choice((9, 40)), 1100 if draw.wide else 600, rarely=0.06)
    rows = (draw.size(3, 9), draw.size(9, 9 if depth > 40 else 200 if draw.wide else 40))
    left, right = zip(_draw_batch_axis(draw), _draw_batch_axis(draw), rows, (depth, depth), strict=True)
    layer = {key: value for key, value in draw_layer(draw).items() if key not in _WEIGHT_KEYS}
    return layer | {"input": left, "rhs": right}


_TYPICAL = {"input": (1, 1, 2, 19), "rhs": (1, 1, 7, 19)}

BATCH_MATMUL = Operator(
    "batch_matmul",
    parameters={
        "input": Integers((1, 1, 4, 8), "N, H, rows, depth", axes=("N", "H", "rows", "depth")),
        "rhs": Integers(lambda params: params["input"], "N, H, columns, depth", axes=("N", "H", "columns", "depth")),
        "rhs_zero_point": Integer(None, "the stored right-hand value that means 0", low=-128, high=127),
        **{key: parameter for key, parameter in LAYER_PARAMETERS.items() if key not in _WEIGHT_KEYS},
        "special_scales": SPECIAL_CHANNEL_SCALES,
        **CALLER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=150,
    typical=_TYPICAL,
    variants=SCALE_VARIANTS,
    axes={
        "N": lambda length: {"input": (length, 1, 1, 1)},
        "H": lambda length: {"input": (1, length, 1, 1)},
        "rows": lambda length: {"input": (1, 1, length, 1), "rhs": (1, 1, 1, 1)},
        "columns": lambda length: {"input": (1, 1, 1, 1), "rhs": (1, 1, length, 1)},
        "depth": lambda length: {"input": (1, 1, 1, length), "rhs": (1, 1, 5, length)},
    },
    routes={
        "plain": Route(
            {"input": (1, 1, 1, 4), "rhs": (1, 1, 2, 4)}, {"rows": 2, "columns": 7, "depth": 150}, {"depth": LONG_SUM}
        )
    },
    layers=layers_of("batch_matmul"),
    edges={
        "one element": {"input": (1, 1, 1, 1)},
        "equal batches": {"input": (2, 3, 2, 19), "rhs": (2, 3, 7, 19)},
        "left side broadcast": {"input": (1, 1, 3, 5), "rhs": (2, 3, 4, 5)},
        "right side broadcast": {"input": (2, 3, 3, 5), "rhs": (1, 1, 4, 5)},
        "crossed broadcast": {"input": (1, 3, 2, 5), "rhs": (2, 1, 3, 5)},
        "crossed the other way": {"input": (2, 1, 2, 5), "rhs": (1, 3, 3, 5)},
        "large terms": {"input": (1, 1, 2, 520), "rhs": (1, 1, 7, 520), "extreme_sums": True},
    },
)

KERNELS = [
    layer_kernel(
        "arm_batch_matmul_s8",
        BATCH_MATMUL,
        traits={"getter": "arm_fully_connected_s8_get_buffer_size"},
        long_axes={16: BATCH_MATMUL.axes},
    ),
    layer_kernel(
        "arm_batch_matmul_s16", BATCH_MATMUL, sized=False, fixed={"rhs_zero_point": 0}, long_axes={16: ("depth",)}
    ),
]
