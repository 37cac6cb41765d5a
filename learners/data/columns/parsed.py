"""What reading a column as numbers or as dates gives, and which cells it failed on."""

import re
from dataclasses import dataclass

import numpy as np

from learners.data.cells import Cells, distinct, take
from learners.data.schema import Storage
from learners.support.arrays import Floats, Ints

_GAP = re.compile(
    r"|\?+|\.+|[-–—]+|n\.?/?a\.?|n\.?/?d\.?|[-+]?nan|nat|null|\(null\)|none|nil|missing|unknown|\(blank\)"
    r"|<na>|\.[a-z_]|\\n|k\.a\.|无|缺失|未知|#n/a|#na|#(div/0|value|ref|num|null|spill|calc)!|#name\?",
    re.IGNORECASE,
)


def is_gap_word(text: str) -> bool:
    """Whether this means "no value" among numbers or dates."""
    return _GAP.fullmatch(text) is not None


@dataclass(frozen=True)
class Parsed:
    values: Floats  # NaN where a cell is a gap or cannot be read
    format: str = ""
    unit: str = ""
    units: tuple[str, ...] = ()  # every mark seen, with "" for bare numbers
    code: str = ""  # a cell that is a code though made of digits, such as 007
    storage: Storage = Storage.PLAIN
    limits: Ints | None = None  # the rows that give a limit, such as <0.5


def unreadable_rows(cells: Cells, values: Floats) -> Ints:
    """The rows that have no value although they hold something other than a word for a gap."""
    unread = np.flatnonzero(np.isnan(values))
    if not unread.size:
        return unread
    texts, codes = distinct(take(cells, unread))
    return unread[np.array([not is_gap_word(text) for text in texts.to_pylist()])[codes]]
