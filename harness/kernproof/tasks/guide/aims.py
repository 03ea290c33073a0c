"""What a kernel's search is after: its new code, and the numbers that stand there."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kernproof.build.sites import Line, Site
from kernproof.spec.operator import Kernel
from kernproof.tasks.guide.changes import Constants, Lines, constants_in
from kernproof.tasks.guide.copy import InstrumentedCopy


class Aim(NamedTuple):
    # The positions of the new sites among the kernel's. With none, the search goes for what the suite seldom runs.
    sites: frozenset[int]
    # The new lines that those stand for.
    lines: frozenset[Line]
    constants: Constants


def _function_lines(sites: Iterable[tuple[Path, Site]]) -> Iterator[tuple[Path, int]]:
    """Each site comes with its source. A declaration has no code, so each function is taken from end to end."""
    numbers: dict[tuple[Path, str], list[int]] = {}
    for source, site in sites:
        own = (at for name, at in site.lines if name.endswith(source.name))
        numbers.setdefault((source, site.function), []).extend(own)
    for (source, _), some in numbers.items():
        yield from ((source, at) for at in range(min(some, default=1), max(some, default=0) + 1))


def aim_at(copy: InstrumentedCopy, kernel: Kernel, changed: Lines, *, is_all_new: bool) -> Aim:
    """The `changed` lines of CMSIS-NN are new. With `is_all_new`, so is the kernel's library, but not one it uses."""
    library, sites = copy.builder.library_of(kernel), copy.sites(kernel)
    parts, sources = library.linked(), copy.sources(library)
    whole = sources.keys() - {path for part in parts[1:] for path in copy.sources(part)} if is_all_new else set()
    edited = {(name, at) for name, numbers in changed.items() for at in numbers}
    new = {at: site.lines if path in whole else site.lines & edited for at, (path, site) in enumerate(sites)}
    files = {sources[path] for path, _ in sites}
    read = [(parts[-1].root / name, at) for name, at in edited]
    read = [(path, at) for path, at in read if path in files or path.suffix != ".c"]
    is_aimless = not any(new.values())
    read += _function_lines((sources[path], site) for path, site in sites if is_aimless or path in whole)
    folders = {(part.root / name).parent for part in parts for name in part.headers}
    constants = constants_in(read, sorted(path for folder in folders for path in folder.glob("*.h")))
    return Aim(frozenset(at for at in new if new[at]), frozenset[Line]().union(*new.values()), constants)
