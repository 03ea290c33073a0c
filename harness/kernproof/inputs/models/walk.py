"""Runs a model on the references, invocation by invocation, and notes each layer's cases on the way."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kernproof.errors import DomainError
from kernproof.inputs.models.executorch import EXECUTORCH
from kernproof.inputs.models.graph import NUMPY_TYPES, Layer, Model, Tensor
from kernproof.inputs.models.micro import MICRO
from kernproof.inputs.models.step import NoKernelError, Runtime, Step, Use, Values
from kernproof.spec.api import Api
from kernproof.spec.data import Array
from kernproof.spec.operator import Case
from kernproof.storage import digest

RUNTIMES = {"tflite": MICRO, "pte": EXECUTORCH}
# What NumPy and Python raise for shapes, axes and arguments that make no sense together.
NONSENSE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)
_REFERENCE_KERNEL = "you build the runtime with its own kernel for it"
# So many of a layer's outputs are enough to tell whether the samples vary it.
_KEPT_OUTPUTS = 64


@dataclass(frozen=True)
class Invocation:
    # Ends the names of its cases, such as "step 3". The first has none.
    name: str
    # An input that is left out gets seeded data.
    inputs: Mapping[Tensor, Array]
    # It starts from the state that the one before it left, and not from rest.
    carried: bool = False


@dataclass(frozen=True)
class LayerCall:
    invocation: int
    # The call as the runtime makes it, and then those that stand in for it in older libraries.
    choices: list[tuple[Case, Use]]


@dataclass
class LayerCases:
    layer: Layer
    # Where it runs, if it never reaches the library. Its calls are then of kernels that compute the same.
    elsewhere: str
    calls: list[LayerCall] = field(default_factory=list)
    # Why a call is missing.
    reason: str = ""
    # Its output could not be computed, so the layers after it see seeded data.
    seeded: bool = False
    # Of its first invocations, as they lie in memory.
    outputs: list[Array] = field(default_factory=list)
    # Its sums overflowed on some input.
    overflows: bool = False
    # For the predicates of known defects: what an input in its range may do, although none of its calls shows it.
    doubts: dict[str, int] = field(default_factory=dict)
    _seen: set[str] = field(default_factory=set)

    def is_new(self, values: Values) -> bool:
        """Whether the layer has not met these inputs, in this state, before."""
        varying = (values.get(tensor) for tensor in self.layer.inputs if tensor and not tensor.is_constant)
        key = digest(*(value.tobytes() for value in varying if value is not None))
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _choices(use: Use | None, name: str) -> list[tuple[Case, Use]]:
    return [(use.case(name), use), *_choices(use.older, name)] if use else []


def _calls(step: Step, runtime: Runtime, invocation: Invocation) -> list[list[tuple[Case, Use]]]:
    layer = step.layer
    if layer.operator not in runtime.rules:
        raise NoKernelError(runtime.unknown(layer))
    plan = runtime.rules[layer.operator](step)
    step.keep(step.output, step.results(plan.uses[0])["output"] if plan.output is None else plan.output)
    name = ", ".join(filter(None, (f"layer {layer.index} {layer.operator}", invocation.name)))
    return [_choices(use, f"{name}, part {n}" if plan.uses[1:] else name) for n, use in enumerate(plan.uses, 1)]


def _compute(step: Step, runtime: Runtime) -> bool:
    """Whether the outputs could be had as the runtime's own code gives them."""
    try:
        results = runtime.own_code[step.layer.operator](step)
        arrays = [np.asarray(results)] if isinstance(results, np.ndarray | np.generic) else results
        for tensor, values in zip(step.layer.outputs, arrays, strict=True):
            values = values.reshape(tensor.shape)
            step.values.known[tensor] = values.astype(tensor.dtype) if tensor.dtype in NUMPY_TYPES else values
    except (NoKernelError, DomainError, *NONSENSE):
        return False
    return True


