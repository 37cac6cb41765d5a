"""Choosing which rows of a scored file the metrics may rest on, and saying why the others are left out."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from learners.data.cells import Cells, distinct, take
from learners.data.class_labels import is_placeholder, labels_differ
from learners.export.model import Model
from learners.scoring.metrics import Metrics, metrics_for
from learners.scoring.own_rows import NEW, ROLES, TEST, TRAINING, VALIDATION, OwnRows, RowMatcher
from learners.support.arrays import Floats, Ints, Mask
from learners.support.wording import counted, listed

_MOST_LABELS = 1000


class Judge:
    """Compares predictions with the answers in a file. The test rows' answers are never used."""

    def __init__(self, model: Model, own: OwnRows | None, present: Collection[int], is_source: bool) -> None:
        self._model = model
        self._matcher = RowMatcher(own, present) if own else None
        self._is_source = is_source
        self._everything = metrics_for(model)
        self._by_role = [metrics_for(model) for _ in range(TEST)]
        self._roles = np.zeros(len(ROLES), np.int64)
        self._new_labels: Counter[str] = Counter()

    def add(self, values: Floats, written: Cells, predicted: Floats | Ints, inside: Mask) -> None:
        """`written` is the text of the answers. Only the rows `inside` the tree's filter count."""
        roles = self._matcher.roles(values) if self._matcher else np.full(len(inside), NEW)
        actual = np.where(inside, values[self._model.target_column], np.nan)
        actual = self._without_placeholders(actual, written)[inside]
        roles, predicted = roles[inside], predicted[inside]
        self._roles += np.bincount(roles, minlength=len(ROLES))
        self._everything.add(actual, predicted)
        for role, metrics in enumerate(self._by_role if self._matcher else ()):
            metrics.add(actual[roles == role], predicted[roles == role])

    def _without_placeholders(self, actual: Floats, written: Cells) -> Floats:
        unknown = np.flatnonzero(self._everything.is_new_class(actual))
        if not len(unknown):
            return actual
        texts, codes = distinct(take(written, unknown))
        labels = [text.strip() for text in texts.to_pylist()]
        for label, rows in zip(labels, np.bincount(codes).tolist(), strict=True):
            if not is_placeholder(label) and (
                label in self._new_labels or len(self._new_labels) < _MOST_LABELS
            ):
                self._new_labels[label] += rows
        actual = actual.copy()
        actual[unknown[np.array([is_placeholder(label) for label in labels])[codes]]] = np.nan
        return actual

    def verdict(self) -> tuple[Metrics | None, list[str]]:
        """The metrics, if any rows can give them, and notes."""
        tree, rows = self._model.tree, int(self._roles.sum())
        name, metrics, notes = tree.target.name, self._everything, []
        if metrics.rows < rows:
            notes.append(
                f"The metrics leave out {counted(rows - metrics.rows, 'row')} with no value for “{name}”."
            )
        known = dict(zip(tree.target.classes, tree.tally.counts[0].tolist(), strict=True))
        if difference := labels_differ(known, metrics.rows_by_class() | self._new_labels):
            return None, [f"There are no metrics, because this file words “{name}” differently. {difference}"]
        if self._matcher and self._matcher.found_own_rows:
            role = next((role for role, own in enumerate(self._by_role) if own.rows), None)
            return None if role is None else self._by_role[role], [*notes, self._own_rows_in_words(role)]
        if self._is_source and not self._matcher:
            if metrics.rows != round(tree.tally.rows[0]):
                return None, ["There are no metrics, because the tree was grown or judged on this file."]
            notes.append("These are the tree's training rows, so the metrics flatter it.")
        return metrics if metrics.rows else None, notes

    def _own_rows_in_words(self, used: int | None) -> str:
        counts = {ROLES[role]: int(self._roles[role]) for role in (TRAINING, VALIDATION, TEST)}
        own = [counted(count, f"{role} row") for role, count in counts.items() if count]
        words = f"This file has the study's own rows: {listed(own)}."
        if used is not None:
            flatters = ", so they flatter the tree" if used == TRAINING else ""
            words += f" The metrics are for the {ROLES[used]} rows alone{flatters}."
        if self._roles[TEST]:
            words += " Test rows are scored only by revealing the test error, which counts as a look."
        return words
