"""`kernproof workaround`, and `--workarounds`, on the default library."""

import re
import shlex
import subprocess
from dataclasses import replace

import pytest

from kernproof.build.compiler import STRICT_WARNINGS
from kernproof.build.libraries.snapshot import snapshot
from kernproof.build.tools import GCC
from kernproof.engine.executor import Executor
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings
from kernproof.spec.catalogue import matches
from kernproof.spec.generate import sweep_case
from kernproof.tasks.workaround.linking import source_for, survey
from kernproof.tasks.workaround.routes import table
from kernproof.tasks.workaround.scope import Scope
from kernproof.tasks.workaround.source import LiveDefect, write_source
from kernproof.verdict.foresight import is_harmful
from support import KERNELS, edited_snapshot, kernproof, read_results
from support.pte_models import build_pte, conv_call, image
from support.small_models import VALID, Layers, alike, chain, softmax
from support.tflite_models import Layer, build_model

M55 = ("--target", "cortex-m55", "-j", "1")
ROUTED = {name for route in table().routes for name in route.when}
# docs/workarounds.md says why each has none.
NO_WORKAROUND = {
    *("lstm-state-dropped", "lstm-16-bit-size", "svdf-16-bit-rank"),
    *("requantise-once-top-bit", "requantise-once-helium-shift"),
    *("float-max-pool-row-end", "float-minimum-maximum-row-scalar", "float-lstm-gate-activation"),
    *("float16-exp-floor", "float16-exp-floor-scalar-helium"),
}


def wrapped(folder):
    return re.findall(r"--wrap=(\w+)", (folder / "kp_workarounds.flags").read_text())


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


def test_every_route_whose_function_the_default_library_has_is_right_when_forced_on(found, monkeypatch):
    """Most are for defects of later releases, and would otherwise never run here."""
    plan, defects = found.plan, [defect for defect in found.plan.defects if defect.id in ROUTED]
    source = source_for(plan, dict.fromkeys(ROUTED, LiveDefect("Forced", frozenset(["dsp", "mve"]))), Scope(defects))
    # The default library has no groups, and the wrappers are made to see them all the same.
    text = source.text.replace("CHANNELS input_dims->c, input_dims->c", "CHANNELS input_dims->c, filter_dims->c")
    forced = replace(found.workarounds, source=text, wrapped=source.wrapped, covered=tuple(source.covered))
    linked, latent = replace(found, workarounds=forced).linked(), source.covered - set(found.workarounds.covered)
    own = [on_the_default_library(defect.case) for defect in defects if defect.id in latent]
    globs = [glob for defect in defects if defect.id in latent for glob in defect.kernels]
    kernels = [kernel for kernel in linked.kernels if matches(kernel.name, globs) and not kernel.is_float]
    with Executor(linked) as executor:
        for setup in linked.setups:
            drawn = executor.check([sweep_case(kernel, 1, index) for kernel in kernels for index in range(6)], setup)
            with monkeypatch.context() as patch:
                patch.setattr("kernproof.ops.convolution.require_v6", lambda *_: None)
                results = executor.check(own, setup)
            assert [result for result in (*results, *drawn) if result.is_wrong] == []
            assert {result.outcome for result in results} <= {"pass", "known"}
    assert len(own) >= 21


def test_the_plain_average_is_right_with_padding_strides_batches_and_a_clamp(found):
    keys = {"input": (2, 258, 259, 2), "filter": (257, 258), "stride": (2, 3), "padding": (1, 2, 3, 4)}
    data = [{}, {"data_pattern": "greatest"}, {"data_pattern": "rising", "activation": (-20, 30)}]
    plan = found.linked()
    with Executor(plan) as executor:
        results = executor.check([KERNELS["arm_avgpool_s16"].case(keys | item) for item in data], plan.setups[0])
    assert [result.outcome for result in results] == ["pass"] * 3


def on_the_default_library(case):
    """It has no wrapper for transpose convolutions. Only its wrapper in plain C, for no bias, can take groups."""
    kernel = KERNELS[case.kernel.name.replace("transpose_conv_wrapper", "transpose_conv")]
    return replace(
        case, kernel=kernel, params=case.params | ({"bias": False} if case.params.get("groups", 1) > 1 else {})
    )


def test_a_harmful_defect_that_a_model_can_meet_says_what_to_change_in_the_model(found):
    harmful = [
        d for d in found.plan.defects if d.defect_class in ("model", "compiler") and d.releases and is_harmful(d)
    ]
    assert {defect.id for defect in harmful if not defect.in_model} == {
        "float16-exp-floor",
        "float16-exp-floor-scalar-helium",
    }
    assert [defect.id for defect in harmful if "arm_" in defect.in_model] == []


def test_kernel_narrows_the_file_and_a_model_with_no_route_gives_1(tmp_path):
    done = kernproof("workaround", "--kernel", "arm_svdf_*", *M55, "--out", "fix", cwd=tmp_path)
    assert (done.returncode, wrapped(tmp_path / "fix")) == (0, ["arm_svdf_s8"])
    make = Layers()
    model = chain(make.tensor((1, 9), "int16"), lambda x: softmax(x, "int16"), lambda x: Layer("GELU", [x], [alike(x)]))
    (tmp_path / "m").write_bytes(build_model(*model))
    done = kernproof("workaround", "m", *M55, "--out", "fix", cwd=tmp_path)
    assert (done.returncode, wrapped(tmp_path / "fix")) == (1, ["arm_softmax_s16"])
    assert "still fails:\n  tflm-lacks-operator" in done.stdout


def test_workarounds_link_with_a_library_that_has_only_some_of_its_sources(tmp_path):
    library = edited_snapshot(tmp_path / "nn")
    for path in library.glob("Source/*/*.c"):
        if "softmax_s16" not in path.name:
            path.unlink()
    chosen = ("--cmsis-nn", library, *M55)
    done = kernproof(
        "run", "--workarounds", "--strict", "--no-guide", "--kernel", "arm_softmax_s16", *chosen, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout + done.stderr
    done = kernproof("workaround", *chosen, "--out", "fix", cwd=tmp_path)
    assert (done.returncode, wrapped(tmp_path / "fix")) == (0, ["arm_softmax_s16"]), done.stderr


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
    assert (failed.returncode, write) == (1, ["workaround", "m.tflite", "--target", "cortex-m55"])

    done = kernproof(*prove, cwd=tmp_path)
    assert (done.returncode, "a workaround avoids conv-1xn-uneven-padding" in done.stdout) == (0, True), done.stdout
    rerouted, other = (
        next(r for r in read_results(tmp_path / "build/results")["results"] if r["layer"] == n) for n in (0, 1)
    )
    assert (rerouted["scratch_bytes"] > 0, "avoided" in other) == (True, False)
    assert 0 <= other["instructions"] - other["cost_without_workarounds"] < 150

    assert kernproof(*write, "--out", "fix", cwd=tmp_path).returncode == 0
    assert wrapped(tmp_path / "fix") == ["arm_convolve_1_x_n_s8", "arm_convolve_wrapper_s8_get_buffer_size"]

    done = kernproof("workaround", *M55, "--out", "fix", cwd=tmp_path)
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
    done = kernproof("run", "--workarounds", "--strict", "--no-guide", *chosen, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
