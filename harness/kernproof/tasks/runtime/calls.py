"""The functions of firmware/model/kp_model.h, as kernels, so that they run under every check that a kernel does."""

import enum
import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernproof.inputs.models.graph import Layer, Tensor
from kernproof.reports.words import printable
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Input, Output, Packing, Scratch
from kernproof.spec.data import Data
from kernproof.spec.library import Library
from kernproof.spec.operator import Case, Kernel, Operator
from kernproof.spec.parameters import Integer
from kernproof.tasks.runtime.estimates import work
from kernproof.tasks.runtime.reference import Reference, Slot

# The runtime wants its arena and the model on such a boundary.
ALIGNMENT = 16
WHOLE_MODEL = -1
_MODEL_INPUTS, _MODEL_OUTPUTS = -1, -2
_ENDING = struct.Struct("<6i488s")
_PARAMETERS = {
    "arena": Integer(ALIGNMENT, "the size of the arena", high=1 << 30),
    "invocation": Integer(0, "the first to run", low=0),
    "invocations": Integer(1, "how many follow on from each other"),
    "layer": Integer(WHOLE_MODEL, "the layer whose cost is counted", low=WHOLE_MODEL),
}


class Stage(enum.IntEnum):
    FINISHED = 0
    LOADING = 1
    PREPARING = 2
    INVOKING = 3
    OTHER_HEADERS = 4


class Ending(NamedTuple):
    """As in firmware/model/ending.h."""

    stage: int
    aborted: bool
    layer: int
    invocation: int
    arena_used: int
    spoilt_output: int
    log: str


def ending_in(outputs: bytes) -> Ending:
    *numbers, log = _ENDING.unpack(outputs[-_ENDING.size :])
    lines = log.partition(b"\0")[0].decode(errors="replace").splitlines()
    return Ending._make([*numbers, printable(" / ".join(filter(None, map(str.strip, lines))))])


def captures(reference: Reference, case: Case) -> Iterator[tuple[int, Layer, Output]]:
    """What a check captures, in order: each with its invocation and its layer."""
    for invocation in range(case["invocation"], case["invocation"] + case["invocations"]):
        for slot in reference.slots:
            if slot.layer and reference.knows(slot.tensor):
                yield invocation, slot.layer, reference.output(invocation, slot.tensor)


def _bytes(content: bytes) -> Any:
    return np.frombuffer(content, np.uint8)


def _owner(slot: Slot) -> int:
    return slot.layer.index if slot.layer else _MODEL_OUTPUTS if slot.is_result else _MODEL_INPUTS


def _common(reference: Reference, case: Case, slots: Sequence[Slot]) -> dict[str, Any]:
    invocations = range(case["invocation"], case["invocation"] + case["invocations"])
    known = [slot.tensor for slot in slots if reference.knows(slot.tensor)]
    values = b"".join(reference.output(at, tensor).expected.tobytes() for at in invocations for tensor in known)
    entries = [(_owner(slot), slot.position, slot.tensor.nbytes * reference.knows(slot.tensor)) for slot in slots]
    return {
        "model": Input("the model", _bytes(reference.content), alignment=ALIGNMENT),
        "arena": Scratch("the arena", size=case["arena"], alignment=ALIGNMENT),
        "arena_size": case["arena"],
        "tensors": Input("the list of tensors", np.array(entries, np.int32).reshape(-1, 3)),
        "tensor_count": len(entries),
        "values": Input("the right values", _bytes(values)),
    }


def _needed_by(reference: Reference, layer: Layer) -> list[Slot]:
    """Its inputs and, where their values are not known, the inputs of the layers that must then run."""
    needed: set[Tensor | None] = set(layer.inputs)
    for slot in reversed(reference.slots):
        if slot.layer and slot.tensor in needed and not reference.knows(slot.tensor):
            needed.update(slot.layer.inputs)
    return [slot for slot in reference.slots if slot.tensor in needed]


def kernels_for(reference: Reference, library: Library) -> tuple[Kernel, Kernel]:
    """One that checks the model, and one that costs it or one of its layers."""
    # The watchdog allows 2,000 instructions for each of these, and no kernel needs a quarter of that.
    patience = sum(map(work, reference.model.layers)) // 4 + 1

    def check(case: Case, _: Data, __: Api) -> Call:
        expected = _bytes(b"".join(output.expected.tobytes() for *_, output in captures(reference, case)))
        arguments = _common(reference, case, [*reference.slots, *reference.results]) | {
            "invocations": case["invocations"],
            "captured": Output("the copy of the outputs", expected),
            "captured_size": expected.size,
            "ending": Output("the log", _bytes(bytes(_ENDING.size)), alignment=4),
        }
        return Call(arguments, macs=patience * case["invocations"])

    def cost(case: Case, _: Data, __: Api) -> Call:
        is_whole, due = case["layer"] == WHOLE_MODEL, Scratch("what is due", size=4)
        inputs = [slot for slot in reference.slots if not slot.layer]
        slots = inputs if is_whole else _needed_by(reference, reference.layers[case["layer"]])
        preparation = _common(reference, case, slots) | {"layer": case["layer"], "due": due}
        packing = Packing("kp_model_prepare", "preparation", "due")
        return Call({"due": due, "preparation": preparation}, macs=patience, packings=(packing,))

    def kernel(name: str, prepare: Any) -> Kernel:
        return Kernel(
            name, Operator(name, parameters=_PARAMETERS, prepare=prepare, draw=lambda *_: {}), library=library
        )

    return kernel("kp_model_check", check), kernel("kp_model_invoke", cost)
