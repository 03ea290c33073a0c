"""A share of a run, for splitting it over several machines."""

import re
from typing import NamedTuple

from kernproof.errors import KernproofError


class Shard(NamedTuple):
    number: int = 1  # from 1
    total: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        parts = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", "1/1" if text is None else text)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise KernproofError(f"--shard {text} is not a shard. Write I/N, with I from 1 to N, such as 2/4.")
        return cls(int(parts[1]), int(parts[2]))

    def has(self, position: int) -> bool:
        """Whether the piece of work at this place in the whole run is this shard's."""
        return position % self.total == self.number - 1
