"""The faults of the runtimes themselves, which runtime_faults/ keeps as data, and which layers meet them."""

import datetime
import functools
from collections.abc import Mapping
from typing import Any, Literal

import msgspec
import simpleeval

from kernproof.storage import PACKAGE
from kernproof.verdict.defects import Predicate

# The formats of the models, each of which has one runtime.
FORMATS = ("tflite", "pte")
_predicate = functools.cache(Predicate)

Imitation = Literal[
    "no activation", "no weight zero point", "no output zero point", "first scale", "no state", "narrow sums"
]


class _Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Commit(_Data, frozen=True):
    commit: str
    date: datetime.date

    def __str__(self) -> str:
        return f"commit {self.commit} of {self.date}"


class Fault(_Data, frozen=True, kw_only=True):
    id: str
    title: str
    effect: Literal["wrong", "aborts", "refuses"]
    # Empty for all.
    operators: tuple[str, ...] = ()
    when: str = "True"
    # What else it takes, which no model shows. The user is then warned, and the layer does not fail.
    only_if: str = ""
    # The commits that brought it and that mended it.
    since: Commit | None = None
    until: Commit | None = None
    cause: str
    # It lies in the code that calls the library, and the runtime's own kernel is free of it.
    in_glue: bool = False
    # Whether a run of the real runtime on the samples would show it. It never does if the references err alike,
    # or if it takes a way of calling the runtime that such a run does not use.
    shows: Literal["always", "by luck", "on the worst input", "never"] = "always"
    # How the references can give what the runtime then gives, to explain a user's output.
    acts_as: Imitation | None = None
    # What to change in the model or the converter.
    remedy: str

    def is_met(self, facts: Mapping[str, Any]) -> bool:
        if self.operators and facts["operator"] not in self.operators:
            return False
        try:
            return _predicate(self.when).holds(facts)
        except (LookupError, TypeError, ValueError, ArithmeticError, simpleeval.AttributeDoesNotExist):
            # The layer lacks a tensor or an option that the fault is about.
            return False

    def lives_on(self, date: datetime.date) -> bool:
        return (not self.since or self.since.date <= date) and (not self.until or date < self.until.date)


class FaultTable(_Data, frozen=True, kw_only=True):
    name: str
    # The version that every verdict is about, unless the library is too old for it.
    assumed: Commit
    # From each date on, the runtime needs a library whose header has at least this revision.
    needs_library: dict[datetime.date, tuple[int, ...]] = {}
    # The first release of the library that any version of the runtime works with.
    oldest_library: str | None = None
    # The runtime's operators, under the types that they take.
    operators: dict[str, tuple[str, ...]]
    faults: tuple[Fault, ...]

    def types_of(self, operator: str) -> tuple[str, ...] | None:
        """Empty if the operator takes any type, and None if the runtime lacks it."""
        name = operator.removeprefix("aten::")
        types = next((types for types, operators in self.operators.items() if name in operators), None)
        return None if types is None else () if types == "any" else tuple(types.split())

    def last_date_for(self, revision: tuple[int, ...]) -> datetime.date:
        """The date of the newest runtime that builds with this library. An empty revision says nothing of its age."""
        too_new = (date for date, needed in self.needs_library.items() if revision and revision < needed)
        return min((date - datetime.timedelta(days=1) for date in too_new), default=self.assumed.date)


@functools.cache
def fault_table(model_format: str) -> FaultTable:
    return msgspec.yaml.decode((PACKAGE / f"verdict/runtime_faults/{model_format}.yaml").read_bytes(), type=FaultTable)
