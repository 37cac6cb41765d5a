"""The typed parts of a formula, and the rules by which they are compared and brought to one type."""

import math
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from enum import StrEnum
from functools import reduce
from typing import Any, NamedTuple

from learners.data.formulas.building import Builder
from learners.data.formulas.formula import FormulaError, quoted_text
from learners.data.options import ReadOptions
from learners.data.quoting import quoted_list
from learners.data.schema import Column, Kind, Storage
from learners.data.values import encode_value
from learners.support.errors import Refusal

_UNSEEN = -1
_A_DATE = Column("date", Kind.DATE)
_A_NUMBER = Column("number", Kind.NUMERIC)


class Type(StrEnum):
    NUMBER = "a number"
    CONDITION = "a condition"
    DATE = "a date"
    CATEGORY = "a category"
    TEXT = "text"  # in quotes: a category, a date or a number, by what it is set beside
    NULL = "NULL"


class Term(NamedTuple):
    type: Type
    step: int
    node: Any  # in the syntax tree
    levels: tuple[str, ...] = ()  # that a category's codes stand for
    column: Column | None = None  # if it is just a column
    written: str | None = None  # if it is just a literal


def span_of(node: Any, text: str) -> tuple[int, int]:
    """Where a part of the syntax tree is in the text."""
    metas = [part.meta for part in node.walk() if "start" in part.meta]
    if not metas:
        return 0, len(text)
    return min(meta["start"] for meta in metas), max(meta["end"] for meta in metas) + 1


