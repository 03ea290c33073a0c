"""Operators, the kernels that implement them, and their cases."""

import functools
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from kernproof.errors import DomainError, KernproofError, suggest
from kernproof.spec.api import Api
from kernproof.spec.call import ALIGNMENT_TRIALS, ALL_TRIALS, SHARED_TRIAL, Call, Input, Scratch, Trials
from kernproof.spec.data import PATTERNS, Array, Data
from kernproof.spec.draws import Draw
from kernproof.spec.library import CMSIS_NN, Library
from kernproof.spec.parameters import Choice, Flag, Integer, Integers, Keys, Parameter, Varied
from kernproof.spec.patches import MOST_PATCHES
from kernproof.spec.special import SPECIAL_VALUES
from kernproof.spec.structures import LIKE_INPUT, STRUCTURES

Params = dict[str, Any]

MAX_SEED = (1 << 32) - 1
MAX_MISALIGN = 0xFFFF
DATA_ATTEMPTS = 8
# The keys that make special data. An operator with no typical case may not expect it.
DATA_KEYS = (
    *("data_pattern", "special_values", "seeded_input", "seeded_others"),
    *("input_structure", "others_structure", "patches"),
)
_ENDS = ("min", "max")

COMMON_PARAMETERS: dict[str, Parameter] = {
    "seed": Integer(0, "selects the tensors and the quantisation that are not given", low=0, high=MAX_SEED),
    "misalign": Integer(
        0, "if not 0, seeds one more pass with each buffer at some legal odd address", low=0, high=MAX_MISALIGN
    ),
    "data_pattern": Choice(None, "puts constant or extreme values in the seeded tensors", options=tuple(PATTERNS)),
    "special_values": Varied(
        None, "puts zeros, repeats or spikes in the seeded tensors", options=tuple(SPECIAL_VALUES)
    ),
    "seeded_input": Integers(
        None, "keeps the seeded input's integers within these", low=-32768, high=32767, axes=_ENDS
    ),
    "seeded_others": Integers(None, "the same for other tensors, such as weights", low=-32768, high=32767, axes=_ENDS),
    "input_structure": Choice(None, "gives the seeded input the form of such a matrix", options=STRUCTURES),
    "others_structure": Choice(None, "the same for other tensors", options=(*STRUCTURES, LIKE_INPUT)),
    "patches": Integer(None, "overwrites up to so many runs in each seeded tensor", low=0, high=MOST_PATCHES),
    "check_getters": Flag(None, "also checks that the header names the right size getters, and that all are defined"),
    "single_step": Flag(None, "adds a trial with an interrupt after each instruction", free=False),
    "earlier_call": Keys(None, "the keys of a call that is made first, for what it leaves in static data", free=False),
    "planned_scratch": Integers(
        None,
        "the size of each scratch, as planned ahead, in place of its getter's",
        low=0,
        high=1 << 26,
        one_for_all=True,
        free=False,
    ),
}


@dataclass(frozen=True)
class Route:
    """One way through an operator's kernels, such as a wrapper's pointwise one. It names the operator's `axes`."""

    # If it is empty, each axis starts from its own case.
    smallest: Params
    # The axes that may grow without leaving the route, each with a length that reaches vector loops and their tails.
    axes: Mapping[str, int]
    # The axes along which terms are added up, each with the greatest length to try on extreme values.
    sums: Mapping[str, int] = field(default_factory=dict)
    # The axes that reach far into the input for little work.
    strides: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Operator:
    name: str
    _: KW_ONLY
    parameters: Mapping[str, Parameter]
    # Makes the tensors, computes the reference, and names the C arguments.
    prepare: "Callable[[Case, Data, Api], Call]"
    # Random parameters. Those that turn out illegal are drawn again.
    draw: "Callable[[Draw, Kernel], Params]"
    # Raises DomainError for parameters that are legal one by one but not together.
    check: "Callable[[Case], object] | None" = None
    edges: Mapping[str, Params] = field(default_factory=dict)
    # The edges that have a buffer which the routes lack. Like a case on each route, they get each alignment.
    aligned_edges: tuple[str, ...] = ()
    # A small case that reaches both a kernel's vector loops and their tails. It is run with each data pattern, and with
    # the keys of each of the `variants`. An operator without one gets no pattern, since it may not expect such data.
    typical: Params | None = None
    variants: Mapping[str, Params] = field(default_factory=dict)
    # For each axis, by name: a case in which that axis has the given length, and the others are tiny.
    axes: Mapping[str, Callable[[int], Params]] = field(default_factory=dict)
    routes: Mapping[str, Route] = field(default_factory=dict)
    # Layers of real networks, by name.
    layers: Mapping[str, Params] = field(default_factory=dict)
    # How many drawn cases the built-in suite has for each kernel.
    sweep: int = 100


