"""A batch of vectors times a matrix of [out_channels, C] weights."""

from kernproof.ops.floats.shared.family import LAYOUT, NO_INPUT, float_kernels, float_operator
from kernproof.ops.floats.shared.layers import LAYER, WEIGHT_FORMAT, draw_layer, formatted, layer_arguments
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import FAINT, Tensors
from kernproof.ops.fully_connected import FULLY_CONNECTED
from kernproof.ops.shared.cmsis import dims
from kernproof.spec.api import Api
from kernproof.spec.call import Call
from kernproof.spec.data import check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params


def check(case: Case) -> None:
    check_tensor_size("out_channels", (case["input"][0], case["out_channels"]))
    check_work("out_channels", (*case["input"], case["out_channels"]))


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    (batch, depth), filters = case["input"], case["out_channels"]
    tensors.reserve_output(batch, filters)
    vectors, weights, bias = tensors.operands({"input": case["input"], "filter": (filters, depth)}, depth, filters)
    sums = sum_of_products(tensors.kind, lambda left, right: left @ right.T, vectors, weights, bias)
    result, activation = tensors.clamp(sums)
    stored, weight_format = formatted(case, api, weights)
    arguments = layer_arguments(case, vectors, weights, bias, tensors.output(result, axes="NC"))
    arguments["filter_data"].data = stored
    # The kernel flattens each image itself.
    height = tensors.data.choice("height", tuple(size for size in (1, 2, 3) if depth % size == 0))
    width = tensors.data.choice("width", tuple(size for size in (1, 2, 5) if depth // height % size == 0))
    arguments |= {
        "fc_params": {"activation": activation, "weight_format": weight_format},
        "input_dims": dims(batch, height, width, depth // height // width),
        "filter_dims": dims(depth, 1, 1, filters),
    }
    return Call(arguments, macs=batch * weights.size)


def draw(draw: Draw, kernel: Kernel) -> Params:
    depth = draw.size(draw.choice((9, 40)), 1100 if draw.wide else 300)
    return draw_layer(draw) | {"input": (draw.size(5, 13), depth), "out_channels": draw.size(19, 70)}


FLOAT_FULLY_CONNECTED = float_operator(
    FULLY_CONNECTED,
    ("input", "out_channels"),
    parameters={**LAYER, "faint": FAINT, "weight_format": WEIGHT_FORMAT},
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT | LAYOUT | {"filters of another length": ("filter_dims", "n", 1 << 25)},
    sweep=100,
    edges={
        "packed, with tails on every axis": {"input": (7, 19), "out_channels": 21, "weight_format": "packed"},
        # Helium gathers float16 through 16-bit offsets: each pair lies on either side of what 16, 8 or 4 lanes reach.
        **{f"filters {depth} apart": {"input": (1, depth), "out_channels": 29} for depth in (4369, 4370)},
        **{f"filters {depth} apart": {"input": (1, depth), "out_channels": 13} for depth in (9362, 9363)},
        **{f"filters {depth} apart": {"input": (1, depth), "out_channels": 5} for depth in (21845, 21846)},
    },
)

_GETTER = "arm_fully_connected_{}"

KERNELS = [
    *float_kernels("arm_fully_connected_{}", FLOAT_FULLY_CONNECTED, getter=_GETTER),
    *float_kernels("arm_fully_connected_nhwc_{}", FLOAT_FULLY_CONNECTED, getter=_GETTER, unchecked=(*LAYOUT,)),
]
