"""The tables of the runtimes' faults: which layers meet them, whether a real TFLM agrees, and the verdict."""

import datetime
import faulthandler
import os
import pickle
from dataclasses import replace

import numpy as np
import pytest

from kernproof.engine.settings import Settings
from kernproof.inputs.models.facts import facts_of
from kernproof.tasks.model.faults import RuntimeFaults
from kernproof.verdict.defects import Predicate
from kernproof.verdict.faults import FORMATS, fault_table
from kernproof.verdict.releases import RELEASES
from support import kernproof
from support.model_runs import M4, M55, SNAPSHOT, failures, model_of, walked
from support.pte_models import Planned, build_pte, conv_call, image
from support.small_models import RELU, SAME, Layers, alike, chain, moved, softmax
from support.tflite_models import Layer, Tensor, build_model, constant, micro_interpreter

V7 = RELEASES["v7.0.0"]


def outlook(layers, path="mve", revision=V7, with_scratch=(), steps=None, **settings):
    walk, _ = walked(layers, steps)
    table = fault_table(model_of(layers).format)
    seen = RuntimeFaults(table, walk, Settings(**settings)).outlook(path, revision, with_scratch, is_dated=True)
    return [{met.fault.id.partition("-")[2] for met in some} for some in (seen.failures, seen.warnings)]


def edited(layer, position=None, **changes):
    """The layer with other options, or with another input or, at -1, output."""
    if position is None:
        return replace(layer, options=layer.options | changes)
    tensors = layer.outputs if position < 0 else layer.inputs
    tensors[position] = replace(tensors[position], **changes) if changes else None
    return layer


def unary(operator, source, **output):
    return Layer(operator, [source], [replace(alike(source), **output)])


def pad(source):
    return moved("PAD", source, [size + 1 for size in source.shape], [[0, 1]] * len(source.shape))


