"""What special values, special scales, routes and other callers do to a case."""

import numpy as np
import pytest

from kernproof.errors import DomainError
from kernproof.ops.shared.networks import NETWORKS
from kernproof.spec.any_api import any_api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Data
from kernproof.spec.draws import Draw
from kernproof.spec.generate import combined_cases, draw_case, free_parameters
from kernproof.spec.operator import Kernel, Operator
from kernproof.spec.parameters import Habit, Integer
from kernproof.spec.special import SPECIAL_VALUES
from kernproof.spec.structures import STRUCTURES
from support import KERNELS, built_in_kernels


def call_of(kernel, **params):
    return KERNELS[kernel].case(params).prepare(any_api())


def tensors_of(call):
    held = {Input: "data", Output: "expected"}
    return {item.name: getattr(item, held[type(item)]).tolist() for item in call.buffers() if type(item) in held}


def longest_run(marks):
    return max(map(len, "".join("x" if mark else " " for mark in marks).split()), default=0)


@pytest.mark.parametrize("special", SPECIAL_VALUES)
@pytest.mark.parametrize("shape", [(), (1,), (2, 1), (3, 5), (2, 3, 70)])
@pytest.mark.parametrize("name", ["input", "filter"])
def test_special_values_keep_to_their_bounds(special, shape, name):
    tensor = Data(1, special=special).tensor(name, shape, np.int16, (4, 90), zero=-7)
    assert (tensor.shape, tensor.dtype) == (shape, np.int16)
    assert 4 <= tensor.min() <= tensor.max() <= 90


def test_pruned_weights_have_long_runs_and_whole_rows_and_columns_of_zeros():
    zeros = Data(0, special="pruned").tensor("filter", (7, 150), np.int8) == 0
    assert max(longest_run(row) for row in zeros if not row.all()) >= 32
    assert zeros.all(axis=0).any()
    assert zeros.all(axis=1).any()
    assert zeros.mean() < 0.8


def test_runs_in_the_input_are_of_its_zero_point_or_of_a_stored_zero():
    for special, value in (("zero-runs", 9), ("stored-zeros", 0)):
        assert longest_run(Data(0, special=special).tensor("input", (300,), np.int8, zero=9) == value) >= 16


@pytest.mark.parametrize(("special", "like"), [("near-repeats", lambda rows: rows[0]), ("near-zeros", lambda rows: 0)])
def test_a_row_is_nearly_the_one_before_or_nearly_zero(special, like):
    rows = Data(0, special=special).tensor("input", (3, 19), np.int8)
    assert np.flatnonzero(rows[1] != like(rows)).tolist() == [18]


def test_seeded_tensors_keep_to_the_given_ends_and_to_what_is_legal():
    keys = {"input": (4, 64), "out_channels": 8, "seeded_input": (0, 3), "seeded_others": (-500, -126)}
    tensors = tensors_of(call_of("arm_fully_connected_s8", **keys, data_pattern="ends"))
    assert (set(np.ravel(tensors["input"])), set(np.ravel(tensors["filter"]))) == ({0, 1, 2, 3}, {-127, -126})


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("shape", [(), (1,), (2, 1), (5, 3), (2, 3, 300)])
def test_structures_keep_to_their_bounds(structure, shape):
    tensor = Data(1, structures=(structure, None)).tensor("input", shape, np.int16, (4, 90), zero=-7)
    assert (tensor.shape, tensor.dtype) == (shape, np.int16)
    assert 4 <= tensor.min() <= tensor.max() <= 90


