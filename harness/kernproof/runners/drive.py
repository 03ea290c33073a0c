"""Sees a batch through on any runner, so that every case gets exactly one answer."""

import secrets
import time
from collections.abc import Generator, Sequence

from kernproof.errors import KernproofError
from kernproof.program.image import Image
from kernproof.program.table import Row, encode_batch
from kernproof.protocol import CODE_PATHS, Frame, FrameReader, FrameType, Hello, Observation, observe
from kernproof.runners.base import Runner, Stopped

# How long a runner may be silent, beyond the time that the case itself is allowed.
PATIENCE_SECONDS = 10.0
# A second stop at the same case, on a fresh start, is that case's doing.
ATTEMPTS = 2


class Driver:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.hello: Hello | None = None

    def run(self, image: Image, rows: Sequence[Row]) -> list[Observation | Stopped]:
        batch = encode_batch(rows, image.kernels, self.runner.instructions_per_wrap)
        answers: dict[int, Observation | Stopped] = {}
        stops: dict[int, int] = {}
        while (first := _first_missing(answers, len(rows))) is not None:
            greeted, stop = self._attempt(image, batch, rows, first, answers)
            culprit = _first_missing(answers, len(rows))
            if culprit is None:
                break
            stops[culprit] = stops.get(culprit, 0) + 1
            if stops[culprit] >= ATTEMPTS:
                if not greeted:
                    raise KernproofError(
                        f"The firmware did not start ({self.runner.key}: {stop.detail or stop.cause}). "
                        "Run `kernproof doctor`."
                    )
                answers[culprit] = stop
        return [answers[index] for index in range(len(rows))]

    def _attempt(
        self, image: Image, batch: bytes, rows: Sequence[Row], first: int, answers: dict[int, Observation | Stopped]
    ) -> tuple[bool, Stopped]:
        """Adds to `answers`. Returns whether the firmware started, and why the first case left has no answer."""
        greeted, current = False, first
        frames: list[Frame] = []
        damaged = Stopped("lost", "Its output was damaged on the line.")
        incoming = self._frames(image, batch, rows, first)
        try:
            for frame in incoming:
                if frame.type == FrameType.HELLO:
                    if greeted:
                        raise Stopped("reset")
                    greeted = True
                    self._greet(image, Hello.parse(frame.payload), len(rows))
                elif frame.type == FrameType.END or not greeted:
                    break
                elif frame.type != FrameType.DONE:
                    frames.append(frame)
                else:
                    if observation := observe(frames, frame):
                        answers.setdefault(frame.case, observation)
                    frames, current = [], frame.case + 1
                    if len(answers) == len(rows):
                        break
        except Stopped as stop:
            return greeted, stop if _first_missing(answers, len(rows)) == current else damaged
        finally:
            incoming.close()
        return greeted, damaged

    def _frames(self, image: Image, batch: bytes, rows: Sequence[Row], first: int) -> Generator[Frame, None, None]:
        run_id = secrets.randbits(32)
        reader = FrameReader(run_id)
        with self.runner.start(image, batch, run_id, first) as line:
            allowed, heard = 0.0, time.monotonic()
            try:
                while True:
                    for frame in reader.feed(line.read()):
                        yield frame
                        running = max(first, frame.case + (frame.type == FrameType.DONE))
                        limit = rows[min(running, len(rows) - 1)].instruction_limit
                        allowed, heard = limit / self.runner.instructions_per_second, time.monotonic()
                    if time.monotonic() - heard > PATIENCE_SECONDS + allowed:
                        raise line.explain_silence(PATIENCE_SECONDS + allowed)
            except Stopped:
                yield from reader.feed(b"", last=True)
                raise

    def _greet(self, image: Image, hello: Hello, case_count: int) -> None:
        self.runner.check_hello(hello)
        built = CODE_PATHS.get(hello.features)
        if built != image.build.path:
            raise KernproofError(
                f"The firmware for {image.build.target.name} reports the {built} code path, where the compiler "
                f"promised {image.build.path}. Check the compiler and any -D flags."
            )
        if hello.case_count != case_count:
            raise KernproofError(
                f"{self.runner.key} found {hello.case_count} cases in its memory, not {case_count}: "
                "the load failed. Check the memory map."
            )
        self.hello = hello


def _first_missing(answers: dict[int, Observation | Stopped], count: int) -> int | None:
    return next((index for index in range(count) if index not in answers), None)
