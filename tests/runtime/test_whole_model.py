"""`kernproof model --runtime`, on a stand-in for TensorFlow Lite Micro and on broken variants of it."""

import json
import os
import shutil
from xml.etree import ElementTree

import flatbuffers
import numpy as np
import pytest

from support import edited_snapshot, kernproof
from support.small_models import Layers, alike, chain, softmax
from support.tflite_models import Layer, Tensor, schema


def in_runtime(stored):
    """By layer. None is the whole model."""
    return {result.get("layer"): result for result in stored["results"] if result.get("in_runtime")}


def failures(stored):
    results = in_runtime(stored).items()
    return {layer: [item["kind"] for item in result["findings"]] for layer, result in results if result["findings"]}


@pytest.fixture(scope="module")
def sound(bench):
    budgets = [word for text in ("instructions=1M", "arena=2k", "stack=2k", "ms=5") for word in ("--budget", text)]
    return bench.model(*bench.archive(), *budgets, "--profile", "--mhz", "100", out="sound")


def test_a_sound_runtime_passes_with_its_figures_in_every_report(bench, sound):
    status, text, stored = sound
    assert (status, "3 of 3 layers checked in the runtime" in text) == (0, True), text
    results = in_runtime(stored)
    whole, layers = results[None], [results[layer] for layer in range(3)]
    # The stand-in needs 1,000 bytes more than it admits to, and arenas come in steps of 16.
    footprint = whole["footprint"]
    assert footprint["arena_bytes"] == footprint["arena_used_bytes"] + 1008
    assert footprint["model_bytes"] == (bench.folder / "net.tflite").stat().st_size
    assert 0 < whole["instructions"] - sum(layer["instructions"] for layer in layers) < 100
    library = next(result for result in stored["results"] if result["kernel"] == "arm_fully_connected_s8")
    assert library["instructions"] < layers[0]["instructions"]
    assert layers[1]["stack_bytes"] < library["stack_bytes"] < layers[0]["stack_bytes"] <= whole["stack_bytes"]
    assert sum(item["instructions"] for item in layers[0]["profile"]) == layers[0]["instructions"]
    assert any("::dense(" in item["function"] for item in layers[0]["profile"])
    assert whole["estimated_cycles_in_flash"] > whole["estimated_cycles"] > whole["instructions"]
    assert "leaves out the runtime's own work" not in text
    for report in (text, *((bench.folder / "sound" / name).read_text() for name in ("report.md", "index.html"))):
        assert f"Arena: {footprint['arena_bytes']:,} bytes is the least that works" in report
    tests = [test.get("name") for test in ElementTree.parse(bench.folder / "sound/junit.xml").iter("testcase")]
    assert sum("in the runtime" in name for name in tests) == 4
    assert sum("the budget for" in name for name in tests) == 4


def test_a_budget_is_held_against_the_runtimes_own_figures(bench, sound):
    whole = in_runtime(sound[2])[None]
    limits = {"arena": whole["footprint"]["arena_bytes"] - 1, "instructions": whole["instructions"]}
    budgets = [word for key, most in limits.items() for word in ("--budget", f"{key}={most}")]
    status, text, stored = bench.model(*bench.archive(), *budgets, "--workarounds")
    outcomes = [result["outcome"] for result in stored["results"] if result["kernel"] == "budget"]
    assert (status, outcomes) == (1, ["fail", "pass"]), text
    assert in_runtime(stored)[None]["cost_without_workarounds"] > 0


@pytest.mark.parametrize(
    ("flaw", "expected", "words"),
    [
        ("offset", {2: ["mismatch"]}, "The runtime is at fault: the library is right"),
        ("third step", {1: ["mismatch"]}, "on step 3: 1 of 8 elements"),
        ("unwritten", {1: ["mismatch", "uninitialised"]}, "depends on what the arena held"),
        ("arena", {1: ["overwrite"]}, "wrote the arena at offset"),
        ("tight", {None: ["overwrite"]}, "and then goes wrong, as it does not in a larger one"),
        ("model", {1: ["overwrite"]}, "wrote into its input 'the model', first at offset 4"),
        ("stack", {1: ["stack"]}, "overflowed its stack"),
        ("refusal", {1: ["runtime"]}, 'refused to prepare this layer, and said: "reshape.cc:12 <axes> & -5% of 0xff"'),
        ("abort", {1: ["runtime"]}, "aborted as it tried to run this layer, with no message"),
        ("halt", {1: ["runtime"]}, 'aborted as it tried to run this layer, and said: "HALTED"'),
    ],
)
def test_each_flaw_is_found_in_its_layer_and_spoils_no_other(bench, flaw, expected, words):
    status, text, stored = bench.model(*bench.archive(flaw), "--steps", "3")
    assert (status, failures(stored), words in text) == (1, expected, True), text
    if expected == {1: ["overwrite"]}:
        assert in_runtime(stored)[1]["caveat"].startswith("The runtime is at fault")


