"""Giving a node a split of the analyst's choice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from learners.data.schema import Column, Kind
from learners.export.phrases import range_in_words, split_in_words
from learners.pruning.cuts import Pruned
from learners.pruning.grafting import branch_of, graft
from learners.pruning.refitting import refit
from learners.study.state import TreeState
from learners.study.steps import call, split_step
from learners.study.typed import threshold_from
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part, unwatched
from learners.support.settings import Choice, require_choice, require_whole
from learners.support.wording import counted, listed
from learners.tree.bands import best_bands
from learners.tree.ranking import Ranked, best_split, rank_columns
from learners.tree.routing import rows_at_leaves
from learners.tree.splits import Gaps, Split, with_splits
from learners.tree.tree import GROUPS, Tally, Tree

Thresholds = float | str | Iterable[float | str]

BELOW = {
    "keep": Choice("Keep its tests", "The tests below stay as they are, and receive their new rows."),
    "regrow": Choice("Regrow", "Each branch is grown afresh, with the tree's settings."),
    "leaves": Choice("Make them leaves", "Each branch ends in a leaf."),
}


def ranked_at(state: TreeState, node: int, progress: Progress = unwatched) -> list[Ranked]:
    state.require_node(node)
    rows, shares = state.scored.training.rows_at(node)
    if not len(rows):  # a refresh can leave a branch empty
        return []
    return rank_columns(state.problem, rows, shares, state.scored.growth, state.partition.training, progress)


def _require_usable(state: TreeState, column: int) -> None:
    if column not in state.problem.features:
        name = state.dataset.schema[column].name
        raise Refusal(f"The column {name!r} is not among those that this tree may use.")


def split_for(state: TreeState, node: int, column: int | None = None) -> Split:
    """The best split here, on this column or on any."""
    state.require_node(node)
    scored = state.scored
    if column is not None:
        _require_usable(state, column)
    rows, shares = scored.training.rows_at(node)
    split = best_split(scored.problem, rows, shares, scored.growth, state.partition.training, column)
    if split is None:
        where = (
            "No column splits"
            if column is None
            else f"The column {state.dataset.schema[column].name!r} does not split"
        )
        raise Refusal(f"{where} these rows: they have one target value, are too few, or do not vary.")
    return split


def starting_split(state: TreeState, node: int, column: int) -> Split:
    """For editing: the column's best split here or, if it offers none, one branch that takes every row."""
    try:
        return split_for(state, node, column)
    except Refusal:
        values = state.problem.values[column][state.scored.training.rows_at(node)[0]]
        if np.isnan(values).all():
            raise
        if state.dataset.schema[column].kind != Kind.CATEGORICAL:
            return Split(column)
        return Split(column, groups=(tuple(np.unique(values[~np.isnan(values)]).astype(np.int64).tolist()),))


def bands_for(state: TreeState, node: int, column: int, count: int | None = None) -> Split:
    """The best split here into this many bands or groups or, with no count, into those that differ."""
    state.require_node(node)
    _require_usable(state, column)
    if count is not None:
        require_whole("The number of bands", count, 2)
    scored = state.scored
    rows, shares = scored.training.rows_at(node)
    split = best_bands(scored.problem, rows, shares, scored.growth, state.partition.training, column, count)
    if split is None:
        name = state.dataset.schema[column].name
        direction = " and keep its direction" if column in scored.directions.signs else ""
        size = counted(scored.smallest_leaf, "row")
        raise Refusal(f"The column {name!r} has no bands here that hold at least {size} each{direction}.")
    return split


def chosen_split(
    state: TreeState,
    node: int,
    column: str | None = None,
    threshold: Thresholds | None = None,
    groups: Sequence[Sequence[str]] | None = None,
    gaps: Gaps = None,
) -> Split:
    """The split that the arguments of `Study.split` describe. With no threshold or groups, the best one."""
    index = None if column is None else state.dataset.index(column)
    if threshold is None and groups is None:
        best = split_for(state, node, index)
        return best if gaps is None else _with_gaps(best, gaps)
    if index is None:
        raise Refusal("Name the column that the threshold or groups are for.")
    return named_split(state, index, threshold, groups, gaps)


def named_split(
    state: TreeState,
    column: int,
    threshold: Thresholds | None,
    groups: Sequence[Sequence[str]] | None,
    gaps: Gaps,
) -> Split:
    """A split from one threshold or several in any order, as they would be typed, or from category names."""
    described = state.dataset.schema[column]
    if described.kind == Kind.CATEGORICAL and groups is not None and threshold is None:
        codes = tuple(tuple(_code(described, name) for name in group) for group in groups)
        return _with_gaps(Split(column, groups=codes), gaps)
    if described.kind != Kind.CATEGORICAL and threshold is not None and groups is None:
        typed = (
            threshold if isinstance(threshold, Iterable) and not isinstance(threshold, str) else [threshold]
        )
        return _with_gaps(Split(column, tuple(sorted(threshold_from(described, one) for one in typed))), gaps)
    needs = "groups of categories" if described.kind == Kind.CATEGORICAL else "a threshold"
    raise Refusal(f"The column {described.name!r} is {described.kind}, so its split needs {needs}.")


