"""The bounds admit every right way to compute a result, and little else."""

import numpy as np
import pytest

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops import built_in
from kernproof.ops.floats.shared.rounding import Format, sum_of_products
from kernproof.spec.any_api import any_api
from kernproof.spec.call import Input
from kernproof.spec.generate import sweep_case
from kernproof.spec.tolerance import Tolerance, error_in_ulps

FLOAT_KERNELS = [kernel for kernel in built_in().values() if "option" in kernel.traits]
TYPES = pytest.mark.parametrize("dtype", [np.float16, np.float32])


def prepared(name, tensors=None, **params):
    return built_in()[name].case(params, tensors=tensors).prepare(any_api())


def summed(products, dtype, lanes, fused, flushes):
    """Rows of exact products, added as a kernel with this many accumulators would."""

    def rounded(values):
        values = values * (abs(values) >= np.finfo(dtype).tiny) if flushes else values
        return values.astype(dtype).astype(float)

    sums = np.zeros((lanes, len(products)))
    for index, column in enumerate(products.T):
        sums[index % lanes] = rounded(sums[index % lanes] + (column if fused else rounded(column)))
    while len(sums) > 1:
        sums = rounded(sums[::2] + sums[1::2])
    return sums[0]


def test_all_68_are_there():
    assert len(FLOAT_KERNELS) == 68


@TYPES
@pytest.mark.parametrize("terms", [1, 2, 9, 70])
@pytest.mark.parametrize("data", ["mixed", "positive", "tiny", "whole", "large whole"])
def test_any_order_of_summation_lies_within_the_bounds(dtype, terms, data):
    random, kind = np.random.default_rng(terms), Format.of(dtype)
    left, right = random.uniform(0.5, 1, (2, 400, terms)) * (
        1 if data == "positive" else random.choice((-1, 1), (2, 400, terms))
    )
    scale = {"tiny": 1.3 * kind.least_normal**0.5, "whole": 5, "large whole": (4 / kind.unit / terms) ** 0.5}.get(
        data, 1
    )
    left, right = ((np.rint(side * scale) if "whole" in data else side * scale).astype(dtype) for side in (left, right))
    allowed = kind.stored(sum_of_products(kind, lambda a, b: (a * b).sum(axis=1), left, right))
    assert allowed.is_exact == (data == "whole")
    products = left.astype(float) * right
    for order in (products, np.sort(products), -np.sort(-products)):
        for lanes, fused, flushes in np.ndindex(3, 2, 2):
            result = summed(order, dtype, (1, 4, 8)[lanes], fused, flushes)
            assert ((allowed.low <= result) & (result <= allowed.high)).all()


@pytest.mark.parametrize("name", ["arm_fully_connected_f16", "arm_fully_connected_f32"])
@pytest.mark.parametrize(("values", "least_share"), [("whole", 1), ("real", 0.5)])
@pytest.mark.parametrize("depth", [8, 300, 5000])
def test_one_lost_term_shows_however_long_the_sum(name, values, least_share, depth):
    call = prepared(name, input=(1, depth), out_channels=8, values=values, activation="none")
    output, vector, weights = (call.arguments[f"{key}_data"] for key in ("output", "input", "filter"))
    terms = vector.data.astype(float) * weights.data
    low, high = (end.T for end in output.bounds)
    wrong = (output.expected.T - terms).astype(low.dtype)
    assert ((wrong < low) | (wrong > high))[terms != 0].mean() >= least_share


@pytest.mark.parametrize("size", [1, 2, 8, 256, 1001])
@pytest.mark.parametrize("spread", [0, 1, 30])
def test_a_float32_softmax_need_not_subtract_the_greatest_value(size, spread):
    random = np.random.default_rng(size)
    rows = np.float32(random.uniform(-50, 60, (60, 1)) + random.uniform(-0.5, 0.5, (60, size)) * spread)
    low, high = prepared("arm_softmax_f32", {"input": rows}, input=rows.shape).arguments["output_data"].bounds
    for powers in (np.exp(rows), np.exp(rows - rows.max(axis=1, keepdims=True))):
        for lanes in (1, 4):
            sums = np.float32(summed(powers.astype(float), np.float32, lanes, False, False))[:, None]
            for result in (powers / sums, powers * (1 / sums)):
                assert ((low <= result) & (result <= high)).all()


@pytest.mark.parametrize(
    ("dtype", "value", "is_exact"),
    [(np.float32, 0, True), (np.float32, 120, True), (np.float32, 60, False), (np.float16, 2, True)],
)
def test_a_softmax_of_equal_values_shows_a_lost_term(dtype, value, is_exact):
    name, row = f"arm_softmax_f{np.finfo(dtype).bits}", np.full((1, 1024), value, dtype)
    low, high = prepared(name, {"input": row}, input=row.shape).arguments["output_data"].bounds
    assert (np.array_equal(low, high), high.max() < dtype(1 / 1023)) == (is_exact, True)


def is_exact_but_for_subnormals(output):
    is_normal = abs(output.expected) > np.finfo(output.expected.dtype).tiny
    return not output.bounds or np.array_equal(*(end[is_normal] for end in output.bounds))


