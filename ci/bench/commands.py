"""Times every command on a small and a large input, and prints the table for docs/measurements.md.

The times are for a warm cache, so run `make test-qemu` first.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from edits import copy_of_snapshot

from kernproof.build.libraries.snapshot import snapshot
from kernproof.storage import cache_root

ROOT = Path(__file__).resolve().parents[2]
# A quicker command is run twice, and so is one that had to fill the cache. The better time counts.
REPEAT_SECONDS = 2
KWS, RESNET = "kws_ref_model.tflite", "pretrainedResnet_quant.tflite"
M4, M55 = "--target=cortex-m4", "--target=cortex-m55"
CASE = "--case={kernel: arm_avgpool_s8, input: [1, 4, 4, 3]}"
LAYER = "--case={kernel: arm_convolve_wrapper_s8, input: [1, 48, 48, 16], filter: [3, 3], out_channels: 32}"
SUITE = "make test-qemu"


class Input(NamedTuple):
    words: str
    arguments: tuple[str, ...] = ()
    status: int = 0
    # It takes too long to repeat, or a second time would find its answer in the cache.
    once: bool = False


class Time(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def edited(folder: Path, source: str) -> tuple[str, str]:
    """Gives OLD and NEW for a harmless edit that changes the machine code, and that no cache has seen."""
    path = copy_of_snapshot(folder) / "Source" / source
    head, brace, body = path.read_text().partition(")\n{\n")
    path.write_text(f"{head}{brace}    (void)(volatile int){{{secrets.randbits(30)}}};\n{body}")
    return str(snapshot()), str(path.parents[2])


def inputs(folder: Path, models: Path) -> dict[str, tuple[Input | None, Input]]:
    """In an order in which each finds the results that it reads."""
    kws, resnet = str(models / KWS), str(models / RESNET)
    relu = edited(folder / "relu", "ActivationFunctions/arm_relu6_s8.c")
    convolution = edited(folder / "convolution", "ConvolutionFunctions/arm_convolve_s8.c")
    (folder / "commands.gdb").write_text("backtrace\n")
    return {
        "run": (
            Input("One case", (M4, CASE)),
            Input("`arm_svdf_s8` on six targets", ("--kernel=arm_svdf_s8", "--out=kernel")),
        ),
        SUITE: (None, Input("Every kernel on six targets", once=True)),
        "model": (Input("Keyword spotting", (M4, kws)), Input("ResNet", (M4, resnet))),
        "model --mhz": (Input("Keyword spotting", ("80", M4, kws)), Input("ResNet", ("80", M4, resnet))),
        "fuzz": (
            Input("100 cases of a pooling kernel", (M4, "--seed=1", "--count=100", "--kernel=arm_max_pool_s8")),
            Input("10,000 of a convolution", (M4, "--seed=1", "--count=10000", "--kernel=arm_convolve_s8")),
        ),
        "diff": (
            Input("An edit to `arm_relu6_s8.c`", (*relu, M4, "--threshold=inf"), once=True),
            Input("One to `arm_convolve_s8.c`, on six targets", (*convolution, "--threshold=inf"), once=True),
        ),
        "report": (Input("One kernel's results", ("kernel",)), Input("The suite's", ("suite",))),
        "compare": (Input("One kernel's results", ("kernel", "kernel")), Input("The suite's", ("suite", "suite"))),
        "reproduce": (
            Input("One defect", ("kernel", M4, "--strict", "--out=one"), status=1),
            Input("All that the suite meets on the M55", ("suite", M55, "--strict", "--out=all"), status=1),
        ),
        "workaround": (Input("Keyword spotting", (M4, kws)), Input("The library, on six targets")),
        "scratch": (Input("One layer", (M4, LAYER)), Input("Every shape, on the M4 and M55", (M4, M55))),
        "bench": (Input("One kernel", (M4, "--kernel=kp_nchw_to_nhwc_s8")), Input("All, on the M4 and M55")),
        "debug": (
            Input("One case", (M4, CASE, "--batch=commands.gdb")),
            Input("A layer of 10 million MACs", (M4, LAYER, "--batch=commands.gdb")),
        ),
        "list": (Input("One kernel", ("arm_convolve_s8",)), Input("All kernels")),
        "doctor": (Input("One target", (M4,)), Input("Six targets")),
    }


def timed(name: str, given: Input, folder: Path) -> Time:
    command, start = [sys.executable, "-m", "kernproof", *name.split(), *given.arguments], folder
    if name == SUITE:
        command, start = ["ci/conformance.sh"], ROOT
    variables = {**os.environ, "OUT": str(folder / "suite"), "TARGET": "", "KERNEL": "", "CMSIS_NN": ""}
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=start, env=variables, stdout=log, stderr=log)
        _, ending, used = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(ending)
        if child.returncode != given.status:
            log.seek(0)
            sys.exit(f"{name} ({given.words}) gave status {child.returncode}:\n{log.read()[-2000:]}")
    return Time(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def cells(name: str, given: Input | None, folder: Path, *, cpu: bool) -> list[str]:
    if given is None:
        return ["", "", ""]
    cached = set(cache_root().glob("*/*"))
    times = [timed(name, given, folder)]
    if not given.once and (times[0].wall < REPEAT_SECONDS or set(cache_root().glob("*/*")) - cached):
        times.append(timed(name, given, folder))
    best = min(times)
    return [given.words, f"{best.cpu if cpu else best.wall:.1f} s", f"{best.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help=f"A folder with MLPerf Tiny's {KWS} and {RESNET}.")
    parser.add_argument("--cpu", action="store_true", help="Give the CPU time of all processes, for a busy computer.")
    parser.add_argument(
        "--only", action="append", metavar="COMMAND", help="Time only this row. Some need `run`. Repeatable."
    )
    parser.add_argument("--suite", type=Path, metavar="DIR", help=f"Read these results, in place of running {SUITE}.")
    options = parser.parse_args()
    if missing := [name for name in (KWS, RESNET) if not (options.models / name).is_file()]:
        parser.error(f"{options.models} lacks {' and '.join(missing)}.")
    with tempfile.TemporaryDirectory(prefix="kernproof-") as name:
        folder = Path(name)
        rows = inputs(folder, options.models.resolve())
        if options.suite:
            (folder / "suite").mkdir()
            (folder / "suite/results.json").symlink_to(options.suite.resolve() / "results.json")
            del rows[SUITE]
        print("| Command | Small input | Time | Memory | Large input | Time | Memory |\n|---|---|--:|--:|---|--:|--:|")
        for command, both in rows.items():
            if command in (options.only or rows):
                figures = [cell for given in both for cell in cells(command, given, folder, cpu=options.cpu)]
                print(f"| `{command}` | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
