"""A few of the benchmark's planted faults and harmless edits. ci/bench/faults.py runs them all."""

import dataclasses
import importlib

import pytest

from support import ROOT

ONE_JOB = ["--jobs=1"]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "ci/bench")
    return importlib.import_module("faults")


def test_held_back_faults_are_run_only_when_asked_for(bench):
    held_back = bench.faults(held_back=True)
    assert all(fault.is_fault for fault in (bench.faults() | held_back).values())
    assert held_back
    assert not held_back.keys() & {edit.name for edit in bench.select([])}
    assert not any(edit.is_fault for edit in bench.harmless().values())


def test_a_witness_proves_nothing_if_it_does_not_reach_the_fault(bench):
    fault = bench.faults()["concatenation-of-rgb"]
    assert bench.is_sound(fault, ONE_JOB)
    assert not bench.is_sound(dataclasses.replace(fault, witness={"input": [1, 5, 11, 4]}), ONE_JOB)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("fc-depth-of-600", 1),
        ("add-tiles-of-384", 1),
        ("mul-products-in-16-bits", 1),
        ("depthwise-5x5-stride-2", 1),
        ("hoisted-offset-halfword", 1),
        ("square-of-equal-inputs", 1),
        ("pair-count-in-halfword", 1),
        ("word-by-halfword-ties", 1),
        ("head-longer-than-data", 1),
        ("short-left-shift-halfword-sum", 1),
        ("own-avgpool-halfword-sum", 1),
        ("relu-q15-in-halves", 0),
    ],
)
def test_a_plain_run_catches_a_fault_and_passes_a_harmless_edit(bench, name, status):
    (edit,) = bench.select([name])
    assert bench.trial(edit, "guided", arguments=ONE_JOB).status == status
