"""Edits that change a tree's tests or labels by hand. Each takes a step and returns the next."""

from dataclasses import replace

import numpy as np

from learners.pruning.cuts import Pruned, Remark
from learners.pruning.grafting import graft
from learners.study.state import TreeState
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_text
from learners.support.wording import listed
from learners.tree.grow import grow
from learners.tree.kernels import buffers


def regrown(state: TreeState, node: int, progress: Progress = unwatched) -> TreeState:
    """The tree's limits on depth and leaves count afresh from this node."""
    state.require_node(node)
    scored = state.scored
    rows, shares = scored.training.rows_at(node)
    scion = grow(
        scored.problem, rows, scored.growth, scored.n_jobs, progress, shares, omega=scored.growth.omega
    )
    if len(scion) == 1 and state.pruned.ends_here[node]:
        raise Refusal("Nothing more grows here under the tree's settings. Other splits may still offer one.")
    return state.then("Grow a branch", graft(state.pruned, {node: Pruned.whole(scion)}))


def root_alone(state: TreeState) -> TreeState:
    tree = state.scored.tree
    return state.then("Root alone", Pruned.whole(tree.pruned(np.ones(len(tree), np.bool_), buffers.BY_HAND)))


def with_lock(state: TreeState, node: int, locked: bool) -> TreeState:
    state.require_node(node)
    others = state.pruned.locked[state.pruned.locked != node]
    nodes = np.sort(np.append(others, node)) if locked else others
    return state.then("Lock a node" if locked else "Unlock a node", replace(state.pruned, locked=nodes))


def with_label(state: TreeState, node: int, label: str | None) -> TreeState:
    """Make a leaf predict this class or, with None, the one that its rows call for."""
    state.require_node(node)
    tree = state.scored.tree
    if tree.target.regression or tree.fractional or (label is not None and not state.pruned.ends_here[node]):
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
        state
        if overrides == tree.overrides
        else state.then(action, replace(state.pruned, tree=replace(tree, overrides=overrides)))
    )


def with_remark(state: TreeState, node: int, name: str = "", note: str = "") -> TreeState:
    state.require_node(node)
    require_text("A node's name", name)
    require_text("A node's note", note)
    remark = Remark(name.strip(), note.strip())
    remarks = {other: one for other, one in state.remarks.items() if other != node} | (
        {node: remark} if any(remark) else {}
    )
    action = f"Name {remark.name}" if remark.name else "Annotate a node"
    return state if remarks == state.remarks else state.then(action, replace(state.pruned, remarks=remarks))
