"""The verdict and the steps, which the terminal, the page and the Markdown must agree on."""

import html
import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from kernproof.inputs.cases import parse_cases, read_cases
from kernproof.reports.conclusion import Conclusion
from kernproof.reports.replay import replay_lines, save_long_cases
from kernproof.reports.text import explain_all
from kernproof.results.portable import portable_result
from kernproof.results.stored import read_record
from support import KERNELS, kernproof, read_results, replay_of
from support.browser import texts
from support.model_runs import M4
from support.records import invoke, model_run, named, sample, spoil, store
from support.small_models import Layers, chain
from support.tflite_models import build_model

WRONG_LAYER = "Do not ship: layer 1 gives wrong values on cortex-m4."


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """The folder in which a model was checked whose second layer meets two known defects, and what was printed."""
    folder, make = tmp_path_factory.mktemp("failing"), Layers()
    layers = chain(make.tensor((1, 6, 7, 4), "int16"), make.conv, lambda x: make.conv(x, bias=False), make.conv)
    (folder / "my net.tflite").write_bytes(build_model(*layers))
    done = kernproof("model", "my net.tflite", *M4, cwd=folder)
    assert done.returncode == 1, done.stderr
    return folder, done.stdout


def flat(text):
    return " ".join(text.split())


def markdown_text(folder):
    return flat(html.unescape(re.sub("<[^>]*>", "", MarkdownIt().render((folder / "report.md").read_text()))))


def fails_alike(command, folder):
    """Whether the command finds what the model's run found in layer 1."""
    done = kernproof(*shlex.split(command)[1:], "--out", "again", "-j", "1", cwd=folder)
    (again,) = read_results(folder / "again")["results"]
    (first,) = (r for r in read_results(folder / "build/results")["results"] if r["case"] == again["case"])
    return (done.returncode, first["layer"], first["findings"]) == (1, 1, again["findings"])


def test_one_failing_layer_fits_a_screen_that_ends_with_what_to_do(failing):
    folder, output = failing
    lines = output.splitlines()
    assert (len(lines) <= 40, max(map(len, lines)) <= 200) == (True, True), output
    verdict, step, write, *_ = output.rpartition("\n\n")[2].splitlines()
    assert (verdict, "Link a workaround" in step) == (WRONG_LAYER, True)
    assert write.endswith("kernproof workaround 'my net.tflite' --target cortex-m4")
    assert output.count("use_bias=True") == 1
    assert fails_alike(re.search("replay: (.* --cases .*)", output)[1], folder)


def test_the_page_and_the_markdown_say_what_the_terminal_says(failing, visit):
    folder, output = failing
    page = visit(folder / "build/results", permissions=["clipboard-read", "clipboard-write"])
    said = texts(page, "h1, #steps p, #steps .command")
    assert (said[0], len(said)) == (WRONG_LAYER, 6)
    for text in (flat(output), markdown_text(folder / "build/results")):
        assert re.search(".*".join(map(re.escape, said)), text)
    page.locator("#failures .copy").first.click()
    page.get_by_text("Copied").wait_for()
    assert fails_alike(page.evaluate("navigator.clipboard.readText()"), folder)


def with_new_failure(document):
    spoil(named(document, "halving"))
    return document


def safe_model():
    document = model_run()
    document["results"] = [result for result in document["results"] if result["layer"] in (0, 3)]
    document["run"]["model"]["layers"] = document["run"]["model"]["layers"][::3]
    document["run"]["model"]["content_hash"] = "ab"
    return document


def with_model_failure(kind, **fields):
    """A safe model, with a failure that comes from no call of a kernel."""
    document = safe_model()
    result = named(document, "halving") | {"case": {"name": "no call"}, "outcome": "fail", "kernel": "Invoke"}
    document["results"].append(result | {"findings": [{"kind": kind, "message": "it is wrong"}]} | fields)
    return document


def with_run(document, **fields):
    document["run"] |= fields
    return document


def with_error(document):
    named(document, "halving").update(outcome="error", reason="QEMU was killed")
    return document


def with_unchecked_layer():
    document = safe_model()
    named(document, "halving").update(outcome="skipped", reason="it is too large")
    return document


def with_no_advice(document):
    for defect in document["run"]["defects"].values():
        defect["workaround"] = ""
    return document


@pytest.mark.parametrize(
    ("document", "verdict", "steps"),
    [
        (sample("pass"), "Passed: 2 kernels on 2 targets.", []),
        (sample("pass", "known"), "No new failure in", ["met 1 known defect"]),
        (sample(), "arm_convolve_wrapper_s8 fails", ["Avoid each defect"]),
        (with_new_failure(sample()), "2 kernels fail", ["Write a small C program"]),
        (safe_model(), "Safe to ship, with the steps below: all 2 layers", []),
        (with_new_failure(model_run()), "Do not ship: layer 2 gives", ["To avoid", "No known defect explains layer 3"]),
        (with_no_advice(model_run()), "Do not ship: layer 2 gives", ["No way round"]),
        (with_model_failure("runtime", in_runtime=True), "Do not ship: layer 3", ["why layer 3 fails in your runtime"]),
        (with_model_failure("stack", in_runtime=True, layer=None), "Do not ship: Invoke", ["why the model fails in"]),
        (with_model_failure("mismatch", layer=None), "Do not ship: Invoke is not as", ["values of --expected"]),
        (with_model_failure("budget", layer=None), "Do not ship: the model is over", ["raise the budget"]),
        (with_unchecked_layer(), "Incomplete: layer 3", ["test those layers by other means"]),
        (with_error(sample("pass")), "1 run could not be made", ["which each ERROR names"]),
        (with_run(sample("pass"), complete=False), "The run stopped early", ["Run it again"]),
        (sample("skipped"), "Nothing was checked", ["Check --kernel"]),
    ],
)
def test_every_kind_of_run_has_one_verdict_and_one_list_of_steps(tmp_path, document, verdict, steps):
    output = invoke("report", store(document, tmp_path)).output
    conclusion = Conclusion(read_record(tmp_path), tmp_path)
    assert conclusion.verdict.startswith(verdict)
    assert all(words in step.text for words, step in zip(steps, conclusion.steps, strict=True))
    page = flat(html.unescape((tmp_path / "index.html").read_text().partition("</header>")[0]))
    steps = [*(step.text for step in conclusion.steps), *conclusion.before_shipping, *conclusion.unchecked]
    for step in (conclusion.verdict, *steps):
        assert [flat(step) in text for text in (flat(output), page, markdown_text(tmp_path))] == [True] * 3, step


