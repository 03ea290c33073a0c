"""A unidirectional LSTM that starts from rest, with no peepholes and no projection."""

from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.ops.floats.activation import FUNCTIONS, function_constant
from kernproof.ops.floats.shared.family import NO_INPUT, float_kernels, float_operator, null
from kernproof.ops.floats.shared.functions import tanh
from kernproof.ops.floats.shared.layers import float_scratch
from kernproof.ops.floats.shared.rounding import Format, add, multiply, sum_of_products
from kernproof.ops.floats.shared.tensors import BIAS, VALUES, Tensors
from kernproof.ops.lstm import LSTM
from kernproof.ops.shared.axes import along
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.data import Array, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params, Route
from kernproof.spec.parameters import Choice, Real
from kernproof.spec.tolerance import Tolerance

GATES = ("forget", "input", "cell", "output")


def _joined(parts: list[Tolerance], axis: int) -> Tolerance:
    return Tolerance(*(np.concatenate(ends, axis) for ends in zip(*((p.value, *p.bounds) for p in parts), strict=True)))


def _run(
    case: Case, kind: Format, sequence: Array, weights: Array, bias: Array | None
) -> tuple[Tolerance, Tolerance, float]:
    """The outputs, the last cell state, and the least argument of a sigmoid. `weights` has all the gates' rows."""
    units, clip = case["units"], float(kind.dtype.type(case["cell_clip"] or np.inf))
    hidden = cell = Tolerance.exact(np.zeros((1, sequence.shape[1], units)))
    outputs, least = [], 0.0
    for step in sequence:
        both = _joined([Tolerance.exact(step[None]), hidden], axis=2)
        sums = kind.rounded(sum_of_products(kind, lambda left, right: left @ right.T, both, weights, bias))
        gates = FUNCTIONS["sigmoid"](kind, sums)
        forget, admit, candidate, show = (
            source.through(lambda values, at=at: values[..., at * units : (at + 1) * units])  # type: ignore[misc]
            for at, source in enumerate((gates, gates, sums, gates))
        )
        candidate = FUNCTIONS[case["cell_gate"]](kind, candidate)
        cell = kind.rounded(add(kind.rounded(multiply(forget, cell)), kind.rounded(multiply(admit, candidate))))
        cell = cell.through(lambda values: values.clip(-clip, clip))
        hidden = kind.rounded(multiply(show, tanh(kind, cell)))
        outputs.append(hidden)
        least = min(least, float(sums.low.min()))
    return _joined(outputs, axis=0), cell.through(lambda values: values[0]), least


def check(case: Case) -> None:
    check_tensor_size("units", (4 * case["units"], case["input"][2] + case["units"]))
    check_work("units", (*case["input"][:2], 4 * case["units"], case["input"][2] + case["units"]))


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    def time_first(values: Array) -> Array:
        return values if case["time_major"] else values.swapaxes(0, 1)

    sequence, units = tensors.within("input", case["input"], 2, step=0.25), case["units"]
    steps, batch, depth = time_first(sequence).shape
    # A few strong weights to a row: each then shows in the output, and yet errors grow slowly from step to step.
    kept = 4 if sequence.dtype == np.float16 else 16
    gates: dict[str, dict[str, Any]] = {
        gate: {
            "input_weights": tensors.within(
                f"{gate}_input_weights", (units, depth), 2 / kept**0.5, 0.125, kept / depth
            ),
            "hidden_weights": tensors.within(f"{gate}_hidden_weights", (units, units), 1, 0.125, kept / 2 / units),
            "bias": tensors.within(f"{gate}_bias", (units,), 1, 0.125) if case["bias"] else None,
        }
        for gate in GATES
    }
    weights = np.block([[gate["input_weights"], gate["hidden_weights"]] for gate in gates.values()])
    bias = np.concatenate([gate["bias"] for gate in gates.values()]) if case["bias"] else None
    output, cell, least = _run(case, tensors.kind, time_first(sequence), weights, bias)

    own: dict[str, Any] = {
        "time_major": case["time_major"],
        "cell_clip": tensors.number("cell_clip", case["cell_clip"] or 0),
    }
    own |= {"batch_size": batch, "time_steps": steps, "input_size": depth, "hidden_size": units}
    for name, gate in gates.items():
        own[f"{name}_gate"] = {
            key: None if data is None else Input(f"{name}_{key}", data) for key, data in gate.items()
        }
        own[f"{name}_gate"]["activation_type"] = function_constant(case["cell_gate"] if name == "cell" else "sigmoid")
    buffers: dict[str, Any] = {
        name: float_scratch(case, name, size=sequence.itemsize * batch * units) for name in ("temp1", "temp2")
    }
    buffers["cell_state"] = tensors.output(replace(cell, magnitude=0.5), "cell_state", axes="NC")
    arguments = {
        "input_data": Input("input", sequence),
        "output_data": tensors.output(
            replace(output.through(time_first), magnitude=0.5), axes="TNC" if case["time_major"] else "NTC"
        ),
        "params": own,
        "buffers": buffers,
    }
    return Call(arguments, macs=steps * batch * weights.size, facts={"least_exponent": least})


def draw(draw: Draw, kernel: Kernel) -> Params:
    batch, steps, time_major, depth = draw.size(3), draw.size(3, 6), draw.chance(0.5), draw.size(19, 70)
    return {
        "input": (steps, batch, depth) if time_major else (batch, steps, depth),
        "time_major": time_major,
        "units": draw.size(draw.choice((9, 19)), 40),
        "bias": not draw.chance(0.2),
        "cell_clip": draw.choice((None, None, 0.25, 0.6, 1.0)),
        "cell_gate": draw.choice(("tanh",) * 20 + ("sigmoid",) * 3 + ("relu",)),
    }


FLOAT_LSTM = float_operator(
    LSTM,
    ("input", "time_major", "units"),
    parameters={
        "values": VALUES,
        "bias": BIAS,
        "cell_clip": Real(None, "the cell state's greatest magnitude; by default it has none", high=60000),
        "cell_gate": Choice("tanh", "the activation of the cell gate", options=("tanh", "sigmoid", "relu")),
    },
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT | null("params", "buffers") | {"no cell state": ("buffers", "cell_state", None)},
    sweep=80,
    # Errors may grow with each step, so the bounds of a very long sequence would prove nothing.
    axes=along("input", ("N", "", "C"), {"input": (1, 1, 1), "units": 2}),
    routes={"plain": Route({"input": (1, 2, 1), "units": 5}, {"C": 37})},
    edges={
        "clipped cell": {"input": (2, 3, 5), "units": 11, "cell_clip": 0.25},
        "ReLU in the cell gate": {"input": (1, 2, 3), "units": 4, "cell_gate": "relu"},
    },
)

KERNELS = float_kernels("arm_lstm_unidirectional_{}", FLOAT_LSTM)
