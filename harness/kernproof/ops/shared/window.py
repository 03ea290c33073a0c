"""The geometry of a window that slides over a padded image."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernproof.errors import DomainError
from kernproof.ops.shared.axes import Stretches
from kernproof.spec.data import MAX_WINDOW_ELEMENTS, Array, Shape, check_tensor_size, check_work
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import MAX_SIZE, Integers, Padding, Pair, Parameter, Spacing

WINDOW_PARAMETERS: dict[str, Parameter] = {
    "input": Integers((1, 8, 8, 4), "N, H, W, C", axes="NHWC"),
    "filter": Pair(lambda params: tuple(min(3, size) for size in params["input"][1:3]), "H, W"),
    "stride": Spacing(1, "H, W", skips=True),
    "padding": Padding("valid", "same, valid, or [top, left, bottom, right]"),
}

FORMS = ("any", "any", "any", "any", "row", "pointwise", "3x3")
_BATCHES = (1,) * 16 + (2, 2, 2, 3)
_PADS = (0,) * 7 + (1,) * 7 + (2,) * 3 + (3, 4, 6)
# Which of top, left, bottom and right get padding of their own. None stands for SAME.
_PADDED_SIDES = ((0, 0, 0, 0),) * 2 + (None,) * 3 + ((0, 1, 0, 1), (1, 0, 1, 0), (1, 1, 1, 1))


@dataclass(frozen=True, slots=True)
class Axis:
    size: int
    filter: int
    stride: int
    dilation: int
    pad_before: int
    out: int
    # How far the last window reaches past the input. Negative if it stops short.
    overhang: int
    pad_after: int
    padded_size: int

    @classmethod
    @functools.lru_cache(maxsize=4096)
    def padded(cls, size: int, taps: int, stride: int, dilation: int, padding: str | tuple[int, ...]) -> "Axis":
        span = (taps - 1) * dilation + 1
        if padding == "same":
            out = -(-size // stride)
            before = max(0, (out - 1) * stride + span - size) // 2
        else:
            before, after = (0, 0) if isinstance(padding, str) else padding
            out = (size + before + after - span) // stride + 1
        if out < 1:
            raise DomainError("filter", f"it spans {span}, more than the padded input. Shrink it, or add padding.")
        if max(out, span, size + before) > MAX_SIZE:
            raise DomainError("padding", f"the padded input is longer than {MAX_SIZE:,}. Use less padding.")
        overhang = (out - 1) * stride + span - size - before
        after = max(0, overhang)
        return cls(size, taps, stride, dilation, before, out, overhang, after, before + size + after)

    @property
    def last_start(self) -> int:
        """Where the last window starts on the input."""
        return (self.out - 1) * self.stride - self.pad_before

    @property
    def largest(self) -> int:
        """Of the sizes, the stride and the pad."""
        return max(self.size, self.out, self.filter, self.stride, self.pad_before)

    @property
    def borders(self) -> tuple[int, int]:
        """How many leading and trailing outputs see padding. No output is counted twice."""
        leading = min(-(-self.pad_before // self.stride), self.out)
        return leading, min(-(-self.pad_after // self.stride), self.out - leading)


@dataclass(frozen=True)
class Window:
    h: Axis
    w: Axis

    @classmethod
    def of(cls, case: Case) -> "Window":
        params = case.params
        optional = params.get("dilation", (1, 1)), params.get("upscale") or (1, 1), params.get("out_channels")
        return cls._checked(params["input"], params["filter"], params["stride"], params["padding"], *optional)

    @classmethod
    @functools.lru_cache(maxsize=4096)
    def _checked(
        cls,
        image: Shape,
        taps: Shape,
        stride: Shape,
        padding: str | Shape,
        dilation: Shape,
        upscale: Shape,
        out_channels: int | None,
    ) -> "Window":
        batch, height, width, channels = image
        rows, columns = (padding, padding) if isinstance(padding, str) else (padding[::2], padding[1::2])
        h = Axis.padded(height * upscale[0], taps[0], stride[0], dilation[0], rows)
        w = Axis.padded(width * upscale[1], taps[1], stride[1], dilation[1], columns)
        check_tensor_size("input", (batch, h.padded_size, w.padded_size, channels))
        check_tensor_size("input", (batch, h.out, w.out, out_channels or channels))
        check_work("filter", (batch, h.out, w.out, *taps, channels), MAX_WINDOW_ELEMENTS)
        return cls(h, w)

    def patches(self, image: Array, fill: int = 0) -> Array:
        """What each window sees of an NHWC image, indexed [n, out h, out w, tap h, tap w, c]. Not to be written."""
        h, w = self.h, self.w
        batch, _, _, channels = image.shape
        shape = (batch, h.padded_size, w.padded_size, channels)
        if shape == image.shape:
            padded = np.ascontiguousarray(image)
        else:
            padded = np.full(shape, fill, image.dtype) if fill else np.zeros(shape, image.dtype)
            padded[:, h.pad_before : h.pad_before + h.size, w.pad_before : w.pad_before + w.size] = image
        image_step, row, column, channel = padded.strides
        return np.ndarray(
            (batch, h.out, w.out, h.filter, w.filter, channels),
            image.dtype,
            padded,
            strides=(image_step, row * h.stride, column * w.stride, row * h.dilation, column * w.dilation, channel),
        )

    @property
    def borders(self) -> dict[str, tuple[int, int]]:
        return {"H": self.h.borders, "W": self.w.borders}

    @property
    def is_unpadded(self) -> bool:
        """Then no window reaches back to where an earlier one's output would lie."""
        return not any(axis.pad_before or axis.pad_after for axis in (self.h, self.w))

    def arguments(self) -> dict[str, Any]:
        return {
            "stride": {"h": self.h.stride, "w": self.w.stride},
            "padding": {"h": self.h.pad_before, "w": self.w.pad_before},
            "dilation": {"h": self.h.dilation, "w": self.w.dilation},
        }

    def facts(self) -> dict[str, Any]:
        """Lets a predicate say `w.stride` or `h.pad_before`."""
        return {"h": self.h, "w": self.w}


