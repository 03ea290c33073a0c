"""`kernproof run`, as a user meets it."""

import os
import pty
import subprocess

import pytest

from support import BROKEN_PLUGIN, KERNPROOF, edited_snapshot, kernproof, read_results, replay_of

POOL = ("--kernel", "arm_max_pool_s8", "--target", "cortex-m4")
POOL_FAULT = ("arm_max_pool_s8.c", "MAX(0, -base_idx_y)", "MAX(0, -base_idx_x)")


def test_a_clean_run_writes_the_documented_results(tmp_path):
    done = kernproof("run", *POOL, "--target", "cortex-m0", "--out", "my results", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    stored = read_results(tmp_path / "my results")
    assert stored["format"] == 1
    assert stored["counts"]["pass"] == len(stored["results"]) > 200
    run = stored["run"]
    guarded = {r["target"]: "mpu-guards" in run["runners"][r["runner"]]["detectors"] for r in stored["results"]}
    assert guarded == {"cortex-m4": True, "cortex-m0": True}
    assert all(result["build"] in run["builds"] and result["instructions"] > 0 for result in stored["results"])


def test_one_kernel_on_several_cores_gives_the_results_of_one_core(tmp_path):
    for jobs in (1, 3):
        assert kernproof("run", *POOL, "-j", jobs, "--out", jobs, cwd=tmp_path).returncode == 0
    alone, shared = (read_results(tmp_path / name)["results"] for name in "13")
    assert len(alone) > 100
    assert shared == alone


def test_a_planted_fault_fails_and_its_command_replays_it(tmp_path):
    library = edited_snapshot(tmp_path / "my library", POOL_FAULT)
    done = kernproof("run", *POOL, "--cmsis-nn", library, cwd=tmp_path)
    assert done.returncode == 1
    assert "FAIL arm_max_pool_s8 on cortex-m4" in done.stdout
    assert "[n=0, h=" in done.stdout
    command = replay_of(done.stdout)
    assert (max(map(len, done.stdout.splitlines())) <= 200, "--cases build/results/replay/" in command) == (True, True)
    assert subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).returncode == 1
    assert [result["outcome"] for result in read_results(tmp_path / "build/results")["results"]] == ["fail"]


def test_a_name_stays_text_in_the_command(tmp_path):
    name = "it's $(touch x) é"
    case = f'{{kernel: wrong_increment, name: "{name}"}}'
    done = kernproof("run", "--plugin", BROKEN_PLUGIN, "--target", "cortex-m4", "--case", case, cwd=tmp_path)
    subprocess.run(f"{replay_of(done.stdout)} --out again", shell=True, cwd=tmp_path, capture_output=True)
    assert [result["case"]["name"] for result in read_results(tmp_path / "again")["results"]] == [name]


def test_a_compile_error_shows_the_compilers_message_and_keeps_the_earlier_results(tmp_path):
    library = edited_snapshot(tmp_path / "library", ("arm_max_pool_s8.c", "-base_idx_y)", "-no_such_name)"))
    (tmp_path / "results.json").write_text(earlier := '{"format": 1, "run": "an earlier pass"}')
    done = kernproof("run", *POOL, "--cmsis-nn", library, "--out", ".", cwd=tmp_path)
    assert done.returncode == 2
    assert "no_such_name" in done.stderr
    assert (tmp_path / "results.json").read_text() == earlier


def test_a_library_that_ignores_helium_is_an_error(tmp_path):
    library = edited_snapshot(tmp_path, ("arm_nn_math_types.h", "#define ARM_MATH_MVEI", ""))
    done = kernproof("run", "--target", "cortex-m55", "--cmsis-nn", library, cwd=tmp_path)
    assert (done.returncode, "ARM_MATH_MVEI" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--kernel", "arm_max_pol_s8"], "Did you mean 'arm_max_pool_s8'"),
        (["--cmsis-nn", "."], "is not CMSIS-NN"),
        (["--cc", "no-such-cc"], "no-such-cc was not found"),
        (["--opt", "O9"], "Choose from"),
        (["--cases", "missing.yaml"], "missing.yaml"),
        (["--frobnicate"], "No such option"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(tmp_path, arguments, words):
    done = kernproof("run", *arguments, cwd=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_run_that_checks_nothing_is_no_pass(tmp_path):
    done = kernproof("run", *POOL, "--case", "{kernel: arm_avgpool_s8}", cwd=tmp_path)
    assert (done.returncode, "Nothing was checked" in done.stdout) == (2, True)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*KERNPROOF, "run", *POOL], cwd=tmp_path, stderr=theirs, stdout=theirs, env=environment):
        shown = b""
        while b"Results" not in shown:
            shown += os.read(ours, 1 << 16)
    assert b"Running" in shown


def test_doctor_says_what_is_missing(tmp_path):
    assert kernproof("doctor", cwd=tmp_path).returncode == 0
    done = kernproof("doctor", cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    assert (done.returncode, "apt-get install qemu-system-arm" in done.stdout) == (2, True)
