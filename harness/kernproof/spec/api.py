"""What a library's header declares, as one build sees it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CType:
    spelling: str  # without qualifiers, stars or brackets
    dtype: str | None = None  # NumPy's name, for a number or an enum
    fields: "tuple[tuple[str, CType], ...] | None" = None  # for a struct
    pointers: int = 0
    const: bool = False  # of what is pointed at
    length: int | None = None  # for an array inside a struct


@dataclass(frozen=True)
class Prototype:
    returns: CType
    parameters: dict[str, CType]


@dataclass(frozen=True, eq=False)
class Api:
    """Operators consult it where a kernel's meaning depends on the release or on a macro."""

    functions: dict[str, Prototype]
    # Declarations that could not be parsed, by the name of their function.
    unreadable: dict[str, str]
    structs: dict[str, tuple[str, ...]]
    constants: dict[str, int]
    # The names given with -D.
    defines: frozenset[str]
    # Equal for builds that see the same declarations and defines, which therefore share references.
    fingerprint: str
    # From the header's `$Revision` comment, for a change of meaning that no declaration shows. Empty if it has none.
    revision: tuple[int, ...] = ()
