"""The project as an installed wheel, without the network."""

import os
import subprocess
import sys

from support import ROOT


def install_wheel(folder):
    """Builds a wheel from the source distribution, installs it, and returns an environment that uses it."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder], cwd=ROOT, check=True)
    site = folder / "site packages"
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *folder.glob("*.tar.gz")], check=True)
    return os.environ | {"PYTHONPATH": str(site)}
