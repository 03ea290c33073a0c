"""Faults that need a real layer, two things at once, special values or another caller, planted in the snapshot."""

import pytest

from kernproof.spec.generate import combined_cases
from support import KERNELS, check_cases, edited_snapshot

SPOIL = "return ARM_CMSIS_NN_SUCCESS;"


def early(condition, action=SPOIL):
    """A short cut at the start of the kernel, which by default leaves its output unwritten."""
    return f"if ({condition}) {{ {action} }}"


# For each kernel: the text before which the fault goes, the fault, and a part of the name of a case that must show it.
FAULTS = {
    "arm_convolve_wrapper_s8": (
        "if ((conv_params->padding.w == 0)",
        early(
            "filter_dims->h == 3 && filter_dims->w == 3 && conv_params->stride.h == 1 && conv_params->stride.w == 1 &&"
            "input_dims->c % 8 == 0 && output_dims->c % 8 == 0 && input_dims->h >= 4 && conv_params->padding.h == 1"
        ),
        "ResNet-8",
    ),
    "arm_convolve_1x1_s8_fast": (
        "const int32_t rhs_rows",
        "const int32_t tiled = lhs_rows % 96 ? lhs_rows : lhs_rows - 96;\n#define lhs_rows tiled\n",
        "pointwise W of 384",
    ),
    "arm_avgpool_s8": (
        "scale_q31_to_q7_and_clamp(buffer, dst",
        "for (int i = 0; count == input_x * input_y && i < ch_src; i++) buffer[i] = (int16_t)buffer[i];",
        "greatest values",
    ),
    "arm_fully_connected_s4": (
        "int32_t batch_cnt",
        "int run = 0; for (int i = 0; i < filter_dims->n / 2; i++) { run = kernel[i] ? 0 : run + 1;"
        + early("run == 8 && kernel[0]")
        + "}",
        "pruned",
    ),
    "arm_elementwise_add_s8": (
        "#if defined(ARM_MATH_MVEI)",
        early("input_1_mult == input_2_mult && input_1_shift == input_2_shift && input_1_offset == input_2_offset")
        + "\n",
        "special_scales equal",
    ),
    "arm_depthwise_conv_wrapper_s8": (
        "arm_cmsis_nn_status status",
        early("input_dims->h > 32767 && filter_dims->h == 2 && input_dims->c > 1"),
        "optimised H of 32,771",
    ),
    "arm_fully_connected_s8": (
        "int32_t batch_cnt",
        "const cmsis_nn_dims flat = {input_dims->c, 1, 1, filter_dims->c};\n#define filter_dims (&flat)\n",
        "input_dims hwc",
    ),
    "arm_convolve_s16": (
        "(void)bias_dims;",
        early("conv_params->input_offset != 0"),
        "unused_fields junk",
    ),
    "arm_depthwise_conv_s8_opt": (
        "const int32_t input_ch",
        early("ctx->size < arm_depthwise_conv_s8_opt_get_buffer_size(input_dims, filter_dims)", "return -1;"),
        "context zero-size",
    ),
    "arm_max_pool_s8": (
        "(void)ctx;",
        "for (int i = 0; ctx->buf && i < input_dims->c; i++) ((int8_t *)ctx->buf)[i] = 0;",
        "context spare",
    ),
    "arm_convolve_1x1_s4_fast": ("(void)ctx;", "if (ctx->buf) *(int8_t *)ctx->buf = 0;", "context spare"),
    "arm_depthwise_conv_wrapper_s4": (
        "int32_t size = 0;",
        early("dw_conv_params->ch_mult != 1", "return 0;"),
        "unused_fields",
    ),
}
FILES = {"arm_depthwise_conv_wrapper_s4": "arm_depthwise_conv_get_buffer_sizes_s4"}


def plant(folder):
    edits = ((f"{FILES.get(kernel, kernel)}.c", place, fault + place) for kernel, (place, fault, _) in FAULTS.items())
    return str(edited_snapshot(folder, *edits))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cases = [case for name, fault in FAULTS.items() for case in combined_cases(KERNELS[name]) if fault[2] in case.name]
    assert "fail" not in {result["outcome"] for result in check_cases(cases)}
    return check_cases(cases, cmsis_nn=plant(tmp_path_factory.mktemp("planted")))


@pytest.mark.parametrize("kernel", FAULTS)
def test_each_fault_fails_a_case_that_is_there_for_its_kind(results, kernel):
    assert "fail" in {result["outcome"] for result in results if result["kernel"] == kernel}


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("arm_fully_connected_s8", ", only when the depth is spread over input_dims->h, w and c, as the header allows"),
        ("arm_depthwise_conv_s8_opt", ", only when ctx->size is 0, as TensorFlow Lite Micro passes it"),
        ("arm_fully_connected_s4", None),
    ],
)
def test_a_finding_names_the_callers_habit_if_that_is_its_cause(results, kernel, cause):
    failed = next(result for result in results if result["kernel"] == kernel and result["outcome"] == "fail")
    assert failed["case"]["context"] == "zero-size"
    message = failed["findings"][0]["message"]
    assert message.endswith(cause) if cause else "only when" not in message
