"""The lesser or the greater of two tensors, element by element. An axis of one is broadcast."""

import numpy as np

from kernproof.ops import extremum as integer
from kernproof.ops.floats.shared.family import NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.tensors import Tensors
from kernproof.ops.shared.cmsis import context, dims
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.operator import Case
from kernproof.spec.tolerance import Tolerance


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    tensors.reserve_output(*map(max, case["input"], case["input_2"]))
    first, second = (tensors.any(name, case[name]) for name in ("input", "input_2"))
    output = case.kernel.traits["pick"](first, second)
    arguments = {
        "ctx": context(None),
        "input_data": Input("input", first),
        "input_1_dims": dims(*first.shape),
        "input_2_data": Input("input_2", second),
        "input_2_dims": dims(*second.shape),
        "output_data": tensors.output(Tolerance.exact(output), axes="NHWC"),
        "output_dims": dims(*output.shape),
    }
    return Call(arguments, informative=output.size < 4 or bool(0.15 < np.mean(output == first) < 0.85))


FLOAT_EXTREMUM = float_operator(
    integer.EXTREMUM,
    ("input", "input_2"),
    parameters={},
    prepare=prepare,
    draw=lambda draw, _: integer.draw(draw, integer.KERNELS[0]),
    check=integer.check,
    flaws=NO_INPUT | null("input_2_data", "input_1_dims", "input_2_dims", "output_dims"),
    sweep=150,
)

KERNELS = [
    *float_kernels("arm_minimum_{}", FLOAT_EXTREMUM, traits={"pick": np.minimum}),
    *float_kernels("arm_maximum_{}", FLOAT_EXTREMUM, traits={"pick": np.maximum}),
]
