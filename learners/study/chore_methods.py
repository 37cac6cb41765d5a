"""The chores as methods of a Study."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self

from learners.study import chores
from learners.study.chores import Chore
from learners.study.state import TreeState


class ChoreMethods(ABC):
    @property
    @abstractmethod
    def state(self) -> TreeState: ...

    @abstractmethod
    def _do(self, chore: Chore) -> Self: ...

    def keep_rows(self, condition: str | None) -> Self:
        """Use only the rows where a condition such as "age >= 18" is true or, with None, all of them."""
        return self._do(chores.keep_rows(condition))

    def keep_node(self, node: int) -> Self:
        """Use only the rows that reach this node."""
        return self._do(chores.keep_node(self.state, node))

    def derive(self, name: str, formula: str) -> Self:
        """Add a column that a formula such as "debt / income" works out from others."""
        return self._do(chores.derive(name, formula))

    def remove_column(self, name: str) -> Self:
        """Remove a derived column. A node that tests it becomes a leaf."""
        return self._do(chores.remove_column(name))

    def mark_missing(self, column: str, *words: object) -> Self:
        """Take these words or numbers, such as 999, as missing values in one column."""
        return self._do(chores.mark_missing(column, *words))

    def order(self, column: str, categories: Sequence[object]) -> Self:
        """Put a column's categories in this order, the lowest first. An empty list takes the order away."""
        return self._do(chores.order(column, categories))

    def label(self, column: str, label: str | None = None, levels: Mapping[str, str] | None = None) -> Self:
        """Give a column a readable label, or its classes or categories theirs, as in {"1": "defaulted"}."""
        return self._do(chores.label(column, label, levels))