def test_the_layers_before_an_abort_are_judged(bench):
    results = in_runtime(bench.model(*bench.archive("abort"))[2])
    assert [results[layer]["outcome"] for layer in range(3)] == ["pass", "fail", "skipped"]


def test_a_failure_that_the_table_of_faults_knows_comes_with_its_cause(bench):
    make = Layers()
    file = bench.save("axes.tflite", make.dense(make.tensor((1, 1, 8)), keep=True))
    status, text, stored = bench.model(*bench.archive("dense halt"), file=file)
    assert (status, in_runtime(stored)[0]["findings"][0]["defect"]) == (1, "tflm-dense-scratch-index"), text
    assert ("Let the converter" in text, "--mended" in text) == (True, False), text


def test_an_output_of_the_model_must_still_be_right_after_invoke(bench):
    model = schema.ModelT.InitFromPackedBuf((bench.folder / "net.tflite").read_bytes(), 0)
    graph, builder = model.subgraphs[0], flatbuffers.Builder()
    graph.outputs = [*graph.outputs, *graph.operators[0].outputs]
    builder.Finish(model.Pack(builder), b"TFL3")
    (bench.folder / "two.tflite").write_bytes(builder.Output())
    status, text, stored = bench.model(*bench.archive("neighbour"), file="two.tflite")
    assert (status, failures(stored)) == (1, {None: ["overwrite"]}), text
    assert "output 1 of the model was overwritten by a later layer" in text


def test_a_budget_holds_for_the_costliest_sample(bench):
    source = Tensor((1, 1), "float32")
    file = bench.save("one.tflite", Layer("FLOOR", [source], [alike(source)]))
    np.save(bench.folder / "samples.npy", np.float32([1, 7, 2]).reshape(3, 1, 1))
    arguments = "--input", "samples.npy", "--budget", "instructions=1k", "--mhz", "100"
    status, text, stored = bench.model(*bench.archive("slow at 7"), *arguments, file=file)
    assert (status, in_runtime(stored)[None]["instructions"] > 2000) == (1, True), text


def test_an_operator_that_the_runtime_lacks_is_a_finding(bench):
    make = Layers()
    file = bench.save("relu.tflite", *chain(make.tensor((1, 4)), make.dense, lambda x: Layer("RELU", [x], [alike(x)])))
    status, text, stored = bench.model(*bench.archive(), file=file)
    assert (status, failures(stored)) == (1, {1: ["runtime"]}), text
    assert 'the runtime has no RELU, and said: "Operator 19 is unknown"' in text


