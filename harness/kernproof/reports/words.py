"""Counts, lists and users' text, as a sentence takes them."""

import itertools
import re
from collections.abc import Collection, Iterable

# A line of the terminal that is longer than MAX_LINE is broken into lines of about WIDTH.
MAX_LINE, WIDTH = 200, 110
# What XML and UTF-8 cannot hold, though a user's text can.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Collection[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    words = list(names) if len(names) <= most + 1 else [*list(names)[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def share(counts: tuple[int, int]) -> str:
    """How many lines or branches were reached. It is rounded down, so that 100% means all."""
    hit, total = counts
    return f"{hit * 1000 // total / 10:.1f}% ({hit:,} of {total:,})" if total else "none"


def spans(numbers: Iterable[int]) -> str:
    """Rising line numbers, as in "3, 7-9"."""
    runs = [[line for _, line in run] for _, run in itertools.groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
