"""The built-in operators, one to a file. Files that start with an underscore hold what they share."""

import importlib
import pkgutil


def load() -> None:
    """Registers the built-in kernels."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
