"""The estimates against published measurements of keyword spotting. docs/timing-method.md has their sources.

The library and the compiler are not those that were measured, so what is compared is cycles for each instruction.
"""

import functools

import pytest

from support import check

_LAYER = {"input": [1, 25, 5, 64], "out_channels": 64, "padding": "same", "stride": [1, 1], "dilation": [1, 1]}
_CONVOLUTION = _LAYER | {"kernel": "arm_convolve_wrapper_s8", "groups": 1, "bias": True}
# Each kind of layer, how many the network has, and the error that is allowed.
LAYERS = {
    "first": (_CONVOLUTION | {"input": [1, 49, 10, 1], "filter": [10, 4], "stride": [2, 2]}, 1, 0.12),
    "depthwise": (_LAYER | {"kernel": "arm_depthwise_conv_wrapper_s8", "filter": [3, 3], "bias": True}, 4, 0.12),
    "1x1": (_CONVOLUTION | {"filter": [1, 1]}, 4, 0.12),
    "pool": ({"kernel": "arm_avgpool_s8", "input": [1, 25, 5, 64], "filter": [25, 5], "padding": "valid"}, 1, 0.20),
}
APOLLO4_LITE = {
    "first": 1_330_087 / 1_060_539,
    "depthwise": 614_770 / 535_614,
    "1x1": 1_202_939 / 1_039_256,
    "pool": 75_263 / 51_016,
    "whole": 8_675_372 / 7_411_035,
}
APOLLO510 = {
    "first": 347_648 / 276_476,
    "depthwise": 217_892 / 165_050,
    "1x1": 219_939 / 180_773,
    "pool": 14_889 / 9_075,
    "whole": 2_118_339 / 1_671_945,
}


@functools.cache
def layers_on(target):
    return dict(zip(LAYERS, check([case for case, _, _ in LAYERS.values()], target, mhz=100), strict=True))


def whole(target, key):
    results = layers_on(target)
    cycles, instructions = (sum(LAYERS[name][1] * results[name][of] for name in LAYERS) for of in (key, "instructions"))
    return cycles / instructions


@pytest.mark.parametrize(("target", "measured"), [("cortex-m4", APOLLO4_LITE), ("cortex-m55", APOLLO510)])
def test_each_layer_and_the_whole_with_no_wait_states(target, measured):
    for name, result in layers_on(target).items():
        estimated = result["estimated_cycles"] / result["instructions"]
        assert estimated == pytest.approx(measured[name], rel=LAYERS[name][2]), name
    assert whole(target, "estimated_cycles") == pytest.approx(measured["whole"], rel=0.08)


@pytest.mark.parametrize(
    ("target", "measured"),
    [("cortex-m4", 1.51), ("cortex-m4", 10_175_889 / 7_411_035), ("cortex-m33", 1.23), ("cortex-m33", 1.28)],
    ids=["STM32L4R5", "Apollo3 Plus", "nRF5340", "RA6M4"],
)
def test_chips_that_run_from_flash_lie_in_a_narrow_range(target, measured):
    lower, upper = whole(target, "estimated_cycles"), whole(target, "estimated_cycles_in_flash")
    assert lower < measured < upper <= 1.45 * lower
