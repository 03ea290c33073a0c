"""A known defect excuses what it describes, on a library that has it, and nothing else."""

import numpy as np
import pytest

from kernproof.engine.executor import Executor
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings
from kernproof.spec.any_api import any_api
from kernproof.spec.generate import edge_cases
from support import KERNELS, check, check_cases, edited_snapshot, kinds

TARGET_OF_PATH = {"c": "cortex-m3", "dsp": "cortex-m4", "mve": "cortex-m55"}
UNOPTIMISED_ONLY = "mat-mult-s4-unused-read"
NEEDS_OVER_4_MB = "lstm-16-bit-size"
OVER_READS = {"kernel": "arm_convolve_wrapper_s8", "input": [1, 3, 3, 5], "filter": 1}
REFUSED = {"kernel": "arm_convolve_wrapper_s8", "input": [1, 1, 4, 4], "filter": [1, 2], "stride": [1, 3]}


@pytest.mark.parametrize("path", TARGET_OF_PATH)
def test_every_entry_for_the_snapshot_still_reproduces(path):
    executor = Executor(make_plan(Settings(targets=(TARGET_OF_PATH[path],))))
    (setup,) = executor.plan.setups
    entries = [defect for defect in executor.plan.defects if "snapshot" in defect.releases and path in defect.paths]
    entries = [defect for defect in entries if not defect.needs.defines]
    assert entries
    results = executor.check([defect.case for defect in entries], setup)
    too_large = [defect.id for defect, result in zip(entries, results, strict=True) if result.outcome == "skipped"]
    assert too_large == ([] if path == "mve" else [NEEDS_OVER_4_MB])
    missing = [defect.id for defect in entries if defect.id not in executor.known_defects.try_out(setup, ()).live]
    assert missing == ([] if path == "c" else [UNOPTIMISED_ONLY]) + too_large


@pytest.mark.parametrize(("target", "compiler"), [("cortex-m4", "arm-none-eabi-gcc"), ("cortex-m55", "clang-19")])
def test_all_that_the_sanitizer_finds_in_the_snapshot_is_explained(target, compiler):
    names = ("softmax_s8", "softmax_s16", "elementwise_add_s8", "fully_connected_s4", "depthwise_conv_3x3_s8")
    cases = [case for name in names for case in edge_cases(KERNELS[f"arm_{name}"])]
    results = check_cases(cases, target, compilers=(compiler,), sanitize=True)
    assert {result["outcome"] for result in results} == {"pass", "known"}
    met = {item["defect"] for result in results for item in result["findings"] if item["kind"] == "undefined"}
    assert met >= {"softmax-shifts-signed", "softmax-s16-sum-rounds-up", "rounding-mask-overflows"}


def test_the_suite_meets_the_overflow_of_single_rounding():
    kernel = KERNELS["arm_fully_connected_s8"]
    cases = [case for case in edge_cases(kernel) if case["whole_range"]]
    results = check_cases(cases, "cortex-m4", defines=("CMSIS_NN_USE_SINGLE_ROUNDING",))
    assert {result["outcome"] for result in results} == {"pass", "known"}
    assert "requantise-once-top-bit" in {item["defect"] for result in results for item in result["findings"]}


@pytest.mark.parametrize("path", TARGET_OF_PATH)
def test_an_average_pool_is_excused_just_where_its_sum_overflows(path):
    rows = [np.full(65535, -32768), np.full(65536, -32768), np.full(65537, 32767), np.repeat([32767, -32000], 70000)]
    cases = [
        KERNELS["arm_avgpool_s16"].case(
            {"input": (1, 1, row.size, 1), "filter": (1, row.size), "activation": (-32768, 32767)},
            tensors={"input": row.astype(np.int16).reshape(1, 1, -1, 1)},
        )
        for row in rows
    ]
    facts = [case.prepare(any_api()).facts for case in cases]
    assert [item["rounded_sum_overflows"] for item in facts] == [False, True, False, False]
    assert [item["partial_sum_overflows"] for item in facts] == [False, False, False, True]
    outcomes = [result["outcome"] for result in check_cases(cases, TARGET_OF_PATH[path])]
    assert outcomes == ["pass", "known", "pass", "known" if path == "dsp" else "pass"]


