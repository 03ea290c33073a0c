"""The cases that we make up for a kernel."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kernproof.errors import DomainError, KernproofError
from kernproof.spec.any_api import any_api
from kernproof.spec.call import ALIGNMENT_TRIALS, ALL_TRIALS, SHARED_TRIAL
from kernproof.spec.data import PATTERNS
from kernproof.spec.draws import Draw
from kernproof.spec.library import CMSIS_NN, Library
from kernproof.spec.operator import COMMON_PARAMETERS, DATA_KEYS, MAX_MISALIGN, MAX_SEED, Case, Kernel, Params, Route
from kernproof.spec.parameters import Parameter, Varied
from kernproof.spec.routes import Named, along, extreme_cases, far_cases, roomy, routes_of, shuffled, sized_cases

DRAW_ATTEMPTS = 200
# Past what an 8-bit index and a signed or unsigned 16-bit one can count. Each is a sixteenth past, so that the terms
# that a wrapped index gets wrong are enough to move a sum, and odd, so that it leaves a tail.
LENGTHS = {power: (17 << power - 4) + 3 for power in (8, 15, 16)}
# This seed gives data of full range, no clamp, and no bias so large that it hides the sums.
_PLAIN = {"seed": 126}
# How often fuzzing stretches one axis, and to about what. A case past 2^15 costs as much as a hundred others.
_STRETCHED_SHARE = 0.004
_STRETCHES = (1 << 8,) * 14 + (1 << 15, 1 << 16)
# How many real layers the suite has for each route of a kernel. Fuzzing draws them all.
_LAYERS_PER_ROUTE = 5
# What fuzzing makes each axis of a route. Products of these fill tiles of most sizes.
_ROUND_SIZES = (4, 8, 12, 16, 20, 24, 32, 40, 48, 64, 96)


def _fit(kernel: Kernel, params: Params, name: str | None = None, trials: int = SHARED_TRIAL) -> Case:
    params = {**params, **kernel.fixed}
    return kernel.case(kernel.adapt(params) if kernel.adapt else params, name=name, trials=trials)


def _has_reference(case: Case) -> bool:
    """An operator that names no routes has not said how long its sums may be, and may refuse them only in `prepare`."""
    try:
        if case["data_pattern"] and not case.kernel.operator.routes:
            case.prepare(any_api())
    except Exception as error:
        # Any other error may come from the lack of a real header. If not, the run reports it.
        return not isinstance(error, DomainError)
    return True


def _draw_stretched(kernel: Kernel, draw: Draw) -> Params:
    """One long axis, as the operator stretches it or on one of its routes."""
    operator = kernel.operator
    axis, limit = draw.choice(tuple(operator.axes)), draw.choice(_STRETCHES)
    length = limit - 2 + draw.size(4, limit // 8, rarely=0.25)
    # The operator's own case, which knows what a long axis needs, already takes a lone route.
    routes = operator.routes.values() if len(operator.routes) > 1 else ()
    route = draw.choice((None, *(route for route in routes if axis in (*route.axes, *route.strides))))
    return along(operator, route, {axis: length}) if route else operator.axes[axis](length)


def _draw_params(kernel: Kernel, draw: Draw) -> Params:
    axes = kernel.operator.axes
    if draw.wide and axes and draw.chance(_STRETCHED_SHARE):
        return _draw_stretched(kernel, draw)
    params = kernel.operator.draw(draw, kernel)
    if kernel.operator.typical is not None and draw.chance(0.05):
        return {"data_pattern": draw.choice(tuple(PATTERNS)), **params}
    return params


def free_parameters(kernel: Kernel) -> dict[str, Parameter]:
    """The keys that may be changed at will: a right kernel passes whatever `case` and `prepare` then accept."""
    unexpected = DATA_KEYS if kernel.operator.typical is None else ()
    parameters = {**kernel.operator.parameters, **COMMON_PARAMETERS}.items()
    return {key: item for key, item in parameters if item.free and key not in (*kernel.fixed, *unexpected)}


@functools.cache
def _varied(kernel: Kernel) -> dict[str, Varied]:
    return {key: item for key, item in free_parameters(kernel).items() if isinstance(item, Varied)}


def _chosen(key: str, parameter: Varied, option: str) -> Params:
    return {key: option, **parameter.shown_by.get(option, {})}


def _draw_on_route(kernel: Kernel, draw: Draw, route: Route) -> Params:
    """A long sum of extreme values, or two axes at round sizes."""
    if route.sums and draw.chance(0.3):
        axis = draw.choice(tuple(route.sums))
        lengths = {**(route.axes if route.smallest else {}), axis: draw.integer(1, route.sums[axis])}
        return along(kernel.operator, route, lengths) | {"data_pattern": draw.choice(tuple(PATTERNS))}
    lengths = {draw.choice(tuple(route.axes)): draw.choice(_ROUND_SIZES) + draw.choice((0, 0, 0, 1, -1)) for _ in "ab"}
    return along(kernel.operator, route, lengths)


def _draw_further(kernel: Kernel, draw: Draw, params: Params) -> Params:
    """What fuzzing adds to an operator's own draw, or puts in its place."""
    layers, routes = tuple(kernel.operator.layers.values()), tuple(routes_of(kernel).values())
    if layers and draw.chance(0.03):
        params = draw.choice(layers)
    elif routes and draw.chance(0.04):
        params = _draw_on_route(kernel, draw, draw.choice(routes))
    for key, parameter in _varied(kernel).items():
        if draw.chance(0.12):
            params = _chosen(key, parameter, draw.choice(parameter.tried)) | params
    return params


