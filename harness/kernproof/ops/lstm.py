"""The unidirectional LSTM, through the interface that came with v6.0.0 and through the one before it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.errors import UnsupportedError
from kernproof.ops.shared.axes import with_keys
from kernproof.ops.shared.cmsis import due_status
from kernproof.ops.shared.lstm import GATES, LSTM_PARAMETERS, Adder, Layer, NextCell, Outcome, check_lstm, saturate
from kernproof.ops.shared.networks import layers_of
from kernproof.ops.shared.quant import Requantiser, clamped, divide_half_away, is_informative
from kernproof.ops.shared.refusal import refusal, refusal_edges
from kernproof.ops.shared.scaling import Scale, peak, scale_parameters
from kernproof.ops.shared.sigmoid import tanh
from kernproof.ops.shared.special_scales import HALF
from kernproof.ops.shared.whole_range import INT32_MAX, WHOLE_RANGE_VARIANTS, draw_whole_range
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output, Scratch, State
from kernproof.spec.data import Array, Data, limits
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Flag, Integer
from kernproof.spec.routes import LONG_SUM

# The 16-bit kernel sums this many products in 32 bits, and the rest in 64.
_NARROW_TERMS = 512
_EFFECTIVE_BIASES = tuple(f"{source}2{gate[0]}_effective_bias" for source in "ir" for gate in GATES)
_REFUSALS = ("projection", *(f"no {name}" for name in _EFFECTIVE_BIASES))


def _sizes(case: Case) -> tuple[int, int, int, int]:
    """The batch, the steps, and the lengths of an input and an output."""
    first, second, depth = case["input"]
    return (second, first, depth, case["units"]) if case["time_major"] else (first, second, depth, case["units"])


def _calls(case: Case) -> int:
    return int(case["calls"] or 1)


def _sequences(case: Case, layer: Layer, output: Array) -> tuple[Input, Output]:
    """With several calls, each tensor gains a first axis that counts them."""
    axes = "TNC" if case["time_major"] else "NTC"
    if _calls(case) == 1:
        return Input("input", layer.sequence), Output("output", output, axes=axes)
    inputs, outputs = (np.stack(np.split(whole, _calls(case), axes.index("T"))) for whole in (layer.sequence, output))
    return Input("input", inputs, per_step=True), Output("output", outputs, axes=f"K{axes}", per_step=True)


def _run(
    case: Case, layer: Layer, requantiser: Requantiser, next_cell: NextCell, squash: Callable[[Array, int], Array]
) -> tuple[Outcome, Call]:
    """What must come out, and a call that lacks only its arguments."""
    add, (batch, steps, depth, units) = Adder(each_term=bool(case.params.get("like_micro", True))), _sizes(case)
    outcome = of_totals = layer.run(requantiser, add, next_cell, squash)
    if add.mattered:
        of_totals = layer.run(requantiser, Adder(each_term=False), next_cell, squash)
    facts = {"batch": batch, "steps": steps, "cell_scale_power": layer.cell_scale_power}
    return outcome, Call(
        {},
        steps=_calls(case),
        macs=batch * steps * units * len(GATES) * (depth + units),
        # This decides which data a seed gives, and stored cases depend on its being judged by these totals.
        informative=is_informative(of_totals.output, *limits(outcome.output.dtype)),
        facts=facts | requantiser.facts | {"term_saturates": not all(map(np.array_equal, outcome, of_totals))},
    )


def _power_of_two(case: Case, data: Data, prefix: str, power: int) -> Scale:
    """TFLite's scale for a term of the cell state. Wholly seeded cases also try others near it."""
    if case["cell_scale_power"] is None and data.integer(f"{prefix}scale", 0, 1):
        return Scale.near(case, data, prefix, 2.0**power * 1.3, 1 << 30)
    multiplier, shift = case[f"{prefix}multiplier"], case[f"{prefix}shift"]
    return Scale(HALF if multiplier is None else multiplier, power + 1 if shift is None else shift, f"{prefix}shift")


