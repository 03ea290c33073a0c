"""`kernproof workaround`, and `--workarounds`, on the default library."""

import re
import shlex
import subprocess

import pytest

from kernproof.build.compiler import STRICT_WARNINGS
from kernproof.build.libraries.snapshot import snapshot
from kernproof.build.tools import GCC
from kernproof.engine.executor import Executor
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings
from kernproof.spec.catalogue import matches
from kernproof.spec.generate import sweep_case
from kernproof.tasks.workaround.linking import survey
from kernproof.tasks.workaround.routes import table
from kernproof.tasks.workaround.source import LiveDefect, write_source
from support import edited_snapshot, kernproof, read_results
from support.pte_models import build_pte, conv_call, image
from support.small_models import VALID, Layers, chain
from support.tflite_models import build_model

M55 = ("--target", "cortex-m55", "-j", "1")
ROUTED = {name for route in table().routes for name in route.when}
# docs/workarounds.md says why each has none.
NO_WORKAROUND = {
    *("lstm-state-dropped", "lstm-16-bit-size", "svdf-16-bit-rank"),
    *("requantise-once-top-bit", "requantise-once-helium-shift"),
    *("float-max-pool-row-end", "float-minimum-maximum-row-scalar", "float-lstm-gate-activation"),
    *("float16-exp-floor", "float16-exp-floor-scalar-helium"),
}


@pytest.fixture(scope="module")
def found():
    return survey(make_plan(Settings(targets=("cortex-m4", "cortex-m55"), kernels=("arm_*",))), 1)


def test_every_harmful_defect_that_a_model_can_meet_has_a_route_or_is_listed(found):
    # Those that list no release show only with --sanitize.
    defects = [defect for defect in found.plan.defects if defect.releases]
    harmful = {d.id for d in defects if d.defect_class in ("model", "compiler") and d.kinds != ("over-read",)}
    assert (harmful - ROUTED, ROUTED - {defect.id for defect in defects}) == (NO_WORKAROUND, set())


def test_covered_defects_no_longer_occur_and_nothing_else_breaks(found):
    plan, covered = found.linked(), [d for d in found.plan.defects if d.id in found.workarounds.covered]
    assert {d.id for d in found.plan.defects if found.targets_of(d)} & ROUTED == set(found.workarounds.covered)
    globs = [glob for defect in covered for glob in defect.kernels]
    kernels = [kernel for kernel in plan.kernels if matches(kernel.name, globs)]
    drawn = [sweep_case(kernel, 0, index) for kernel in kernels for index in range(12)]
    with Executor(plan) as executor:
        for setup in plan.setups:
            results = executor.check([defect.case for defect in covered] + drawn, setup)
            assert [result for result in results if result.is_wrong] == []
            assert {result.outcome for result in results[: len(covered)]} <= {"pass", "known"}


def test_the_file_compiles_without_a_warning_whichever_defects_are_live(found, tmp_path):
    builder, inner = found.plan.setups[0].builder, (snapshot() / "Include/arm_nnsupportfunctions.h").read_text()
    api, files = builder.library_api(found.plan.libraries.cmsis_nn), []
    for number, names in enumerate([(), ROUTED, *(route.when for route in table().routes)]):
        live = dict.fromkeys(names, LiveDefect("A title", frozenset(["dsp"])))
        files.append(tmp_path / f"{number}.c")
        files[-1].write_text(write_source(live, ("dsp", "mve"), api, inner, ["*/ a user's text"]).text)
    command = [GCC, *builder.build.flags, *STRICT_WARNINGS, "-O0", "-S", f"-I{snapshot() / 'Include'}", *files]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_a_failing_model_gives_two_commands_that_mend_it(tmp_path):
    make = Layers()
    row = chain(make.tensor((1, 1, 7, 4)), lambda x: make.conv(x, taps=(1, 2), stride=(1, 3), padding=VALID), make.conv)
    (tmp_path / "m.tflite").write_bytes(build_model(*row))
    failed = kernproof("model", "m.tflite", "--require-all", *M55, cwd=tmp_path)
    write, prove = (shlex.split(line)[1:] for line in re.findall(r"(?:write|prove) it: +(.*)", failed.stdout))
    assert (failed.returncode, write) == (1, ["workaround", "--target", "cortex-m55"])

    done = kernproof(*prove, cwd=tmp_path)
    assert (done.returncode, "a workaround avoids conv-1xn-uneven-padding" in done.stdout) == (0, True), done.stdout
    rerouted, other = (
        next(r for r in read_results(tmp_path / "build/results")["results"] if r["layer"] == n) for n in (0, 1)
    )
    assert (rerouted["scratch_bytes"] > 0, "avoided" in other) == (True, False)
    assert 0 < other["instructions"] - other["cost_without_workarounds"] < 150

    done = kernproof(*write, "--out", "fix", cwd=tmp_path)
    assert (done.returncode, "have no workaround" in done.stdout, "svdf-16-bit-rank" in done.stdout) == (0, True, True)
    # As a user links it: with the library's sources, and nothing of ours.
    (tmp_path / "main.c").write_text('#include "arm_nnfunctions.h"\nint main(void) { return !arm_softmax_s16; }\n')
    library = snapshot().glob("Source/Softmax*/*s16.c")
    flags = ["-mcpu=cortex-m4", "-ffunction-sections", "-Wl,--gc-sections,-u,arm_softmax_s16", "--specs=nosys.specs"]
    sources = ["main.c", "fix/kp_workarounds.c", *library, "@fix/kp_workarounds.flags", f"-I{snapshot() / 'Include'}"]
    linked = subprocess.run([GCC, *flags, "-w", *sources, "-Wl,-Map=map"], capture_output=True, text=True, cwd=tmp_path)
    assert linked.returncode == 0, linked.stderr


@pytest.mark.parametrize("planned", [28, 32])
def test_a_rerouted_call_stays_within_scratch_that_was_planned_ahead(planned, tmp_path):
    source = image(1, 4, 1, 7)
    call = conv_call(source, image(1, 5, 1, 2), (1, 2), (1, 3), planned=planned)
    (tmp_path / "m.pte").write_bytes(build_pte([source], call))
    done = kernproof("model", "m.pte", "--workarounds", *M55, cwd=tmp_path)
    result = read_results(tmp_path / "build/results")["results"][0]
    assert (done.returncode, result["avoided"]) == (0, ["conv-1xn-uneven-padding"]), done.stdout
    assert bool(result["scratch_touched_bytes"]) == (planned == 32)


@pytest.mark.parametrize("more", [(), ("--kernel", "arm_softmax_s16")])
def test_workarounds_link_with_a_library_that_has_float_kernels(tmp_path, more):
    prototype = "void arm_reshape_f16(const _Float16 *input, _Float16 *output, uint32_t total_size)"
    declared = f"#if ARM_NN_ENABLE_F16\n{prototype};\n#endif\nvoid arm_relu6_s8("
    library = edited_snapshot(tmp_path / "nn", ("arm_nnfunctions.h", "void arm_relu6_s8(", declared))
    (library / "Include/arm_nnfunctions_flt.h").touch()
    (library / "Source/ReshapeFunctions/arm_reshape_f16.c").write_text(
        f'#include "arm_nnfunctions.h"\n{prototype} {{ memcpy(output, input, 2 * total_size); }}\n'
    )
    chosen = ("--cmsis-nn", library, "--kernel", "arm_reshape_f16", *more, "--target", "cortex-m4")
    done = kernproof("run", "--workarounds", "--strict", *chosen, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
