"""A plugin that registers the kernels of planted.h."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from kernproof import Call, Input, Integer, Kernel, Library, Operator, Output, register
from kernproof.errors import DomainError

HERE = Path(__file__).parent
PLANTED = Library("planted", HERE, sources=("planted.c",), headers=("planted.h",))


def prepare(case, data, api):
    values = data.bits("input", (case["rows"], case["columns"]), np.uint8)
    buffers = {"input": Input("input", values), "output": Output("output", values + np.uint8(1))}
    return Call({"rows": case["rows"], "columns": case["columns"]} | buffers)


def prepare_some(case, data, api):
    if case["rows"] > 4:
        raise DomainError("rows", f"{case['rows']} is too many for this reference.")
    return prepare(case, data, api)


ADD_ONE = Operator(
    "add one",
    parameters={"rows": Integer(1, "rows"), "columns": Integer(1, "columns")},
    prepare=prepare,
    # No draw has a single column, so only the pass over the parameters gets there.
    draw=lambda draw, kernel: {"rows": draw.size(6, 12), "columns": draw.size(24, 400, low=2)},
    sweep=10,
)

NAMES = re.findall(r"^KERNEL\((\w+)\);", (HERE / "planted.h").read_text(), re.MULTILINE)
register(
    *(Kernel(f"planted_{name}", ADD_ONE, library=PLANTED) for name in NAMES),
    Kernel("unprepared", replace(ADD_ONE, prepare=prepare_some), library=PLANTED, function="planted_sound"),
    Kernel(
        "undrawable",
        replace(ADD_ONE, draw=lambda draw, kernel: {"rows": 0 if draw.wide else 1}),
        library=PLANTED,
        function="planted_sound",
    ),
)
