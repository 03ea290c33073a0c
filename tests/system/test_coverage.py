import subprocess
import sys

from kernproof.build.libraries.snapshot import snapshot
from support import kernproof, read_results

SOURCE = "Source/PoolingFunctions/arm_avgpool_s8.c"


def measure(tmp_path, *selection):
    done = kernproof("run", "--coverage", "--target", "cortex-m3", "-j", "1", *selection, cwd=tmp_path)
    assert (done.returncode, "C       lines" in done.stdout) == (0, True), done.stderr
    return read_results(tmp_path / "build/results")["run"]["coverage"]["c"]


def test_coverage_tells_the_lines_that_ran_from_those_that_did_not(tmp_path):
    coverage = measure(tmp_path, "--kernel", "arm_avgpool_s8")
    lines = (snapshot() / SOURCE).read_text().splitlines()
    # No legal case is refused.
    missed = {lines[number - 1].strip() for number in coverage["files"][SOURCE]["missed"]}
    assert missed == {"return ARM_CMSIS_NN_ARG_ERROR;"}
    assert "arm_max_pool_s8" in coverage["unreachable"]

    one_case = measure(tmp_path, "--case", "{kernel: arm_avgpool_s8, input: [1, 1, 1, 1]}")
    assert one_case["branches"][1] == coverage["branches"][1]
    assert one_case["branches"][0] < coverage["branches"][0]


def test_objects_with_the_same_time_stamp_keep_their_own_counters(tmp_path):
    selection = ("--kernel", "arm_convolve_s8", "--no-guide")
    expected = measure(tmp_path, *selection)
    # These bytes hold the compiler's version, which all objects share.
    alike = "import runpy, kernproof.tasks.coverage.gcov as gcov; gcov._STAMP = slice(4, 8)\n"
    alike += "runpy.run_module('kernproof', run_name='__main__')"
    command = [sys.executable, "-c", alike, "run", "--coverage", "--target=cortex-m3", "-j1", *selection]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert read_results(tmp_path / "build/results")["run"]["coverage"]["c"] == expected
