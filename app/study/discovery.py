"""Question types and presentations are found by being in their package."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def subclasses_in(package: str, path: Iterable[str], base: type) -> Iterator[Any]:
    """The subclasses of `base` that the package's modules define, except those in its `base` module."""
    for found in iter_modules(path):
        module = import_module(f".{found.name}", package)
        for member in vars(module).values():
            is_own = isinstance(member, type) and member.__module__ == module.__name__
            if is_own and issubclass(member, base) and found.name != "base":
                yield member
