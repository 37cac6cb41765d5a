"""The methods of a study that prune its tree and shape it by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from learners.evaluation.cross_validation import CrossValidation
from learners.evaluation.pricing import Figures, Preview, Pricing
from learners.evaluation.recipe import PRUNED, Recipe
from learners.evaluation.rounding import Rounding, round_further
from learners.pruning.criteria import BY_NAME
from learners.pruning.settings import RISKS, Pruning
from learners.study import edits, splitting
from learners.study.decisions import recosted
from learners.study.directing import with_direction
from learners.study.growing_methods import GrowingMethods
from learners.study.splitting import Thresholds
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_choice, require_whole
from learners.tree.ranking import Ranked
from learners.tree.splits import Gaps

if TYPE_CHECKING:
    pass


class ShapingMethods(GrowingMethods):
    """The third layer of `Study`."""

    def fit(self, recipe: Recipe) -> Self:
        """Grow a tree by a Recipe, and bring it to the recipe's size."""
        return self._grow(replace(self.draft, recipe=recipe))._size(recipe.size, recipe.pruning)

    def adjust(self, **settings: Any) -> Self:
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

    def remember_folds(self, state: TreeState, risk: str, folds: CrossValidation | None) -> Self:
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

    def _size(self, size: str | int, pruning: Pruning) -> Self:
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

    def cut(self, node: int) -> Self:
        """Make this node a leaf."""
        self.state.require_node(node)
        return (
            self
            if self.state.pruned.is_cut[node]
            else self.record(edits.toggled(self.state, node, self.pruning))
        )

    def restore(self, node: int | None = None) -> Self:
        """Give a cut node its branches back or, with no node, undo every cut."""
        if node is None:
            return self.record(edits.unpruned(self.state))
        self.state.require_node(node)
        return (
            self.record(edits.toggled(self.state, node, self.pruning))
            if self.state.pruned.is_cut[node]
            else self
        )

    def prune(self, criterion: str | None = None, *, raising: bool = False, **settings: Any) -> Self:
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

    def prune_to(self, leaves: int) -> Self:
        """Take the best subtree of the grown tree with this many leaves, or the nearest smaller size."""
        require_whole("The number of leaves", leaves, 1)
        return self._size(leaves, self.pruning)

    def prune_to_step(self, step: int, risk: str | None = None) -> Self:
        """Take a tree of the weakest-link sequence, in which step 0 is the largest."""
        require_whole("The step", step, 0)
        risk = risk or self.pruning.sequence_risk
        require_choice("The risk", risk, RISKS)
        last = len(self.state.scored.sequence(risk).leaves) - 1
        return self.record(edits.at_step(self.state, min(step, last), risk))

    def merge_leaves(self) -> Self:
        """Cut each subtree whose leaves all predict the same class."""
        return self.record(edits.merged(self.state))

    def preview_rounding(self) -> Rounding:
        """The thresholds that `round_thresholds` would move, and what that costs under cross-validation."""
        return round_further(self.state.scored, self.state.pruned)

    def round_thresholds(self, rounding: Rounding | None = None) -> Self:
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
    ) -> Self:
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

    def raise_subtree(self, node: int) -> Self:
        """Put this node's subtree in its parent's place."""
        return self.record(edits.raised(self.state, node))

    def regrow(self, node: int) -> Self:
        """Grow this node's branch afresh."""
        return self.record(edits.regrown(self.state, node))

    def start_from_root(self) -> Self:
        """Drop every split, to grow the tree by hand."""
        return self.record(edits.root_alone(self.state))

    def lock(self, node: int, locked: bool = True) -> Self:
        """Keep automatic pruning from changing this node."""
        return self.record(edits.with_lock(self.state, node, locked))

    def override(self, node: int, label: str | None) -> Self:
        """Make a leaf predict this class or, with None, the one that its rows call for."""
        return self.record(edits.with_label(self.state, node, label))

    def annotate(self, node: int, name: str = "", note: str = "") -> Self:
        """Give a node a name and a note."""
        return self.record(edits.with_remark(self.state, node, name, note))

    def choose_event(self, label: str | None) -> Self:
        """Set the class of interest, whose rate the cards and plots show. None is the rarer of two."""
        return self.record(edits.with_event(self.state, label))

    def set_costs(self, costs: Any = None, class_weights: Any = None) -> Self:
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

    def set_direction(self, column: str, direction: str | None) -> Self:
        """Give a column the direction "up", "down" or None. No split changes, and regrowing keeps to it."""
        return self.record(with_direction(self.state, self.state.dataset.index(column), direction))
