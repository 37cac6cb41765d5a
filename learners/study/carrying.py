"""Carrying a tree, with all that lies beside it, to a table whose columns, categories and classes differ."""

from dataclasses import replace

import numpy as np

from learners.data.conforming import codes_among, with_levels
from learners.data.dataset import Dataset
from learners.data.schema import Kind
from learners.pruning.cuts import Pruned
from learners.study.state import TreeState
from learners.support.arrays import Mask
from learners.support.errors import Refusal
from learners.tree.problem import Problem
from learners.tree.tree import renumbered_keys


def with_tested_levels(dataset: Dataset, state: TreeState) -> Dataset:
    """A rule keeps its words, even for a category that no row has any more."""
    tree, wanted = state.tree, {}
    for at in np.unique(tree.feature[tree.level_node]).tolist():
        if (column := state.dataset.schema[at]).kind is Kind.CATEGORICAL:
            wanted[column.name] = {column.levels[int(code)] for code in np.unique(tree.thresholds_on(at))}
    categorical = {column.name for column in dataset.schema if column.kind is Kind.CATEGORICAL}
    return with_levels(dataset, {name: wanted[name] for name in wanted.keys() & categorical})


def carried(state: TreeState, problem: Problem) -> Pruned:
    """The state's tree in the problem's terms, with its tally as it was.

    A branch is dropped if it tests a column that the problem lacks, or has as another kind.
    """
    old = state.dataset.schema
    names = ([f"{column.kind} {column.name}" for column in schema] for schema in (old, problem.schema))
    places = np.append(codes_among(*names), -1).astype(np.int64)
    pruned = _without(state.pruned, ~state.tree.is_leaf & (places[state.tree.feature] < 0))
    tree = pruned.tree
    codes, columns = tree.level_code.copy(), tree.feature[tree.level_node]
    for at in np.unique(columns).tolist():
        if old[at].kind is Kind.CATEGORICAL:  # both lists are sorted, so each test's codes stay in order
            recoded = codes_among(old[at].levels, problem.schema[places[at]].levels)
            codes[columns == at] = recoded[codes[columns == at].astype(np.int64)]

    target, classes = problem.target, tree.target.classes
    labels = {node: classes[int(label)] for node, label in tree.overrides.items()}
    if absent := {*labels.values()} - {*target.known_classes}:
        raise Refusal(f"A leaf is set to predict “{min(absent)}”, but no row of this table has that class.")
    counts = np.zeros((len(tree), len(target.classes)))
    for before, after in enumerate(codes_among(classes, target.classes).astype(np.int64).tolist()):
        if after >= 0:
            counts[:, after] = tree.tally.counts[:, before]
    tree = replace(
        tree,
        target=target,
        tally=replace(tree.tally, counts=counts),
        feature=places[tree.feature],
        level_code=codes,
        overrides={node: target.classes.index(label) for node, label in labels.items()},
    )
    return replace(pruned, tree=tree)


def with_event_of(state: TreeState, made: TreeState) -> TreeState:
    """The default event is the rarer of two classes, so it is named if other rows would change it."""
    if state.event is None:
        return made
    label = state.target.classes[state.event]
    if made.event == made.target.position_of(label):
        return made
    return replace(made, setup=replace(made.setup, event=label))


def _without(pruned: Pruned, splits: Mask) -> Pruned:
    """With these splits made leaves for good."""
    kept = np.flatnonzero(pruned.tree.count_above(splits) == 0)
    return Pruned(
        pruned.tree.pruned(splits),
        np.flatnonzero((pruned.is_cut & ~splits)[kept]),
        np.flatnonzero(np.isin(kept, pruned.locked)),
        renumbered_keys(pruned.remarks, kept),
    )
