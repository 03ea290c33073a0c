"""The HTML report, in Chromium."""

import random
import re

import pytest

from kernproof.reports.text import replay_command
from support.browser import chromium
from support.records import AWKWARD_NAMES, M4, M55, fuzzed, invoke, model_run, named, sample, spoil, store, with_names


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(document):
        invoke("report", store(document, tmp_path))
        browser.open(tmp_path / "index.html")
        return browser

    return show


def every_mark():
    document = sample()
    spoil(named(document, "halving"), "known")
    borrowed = [("reads", "three by three", "m55"), ("reads", "too large", "m4"), ("fine", "halving", "m55")]
    for kernel, name, core in borrowed:
        result = named(sample(), name, f"cortex-{core}") | {"kernel": kernel}
        result["case"]["kernel"] = kernel
        document["results"].append(result)
    document["not_checked"] = [
        {"kernel": "fine", "target": "cortex-m4", "reason": "absent"},
        {"kernel": "untried", "target": "cortex-m4", "reason": "not covered"},
    ]
    return document


def test_the_first_screen_has_the_verdict_and_a_matrix_that_needs_no_colour(show):
    page = show(every_mark())
    assert page.texts("h1") == ["arm_convolve_wrapper_s8 fails on cortex-m4 and cortex-m55, in 2 of 8 runs."]
    assert page.texts(".matrix td") == [
        *("✕ 1 fail", "✕ 1 fail"),
        *("▲ 1 wrong » 1", "✓ 1 pass » 1"),
        *("» 1 skipped", "◇ 1 over-read"),
        *("∅ absent", "✓ 1 pass"),
        *("? not covered", "· not run"),
    ]
    assert page.evaluate("document.querySelector('.matrix').getBoundingClientRect().bottom < innerHeight")
    assert [request["request"]["url"].rpartition("/")[2] for request in page.seen("Network.requestWillBeSent")] == [
        "index.html"
    ]


def test_it_says_what_was_tested_and_what_it_costs(show):
    document = sample()
    run, tally = document["run"], {"lines": [1999, 2000], "branches": [1, 4]}
    run["coverage"] = {"mve": tally | {"files": {"a.c": tally}, "kernels": {"arm_max_pool_s8": tally}}}
    page = show(document)
    (tested,) = page.texts("#tested")
    facts = (run["library"]["content_hash"], run["command"], "gcc 12.2.1", "-mfloat-abi=hard", "QEMU 7.2", "mpu-guards")
    assert [fact for fact in facts if fact not in tested] == []
    card = ".cost[data-kernel=arm_max_pool_s8]"
    code = [f"{run['builds'][build]['code_bytes']['arm_max_pool_s8']:,}" for build in (M4, M55)]
    assert page.texts(f"{card} td") == ["", "13.8", "200", "0", code[0], "", "6.28", "216", "0", code[1]]
    widths = page.evaluate(f"[...document.querySelectorAll('{card} .meter i')].map(bar => bar.offsetWidth)")
    assert widths[1] / widths[0] == pytest.approx(1206 / 2650, abs=0.02)
    assert page.texts(f"{card} p") == ["Helium: lines 99.9% (1,999 of 2,000), branches 25.0% (1 of 4)"]


def test_a_failure_is_pictured_with_its_padding(show):
    page = show(sample())
    assert "all 16 wrong values lie in the bottom border" in page.texts("#failures .card")[0]
    # What is drawn in the middle of each of the 5 x 4 outputs, and near its corner.
    shapes = """(offset) => {
        const picture = document.querySelector('#failures svg');
        picture.scrollIntoView({block: 'center'});
        const box = picture.getBoundingClientRect(), side = box.width / 4;
        const at = (y, x) => document.elementsFromPoint(box.x + (x + offset) * side, box.y + (y + offset) * side);
        return [0, 1, 2, 3, 4].map(y => [0, 1, 2, 3].map(x =>
            at(y, x).map(node => node.getAttribute('class')).find(name => /wrong|right|padded/.test(name))));
    }"""
    assert page.evaluate(f"({shapes})(0.5)") == [["right"] * 4] * 3 + [["wrong"] * 4] * 2
    assert page.evaluate(f"({shapes})(0.1)") == [["right"] * 4] * 3 + [["padded"] * 4] * 2


def test_names_stay_text_and_every_run_has_its_replay_command(show):
    document = with_names(AWKWARD_NAMES)
    document["results"][1]["case"] |= {"scale": 1e-07, "whole": 1.0, "large": 2**63 + 1}
    document["run"]["command"] = document["run"]["library"]["source"] = AWKWARD_NAMES[1] + AWKWARD_NAMES[-1]
    page = show(document)
    assert page.texts("#run-rows .brief b") == [*AWKWARD_NAMES, *AWKWARD_NAMES]
    assert page.evaluate("[document.scripts.length, document.images.length]") == [2, 0]
    page.evaluate("document.querySelectorAll('#run-rows tr').forEach(row => row.click())")
    commands = [replay_command(result, document["run"]) for result in document["results"]]
    assert sorted(page.texts("#run-rows .command")) == sorted(commands)
    page.enter("#search", "BRÛLÉE")
    assert page.texts("#run-rows .brief b") == [AWKWARD_NAMES[4]] * 2