def faulty(make):
    """Layers, by the fault that each meets in the assumed TFLM."""
    t, x, five = make.tensor, make.tensor((1, 4, 6, 4)), make.tensor((2, 1, 2, 3, 2))
    wide, row = t(x.shape, "int16"), t((1, 1, 64, 1))
    lstm, svdf = lambda: make.lstm(t((1, 3, 7))), lambda: make.svdf(t((1, 9)), "int8")
    overflowing = make.dense(t((1, 300)))
    overflowing.inputs[2].data[0] = 2**31 - 1_500_000
    peephole = lstm()
    peephole.inputs[9] = constant(np.ones(5, np.int16), 0.1)
    moving_pad = pad(x)
    moving_pad.inputs[1].data = None
    both = {"options_type": "ResizeBilinearOptions", "alignCorners": True, "halfPixelCenters": True}
    cuts = [[0, 0], [1, 2], [1, 1]]
    return {
        "lacks-operator": unary("GELU", x),
        "lacks-tensorflow-operator": unary("CUSTOM FlexErf", x),
        "lacks-type": unary("EXP", x),
        "lacks-int64-index": Layer(
            "ARG_MAX", [x, constant(np.int32([3]))], [Tensor((1, 4, 6), "int64")], "ArgMaxOptions"
        ),
        "lacks-conversion": Layer("QUANTIZE", [Tensor((4,), "float32")], [Tensor((4,), "uint8", 0.1)]),
        "converts-with-one-scale": Layer(
            "DEQUANTIZE", [Tensor((2, 2), "int8", [0.1, 0.2])], [Tensor((2, 2), "float32")]
        ),
        "hard-swish-scale": unary("HARD_SWISH", x, scale=x.scale / 200),
        "bilinear-options": moved("RESIZE_BILINEAR", x, (1, 7, 9, 4), [7, 9], **both),
        "hybrid": edited(edited(make.conv(x), 0, dtype="float32"), -1, dtype="float32"),
        "int16-zero-point": edited(make.binary("MUL", wide, t(x.shape, "int16")), -1, zero_point=3),
        "needs-constant": moving_pad,
        "too-many-axes": pad(t((1, 1, 1, 2, 2, 2))),
        "sums-overflow": overflowing,
        "transpose-conv-no-activation": edited(make.transpose_conv(x, (8, 6), SAME), fusedActivationFunction=RELU),
        "s16-narrow-bias": make.conv(wide, channels=4, depthwise=True, bias="int32"),
        "conv-s16-no-bias": make.conv(wide, bias=False),
        "depthwise-scratch-by-luck": make.conv(row, taps=(1, 9), channels=16, depthwise=True),
        "depthwise-wrong-multiplier": edited(make.conv(x, channels=8, depthwise=True), depthMultiplier=1),
        "dense-scratch-index": make.dense(x, keep=True),
        "dense-axes": make.dense(t((1, 1, 1, 2, 5)), keep=True),
        "dense-per-channel-types": make.dense(wide, axis=0),
        "dense-weight-zero-point": edited(make.dense(x), 1, zero_point=3),
        "drops-weight-zero-point": edited(make.conv(x), 1, zero_point=3),
        "dense-bias-scale": edited(make.dense(x), 2, scale=0.5),
        "dense-shuffled": edited(make.dense(x), weightsFormat=1),
        "lstm-library-has-no-state": make.lstm(t((1, 1, 7))),
        "lstm-variant": peephole,
        "lstm-activation": edited(lstm(), fusedActivationFunction=RELU),
        "lstm-one-scale": edited(lstm(), 2, scale=np.linspace(0.001, 0.002, 5)),
        "svdf-no-bias": edited(svdf(), 3),
        "svdf-bias-scale": edited(svdf(), 3, scale=0.5),
        "svdf-state": edited(svdf(), 4, zero_point=4),
        "pad-five-axes": pad(five),
        "transpose-five-axes": moved("TRANSPOSE", five, (2, 1, 2, 2, 3), [0, 1, 2, 4, 3]),
        "extremum-five-axes": moved("MAXIMUM", five, None, alike(five)),
        "space-to-batch-pad-value": moved(
            "SPACE_TO_BATCH_ND", replace(x, zero_point=40), (4, 3, 4, 4), [2, 2], [[1, 1], [1, 1]]
        ),
        "slice-masks": moved(
            "STRIDED_SLICE", t((3, 4)), (1, 2, 4), *cuts, options_type="StridedSliceOptions", newAxisMask=1
        ),
        "concatenation-limits": moved(
            "CONCATENATION", x, (11, 4, 6, 4), *[x] * 10, options_type="ConcatenationOptions"
        ),
        "pool-rescales": edited(make.pool("MAX_POOL_2D", x), -1, scale=0.5),
        "relu6-rescales": unary("RELU6", x, scale=6 / 255, zero_point=-128),
        "fixed-output-scale": edited(softmax(x), -1, zero_point=0),
        "assumed-output-scale": unary("TANH", x, scale=0.02, zero_point=0),
        "add-scale": edited(make.binary("SUB", wide, alike(wide)), -1, scale=wide.scale / 17000),
    }


def formerly_faulty(make):
    t, x, wide = make.tensor, make.tensor((2, 4, 6, 4)), make.tensor((1, 8), "int16")
    table = t((2, 8))
    resize = {"options_type": "ResizeNearestNeighborOptions", "halfPixelCenters": True}
    return {
        "dense-per-channel": make.dense(x, axis=0),
        "conv-groups": make.conv(x, channels=6, groups=2),
        "depthwise-batch": make.conv(x, channels=4, depthwise=True),
        "pool-batch": make.pool("MAX_POOL_2D", x),
        "pad-few-axes": pad(t((1, 3, 2))),
        "extremum-one-axis": moved("MAXIMUM", x, None, alike(x, (4,))),
        "matmul-adjoint": make.matmul(t((3, 5, 4)), t((1, 5, 6)), (3, 4, 6), adjX=True),
        "matmul-shape": make.matmul(t((3, 4, 5)), t((3, 5, 6)), (3, 4, 6)),
        "nearest-half-pixel": moved("RESIZE_NEAREST_NEIGHBOR", x, (2, 7, 9, 4), [7, 9], **resize),
        "had-no-int16-relu6": unary("RELU6", wide),
        "had-no-int16-extremum": moved("MAXIMUM", wide, None, alike(wide)),
        "had-no-int16-transpose": moved("TRANSPOSE", wide, (8, 1), [1, 0]),
        "had-no-int16-relu": unary("RELU", wide),
        "had-no-int16-pack": moved("PACK", wide, (2, 1, 8), wide, options_type="PackOptions", valuesCount=2),
        "had-no-int16-prelu": moved("PRELU", wide, None, constant(np.ones(8, np.int8), 0.01)),
        "had-no-batch-matmul": make.matmul(t((4, 4)), t((4, 4)), (4, 4)),
        "had-no-embedding-lookup": Layer("EMBEDDING_LOOKUP", [constant(np.int32([1])), table], [alike(table, (1, 8))]),
        "had-no-reverse": moved("REVERSE_V2", x, None, [1]),
        "had-no-reduce-min": moved("REDUCE_MIN", x, (2, 4, 6), [3], options_type="ReducerOptions"),
        "had-no-update-slice": moved("DYNAMIC_UPDATE_SLICE", table, None, alike(table, (1, 2)), [0, 1]),
        "had-no-reduce-all": moved("REDUCE_ALL", Tensor((2, 3), "bool"), (2,), [1], options_type="ReducerOptions"),
    }


