"""The ways in which real callers fill CMSIS-NN's structs, beyond the plainest one. docs/case-files.md has the sources.

They are applied last, so a user's `arguments` are worked out from the plain values.
"""

import functools
from collections.abc import Collection, Mapping
from typing import Any

from kernproof.spec.call import FOR_GETTERS, Call, Nullable, Scratch, SizeOf
from kernproof.spec.data import Data
from kernproof.spec.operator import Case
from kernproof.spec.parameters import Habit

# For each argument, its members. An argument that is a number has none.
Fields = Mapping[str, tuple[str, ...] | str]

_SPARE = {"spare": "ctx->buf is not NULL although the kernel asks for no scratch, as when layers share one buffer"}
_CONTEXTS = {"zero-size": "ctx->size is 0, as TensorFlow Lite Micro passes it", **_SPARE}
_CONTEXT_DOC = "how the caller fills `ctx`"
CONTEXT = Habit.of(_CONTEXT_DOC, _CONTEXTS)
# For kernels that read `ctx->size`.
SIZED_CONTEXT = Habit.of(_CONTEXT_DOC, _SPARE)
CONTEXT_OR_NULL = Habit.of(_CONTEXT_DOC, {"null-pointer": "ctx is NULL, as ExecuTorch passes it", **_CONTEXTS})
CONTEXT_OF_SUMS = Habit.of(
    _CONTEXT_DOC,
    {**_CONTEXTS, "folded-bias": "the bias is NULL, since the sums in ctx include it, as ExecuTorch passes them"},
)
UNUSED_FIELDS = Habit.of(
    "what the caller leaves in the fields that the header calls unused, or that a runtime never sets",
    {"junk": "the unused fields of its arguments hold junk", "zero": "the unused fields of its arguments are 0"},
)
BIAS_FIELDS: Fields = {"bias_dims": "nhw"}


def _give_an_address(context: dict[str, Any]) -> None:
    """Scratch of a size that the case has chosen stays as it is, since that may be less than the kernel asks for."""
    if (buffer := context["buf"]) is None:
        context["buf"] = Scratch("spare_scratch", size=0, never_null=True)
    elif buffer.getter and getattr(buffer, "size", None) is None:
        buffer.never_null = True


def vary_context(case: Case, call: Call) -> None:
    if not (habit := case["context"]):
        return
    contexts = [value for name, value in call.arguments.items() if name.endswith("ctx") and isinstance(value, dict)]

    # These ask for too little scratch on purpose.
    is_short = case.params.get("refused") or case.params.get("int8_getter")

    def apply(call: Call) -> None:
        for context in contexts:
            if habit == "zero-size":
                context["size"] = SizeOf(None)
            elif habit == "spare" and not is_short:
                _give_an_address(context)
            elif context["buf"] is None and habit == "null-pointer" and call.arguments["ctx"] is context:
                call.arguments["ctx"] = Nullable(None)

    call.habits.append(apply)


def set_members(call: Call, struct: dict[str, Any], members: Mapping[str, Any]) -> None:
    call.habits.append(lambda _: struct.update(members))


def _filling(case: Case, data: Data, name: str) -> int:
    # Every parameter's type can hold these, and none is a neutral value.
    return data.integer(f"unused {name}", 2, 127) if case["unused_fields"] == "junk" else 0


def vary_for_getters(case: Case, data: Data, call: Call, argument: str, kept: Collection[str]) -> None:
    """The size getters are given a struct of their own, of which only the `kept` members need be set."""

    def unset(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {member: unset(f"{name} {member}", inner) for member, inner in value.items()}
        return _filling(case, data, name)

    struct = call.arguments[argument]
    if case["unused_fields"] in UNUSED_FIELDS.causes:
        struct = unset(argument, struct) | {member: struct[member] for member in kept}
    call.arguments[FOR_GETTERS] = {argument: struct}


def vary_unused(case: Case, data: Data, call: Call, fields: Fields) -> None:
    if case["unused_fields"] not in UNUSED_FIELDS.causes:
        return
    filling = functools.partial(_filling, case, data)
    numbers = {name: filling(name) for name, members in fields.items() if not members}
    # A user's kernel may have been given something else under the same name.
    call.habits.append(lambda last: last.arguments.update({k: v for k, v in numbers.items() if last.arguments[k] == 0}))
    for name, members in fields.items():
        struct = call.arguments[name].fields if isinstance(call.arguments[name], Nullable) else call.arguments[name]
        if members and struct:
            set_members(call, struct, {member: filling(f"{name} {member}") for member in members})


def unused_offsets(case: Case, argument: str) -> Fields:
    """The header says that int16 kernels use neither."""
    return {argument: ("input_offset", "output_offset")} if "s16" in case.kernel.symbol.split("_") else {}


def as_others_call(case: Case, data: Data, call: Call, unused: Fields) -> Call:
    """For an operator that has both `context` and `unused_fields`."""
    vary_context(case, call)
    vary_unused(case, data, call, unused)
    return call


CALLER_PARAMETERS = {"context": CONTEXT, "unused_fields": UNUSED_FIELDS}
