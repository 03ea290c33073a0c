"""The HTML report in Chromium, on stored results that are edited to have what real runs seldom do."""

import random
import re

import pytest

from kernproof.reports.replay import replay_command
from kernproof.results.stored import read_record
from support.browser import follow, texts
from support.records import AWKWARD_NAMES, M4, M55, fuzzed, invoke, model_run, named, sample, spoil, store, with_names


@pytest.fixture
def show(visit, tmp_path):
    def show(document, **options):
        invoke("report", store(document, tmp_path))
        return visit(tmp_path, **options)

    return show


def every_mark():
    document = sample()
    spoil(named(document, "halving"))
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
    assert texts(page, "h1")[0].startswith("2 kernels fail on cortex-m4 and cortex-m55, in 3 of 8 runs.")
    assert texts(page, ".matrix td") == [
        *("✕ 1 with wrong values » 1 skipped", "✓ 1 passed » 1 skipped"),
        *("▲ 1 with wrong values", "▲ 1 with wrong values ◇ 2 over-reads"),
        *("» 1 skipped", "◇ 1 over-read"),
        *("∅ absent", "✓ 1 passed"),
        *("? not covered", "· not run"),
    ]
    assert page.locator(".matrix").nth(1).bounding_box()["y"] < 700


def test_it_says_what_was_tested_and_what_it_costs(show):
    document = sample()
    run, tally = document["run"], {"lines": [1999, 2000], "branches": [1, 4]}
    run["coverage"] = {"mve": tally | {"files": {"a.c": tally}, "kernels": {"arm_max_pool_s8": tally}}}
    page = show(document)
    (tested,) = texts(page, "#tested")
    facts = (run["library"]["content_hash"], run["command"], "gcc 12.2.1", "-mfloat-abi=hard", "QEMU 7.2", "mpu-guards")
    assert [fact for fact in facts if fact not in tested] == []
    card = ".cost[data-kernel=arm_max_pool_s8]"
    code = [f"{run['builds'][build]['code_bytes']['arm_max_pool_s8']:,}" for build in (M4, M55)]
    assert texts(page, f"{card} td") == ["", "13.8", "200", "0", code[0], "", "6.28", "216", "0", code[1]]
    widths = [bar.bounding_box()["width"] for bar in page.locator(f"{card} .meter i").all()]
    assert widths[1] / widths[0] == pytest.approx(1206 / 2650, abs=0.02)
    assert texts(page, f"{card} p") == ["Helium: lines 99.9% (1,999 of 2,000), branches 25.0% (1 of 4)"]


def test_rates_are_over_the_cases_that_every_target_shown_got_right(show):
    document = sample()
    named(document, "too large").update(outcome="pass", instructions=10**6, stack_bytes=999, macs=807, elements=1)
    page, cells = show(document), ".cost[data-kernel=arm_max_pool_s8] td:is(:nth-child(3), :nth-child(4))"
    assert texts(page, cells) == ["13.8", "999", "6.28", "216"]
    page.select_option("#target", "cortex-m4")
    assert texts(page, cells) == [f"{(10**6 + 2650) / (807 + 192):,.1f}", "999"]


def test_cycles_and_instructions_are_never_compared(show):
    document = model_run()
    named(document, "halving")["cycles"] = 3000
    page = show(document)
    assert texts(page, ".cost[data-kernel=arm_max_pool_s8] thead th")[0] == "cycles or instructions per MAC"
    assert texts(page, "[data-layer='3'] .layer-cost") == ["3,000", "1,206"]


def test_every_format_says_what_limits_a_pass(show, tmp_path):
    document = sample("pass", "known")
    run = document["run"]
    run |= {"tolerances": {"arm_max_pool_s8": "1 step"}, "baseline": {"name": "CMSIS-NN", "source": "nn@HEAD"}}
    run["runners"]["cortex-m4 on qemu mps2-an386"]["blind"] = ["mpu-guards"]
    run["defects"]["mat-mult-reads-past-filter"]["class"] = "harmless-over-read"
    named(document, "halving").update(ulps=2.5, output_digest="ab", profile=[{"function": "pool", "instructions": 9}])
    page = show(document)
    for text in (page.inner_text("body"), (tmp_path / "report.md").read_text(), (tmp_path / "junit.xml").read_text()):
        wanted = (
            r"(?i)blind detectors.*mpu-guards",
            "1 step",
            r"nn\\?@HEAD",
            r"last place\W+(value=.)?2\.5",
            "harmless.over",
        )
        assert [words for words in wanted if not re.search(words, text)] == []
    page.click("#verified summary")
    assert texts(page, "#verified tbody tr") == ["arm_convolve_wrapper_s8 0 0 \N{EN DASH}", "arm_max_pool_s8 1 0 2.5"]
    assert texts(page, "#profile summary") == [f"Instructions by function on {M4}, of 9"]


