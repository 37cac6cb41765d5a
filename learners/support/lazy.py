"""Values and imports that are worked out on first use."""

import ast
import functools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def cached_property(function: Callable[[Any], _Value]) -> "functools.cached_property[_Value]":
    """Without Python 3.11's lock, which all instances share, so that the window would wait for a fold."""
    descriptor = functools.cached_property(function)
    vars(descriptor)["lock"] = nullcontext()
    return descriptor


def lazy_imports(package: str) -> tuple[Callable[[str], Any], list[str]]:
    """The `__getattr__` and `__all__` of a package whose imports stand under `if TYPE_CHECKING`.

    Each name is then imported on first use, so `--help` and the first window do not wait for numpy.
    """
    source = ast.parse(Path(sys.modules[package].__file__ or "").read_bytes())
    imports = next(statement.body for statement in source.body if isinstance(statement, ast.If))
    homes = {
        name.name: one.module for one in imports if isinstance(one, ast.ImportFrom) for name in one.names
    }

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(str(homes[name])), name)

    return attribute, list(homes)
