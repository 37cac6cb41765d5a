"""Categories: which spellings are one label, and which level each cell is."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from learners.data.cells import Cells, distinct, spread, tidy_text, to_numpy
from learners.data.options import ReadOptions
from learners.data.quoting import listed, quoted, quoted_list
from learners.support.arrays import Floats
from learners.support.notes import Note, Option

UNSEEN = -1.0

_SHORT_WORDS = {"no", "ok", "on", "up", "in", "ja", "si", "sí", "да"}
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0")  # as a column of codes is written once it has a gap
_LIKELY_GAPS = {"NA", "N/A", "n/a", "#N/A", "?", "NULL", "null", "NaN", "nan", "\\N"}


def _is_word(label: str, initials: bool) -> bool:
    """Whether the label's case is only style. In `mW`, `Mb` and `Aa` it carries meaning."""
    lower = label.lower()
    if lower in ("true", "false"):
        return True
    if label not in (lower, label.upper(), label.title(), label.capitalize()):
        return False
    if initials or lower in _SHORT_WORDS:
        return True
    is_genotype_or_rating = re.fullmatch(r"(?>(?:(.)\1++)+)[-+\d]?", lower)
    return not is_genotype_or_rating and re.search(r"[^\W\d_]{3}", lower) is not None


def _are_initials(labels: Iterable[str]) -> bool:
    lower = {label.lower() for label in labels}
    return any(lower <= pair for pair in _INITIALS)


def _by_lower_case(labels: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for label in labels:
        groups[label.lower()].append(label)
    return groups


def _labels(written: Iterable[str], options: ReadOptions) -> list[str]:
    """Each cell's label, which is empty for a gap."""
    gaps = {"", *map(tidy_text, options.missing)}
    labels = (tidy_text(text, trim=not options.keep_spaces) for text in written)
    return ["" if label.strip() in gaps else label for label in labels]


def find_levels(name: str, encoded: Any, options: ReadOptions) -> tuple[tuple[str, ...], Floats, list[Note]]:
    """From dictionary-encoded cells: the levels, each row's position among them, and notes."""
    written = encoded.dictionary.to_pylist()
    labels = _labels(written, options)
    counts: Counter[str] = Counter()
    for label, count in zip(labels, np.bincount(to_numpy(encoded.indices, np.int32)).tolist(), strict=True):
        counts[label] += count
    counts.pop("", None)
    merged, case_notes = ({}, []) if options.keep_case else _merge_cases(name, counts)
    levels = tuple(sorted({merged.get(label, label) for label in counts}))
    position = {level: float(index) for index, level in enumerate(levels)}
    values = spread(np.array([position.get(merged.get(label, label), np.nan) for label in labels]), encoded)
    notes = _space_notes(name, written, counts, options) + case_notes
    return levels, values, [*notes, *_gap_notes(name, counts), *_punctuation_notes(name, levels)]


def _merge_cases(name: str, counts: Counter[str]) -> tuple[dict[str, str], list[Note]]:
    """Map the spellings of each word to its commonest one."""
    initials = _are_initials(counts)
    merged: dict[str, str] = {}
    together: list[str] = []
    apart: list[str] = []
    for spellings in _by_lower_case(sorted(counts)).values():
        if len(spellings) > 1:
            are_words = all(_is_word(spelling, initials) for spelling in spellings)
            if are_words:
                merged |= dict.fromkeys(spellings, max(spellings, key=counts.__getitem__))
            (together if are_words else apart).append("/".join(map(quoted, spellings)))
    notes = []
    if together:
        notes.append(_merged_note(name, "in case", listed(together, len(together)), "keep_case"))
    if apart:
        text = f"In “{name}”, codes that differ only in case are kept apart: {listed(apart, len(apart))}."
        notes.append(Note("labels-kept-apart", text, column=name))
    return merged, notes


def _merged_note(name: str, difference: str, labels: str, setting: str) -> Note:
    text = f"In “{name}”, labels that differ only {difference} are one category: {labels}. "
    return Note("labels-merged", text, "To prevent that, use ", Option(setting, True), ".", column=name)


def _space_notes(name: str, written: list[str], labels: Collection[str], options: ReadOptions) -> list[Note]:
    spellings = Counter(text.strip() for text in {tidy_text(text, trim=False) for text in written})
    merged = sorted(label for label, count in spellings.items() if count > 1 and label in labels)
    if options.keep_spaces or not merged:
        return []
    return [_merged_note(name, "by outer spaces", quoted_list(merged), "keep_spaces")]


def _gap_notes(name: str, counts: Counter[str]) -> Iterator[Note]:
    for word in sorted(_LIKELY_GAPS & counts.keys()):
        text = f"In “{name}”, {quoted(word)} is a category ({counts[word]:,} of the rows). "
        advice = "If it means that the value is missing, use "
        yield Note("possible-missing-word", text, advice, Option("missing", word), ".", column=name)


def _punctuation_notes(name: str, levels: Sequence[str]) -> list[Note]:
    """Note labels that differ only by a final mark. Merging them would be a guess."""
    known = set(levels)
    pairs = [
        f"{quoted(level[:-1])}/{quoted(level)}"
        for level in levels
        if level[-1] in ".,;。" and level[:-1] in known
    ]
    text = f"In “{name}”, labels that differ only by a final mark are kept apart: "
    return [Note("labels-kept-apart", text, f"{listed(pairs, len(pairs))}.", column=name)] if pairs else []


class LevelFinder:
    """Finds cells among saved levels, with the tolerance that reading has."""

    def __init__(
        self, levels: Sequence[str], options: ReadOptions, readable: Iterable[tuple[str, str]] = ()
    ) -> None:
        """A cell that is no level may be a level's `readable` label, if only that level has it."""
        self._options = options
        self._exact = {level: float(index) for index, level in enumerate(levels)} | {"": np.nan}
        pairs = [(level, tidy_text(label)) for level, label in readable if level in self._exact]
        uses = Counter(label for _, label in pairs)
        self._readable = {label: self._exact[level] for level, label in pairs if uses[label] == 1}
        self._initials = _are_initials(levels)
        groups = {} if options.keep_case else _by_lower_case(levels)
        self._words = {
            lower: self._exact[level]
            for lower, (level, *others) in groups.items()
            if not others and _is_word(level, self._initials)
        }

    def encode(self, cells: Cells) -> Floats:
        texts, codes = distinct(cells)
        written = texts.to_pylist()
        return np.array(list(map(self._find, written, _labels(written, self._options))))[codes]

    def _find(self, written: str, label: str) -> float:
        if written in self._exact and written not in self._options.missing:
            return self._exact[written]  # a DataFrame's levels are not tidied
        if label in self._exact:
            return self._exact[label]
        if (whole := _WHOLE_FLOAT.fullmatch(label)) and whole[1] in self._exact:
            return self._exact[whole[1]]
        if label.lower() in self._words and _is_word(label, self._initials):
            return self._words[label.lower()]
        return self._readable.get(label, UNSEEN)
