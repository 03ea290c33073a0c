import re

import pytest
from msgspec.structs import replace

from kernproof.errors import shortened
from kernproof.reports.tables import table
from kernproof.reports.text import case_text, side_notes
from kernproof.results.stored import read_record
from support.records import FORMAT_1, invoke, sample, store


def test_shortened_text_has_only_whole_numbers():
    text = "[1832229959, -1073741824, 1.5e-07, 0x7fffffff, 12,345, +3] and so on"
    for most in range(1, len(text)):
        short = shortened(text, most)
        assert text.startswith(short.removesuffix("..."))
        assert most - 12 < len(short) <= most + 3
        assert set(re.findall(r"[-+\w.,]*\d\w*", short)) <= set(re.findall(r"[-+\w.,]*\d\w*", text))


def test_the_case_line_never_cuts_a_number():
    result = replace(read_record(FORMAT_1).results[0], case={"multiplier": [1832229959] * 9, "shift": -3})
    assert case_text(result) == f"multiplier: [{'1832229959, ' * 6}..., shift: -3"


def test_a_summary_names_every_library(tmp_path):
    document = sample()
    document["run"]["library"]["source"] = "../fork"
    document["run"]["other_libraries"] = {"mine": "1"}
    assert "Library: CMSIS-NN (../fork) and mine." in side_notes(read_record(store(document, tmp_path)))


def test_one_table_for_a_terminal_and_for_markdown():
    headings, rows = ["name", "cost"], [["a|b", 12345], ["longer", None], ["left out", 1]]
    assert table(headings, rows, align="<>", most=2) == "name      cost\na|b     12,345\nlonger\nAnd 1 more."
    assert table(headings, rows[:1], align="<>", markdown=True) == "| name | cost |\n|---|--:|\n| a\\|b | 12,345 |"


def test_a_kernels_page_names_every_tensor_that_a_case_may_give():
    rows = invoke("list", "arm_convolve_s8").output.partition("may give")[2].partition("\n\n")[0].splitlines()[1:]
    assert {row.split()[0] for row in rows} == {"input", "filter", "bias", "expected"}


@pytest.mark.parametrize(
    ("kernel", "shown", "hidden"),
    [
        (
            "arm_convolve_s8",
            ["const int32_t *", "upscale ", "greatest value (-128..127)"],
            ["int32_bias", "int8_getter"],
        ),
        ("arm_convolve_s16", ["int32_bias", "greatest value (-32768..32767)"], ["int8_getter", "groups"]),
        ("arm_depthwise_conv_wrapper_s8", ["const int8_t *"], ["for_getters"]),
        ("kp_resize", [".output_h = 6"], []),
        ("arm_batch_matmul_f32", ["const float *", "{.n = 1, .h = 1, .w = 8, .c = 4}"], []),
    ],
)
def test_a_kernels_page_has_types_and_members_and_only_what_applies(kernel, shown, hidden):
    page = invoke("list", kernel).output
    assert [text for text in shown + hidden if text in page] == shown
