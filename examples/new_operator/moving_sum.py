"""A new operator: the sum of each `window` neighbouring samples."""

from pathlib import Path

import numpy as np

import kernproof as kp


def check(case: kp.Case) -> None:
    if case["window"] > case["length"]:
        raise kp.DomainError("window", "it is longer than the input. Shorten it.")


def prepare(case: kp.Case, data: kp.Data, api: kp.Api) -> kp.Call:
    samples = data.tensor("input", (case["length"],), np.int16)
    sums = np.convolve(samples.astype(np.int32), np.ones(case["window"], np.int32), "valid")
    return kp.Call({"samples": kp.Input("input", samples), "sums": kp.Output("output", sums), **case.params})


MOVING_SUM = kp.Operator(
    "moving_sum",
    parameters={"length": kp.Integer(16, "how many samples"), "window": kp.Integer(4, "how many in each sum")},
    check=check,
    prepare=prepare,
    draw=lambda draw, kernel: {"length": draw.size(40, 600), "window": draw.size(9, 70)},
    edges={"one sum": {"length": 5, "window": 5}},
)
CODE = kp.Library("filters", Path(__file__).parent, sources=("moving_sum.c",), headers=("moving_sum.h",))
kp.register(kp.Kernel("moving_sum_s16", MOVING_SUM, library=CODE))