def faulty_calls():
    x, plain, pair, scaled = image(1, 4, 3, 3), Planned((1, 4, 3, 3)), [1, 1], [0, 1 << 30, 0]
    weights, five = np.ones((2, 3), np.int8), Planned((2, 1, 1, 2, 2))

    def add(first, second, out):
        return ("cortex_m::quantized_add", first, *scaled, second, *scaled, 0, 1 << 30, -19, -128, 127, out)

    def softmax_call(source, axis):
        return ("cortex_m::softmax", source, axis, 0, -128, 1 << 30, 20, -100, replace(source))

    one_scale = list(conv_call(x, image(1, 4, 2, 2), (2, 2)))
    one_scale[9:11] = [array[:1] for array in one_scale[9:11]]
    linear = (Planned((1, 3)), weights, None, None, 0, 0, 0, [1 << 30, 1 << 29], [-7, -7], 127, -128, Planned((1, 2)))
    return {
        "lacks-operator": ("aten::linalg_inv_ex", Planned((2, 2), "float32"), Planned((2, 2), "float32")),
        "lacks-type": ("cortex_m::maximum", *[Planned((4,), "int32") for _ in range(3)]),
        "needs-channels-last": conv_call(plain, image(1, 4, 2, 2), (2, 2)),
        "depthwise-batch": conv_call(image(2, 4, 3, 3), image(2, 4, 2, 2), (2, 2), kind="depthwise_conv2d"),
        "conv-one-scale": tuple(one_scale),
        "linear-first-scale": ("cortex_m::quantized_linear", *linear),
        "max-pool-limits": (
            "cortex_m::quantized_max_pool2d",
            x,
            pair,
            pair,
            [0, 0],
            pair,
            True,
            0,
            0,
            -128,
            127,
            replace(x),
        ),
        "softmax-limits": softmax_call(x, 1),
        "rows-out-of-order": softmax_call(x, 3),
        "transpose-out-of-order": ("cortex_m::transpose", x, [0, 2, 3, 1], Planned((1, 3, 3, 4))),
        "broadcast": add(Planned((2, 3)), Planned((1, 3)), Planned((2, 3))),
        "operands-out-of-order": add(x, plain, replace(x)),
        "too-many-axes": ("cortex_m::transpose", five, [0, 1, 2, 4, 3], replace(five)),
        "extremum-five-axes": ("cortex_m::minimum", five, replace(five), replace(five)),
    }


@pytest.mark.parametrize("name", faulty(Layers()))
def test_a_layer_meets_its_fault_of_tflm_and_no_other(name):
    assert outlook([faulty(Layers())[name]])[0] == {name}


@pytest.mark.parametrize("name", formerly_faulty(Layers()))
def test_a_fault_that_is_mended_is_a_warning(name):
    failing, warnings = outlook([formerly_faulty(Layers())[name]])
    assert (failing, name in warnings) == (set(), True)


@pytest.mark.parametrize("name", faulty_calls())
def test_a_call_meets_its_fault_of_executorch_and_no_other(name):
    call = faulty_calls()[name]
    inputs = [item for item in call[1:-1] if isinstance(item, Planned) and item.dtype != "uint8"]
    assert outlook(build_pte(inputs, call)) == [{name}, set()]


