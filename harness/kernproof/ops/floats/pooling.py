"""The average or the greatest of the real input under each window. Padding does not count."""

import numpy as np

from kernproof.ops import pooling as integer
from kernproof.ops.floats.shared.family import NO_INPUT, check_count, float_kernels, float_operator, null
from kernproof.ops.floats.shared.rounding import divide, sum_of_products
from kernproof.ops.floats.shared.tensors import ACTIVATION, VALUES, Tensors
from kernproof.ops.shared.cmsis import context, dims
from kernproof.ops.shared.window import WINDOW_PARAMETERS, Window, near_misses
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input
from kernproof.spec.data import Array
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Params
from kernproof.spec.tolerance import Tolerance


def average_pool(case: Case, tensors: Tensors, window: Window) -> tuple[Array, Tolerance]:
    def add_up(image: Array, weight: Array) -> Array:
        return np.asarray(window.patches(image).sum(axis=(3, 4)) * weight)

    # Sums stay small enough that being out by one shows through the rounding of the quotient.
    most = min(100, 1 / 8 / tensors.kind.unit / (window.h.filter * window.w.filter))
    image, one = tensors.within("input", case["input"], most if tensors.whole else 2), np.ones(1)
    counts = Tolerance.exact(add_up(np.ones((1, *image.shape[1:3], 1)), one))
    return image, divide(tensors.kind, sum_of_products(tensors.kind, add_up, image, one), counts)


def max_pool(case: Case, tensors: Tensors, window: Window) -> tuple[Array, Tolerance]:
    image = tensors.within("input", case["input"], 100) if tensors.whole else tensors.any("input", case["input"])
    if "input" not in case.tensors and tensors.data.choice("negative", (False, False, True)):
        image = 0 - abs(image)
    lowest = -int(tensors.kind.greatest)
    return image, Tolerance.exact(window.patches(image.astype(float), fill=lowest).max(axis=(3, 4)))


def check(case: Case) -> None:
    integer.check_window(case)
    if case.kernel.traits["pool"] is average_pool:
        check_count(case, "filter", case["filter"][0] * case["filter"][1])


def prepare(case: Case, tensors: Tensors, api: Api) -> Call:
    window = Window.of(case)
    image, pooled = case.kernel.traits["pool"](case, tensors, window)
    result, activation = tensors.clamp(pooled)
    arguments = {
        "ctx": context(None),
        "pool_params": window.arguments() | {"activation": activation},
        "input_dims": dims(*image.shape),
        "input_data": Input("input", image, is_overlaid=window.is_unpadded),
        "filter_dims": dims(1, window.h.filter, window.w.filter, 1),
        "output_dims": dims(*result.value.shape),
        "output_data": tensors.output(result, axes="NHWC", borders=window.borders),
    }
    facts = window.facts() | {"clamps": max(-activation["min"], 0) + activation["max"] < 2 * tensors.kind.greatest}
    return Call(arguments, macs=result.value.size * window.h.filter * window.w.filter, facts=facts)


def draw(draw: Draw, kernel: Kernel) -> Params:
    params = {key: value for key, value in integer.draw(draw, integer.KERNELS[0]).items() if key in WINDOW_PARAMETERS}
    batch, height, width, channels = params["input"]
    if kernel.traits["pool"] is max_pool and draw.chance(0.25):
        # One row in windows that just touch, which has code of its own.
        taps = (1, draw.choice((2, 3)))
        params = {"input": (batch, 1, width + 2, channels), "filter": taps, "stride": taps}
        params["padding"] = draw.choice(("valid", "valid", "same"))
    elif kernel.traits["pool"] is average_pool and draw.chance(0.5):
        # Only a division by a power of two is exact.
        taps = (draw.choice((1, 2, 4)), draw.choice((1, 2, 4, 8)))
        params |= {"input": (batch, max(height, taps[0]), max(width, taps[1]), channels), "filter": taps}
        params["padding"] = "valid"
    return params


FLOAT_POOLING = float_operator(
    integer.POOLING,
    tuple(WINDOW_PARAMETERS),
    parameters={"values": VALUES, "activation": ACTIVATION},
    prepare=prepare,
    draw=draw,
    check=check,
    flaws=NO_INPUT
    | null("pool_params", "input_dims", "filter_dims", "output_dims")
    | {"no images": ("input_dims", "n", 0)},
    sweep=150,
    edges={
        name: {key: value for key, value in params.items() if key != "dilation"} | {"activation": "none"}
        for taps in (2, 3)
        for name, params in near_misses(
            f"{taps} in a row", {"input": (1, 1, 12, 5), "filter": (1, taps), "stride": (1, taps)}
        ).items()
        if "dilation" not in name and "top" not in name
    },
)

KERNELS = [
    *float_kernels("arm_avg_pool_{}", FLOAT_POOLING, traits={"pool": average_pool}),
    *float_kernels("arm_max_pool_{}", FLOAT_POOLING, traits={"pool": max_pool}),
]
