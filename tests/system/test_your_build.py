"""The library as its user builds it: with their flags, their CMake build, their archive and their C library."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from kernproof.build.libraries.snapshot import snapshot
from support import BROKEN_PLUGIN, kernproof, kinds, read_results, replay_arguments, setup_on

GCC = "arm-none-eabi-gcc"
FLAWS = {"sound": [], "wrong_value": ["mismatch"], "writes_after": ["overwrite"]}
BROKEN = [f"--plugin={BROKEN_PLUGIN}", "--case", json.dumps([{"kernel": "increment", "flaw": flaw} for flaw in FLAWS])]
POOL = ["--case", "{kernel: arm_avgpool_s8, input: [1, 6, 6, 16], filter: 3}"]
MULTIPLY = ["--case", "{kernel: arm_elementwise_mul_s8, input: 2000}"]


def run(folder, *arguments, status=0):
    done = kernproof("run", "-j1", *arguments, cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    return done if status == 2 else read_results(folder / "build/results") | {"said": done.stdout + done.stderr}


def script(path, line):
    path.write_text(f"#!/bin/sh\nexec {line}\n")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Two folders of the snapshot, which compile quickly."""
    root = tmp_path_factory.mktemp("library") / "my nn"
    for folder in ("Include", "Source/PoolingFunctions", "Source/BasicMathFunctions"):
        shutil.copytree(snapshot() / folder, root / folder)
    return root


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m55", "-mfloat-abi=softfp -Oz -fno-omit-frame-pointer"),
        ("cortex-m4", "-fno-short-enums -fshort-wchar -mno-unaligned-access -fPIC"),
        ("cortex-m4", "--specs=picolibc.specs -mfloat-abi=soft"),
        ("cortex-m33", "-march=armv8-m.main+dsp+fp"),
    ],
)
def test_the_detectors_work_with_the_users_flags(tmp_path, target, flags):
    stored = run(tmp_path, f"--target={target}", f"--library-cflags={flags}", *BROKEN, status=1)
    assert list(map(kinds, stored["results"])) == list(FLAWS.values())
    ((key, build),) = stored["run"]["builds"].items()
    assert key.endswith(flags.split()[-1])
    assert set(flags.split()) <= set(build["flags"])


@pytest.mark.parametrize(("more", "status"), [("", 0), ("-Werror", 2)])
def test_more_warnings_stop_our_kernels_only_if_the_user_says_so(tmp_path, more, status):
    flags = f"--library-cflags=-Wconversion -Wcast-align {more}"
    done = kernproof("run", "--target=cortex-m0", flags, "--case={kernel: kp_nchw44_to_nchw_s8}", cwd=tmp_path)
    assert (done.returncode, "-Werror=" in done.stderr) == (status, bool(status)), done.stderr


@pytest.mark.parametrize("specs", ["nano.specs", "picolibc.specs"])
def test_code_of_any_c_library_is_located(tmp_path, specs):
    build = ("--target=cortex-m4", f"--library-cflags=--specs={specs}")
    (result,) = run(tmp_path, *build, "--defect=depthwise-padding-overruns-scratch", "--profile", status=1)["results"]
    assert {item["function"] for item in result["findings"]} == {"arm_depthwise_conv_s8_opt"}
    assert "memset" in {item["function"] for item in result["profile"]}


@pytest.mark.parametrize("compiler", [GCC, "clang-19"])
def test_the_c_library_that_is_named_is_linked(library, compiler):
    chosen = {"compilers": (compiler,), "library_cflags": ("-specs=nano.specs",), "kernels": ("arm_max_pool_s8",)}
    setup = setup_on(cmsis_nn=str(library), **chosen)
    assert re.search(r"libc_nano\.a\(.*memcpy", setup.image_for(setup.kernels[0]).elf.with_suffix(".map").read_text())


@pytest.mark.parametrize("compiler", [GCC, "clang-19"])
def test_link_time_optimisation_in_a_matrix(tmp_path, library, compiler):
    matrix = ["--library-cflags=-Oz", "--library-cflags=-flto", f"--cc={compiler}", "--target=cortex-m4"]
    stored = run(tmp_path, f"--cmsis-nn={library}", *matrix, *POOL)
    assert [result["build"].split()[3:] for result in stored["results"]] == [["-Oz"], ["-O2", "-flto"]]
    small, quick = (build["code_bytes"]["arm_avgpool_s8"] for build in stored["run"]["builds"].values())
    assert 0 < small < quick


@pytest.mark.parametrize(
    "line",
    [
        f'{GCC} "$@" -flto',
        f'{GCC} --specs=picolibc.specs "$@"',
        # As where picolibc is installed and newlib is not.
        f'{GCC} -nostdinc -isystem "$({GCC} -print-file-name=include)" "$@"',
    ],
)
def test_a_compiler_behind_a_script(tmp_path, line):
    stored = run(tmp_path, "--target=cortex-m3", f"--cc={script(tmp_path / 'cc', line)}", *BROKEN, status=1)
    assert list(map(kinds, stored["results"])) == list(FLAWS.values())