def test_search_and_filters(show):
    page = show(every_mark())
    kernels = ".matrix [data-kernel] th"
    page.enter("#search", "pool")
    assert page.texts(kernels) == page.texts(".cost code") == ["arm_max_pool_s8"]
    assert (len(page.texts("#run-rows tr")), page.texts("#failures .card")) == (4, [])
    page.enter("#target", "1")
    assert page.texts(".matrix td") == ["✓ 1 pass » 1"]
    page.enter("#outcome", "skipped")
    assert page.texts("#run-rows .brief b") == ["too large"]
    page.click("[type=reset]")
    page.evaluate("new Promise(setTimeout)")
    assert len(page.texts("#run-rows tr")) == 11
    page.enter("#search", "bottom border convolve")
    assert (page.texts(kernels), len(page.texts("#run-rows tr"))) == (["arm_convolve_wrapper_s8"], 2)
    page.enter("#search", "")
    page.enter("#outcome", "uncovered")
    assert page.texts(kernels) == ["untried"]
    page.enter("#outcome", "")
    page.click(".matrix td.harmful")
    assert page.texts("#run-rows .brief b") == ["halving", "too large"]


def test_a_model_has_a_table_for_each_build(show):
    page = show(model_run())
    assert [summary.split(". ")[0] for summary in page.texts(".layers summary")] == [
        "cortex-m4 3 of 5 layers checked",
        "cortex-m55 3 of 5 layers checked",
    ]
    cells = page.texts(".layers[data-column='0'] td")
    assert cells[:9] == ["0", "CONV_2D", "arm_convolve_wrapper_s8", "✓ pass", "24,574", "85.9%", "", "112", "380"]
    assert cells[12] == "? not checked no kernel has this operator"
    assert cells[21] == "✕ fail mismatch ← first to diverge"


def test_fuzzing_shows_every_target_of_a_fault_and_links_its_files(show):
    extras = {"depends_on": "Only -O2 shows it.", "case_file": "failures/a b/case.yaml", "reproducer": "javascript:x"}
    failure = spoil(named(sample(), "halving")) | extras | {"occurrences": {"cortex-m4": 7, "cortex-m55": 2}}
    page = show(fuzzed([failure], {(M4, "pass"): 93, (M4, "fail"): 7, (M55, "pass"): 98, (M55, "fail"): 2}))
    assert page.texts(".matrix td") == ["✕ 7 fail", "✕ 2 fail"]
    assert {"Only -O2 shows it.", "9 runs, on cortex-m4 and cortex-m55"} <= set(page.texts("#failures dd"))
    links = page.evaluate("[...document.querySelectorAll('#failures dd a')].map(a => a.getAttribute('href'))")
    assert links == ["./failures/a%20b/case.yaml", "./javascript%3Ax"]


def many(count, failing):
    """Every case differs, and so does every failure's picture: the worst for the size of the page."""
    document, draw = sample(), random.Random(0)
    passing, failure = named(document, "three by three"), spoil(named(document, "padded below"))
    document["results"] = []
    for number in range(count):
        kernel = f"kernel_{number % 150}"
        result = (failure if failing(number) else passing) | {"kernel": kernel}
        result["case"] = result["case"] | {"kernel": kernel, "name": f"case {number}.", "seed": draw.getrandbits(32)}
        if result["findings"]:
            picture = {"axes": ["H", "W"], "size": [1, 32], "borders": [[0, 0], [1, 1]]}
            row = f"{draw.getrandbits(32):032b}".translate({48: ".", 49: "x"})
            result["findings"] = [result["findings"][0] | {"picture": picture | {"rows": [row]}}]
        document["results"].append(result)
    return document


def test_30000_runs_fit_in_5_mb_and_are_all_searched(show, tmp_path):
    page = show(many(30_000, lambda number: number % 30 == 0))
    assert (tmp_path / "index.html").stat().st_size < 5_000_000
    assert len((tmp_path / "report.md").read_text()) < 65_536
    assert page.texts("#run-count")[0].startswith("30,000 of 30,000 runs")
    # It stays quick because only what is shown is drawn.
    assert page.evaluate("document.querySelectorAll('*').length") < 10_000
    page.enter("#search", "case 29999.")
    assert page.texts("#run-rows .brief b") == ["case 29999."]


def test_a_page_with_too_many_failures_says_what_it_left_out(show, tmp_path, monkeypatch):
    monkeypatch.setattr("kernproof.reports.html.PAGE_BYTES", 700_000)
    page = show(many(6_000, lambda number: number % 3))
    assert (tmp_path / "index.html").stat().st_size < 701_000
    assert re.search(r"[\d,]+ more are only in results.json", page.texts("#run-count")[0])
    page.enter("#outcome", "fail")
    assert re.match(r"([\d,]+) of \1 runs", page.texts("#run-count")[0])


def test_print_unfolds_everything_and_fits_the_page(show):
    page = show(many(300, lambda number: number % 10 == 0))
    on_screen = len(page.texts(".matrix [data-kernel]")), len(page.texts("#failures .card")), len(page.texts(".cost"))
    assert on_screen == (15, 12, 12)
    assert page.pdf().startswith(b"%PDF")
    page.call("Emulation.setDeviceMetricsOverride", width=700, height=1000, deviceScaleFactor=1, mobile=False)
    page.call("Emulation.setEmulatedMedia", media="print")
    try:
        assert [len(page.texts(part)) for part in (".matrix [data-kernel]", "#failures .card", ".cost")] == [
            150,
            15,
            150,
        ]
        assert page.texts("nav") == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    finally:
        page.call("Emulation.setEmulatedMedia", media="")


def test_without_scripts_the_verdict_and_the_failures_still_show(browser, tmp_path):
    invoke("report", store(sample(), tmp_path))
    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    try:
        browser.open(tmp_path / "index.html")
        text = browser.evaluate("document.body.innerText")
    finally:
        browser.call("Emulation.setScriptExecutionDisabled", value=False)
    assert all(words in text for words in ("fails on cortex-m4", "✕ 1 fail", "replay: kernproof run"))
    assert "All targets" not in text