class Terms:
    """`strict` is for a formula that has just been typed, whose categories must be the table's."""

    def __init__(self, text: str, strict: bool) -> None:
        self.text = text
        self.strict = strict
        self.build = Builder()
        self.categories: set[str] = set()
        self.respelled: dict[tuple[int, int], str] = {}

    def fault(self, cause: str, node: Any) -> FormulaError:
        return FormulaError(cause, self.text, *span_of(node, self.text))

    def expect(self, wanted: Type, term: Term, beside: Column | None = None) -> int:
        """The term's step as a number, a date or a condition. Text is read as the column `beside` it."""
        is_bare_number = term.type is Type.NUMBER and term.written is not None
        if self.strict and is_bare_number and beside and beside.storage is Storage.TIME:
            raise self.fault(
                f"“{beside.name}” is a time of day. Write one in quotes, like '18:30'.", term.node
            )
        if term.type in (wanted, Type.NULL) or (wanted, term.type) == (Type.NUMBER, Type.CONDITION):
            return term.step
        if (wanted, term.type) == (Type.CONDITION, Type.NUMBER) and term.column:  # a flag of 0 and 1
            return self.build.lookup(term.step, {0: 0}, 1)
        if term.type is Type.TEXT and wanted is not Type.CONDITION:
            column = _A_DATE if wanted is Type.DATE else beside or _A_NUMBER
            with suppress(Refusal):
                if math.isfinite(value := encode_value(column, term.written, ReadOptions())):
                    return self.build.constant(math.floor(value) if wanted is Type.DATE else value)
        subject = f"“{term.column.name}”" if term.column else "this"
        hint = " Write a date in quotes, like '2025-03-31'." if wanted is Type.DATE else ""
        raise self.fault(
            f"{wanted.capitalize()} is needed here, but {subject} is {term.type}.{hint}", term.node
        )

    def alike(self, terms: Sequence[Term], node: Any) -> tuple[Term, list[int]]:
        """For values that one result is chosen from: that result's type, and their steps in it."""
        types = {term.type for term in terms} - {Type.NULL}
        if Type.CATEGORY in types or types == {Type.TEXT}:
            texts = (self._texts(term) for term in terms)
            levels = tuple(sorted({text for own in texts for text in own}))
            return Term(Type.CATEGORY, -1, node, levels), [self.coded(term, levels) for term in terms]
        wanted = (
            Type.DATE if Type.DATE in types else Type.CONDITION if types == {Type.CONDITION} else Type.NUMBER
        )
        return Term(wanted, -1, node), [self.expect(wanted, term) for term in terms]

    def _texts(self, term: Term) -> tuple[str, ...]:
        if term.written is not None:
            return (term.written.strip(),) if term.written.strip() else ()
        if term.type not in (Type.CATEGORY, Type.NULL):
            raise self.fault(f"A category is needed here, but this is {term.type}.", term.node)
        return term.levels

    def coded(self, term: Term, levels: Sequence[str], unseen: int = _UNSEEN) -> int:
        """A category's or a literal's step, with the codes of these levels."""
        codes = {level: code for code, level in enumerate(levels)}
        texts = self._texts(term)
        if term.type is not Type.CATEGORY:
            return self.build.constant(codes.get(texts[0], unseen) if texts else math.nan)
        if not term.column and texts == tuple(levels) and unseen == _UNSEEN:
            return term.step
        return self.build.lookup(
            term.step, {at: codes.get(one, unseen) for at, one in enumerate(texts)}, unseen
        )

    def level(self, category: Term, literal: Term) -> str:
        """The category that a literal names."""
        written = literal.written
        if written is None:
            advice = " Put a category's name in single quotes." if literal.column else ""
            raise self.fault(f"A category cannot be compared with {literal.type}.{advice}", literal.node)
        known = [*category.levels, *(category.column.order if category.column else ())]
        if self.strict and written not in known:
            labels = category.column.level_labels if category.column else ()
            by_key = {label.casefold(): level for level, label in labels if level in known}
            by_key |= {level.casefold(): level for level in known}
            key = written.strip().casefold()
            if key not in by_key:
                near = [by_key[one] for one in get_close_matches(key, by_key)]
                hint = (
                    f"The nearest: {quoted_list(near)}."
                    if near
                    else f"It has {quoted_list(category.levels)}."
                )
                hint = hint if key else "Test for a missing value with IS NULL."
                owner = f"“{category.column.name}”" if category.column else "This"
                raise self.fault(f"{owner} has no category “{written}”. {hint}", literal.node)
            written = by_key[key]
        if "start" in literal.node.meta or literal.type is Type.TEXT:
            self.respelled[span_of(literal.node, self.text)] = quoted_text(written)
        elif written != literal.written:
            raise self.fault(f"Write this category in quotes: {quoted_text(written)}.", category.node)
        self.categories.add(written)
        return written

    def among(self, term: Term, others: Sequence[Term]) -> int:
        """Whether the term equals any of the others."""
        for one in (term, *others):
            if one.type is Type.NULL:
                raise self.fault("Nothing equals NULL. Write IS NULL or IS NOT NULL.", one.node.parent)
        build = self.build
        if term.type is Type.CATEGORY and all(other.type is not Type.CATEGORY for other in others):
            named = {self.level(term, other) for other in others}
            return build.lookup(
                term.step, {at: 1 for at, level in enumerate(term.levels) if level in named}, 0
            )
        if len(others) == 1 and others[0].type is Type.CATEGORY:
            if term.type is not Type.CATEGORY:
                return self.among(others[0], [term])
            # Two categories that are both new cannot be told to be the same.
            levels = sorted({*term.levels} & {*others[0].levels})
            return build.step("equal", self.coded(term, levels), self.coded(others[0], levels, _UNSEEN - 1))
        if any(other.type is Type.CATEGORY for other in others):
            tests = [self.among(term, [other]) for other in others]
        else:
            first, *steps = self._ordered([term, *others])
            values = [build.value_of(step) for step in steps]
            if len(values) > 1 and None not in values:
                return build.lookup(first, dict.fromkeys(values, 1), 0)
            tests = [build.step("equal", first, step) for step in steps]
        return reduce(lambda one, other: build.step("or", one, other), tests)

    def compared(self, operation: str, low: Term, high: Term) -> int:
        """`operation` is "less" or "at_most"."""
        return self.build.step(operation, *self._ordered([low, high]))

    def _ordered(self, terms: Sequence[Term]) -> list[int]:
        """Steps whose numbers are in the order of the terms."""
        category = next((term for term in terms if term.type is Type.CATEGORY), None)
        if category:
            return [self._rank(term, category) for term in terms]
        wanted = Type.DATE if any(term.type is Type.DATE for term in terms) else Type.NUMBER
        beside = next((term.column for term in terms if term.column), None)
        return [self.expect(wanted, term, beside) for term in terms]

    def _rank(self, term: Term, category: Term) -> int:
        """A category that the order does not name has no rank, so comparing it gives a missing value."""
        order = category.column.order if category.column else ()
        if not order:
            subject = f"The categories of “{category.column.name}”" if category.column else "These categories"
            raise self.fault(f"{subject} have no order. Give them one, or use = or IN.", category.node)
        ranks = {level: rank for rank, level in enumerate(order)}
        self.categories.update(order)
        if term.type is not Type.CATEGORY:
            return self.build.constant(ranks.get(self.level(category, term), math.nan))
        if not term.column or term.column.order != order:
            raise self.fault(
                "Two columns of categories can be compared only if they have the same order.", term.node
            )
        by_code = {code: ranks[level] for code, level in enumerate(term.levels) if level in ranks}
        return self.build.lookup(term.step, by_code, math.nan)
