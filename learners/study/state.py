"""One state of the work: a tree, and the cuts, locks, names and overrides that lie beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from learners.data.dataset import Dataset
from learners.data.summary import likely_leaks
from learners.evaluation.partition import Partition
from learners.evaluation.recipe import FULL, PRUNED, Recipe
from learners.evaluation.resampling import Plan
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.scored_tree import ScoredTree
from learners.export.model import Model
from learners.export.phrases import Phrases, one_line
from learners.pruning.cuts import Pruned, Remark
from learners.pruning.settings import Pruning
from learners.scoring.own_rows import OwnRows
from learners.study.draft import Draft
from learners.study.problems import build_problem, fold_notes
from learners.study.setup import Setup
from learners.study.steps import UNKNOWN, Step, Steps, call, chore_steps, extended, first_steps
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.notes import Note
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import counted
from learners.tree.growth import ALGORITHMS
from learners.tree.problem import Problem, Target
from learners.tree.tree import STOP_REASONS, Tree


@dataclass(frozen=True, eq=False)
class TreeState:
    """It never changes, so any thread can use it. States with the same splits share one `base`."""

    label: str  # in History
    dataset: Dataset
    setup: Setup
    base: ScoredTree  # with no overrides
    cuts: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    locked: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    remarks: Mapping[int, Remark] = field(default_factory=dict)
    overrides: Mapping[int, float] = field(default_factory=dict)  # classes set by hand
    notes: tuple[Note, ...] = ()
    edited: bool = False  # whether anything has been done since the tree was grown
    tuned: bool = False  # whether the validation rows chose its cuts
    steps: Steps = ()  # the calls that repeat it; none if it was saved without them

    @cached_property
    def scored(self) -> ScoredTree:
        return self.base.with_overrides(self.overrides)

    @cached_property
    def pruned(self) -> Pruned:
        return Pruned(self.tree, self.cuts, self.locked, self.remarks)

    @property
    def tree(self) -> Tree:
        """The grown tree, including the branches that are cut."""
        return self.scored.tree

    @property
    def problem(self) -> Problem:
        return self.base.problem

    @property
    def partition(self) -> Partition:
        return self.base.partition

    @property
    def target(self) -> Target:
        return self.base.tree.target

    @property
    def event(self) -> int | None:
        """The position of the class of interest. Unless one is chosen, it is the rarer of two, or none."""
        chosen = self.setup.event
        return self.base.tree.rarer_class if chosen is None else self.target.position_of(chosen)

    @cached_property
    def phrases(self) -> Phrases:
        """For the nodes of the grown tree, cut or not."""
        return Phrases(Model(self.tree, self.dataset.schema), self.pruned.leaf_nodes)

    @property
    def own_rows(self) -> int:
        return self.setup.own_rows(self.dataset.rows)

    def rows_to_recognise(self) -> OwnRows:
        """For telling the study's own rows from new ones in a file."""
        spans = [(0, self.own_rows), *((start, end) for _, start, end in self.setup.separate_rows)]
        dataset = self.dataset
        counts = (
            dataset.values[dataset.index(dataset.cases.column)] if dataset.cases else np.ones(dataset.rows)
        )
        sizes = tuple(int(np.count_nonzero(counts[start:end])) for start, end in spans)
        return OwnRows(self.problem, self.partition, sizes)

    def is_independent(self, card: Scorecard) -> bool:
        """Whether these rows had no hand in the tree. Only then do they give an interval or a verdict."""
        return not card.trained_on and not (self.tuned and card.rows is self.partition.validation)

    def same_tree(self, other: "TreeState") -> bool:
        """Whether the two predict alike. Locks and names make no difference."""
        same_splits = self.base is other.base and self.overrides == other.overrides
        return same_splits and np.array_equal(self.pruned.leaf_nodes, other.pruned.leaf_nodes)

    def require_node(self, node: int) -> None:
        numbered = isinstance(node, int | np.integer) and 0 <= node < len(self.tree)
        if not numbered or not self.pruned.present[node]:
            raise Refusal(f"Node {node} is not in the current tree.")

    def model(self) -> Model:
        """The current tree by itself. It knows nothing of a class that only the test rows have."""
        dataset = self.dataset
        alone = self.pruned.alone()
        tree = alone.tree
        names = {
            node: remark.name for node, remark in alone.remarks.items() if remark.name and tree.is_leaf[node]
        }
        sources = tuple(dataset.sources.values())
        model = Model(
            tree,
            dataset.schema,
            dataset.options,
            sources,
            self.event,
            names,
            self.setup.where,
            dataset.count_column,
        )
        return model.without_sealed_classes()

    def recipe(self, pruning: Pruning, by_criterion: bool = False) -> Recipe:
        """How to make a tree like this one from other rows: pruned by the criterion, or to this size."""
        is_whole = self.base.as_grown and not len(self.cuts)
        size: str | int = FULL if is_whole else self.pruned.leaves
        return replace(self.base.recipe, pruning=pruning, size=PRUNED if by_criterion else size)

    def plan(self, method: str = "cv", **settings: Any) -> Plan:
        """For resampling the training rows. With no settings, these are the curve's folds."""
        resampling = replace(self.base.plan.resampling, method=method, **settings)
        return replace(self.base.plan, resampling=resampling)

    def alone(self) -> "TreeState":
        """With the cut branches gone for good."""
        return replace(self.then("", self.pruned.alone()), label=self.label, tuned=self.tuned)

    def steps_then(self, *more: Step) -> Steps:
        return reduce(extended, more, self.steps) if self.steps else ()

    def after_chore_on(self, last: "TreeState") -> "TreeState":
        """With the steps of the chore that made this state of the last one."""
        steps = list(chore_steps(last.dataset, self.dataset))
        if self.setup.where != last.setup.where:
            steps.append(call("keep_rows", self.setup.where or None))
        if not steps and not np.array_equal(self.partition.training, last.partition.training):
            steps.append(Step(UNKNOWN, about=self.label))
        return replace(self, steps=last.steps_then(*steps))

    def then(self, action: str, pruned: Pruned, *steps: Step, guide: Pruning | None = None) -> "TreeState":
        """The state that an edit leads to. `steps` repeat it, and `guide` is any pruning that chose it."""
        tree, base = pruned.tree, self.base
        if tree is not self.tree:
            base = base.with_tree(replace(tree, overrides={}) if tree.overrides else tree)
        tuned = self.tuned or (guide is not None and guide.uses_validation and bool(base.validation))
        made = replace(
            self,
            label=f"{one_line(action)} · {counted(pruned.leaves, 'leaf')}",
            base=base,
            cuts=pruned.cuts,
            locked=pruned.locked,
            remarks=pruned.remarks,
            overrides=tree.overrides,
            edited=True,
            steps=self.steps_then(*steps or [Step(UNKNOWN, about=action)]),
            tuned=tuned and len(pruned.cuts) > 0,
        )
        if made.tree is tree:
            vars(made)["pruned"] = pruned  # with whatever has been worked out from it already
        return made


