"""Of the calls that a runtime would make for each layer, those that a plan's library can be given."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kernproof.engine.plan import Plan
from kernproof.errors import KernproofError, UnsupportedError
from kernproof.inputs.models.step import CUSTOM, ON_ETHOS_U, Use
from kernproof.inputs.models.walk import LayerCall, LayerCases
from kernproof.spec.operator import Case, Kernel

_LEFT_OUT, _ABSENT = "--kernel leaves it out", "is absent from this library"
_REMEDIES = {
    _LEFT_OUT: "Without --kernel, every layer is checked.",
    _ABSENT: "Give --cmsis-nn the release that your firmware uses.",
}


@dataclass(frozen=True)
class ChosenCall:
    invocation: int
    case: Case
    use: Use


@dataclass(frozen=True)
class ChosenLayer:
    walked: LayerCases
    calls: Sequence[ChosenCall] = ()
    # Why a call is missing. Empty for a layer that is not meant to be checked.
    reason: str = ""


class _Chooser:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._kernel_obstacle = functools.cache(self._find_obstacle)

    def _find_obstacle(self, kernel: Kernel) -> str:
        if kernel not in self._plan.kernels:
            return _LEFT_OUT
        builders = [setup.builder for setup in self._plan.setups]
        if any(builder.has(kernel) for builder in builders):
            return ""
        unbuilt = (builder.why_absent(kernel) for builder in builders if builder.obstacle(kernel))
        return next(unbuilt, f"{kernel.name} {_ABSENT}")

    def _obstacle(self, case: Case, use: Use) -> str:
        if (obstacle := self._kernel_obstacle(case.kernel)) or not use.older or use.older.kernel != use.kernel:
            return obstacle
        builder = next(setup.builder for setup in self._plan.setups if setup.builder.has(case.kernel))
        try:
            case.prepare(builder.api(case.kernel))
        except UnsupportedError as error:
            return str(error)
        return ""

    def _call(self, call: LayerCall) -> ChosenCall | str:
        obstacles = []
        for case, use in call.choices:
            if not (obstacle := self._obstacle(case, use)):
                return ChosenCall(call.invocation, case, use)
            obstacles.append(obstacle)
        return obstacles[-1]

    def layer(self, item: LayerCases) -> ChosenLayer:
        calls = list(map(self._call, item.calls))
        reason = next((call for call in calls if isinstance(call, str)), item.reason)
        return ChosenLayer(item, [call for call in calls if isinstance(call, ChosenCall)], reason)


def choose_calls(layers: Sequence[LayerCases], plan: Plan) -> list[ChosenLayer]:
    """A layer that never reaches the library is left alone.

    It is checked with the kernel that computes the same only if --kernel names that, or if there is no other layer.
    """
    chooser, has_others = _Chooser(plan), any(not item.elsewhere for item in layers)

    def choose(item: LayerCases) -> ChosenLayer:
        if not item.elsewhere:
            return chooser.layer(item)
        if has_others and not plan.settings.kernels:
            return ChosenLayer(item)
        equivalent = chooser.layer(item)
        # In a model that is checked by such kernels alone, one that cannot be built leaves a gap.
        return equivalent if equivalent.calls or "cannot be built" in equivalent.reason else ChosenLayer(item)

    return list(map(choose, layers))


def nothing_to_check(path: Path, layers: Sequence[ChosenLayer]) -> KernproofError:
    if any(item.walked.elsewhere == ON_ETHOS_U for item in layers) and not any(item.reason for item in layers):
        return KernproofError(
            f"{path} was compiled for the Ethos-U NPU, and none of its layers calls the library. "
            "Give the model as it was before Vela, or before it was delegated."
        )
    types = Counter(tensor.dtype for item in layers for tensor in item.walked.layer.outputs)
    kind = next((name for name, _ in types.most_common(1) if name.startswith(("float", "uint8"))), None)
    foreign = [item for item in layers if item.reason == CUSTOM or item.walked.layer.operator.startswith("delegate")]
    if kind and not foreign:
        is_plain = kind == "float32" and not any(item.reason for item in layers)
        is_hybrid = any("float32 with int8" in item.reason for item in layers)
        return KernproofError(
            f"{path} is a {kind} model{' with int8 weights' * is_hybrid}, and no layer has a kernel in this library. "
            "Convert it with full int8 or 16x8 quantisation"
            f"{', or give --cmsis-nn a library that has float kernels' * is_plain}."
        )
    telling = sorted(layers, key=lambda item: (not item.reason, item not in foreign))
    reasons = dict.fromkeys(f"{item.walked.layer.operator}: {item.reason or item.walked.elsewhere}" for item in telling)
    listed = "; ".join(list(reasons)[:4]) or "it has no layers"
    remedies = (remedy for reason, remedy in _REMEDIES.items() if any(reason in item.reason for item in layers))
    return KernproofError(" ".join([f"{path} has nothing to check ({listed}).", *remedies]))
