"""SVDF: each feature of the input joins a memory of its recent values, which is filtered over time.

The kernel is called once for each step of the input, and keeps the memory in `state`.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kernproof.errors import DomainError
from kernproof.ops.fully_connected import kernel_sums
from kernproof.ops.shared.callers import CALLER_PARAMETERS, as_others_call, set_members
from kernproof.ops.shared.cmsis import context, dims, due_status
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import (
    ACTIVATION,
    SCALE_VARIANTS,
    Requantiser,
    check_activation,
    is_informative,
    zero_point,
)
from kernproof.ops.shared.refusal import refusal, refusal_edges
from kernproof.ops.shared.scaling import Scale, biting_range, peak, scale_parameters, seeded_bias, zero_point_parameter
from kernproof.ops.shared.special_scales import (
    SPECIAL_SCALES,
    has_rounding_edges,
    to_rounding_edges,
    with_rounding_edges,
)
from kernproof.ops.shared.whole_range import INT32_MAX, WHOLE_RANGE, draw_whole_range
from kernproof.spec.api import Api
from kernproof.spec.call import MAX_STEPS, Call, Input, Output, Scratch, SizeOf, State
from kernproof.spec.data import Array, Data, check_tensor_size, check_work, limits
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Flag, Integer, Integers
from kernproof.spec.routes import LONG_SUM

_REFUSALS = ("no input scratch", "no output scratch")
# By TensorFlow Lite Micro, which also leaves the size of each context as it finds it, and fills `state_dims` wrongly.
_NEVER_SET = {
    **dict.fromkeys(("input_dims", "weights_feature_dims", "weights_time_dims", "output_dims"), "wc"),
    "bias_dims": "hwc",
    "state_dims": "nhwc",
}


def check_shapes(case: Case) -> None:
    (steps, batch, depth), features = case["input"], case["units"] * case["rank"]
    for shape in (case["input"], (features, depth), (steps, batch, features, case["memory"])):
        check_tensor_size("input", shape)
    if steps > MAX_STEPS:
        raise DomainError("input", f"each step is a call, and a case makes at most {MAX_STEPS:,}. Use fewer.")
    check_work("units", (*case["input"], features))


def check(case: Case) -> None:
    check_shapes(case)
    check_activation(case, np.int8)
    (low, high), clamp = limits(case.kernel.traits["state"]), case["state_activation"]
    if clamp and not max(clamp[0], low) <= min(clamp[1], high):
        raise DomainError("state_activation", f"give [min, max] with min <= max, and some value within {low}..{high}.")


def _time_weights(case: Case, data: Data, history: Array) -> Array:
    """Seeded ones are small enough that a unit's sum, with its bias, fits 32 bits."""
    most = limits(history.dtype)[1]
    bound = max(1, min(most, (1 << 29) // (peak(history) * case["rank"] * case["memory"])))
    bounds = None if "weights_time" in case.tensors or bound == most else (-bound, bound)
    return data.tensor("weights_time", (history.shape[1], case["memory"]), history.dtype, bounds)


def prepare(case: Case, data: Data, api: Api) -> Call:
    (steps, batch, depth), units, rank, memory = (case[key] for key in ("input", "units", "rank", "memory"))
    features, state_type = units * rank, case.kernel.traits["state"]
    input_zero, output_zero = (zero_point(case, data, f"{name}_zero_point") for name in ("input", "output"))
    sequence = data.tensor("input", case["input"], np.int8, zero=input_zero)
    feature_weights = data.tensor("weights_feature", (features, depth), np.int8)
    state = data.tensor("state", (batch, features, memory), state_type)

    # New values are scaled to the size of those that they join, so that both reach the output.
    fresh = (sequence.astype(np.int64) - input_zero) @ feature_weights.T
    reach = limits(state_type)[1] if "state" in case.tensors else peak(state)
    reach *= data.choice("state reach", (1, 2, 3))
    state_scale, requantiser = Scale.near(case, data, "state_", reach / peak(fresh), peak(fresh)), Requantiser(api)
    fresh = state_scale.apply(fresh, requantiser)
    state_low, state_high = biting_range(case, data, fresh, state_type, "state_activation")
    # A clamp may be wider than the state's type, as TFLite Micro's is for int8. A value must saturate all the same.
    clamped = np.clip(fresh, state_low, state_high)
    fresh = np.clip(clamped, *limits(state_type)).astype(state_type)
    history = np.concatenate([state, fresh.transpose(1, 2, 0)], axis=2)

    time_weights = _time_weights(case, data, history)
    memories = sliding_window_view(history[..., 1:].astype(np.int64), memory, axis=2)
    sums = np.einsum("nftm,fm->tnf", memories, time_weights).reshape(steps, batch, units, rank).sum(axis=3)
    spare = INT32_MAX - peak(history) * peak(time_weights) * rank * memory
    bias = seeded_bias(case, data, "bias", units, np.int32, peak(sums) // 2, spare) if case["bias"] else None
    sums += 0 if bias is None else bias
    if case["wrapping_sums"]:
        sums = sums.astype(np.int32).astype(np.int64)
    elif peak(sums) > INT32_MAX:
        raise DomainError("data", "a unit's sum overflows 32 bits. Use smaller time weights, or wrapping_sums.")
    scale = Scale.near(case, data, "", 127 * data.choice("reach", (1, 2, 3)) / peak(sums), peak(sums))
    if bias is not None and has_rounding_edges(case):
        steps_to_edges = to_rounding_edges(data, sums, scale.multiplier, scale.shift)
        sums, bias = sums + steps_to_edges, (bias + steps_to_edges).astype(np.int32)
    unclamped = scale.apply(sums, requantiser) + output_zero
    low, high = biting_range(case, data, unclamped, np.int8)
    output = np.clip(unclamped, low, high).astype(np.int8)

    row_sums = kernel_sums(api, feature_weights, -input_zero, None)
    scratches = {
        f"{name}_ctx": context(
            None if case["refused"] == f"no {name} scratch" else Scratch(f"{name}_scratch", size=4 * batch * width)
        )
        for name, width in (("input", features), ("output", units))
    }
    arguments: dict[str, Any] = {
        "ctx": context(Input("kernel_sums", row_sums, getter="arm_svdf_s8_get_buffer_size")),
        **scratches,
        "svdf_params": {
            "rank": rank,
            # Unlike other kernels, these negate the zero point themselves.
            "input_offset": input_zero,
            "output_offset": output_zero,
            "input_activation": {"min": state_low, "max": state_high},
            "output_activation": {"min": low, "max": high},
        },
        "input_quant_params": state_scale.fields(),
        "output_quant_params": scale.fields(),
        "input_dims": dims(batch, depth, 1, 1),
        "input_data": Input("input", sequence, per_step=True),
        "state_dims": dims(batch, features * memory, 1, 1),
        "state_data": State("state", history[..., steps:], initial=state),
        "weights_feature_dims": dims(features, depth, 1, 1),
        "weights_feature_data": Input("weights_feature", feature_weights),
        "weights_time_dims": dims(features, memory, 1, 1),
        "weights_time_data": Input("weights_time", time_weights),
        "bias_dims": dims(units, 1, 1, 1),
        "bias_data": None if bias is None else Input("bias", bias),
        "output_dims": dims(batch, units, 1, 1),
        "output_data": Output("output", output, axes="TNC", per_step=True),
    }
    call = Call(
        arguments,
        status=due_status(case),
        steps=steps,
        macs=steps * batch * features * (depth + memory),
        informative=is_informative(output, low, high) and is_informative(fresh, state_low, state_high),
        facts=requantiser.facts | {"state_saturates": bool((clamped != fresh).any())},
    )
    if case["unused_fields"] == "junk":
        # Any size that has nothing to do with the buffer will serve for one that was never set.
        for name in ("ctx", *scratches):
            set_members(call, arguments[name], {"size": SizeOf(arguments["weights_feature_data"])})
    return as_others_call(case, data, call, _NEVER_SET)


def draw(draw: Draw, kernel: Kernel) -> Params:
    return {
        "input": (draw.size(4, 8), draw.size(2, 4), draw.size(40, 600 if draw.wide else 270)),
        "units": draw.size(7, 40),
        "rank": draw.size(3, 8),
        "memory": draw.size(10, 40),
        "bias": not draw.chance(0.3),
        "state_activation": _MICRO_CLAMP["state_activation"] if draw.chance(0.1) else None,
    } | draw_whole_range(draw)


_TYPICAL = {"input": (3, 2, 19), "units": 5, "rank": 2, "memory": 7}
_MICRO_CLAMP = {"state_activation": (-32768, 32767), "state_multiplier": 1 << 30, "state_shift": 0}
_ONE = {"input": (1, 1, 1), "units": 1, "memory": 1}


SVDF = Operator(
    "svdf",
    parameters={
        "input": Integers((3, 1, 8), "steps, N, C", axes="TNC"),
        "units": Integer(4, "the length of each output vector"),
        "rank": Integer(1, "how many features are summed for each unit"),
        "memory": Integer(4, "how many values of each feature the state holds"),
        "bias": Flag(True, "false passes NULL"),
        "input_zero_point": zero_point_parameter("input"),
        "output_zero_point": zero_point_parameter("output"),
        **scale_parameters("state_", "a feature on its way into the state"),
        "state_activation": Integers(
            None, "a new state's least and greatest value", low=-32768, high=32767, axes=("min", "max")
        ),
        **scale_parameters("", "the output"),
        "whole_range": WHOLE_RANGE,
        "special_scales": with_rounding_edges(SPECIAL_SCALES),
        "wrapping_sums": Flag(None, "a unit's sum may overflow 32 bits, and must then wrap as it does in TFLite Micro"),
        "activation": ACTIVATION,
        "refused": refusal(*_REFUSALS),
        **CALLER_PARAMETERS,
    },
    prepare=prepare,
    draw=draw,
    check=check,
    sweep=140,
    typical=_TYPICAL,
    variants=SCALE_VARIANTS,
    # The kernel never sees the steps, each of which is a call.
    axes={
        "N": lambda length: _ONE | {"input": (1, length, 1)},
        "C": lambda length: _ONE | {"input": (1, 1, length), "units": 4},
        "units": lambda length: _ONE | {"units": length},
        "rank": lambda length: _ONE | {"units": 2, "rank": length},
        "memory": lambda length: _ONE | {"units": 2, "memory": length},
    },
    routes={
        "plain": Route(
            _ONE | {"input": (2, 1, 1), "rank": 2}, {"C": 72, "units": 5, "memory": 19}, {"C": LONG_SUM, "memory": 1024}
        )
    },
    layers=layers_of("svdf"),
    edges={
        "one element": _ONE,
        "memory filled twice over": {"input": (11, 2, 7), "units": 3, "rank": 2, "memory": 5},
        "whole vectors": {"input": (2, 2, 32), "units": 12, "memory": 8},
        "tails on every axis": {"input": (3, 3, 39), "units": 5, "memory": 7},
        "no bias": {"input": (2, 3, 5), "units": 3, "rank": 3, "bias": False},
        "TFLite Micro's clamp": _TYPICAL | _MICRO_CLAMP,
        **refusal_edges(_REFUSALS),
    },
)

_GETTER_ALIASES = {"filter_dims": "weights_feature_dims"}

KERNELS = [
    Kernel(
        "arm_svdf_s8",
        SVDF,
        traits={"state": np.int8},
        aliases=_GETTER_ALIASES,
        long_axes={15: ("rank",), 16: ("N", "C", "units", "memory")},
    ),
    Kernel("arm_svdf_state_s16_s8", SVDF, traits={"state": np.int16}, long_axes={16: ("C", "memory")}),
]
