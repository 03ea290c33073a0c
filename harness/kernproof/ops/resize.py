"""kp_resize, and the route that its dispatcher takes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared import own
from kernproof.ops.shared.axes import along
from kernproof.ops.shared.resample import resample
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Nullable, Output
from kernproof.spec.data import MAX_TENSOR_ELEMENTS, Array, Data, check_tensor_size
from kernproof.spec.draws import Draw
from kernproof.spec.library import OWN_KERNELS
from kernproof.spec.operator import Case, Kernel, Operator, Params
from kernproof.spec.parameters import Choice, Integers, Pair

LAYOUTS = ("nchw", "nhwc", *own.LANES)
DTYPES = ("int8", "uint8", "float16", "float32")
SUFFIXES = dict(zip(DTYPES, ("s8", "u8", "f16", "f32"), strict=True))
MODES = ("nearest", "linear", "area", "cubic", "lanczos4")
# Inputs to outputs. These have loops of their own: weights that are eighths, or whole blocks.
_RATIOS = ((1, 4), (3, 2), (3, 1), (4, 1))
_VECTOR_TYPES = {"nchw44": "float32", "nchw88": "float16"}


def _named(case: Case, key: str) -> dict[str, int]:
    return dict(zip(case["layout"][:4], case[key], strict=True))


def _dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(4))


def _strided_axes(case: Case) -> set[str]:
    dense = _dense_strides(case["input"])
    axes = zip(case["layout"][:4], case["input"], case["strides"] or dense, dense, strict=True)
    return {name for name, size, stride, usual in axes if size > 1 and stride != usual}


def _is_image(case: Case) -> bool:
    pixels = case["layout"] == "nhwc" and case["input"][3] in (1, 3) and not _strided_axes(case) & {"w", "c"}
    return pixels and case["dtype"] in ("uint8", "float32")


def objection(case: Case) -> DomainError | None:
    layout, mode = case["layout"], case["mode"]
    if case["strides"] and layout in own.LANES:
        return DomainError("strides", f"a source in {layout} must be dense. Leave the key out.")
    if layout == "nhwc" and "c" in _strided_axes(case):
        return DomainError("strides", "the channels of an nhwc pixel must be adjacent. Make the last stride 1.")
    if not (mode in MODES[:2] or _is_image(case) or (mode, layout) == ("cubic", "nchw")):
        image = "an nhwc image of 1 or 3 channels, in uint8 or float32, with adjacent pixels"
        return DomainError("mode", f"{mode} needs {'nchw, or ' * (mode == 'cubic')}{image}. Use nearest or linear.")
    return own.packing_objection(layout, case["input"][1])


def route(case: Case) -> str:
    if objection(case):
        return "none"
    if _is_image(case):
        return "image"
    packed = _VECTOR_TYPES.get(case["layout"]) == case["dtype"]
    planar = case["layout"] == "nchw" and "float" in case["dtype"] and not _strided_axes(case)
    doubled = case["size"] == tuple(2 * side for side in case["input"][2:])
    if (packed or planar) and doubled and case["mode"] in MODES[:2]:
        return "upsample2"
    return "packed" if packed else "generic"


def _reach(case: Case) -> tuple[int, int]:
    """How many elements the source has before its first, and how many in all."""
    steps = [(size - 1) * stride for size, stride in zip(case["input"], case["strides"], strict=True)]
    return -sum(min(step, 0) for step in steps), sum(map(abs, steps)) + 1


def _params(case: Case) -> dict[str, Any]:
    view = _named(case, "strides") | {"offset": _reach(case)[0]} if case["strides"] else None
    return {
        "mode": f"KP_RESIZE_{case['mode'].upper()}",
        "layout": f"KP_{case['layout'].upper()}",
        "dtype": f"KP_{case['dtype'].upper()}",
        "input": own.shape_fields(case, case["layout"]),
        "output_h": case["size"][0],
        "output_w": case["size"][1],
        "input_view": Nullable(view),
    }


def _scatter(case: Case, data: Data, tensor: Array) -> tuple[Array, Array]:
    """The memory of a strided source, with noise in its gaps, and the tensor that it then holds."""
    offset, length = _reach(case)
    places = offset + np.tensordot(case["strides"], np.indices(tensor.shape), 1)
    data.reserve("gaps", (max(length - tensor.size, 0),), 8 * tensor.itemsize)
    memory = data.bits("gaps", (length,), tensor.dtype).copy()
    memory[places] = tensor
    return memory, memory[places]


def prepare(case: Case, data: Data, api: Api) -> Call:
    layout, dtype, mode = case["layout"], case["dtype"], case["mode"]
    if case["misuse"]:
        return own.make_call(case, _params(case), data.bits("input", case["input"], dtype), None)
    sizes = _named(case, "input")
    data.reserve("output", (sizes["n"], sizes["c"], *case["size"]), 8 * np.dtype(dtype).itemsize)
    computes = "float" in dtype and mode != "nearest"
    memory = tensor = (data.reals if computes else data.bits)("input", own.stored_shape(case["input"], layout), dtype)
    if computes and not (np.abs(tensor.astype(float)) < 1e38).all():
        raise DomainError("data", f"{mode} needs finite values, below 1e38. Replace the others, or use nearest.")
    if case["strides"]:
        memory, tensor = _scatter(case, data, tensor)
    expected, bounds = resample(own.to_planes(tensor, layout), case["size"], mode, _is_image(case))
    output = Output("output", own.from_planes(expected, layout), axes=own.axes_of(layout))
    if bounds:
        output.bounds = (own.from_planes(bounds[0], layout), own.from_planes(bounds[1], layout))
    return own.make_call(case, _params(case), memory, output)


def prepare_route(case: Case, data: Data, api: Api) -> Call:
    return Call({"params": _params(case)}, status=f"KP_ROUTE_{route(case).upper()}")


def _may_need_no_scratch(case: Case) -> bool:
    """Pixels that are only repeated, and whole blocks that are summed, need no table of coordinates."""
    sizes = _named(case, "input")
    is_in_blocks = not (sizes["h"] % case["size"][0] or sizes["w"] % case["size"][1])
    sums_blocks = (case["mode"], case["dtype"]) == ("area", "uint8") and is_in_blocks
    return sums_blocks or (case["mode"], route(case)) == ("nearest", "upsample2")


def check(case: Case) -> None:
    sizes = _named(case, "input")
    own.check_sides(case, sizes["h"], sizes["w"])
    check_tensor_size("size", (sizes["n"], sizes["c"], *map(max, case["size"], (sizes["h"], sizes["w"]))))
    if case["strides"]:
        check_tensor_size("strides", (_reach(case)[1],))
    own.check_support(case, objection(case))
    if case["misuse"] in own.SHORT_SCRATCH and _may_need_no_scratch(case):
        raise DomainError("misuse", "this resize may need no scratch, so none is too short. Use another size.")


def _draw_strides(draw: Draw, shape: tuple[int, ...], adjacent: int) -> tuple[int, ...]:
    """A crop or a mirror image, in which the last `adjacent` axes stay dense."""
    strides, extent = list(_dense_strides(shape)), math.prod(shape[4 - adjacent :])
    for axis in reversed(range(4 - adjacent)):
        stride = extent + draw.integer(0, 2)
        strides[axis], extent = -stride if draw.chance(0.3) else stride, stride * shape[axis]
    return tuple(strides)


def draw(draw: Draw, kernel: Kernel) -> Params:
    kind = draw.choice(("nchw", "nchw", "image", "image", "nhwc", "packed"))
    layout = draw.choice(tuple(own.LANES)) if kind == "packed" else "nhwc" if kind == "image" else kind
    sizes = {"n": draw.size(2), "h": draw.size(5, 20), "w": draw.size(10, 40)}
    if kind == "image":
        sizes["c"], dtype, mode = draw.choice((1, 3)), draw.choice(("uint8", "float32")), draw.choice(MODES)
    else:
        sizes["c"] = draw.size(2) * own.LANES[layout] if kind == "packed" else draw.size(9 if kind == "nhwc" else 3, 20)
        dtype = _VECTOR_TYPES[layout] if kind == "packed" and not draw.chance(0.3) else draw.choice(DTYPES)
        mode = "cubic" if kind == "nchw" and draw.chance(0.2) else draw.choice(MODES[:2])
    ratio = draw.choice((None, None, None, (1, 2), (2, 1) if kind == "image" else (1, 2), draw.choice(_RATIOS)))
    if ratio:
        cells = {axis: math.ceil(sizes[axis] / ratio[0]) for axis in "hw"}
        sizes |= {axis: count * ratio[0] for axis, count in cells.items()}
        size = [count * ratio[1] for count in cells.values()]
    else:
        size = [draw.size(5, 20), draw.size(12, 40)]
    shape = tuple(sizes[axis] for axis in layout[:4])
    strided = kind != "packed" and draw.chance(0.25)
    strides = _draw_strides(draw, shape, {"nchw": 0, "nhwc": 1, "image": 2}[kind]) if strided else None
    return {"input": shape, "size": size, "layout": layout, "mode": mode, "dtype": dtype, "strides": strides}


def _image(mode: str, dtype: str, source: tuple[int, int], size: tuple[int, int], channels: int = 3) -> Params:
    return {"layout": "nhwc", "mode": mode, "dtype": dtype, "input": (1, *source, channels), "size": size}


_AREAS = {
    "2x2 blocks": ((4, 10), (2, 5)),
    "3x5 blocks": ((6, 15), (2, 3)),
    "1x3 blocks": ((2, 33), (2, 11)),
    "5x4 blocks": ((10, 12), (2, 3)),
    "blocks of 49": ((1, 98), (1, 2)),
    "blocks beyond 16-bit sums": ((17, 32), (1, 2)),
    "two taps of parts of pixels": ((6, 9), (4, 6)),
    "parts of pixels": ((7, 11), (3, 4)),
    "one axis grows": ((7, 3), (3, 8)),
}
_STRIDES = ((256, 32, 8, 1), (-256, 32, -8, 1), (256, -32, 8, -1), (-256, -32, -8, -1))
_VECTORS = (("nchw", "float32"), ("nchw", "float16"), *_VECTOR_TYPES.items())
# How many of an output row's two input rows are new to it decides which loop it takes.
_ROW_REUSE = {"shrunk": ((7, 13), (3, 9)), "enlarged": ((2, 5), (7, 11)), "by eighths": ((6, 3), (4, 12))}
_UNSUPPORTED = {
    "area on planes": {"mode": "area"},
    "Lanczos4 on planes": {"mode": "lanczos4"},
    "cubic on four channels": _image("cubic", "uint8", (2, 2), (3, 3), 4),
    "cubic on an int8 image": _image("cubic", "int8", (2, 2), (3, 3)),
    "cubic on a pack": {"mode": "cubic", "layout": "nchw44", "dtype": "float32", "input": (1, 4, 2, 2)},
    "a part of a pack": {"layout": "nchw88", "input": (1, 12, 2, 2)},
    "a strided pack": {"layout": "nchw44", "input": (1, 4, 2, 2), "strides": (32, 8, 4, 1)},
    "scattered channels": {"layout": "nhwc", "strides": (64, 32, 8, 2)},
}
EDGES: dict[str, Params] = {
    "from one pixel": {"input": (1, 2, 1, 1), "size": (3, 2)},
    "to one pixel": {"input": (1, 2, 5, 4), "size": 1, "dtype": "float32"},
    "more planes than go together": {"input": (1, 9, 2, 5), "size": (2, 37)},
    "float32 moves an index": {"input": (1, 1, 14, 14), "size": 2, "mode": "nearest"},
    "float64 moves an index": _image("nearest", "uint8", (14, 14), (18, 18), 1),
    "a centre just below zero": _image("lanczos4", "float32", (1, 3), (1, 147), 1),
    "an overlap of a thousandth": _image("area", "float32", (1, 1001), (1, 1000), 1),
    "a row beyond 16-bit offsets": {"input": (1, 1, 1, 3), "strides": (1, 1, 1, 32768), "mode": "nearest"},
    "an int8 image is generic": _image("linear", "int8", (3, 4), (5, 7)),
    "a cropped image is an image": _image("linear", "uint8", (3, 4), (5, 7)) | {"strides": (60, 20, 3, 1)},
    "spaced pixels are generic": _image("linear", "uint8", (3, 4), (5, 7)) | {"strides": (48, 16, 4, 1)},
    "one axis doubled": {"dtype": "float32", "size": (8, 7)},
    "doubled, but strided": {"dtype": "float32", "size": 8, "strides": (40, 20, 5, 1)},
    "doubled, with dense strides": {"dtype": "float32", "size": 8, "strides": (1, 16, 4, 1)},
    **{f"{dtype} ties": {"dtype": dtype, "input": (1, 2, 3, 9), "size": (6, 18)} for dtype in DTYPES[:2]},
    **{f"cubic {dtype}": {"mode": "cubic", "dtype": dtype, "size": (7, 13)} for dtype in DTYPES},
    **{
        f"strides {strides}": {"input": (2, 3, 4, 4), "size": 3, "strides": strides, "dtype": dtype, "mode": mode}
        for strides, dtype, mode in zip(_STRIDES, DTYPES, MODES[:2] * 2, strict=True)
    },
    **{
        f"{mode} {layout} {dtype}, {name}": {
            "mode": mode,
            "layout": layout,
            "dtype": dtype,
            "input": (1, 8, *source),
            "size": size,
        }
        for mode in MODES[:2]
        for layout, dtype in _VECTORS
        for name, source, size in (
            ("doubled", (2, 7), (4, 14)),
            ("one column doubled", (2, 1), (4, 2)),
            ("scaled", (3, 4), (2, 7)),
        )
    },
    **{
        f"{mode} {dtype} image, {name}": _image(mode, dtype, *sizes)
        for mode in MODES
        for dtype in ("uint8", "float32")
        for name, sizes in (_AREAS if mode == "area" else {"scaled": ((9, 5), (4, 11))}).items()
    },
    **{
        f"linear {dtype}, {channels} channels, {name}": _image("linear", dtype, *sizes, channels)
        for dtype in DTYPES
        for channels in (1, 6, 16)
        for name, sizes in _ROW_REUSE.items()
    },
    **{
        f"linear {dtype}, {channels} channels, quadrupled": _image("linear", dtype, (2, 3), (8, 12), channels)
        for dtype in DTYPES[:2]
        for channels in (2, 8)
    },
    **{
        f"nearest {dtype}, {channels} channels, {name}": _image("nearest", dtype, *_ROW_REUSE[name], channels)
        for dtype, counts in (("uint8", (1, 3, 4, 7, 13, 20)), ("float16", (1, 8)), ("float32", (1, 8, 16, 32)))
        for channels in counts
        for name in ("shrunk", "enlarged")
    },
    **{f"nearest, beyond 8-bit offsets, to {h} rows": _image("nearest", "uint8", (4, 100), (h, 19)) for h in (3, 13)},
    **{
        f"linear {dtype} packs, {name}": {"layout": "nchw88", "dtype": dtype, "input": (1, 16, 2, 2), "size": size}
        for dtype in DTYPES[:2]
        for name, size in (("enlarged", (7, 3)), ("by eighths", (8, 4)))
    },
    **{
        f"linear {dtype}, {channels} channels, {name}": _image("linear", dtype, (3, 4), size, channels)
        for dtype in DTYPES
        for channels, name, size in ((13, "quadrupled", (12, 16)), (1, "rows of less than a vector", (9, 3)))
    },
    "linear, mirrored, with a tail": {"input": (1, 2, 3, 7), "size": (4, 11), "strides": (48, 24, 8, -1)},
    "grey blocks": _image("area", "uint8", (6, 27), (2, 9), 1),
    **{f"{mode}, a grey square": _image(mode, "uint8", (9, 9), (6, 6), 1) for mode in MODES[3:]},
    "Lanczos4, a row beyond 16-bit offsets": _image("lanczos4", "uint8", (1, 22000), (1, 5)),
    **{f"refuses {name}": params | {"misuse": "unsupported"} for name, params in _UNSUPPORTED.items()},
}

PARAMETERS = {
    "input": Integers((1, 2, 4, 4), "N, H, W, C for nhwc, or else N, C, H, W", axes="NXYZ"),
    "size": Pair((6, 7), "the output's H, W"),
    "layout": Choice("nchw", "of both tensors", options=LAYOUTS),
    "mode": Choice("linear", "how to interpolate", options=MODES),
    "dtype": Choice("int8", "of both tensors", options=DTYPES),
    "strides": Integers(
        None,
        "of the source, in elements and in the order of `input`",
        axes="NXYZ",
        low=-MAX_TENSOR_ELEMENTS,
        high=MAX_TENSOR_ELEMENTS,
    ),
}

RESIZE = Operator(
    "resize",
    parameters=PARAMETERS | {"misuse": own.misuse_parameter(own.SCRATCH_MISUSES)},
    prepare=prepare,
    draw=draw,
    check=check,
    edges=EDGES | own.misuse_edges(own.SCRATCH_MISUSES),
    sweep=200,
    typical={"input": (1, 2, 3, 9), "size": (4, 19)},
    axes=along("input", "NC", {"input": (1, 1, 1, 2), "size": 1})
    | along("input", ("", "", "H", "W"), {"input": (1, 1, 2, 2)})
    | along("size", ("output H", "output W"), {"size": (2, 2)}),
)
RESIZE_ROUTE = Operator(
    "resize_route",
    parameters=PARAMETERS | {"misuse": own.misuse_parameter(("unsupported",))},
    prepare=prepare_route,
    draw=draw,
    check=check,
    edges=EDGES,
)


def _one_mode(name: str, **fixed: str) -> Kernel:
    """It shares its loops with kp_resize, so it takes the named cases of its own mode and type, and draws few."""
    edges = {
        title: params
        for title, params in EDGES.items()
        if all(params.get(key, PARAMETERS[key].default) == value for key, value in fixed.items())
    }
    operator = replace(RESIZE, edges=edges | own.misuse_edges(own.SCRATCH_MISUSES), sweep=30)
    needs = {"image rows of at most 65,535 bytes": _has_short_rows} if fixed.get("dtype") == "uint8" else {}
    return Kernel(name, operator, library=OWN_KERNELS, fixed=fixed, needs=needs, long_axes={})


def _has_short_rows(case: Case) -> bool:
    return not _is_image(case) or bool(math.prod(case["input"][2:]) <= 0xFFFF)


KERNELS = [
    Kernel("kp_resize", RESIZE, library=OWN_KERNELS, long_axes={16: ("N", "C")}),
    Kernel("kp_resize_route", RESIZE_ROUTE, library=OWN_KERNELS),
    _one_mode("kp_resize_nearest", mode="nearest"),
    *(_one_mode(f"kp_resize_linear_{SUFFIXES[dtype]}", mode="linear", dtype=dtype) for dtype in DTYPES),
]
