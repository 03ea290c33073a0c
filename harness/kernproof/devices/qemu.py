"""Runs an image on QEMU, and reads its UART through a pseudo-terminal, or its semihosting output."""

import functools
import os
import re
import resource
import select
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import serial

from kernproof.build.program.image import Image
from kernproof.build.program.platform import Platform
from kernproof.build.program.shadow import SHADOW
from kernproof.build.targets import Target
from kernproof.build.tools import QEMU, find_tool, run_tool
from kernproof.devices.armv6m import refusing_program
from kernproof.devices.machines import machine_for
from kernproof.devices.monitor import Monitor, Progress
from kernproof.devices.observation import Cost, Hello, Stopped
from kernproof.devices.runner import Silence, core_of
from kernproof.errors import KernproofError, shortened
from kernproof.storage import FIRMWARE

CHANNELS = ("uart", "semihosting")
_BATCH, _LOG = "batch.bin", "log"
# At -O0 each inlined helper keeps its own variables, and one CMSIS-NN function takes 12 KB.
STACK_BYTES, STACK_BYTES_AT_O0 = 8192, 32768
# Each instruction takes 2^10 ns of virtual time: over 16 ticks, so that counts round exactly.
_ICOUNT_SHIFT = 10
_SYSTICK_PERIOD = 1 << 24
_TICK_HANDLER_INSTRUCTIONS = 11
_SHORT_LOOP_INSTRUCTIONS = 3
# Waking for each byte or frame would cost more than the emulation, so they are left to gather.
_GATHER_SECONDS = 0.008
_POLL_SECONDS = 0.05
# No system's terminal holds less than this.
_PACKET_BYTES = 1000
_PACKET_SECONDS = 5
# The firmware speaks before each call that follows a long one, so a silence spans one call and this at most.
_RUNTIME_INSTRUCTIONS = 30_000_000


@functools.cache
def qemu_version(path: str) -> str:
    banner = run_tool([path, "--version"], f"{path} does not run. Install it again.")
    version = re.search(r"version (\S+)", banner)
    return version[1] if version else "unknown"


class QemuLine:
    def __init__(
        self, process: "subprocess.Popen[bytes]", receive: Callable[[], bytes], folder: Path, monitor: Monitor
    ) -> None:
        self._process, self._receive, self._folder, self._monitor = process, receive, folder, monitor
        # The monitor's answers since the last byte came, and when they last changed.
        self._first: Progress | None = None
        self._latest: Progress | None = None
        self._moved = time.monotonic()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def hand_over(self, batch: bytes, launch: bytes) -> None:
        """For firmware that waits for another batch. If QEMU has just ended, `read` will say so."""
        assert self._process.stdin
        (self._folder / _BATCH).write_bytes(batch)
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), launch)

    def read(self) -> bytes:
        ended = self.has_ended
        chunk = self._receive()
        if chunk:
            self._first = None
        if chunk or not ended:
            return chunk
        log = (self._folder / _LOG).read_text(errors="replace").strip()
        if "Lockup" in log:
            sp, pc = (re.search(rf"R{number}=(\w+)", log) for number in (13, 15))
            raise Stopped("lock-up", pc=int(pc[1], 16) if pc else None, sp=int(sp[1], 16) if sp else None)
        if self._process.returncode == 0 and "terminating on signal" not in log:
            raise Stopped("reset")
        raise Stopped("lost", f"QEMU ended with status {self._process.returncode}. {shortened(log, 400)}".strip())

    def explain_silence(self, silence: Silence) -> Stopped | None:
        """By the emulator's own count of instructions, so that a busy host is never taken for a hung kernel."""
        # Only answers that an empty read has followed count: bytes may have come while the host was not running.
        first, last = self._first, self._latest
        allowed = silence.instruction_limit + _RUNTIME_INSTRUCTIONS
        if first and last and last.instructions - first.instructions > allowed:
            return Stopped("hang", f"it ran for over {silence.instruction_limit:,} instructions", last.pc)
        now = self._monitor.progress()
        if now and now != last:
            self._first, self._latest, self._moved = first or now, now, time.monotonic()
        elif now and now.after_wfi:
            return Stopped("hang", "it waits for an interrupt", now.pc - 2)
        elif silence.overdue and time.monotonic() - self._moved > silence.seconds / 2:
            return Stopped("lost", f"QEMU sat idle and silent for {silence.seconds:.0f} s.")
        return None


@functools.cache
def die_with_parent() -> list[str]:
    """A prefix for QEMU's command, so that it cannot outlive us even if we are killed outright."""
    prefix = [shutil.which("setpriv") or "", "--pdeathsig", "KILL"]
    return prefix if prefix[0] and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def _open_pipe(stack: ExitStack) -> tuple[int, Callable[[], bytes]]:
    """QEMU's end of the line, and a reader for ours. Both ends stay open here, so QEMU's exit loses nothing."""
    our_end, device_end = os.pipe()
    stack.callback(os.close, device_end)
    stack.callback(os.close, our_end)

    def receive() -> bytes:
        time.sleep(_GATHER_SECONDS)
        return os.read(our_end, 1 << 20) if select.select([our_end], [], [], _POLL_SECONDS)[0] else b""

    return device_end, receive