@pytest.mark.parametrize(
    ("structure", "holds"),
    [
        ("diagonal", lambda matrix: (matrix > 0) == np.eye(9, dtype=bool)),
        ("lower-triangle", lambda matrix: (matrix > 0) == np.tri(9, dtype=bool)),
        ("upper-triangle", lambda matrix: (matrix > 0) == np.tri(9, dtype=bool).T),
        ("one-in-each-row", lambda matrix: np.count_nonzero(matrix, axis=1) == 1),
        ("one-in-each-column", lambda matrix: np.count_nonzero(matrix, axis=0) == 1),
        ("one-in-all", lambda matrix: np.count_nonzero(matrix) == 1),
        ("equal-rows", lambda matrix: matrix == matrix[0]),
        ("equal-columns", lambda matrix: matrix == matrix[:, :1]),
        ("mirrored-rows", lambda matrix: matrix == matrix[::-1]),
        ("mirrored-columns", lambda matrix: matrix == matrix[:, ::-1]),
        ("shifted-rows", lambda matrix: np.ptp(np.diff(matrix, axis=0) % 30_001, axis=1) == 0),
        ("flat-ends", lambda matrix: (matrix == matrix[:, :1]) == [1, 1, 1, 0, 0, 0, 1, 1, 1]),
        ("every-other", lambda matrix: np.diff(matrix > 0)),
        ("rising-rows", lambda matrix: np.diff(matrix) >= 0),
        ("falling-rows", lambda matrix: np.diff(matrix) <= 0),
    ],
)
def test_a_structure_has_its_form(structure, holds):
    def weights(structures):
        return Data(0, structures=structures).tensor("filter", (9, 1, 1, 9), np.int16, (0, 30_000)).reshape(9, 9)

    assert np.all(holds(weights((None, structure))))
    assert not np.all(holds(weights((structure, None))))


@pytest.mark.parametrize("shape", [(), (1,), (2, 1), (5, 3), (2, 3, 300)])
def test_patches_keep_to_what_is_legal(shape):
    for seed in range(20):
        tensor = Data(seed, patches=12, ranges=((4, 5), None)).tensor("input", shape, np.int16, (4, 90), zero=-7)
        assert (tensor.shape, tensor.dtype) == (shape, np.int16)
        assert 4 <= tensor.min() <= tensor.max() <= 90


def test_a_patch_is_one_run_and_may_lie_just_outside_the_seeded_range():
    tensors = [Data(seed, patches=1, ranges=((3, 3), None)).tensor("input", (4, 30), np.int8) for seed in range(200)]
    changed = [np.flatnonzero(tensor != 3) for tensor in tensors]
    assert all(longest_run(tensor.ravel() != 3) == places.size for tensor, places in zip(tensors, changed, strict=True))
    assert {(), (0,), (29,), (119,), tuple(range(30))} <= set(map(tuple, changed))
    assert {-128, 0, 2, 4, 127} <= set(np.ravel(tensors))


def test_a_multiplier_of_few_bits_has_any_number_of_them_up_to_ten():
    calls = (call_of("arm_elementwise_mul_s8", special_scales="few-bits", seed=seed) for seed in range(50))
    bits = {f"{call.arguments['out_mult']:031b}".rstrip("0") for call in calls}
    assert {text[0] for text in bits} == {"1"}
    assert set(map(len, bits)) == set(range(2, 11))


def test_a_second_input_can_equal_the_first():
    tensors = tensors_of(call_of("arm_elementwise_mul_s8", input=[40], others_structure="like-input"))
    assert tensors["input"] == tensors["input_2"]
    assert len(set(tensors["input"])) > 20


def test_a_softmax_keeps_to_the_given_ends():
    assert set(np.ravel(tensors_of(call_of("arm_softmax_s16", input=[2, 50], seeded_input=(7, 8)))["input"])) == {7, 8}


@pytest.mark.parametrize("kernel", ["arm_fully_connected_s8", "arm_fully_connected_s16"])
def test_each_channel_has_a_sum_on_an_edge_of_rounding(kernel):
    keys = {"input": (3, 20), "out_channels": 12, "multiplier": 3 << 29, "shift": -16, "input_zero_point": 0}
    for special, channels in (("rounding-edges", 12), (None, 0)):
        tensors = {
            name: np.array(values)
            for name, values in tensors_of(call_of(kernel, **keys, special_scales=special)).items()
        }
        sums = tensors["input"].reshape(3, 20) @ tensors["filter"].reshape(12, 20).T + tensors["bias"]
        step = 0.75 * 2.0**-16
        assert (np.abs(sums * step % 1 - 0.5) <= 1.5 * step).any(axis=0).sum() == channels


def test_two_in_four_are_zero():
    zeros = Data(0, special="two-in-four").tensor("filter", (5, 16), np.int8, (1, 100)) == 1
    assert zeros.reshape(-1, 4).sum(axis=1).min() == 2


