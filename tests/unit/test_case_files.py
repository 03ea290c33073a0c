"""Case files and known-defect files, as people save them and as they get them wrong."""

import io
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernproof.cli.kernel_page import kernel_page
from kernproof.engine.plan import make_plan
from kernproof.engine.settings import Settings
from kernproof.engine.sources import rehearse
from kernproof.errors import KernproofError
from kernproof.inputs import cases as case_files
from kernproof.inputs.defects import BUILT_IN, read_defects
from kernproof.inputs.document import parse_entries
from kernproof.spec.any_api import any_api
from support import KERNELS, ROOT, built_in_kernels, check_cases

CONV = "- kernel: arm_convolve_wrapper_s8\n"
CLEAN = CONV + "  name: café\n  input: [1, 10, 10, 4]\n  stride: [2, 2]\n  padding: same\n  bias: false\n"
AS_JSON = json.dumps(parse_entries(CLEAN, ""), indent="\t")


def read_cases(path):
    return case_files.read_cases(path, KERNELS)


def parse_cases(text):
    return case_files.parse_cases(text, KERNELS)


@pytest.fixture
def load(tmp_path):
    def load(content, read=read_cases):
        (tmp_path / "f.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / "f.yaml")

    return load


def refusal(function, *arguments):
    """The message, from its line number on."""
    with pytest.raises(KernproofError) as caught:
        function(*arguments)
    return str(caught.value).partition("f.yaml:")[2]


SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "json with tabs": AS_JSON,
    "json with comments": "// mine\n" + AS_JSON.replace('"same",', '"same", /* a\nb */ // it\'s c'),
    "json with a last comma": AS_JSON.replace("false", "false,"),
    "compact json": json.dumps(json.loads(AS_JSON), separators=(",", ":")),
    "comments": "# mine\n\t\n" + CLEAN.replace("same", "same  # why"),
    "lone mapping": re.sub("(?m)^..", "", CLEAN),
    "documents": f"---\n---\n{CLEAN}...\n",
    "upper case": CLEAN.replace("same", "SAME").replace("false", "FALSE"),
    "one number for a pair": CLEAN.replace("[2, 2]", "2"),
    "leading zeros": CLEAN.replace("10, 10", "010, 1e1"),
    "no for false": CLEAN.replace("false", "no"),
    "numbers in quotes": CLEAN.replace("[2, 2]", "['2', '2']").replace("false", '"false"'),
    "no-break spaces": CLEAN.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").replace("- ", "-\xa0"),
    "tabs": CLEAN.replace("  ", "\t"),
    "merged": CLEAN.replace("padding: same", "<<: {padding: same, bias: true}"),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(load, form):
    assert [case.entry() for case in load(SAVED[form])] == [case.entry() for case in parse_cases(CLEAN)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_few_odd_letters_do_not_mislead_about_the_encoding(load, encoding, end):
    for name in ("£€", "ÀÉÎ", "µ 5°", "Größe"):
        for before in ("", "# coding: latin-1\n", "# a long file\n" * 20_000 * (name == "£€")):
            assert load(f"{before}{CONV}  name: {name}{end}".encode(encoding))[0].name == name


def test_an_anchor_may_be_used_again_and_in_a_later_document(load):
    cases = load(f"{CONV}  seed: &s 1\n{CONV}  seed: &s 2\n---\n{CONV}  seed: *s")
    assert [case["seed"] for case in cases] == [1, 2, 2]


def test_several_documents_are_one_list(load):
    assert len(load(f"{CLEAN}---\n{CLEAN}{CLEAN}")) == 3


@pytest.mark.parametrize("name", ["no", "010", "1e3", "1:30", "1.10", "2024-01-02", "a // b"])
def test_a_name_stays_as_written(load, name):
    assert load(f"{CONV}  name: {name}")[0].name == name


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_name_survives_json(name):
    assert parse_cases(json.dumps({"kernel": "arm_avgpool_s8", "name": name}))[0].name == name


@given(
    st.lists(st.sampled_from([*"-:[]{},&*!?|>'\"#\t\n \\", "a", "<<", "1", "kernel", "---", "%", "/*"])).map("".join)
)
def test_any_text_is_read_or_refused_with_a_line(text):
    try:
        entries = parse_entries(text, "f")
    except KernproofError as error:
        entries = re.match(r"f:\d+: ", str(error))
    assert entries


BOMB = "- a0: &a0 [1, 1]\n" + "".join(f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))
MISTAKES = {
    "": "1: the file has no entries",
    "# nothing\n[]": "1: the file has no entries",
    CONV + "  strides: 2": "2: strides: .* Did you mean 'stride'",
    CONV + "  stride: 2\n  stride: 3": "3: stride: this key is repeated from line 2",
    "- kernel: arm_convolve_wraper_s8": "1: kernel: .* Did you mean 'arm_convolve_wrapper_s8'",
    "- name: a\n  kernal: b": "2: kernal: .* Did you mean 'kernel'",
    "cases:\n" + CONV: "1: kernel: this key is missing",
    CONV + "- just text": "2: expected an entry",
    CONV + "  input: [1, 2, 2, 1]\n  filter: 3": "3: filter: it spans 3",
    CONV + "  input: [2, 2]": r"2: input: .* \[N, H, W, C\]",
    CONV + "  input_zero_point: 200": "2: input_zero_point: .* within -128..127",
    CONV + "  stride: 1:30": "2: stride: '1:30' is not a whole number",
    CONV + "  stride: 1e999": "2: stride: inf is not a whole number",
    CONV + "  padding: no": "2: padding: ",
    CONV + "  seed: 1\n\tstride: 2": "3: .* Indent with spaces",
    CONV + "  input: [1, 2\n  stride: 2": "3: .* from line 2",
    CONV + "  input: [9, 9999, 9999, 9]": "2: input: .* over 16,777,216 elements",
    CONV + "  input: [1, 999, 999, 1]\n  filter: 99": "3: filter: .* the limit is",
    CONV + "  input: [1, 64, 64, 999]\n  out_channels: 999": "3: out_channels: .* the limit is",
    CONV + "  data: x.npy": "2: data: .* such as {input: x.npy}",
    CONV + "  data:\n    input: gone.npy": "3: input: .*gone.npy cannot be read",
    CONV + "  name: !!python/object/apply:os.getpid []": "2: the tag .* is not allowed",
    CONV + "  name: &a [*a]": "2: no &a is complete",
    CONV + "  name: \0 a": "2: this is not text",
    CONV + "  name: " + "[" * 100_000: "2: values are nested over 32 deep",
    BOMB: r"\d+: the file has over 1,000,000 values",
    "#" * (8 << 20) + "\n": "1: the file is over 8 MiB",
}


@pytest.mark.parametrize("content", MISTAKES, ids=[*MISTAKES.values()])
def test_a_mistake_has_its_line_and_key(load, content):
    assert re.match(MISTAKES[content], refusal(load, content))


def npy(array=None, **header):
    file = io.BytesIO()
    if array is None:
        np.lib.format.write_array_header_1_0(file, {"descr": "|i1", "fortran_order": False} | header)
    else:
        np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npy(np.zeros((1 << 24) + 1, np.int8)), "Give a tensor of up to 16,777,216 elements"),
        (npy(np.array(["text"])), "Save an array of integers or floats"),
        (npy(shape=(1 << 40,)), "not a whole .npy file"),
        (npy(shape=(-2, -2)), "not a whole .npy file"),
        (npy(shape=(1 << 24,)), "not a whole .npy file"),
        (npy(shape=(1,), descr="|V2000000000"), "not a whole .npy file"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "not a whole .npy file"),
        (npy(shape=(4,))[:30], "not a whole .npy file"),
        (b"", "not a whole .npy file"),
        (npy(np.array([{}])), "or a pickle"),
        (b"PK\3\4" + bytes(20), "not as .npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_tensor_file_is_refused_unread(load, tmp_path, content, words):
    (tmp_path / "x.npy").write_bytes(content)
    message = refusal(load, CONV + "  data: {input: x.npy}")
    assert (message[:10], words in message) == ("2: input: ", True), message


def test_byte_order_and_memory_order_do_not_matter(load, tmp_path):
    tensor = np.arange(-128, 128).reshape(1, 8, 8, 4)
    np.save(tmp_path / "x.npy", np.asfortranarray(tensor.astype(">i2")))
    (case,) = load(CONV + "  data: {input: .\\x.npy}")
    assert case.prepare(any_api()).arguments["input_data"].data.tobytes() == tensor.astype(np.int8).tobytes()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("data: {input: x.npy}", r"3: data: 'input' has shape \[1, 8, 8, 4\]; this case needs \[1, 8, 9, 4\]"),
        ("data: {imput: x.npy}", "3: data: .* Did you mean 'input'"),
        ("data: {expected: x.npy}", "3: data: 'expected' has shape"),
        ("shift: 30", "3: shift: .* overflows 32 bits"),
    ],
)
def test_late_mistakes_have_their_line_too(load, tmp_path, lines, message):
    np.save(tmp_path / "x.npy", np.zeros((1, 8, 8, 4), np.int8))
    cases = load(f"{CONV}  input: [1, 8, 9, 4]\n  {lines}")
    assert re.match(message, refusal(rehearse, make_plan(Settings(targets=("cortex-m4",))), cases[-1]))


