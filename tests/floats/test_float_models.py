"""A float model's layers become cases of the float kernels."""

from pathlib import Path

import numpy as np
import pytest

from kernproof.inputs.models.files import parse_model
from kernproof.inputs.models.walk import Invocation, Walk
from kernproof.spec.any_api import any_api
from support import kernproof, read_results
from support.tflite_models import Layer, Tensor, build_model, constant, micro_interpreter

STAND_IN = Path(__file__).with_name("stand_in")
RELU, TANH = 1, 4


def float_model():
    """One of each layer that has a float kernel, in a row."""
    random, layers = np.random.default_rng(0), []
    source = Tensor((1, 6, 6, 3), "float32")

    def weights(*shape):
        return constant(random.uniform(-0.6, 0.6, shape).astype(np.float32))

    def add(operator, shape, *operands, options_type=None, first=(), **options):
        inputs = [*first, layers[-1].outputs[0] if layers else source, *operands]
        layers.append(Layer(operator, inputs, [Tensor(shape, "float32")], options_type, options))

    def state(*shape):
        return Tensor(shape, "float32", variable=True)

    one, halve = {"strideH": 1, "strideW": 1}, {"strideH": 2, "strideW": 2}
    pool = {"options_type": "Pool2DOptions", "filterHeight": 2, "filterWidth": 3}
    add(
        "CONV_2D",
        (1, 3, 3, 4),
        weights(4, 3, 2, 3),
        weights(4),
        options_type="Conv2DOptions",
        fusedActivationFunction=RELU,
        **halve,
    )
    add(
        "DEPTHWISE_CONV_2D",
        (1, 3, 3, 8),
        weights(1, 2, 2, 8),
        weights(8),
        options_type="DepthwiseConv2DOptions",
        depthMultiplier=2,
        dilationWFactor=2,
        **one,
    )
    shape = (1, 6, 6, 2)
    add(
        "TRANSPOSE_CONV",
        shape,
        weights(2),
        first=(constant(np.int32(shape)), weights(2, 3, 3, 8)),
        options_type="TransposeConvOptions",
        **halve,
    )
    add("ADD", shape, weights(2), options_type="AddOptions")
    add("LEAKY_RELU", shape, options_type="LeakyReluOptions", alpha=0.2)
    add("MUL", shape, weights(*shape), options_type="MulOptions")
    add("MAXIMUM", shape, weights(1, 1, 6, 2))
    add("HARD_SWISH", shape)
    add("MAX_POOL_2D", (1, 3, 3, 2), **pool, **halve)
    add("PAD", (1, 4, 3, 2), constant(np.int32([[0, 0], [1, 0], [0, 0], [0, 0]])))
    add("AVERAGE_POOL_2D", (1, 4, 3, 2), **pool, **one)
    add("CONCATENATION", (1, 4, 3, 3), weights(1, 4, 3, 1), options_type="ConcatenationOptions", axis=3)
    add("TRANSPOSE", (1, 3, 4, 3), constant(np.int32([0, 2, 1, 3])))
    add("BATCH_MATMUL", (1, 3, 3, 2), weights(1, 1, 4, 2), options_type="BatchMatMulOptions", adjX=True)
    add("RESHAPE", (1, 3, 6))
    gates = [*(weights(5, terms) for terms in [6] * 4 + [5] * 4), *[None] * 3, *(weights(5) for _ in range(4))]
    add(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        (1, 3, 5),
        *gates,
        None,
        None,
        state(1, 5),
        state(1, 5),
        *[None] * 4,
        options_type="UnidirectionalSequenceLSTMOptions",
        fusedActivationFunction=TANH,
    )
    add("FULLY_CONNECTED", (1, 7), weights(7, 15), weights(7), options_type="FullyConnectedOptions")
    add("TANH", (1, 7))
    add("SVDF", (1, 4), weights(8, 7), weights(8, 2), weights(4), state(1, 16), options_type="SVDFOptions", rank=2)
    add("LOGISTIC", (1, 4))
    add("SOFTMAX", (1, 4), options_type="SoftmaxOptions", beta=2.0)
    return layers


@pytest.mark.parametrize("depth", range(1, len(float_model()) + 1))
def test_each_layer_gives_what_micro_gives(depth):
    content = build_model(*float_model()[:depth])
    model, image = parse_model(content, Path("m.tflite")), np.random.default_rng(1).uniform(-2, 2, (1, 6, 6, 3))
    walk = Walk(model, 0, any_api())
    walk.invoke(Invocation("", {model.inputs[0]: image.astype(np.float32)}))
    assert [item.reason for item in walk.layers if item.reason or not item.calls] == []
    theirs = micro_interpreter(content)(image.astype(np.float32))
    np.testing.assert_allclose(walk.values.known[model.outputs[0]], theirs, atol=2e-6)


def test_every_layer_is_checked_where_the_library_has_float_kernels(tmp_path):
    layers = float_model()
    (tmp_path / "m.tflite").write_bytes(build_model(*layers))
    done = kernproof("model", "m.tflite", "--cmsis-nn", STAND_IN, "--target", "cortex-m4", "--out", "out", cwd=tmp_path)
    assert done.returncode == 0
    results = read_results(tmp_path / "out")["results"]
    assert {(result["layer"], result["outcome"]) for result in results} == {(n, "pass") for n in range(len(layers))}
    assert {result["layer"] for result in results if "every size" in result["case"]["name"]} == set(range(len(layers)))

    done = kernproof("model", "m.tflite", "--target", "cortex-m4", "--out", "out", cwd=tmp_path)
    assert done.returncode == 2
    assert "a library that has float kernels" in done.stderr