def is_stretched(kernel: Kernel, draws: Sequence[int]) -> bool:
    """Whether these draws of fuzzing gave a case with one long axis."""
    return bool(kernel.operator.axes and draws and draws[0])


def draw_case(kernel: Kernel, draw: Draw) -> Case:
    """A legal case. Illegal draws are dropped from the record, so that it replays this case alone."""
    for _ in range(DRAW_ATTEMPTS):
        draw.record.clear()
        params = _draw_params(kernel, draw)
        misaligned, misalign = draw.chance(0.3 if draw.wide else 0.1), draw.integer(1, MAX_MISALIGN)
        common = {"misalign": misalign if misaligned else 0, "seed": draw.integer(0, MAX_SEED)}
        if draw.wide and not is_stretched(kernel, draw.record):
            params = _draw_further(kernel, draw, params)
        try:
            case = _fit(kernel, common | params, trials=ALL_TRIALS if draw.replaying else SHARED_TRIAL)
            if draw.wide and not _has_reference(case):
                raise DomainError("data_pattern", "the operator has no reference for it.")
            return case
        except DomainError as error:
            if draw.replaying:
                raise
            last_error = error
    raise KernproofError(
        f"No legal case for {kernel.name} came up in {DRAW_ATTEMPTS} draws (the last: {last_error}) "
        "Give the kernel an `adapt` function."
    )


def _if_legal(kernel: Kernel, params: Params, name: str | None) -> Case | None:
    try:
        return _fit(kernel, params, name)
    except DomainError as error:
        if error.key not in {"kernel", *kernel.operator.parameters}:
            raise
        return None


def _fitted(kernel: Kernel, typical: Params) -> Params:
    """A specialised kernel that cannot take it whole starts from a drawn case, and takes what keys it can."""
    if _if_legal(kernel, typical, None):
        return typical
    params = sweep_case(kernel, 0, 0).params
    for key, value in typical.items():
        params = params | {key: value} if _if_legal(kernel, params | {key: value}, None) else params
    return params


def _variants(kernel: Kernel) -> Iterator[Case | None]:
    if kernel.operator.typical is None:
        return
    typical = _fitted(kernel, kernel.operator.typical)
    patterns = {f"{pattern} values": {"data_pattern": pattern} for pattern in PATTERNS}
    for seed, (name, keys) in enumerate({**patterns, **kernel.operator.variants}.items()):
        yield _if_legal(kernel, {**typical, "seed": seed, **keys}, name)
    if kernel.library == CMSIS_NN:
        yield _if_legal(kernel, typical | {"check_getters": True}, "size getters")


def stretched_cases(kernel: Kernel, *, in_suite: bool = True) -> Iterator[Case]:
    """Those that the suite has, or else those that it leaves to other kernels of the operator."""
    for axis, stretch in kernel.operator.axes.items():
        if any(stretch(2).get(key) != stretch(3).get(key) for key in kernel.fixed):
            continue
        for power, length in LENGTHS.items():
            is_own = power == 8 or kernel.long_axes is None or axis in kernel.long_axes.get(power, ())
            if is_own == in_suite and (case := _if_legal(kernel, _PLAIN | stretch(length), f"{axis} of {length:,}")):
                yield case


