"""Loads the built-in operators, and the Python files in which users register their own."""

import functools
import runpy
import traceback
from collections.abc import Sequence
from pathlib import Path

from kernproof import ops
from kernproof.errors import KernproofError


@functools.cache
def _load(path: Path) -> None:
    try:
        runpy.run_path(str(path))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else str(path)
        raise KernproofError(f"{place}: the plugin failed: {type(error).__name__}: {error}") from None


def load_kernels(plugins: Sequence[str] = ()) -> None:
    ops.load()
    for plugin in plugins:
        _load(Path(plugin).resolve())
