"""Column names: making them distinct, and finding the one that was meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar

from learners.data.cells import tidy_text
from learners.data.quoting import listed, quoted, quoted_list
from learners.support.errors import Refusal
from learners.support.notes import Note

Setting = TypeVar("Setting")


def default_name(position: int) -> str:
    """The name of a column that has none."""
    return f"column {position + 1}"


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[Note]]:
    """A distinct name for each column, and a note if any was repeated."""
    written = [" ".join(tidy_text(cell).split()) for cell in header]
    taken = set(written)
    uses: Counter[str] = Counter()
    names = []
    renamed = []
    for position, given in enumerate(written):
        name = base = given or default_name(position)
        if uses[base] or (not given and base in taken):
            while name in taken:
                uses[base] = max(uses[base], 1) + 1
                name = f"{base} ({uses[base]})"
            renamed.append(f"{quoted(base)} in column {position + 1} is now {quoted(name)}")
        elif given:
            uses[base] = 1
        taken.add(name)
        names.append(name)
    note = Note("names-repeated", f"Some column names are repeated: {listed(renamed, len(renamed))}.")
    return names, [note] if renamed else []


def name_key(name: str) -> str:
    """A name without its case and separators, the same for `Sold On`, `sold_on` and `SOLD-ON`."""
    return re.sub(r"[\s_]+|(?<=\w)[-.](?=[^\W\d])", "", tidy_text(name).casefold())


def match_names(wanted: Sequence[str], present: Sequence[str]) -> dict[int, int]:
    """The position of each wanted name that is present. An inexact match counts only if it is unique."""
    exact = {name: position for position, name in enumerate(present)}
    found = {index: exact[name] for index, name in enumerate(wanted) if name in exact}
    claimed = set(found.values())
    spare = defaultdict(list)
    for position, name in enumerate(present):
        if position not in claimed:
            spare[name_key(name)].append(position)
    keys = {index: name_key(name) for index, name in enumerate(wanted) if index not in found}
    key_counts = Counter(keys.values())
    return found | {
        index: spare[key][0] for index, key in keys.items() if key_counts[key] == len(spare[key]) == 1
    }


def by_names(settings: Mapping[str, Setting], names: Sequence[str]) -> dict[str, Setting]:
    """Settings by column under these exact names, without those for any other column."""
    given = list(settings.values())
    return {names[place]: given[at] for at, place in match_names(list(settings), names).items()}


def words_by_names(words: Mapping[str, tuple[str, ...]], names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Like `by_names`, but the words under several spellings of one name are pooled."""
    pooled: dict[str, tuple[str, ...]] = {}
    exact = set(names)
    for given, own in words.items():
        for name in [given] if given in exact else by_names({given: own}, names):
            pooled[name] = tuple(dict.fromkeys(pooled.get(name, ()) + own))
    return pooled


def find_name(name: str, names: Sequence[str]) -> int:
    found = match_names([name], names)
    if not found:
        raise no_such_column([name], names)
    return found[0]


def no_such_column(wanted: Sequence[str], names: Sequence[str]) -> Refusal:
    keys = get_close_matches(name_key(wanted[0]), [name_key(name) for name in names])
    near = [name for name in names if name_key(name) in keys]
    hint = f"The nearest: {quoted_list(near)}." if near else f"Its columns: {quoted_list(names)}."
    return Refusal(f"The table has no column {quoted_list(wanted)}. {hint}")
