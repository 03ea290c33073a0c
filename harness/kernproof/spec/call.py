"""One call of a kernel, as an operator describes it: arguments by name, and what must come out."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from kernproof.spec.data import Array

# The table of cases counts a call's steps in 16 bits.
MAX_STEPS = 0xFFFF
# Under this name a call's arguments may have some that the size getters are given in place of the kernel's own.
FOR_GETTERS = "for_getters"
# How many trials a case gets: one by chance, as one among many; the fewest with which it is sure to be tried in place;
# one for each alignment; or those and denser interrupts.
# With none it gets no second calls either, and its static data is not watched.
NO_TRIALS, SHARED_TRIAL, FEW_TRIALS, ALIGNMENT_TRIALS, ALL_TRIALS = 0, 1, 2, 16, 20


@dataclass(eq=False)
class Buffer:
    """Memory that the runtime places between guards. Its class says what the kernel may do to it."""

    name: str
    _: KW_ONLY
    # The library function that gives the size on the target. Its arguments are bound by name too.
    getter: str | None = None
    # The name of an argument, and a getter that is asked in place of `getter` where that argument is true.
    other_getter: tuple[str, str] | None = None
    # The first axis counts the call's steps, and each step is given its own slice.
    per_step: bool = False
    # The default is the size of an element, and 4 for scratch.
    alignment: int | None = None
    # Whether it has an address, which must not be used, even where it is empty.
    never_null: bool = False


@dataclass(eq=False)
class Input(Buffer):
    data: Array
    _: KW_ONLY
    # Whether it is NULL wherever a getter asks for another input, which includes it.
    is_folded: bool = False
    # Whether to try the output in its place. By default that is done where the two have as many elements.
    is_overlaid: bool | None = None


@dataclass(eq=False)
class Output(Buffer):
    """Compared bit for bit with `expected`, unless `bounds` gives each element's least and greatest value."""

    expected: Array
    _: KW_ONLY
    bounds: tuple[Array, Array] | None = None
    # If set, the error of floats is reported: in the last place of this, or of the expected value where that is larger.
    magnitude: Array | float | None = None
    # One letter for each axis, such as "NHWC".
    axes: str = ""
    # For a padded axis, by its letter: how many leading and trailing positions see padding.
    borders: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    # What the operator computed, where a case has given `expected` in its place.
    reference: Array | None = None


@dataclass(eq=False)
class State(Output):
    """An output that is also read, or is only partly written: it starts as `initial`."""

    _: KW_ONLY
    initial: Array


@dataclass(eq=False)
class Scratch(Buffer):
    """Has the size that its `getter` gives on the target, unless `size` is set. If empty, it is NULL."""

    size: int | None = None


@dataclass(frozen=True)
class SizeOf:
    """The size in bytes that a buffer has on the target."""

    buffer: Buffer | None


@dataclass(frozen=True)
class Nullable:
    """A pointer to a struct that is NULL, when `fields` is None, in some cases and not in others."""

    fields: Mapping[str, Any] | None


class Present(dict[str, Any]):
    """A struct that is given in this case, and in others is a `Nullable` with no fields. It reads as any other."""

    @property
    def fields(self) -> Mapping[str, Any]:
        return self


@dataclass(frozen=True)
class Packing:
    """A function that fills a scratch buffer before each call of the kernel, which may then only read it."""

    function: str
    # Keys of the call's arguments: a dict of the function's own arguments, and the buffer.
    arguments: str
    buffer: str


class Trials(NamedTuple):
    """How a call is varied after its ordinary passes: other alignments and registers, interrupts, and second calls."""

    seed: int = 0
    most: int = ALL_TRIALS
    # Whether it is a finding if the kernel writes static data.
    is_stateless: bool = False
    single_steps: bool = False


@dataclass
class Call:
    """`arguments` maps C parameter names to values; names that a prototype lacks are passed over.

    A value is a number, the name of an enum constant, a `Buffer`, None for NULL, a `SizeOf`,
    a `Nullable`, or a dict for a struct.
    """

    arguments: dict[str, Any]
    _: KW_ONLY
    # What the kernel must return: a number or the name of an enum constant.
    status: int | str = 0
    # How many times the kernel is called, with its state carried over.
    steps: int = 1
    # Multiply-accumulates, where that is the measure of work. It also sets the watchdog.
    macs: int | None = None
    # False asks for new data, because the output is too uniform to prove anything.
    informative: bool = True
    # Numbers derived from the case, for the predicates of known defects.
    facts: dict[str, Any] = field(default_factory=dict)
    packings: tuple[Packing, ...] = ()
    # Last changes to the arguments, which make the call as some other caller would.
    habits: "list[Callable[[Call], object]]" = field(default_factory=list)
    # Set from the case, and not by an operator.
    trials: Trials = field(default_factory=Trials)

    def buffers(self) -> list[Buffer]:
        found: dict[Buffer, None] = {}
        pending = list(self.arguments.values())
        for value in pending:
            if isinstance(value, dict):
                pending += value.values()
            elif isinstance(value, Buffer):
                found[value] = None
            elif isinstance(value, Nullable):
                pending.append(value.fields)
        return list(found)

    def outputs(self) -> list[Output]:
        return [buffer for buffer in self.buffers() if isinstance(buffer, Output)]
