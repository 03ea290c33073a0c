"""Checks neural-network kernels on Cortex-M. The names in `__all__` are the whole public API."""

import importlib
from typing import Any

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "errors": ("DomainError", "KernproofError"),
    "pytest_plugin": ("Conformance",),
    "spec.call": ("Call", "Input", "Output", "Scratch", "State"),
    "spec.library": ("Library",),
    "spec.operator": ("Kernel", "Operator"),
    "spec.parameters": ("Choice", "Flag", "Integer", "Integers", "Pair"),
    "spec.registry": ("register",),
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
