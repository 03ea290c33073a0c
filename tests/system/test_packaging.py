import subprocess
import sys

from support import kernproof
from support.wheel import install_wheel


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    environment = install_wheel(tmp_path)
    script = "from kernproof.storage import FIRMWARE, TEMPLATES; print(FIRMWARE, TEMPLATES)"
    folders = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=tmp_path, text=True)
    assert folders.count(str(tmp_path)) == 2
    kernels = ("--kernel", "kp_nchw_to_nhwc_s8", "--kernel", "arm_avgpool_s8")
    done = kernproof("run", *kernels, "--target", "cortex-m4", cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stderr
