"""QEMU's Cortex-M55 has 512 KB for code, which a sanitized or unoptimised library can outgrow."""

from support import kernproof, read_results

PROTOTYPE = "void {}(const int8_t *input, int8_t *output, uint32_t total_size)"


def run_copies(folder, **ballast):
    header, source, project = ["#include <stdint.h>"], ['#include "copy.h"'], ['sources = "copy.c"\nheaders = "copy.h"']
    for name, size in ballast.items():
        header.append(PROTOTYPE.format(name) + ";")
        source.append(f"const char {name}_ones[{size}] = {{1, 1}};\n{PROTOTYPE.format(name)} {{")
        source.append(f"while (total_size--) output[total_size] = input[total_size] * {name}_ones[total_size % 2]; }}")
        project.append(f'[kernels.{name}]\nimplements = "arm_reshape_s8"')
    for file, lines in {"copy.h": header, "copy.c": source, "kernproof.toml": project}.items():
        (folder / file).write_text("\n".join(lines) + "\n")
    return kernproof("run", "--target", "cortex-m55", "--out", "out", cwd=folder)


def test_kernels_that_do_not_fit_together_get_programs_of_their_own(tmp_path):
    done = run_copies(tmp_path, one=300_000, other=300_000)
    assert done.returncode == 0, done.stderr
    assert {result["kernel"] for result in read_results(tmp_path / "out")["results"]} == {"one", "other"}


def test_a_kernel_that_does_not_fit_alone_is_refused_with_its_size(tmp_path):
    done = run_copies(tmp_path, one=600_000)
    assert (done.returncode, "has 524,288 for code" in done.stderr) == (2, True), done.stderr
