"""Batches of matrix products, with their batch axes broadcast. Either side may be stored with its depth first."""

from kernproof.errors import DomainError
from kernproof.ops import batch_matmul as integer
from kernproof.ops.floats.shared.family import NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.layers import WEIGHT_FORMAT, formatted, scratch_context
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import ACTIVATION, FAINT, VALUES, Tensors
from kernproof.ops.shared.cmsis import dims
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.data import Shape
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.spec.parameters import Flag

_STORAGES: list[Params] = [
    {},
    {"weight_format": "packed"},
    {"adj_x": True},
    {"adj_y": True},
    {"adj_x": True, "adj_y": True},
]


def check(case: Case) -> None:
    integer.check_shapes(case)
    if case["weight_format"] == "packed" and (case["adj_x"] or case["adj_y"]):
        raise DomainError("weight_format", "a packed right-hand side goes with neither adj_x nor adj_y.")


def _dims(shape: Shape) -> dict[str, int]:
    """The float kernels have the rows in `c` and the depth in `w`, however the matrix is stored."""
    return dims(shape[0], shape[1], shape[3], shape[2])


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    depth = case["input"][3]
    tensors.reserve_output(*map(max, case["input"][:2], case["rhs"][:2]), case["input"][2], case["rhs"][2])
    left, right, _ = tensors.operands({"input": case["input"], "rhs": case["rhs"]}, depth)
    sums = sum_of_products(tensors.kind, lambda left, right: left @ right.swapaxes(2, 3), left, right)
    result, activation = tensors.clamp(sums)
    stored, rhs_format = formatted(case, api, right)
    own = {"adj_x": case["adj_x"], "adj_y": case["adj_y"], "activation": activation, "rhs_format": rhs_format}
    arguments = {
        "ctx": scratch_context(case),
        "bmm_params": own,
        "input_lhs_dims": _dims(left.shape),
        "input_data": Input("input", left.swapaxes(2, 3) if case["adj_x"] else left),
        "input_rhs_dims": _dims(right.shape),
        "input_rhs": Input("rhs", stored.swapaxes(2, 3) if case["adj_y"] else stored),
        "output_dims": _dims(result.value.shape),
        "output_data": tensors.output(result, axes="NHWC"),
    }
    return Call(arguments, macs=result.value.size * depth, facts={"lanes": 16 // left.itemsize})


def draw(draw: Draw, kernel: Kernel) -> Params:
    shapes = integer.draw(draw, integer.KERNELS[0])
    return {"input": shapes["input"], "rhs": shapes["rhs"], **draw.choice(_STORAGES)}


FLOAT_BATCH_MATMUL = float_operator(
    integer.BATCH_MATMUL,
    ("input", "rhs"),
    parameters={
        "values": VALUES,
        "activation": ACTIVATION,
        "faint": FAINT,
        "adj_x": Flag(False, "the input is stored as [N, H, depth, rows]"),
        "adj_y": Flag(False, "the right-hand side is stored as [N, H, depth, columns]"),
        "weight_format": WEIGHT_FORMAT,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT
    | null("bmm_params", "input_lhs_dims", "input_rhs_dims", "output_dims", "input_rhs")
    | {
        "packed and transposed": (
            "bmm_params",
            {"adj_x": True, "adj_y": False, "activation": {"min": 0, "max": 1}, "rhs_format": 1},
        )
    },
    sweep=150,
    edges={
        "packed batches": {"input": (1, 2, 3, 5), "rhs": (1, 2, 8, 5), "weight_format": "packed"},
        "packed batches with a tail": {"input": (1, 2, 3, 5), "rhs": (1, 2, 3, 5), "weight_format": "packed"},
        # Helium gathers float16 through 16-bit offsets, and the eighth lane's is seven times this.
        **{
            f"{rows} transposed rows": {"input": (1, 1, rows, 8), "rhs": (1, 1, 1, 8), "adj_x": True}
            for rows in (9362, 9363)
        },
        "9363 rows, both sides transposed": {
            "input": (1, 1, 9363, 3),
            "rhs": (1, 1, 2, 3),
            "adj_x": True,
            "adj_y": True,
        },
        "9363 transposed columns": {"input": (1, 1, 1, 8), "rhs": (1, 1, 9363, 8), "adj_y": True},
    },
)

KERNELS = float_kernels("arm_batch_matmul_{}", FLOAT_BATCH_MATMUL, getter="arm_batch_matmul_{}")