@pytest.mark.parametrize(
    ("special", "multipliers", "scales"), [("equal", 1, 1), ("nearly-equal", None, 2), ("power-of-two", 1, 3)]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_channels_share_their_scales(special, multipliers, scales, seed):
    tensors = tensors_of(call_of("arm_convolve_s8", out_channels=20, special_scales=special, seed=seed))
    assert len(set(zip(tensors["multiplier"], tensors["shift"], strict=True))) == scales
    assert multipliers in (None, len(set(tensors["multiplier"])))


@pytest.mark.parametrize(("seed", "channel"), [(0, 19), (1, 19), (4, 0), (5, 0)])
def test_only_a_channel_at_one_end_has_another_scale(seed, channel):
    tensors = tensors_of(call_of("arm_convolve_s8", out_channels=20, special_scales="odd-end", seed=seed))
    scales = list(zip(tensors["multiplier"], tensors["shift"], strict=True))
    assert [at for at, scale in enumerate(scales) if scale != scales[9]] == [channel]


def test_sums_of_either_sign_fall_on_ties():
    keys = {"special_scales": "ties", "data_pattern": "tiny", "input_zero_point": 0, "bias": False}
    call = call_of("arm_fully_connected_s8", input=(9, 40), out_channels=9, **keys)
    tensors = tensors_of(call)
    sums = np.array(tensors["input"]) @ np.array(tensors["filter"]).T
    assert call.arguments["quant_params"] == {"multiplier": 1 << 30, "shift": -1}
    assert set(np.sign(sums[sums % 4 == 2])) == {-1, 1}


def test_a_float_row_lies_far_from_zero_and_keeps_its_differences():
    near, far = (tensors_of(call_of("arm_softmax_f32", offset=offset)) for offset in (None, "far-below"))
    assert np.max(far["input"]) < -99_000
    assert far["output"] == near["output"]


def test_a_small_negative_multiplier_gets_a_bias_that_does_not_wrap():
    tensors = tensors_of(call_of("arm_fully_connected_s8", multiplier=-1, output_zero_point=100, activation=(0, 127)))
    assert np.abs(tensors["bias"]).max() < 1 << 24
    assert tensors["output"] == [[100] * 4]


def test_a_callers_habit_changes_no_tensor():
    for kernel in built_in_kernels():
        habits = dict.fromkeys(key for key, item in kernel.operator.parameters.items() if isinstance(item, Habit))
        for case in combined_cases(kernel)[:3] if habits else ():
            plain = kernel.case(case.params | habits)
            assert tensors_of(case.prepare(any_api())) == tensors_of(plain.prepare(any_api()))


def test_every_combined_case_has_a_reference_and_a_name_of_its_own():
    for kernel in (kernel for kernel in built_in_kernels() if "nhwc" not in kernel.name):
        cases = combined_cases(kernel)
        assert len({case.name for case in cases}) == len(cases)
        for case in cases if "_f16" in kernel.name else ():
            assert case.prepare(any_api()).outputs()


def test_every_real_layer_is_legal():
    general = {kernel.operator.name: kernel for kernel in built_in_kernels() if not (kernel.fixed or kernel.needs)}
    for network in NETWORKS:
        for operator, params in network.layers:
            assert general[operator].case(params)["input"] == params["input"]


def test_a_search_leaves_alone_the_keys_that_can_fail_a_right_kernel():
    assert not {"planned_scratch", "misuse"} & free_parameters(KERNELS["kp_resize"]).keys()
    assert "filter" not in free_parameters(KERNELS["arm_convolve_1x1_s8"])


def users_kernel(most):
    def prepare(case, data, api):
        if (total := data.tensor("input", (case["rows"], case["length"]), np.int8).sum()) > most:
            raise DomainError("length", "the sum overflows.")
        return Call({"total": Output("output", np.array([total]))})

    sizes = {"rows": Integer(2, ""), "length": Integer(9, "")}
    axes = {key: lambda length, key=key: {key: length} for key in sizes}
    operator = Operator("o", parameters=sizes, prepare=prepare, draw=lambda *_: {}, typical={}, axes=axes)
    return Kernel("k", operator, library="mine")


def test_a_users_operator_gets_pairs_and_long_sums_from_its_axes():
    cases = combined_cases(users_kernel(1 << 31))
    assert any(min(case["rows"], case["length"]) >= 24 for case in cases)
    assert any(case["length"] > 4096 and case["data_pattern"] == "greatest" for case in cases)


def test_a_users_operator_gets_no_long_sum_that_it_refuses():
    kernel = users_kernel(200_000)
    drawn = [draw_case(kernel, Draw(str(index), wide=True)) for index in range(1500)]
    assert all(case.prepare(any_api()).outputs() for case in (*combined_cases(kernel), *drawn))
