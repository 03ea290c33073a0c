"""The suite under pytest, from a user's own test module."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support import BROKEN_PLUGIN, kernproof, read_results, replay_arguments


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "test_kernels.py").write_text("from kernproof import Conformance\nsuite = Conformance()\n")

    def run(*arguments):
        selection = [
            f"--plugin={BROKEN_PLUGIN}",
            "--kernel=*increment",
            "--no-guide",
            "--target=cortex-m3",
            "--target=cortex-m55+nomve",
        ]
        command = [sys.executable, "-m", "pytest", "-p", "kernproof.pytest_plugin", *selection, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_xdist_junit_and_last_failed(run_pytest, tmp_path):
    done = run_pytest("-n", "2", "--junitxml=junit.xml")
    assert "2 failed, 2 passed" in done.stdout
    assert read_results(tmp_path / "build/results")["counts"] == {
        "pass": 20,
        "fail": 20,
        "known": 0,
        "skipped": 0,
        "error": 0,
    }
    failures = list(ElementTree.parse(tmp_path / "junit.xml").iter("failure"))
    assert ["replay: " in failure.text for failure in failures] == [True, True]
    assert [len(line) for failure in failures for line in failure.text.splitlines() if len(line) > 200] == []
    again = kernproof(*replay_arguments(failures[0].text), "--out", "again", cwd=tmp_path)
    assert (again.returncode, read_results(tmp_path / "again")["counts"]["fail"]) == (1, 1)

    assert "1 failed" in run_pytest("--lf", "-x").stdout
    stored = read_results(tmp_path / "build/results")
    assert (stored["counts"]["pass"], stored["counts"]["fail"], stored["run"]["complete"]) == (0, 10, False)


def test_k_selects_by_target_and_kernel(run_pytest, tmp_path):
    assert run_pytest("-k", "m55+nomve and not wrong").returncode == 0
    results = read_results(tmp_path / "build/results")["results"]
    assert {(result["kernel"], result["target"]) for result in results} == {("increment", "cortex-m55+nomve")}


def test_a_mistake_is_a_message(run_pytest):
    done = run_pytest("--target=cortex-m44")
    assert (done.returncode, "Did you mean 'cortex-m4'" in done.stdout, "Traceback" in done.stdout) == (2, True, False)