def test_every_fault_is_tried_above_and_asks_only_what_a_layer_can_answer():
    tried = {f"tflm-{name}" for name in (*faulty(Layers()), *formerly_faulty(Layers()))}
    tried |= {f"executorch-{name}" for name in faulty_calls()}
    faults = [fault for name in FORMATS for fault in fault_table(name).faults]
    untried = {fault.id for fault in faults if not fault.only_if} - tried
    assert untried == {"tflm-sparse-weights", "tflm-lstm-state-dropped", "executorch-sums-overflow"}
    known = {*facts_of(model_of([unary("ABS", Layers().tensor((2,)))]).layers[0]), "path", "revision", "scratch_before"}
    known |= {"types", "is_known", "is_stream", "overflows"}
    assert {name for fault in faults for name in Predicate(fault.when).names} <= known


def test_the_library_dates_the_runtime():
    make, table = Layers(), fault_table("tflite")
    per_channel, one_scale = make.dense(make.tensor((1, 8)), axis=0), make.dense(make.tensor((1, 2, 8)), keep=True)
    assert table.last_date_for(RELEASES["v6.0.0"]) == datetime.date(2024, 9, 8)
    assert table.last_date_for(V7) == table.last_date_for(()) == table.assumed.date
    assert outlook([per_channel], revision=RELEASES["v6.0.0"]) == [{"dense-per-channel"}, set()]
    assert outlook([one_scale], revision=RELEASES["v6.0.0"]) == [set(), set()]


def test_a_dense_layer_aborts_only_if_fewer_than_four_scratch_buffers_come_before_it():
    make = Layers()
    layers = chain(
        make.tensor((1, 4, 6, 4)), *[lambda x: make.conv(x, channels=4)] * 4, lambda x: make.dense(x, keep=True)
    )
    assert [outlook(layers, with_scratch=range(count))[0] for count in (3, 4)] == [{"dense-scratch-index"}, set()]


def test_a_real_run_overrides_the_table_but_for_what_it_can_miss():
    layers = faulty(Layers())
    walk, _ = walked([layers[name] for name in ("lacks-operator", "sums-overflow", "depthwise-scratch-by-luck")])
    seen = RuntimeFaults(fault_table("tflite"), walk, Settings()).outlook("mve", V7, (), is_dated=True)
    left = seen.beside_a_real_run({0, 1, 2})
    assert [[met.layer.index for met in some] for some in (seen.failures, left.failures, left.warnings)] == [
        [0, 1, 2],
        [1],
        [2],
    ]
    # Where it cannot judge the values, it still shows that the runtime has the operator.
    assert [met.layer.index for met in seen.beside_a_real_run(()).failures] == [1, 2]


@pytest.mark.parametrize(
    "name", ["converts-with-one-scale", "drops-weight-zero-point", "relu6-rescales", "assumed-output-scale"]
)
def test_a_fault_that_the_references_share_is_not_overridden_by_a_real_run(name):
    walk, _ = walked([faulty(Layers())[name]])
    seen = RuntimeFaults(fault_table("tflite"), walk, Settings()).outlook("dsp", V7, (), is_dated=True)
    assert [met.fault.id for met in seen.beside_a_real_run({0}).failures] == [f"tflm-{name}"]


def test_either_remedy_for_a_streaming_lstm_clears_its_fault():
    stream, main = [Layers().lstm(Layers().tensor((1, 1, 7)))], RELEASES["main"]
    assert [outlook(stream, revision=revision)[0] for revision in (RELEASES["snapshot"], main)] == [
        set(),
        {"lstm-state-dropped"},
    ]
    assert outlook(stream, revision=main, mended=("tflm-lstm-state-dropped",))[0] == set()
    assert outlook(stream, reference_kernels=("UNIDIRECTIONAL_SEQUENCE_LSTM",)) == [set(), set()]
    uses = [
        walked(stream, mended=names)[0].layers[0].calls[1].choices[0][1] for names in ([], ["tflm-lstm-state-dropped"])
    ]
    assert ["hidden_state" in use.tensors for use in uses] == [False, True]
    sequences = [Layers().lstm(Layers().tensor((1, 5, 7)))]
    assert ("lstm-restarts" in outlook(sequences)[1], outlook(sequences, steps=2)[0]) == (
        True,
        {"lstm-library-has-no-state"},
    )


def real_tflm(layer, *inputs):
    """Its output, or None if it refuses the layer or aborts. An abort ends only a child process."""
    content, (reader, writer) = build_model(layer), os.pipe()
    inputs = inputs or [np.ones(tensor.shape, tensor.dtype) for tensor in model_of(content).inputs]
    if not (child := os.fork()):
        try:
            faulthandler.disable()
            os.write(writer, pickle.dumps(micro_interpreter(content)(*inputs)))
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


