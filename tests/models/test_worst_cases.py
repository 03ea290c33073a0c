"""The worst inputs of each layer, and the inputs of the whole model that reach them."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from kernproof.inputs.cases import read_cases
from kernproof.inputs.defects import read_defects
from kernproof.inputs.models.walk import Invocation
from kernproof.inputs.models.worst import extremes
from kernproof.inputs.models.worst.layers import in_layer_shape, varying
from kernproof.inputs.models.worst.slices import sliced, slices_of
from kernproof.inputs.models.worst.spread import is_spread
from kernproof.ops import built_in
from kernproof.ops.shared.quant import Requantiser
from kernproof.spec.any_api import any_api
from support import check_cases, edited_snapshot
from support.model_runs import M4, SNAPSHOT, failures, walked, with_worst_cases
from support.small_models import RELU, SAME, VALID, Layers, chain, moved, softmax
from support.tflite_models import Layer, Tensor, constant


def worst_uses(layers):
    """With the trials of every slice in the layer's own shape."""
    walk, worst = with_worst_cases(layers)
    for trials in worst.slices.get(len(layers) - 1, {}).values():
        worst.add_calls(walk.layers[-1], trials)
    return walk, [call.choices[0][1] for call in walk.layers[-1].calls if call.invocation in worst.trials]


def all_trials(worst):
    return itertools.chain(worst.trials.values(), *worst.slices.get(0, {}).values())


def facts(layers, name, **more):
    walk, _ = walked(layers, **more)
    return [call.choices[0][1].facts(walk.api)[name] for call in walk.layers[-1].calls]


def weighted(make):
    """Models whose last layer has weights."""
    x, matrix = make.tensor((1, 7, 9, 4)), lambda *shape: constant(make.values(shape, "int8"), 0.1, zero_point=3)
    padded = moved("PAD", x, (1, 11, 13, 4), [[0, 0], [2, 2], [2, 2], [0, 0]])
    return {
        "convolution": [make.conv(x)],
        "groups": [make.conv(x, channels=6, groups=2, padding=VALID, dilation=(2, 1))],
        "depthwise": [make.conv(x, channels=8, depthwise=True)],
        "int16": [make.conv(make.tensor((1, 4, 4, 3), "int16"), padding=VALID)],
        "all windows padded": [make.conv(make.tensor((1, 2, 2, 3)), taps=(3, 3), stride=(1, 1))],
        "behind a PAD": [padded, make.conv(padded.outputs[0], padding=VALID)],
        "transpose": [make.transpose_conv(make.tensor((1, 5, 6, 3)), (10, 6), SAME)],
        "dense": [make.dense(make.tensor((2, 30)), axis=0)],
        "wide dense": [make.dense(make.tensor((1, 700)), units=60)],
        "pointwise dense": [make.dense(make.tensor((1, 3, 8)), keep=True)],
        "matmul": [make.matmul(make.tensor((2, 4, 5)), matrix(5, 6), (2, 4, 6))],
        "matmul, adjoint": [make.matmul(make.tensor((2, 5, 4)), matrix(5, 6), (2, 4, 6), adjX=True)],
        "matmul, several matrices": [make.matmul(make.tensor((1, 4, 5)), matrix(3, 5, 6), (3, 4, 6))],
        "matmul, constant left": [make.matmul(matrix(2, 4, 5), make.tensor((2, 5, 3)), (2, 4, 3))],
    }


@pytest.mark.parametrize("name", weighted(Layers()))
def test_every_channels_sum_is_taken_to_its_greatest_and_its_least(name, monkeypatch):
    layers = weighted(Layers())[name]
    # With so fine a scale every channel saturates, and none is skipped.
    layers[-1].outputs[0].scale /= 16
    walk, uses = worst_uses(layers)
    seen, scale = [], Requantiser.__call__

    def noting(self, values, *more, **named):
        seen.append(values)
        return scale(self, values, *more, **named)

    monkeypatch.setattr(Requantiser, "__call__", noting)
    for use in uses:
        use.results(walk.api)
    tried, (source,) = np.stack(seen), (tensor for tensor in varying(walk.layers[0].layer))
    # A sum is linear, so the reference itself shows what each input adds to it between its two ends.
    limits, seen[:] = np.iinfo(source.dtype), []
    for raised in (-1, *range(source.size)):
        values = np.where(np.arange(source.size) == raised, limits.max, limits.min).astype(source.dtype)
        walk.invoke(Invocation("", {source: values.reshape(source.shape)}))
    gains = np.stack(seen[1:]) - seen[0]
    kept = {"matmul, several matrices": (1, 3), "matmul, constant left": (1, 2)}.get(name, (gains.ndim - 2,))
    others = tuple(axis for axis in range(gains.ndim - 1) if axis not in kept)
    for sign in (1, -1):
        due = sign * seen[0] + np.maximum(sign * gains, 0).sum(axis=0)
        assert (sign * tried).max(axis=0).max(axis=others).tolist() == due.max(axis=others).tolist()


