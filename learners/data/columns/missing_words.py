"""The words that the user declares to mean a missing value."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from learners.data.cells import Cells, are_floats, from_texts, tidy, tidy_text
from learners.data.float32 import float32_forms
from learners.data.names import match_names
from learners.data.options import ReadOptions
from learners.data.quoting import quoted
from learners.support.arrays import Floats
from learners.support.notes import Note, Option


def missing_numbers(words: Collection[str], *, in_float32: bool = False) -> set[float]:
    """The words that are numbers, with their 32-bit forms if asked for."""
    numbers = set()
    for word in words:
        with suppress(ValueError):
            numbers.add(float(word))
    return numbers | float32_forms(numbers) if in_float32 else numbers


def without_missing_numbers(values: Floats, options: ReadOptions, *, in_float32: bool = False) -> Floats:
    for number in missing_numbers(options.missing, in_float32=in_float32):
        values = np.where(values == number, np.nan, values)
    return values


class UnmatchedWords:
    """The missing words that no cell has matched so far."""

    def __init__(self, options: ReadOptions) -> None:
        self._words: dict[str | None, set[str]] = {None: set(options.missing)}
        self._words |= {name: set(words) for name, words in options.column_missing.items()}

    def _of(self, name: str) -> list[str]:
        return [*self._words[None], *self._words.get(name, ())]

    def strike(self, name: str, found: Collection[str]) -> None:
        self._words[None].difference_update(found)
        self._words.get(name, set()).difference_update(found)

    def look_in_text(self, name: str, cells: Cells) -> None:
        if (words := self._of(name)) and not are_floats(cells):
            cells = tidy(cells)
            wanted = from_texts([tidy_text(word) for word in words]).cast(cells.type)
            found = cells.filter(pc.is_in(cells, value_set=wanted)).unique().to_pylist()
            self.strike(name, [word for word in words if tidy_text(word) in found])

    def look_in_numbers(self, name: str, values: Floats, *, in_float32: bool) -> None:
        for word in self._of(name):
            if any((values == number).any() for number in missing_numbers([word], in_float32=in_float32)):
                self.strike(name, [word])

    def notes(self, names: Sequence[str]) -> Iterator[Note]:
        for name, words in self._words.items():
            for word in sorted(filter(str.strip, words)):
                where = "" if name is None else f" of “{name}”"
                text = f"No cell{where} holds the missing word {quoted(word)}."
                meant, _, own = word.partition("=")
                if name is None and own and (found := match_names([meant], names)):
                    option = Option("column_missing", own, names[found[0]])
                    yield Note("missing-word-unmatched", text, " For a word in one column, use ", option, ".")
                else:
                    yield Note("missing-word-unmatched", text, column=name)
