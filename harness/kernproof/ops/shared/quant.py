"""Fixed-point requantisation, and the choice of scales that keep an output informative."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from kernproof.errors import DomainError
from kernproof.ops.shared.special_scales import (
    SPECIAL_CHANNEL_SCALES,
    has_rounding_edges,
    special_multipliers,
    special_scales,
    special_shifts,
    to_rounding_edges,
    with_rounding_edges,
)
from kernproof.ops.shared.whole_range import (
    INT32_MAX,
    INT48_MAX,
    MAX_WIDE_SHIFT,
    WHOLE_RANGE,
    WHOLE_RANGE_VARIANTS,
    Range,
    draw_whole_range,
    near_the_ends,
)
from kernproof.spec.api import Api
from kernproof.spec.data import Array, Data, limits, operand
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import Flag, Integer, Integers, Parameter

# One half makes ties common in both roundings. The others lie at the top of Q31, and where Q15 saturates.
_EXTREME_MULTIPLIERS = (1 << 30, INT32_MAX, 0x7FFF8000, 0x7FFEFFFF)
# With `whole_range`, a layer's channels take this many scales in turn. It is prime to every vector's width.
_SCALES_IN_TURN = 7

ACTIVATION = Integers(None, "the output's least and greatest value", low=-32768, high=32767, axes=("min", "max"))
MULTIPLIER = Integers(
    None, "Q31; one, or one for each output channel", low=-INT32_MAX, high=INT32_MAX, one_for_all=True
)
LAYER_PARAMETERS: dict[str, Parameter] = {
    "bias": Flag(True, "false passes NULL"),
    "full_range_weights": Flag(False, "lets seeded weights be -128, which TFLite's converter never writes"),
    "extreme_sums": Flag(None, "keeps seeded inputs and weights near one limit each, so that nothing cancels"),
    "input_zero_point": Integer(None, "the stored input that means 0", low=-128, high=127),
    "output_zero_point": Integer(None, "the stored output that means 0", low=-128, high=127),
    "multiplier": MULTIPLIER,
    "shift": Integers(None, "the scale is multiplier * 2^(shift - 31)", low=-31, high=30, one_for_all=True),
    "whole_range": WHOLE_RANGE,
    "special_scales": with_rounding_edges(SPECIAL_CHANNEL_SCALES),
    "activation": ACTIVATION,
}
SCALE_VARIANTS = WHOLE_RANGE_VARIANTS | {"clamped": {"activation": (-20, 30), "output_zero_point": 0}}
# With no sum but the bias, any shift is legal, and no sum pulls a bias back from its limit.
LAYER_VARIANTS = SCALE_VARIANTS | {
    f"{corner} scales of a bias alone": {"whole_range": corner, "data_pattern": "zero"}
    for corner in ("greatest-shift", "saturating")
}


def draw_layer(draw: Draw) -> Params:
    params: Params = {"bias": not draw.chance(0.2), "full_range_weights": draw.chance(0.1)}
    if draw.chance(0.04):
        params["extreme_sums"] = True
    if draw.wide:
        params["input_zero_point"] = draw.choice((None,) * 8 + (-128, 127))
        params["multiplier"] = draw.choice((None,) * 28 + _EXTREME_MULTIPLIERS)
    return params | draw_whole_range(draw)


def element_type(case: Case) -> DTypeLike:
    """Of a layer's input and output."""
    dtype: DTypeLike = case.kernel.traits.get("dtype", np.int8)
    return dtype


def has_wide_sums(case: Case) -> bool:
    """Whether the layer accumulates in 64 bits, and so has a 64-bit bias."""
    return element_type(case) is np.int16 and not case.params.get("int32_bias")


def greatest(values: Array) -> int:
    """Four times as quick as `max`, on a small tensor."""
    return int(values.item(values.argmax()))


