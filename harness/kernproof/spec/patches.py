"""Runs that break a tensor's pattern, as a test for that pattern may overlook. Stored cases depend on every byte."""

import math
from collections.abc import Sequence

from kernproof.spec.special import Array

MOST_PATCHES = 64
_Ends = tuple[float, float]


def _span(shape: Sequence[int], axis: int, block: int, length: int, side: int, gap: int) -> slice:
    """A run in one block of the last axes, such as a row: at its start, at its end, in its middle or anywhere."""
    size = math.prod(shape[axis % len(shape) :])
    blocks = math.prod(shape) // size
    first = size * (0, blocks - 1, block // 3 % blocks)[block % 3]
    lengths = (1, 1, 1, 2, 4, size // 2, size - 1, size, 1 + length // 9 % size)
    length = min(max(lengths[length % 9], 1), size)
    spare = size - length
    start = first + (0, spare, spare, max(spare - 1 - gap % 3, 0), spare // 2, gap % (spare + 1))[side % 6]
    return slice(start, start + length)


def patched(values: Array, patches: Sequence[Sequence[int]], usual: _Ends, legal: _Ends, zero: float) -> Array:
    """Each patch is eight seeded numbers. The values lie within `usual`, and a patch may lie just outside."""
    flat, shape, (least, greatest) = values.flatten(), [size for size in values.shape if size > 1] or [1], legal
    for *place, kind, anywhere, is_made in patches:
        run = _span(shape, *place)
        near = float(flat[run.start]) + (1, -1)[anywhere % 2]
        other = least + anywhere % (greatest - least + 1)
        value = (zero, zero, least, greatest, usual[0] - 1, usual[1] + 1, near, other, other)[kind % 9]
        # So one tensor may keep its pattern while another loses it.
        if is_made % 4:
            flat[run] = min(max(value, least), greatest)
    return flat.reshape(values.shape)
