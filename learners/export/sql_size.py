"""How large a query may be."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from learners.export.dialects import DIALECTS
from learners.support.errors import Refusal

_BIGQUERY_CHARACTERS = 1_024_000
_SQLSERVER_TERMS = 65_535
# For any engine. Only lists of categories, repeated in many leaves, make a query this long for its tree.
_MOST_CHARACTERS = 16_000_000
_MOST_CHARACTERS_A_LEAF = 5_000
_TERM = re.compile(
    r"--.*|('(?:[^']|'')*'|\[(?:[^\]]|\]\])*\]|\b\d[\d.]*(?:e[-+]?\d+)?|\bLatin1\w+"
    r"|\b[a-z]\w*)"  # keywords are in capitals, so this is an alias
)


def _terms(text: str) -> int:
    """The identifiers and constants in a piece of SQL Server's SQL."""
    return sum(map(bool, _TERM.findall(text)))


def check_size(dialect: str, frame: str, whens: Sequence[Sequence[str]]) -> None:
    """Refuse a query that is too large, given the pieces of each leaf's WHEN and the text around them."""
    engine = DIALECTS[dialect].label

    def check(measure: Callable[[str], int], limit: int, what: str) -> None:
        size = measure(frame) + sum(sum(map(measure, pieces)) for pieces in whens)
        if size > limit:
            # A smaller tree has shorter rules, so its share of the leaves errs on the safe side.
            fitting = max(1, len(whens) * limit // size)
            raise Refusal(
                f"The query for these {len(whens):,} leaves would have {size:,} {what} {limit:,}. "
                f"About {fitting:,} leaves would fit. Prune the tree to that size, or export another format."
            )

    if dialect == "bigquery":
        check(len, _BIGQUERY_CHARACTERS, f"characters, and {engine} takes")
    if dialect == "sqlserver":
        check(cache(_terms), _SQLSERVER_TERMS, f"identifiers and constants, and {engine} takes")
    if sum(sum(map(len, pieces)) for pieces in whens) > _MOST_CHARACTERS_A_LEAF * len(whens):
        check(len, _MOST_CHARACTERS, "characters, and the limit for one with such long rules is")