def divide_half_away(value: Array, divisor: Array | int) -> Array:
    return np.asarray(np.sign(value) * ((np.abs(value) + divisor // 2) // divisor))


def requantise(value: Array, multiplier: Array | int, shift: Array | int, *, once: bool = False) -> Array:
    """value * multiplier * 2^(shift - 31), as an integer.

    By default the Q31 product is rounded half up, and the rest of the division half away from zero.
    With `once` there is a single rounding, half up.
    """
    product = value.astype(np.int64, copy=False) * multiplier
    if once:
        return np.asarray(((product >> (30 - shift)) + 1) >> 1)
    left = np.maximum(shift, operand(0))
    right = left - shift
    high = ((product << left) + operand(1 << 30)) >> operand(31)
    half = ((operand(1) << right) + (high >> operand(63))) >> operand(1)
    return np.asarray((high + half) >> right)


def _in_q15(multiplier: Array | int) -> Array:
    return np.asarray(np.minimum((np.asarray(multiplier, np.int64) + (1 << 15)) >> 16, (1 << 15) - 1))


def requantise_wide(value: Array, multiplier: Array | int, shift: Array | int) -> Array:
    """The same for 48-bit values: the multiplier is rounded to Q15, and the result is rounded once, half up."""
    return np.asarray(((value * _in_q15(multiplier) >> (14 - shift)) + 1) >> 1)


class Requantiser:
    """Rounds as a build does. For the predicates of known defects, `facts` has the largest value at three steps."""

    def __init__(self, api: Api) -> None:
        self._once = "CMSIS_NN_USE_SINGLE_ROUNDING" in api.defines
        self.facts: dict[str, int] = {
            "single_rounding": self._once,
            "scaled_wide": 0,
            "scaled_once": 0,
            "shifted_once": 0,
        }

    def _note(self, fact: str, values: Array) -> Array:
        self.facts[fact] = max(self.facts[fact], greatest(np.abs(values)))
        return values

    def __call__(self, values: Array, multiplier: Array | int, shift: Array | int, *, wide: bool = False) -> Array:
        if wide:
            return self._note("scaled_wide", requantise_wide(values, multiplier, shift))
        if not self._once:
            return requantise(values, multiplier, shift)
        self._note("shifted_once", values.astype(np.int64) * (np.asarray(shift) >= 0) << np.maximum(shift, 0))
        return self._note("scaled_once", requantise(values, multiplier, shift, once=True))


def capacity(shift: Array, wide: bool) -> Array:
    """The largest sum that may be scaled with each shift: times 2^shift, it must fit 32 bits."""
    left, right = np.maximum(shift, 0), np.maximum(-shift, 0)
    return np.asarray(np.minimum(INT32_MAX >> left << right, INT48_MAX if wide else INT32_MAX))


def zero_point(case: Case, data: Data, key: str) -> int:
    if case[key] is not None:
        return int(case[key])
    if special := special_scales(case):
        if special == "symmetric":
            return 0
        key = "zero point" if special == "equal" else key
    kind, anywhere = divmod(data.integer(key, 0, 8 * 256 - 1), 256)
    return (-128, 127, 0)[kind] if kind < 3 else anywhere - 128


def activation_range(case: Case, data: Data, dtype: DTypeLike, zero: int = 0) -> tuple[int, int]:
    """The case's clamp, or a seeded one: none, a ReLU, or a range around `zero` that is cut at both ends."""
    if case["activation"] is not None:
        return case["activation"][0], case["activation"][1]
    low, high = limits(dtype)
    kind, cuts = divmod(data.integer("activation", 0, (5 << 32) - 1), 1 << 32)
    if kind < 2 or data.pattern:
        return low, high
    if kind == 2:
        return min(zero, high - (high - low) // 3), high
    below, above = divmod(cuts, 1 << 16)
    # Each side loses up to two thirds.
    return low + 1 + (zero - low) * below // (3 << 15), high - 1 - (high - zero) * above // (3 << 15)


def check_activation(case: Case, dtype: DTypeLike) -> None:
    low, high = limits(dtype)
    if case["activation"] and not low <= case["activation"][0] <= case["activation"][1] <= high:
        raise DomainError("activation", f"give [min, max] with {low} <= min <= max <= {high}.")


def check_layer(case: Case, scales: int) -> None:
    """`scales` is how many multipliers the kernel takes."""
    check_activation(case, element_type(case))
    if case["shift"] and has_wide_sums(case) and max(case["shift"]) > MAX_WIDE_SHIFT:
        raise DomainError("shift", f"64-bit sums take no shift above {MAX_WIDE_SHIFT}. Use a smaller one.")
    for key in ("multiplier", "shift"):
        if case[key] is not None and len(case[key]) not in (1, scales):
            raise DomainError(
                key, f"it has {len(case[key])} values. Give one" + (f" or {scales}." if scales > 1 else ".")
            )


def is_informative(output: Array, low: int, high: int) -> bool:
    """At least two values in five escape the clamp, and they are not all alike."""
    free = output[(output > low) & (output < high)]
    return 5 * free.size >= 2 * output.size and (free.size < 4 or bool(free[0] != free[-1] or free.min() < free.max()))


class Requantised(NamedTuple):
    output: Array
    bias: Array | None
    multiplier: Array
    shift: Array
    zero_point: int
    low: int
    high: int
    # The requantiser's, and `peak`: the largest sum, without its sign and without a seeded bias.
    facts: dict[str, int]

    @property
    def informative(self) -> bool:
        return is_informative(self.output, self.low, self.high)


def clamped(values: Array, low: int, high: int) -> Array:
    return np.asarray(np.minimum(np.maximum(values, operand(low)), operand(high)))


def _multipliers(case: Case, noise: Array) -> Array:
    if case["multiplier"] is not None:
        return np.full(noise.shape, case["multiplier"], np.int64)
    # An eighth of them fall off each end of the range, and so take an extreme value.
    seeded = clamped(noise % operand((4 << 30) // 3) + operand((5 << 30) // 6), 1 << 30, INT32_MAX)
    return special_multipliers(case, seeded) if special_scales(case) else seeded


def _shifts(case: Case, noise: Array, room: int, peak: int) -> Array:
    """Seeded shifts bring `peak` to within two bits of `room`, so that some channels reach the clamp."""
    if case["shift"] is not None:
        return np.full(noise.shape, case["shift"], np.int64)
    most = MAX_WIDE_SHIFT if has_wide_sums(case) else 30
    fitting = ((room << 48) // peak).bit_length() - 48
    seeded = (noise >> operand(32)) % operand(3) + operand(min(max(fitting, -30), most - 1) - 1)
    return special_shifts(case, seeded) if special_scales(case) else seeded


def _fits(sums: Array, shift: Array, wide: bool) -> bool:
    return bool((np.abs(sums).reshape(-1, shift.size).max(axis=0) <= capacity(shift, wide)).all())


def _is_too_large(bias: Array, sums: Array, peak: int, most: int) -> bool:
    """Whether it goes past `most`, alone or with the sums, of which `peak` is the largest."""
    largest = greatest(np.abs(bias))
    return largest > most - peak and max(largest, greatest(np.abs(sums + bias))) > most


def _from_whole_range(
    case: Case, data: Data, noise: Array, peak: int, terms: int, span: int, scales: int
) -> tuple[Array, Array, Array]:
    """The multipliers, the shifts, and a bias for each number in `noise`, which is empty if none is to be seeded."""
    wide, parameter = has_wide_sums(case), case.kernel.operator.parameters["multiplier"]
    allowed = Range(case["whole_range"], wide, signed=isinstance(parameter, Integer) and parameter.low < 0)
    # A kernel may add the bias first, so no part of the sum may take it over the limit.
    most_bias = (INT48_MAX if wide else INT32_MAX) - terms * (limits(element_type(case))[1] + 1 << 9)
    rows = []
    for turn in range(min(scales, _SCALES_IN_TURN)):
        name = f"scale {turn}"
        shift = allowed.shift(data, name, peak) if case["shift"] is None else max(case["shift"])
        spare = min(allowed.capacity(shift) - peak, most_bias) if noise.size else 0
        reach = allowed.bias_reach(data, name, spare)
        rows.append((allowed.multiplier(data, name, shift, span / 2 / max(peak + reach, 1)), shift, reach))
    multiplier, shifts, reaches = np.array(rows, np.int64).take(np.arange(scales), axis=0, mode="wrap").T
    if case["multiplier"] is not None:
        multiplier = np.full(scales, case["multiplier"], np.int64)
    if case["shift"] is not None:
        shifts = np.full(scales, case["shift"], np.int64)
    return multiplier, shifts, near_the_ends(noise, reaches) if noise.size else noise


def requantise_layer(
    case: Case, data: Data, api: Api, sums: Array, terms: int, *, per_channel: bool = True
) -> Requantised:
    """Adds the bias to `sums` of `terms` products, whose last axis is the channel, then scales and clamps them."""
    channels, dtype, wide = sums.shape[-1], element_type(case), has_wide_sums(case)
    bias_type, most = (np.int64, INT48_MAX) if wide else (np.int32, INT32_MAX)
    zero = zero_point(case, data, "output_zero_point")
    low, high = activation_range(case, data, dtype, zero)
    noise = data.integers("scales", (2 * channels,), 0, (1 << 62) - 1)
    scale_noise, bias_noise = noise[: channels if per_channel else 1], noise[channels:]

    has_bias = case.params.get("bias")
    bias = data.given("bias", (channels,), bias_type) if has_bias else None
    if bias is not None:
        sums = sums + bias
    largest = greatest(np.abs(sums))
    peak = largest or 1
    multiplier = _multipliers(case, scale_noise)
    if case["whole_range"]:
        seeded = bias_noise if has_bias and bias is None else bias_noise[:0]
        multiplier, shift, seeded = _from_whole_range(case, data, seeded, largest, terms, high - low, len(multiplier))
        if seeded.size:
            sums, bias = sums + seeded, seeded.astype(bias_type)
    elif has_bias and bias is None:
        reach = peak // 2 + 3
        plain = data.pattern or data.special or special_scales(case)
        boost = 0 if plain else data.integer("bias bits", -64 if wide else -200, 20)
        if case["shift"] is None and boost > 0:
            # Now and then the bias dwarfs the sums, so that its high bits matter.
            reach = max(reach, min(reach << boost, most >> 4))
        shift = _shifts(case, scale_noise, (high - low) // 2 + 1, max(peak, reach))
        bias = bias_noise % (2 * reach + 1) - reach
        if case["shift"] is None and not wide:
            # Centres the output in its clamp, wherever the zero point is.
            centre = np.ldexp(operand((low + high) / 2 - zero, float), operand(31) - shift)
            centred = bias + (centre / (multiplier | operand(1 << 30))).clip(-INT48_MAX, INT48_MAX).astype(np.int64)
            # A small negative multiplier would need more bias than a sum can hold.
            if case["multiplier"] is None or min(case["multiplier"]) >= 0 or _fits(sums + centred, shift, wide):
                bias = centred
        # Centring takes a vast bias if the clamp is narrow and far from the zero point.
        if max(peak, reach) > most >> 6 or _is_too_large(bias, sums, peak, most):
            spare = max(most - peak, 0)
            bias = np.clip(bias, -spare, spare)
        if has_rounding_edges(case):
            used = _in_q15(multiplier) << 16 if wide else multiplier
            moved = bias + to_rounding_edges(data, sums + bias, used, shift)
            # With a tiny multiplier the nearest edge may lie further than a sum can go.
            if _fits(sums + moved, shift, wide):
                bias = moved
        sums = sums + bias
        bias = bias.astype(bias_type)
    else:
        shift = _shifts(case, scale_noise, max(high - zero, zero - low) // 2 + 1, peak)
    if not _fits(sums, shift, wide):
        raise DomainError("shift", "an accumulator times 2^shift overflows 32 bits. Use a smaller shift or bias.")

    requantiser = Requantiser(api)
    output = clamped(requantiser(sums, multiplier, shift, wide=wide) + operand(zero), low, high).astype(dtype)
    facts = requantiser.facts | {"peak": peak}
    return Requantised(output, bias, multiplier.astype(np.int32), shift.astype(np.int32), zero, low, high, facts)


def layer_tensor(
    case: Case, data: Data, name: str, shape: tuple[int, ...], dtype: DTypeLike, bounds: tuple[int, int], zero: int
) -> Array:
    if case["extreme_sums"] and name not in case.tensors and not data.pattern:
        low, high = bounds
        spread = data.choice("spread", (0, 2, (high - low) // 8))
        bounds, zero = data.choice(f"{name} end", (((low, low + spread), low), ((high - spread, high), high)))
    return data.tensor(name, shape, dtype, bounds, zero)


def reserve_output(case: Case, data: Data, *shape: int) -> None:
    data.reserve("output", shape, 8 * np.dtype(element_type(case)).itemsize)


def layer_input(case: Case, data: Data) -> tuple[Array, int]:
    """The input, and its zero point."""
    dtype, zero = element_type(case), zero_point(case, data, "input_zero_point")
    return layer_tensor(case, data, "input", case["input"], dtype, limits(dtype), zero), zero


def layer_operands(
    case: Case, data: Data, output_shape: tuple[int, ...], filter_shape: tuple[int, ...]
) -> tuple[Array, int, Array]:
    """The input, its zero point, and the weights: one to an element, even where the kernel takes two to a byte."""
    reserve_output(case, data, *output_shape)
    image, zero = layer_input(case, data)
    if case.kernel.traits.get("weight_bits") == 4:
        bounds = (-8, 7)
    else:
        bounds = (-128 if case["full_range_weights"] or "filter" in case.tensors else -127, 127)
    return image, zero, layer_tensor(case, data, "filter", filter_shape, np.int8, bounds, 0)
