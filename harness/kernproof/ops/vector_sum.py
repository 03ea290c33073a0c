"""The sum of each row of a matrix: what a fully connected layer can work out before it sees its input."""

import numpy as np

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops.shared.axes import along
from kernproof.ops.shared.cmsis import declared_parameters
from kernproof.ops.shared.scaling import peak
from kernproof.ops.shared.whole_range import WHOLE_RANGE, draw_whole_range
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Data, limits
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Flag, Integer, Integers
from kernproof.spec.routes import LONG_SUM


def prepare(case: Case, data: Data, api: Api) -> Call:
    """Whatever the case leaves out is seeded if this release's prototype takes it, and neutral if not."""
    (rows, columns), dtype = case["input"], case.kernel.traits["dtype"]
    parameters = declared_parameters(api, case.kernel.symbol)

    def option(key: str, parameter: str, neutral: int, seeded: tuple[int, ...]) -> int:
        if parameter in parameters:
            return int(data.choice(key, seeded) if case[key] is None else case[key])
        if case[key] not in (None, neutral):
            raise UnsupportedError(f"{case.kernel.name} has no {parameter} in this release of the library")
        return neutral

    left, right = (data.integer(f"any {side} offset", -127, 128) for side in ("lhs", "rhs"))
    lhs_offset = option("lhs_offset", "lhs_offset", 1, (left,) * 6 + (0, 1, -127, 128))
    rhs_offset = option("rhs_offset", "rhs_offset", 0, (right, right, 0, 0, 128))
    matrix = data.tensor("input", (rows, columns), np.int8)
    sums = (matrix.sum(axis=1, dtype=np.int64) + columns * rhs_offset) * lhs_offset
    facts = {"peak": peak(sums), "product_overflows": bool((sums != sums.astype(np.int32)).any())}
    bias, most = None, limits(dtype)[1]
    if option("bias", "bias_data", False, (True, True, False)):
        bias = data.given("bias", (rows,), dtype)
        if bias is None and case["whole_range"]:
            # Takes each sum to the limit on its own side of 0.
            bias = (np.where(sums < 0, -most - 1, most) - sums).astype(dtype)
        elif bias is None:
            bias = data.integers("bias", (rows,), -(most >> 8), most >> 8).astype(dtype)
        sums = sums + bias
    if not -most - 1 <= sums.min() <= sums.max() <= most:
        raise DomainError("input", f"a sum overflows {np.dtype(dtype)}. Use shorter rows or a smaller bias.")
    arguments = {
        "vector_sum_buf": Output("output", sums.astype(dtype)),
        "vector_cols": columns,
        "vector_rows": rows,
        "vector_data": Input("input", matrix),
        "lhs_offset": lhs_offset,
        "rhs_offset": rhs_offset,
        "bias_data": None if bias is None else Input("bias", bias),
    }
    return Call(arguments, macs=matrix.size, facts=facts)


def draw(draw: Draw, kernel: Kernel) -> Params:
    columns = draw.size(50, 2100 if draw.wide else 600)
    return {"input": (draw.size(12, 12 if columns > 50 else 300), columns)} | draw_whole_range(draw)


VECTOR_SUM = Operator(
    "vector_sum",
    parameters={
        "input": Integers((4, 16), "rows, columns", axes=("rows", "columns")),
        "lhs_offset": Integer(None, "multiplies each sum", low=-127, high=128),
        "rhs_offset": Integer(None, "is added to each element", low=-127, high=128),
        "bias": Flag(None, "false passes NULL"),
        "whole_range": WHOLE_RANGE,
    },
    prepare=prepare,
    draw=draw,
    typical={"input": (7, 19)},
    variants={"sums at their limits": {"whole_range": "saturating", "bias": True, "lhs_offset": 3, "rhs_offset": 0}},
    axes=along("input", ("rows", "columns"), {"input": (5, 1)}),
    routes={"plain": Route({"input": (1, 1)}, {"rows": 7, "columns": 150}, {"columns": LONG_SUM})},
    edges={
        "one element": {"input": (1, 1)},
        "plain sums": {"input": (9, 33), "lhs_offset": 1, "rhs_offset": 0, "bias": False},
        "whole vectors": {"input": (20, 32)},
        "bias alone": {"input": (6, 5), "lhs_offset": 0, "bias": True},
    },
)


def _paths(api: Api) -> tuple[str, ...]:
    """Until it gained its offset, the function had Helium code alone."""
    return ("c", "dsp", "mve") if "lhs_offset" in declared_parameters(api, "arm_vector_sum_s8") else ("mve",)


KERNELS = [
    Kernel("arm_vector_sum_s8", VECTOR_SUM, traits={"dtype": np.int32}, paths=_paths, long_axes={16: VECTOR_SUM.axes}),
    Kernel("arm_vector_sum_s8_s64", VECTOR_SUM, traits={"dtype": np.int64}, long_axes={16: VECTOR_SUM.axes}),
]