# The Python package has TFLM's own kernels, and none of cmsis_nn/. Its assertions are off.
NOT_IN_THE_PACKAGE = {"dense-per-channel-types", "dense-weight-zero-point"}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_real_tflm_refuses_the_layers_that_the_table_says_it_does():
    faults = {fault.id.removeprefix("tflm-"): fault for fault in fault_table("tflite").faults}
    stopping = {name: layer for name, layer in faulty(Layers()).items() if faults[name].effect != "wrong"}
    running = {name for name, layer in stopping.items() if real_tflm(layer) is not None and not faults[name].in_glue}
    assert running == NOT_IN_THE_PACKAGE
    assert [name for name, layer in formerly_faulty(Layers()).items() if real_tflm(layer) is None] == []
    padded = faulty(Layers())["space-to-batch-pad-value"]
    assert real_tflm(padded).flat[0] != padded.outputs[0].zero_point


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_real_tflm_has_the_types_that_the_table_gives_its_elementwise_operators():
    table, differing = fault_table("tflite"), []
    unaries = (
        "ABS",
        "CEIL",
        "COS",
        "ELU",
        "EXP",
        "FLOOR",
        "HARD_SWISH",
        "LOG",
        "NEG",
        "RELU",
        "RELU6",
        "ROUND",
        "RSQRT",
    )
    unaries += ("SIN", "SQRT", "SQUARE", "ZEROS_LIKE", "GELU", "SIGN", "RELU_N1_TO_1")
    binaries = ("ADD", "ADD_N", "DIV", "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MUL", "SQUARED_DIFFERENCE", "SUB", "POW")
    for operator in (*unaries, *binaries):
        for dtype in ("float32", "int8", "int16", "int32"):
            x = Tensor((1, 4), dtype, 0.1 if dtype in ("int8", "int16") else None)
            layer = Layer(operator, [x, *[alike(x)] * (operator in binaries)], [alike(x)])
            if (real_tflm(layer) is not None) != (dtype in (table.types_of(operator) or ())):
                differing.append((operator, dtype))
    assert differing == []


def test_a_layer_that_the_runtime_lacks_fails_in_every_report_until_it_is_said_to_be_mended(check, tmp_path):
    make = Layers()
    model = chain(make.tensor((1, 8)), make.dense, lambda x: unary("GELU", x), make.dense)
    status, text, stored = check(model, *M4)
    assert (status, [(result["layer"], result["findings"][0]["kind"]) for result in failures(stored)]) == (
        1,
        [(1, "runtime")],
    )
    assert "Assumed runtime: TensorFlow Lite Micro at commit 90b983c2" in text
    assert "The first to fail is layer 1 (GELU): runtime fault." in text
    assert ("use hard swish" in text, "replay: kernproof model m" in text, "own code" in text) == (True, True, False)
    for report in ("report.md", "junit.xml", "index.html"):
        assert "tflm-lacks-operator" in (tmp_path / "build/results" / report).read_text(), report
    assert "no failure to reproduce" in kernproof("reproduce", "build/results", "--out", "again", cwd=tmp_path).stdout
    (tmp_path / "build/results").rename(tmp_path / "old")
    assert check(model, *M4, "--mended", "tflm-lacks-operator")[0] == 0
    assert [
        kernproof("compare", *sides, cwd=tmp_path).returncode
        for sides in (("old", "build/results"), ("build/results", "old"))
    ] == [0, 1]
    assert "Did you mean" in check(model, *M4, "--mended", "tflm-lacks-operators")[1]


def test_a_model_whose_only_layer_is_refused_fails(check):
    status, text, _ = check([faulty(Layers())["hybrid"]], *M4)
    assert (status, "float32 with int8 weights" in text, "Not checked" in text) == (1, True, False)


def test_an_older_fault_fails_only_with_a_named_library_that_implies_it(check):
    make = Layers()
    model = [make.dense(make.tensor((1, 2, 8)), keep=True, axis=0)]
    status, text, _ = check(model, *M55)
    assert (status, "Before its commit 47b54507 of 2024-09-27, TFLM uses one scale" in text) == (2, True), text
    status, text, _ = check(model, *M55, *SNAPSHOT)
    assert (status, "Assumed runtime: TensorFlow Lite Micro as of 2024-02-08" in text) == (1, True), text
