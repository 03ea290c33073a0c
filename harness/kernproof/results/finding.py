"""What is wrong with one run of a kernel."""

from msgspec import UNSET, Struct, UnsetType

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
    "undefined",
    "runtime",
    "budget",
    "below-stack",
    "static-data",
    "second-call",
    "in-place",
)
# The most cells that a picture has on one axis.
MAP_CELLS = 32


class Stored(Struct, frozen=True, omit_defaults=True):
    """A part of results.json. A field that has its default is left out of the file."""


class WrongElement(Stored, frozen=True):
    """A value that JSON has no number for is text. `actual` is None if the element was never written."""

    index: tuple[int, ...]
    expected: int | float | str
    actual: int | float | str | None
    # The least and the greatest right value, where they differ.
    allowed: tuple[int | float | str, int | float | str] | None = None


class Picture(Stored, frozen=True):
    """Where the wrong values lie on two axes, as rows of '.' and 'x'. A cell may cover several elements."""

    axes: tuple[str, str]
    size: tuple[int, int]
    borders: tuple[tuple[int, int], tuple[int, int]]
    rows: tuple[str, ...]


class Finding(Stored, frozen=True):
    """Which details it has depends on its kind: see docs/results.md."""

    kind: str
    message: str
    buffer: str | None = None
    # Wrong values. The two that are UNSET for other kinds are stored for every mismatch, even as null.
    count: int | None = None
    unwritten: int | None = None
    largest_error: int | UnsetType | None = UNSET
    shape: tuple[int, ...] | None = None
    axes: str | None = None
    region: str | UnsetType | None = UNSET
    first: tuple[WrongElement, ...] = ()
    picture: Picture | None = None
    # An access outside a buffer.
    offset: int | None = None
    side: str | None = None
    distance: int | None = None
    status: int | None = None
    memory: tuple[str, ...] | None = None
    registers: tuple[str, ...] | None = None
    target_bytes: int | None = None
    host_bytes: int | None = None
    # Where a fault or the watchdog caught the kernel.
    function: str | None = None
    file: str | None = None
    line: int | None = None
    address: int | None = None
    # The argument that an earlier call had another value for.
    argument: str | None = None
    # Which undefined behaviour.
    check: str | None = None
    # The id of the known defect that describes it.
    defect: str | None = None
    # Those of any others that describe it too.
    also_defects: tuple[str, ...] = ()
