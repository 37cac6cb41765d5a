"""The Study: one table, the trees grown on it and the edits made to them."""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from learners.arrays import Ints
from learners.data.dataset import Dataset
from learners.errors import Refusal
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.progress import Progress, unwatched
from learners.pruning.settings import Pruning
from learners.study.figures import Figures, Preview, figures_of
from learners.study.history import History
from learners.study.setup import Setup
from learners.study.steps import Step, first_step
from learners.tree.growth import Growth
from learners.tree.tree import Tree

_Settings = TypeVar("_Settings", Setup, Growth, Pruning)


def _own(kind: type[_Settings], settings: dict[str, Any]) -> dict[str, Any]:
    return {field.name: settings[field.name] for field in fields(kind) if field.name in settings}


def _refuse_unknown(settings: dict[str, Any], *kinds: type) -> None:
    known = [field.name for kind in kinds for field in fields(kind)]
    for name in settings.keys() - known:
        raise Refusal(f"There is no setting {name!r}. The settings are {', '.join(known)}.")


class Study:
    """Nodes are numbered in preorder over the grown tree, so a cut does not renumber them.

    A refused edit changes nothing, and every other edit can be undone.
    """

    def __init__(self, dataset: Dataset, n_jobs: int | None = None) -> None:
        self.dataset = dataset  # for the next tree; each step keeps the one that it was grown on
        self.n_jobs = n_jobs
        self.pruning = Pruning()
        self.history = History()
        self.reveals: list[Step] = []

    @property
    def step(self) -> Step:
        if self.history.current is None:
            raise Refusal("No tree has been grown yet.")
        return self.history.current

    @property
    def tree(self) -> Tree:
        """The grown tree, including the branches that are cut."""
        return self.step.grown.tree

    def grow(self, target: str | None = None, *, progress: Progress = unwatched, **settings: Any) -> "Study":
        """Takes the fields of Setup and Growth. Those not given stay as they were for the current tree."""
        _refuse_unknown(settings, Setup, Growth)
        last = self.history.current
        if last and target in (None, last.setup.target):
            setup, growth = last.setup, last.grown.growth
        elif target is None:
            raise Refusal("Name the target column to grow the first tree.")
        else:
            setup, growth = Setup(target), Growth()
        setup, growth = replace(setup, **_own(Setup, settings)), replace(growth, **_own(Growth, settings))
        return self.record(first_step(self.dataset, setup, growth, self.n_jobs, progress))

    def record(self, step: Step, amend: bool = False) -> "Study":
        """Make this the current step, unless it changes nothing."""
        last = self.history.current
        if last is None or not step.same_tree(last):
            self.history.record(step, amend)
        self._follow_tree()
        return self

    def adjust(self, **settings: Any) -> "Study":
        """Change the fields of Pruning, which price every tree and suggest its cuts."""
        _refuse_unknown(settings, Pruning)
        self.pruning = replace(self.pruning, **settings)
        return self

    def figures(self) -> Figures:
        return figures_of(self.step.grown, self.step.pruned, self.pruning)

    def preview(self, node: int, now: Figures | None = None) -> Preview:
        """The figures now, and after cutting this node or, if it is cut, restoring it."""
        self.step.require_node(node)
        after = self.step.pruned.toggled(node)
        return Preview(node, now or self.figures(), figures_of(self.step.grown, after, self.pruning), after)

    def suggested_cuts(self) -> Ints:
        """The topmost nodes at which the chosen criterion would cut."""
        criterion, pruned = self.step.grown.criterion(self.pruning.criterion, self.pruning), self.step.pruned
        return (
            np.empty(0, np.int64) if criterion.obstacle else pruned.new_leaves(pruned.best(criterion.costs))
        )

    def cut(self, node: int) -> "Study":
        self.step.require_node(node)
        return self if self.step.pruned.is_cut[node] else self.record(self.step.toggled(node))

    def restore(self, node: int | None = None) -> "Study":
        """Give a cut node its branches back or, with no node, undo every cut."""
        if node is None:
            return self.record(self.step.unpruned())
        self.step.require_node(node)
        return self.record(self.step.toggled(node)) if self.step.pruned.is_cut[node] else self

    def prune(
        self,
        criterion: str | None = None,
        *,
        raising: bool = False,
        progress: Progress = unwatched,
        **settings: Any,
    ) -> "Study":
        """Make all the suggested cuts. Takes the fields of Pruning, and keeps them."""
        _refuse_unknown(settings, Pruning)
        pruning = replace(self.pruning, criterion=criterion or self.pruning.criterion, **settings)
        step = self.step.pruned_by(pruning, raising, progress)
        self.pruning = pruning
        return self.record(step)

    def prune_to(self, leaves: int) -> "Study":
        """Take the best subtree of the grown tree that has exactly this many leaves."""
        return self.record(self.step.with_leaves(leaves, self.pruning.risk))

    def merge_leaves(self) -> "Study":
        return self.record(self.step.merged())

    def raise_subtree(self, node: int) -> "Study":
        return self.record(self.step.raised(node))

    def go_to(self, position: int) -> "Study":
        self.history.go_to(position)
        self._follow_tree()
        return self

    def undo(self) -> "Study":
        return self.go_to(self.history.position - 1)

    def redo(self) -> "Study":
        return self.go_to(self.history.position + 1)

    def reveal_test(self) -> float:
        """The error on the sealed test rows. Each look at a different tree is counted."""
        test = self.step.grown.test
        if test is None:
            raise Refusal("No test rows are held out.")
        if not self.test_revealed:
            self.reveals.append(self.step)
        return test.error(self.step.pruned)

    @property
    def test_revealed(self) -> bool:
        return any(self.step.same_tree(seen) for seen in self.reveals)

    def model(self) -> Model:
        return self.step.model()

    def rules(self) -> str:
        return rules_text(self.model())

    def _follow_tree(self) -> None:
        """The default criterion has no meaning for a numeric target, so move to one that has."""
        step = self.history.current
        if step and step.grown.tree.target.regression and self.pruning.criterion in ("pessimistic", "c45"):
            self.pruning = replace(self.pruning, criterion="cost-complexity")
