"""A kernel must be right for any caller: whatever its registers, interrupts, addresses and earlier calls."""

import functools
from dataclasses import replace
from pathlib import Path

import pytest

from kernproof.errors import DomainError
from kernproof.inputs.plugins import load_catalogue
from kernproof.spec.generate import sweep_case
from kernproof.tasks.fuzzing import failures
from kernproof.tasks.fuzzing.causes import causes_of
from support import check, check_cases, edited_snapshot, executor_for, kernproof, kinds, read_results
from support.reproducers import make, reproduce

PLUGIN = str(Path(__file__).with_name("callers_kernels.py"))
TARGETS = ("cortex-m0", "cortex-m4", "cortex-m55")
WITH_FPU = TARGETS[1:]
COSTS = ("instructions", "stack_bytes")
run = functools.partial(check, plugins=(PLUGIN,))

# habit: the cores, the kind of finding, and words of its message
BROKEN = {
    "keeps_data_below_sp": (TARGETS, "below-stack", "an interrupt in through_the_stack"),
    "keeps_data_far_below_sp": (TARGETS, "below-stack", "an interrupt in through_the_stack"),
    "enables_interrupts": (TARGETS, "register", "did not restore PRIMASK"),
    "enables_interrupts_for_a_moment": (TARGETS, "register", "enabled interrupts that its caller had masked"),
    "errs_if_masked": (TARGETS, "uninitialised", "depends on PRIMASK or BASEPRI on entry"),
    "resets_fpscr": (WITH_FPU, "register", "did not restore FPSCR"),
    "resets_the_rounding": (WITH_FPU, "register", "did not restore FPSCR"),
    "caches_by_address": (TARGETS, "second-call", "other contents in weights, at the same address"),
    "caches_by_the_first_weight": (TARGETS, "second-call", "other contents in weights, at the same address"),
    "caches_the_offset": (TARGETS, "second-call", "another value for offset"),
    "caches_in_scratch": (TARGETS, "uninitialised", "what an earlier call left in the scratch"),
    "counts_its_calls": (TARGETS, "second-call", "after the same call"),
    "divides_in_hardware": (TARGETS[:1], "fault", "an undefined instruction in add_sum (callers.c:"),
}
# habit: whether it writes static data, and whether it is right in place and just before its input
RIGHT = {
    "none": (False, True, True),
    "borrows_the_mask": (False, True, True),
    "borrows_the_rounding": (False, True, True),
    "runs_backwards": (False, True, False),
    "writes_before_it_reads": (False, False, True),
    "keeps_a_right_cache": (True, True, True),
    "stages_in_a_static": (True, True, True),
    "leaves_a_static_as_it_was": (True, True, True),
}
STALE = {"habit": "trusts_a_static_tail"}


def add_sum(habit="none", **more):
    return {"kernel": "add_sum", "habit": habit, **more}


def messages(result):
    return " | ".join(f"{item['kind']}: {item['message']}" for item in result["findings"])


@pytest.mark.parametrize("target", TARGETS)
def test_each_habit_is_named_in_a_single_case_and_spoils_no_other(target):
    habits = [habit for habit, (cores, _, _) in BROKEN.items() if target in cores]
    results = run([case for habit in habits for case in (add_sum(habit), add_sum())], target)
    for habit, broken, sound in zip(habits, results[::2], results[1::2], strict=True):
        _, kind, words = BROKEN[habit]
        named = [item for item in broken["findings"] if item["kind"] == kind and words in item["message"]]
        assert (broken["outcome"], len(named)) == ("fail", 1), (habit, messages(broken))
        assert (habit, sound["findings"]) == (habit, [])
    assert len({(result["instructions"], result["stack_bytes"]) for result in results[1::2]}) == 1


@pytest.mark.parametrize("target", TARGETS)
def test_a_right_kernel_passes_and_the_result_says_how_it_may_be_called(target):
    results = run([add_sum(habit) for habit in RIGHT], target)
    assert [messages(result) for result in results] == [""] * len(RIGHT)
    seen = [("callers.c:" in result.get("static_data", ""), *result["in_place"].values()) for result in results]
    assert dict(zip(RIGHT, seen, strict=True)) == RIGHT


