"""An edit gives some of a case's numbers other values. Where that is not legal, another key may follow it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kernproof.errors import DomainError, KernproofError
from kernproof.spec.call import SHARED_TRIAL
from kernproof.spec.draws import Draw
from kernproof.spec.operator import Case, Params
from kernproof.spec.parameters import Integer, Integers

# A key, and a position in its list, or None for its whole value.
Place = tuple[str, int | None]
Edit = Mapping[Place, Any]


def value_at(params: Params, place: Place) -> Any:
    """None if the key has no such position in this case."""
    value, position = params[place[0]], place[1]
    if position is None:
        return value
    return value[position] if isinstance(value, tuple) and position < len(value) else None


def _with(params: Params, edit: Edit) -> Params:
    params = dict(params)
    for (key, position), value in edit.items():
        if position is None:
            params[key] = value
        elif isinstance(values := params[key], tuple) and position < len(values):
            params[key] = (*values[:position], value, *values[position + 1 :])
    return params


def axis_of(case: Case, place: Place) -> str | None:
    parameter, position = case.kernel.operator.parameters.get(place[0]), place[1]
    axes = parameter.axes if isinstance(parameter, Integers) else ()
    return axes[position] if axes and position is not None else None


def old_and_new(case: Case, edit: Edit) -> Iterator[tuple[Place, int, int]]:
    """Each positive whole number that the edit changes into another."""
    for place, new in edit.items():
        old = value_at(case.params, place)
        if type(old) is int and type(new) is int and old > 0:
            yield place, old, new


def _counts(case: Case) -> dict[Place, int]:
    """The sizes that stand alone, and the channels of each shape."""
    places: list[Place] = []
    for key, item in case.kernel.operator.parameters.items():
        axes = item.axes if isinstance(item, Integers) else ()
        places += [(key, axes.index("C"))] if "C" in axes else [(key, None)] * (type(item) is Integer and item.low == 1)
    return {place: count for place in places if type(count := value_at(case.params, place)) is int}


def _mends(case: Case, edit: Edit, key: str) -> Iterator[Edit]:
    """Ways to keep other values in step with an edit that the operator has refused, blaming `key`."""
    sizes, blamed = list(old_and_new(case, edit)), (key, None)
    # So the depth of one matrix follows that of the other.
    for (edited_key, at), old, new in (size for size in sizes if size[0][1] is not None):
        lists = (other for other, values in case.params.items() if isinstance(values, tuple) and other != edited_key)
        alike = (other for other in lists if len(case[other]) == len(case[edited_key]) > len("HW"))
        yield from ({(other, at): new} for other in alike if value_at(case.params, (other, at)) == old)
    if all(key != place[0] for place in edit):
        # So the output channels of a depthwise layer follow those of its input.
        for _, old, new in sizes if type(case[key]) is int else ():
            yield {blamed: case[key] // old * new}
        yield {blamed: None}
    # So the channels follow a number that must divide them, such as that of the groups.
    for _, old, new in (size for size in sizes if size[0] == blamed):
        yield {at: count // old * new for at, count in _counts(case).items() if at not in edit and count % old == 0}
    # So an image grows with its window.
    growth = {axis_of(case, place): -(-new // old) for place, old, new in sizes if new > old and axis_of(case, place)}
    for other, values in case.params.items() if growth else ():
        places: list[Place] = [(other, at) for at in range(len(values) if isinstance(values, tuple) else 0)]
        grown = {at: value_at(case.params, at) * growth[axis] for at in places if (axis := axis_of(case, at)) in growth}
        if grown and grown.keys().isdisjoint(edit):
            yield grown


def edited(case: Case, edit: Edit) -> Case | None:
    """The case with these values, and another key changed if they need that. None if it is not legal even so."""
    tries, params = [edit], case.params
    for attempt in tries:
        try:
            return case.kernel.case(_with(params, attempt), trials=SHARED_TRIAL)
        except DomainError as error:
            if attempt is edit and error.key in params:
                tries += [{**edit, **mend} for mend in _mends(case, edit, error.key)]
        # A user's `check` may not expect all that the parameters allow.
        except (KernproofError, ArithmeticError, LookupError, TypeError, ValueError):
            continue
    return None


def factorised(places: Sequence[Place], product: int, draw: Draw) -> Edit:
    """Values for the places that multiply to `product`."""
    edit = {}
    for place in places[1:]:
        divisors = [n for n in range(1, math.isqrt(product) + 1) if product % n == 0]
        divisor = draw.choice(divisors[len(divisors) > 1 :])
        edit[place] = product // divisor if divisor > 1 and draw.chance(0.3) else divisor
        product //= edit[place]
    return {places[0]: product, **edit}
