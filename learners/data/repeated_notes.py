"""Saying once what holds for many columns."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from learners.data.quoting import listed, quoted
from learners.support.notes import Note, Option

_MOST_NAMED = 40
_FEWEST_REPEATS = 3


def without_repeats(notes: Sequence[Note]) -> tuple[Note, ...]:
    """The notes, with one for those that say the same of several columns or have one remedy."""
    groups: dict[Hashable, list[Note]] = defaultdict(list)
    for place, note in enumerate(notes):
        # A note whose remedy is its own column's stays apart, since each column needs that remedy.
        is_own = not note.column or any(isinstance(part, Option) and part.column for part in note.parts)
        groups[
            place if is_own else (note.code, _remedy(note) or note.replace(f"“{note.column}”", ""))
        ].append(note)
    kept = []
    for first, *others in groups.values():
        if len(others) + 1 < (2 if _remedy(first) else _FEWEST_REPEATS):
            kept += [first, *others]
        else:
            names = listed((quoted(str(note.column)) for note in others), len(others), _MOST_NAMED)
            kept.append(Note(first.code, *first.parts, f" The same goes for {names}."))
    return tuple(kept)


def _remedy(note: Note) -> Option | None:
    """The option for the whole table that the note recommends."""
    return next((part for part in note.parts if isinstance(part, Option)), None)
