"""Composing numpydoc docstrings, so that each parameter is described once, where it is declared."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

_Method = TypeVar("_Method", bound=Callable[..., Any])
_HEADING = re.compile(r"\n\n(\w[\w ]*)\n-{3,}\n")
_ENTRY = re.compile(r"^((\w+) : .*)((?:\n .*)*)", re.MULTILINE)
_ARGUMENTS = {
    "X": "array-like, sparse matrix or DataFrame of shape (n_samples, n_features)\n"
    "    The rows, which may hold numbers, text, dates and missing values.",
    "y": "array-like of shape (n_samples,)\n    Each row's target. Unsupervised estimators ignore it.",
    "sample_weight": "array-like of shape (n_samples,), optional\n    Non-negative row weights.",
}


def _join(summary: str, sections: dict[str, str]) -> str:
    parts = [f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items() if body]
    return "\n\n".join([summary, *parts])


def _split(docstring: str) -> tuple[str, dict[str, str]]:
    summary, *parts = _HEADING.split(inspect.cleandoc(docstring))
    return summary, dict(zip(parts[::2], parts[1::2], strict=True))


def inherit_sections(cls: Any) -> None:
    """Add to a class's Parameters and Attributes those of its bases, and each parameter's default.

    Where a name is described twice, the first class in the method resolution order wins.
    """
    cls._own_doc = cls.__doc__ or ""
    summary, sections = _split(cls._own_doc)
    inherited = {}
    for title in ("Parameters", "Attributes"):
        entries: dict[str, str] = {}
        for base in cls.__mro__:
            for head, name, text in _ENTRY.findall(_split(vars(base).get("_own_doc", ""))[1].get(title, "")):
                default = f", default={getattr(cls, name)!r}" if title == "Parameters" else ""
                entries.setdefault(name, head + default + text)
        inherited[title] = "\n".join(entries.values())
    cls.__doc__ = _join(summary, inherited | sections | inherited)  # these two first, then any others


def document_method(returns: str) -> Callable[[_Method], _Method]:
    """Add Parameters and Returns sections to the docstring of a method that takes X, y or sample_weight."""

    def decorate(method: _Method) -> _Method:
        names = list(inspect.signature(method).parameters)[1:]
        arguments = "\n".join(f"{name} : {_ARGUMENTS[name]}" for name in names)
        method.__doc__ = _join(inspect.getdoc(method) or "", {"Parameters": arguments, "Returns": returns})
        return method

    return decorate