@dataclass(frozen=True, eq=False)
class Kernel:
    """A C function that implements an operator, perhaps on a part of its domain."""

    name: str
    operator: Operator
    _: KW_ONLY
    library: Library | str = CMSIS_NN
    # The C function, if it is not `name`.
    function: str | None = None
    # Whatever the operator needs to know about this kernel, such as its element type.
    traits: Mapping[str, Any] = field(default_factory=dict)
    # Parameters that may have one value only.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # Further preconditions, each under the words that complete "this kernel needs ...".
    needs: "Mapping[str, Callable[[Case], bool]]" = field(default_factory=dict)
    # Bends a drawn or named case towards `needs`, where few would meet them by chance.
    adapt: Callable[[Params], Params] | None = None
    # The prototype's name for a parameter, mapped to the operator's.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # The code paths on which the kernel exists, which may depend on the release.
    paths: tuple[str, ...] | Callable[[Api], tuple[str, ...]] = ("c", "dsp", "mve")
    # For the powers 15 and 16, the operator's axes that the suite takes past them here; None for all. Such a case costs
    # as much as dozens of others, so an operator's kernels share the axes out. All go past 2^8, and fuzzing draws all.
    long_axes: Mapping[int, Collection[str]] | None = None
    # Whether its code differs from route to route. If not, the suite takes only the first route that is legal.
    dispatches: bool = True
    # For a kernel that is approximate on purpose: how far its output may be from the reference, as reports say it.
    tolerance: str | None = None

    @property
    def symbol(self) -> str:
        return self.function or self.name

    @property
    def is_float(self) -> bool:
        """Whether it is one of the kernels that CMSIS-NN has only with a macro such as ARM_NN_ENABLE_F32."""
        return bool(self.traits.get("option"))

    @functools.cached_property
    def _parsers(self) -> dict[str, Callable[[Any], Any]]:
        return {key: parameter.parse for key, parameter in {**self.operator.parameters, **COMMON_PARAMETERS}.items()}

    @functools.cached_property
    def _defaults(self) -> list[tuple[str, Any]]:
        parameters = {**self.operator.parameters, **COMMON_PARAMETERS}
        defaults = ((key, self.fixed.get(key, parameter.default)) for key, parameter in parameters.items())
        return [(key, default) for key, default in defaults if default is not None]

    def _parsed(self, given: Mapping[str, Any]) -> Params:
        parsers = self._parsers
        if not given.keys() <= parsers.keys():
            key = next(key for key in given if key not in parsers)
            raise DomainError(str(key), f"{self.name} has no such key. {suggest(key, [*parsers, 'name', 'data'])}")
        params: Params = dict.fromkeys(parsers)
        try:
            for key, value in given.items():
                if value is not None:
                    params[key] = parsers[key](value)
            for key, default in self._defaults:
                if params[key] is None and (value := default(params) if callable(default) else default) is not None:
                    params[key] = parsers[key](value)
        except ValueError as error:
            raise DomainError(key, str(error)) from None
        for key, only in self.fixed.items():
            if params.get(key) is not None and params[key] != parsers[key](only):
                raise DomainError(key, f"{self.name} takes only {_plain(only)}. Leave the key out.")
        return params

    def case(
        self,
        given: Mapping[str, Any],
        *,
        name: str | None = None,
        tensors: Mapping[str, Array] | None = None,
        files: Mapping[str, str] | None = None,
        trials: int = ALL_TRIALS,
    ) -> "Case":
        """Checks the parameters, and fills in those that are left out."""
        case = Case(self, self._parsed(given), name, tensors or {}, files or {}, trials=trials)
        if self.operator.check:
            self.operator.check(case)
        for need, is_met in self.needs.items():
            if not is_met(case):
                raise DomainError("kernel", f"{self.name} needs {need}. Use a more general kernel.")
        if case["earlier_call"] is not None:
            case.params["earlier_call"] = self._earlier_keys(case["earlier_call"])
        return case

    def _earlier_keys(self, given: Mapping[str, Any]) -> Params:
        if given.keys() & {"earlier_call", "data", "kernel", "name"}:
            raise DomainError(
                "earlier_call", "an earlier call has no earlier_call, data, kernel or name. Leave those out."
            )
        try:
            return self.case(given).written()
        except DomainError as error:
            raise DomainError("earlier_call", f"{error.key}: {error.problem}") from None


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


