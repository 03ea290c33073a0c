"""A QEMU that stays for the next batch, since it takes as long to start as to run 300 small cases.

It is for the guided search alone. A verdict comes only from an emulator that was started for its batch.
"""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from multiprocessing.util import Finalize
from typing import ClassVar

from kernproof.build.program.image import Image
from kernproof.build.targets import Target
from kernproof.devices.qemu import QemuLine, QemuRunner
from kernproof.storage import FIRMWARE

# struct rt_launch.
_LAUNCH = struct.Struct("<II")


@dataclass
class _Waiting:
    image: Image
    batch: bytes
    line: QemuLine
    # It is also called when this process ends, even if that is a worker, which runs no `atexit` function.
    stop: Finalize


class ResidentQemu(QemuRunner):
    # One for each process. A forked worker leaves its parent's alone.
    _waiting: ClassVar[dict[int, _Waiting]] = {}

    def __init__(self, target: Target, stack_bytes: int) -> None:
        super().__init__(target, "semihosting", stack_bytes)
        self.platform = replace(self.platform, support=tuple(sorted((FIRMWARE / "guide").glob("*.c"))))

    @contextmanager
    def start(
        self, image: Image, batch: bytes, run_id: int, first_case: int, options: Sequence[str] = ()
    ) -> Iterator[QemuLine]:
        qemu = self._waiting.pop(os.getpid(), None)
        # The same batch comes again only if something went wrong with it.
        if qemu and (qemu.image is not image or qemu.batch is batch or qemu.line.has_ended):
            qemu.stop()
            qemu = None
        if qemu:
            qemu.line.hand_over(batch, _LAUNCH.pack(run_id, first_case))
        else:
            stack = ExitStack()
            line = stack.enter_context(super().start(image, batch, run_id, first_case, options))
            qemu = _Waiting(image, batch, line, Finalize(None, stack.close, exitpriority=0))
        try:
            yield qemu.line
        except GeneratorExit:
            # The driver has heard all that it wanted.
            self._waiting[os.getpid()] = replace(qemu, batch=batch)
            raise
        finally:
            if os.getpid() not in self._waiting:
                qemu.stop()
