"""Quoting cells and listing rows and lines, for notes and refusals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from learners.support.arrays import Ints

SHOWN = 8


def quoted(text: str) -> str:
    short = text if len(text) <= 60 else text[:59] + "…"
    return "“" + "".join(letter if letter.isprintable() else " " for letter in short) + "”"


def listed(items: Iterable[object], total: int, most: int = SHOWN) -> str:
    """The first few of `total` items, and how many more there are."""
    shown = [str(item) for item in islice(items, most)]
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def quoted_list(texts: Sequence[str]) -> str:
    return listed(map(quoted, texts), len(texts))


def numbered(noun: str, numbers: Iterable[int], total: int) -> str:
    return f"{noun}{'' if total == 1 else 's'} {listed(numbers, total)}"


class LineCounter:
    """Counts the lines on which something happened and remembers the first few, in bounded memory."""

    def __init__(self) -> None:
        self.count = 0
        self._first: list[int] = []

    def add(self, lines: Sequence[int] | Ints) -> None:
        self.count += len(lines)
        self._first = sorted([*self._first, *lines[:SHOWN]])[:SHOWN]

    def __str__(self) -> str:
        return numbered("line", self._first, self.count)


@dataclass(frozen=True)
class RowLocator:
    """Names rows both as the table counts them and, where known, by their line in the file."""

    lines: Ints | None = None

    def of(self, rows: Ints) -> str:
        in_table = numbered("row", rows + 1, len(rows))
        if self.lines is None:
            return in_table
        lines = self.lines[rows[:SHOWN]]
        return f"{in_table} ({numbered('line', lines, len(lines))} of the file)"
