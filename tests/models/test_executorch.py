"""The call that each of ExecuTorch's operators makes, and what comes out, against the operator's own mathematics."""

from pathlib import Path

import numpy as np
import pytest

from kernproof.inputs.models.executorch import EXECUTORCH
from kernproof.inputs.models.files import parse_model
from kernproof.inputs.models.samples import choose_samples
from kernproof.inputs.models.walk import Walk
from kernproof.spec.any_api import any_api
from support.pte_models import Planned, build_pte, conv_call, image, scratch

HALF, ONE = (1 << 30, 0), (1 << 30, 1)


def run(inputs, *calls, steps=1):
    """The last invocation's inputs and output, and the layers."""
    model = parse_model(build_pte(inputs, *calls), Path("m.pte"))
    walk = Walk(model, 0, any_api())
    for invocation in choose_samples(model, [], steps, 0).invocations[:steps]:
        walk.invoke(invocation)
    assert not any(item.seeded or (item.reason and not item.elsewhere) for item in walk.layers), walk.layers
    values = [walk.values.known[tensor].astype(float) for tensor in (*model.inputs, *model.outputs)]
    return values[:-1], values[-1], walk.layers


def last_case(layers):
    return layers[-1].calls[0].choices[0][0]


def windows(x, taps, stride, pads, fill=0.0):
    """Of an NCHW tensor, as [N, C, out H, out W, tap H, tap W]."""
    padded = np.pad(x, ((0, 0), (0, 0), *pads), constant_values=fill)
    return np.lib.stride_tricks.sliding_window_view(padded, taps, (2, 3))[:, :, :: stride[0], :: stride[1]]


def assert_near(actual, real, low=-128):
    assert np.abs(actual - np.clip(real, low, 127)).max() <= 0.76
    assert np.unique(actual).size > 3


@pytest.mark.parametrize("layout", ["", "_nhwc"])
@pytest.mark.parametrize(
    ("kind", "kernel", "size"),
    [
        ("conv2d", "convolve", (3, 5)),
        ("depthwise_conv2d", "depthwise_conv", (3, 5)),
        ("transpose_conv2d", "transpose_conv", (9, 7)),
    ],
)
def test_convolutions(kind, kernel, size, layout):
    def tensor(n, c, h, w):
        return Planned((n, h, w, c)) if layout else image(n, c, h, w)

    source = tensor(1, 3, 5, 6)
    call = conv_call(source, tensor(1, 6, *size), (3, 2), (2, 1), (1, 0), 700, kind + layout)
    (x,), y, layers = run([source], call)
    x, y = (values.transpose(0, 3, 1, 2) if layout else values for values in (x + 5, y))
    weights, bias, multipliers = call[2], call[3], next(a for a in call[4:] if isinstance(a, np.ndarray))
    if kind == "transpose_conv2d":
        spread = np.zeros((1, 3, 9, 6))
        spread[:, :, ::2] = x
        sums = np.einsum("ncyxhw,ohwc->nyxo", windows(spread, (3, 2), (1, 1), ((1, 1), (1, 1))), weights[:, ::-1, ::-1])
    elif kind == "conv2d":
        sums = np.einsum("ncyxhw,ohwc->nyxo", windows(x, (3, 2), (2, 1), ((1, 1), (0, 0))), weights)
    else:
        sums = np.einsum("ncyxhw,hwc->nyxc", windows(x.repeat(2, 1), (3, 2), (2, 1), ((1, 1), (0, 0))), weights[0])
    assert_near(y.transpose(0, 2, 3, 1), (sums + bias) * multipliers / 2.0**39 - 3, -120)
    assert (last_case(layers).kernel.name, last_case(layers)["planned_scratch"][0]) == (f"arm_{kernel}_wrapper_s8", 700)


@pytest.mark.parametrize("layout", ["", "_nhwc"])
def test_pools_pad_as_far_as_their_output_needs(layout):
    source, *outs = (Planned((1, h, h, 3)) if layout else image(1, 3, h, h) for h in (6, 4, 3))
    average = (f"cortex_m::quantized_avg_pool2d{layout}", source, [3, 3], [2, 2], [1, 1], True, 0, *ONE, scratch(12))
    greatest = (f"cortex_m::quantized_max_pool2d{layout}", source, [3, 3], [2, 2], [1, 1], [1, 1], False, 0, 0, -9, 127)
    for call, out, after, function, low in zip(
        (average, greatest), outs, (2, 1), (np.nanmean, np.nanmax), (-128, -9), strict=True
    ):
        (x,), y, _ = run([source], (*call, out))
        x, y = (values.transpose(0, 3, 1, 2) if layout else values for values in (x, y))
        assert_near(y, function(windows(x, (3, 3), (2, 2), [(1, after)] * 2, np.nan), axis=(4, 5)), low)