def test_a_wrong_expected_output_is_told_from_a_wrong_kernel(load, tmp_path):
    values = np.arange(-3, 5, dtype=np.int8)
    for name, tensor in {"x": values, "right": np.maximum(values, 0), "wrong": values}.items():
        np.save(tmp_path / name, tensor)
    case = "- {{kernel: arm_relu_q7, input: 8, data: {{input: x.npy, expected: {}.npy}}}}\n"
    cases = load(case.format("right") + case.format("wrong"))
    right, wrong = check_cases(cases, own=True)
    assert (right["outcome"], wrong["outcome"]) == ("pass", "fail")
    assert "check your expected output" in wrong["findings"][0]["message"]


def test_every_kernels_example_loads_with_every_tensor_that_its_page_lists(load, tmp_path):
    for kernel in built_in_kernels():
        page, _, example = kernel_page(kernel).partition("\nExample:\n")
        tensors = re.findall(r"^  (\w+) +((?:u?int|float)\d+) +(\[.*\])$", page, re.MULTILINE)
        for name, dtype, shape in tensors:
            np.save(tmp_path / name, np.ones(json.loads(shape), dtype))
        (case,) = load(example + "\n  data: " + json.dumps({name: f"{name}.npy" for name, _, _ in tensors}))
        assert case.kernel is kernel
        assert all((output.expected == 1).all() for output in case.prepare(any_api()).outputs()), kernel.name


