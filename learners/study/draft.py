"""The table and the settings for the next tree."""

from dataclasses import dataclass, field, replace
from typing import Any

from learners.data.dataset import Dataset
from learners.data.options import Source
from learners.data.target import suggest_target
from learners.evaluation.methods import Resampling
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Plan
from learners.study.problems import build_problem, fold_notes, is_regression
from learners.study.separate_files import with_file
from learners.study.setup import Setup
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched
from learners.support.settings import sorted_by_kind
from learners.tree.growth import Growth


@dataclass(frozen=True)
class Draft:
    dataset: Dataset
    setup: Setup
    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def of(cls, dataset: Dataset) -> "Draft":
        return cls(dataset, Setup(dataset.schema[suggest_target(dataset)].name))

    @property
    def regression(self) -> bool:
        return is_regression(self.dataset, self.setup)

    def changed(self, **settings: Any) -> "Draft":
        """With fields of Setup and Growth changed, or `folds` or `omega`.

        Settings that suited only the earlier target go back to their defaults.
        """
        of_setup, of_growth, of_recipe, of_pruning = sorted_by_kind(
            settings, Setup, Growth, ("folds",), ("omega",)
        )
        draft = replace(self, setup=self.setup.changed(**of_setup))._suited()
        recipe = replace(draft.recipe, **of_recipe).with_growth(**of_growth).with_pruning(**of_pruning)
        return replace(draft, recipe=recipe)

    def _suited(self) -> "Draft":
        return replace(
            self, recipe=replace(self.recipe, growth=self.recipe.growth.suited_to(self.regression))
        )

    def on(self, dataset: Dataset, separate_rows: tuple[tuple[str, int, int], ...] = ()) -> "Draft":
        """On another reading of the table. Settings that no longer fit it are dropped."""
        old, names = self.setup, {column.name for column in dataset.schema}
        roles = ("weight_column", "group_column", "time_column")
        setup = old.changed(
            target=old.target if old.target in names else dataset.schema[suggest_target(dataset)].name,
            excluded=tuple(name for name in old.excluded if name in names),
            separate_rows=separate_rows,
            **{role: None for role in roles if getattr(old, role) not in names},
        )
        if setup.own_rows(dataset.rows) != old.own_rows(self.dataset.rows):
            setup = replace(setup, dropped_rows=())
        kinds = {
            column.kind for column in (*self.dataset.schema, *dataset.schema) if column.name == old.target
        }
        if len(kinds) > 1:
            setup = replace(setup, task=None, class_weights=None, costs=None, event=None)
        return replace(self, dataset=dataset, setup=setup)._suited()

    def with_file(self, role: str, source: Source, progress: Progress = unwatched) -> "Draft":
        """With its "validation" or "test" rows taken from a separate file."""
        dataset, setup = with_file(self.dataset, self.setup, role, source, progress)
        return replace(self, dataset=dataset, setup=setup)

    def plan(self, resampling: Resampling) -> tuple[Plan, list[Note]]:
        """For resampling its training rows without growing a tree first, and notes on those rows."""
        problem, partition, notes = build_problem(self.dataset, self.setup)
        if resampling.method in ("cv", "nested"):
            notes += fold_notes(problem, partition, resampling.folds)
        return Plan(problem, partition.training, resampling), notes
