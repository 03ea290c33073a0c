import json
import math
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from kernproof.errors import KernproofError
from kernproof.reports.folder import write_folder
from kernproof.results.stored import read_record, record_json
from support import ROOT, kernproof, read_results
from support.records import FORMAT_1, invoke, sample, store, with_names


def test_results_of_format_1_still_give_reports(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    done = invoke("report", folder)
    assert done.status == 1
    assert "8 runs: 3 passed, 2 failed, 1 met known defects, 2 skipped, 0 errors." in done.output
    assert {path.name for path in folder.iterdir()} == {"results.json", "index.html", "report.md", "junit.xml"}
    assert (folder / "results.json").read_bytes() == (FORMAT_1 / "results.json").read_bytes()
    assert invoke("compare", FORMAT_1, folder).status == 0


def edited(change):
    document = sample()
    change(document)
    return json.dumps(document)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not JSON"),
        (json.dumps(sample())[:3000], "cut short"),
        ("[" * 100_000, "not JSON"),
        ("[]", "Expected `object`, got `array`"),
        ("{}", "missing required field `format`"),
        ('{"format": 1, "rows": []}', "missing required field `run`"),
        ('{"format": 2}', "format 2, which is newer.*Upgrade"),
        (edited(lambda document: document["results"].pop(1)), "counts 2 results as 'fail' and lists 1"),
        (edited(lambda document: document["counts"].update(fail=0)), "counts 0 results as 'fail' and lists 2"),
        (edited(lambda document: document["results"][3].update(outcome="fine")), r"'fine' at `results\[3\].outcome`"),
        (edited(lambda document: document["results"][3].update(build="other")), "unknown build"),
        (edited(lambda document: document["results"][5].update(cycles="9")), r"got `str` at `results\[5\].cycles`"),
        (edited(lambda document: document["run"].update(defects={})), "unknown defect"),
        (edited(lambda document: document["run"].update(shard=[3, 2])), "not a shard"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, text, words):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(KernproofError, match=words):
        read_record(tmp_path)


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(*path, key), *places(child, (*path, key))]]


@given(st.sampled_from(places(sample())), st.sampled_from([None, "x", -1, 0.5, [], {}, [[]], "delete"]))
def test_any_damage_gives_a_message_or_a_report(tmp_path, place, value):
    holder = document = sample()
    for key in place[:-1]:
        holder = holder[key]
    if value == "delete":
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    (tmp_path / "results.json").write_text(json.dumps(document))
    try:
        status = invoke("report", tmp_path, FORMAT_1, "--out", tmp_path / "merged").status
        invoke("compare", FORMAT_1, tmp_path)
    except KernproofError:
        return
    assert status == 1


def test_keys_of_a_later_release_are_let_through(tmp_path):
    document = sample("pass") | {"later": 1}
    document["run"]["later"] = document["results"][0]["later"] = {"a": []}
    assert invoke("report", store(document, tmp_path)).status == 0


def test_the_commands_give_one_message_and_status_2(tmp_path):
    (tmp_path / "results.json").write_text('{"format": 99}')
    for arguments, words in [(("compare", FORMAT_1, "."), "Upgrade"), (("report", "nowhere"), "does not exist")]:
        done = kernproof(*arguments, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert words in done.stderr


def test_what_is_read_is_written_again_as_it_was(tmp_path):
    write_folder(read_record(FORMAT_1), tmp_path)
    assert read_results(tmp_path) == read_results(FORMAT_1)


@pytest.mark.parametrize("end", [-3, -2000])
def test_a_large_file_is_read_whole_and_refused_if_cut_short(tmp_path, end):
    record = read_record(store(with_names(map(str, range(600))), tmp_path))
    content = b"".join(record_json(record))
    (tmp_path / "results.json").write_bytes(content)
    assert sorted(map(repr, read_record(tmp_path).results)) == sorted(map(repr, record.results))
    (tmp_path / "results.json").write_bytes(content[:end])
    with pytest.raises(KernproofError, match="cut short"):
        read_record(tmp_path)


def test_real_results_agree_with_the_published_schema(real):
    schema = Draft202012Validator(json.loads((ROOT / "docs/schemas/results.schema.json").read_text()))
    for folder in (FORMAT_1, real / "model", real / "merged"):
        schema.validate(read_results(folder))
    assert not schema.is_valid(json.loads(edited(lambda document: document["results"][0].update(outcome="fine"))))


def test_any_text_and_any_number_of_a_case_is_kept(tmp_path):
    document = with_names(["half a pair \ud800", "\0 \a \x7f \n \u2028", "卷积", "infinite"])
    document["results"][-1]["case"] |= {"high": math.inf, "wide": 2**70, "none": None}
    document["run"]["command"] = "kernproof run --out caf\udce9"
    record = read_record(store(document, tmp_path / "in"))
    write_folder(record, tmp_path)
    again = read_record(tmp_path)
    assert sorted(map(repr, again.results)) == sorted(map(repr, record.results))
    assert again.run.command == document["run"]["command"]
