"""The references outside the convolution family against the golden tensors of Arm's unit tests."""

import re

import numpy as np
import pytest

from kernproof.build.libraries.snapshot import arms_test_cases
from kernproof.ops.shared.exponential import EXP_TABLE, RECIPROCAL_TABLE
from kernproof.ops.shared.lstm import GATES
from support.golden import golden_names, read_golden
from support.references import reference

OLD_LSTM = "arm_lstm_unidirectional_s16_s8"


def data_sets(pattern):
    return [(name, read_golden(name)) for name in golden_names(pattern)]


def assert_golden(name, golden, output):
    np.testing.assert_array_equal(output.ravel(), golden["output_ref"], name, strict=True)


def clamp(golden, side="OUT"):
    return golden[f"{side}_ACTIVATION_MIN"], golden[f"{side}_ACTIVATION_MAX"]


def test_pooling():
    for name, golden in data_sets("(avg|max)pool.*"):
        shape = tuple(golden[key] for key in ("INPUT_BATCHES", "INPUT_H", "INPUT_W", "IN_CH"))
        params = {key: (golden[f"{key.upper()}_Y"], golden[f"{key.upper()}_X"]) for key in ("filter", "stride")}
        size = zip(shape[1:3], params["stride"], (golden["OUTPUT_H"], golden["OUTPUT_W"]), strict=True)
        same = all(-(-length // stride) == out for length, stride, out in size)
        params |= {"input": shape, "padding": "same" if same else "valid", "activation": clamp(golden)}
        kernel = f"arm_{'avgpool' if 'avg' in name else 'max_pool'}_{'s16' if 'int16' in name else 's8'}"
        assert_golden(name, golden, reference(kernel, params, input=golden["input"].reshape(shape))["output"])


def test_add_and_multiply():
    for name, golden in data_sets("(add|mul).*"):
        params = {
            "input": golden["DST_SIZE"],
            "activation": clamp(golden),
            "output_zero_point": golden["OUTPUT_OFFSET"],
        }
        params |= {"multiplier": golden["OUTPUT_MULT"], "shift": golden["OUTPUT_SHIFT"]}
        for ours, theirs in (("input", "INPUT1"), ("input_2", "INPUT2")):
            params[f"{ours}_zero_point"] = -golden[f"{theirs}_OFFSET"]
            if "add" in name:
                params |= {f"{ours}_multiplier": golden[f"{theirs}_MULT"], f"{ours}_shift": golden[f"{theirs}_SHIFT"]}
        kernel = f"arm_elementwise_{name[:3]}_{'s16' if 's16' in name else 's8'}"
        assert_golden(
            name, golden, reference(kernel, params, input=golden["input1"], input_2=golden["input2"])["output"]
        )


def test_softmax():
    for name, golden in data_sets("softmax.*"):
        shape = golden["NUM_ROWS"], golden["ROW_SIZE"]
        params = {"input": shape, "multiplier": golden["INPUT_MULT"], "shift": golden["INPUT_LEFT_SHIFT"]}
        kernel = "arm_softmax_s8" if name == "softmax" else f"arm_{name}"
        assert_golden(name, golden, reference(kernel, params, input=golden["input"].reshape(shape))["output"])


@pytest.mark.parametrize(("name", "table"), [("exp", EXP_TABLE), ("one_by_one", RECIPROCAL_TABLE)])
def test_the_computed_softmax_tables_equal_arms(name, table):
    text = (arms_test_cases() / f"Common/Softmax/{name}_lut_data.h").read_text()
    assert table.tolist() == list(map(int, re.findall(r"\d+", re.search(r"= \{([^}]*)", text)[1])))


def test_svdf():
    for name, golden in data_sets("svdf.*"):
        batch, features, memory = (golden[f"{key}_BATCHES"] for key in ("INPUT", "FEATURE", "TIME"))
        given = {
            "input": golden["input_sequence"].reshape(-1, batch, golden["INPUT_SIZE"]),
            "weights_feature": golden["weights_feature"].reshape(features, -1),
            "weights_time": golden["weights_time"].reshape(features, memory),
            "state": golden["state"].reshape(batch, features, memory),
            "bias": golden["biases"],
        }
        params = {
            "input": given["input"].shape,
            "units": features // golden["RANK"],
            "rank": golden["RANK"],
            "memory": memory,
            "input_zero_point": golden["INPUT_OFFSET"],
            "output_zero_point": golden["OUTPUT_OFFSET"],
            "state_multiplier": golden["MULTIPLIER_IN"],
            "state_shift": golden["SHIFT_1"],
            "state_activation": clamp(golden, "IN"),
            "multiplier": golden["MULTIPLIER_OUT"],
            "shift": golden["SHIFT_2"],
            "activation": clamp(golden),
        }
        kernel = "arm_svdf_s8" if "int8" in name else "arm_svdf_state_s16_s8"
        assert_golden(name, golden, reference(kernel, params, **given)["output"][-1])


def lstm_case(golden):
    batch, steps, units = (golden[key] for key in ("INPUT_BATCHES", "TIME_STEPS", "NUMBER_UNITS"))
    given = {"input": golden["input"].reshape(*((steps, batch) if golden["TIME_MAJOR"] else (batch, steps)), -1)}
    for gate in GATES:
        given[f"input_to_{gate}_weights"] = golden[f"input_to_{gate}_w"].reshape(units, -1)
        given[f"recurrent_to_{gate}_weights"] = golden[f"recurrent_input_to_{gate}_w"].reshape(units, -1)
        # The data sets give no input zero point, only the biases that it is folded into.
        given[f"{gate}_gate_bias"] = golden[f"input_to_{gate}_eff_bias"]
    params = {
        "input": given["input"].shape,
        "time_major": bool(golden["TIME_MAJOR"]),
        "units": units,
        "input_zero_point": 0,
        "output_zero_point": golden["HIDDEN_OFFSET"],
        "cell_scale_power": golden["CELL_STATE_SHIFT"],
    }
    for key in ("multiplier", "shift"):
        params[key] = golden[f"HIDDEN_{key.upper()}"]
        for ours, theirs in (("input", "in"), ("recurrent", "recurrent")):
            params[f"{ours}_{key}"] = [golden[f"{theirs}_to_{gate}_{key}".upper()] for gate in GATES]
    return params, given


def test_lstm():
    for name, golden in data_sets("lstm_(1|one_time_step)"):
        params, given = lstm_case(golden)
        assert_golden(name, golden, reference(OLD_LSTM, params, **given)["output"])


def test_the_lstm_with_a_fine_cell_scale_is_golden_only_with_its_known_defect():
    """Arm's data records lstm-fine-cell-scale: the cell state is halved after each step."""
    golden = read_golden("lstm_2")
    params, given = lstm_case(golden)
    assert (params["cell_scale_power"], params["time_major"]) == (-13, False)
    assert not np.array_equal(reference(OLD_LSTM, params, **given)["output"].ravel(), golden["output_ref"])
    outputs, state = [], {}
    for step in np.split(given["input"], golden["TIME_STEPS"], axis=1):
        one_step = params | {"input": step.shape, "initial_state": bool(state)}
        result = reference(OLD_LSTM, one_step, **given | state | {"input": step})
        outputs.append(result["output"])
        state = {"hidden_state": result["hidden_state"], "cell_state": result["cell_state"] >> 1}
    assert_golden("lstm_2", golden, np.concatenate(outputs, axis=1))
