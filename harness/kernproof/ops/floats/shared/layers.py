"""The keys and arguments of layers that have weights."""

from typing import Any

import numpy as np

from kernproof.errors import UnsupportedError
from kernproof.ops.floats.shared.family import NHWC
from kernproof.ops.floats.shared.tensors import ACTIVATION, BIAS, VALUES
from kernproof.ops.shared.callers import SIZED_CONTEXT
from kernproof.ops.shared.cmsis import context, dims
from kernproof.spec.api import Api
from kernproof.spec.call import Input, Output, Scratch
from kernproof.spec.data import Array
from kernproof.spec.draws import Draw
from kernproof.spec.library import CMSIS_NN
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import Choice, Integer, Parameter

LAYER: dict[str, Parameter] = {"values": VALUES, "bias": BIAS, "activation": ACTIVATION, "context": SIZED_CONTEXT}
WEIGHT_FORMAT = Choice("standard", "packed interleaves 16 bytes' worth of filters", options=("standard", "packed"))
SCRATCH_BYTES = Integer(None, "in place of what the size getter asks for; 0 passes NULL", low=0, high=1 << 24)
_FORMATS = {"standard": "ARM_NN_WEIGHT_FORMAT_STANDARD", "packed": "ARM_NN_WEIGHT_FORMAT_NT_N_PACKED"}
_VECTOR_BYTES = 16


def draw_layer(draw: Draw) -> Params:
    return {
        "bias": not draw.chance(0.2),
        "weight_format": "packed" if draw.chance(0.3) else "standard",
        "scratch_bytes": draw.choice((None,) * 10 + (0, 0, 4 * draw.size(100, 1000))),
    }


def formatted(case: Case, api: Api, weights: Array) -> tuple[Array, str]:
    """Weights of [..., filters, terms] as the case stores them, and the library's name for that."""
    if case["weight_format"] == "packed":
        if api.constants.keys().isdisjoint(_FORMATS.values()) and api.fingerprint != "any":
            raise UnsupportedError(f"the header has no {_FORMATS['packed']}")
        *batches, filters, terms = weights.shape
        lanes = _VECTOR_BYTES // weights.itemsize
        whole_blocks = np.zeros((*batches, filters + -filters % lanes, terms), weights.dtype)
        whole_blocks[..., :filters, :] = weights
        weights = whole_blocks.reshape(*batches, -1, lanes, terms).swapaxes(-1, -2)
    return weights, _FORMATS[case["weight_format"]]


def specialises(api: Api) -> bool:
    return "NN_DISABLE_SPECIALIZATION" not in api.defines


def float_scratch(case: Case, name: str, *, getter: str | None = None, size: int | None = None) -> Scratch:
    """CMSIS-NN asks for no more than the alignment of an element. A user's kernel is promised a word."""
    element = np.dtype(case.kernel.traits["dtype"]).itemsize
    return Scratch(name, getter=getter, size=size, alignment=element if case.kernel.library == CMSIS_NN else None)


def scratch_context(case: Case) -> dict[str, Any]:
    getter, size = case.kernel.traits["getter"], case.params.get("scratch_bytes")
    return context(float_scratch(case, "scratch", getter=getter, size=size))


def layer_arguments(case: Case, image: Array, weights: Array, bias: Array | None, output: Output) -> dict[str, Any]:
    def four_dims(*shape: int) -> dict[str, int]:
        return dims(shape[0], *(1,) * (4 - len(shape)), *shape[1:])

    return {
        "ctx": scratch_context(case),
        "input_dims": four_dims(*image.shape),
        "input_data": Input("input", image),
        "filter_dims": four_dims(*weights.shape),
        "filter_data": Input("filter", weights),
        "bias_dims": dims(1, 1, 1, output.expected.shape[-1]),
        "bias_data": None if bias is None else Input("bias", bias),
        "output_dims": four_dims(*output.expected.shape),
        "output_data": output,
        "layout": NHWC,
    }
