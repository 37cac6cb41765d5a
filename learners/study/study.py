"""The Study: one table, the trees grown on it and the edits made to them."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from learners.analysis.ensembles import FittedEnsemble, fit_ensemble
from learners.analysis.tracing import path_of, typed_row
from learners.data.dataset import Dataset
from learners.data.options import Source
from learners.data.target import suggest_target
from learners.ensembles.procedures import Ensemble, EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.evaluation.estimates import Estimate, estimate
from learners.evaluation.methods import Resampling
from learners.export.formats import export
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.settings import Pruning
from learners.reports.estimates import plan_for, procedure_for
from learners.reports.figures import Figures, Preview, figures_of
from learners.scoring.own_rows import OwnRows
from learners.study import edits, splitting
from learners.study.exposure import Exposure
from learners.study.history import History
from learners.study.setup import Setup
from learners.study.state import TreeState, first_state
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.paths import Fingerprint
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_text, sorted_by_kind
from learners.tree.growth import Growth
from learners.tree.ranking import Ranked
from learners.tree.tree import Tree


class Study:
    """Nodes are numbered in preorder over the grown tree, so a cut does not renumber them.

    A refused edit changes nothing, and every other edit of the tree can be undone.
    """

    def __init__(self, dataset: Dataset, n_jobs: int | None = None) -> None:
        if not isinstance(dataset, Dataset):
            raise Refusal("A study needs a Dataset: use read_table for a file, from_frame for a DataFrame.")
        # These three are for the next tree. Each step keeps those that it was grown with.
        self.dataset = dataset
        self.setup = Setup(dataset.schema[suggest_target(dataset)].name)
        self.growth = Growth()
        self.pruning = Pruning()
        self.history = History()
        self.candidates: dict[str, TreeState] = {}
        self.ensembles: dict[str, FittedEnsemble] = {}
        self.reveals: list[TreeState] = []
        self.exposure = Exposure()
        self.revisions: dict[Path, int] = {}  # of each file, as this study last opened or saved it
        self.n_jobs = n_jobs

    @staticmethod
    def open(path: str | os.PathLike[str], progress: Progress = unwatched) -> "Study":
        from learners.study.storage.archive import open_study

        return open_study(path, progress)

    def save(
        self, path: str | os.PathLike[str], progress: Progress = unwatched, *, overwrite: bool = False
    ) -> None:
        """Refuses a file that has changed since this study opened or saved it, unless told to overwrite."""
        from learners.study.storage.archive import save_study

        save_study(self, path, progress, overwrite)

    def snapshot(self) -> "Study":
        """A copy for another thread. It shares the steps, which never change."""
        other = copy(self)
        other.history = copy(self.history)
        other.history.states = list(self.history.states)
        other.history.parents = list(self.history.parents)
        other.candidates = dict(self.candidates)
        other.ensembles = dict(self.ensembles)
        other.reveals = list(self.reveals)
        return other

    @property
    def version(self) -> tuple[object, ...]:
        """Equal for two studies that would be saved alike."""
        held = (
            self.history.changes,
            self.history.position,
            tuple(self.candidates.items()),
            tuple(self.ensembles.items()),
        )
        return self.dataset, self.setup, self.growth, self.pruning, len(self.reveals), *held

    @property
    def sources(self) -> set[Fingerprint]:
        """Of every file that the study has read rows from."""
        datasets = {
            self.dataset,
            *(state.dataset for state in (*self.history.states, *self.candidates.values())),
        }
        return {source for dataset in datasets for source in dataset.sources.values()}

    @property
    def state(self) -> TreeState:
        if self.history.current is None:
            raise Refusal("No tree has been grown yet.")
        return self.history.current

    @property
    def tree(self) -> Tree:
        """The grown tree, including the branches that are cut."""
        return self.state.scored.tree

    def record(self, state: TreeState, amend: bool = False) -> "Study":
        """Make this the current step, unless it changes nothing."""
        last = self.history.current
        if last is None or not (
            state.same_tree(last)
            and np.array_equal(state.locked, last.locked)
            and state.remarks == last.remarks
        ):
            self.history.record(state, amend)
        if last is None or state.scored.partition is not last.scored.partition:
            self.exposure = self.exposure.including(state)
        return self._follow(last)

    def go_to(self, position: int | None) -> "Study":
        last = self.history.current
        self.history.go_to(position)
        return self._follow(last)

    def undo(self) -> "Study":
        return self.go_to(self.history.previous)

    def redo(self) -> "Study":
        return self.go_to(self.history.next)

    def _follow(self, last: TreeState | None) -> "Study":
        """On arriving at another grown tree, its settings become those for the next.

        What has been changed for the next tree since the last one, such as an added file, is kept.
        """
        state = self.history.current
        if state is None or (last and state.scored.partition is last.scored.partition):
            return self
        if last is None or (self.dataset, self.setup) == (last.dataset, last.setup):
            self.dataset, self.setup = state.dataset, state.setup
        if last is None or self.growth == last.scored.growth:
            self.growth = state.scored.growth
        if state.scored.tree.target.regression and self.pruning.criterion in ("pessimistic", "c45"):
            self.pruning = replace(self.pruning, criterion="cost-complexity")
        return self

    # Growing and pruning

    def grow(self, target: str | None = None, *, progress: Progress = unwatched, **settings: Any) -> "Study":
        """Takes the fields of Setup and Growth. Those not given stay as they were."""
        of_setup, of_growth = sorted_by_kind(settings, Setup, Growth)
        if "algorithm" in of_growth:
            of_growth.setdefault("criterion", None)
        setup = self.setup.changed(target=self.setup.target if target is None else str(target), **of_setup)
        growth = replace(self.growth, **of_growth)
        self.record(first_state(self.dataset, setup, growth, self.n_jobs, progress))
        self.setup, self.growth = setup, growth
        return self

    def use_dataset(self, dataset: Dataset, setup: Setup | None = None) -> "Study":
        """Grow the next tree on another reading of the table. Settings that no longer fit it are dropped."""
        names, old = {column.name for column in dataset.schema}, self.setup
        gone = {
            field: None
            for field in ("weight_column", "group_column", "time_column")
            if getattr(old, field) not in names
        }
        self.setup = setup or old.changed(
            target=old.target if old.target in names else dataset.schema[suggest_target(dataset)].name,
            excluded=tuple(name for name in old.excluded if name in names),
            separate_rows=(),
            dropped_rows=old.dropped_rows if dataset.rows == old.own_rows(self.dataset.rows) else (),
            **gone,
        )
        kinds = {
            column.kind for column in (*self.dataset.schema, *dataset.schema) if column.name == old.target
        }
        if len(kinds) > 1:
            self.setup = replace(self.setup, task=None, class_weights=None, costs=None)
        self.dataset = dataset
        return self

    def use_file(self, role: str, source: Source) -> "Study":
        """Take the next tree's "validation" or "test" rows from a separate file."""
        from learners.study.separate_files import with_file

        return self.use_dataset(*with_file(self.dataset, self.setup, role, source))

    def adjust(self, **settings: Any) -> "Study":
        """Change the fields of Pruning, which price every tree and suggest its cuts."""
        self.pruning = replace(self.pruning, **sorted_by_kind(settings, Pruning)[0])
        return self

    def figures(self) -> Figures:
        return figures_of(self.state.scored, self.state.pruned, self.pruning)

    def preview(self, node: int, now: Figures | None = None) -> Preview:
        """The figures now, and after cutting this node or, if it is cut, restoring it."""
        self.state.require_node(node)
        after = self.state.pruned.toggled(node)
        return Preview(node, now or self.figures(), figures_of(self.state.scored, after, self.pruning), after)

    def suggested_cuts(self) -> Ints:
        """The topmost nodes at which the chosen criterion would cut."""
        criterion = self.state.scored.criterion(self.pruning.criterion, self.pruning)
        pruned = self.state.pruned
        return (
            np.empty(0, np.int64) if criterion.obstacle else pruned.new_leaves(pruned.best(criterion.costs))
        )

    def cuts_by_benefit(self) -> Ints:
        """Every split that is not locked, in order of how far cutting it alone lowers the chosen cost."""
        pruned = self.state.pruned
        splits = pruned.split_nodes[~pruned.protected[pruned.split_nodes]]
        return splits[np.argsort(-self.state.benefits(self.pruning)[splits].round(12), kind="stable")]

    def cut(self, node: int) -> "Study":
        self.state.require_node(node)
        return self if self.state.pruned.is_cut[node] else self.record(self.state.toggled(node, self.pruning))

    def restore(self, node: int | None = None) -> "Study":
        """Give a cut node its branches back or, with no node, undo every cut."""
        if node is None:
            return self.record(self.state.unpruned())
        self.state.require_node(node)
        return self.record(self.state.toggled(node, self.pruning)) if self.state.pruned.is_cut[node] else self

    def prune(self, criterion: str | None = None, *, raising: bool = False, **settings: Any) -> "Study":
        """Make all the suggested cuts. Takes the fields of Pruning, and keeps them."""
        pruning = replace(
            self.pruning,
            criterion=criterion or self.pruning.criterion,
            **sorted_by_kind(settings, Pruning)[0],
        )
        state = self.state.pruned_by(pruning, raising)
        self.pruning = pruning
        return self.record(state)

    def prune_to(self, leaves: int) -> "Study":
        """Take the best subtree of the grown tree that has exactly this many leaves."""
        return self.record(self.state.with_leaves(leaves, self.pruning.risk))

    def merge_leaves(self) -> "Study":
        return self.record(self.state.merged())

    def raise_subtree(self, node: int) -> "Study":
        return self.record(self.state.raised(node))

    # Shaping by hand

    def other_splits(self, node: int) -> list[Ranked]:
        return splitting.ranked_at(self.state, node)

    def split(
        self,
        node: int,
        column: str | None = None,
        *,
        threshold: float | str | None = None,
        groups: Sequence[Sequence[str]] | None = None,
        gaps: int | None = None,
        below: str = "keep",
    ) -> "Study":
        """With no threshold or groups, the best split on the column; with no column, on any."""
        index = None if column is None else self.state.dataset.index(column)
        if threshold is not None or groups is not None:
            if index is None:
                raise Refusal("Name the column that the threshold or groups are for.")
            split = splitting.named_split(self.state, index, threshold, groups, gaps)
        else:
            split = splitting.split_for(self.state, node, index)
            split = split if gaps is None else replace(split, gap_branch=gaps)
        return self.record(splitting.with_split(self.state, node, split, below))

    def regrow(self, node: int) -> "Study":
        return self.record(edits.regrown(self.state, node))

    def start_from_root(self) -> "Study":
        return self.record(edits.root_alone(self.state))

    def exclude(self, column: str) -> "Study":
        """Grow the tree again without this column."""
        return self.grow(excluded=(*self.setup.excluded, column))

    def lock(self, node: int, locked: bool = True) -> "Study":
        return self.record(edits.with_lock(self.state, node, locked))

    def override(self, node: int, label: str | None) -> "Study":
        return self.record(edits.with_label(self.state, node, label))

    def annotate(self, node: int, name: str = "", note: str = "") -> "Study":
        return self.record(edits.with_remark(self.state, node, name, note))

    def keep(self, name: str, state: TreeState | None = None) -> "Study":
        """Keep the current tree as a named candidate."""
        require_text("A candidate's name", name)
        if not name.strip() or name.strip() in self.candidates:
            raise Refusal(f"A candidate needs a name of its own, and {name!r} is empty or taken.")
        self.candidates[name.strip()] = replace(state or self.state)
        return self

    def free_name(self, name: str) -> str:
        return next(
            one
            for one in chain([name], (f"{name} ({number})" for number in count(2)))
            if one not in self.candidates
        )

    def go_back_to(self, name: str) -> "Study":
        if name not in self.candidates:
            raise Refusal(f"There is no candidate {name!r}.")
        return self.record(replace(self.candidates[name], label=f"Back to {name}", edited=True))

    def path(self, row: Mapping[str, object]) -> Ints:
        return path_of(self.state, typed_row(self.state, row))[0]

    # Judging and handing over

    def evaluate(
        self,
        method: str = "cv",
        *,
        model: str = "tree",
        by_criterion: bool = False,
        raising: bool = False,
        **settings: Any,
    ) -> Estimate:
        """Resample the training rows. Takes the fields of Resampling and Ensembling."""
        of_resampling, of_ensembling = sorted_by_kind(settings, Resampling, Ensembling)
        if model == "tree" and of_ensembling:
            raise Refusal(f"{min(of_ensembling)} is for an ensemble here. For the tree, pass it to grow.")
        if raising and not by_criterion:
            raise Refusal("Raising is part of pruning by a criterion, so it needs by_criterion=True.")
        usual = Resampling(method, folds=self.state.setup.folds, seed=self.state.setup.seed)
        resampling = replace(usual, **of_resampling)
        tree = procedure_for(self.state, self.pruning, by_criterion, resampling, raising)
        procedure = tree if model == "tree" else EnsembleProcedure(Ensembling(model, **of_ensembling))
        return estimate(plan_for(self.state, resampling), procedure, self.n_jobs)

    def keep_ensemble(self, model: str, **settings: Any) -> "Study":
        """Fit an ensemble on the training rows, to be saved with the study and used for scoring."""
        self.ensembles[model] = fit_ensemble(
            self.state, Ensembling(model, **sorted_by_kind(settings, Ensembling)[0])
        )
        return self

    def reveal_test(self) -> float:
        """The error on the sealed test rows. Each look at a different tree is counted."""
        test = self.state.scored.test
        if test is None:
            raise Refusal("No test rows are held out.")
        if not self.test_revealed:
            self.reveals.append(self.state)
        return test.error(self.state.pruned)

    @property
    def test_revealed(self) -> bool:
        return any(self.state.answers_like(seen) for seen in self.reveals)

    @property
    def sealed_rows(self) -> Ints:
        """Of the table for the next tree: a separate test file's rows, and the current tree's test rows."""
        spans = [np.arange(start, end) for role, start, end in self.setup.separate_rows if role == "test"]
        state, own = self.history.current, self.setup.own_rows(self.dataset.rows)
        if state and state.own_rows == own:
            spans.append(state.scored.partition.test[state.scored.partition.test < own])
        return np.concatenate([np.empty(0, np.int64), *spans])

    def refit_on_all_rows(self, refitted: TreeState | None = None) -> "Study":
        """This uses the test rows, so it counts as a look at them."""
        refitted = refitted or self.state.refitted()
        if self.state.scored.test:
            self.reveal_test()
        added = [
            f"The {role} file was added after this tree was grown, so it is kept for the next tree."
            for role, _, _ in self.setup.separate_rows
            if self.dataset.sources.get(role) != self.state.dataset.sources.get(role)
        ]
        exposure = self.exposure
        self.record(replace(refitted, notes=(*refitted.notes, *added)))
        self.exposure = exposure  # the look is what records this use of the test rows
        return self

    def model(self) -> Model:
        return self.state.model()

    def scorer(self, name: str = "tree") -> tuple[Model, Ensemble | None, OwnRows]:
        """What `score_file` needs for the current tree, or for a kept ensemble."""
        if name != "tree" and name not in self.ensembles:
            raise Refusal(f"This study keeps no {name}. It has: {', '.join(['tree', *self.ensembles])}.")
        state = self.state if name == "tree" else self.ensembles[name].state
        sizes = (state.own_rows, *(end - start for _, start, end in state.setup.separate_rows))
        own = OwnRows(state.scored.problem, state.scored.partition, sizes)
        model = replace(state.model(), sources=tuple(self.sources))
        return model, None if name == "tree" else self.ensembles[name].ensemble, own

    def rules(self) -> str:
        return rules_text(self.model())

    def export(self, name: str, progress: Progress = unwatched, **options: str) -> tuple[bytes, str]:
        """The content, and the result of its self-check if it has one. `options` are for SQL."""
        exported = export(self.model(), name, values=self.state.dataset.values, progress=progress, **options)
        return exported.content, exported.check