def test_a_failure_is_pictured_with_its_padding(show):
    page = show(sample())
    assert "all 16 wrong values lie in the bottom border" in texts(page, "#failures .card")[0]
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


def test_names_stay_text_and_every_run_has_its_replay_command(show, tmp_path):
    document = with_names(AWKWARD_NAMES)
    document["results"][1]["case"] |= {"scale": 1e-07, "whole": 1.0, "large": 2**63 + 1}
    document["run"]["command"] = document["run"]["library"]["source"] = AWKWARD_NAMES[1] + AWKWARD_NAMES[-1]
    page = show(document)
    assert texts(page, ".brief b") == [*AWKWARD_NAMES, *AWKWARD_NAMES]
    assert page.evaluate("[document.scripts.length, document.images.length]") == [2, 0]
    page.evaluate("document.querySelectorAll('.run').forEach(row => row.click())")
    record = read_record(tmp_path)
    commands = [replay_command(result, record.run) for result in record.results]
    assert sorted(page.locator(".runs .command").all_text_contents()) == sorted(commands)
    page.fill("#search", "BRÛLÉE")
    assert texts(page, ".brief b") == [AWKWARD_NAMES[4]] * 2


def test_search_and_filters(show):
    page = show(every_mark())
    kernels = ".matrix [data-kernel] th"
    page.fill("#search", "pool")
    assert texts(page, kernels) == texts(page, ".cost code") == ["arm_max_pool_s8"]
    assert (len(texts(page, ".run")), len(texts(page, "#failures .card")), texts(page, ".defect")) == (4, 1, [])
    page.select_option("#target", "cortex-m55")
    assert (texts(page, ".matrix td"), texts(page, "#failures")) == (["✓ 1 passed » 1 skipped"], [])
    page.select_option("#outcome", "skipped")
    assert texts(page, ".brief b") == ["too large"]
    page.click("#clear")
    assert len(texts(page, ".run")) == 11
    page.fill("#search", "bottom border convolve")
    assert (texts(page, kernels), len(texts(page, ".run"))) == (["arm_convolve_wrapper_s8"], 2)
    page.fill("#search", "")
    for outcome, wanted in [
        ("uncovered", "untried"),
        ("new", "arm_max_pool_s8"),
        ("explained", "arm_convolve_wrapper_s8"),
    ]:
        page.select_option("#outcome", outcome)
        assert texts(page, kernels) == [wanted]
    page.select_option("#outcome", "")
    follow(page, page.locator(".matrix .fail").click)
    assert texts(page, ".brief b") == ["halving", "too large"]


def test_a_model_shows_where_it_diverges_and_what_was_not_checked(show):
    cells = texts(show(model_run()), ".layers td[data-label=cortex-m4]")
    assert cells[0] == "✓ passed costliest 24,574 85.9% · scratch 112 B · stack 380 B"
    assert cells[1] == "not checked: no kernel has this operator"
    assert cells[2].startswith("▲ wrong values ← first to diverge")


def test_fuzzing_by_the_first_release_shows_every_target_of_a_fault_and_needs_no_other_file(show):
    extras = {"depends_on": "Only -O2 shows it.", "case_file": "failures/a b/case.yaml", "reproducer": "javascript:x"}
    failure = spoil(named(sample(), "halving")) | extras | {"occurrences": {"cortex-m4": 7, "cortex-m55": 2}}
    page = show(fuzzed([failure], {(M4, "pass"): 93, (M4, "fail"): 7, (M55, "pass"): 98, (M55, "fail"): 2}))
    assert texts(page, ".matrix td") == ["✕ 7 findings", "✕ 2 findings"]
    assert {"Only -O2 shows it.", "9 runs, on cortex-m4 and cortex-m55"} <= set(texts(page, "#failures dd"))
    assert "failures/a b/case.yaml, in the folder of results" in texts(page, "#failures dd")
    assert page.locator("a[href]:not([href^='#'])").count() == 0
    assert texts(page, ".notes li")[0].startswith("The cases are random")
    page.select_option("#target", "cortex-m55")
    (card,) = texts(page, "#failures .card")
    assert all(words in card for words in ("2 runs, on cortex-m55", "--target cortex-m55", "shrunk on cortex-m4"))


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
    assert texts(page, "#run-count")[0].startswith("30,000 runs listed.")
    # It stays quick because only what is shown is drawn.
    assert page.evaluate("document.querySelectorAll('*').length") < 10_000
    page.fill("#search", "case 29999.")
    assert texts(page, ".brief b") == ["case 29999."]


