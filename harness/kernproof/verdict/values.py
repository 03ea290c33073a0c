"""Compares a kernel's outputs with the reference."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from kernproof.devices.observation import PassResult
from kernproof.results.finding import MAP_CELLS, Finding, Picture, WrongElement
from kernproof.spec.call import Buffer, Output, State
from kernproof.spec.data import Array
from kernproof.spec.tolerance import error_in_ulps

# What firmware/runtime/buffers.c paints an output with. Every other pass has its complement, or NaN for floats.
OUTPUT_PATTERN = 0xA5
SHOWN = 5
_BORDER_NAMES = {"D": ("front", "back"), "H": ("top", "bottom"), "W": ("left", "right")}


def _bits(tensor: Array) -> Array:
    return np.ascontiguousarray(tensor).view(f"u{tensor.itemsize}")


def _wrong(output: Output, actual: Array) -> Array:
    if output.bounds is None:
        return np.asarray(_bits(actual) != _bits(output.expected))
    low, high = output.bounds
    return np.asarray(~((low <= actual) & (actual <= high)))


def _painted(actual: Array, byte: int) -> Array:
    pattern = bytes([byte]) * actual.itemsize
    return np.asarray(_bits(actual) == int.from_bytes(pattern, "little"))


def _region(output: Output, wrong: Array) -> str | None:
    """The border, or the interior, that holds every wrong value and is not simply the whole output."""
    regions: dict[str, Array] = {}
    for letter, (leading, trailing) in output.borders.items():
        axis = output.axes.index(letter)
        position = np.arange(wrong.shape[axis]).reshape([-1 if i == axis else 1 for i in range(wrong.ndim)])
        for name, inside in zip(
            _BORDER_NAMES[letter], (position < leading, position >= position.size - trailing), strict=True
        ):
            regions[f"the {name} border"] = np.broadcast_to(inside, wrong.shape)
    if regions:
        anywhere = np.asarray(np.logical_or.reduce(list(regions.values())))
        regions |= {"the padded borders": anywhere, "the interior, clear of padding": ~anywhere}
    return next((name for name, inside in regions.items() if not inside.all() and inside[wrong].all()), None)


def _picture(output: Output, wrong: Array) -> Picture:
    """Where the wrong values lie on two axes, as rows of '.' and 'x', a cell covering several if need be."""
    plane = np.atleast_2d(wrong)
    letters = output.axes if len(output.axes) == plane.ndim else ""
    kept = (letters.index("H"), letters.index("W")) if {"H", "W"} <= set(letters) else (plane.ndim - 2, plane.ndim - 1)
    plane = np.moveaxis(plane, kept, (0, 1))
    plane = np.asarray(plane.reshape(*plane.shape[:2], -1).any(axis=2))
    size = plane.shape[0], plane.shape[1]
    for axis in range(2):
        step = -(-size[axis] // MAP_CELLS)
        plane = np.logical_or.reduceat(plane, np.arange(0, size[axis], step), axis=axis)
    down, across = (letters[axis] if letters else "" for axis in kept)
    borders = output.borders.get(down, (0, 0)), output.borders.get(across, (0, 0))
    return Picture((down, across), size, borders, tuple("".join(".x"[cell] for cell in row) for row in plane.tolist()))


def _number(value: Any) -> int | float | str:
    number: int | float = value.item()
    return number if np.isfinite(number) else f"{number} (0x{int(_bits(np.array([value]))[0]):X})"


def _wrong_element(output: Output, index: tuple[int, ...], actual: Array, unwritten: Array) -> WrongElement:
    low, high = (np.broadcast_to(end, actual.shape)[index] for end in output.bounds or (0, 0))
    allowed = (_number(low), _number(high)) if low < high else None
    got = None if unwritten[index] else _number(actual[index])
    return WrongElement(index, _number(output.expected[index]), got, allowed)


def _largest_error(expected: Array, actual: Array) -> int | None:
    return int(np.abs(expected.astype(float) - actual).max()) if expected.dtype.kind in "iu" else None


def _three_ways(output: Output, reference: Array, actual: Array) -> str:
    """Compares the kernel, our reference and the case's own expected output, since that file may be wrong."""
    if not _wrong(output, reference).any():
        return "your expected output agrees with kernproof's reference"
    if np.array_equal(_bits(actual), _bits(reference)):
        return "the kernel agrees with kernproof's reference, so check your expected output and the case's parameters"
    return "your expected output differs from both the kernel and kernproof's reference, which also differ"