def test_a_layer_with_no_reference_of_ours_is_judged_by_litert_or_goes_unchecked(bench, tmp_path, monkeypatch):
    source = Tensor((1, 9), "float32")
    file = bench.save("floor.tflite", Layer("FLOOR", [source], [alike(source)]))
    assert bench.model(*bench.archive(), file=file)[0] == 0
    status, text, _ = bench.model(*bench.archive("truncation"), file=file)
    assert (status, "the reference is LiteRT's" in text) == (1, True), text
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['ai_edge_litert'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    status, text, _ = bench.model(*bench.archive("truncation"), file=file)
    assert (status, "kernproof[litert]" in text) == (2, True), text


def test_a_fault_of_the_library_in_a_cmake_build_is_laid_at_its_door(bench, tmp_path):
    library = edited_snapshot(tmp_path, ("arm_fully_connected_s8.c", "fc_params->output_offset,", "5,"))
    commands = bench.commands("edited", library)
    status, text, stored = bench.model("--runtime", commands, "--compile-commands", commands.parent)
    assert (status, failures(stored)) == (1, {0: ["mismatch"], 2: ["mismatch"]}), text
    assert in_runtime(stored)[0]["caveat"].startswith("The library is at fault")
    assert "The first to diverge is layer 0" in text

    cores = "--target=cortex-m4", "--target=cortex-m7", "--target=cortex-m55"
    assert "on cortex-m55 the library runs other code" in bench.model("--runtime", commands, *cores)[1]
    assert "has its own CMSIS-NN" in bench.model("--runtime", commands, "--cmsis-nn", "v7.0.0")[1]
    built = bench.folder / "edited-arm_fully_connected_s8.o"
    os.utime(built, (0, 0))
    assert "has changed since it was compiled" in bench.model("--runtime", commands)[1]
    built.unlink()
    status, text, _ = bench.model("--runtime", commands)
    assert (status, f"not been built, such as {built}" in text) == (2, True), text
    for built in bench.folder.glob("edited-*.o"):
        built.unlink()
    assert "does not exist. Build the project first" in bench.model("--runtime", commands)[1]


def test_what_a_build_compiles_in_place_of_the_runtimes_code_is_linked(bench):
    def run(*entries, interpreter=bench.interpreter):
        (bench.folder / "patched.json").write_text(json.dumps([interpreter, bench.kernels("none"), *entries]))
        return bench.model("--runtime", "patched.json")

    patch = shutil.copy(bench.kernels("none")["file"], bench.folder / "my kernels.cc")
    # A board's copy of the start-up often has a DebugLog too, which must not meet ours.
    setup, general = bench.folder / "setup.cc", bench.folder / "tensorflow/lite/setup.cc"
    general.parent.mkdir(parents=True)
    general.write_text("namespace tflite { void InitializeTarget() {} }")
    setup.write_text(general.read_text() + 'extern "C" void DebugLog() {}')
    patched = bench.compile(patch, "my kernels.o", *bench.flags, '-DFLAW="offset"')
    status, text, stored = run(patched, bench.compile(general, "general.o"), bench.compile(setup, "setup.o"))
    assert (status, failures(stored), "my kernels.cc replaces" in text) == (1, {2: ["mismatch"]}, True), text
    setup.write_text("TFLMRegistration Register_FLOOR() {}")
    (bench.folder / "setup.o").unlink()
    assert "setup.o does not exist" in run(patched | {"file": str(setup), "arguments": ["cc", "-o", "setup.o"]})[1]
    status, text, _ = run(bench.kernels("offset"))
    assert (status, "does not say which your firmware links" in text) == (2, True), text
    arguments = [word for word in bench.interpreter["arguments"] if word != "-DTF_LITE_STATIC_MEMORY"]
    status, text, _ = run(interpreter=bench.interpreter | {"arguments": arguments})
    assert (status, "were built with TF_LITE_STATIC_MEMORY" in text) == (2, True), text


def test_a_runtime_that_cannot_be_used_is_refused_with_its_cause(bench):
    *runtime, flags = bench.archive()
    make = Layers()
    lacking = bench.save("softmax.tflite", *chain(make.tensor((1, 4)), make.dense, softmax))
    for arguments, file, words in [
        ([flags.replace("-DTF_LITE_STATIC_MEMORY", "")], "net.tflite", "Add -DTF_LITE_STATIC_MEMORY"),
        ([f"{flags} -D USE_TFLM_COMPRESSION"], "net.tflite", "Take -DUSE_TFLM_COMPRESSION out"),
        ([flags.rpartition(" -I")[0]], "net.tflite", "calls CMSIS-NN and does not hold it"),
        ([flags, "--opt", "Os"], "net.tflite", "compiled already"),
        ([], "net.tflite", "The headers of none.a were not found"),
        ([flags, "--target", "cortex-m0"], "net.tflite", "which cortex-m0 cannot run"),
        ([flags], lacking, "none.a lacks what this model needs: tflite::softmax_kernel()"),
    ]:
        status, text, stored = bench.model(*runtime, *arguments, file=file)
        assert (status, words in text, stored) == (2, True, None), text
    status, text, _ = bench.model(*runtime, f"{flags} -DOLDER_RELEASE")
    assert (status, "none.a was built from other headers" in text) == (2, True), text


def test_two_runs_in_a_runtime_are_compared_by_the_whole_model(bench, sound):
    done = kernproof("compare", "sound", "sound", cwd=bench.folder)
    arena = f"{in_runtime(sound[2])[None]['footprint']['arena_bytes']:,}"
    assert ["smallest", "arena", arena, arena, "1.00"] in [line.split() for line in done.stdout.splitlines()]
    assert (done.returncode, "right in all 3 layers, in its runtime" in done.stdout) == (0, True), done.stdout
