"""No result is lost: not to a refused command, a second run or a full disk."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kernproof.errors import KernproofError
from kernproof.reports.folder import claim, draft_of, write_folder
from kernproof.results.stored import read_record
from support import kernproof
from support.records import FORMAT_1, invoke, sample, store


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(tmp_path):
    write_folder(read_record(FORMAT_1), tmp_path / "out")
    return tmp_path / "out"


def fill_disk_at(monkeypatch, name):
    real = Path.open

    def open_(path, mode="r", *arguments, **options):
        is_full = path.name.endswith(name) and "w" in mode
        if is_full:
            path.touch()
        return real(Path("/dev/full") if is_full else path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_)


def test_a_claim_with_nothing_written_leaves_no_trace(tmp_path, earlier):
    before = contents(earlier)
    with claim(earlier), claim(tmp_path / "new/deep"):
        assert (tmp_path / "new/deep").is_dir()
    assert (contents(earlier), list(tmp_path.iterdir())) == (before, [earlier])


def test_a_second_command_on_one_folder_is_refused_until_the_first_ends(tmp_path, earlier):
    (tmp_path / "alias").symlink_to(earlier)
    with claim(earlier):
        # A refusal must not free the folder for the next to try.
        with pytest.raises(KernproofError, match="Another kernproof"):
            invoke("report", earlier)
        done = kernproof("report", "alias", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Another kernproof is writing its results to alias" in done.stderr
    assert invoke("report", earlier).status == 1


def test_a_folder_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "taken/index.html").mkdir(parents=True)
    for place, words in [("file", "Not a directory"), ("file/in", "Not a directory"), ("taken", "not replace it")]:
        with pytest.raises(KernproofError, match=f"{words}. Choose another --out"), claim(tmp_path / place):
            pass


def test_a_folder_with_no_room_is_refused(tmp_path):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "kernproof", "report", FORMAT_1, "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert "Results cannot be written" in done.stderr


def test_a_refused_report_touches_nothing(tmp_path, earlier):
    before = contents(earlier)
    damaged = shutil.copytree(earlier, tmp_path / "damaged")
    (damaged / "results.json").write_text("{")
    for place in (damaged, tmp_path / "nowhere"):
        for out in (earlier, tmp_path / "new"):
            with pytest.raises(KernproofError, match=r"damaged|does not exist"):
                invoke("report", place, "--out", out)
    assert contents(earlier) == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["results.json", "index.html", "report.md", "junit.xml"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text('{"mine": "## kernproof is good"}')
    with pytest.raises(KernproofError, match=f"did not write .*{name}"):
        invoke("report", FORMAT_1, "--out", tmp_path)
    assert contents(tmp_path) == {name: b'{"mine": "## kernproof is good"}'}


def test_the_report_of_a_file_spares_its_neighbours(tmp_path):
    shutil.copy(FORMAT_1 / "results.json", tmp_path / "monday.json")
    (tmp_path / "index.html").write_text("<title>Home</title>")
    with pytest.raises(KernproofError, match="did not write"):
        invoke("report", tmp_path / "monday.json")
    assert (tmp_path / "index.html").read_text() == "<title>Home</title>"


def draft_layers(folder, *names):
    (layers := draft_of(folder) / "layers").mkdir()
    data = ", ".join(f"tensor_{at}: {name}" for at, name in enumerate(names))
    (layers / "cases.yaml").write_text(f"- kernel: arm_avgpool_s8\n  name: layer 0 POOL\n  data: {{{data}}}\n")
    for name in names:
        (layers / name).write_text(" ".join(names))


def test_only_the_layers_that_an_earlier_run_wrote_are_replaced(earlier):
    draft_layers(earlier, "0-1-input.npy", "1-1-input.npy")
    write_folder(read_record(FORMAT_1), earlier)
    (earlier / "layers/7-1-input.npy").write_text("mine")
    draft_layers(earlier, "0-1-input.npy")
    write_folder(read_record(FORMAT_1), earlier)
    before = contents(earlier)
    assert {name for name in before if "/" in name} == {
        f"layers/{name}" for name in ("cases.yaml", "0-1-input.npy", "7-1-input.npy")
    }
    draft_layers(earlier, "7-1-input.npy")
    with pytest.raises(KernproofError, match=r"did not write .*7-1-input\.npy"):
        write_folder(read_record(FORMAT_1), earlier)
    assert contents(earlier) == before


@pytest.mark.parametrize("name", ["results.json", "report.md"])
def test_a_full_disk_leaves_the_earlier_results_whole_with_their_layers(tmp_path, earlier, monkeypatch, name):
    draft_layers(earlier, "0-1-input.npy", "1-1-input.npy")
    write_folder(read_record(FORMAT_1), earlier)
    before, record = contents(earlier), read_record(store(sample("pass"), tmp_path / "new"))
    draft_layers(earlier, "0-1-input.npy")
    fill_disk_at(monkeypatch, name)
    with pytest.raises(KernproofError, match="No space"):
        write_folder(record, earlier)
    assert contents(earlier) == before