def test_runs_that_do_not_fit_are_still_counted(show, tmp_path, monkeypatch):
    monkeypatch.setattr("kernproof.reports.html.PAGE_BYTES", 700_000)
    page = show(many(6_000, lambda number: number % 3))
    assert (tmp_path / "index.html").stat().st_size < 701_000
    listed, counted = re.match(r"([\d,]+) runs .* Another ([\d,]+) are only", texts(page, "#run-count")[0]).groups()
    assert int(listed.replace(",", "")) + int(counted.replace(",", "")) == 6_000
    assert texts(page, "[data-count=pass], #found") == ["2,000 passed", "✕ 4,000 with wrong values"]


def test_print_unfolds_everything_and_fits_the_page(show):
    def shown():
        return [len(texts(page, part)) for part in (".matrix [data-kernel]", "#failures .card", ".cost")]

    page = show(many(300, lambda number: number % 10 == 0), width=720)
    assert page.pdf().startswith(b"%PDF")
    assert shown() == [15, 12, 12]
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (shown(), texts(page, "nav")) == ([150, 15, 150], [])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_printed_model_has_its_name_readable_type_and_no_empty_heading(show):
    document = model_run()
    document["run"]["model"]["file"] = "models/kws.tflite"
    named(document, "halving")["output_digest"] = "ab"
    page = show(document, width=703)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (page.title(), texts(page, ".subject")) == ("Fail: kws.tflite · kernproof", ["kws.tflite"])
    assert len(texts(page, "#verified tbody tr")) == 2
    pixels = "nodes => nodes.map(node => parseFloat(getComputedStyle(node).fontSize) * node.currentCSSZoom)"
    assert min(page.locator("body :visible").evaluate_all(pixels)) * 72 / 96 > 7.9
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_search_finds_kernels_by_name_and_runs_by_outcome_and_layer(show):
    document = model_run()
    document["results"].append(named(model_run(), "halving") | {"kernel": "arm_add_s8"})
    document["results"].append(named(model_run(), "halving") | {"kernel": "arm_mul_s8"})
    named(document, "three by three")["case"]["multiplier"] = 1
    page = show(document)
    for search in ("add", "mul"):
        page.fill("#search", search)
        assert texts(page, ".matrix [data-kernel] th") == [f"arm_{search}_s8"]
    for search, runs in (("padding", 10), ("known defects", 3), ("Failed", 2), ("layer 2", 2), ("layer 3 m55", 1)):
        page.fill("#search", search)
        assert (search, len(texts(page, ".run"))) == (search, runs)


def test_a_count_leads_to_just_the_runs_that_it_counts(show):
    page = show(every_mark())
    for outcome in ("", "mismatch"):
        page.select_option("#outcome", outcome)
        for position in range(len(texts(page, "#found a"))):
            link = page.locator("#found a").nth(position)
            said = int(link.inner_text().split()[1])
            follow(page, link.click)
            assert len(texts(page, ".run")) == said
            follow(page, page.go_back)


def test_back_returns_to_the_earlier_search_and_to_the_card_that_was_read(show):
    document = many(60, lambda number: True)
    for result in document["results"]:
        result["findings"][0]["defect"] = "conv-pointwise-trailing-padding"
    page = show(document)
    page.locator("#search").press_sequentially("bottom")
    for _ in "bottom":
        page.keyboard.press("Backspace")
    page.keyboard.type("kernel")
    follow(page, page.go_back)
    assert page.input_value("#search") == "bottom"
    follow(page, page.locator("[data-section=failures]").click)
    page.click("#failures .more")
    link = page.locator("#failures .finding a").nth(15)
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    follow(page, link.click)
    follow(page, page.go_back)
    assert link.bounding_box() == place


def test_the_headings_of_the_matrix_stay_in_sight(show):
    page = show(many(100, lambda number: False))
    page.locator(".matrix [data-kernel]").nth(80).scroll_into_view_if_needed()
    bar, heading = (page.locator(name).first.bounding_box() for name in ("nav", ".matrix thead th"))
    assert heading["y"] == pytest.approx(bar["height"], abs=2)


def test_without_scripts_the_verdict_and_the_failures_still_show(show):
    text = show(sample(), java_script_enabled=False).inner_text("body")
    assert all(words in text for words in ("fails on cortex-m4", "▲ 1 with wrong values", "replay: kernproof run"))
    assert "All targets" not in text
