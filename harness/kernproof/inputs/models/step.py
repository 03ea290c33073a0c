"""One layer with the values that reach it, and what a runtime's rules make of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernproof.inputs.models.graph import Layer, Tensor
from kernproof.ops import built_in
from kernproof.spec.api import Api
from kernproof.spec.data import MAX_TENSOR_ELEMENTS, Array, Data, limits
from kernproof.spec.operator import Case, Params

ON_ETHOS_U = "it was compiled for the Ethos-U NPU, and runs there"
CUSTOM = "it is a custom operator, whose code is yours and may call the library"


class NoKernelError(Exception):
    """A layer cannot be checked, or computed. The message says why."""


@dataclass(frozen=True)
class Use:
    """A call of a kernel, in the terms of a case file."""

    kernel: str
    params: Params
    tensors: dict[str, Array]
    # What the runtime called before the library could take this call.
    older: "Use | None" = None
    # The same sums as an ordinary call, where the model's file has folded the bias into another tensor.
    plain: "Use | None" = None
    # How the runtime's way of calling may be to blame, and what to do. It is shown if the call fails.
    caveat: str = ""
    # What the user should know even if the call passes.
    advice: str = ""
    # What the reference has found out about the call, by the header that it was given.
    _facts: dict[Api, dict[str, Any]] = field(default_factory=dict, init=False, compare=False)

    def case(self, name: str | None = None) -> Case:
        return built_in()[self.kernel].case(self.params, name=name, tensors=self.tensors)

    def results(self, api: Api) -> dict[str, Array]:
        """What must come out of the call, by the name of each buffer."""
        case = self.case()
        call = case.prepare(api)
        self._facts[api] = case.params | call.facts
        return {buffer.name: buffer.expected for buffer in call.outputs()}

    def facts(self, api: Api) -> dict[str, Any]:
        """What the predicate of a known defect may ask about the call."""
        if api not in self._facts:
            self.results(api)
        return self._facts[api]


@dataclass(frozen=True)
class Plan:
    uses: list[Use]
    # The layer's output as it lies in memory, where it is not that of the first call.
    output: Array | None = None


class Values:
    """The tensors computed so far. An int8 or int16 one that nothing has computed gets seeded data."""

    def __init__(self, seed: int) -> None:
        self.known: dict[Tensor, Array] = {}
        # State that a runtime keeps by name, and not in a tensor of the graph.
        self.named: dict[str, Array] = {}
        # Whether invocations follow on from each other, or each starts from rest.
        self.carried = False
        self._data = Data(seed)
        self._seeded = 0

    def begin(self, inputs: Mapping[Tensor, Array], carried: bool) -> None:
        state = {tensor: value for tensor, value in self.known.items() if tensor.is_variable and carried}
        self.known, self.named, self.carried = state | dict(inputs), self.named if carried else {}, carried

    def _stand_in(self, tensor: Tensor) -> Array | None:
        if tensor.is_packed or not 0 < tensor.size <= MAX_TENSOR_ELEMENTS:
            return None
        if tensor.is_variable and tensor.nbytes:
            rest = tensor.zero_points[0] if tensor.dtype == "int8" and tensor.zero_points.size else 0
            return np.full(tensor.shape, rest).astype(tensor.dtype)
        if tensor.dtype not in ("int8", "int16"):
            return None
        self._seeded += 1
        return self._data.integers(f"stand-in {self._seeded}", tensor.shape, *limits(tensor.dtype)).astype(tensor.dtype)

    def get(self, tensor: Tensor) -> Array | None:
        if tensor.view_of and tensor not in self.known:
            shown = self.get(tensor.view_of)
            return None if shown is None else tensor.from_stored(tensor.view_of.as_stored(shown))
        value = self.known.get(tensor, tensor.data)
        if value is None and (value := self._stand_in(tensor)) is not None:
            self.known[tensor] = value
        return value


@dataclass(frozen=True)
class Step:
    layer: Layer
    values: Values
    # What references are computed with.
    api: Api
    # The ids of the faults that the user's runtime is free of.
    mended: Collection[str] = ()

    @property
    def output(self) -> Tensor:
        if len(self.layer.outputs) != 1:
            raise NoKernelError(f"it has {len(self.layer.outputs)} outputs")
        return self.layer.outputs[0]

    def has(self, position: int) -> bool:
        return position < len(self.layer.inputs) and self.layer.inputs[position] is not None

    def tensor(self, position: int) -> Tensor:
        tensor = self.layer.inputs[position] if self.has(position) else None
        if tensor is None:
            raise NoKernelError(f"it lacks input {position}")
        return tensor

    def read(self, tensor: Tensor, *ranks: int) -> Array:
        """The values of a tensor, which must have one of `ranks` if any is given."""
        value = self.values.get(tensor)
        if value is None or not value.size:
            packed = "is sparse, compressed or in another file"
            why = packed if tensor.is_packed else "is empty, too large, or known only at run time"
            raise NoKernelError(f"its input '{tensor.name}' {why}")
        if ranks and value.ndim not in ranks:
            raise NoKernelError(f"its input '{tensor.name}' has {value.ndim} axes")
        return value

    def value(self, position: int, *ranks: int) -> Array:
        return self.read(self.tensor(position), *ranks)

    def keep(self, tensor: Tensor, stored: Array) -> None:
        """Gives an output, or a variable, the values that lie in memory as `stored`."""
        if stored.size != tensor.size:
            raise NoKernelError(f"its output is declared as {list(tensor.shape)}, which its inputs do not give")
        self.values.known[tensor] = tensor.from_stored(stored)

    def results(self, use: Use) -> dict[str, Array]:
        return use.results(self.api)

    def option(self, name: str, default: Any = 0) -> Any:
        return self.layer.options.get(name, default)

    def kernel(self, positions: tuple[int, ...], **kernels: str) -> str:
        """Picks by the types of these inputs and of the output: `int8_int4_int8="..."`, or `int8="..."` for all."""
        types = [tensor.dtype for tensor in (*map(self.tensor, positions), self.output)]
        key = "_".join(types) if len(set(types)) > 1 else types[0]
        if key not in kernels:
            raise NoKernelError(f"no kernel implements it for {' with '.join(dict.fromkeys(types))}")
        return kernels[key]


@dataclass(frozen=True)
class Runtime:
    """What runs a model on the chip, and so decides which kernels are called, and how."""

    # By operator. Where the runtime has code of its own, a rule gives the kernel that computes the same.
    rules: Mapping[str, Callable[[Step], Plan]]
    # By operator: each output, bit for bit as the runtime's own code gives it.
    own_code: Mapping[str, Callable[[Step], Array | Sequence[Array]]]
    # Where a layer runs if it never reaches the library, in words. Empty if it does, or may.
    elsewhere: Callable[[Layer], str]
    # Why a layer that has no rule is not checked.
    unknown: Callable[[Layer], str]
    # How many invocations a layer remembers, given the layer that wrote each tensor so far.
    memory: Callable[[Layer, Mapping[Tensor, Layer]], int]
    # The operators whose own code only copies elements, and those whose outputs never fall when an input rises.
    moves: Collection[str]
    keeps_order: Collection[str]
    # The subgraphs that set a model's state up, and so run once and first.
    setup: Callable[[Sequence[Layer]], set[int]] = field(default=lambda _: set())


def four_axes(tensor: Array) -> Array:
    return tensor.reshape((1,) * (4 - tensor.ndim) + tensor.shape)
