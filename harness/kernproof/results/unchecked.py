"""What went unchecked, and the one rule that turns that and the failures into an exit status."""

from collections.abc import Iterable
from typing import Literal, get_args

from kernproof.results.finding import Stored

# These are listed, and leave the status alone, since nobody asked for them or they could show nothing more.
Harmless = Literal["absent", "few-verified", "same-code", "other-shards", "other-code", "no-search"]
# These were asked for. They give status 2, unless --no-require-all is given.
Required = Literal[
    "named-absent",
    "unbuilt",
    "uncovered",
    "unreached",
    "too-large",
    "case-skipped",
    "case-excluded",
    "layer",
    "board",
    "no-longer-run",
    "changed-line",
    "search-failed",
    "library",
    "budget",
    "other",
]
# With these there is no verdict at all, so they always give status 2.
Fatal = Literal["error", "stopped", "nothing"]
Kind = Harmless | Required | Fatal

HARMLESS, REQUIRED, FATAL = (frozenset[str](get_args(kinds)) for kinds in (Harmless, Required, Fatal))


class NotChecked(Stored, frozen=True):
    kind: Kind
    # For a model's layer this is its operator. It is "*" for a whole board.
    kernel: str | None
    target: str
    reason: str
    layer: int | None = None
    # How to get it checked, where that is more exact than the advice for its kind.
    remedy: str | None = None

    @property
    def was_asked_for(self) -> bool:
        return self.kind not in HARMLESS


def exit_status(is_wrong: bool, unchecked: Iterable[NotChecked], *, require_all: bool) -> int:
    """1 if something is wrong; or else 2 if some of the check could not be made; or else 0."""
    if is_wrong:
        return 1
    counted = FATAL | REQUIRED if require_all else FATAL
    return 2 if any(entry.kind in counted for entry in unchecked) else 0