def _gates(layer: Layer, bias_copies: int = 1) -> dict[str, dict[str, Any]]:
    gates: dict[str, dict[str, Any]] = {
        f"{gate}_gate": {
            "bias": Input(f"{gate}_gate_bias", bias),
            "activation_type": "ARM_TANH" if gate == "cell" else "ARM_SIGMOID",
        }
        for gate, bias in zip(GATES, layer.biases, strict=True)
    }
    for member, projection in (("input", layer.inputs), ("hidden", layer.recurrent)):
        biases = np.tile(layer.effective_biases(projection), bias_copies)
        for index, gate in enumerate(GATES):
            name = f"{projection.source}_to_{gate}"
            gates[f"{gate}_gate"] |= {
                f"{member}_multiplier": projection.multiplier[index],
                f"{member}_shift": projection.shift[index],
                f"{member}_weights": Input(f"{name}_weights", projection.weights[index]),
                f"{member}_effective_bias": Input(f"{name}_effective_bias", biases[index]),
            }
    return gates


def _recurrent_peak(layer: Layer, output: Array) -> int:
    """The largest sum of a gate's first recurrent products. The last step's output enters none."""
    earlier = output[:-1] if layer.time_major else output[:, :-1]
    states = np.concatenate([layer.hidden_state, earlier.reshape(-1, output.shape[-1])])
    return peak(layer.recurrent.sums(states, _NARROW_TERMS))


def prepare(case: Case, data: Data, api: Api) -> Call:
    takes_state = "hidden_state" in api.structs.get("cmsis_nn_lstm_context", ())
    if case["initial_state"] and not takes_state:
        raise UnsupportedError("this release starts every sequence from rest")
    requantiser = Requantiser(api)
    layer, (batch, steps, depth, units) = Layer.of(case, data), _sizes(case)
    forget_scale = _power_of_two(case, data, "forget_to_cell_", -15)
    input_scale = _power_of_two(case, data, "input_to_cell_", -30 - layer.cell_scale_power)
    clip = case["cell_clip"]
    if clip is None:
        biting = max(1, min(32767, data.integer("clip", 32, 255) << -layer.cell_scale_power >> 8))
        clip = data.choice("clip kind", (0, 32767, biting, biting))

    def next_cell(kept: Array, admitted: Array, add: Adder) -> Array:
        cell = add(saturate(forget_scale.apply(kept, requantiser)), input_scale.apply(admitted, requantiser))
        return clamped(cell, -clip, clip) if clip else cell

    (output, hidden, cell), call = _run(case, layer, requantiser, next_cell, tanh)
    buffers: dict[str, Any] = {name: Scratch(name, size=cell.nbytes, alignment=2) for name in ("temp1", "temp2")}
    buffers |= {"cell_state": Output("cell_state", cell, axes="NC"), "hidden_state": None}
    if case["initial_state"] or call.steps > 1:
        buffers["cell_state"] = State("cell_state", cell, axes="NC", initial=layer.cell_state)
        if takes_state:
            buffers["hidden_state"] = State("hidden_state", hidden, axes="NC", initial=layer.hidden_state)
    scales = {"forget_to_cell": forget_scale, "input_to_cell": input_scale, "output": layer.output_scale}
    call.arguments = {
        **dict(zip(("input", "output"), _sequences(case, layer, output), strict=True)),
        "params": {
            "time_major": layer.time_major,
            "batch_size": batch,
            "time_steps": steps // call.steps,
            "input_size": depth,
            "hidden_size": units,
            "input_offset": -layer.inputs.zero_point,
            "output_offset": layer.recurrent.zero_point,
            "cell_clip": clip,
            "cell_scale_power": layer.cell_scale_power,
            **{f"{name}_{key}": value for name, scale in scales.items() for key, value in scale.fields().items()},
            **_gates(layer),
        },
        "buffers": buffers,
    }
    first_products = layer.inputs.sums(layer.sequence, _NARROW_TERMS)
    # With no bias of their own, fewer recurrent terms cannot overflow.
    recurrent = _recurrent_peak(layer, output) if units >= _NARROW_TERMS else 0
    call.facts |= {
        "first_products_overflow": max(peak(first_products), recurrent) > INT32_MAX,
        "first_sums_overflow": max(peak(layer.biases + first_products), recurrent) > INT32_MAX,
        "takes_state": takes_state,
    }
    return call


def _unused_members() -> dict[str, Any]:
    """Those for peepholes, projection, normalisation and clipping, none of which the kernel has."""
    scalings = ("cell_to_input", "cell_to_forget", "cell_to_output", "projection")
    return {
        **{f"{name}_scaling": Scale(0, 0).fields() for name in (*scalings, *(f"layer_norm_{gate}" for gate in GATES))},
        "clip": {"cell": 0, "projection": 0},
        "guard": {f"{gate}_variance": 0 for gate in GATES},
        "layer_norm": {f"{gate}_weight": None for gate in GATES},
        "projection_effective_bias": None,
        "activation": {"min": -32768, "max": 32767},
    }


