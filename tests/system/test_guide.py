"""The code under test chooses the cases, and changed code that never ran is no pass."""

import functools
import os
import shutil

import pytest

import support
from support import ROOT, edited_snapshot, read_results, under_pytest

kernproof = functools.partial(support.kernproof, guided=True)

RELU = ("--target", "cortex-m4", "--kernel", "arm_relu6_s8")
LOOP = "    for (i = 0; i < size; i++)\n"
# No case of the suite has such a size, and the last element is left as it was.
RARE_FAULT = "    if (size % 250 == 77 && size > 1000)\n    {\n        size--;\n    }\n"
# The search cannot solve a condition on two given values in a row.
GUARDED = (
    "    if (size > 1 && (data[0] * 256 + data[1]) * 40503 %% 65521 == 9000)\n    {\n        data[0]--;%s\n    }\n"
)


def library(folder, code, name="nn"):
    return edited_snapshot(folder / name, ("arm_relu6_s8.c", LOOP, code + LOOP))


def unchecked(folder):
    return [(entry["kind"], entry["reason"]) for entry in read_results(folder / "build/results")["not_checked"]]


def found_cases(folder):
    results = read_results(folder / "build/results")["results"]
    return [result["case"] for result in results if result["case"].get("name") == "found by the guided search"]


@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang-19"])
def test_a_fault_behind_a_rare_condition_is_found_and_replays(tmp_path, compiler):
    library(tmp_path, RARE_FAULT)
    flags = (*RELU, "--cmsis-nn", "nn", "--cc", compiler)
    assert kernproof("run", *flags, "--no-guide", cwd=tmp_path).returncode == 2
    assert [kind for kind, _ in unchecked(tmp_path)] == ["changed-line"]
    assert kernproof("run", *flags, cwd=tmp_path).returncode == 1
    again = kernproof("reproduce", "build/results", cwd=tmp_path)
    assert (again.returncode, "reproducer:" in again.stdout) == (1, True)


def test_fuzzing_diff_and_pytest_search_too(tmp_path):
    library(tmp_path, RARE_FAULT)
    assert kernproof("fuzz", *RELU, "--cmsis-nn", "nn", "--count", 400, "--no-shrink", cwd=tmp_path).returncode == 1
    assert read_results(tmp_path / "build/results")["run"]["fuzz"]["first_failure"] < 600
    assert under_pytest(tmp_path, "--kernel=arm_relu6_s8", "--cmsis-nn=nn").returncode == 1
    assert kernproof("diff", "snapshot@3b4e406b", "nn", *RELU, "--threshold", "inf", cwd=tmp_path).returncode == 1
    # The case that OLD's search finds is run on NEW too.
    fixed = kernproof("diff", "nn", "snapshot@3b4e406b", *RELU, "--threshold", "inf", cwd=tmp_path)
    assert (fixed.returncode, "Fixes:" in fixed.stdout) == (0, True), fixed.stdout


def test_a_users_own_kernel_is_searched_alike_on_any_number_of_cores(tmp_path):
    project = shutil.copytree(ROOT / "examples/own_kernel", tmp_path / "project")
    source = project / "src/pool.c"
    rare = "    if (rows == 14 && depth == 52) {\n        rows -= 2;\n    }\n    const int row_step"
    source.write_text(source.read_text().replace("    const int row_step", rare))
    assert kernproof("run", "--target", "cortex-m3", "--no-guide", cwd=project).returncode == 0
    cases = []
    for jobs in (1, 3):
        # A comment makes it another search to the cache.
        source.write_text(f"{source.read_text()}/* {os.urandom(8).hex()} */\n")
        assert kernproof("run", "--target", "cortex-m3", "-j", jobs, cwd=project).returncode == 1
        cases.append(found_cases(project))
    assert cases[0] == cases[1] != []
    search = read_results(project / "build/results")["run"]["search"]
    assert (search["lines"][0], search["missed"]) == (search["lines"][1], {})


