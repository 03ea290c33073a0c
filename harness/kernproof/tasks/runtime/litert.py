"""LiteRT's reference kernels, for the layers that we have no reference of our own for."""

import copy
import functools
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np

from kernproof.errors import DomainError
from kernproof.inputs.models.graph import Layer
from kernproof.inputs.models.step import NoKernelError, Step
from kernproof.spec.data import Array

ADVICE = "pip install 'kernproof[litert]' adds LiteRT's"
_Code = Callable[[Step], Array | Sequence[Array]]


class _AligningBuilder(flatbuffers.Builder):  # type: ignore[misc]
    """LiteRT prints a warning for each constant that is not aligned, and Python's builder aligns none."""

    def CreateNumpyVector(self, x: Array) -> int:  # noqa: N802
        self.Prep(16, x.nbytes)
        return int(super().CreateNumpyVector(x))


class LiteRt:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self.is_installed = importlib.util.find_spec("ai_edge_litert") is not None
        # The layers that it computed.
        self.computed: set[int] = set()
        self._interpreter_of = functools.cache(self._interpreter)

    @functools.cached_property
    def _model(self) -> Any:
        from ai_edge_litert import schema_py_generated as schema

        model = schema.ModelT.InitFromPackedBuf(self._content, 0)
        # One kernel serves all versions of an operator, and a version that LiteRT does not know would cost every layer.
        for code in model.operatorCodes:
            code.version = 1
        return model

    def _interpreter(self, index: int) -> tuple[Any, list[int], list[int]]:
        """For a model of this layer alone. Also gives the numbers of the layer's inputs and of its outputs."""
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        model, graph = copy.copy(self._model), copy.copy(self._model.subgraphs[0])
        operator = graph.operators[index]
        varying = (number for number in operator.inputs if number >= 0)
        graph.inputs = [at for at in dict.fromkeys(varying) if model.buffers[graph.tensors[at].buffer].data is None]
        graph.operators, graph.outputs = [operator], operator.outputs
        model.subgraphs, model.signatureDefs = [graph, *model.subgraphs[1:]], None
        builder = _AligningBuilder()
        builder.Finish(model.Pack(builder), b"TFL3")
        interpreter = Interpreter(
            model_content=bytes(builder.Output()), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        interpreter.allocate_tensors()
        return interpreter, list(operator.inputs), list(operator.outputs)

    def _compute(self, step: Step) -> list[Array]:
        layer = step.layer
        # A layer alone would not keep its state.
        has_state = any(tensor and (tensor.is_variable or tensor.dtype == "resource") for tensor in layer.inputs)
        if not self.is_installed or has_state or layer.subgraph:
            raise NoKernelError
        try:
            interpreter, inputs, outputs = self._interpreter_of(layer.index)
            for number, tensor in zip(inputs, layer.inputs, strict=True):
                if tensor and not tensor.is_constant:
                    interpreter.set_tensor(number, np.asarray(step.read(tensor), tensor.dtype).reshape(tensor.shape))
            interpreter.invoke()
        except (RuntimeError, ValueError):
            raise NoKernelError from None
        return [interpreter.get_tensor(number) for number in outputs]

    def behind(self, own_code: Mapping[str, _Code], layers: Sequence[Layer]) -> dict[str, _Code]:
        """`own_code`, with LiteRT wherever that has no answer."""

        def compute(step: Step) -> Array | Sequence[Array]:
            try:
                return own_code[step.layer.operator](step)
            except (NoKernelError, DomainError, ArithmeticError, LookupError, TypeError, ValueError):
                outputs = self._compute(step)
            self.computed.add(step.layer.index)
            return outputs

        return {**own_code, **dict.fromkeys((layer.operator for layer in layers), compute)}