def in_runtime(content_hash, arena=None, **costs):
    """A model that its runtime got through, or, with no `arena`, did not."""
    document = safe_model()
    document["run"]["model"]["content_hash"] = content_hash
    whole = named(document, "halving") | {
        "kernel": "Invoke",
        "case": {"name": "all"},
        "layer": None,
        "in_runtime": True,
    }
    sizes = {"arena_bytes": arena, "arena_used_bytes": arena, "code_bytes": 9000, "model_bytes": 900}
    document["results"].append(whole | costs | ({"footprint": sizes} if arena else {}))
    return document


def test_two_models_are_compared_in_a_unit_that_both_have_and_a_lower_bound_is_no_fall(tmp_path):
    old = store(in_runtime("ab", 5000, instructions=1000), tmp_path / "old")
    timed = store(in_runtime("cd", 5000, instructions=2000, estimated_cycles=2500), tmp_path / "timed")
    assert "instructions  1,000 -> 2,000 (+100.0%)" in invoke("compare", old, timed).output
    output = invoke("compare", old, store(in_runtime("cd"), tmp_path / "unfinished")).output
    assert ("Costs that fell" in output, "NEW did not run to the end" in output) == (False, True)


def test_a_missing_shard_is_named_in_the_next_step(tmp_path):
    output = invoke("report", store(with_run(sample("pass"), shard=[1, 2]), tmp_path)).output
    assert output.splitlines()[-1] == "  - Run it with --shard 2/2 too, and merge them all with `kernproof report`."


def test_a_regression_ends_with_what_to_do_and_has_no_long_line(tmp_path):
    old, new = store(sample(), tmp_path / "old"), with_new_failure(sample())
    named(new, "halving", "cortex-m55")["instructions"] *= 2
    output = invoke("compare", old, store(new, tmp_path / "new"), "--markdown", tmp_path / "report.md").output
    verdict, *steps = flat(output.rpartition("\n\n")[2]).split(" - ")
    assert (verdict[:11], "`replay`" in steps[0], "--threshold" in steps[1]) == ("Regression:", True, True)
    assert all(words in markdown_text(tmp_path) for words in (verdict, *steps))
    assert max(map(len, output.splitlines())) <= 200


@pytest.mark.parametrize("folder", [None, "my results", "my results/deep"])
def test_a_long_case_replays_whole_from_short_lines(tmp_path, monkeypatch, folder):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.ones((1, 4, 4, 3), np.int8))
    entry = {"kernel": "arm_max_pool_s8", "name": "it's $long, é " * 20 + "!", "input": [1, 4, 4, 3], "filter": [2, 2]}
    (case,) = parse_cases(json.dumps(entry | {"data": {"input": "x.npy"}}), KERNELS)
    record = read_record(store(with_run(sample(), launcher=["printf", r"%s\0", flags := "-I'a b' " * 40]), tmp_path))
    result = portable_result(replace(record.results[0], case=case.entry()))
    if folder:
        save_long_cases([result], record.run, folder := Path(folder))
    text = replay_lines(result, record.run, folder)
    first, *_, flag, value, _ = subprocess.check_output(replay_of(text), shell=True, text=True).split("\0")
    (again,) = read_cases(Path(value), KERNELS) if folder else parse_cases(value, KERNELS)
    assert (first, flag, again.entry()) == (flags, "--cases" if folder else "--case", case.entry())
    assert max(map(len, text.splitlines())) <= 200


def test_known_defects_are_listed_only_on_request(tmp_path):
    store(sample("pass", "known"), tmp_path)
    outputs = [invoke("report", tmp_path, *flags).output for flags in ((), ("--list-defects",))]
    assert ["mat-mult-reads-past-filter" in output for output in outputs] == [False, True]


def test_the_first_layer_to_fail_is_the_one_shown_though_a_later_one_is_smaller(tmp_path):
    document = model_run()
    named(document, "three by three").update(outcome="fail", findings=named(document, "padded below")["findings"])
    record = read_record(store(document, tmp_path))
    text = explain_all([result for result in record.results if result.is_wrong], record.run, tmp_path)
    assert re.findall(r"FAIL \w+ in layer (\d)", text) == ["0"]
    assert "2 more like it, in layer 2" in text


def test_compare_gives_each_target_its_own_steps(tmp_path):
    old, new = (store(safe_model(), tmp_path / name) for name in ("old", "new"))
    moves = invoke("compare", old, new).output.split("Migration\n")[1:]
    assert [("cortex-m55" in move, "with the steps below" in move) for move in moves] == [(False, False), (True, True)]