def _visit(item: LayerCases, step: Step, runtime: Runtime, number: int, invocation: Invocation) -> None:
    try:
        is_new, calls = item.is_new(step.values), _calls(step, runtime, invocation)
        if is_new and item.elsewhere != _REFERENCE_KERNEL:
            item.calls += [LayerCall(number, choices) for choices in calls]
        if is_new and len(item.outputs) < _KEPT_OUTPUTS:
            item.outputs.append(step.output.as_stored(step.values.known[step.output]))
        return
    except NoKernelError as error:
        reason = str(error)
    except DomainError as error:
        item.overflows |= "overflows" in error.problem
        reason = f"it lies outside the kernel's domain ({error.key}: {error.problem.partition('. ')[0].rstrip('.')})"
    except NONSENSE:
        reason = "its tensors and options do not fit each other"
    item.reason = item.reason or (f"on {invocation.name}, {reason}" if item.calls else reason)
    if not _compute(step, runtime):
        item.seeded |= any(tensor.dtype in ("int8", "int16") for tensor in step.layer.outputs)


class Walk:
    """A layer's input is the reference's output of the layers before it, so one wrong kernel spoils no other."""

    def __init__(
        self, model: Model, seed: int, api: Api, mended: Collection[str] = (), reference_kernels: Collection[str] = ()
    ) -> None:
        """The runtime is free of the `mended` faults, and has its own code for the `reference_kernels` operators."""
        self.runtime = RUNTIMES[model.format]
        self.layers = [
            LayerCases(
                layer, self.runtime.elsewhere(layer) or _REFERENCE_KERNEL * (layer.operator in reference_kernels)
            )
            for layer in model.layers
        ]
        self.values = Values(seed)
        self.api = api
        self._seed, self._mended = seed, mended
        self._setup = self.runtime.setup(model.layers)
        self._invocations = 0

    def _due(self, from_rest: bool) -> Iterator[LayerCases]:
        if from_rest:
            yield from (item for item in self.layers if item.layer.subgraph in self._setup)
        yield from (item for item in self.layers if item.layer.subgraph not in self._setup)

    def invoke(self, invocation: Invocation, advance: Callable[[], object] = lambda: None) -> None:
        """`advance` is called after each layer."""
        self.values.begin(invocation.inputs, invocation.carried)
        with np.errstate(all="ignore"):
            for item in self._due(from_rest=not (invocation.carried and self._invocations)):
                self.visit(item, Step(item.layer, self.values, self.api, self._mended), invocation)
                advance()
        self._invocations += 1

    def visit(self, item: LayerCases, step: Step, invocation: Invocation) -> None:
        _visit(item, step, self.runtime, self._invocations, invocation)

    def alone(self, layer: Layer, inputs: Mapping[Tensor, Array]) -> Step:
        """The layer with these inputs, apart from the walk. A state that is not among them is at rest."""
        values = Values(self._seed)
        values.begin(inputs, self.values.carried)
        return Step(layer, values, self.api, self._mended)

    def outputs(self, item: LayerCases, inputs: Mapping[Tensor, Array]) -> dict[Tensor, Array]:
        """Of the layer alone, and empty if they cannot be computed."""
        step = self.alone(item.layer, inputs)
        with np.errstate(all="ignore"):
            self.visit(LayerCases(item.layer, item.elsewhere), step, Invocation("", inputs))
        return {tensor: step.values.known[tensor] for tensor in item.layer.outputs if tensor in step.values.known}

    def try_layer(self, item: LayerCases, inputs: Mapping[Tensor, Array], name: str) -> int:
        """Adds the calls of the layer alone, as an invocation of their own. Returns its number."""
        with np.errstate(all="ignore"):
            self.visit(item, self.alone(item.layer, inputs), Invocation(name, inputs))
        self._invocations += 1
        return self._invocations - 1


def steps_to_fill(model: Model) -> int:
    """How many invocations it takes for the first input to pass through every memory on its way, and leave."""
    runtime = RUNTIMES[model.format]
    writers: dict[Tensor, Layer] = {}
    ages: dict[Tensor, int] = {}
    for layer in model.layers:
        sources: Sequence[Tensor] = [tensor.view_of or tensor for tensor in layer.inputs if tensor]
        age = max((ages.get(tensor, 0) for tensor in sources), default=0) + runtime.memory(layer, writers)
        ages |= dict.fromkeys(layer.outputs, age)
        writers |= dict.fromkeys(layer.outputs, layer)
    return 1 + max(ages.values(), default=0)
