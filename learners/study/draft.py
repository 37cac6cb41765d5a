"""The table and the settings for the next tree."""

from dataclasses import dataclass, field, replace
from typing import Any

from learners.data.conforming import with_levels
from learners.data.dataset import Dataset
from learners.data.formulas.deriving import compiled, named_categories, with_derived, without_derived
from learners.data.formulas.formula import FormulaError
from learners.data.names import match_names
from learners.data.options import Source
from learners.data.target import suggest_target
from learners.evaluation.methods import Resampling
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Plan
from learners.study.counting import as_counted, in_lines
from learners.study.problems import build_problem, fold_notes, is_regression
from learners.study.redoing import columns_read, with_chores_of
from learners.study.separate_files import with_file
from learners.study.setup import Setup
from learners.support.arrays import Ints
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched
from learners.support.settings import sorted_by_kind
from learners.tree.directions import has_order, with_event
from learners.tree.growth import Growth
from learners.tree.problem import Problem


@dataclass(frozen=True)
class Draft:
    dataset: Dataset
    setup: Setup
    recipe: Recipe = field(default_factory=Recipe)
    has_target: bool = field(default=True, compare=False)  # False while the target is only a guess

    def __post_init__(self) -> None:
        dataset, setup = as_counted(self.dataset, self.setup)
        object.__setattr__(self, "dataset", dataset)
        object.__setattr__(self, "setup", setup)

    @classmethod
    def of(cls, dataset: Dataset) -> "Draft":
        target = dataset.schema[suggest_target(dataset)].name
        return cls(dataset, Setup(target, count_column=dataset.count_column), has_target=False)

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
        if of_setup.get("where", "") not in ("", self.setup.where):
            of_setup["where"] = compiled(
                of_setup["where"], self.dataset.schema, strict=True, condition=True
            ).text
        has_target = self.has_target or "target" in of_setup
        draft = replace(self, setup=self.setup.changed(**of_setup), has_target=has_target)._suited()
        recipe = replace(draft.recipe, **of_recipe).with_growth(**of_growth).with_pruning(**of_pruning)
        return replace(draft, recipe=recipe)

    def _suited(self) -> "Draft":
        return replace(
            self, recipe=replace(self.recipe, growth=self.recipe.growth.suited_to(self.regression))
        )

    def on(self, dataset: Dataset, separate_rows: tuple[tuple[str, int, int], ...] = ()) -> "Draft":
        """On another reading of the table, with the same chores. Settings that no longer fit are dropped."""
        earlier, old = (self.dataset, self.setup) if dataset.cases else in_lines(self.dataset, self.setup)
        setup = replace(old, separate_rows=separate_rows)
        if setup.own_rows(dataset.rows) != old.own_rows(earlier.rows):
            setup = replace(setup, dropped_rows=())
        if not any(column.formula for column in dataset.schema):
            dataset = with_chores_of(earlier, dataset)
        return self._fitted(dataset, setup)

    def on_columns_of(self, dataset: Dataset) -> "Draft":
        """On the same rows with other columns. Settings that no longer fit them are dropped."""
        return self._fitted(dataset, self.setup)

    def _fitted(self, dataset: Dataset, old: Setup) -> "Draft":
        names = {column.name for column in dataset.schema}

        def is_there(name: str | None) -> bool:
            found = match_names([name or ""], [column.name for column in self.dataset.schema])
            return name in names or any(self.dataset.schema[at].name in names for at in found.values())

        roles = ("weight_column", "count_column", "group_column", "time_column")
        setup = old.changed(
            target=old.target if is_there(old.target) else dataset.schema[suggest_target(dataset)].name,
            excluded=tuple(filter(is_there, old.excluded)),
            **{role: None for role in roles if not is_there(getattr(old, role))},
        )
        kinds = {
            column.kind for column in (*self.dataset.schema, *dataset.schema) if column.name == old.target
        }
        if len(kinds) > 1:
            setup = replace(setup, task=None, class_weights=None, costs=None, event=None)
        try:
            if setup.where:
                compiled(setup.where, dataset.schema, condition=True)
        except FormulaError as fault:
            note = Note(
                "chore-dropped", f"The filter {setup.where} no longer fits, and is dropped. {fault.cause}"
            )
            dataset, setup = replace(dataset, notes=(*dataset.notes, note)), replace(setup, where="")
        return replace(self, dataset=dataset, setup=setup, recipe=recipe_on(self.recipe, dataset))._suited()

    def with_file(self, role: str, source: Source, progress: Progress = unwatched) -> "Draft":
        """With its "validation" or "test" rows taken from a separate file."""
        lines, setup = in_lines(self.dataset, self.setup)
        # The file has only the raw columns. It needs those that the formulas and the filter read.
        read = columns_read(lines, setup)
        own = replace(setup, excluded=tuple(name for name in setup.excluded if lines.index(name) not in read))
        raw, own = with_file(without_derived(lines), own, role, source, progress)
        raw = with_levels(raw, named_categories(lines.schema, setup.where))
        setup = replace(setup, separate_rows=own.separate_rows)
        return replace(self, dataset=with_derived(raw, lines.schema), setup=setup)

    def recipe_for(self, problem: Problem, training: Ints) -> Recipe:
        """The recipe with its directions tied to the event, so that every fold means the same class."""
        return replace(
            self.recipe, growth=with_event(self.recipe.growth, problem, training, self.setup.event)
        )

    def plan(self, resampling: Resampling) -> tuple[Plan, list[Note]]:
        """For resampling its training rows without growing a tree first, and notes on those rows."""
        problem, partition, notes = build_problem(self.dataset, self.setup)
        if resampling.method in ("cv", "nested"):
            notes += fold_notes(problem, partition, resampling.folds)
        return Plan(problem, partition.training, resampling), notes


def recipe_on(recipe: Recipe, dataset: Dataset) -> Recipe:
    """Without the directions of columns that this table lacks, or that have no order in it."""
    given = list(recipe.growth.monotone.items())
    places = match_names([name for name, _ in given], [column.name for column in dataset.schema])
    kept = dict(given[at] for at, place in places.items() if has_order(dataset.schema[place]))
    return replace(recipe, growth=replace(recipe.growth, monotone=kept))
