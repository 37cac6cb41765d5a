"""What to predict, from which columns and rows, and what each error costs."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from learners.support.errors import Refusal
from learners.support.settings import require_choice, require_number, require_text, require_whole

TASKS = ("classification", "regression")
BALANCED = "balanced"
MOST_HELD_OUT = 0.9
_USUAL_SHARE = 0.2
_ROWS_FOR_VALIDATION = 50
_ROWS_FOR_TEST = 500


@dataclass(frozen=True)
class Setup:
    target: str
    task: str | None = None  # None: by the look of the target
    excluded: tuple[str, ...] = ()
    validation: float | None = None  # None, here and for `test`: by the number of rows
    test: float | None = None
    seed: int = 0
    group_column: str | None = None  # its groups are never parted, and it is not split on
    time_column: str | None = None  # the latest rows are the ones held out
    keep_copies_together: bool = True  # on one side of every split and fold
    separate_rows: tuple[
        tuple[str, int, int], ...
    ] = ()  # ("validation" or "test", start, end), from other files
    dropped_rows: tuple[int, ...] = ()  # left out of training
    weight_column: str | None = None
    class_weights: Mapping[str, float] | str | None = None  # by class, or "balanced"
    costs: Mapping[str, Mapping[str, float]] | None = None  # [actual][predicted]; other errors cost 1
    count_column: str | None = None  # each line stands for this many cases
    where: str = ""  # a condition on the rows to use. It changes no row's role
    table_key: str = ""  # tells a table that a tree was refreshed on from the study's first
    event: str | None = field(default=None, compare=False)  # the class of interest; it changes no tree

    def __post_init__(self) -> None:
        excluded = (self.excluded,) if isinstance(self.excluded, str) else tuple(self.excluded)
        object.__setattr__(self, "excluded", excluded)
        object.__setattr__(self, "separate_rows", tuple(map(tuple, self.separate_rows)))
        object.__setattr__(self, "dropped_rows", tuple(sorted({int(row) for row in self.dropped_rows})))
        for name in ("class_weights", "costs"):  # the caller may go on to change its own
            object.__setattr__(self, name, deepcopy(getattr(self, name)))
        for name in (self.target, self.time_column or "", *self.not_features):
            require_text("A column's name", name)
        require_text("The filter", self.where)
        for role, _, _ in self.separate_rows:
            require_choice("The role of a separate file", role, ("validation", "test"))
        if self.group_column is not None and self.time_column is not None:
            raise Refusal("Choose a group column or a time column, not both.")
        if self.event is not None:
            require_text("The event class", self.event)
        if self.task is not None:
            require_choice("The task", self.task, TASKS)
        for name, share in (("validation", self.validation), ("test", self.test)):
            require_number(f"The {name} share", 0 if share is None else share, MOST_HELD_OUT)
        if (self.validation or 0) + (self.test or 0) > MOST_HELD_OUT + 1e-9:
            raise Refusal(f"The validation and test shares together must be at most {MOST_HELD_OUT:g}.")
        require_whole("The seed", self.seed, 0)

    def shares(self, rows: int) -> tuple[float, float]:
        """The validation and test shares. Asking for no validation rows holds out nothing unasked."""
        supplied = {role for role, _, _ in self.separate_rows}
        validation, test = self.validation, self.test
        if validation is None:
            validation = min(_USUAL_SHARE, MOST_HELD_OUT - (test or 0)) * (rows >= _ROWS_FOR_VALIDATION)
        if test is None:
            test = min(_USUAL_SHARE, MOST_HELD_OUT - validation) * (validation > 0 and rows >= _ROWS_FOR_TEST)
        return validation * ("validation" not in supplied), test * ("test" not in supplied)

    def own_rows(self, rows: int) -> int:
        """Of this many, the rows that do not come from a separate file. They come first."""
        return min((start for _, start, _ in self.separate_rows), default=rows)

    @property
    def not_features(self) -> set[str]:
        return {
            name
            for name in (
                self.target,
                self.weight_column,
                self.count_column,
                self.group_column,
                *self.excluded,
            )
            if name is not None
        }

    def same_errors(self, other: "Setup") -> bool:
        """Whether errors under the two mean the same: they may differ only in the columns used."""
        return replace(self, excluded=()) == replace(other, excluded=())

    def changed(self, **changes: Any) -> "Setup":
        """With another target or task, the old classes' weights, costs and event go."""
        if changes.get("target", self.target) != self.target or changes.get("task", self.task) != self.task:
            changes = {"task": None, "class_weights": None, "costs": None, "event": None} | changes
        return replace(self, **changes)