def test_a_projects_flags_find_its_headers_and_an_edit_to_one_is_tested(tmp_path, library):
    (tmp_path / "kernproof.toml").write_text('library-cflags = "-isystem config -include tweak.h"')
    (header := tmp_path / "config/tweak.h").parent.mkdir()
    arguments = [f"--cmsis-nn={library}", "--target=cortex-m3", *MULTIPLY]
    # The references follow a macro however it arrives.
    header.write_text("#define CMSIS_NN_USE_SINGLE_ROUNDING")
    run(header.parent, *arguments)
    header.write_text("#error edited")
    assert "edited" in run(header.parent, *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--library-cflags=-mcpu=cortex-m7"], "Name the core with --target"),
        (["--library-cflags=flto"], "is not a flag"),
        (["--library-cflags=-fnonsense"], "does not take -fnonsense"),
        (["--library-cflags=-mfloat-abi=soft", "--target=cortex-m55"], "cortex-m55+nomve"),
        (["--library-cflags=-mfpu=fpv5-d16", "--target=cortex-m4"], "which cortex-m4 cannot run"),
        ([f"--cc={GCC} -flto"], "--library-cflags=-flto"),
        (["--compile-commands=gone.json"], "CMAKE_EXPORT_COMPILE_COMMANDS"),
        (["--library-cflags=-Wl,--wrap=memcpy"], "would never be used"),
        (["--archive=nn.a", "--library-cflags=-O0"], "compiled already, so -O0 cannot apply"),
        (["--archive=gone.a"], "gone.a is not a file"),
    ],
)
def test_what_cannot_be_tested_is_refused_with_advice(tmp_path, arguments, words):
    assert words in run(tmp_path, *arguments, *POOL, status=2).stderr


CMAKE_LISTS = """cmake_minimum_required(VERSION 3.20)
project(firmware C)
file(GLOB sources "${NN}/Source/PoolingFunctions/*.c")
add_library(nn STATIC ${sources})
target_include_directories(nn PUBLIC "${NN}/Include")
target_compile_options(nn PRIVATE -Wall -Wpedantic -Werror)
set_source_files_properties("${NN}/Source/PoolingFunctions/arm_max_pool_s8.c" PROPERTIES COMPILE_OPTIONS -O0)
"""


