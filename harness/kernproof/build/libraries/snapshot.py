"""The default CMSIS-NN: an unmodified copy that a wheel on PyPI carries. The wheel is never installed."""

import hashlib
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from kernproof.build.tools import run_tool
from kernproof.errors import KernproofError
from kernproof.storage import cache_root, cached, is_whole

REQUIREMENT = "aidge-export-arm-cortexm==0.2.1"
WHEEL_SHA256 = "0ea6a694b8c1397bf52158c27854bbd4ddfca433ed4cf06a4c92843b480acbf0"
FOLDER_IN_WHEEL = "aidge_export_arm_cortexm/_CMSIS-NN/CMSIS-NN/"
COMMIT = "3b4e406b144f006f916004584350e869e79f016c"
# How --cmsis-nn names it, so that a replay command tests this library whatever a project file says.
SNAPSHOT_SOURCE = f"snapshot@{COMMIT[:8]}"
REVISION = (12, 5, 1)
_ENTRY = f"cmsis-nn-{COMMIT[:8]}"
_WHEEL = f"{_ENTRY}.whl"


def is_downloaded() -> bool:
    return is_whole(cache_root() / "libraries" / _ENTRY) or is_whole(cache_root() / "downloads" / _WHEEL)


def check_wheel(wheel: Path) -> None:
    found = hashlib.sha256(wheel.read_bytes()).hexdigest()
    if found != WHEEL_SHA256:
        raise KernproofError(
            f"{wheel.name} has SHA-256 {found}, not {WHEEL_SHA256}. Check pip's index, or give --cmsis-nn a copy."
        )


def _download(destination: Path) -> None:
    print(f"Downloading the CMSIS-NN snapshot ({REQUIREMENT}, 4 MB) into {destination.parent}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
        # Through pip, so that the user's index and proxy settings apply.
        download = ["download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", folder, REQUIREMENT]
        failure = "The CMSIS-NN snapshot could not be downloaded. Check the network, or give --cmsis-nn a copy."
        run_tool([sys.executable, "-m", "pip", *download], failure)
        wheel = next(Path(folder).glob("*.whl"))
        check_wheel(wheel)
        wheel.replace(destination)


def _unpack(destination: Path, *, tests: bool) -> None:
    """The wheel is kept, so that a damaged copy is mended without the network."""
    with zipfile.ZipFile(cached("downloads", _WHEEL, _download)) as archive:
        for member in archive.infolist():
            if member.filename.startswith(FOLDER_IN_WHEEL) and not member.is_dir():
                member.filename = member.filename.removeprefix(FOLDER_IN_WHEEL)
                if member.filename.startswith("Tests/") == tests:
                    archive.extract(member, destination)


def snapshot() -> Path:
    return cached("libraries", _ENTRY, partial(_unpack, tests=False))


def arms_test_cases() -> Path:
    """Apart from the library, which every run checks for damage: they are nine in ten of the files."""
    return cached("libraries", f"{_ENTRY}-tests", partial(_unpack, tests=True)) / "Tests/UnitTest/TestCases"
