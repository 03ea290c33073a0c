"""The examples, from a user's own folder, against the installed wheel."""

import shutil
import subprocess
import sys

import pytest
import yaml

from support import ROOT, kernproof, kinds, read_results, replay_arguments
from support.wheel import install_wheel

M4 = ("--target=cortex-m4", "-j1")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("wheel"))


def example(name, tmp_path, *edit):
    """A copy of an example. `edit` is a file, and the old and new text."""
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path / "my project")
    if edit:
        text = (folder / edit[0]).read_text()
        assert edit[1] in text
        (folder / edit[0]).write_text(text.replace(*edit[1:]))
    return folder


def outcomes(folder):
    return {(result["kernel"], result["outcome"]) for result in read_results(folder / "build/results")["results"]}


def test_the_examples(wheel, tmp_path):
    for name, kernel in (("own_kernel", "halve_image"), ("new_operator", "moving_sum_s16")):
        folder = example(name, tmp_path / name)
        done = kernproof("run", *M4, cwd=folder, env=wheel)
        assert (done.returncode, outcomes(folder)) == (0, {(kernel, "pass")}), done.stderr

    folder = example("drop_in_kernel", tmp_path)
    command = [sys.executable, "-m", "pytest", "-k", "m55"]
    done = subprocess.run(command, cwd=folder, env=wheel, capture_output=True, text=True)
    assert (done.returncode, "3 passed, 4 deselected" in done.stdout) == (0, True), done.stdout
    assert outcomes(folder) == {("dense_s8", "pass")}
    assert read_results(folder / "build/results")["run"]["library"]["name"] == "CMSIS-NN"
    done = subprocess.run([*command, "-o", "addopts="], cwd=folder, env=wheel, capture_output=True, text=True)
    assert (done.returncode, "Conformance needs its plugin" in done.stdout) == (2, True)

    folder = example("own_kernel", tmp_path / "fuzz", "src/pool.c", "block < depth;", "block < depth && block < 8;")
    done = kernproof("fuzz", "--count", 100, *M4, cwd=folder, env=wheel)
    (result,) = read_results(folder / "build/results")["results"]
    assert (done.returncode, result["case"]["input"]) == (1, [1, 2, 2, 12])
    assert yaml.safe_load((folder / "build/results" / result["case_file"]).read_text()) == [result["case"]]
    assert kernproof(*replay_arguments(done.stdout), cwd=folder, env=wheel).returncode == 1


_COPY_H = """#include <stdint.h>
enum { FINE = 7 };
struct run { const int8_t *from; int count; };
int copy(const struct run *run, int8_t *to, int8_t *work, int status);
int copy_room(int bytes);
"""
_COPY_C = """#include "copy.h"
#include <string.h>
int copy(const struct run *run, int8_t *to, int8_t *work, int status)
{
    memcpy(to, memcpy(work, run->from, run->count), run->count);
    return status;
}
"""
_ROOM_S = ".syntax unified\n.thumb\n.global copy_room\n.type copy_room, %function\ncopy_room: bx lr\n"
_COPY_TOML = """sources = ["*.c", "*.S"]
headers = "copy.h"
known-defects = "defects.yaml"
""" + "".join(
    f"""[kernels.{name}]
function = "copy"
implements = "reshape"
scratch = {scratch}
status = "FINE"
arguments.run = {{ from = "input", count = "total_size" }}
arguments.to = "output"
arguments.work = "scratch"
arguments.status = "FINE"
arguments.bytes = "total_size"
"""
    for name, scratch in {"asks": '"copy_room"', "exact": '"total_size"', "short": '"total_size - 1"'}.items()
)


def test_scratch_structs_status_and_assembly(tmp_path):
    for name, text in {"copy.h": _COPY_H, "copy.c": _COPY_C, "room.S": _ROOM_S, "kernproof.toml": _COPY_TOML}.items():
        (tmp_path / name).write_text(text)
    defect = {"id": "mine", "title": "Short", "kernels": "short", "kind": "overwrite", "cause": "One byte too few."}
    defect |= {"when": "buffer == 'scratch'", "case": {"kernel": "short"}}
    (tmp_path / "defects.yaml").write_text(yaml.safe_dump(defect))
    cases = "".join(f"- {{kernel: {name}, input: 9}}\n" for name in ("asks", "exact", "short"))
    done = kernproof("run", "--case", cases, *M4, cwd=tmp_path)
    assert (done.returncode, "Known defect mine" in done.stdout) == (1, True), done.stderr
    results = read_results(tmp_path / "build/results")["results"]
    assert [("overwrite" in kinds(result), result["outcome"], result["scratch_bytes"]) for result in results] == [
        (False, "pass", 9),
        (False, "pass", 9),
        (True, "fail", 8),
    ]


