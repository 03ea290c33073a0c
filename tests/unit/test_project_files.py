"""kernproof.toml and [tool.kernproof]: settings, and the mistakes that can be made in them and in plugins."""

import re
import shutil
from dataclasses import replace

import pytest

import kernproof
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import settings_from
from kernproof.errors import KernproofError
from kernproof.spec.any_api import any_api
from kernproof.spec.generate import sweep_case
from support import KERNELS, ROOT


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A copy of the example, as the current folder."""
    shutil.copytree(ROOT / "examples/own_kernel", tmp_path / "my project")
    monkeypatch.chdir(tmp_path / "my project")
    return tmp_path / "my project/kernproof.toml"


def prepend(path, text):
    path.write_text(f"{text}\n{path.read_text()}")


def test_flags_win_and_paths_start_from_the_file(project, monkeypatch):
    prepend(
        project, 'targets = "cortex-m3"\nopt = ["Os", "O0"]\nseed = 5\nstrict = true\nknown-defects = ["mine.yaml"]'
    )
    project.with_name("mine.yaml").touch()
    monkeypatch.chdir("src")
    settings = settings_from({"targets": ("cortex-m7",), "seed": 0}, strict=False)
    assert (settings.targets, settings.opts, settings.seed, settings.strict) == (("cortex-m7",), ("Os", "O0"), 0, True)
    assert (settings.project, settings.defect_files) == ("../kernproof.toml", ("../mine.yaml",))


def test_a_hardware_map_is_named_but_erasing_a_chip_takes_a_flag(project, monkeypatch):
    prepend(project, 'hardware-map = "map.yaml"')
    project.with_name("map.yaml").touch()
    monkeypatch.chdir("src")
    assert settings_from({}).hardware_map == "../map.yaml"
    assert settings_from({"hardware_map": [""]}).hardware_map is None
    prepend(project, "allow-mass-erase = true")
    with pytest.raises(KernproofError, match="1: allow-mass-erase: there is no such key"):
        settings_from({})


def test_which_file_is_found(project, monkeypatch):
    monkeypatch.chdir("src")
    pyproject = project.parent / "src/pyproject.toml"
    pyproject.write_text('[project]\ndependencies = [\n"kernproof",\n]\nbroken =')
    assert settings_from({}).project == "../kernproof.toml"
    pyproject.write_bytes('[tool.kernproof]\r\ndefines = ["A=1"]\r\n'.encode("utf-16"))
    assert settings_from({}).defines == ("A=1",)
    pyproject.unlink()
    pyproject.with_name(".git").mkdir()
    assert settings_from({}).project is None


def test_the_suite_is_the_projects_kernels_but_given_cases_are_never_dropped():
    assert [kernel.name for kernel in make_plan(settings_from({})).kernels] == ["halve_image"]
    assert make_plan(settings_from({}), only=[KERNELS["arm_avgpool_s8"]]).kernels == (KERNELS["arm_avgpool_s8"],)


def test_a_projects_kernels_stay_out_of_other_plans(project):
    assert "halve_image" in make_plan(settings_from({})).catalogue
    project.unlink()
    assert "halve_image" not in make_plan(settings_from({})).catalogue


def test_rare_needs_are_met_by_varied_cases(project):
    project.write_text(project.read_text().replace("input[3] % 4 == 0", "input[3] % 32 == 0 and input[2] % 8 == 3"))
    (kernel,) = make_plan(settings_from({})).kernels
    shapes = {sweep_case(kernel, 0, index)["input"] for index in range(100)}
    assert len(shapes) > 15
    assert {(n, w % 8, c % 32) for n, _, w, c in shapes} == {(1, 3, 0)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sources", 'target = "cortex-m4"\nsources', "1: target: .* Did you mean 'targets'"),
        ("sources", 'targets = ["cortex-m44"]\nsources', "1: targets: .* Did you mean 'cortex-m4'"),
        ("sources", 'opt = "O9"\nsources', "1: opt: .* Choose from: O0"),
        ("sources", 'seed = "3"\nsources', "1: seed: give a whole number"),
        ("sources", 'strict = "yes"\nsources', "1: strict: give true or false"),
        ("sources", 'cmsis-nn = ["a", "b"]\nsources', "1: cmsis-nn: give one piece of text"),
        ("sources", 'cmsis-nn = "nn"\nsources', "1: cmsis-nn: nn does not exist"),
        ("sources", 'select = "halve_imoge"\nsources', "1: select: .* Did you mean 'halve_image'"),
        ("sources", "[tool.kernproof]\nsources", "1: tool: .* at the top level"),
        ("headers", "sources", "2: sources: this is repeated"),
        ('["src/pool.h"]', "src/pool.h", "2: headers: this is not valid TOML"),
        ('["src/pool.h"]', "[" * 5000, "1: values are nested"),
        ("src/pool.c", "src/gone.c", "1: sources: nothing matches 'src/gone.c'"),
        ("src/pool.c", "src/*", "1: sources: 'src/pool.h' is not code"),
        ("needs", "status = false\nneeds", "7: status: give the number or enum constant .* For false write 0"),
        ("needs", "tolerance = -1\nneeds", "7: tolerance: give 0 or more"),
        ("needs", "tolerance = { ulps = 1 }\nneeds", "7: tolerance: give a number, or { absolute"),
        ("needs", 'in-place = "input_dta"\nneeds', "7: in-place: .* Did you mean 'input_data'"),
        ("needs", "scratch = { input_data = 4 }\nneeds", "7: scratch: .* has a 'input_data' already"),
        ("needs", 'repack = { function = "pack" }\nneeds', "7: function: name the new buffer"),
        ("needs", 'repack.p = { function = "pack" }\nneeds', "7: function: the headers declare no function 'pack'"),
        ("needs", 'repack.p = { function = "pack.py:f" }\nneeds', "7: function: there is no file"),
        ("halve_image", "half_image", "4: half_image: .* Did you mean 'halve_image'"),
        ("implements", "implement", "5: implement: .* Did you mean 'implements'"),
        ("arm_max_pool_s8", "arm_maxpool_s8", "5: implements: .* Did you mean 'arm_max_pool_s8'"),
        ("arm_max_pool_s8", "pooling", "5: implements: .* Name one: arm_avgpool_s16"),
        ("needs", 'targets = "cortex-m4"\nneeds', "7: targets: .* above the first kernel"),
        ("stride = 2", "strides = 2", "6: strides: .* Did you mean 'stride'"),
        ("stride = 2", "stride = 0", "6: stride: 0 is out of range"),
        ("input[0]", "inputs[0]", "7: needs: .* Did you mean 'input'"),
        ("input[0]", "input[4]", "7: needs: .* cannot be worked out"),
        ("input[0] == 1", "input[3] == 3", "7: needs: no drawn case meets it"),
        ("needs", 'scratch = "size"\nneeds', "7: scratch: the headers declare no function 'size'"),
        ("input_dims.h", "input_dims.rows", "8: rows: 'input_dims.rows' is not known. Choose from: c, h, n, w"),
        ("input_data", "input_dta", "8: src: .* Did you mean 'input_data'"),
        ("rows =", "row =", "8: row: halve_image has no such parameter. Did you mean 'rows'"),
        ('rows = "input_dims.h", ', "", "8: arguments: nothing says what to pass as 'rows'"),
        ('"input_data"', '"scratch"', "4: scratch: halve_image takes scratch"),
        ('"input_dims.h"', '"open(1)"', "8: rows: use only names"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_has_its_line_and_key(project, old, new, message):
    project.write_text(project.read_text().replace(old, new, 1))
    with pytest.raises(KernproofError) as caught:
        make_plan(settings_from({"targets": () if "targets" in new else ("cortex-m4",)})).setups[0].build_ahead()
    assert re.match(message, str(caught.value).partition("kernproof.toml:")[2]), caught.value


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def check(", "def check", "10: the plugin failed: SyntaxError"),
        ("kp.register", "kp.registr", "30: the plugin failed: AttributeError"),
        ("np.convolve", "np.convolv", "17: the plugin failed: AttributeError"),
    ],
)
def test_a_crash_in_a_plugin_names_its_line(tmp_path, old, new, message):
    plugin = shutil.copytree(ROOT / "examples/new_operator", tmp_path / "new") / "moving_sum.py"
    plugin.write_text(plugin.read_text().replace(old, new))
    with pytest.raises(KernproofError, match=f"moving_sum.py:{message}"):
        make_plan(settings_from({"targets": ("cortex-m4",)}, plugin.parent)).setups[0].build_ahead()


def test_flags_for_no_sources_are_not_ignored(project):
    project.write_text('cflags = "-flto"')
    with pytest.raises(KernproofError, match=r"1: cflags: .* use `library-cflags`"):
        make_plan(settings_from({}))


def test_a_header_that_c_cannot_read_is_refused(project):
    prepend(project.parent / "src/pool.h", "namespace nn {}")
    with pytest.raises(KernproofError, match=r"2: headers: 'src/pool.h' is C\+\+"):
        make_plan(settings_from({}))


def test_the_public_names_resolve_and_type_checkers_see_the_same():
    typed = re.findall(
        r"^    from kernproof\.([\w.]+) import (.*)$", (ROOT / "harness/kernproof/__init__.py").read_text(), re.M
    )
    homes = {name: f"kernproof.{module}" for module, names in typed for name in names.split(", ")}
    assert {name: getattr(kernproof, name).__module__ for name in kernproof.__all__} == homes
    assert not hasattr(kernproof, "KERNELS")


def test_a_float_kernels_stated_tolerance_widens_the_built_in_bounds(project):
    table = '[kernels.halve_image]\nimplements = "arm_softmax_f32"\ntolerance = { absolute = 0.5, relative = 0.01 }'
    project.write_text(project.read_text().partition("[kernels")[0] + table)
    (kernel,) = make_plan(settings_from({"targets": ["cortex-m4"]})).kernels
    ours, theirs = (item.case({}).prepare(any_api()).outputs()[0] for item in (KERNELS["arm_softmax_f32"], kernel))
    assert kernel.tolerance == "0.5 plus 1%"
    assert theirs.bounds[1] == pytest.approx(ours.bounds[1] * 1.01 + 0.5)
    assert theirs.bounds[0] == pytest.approx(ours.bounds[0] * 0.99 - 0.5)


def test_every_expression_may_use_the_names_of_the_built_in_prototype(project):
    project.with_name("pack.py").write_text("def doubled(values):\n    return values * 2\n")
    repack = 'repack.twice = { function = "pack.py:doubled", arguments = { values = "src" } }'
    text = project.read_text().replace("arm_max_pool_s8", "arm_max_pool_s16")
    project.write_text(f'{text}scratch = "4 if src else 8"\n{repack}\n')
    (kernel,) = make_plan(settings_from({"targets": ["cortex-m4"]})).kernels
    arguments = kernel.case({}).prepare(any_api()).arguments
    assert arguments["scratch"].size == 4
    assert (arguments["twice"].data == 2 * arguments["input_data"].data).all()


def test_two_kernels_of_the_users_cannot_share_a_name():
    first, second = (replace(KERNELS["arm_avgpool_s8"]) for _ in range(2))
    assert KERNELS.plus([first])["arm_avgpool_s8"] is first
    with pytest.raises(KernproofError, match="registered already"):
        KERNELS.plus([first]).plus([second])