@pytest.mark.parametrize("target", TARGETS)
def test_each_register_that_holds_no_argument_is_named(target):
    names = {number: f"r{number}" for number in range(2, 13)} | {13: "APSR"}
    if target == "cortex-m4":
        names |= {14: "FPSCR"} | {16 + number: f"s{number}" for number in range(32)}
    if target == "cortex-m55":
        names |= {14: "FPSCR", 15: "VPR"} | {16 + number: f"q{number // 4}" for number in range(32)}
    cases = [{"kernel": "echo_register", "place": number} for number in names]
    *results, floats = run([*cases, {"kernel": "echo_float"}], target)
    assert [
        [item.get("registers") for item in result["findings"] if item["kind"] != "mismatch"] for result in results
    ] == [[[name]] for name in names.values()]
    assert (results[0]["findings"][-1]["message"], floats["findings"]) == ("the result depends on r2 on entry", [])


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m55"])
def test_each_buffer_gets_each_alignment_in_a_single_case(target):
    places = [(name, place) for name in ("input", "output") for place in range(1, 16)] + [
        ("scratch", 4),
        ("scratch", 12),
    ]
    results = run([add_sum(f"needs_other_{name}_address", place=place) for name, place in places], target)
    for (name, place), result in zip(places, results, strict=True):
        assert kinds(result) == ["mismatch"]
        assert f"only when {name} starts {place} byte" in messages(result)
    others = [add_sum("needs_other_scratch_address", place=2), *(add_sum("needs_sp_at_16", place=at) for at in (0, 8))]
    assert [result["outcome"] for result in run(others, target)] == ["pass", "fail", "fail"]


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m55"])
def test_the_output_also_lies_below_the_input(target):
    (result,) = run([add_sum("needs_its_output_above")], target)
    assert "only with the buffers at certain addresses" in messages(result)


@pytest.mark.parametrize("target", TARGETS)
def test_single_steps_find_data_that_lies_below_sp_for_one_instruction(target):
    turns = [add_sum("dips_below_sp_in_one_turn", size=4, place=turn, single_step=True) for turn in range(5)]
    *results, sound = run([add_sum("moves_sp_too_late", single_step=True), *turns], target)
    places = [[(item["kind"], item["function"]) for item in result["findings"]] for result in results]
    assert places == [[("below-stack", "stored_too_early")]] + [[("below-stack", "stored_and_loaded")]] * 4
    (plain,) = run([turns[-1] | {"single_step": False}], target)
    assert (sound["findings"], *(sound[key] for key in COSTS)) == ([], *(plain[key] for key in COSTS))


def test_a_folded_buffer_is_null_only_where_a_getter_asks_for_what_includes_it():
    results = run([{"kernel": "has_bias", "place": size} for size in (0, 4)])
    assert [result["outcome"] for result in results] == ["pass", "pass"]


def test_what_one_case_among_many_finds_is_found_again_when_it_runs_alone():
    kernel = load_catalogue([PLUGIN])["add_sum"]
    for habit in ("keeps_data_below_sp", "enables_interrupts", "caches_in_scratch"):
        drawn = [sweep_case(replace(kernel, fixed={"habit": habit}), 1, index) for index in range(1, 200)]
        failed = [result for result in check_cases([replace(case, kernel=kernel) for case in drawn]) if kinds(result)]
        assert 3 < len(failed) < 100
        assert list(map(kinds, run([result["case"] for result in failed]))) == list(map(kinds, failed))


def test_a_failure_that_needs_an_earlier_case_names_it_and_replays_alone():
    habit = "trusts_a_static_tail"
    results = run([add_sum(habit, size=40), add_sum(), add_sum(habit, size=8), add_sum("errs_if_masked")])
    assert list(map(kinds, results)) == [[], [], ["mismatch", "second-call"], ["uninitialised"]]
    assert ["earlier_call" in result["case"] for result in results] == [False, False, True, False]
    small = results[2]
    assert (small["case"]["earlier_call"]["size"], "after the case's earlier_call" in messages(small)) == (40, True)
    again, mended = run([small["case"], small["case"] | {"earlier_call": {"habit": habit, "size": 8}}])
    assert (again["findings"], mended["findings"]) == (small["findings"], [])


