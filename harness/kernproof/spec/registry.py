"""Every kernel that can be tested, by name."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from kernproof.errors import KernproofError, suggest
from kernproof.spec.operator import Kernel

KERNELS: dict[str, Kernel] = {}


def register(*kernels: Kernel) -> None:
    for kernel in kernels:
        if not (kernel.name.isidentifier() and kernel.name.isascii()):
            raise KernproofError(f"'{kernel.name}' cannot name a kernel. Use a C identifier.")
        if KERNELS.setdefault(kernel.name, kernel) is not kernel:
            raise KernproofError(f"A kernel named {kernel.name} is registered already. Choose another name.")


def find_kernel(name: str) -> Kernel:
    if name not in KERNELS:
        raise KernproofError(f"There is no kernel '{name}'. {suggest(name, KERNELS)}")
    return KERNELS[name]


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def select_kernels(globs: Sequence[str]) -> list[Kernel]:
    """The kernels that match any of `globs`, or all of them if there is none."""
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in KERNELS):
            raise KernproofError(f"No kernel matches '{glob}'. {suggest(glob, KERNELS)}")
    return [KERNELS[name] for name in sorted(KERNELS) if not globs or matches(name, globs)]