@pytest.mark.parametrize("for_helium", [True, False])
def test_linear_is_given_the_sums_or_the_bias_as_the_file_has_them(for_helium):
    random, source = np.random.default_rng(0), image(2, 6, 1, 1)
    weights, bias = random.integers(-127, 128, (5, 6), "i1"), random.integers(-9000, 9000, 5, "i4")
    sums = (7 * weights.sum(axis=1) + bias).astype("i4")[None]
    operands = (Planned((2, 6), view_of=source), weights, *((None, sums) if for_helium else (bias, None)))
    call = ("cortex_m::quantized_linear", *operands, 7, 0, -4, [1 << 30], [-7], 127, -100, Planned((2, 5)))
    (x,), y, layers = run([source], call)
    assert_near(y, ((x.reshape(2, 6) + 7) @ weights.T + bias) / 256 - 4, -100)
    arguments = last_case(layers).prepare(any_api()).arguments
    assert arguments["ctx"]["buf"].data.tolist() == (sums[0].tolist() if for_helium else [])
    assert (arguments["bias_data"] is None) == for_helium
    # The bounds of its sums, and its slices, need the bias whichever way it is stored.
    use = layers[-1].calls[-1].choices[0][1]
    assert (use.plain or use).tensors["bias"].tolist() == bias.tolist()


def test_an_operand_with_one_value_for_each_channel_is_added_and_multiplied_pixel_by_pixel():
    small, large, out = image(1, 5, 1, 1), image(1, 5, 3, 4), image(1, 5, 3, 4)
    add = ("cortex_m::quantized_add", small, 3, -(1 << 30), -1, large, -2, *HALF, 1, 1 << 30, -19, -128, 127, out)
    (a, b), y, layers = run([small, large], add)
    assert_near(y, (b + 2) / 2 - (a - 3) / 4 + 1)
    call = last_case(layers).prepare(any_api())
    assert (call.steps, call.arguments["block_size"]) == (12, 5)
    for first in (small, image(1, 5, 3, 4)):
        (a, b), y, _ = run([first, large], ("cortex_m::quantized_mul", first, 3, large, -2, 1, 1 << 30, -6, out))
        assert_near(y, (a - 3) * (b + 2) / 128 + 1)


def test_the_other_operators():
    a, b, picture = Planned((2, 3, 4)), Planned((2, 3, 4)), image(1, 2, 3, 4)
    table = np.arange(127, -129, -1, dtype="i1")
    for inputs, call, function in (
        ([a, b], ("minimum", a, b, Planned(a.shape)), np.minimum),
        ([a, b], ("maximum", a, b, Planned(a.shape)), np.maximum),
        ([a], ("transpose", a, [2, 0, 1], Planned((4, 2, 3))), lambda x: x.transpose(2, 0, 1)),
        (
            [picture],
            ("pad", picture, [0, 1, 0, 0], [0, 0, 2, 0], 9, image(1, 2, 4, 6)),
            lambda x: np.pad(x, ((0, 0), (0, 0), (1, 0), (0, 2)), constant_values=9),
        ),
        (
            [a, b],
            ("quantized_batch_matmul", a, 2, b, -3, 1, 1 << 30, -7, scratch(12), Planned((2, 3, 3))),
            lambda x, y: (x + 2) @ (y - 3).mT / 256 + 1,
        ),
        (
            [a],
            ("softmax", a, -1, 0, -128, 1 << 30, 21, -1000, Planned(a.shape)),
            lambda x: 256 * np.exp(x / 64) / np.exp(x / 64).sum(axis=2, keepdims=True) - 128,
        ),
        ([a], ("quantized_activation", a, table, Planned(a.shape)), lambda x: -1 - x),
        ([a, b], ("quantized_div", a, 1, b, 200, 3, 20.0, Planned(a.shape)), lambda x, y: 20 * (x - 1) / (y - 200) + 3),
    ):
        values, y, _ = run(inputs, (f"cortex_m::{call[0]}", *call[1:]))
        assert_near(y, function(*values))


def test_every_operator_of_the_back_end_is_known():
    assert sum(name.startswith("cortex_m::") for name in (*EXECUTORCH.rules, *EXECUTORCH.own_code)) == 23


def test_floats_are_converted_and_a_buffer_is_kept_between_invocations():
    x, y = Planned((1, 4), "float32"), Planned((1, 8), "float32")
    now, before, both = Planned((1, 4)), Planned((1, 4)), Planned((1, 8))
    calls = (
        ("cortex_m::quantize_per_tensor", x, 0.25, 3, -128, 127, 1, now),
        ("aten::cat", [before, now], 1, both),
        ("aten::copy_", before, now, False, before),
        ("cortex_m::dequantize_per_tensor", both, 0.25, 3, -128, 127, 1, y),
    )
    (first,), (second,), outputs = run([x], *calls)[0], *run([x], *calls, steps=2)[:2]
    assert outputs.tolist() == np.hstack([first, second]).tolist()


def test_a_conversion_whose_scale_is_no_number_is_read():
    source, out = Planned((1, 4), "float32"), Planned((1, 4), "int8")
    content = build_pte([source], ("cortex_m::quantize_per_tensor", source, source, 0, -128, 127, 1, out))
    (layer,) = parse_model(content, Path("m.pte")).layers
    assert layer.outputs[0].scales.size == 0
