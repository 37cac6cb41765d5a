"""Checks that another file's target column has the same class labels as the training data."""

import re
from collections.abc import Mapping

from learners.data.quoting import quoted_list

_PLACEHOLDERS = {"", "na", "nan", "null", "none", "nil", "unknown", "missing", "tbd", "tba", "pending"}
_SIZEABLE = 0.1  # of a file's rows


def _bare(label: str) -> str:
    return re.sub(r"[\W_]", "", label).casefold()


def is_placeholder(label: str) -> bool:
    """Whether a label that training never saw, such as ? or N/A, only says that the answer is not known."""
    return _bare(label) in _PLACEHOLDERS


def labels_differ(known: Mapping[str, float], found: Mapping[str, float]) -> str:
    """A sentence that names both sets of labels, or nothing if a new label is just a rare new class.

    Each mapping gives the rows by label. The labels differ if most rows have a new one, if a new one is
    a known one with other punctuation, or if a new one has taken the place of a known one.
    """
    new = {label: rows for label, rows in found.items() if label not in known}
    new_share = sum(new.values()) / (sum(found.values()) or 1)
    absent = [label for label in known if label not in found]
    absent_share = sum(known[label] for label in absent) / (sum(known.values()) or 1)
    respelled = {_bare(label) for label in absent} & {_bare(label) for label in new}
    if new_share > 0.5 or respelled or min(new_share, absent_share) >= _SIZEABLE:
        theirs, ours = quoted_list(sorted(found)), quoted_list(sorted(known))
        return f"Its labels are {theirs}, but those in training are {ours}."
    return ""
