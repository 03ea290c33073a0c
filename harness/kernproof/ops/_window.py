"""The geometry of a window that slides over a padded image."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from kernproof.errors import DomainError
from kernproof.spec.data import Array, check_tensor_size
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import MAX_SIZE, Integers, Padding, Pair, Parameter

WINDOW_PARAMETERS: dict[str, Parameter] = {
    "input": Integers((1, 8, 8, 4), "N, H, W, C", axes="NHWC"),
    "filter": Pair(lambda params: tuple(min(3, size) for size in params["input"][1:3]), "H, W"),
    "stride": Pair(1, "H, W"),
    "padding": Padding("valid", "same, valid, or [top, left, bottom, right]"),
}


@dataclass(frozen=True)
class Axis:
    size: int
    filter: int
    stride: int
    dilation: int
    pad_before: int
    out: int

    @classmethod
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
            raise DomainError("padding", f"the padded input is longer than {MAX_SIZE}. Use less padding.")
        return cls(size, taps, stride, dilation, before, out)

    @property
    def overhang(self) -> int:
        """How far the last window reaches past the input. Negative if it stops short."""
        return (self.out - 1) * self.stride + (self.filter - 1) * self.dilation + 1 - self.size - self.pad_before

    @property
    def pad_after(self) -> int:
        return max(0, self.overhang)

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
        padding, dilation = case["padding"], case.params.get("dilation", (1, 1))
        h, w = (
            Axis.padded(
                case["input"][1 + i],
                case["filter"][i],
                case["stride"][i],
                dilation[i],
                padding if isinstance(padding, str) else padding[i::2],
            )
            for i in range(2)
        )
        batch, _, _, channels = case["input"]
        check_tensor_size(
            "input", (batch, h.pad_before + h.size + h.pad_after, w.pad_before + w.size + w.pad_after, channels)
        )
        check_tensor_size("input", (batch, h.out, w.out, case.params.get("out_channels", channels)))
        return cls(h, w)

    def patches(self, image: Array, fill: int = 0) -> Array:
        """What each window sees of an NHWC image, indexed [n, out h, out w, tap h, tap w, c]."""
        h, w = self.h, self.w
        batch, _, _, channels = image.shape
        shape = (batch, h.pad_before + h.size + h.pad_after, w.pad_before + w.size + w.pad_after, channels)
        padded = np.full(shape, fill, image.dtype)
        padded[:, h.pad_before : h.pad_before + h.size, w.pad_before : w.pad_before + w.size] = image
        image_step, row, column, channel = padded.strides
        return as_strided(
            padded,
            (batch, h.out, w.out, h.filter, w.filter, channels),
            (image_step, row * h.stride, column * w.stride, row * h.dilation, column * w.dilation, channel),
            writeable=False,
        )

    @property
    def borders(self) -> dict[str, tuple[int, int]]:
        return {"H": self.h.borders, "W": self.w.borders}

    def arguments(self) -> dict[str, Any]:
        return {
            "stride": {"h": self.h.stride, "w": self.w.stride},
            "padding": {"h": self.h.pad_before, "w": self.w.pad_before},
            "dilation": {"h": self.h.dilation, "w": self.w.dilation},
        }

    def facts(self) -> dict[str, Any]:
        """Lets a predicate say `w.stride` or `h.pad_before`."""
        return {"h": self.h, "w": self.w}


def _draw_axis(draw: Draw, usual: int, most: int, dilated: bool) -> tuple[int, int, int, int]:
    size = draw.size(usual, most, rarely=0.02)
    taps = draw.size(4, 9)
    stride = 1 + draw.chance(0.45) * draw.size(2, 5)
    dilation = 1 + draw.chance(0.15 if dilated else 0) * draw.size(2, 4)
    return size, taps, stride, dilation


def draw_window(draw: Draw, channels: int, *, dilated: bool = True) -> Params:
    """Height and width are drawn apart. Shapes that kernels treat specially get a share of their own."""
    small = channels > 32
    h = _draw_axis(draw, 3 if small else 6, 4 if small else 14, dilated)
    w = _draw_axis(draw, 4 if small else 9, 8 if small else 160 if draw.wide else 40, dilated)
    size, taps, stride, dilation = zip(h, w, strict=True)
    form = draw.choice(("any", "any", "any", "any", "row", "pointwise", "3x3"))
    if form == "row":
        size, taps = (1, size[0] + size[1]), (1, taps[1])
    elif form != "any":
        taps = (1, 1) if form == "pointwise" else (3, 3)
    pads = tuple(draw.size(2, 6, low=0) for _ in range(4))
    params = {
        "input": (1 + draw.chance(0.2) * draw.size(1, 3), *size, channels),
        "filter": taps,
        "stride": stride,
        "padding": draw.choice(
            ("valid", "same", "valid", "same", pads, (0, pads[1], 0, pads[3]), (pads[0], 0, pads[2], 0))
        ),
    }
    return params | {"dilation": dilation} if dilated else params
