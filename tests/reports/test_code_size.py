import subprocess

import pytest

from kernproof.engine.session import Session
from kernproof.engine.settings import Settings


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m55"])
def test_code_size_is_what_the_linker_keeps(tmp_path, target):
    names = ("arm_convolve_wrapper_s8", "arm_softmax_s8", "arm_nn_activation_s16")
    session = Session(Settings(targets=(target,), kernels=names))
    workshop = session.stations[0].workshop
    tool, objects = workshop.build.linker.binutil, workshop.objects(session.cmsis_nn)
    sizes = workshop.code_bytes(session.kernels)
    for name in names:
        subprocess.run([tool("ld"), "-r", "--gc-sections", "-e", name, *objects, "-o", tmp_path / "kept.o"], check=True)
        text, data = subprocess.check_output([tool("size"), tmp_path / "kept.o"], text=True).splitlines()[1].split()[:2]
        assert sizes[name] == int(text) + int(data)
