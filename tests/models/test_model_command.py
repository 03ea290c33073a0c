"""`kernproof model`, from the file to the verdict."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from kernproof.engine.settings import Settings
from kernproof.errors import KernproofError
from kernproof.inputs.cases import read_cases
from kernproof.reports.ownership import ours_in
from kernproof.tasks.model.check import ModelCheck
from kernproof.tasks.model.saved import save_cases, with_files
from support import KERNELS, edited_snapshot, kernproof, read_results
from support.model_runs import M4, M55, SNAPSHOT
from support.pte_models import Planned, build_pte, conv_call, image
from support.small_models import VALID, Layers, alike, chain, mixed_model, moved, real_models
from support.tflite_models import Layer, Tensor, build_model

IMAGE = (1, 6, 7, 4)


def test_layers_after_an_unchecked_one_are_checked_and_replay(check, tmp_path):
    np.save(tmp_path / "x.npy", np.full(IMAGE[1:], 1e6))
    status, text, stored = check(mixed_model(), "--input", "x.npy", "--no-worst-case", *M4)
    assert (status, "Incomplete: 4 of 6 layers checked; 2 more never call the library" in text) == (2, True), text
    assert {entry["layer"]: entry["reason"] for entry in stored["not_checked"]} == {
        2: "it is a custom operator, whose code is yours and may call the library",
        4: "arm_pad_s8 is absent from this library",
    }
    results = sorted(stored["results"], key=lambda result: result["layer"])
    assert [result["layer"] for result in results if not result["invocation"]] == [1, 3, 6, 7]
    assert stored["run"]["model"]["layers"][6]["kernel"] == "arm_fully_connected_s8"
    # The highest input is the one that was given, and is not run twice.
    assert [set(np.load(tmp_path / r["case"]["data"]["input"]).flat) for r in results if r["layer"] == 1] == [
        {127},
        {-128},
    ]
    assert len(read_cases(tmp_path / "build/results/layers/cases.yaml", KERNELS)) == len(results)

    (tmp_path / "again.json").write_text(json.dumps([result["case"] for result in results]))
    assert kernproof("run", "--cases", "again.json", "--out", "again", *M4, cwd=tmp_path).returncode == 0
    costs = [sorted(r["instructions"] for r in run["results"]) for run in (stored, read_results(tmp_path / "again"))]
    assert costs[0] == costs[1]


def test_a_skipped_layer_makes_every_report_incomplete_and_may_give_status_2(check, tmp_path):
    make = Layers()
    model = [make.dense(make.tensor((1, 4))), make.dense(make.tensor((1, 4100)), units=1100)]
    for flags, due in ((("--no-require-all",), 0), ((), 2)):
        status, text, stored = check(model, *M4, "--no-worst-case", *flags)
        assert (status, stored["counts"]["pass"], "Incomplete: layer 1 of" in text) == (due, 3, True), text
    folder = tmp_path / "build/results"
    assert all("Incomplete" in path.read_text() for path in folder.iterdir() if path.suffix in (".html", ".md", ".xml"))
    suite = ElementTree.parse(next(folder.glob("*.xml"))).find("testsuite[@name='layers not checked']")
    assert [test.get("name") for test in suite] == ["layer 1 FULLY_CONNECTED [cortex-m4]"]
    assert kernproof("report", folder, "--out", "merged", cwd=tmp_path).returncode == 2


def test_the_runtimes_own_layers_are_listed_and_leave_the_verdict_whole(check, tmp_path):
    make = Layers()
    model = chain(
        make.tensor(IMAGE),
        make.conv,
        lambda x: make.binary("MUL", x, make.tensor((5,))),
        lambda x: moved("RESHAPE", x, (1, 120), [1, 120]),
        lambda x: Layer("CUSTOM ethos-u", [x], [alike(x)]),
    )
    status, text, stored = check(model, *M55, "--require-all")
    assert (status, "Incomplete" in text, {result["layer"] for result in stored["results"]}) == (0, False, {0}), text
    assert "MUL runtime's own it broadcasts, so TFLM computes it in its own code" in text
    assert "compiled for the Ethos-U NPU" in text
    assert "Before you ship: - Layer 0 on cortex-m55: Keep 16 readable bytes after the weights." in text
    _, _, stored = check(model, *M55, "--kernel", "*")
    assert {result["kernel"] for result in stored["results"] if result["layer"]} == {"arm_reshape_s8"}


def test_a_known_defect_fails_the_layer_that_diverges_and_explains_it(check):
    make = Layers()
    layers = chain(make.tensor(IMAGE, "int16"), make.conv, lambda x: make.conv(x, bias=False), make.conv)
    status, text, stored = check(layers, *M4)
    assert (status, {result["layer"] for result in stored["results"] if result["outcome"] == "fail"}) == (1, {1})
    assert "The first to diverge is layer 1 (CONV_2D" in text
    assert "Known defect conv-s16-no-bias-rounding" in text


def test_a_library_that_loses_a_layers_state_fails(check, tmp_path):
    make = Layers()
    model = chain(
        make.tensor((1, 9)),
        lambda x: make.svdf(x, "int16"),
        lambda x: moved("RESHAPE", x, (1, 1, 3), [1, 1, 3]),
        make.lstm,
    )
    assert check(model, *M4, *SNAPSHOT)[0] == 0
    no_shift = ("arm_svdf_state_s16_s8.c", "(int16_t *)state_data + 1,", "(int16_t *)state_data,")
    no_recurrence = ("arm_nn_lstm_calculate_gate_s8_s16.c", "n_output,\n" + " " * 37 + "n_cell", "0, n_cell")
    broken = edited_snapshot(tmp_path / "broken", no_shift, no_recurrence)
    status, _, stored = check(model, *M4, "--cmsis-nn", broken)
    failed = {(result["layer"], result["invocation"]) for result in stored["results"] if result["outcome"] == "fail"}
    assert (status, {(0, 1), (2, 1)} <= failed, (0, 0) in failed) == (1, True, False)


def test_cases_that_are_too_many_for_one_file_go_on_in_others_which_all_open(tmp_path):
    folder, channels = tmp_path / "layers", 5000
    params = {"input": (1, 1), "out_channels": channels, "multiplier": [2**31 - 1] * channels, "shift": [-9] * channels}
    case = KERNELS["arm_fully_connected_per_channel_s8"].case(params)
    cases = [replace(case, name=f"layer 0 {n}", tensors={"input": np.int8([[n]])}) for n in range(101)]
    save_cases(with_files(cases, 0, folder), folder)
    files = [folder / "cases.yaml", *sorted(folder.glob("cases-*.yaml"))]
    assert [case.name for file in files for case in read_cases(file, KERNELS)] == [case.name for case in cases]
    assert set(ours_in(tmp_path, "layers")) == set(folder.iterdir())


def test_what_tflms_own_way_of_calling_spoils_fails(check):
    make = Layers()
    svdf, dense = make.svdf(make.tensor((1, 9)), "int8"), make.dense(make.tensor((1, 3, 8)), keep=True)
    svdf.inputs[4].scale, svdf.inputs[3].scale = svdf.inputs[4].scale / 8, svdf.inputs[3].scale / 8
    dense.inputs[1].zero_point = 9
    row = make.conv(make.tensor((1, 1, 6, 4)), taps=(1, 3), stride=(1, 1), padding=VALID, weights="int4")
    status, text, stored = check([svdf, dense, row], *M55)
    failed = {result["layer"]: result for result in stored["results"] if result["outcome"] == "fail"}
    assert (status, failed[0]["findings"][0]["defect"]) == (1, "svdf-int8-state-wraps")
    assert (failed[1]["findings"][0]["defect"], "arm_convolve_1x1_s8_fast" in text) == (
        "tflm-drops-weight-zero-point",
        True,
    )
    # The int8 getter asks for nothing, and the int4 kernel needs some.
    assert (failed[2]["scratch_bytes"], failed[2]["findings"][0]["kind"]) == (0, "status")


@pytest.mark.parametrize(
    ("planned", "status", "words"), [(112, 0, "of the 112 bytes planned"), (96, 1, "plans 96 bytes")]
)
def test_a_pte_files_planned_scratch_is_checked_against_what_the_kernel_writes(check, planned, status, words):
    source = image(1, 3, 5, 5)
    found = check(build_pte([source], conv_call(source, image(1, 4, 3, 3), (3, 3), planned=planned)), *M4)
    assert (found[0], words in found[1]) == (status, True), found[1]
    assert {item["kind"] for result in found[2]["results"] for item in result["findings"]} <= {"overwrite", "over-read"}


def test_whole_models_pass_on_m4_and_m55(check):
    make = Layers()
    for model in [path.read_bytes() for path in real_models()] or [chain(make.tensor(IMAGE), make.conv, make.dense)]:
        status, text, _ = check(model, *M4, "--target", "cortex-m55", *SNAPSHOT)
        if "lstm-before-v6-term-not-saturated" in text:
            status, text, _ = check(model, *M4, "--target", "cortex-m55", *SNAPSHOT, "--workarounds")
        assert (status, text.count("None diverges.")) == (0, 2), text


def _only(operator, dtype="int8"):
    source = Tensor(IMAGE, dtype, 0.1)
    return build_model(Layer(operator, [source], [alike(source)]))


def _delegated(name):
    return build_pte([source := Planned((4,))], (f"delegate {name}", source, Planned((4,))))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (_only("ABS"), "nothing to check (ABS: TFLM computes it in its own code"),
        (_only("CUSTOM ethos-u"), "was compiled for the Ethos-U NPU"),
        (_only("CUSTOM Mine", "float32"), "(CUSTOM Mine: it is a custom operator"),
        (_delegated("EthosUBackend"), "was compiled for the Ethos-U NPU"),
        (_delegated("XnnpackBackend"), "(delegate XnnpackBackend: it was compiled for another back end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_with_nothing_to_check_is_told_what_it_is(tmp_path, content, words):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(KernproofError, match=re.escape(words)):
        ModelCheck(Settings(targets=("cortex-m4",)), tmp_path / "m", [], None, tmp_path)
