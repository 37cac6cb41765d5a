"""Giving a node a split of the analyst's choice."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learners.data.schema import Column, Kind
from learners.pruning.cuts import Pruned
from learners.pruning.grafting import branch_of, graft
from learners.pruning.refitting import refit
from learners.study.state import TreeState
from learners.study.typed import threshold_from
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.settings import Choice, require_choice
from learners.support.wording import listed
from learners.tree.grow import grow
from learners.tree.ranking import Ranked, best_split, rank_columns
from learners.tree.routing import rows_at_leaves
from learners.tree.splits import Split

BELOW = {
    "keep": Choice("Keep its tests", "The tests below stay as they are, and receive their new rows."),
    "regrow": Choice("Regrow", "Each branch is grown afresh, with the tree's settings."),
    "leaves": Choice("Leave leaves", "Each branch ends in a leaf."),
}


def ranked_at(state: TreeState, node: int, progress: Progress = unwatched) -> list[Ranked]:
    state.require_node(node)
    return rank_columns(
        state.scored.problem, *state.scored.training.rows_at(node), state.scored.growth, progress
    )


def split_for(state: TreeState, node: int, column: int | None = None) -> Split:
    """The best split here, on this column or on any."""
    state.require_node(node)
    scored = state.scored
    if column is not None and column not in scored.problem.features:
        raise Refusal(
            f"The column {state.dataset.schema[column].name!r} is not among those that this tree may use."
        )
    split = best_split(scored.problem, *scored.training.rows_at(node), scored.growth, column)
    if split is None:
        where = (
            "No column splits"
            if column is None
            else f"The column {state.dataset.schema[column].name!r} does not split"
        )
        raise Refusal(f"{where} these rows: they have one answer, are too few, or do not vary.")
    return split


def named_split(
    state: TreeState,
    column: int,
    threshold: float | str | None,
    groups: Sequence[Sequence[str]] | None,
    gaps: int | None,
) -> Split:
    """From a threshold as it would be typed, or from category names."""
    described = state.dataset.schema[column]
    if (described.kind == Kind.CATEGORICAL) != (groups is not None) or (threshold is None) == (
        groups is None
    ):
        needs = "groups of categories" if described.kind == Kind.CATEGORICAL else "a threshold"
        raise Refusal(f"The column {described.name!r} is {described.kind}, so its split needs {needs}.")
    if threshold is not None:
        return Split(column, threshold_from(described, threshold), (), gaps)
    return Split(
        column, None, tuple(tuple(_code(described, name) for name in group) for group in groups or ()), gaps
    )


def _code(column: Column, name: str) -> int:
    if name not in column.levels:
        raise Refusal(f"The column {column.name!r} has no category {name!r}.")
    return column.levels.index(name)


def _branch_weights(state: TreeState, split: Split, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Refuses a split that is malformed, or that would leave a branch with no training rows."""
    problem, column = state.scored.problem, state.dataset.schema[split.column]
    codes = [code for group in split.groups for code in group]
    if split.column not in problem.features:
        raise Refusal(f"The column {column.name!r} is not among those that this tree may use.")
    if split.branches < 2 or len(set(codes)) < len(codes):
        raise Refusal("A split needs at least two branches, and each category can take only one.")
    if split.gap_branch is not None and (
        state.scored.tree.fractional or split.gap_branch not in range(split.branches)
    ):
        raise Refusal(
            "Gaps cannot take that branch: there is none, or this tree shares them among all branches."
        )
    branch = split.branch_of(problem.values[split.column][rows])
    weights = np.bincount(branch[branch >= 0], (problem.weights(rows) * shares)[branch >= 0], split.branches)
    for empty in np.flatnonzero(weights == 0).tolist():
        if split.threshold is not None:
            which = f"has {column.name} {'>' if empty else '≤'} {column.show(split.threshold)}"
        else:
            names = listed([column.levels[code] for code in split.groups[empty]], "or", most=5)
            which = f"has {column.name} {names}" if names else f"would take branch {empty + 1}"
        raise Refusal(f"That would leave a branch empty: no training row here {which}.")
    return weights.astype(np.float64)


def with_split(
    state: TreeState, node: int, split: Split, below: str = "leaves", progress: Progress = unwatched
) -> TreeState:
    """A leaf, or a split with another number of branches, has no tests to keep."""
    require_choice("What happens below", below, BELOW)
    state.require_node(node)
    scored, tree = state.scored, state.scored.tree
    rows, shares = scored.training.rows_at(node)
    scion = Pruned.whole(split.stump(tree, _branch_weights(state, split, rows, shares)))
    if below == "keep" and not state.pruned.ends_here[node] and tree.branches[node] == split.branches:
        kept = graft(
            scion,
            {1 + at: branch_of(state.pruned, child) for at, child in enumerate(tree.children(node).tolist())},
        )
        weight = kept.tree.tally.weight.copy()
        weight[kept.tree.children(0)] = scion.tree.tally.weight[1:]  # these decide the heaviest branch
        scion = replace(kept, tree=replace(kept.tree, tally=replace(kept.tree.tally, weight=weight)))
    scion = refit(
        scion, scored.problem, rows, shares, progress=part(progress, 0, 0.3 if below == "regrow" else 1)
    )
    if below == "regrow":
        regrown = {}
        for leaf, own_rows, own_shares in rows_at_leaves(scion.tree, scored.problem.values, rows, shares):
            stage = part(progress, 0.3 + 0.7 * (leaf - 1) / split.branches, 0.3 + 0.7 * leaf / split.branches)
            regrown[leaf] = Pruned.whole(
                grow(
                    scored.problem,
                    own_rows,
                    scored.growth,
                    scored.n_jobs,
                    stage,
                    own_shares,
                    omega=scored.growth.omega,
                )
            )
        scion = graft(scion, regrown)
    column = state.dataset.schema[split.column]
    at = (
        f" at {column.show(split.threshold)}"
        if split.threshold is not None and math.isfinite(split.threshold)
        else ""
    )
    return state.then(f"Split on {column.name}{at}", graft(state.pruned, {node: scion}))
