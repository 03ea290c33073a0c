"""A plugin that registers the kernels of callers.h."""

import re
from pathlib import Path

import numpy as np

from kernproof import Call, Choice, Input, Integer, Kernel, Library, Operator, Output, Scratch, register

HERE = Path(__file__).parent
CALLERS = Library("callers", HERE, sources=("callers.c", "callers_entry.S"), headers=("callers.h",), flags=("-Wall",))
HABITS = tuple(name.lower() for name in re.findall(r"^    (\w+),$", (HERE / "callers.h").read_text(), re.MULTILINE))


def prepare(case, data, api):
    values, weights = data.bits("input", (case["size"],), np.uint8), data.bits("weights", (32,), np.uint8)
    return Call(
        {
            "kind": case["habit"].upper(),
            **{key: case[key] for key in ("size", "offset", "place")},
            "input": Input("input", values),
            "weights": Input("weights", weights),
            "output": Output("output", values + np.uint8((int(weights.sum()) + case["offset"]) % 256)),
            "scratch": Scratch("scratch", size=8),
        }
    )


def operator(prepare):
    return Operator(
        "callers",
        parameters={
            "habit": Choice("none", "what to count on", options=HABITS),
            "size": Integer(16, "bytes", high=64),
            "offset": Integer(7, "is added", low=0, high=255),
            "place": Integer(0, "an address modulo 16, or the number of a register", low=0, high=47),
        },
        prepare=prepare,
        draw=lambda draw, kernel: {"size": draw.size(64, low=4)},
    )


def echo_register(case, data, api):
    return Call({"number": case["place"], "output": Output("output", np.zeros(1, np.uint32))})


def echo_float(case, data, api):
    return Call({"first": 1, "second": 2, "last": 3, "output": Output("output", np.array([3], np.float32))})


def has_bias(case, data, api):
    one = np.ones(1, np.int32)
    inputs = {"sums": Input("sums", one, getter="bytes_of_sums"), "bias": Input("bias", one, is_folded=True)}
    return Call({**inputs, "place": case["place"], "output": Output("output", np.uint32([case["place"] == 0]))})


register(
    Kernel("has_bias", operator(has_bias), library=CALLERS),
    Kernel("add_sum", operator(prepare), library=CALLERS),
    Kernel("echo_register", operator(echo_register), library=CALLERS),
    Kernel("echo_float", operator(echo_float), library=CALLERS),
)
