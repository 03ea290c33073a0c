"""A plugin that registers the kernels of broken.h."""

import re
from pathlib import Path

import numpy as np

from kernproof import Call, Choice, Input, Integer, Kernel, Library, Operator, Output, Scratch, register

HERE = Path(__file__).parent
BROKEN = Library("broken", HERE, sources=("broken.c", "broken_entry.S"), headers=("broken.h",), flags=("-Wall",))
FLAWS = tuple(name.lower() for name in re.findall(r"^    (\w+),$", (HERE / "broken.h").read_text(), re.MULTILINE))


def prepare_increment(case, data, api):
    values = data.bits("input", (case["size"],), np.uint8)
    return Call(
        {
            "kind": case["flaw"].upper(),
            "size": case["size"],
            "input": Input("input", values),
            "output": Output("output", values + np.uint8(1)),
            "scratch": Scratch("scratch", getter="increment_scratch_size"),
        }
    )


def prepare_many(case, data, api):
    return Call({"size": case["size"]} | {f"b{i}": Input(f"b{i}", np.zeros(5, np.uint8)) for i in range(15)})


def operator(prepare, most):
    return Operator(
        "broken",
        parameters={
            "size": Integer(16, "bytes", high=1 << 23),
            "flaw": Choice("sound", "what to do wrong", options=FLAWS),
        },
        prepare=prepare,
        draw=lambda draw, kernel: {"size": draw.size(most, low=4)},
        sweep=10,
    )


register(
    Kernel("increment", operator(prepare_increment, 40), library=BROKEN),
    Kernel(
        "wrong_increment",
        operator(prepare_increment, 40),
        library=BROKEN,
        function="increment",
        fixed={"flaw": "wrong_value"},
    ),
    Kernel("count_down", operator(prepare_many, 40), library=BROKEN),
    Kernel("read_past_one", operator(prepare_many, 15), library=BROKEN),
)
