"""Markdown and JUnit, read back by parsers, and the figures that all formats share."""

import html
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from kernproof.reports.conclusion import Conclusion
from kernproof.reports.layers import layer_tables
from kernproof.reports.overview import Overview
from kernproof.reports.vocabulary import TERMS
from kernproof.results.finding import KINDS
from kernproof.results.stored import read_record
from support.records import AWKWARD_NAMES, FORMAT_1, invoke, model_run, named, sample, spoil, store, with_names


def reported(document, folder):
    invoke("report", store(document, folder))
    return folder


def rendered(path):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(path.read_text())


@pytest.mark.parametrize(
    ("outcomes", "status", "headline"),
    [
        (["pass"], "Pass", "Passed: 2 kernels on 2 targets."),
        (["pass", "known"], "Known defects", "No new failure in 2 kernels on 2 targets."),
        (
            [],
            "Fail",
            "in 2 of 6 runs. Known defects explain every failure. arm_convolve_wrapper_s8 gives wrong values.",
        ),
        (["skipped"], "Incomplete", "Nothing was checked."),
    ],
)
def test_the_verdict(tmp_path, outcomes, status, headline):
    conclusion = Conclusion(read_record(store(sample(*outcomes), tmp_path)), tmp_path)
    assert conclusion.status == status
    assert conclusion.verdict.endswith(headline)


def test_junit_has_a_test_for_each_run(tmp_path):
    root = ElementTree.parse(reported(sample(), tmp_path) / "junit.xml").getroot()
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    assert [root.get(key) for key in totals] == ["8", "2", "0", "3"]
    for node in (root, *root):
        assert all(int(node.get(key)) == len(node.findall(f".//{tag}")) for key, tag in totals.items())
    failure = root.find(".//testcase[@name='padded below [cortex-m4]']/failure")
    assert "bottom border" in failure.get("message")
    assert "replay: kernproof run --target cortex-m4 --cmsis-nn snapshot@3b4e406b --case" in failure.text
    assert root.find(".//skipped[@type='known']").get("message") == "Known defect mat-mult-reads-past-filter"


def test_junit_never_gives_two_tests_one_name(tmp_path):
    root = ElementTree.parse(reported(with_names(["same", "same"]), tmp_path) / "junit.xml")
    names = [(test.get("classname"), test.get("name")) for test in root.iter("testcase")]
    assert len(set(names)) == len(names) == 4


def test_names_stay_text_in_junit_and_markdown(tmp_path):
    reported(with_names([*AWKWARD_NAMES, "bell\a and half a pair \ud800", "two\nlines"]), tmp_path)
    tests = {test.get("name") for test in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")}
    assert {f"{name} [cortex-m4]" for name in (*AWKWARD_NAMES, r"bell\u0007 and half a pair \ud800")} <= tests
    page = rendered(tmp_path / "report.md")
    cells = {html.unescape(cell) for cell in re.findall("<td>([^<]*)</td>", page)}
    assert {*AWKWARD_NAMES, "two lines"} <= cells
    assert not re.search(r"</?(script|img|a|em|s|!--)\b", page)


def test_names_stay_text_in_a_comparison(tmp_path):
    for name in AWKWARD_NAMES:
        new = store(with_names([name]), tmp_path / "new")
        invoke("compare", store(sample("pass"), tmp_path / "old"), new, "--markdown", tmp_path / "changes.md")
        page = rendered(tmp_path / "changes.md")
        assert name in map(html.unescape, re.findall("<td>([^<]*)</td>", page))
        assert not re.search(r"</?(script|img|a|em|s)\b", page)


def test_a_strict_run_tells_findings_apart_in_the_same_words_everywhere(tmp_path):
    document = sample()
    document["run"]["strict"] = True
    named(document, "three by three", "cortex-m55")["outcome"] = "fail"
    spoil(named(document, "halving"))
    output = invoke("report", store(document, tmp_path), "--list-defects").output
    assert "2 passed, 4 failed, 2 skipped, 0 errors.\n" in output
    assert "Known defects explain 3 of the failures." in output
    assert re.search(r"\n  wrong values +conv-pointwise-trailing-padding", output)
    text = (tmp_path / "report.md").read_text()
    assert "| arm_convolve_wrapper_s8 | ▲ 1 with wrong values | ▲ 1 with wrong values, ◇ 2 over-reads |" in text
    assert "| arm_max_pool_s8 | ✕ 1 with wrong values, » 1 skipped | ✓ 1 passed, » 1 skipped |" in text
    failure = ElementTree.parse(tmp_path / "junit.xml").find(".//failure[@type='mismatch']")
    assert failure.get("message").startswith("wrong values: ")
    assert "mismatch" not in output + text


@pytest.mark.parametrize(
    ("launcher", "shown"),
    [("/home/a/bin/kernproof", "kernproof"), ("../b/kernproof", "kernproof"), (".venv/kernproof", ".venv/kernproof")],
)
def test_reports_start_a_kernproof_that_their_reader_has(tmp_path, launcher, shown):
    document = sample()
    document["run"]["launcher"] = [launcher]
    reported(document, tmp_path)
    for name in ("index.html", "report.md", "junit.xml"):
        assert set(
            re.findall(r"([\w./]*kernproof) run --target cortex-m4 --cmsis-nn", (tmp_path / name).read_text())
        ) == {shown}


def test_a_board_that_was_left_out_is_not_taken_for_a_kernel(tmp_path):
    document = sample("pass") | {"not_checked": [{"kernel": "*", "target": "frdm_k64f", "reason": "board left out"}]}
    overview = Overview(read_record(store(document, tmp_path)), tmp_path)
    assert (len(overview.matrix), overview.left_out) == (2, "Not checked: 1 board (frdm_k64f).")


def test_every_kind_of_finding_has_its_words():
    assert set(KINDS) <= TERMS.keys()


def test_layers(tmp_path):
    record = read_record(store(model_run(), tmp_path))
    m4, _ = layer_tables(record)
    assert [row.verdict for row in m4.rows] == ["pass", "not checked", "fail", "pass", "skipped"]
    assert [row.cost for row in m4.rows] == [24574, None, 1392, 2650, None]
    assert m4.rows[0].share == 24574 / (24574 + 1392 + 2650)
    assert (
        m4.verdict
        == "Incomplete: 3 of 5 layers checked. The first to diverge is layer 2 (CONV_2D, arm_convolve_wrapper_s8)."
    )
    assert Conclusion(record, tmp_path).verdict.startswith("Do not ship: layer 2 gives wrong values on cortex-m4 and")
    assert "2 layers of the model" in Overview(record, tmp_path).left_out
    assert layer_tables(read_record(FORMAT_1)) == []


def test_a_layer_that_fails_with_right_values_does_not_diverge(tmp_path):
    document = model_run()
    spoil(named(document, "three by three"), like=("three by three", "cortex-m55"))
    m4, _ = layer_tables(read_record(store(document, tmp_path)))
    assert re.search(r"first to fail is layer 0 .*: over-read\. The first to diverge is layer 2", m4.verdict)