def test_a_changed_line_that_no_case_ran_needs_a_case_or_a_mark(tmp_path):
    library(tmp_path, GUARDED % "")
    flags = (*RELU, "--cmsis-nn", "nn", "--no-guide")
    done = kernproof("run", *flags, cwd=tmp_path)
    source = (tmp_path / "nn/Source/ActivationFunctions/arm_relu6_s8.c").read_text()
    line = source[: source.index("data[0]--")].count("\n") + 1
    assert (done.returncode, f"arm_relu6_s8.c:{line}, changed, which no case ran" in done.stdout) == (2, True)
    for selection in ((), ("-k", "arm_relu6")):
        assert under_pytest(tmp_path, "--kernel=arm_relu*", "--cmsis-nn=nn", "--no-guide", *selection).returncode == 2
    assert under_pytest(tmp_path, "--kernel=arm_relu*", "--cmsis-nn=nn", "--no-guide", "-k", "q7").returncode == 0
    library(tmp_path, GUARDED % " /* LCOV_EXCL_LINE */", "marked")
    assert kernproof("run", *RELU, "--cmsis-nn", "marked", "--no-guide", cwd=tmp_path).returncode == 0

    library(tmp_path, RARE_FAULT, "rare")
    (tmp_path / "more.yaml").write_text("- {kernel: arm_relu6_s8, input: [1077], data_pattern: least}")
    done = kernproof("run", *RELU, "--cmsis-nn", "rare", "--no-guide", "--extra-cases", "more.yaml", cwd=tmp_path)
    assert (done.returncode, unchecked(tmp_path)) == (1, [])


@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang-19"])
def test_a_statement_with_little_or_no_code_of_its_own_must_run_too(tmp_path, compiler):
    rare = "size % 250 == 77 && size > 1000"
    code = f"""    int32_t skipped = 0;
    if ({rare})
        skipped = 1;
    for (i = 0; i < 1; i++)
    {{
        if ({rare})
            continue;
        if ({rare}) skipped = 2;
        skipped += {rare} ? 3 : 0;
        if (size > 3) skipped = MIN(skipped, size > 9 ? 1 : 2);
    }}
    size -= skipped;
"""
    source = (library(tmp_path, code) / "Source/ActivationFunctions/arm_relu6_s8.c").read_text()
    first = source[: source.index("skipped = 0")].count("\n") + 1
    assert kernproof("run", *RELU, "--cmsis-nn", "nn", "--no-guide", "--cc", compiler, cwd=tmp_path).returncode == 2
    assert [reason.partition(".c:")[2] for _, reason in unchecked(tmp_path)] == [
        f"{first + 2}, {first + 6}, changed, which no case ran",
        f"{first + 7}-{first + 8}, changed, with a branch that no case took",
    ]


def test_the_cases_that_needed_a_deleted_line_are_found_in_the_baseline(tmp_path):
    # With no comparison and no constant of 1,077, the edited code shows no way to its fault.
    fault = "    const uint16_t whole = size;\n    size -= (uint32_t)((whole ^ 359 * 3) - 1) >> 31;\n"
    library(tmp_path, fault + "    if (whole == 1077)\n    {\n        size = whole;\n    }\n", "old")
    library(tmp_path, fault, "new")
    assert kernproof("run", *RELU, "--cmsis-nn", "new", "--baseline", "old", cwd=tmp_path).returncode == 1


def test_lines_for_other_addresses_run_and_their_faults_are_found(tmp_path):
    start = "{\n\n    int32_t loop_count;"
    code = """{
    if (block_size %% 250 == 77 && ((uintptr_t)output & 15) == 9)
    {
        __asm__ volatile("adds %%0, #%d" : "+l"(input_1_vect) : : "cc");
    }
    if (output + block_size < input_1_vect)
    {
        __asm__ volatile("nop");
    }
    int32_t loop_count;"""
    flags = ("--target", "cortex-m3", "--kernel", "arm_elementwise_mul_s8", "--cmsis-nn")
    for lost in (0, 1):
        edited_snapshot(tmp_path / f"nn{lost}", ("arm_elementwise_mul_s8.c", start, code % lost))
        assert kernproof("run", *flags, f"nn{lost}", cwd=tmp_path).returncode == lost