@pytest.fixture(scope="module")
def cmake_build(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("cmake")
    (folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
    options = {
        "SYSTEM_NAME": "Generic",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "BUILD_TYPE": "MinSizeRel",
        "EXPORT_COMPILE_COMMANDS": "ON",
        "C_COMPILER": GCC,
        "C_FLAGS": "-mcpu=cortex-m7 -mthumb -mfpu=fpv5-sp-d16 -mfloat-abi=hard -ffunction-sections",
    }
    configure = ["cmake", "-B", "out", f"-DNN={library}", *(f"-DCMAKE_{key}={value}" for key, value in options.items())]
    for command in (configure, ["cmake", "--build", "out"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "out"


def test_a_cmake_build_gives_the_same_code_by_its_commands_and_by_its_archive(tmp_path, library, cmake_build):
    cases = [*POOL, "--case", "{kernel: arm_max_pool_s8}", *MULTIPLY, "--no-require-all"]
    compiled = run(tmp_path, f"--compile-commands={cmake_build}", *cases)
    for taken in (str(library), GCC, "cortex-m7", "-mfpu=fpv5-sp-d16", "-Os", "arm_max_pool_s8.c: -O0"):
        assert taken in compiled["said"]
    archived = run(tmp_path, f"--archive={cmake_build / 'libnn.a'}", f"--cmsis-nn={library}", *cases)
    costs = []
    for stored in (compiled, archived):
        passed = [result for result in stored["results"] if result["outcome"] == "pass"]
        assert [result["target"] for result in passed] == ["cortex-m7"] * 2
        assert [(item["kernel"], item["reason"]) for item in stored["not_checked"]] == [
            ("arm_elementwise_mul_s8", "absent")
        ]
        costs.append([result["instructions"] for result in passed])
    assert costs[0] == costs[1]


def archive(folder, library, flags, edit=("", "")):
    sources = shutil.copytree(library / "Source/PoolingFunctions", folder / "sources")
    path = sources / "arm_avgpool_s8.c"
    path.write_text(path.read_text().replace(*edit))
    line = f"{GCC} -c -O1 {flags} -I{shlex.quote(str(library))}/Include *.c && arm-none-eabi-ar rcs ../nn.a *.o"
    subprocess.run(line, shell=True, cwd=sources, check=True)
    return "--archive=nn.a", f"--cmsis-nn={library}"


def test_the_archive_is_tested_and_not_the_sources_beside_its_headers(tmp_path, library):
    wrong = ("sum = MIN(sum, act_max);", "sum = MIN(sum, act_max) ^ 1;")
    arguments = archive(tmp_path, library, "-mcpu=cortex-m33+nodsp -fno-short-enums", wrong)
    stored = run(tmp_path, *arguments, *POOL, status=1)
    assert [(result["build"], kinds(result)) for result in stored["results"]] == [
        ("cortex-m33+nodsp nn.a", ["mismatch"])
    ]
    run(tmp_path, *replay_arguments(stored["said"])[1:], status=1)
    assert kernproof("reproduce", cwd=tmp_path).returncode == 1
    (makefile,) = tmp_path.glob("build/results/**/Makefile")
    made = subprocess.run(["make", "-s"], cwd=makefile.parent, capture_output=True, text=True)
    assert (made.returncode, "FAIL" in made.stdout) == (2, True), made.stdout + made.stderr


@pytest.mark.parametrize(
    ("flags", "edit", "more", "words"),
    [
        ("-mcpu=cortex-m4", ("", ""), ["--target=cortex-m0"], "Armv7E-M with DSP, which cortex-m0 cannot run"),
        ("-mcpu=cortex-m4", ("", ""), ["--library-cflags=-mfloat-abi=hard"], "-mfloat-abi=softfp"),
        ("-mcpu=cortex-m4", ("", ""), ["--target=cortex-m55"], "--target cortex-m4"),
        ("-mcpu=cortex-a7", ("", ""), [], "not for a Cortex-M"),
        ("-mcpu=cortex-m4 -flto", ("", ""), [], "-ffat-lto-objects"),
        ("-mcpu=cortex-m3", ("arm_avgpool_s8(", "arm_avgpool_s4("), [], "defines arm_avgpool_s4"),
        ("-mcpu=cortex-m3", ("arm_avgpool_s8(", "other("), [], "lacks arm_avgpool_s8"),
    ],
)
def test_an_archive_that_does_not_fit_is_refused(tmp_path, library, flags, edit, more, words):
    assert words in run(tmp_path, *archive(tmp_path, library, flags, edit), *more, *POOL, status=2).stderr


def test_an_archive_may_lack_a_helper_that_only_another_core_has(tmp_path, library):
    headers = shutil.copytree(library, tmp_path / "nn")
    (headers / "Include/helper.h").write_text("void arm_helper_s8(void);")
    (headers / "Source/PoolingFunctions/arm_helper_s8.c").write_text("#if 0\nvoid arm_helper_s8(void) {}\n#endif\n")
    run(tmp_path, *archive(tmp_path, headers, "-mcpu=cortex-m3"), *POOL)


def test_a_zephyr_style_command(tmp_path, library):
    """With a launcher, relative paths, a response file, picolibc, and an option of the library in a header."""
    (tmp_path / "autoconf.h").write_text("#define CMSIS_NN_USE_SINGLE_ROUNDING 1")
    (tmp_path / "more.rsp").write_text("-Os -imacros autoconf.h")
    source = library / "Source/BasicMathFunctions/arm_elementwise_mul_s8.c"
    flags = "-DKERNEL -D__ZEPHYR__=1 @more.rsp -march=armv8-m.main -mthumb -mabi=aapcs -mfp16-format=ieee -mtp=soft"
    flags += (
        " -specs=picolibc.specs -fno-common -g -gdwarf-4 -Wall -Werror=implicit-int --param=min-pagesize=0 -std=c99"
    )
    words = [
        "ccache",
        GCC,
        *flags.split(),
        "-I",
        f"{library}/Include",
        "-MD",
        "-MF",
        "a.d",
        "-o",
        "a.obj",
        "-c",
        source,
    ]
    command = {"directory": str(tmp_path), "file": str(source), "arguments": list(map(str, words))}
    (tmp_path / "compile_commands.json").write_text(json.dumps([command]))
    (result,) = run(tmp_path, "--compile-commands=compile_commands.json", *MULTIPLY)["results"]
    assert (result["target"], result["outcome"]) == ("cortex-m33+nodsp", "pass")


def test_doctor_links_and_runs_a_program(tmp_path):
    cannot_link = script(tmp_path / "cc", f'{GCC} "$@" -lgone')
    done = kernproof("doctor", f"--cc={cannot_link}", "--target=cortex-m3", cwd=tmp_path)
    assert (done.returncode, "cannot find -lgone" in done.stdout) == (2, True), done.stdout
    picolibc = script(tmp_path / "pico", f'{GCC} --specs=picolibc.specs "$@"')
    done = kernproof("doctor", f"--cc={picolibc}", "--target=cortex-m3", cwd=tmp_path)
    assert (done.returncode, "picolibc 1." in done.stdout, "ran" in done.stdout) == (0, True, True), done.stdout


def test_the_projects_hardware_map_is_used(tmp_path):
    (tmp_path / "map.yaml").write_text("- {connected: true, id: 'qemu:mps2-an386', platform: mps2-an386}")
    (tmp_path / "kernproof.toml").write_text('hardware-map = "map.yaml"')
    stored = run(tmp_path, *BROKEN, status=1)
    assert list(map(kinds, stored["results"])) == list(FLAWS.values())
    assert [runner["kind"] for runner in stored["run"]["runners"].values()] == ["board"]
