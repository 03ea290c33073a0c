"""exp, sigmoid and tanh, with the error that we allow. docs/floats.md gives the reasons for each figure."""

from dataclasses import replace

import numpy as np

from kernproof.ops.floats.shared.rounding import Format
from kernproof.spec.data import Array
from kernproof.spec.tolerance import Tolerance

# Anything from 0 to this may stand for a smaller exponential. It is too small to change any sum.
_NEGLIGIBLE = float(np.exp(-79.9))
_SINGLE_UNIT = 2.0**-24
_EXP_METHOD = 2.0**-19
# Straight lines between points 1/64 apart miss tanh by at most (1/64)^2 / 8 times its greatest curvature, 0.77.
_TANH_METHOD = 2.4e-5
_TANH_SATURATES = 4


def _exp_error(kind: Format, argument: Tolerance) -> Array:
    """Relative: the method's, three roundings of the result, and two of the argument as it is scaled in float32."""
    size = np.minimum(np.maximum(-argument.low, argument.high), 100)
    return np.asarray(_EXP_METHOD + 3 * kind.unit + 2 * _SINGLE_UNIT * size)


def _small_results(kind: Format, result: Tolerance) -> Tolerance:
    """A subnormal has fewer digits, and may be flushed."""
    slack = max(_NEGLIGIBLE, kind.least_normal * 2 * kind.unit)
    result = replace(result.widened(slack * (result.low < slack / kind.unit)), magnitude=_NEGLIGIBLE / kind.unit)
    return kind.flushed(replace(result, low=np.maximum(result.low, 0)))


def exp(kind: Format, argument: Tolerance) -> Tolerance:
    """Of an argument that is not positive. exp(0) must be 1."""
    error = _exp_error(kind, argument) * (argument.low != 0)
    return _small_results(kind, argument.through(np.exp).widened(relative=error))


def scaled_exp(kind: Format, argument: Tolerance, greatest: Array) -> Tolerance:
    """exp(argument + greatest) in units of exp(greatest), so it has the error that goes with the whole argument."""
    error = _exp_error(kind, Tolerance.exact(argument.value + greatest))
    return _small_results(kind, argument.through(np.exp).widened(relative=error))


def sigmoid(kind: Format, argument: Tolerance) -> Tolerance:
    result = argument.through(lambda values: np.exp(-np.logaddexp(0, -values)))
    # An error in the exponential reaches the quotient scaled by 1 - sigmoid. The sum and the quotient round too.
    return _small_results(kind, result.widened(relative=_exp_error(kind, argument) * (1 - result.low) + 2 * kind.unit))


def _coarse_tanh(kind: Format, values: Array) -> Array:
    """The cheapest approximation that we accept. It never decreases, and is never nearer to zero than tanh."""
    if kind.dtype == np.float16:
        near = np.clip(values, -3, 3)
        return np.asarray(near * (27 + near**2) / (27 + 9 * near**2))
    return np.where(abs(values) >= _TANH_SATURATES, np.sign(values), np.tanh(values))


def tanh(kind: Format, argument: Tolerance) -> Tolerance:
    true, coarse = argument.through(np.tanh), argument.through(lambda values: _coarse_tanh(kind, values))
    between = Tolerance(true.value, np.minimum(true.low, coarse.low), np.maximum(true.high, coarse.high))
    return kind.flushed(between.widened(_TANH_METHOD, 6 * kind.unit))
