"""What a header promises about a kernel's size getters, and the library does not keep."""

import functools
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from kernproof.spec.api import Api
from kernproof.spec.operator import Kernel


class Flaw(NamedTuple):
    getter: str
    problem: str


@functools.cache
def _getters_in_comment(headers: tuple[bytes, ...], function: str) -> list[str]:
    """Those that are named in the comment above a function's declaration."""
    texts = (header.decode(errors="replace") for header in headers)
    found = filter(None, (re.search(rf"\*/[\w\s*]*\b{function}\s*\(", text) for text in texts))
    comments = (match.string[: match.start()].rpartition("*/")[2].partition("/*")[2] for match in found)
    return sorted({name for comment in comments for name in re.findall(r"\b[a-z]\w*_buffer_size\w*", comment)})


def _structs(kernel: Kernel, api: Api, function: str) -> set[str]:
    return {
        kernel.aliases.get(name, name) for name, ctype in api.functions[function].parameters.items() if ctype.fields
    }


def getter_flaws(
    kernel: Kernel, headers: tuple[bytes, ...], api: Api, getters: Sequence[str], defined: Container[str]
) -> Iterator[Flaw]:
    """`getters` are the right ones, by which the kernel's cases size its buffers."""
    family = (f"{kernel.symbol}_get_", *getters)
    for name in api.functions:
        if name.startswith(family) and name not in defined:
            yield Flaw(name, f"the header declares {name}, but no source defines it, so a call will not link")
    for name in _getters_in_comment(headers, kernel.symbol):
        advice = f"the header says to size the scratch with {name}"
        if name not in api.functions:
            yield Flaw(name, f"{advice}, which it does not declare")
        elif getters and not name.startswith(tuple(getters)):
            yield Flaw(name, f"{advice}, but the getter for this kernel is {' or '.join(getters)}")
        elif getters and (foreign := _structs(kernel, api, name) - _structs(kernel, api, kernel.symbol)):
            yield Flaw(name, f"{advice}, whose {' and '.join(sorted(foreign))} this kernel does not have")