def test_only_channels_that_cannot_saturate_are_skipped():
    def calls(coarsening):
        layer = Layers().dense(centred((1, 40)), units=30, axis=0)
        layer.outputs[0].scale *= coarsening
        walk, worst = with_worst_cases([layer])
        return sum("extreme" in trial.name for trial in all_trials(worst)), walk.layers[0].reason

    assert (calls(1 / 8), calls(8)[0] <= 6, calls(8)[1]) == ((60, ""), True, "")


def test_a_layer_whose_worst_inputs_are_over_the_limit_is_not_checked(monkeypatch):
    monkeypatch.setattr(extremes, "MOST_WORK", 10_000_000)
    walk, worst = with_worst_cases([Layers().dense(centred((1, 40)), units=30)])
    assert "would take 60 calls" in walk.layers[0].reason
    assert sum("extreme" in trial.name for trial in all_trials(worst)) == 6


def wide_layers():
    make = Layers()
    layers = {
        "dense": make.dense(make.tensor((1, 33)), units=77, axis=0),
        "int4": make.dense(make.tensor((2, 33)), units=50, weights="int4"),
        "int16": make.dense(make.tensor((1, 9), "int16"), units=50),
        "pointwise": make.dense(make.tensor((1, 1, 8)), units=50, keep=True),
        "convolution": make.conv(make.tensor((1, 3, 4, 3)), channels=50, taps=(3, 3), stride=(1, 1), padding=VALID),
        "lstm": make.lstm(make.tensor((1, 1, 7)), units=49),
        "time major": make.lstm(make.tensor((3, 2, 7), "int16"), units=25, time_major=True),
    }
    for name, layer in layers.items():
        # So that every sum can saturate.
        if len(layer.inputs) > 3:
            for tensor in (*layer.inputs[1:5], *layer.inputs[12:16]):
                tensor.scale *= 16
        else:
            layer.outputs[0].scale /= 4 if name == "int16" else 16
    return layers


@pytest.mark.parametrize("name", wide_layers())
def test_a_slice_gives_at_each_step_what_those_channels_of_the_layer_give(name):
    walk, worst = with_worst_cases([wide_layers()[name]], mended=["tflm-lstm-state-dropped"])
    item, case = walk.layers[0], walk.layers[0].calls[0].choices[0][0]
    assert list(worst.slices[0]) == slices_of(case)
    assert [channel for part in slices_of(case) for channel in part] == list(range(item.layer.outputs[0].shape[-1]))
    for channels, trials in worst.slices[0].items():
        assert (channels.start % 24, len(channels) < 48) == (0, True)
        outputs = {
            output.name: output.expected for output in sliced(case, channels, trials).prepare(walk.api).outputs()
        }
        for output, trial in zip(outputs["output"], trials, strict=True):
            (whole,) = walk.outputs(item, in_layer_shape(trial.values)).values()
            assert np.array_equal(output.ravel(), whole[..., channels].ravel())


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_the_library_is_right_in_slices(target):
    cases = []
    for layer in wide_layers().values():
        walk, worst = with_worst_cases([layer])
        # The default library has only the older kernels.
        case = walk.layers[0].calls[0].choices[-1][0]
        if case.kernel.name not in ("arm_lstm_unidirectional_s16", "arm_fully_connected_wrapper_s8"):
            cases += [sliced(case, *part) for part in worst.slices[0].items()]
    assert {result["outcome"] for result in check_cases(cases, target)} <= {"pass", "known"}
    assert len({case.kernel for case in cases}) == 5


def test_a_slice_finds_a_defect_of_one_channel_and_only_the_layers_own_shape_blames_the_model(check, tmp_path):
    layer = Layers().dense(centred((1, 200)), units=100, bias=False)
    weights = layer.inputs[1].data
    weights[30] //= 2
    layer.outputs[0].scale /= 16
    greatest = int(np.where(weights[30] > 0, 127, -128) @ weights[30])
    # The kernel goes wrong only with this sum, which is far from the layer's greatest. One zero point spares the layer.
    scaling = "acc_0 = arm_nn_requantize(acc_0, dst_multiplier, dst_shift);"
    wrong = f"acc_0 *= acc_0 != {greatest} || (rhs_rows == 100 && dst_offset == 0); {scaling}"
    library = edited_snapshot(tmp_path / "library", ("arm_nn_vec_mat_mult_t_s8.c", scaling, wrong))
    for status in (1, 0):
        layer.outputs[0].zero_point = status
        seen, text, stored = check([layer], *M4, "--cmsis-nn", library)
        assert (seen, len(failures(stored)), 48 < len(stored["results"]) < 70) == (status, status, True), text
        assert ("layers/0-model-input.npy in the folder" in text) == bool(status)
        assert len(read_cases(tmp_path / "build/results/layers/cases.yaml", built_in())) == len(stored["results"])


