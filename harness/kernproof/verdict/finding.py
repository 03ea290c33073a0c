"""Findings and results, in the form that results.json stores."""

from typing import Any, NotRequired, TypedDict

KINDS = (
    "mismatch",
    "status",
    "overwrite",
    "over-read",
    "uninitialised",
    "register",
    "stack",
    "scratch-size",
    "fault",
    "timeout",
)
OUTCOMES = ("pass", "fail", "known", "skipped", "error")

# Always `kind` and `message`; the other keys depend on the kind (docs/results.md).
Finding = dict[str, Any]


def finding(kind: str, message: str, **details: Any) -> Finding:
    return {"kind": kind, "message": message, **details}


class Result(TypedDict):
    kernel: str
    target: str
    build: str
    runner: str
    case: dict[str, Any]
    outcome: str
    findings: list[Finding]
    instructions: int | None
    cycles: int | None
    stack_bytes: int | None
    scratch_bytes: int | None
    scratch_touched_bytes: int | None
    # The size of the problem: elements of output, and multiply-accumulates where those are the work.
    elements: int | None
    macs: int | None
    # Why a case was skipped, or could not be checked.
    reason: NotRequired[str]
    # The index of the model's layer that the case comes from.
    layer: NotRequired[int]
    # Fuzzing lists one result for each cause, and says how many runs it stands for on each target.
    cause: NotRequired[str]
    occurrences: NotRequired[dict[str, int]]
    # A sentence on the code paths, compilers and optimisation levels that show the failure.
    depends_on: NotRequired[str]
    # Relative to the results folder.
    case_file: NotRequired[str]
    reproducer: NotRequired[str]


def occurrences(result: Result) -> dict[str, int]:
    """How many runs the result stands for, by target."""
    return result.get("occurrences") or {result["target"]: 1}