def _open_uart(stack: ExitStack) -> tuple[int, Callable[[], bytes]]:
    """A serial port behind a bridge that passes bytes on in packets, as a board's USB bridge does.

    QEMU sends one byte at a time. Straight into a terminal, each wakes a kernel thread, which doubles a run's time.
    """
    device_end, gather = _open_pipe(stack)
    bridge_end, port_end = os.openpty()
    stack.callback(os.close, bridge_end)
    stack.callback(os.close, port_end)
    port = stack.enter_context(serial.Serial(os.ttyname(port_end), timeout=_PACKET_SECONDS))

    def receive() -> bytes:
        waiting, received = memoryview(gather()), []
        while waiting:
            sent = os.write(bridge_end, waiting[:_PACKET_BYTES])
            received.append(port.read(sent))
            waiting = waiting[sent:]
        return b"".join(received)

    return device_end, receive


class QemuRunner:
    is_board = False
    instructions_per_second = 10e6
    remedy = "Run `kernproof doctor`."

    def __init__(
        self, target: Target, channel: str = "uart", stack_bytes: int | None = None, *, own_core: bool = False
    ) -> None:
        self._machine = machine = machine_for(target, own_core=own_core)
        self._stands_in_for_m0 = machine is not machine_for(target, own_core=True)
        self._channel = channel
        self._qemu = find_tool(QEMU)
        self._ticks_per_instruction: float = machine.clock_hz * 2**_ICOUNT_SHIFT / 1e9
        self.key = f"{target.name} on qemu {machine.name}"
        self.instructions_per_wrap = _SYSTICK_PERIOD / self._ticks_per_instruction
        uart = {**machine.uart, "RT_CLOCK_HZ": machine.clock_hz, "RT_BAUD": 115200}
        driver = uart.pop("driver")
        defines = {**uart, "RT_TICKS_IN_1000_INSTRUCTIONS": round(1000 * self._ticks_per_instruction)}
        self.platform = Platform(
            code=machine.code,
            ram=machine.ram,
            cases=machine.cases,
            channel=FIRMWARE / "boards" / (driver if channel == "uart" else "semihosting.c"),
            defines=(
                "RT_RESET_WHEN_DONE",
                f"RT_MAINLINE={machine.mainline:d}",
                *(f"{name}={value}u" for name, value in defines.items()),
            ),
            guard_bytes=1024,
            # Without an MPU this is a canary, which costs time to paint.
            stack_guard_bytes=256 * 1024 if machine.mainline else 1024,
            stack_bytes=stack_bytes or STACK_BYTES,
            shadow=machine.shadow,
            mainline=machine.mainline,
        )

    def describe(self) -> dict[str, Any]:
        version = qemu_version(self._qemu)
        return {"kind": "qemu", "version": version, "machine": self._machine.name, "channel": self._channel}

    def _command(self, image: Image, run_id: int, first_case: int) -> list[str]:
        shadow, program = image.shadow, refusing_program(image) if self._stands_in_for_m0 else image.elf
        launch = f"loader,addr={image.symbols['rt_launch']},data={first_case << 32 | run_id},data-len=8"
        if self._channel == "uart":
            channel = ["-chardev", "stdio,id=uart,signal=off", "-serial", "chardev:uart"]
        else:
            channel = ["-semihosting-config", "enable=on,target=native"]
        return [
            *(*die_with_parent(), self._qemu, "-machine", self._machine.name, *self._machine.options),
            *("-nodefaults", "-display", "none", "-no-reboot", *channel, *Monitor.OPTIONS),
            *("-icount", f"shift={_ICOUNT_SHIFT},align=off,sleep=off", "-kernel", str(program)),
            *("-device", f"loader,file={_BATCH},addr={image.cases.start},force-raw=on", "-device", launch),
            *(("-device", f"loader,file={SHADOW},addr={shadow.start},force-raw=on") if shadow else ()),
        ]

    @contextmanager
    def start(
        self, image: Image, batch: bytes, run_id: int, first_case: int, options: Sequence[str] = ()
    ) -> Iterator[QemuLine]:
        """`options` are more of QEMU's own."""
        # A lock-up aborts QEMU, which must not leave a core file of several gigabytes.
        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kernproof-")))
            (folder / _BATCH).write_bytes(batch)
            if image.shadow:
                (folder / SHADOW).symlink_to(image.elf.with_name(SHADOW))
            output, receive = (_open_uart if self._channel == "uart" else _open_pipe)(stack)
            log = stack.enter_context((folder / _LOG).open("wb"))
            monitor = Monitor(folder, stack)
            command = [*self._command(image, run_id, first_case), *options]
            # In a group of its own, where Ctrl-C does not reach it: that is for us, or for a debugger, to act on.
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=output, stderr=log, process_group=0)
            )
            stack.callback(process.kill)
            yield QemuLine(process, receive, folder, monitor)

    def _instructions(self, ticks: int) -> int:
        return round(ticks / self._ticks_per_instruction)

    def check_hello(self, hello: Hello) -> None:
        if core_of(hello.cpuid) != self._machine.core:
            raise KernproofError(
                f"QEMU's {self._machine.name} has {core_of(hello.cpuid)}, not {self._machine.core}. "
                "Use QEMU 7.2 or later."
            )
        counted = self._instructions(hello.long_loop_ticks - hello.short_loop_ticks)
        if counted != hello.loop_extra:
            raise KernproofError(
                f"QEMU's {self._machine.name} counted {counted} instructions in a loop of {hello.loop_extra}, "
                "so its timer cannot be trusted. Use QEMU 7.2, which is tested."
            )

    def measure(self, hello: Hello, cost: Cost) -> tuple[int | None, int | None]:
        ticks = cost.wraps * _SYSTICK_PERIOD + cost.ticks - cost.calls * hello.short_loop_ticks
        overhead = cost.wraps * _TICK_HANDLER_INSTRUCTIONS - cost.calls * _SHORT_LOOP_INSTRUCTIONS
        return self._instructions(ticks) - overhead - cost.excess, None
