"""The Study: one table, the trees grown on it and the edits made to them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from learners import workflow
from learners.analysis.columns import sealed_rows
from learners.analysis.drift import Trial, try_on
from learners.analysis.line import line_by_costs, line_by_rate, line_by_share
from learners.analysis.segments import Extra, NewRows, Segments, segments_of
from learners.data.dataset import Dataset
from learners.data.formulas.deriving import FormulaPreview
from learners.data.options import ReadOptions, Source
from learners.ensembles.procedures import Ensemble
from learners.ensembles.settings import Ensembling
from learners.evaluation.cross_validation import CrossValidation
from learners.evaluation.estimates import Estimate
from learners.evaluation.methods import Resampling
from learners.evaluation.pricing import Figures, Preview, Pricing
from learners.evaluation.recipe import PRUNED, Recipe
from learners.evaluation.rounding import Rounding, round_further
from learners.export.formats import export
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.criteria import BY_NAME
from learners.pruning.paths import nodes_passed
from learners.pruning.settings import RISKS, Pruning
from learners.reports.notebook import study_html, study_in_words
from learners.reports.segments import segment_records
from learners.scoring.own_rows import OwnRows
from learners.study import chores, edits, splitting
from learners.study.chore_methods import ChoreMethods
from learners.study.chores import Chore, derived_row
from learners.study.choring import Change, done
from learners.study.decisions import recosted, with_line
from learners.study.directing import with_direction
from learners.study.draft import Draft
from learners.study.ensembles import FittedEnsemble, fit_ensemble
from learners.study.folds import FoldCache
from learners.study.following import DraftSteps, followed
from learners.study.held_out import with_held_out
from learners.study.refresh import Refresh, refreshed
from learners.study.script import script_of
from learners.study.splitting import Thresholds
from learners.study.state import TreeState, first_state
from learners.study.steps import file_step, reading_step
from learners.study.storage.archive import Contents, read_study, write_study
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.paths import AnyPath, Fingerprint, resolved
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_choice, require_text, require_whole, sorted_by_kind
from learners.tree.ranking import Ranked
from learners.tree.splits import Gaps
from learners.tree.tree import Tree
from learners.workflow import Comparison

if TYPE_CHECKING:
    import pandas as pd


class Study(ChoreMethods):
    """A table, the trees grown on it, and the edits made to them. It is what the window shows.

    Nodes are numbered in preorder over the grown tree, so a cut does not renumber them. An edit returns
    the study, and can be undone. A refused edit changes nothing.

    Parameters
    ----------
    dataset : Dataset
        From `read_table` or `from_frame`.
    n_jobs : int, optional
        The number of threads. By default, one for each core.
    """

    def __init__(self, dataset: Dataset, n_jobs: int | None = None) -> None:
        if not isinstance(dataset, Dataset):
            raise Refusal("A study needs a Dataset: use read_table for a file, from_frame for a DataFrame.")
        self.n_jobs = n_jobs
        self._take(Contents(Draft.of(dataset)))
        self._revisions: dict[Path, int] = {}  # of each file, as this study last opened or saved it
        self._folds = FoldCache()
        self._draft_steps = DraftSteps()

    def _take(self, contents: Contents) -> None:
        self.draft, self.history, self.seal = contents.draft, contents.history, contents.seal
        self.candidates, self.ensembles = contents.candidates, contents.ensembles

    def _contents(self) -> Contents:
        return Contents(
            self.draft, self.history.copy(), self.seal, dict(self.candidates), dict(self.ensembles)
        )

    @classmethod
    def open(cls, path: AnyPath, progress: Progress = unwatched) -> "Study":
        """Open a saved study."""
        contents, revision = read_study(path, progress)
        study = cls(contents.draft.dataset)
        study._take(contents)
        study._revisions[resolved(path)] = revision
        return study

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, sample_weight: Any = None, n_jobs: int | None = None
    ) -> "Study":
        """A study of a fitted scikit-learn tree, given the X, y and sample_weight that it was fitted on."""
        from learners.study.adopting import adopted  # which loads scikit-learn

        state = adopted(estimator, X, y, sample_weight, n_jobs)
        return cls(state.dataset, n_jobs).record(state)

    def __repr__(self) -> str:
        return f"<Study of {study_in_words(self.dataset, self.history.current)}>"

    def _repr_html_(self) -> str:
        state = self.history.current
        return study_html(self.dataset, state, state is not None and self.test_revealed)

    def take_over(self, other: "Study") -> "Study":
        """Take all the work of a copy of this study, such as one that was edited in a window."""
        self._take(other._contents())
        self._folds, self._draft_steps = other._folds.copy(), other._draft_steps
        return self

    def save(self, path: AnyPath, progress: Progress = unwatched, *, overwrite: bool = False) -> None:
        """Save the table, the trees and their history in one file.

        Parameters
        ----------
        path : str or path
        overwrite : bool
            Replace the file even if something else has saved it since this study opened or saved it.
        """
        expected = None if overwrite else self._revisions.get(resolved(path))
        self._revisions[resolved(path)] = write_study(self._contents(), path, expected, progress)

    def snapshot(self) -> "Study":
        """A copy for another thread. It shares the states, which never change."""
        other = copy(self)
        other._take(self._contents())
        other._folds = self._folds.copy()
        return other

    @property
    def version(self) -> tuple[object, ...]:
        """Equal for two studies that would be saved alike."""
        place = self.history.changes, self.history.position
        return self.draft, self.seal, place, dict(self.candidates), dict(self.ensembles)

    @property
    def dataset(self) -> Dataset:
        """The table for the next tree."""
        return self.draft.dataset

    @property
    def state(self) -> TreeState:
        """The current tree, with its rows and its cuts."""
        if self.history.current is None:
            raise Refusal("No tree has been grown yet.")
        return self.history.current

    @property
    def tree(self) -> Tree:
        """The grown tree's arrays, including the branches that are cut."""
        return self.state.tree

    @property
    def pruning(self) -> Pruning:
        """The pruning settings in force for the current tree."""
        state = self.history.current
        return self.draft.recipe.pruning.suited_to(
            state.target.regression if state else self.draft.regression
        )

    # History

    def record(self, state: TreeState, amend: bool = False) -> "Study":
        """Make this the current state, unless it changes nothing. To amend is to replace the latest."""
        last = self.history.current
        if (
            last
            and state.same_tree(last)
            and (state.remarks, state.event) == (last.remarks, last.event)
            and np.array_equal(state.locked, last.locked)
        ):
            return self
        self.history.record(state, amend)
        if last is None or state.partition is not last.partition:
            self.seal = self.seal.including(state)
        return self._follow(last)

    def go_to(self, position: int | None) -> "Study":
        """Go to a step of the history."""
        last = self.history.current
        self.history.go_to(position)
        return self._follow(last)

    @property
    def can_undo(self) -> bool:
        return bool(self._draft_steps.earlier) or self.history.previous is not None

    @property
    def can_redo(self) -> bool:
        return bool(self._draft_steps.later) or self.history.next is not None

    def undo(self) -> "Study":
        """Go back one step."""
        if not self._draft_steps.earlier:
            return self.go_to(self.history.previous)
        self.draft, self._draft_steps = self._draft_steps.back(self.draft)
        return self

    def redo(self) -> "Study":
        """Go forward one step."""
        if not self._draft_steps.later:
            return self.go_to(self.history.next)
        self.draft, self._draft_steps = self._draft_steps.forward(self.draft)
        return self

    def _follow(self, last: TreeState | None) -> "Study":
        state = self.history.current
        if state is None or state is last:
            return self
        self._draft_steps = DraftSteps()
        return self.plan_next(followed(self.draft, last, state))

    def keep(self, name: str, state: TreeState | None = None) -> "Study":
        """Keep the current tree as a candidate with this name."""
        require_text("A candidate's name", name)
        if not name.strip() or name.strip() in self.candidates:
            raise Refusal(f"A candidate needs a name of its own, and {name!r} is empty or taken.")
        self.candidates[name.strip()] = replace(state or self.state)
        return self

    def discard(self, name: str) -> "Study":
        """Remove a candidate. This cannot be undone."""
        self.candidates.pop(name, None)
        return self

    def free_name(self, name: str) -> str:
        """This name for a candidate, numbered if it is taken."""
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        return next(one for one in names if one not in self.candidates)

    def go_back_to(self, name: str) -> "Study":
        """Make a candidate the current tree."""
        if name not in self.candidates:
            raise Refusal(f"There is no candidate {name!r}.")
        return self.record(replace(self.candidates[name], label=f"Back to {name}", edited=True))

    # Chores

    def record_change(self, change: Change) -> "Study":
        """Take the result of a chore, from `done`."""
        before = self.draft
        if change.state is not None:
            self.record(change.state.after_chore_on(self.state))
        elif change.draft != before:
            self._draft_steps = self._draft_steps.after(before)
        return self.plan_next(change.draft)

    def _do(self, chore: Chore) -> Self:
        self.record_change(done(chore, self.draft, self.history.current))
        return self

    def rederive(self, name: str, formula: str) -> "Study":
        """Give a derived column another formula."""
        return self._do(chores.rederive(name, formula))

    def unmark_missing(self, column: str, word: object, source: Source) -> "Study":
        """Take back one of a column's missing-value codes. `source` is the table's file."""
        return self._do(chores.unmark_missing(column, str(word), source))

    def preview_formula(self, text: str, *, condition: bool = False) -> FormulaPreview:
        """What `derive`, or for a condition `keep_rows`, would give. A fault raises FormulaError."""
        sealed = sealed_rows(self.draft, self.history.current)
        return chores.preview_formula(self.draft, text, sealed, condition=condition)

    # Growing

    def plan_next(self, draft: Draft) -> "Study":
        """Set the table and the settings for the next tree."""
        self.draft = draft
        return self

    def set_up(self, target: str, **settings: Any) -> "Study":
        """Choose the target and the settings of `grow`, without growing yet."""
        return self.plan_next(self.draft.changed(target=str(target), **settings))

    def use_file(self, role: str, source: Source) -> "Study":
        """Take the "validation" or "test" rows from a separate file, for the current tree and the next."""
        draft = self.draft.with_file(role, source)
        return self.record_file(draft, with_held_out(self.history.current, self.draft, draft, role))

    def record_file(self, draft: Draft, state: TreeState | None) -> "Study":
        """Take a draft that has a new separate file, with the tree that it scores if there is one."""
        if state is not None:
            sources = state.dataset.sources
            roles = [role for role in sources if sources[role] != self.state.dataset.sources.get(role)]
            self.record(
                replace(state, steps=state.steps_then(*(file_step(role, state.dataset) for role in roles)))
            )
            draft = replace(draft, dataset=state.dataset)
        return self.plan_next(draft)

    def refresh(
        self, table: Dataset | Source, progress: Progress = unwatched, options: ReadOptions | None = None
    ) -> "Study":
        """Put the current tree, with its cuts, locks, names and overrides, on a new table and recount it.

        Rows are held out as before. `state.notes` then names the segments that are empty or thin.

        Parameters
        ----------
        table : Dataset, str or path
            It needs the target and the tested columns. For a DataFrame, use `from_frame`.
        options : ReadOptions, optional
            How to read a file. By default, as the study's table was read.
        """
        return self.record_refresh(refreshed(self.state, self.seal, table, progress, options))

    def record_refresh(self, refresh: Refresh) -> "Study":
        """Make a refreshed tree the current one. Its table and setup become those for the next tree."""
        state = refresh.state
        self.record(replace(state, steps=self.state.steps_then(reading_step("refresh", state.dataset))))
        for owner, rows in refresh.used:
            self.seal = self.seal.with_used(owner, rows)
        return self.plan_next(
            replace(self.draft, dataset=state.dataset, setup=state.setup).on_columns_of(state.dataset)
        )

    def grow(self, target: str | None = None, *, progress: Progress = unwatched, **settings: Any) -> "Study":
        """Grow a tree, and leave it unpruned.

        Parameters
        ----------
        target : str, optional
            The column to predict.
        **settings
            The fields of Setup and Growth, and `folds`. Those not given stay as they were.
        """
        draft = self.draft.changed(**settings, **({} if target is None else {"target": str(target)}))
        return self._grow(draft, progress)

    def _grow(self, draft: Draft, progress: Progress = unwatched) -> "Study":
        state = first_state(draft, self.n_jobs, progress)
        return self.record(state).plan_next(replace(draft, recipe=state.base.recipe, has_target=True))

    def fit(self, recipe: Recipe) -> "Study":
        """Grow a tree by a Recipe, and bring it to the recipe's size."""
        return self._grow(replace(self.draft, recipe=recipe))._size(recipe.size, recipe.pruning)

    def exclude(self, column: str) -> "Study":
        """Grow the tree again without this column."""
        return self.grow(excluded=(*self.draft.setup.excluded, column))

    # Pruning

    def adjust(self, **settings: Any) -> "Study":
        """Change the fields of Pruning, which price every tree and suggest its cuts.

        The recommendation has no settings, so giving another criterion's, such as `omega`, chooses that one.
        """
        recipe = self.draft.recipe.with_pruning(**self._with_criterion(settings))
        return self.plan_next(replace(self.draft, recipe=recipe))

    def _with_criterion(self, settings: dict[str, Any]) -> dict[str, Any]:
        owners = [name for name, one in BY_NAME.items() if settings.keys() & {*one.parameters} - {"risk"}]
        return (
            {"criterion": owners[0]} | settings if owners and self.pruning.criterion == "auto" else settings
        )

    @property
    def has_folds(self) -> bool:
        """Whether the current tree has been cross-validated."""
        return self._folds.has(self.state, self.pruning.sequence_risk)

    def remember_folds(self, state: TreeState, risk: str, folds: CrossValidation | None) -> "Study":
        """Keep folds that were run elsewhere."""
        self._folds.remember(state, risk, folds)
        return self

    def cross_validation(
        self, progress: Progress = unwatched, risk: str | None = None
    ) -> CrossValidation | None:
        """The cross-validated error of each size. It is None if there are too few rows for folds."""
        return self._folds.run(self.state, risk or self.pruning.sequence_risk, progress)

    @property
    def pricing(self) -> Pricing:
        """The current tree's costs, with the folds if they have been run."""
        folds = self.cross_validation() if self.has_folds else None
        return Pricing(self.state.scored, self.pruning, folds, self.state.event)

    def _pricing_for_cuts(self, pruning: Pruning) -> Pricing:
        folds = self.cross_validation(risk=pruning.sequence_risk) if pruning.uses_folds else None
        return Pricing(self.state.scored, pruning, folds)

    def _size(self, size: str | int, pruning: Pruning) -> "Study":
        pricing = self._pricing_for_cuts(pruning) if size == PRUNED else Pricing(self.state.scored, pruning)
        return self.record(edits.sized(self.state, size, pricing))

    def figures(self) -> Figures:
        """The current tree's size, errors and costs."""
        return self.pricing.figures(self.state.pruned)

    def preview(self, node: int) -> Preview:
        """The figures now, and after cutting this node or, if it is cut, restoring it."""
        self.state.require_node(node)
        return self.pricing.preview(self.state.pruned, node)

    def suggested_cuts(self) -> Ints:
        """The topmost nodes at which `prune` would cut."""
        return self._pricing_for_cuts(self.pruning).suggested_cuts(self.state.pruned)

    def cuts_by_benefit(self) -> Ints:
        """Every split that is not locked, in order of how far cutting it alone lowers the chosen cost."""
        return self._pricing_for_cuts(self.pruning).cuts_by_benefit(self.state.pruned)

    def cut(self, node: int) -> "Study":
        """Make this node a leaf."""
        self.state.require_node(node)
        return (
            self
            if self.state.pruned.is_cut[node]
            else self.record(edits.toggled(self.state, node, self.pruning))
        )

    def restore(self, node: int | None = None) -> "Study":
        """Give a cut node its branches back or, with no node, undo every cut."""
        if node is None:
            return self.record(edits.unpruned(self.state))
        self.state.require_node(node)
        return (
            self.record(edits.toggled(self.state, node, self.pruning))
            if self.state.pruned.is_cut[node]
            else self
        )

    def prune(self, criterion: str | None = None, *, raising: bool = False, **settings: Any) -> "Study":
        """Make all the suggested cuts.

        Parameters
        ----------
        criterion : str, optional
            The cost to lower, such as "pessimistic", "c45" or "mdl". By default it is the one last chosen,
            and at first "auto", the recommended tree.
        raising : bool
            Let C4.5's pruning raise subtrees too.
        **settings
            The other fields of Pruning. The study keeps them.
        """
        settings |= {"raising": raising} | ({} if criterion is None else {"criterion": criterion})
        settings = self._with_criterion(settings)
        return self._size(PRUNED, self.pruning.changed(**settings)).adjust(**settings)

    def prune_to(self, leaves: int) -> "Study":
        """Take the best subtree of the grown tree with this many leaves, or the nearest smaller size."""
        require_whole("The number of leaves", leaves, 1)
        return self._size(leaves, self.pruning)

    def prune_to_step(self, step: int, risk: str | None = None) -> "Study":
        """Take a tree of the weakest-link sequence, in which step 0 is the largest."""
        require_whole("The step", step, 0)
        risk = risk or self.pruning.sequence_risk
        require_choice("The risk", risk, RISKS)
        last = len(self.state.scored.sequence(risk).leaves) - 1
        return self.record(edits.at_step(self.state, min(step, last), risk))

    def merge_leaves(self) -> "Study":
        """Cut each subtree whose leaves all predict the same class."""
        return self.record(edits.merged(self.state))

    def preview_rounding(self) -> Rounding:
        """The thresholds that `round_thresholds` would move, and what that costs under cross-validation."""
        return round_further(self.state.scored, self.state.pruned)

    def round_thresholds(self, rounding: Rounding | None = None) -> "Study":
        """Round every threshold further, as far as cross-validation cannot tell the difference."""
        return self.record(edits.rounded(self.state, rounding or self.preview_rounding()))

    # Shaping by hand

    def other_splits(self, node: int) -> list[Ranked]:
        """Every column's best split at this node, the best first."""
        return splitting.ranked_at(self.state, node)

    def split(
        self,
        node: int,
        column: str | None = None,
        *,
        threshold: Thresholds | None = None,
        groups: Sequence[Sequence[str]] | None = None,
        gaps: Gaps = None,
        below: str = "keep",
    ) -> "Study":
        """Give a node another split.

        Parameters
        ----------
        node : int
        column : str, optional
            By default, the column with the best split.
        threshold : number, date or a list of them, optional
            Where an ordered column is parted. With neither this nor `groups`, the best split is taken.
        groups : list of lists of str, optional
            The categories of each branch.
        gaps : int or "own", optional
            The branch for missing values, counted from 0. By default, the one with the most rows.
        below : {"keep", "regrow", "leaves"}
            What becomes of the branches.
        """
        split = splitting.chosen_split(self.state, node, column, threshold, groups, gaps)
        return self.record(splitting.with_split(self.state, node, split, below))

    def raise_subtree(self, node: int) -> "Study":
        """Put this node's subtree in its parent's place."""
        return self.record(edits.raised(self.state, node))

    def regrow(self, node: int) -> "Study":
        """Grow this node's branch afresh."""
        return self.record(edits.regrown(self.state, node))

    def start_from_root(self) -> "Study":
        """Drop every split, to grow the tree by hand."""
        return self.record(edits.root_alone(self.state))

    def lock(self, node: int, locked: bool = True) -> "Study":
        """Keep automatic pruning from changing this node."""
        return self.record(edits.with_lock(self.state, node, locked))

    def override(self, node: int, label: str | None) -> "Study":
        """Make a leaf predict this class or, with None, the one that its rows call for."""
        return self.record(edits.with_label(self.state, node, label))

    def annotate(self, node: int, name: str = "", note: str = "") -> "Study":
        """Give a node a name and a note."""
        return self.record(edits.with_remark(self.state, node, name, note))

    def choose_event(self, label: str | None) -> "Study":
        """Set the class of interest, whose rate the cards and plots show. None is the rarer of two."""
        return self.record(edits.with_event(self.state, label))

    def set_costs(self, costs: Any = None, class_weights: Any = None) -> "Study":
        """Reprice and relabel the current tree, without regrowing it. The next tree gets them too.

        Parameters
        ----------
        costs : dict, optional
            `costs[actual][predicted]`. Other errors cost 1.
        class_weights : dict or "balanced", optional
        """
        draft = self.draft
        self.record(recosted(self.state, costs, class_weights))
        if draft.setup.target != self.state.setup.target:
            return self
        return self.plan_next(self.draft.changed(costs=costs, class_weights=class_weights))

    def set_direction(self, column: str, direction: str | None) -> "Study":
        """Give a column the direction "up", "down" or None. No split changes, and regrowing keeps to it."""
        return self.record(with_direction(self.state, self.state.dataset.index(column), direction))

    def draw_line(
        self, share: float | None = None, rate: float | None = None, *, above: Sequence[int] | None = None
    ) -> "Study":
        """Make the top segments predict the event, and the others not. By default the costs choose them.

        Parameters
        ----------
        share : float, optional
            The share of rows to put above the line, as nearly as whole segments allow.
        rate : float, optional
            The least training rate above the line.
        above : list of int, optional
            The nodes of the leaves to put above the line.
        """
        if share is not None and rate is not None:
            raise Refusal("Set the line by a share of the rows or by a rate, not both.")
        if above is not None:
            if (share, rate) != (None, None) or not np.isin(above, self.state.pruned.leaf_nodes).all():
                raise Refusal("`above` takes the nodes of leaves, in place of a share or a rate.")
            return self.record(with_line(self.state, np.array(above, np.int64)))
        segments = segments_of(self.state)
        if share is not None:
            place = line_by_share(segments, share)
        else:
            place = line_by_costs(segments) if rate is None else line_by_rate(segments, rate)
        return self.record(with_line(self.state, segments.nodes[:place]))

    # Judging

    def ranked_segments(self, rows: "str | NewRows | None" = None, extras: Sequence[Extra] = ()) -> Segments:
        """The segments as arrays, with their `auc`, `gini`, `ks` and `gains`. See `segments`."""
        if rows == "test" and self.state.scored.test and not self.test_revealed:
            raise Refusal("The test rows are sealed. Reveal them first, once the tree is final.")
        return segments_of(self.state, rows, extras)

    def segments(
        self, rows: "str | NewRows | None" = None, *, means: Sequence[str] = (), totals: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """A line for each leaf, the highest training rate first.

        Parameters
        ----------
        rows : {"training", "validation", "test"} or Trial, optional
            The rows to count. By default the validation rows, if there are any.
        means, totals : str or list of str
            Other columns, whose mean or total in each segment is added.
        """
        import pandas as pd

        extras = [
            Extra(name, statistic)
            for statistic, names in (("mean", means), ("total", totals))
            for name in ([names] if isinstance(names, str) else names)
        ]
        return pd.DataFrame(segment_records(self.ranked_segments(rows, extras))).fillna(np.nan)

    def try_on(
        self, source: Source, progress: Progress = unwatched, options: ReadOptions | None = None
    ) -> Trial:
        """Compare the segments' shares and rates in a new file with what they were.

        Parameters
        ----------
        source : str or path
            A table with the tested columns, with or without the target.
        options : ReadOptions, optional
            How to read it. By default, as the study's table was read.
        """
        return try_on(self.state, source, progress, options)

    def path(self, row: Mapping[str, object]) -> Ints:
        """The nodes that a row passes, given its values by column. A column that is not given is missing."""
        return nodes_passed(self.state.pruned, derived_row(self.state.dataset, row))

    def evaluate(
        self,
        method: str = "cv",
        *,
        model: str = "tree",
        by_criterion: bool = False,
        raising: bool = False,
        **settings: Any,
    ) -> Estimate:
        """Estimate, on the training rows, the error of trees made like this one.

        Parameters
        ----------
        method : {"cv", "holdout", "loo", "bootstrap", "nested"}
        model : str
            "tree", or an ensemble such as "forest".
        by_criterion : bool
            Prune each fold's tree by the chosen criterion, and not to this tree's size.
        raising : bool
            Let C4.5's pruning raise subtrees too.
        **settings
            The fields of Resampling, such as `folds` and `repeats`, and for an ensemble of Ensembling.
        """
        of_resampling, of_ensembling = sorted_by_kind(settings, Resampling, Ensembling)
        if model == "tree" and of_ensembling:
            raise Refusal(f"{min(of_ensembling)} is for an ensemble here. For the tree, pass it to grow.")
        if raising and not by_criterion:
            raise Refusal("Raising is part of pruning by a criterion, so it needs by_criterion=True.")
        recipe = self.state.recipe(self.pruning.changed(raising=raising), by_criterion)
        plan = self.state.plan(method, **of_resampling)
        return workflow.evaluate(
            plan, recipe if model == "tree" else Ensembling(model, **of_ensembling), self.n_jobs
        )

    def compare(self, *models: str, **settings: Any) -> Comparison:
        """Cross-validate trees of this size beside these ensembles. Takes the fields of Ensembling."""
        ensembles = [Ensembling(model, **sorted_by_kind(settings, Ensembling)[0]) for model in models]
        return workflow.compare(self.state.plan(), [self.state.recipe(self.pruning), *ensembles], self.n_jobs)

    def reveal_test(self) -> float:
        """The error on the sealed test rows. Each look at a different tree is counted."""
        test = self.state.scored.test
        if test is None:
            raise Refusal("No test rows are held out.")
        self.seal = self.seal.opened_for(self.state)
        return test.error(self.state.pruned)

    @property
    def test_revealed(self) -> bool:
        """Whether the current tree has been scored on the test rows."""
        return self.seal.is_open_for(self.state)

    # Handing over

    def refit_on_all_rows(self, refitted: TreeState | None = None) -> "Study":
        """Keep the tests, and count the leaves on every row. This counts as a look at the test rows."""
        refitted = refitted or edits.refitted(self.state)
        if self.state.scored.test:
            self.reveal_test()
        added = [
            Note(
                "file-kept",
                f"The {role} file was added after this tree was grown, so it is kept for the next tree.",
            )
            for role, _, _ in self.draft.setup.separate_rows
            if self.dataset.sources.get(role) != self.state.dataset.sources.get(role)
        ]
        seal = self.seal
        self.record(replace(refitted, notes=(*refitted.notes, *added)))
        self.seal = seal  # the look is what records this use of the test rows
        return self

    def keep_ensemble(self, model: str | FittedEnsemble, **settings: Any) -> "Study":
        """Fit an ensemble on the training rows, to save with the study. Takes the fields of Ensembling."""
        if isinstance(model, str):
            model = fit_ensemble(self.state, Ensembling(model, **sorted_by_kind(settings, Ensembling)[0]))
        self.ensembles[model.settings.model] = model
        return self

    @property
    def sources(self) -> set[Fingerprint]:
        """The fingerprint of every file that the study has read rows from."""
        states = (*self.history.states, *self.candidates.values())
        datasets = {self.dataset, *(state.dataset for state in states)}
        return {source for dataset in datasets for source in dataset.sources.values()}

    def model(self) -> Model:
        """The current tree with all that is needed to apply it, and no rows."""
        return self.state.model()

    def scorer(self, name: str = "tree") -> tuple[Model, Ensemble | None, OwnRows]:
        """What `score_file` needs for the current tree, or for a kept ensemble."""
        if name != "tree" and name not in self.ensembles:
            raise Refusal(f"This study keeps no {name}. It has: {', '.join(['tree', *self.ensembles])}.")
        kept = self.ensembles.get(name)
        state = kept.state if kept else self.state
        model = replace(state.model(), sources=tuple(self.sources))
        return model, kept.ensemble if kept else None, state.rows_to_recognise()

    def script(self, *files: AnyPath) -> str:
        """The Python that repeats the current tree's steps. Name the files that it should read."""
        return script_of(self.state, files)

    def to_sklearn(self) -> Any:
        """The current tree as scikit-learn's. It takes the numeric columns in its `feature_names_in_`."""
        from learners.export.scikit_learn import class_labels, to_sklearn

        state, model = self.state, self.model()
        criterion = state.base.growth.criterion_for(state.target.regression)
        rows = state.dataset.values[:, state.partition.unsealed]
        return to_sklearn(model, state.problem.features, class_labels(model), criterion, rows)

    def rules(self) -> str:
        """An if-then rule in words for each leaf."""
        return rules_text(self.model())

    def export(self, name: str, progress: Progress = unwatched, **options: str) -> tuple[bytes, str]:
        """Write the tree in another format.

        Parameters
        ----------
        name : {"rules", "leaves", "json", "python", "sql", "pmml", "onnx", "dot"}
        **options
            The format's own, such as SQL's `dialect`, `table` and `returns`.

        Returns
        -------
        content : bytes
        check : str
            The result of running the export on the study's rows, where the format allows that.
        """
        exported = export(self.model(), name, values=self.state.dataset.values, progress=progress, **options)
        return exported.content, exported.check