def prepare_before_v6(case: Case, data: Data, api: Api) -> Call:
    layer, (batch, steps, depth, units) = Layer.of(case, data), _sizes(case)

    def next_cell(kept: Array, admitted: Array, add: Adder) -> Array:
        return add(divide_half_away(kept, 1 << 15), divide_half_away(admitted, 1 << 30 + layer.cell_scale_power))

    def squash(cell: Array, left_shift: int) -> Array:
        return tanh(cell >> max(-left_shift, 0), max(left_shift, 0))

    (output, hidden, cell), call = _run(case, layer, Requantiser(api), next_cell, squash)
    members = _unused_members() | {
        "time_major": layer.time_major,
        "cell_state_shift": layer.cell_scale_power,
        "hidden_scaling": layer.output_scale.fields(),
        "hidden_offset": layer.recurrent.zero_point,
        "output_state_offset": layer.recurrent.zero_point,
    }
    arguments: dict[str, Any] = {
        "scratch_buffers": {f"{gate}_gate": Scratch(f"{gate}_gate", size=cell.nbytes, alignment=2) for gate in GATES},
        **dict(zip(("input_data", "output_data"), _sequences(case, layer, output), strict=True)),
        "lstm_dims": {"max_time": steps // call.steps, "num_inputs": depth, "num_batches": batch, "num_outputs": units},
        **{f"cell_to_{gate}_weights": None for gate in GATES},
        "projection_weights": Input("projection", layer.recurrent.weights[0])
        if case["refused"] == "projection"
        else None,
        "lstm": members,
        "output_state": State("hidden_state", hidden, axes="NC", initial=layer.hidden_state),
        "cell_state": State("cell_state", cell, axes="NC", initial=layer.cell_state),
    }
    for gate, fields in zip(GATES, _gates(layer, batch if case["repeated_bias"] else 1).values(), strict=True):
        members[f"{gate}_gate_bias"] = fields["bias"]
        for source, member in (("input", "input"), ("recurrent", "hidden")):
            arguments[f"{source}_to_{gate}_weights"] = fields[f"{member}_weights"]
            members[f"{source}_to_{gate}_scaling"] = {key: fields[f"{member}_{key}"] for key in ("multiplier", "shift")}
            bias = f"{source[0]}2{gate[0]}_effective_bias"
            members[bias] = None if case["refused"] == f"no {bias}" else fields[f"{member}_effective_bias"]
    call.arguments, call.status = arguments, due_status(case)
    return call


def _draw(draw: Draw, kernel: Kernel, carried: float) -> Params:
    batch, steps, time_major = draw.size(3), draw.size(4, 12), draw.chance(0.5)
    depth = draw.size(22, 600 if draw.wide else 70, rarely=0.08)
    params = {
        "input": (steps, batch, depth) if time_major else (batch, steps, depth),
        "time_major": time_major,
        "units": draw.size(9, 40),
        "initial_state": draw.chance(carried),
        "cell_scale_power": draw.choice((None,) * 12 + (-9, -13, -15, draw.integer(-20, 0))),
        # A known defect spoils most cases in which a recurrent sum saturates, and would hide other faults there.
        "recurrent_reach": draw.choice((2, 2, 3, 3, 4, 4, 4, None)),
        "calls": steps if draw.chance(0.06) else None,
    } | draw_whole_range(draw)
    huge_bias = draw.chance(0.04)
    return params | {"bias_limit": 1 << (34 if kernel.traits["dtype"] is np.int16 else 29) if huge_bias else None}


def draw_before_v6(draw: Draw, kernel: Kernel) -> Params:
    # A known defect spoils every time-major batch whose bias is not repeated, and would hide other faults there.
    params = _draw(draw, kernel, carried=0.7)
    return params | {"repeated_bias": draw.chance(0.85) and params["time_major"], "like_micro": True}


def draw(draw: Draw, kernel: Kernel) -> Params:
    return _draw(draw, kernel, carried=0.35)


_TYPICAL = {"input": (2, 3, 19), "units": 7, "recurrent_reach": 2}
_ONE = {"input": (1, 1, 1), "units": 1, "recurrent_reach": 2}
_AXES = {
    "N": lambda length: _ONE | {"input": (1, length, 1), "time_major": True},
    "C": lambda length: _ONE | {"input": (1, 1, length), "units": 4},
    "steps": lambda length: _ONE | {"input": (length, 1, 1), "time_major": True, "data_pattern": "constant"},
    "units": lambda length: _ONE | {"input": (1, 2, 1), "units": length},
}
# Steps and units cost too much to be round as well.
_ROUTE = Route(_ONE | {"input": (1, 2, 1), "units": 5}, {"C": 72}, {"C": LONG_SUM})
_EDGES: dict[str, Params] = {
    "one element": {"input": (1, 1, 1), "units": 1},
    "two calls of one step": _TYPICAL | {"input": (2, 2, 5), "calls": 2},
    "three calls of two steps": _TYPICAL | {"input": (6, 1, 5), "time_major": True, "calls": 3},
    "recurrent sums that saturate": _TYPICAL | {"recurrent_reach": 32},
    "long sequence": {"input": (1, 40, 3), "units": 5},
    "whole vectors": {"input": (3, 1, 32), "units": 16, "time_major": True},
    "time-major batch": {"input": (1, 2, 1), "units": 4, "time_major": True},
    "tails on every axis": {"input": (3, 3, 19), "units": 7},
    "carried state": {"input": (2, 3, 6), "units": 11, "initial_state": True},
    "carried state, time major": {"input": (2, 3, 6), "units": 11, "initial_state": True, "time_major": True},
    "fine cell scale": {"input": (2, 3, 4), "units": 5, "cell_scale_power": -15},
    "fine cell scale, one step": {"input": (4, 1, 4), "units": 9, "cell_scale_power": -14, "initial_state": True},
}

LSTM = Operator(
    "lstm",
    parameters={
        **LSTM_PARAMETERS,
        "cell_clip": Integer(None, "the cell state's greatest magnitude, as stored; 0 for none", low=0, high=32767),
        **scale_parameters("forget_to_cell_", "the forget gate times the cell state"),
        **scale_parameters("input_to_cell_", "the input gate times the cell gate"),
    },
    prepare=prepare,
    draw=draw,
    check=check_lstm,
    sweep=120,
    typical=_TYPICAL,
    variants=WHOLE_RANGE_VARIANTS,
    axes=_AXES,
    routes={"plain": _ROUTE},
    layers=layers_of("lstm"),
    aligned_edges=("carried state",),
    edges=_EDGES
    | {
        **{f"{depth} inputs": {"input": (1, 2, depth), "units": 7} for depth in (512, 513, 531)},
        "bias beyond 32 bits": {"input": (1, 1, 1), "units": 1, "bias_limit": 1 << 34},
    },
)
LSTM_BEFORE_V6 = Operator(
    "lstm_before_v6",
    parameters={
        **LSTM_PARAMETERS,
        "repeated_bias": Flag(False, "stores each effective bias N times over, the way round a known defect"),
        "like_micro": Flag(
            None, "saturates each term of a sum, as TensorFlow Lite Micro does, and not its total alone"
        ),
        "refused": refusal(*_REFUSALS),
    },
    prepare=prepare_before_v6,
    draw=draw_before_v6,
    check=check_lstm,
    sweep=150,
    typical=_TYPICAL | {"like_micro": True},
    variants=WHOLE_RANGE_VARIANTS,
    axes=with_keys(_AXES, {"like_micro": True, "repeated_bias": True}),
    routes={"plain": replace(_ROUTE, smallest=_ROUTE.smallest | {"like_micro": True})},
    layers={name: params | {"like_micro": True} for name, params in layers_of("lstm").items()},
    edges={name: params | {"like_micro": True} for name, params in _EDGES.items()}
    | refusal_edges(_REFUSALS)
    | {
        "time-major batch, bias repeated": _TYPICAL
        | {"input": (3, 3, 17), "units": 11, "time_major": True, "repeated_bias": True, "like_micro": True}
    },
)

# So many units that they passed 2^15 would have too many recurrent weights.
_LONG_AXES: dict[int, tuple[str, ...]] = {16: ("N", "C", "steps")}

KERNELS = [
    Kernel(
        "arm_lstm_unidirectional_s16_s8", LSTM_BEFORE_V6, traits={"dtype": np.int8}, long_axes=_LONG_AXES | {15: ("N",)}
    ),
    Kernel("arm_lstm_unidirectional_s8", LSTM, traits={"dtype": np.int8}, long_axes=_LONG_AXES),
    Kernel(
        "arm_lstm_unidirectional_s16",
        LSTM,
        traits={"dtype": np.int16},
        fixed={"input_zero_point": 0, "output_zero_point": 0},
        long_axes={16: ("N", "C")},
    ),
]