def test_a_failure_keeps_its_earlier_call_when_it_is_shrunk_and_tried_on_other_builds(monkeypatch):
    kernel = load_catalogue([PLUGIN])["add_sum"]
    cases = [kernel.case(STALE | {"size": size}) for size in (40, 8)]
    monkeypatch.setattr(
        failures, "depends_on", lambda executor, setup, case, _: executor.check([case], setup)[0].outcome
    )
    with executor_for(cases) as executor:
        (setup,) = executor.plan.setups
        found = executor.check(cases, setup)[1]
        case, result = failures.examine(executor, setup, next(iter(causes_of(found))), cases[1], found)
    assert (case["size"], case["earlier_call"]["size"], result.depends_on) == (1, 40, "fail")


@pytest.mark.parametrize(
    ("earlier", "words"), [(3, "not a set of keys"), ({"size": 0}, "size: 0 is out"), ({"name": "a"}, "has no")]
)
def test_an_earlier_call_is_checked_as_any_case_is(earlier, words):
    with pytest.raises(DomainError, match=words):
        load_catalogue([PLUGIN])["add_sum"].case({"earlier_call": earlier})


def test_the_reports_say_which_kernel_is_not_re_entrant_and_which_works_in_place(tmp_path):
    case = "--case={kernel: add_sum, habit: stages_in_a_static}"
    done = kernproof("run", f"--plugin={PLUGIN}", case, "--target=cortex-m4", "--out=.", cwd=tmp_path)
    assert (done.returncode, "Not re-entrant: add_sum wrote static data in add_sum (callers.c:" in done.stdout) == (
        0,
        True,
    )
    for name in ("report.md", "index.html"):
        text = (tmp_path / name).read_text().replace("\\", "")
        assert ("Not re-entrant: add_sum" in text, "add_sum over input" in text) == (True, True)


@pytest.mark.parametrize(
    ("kernel", "params", "target", "words"),
    [
        ("add_sum", {"habit": "dips_below_sp_in_one_turn", "single_step": True}, "cortex-m4", "FAIL below-stack: an"),
        ("add_sum", STALE | {"size": 8, "earlier_call": STALE}, "cortex-m4", "another result after the earlier call"),
        ("add_sum", {"habit": "caches_the_offset"}, "cortex-m4", "after a call with another value for an argument"),
        ("add_sum", {"habit": "divides_in_hardware"}, "cortex-m0", "FAIL fault"),
        ("echo_register", {"place": 28}, "cortex-m55", "on entry: s12 s13 s14 s15\n"),
    ],
)
def test_a_reproducer_shows_it(tmp_path, kernel, params, target, words):
    passed, output = make(reproduce(tmp_path, kernel, params, target, plugins=(PLUGIN,))[0])
    assert (passed, words in output) == (False, True), output


def test_an_edit_of_the_library_may_neither_keep_state_nor_lose_what_worked_in_place(tmp_path):
    clears_first = "    loop_count = block_size;\n    memset(output, 0, block_size);\n"
    library = edited_snapshot(
        tmp_path / "library",
        ("arm_elementwise_mul_s8.c", "    loop_count = block_size;\n", clears_first),
        ("arm_max_pool_s8.c", "    while (batch_cnt)", "    *(volatile int8_t *)dst = 0;\n    while (batch_cnt)"),
        ("arm_relu6_s8.c", "    int32_t i;", "    static volatile int32_t i;"),
        ("arm_elementwise_add_s8.c", "    int32_t loop_count;", "    volatile int32_t loop_count;"),
    )
    kernels = (f"--kernel=arm_{name}_s8" for name in ("elementwise_mul", "max_pool", "relu6", "elementwise_add"))
    options = ("--target=cortex-m3", "-j1", "--no-guide", "--out=out")
    done = kernproof("run", *kernels, *options, "--cmsis-nn", library, cwd=tmp_path)
    failed = (result for result in read_results(tmp_path / "out")["results"] if result["outcome"] == "fail")
    assert {(result["kernel"], kind) for result in failed for kind in kinds(result)} == {
        ("arm_elementwise_mul_s8", "in-place"),
        ("arm_max_pool_s8", "in-place"),
        ("arm_relu6_s8", "static-data"),
    }
    assert "wrote static data in arm_relu6_s8 (" in done.stdout
    assert kernproof("reproduce", "out", cwd=tmp_path).returncode == 1
    mended = edited_snapshot(tmp_path / "mended")
    for folder in sorted((tmp_path / "out/failures").iterdir()):
        passed, output = make(folder)
        assert (passed, f"FAIL {folder.name.partition('_s8-')[2].rstrip('-2')}" in output) == (False, True)
        assert make(folder, f"CMSIS_NN={mended}") == (True, "PASSED\n")
