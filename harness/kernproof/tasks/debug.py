"""Runs one case on QEMU under GDB."""

import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kernproof.build.program.image import RUNTIME
from kernproof.build.program.table import encode_batch
from kernproof.devices.observation import Stopped
from kernproof.devices.qemu import QemuRunner
from kernproof.engine.interrupts import uninterrupted
from kernproof.engine.pipeline import Unrunnable, encode
from kernproof.engine.setup import Setup
from kernproof.errors import KernproofError
from kernproof.spec.operator import Case
from kernproof.templating import render

_GDBS = ("arm-none-eabi-gdb", "gdb-multiarch")


def find_gdb() -> str:
    if path := next(filter(None, map(shutil.which, _GDBS)), None):
        return path
    raise KernproofError(
        f"Neither {' nor '.join(_GDBS)} was found. On Debian or Ubuntu: apt-get install gdb-multiarch."
    )


def debug(gdb: str, setup: Setup, case: Case, script: Path | None) -> int:
    """Stops at the kernel's first instruction, and hands over to the user or their `script`. Returns GDB's status."""
    runner, encoded = setup.runner, encode(case, setup)
    # GDB has no symbols for the copy of a program that checks Helium's alignment.
    image = setup.builder.image([case.kernel], replace(runner.platform, shadow=None))
    assert isinstance(runner, QemuRunner)
    if isinstance(encoded, Unrunnable):
        raise KernproofError(f"The case cannot be run: {encoded.verdict.reason}.")
    batch = encode_batch(encoded.row.with_earlier, image.kernels, runner.instructions_per_wrap)
    with tempfile.TemporaryDirectory(prefix="kernproof-") as name:
        folder = Path(name)
        # The second is linked only with a sanitized kernel.
        stops = ["abandon", *image.symbols.keys() & {"rt_met_undefined"}]
        start = render("debug.gdb.j2", function=case.kernel.symbol, socket=folder / "gdb", stops=stops)
        (folder / "start.gdb").write_text(start)
        sources = [f"--directory={library.root}" for library in setup.builder.library_of(case.kernel).linked()]
        sources.append(f"--directory={RUNTIME}")
        ending = ["--batch", f"--command={script}"] if script else []
        # In QEMU's options a comma is written twice.
        server = ("-S", "-gdb", f"unix:{str(folder / 'gdb').replace(',', ',,')},server=on,wait=off")
        with runner.start(image, batch, 0, 0, server) as line:
            while not (folder / "gdb").exists():
                try:
                    line.read()
                except Stopped as stop:
                    raise KernproofError(stop.detail) from None
            command = [gdb, "--quiet", *sources, f"--command={folder / 'start.gdb'}", *ending, str(image.elf)]
            # Ctrl-C is GDB's.
            with uninterrupted(), subprocess.Popen(command) as session:
                while session.poll() is None:
                    with suppress(Stopped):
                        line.read()
                    time.sleep(0.02)
    return session.returncode