@dataclass(frozen=True, eq=False)
class Case:
    """Legal parameters for one kernel, read as `case["stride"]`. Made by `Kernel.case`."""

    kernel: Kernel
    params: Params
    name: str | None
    # Tensors given in place of seeded ones, and the files that hold them.
    tensors: Mapping[str, Array]
    files: Mapping[str, str]
    # Makes the error for a key and its problem. A case from a file adds the file and the line.
    blame: Callable[[str, str], KernproofError] = DomainError
    # For an audit: the scratch that the kernel gets, whatever its getter says.
    scratch_bytes: int | None = None
    # Made-up cases share the trials out. Read from a file, the same case gets them all, and so shows no less.
    trials: int = ALL_TRIALS

    def __getitem__(self, key: str) -> Any:
        return self.params[key]

    def written(self) -> Params:
        """The keys that are set, as a case file has them."""
        keys = {key: _plain(value) for key, value in self.params.items() if value is not None}
        if not keys["misalign"]:
            del keys["misalign"]
        return keys

    def entry(self) -> dict[str, Any]:
        """The case as a case file has it."""
        entry: dict[str, Any] = {"kernel": self.kernel.name}
        if self.name is not None:
            entry["name"] = self.name
        entry |= self.written()
        if self.files:
            entry["data"] = dict(self.files)
        return entry

    def prepare(self, api: Api, room: float = math.inf) -> Call:
        """The call, with new data and scales until its output proves something. The shapes never change."""
        ranges = self["seeded_input"], self["seeded_others"]
        structures = self["input_structure"], self["others_structure"]
        kinds = self["data_pattern"], self["special_values"], ranges, structures, self["patches"] or 0
        for attempt in range(DATA_ATTEMPTS):
            data = Data(self["seed"], attempt, self.tensors, room, *kinds)
            call = self.kernel.operator.prepare(self, data, api)
            if call.informative or self.tensors:
                break
        if self.tensors:
            self._use_given_inputs(call, data)
            self._use_given_outputs(call, data)
        for buffer in call.buffers() if self.scratch_bytes is not None else ():
            if isinstance(buffer, Scratch):
                buffer.size = self.scratch_bytes
        if self["planned_scratch"]:
            self._use_given_sizes(call)
        for habit in call.habits:
            habit(call)
        steps = bool(self.trials and self["single_step"])
        most = max(self.trials, ALIGNMENT_TRIALS) if steps else self.trials
        call.trials = Trials(self["seed"], most, isinstance(self.kernel.library, str), steps)
        return call

    def _use_given_sizes(self, call: Call) -> None:
        sized = [buffer for buffer in call.buffers() if isinstance(buffer, Scratch) or buffer.getter]
        if len(sized) != len(self["planned_scratch"]):
            raise DomainError("planned_scratch", f"this case has {len(sized)} scratch buffers. Give a size for each.")
        for buffer, size in zip(sized, self["planned_scratch"], strict=True):
            if isinstance(buffer, Scratch):
                buffer.size = size
            elif isinstance(buffer, Input):
                buffer.data, buffer.getter = buffer.data[: size // buffer.data.itemsize], None

    def _use_given_inputs(self, call: Call, data: Data) -> None:
        """Those that a caller works out for the kernel, such as the sums of the weights. The reference ignores them."""
        for buffer in call.buffers():
            if isinstance(buffer, Input) and buffer.getter and buffer.name not in data.asked_for:
                given = data.given(buffer.name, buffer.data.shape, buffer.data.dtype)
                buffer.data = buffer.data if given is None else given

    def _use_given_outputs(self, call: Call, data: Data) -> None:
        for output in call.outputs():
            key = "expected" if output.name == "output" else f"expected_{output.name}"
            expected = data.given(key, output.expected.shape, output.expected.dtype)
            if expected is None:
                continue
            if output.bounds:
                low, high = output.bounds
                width = high.astype(float) - low
                output.bounds = (expected - width, expected + width)
            output.reference, output.expected = output.expected, expected
        for key in self.tensors.keys() - data.asked_for:
            raise DomainError("data", f"this case has no tensor '{key}'. {suggest(key, data.asked_for)}")


def sharing_trials(cases: Iterable[Case]) -> list[Case]:
    """For cases that differ only in their data: the first of each kernel keeps its trials."""
    firsts: dict[Kernel, Case] = {}
    return [
        case if firsts.setdefault(case.kernel, case) is case else replace(case, trials=SHARED_TRIAL) for case in cases
    ]