def _takes(kernel: Kernel, route: Route) -> bool:
    """Whether the route's smallest case is legal, and keeps its shape."""
    case = _if_legal(kernel, route.smallest, None)
    shapes = ((key, value) for key, value in route.smallest.items() if key in kernel.fixed)
    return case is not None and all(case[key] == value for key, value in shapes)


def _routes_taken(kernel: Kernel) -> dict[str, Route]:
    """A kernel that takes none as it is gets the first, bent to its needs."""
    routes = routes_of(kernel).items()
    legal = [(name, route) for name, route in routes if _takes(kernel, route)] or list(routes)[:1]
    return dict(itertools.islice(legal, None if kernel.dispatches else 1))


def _turns(kernel: Kernel) -> list[Params]:
    """Between them, these have each option of each varied key. The keys share cases, which keeps them few."""
    columns = [[_chosen(key, item, option) for option in item.tried] for key, item in _varied(kernel).items()]
    count = max(map(len, columns), default=0)
    rows = zip(*(itertools.islice(itertools.cycle([*column, {}]), count) for column in columns), strict=True)
    return [{key: value for keys in row for key, value in keys.items()} for row in rows]


def _turn_name(kernel: Kernel, turn: Params) -> str:
    return ", ".join(f"{key} {turn[key]}" for key in _varied(kernel) if key in turn)


def _special_cases(kernel: Kernel, routes: dict[str, Route]) -> Iterator[Named]:
    bases = {f"{name} with ".lstrip(): roomy(kernel.operator, route) for name, route in routes.items() if name}
    if not bases and kernel.operator.typical is not None:
        bases = {"with ": _fitted(kernel, kernel.operator.typical)}
    for seed, ((name, base), turn) in enumerate(itertools.product(bases.items(), _turns(kernel))):
        yield name + _turn_name(kernel, turn), {**base, **turn, "seed": seed}


def _layer_cases(kernel: Kernel, count: int) -> list[Case]:
    """Every other one has the varied keys too."""
    layers = kernel.operator.layers
    turns = itertools.cycle([turn for special in _turns(kernel) or [{}] for turn in (_PLAIN, special)])
    cases = (
        _if_legal(kernel, {"seed": seed, **turn, **layers[name]}, name)
        for seed, (name, turn) in enumerate(zip(shuffled(kernel, layers), turns, strict=False))
    )
    return list(itertools.islice(filter(None, cases), count))


def _with_each_alignment(case: Case) -> Case:
    """Code that the guided search cannot see into gets no single steps from there, so it gets them here."""
    library = case.kernel.library
    steps = {"single_step": True} if isinstance(library, Library) and library.has_machine_code() else {}
    return replace(case, params=case.params | steps, trials=ALIGNMENT_TRIALS)


def combined_cases(kernel: Kernel) -> list[Case]:
    """Special values, round sizes, pairs of axes and long sums on each route, and then real layers."""
    routes = _routes_taken(kernel)
    special = list(_special_cases(kernel, routes))
    named = list(special)
    for (name, route), family in itertools.product(routes.items(), (sized_cases, far_cases, extreme_cases)):
        named += [(title, _PLAIN | params) for title, params in family(kernel, name, route)]
    cases = filter(_has_reference, filter(None, (_if_legal(kernel, params, name) for name, params in named)))
    # A route's special cases have all its buffers, its vector loops and their tails.
    firsts = {name for name, _ in special[:: len(_turns(kernel)) or 1]}
    return [
        *(_with_each_alignment(case) if case.name in firsts else case for case in cases),
        *_layer_cases(kernel, _LAYERS_PER_ROUTE * max(len(routes), 1)),
    ]


def edge_cases(kernel: Kernel) -> list[Case]:
    """Those of the operator's named cases, variants, long axes and combinations that lie in this kernel's domain."""
    edges = filter(None, (_if_legal(kernel, params, name) for name, params in kernel.operator.edges.items()))
    named = (_with_each_alignment(case) if case.name in kernel.operator.aligned_edges else case for case in edges)
    return [*named, *filter(None, _variants(kernel)), *stretched_cases(kernel), *combined_cases(kernel)]


def sweep_case(kernel: Kernel, seed: int, index: int) -> Case:
    """The first gives each buffer of the kernel each alignment."""
    case = draw_case(kernel, Draw(f"sweep/{kernel.name}/{seed}/{index}"))
    return case if index else _with_each_alignment(case)