def test_most_cases_are_exact_and_none_holds_a_special_value():
    shares = {}
    for kernel in FLOAT_KERNELS:
        calls = [sweep_case(kernel, 0, index).prepare(any_api()) for index in range(30)]
        inputs = [buffer.data for call in calls for buffer in call.buffers() if isinstance(buffer, Input)]
        sizes = abs(np.concatenate([tensor[tensor != 0] for tensor in inputs]))
        assert np.finfo(sizes.dtype).tiny <= sizes.min() <= sizes.max() < np.inf
        exact = [all(map(is_exact_but_for_subnormals, call.outputs())) for call in calls]
        shares.setdefault((kernel.operator.name, kernel.traits.get("pool")), []).extend(exact)
    shares = {
        getattr(pool, "__name__", name.removeprefix("float_")): np.mean(exact) for (name, pool), exact in shares.items()
    }
    assert {name for name, share in shares.items() if share < 0.5} == {"softmax", "lstm"}
    always = {"add_or_multiply", "concatenation", "max_pool", "minimum_or_maximum", "pad", "reshape", "transpose"}
    assert {name for name, share in shares.items() if share == 1} == always


@pytest.mark.parametrize(
    ("name", "function", "most"),
    [("f32", "sigmoid", 1.3e-6), ("f32", "tanh", 7.3e-4), ("f16", "sigmoid", 4e-3), ("f16", "tanh", 0.03)],
)
def test_the_widest_bounds_are_those_of_the_manual(name, function, most):
    call = prepared(f"arm_nn_activation_{name}", input=5000, function=function, values="real")
    low, high = call.arguments["output_data"].bounds
    assert most / 2 < (high.astype(float) - low).max() <= most


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e-40])
def test_a_given_special_value_is_refused(value):
    with pytest.raises(DomainError, match="promises nothing"):
        prepared("arm_nn_activation_f32", {"input": np.float32([1, value])}, input=2)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("arm_pad_f16", {"value": 1e6}),
        ("arm_nn_activation_f16", {"slope": 1e-6}),
        ("arm_max_pool_f32", {"activation": [0, 1e-40]}),
    ],
)
def test_a_number_that_the_type_cannot_hold_is_refused(name, params):
    with pytest.raises(DomainError, match="is no normal float"):
        prepared(name, **params)


@pytest.mark.parametrize("keys", [{"spread": 200_000}, {"spread": 130_900, "seed": 3, "data_pattern": "greatest"}])
def test_a_seeded_value_that_would_be_infinite_is_refused(keys):
    with pytest.raises(DomainError, match="overflow float16"):
        prepared("arm_softmax_f16", **keys)


def test_a_given_sum_that_may_overflow_is_refused():
    with pytest.raises(DomainError, match="overflow float16"):
        prepared("arm_elementwise_mul_f16", {"input": np.float16([300]), "input_2": np.float16([300])}, input=1)


def test_a_given_case_whose_bounds_prove_nothing_is_not_passed():
    vector, weights = np.random.default_rng(0).normal(size=(2, 1, 4000)).astype(np.float16)
    with pytest.raises(UnsupportedError, match="prove nothing"):
        prepared("arm_fully_connected_f16", {"input": vector, "filter": weights}, input=(1, 4000), out_channels=1)


def test_a_stated_tolerance_is_widened_and_stored():
    allowed = Tolerance.exact(np.array([-100, 4])).widened(1, 0.1).through(np.rint)
    assert [end.tolist() for end in allowed.bounds] == [[-111, 3], [-89, 5]]


@TYPES
def test_errors_are_counted_in_the_last_place(dtype):
    expected = np.array([1, -100, 3], dtype)
    actual = (expected.view(f"u{expected.itemsize}") + np.uint8([2, 7, 0])).view(dtype)
    assert error_in_ulps(expected, actual) == 7
    assert error_in_ulps(expected, actual, magnitude=256) == 7 / 4
    actual[1] = np.nan
    assert error_in_ulps(expected, actual) == 2
    assert error_in_ulps(np.array([np.finfo(dtype).tiny / 2], dtype), np.zeros(1, dtype)) == 0


@pytest.mark.parametrize("suffix", ["f16", "f32"])
def test_values_that_are_far_apart_meet_at_each_distance_and_on_powers_of_two(suffix):
    call = prepared(f"arm_elementwise_add_{suffix}", input=[4000], values="far-apart").arguments
    first, second = call["input_data"].data, call["input_2_vect"].data
    (digits, exponents), (_, others) = np.frexp(first), np.frexp(second)
    distances = (exponents - others)[(abs(digits) == 0.5) & (second != 0)]
    assert set(range(np.finfo(first.dtype).nmant + 4)) <= set(distances.tolist())


@pytest.mark.parametrize("name", ["add_f16", "add_f32", "mul_f16", "mul_f32"])
def test_values_of_any_size_give_results_at_both_ends_of_the_type_and_none_beyond(name):
    call = prepared(f"arm_elementwise_{name}", input=[40_000], values="any-size", activation="none").arguments
    sizes = abs(call["output_data"].expected)
    kind = np.finfo(sizes.dtype)
    assert kind.max / 16 < sizes.max() <= kind.max
    assert sizes[sizes > 0].min() < kind.tiny * 16


def test_a_call_without_a_context_may_have_any_habit():
    call = prepared("arm_convolve_1_x_n_f32", input=[1, 1, 8, 2], filter=[1, 3], refused="no ctx", context="spare")
    assert call.arguments["ctx"].fields is None
