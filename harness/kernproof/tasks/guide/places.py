"""The numbers of a kernel's cases that a search may change. It knows an operator only by its kinds of parameter."""

import functools
import itertools
import math

from kernproof.spec.operator import COMMON_PARAMETERS, DATA_KEYS, Case, Kernel
from kernproof.spec.parameters import MAX_SIZE, Integer, Padding, Pair, Parameter, Spacing
from kernproof.tasks.guide.edits import Place, axis_of

# A list that is longer has a value for each channel.
_MOST_AXES = 8
_REMEMBERED_CASES = 2048


def _is_a_size(item: Parameter) -> bool:
    """Some sizes may be 0, such as that of the parts before this one in a concatenation."""
    return isinstance(item, Integer) and (item.low == 1 or (item.low, item.high) == (0, MAX_SIZE))


def is_hw(case: Case, place: Place) -> bool:
    """Whether it is half of a pair, such as a filter or a stride."""
    return isinstance(case.kernel.operator.parameters.get(place[0]), Pair)


class Places:
    def __init__(self, kernel: Kernel) -> None:
        of_data = {key: COMMON_PARAMETERS[key] for key in DATA_KEYS if kernel.operator.typical is not None}
        every = {**kernel.operator.parameters, **of_data}
        self.parameters = {key: item for key, item in every.items() if item.free and key not in kernel.fixed}
        self.size_keys = [key for key, item in self.parameters.items() if _is_a_size(item)]
        self.padding_keys = [key for key, item in self.parameters.items() if isinstance(item, Padding)]
        self._spacings = {key: item for key, item in self.parameters.items() if isinstance(item, Spacing)}
        self.stride_keys = [key for key, item in self._spacings.items() if item.skips]
        remembered = functools.lru_cache(_REMEMBERED_CASES)
        self.numbers, self.sizes = remembered(self._numbers), remembered(self._sizes)
        self.along_one_axis = remembered(self._along_one_axis)

    def _numbers(self, case: Case) -> dict[Place, int]:
        """Each whole number that the case spells out."""
        numbers: dict[Place, int] = {}
        for key in self.parameters:
            if type(value := case.params[key]) is int:
                numbers[key, None] = value
            elif type(value) is tuple and len(value) <= _MOST_AXES:
                numbers |= {(key, position): item for position, item in enumerate(value) if type(item) is int}
        return numbers

    def _sizes(self, case: Case) -> dict[Place, int]:
        return {place: value or 1 for place, value in self.numbers(case).items() if place[0] in self.size_keys}

    def _along_one_axis(self, case: Case) -> list[tuple[Place, Place]]:
        """Pairs such as an image's width and the stride over it."""
        axes = {place: axis for place in self.sizes(case) if (axis := axis_of(case, place))}
        return [(one, other) for one, other in itertools.combinations(axes, 2) if axes[one] == axes[other]]

    def singly_and_tied(self, case: Case) -> list[list[Place]]:
        return [*([place] for place in self.sizes(case)), *self.tied(case)]

    def tied(self, case: Case) -> list[list[Place]]:
        """Sets of sizes that may have to stay equal, such as a window and the image that it covers."""
        groups: dict[int, list[Place]] = {}
        for place, value in self.sizes(case).items():
            groups.setdefault(value, []).append(place)
        groups.pop(1, None)
        pairs = [list(pair) for group in groups.values() for pair in itertools.combinations(group, 2)]
        return [*pairs[:12], *(group for group in groups.values() if len(group) > 2)]

    def _bulk(self, case: Case) -> float:
        """A window that is as long as its image counts only once, and one that takes long steps sees little of it."""
        sizes, skipped = self.sizes(case), dict[Place, int]()
        for image, other in self.along_one_axis(case):
            if not is_hw(case, image) and (other[0] in self.stride_keys or sizes[image] == sizes[other]):
                skipped[image] = max(skipped.get(image, 1), min(sizes[image], sizes[other]))
        return math.prod(size for at, size in sizes.items() if at[0] not in self._spacings) / math.prod(
            skipped.values()
        )

    def growth(self, old: Case, new: Case) -> float:
        """About how many times the work of the old case the new one is."""
        return self._bulk(new) / self._bulk(old)

    def is_of_shape(self, place: Place) -> bool:
        return place[0] in self.size_keys or place[0] in self.padding_keys