def test_a_row_sum_is_excused_from_the_first_product_that_32_bits_cannot_hold():
    keys = {"lhs_offset": 128, "rhs_offset": 0, "data_pattern": "least"}
    cases = [KERNELS["arm_vector_sum_s8_s64"].case({"input": (1, size), **keys}) for size in (131_072, 131_073)]
    assert [case.prepare(any_api()).facts["product_overflows"] for case in cases] == [False, True]


@pytest.mark.parametrize("kernel", [f"arm_depthwise_conv_wrapper_{kind}" for kind in ("s4", "s8", "s16")])
def test_a_known_overrun_is_excused_where_it_goes_too_far_for_the_case_to_end(kernel):
    cases = [
        KERNELS[kernel].case({"input": (1, 2, 3, channels), "filter": (2, 3), "padding": (pad, 0, 0, 0)})
        for channels, pad in ((2, 10_000), (60, 3000))
    ]
    results = check_cases(cases, "cortex-m4")
    assert [result["outcome"] for result in results] == ["known", "known"]
    assert set().union(*map(kinds, results)) == {"overwrite", "timeout", "fault"}


@pytest.mark.parametrize(("units", "overflows"), [(511, False), (512, True)])
def test_the_recurrent_products_of_an_lstm_count_among_those_that_overflow(units, overflows):
    keys = {"input": (1, 2, 3), "units": units, "initial_state": True, "data_pattern": "least"}
    facts = KERNELS["arm_lstm_unidirectional_s16"].case(keys).prepare(any_api()).facts
    assert facts["first_products_overflow"] == facts["first_sums_overflow"] == overflows


def test_scratch_from_another_getter_is_not_given_an_address():
    keys = {"input": (1, 1, 1, 4), "filter": (1, 2), "padding": "same", "int8_getter": True, "context": "spare"}
    (result,) = check_cases([KERNELS["arm_convolve_wrapper_s4"].case(keys)], "cortex-m55")
    assert [item.get("defect") for item in result["findings"]] == ["conv-s4-row-no-scratch"]


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_unoptimised_code_has_stack_enough_to_show_its_own_defect(target):
    (result,) = check(
        [{"kernel": "arm_convolve_1x1_s4", "input": [1, 1, 1, 1], "out_channels": 1}], target, opts=("O0",)
    )
    assert [item.get("defect") for item in result["findings"]] == [UNOPTIMISED_ONLY]
    assert result["stack_bytes"] > 8192


@pytest.mark.parametrize(
    ("options", "outcomes"),
    [({}, ["known", "known"]), ({"strict": True}, ["fail", "fail"]), ({"own": True}, ["known", "fail"])],
)
def test_what_is_excused(options, outcomes):
    results = check([OVER_READS, REFUSED], "cortex-m55", **options)
    assert [result["outcome"] for result in results] == outcomes
    assert all("defect" in item for result in results for item in result["findings"])


def test_a_read_far_past_one_buffer_is_not_blamed_on_the_next():
    case = {"input": [1, 5, 7, 17], "filter": 1, "stride": [1, 2], "padding": [0, 0, 4, 0], "out_channels": 1}
    (result,) = check([{"kernel": "arm_convolve_wrapper_s8", **case}])
    assert [item["buffer"] for item in result["findings"] if item["kind"] == "over-read"] == ["input"]


def test_a_known_over_read_still_has_its_values_checked(tmp_path):
    edit = ("arm_nn_mat_mult_nt_t_s8.c", "sum_tmp *= lhs_offset;", "sum_tmp *= -lhs_offset;")
    (result,) = check(
        [OVER_READS | {"input_zero_point": 99}], "cortex-m55", cmsis_nn=str(edited_snapshot(tmp_path, edit))
    )
    assert (result["outcome"], kinds(result)) == ("fail", ["mismatch", "over-read"])


def test_an_entry_excuses_nothing_where_its_minimal_case_passes_on_the_baseline_too(tmp_path):
    edit = ("arm_convolve_1_x_n_s8.c", "if (pad_x * 2 + asym_pad != total_pad)", "if (output_ch == 3)")
    library = str(edited_snapshot(tmp_path, edit))
    (result,) = check([REFUSED | {"out_channels": 3}], "cortex-m55", cmsis_nn=library, baseline=library)
    assert (result["outcome"], kinds(result)) == ("fail", ["status"])
    assert "defect" not in result["findings"][0]
