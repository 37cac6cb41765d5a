"""Edits that change a tree's tests or labels by hand. Each takes a step and returns the next."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from learners.data.schema import Column, Kind
from learners.errors import Refusal
from learners.progress import Progress, part, unwatched
from learners.pruning.cuts import Pruned
from learners.pruning.grafting import branch_of, graft
from learners.pruning.refitting import refit
from learners.settings import Choice, require_choice, require_text
from learners.study.steps import Step
from learners.study.typed import threshold_from
from learners.tree.grow import grow
from learners.tree.kernels import buffers
from learners.tree.ranking import Ranked, best_split, rank_columns
from learners.tree.routing import rows_at_leaves
from learners.tree.splits import Split
from learners.tree.tree import Remark
from learners.wording import listed

BELOW = {
    "keep": Choice("Keep its tests", "The tests below stay as they are, and receive their new rows."),
    "regrow": Choice("Regrow", "Each branch is grown afresh, with the tree's settings."),
    "leaves": Choice("Leave leaves", "Each branch ends in a leaf."),
}


def ranked_at(step: Step, node: int, progress: Progress = unwatched) -> list[Ranked]:
    step.require_node(node)
    return rank_columns(step.grown.problem, *step.grown.training.rows_at(node), step.grown.growth, progress)


def split_for(step: Step, node: int, column: int | None = None) -> Split:
    """The best split here, on this column or on any."""
    step.require_node(node)
    grown = step.grown
    if column is not None and column not in grown.problem.features:
        raise Refusal(
            f"The column {step.dataset.schema[column].name!r} is not among those that this tree may use."
        )
    split = best_split(grown.problem, *grown.training.rows_at(node), grown.growth, column)
    if split is None:
        where = (
            "No column splits"
            if column is None
            else f"The column {step.dataset.schema[column].name!r} does not split"
        )
        raise Refusal(f"{where} these rows: they have one answer, are too few, or do not vary.")
    return split


def named_split(
    step: Step,
    column: int,
    threshold: float | str | None,
    groups: Sequence[Sequence[str]] | None,
    gaps: int | None,
) -> Split:
    """From a threshold as it would be typed, or from category names."""
    described = step.dataset.schema[column]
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


def _branch_weights(step: Step, split: Split, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Refuses a split that is malformed, or that would leave a branch with no training rows."""
    problem, column = step.grown.problem, step.dataset.schema[split.column]
    codes = [code for group in split.groups for code in group]
    if split.column not in problem.features:
        raise Refusal(f"The column {column.name!r} is not among those that this tree may use.")
    if split.branches < 2 or len(set(codes)) < len(codes):
        raise Refusal("A split needs at least two branches, and each category can take only one.")
    if split.gap_branch is not None and (
        step.grown.tree.fractional or split.gap_branch not in range(split.branches)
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
    step: Step, node: int, split: Split, below: str = "leaves", progress: Progress = unwatched
) -> Step:
    """A leaf, or a split with another number of branches, has no tests to keep."""
    require_choice("What happens below", below, BELOW)
    step.require_node(node)
    grown, tree = step.grown, step.grown.tree
    rows, shares = grown.training.rows_at(node)
    scion = Pruned.whole(split.stump(tree, _branch_weights(step, split, rows, shares)))
    if below == "keep" and not step.pruned.ends_here[node] and tree.branches[node] == split.branches:
        kept = graft(
            scion,
            {1 + at: branch_of(step.pruned, child) for at, child in enumerate(tree.children(node).tolist())},
        )
        weight = kept.tree.tally.weight.copy()
        weight[kept.tree.children(0)] = scion.tree.tally.weight[1:]  # these decide the heaviest branch
        scion = replace(kept, tree=replace(kept.tree, tally=replace(kept.tree.tally, weight=weight)))
    scion = refit(
        scion, grown.problem, rows, shares, progress=part(progress, 0, 0.3 if below == "regrow" else 1)
    )
    if below == "regrow":
        regrown = {}
        for leaf, own_rows, own_shares in rows_at_leaves(scion.tree, grown.problem.values, rows, shares):
            stage = part(progress, 0.3 + 0.7 * (leaf - 1) / split.branches, 0.3 + 0.7 * leaf / split.branches)
            regrown[leaf] = Pruned.whole(
                grow(grown.problem, own_rows, grown.growth, grown.n_jobs, stage, own_shares)
            )
        scion = graft(scion, regrown)
    column = step.dataset.schema[split.column]
    at = (
        f" at {column.show(split.threshold)}"
        if split.threshold is not None and math.isfinite(split.threshold)
        else ""
    )
    return step.then(f"Split on {column.name}{at}", graft(step.pruned, {node: scion}))


def regrown(step: Step, node: int, progress: Progress = unwatched) -> Step:
    """The tree's limits on depth and leaves count afresh from this node."""
    step.require_node(node)
    grown = step.grown
    rows, shares = grown.training.rows_at(node)
    scion = grow(grown.problem, rows, grown.growth, grown.n_jobs, progress, shares)
    if len(scion) == 1 and step.pruned.ends_here[node]:
        raise Refusal("Nothing more grows here under the tree's settings. Other splits may still offer one.")
    return step.then("Grow a branch", graft(step.pruned, {node: Pruned.whole(scion)}))


def root_alone(step: Step) -> Step:
    tree = step.grown.tree
    return step.then("Root alone", Pruned.whole(tree.pruned(np.ones(len(tree), np.bool_), buffers.BY_HAND)))


def with_lock(step: Step, node: int, locked: bool) -> Step:
    step.require_node(node)
    others = step.pruned.locked[step.pruned.locked != node]
    nodes = np.sort(np.append(others, node)) if locked else others
    return step.then("Lock a node" if locked else "Unlock a node", replace(step.pruned, locked=nodes))


def with_label(step: Step, node: int, label: str | None) -> Step:
    """Make a leaf predict this class or, with None, the one that its rows call for."""
    step.require_node(node)
    tree = step.grown.tree
    if tree.target.regression or tree.fractional or (label is not None and not step.pruned.ends_here[node]):
        raise Refusal(
            "Only a leaf's class can be overridden, and not in a tree that shares gaps among branches."
        )
    known = tree.target.known_classes
    if label is not None and label not in known:
        raise Refusal(f"There is no class {label!r}. The classes are {listed(known, most=12)}.")
    overrides = {other: value for other, value in tree.overrides.items() if other != node}
    overrides |= {} if label is None else {node: tree.target.classes.index(label)}
    action = "Usual label" if label is None else f"Label as {label}"
    return (
        step
        if overrides == tree.overrides
        else step.then(action, replace(step.pruned, tree=replace(tree, overrides=overrides)))
    )


def with_remark(step: Step, node: int, name: str = "", note: str = "") -> Step:
    step.require_node(node)
    require_text("A node's name", name)
    require_text("A node's note", note)
    tree, remark = step.grown.tree, Remark(name.strip(), note.strip())
    remarks = {other: one for other, one in tree.remarks.items() if other != node} | (
        {node: remark} if any(remark) else {}
    )
    action = f"Name {remark.name}" if remark.name else "Annotate a node"
    return (
        step
        if remarks == tree.remarks
        else step.then(action, replace(step.pruned, tree=replace(tree, remarks=remarks)))
    )
