"""Matrices of the forms that a short cut may look for. Stored cases depend on every byte of them."""

from collections.abc import Callable

import numpy as np

from kernproof.spec.special import Array, Noise

# Of a tensor's rows and columns, and a seeded number for each row and for each column: the elements that are not zero.
_KEPT: dict[str, Callable[[Array, Array, Array, Array], Array]] = {
    "diagonal": lambda row, column, *_: row % column.size == column,
    "lower-triangle": lambda row, column, *_: row >= column,
    "upper-triangle": lambda row, column, *_: row <= column,
    "one-in-each-row": lambda _, column, by_row, __: column == by_row % column.size,
    "one-in-each-column": lambda row, _, __, by_column: row == by_column % row.size,
    "one-in-all": lambda row, column, by_row, by_column: (
        (row == by_row[0] % row.size) & (column == by_column[0] % column.size)
    ),
    "every-other": lambda _, column, by_row, __: column % 2 == by_row % 2,
}
# Of the matrix, its rows and its columns: the same values, in another order or with some standing for others.
_COPIED: dict[str, Callable[[Array, Array, Array], Array]] = {
    "equal-rows": lambda matrix, row, column: matrix[0 * row, column],
    "equal-columns": lambda matrix, row, column: matrix[row, 0 * column],
    "mirrored-rows": lambda matrix, row, column: matrix[np.minimum(row, row[::-1]), column],
    "mirrored-columns": lambda matrix, row, column: matrix[row, np.minimum(column, column[::-1])],
    "flat-ends": lambda matrix, _, column: np.where(
        np.minimum(column, column[::-1]) < column.size / 3, matrix[:, :1], matrix
    ),
    "rising-rows": lambda matrix, *_: np.sort(matrix),
    "falling-rows": lambda matrix, *_: np.sort(matrix)[:, ::-1],
}
_SHIFTED_ROWS = "shifted-rows"
STRUCTURES = (*_KEPT, *_COPIED, _SHIFTED_ROWS)
# For another tensor than `input`: the values that `input` would have, if it had that shape and range.
LIKE_INPUT = "like-input"


def shaped(structure: str, noise: Noise, values: Array, low: float, high: float, zero: float) -> Array:
    """A row is all that lies under one index of the first axis, or under all but the last. The seed decides which."""
    shape = [size for size in values.shape if size > 1] or [1]
    matrix = values.reshape((shape[0], -1) if len(shape) > 2 and noise("rows", 1)[0] % 2 else (-1, shape[-1]))
    row, column = np.arange(len(matrix))[:, None], np.arange(matrix.shape[1])
    if structure in _COPIED:
        return _COPIED[structure](matrix, row, column).reshape(values.shape)
    if structure == _SHIFTED_ROWS:
        shifted = matrix[:1] + (noise("by row", row.size)[:, None] % 16 + 1).cumsum(axis=0)
        span = high - low + (values.dtype.kind != "f")
        return np.asarray((shifted - low) % span + low).astype(values.dtype).reshape(values.shape)
    kept = _KEPT[structure](row, column, noise("by row", row.size)[:, None], noise("by column", column.size))
    return np.where(kept, matrix, zero).astype(values.dtype).reshape(values.shape)
