"""A batch of vectors times a matrix of [out_channels, C] weights."""

import numpy as np

from kernproof.ops._cmsis import bias_arguments, context, dims, offsets
from kernproof.ops._quant import LAYER_PARAMETERS, check_layer, draw_layer, requantise_layer, seeded_weights, zero_point
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Integer, Integers
from kernproof.spec.registry import register


def kernel_sums(api: Api, weights: Array, input_offset: int, bias: Array | None) -> Array:
    """What the Helium path expects in `ctx`: row sums, which from v7.0.0 include the offset and the bias."""
    sums = weights.sum(axis=1, dtype=np.int64)
    helper = api.functions.get("arm_vector_sum_s8")
    if helper and "rhs_offset" in helper.parameters:
        sums = sums * input_offset + (0 if bias is None else bias)
    return np.asarray(sums, np.int32)


def prepare(case: Case, data: Data, api: Api) -> Call:
    (batch, depth), out_channels = case["input"], case["out_channels"]
    zero = zero_point(case, data, "input_zero_point")
    vectors = data.tensor("input", case["input"], np.int8, zero=zero)
    weights = seeded_weights(case, data, (out_channels, depth))
    layer = requantise_layer(case, data, api, (vectors.astype(np.int64) - zero) @ weights.T, per_channel=False)
    sums = kernel_sums(api, weights, -zero, layer.bias)
    arguments = {
        "ctx": context(Input("kernel_sums", sums, getter="arm_fully_connected_s8_get_buffer_size")),
        "fc_params": offsets(zero, layer) | {"filter_offset": 0},
        "quant_params": {"multiplier": int(layer.multiplier[0]), "shift": int(layer.shift[0])},
        "input_dims": dims(batch, 1, 1, depth),
        "input_data": Input("input", vectors),
        "filter_dims": dims(depth, 1, 1, out_channels),
        "filter_data": Input("filter", weights),
        **bias_arguments(layer),
        "output_dims": dims(batch, 1, 1, out_channels),
        "output_data": Output("output", layer.output, axes="NC"),
    }
    return Call(arguments, macs=batch * weights.size, informative=layer.informative)


def draw(draw: Draw, kernel: Kernel) -> Params:
    shape = (draw.size(3, 6), draw.size(40, 1100, rarely=0.06))
    return {"input": shape, "out_channels": draw.size(17, 150)} | draw_layer(draw)


FULLY_CONNECTED = Operator(
    "fully_connected",
    parameters={
        "input": Integers((1, 16), "N, C", axes="NC"),
        "out_channels": Integer(4, "the length of each output vector"),
        **LAYER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=lambda case: check_layer(case, 1),
    sweep=150,
    edges={
        "one element": {"input": (1, 1), "out_channels": 1},
        "tails on both axes": {"input": (2, 19), "out_channels": 7},
        "whole vectors": {"input": (1, 32), "out_channels": 12},
        "no bias": {"input": (3, 9), "out_channels": 5, "bias": False},
        "deep accumulation": {"input": (1, 1025), "input_zero_point": -128, "full_range_weights": True},
    },
)

register(Kernel("arm_fully_connected_s8", FULLY_CONNECTED))