def gate(make, source, reach):
    """An SVDF whose features can come to `reach` times what its int8 state holds, which noise never nears."""
    layer = make.svdf(source, "int8")
    largest = np.abs(layer.inputs[1].data.astype(int)).sum(axis=1).max() * 128 * source.scale * layer.inputs[1].scale[0]
    factor = largest / reach / 127 / layer.inputs[4].scale
    layer.inputs[4].scale, layer.inputs[3].scale = layer.inputs[4].scale * factor, layer.inputs[3].scale * factor
    return layer


def centred(shape):
    return Tensor(shape, "int8", 0.03, 0)


def test_a_layers_range_is_what_the_layers_before_it_can_give():
    def model(narrowing):
        make = Layers()
        first = make.dense(centred((1, 8)), units=64, bias=False)
        first.outputs[0].scale, first.outputs[0].zero_point = first.outputs[0].scale * narrowing, 0
        return chain(
            first.inputs[0],
            lambda _: first,
            lambda x: moved("RESHAPE", x, (1, 64), [1, 64]),
            lambda x: gate(make, x, 1.5),
        )

    assert (any(facts(model(1), "state_saturates")), any(facts(model(8), "state_saturates"))) == (True, False)


def test_inputs_sit_on_the_edges_of_the_defects_that_depend_on_data():
    make = Layers()
    for classes in (9, 12, 35, 1000):
        assert any(facts([softmax(make.tensor((1, classes), "int16", reach=8), "int16")], "sum_rounds_up")), classes
    assert not any(facts([softmax(make.tensor((1, 8), "int16", reach=8), "int16")], "sum_rounds_up"))
    assert max(facts([softmax(make.tensor((1, 600)))], "largest_sum")) >= 512

    deep = make.conv(make.tensor((1, 3, 3, 1200), "int16"), taps=(1, 1), stride=(1, 1))
    _, uses = worst_uses([deep])
    last = [use.tensors["input"][0, -1, -1].astype(int) @ use.tensors["filter"][:, 0, 0].T for use in uses]
    assert np.abs(last).max() > 2**31

    lstm = make.lstm(make.tensor((1, 1, 7)), units=8)
    assert not walked([lstm])[0].layers[0].doubts["term_saturates"]
    for weights in lstm.inputs[5:9]:
        weights.scale *= 8
    assert any(facts([lstm], "term_saturates", mended=["tflm-lstm-state-dropped"]))


def test_a_sum_that_can_overflow_is_noted():
    layer = Layers().dense(centred((1, 300)))
    assert not walked([layer])[0].layers[0].overflows
    layer.inputs[2].data[3] = 2**31 - 1_500_000
    item = walked([layer])[0].layers[0]
    assert (item.overflows, len(item.calls) > 3) == (True, True)


@pytest.mark.parametrize("cause", ["a fine scale", "a large bias", "a dead layer before it"])
def test_a_layer_that_is_nearly_constant_on_the_samples_gets_data_that_spreads_it(cause):
    make = Layers()
    layers = chain(centred((1, 6, 6, 8)), lambda x: make.conv(x, taps=(1, 1), stride=(1, 1), activation=RELU))
    if cause == "a fine scale":
        layers[0].outputs[0].scale /= 60
    else:
        layers[0].inputs[2].data = np.int32((-4 if "bias" in cause else -99) / layers[0].inputs[2].scale)
        layers[0].inputs[1].data = np.abs(layers[0].inputs[1].data)
    if "dead" in cause:
        layers.append(make.conv(layers[0].outputs[0]))
    walk, trials = walked(layers)
    outputs = {call.invocation: call.choices[0][1].results(walk.api)["output"] for call in walk.layers[-1].calls}
    assert not is_spread([output for number, output in outputs.items() if number not in trials])
    assert is_spread([outputs[number] for number in outputs if number in trials and "spread" in trials[number].name])


def test_a_model_that_is_wrong_on_one_legal_input_fails_and_that_input_is_saved(check, tmp_path):
    make, source = Layers(), Tensor((1, 2, 48), "float32")
    model = chain(
        source,
        lambda x: Layer("QUANTIZE", [x], [centred(x.shape)]),
        lambda x: moved("RESHAPE", x, (1, 96), [1, 96]),
        lambda x: gate(make, x, 1.2),
    )
    assert check(model, *M4, *SNAPSHOT, "--no-worst-case")[0] == 0
    status, text, stored = check(model, *M4)
    assert (status, {result["findings"][0]["defect"] for result in failures(stored)}) == (1, {"svdf-int8-state-wraps"})
    assert "layers/2-model-input.npy in the folder of results makes this layer fail" in text
    assert "Or avoid it in layer 2 yourself: Quantise the state and the time weights to int16" in text
    assert check(model, *M4, "--no-worst-case", "--input", "build/results/layers/2-model-input.npy")[0] == 1


