"""Reads the tensors of Arm's unit tests, from the snapshot in the cache."""

import re

import numpy as np

from kernproof.build.libraries.snapshot import arms_test_cases


def _folder():
    return arms_test_cases() / "TestData"


def golden_names(pattern):
    """The data sets whose whole name matches this regular expression."""
    names = sorted(path.name for path in _folder().iterdir() if re.fullmatch(pattern, path.name))
    assert names, pattern
    return names


def read_golden(name):
    """A data set's macros (upper case) and flat arrays (lower case), without the set's name in front."""
    text = re.sub(r"//.*", "", "\n".join(path.read_text() for path in sorted((_folder() / name).glob("*.h"))))
    values = {
        macro.removeprefix(f"{name.upper()}_"): int(value)
        for macro, value in re.findall(r"#define (\w+) \(?(-?\d+)L*\)?$", text, re.MULTILINE)
    }
    for dtype, array, body in re.findall(r"(u?int\d+)_t\s+(\w+)\[\d*\]\s*=\s*\{([^}]*)\}", text):
        values[array.removeprefix(f"{name}_")] = np.array(list(map(int, re.findall(r"-?\d+", body)))).astype(dtype)
    return values