def _with_gaps(split: Split, gaps: Gaps) -> Split:
    if gaps == "own":
        return split.with_gaps(gaps)
    if gaps is not None and not isinstance(gaps, Integral):
        raise Refusal(f"Missing values take a branch, counted from 0, or 'own', not {gaps!r}.")
    return replace(split, gap_branch=gaps)


def _code(column: Column, name: str) -> int:
    if name not in column.levels:
        raise Refusal(f"The column {column.name!r} has no category {name!r}.")
    return column.levels.index(name)


def _require_well_formed(state: TreeState, split: Split) -> None:
    codes = [code for group in split.groups for code in group]
    _require_usable(state, split.column)
    if split.branches < 2 or len(set(codes)) < len(codes) or not (codes or split.thresholds):
        raise Refusal("A split needs at least two branches, and each category can take only one.")
    if split.gap_branch is not None and state.tree.fractional:
        raise Refusal("Missing values cannot take one branch, because this tree shares them among all.")
    if split.gap_branch not in (None, *range(split.branches)):
        raise Refusal(f"Missing values cannot take branch {split.gap_branch}: there is no such branch.")
    _require_runs(state.dataset.schema[split.column], split)


def _require_runs(column: Column, split: Split) -> None:
    branch_of = {column.levels[code]: branch for branch, group in enumerate(split.groups) for code in group}
    passed: dict[int, str] = {}
    previous = None
    for level in (level for level in column.order if level in branch_of):
        earlier = passed.get(branch_of[level], previous)
        if earlier != previous:
            raise Refusal(
                f"The categories of {column.name!r} are in order, so {earlier!r} and {level!r} "
                f"cannot share a branch without {previous!r}."
            )
        passed[branch_of[level]] = previous = level


def _taking(column: Column, split: Split, branch: int) -> str:
    """What a row that takes this branch does, such as "has 80 < income ≤ 120"."""
    if split.groups:
        names = listed([column.levels[code] for code in split.groups[branch]], "or", most=5)
        test = f"{column.name} {names}" if names else ""
    else:
        low, high = split.ranges[branch]
        if low == high < np.inf:
            return f"can lie between the threshold {column.show(high)} and its repeat"
        test = range_in_words(column.name, column, low, high)
    if test:
        return f"has {test}"
    return f"has {column.name} missing" if split.gap_branch == branch else f"would take branch {branch + 1}"


def _stump(state: TreeState, split: Split, rows: Ints, shares: Floats) -> Tree:
    """A tree of this test alone. Its tally holds only the branches' weights, until it is refitted."""
    problem, tree = state.problem, state.tree
    values = problem.values[split.column][rows]
    branch = split.branch_of(values)
    weights = np.bincount(branch[branch >= 0], (problem.weights(rows) * shares)[branch >= 0], split.branches)
    if not weights.all():
        which = _taking(state.dataset.schema[split.column], split, int(weights.argmin()))
        raise Refusal(f"That would leave a branch empty: no training row here {which}.")
    tally = Tally.zeros(split.branches + 1, len(tree.target.classes))
    tally.weight[:] = np.append(weights.sum(), weights)
    tally.mean[:] = tree.tally.mean[0]
    parent = np.append(-1, np.zeros(split.branches, np.int64))
    stump = with_splits(Tree.without_tests(tree.target, tally, parent, tree.fractional), {0: split})
    unnamed = values[branch < 0]
    if split.groups and len(unnamed) and not (tree.fractional and np.isnan(unnamed).all()):
        stump.test[0] = GROUPS  # refitting would give the others branches of their own under EACH_LEVEL
    return stump


def can_keep(state: TreeState, node: int, split: Split) -> bool:
    """Whether the node has a branch to keep for each of this split's."""
    return bool(not state.pruned.ends_here[node] and state.tree.branches[node] == split.branches)


def with_split(
    state: TreeState,
    node: int,
    split: Split,
    below: str = "leaves",
    progress: Progress = unwatched,
    lock: bool = False,
) -> TreeState:
    """The state with this test at the node. The tests below can be kept if the branches are as many.

    With `lock`, automatic pruning leaves the split as it is. A node that was locked stays so.
    """
    require_choice("What happens below", below, BELOW)
    state.require_node(node)
    _require_well_formed(state, split)
    scored, tree = state.scored, state.tree
    rows, shares = scored.training.rows_at(node)
    scion = Pruned.whole(_stump(state, split, rows, shares))
    if below == "keep" and can_keep(state, node, split):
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
    pruned = graft(state.pruned, {node: scion})
    if below == "regrow":
        regrown = {}
        bounds = scored.directions.bounds(pruned.tree, state.dataset.schema, pruned.tree.children(node))
        for leaf, own_rows, own_shares in rows_at_leaves(scion.tree, scored.problem.values, rows, shares):
            stage = part(progress, 0.3 + 0.7 * (leaf - 1) / split.branches, 0.3 + 0.7 * leaf / split.branches)
            regrown[node + leaf] = Pruned.whole(
                scored.grow_branch(own_rows, own_shares, stage, tuple(bounds[leaf - 1]))
            )
        pruned = graft(pruned, regrown)
    if lock or node in state.locked:
        pruned = replace(pruned, locked=np.union1d(pruned.locked, [node]))
    label = f"Split on {split_in_words(state.dataset.schema[split.column], split)}"
    step = split_step(node, state.dataset.schema[split.column], split, below)
    return state.then(label, pruned, step, *([call("lock", node)] if lock else []))
