import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernproof.ops.shared.quant import requantise, requantise_wide
from kernproof.spec.any_api import any_api
from support import KERNELS

HALF = Fraction(1, 2)
multipliers = st.integers(1 - (1 << 31), (1 << 31) - 1)


@st.composite
def scalings(draw):
    """Any multiplier and shift, and a value that fits 32 bits once shifted."""
    shift = draw(st.integers(-31, 30))
    most = (1 << 31) - 1 >> max(shift, 0)
    return draw(st.integers(-most, most)), draw(multipliers), shift


@given(scalings())
def test_double_rounding_equals_exact_fractions(scaling):
    value, multiplier, shift = scaling
    high = math.floor(Fraction(value * multiplier * 2 ** max(shift, 0), 1 << 31) + HALF)
    magnitude = math.floor(Fraction(abs(high), 2 ** max(-shift, 0)) + HALF)
    assert requantise(np.array([value]), multiplier, shift)[0] == math.copysign(magnitude, high)


@given(scalings())
def test_single_rounding_equals_exact_fractions(scaling):
    value, multiplier, shift = scaling
    exact = value * multiplier * Fraction(2) ** (shift - 31)
    assert requantise(np.array([value]), multiplier, shift, once=True)[0] == math.floor(exact + HALF)


def test_the_two_roundings_differ_on_a_quarter_of_five():
    assert [requantise(np.array([5]), 1 << 30, -1, once=once)[0] for once in (False, True)] == [2, 1]


@given(st.integers(-(1 << 47), (1 << 47) - 1), multipliers, st.integers(-31, 7))
def test_wide_rounding_equals_exact_fractions(value, multiplier, shift):
    q15 = min(math.floor(Fraction(multiplier, 1 << 16) + HALF), (1 << 15) - 1)
    exact = value * q15 * Fraction(2) ** (shift - 15)
    assert requantise_wide(np.array([value]), multiplier, shift)[0] == math.floor(exact + HALF)


@pytest.mark.parametrize(
    "keys",
    [
        {"input": [2, 264], "activation": [-1, 0]},
        {"input": [2, 600], "activation": [-1, 0], "special_scales": "rounding-edges"},
        {"activation": [-128, 127], "special_scales": "rounding-edges", "multiplier": -2, "data_pattern": "tiny"},
    ],
)
def test_a_seeded_bias_holds_what_the_reference_added_however_small_the_scale(keys):
    for seed in range(40):
        case = KERNELS["arm_fully_connected_s8"].case(keys | {"seed": seed, "output_zero_point": 127})
        call = case.prepare(any_api()).arguments
        vectors = call["input_data"].data.astype(np.int64) + call["fc_params"]["input_offset"]
        sums = vectors @ call["filter_data"].data.T + call["bias_data"].data
        assert abs(sums).max() << max(call["quant_params"]["shift"], 0) < 1 << 31
        output = requantise(sums, call["quant_params"]["multiplier"], call["quant_params"]["shift"]) + 127
        assert np.array_equal(output.clip(*keys["activation"]), call["output_data"].expected)
