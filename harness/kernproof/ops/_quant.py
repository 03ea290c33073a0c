"""Fixed-point requantisation, and the choice of scales that keep an output informative."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from kernproof.errors import DomainError
from kernproof.spec.api import Api
from kernproof.spec.data import Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import Flag, Integer, Integers, Parameter

INT32_MAX = (1 << 31) - 1

ACTIVATION = Integers(None, "the output's least and greatest value", low=-32768, axes=("min", "max"))
LAYER_PARAMETERS: dict[str, Parameter] = {
    "bias": Flag(True, "false passes NULL"),
    "full_range_weights": Flag(False, "lets seeded weights be -128, which TFLite's converter never writes"),
    "input_zero_point": Integer(None, "the stored input that means 0", low=-128, high=127),
    "output_zero_point": Integer(None, "the stored output that means 0", low=-128, high=127),
    "multiplier": Integers(None, "Q31; one, or one for each output channel", low=0, high=INT32_MAX, one_for_all=True),
    "shift": Integers(None, "the scale is multiplier * 2^(shift - 31)", low=-31, high=30, one_for_all=True),
    "activation": ACTIVATION,
}


def draw_layer(draw: Draw) -> Params:
    return {"bias": not draw.chance(0.2), "full_range_weights": draw.chance(0.1)}


def single_rounding(api: Api) -> bool:
    return "CMSIS_NN_USE_SINGLE_ROUNDING" in api.defines


def divide_half_away(value: Array, divisor: Array | int) -> Array:
    return np.asarray(np.sign(value) * ((np.abs(value) + divisor // 2) // divisor))


def requantise(value: Array, multiplier: Array | int, shift: Array | int, *, once: bool = False) -> Array:
    """value * multiplier * 2^(shift - 31), as an integer.

    By default the Q31 product is rounded half up, and the rest of the division half away from zero.
    With `once` there is a single rounding, half up.
    """
    product = value.astype(np.int64) * multiplier
    if once:
        return np.asarray(((product >> (30 - shift)) + 1) >> 1)
    high = ((product << np.maximum(shift, 0)) + (1 << 30)) >> 31
    return divide_half_away(high, np.int64(1) << np.maximum(np.negative(shift), 0))


def zero_point(case: Case, data: Data, key: str) -> int:
    if case[key] is not None:
        return int(case[key])
    anywhere = data.integer(key, -128, 127)
    return int(data.choice(f"{key} kind", (anywhere,) * 5 + (-128, 127, 0)))


def activation_range(case: Case, data: Data, dtype: DTypeLike, zero: int = 0) -> tuple[int, int]:
    """The case's clamp, or a seeded one: none, a ReLU, or a range cut at both ends."""
    limits = np.iinfo(dtype)
    low, high = int(limits.min), int(limits.max)
    if case["activation"] is not None:
        return case["activation"][0], case["activation"][1]
    third = (high - low) // 3
    cut = (low + data.integer("activation min", 1, third), high - data.integer("activation max", 1, third))
    relu = (min(zero, high - third), high)
    chosen: tuple[int, int] = data.choice("activation", ((low, high), (low, high), cut, cut, relu))
    return chosen


def check_activation(case: Case, dtype: DTypeLike) -> None:
    limits = np.iinfo(dtype)
    if case["activation"] and not limits.min <= case["activation"][0] <= case["activation"][1] <= limits.max:
        raise DomainError("activation", f"give [min, max] with {limits.min} <= min <= max <= {limits.max}.")


def check_layer(case: Case, scales: int) -> None:
    """`scales` is how many multipliers the kernel takes."""
    check_activation(case, np.int8)
    for key in ("multiplier", "shift"):
        if case[key] is not None and len(case[key]) not in (1, scales):
            raise DomainError(
                key, f"it has {len(case[key])} values. Give one" + (f" or {scales}." if scales > 1 else ".")
            )


def is_informative(output: Array, low: int, high: int) -> bool:
    """At least two values in five escape the clamp, and they are not all alike."""
    free = output[(output > low) & (output < high)]
    return 5 * free.size >= 2 * output.size and (free.size < 4 or bool(free.min() < free.max()))


@dataclass(frozen=True)
class Requantised:
    output: Array
    bias: Array | None
    multiplier: Array
    shift: Array
    zero_point: int
    low: int
    high: int

    @property
    def informative(self) -> bool:
        return is_informative(self.output, self.low, self.high)


def _seeded_multipliers(data: Data, count: int) -> Array:
    # 2^30 is exactly one half, so it makes ties in both roundings common.
    anywhere = data.integers("multiplier", (count,), 1 << 30, INT32_MAX)
    kind = data.integers("multiplier kind", (count,), 0, 9)
    return np.where(kind == 0, 1 << 30, np.where(kind == 1, INT32_MAX, anywhere))


def requantise_layer(case: Case, data: Data, api: Api, sums: Array, *, per_channel: bool = True) -> Requantised:
    """Adds the bias to `sums`, whose last axis is the channel, then scales and clamps them to int8."""
    channels = sums.shape[-1]
    count = channels if per_channel else 1
    bias = None
    if case["bias"]:
        bias = data.given("bias", (channels,), np.int32)
        if bias is None:
            reach = int(np.abs(sums).max()) // 2 + 3
            bias = data.integers("bias", (channels,), -reach, reach).astype(np.int32)
        sums = sums + bias

    zero = zero_point(case, data, "output_zero_point")
    low, high = activation_range(case, data, np.int8, zero)
    peak = np.maximum(np.abs(sums).reshape(-1, count).max(axis=0), 1)
    multiplier = (
        _seeded_multipliers(data, count) if case["multiplier"] is None else np.resize(case["multiplier"], count)
    )
    if case["shift"] is None:
        # The largest sum lands near the far end of the clamp, so that a few values reach it.
        room = max(high - zero, zero - low, 1)
        shift = np.clip(np.frexp(room / peak)[1].astype(np.int64) - data.integers("shift", (count,), 0, 1), -31, 30)
    else:
        shift = np.resize(case["shift"], count)
    if (peak > INT32_MAX >> np.maximum(shift, 0)).any():
        raise DomainError("shift", "an accumulator times 2^shift overflows 32 bits. Use a smaller shift or bias.")

    scaled = requantise(sums, multiplier, shift, once=single_rounding(api))
    output = np.clip(scaled + zero, low, high).astype(np.int8)
    return Requantised(output, bias, multiplier.astype(np.int32), shift.astype(np.int32), zero, low, high)


def seeded_weights(case: Case, data: Data, shape: tuple[int, ...]) -> Array:
    full_range = case["full_range_weights"] or "filter" in case.tensors
    return data.tensor("filter", shape, np.int8, (-128 if full_range else -127, 127))
