"""Values that are worked out on first use."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def cached_property(function: Callable[[Any], _Value]) -> "functools.cached_property[_Value]":
    """Without Python 3.11's lock, which all instances share, so that the window would wait for a fold."""
    descriptor = functools.cached_property(function)
    vars(descriptor)["lock"] = nullcontext()
    return descriptor