def near_misses(form: str, base: Params) -> dict[str, Params]:
    """Named cases that differ from a special `form` in one number, where a wrong test would still choose it."""
    base = {"stride": (1, 1), "dilation": (1, 1), "padding": (0, 0, 0, 0)} | base
    axes = {"input": "NHWC", "filter": "HW", "stride": "HW", "dilation": "HW", "padding": ("top", "left")}
    cases = {
        f"{form} but for {key} {axis}": base | {key: tuple(n + (i == index) for i, n in enumerate(base[key]))}
        for key, names in axes.items()
        for index, axis in enumerate(names)
    }
    return {name: case for name, case in cases.items() if case["filter"][0] <= case["input"][1]}


def window_axes(*, dilated: bool = True, few_outputs: Params | None = None) -> Stretches:
    """`few_outputs` is added to the cases that have only a window or two.

    Their input rises. Random values would have much the same average and greatest wherever a window lay.
    """

    def stretches(letter: str, pair: Callable[[int, int], tuple[int, int]]) -> Stretches:
        def case(size: int, taps: int, channels: int = 1, **more: Any) -> Params:
            return {"input": (1, *pair(size, 1), channels), "filter": pair(taps, 1), **more}

        def sparse(size: int, taps: int, **more: Any) -> Params:
            return case(size, taps, 2, **more) | {"data_pattern": "rising"} | (few_outputs or {})

        return {
            letter: lambda length: case(length, 2, padding="same"),
            f"filter {letter}": lambda length: sparse(length + 1, length),
            f"padding {letter}": lambda length: sparse(3, length + 1, padding=(*pair(length, 0), 0, 0)),
            f"stride {letter}": lambda length: sparse(length + 2, 2, stride=pair(length, 1)),
        } | ({f"dilation {letter}": lambda length: sparse(length + 4, 2, dilation=pair(length, 1))} if dilated else {})

    return {
        "N": lambda length: {"input": (length, 1, 1, 1), "filter": 1},
        **stretches("H", lambda this, other: (this, other)),
        **stretches("W", lambda this, other: (other, this)),
        "H times W": lambda length: {"input": (1, length // 181 + 1, 181, 1), "filter": (2, 1), "padding": "same"},
        "C": lambda length: {"input": (1, 1, 1, length), "filter": 1},
    }


def _draw_axis(draw: Draw, usual: int, most: int, most_taps: int, dilated: bool) -> tuple[int, int, int, int]:
    size = draw.size(usual, most, rarely=0.02)
    taps = draw.size(4, most_taps)
    stride = draw.choice((1,) * 11 + (2,) * 5 + (3, 3, 4, 5))
    dilation = draw.choice((1,) * 25 + (2, 2, 2, 3, 4)) if dilated else 1
    return size, taps, stride, dilation


def draw_window(draw: Draw, channels: int, *, dilated: bool = True, forms: tuple[str, ...] = FORMS) -> Params:
    """Height and width are drawn apart. Shapes that kernels treat specially get a share of their own."""
    if channels > 32:
        h, w = _draw_axis(draw, 2, 3, 4, dilated), _draw_axis(draw, 4, 8, 5, dilated)
    else:
        h, w = _draw_axis(draw, 5, 14, 9, dilated), _draw_axis(draw, 8, 300 if draw.wide else 40, 9, dilated)
    size, taps, stride, dilation = zip(h, w, strict=True)
    form = draw.choice(forms)
    if form == "row":
        size, taps = (1, size[0] + size[1] - 1), (1, taps[0] + taps[1] - 1)
    elif form == "pointwise":
        taps, dilation = (1, 1), (1, 1)
    elif form == "3x3":
        taps = (3, 3)
    elif size[1] > 40:
        size = (min(size[0], 2), size[1])

    sides = draw.choice(_PADDED_SIDES)
    top, left, bottom, right = pads = [draw.choice(_PADS) * side for side in sides or (0, 0, 0, 0)]
    padding = "same" if sides is None else tuple(pads) if any(pads) else "valid"
    if sides is not None:
        # The input grows until the filter fits.
        size = (
            size[0] + max(0, (taps[0] - 1) * dilation[0] - top - bottom),
            size[1] + max(0, (taps[1] - 1) * dilation[1] - left - right),
        )
    params = {"input": (draw.choice(_BATCHES), *size, channels), "filter": taps, "stride": stride, "padding": padding}
    return params | {"dilation": dilation} if dilated else params
