"""Nearest and linear resize, with coordinates computed in float32."""

import numpy as np

from kernproof.ops._quant import is_informative
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output
from kernproof.spec.data import Array, Data, check_tensor_size
from kernproof.spec.draws import Draw
from kernproof.spec.library import OWN_KERNELS
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Choice, Integers, Pair
from kernproof.spec.registry import register

DTYPES = ("int8", "uint8", "float32")
# A term of the blend is rounded at most seven times: two weights, two products and three sums.
BLEND_ERROR = 7.01 * 2.0**-24


def nearest_weights(size: int, out: int) -> Array:
    position = np.arange(out, dtype=np.float32) / (np.float32(out) / np.float32(size))
    return np.asarray(np.arange(size) == np.minimum(position.astype(int), size - 1)[:, None], float)


def linear_weights(size: int, out: int) -> Array:
    """A triangle of width two around each output's centre, which is kept inside the input."""
    centre = (np.arange(out, dtype=np.float32) + 0.5) / (np.float32(out) / np.float32(size)) - 0.5
    distance: Array = np.abs(np.arange(size) - np.clip(centre.astype(float), 0, size - 1)[:, None])
    return np.maximum(0, 1 - distance)


def resample(image: Array, axes: str, size: tuple[int, int], mode: str) -> Array:
    result = image.astype(float)
    for axis, out in zip(map(axes.index, "HW"), size, strict=True):
        weights = (nearest_weights if mode == "nearest" else linear_weights)(image.shape[axis], out)
        result = np.moveaxis(np.tensordot(weights, result, (1, axis)), 0, axis)
    return result


def stored(value: Array, dtype: str) -> Array:
    return value if dtype == "float32" else np.sign(value) * np.floor(np.abs(value) + 0.5)


def prepare(case: Case, data: Data, api: Api) -> Call:
    axes, dtype, mode, size = case["layout"].upper(), case["dtype"], case["mode"], case["size"]
    image = (data.reals if dtype == "float32" else data.bits)("input", case["input"], dtype)
    exact = resample(image, axes, size, mode)
    output = Output("output", stored(exact, dtype).astype(dtype), axes=axes)
    if mode == "linear":
        error = BLEND_ERROR * resample(np.abs(image.astype(float)), axes, size, mode)
        output.bounds = (stored(exact - error, dtype), stored(exact + error, dtype))
    params = {
        "mode": f"KP_RESIZE_{mode.upper()}",
        "layout": f"KP_{axes}",
        "dtype": f"KP_{dtype.upper()}",
        "input": dict(zip(case["layout"], case["input"], strict=True)),
        "output_h": size[0],
        "output_w": size[1],
    }
    varied = image.size < 4 or is_informative(image, -256, 256)
    return Call({"params": params, "input": Input("input", image), "output": output}, informative=varied)


def check(case: Case) -> None:
    sizes = dict(zip(case["layout"], case["input"], strict=True))
    check_tensor_size("size", (sizes["n"], sizes["c"], *map(max, case["size"], (sizes["h"], sizes["w"]))))


def draw(draw: Draw, kernel: Kernel) -> Params:
    layout = draw.choice(("nchw", "nhwc"))
    sizes = {"n": draw.size(2), "c": draw.size(4, 9), "h": draw.size(6, 20), "w": draw.size(9, 40)}
    return {
        "input": tuple(sizes[axis] for axis in layout),
        "size": (draw.size(6, 20), draw.size(9, 40)),
        "layout": layout,
        "mode": draw.choice(("nearest", "linear")),
        "dtype": draw.choice(DTYPES),
    }


RESIZE = Operator(
    "resize",
    parameters={
        "input": Integers((1, 2, 4, 4), "the shape, in the order of the layout", axes="NXYZ"),
        "size": Pair((6, 7), "the output's H, W"),
        "layout": Choice("nchw", "of both tensors", options=("nchw", "nhwc")),
        "mode": Choice("linear", "how to interpolate", options=("nearest", "linear")),
        "dtype": Choice("int8", "of both tensors", options=DTYPES),
    },
    prepare=prepare,
    draw=draw,
    check=check,
    edges={
        "from one pixel": {"input": (1, 2, 1, 1), "size": (3, 2)},
        "to one pixel": {"input": (1, 2, 5, 4), "size": 1, "dtype": "float32"},
        "doubled": {"input": (1, 1, 3, 4), "size": (6, 8), "dtype": "uint8"},
        "float32 moves an index": {"input": (1, 1, 14, 14), "size": 2, "mode": "nearest"},
    },
)

register(Kernel("kp_resize", RESIZE, library=OWN_KERNELS))