def test_a_search_ends_at_a_failure_although_the_baseline_has_a_known_defect_there(tmp_path):
    line = "    const int32_t input_batches = input_dims->n;\n"
    edit = ("arm_convolve_s8.c", line, "    const int32_t input_batches = input_dims->n - (input_dims->w == 77);\n")
    edited_snapshot(tmp_path / "nn", edit)
    flags = ("--target", "cortex-m55", "--kernel", "arm_convolve_s8", "--cmsis-nn", "nn")
    assert kernproof("run", *flags, cwd=tmp_path).returncode == 1
    assert read_results(tmp_path / "build/results")["run"]["search"]["runs"] < 1000


def test_a_failure_that_the_baseline_has_too_does_not_end_the_search(tmp_path):
    common = "    size -= size < 200;\n"
    library(tmp_path, common, "old")
    library(tmp_path, RARE_FAULT + common, "new")
    assert kernproof("diff", "old", "new", *RELU, "--threshold", "inf", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(
    ("macro", "status", "entry"),
    [
        ("CMSIS_NN_USE_SINGLE_ROUNDING", 2, ("changed-line", "changed, which no build compiled")),
        ("ARM_MATH_MVEI", 0, ("other-code", "which is Helium code, as on cortex-m55")),
    ],
)
def test_a_changed_line_that_no_build_compiled_counts_unless_another_core_would(tmp_path, macro, status, entry):
    library(tmp_path, f"#ifdef {macro}\n    size--;\n#endif\n")
    for command in (("run", "--cmsis-nn", "nn"), ("diff", "snapshot@3b4e406b", "nn")):
        assert kernproof(*command, *RELU, cwd=tmp_path).returncode == status
        entries = [(kind, reason.partition(", ")[2]) for kind, reason in unchecked(tmp_path) if kind != "same-code"]
        assert entries == [entry]


def test_a_changed_helper_that_only_another_core_calls_is_only_listed(tmp_path):
    start = "void arm_relu6_s8(int8_t *data, uint16_t size)\n{\n"
    helper = "void arm_relu6_helper(int8_t *data)\n{\n    data[0] = 0;\n}\n"
    for name, call in (("helium", "#ifdef ARM_MATH_MVEI\n    arm_relu6_helper(data);\n#endif\n"), ("unused", "")):
        edited_snapshot(tmp_path / name, ("arm_relu6_s8.c", start, helper + start + call))
    assert kernproof("run", *RELU, "--cmsis-nn", "helium", cwd=tmp_path).returncode == 0
    assert any(reason.endswith("called only by Helium code, as on cortex-m55") for _, reason in unchecked(tmp_path))
    assert kernproof("run", *RELU, "--cmsis-nn", "unused", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("code", "step"),
    [
        ('__asm__(".error \\"not here\\"");', "built"),
        ('__attribute__((constructor)) static void stop(void) { __asm__ volatile("udf 0"); }', "run"),
    ],
)
def test_a_search_that_could_not_be_made_is_no_pass(tmp_path, code, step):
    project = shutil.copytree(ROOT / "examples/own_kernel", tmp_path / "project")
    source = project / "src/pool.c"
    # Only the search's copy has `break` as a macro.
    source.write_text(f"{source.read_text()}#ifdef break\n{code}\n#endif\n")
    done = kernproof("run", "--target", "cortex-m3", cwd=project)
    assert (done.returncode, {kind for kind, _ in unchecked(project)}) == (2, {"search-failed"}), done.stdout
    assert f"could not be {step}" in done.stdout
    assert kernproof("run", "--target", "cortex-m3", "--no-guide", cwd=project).returncode == 0


def test_a_changed_line_of_a_kernel_that_was_not_selected_is_only_listed(tmp_path):
    library(tmp_path, RARE_FAULT)
    done = kernproof("run", "--target", "cortex-m4", "--kernel", "arm_relu_q7", "--cmsis-nn", "nn", cwd=tmp_path)
    assert (done.returncode, [kind for kind, _ in unchecked(tmp_path)]) == (0, ["other-code"])
    assert "only kernels that were not selected" in done.stdout


def test_an_edit_that_leaves_the_machine_code_alone_needs_no_case(tmp_path):
    library(tmp_path, GUARDED % "", "old")
    library(tmp_path, GUARDED.replace("data[0]--;", "data[0] -= 1;") % "", "new")
    assert kernproof("diff", "old", "new", *RELU, cwd=tmp_path).returncode == 0
