import functools
import json
import subprocess
from pathlib import Path

import pytest

from kernproof.build.libraries.snapshot import snapshot
from support import kernproof, read_results
from support.small_models import Layers, chain, moved
from support.tflite_models import build_model

STAND_IN = Path(__file__).with_name("stand_in")
SOURCES = STAND_IN / "tensorflow/lite/micro"
MACHINE = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=soft", "-O2", "-ffunction-sections"]


class Bench:
    """A folder with builds of the stand-in runtime, and `net.tflite`: a dense layer, a reshape and a dense layer."""

    def __init__(self, folder):
        self.folder = folder
        self.flags = ["-DTF_LITE_STATIC_MEMORY", f"-I{STAND_IN}", f"-I{snapshot()}/Include"]
        self.archive, self.kernels = functools.cache(self._archive), functools.cache(self._kernels)
        make = Layers()
        steps = lambda x: make.dense(x, 8), lambda x: moved("RESHAPE", x, (1, 8), [1, 8]), lambda x: make.dense(x, 3)
        self.save("net.tflite", *chain(make.tensor((1, 20)), *steps))

    def save(self, name, *layers):
        (self.folder / name).write_bytes(build_model(*layers))
        return name

    def compile(self, source, output, *flags):
        """Returns its entry for a compile_commands.json."""
        is_cxx = source.suffix == ".cc"
        compiler = ["arm-none-eabi-g++", "-std=c++17"] if is_cxx else ["arm-none-eabi-gcc"]
        command = [*compiler, *MACHINE, *flags, "-c", str(source), "-o", output]
        subprocess.run(command, cwd=self.folder, check=True)
        return {"directory": str(self.folder), "file": str(source), "arguments": command}

    @functools.cached_property
    def interpreter(self):
        return self.compile(SOURCES / "micro_interpreter.cc", "interpreter.o", *self.flags)

    def _kernels(self, flaw):
        return self.compile(SOURCES / "kernels.cc", f"kernels-{flaw}.o", *self.flags, f'-DFLAW="{flaw}"')

    def _archive(self, flaw="none"):
        objects = [entry["arguments"][-1] for entry in (self.interpreter, self.kernels(flaw))]
        subprocess.run(["arm-none-eabi-ar", "rc", f"{flaw}.a", *objects], cwd=self.folder, check=True)
        return "--runtime", f"{flaw}.a", f"--runtime-cflags={' '.join(self.flags)}"

    def commands(self, name, library):
        """A build that compiles its own CMSIS-NN, as far as a dense layer needs it."""
        stems = ("arm_fully_connected_s8", "arm_fully_connected_get_buffer_sizes_s8", "arm_nn_vec_mat_mult_t_s8")
        sources = [next(library.rglob(f"{stem}.c")) for stem in stems]
        entries = [self.compile(path, f"{name}-{path.stem}.o", f"-I{library}/Include") for path in sources]
        (self.folder / name).mkdir()
        path = self.folder / name / "compile_commands.json"
        path.write_text(json.dumps([self.interpreter, self.kernels("none"), *entries]))
        return path

    def model(self, *arguments, file="net.tflite", out="out"):
        """The status, the text and the stored results."""
        done = kernproof("model", file, *arguments, "-j1", "--no-worst-case", "--out", out, cwd=self.folder)
        has_results = "Results:" in done.stdout
        return done.returncode, done.stdout + done.stderr, read_results(self.folder / out) if has_results else None


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("runtime"))