def _mismatch(output: Output, actual: Array, wrong: Array, unwritten: Array, note: str) -> Finding:
    count, missed = int(wrong.sum()), int(unwritten.sum())
    first = [_wrong_element(output, tuple(index), actual, unwritten) for index in np.argwhere(wrong)[:SHOWN].tolist()]
    message = f"{count} of {wrong.size} elements of {output.name} differ"
    if missed:
        message += f"; {'all' if missed == count else missed} of them were never written"
    if region := _region(output, wrong):
        message += f"; all {count} wrong values lie in {region}" if count > 1 else f"; it lies in {region}"
    if output.reference is not None:
        message += f"; {_three_ways(output, output.reference, actual)}"
    return Finding(
        "mismatch",
        message + note,
        buffer=output.name,
        count=count,
        unwritten=missed,
        largest_error=_largest_error(output.expected, actual),
        shape=wrong.shape,
        axes=output.axes,
        region=region,
        first=tuple(first),
        picture=_picture(output, wrong),
    )


def compare_outputs(
    outputs: list[Output], results: tuple[PassResult, ...], *, stale: bool, note: str = ""
) -> tuple[list[Finding], int]:
    """The mismatches, and how many written elements differ between the passes.

    With `stale`, those elements depend on uninitialised memory, which is a finding of its own.
    """
    findings, unstable_count, start = [], 0, 0
    poison = 0xFF if any(output.expected.dtype.kind == "f" for output in outputs) else OUTPUT_PATTERN ^ 0xFF
    last_pattern = poison if results[-1].poisoned else OUTPUT_PATTERN
    for output in outputs:
        expected = output.expected
        contents = [result.outputs[start : start + expected.nbytes] for result in results]
        start += expected.nbytes
        if len(contents) == 1 and contents[0] == expected.tobytes():
            continue
        passes = [np.frombuffer(content, expected.dtype).reshape(expected.shape) for content in contents]
        unstable = _bits(passes[0]) != _bits(passes[-1])
        unwritten = unstable & _painted(passes[0], OUTPUT_PATTERN) & _painted(passes[-1], last_pattern)
        unwritten &= not isinstance(output, State)
        unstable &= ~unwritten
        unstable_count += int(unstable.sum())
        wrong_at_first = _wrong(output, passes[0])
        wrong = wrong_at_first | _wrong(output, passes[-1]) | unwritten
        if stale:
            wrong &= ~unstable
        if wrong.any():
            findings.append(_mismatch(output, np.where(wrong_at_first, passes[0], passes[-1]), wrong, unwritten, note))
    return findings, unstable_count


def largest_ulps(buffers: Sequence[Buffer], results: tuple[PassResult, ...]) -> float | None:
    """Returns the largest error, in units in the last place, among the outputs that define such a unit."""
    errors, start = [], 0
    for output in (buffer for buffer in buffers if isinstance(buffer, Output)):
        expected = output.expected
        if output.magnitude is not None:
            contents = {result.outputs[start : start + expected.nbytes] for result in results} - {expected.tobytes()}
            passes = (np.frombuffer(content, expected.dtype).reshape(expected.shape) for content in contents)
            errors += [0.0, *(error_in_ulps(expected, actual, output.magnitude) for actual in passes)]
        start += expected.nbytes
    return math.ceil(max(errors) * 100) / 100 if errors else None
