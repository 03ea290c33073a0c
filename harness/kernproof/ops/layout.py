"""Conversion between tensor layouts. Every bit is kept, those of a NaN too."""

from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Data
from kernproof.spec.draws import Draw
from kernproof.spec.library import OWN_KERNELS
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Integers
from kernproof.spec.registry import register


def prepare(case: Case, data: Data, api: Api) -> Call:
    source, destination, dtype = (case.kernel.traits[key] for key in ("from", "to", "dtype"))
    tensor = data.bits("input", case["input"], dtype)
    converted = tensor.transpose([source.index(axis) for axis in destination])
    return Call(
        {
            "shape": dict(zip(source.lower(), case["input"], strict=True)),
            "input": Input("input", tensor),
            "output": Output("output", converted, axes=destination),
        }
    )


def draw(draw: Draw, kernel: Kernel) -> Params:
    sizes = {"N": draw.size(2, 3), "C": draw.size(17, 70), "H": draw.size(4, 9), "W": draw.size(9, 40)}
    return {"input": tuple(sizes[axis] for axis in kernel.traits["from"])}


LAYOUT = Operator(
    "layout",
    parameters={"input": Integers((1, 3, 4, 5), "the shape, in the source's layout", axes="NXYZ")},
    prepare=prepare,
    draw=draw,
    edges={
        "one element": {"input": (1, 1, 1, 1)},
        "second axis of one": {"input": (2, 1, 3, 5)},
        "last axis of one": {"input": (2, 5, 3, 1)},
        "all sizes differ": {"input": (2, 3, 5, 7)},
    },
)

register(
    *(
        Kernel(
            f"kp_{source}_to_{destination}_{suffix}".lower(),
            LAYOUT,
            library=OWN_KERNELS,
            traits={"from": source, "to": destination, "dtype": dtype},
        )
        for source, destination in (("NCHW", "NHWC"), ("NHWC", "NCHW"))
        for suffix, dtype in (("s8", "int8"), ("f32", "float32"))
    )
)
