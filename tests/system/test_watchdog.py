from types import SimpleNamespace

from kernproof.devices.monitor import Progress
from kernproof.devices.qemu import QemuLine
from kernproof.devices.runner import Silence
from support import check


def stop_after(chunks):
    """Why a run is stopped, if the emulator gets through a billion instructions between one read and the next."""
    counts, waiting = iter(range(0, 10**11, 10**9)), iter(chunks)
    monitor = SimpleNamespace(progress=lambda: Progress(next(counts), 0, False))
    line = QemuLine(SimpleNamespace(poll=lambda: None), lambda: next(waiting), None, monitor)
    for _ in chunks:
        if not line.read() and (stop := line.explain_silence(Silence(1.0, 1000, False))):
            return stop.cause
    return None


def test_bytes_that_came_while_the_host_was_not_running_disprove_a_hang():
    assert stop_after([b"", b"", b"a frame"] * 3) is None
    assert stop_after([b"", b"", b""]) == "hang"


def test_the_slowest_sound_kernel_is_no_timeout():
    (result,) = check([{"kernel": "arm_softmax_s8", "input": [2, 1500]}], "cortex-m0", opts=("O0",))
    assert result["outcome"] == "pass"