def test_the_example_case_file_loads():
    assert [case.name for case in read_cases(ROOT / "examples/case_file/cases.yaml")] == ["first layer", "classifier"]


DEFECT = """\
- id: 007
  title: Mine
  kernels: arm_convolve_*
  kind: mismatch
  when: w.stride == 3 and input[3] > 1 and buffer == "output"
  case: {kernel: arm_convolve_wrapper_s8, stride: 3}
  cause: Unknown.
"""


def read_one_defect_file(path):
    return read_defects(KERNELS, [path])


def test_a_defect_file_is_read(load):
    defect = load(DEFECT.replace("\n", "\r\n").encode("utf-16"), read_one_defect_file)[-1]
    assert (defect.id, defect.kinds, defect.paths) == ("007", ("mismatch",), ("c", "dsp", "mve"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("w.stride", "w.strid", "5: when: 'w.strid' is not known. Did you mean 'stride'"),
        ("buffer", "bufer", "5: when: .* Did you mean 'buffer'"),
        ("input[3]", "input.c", "5: when: .* index a list"),
        ("input[3]", "__import__('os').getpid()", "5: when: use only names"),
        ("== 3", "= 3", "5: when: it is not an expression"),
        ("mismatch", "missmatch", "4: kind: .* Did you mean 'mismatch'"),
        ("mismatch", "[]", "4: kind: it needs a value"),
        ("arm_convolve_*", "arm_convolv_s8", "3: kernels: no kernel matches"),
        ("arm_convolve_*", "arm_avgpool_s8", "3: kernels: the entry's own case would never match"),
        ("stride: 3", "shift: 30", "6: shift: "),
        ("  cause: Unknown.\n", "", "1: cause: this key is missing"),
    ],
)
def test_a_mistake_in_a_defect_file(load, old, new, message):
    assert re.match(message, refusal(load, DEFECT.replace(old, new), read_one_defect_file))


def test_the_built_in_defects_pass_the_checks_on_a_users_file(load):
    texts = [path.read_text().replace("- id: ", "- id: my-") for path in BUILT_IN.glob("*.yaml")]
    assert len(load("\n".join(texts), read_one_defect_file)) == 2 * len(read_defects(KERNELS))