def first_state(draft: Draft, n_jobs: int | None = None, progress: Progress = unwatched) -> TreeState:
    """Grow the draft's tree."""
    progress(0)
    dataset, setup, recipe = draft.dataset, draft.setup, draft.recipe
    problem, partition, notes = build_problem(dataset, setup)
    if setup.event is not None:
        problem.target.position_of(setup.event)
    notes += fold_notes(problem, partition, recipe.folds)
    recipe = draft.recipe_for(problem, partition.training)
    scored = ScoredTree.grow(recipe, problem, partition, setup.seed, n_jobs, part(progress, 0.02, 0.98))
    tree = scored.tree
    if len(tree) == 1:
        why = STOP_REASONS[int(tree.stop[0])] if problem.features else "there is no column to split on"
        notes.append(Note("single-leaf", f"The tree is a single leaf, because {why}."))
    else:
        notes += _leak_at_root(dataset, dataset.index(setup.target), tree, partition.training)
    label = f"Grow {ALGORITHMS[recipe.growth.algorithm].label} · {counted(tree.leaves, 'leaf')}"
    return TreeState(
        label, dataset, setup, scored, notes=tuple(notes), steps=first_steps(replace(draft, recipe=recipe))
    )


def _leak_at_root(dataset: Dataset, target: int, tree: Tree, rows: Ints) -> list[Note]:
    """A column that gives the target away wins the first split, so no other needs checking."""
    columns = [target, int(tree.feature[0])]
    pair = Dataset(dataset.name, tuple(dataset.schema[column] for column in columns), dataset.values[columns])
    return [leak.note for leak in likely_leaks(pair, 0, rows, classes=not tree.target.regression)]
