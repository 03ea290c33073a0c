"""What is said of a whole model without a runtime: lower bounds, budgets, and one model against another."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernproof.build.libraries.snapshot import SNAPSHOT_SOURCE
from kernproof.engine.settings import Settings
from kernproof.errors import KernproofError
from kernproof.reports.totals import Totals
from kernproof.results.run import LayerInfo, ModelInfo
from kernproof.tasks.runtime.arena import smallest_arena
from kernproof.tasks.runtime.budget import read_budgets
from support import kernproof
from support.small_models import Layers, alike, chain
from support.tflite_models import Layer, constant

M4 = ("--target", "cortex-m4", "--cmsis-nn", SNAPSHOT_SOURCE)


@pytest.fixture(scope="module")
def runs(bench):
    make = Layers()

    def mean(source):
        return Layer("MEAN", [source, constant(np.int32([1, 2]))], [alike(source, (1, 4))], "ReducerOptions")

    bench.save("narrow", make.dense(make.tensor((1, 40)), 10))
    bench.save("wide", make.dense(make.tensor((1, 40)), 50))
    bench.save("mean", *chain(make.tensor((1, 8, 8, 4)), mean, make.dense))
    more = {"narrow": (), "wide": (), "mean": ("--target=cortex-m3", "--budget", "stack=1M")}
    return {name: bench.model(*M4, *flags, file=name, out=f"{name}.out") for name, flags in more.items()}


def test_a_lower_bound_fails_a_budget_and_never_passes_one(bench, runs):
    status, text, stored = runs["mean"]
    assert (status, {entry["kind"] for entry in stored["not_checked"]}) == (2, {"budget"}), text
    assert "Give --runtime" in text
    status, text, _ = bench.model(*M4, "--budget", "instructions=1k", file="wide")
    assert (status, "the model takes at least" in text, "its budget is 1,000" in text) == (1, True, True), text


def test_a_lower_bound_does_not_add_up_different_invocations():
    def call(layer, invocation, instructions):
        return SimpleNamespace(layer=layer, invocation=invocation, instructions=instructions, in_runtime=False)

    model = ModelInfo(file="net", layers=(LayerInfo(0, "ADD", "add"), LayerInfo(1, "ADD", "add")))
    totals = Totals(model, None, {0: [call(0, 0, 10), call(0, 1, 20)], 1: [call(1, 0, 25), call(1, 1, 10)]})
    assert totals.least(lambda result: result.instructions) == (35, False)


def test_a_total_that_leaves_a_layer_out_says_so(bench, runs):
    text = runs["mean"][1]
    # The peak is MEAN's input and output. TFLM keeps 12 bytes for each of six tensors, and 32 for each layer.
    for report in (text, *((bench.folder / "mean.out" / name).read_text() for name in ("report.md", "index.html"))):
        plain = report.replace("\\", "")
        assert "library calls only" in plain
        assert "leaves out layer 0 (MEAN)" in plain
        assert f"Arena: at least {256 + 4 + 6 * 12 + 2 * 32} bytes, for a peak of 260" in plain
    assert "library calls only" not in runs["wide"][1]


def test_several_targets_end_with_one_table(runs):
    lines = runs["mean"][1].splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith("build "))
    assert [line.split()[0] for line in lines[start + 1 : start + 3]] == ["cortex-m4", "cortex-m3"]
    assert all(" pass " in line and line.count("at least") == 3 for line in lines[start + 1 : start + 3])


def test_two_models_are_compared_by_their_totals(bench, runs):
    def compared(old, new, *flags):
        done = kernproof("compare", f"{old}.out", f"{new}.out", *flags, cwd=bench.folder)
        return done.returncode, done.stdout + done.stderr

    status, text = compared("narrow", "wide")
    assert (status, "Two different models" in text, "the whole model" in text) == (1, True, True), text
    assert compared("wide", "narrow")[0] == 0
    # Its library calls cost less, but MEAN is left out of them.
    status, text = compared("wide", "mean", "--threshold=1000")
    assert (status, "which model is faster" in text) == (2, True), text


@pytest.mark.parametrize(
    ("text", "most"),
    [
        ("arena=48k", 49152),
        (" Arena = 48 KiB", 49152),
        ("stack=1.5KB", 1536),
        ("instructions=8M", 8_000_000),
        ("instructions=1,200,000", 1_200_000),
        ("ms=.5", 0.5),
        ("arena=0xC000", 49152),
        ("instructions=2.5e6", 2_500_000),
    ],
)
def test_budgets_are_read_as_people_write_them(text, most):
    assert [budget.most for budget in read_budgets(Settings(budgets=(text,), mhz=100))] == [most]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("arena", "not KEY=VALUE"),
        ("arna=1", "arena"),
        ("arena=-1", "no amount"),
        ("arena=1,5k", "no amount"),
        ("instructions=1,500M", "comma"),
        ("ms=1,500", "comma"),
        ("arena=48k,stack=2k", "one --budget for each"),
        ("instructions=8KiB", "no amount"),
        ("ms=3", "--mhz"),
    ],
)
def test_a_budget_that_cannot_be_read_is_refused(text, words):
    with pytest.raises(KernproofError, match=words):
        read_budgets(Settings(budgets=(text,)))


@given(used=st.integers(1, 1 << 20), needed=st.integers(1, 1 << 17))
def test_the_search_finds_the_smallest_arena_in_a_few_rounds(used, needed):
    rounds = []

    def works(sizes):
        rounds.append(sizes)
        return [size >= 16 * needed for size in sizes]

    assert smallest_arena(used, 1 << 21, works) == 16 * needed
    assert len(rounds) <= 12