_CONV = """#include <stdint.h>
void conv(const int8_t *input_data, int8_t *output_data)"""


@pytest.mark.parametrize(
    ("upscale", "status", "words"),
    [(1, 1, "never written"), (2, 2, "`upscale` needs a parameter called upscale_dims")],
)
def test_only_a_real_upscale_needs_its_parameter_and_the_message_names_it(tmp_path, upscale, status, words):
    (tmp_path / "conv.h").write_text(_CONV + ";\n")
    (tmp_path / "conv.c").write_text(_CONV + " { (void)input_data, (void)output_data; }\n")
    (tmp_path / "kernproof.toml").write_text(
        'sources = "conv.c"\nheaders = "conv.h"\n[kernels.conv]\nimplements = "arm_convolve_s8"\n'
        f"only = {{ groups = 1, upscale = {upscale} }}\n"
    )
    done = kernproof("run", "--case", "{kernel: conv}", *M4, cwd=tmp_path)
    assert (done.returncode, words in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr


def test_a_failure_shows_the_interval_that_was_allowed(tmp_path):
    prototype = "void flat(float *output_data, int num_rows, int row_size)"
    (tmp_path / "flat.h").write_text(prototype + ";\n")
    (tmp_path / "flat.c").write_text(
        prototype + " { for (int i = 0; i < num_rows * row_size; i++) output_data[i] = 2; }\n"
    )
    (tmp_path / "kernproof.toml").write_text(
        'sources = "flat.c"\nheaders = "flat.h"\n[kernels.flat]\nimplements = "arm_softmax_f32"\n'
    )
    done = kernproof("run", "--case", "{kernel: flat, input: [1, 7], spread: 0}", *M4, cwd=tmp_path)
    (result,) = read_results(tmp_path / "build/results")["results"]
    low, high = result["findings"][0]["first"][0]["allowed"]
    assert low < 1 / 7 < high
    assert f"(allowed: {low} to {high}), got 2.0" in done.stdout


def test_arguments_may_name_the_members_that_list_shows_of_a_struct_that_can_be_null(tmp_path):
    prototype = "int same(const signed char *input, signed char *output, int count)"
    (tmp_path / "same.h").write_text(prototype + ";\n")
    (tmp_path / "same.c").write_text(prototype + " { while (count--) output[count] = input[count]; return 0; }\n")
    (tmp_path / "kernproof.toml").write_text(
        'sources = "same.c"\nheaders = "same.h"\n[kernels.same]\nimplements = "kp_resize_linear_s8"\n'
        'arguments.count = "params.input.c * params.output_h * params.output_w"\n'
    )
    done = kernproof("run", "--case", "{kernel: same, input: [1, 2, 3, 4], size: [3, 4]}", *M4, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_stand_in_for_one_of_our_kernels_needs_none_of_its_statuses_and_gets_no_misuse(tmp_path):
    prototype = "void interleave(const signed char *input, signed char *output, int images, int depth, int pixels)"
    (tmp_path / "interleave.h").write_text(prototype + ";\n")
    (tmp_path / "interleave.c").write_text(
        prototype + " { for (int n = 0; n < images; n++, input += depth * pixels) for (int p = 0; p < pixels; p++)\n"
        "for (int c = 0; c < depth; c++) *output++ = input[c * pixels + p]; }\n"
    )
    (tmp_path / "kernproof.toml").write_text(
        'sources = "interleave.c"\nheaders = "interleave.h"\n[kernels.interleave]\nimplements = "kp_nchw_to_nhwc_s8"\n'
        'arguments = { images = "shape.n", depth = "shape.c", pixels = "shape.h * shape.w" }\n'
    )
    done = kernproof("run", "--no-guide", *M4, cwd=tmp_path)
    results = read_results(tmp_path / "build/results")["results"]
    assert done.returncode == 0, done.stdout + done.stderr
    assert not any("misuse" in result["case"] for result in results if result["outcome"] == "pass")
