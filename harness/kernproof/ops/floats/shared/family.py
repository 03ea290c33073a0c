"""Makes a float operator from an integer operator's geometry, and its float32 and float16 kernels."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernproof.errors import DomainError, UnsupportedError
from kernproof.ops.floats.shared.rounding import Format
from kernproof.ops.floats.shared.tensors import Tensors
from kernproof.ops.shared.axes import Stretches
from kernproof.ops.shared.callers import vary_context
from kernproof.ops.shared.refusal import refusal, refusal_edges
from kernproof.spec.api import Api
from kernproof.spec.call import Call, Nullable, Output, Present
from kernproof.spec.data import Data
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Kernel, Operator, Params, Route
from kernproof.spec.parameters import Choice, Parameter

NHWC = "ARM_NN_LAYOUT_NHWC"
# A way to spoil a call: the path of an argument, and then the value that a kernel must refuse there.
Flaw = tuple[Any, ...]
NO_INPUT: dict[str, Flaw] = {"no input": ("input_data", None), "no output": ("output_data", None)}
LAYOUT: dict[str, Flaw] = {"another layout": ("layout", 1)}

_TYPES = {"f32": np.float32, "f16": np.float16}
# The axes that the suite takes past 2^16. The two types have the same loops, but float16 gathers by 16-bit offsets.
_LONG_AXES = {"f32": ("length", "W"), "f16": ("length", "C", "depth")}
_ALIASES = {
    **dict.fromkeys(("input", "src", "input_1_vect", "input_1_data", "input_lhs"), "input_data"),
    **dict.fromkeys(("output", "dst"), "output_data"),
    "kernel": "filter_data",
    "bias": "bias_data",
    "out_dims": "output_dims",
}


def null(*arguments: str) -> dict[str, Flaw]:
    return {f"no {name}": (name, None) for name in arguments}


def check_count(case: Case, key: str, count: int) -> None:
    """For a divisor that may be as large as this."""
    most = 1 / Format.of(case.kernel.traits["dtype"]).least_normal
    if count > most:
        raise DomainError(
            key, f"dividing by over {most:,.0f} needs a subnormal reciprocal in this type. Use fewer values."
        )


def _is_varied(output: Output) -> bool:
    return output.expected.size < 4 or bool((output.expected != output.expected.flat[0]).any())


def _is_sharp(output: Output) -> bool:
    """Whether the bounds are much narrower than the values are large."""
    if output.bounds is None or output.bounds[0] is output.bounds[1]:
        return True
    return bool(np.subtract(*output.bounds[::-1], dtype=float).sum() <= abs(output.expected).sum(dtype=float) / 2)


def float_operator(
    like: Operator | str,
    geometry: Sequence[str] = (),
    *,
    parameters: Mapping[str, Parameter],
    prepare: Callable[[Case, Tensors, Api], Call],
    draw: Callable[[Draw, Kernel], Params],
    check: Callable[[Case], object] | None,
    flaws: Mapping[str, Flaw],
    sweep: int,
    edges: Mapping[str, Params] | None = None,
    typical: Params | None = None,
    axes: Stretches | None = None,
    routes: Mapping[str, Route] | None = None,
) -> Operator:
    """Of the operator that it is `like`, it has the keys in `geometry`, and the named cases that use no others."""

    def own(params: Params) -> Params:
        return {key: value for key, value in params.items() if key in parameters and key != "refused"}

    def stretched(stretch: Callable[[int], Params]) -> Callable[[int], Params]:
        return lambda length: own(stretch(length))

    name, inherited = like if isinstance(like, str) else like.name, {}
    layers = {}
    if isinstance(like, Operator):
        parameters = {key: like.parameters[key] for key in geometry} | dict(parameters)
        keys = {*geometry, *parameters.keys() & {"bias"}}
        inherited = {name: params for name, params in like.edges.items() if params.keys() <= keys}
        typical = typical or own(like.typical or {})
        axes = axes or {axis: stretched(stretch) for axis, stretch in like.axes.items()}
        routes = routes or {key: replace(route, smallest=own(route.smallest)) for key, route in like.routes.items()}
        layers = {key: own(params) for key, params in like.layers.items()}
    if flaws:
        parameters = {**parameters, "refused": refusal(*flaws)}

    values = parameters.get("values")
    rounding = values.options[1:] if isinstance(values, Choice) else ()
    may_be_null = [flaw[0] for flaw in flaws.values() if flaw[1:] == (None,)]

    def prepare_call(case: Case, data: Data, api: Api) -> Call:
        call = prepare(case, Tensors(case, data), api)
        output = call.arguments["output_data"]
        if case.tensors and output.expected.any() and not _is_sharp(output):
            raise UnsupportedError(
                "rounding alone could change this output by a quarter, so a pass would prove nothing"
            )
        call.informative = call.informative and _is_varied(output) and _is_sharp(output)
        structs = [key for key in may_be_null if isinstance(call.arguments[key], dict)]
        if case.params.get("refused"):
            *path, member, value = flaws[case["refused"]]
            functools.reduce(operator.getitem, path, call.arguments)[member] = value
            call.status = "ARM_CMSIS_NN_ARG_ERROR"
        call.arguments |= {key: Present(given) if (given := call.arguments[key]) else Nullable(None) for key in structs}
        if "context" in parameters:
            vary_context(case, call)
        return call

    def draw_case(choices: Draw, kernel: Kernel) -> Params:
        params = own(draw(choices, kernel))
        if "values" in parameters:
            params["values"] = choices.choice(("real", *rounding)) if choices.chance(0.35) else "whole"
        return params

    def check_case(case: Case) -> None:
        if case.params.get("refused") in case.kernel.traits["unchecked"]:
            raise DomainError("refused", f"{case.kernel.name} does not check this. Leave the key out.")
        if check:
            check(case)

    real = {f"{kind} values": {**(typical or {}), "values": kind} for kind in rounding}
    return Operator(
        f"float_{name}",
        parameters=parameters,
        prepare=prepare_call,
        draw=draw_case,
        check=check_case,
        sweep=sweep,
        typical=typical or {},
        axes=axes or {},
        routes=routes or {},
        layers=layers,
        edges={**inherited, **real, **(edges or {}), **refusal_edges(flaws)},
    )


def float_kernels(
    name: str,
    operator: Operator,
    *,
    unchecked: Sequence[str] = (),
    getter: str | None = None,
    traits: Mapping[str, Any] | None = None,
    aliases: Mapping[str, str] | None = None,
    **options: Any,
) -> list[Kernel]:
    """`{}` in `name` and `getter` stands for f32 or f16. `unchecked` are the operator's flaws that it lets pass."""
    is_variant = "nhwc" in name or "wrapper" in name
    return [
        Kernel(
            name.format(suffix),
            operator,
            traits={
                "dtype": dtype,
                "option": f"ARM_NN_ENABLE_{suffix.upper()}",
                "getter": getter and f"{getter.format(suffix)}_get_buffer_size",
                "unchecked": unchecked,
                **(traits or {}),
            },
            aliases={**_ALIASES, **(aliases or {})},
            # Variants of one name share their loops, so one of them takes the longest axes for all.
            long_axes={} if is_variant else {16: _LONG_AXES[suffix]},
            dispatches=not is_variant,
            **options,
        )
        for suffix, dtype in _TYPES.items()
    ]
