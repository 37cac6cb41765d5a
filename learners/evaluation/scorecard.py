"""How a tree, under any set of cuts, does on one set of rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from learners.evaluation.copies import effective_rows, merge_copies
from learners.evaluation.intervals import Z_95, from_losses, wilson
from learners.evaluation.metrics import Outcomes, Ranking, Residuals, falling_places
from learners.pruning.cuts import Pruned
from learners.pruning.sequence import PruningSequence
from learners.support import wording
from learners.support.arrays import Floats, Ints, ratio
from learners.support.lazy import cached_property
from learners.tree.problem import Problem
from learners.tree.routing import route, tally_at_leaves, visits
from learners.tree.tree import Tally, Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_EVENT_CELLS = 2_000_000
_SAMPLE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Most rows reach one leaf, so their losses add up node by node.

    A fractional row's answer blends several leaves, so those rows are predicted afresh for each
    set of cuts. Either way, the error is that of `predict`.
    """

    tree: Tree
    problem: Problem
    rows: Ints
    trained_on: bool = False  # then the tree's own tally already counts these rows
    routed_like: "Scorecard | None" = None  # the same rows in a tree with the same splits

    @cached_property
    def _reached(self) -> Ints:
        if self.routed_like:
            return self.routed_like._reached
        return route(self.tree, self.problem.values, self.rows, n_jobs=1)

    @cached_property
    def _shared_rows(self) -> Ints:
        return self.rows[~self.tree.is_leaf[self._reached]] if self.tree.fractional else self.rows[:0]

    @cached_property
    def _visits(self) -> "csr_array":
        return visits(self.tree, self.problem.values, self._shared_rows)

    @cached_property
    def _arrivals(self) -> "csr_array":
        """Training rows are at each node in the shares that grew it."""
        if self.trained_on and (self.tree.target.split_weights != 1).any():
            return visits(self.tree, self.problem.values, self._shared_rows, as_grown=True)
        return self._visits

    @cached_property
    def _whole_tally(self) -> Tally:
        if self.routed_like:
            return self.routed_like._whole_tally
        if self.trained_on and not len(self._shared_rows):
            return self.tree.tally
        whole = self.tree.is_leaf[self._reached]
        leaves = self._reached[whole]
        return tally_at_leaves(self.tree, self.problem, self.rows[whole], leaves, np.ones(len(leaves)))

    @cached_property
    def _whole_loss(self) -> Floats:
        return self.tree.loss_on(self._whole_tally)

    @cached_property
    def tally(self) -> Tally:
        """The rows at each node, parts of fractional rows included."""
        if self.trained_on or not len(self._shared_rows):
            return self.tree.tally if self.trained_on else self._whole_tally
        parts = visits(self.tree, self.problem.values, self.rows).tocoo()
        kept = self.tree.is_leaf[parts.col]
        return tally_at_leaves(
            self.tree, self.problem, self.rows[parts.row[kept]], parts.col[kept], parts.data[kept]
        )

    @cached_property
    def node_weight(self) -> Floats:
        return self.tree.weight_of(self.tally)

    @cached_property
    def node_loss(self) -> Floats:
        """Each node's part of the error, were it a leaf."""
        return self.tree.loss_on(self.tally) / self.node_weight[0]

    @cached_property
    def node_error(self) -> Floats:
        """Each node's error on its own rows as a leaf, with class weights left aside. NaN with no rows."""
        tree, weight = self.tree, self.tally.weight
        if tree.target.regression:
            loss = tree.loss_on(self.tally)
        else:
            plain = replace(tree.target, class_weights=None)
            loss = plain.loss(self.tally.counts, tree.prediction.astype(np.int64))
        return ratio(loss, weight)

    def rows_at(self, node: int) -> tuple[Ints, Floats]:
        """The rows that reach a node, and how much of each."""
        shares = (
            ((self._reached >= node) & (self._reached < self.tree.end[node])).astype(np.float64)
            if node
            else np.ones(len(self.rows))
        )
        if node and len(self._shared_rows):
            shares[~self.tree.is_leaf[self._reached]] = self._arrivals[:, [node]].toarray().ravel()
        return self.rows[shares > 0], shares[shares > 0]

    @cached_property
    def rows_by_node(self) -> tuple[Ints, Ints]:
        """The rows in order of their leaves, and where each node's begin. Shared rows stop early."""
        order = np.argsort(self._reached, kind="stable")
        return self.rows[order], np.searchsorted(self._reached[order], np.arange(len(self.tree) + 1))

    @cached_property
    def column_sums(self) -> Callable[[int], Floats]:
        """Gives [node, 2] for a column: its weighted total, and the weight of the rows where it is known."""
        problem, rows, by_node = self.problem, self.rows, self._summer()

        def sums(column: int) -> Floats:
            values = problem.values[column][rows]
            weights = problem.weights(rows) * np.isfinite(values)
            return by_node(np.column_stack((weights * np.where(weights > 0, values, 0), weights)))

        return cache(sums)

    def _summer(self) -> Callable[[Floats], Floats]:
        """Adds up the rows' amounts at each node. It does not hold on to the scorecard."""
        tree, values, rows, reached = self.tree, self.problem.values, self.rows, self._reached

        def by_node(amounts: Floats) -> Floats:
            if tree.fractional:
                return visits(tree, values, rows).T @ amounts
            return tree.sum_below(
                np.column_stack([np.bincount(reached, own, len(tree)) for own in amounts.T])
            )

        return by_node

    @cached_property
    def real_rows_by_node(self) -> Floats:
        """Like `real_rows`, for the rows that reach each node."""
        if self.real_rows == len(self.rows):
            return self.tally.rows
        weights = with_copies = self.problem.weights(self.rows)
        if self.problem.copies is not None:
            member = np.unique(self.problem.copies[self.rows], return_inverse=True)[1]
            with_copies = np.bincount(member, weights).astype(np.float64)[member]
        totals, squares = self._summer()(np.column_stack((weights, weights * with_copies))).T
        return np.nan_to_num(ratio(totals**2, squares))

    def error(self, pruned: Pruned) -> float:
        """The error rate, cost per row or mean squared error."""
        loss = self._whole_loss[pruned.leaf_nodes].sum()
        if len(self._shared_rows):
            loss += self._weighted_loss(self._shared_rows, self._blended(pruned)).sum()
        return float(loss / self.node_weight[0])

    @cached_property
    def _places(self) -> Callable[[int], Ints]:
        """Gives each node's place in falling order of a class's probability. Ties share a place."""
        outputs = self.tree.outputs
        return cache(lambda label: falling_places(outputs[:, label]))

    def auc(self, pruned: Pruned, label: int) -> float | None:
        """For one class against the rest. None unless these rows have both."""
        if len(self._shared_rows) and isinstance(outcomes := self.outcomes(pruned), Outcomes):
            auc = outcomes.ranking(label).auc
        else:
            tally, leaves = self._whole_tally, pruned.leaf_nodes
            places, hits = self._places(label)[leaves], tally.counts[leaves, label]
            auc = Ranking.of(places, hits, tally.weight[leaves] - hits).auc
        return None if np.isnan(auc) else auc

    def errors_along(self, sequence: PruningSequence) -> Floats:
        losses = sequence.over_leaves(self._whole_loss)
        if len(self._shared_rows):
            per_row = self._visits.nnz / len(self._shared_rows) * self.tree.outputs.shape[1]
            batch = int(_EVENT_CELLS / per_row) + 1
            for start in range(0, len(self._shared_rows), batch):
                losses += self._shared_losses_along(sequence, slice(start, start + batch))
        return np.maximum(losses / self.node_weight[0], 0)

    def interval(self, pruned: Pruned) -> tuple[float, float]:
        """95% limits: Wilson's for an error rate, and otherwise normal ones from the rows' own losses."""
        if self.tree.target.measure == wording.ERROR:  # which needs no pass over the rows
            return wilson(self.error(pruned), self.effective_rows)
        if len(self._shared_rows) or self.tree.target.regression:
            some = self._sample or self
            low, high = from_losses(*some.independent_losses(pruned), self.tree.target.measure)
            half = (high - low) / 2 * np.sqrt(some.effective_rows / self.effective_rows)
            return (
                (low, high)
                if some is self
                else (max(self.error(pruned) - half, 0), self.error(pruned) + half)
            )
        leaves, target = pruned.leaf_nodes, self.tree.target
        assert target.costs is not None
        predicted = self.tree.prediction[leaves].astype(np.int64)
        squares = self.tally.counts[leaves] * target.weight_by_class * target.costs.T[predicted] ** 2
        error = self.error(pruned)
        half = Z_95 * np.sqrt(max(squares.sum() / self.node_weight[0] - error**2, 0) / self.effective_rows)
        return max(error - half, 0), error + half

    @cached_property
    def _sample(self) -> "Scorecard | None":
        """Enough rows to tell how the losses spread, and few enough to go over after every cut."""
        stride = len(self.rows) // _SAMPLE_ROWS + 1
        return None if stride == 1 else Scorecard(self.tree, self.problem, self.rows[::stride])

    def leaves_of_rows(self, pruned: Pruned) -> Ints:
        """Each row's leaf. It means nothing for a row that is shared among branches."""
        marks = np.zeros(len(self.tree), np.int64)
        marks[pruned.leaf_nodes] = pruned.leaf_nodes
        return np.maximum.accumulate(marks)[self._reached]

    def predictions(self, pruned: Pruned) -> Floats | Ints:
        predicted = self.tree.prediction[self.leaves_of_rows(pruned)]
        if len(self._shared_rows):
            predicted[~self.tree.is_leaf[self._reached]] = self.tree.conclude(self._blended(pruned))
        return predicted

    def row_losses(self, pruned: Pruned) -> Floats:
        return self.tree.target.row_loss(self.y, self.predictions(pruned))

    def independent_losses(self, pruned: Pruned) -> tuple[Floats, Floats]:
        """The losses and weights for an interval or a test, in which copies of a row count once."""
        return merge_copies(self.problem, self.rows, self.row_losses(pruned), self.weights)

    def outcomes(self, pruned: Pruned) -> Outcomes | Residuals:
        tree, target, leaves = self.tree, self.tree.target, pruned.leaf_nodes
        if target.regression:
            return Residuals(self.y, self.predictions(pruned).astype(np.float64), self.weights)
        whole = Outcomes(
            target,
            tree.outputs[leaves],
            tree.prediction[leaves].astype(np.int64),
            self._whole_tally.counts[leaves],
        )
        if not len(self._shared_rows):
            return whole
        blended = self._blended(pruned)
        return whole + Outcomes.of_rows(self.problem, self._shared_rows, blended, target.decide(blended))

    @cached_property
    def y(self) -> Floats:
        return self.problem.y[self.rows]

    @cached_property
    def weights(self) -> Floats:
        return self.problem.weights_times(self.tree.target.weight_by_class, self.rows)

    @cached_property
    def effective_rows(self) -> float:
        return effective_rows(self.problem, self.rows, self.weights)

    @cached_property
    def real_rows(self) -> float:
        """Like `effective_rows`, for figures that leave class weights aside."""
        return effective_rows(self.problem, self.rows, self.problem.weights(self.rows))

    def _blended(self, pruned: Pruned) -> Floats:
        return self._visits @ (self.tree.outputs * (pruned.present & pruned.ends_here)[:, None])

    def _weighted_loss(self, rows: Ints, outputs: Floats) -> Floats:
        losses = self.tree.target.row_loss(self.problem.y[rows], self.tree.conclude(outputs))
        return losses * self.problem.weights_times(self.tree.target.weight_by_class, rows)

    def _shared_losses_along(self, sequence: PruningSequence, span: slice) -> Floats:
        """A row's blend changes only at steps where a node that it visits starts or stops being a leaf."""
        parts, steps = self._visits[span].tocoo(), len(sequence.alphas)
        ever_a_leaf = (sequence.leaf_from < sequence.leaf_until)[parts.col]
        row = parts.row[ever_a_leaf].astype(np.int64)
        node = parts.col[ever_a_leaf]
        share = parts.data[ever_a_leaf]
        step = np.concatenate((sequence.leaf_from[node], sequence.leaf_until[node]))
        events = np.tile(row, 2) * (steps + 1) + step
        order = np.argsort(events)
        changes = np.concatenate((share, -share))[order, None] * self.tree.outputs[np.tile(node, 2)[order]]
        settled = np.diff(events[order], append=-1) != 0
        row, step = np.divmod(events[order][settled], steps + 1)
        # Each row's last event takes its blend back to zero, so one running sum serves all rows.
        losses = self._weighted_loss(self._shared_rows[span][row], np.cumsum(changes, axis=0)[settled])
        losses[step == steps] = 0
        return np.cumsum(np.bincount(step, np.diff(losses, prepend=0), steps + 1), dtype=np.float64)[:-1]
