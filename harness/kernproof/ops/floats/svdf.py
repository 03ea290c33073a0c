"""SVDF: each feature of the input joins a memory of its recent values, which is filtered over time.

The kernel is called once for each step of the input, and keeps the memory in `state`.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernproof.ops import svdf as integer
from kernproof.ops.floats.shared.family import NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.layers import LAYER, float_scratch
from kernproof.ops.floats.shared.rounding import sum_of_products
from kernproof.ops.floats.shared.tensors import Range, Tensors
from kernproof.ops.shared.cmsis import context, dims
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, State
from kernproof.spec.data import Array
from kernproof.spec.operator import Case


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    (steps, batch, depth), units, rank, memory = (case[key] for key in ("input", "units", "rank", "memory"))
    features, kind = units * rank, tensors.kind
    # One sum feeds another, so the factors are small, and in float16 a long sum keeps only some of its weights.
    most, kept = (2, 16) if kind.dtype == np.float16 else (7, 256)
    sequence = tensors.within("input", case["input"], most)
    feature_weights = tensors.within("weights_feature", (features, depth), most, density=4 * kept / depth)
    time_weights = tensors.within("weights_time", (features, memory), most, density=2 * kept / (rank * memory))
    reach = most * math.isqrt(min(depth, 4 * kept))
    state = tensors.within("state", (batch, features, memory), reach)
    bias = tensors.within("bias", (units,), 2 * reach) if case["bias"] else None

    fresh = sum_of_products(kind, lambda left, right: (left @ right.T).transpose(1, 2, 0), sequence, feature_weights)
    fresh, state_activation = tensors.clamp(fresh, "state_activation")
    history = kind.rounded(fresh).through(lambda values: np.concatenate([state, values], axis=2))

    def filter_over_time(history: Array, weights: Array) -> Array:
        sums = np.einsum("nftm,fm->tnf", sliding_window_view(history[..., 1:], memory, axis=2), weights)
        return np.asarray(sums.reshape(steps, batch, units, rank).sum(axis=3))

    result, activation = tensors.clamp(sum_of_products(kind, filter_over_time, history, time_weights, bias))
    last = replace(history.through(lambda values: values[..., steps:]), magnitude=float(np.max(fresh.magnitude)))
    arguments = {
        "ctx": context(None),
        "input_ctx": context(float_scratch(case, "input_scratch", size=state.itemsize * batch * features)),
        "output_ctx": context(float_scratch(case, "output_scratch", size=state.itemsize * batch * units)),
        "svdf_params": {"rank": rank, "input_activation": state_activation, "output_activation": activation},
        "input_dims": dims(batch, depth, 1, 1),
        "input_data": Input("input", sequence, per_step=True),
        "state_dims": dims(batch, features * memory, 1, 1),
        "state_data": tensors.output(last, "state", State, initial=state),
        "weights_feature_dims": dims(features, depth, 1, 1),
        "weights_feature_data": Input("weights_feature", feature_weights),
        "weights_time_dims": dims(features, memory, 1, 1),
        "weights_time_data": Input("weights_time", time_weights),
        "bias_dims": dims(units, 1, 1, 1),
        "bias_data": None if bias is None else Input("bias", bias),
        "output_dims": dims(batch, units, 1, 1),
        "output_data": tensors.output(result, axes="TNC", per_step=True),
    }
    return Call(arguments, steps=steps, macs=steps * batch * features * (depth + memory))


FLOAT_SVDF = float_operator(
    integer.SVDF,
    ("input", "units", "rank", "memory"),
    parameters={**LAYER, "state_activation": Range(None, "the range of a new value in the state")},
    prepare=prepare,
    draw=lambda draw, _: integer.draw(draw, integer.KERNELS[0]),
    check=integer.check_shapes,
    flaws=NO_INPUT
    | null("svdf_params", "input_dims", "state_data")
    | null(*(f"weights_{of}_{part}" for of in ("feature", "time") for part in ("dims", "data")))
    | {f"no {name} scratch": (f"{name}_ctx", "buf", None) for name in ("input", "output")},
    sweep=100,
)

KERNELS = float_kernels("arm_svdf_{}", FLOAT_SVDF)
