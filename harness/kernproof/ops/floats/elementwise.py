"""The sum or the product of two tensors, element by element. One operation rounds in one way, so both are exact."""

from dataclasses import replace

import numpy as np

from kernproof.ops.floats.shared.family import NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.tensors import ACTIVATION, ANY_SIZE, VALUES, Tensors
from kernproof.ops.shared.flat import (
    FLAT_AXES,
    FLAT_EDGES,
    FLAT_PARAMETERS,
    FLAT_ROUTES,
    FLAT_TYPICAL,
    check_flat,
    draw_flat,
)
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.operator import Case
from kernproof.spec.tolerance import Tolerance


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    combine, greatest = case.kernel.traits["combine"], tensors.kind.greatest
    most = 0.49 * (greatest if combine is np.add else 2 * greatest**0.5) if case["values"] == ANY_SIZE else 45
    first, second = (tensors.within(name, case["input"], most) for name in ("input", "input_2"))
    result, activation = tensors.clamp(Tolerance.exact(combine(first, second, dtype=float)))
    arguments = {
        "input_data": Input("input", first),
        "input_2_vect": Input("input_2", second),
        "output_data": tensors.output(result),
        "out_activation_min": activation["min"],
        "out_activation_max": activation["max"],
        "block_size": first.size,
    }
    return Call(arguments)


FLOAT_ELEMENTWISE = float_operator(
    "add_or_multiply",
    parameters={
        **FLAT_PARAMETERS,
        # Only a single operation is sure to have no intermediate value that leaves the type's range.
        "values": replace(VALUES, options=(*VALUES.options, ANY_SIZE)),
        "activation": ACTIVATION,
    },
    prepare=prepare,
    draw=draw_flat,
    check=check_flat,
    flaws=NO_INPUT | null("input_2_vect") | {"no elements": ("block_size", 0)},
    typical=FLAT_TYPICAL,
    axes=FLAT_AXES,
    routes=FLAT_ROUTES,
    sweep=50,
    edges=FLAT_EDGES,
)

KERNELS = [
    *float_kernels("arm_elementwise_add_{}", FLOAT_ELEMENTWISE, traits={"combine": np.add}),
    *float_kernels("arm_elementwise_mul_{}", FLOAT_ELEMENTWISE, traits={"combine": np.multiply}),
]
