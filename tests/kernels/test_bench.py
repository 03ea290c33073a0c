"""Instruction counts do not depend on the machine, so the goals can be asserted."""

import json
import os
from statistics import geometric_mean

import pytest

from kernproof.storage import cache_root
from kernproof.tasks.bench.table import against, gain, mean_gains
from support import KERNELS, kernproof

GOALS = {"cortex-m55": {"8-bit": 6, "float16": 5, "float32": 3.2}, "cortex-m4": {"8-bit": 2}}
# As a share of arm_convolve_s8's cost.
CONVOLUTION_GOALS = {"cortex-m55": 0.7, "cortex-m4": 0.6}
INSTRUCTIONS, ESTIMATE = "instructions", "estimated_cycles"
RELEASED_KEYS = {"kernel", "target", "build", "runner", "case", "path", "dtype", "scratch_bytes", "stack_bytes"}
RELEASED_KEYS |= {"instructions", "cycles", "baseline_instructions", "baseline_cycles"}


def bench(folder, *arguments, **options):
    done = kernproof("bench", *arguments, "-j", 1, "--out", folder, cwd=folder, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not list(folder.glob("*.map"))
    stored = json.loads((folder / "bench.json").read_text())
    assert stored["format"] == 1
    return stored["rows"], done


def in_group(rows, group):
    return [row for row in rows if row["group"] == group]


@pytest.mark.parametrize("target", GOALS)
def test_tuned_paths_meet_their_goals(target, tmp_path):
    rows, done = bench(tmp_path, "--target", target)
    for row in rows:
        assert row.keys() >= RELEASED_KEYS
        assert ESTIMATE not in row
        assert row["target"] == target
        # A few small rows trade instructions for cycles.
        assert gain(row, INSTRUCTIONS) >= (0.95 if row["group"] == "small" else 1), row
        KERNELS[row["kernel"]].case({key: value for key, value in row["case"].items() if key not in ("kernel", "name")})
    assert len(against("copy", rows, INSTRUCTIONS)) == len(rows)

    standard = in_group(rows, "standard")
    assert len(standard) == 88
    means = mean_gains(standard, INSTRUCTIONS)
    for kind, goal in GOALS[target].items():
        assert means[kind] >= goal
        assert f"{kind} {means[kind]:.2f}x" in done.stdout
    if target == "cortex-m55":
        linear = [row for row in standard if row["case"].get("mode") == "linear" or "bilinear" in row["kernel"]]
        assert mean_gains(linear, INSTRUCTIONS)["8-bit"] >= 6.5
        bilinear = {row["kernel"]: row["linked_bytes"] for row in rows if "linear" in row["kernel"]}
        assert len(bilinear) == 5
        assert 4000 < min(bilinear.values()) < max(bilinear.values()) < 8000

    layouts = [row for row in rows if "_to_" in row["kernel"] and row["group"] != "small"]
    assert len(against("arm_mat_trans", layouts, INSTRUCTIONS)) == len(layouts) >= 30, done.stderr
    assert max(against("arm_mat_trans", layouts, INSTRUCTIONS)) < 1

    layers = [row for row in rows if row["kernel"] == "kp_conv2d_s8"]
    assert len(against("arm_convolve_s8", layers, INSTRUCTIONS)) == len(layers) >= 8
    assert max(against("arm_convolve_s8", layers, INSTRUCTIONS)) <= 1.1
    assert all(row["scratch_bytes"] < row["arm_convolve_s8_scratch_bytes"] for row in layers)

    prepared = [row for row in rows if row["kernel"] == "kp_conv2d_prepared_s8"]
    for peer in ("arm_convolve_s8", "arm_convolve_wrapper_s8"):
        assert len(against(peer, prepared, INSTRUCTIONS)) == len(prepared) >= 40
        assert max(against(peer, prepared, INSTRUCTIONS)) < 0.85
    shares = against("arm_convolve_s8", in_group(rows, "prepared"), INSTRUCTIONS)
    assert geometric_mean(shares) <= CONVOLUTION_GOALS[target]


@pytest.mark.parametrize("target", GOALS)
def test_no_layout_or_nearest_row_takes_more_estimated_cycles_than_plain_c(target, tmp_path):
    kernels = ("--kernel", "kp_nchw_to_*_f16", "--kernel", "kp_resize_nearest*")
    rows, done = bench(tmp_path, "--target", target, "--mhz", 160, *kernels)
    assert in_group(rows, "small")
    for row in rows:
        assert gain(row, ESTIMATE) >= 1, row
        assert row["cycles"] is None
        assert row[ESTIMATE] <= row["estimated_cycles_in_flash"]
        assert f"{row[ESTIMATE]:,}" in done.stdout
    assert len(against("copy", rows, ESTIMATE)) == len(rows)
    assert f"0 of {len(in_group(rows, 'standard'))} rows take more estimated cycles" in done.stdout
    assert "estimated time" in done.stdout


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m3"])
def test_small_cores_meet_their_goal_for_layout(target, tmp_path):
    rows, _ = bench(tmp_path, "--target", target, "--kernel", "kp_n*_s8")
    assert mean_gains(in_group(rows, "standard"), INSTRUCTIONS)["8-bit"] >= 1.5


def test_without_the_network_only_cmsis_dsp_is_left_out(tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir()
    # Compiled objects are shared, and downloads are not.
    (cache_root() / "objects").mkdir(parents=True, exist_ok=True)
    (cache / "objects").symlink_to(cache_root() / "objects")
    offline = os.environ | {"KERNPROOF_CACHE": str(cache), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    rows, done = bench(tmp_path, "--target", "cortex-m3", "--kernel", "kp_nchw_to_nchw44_s8", env=offline)
    assert "the rows have no arm_mat_trans. CMSIS-DSP could not be downloaded" in done.stderr
    assert len(against("copy", rows, INSTRUCTIONS)) == len(rows) == 3
    assert not against("arm_mat_trans", rows, INSTRUCTIONS)


def test_a_kernel_that_is_not_measured_is_refused(tmp_path):
    done = kernproof("bench", "--kernel", "arm_avgpool_s8", cwd=tmp_path)
    assert done.returncode == 2
    assert "No kernel that matches --kernel is measured" in done.stderr
