"""Which releases of the library are safe for a model, from the entries of known defects alone."""

import pytest

from kernproof.inputs.defects import read_defects
from kernproof.spec.any_api import any_api
from kernproof.verdict.foresight import is_harmful, would_spoil
from kernproof.verdict.releases import RELEASES
from support import KERNELS, edited_snapshot
from support.model_runs import M4, M55, SNAPSHOT
from support.small_models import VALID, Layers


def strided_row():
    make = Layers()
    return [make.conv(make.tensor((1, 1, 6, 4)), taps=(1, 3), stride=(1, 2), padding=VALID)]


@pytest.mark.parametrize(
    "defect", [item for item in read_defects(KERNELS) if item.in_model and is_harmful(item)], ids=lambda item: item.id
)
def test_a_defect_is_foreseen_for_its_own_case_on_each_of_its_releases(defect):
    case = defect.case
    facts = case.params | case.prepare(any_api(defect.needs.defines)).facts | {"takes_state": False}
    facts |= {"kernel": case.kernel.name, "compiler": "gcc 12.2.1"}
    for release in defect.releases.split(", "):
        assert any(would_spoil(defect, facts | {"path": path, "revision": RELEASES[release]}) for path in defect.paths)


def test_with_no_library_named_a_model_that_some_release_spoils_gives_2(check, tmp_path):
    status, text, stored = check(strided_row(), *M55, "--target", "cortex-m4")
    assert (status, [(entry["kind"], entry["target"]) for entry in stored["not_checked"]]) == (
        2,
        [("library", "cortex-m55")],
    )
    assert "safe with v4.1.0, v5.0.0 and snapshot, and not with v6.0.0, v7.0.0 and main." in text
    assert "safe with every release" in text
    assert "Name it with --cmsis-nn: its folder, a release such as v7.0.0, or main." in text
    assert "Do not ship it with v6.0.0, v7.0.0 and main" in (tmp_path / "build/results/report.md").read_text()
    assert [check(strided_row(), *flags)[0] for flags in (M4, (*M55, *SNAPSHOT))] == [0, 0]

    edited_snapshot(tmp_path / "third party/cmsis-nn")
    text = " ".join(check(strided_row(), *M55)[1].split())
    assert text.count("Your project has a copy of it: give --cmsis-nn 'third party/cmsis-nn'.") == 1