def test_the_search_goes_back_through_weighted_layers_and_says_when_it_finds_nothing(check):
    make = Layers()
    model = chain(
        centred((1, 4, 4, 16)),
        lambda x: make.conv(x, channels=4, stride=(1, 1)),
        lambda x: moved("RESHAPE", x, (1, 64), [1, 64]),
        lambda x: gate(make, x, 2.6),
    )
    status, text, stored = check(model, *M4)
    first = min(result["invocation"] for result in failures(stored))
    assert (status, "2-model-input.npy" in text, first >= stored["run"]["model"]["steps"] + 2) == (1, True, True), text
    # The range of a difference does not know that this one is always 0.
    status, text, _ = check(
        chain(centred((1, 64)), lambda x: make.binary("SUB", x, x), lambda x: gate(make, x, 2)), *M4
    )
    assert (status, "model input: none was found" in text) == (1, True), text


def test_an_lstm_that_is_given_whole_sequences_gets_the_states_in_its_range_too():
    make = Layers(1)
    layer = make.lstm(make.tensor((1, 3, 3)), units=64)
    # Its recurrent sums pass 8 only in states that three inputs do not lead to.
    for weights in layer.inputs[5:9]:
        weights.scale *= 2
    walk, _ = walked([layer])
    from_rest, with_state = (
        any(call.choices[choice][1].facts(walk.api)["term_saturates"] for call in walk.layers[0].calls)
        for choice in (0, 1)
    )
    assert (from_rest, with_state, walk.layers[0].doubts["term_saturates"]) == (False, True, True)


@pytest.mark.parametrize("time_major", [False, True])
def test_an_lstm_that_starts_from_rest_is_steered_to_a_recurrent_sum_that_saturates(time_major):
    make = Layers(2)
    layer = make.lstm(make.tensor((6, 2, 16) if time_major else (2, 6, 16)), units=16, time_major=time_major)
    for weights in layer.inputs[5:9]:
        weights.scale *= 5
    walk, trials = walked([layer])
    showing = [call for call in walk.layers[0].calls if call.choices[0][1].facts(walk.api)["term_saturates"]]
    assert showing
    assert all("opposed sums" in trials[call.invocation].name for call in showing)


def test_a_defect_that_is_neither_reached_nor_ruled_out_leaves_the_layer_unchecked(check):
    make = Layers()
    first = make.dense(Tensor((1, 2), "int16", 2.0**-15), units=20)
    # Each class keeps to a range of its own, so no row of the softmax is made to order.
    first.inputs[2].data = np.int64(np.linspace(-0.3, 0.3, 20) / first.inputs[2].scale)
    first.inputs[1].data //= 8
    model = [first, softmax(first.outputs[0], "int16")]
    status, text, stored = check(model, *M4, *SNAPSHOT)
    assert (status, [(entry["kind"], entry["layer"]) for entry in stored["not_checked"]]) == (2, [("layer", 1)]), text
    assert "softmax-s16-sum-rounds-up was neither reached nor ruled out" in text
    assert "safe with no release" in text
    assert check(model, *M4, *SNAPSHOT, "--workarounds")[0] == 0


def test_every_defect_that_depends_on_data_has_a_worst_input_or_a_bound():
    """A new one needs either, or a model that it spoils could pass. No float32 kernel has one."""
    aimed_at = {"peak", "state_saturates", "largest_share", "largest_sum"}
    # A pooling layer is tried on its least and its greatest values, which give the largest sums.
    aimed_at |= {"rounded_sum_overflows", "partial_sum_overflows"}
    make = Layers()
    layers = [make.lstm(make.tensor((1, 1, 3))), softmax(make.tensor((1, 9), "int16"), "int16")]
    bounded = {name for item in walked(layers)[0].layers for name in item.doubts}
    left = set()
    for defect in read_defects(built_in()):
        case, api = defect.case, any_api(tuple(defect.needs.defines))
        if "16-bit" not in defect.id and "data_pattern" in case.params:
            own, other = (
                replace(case, params=case.params | {"data_pattern": pattern}).prepare(api).facts
                for pattern in (case["data_pattern"], "zero")
            )
            varying_facts = {name for name in defect.when.names & own.keys() if own[name] != other[name]}
            left |= {defect.id for _ in varying_facts - aimed_at - bounded}
    # No model has float16 layers.
    assert left == {"float16-exp-floor", "float16-exp-floor-scalar-helium"}
