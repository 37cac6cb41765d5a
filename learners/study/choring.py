"""Doing a chore to a study's draft and to its current tree, which keeps its cuts, locks and names."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learners.data.dataset import Dataset
from learners.data.formulas.deriving import rows_where
from learners.evaluation.partition import Partition
from learners.export.phrases import one_line
from learners.study.carrying import carried, with_event_of, with_tested_levels
from learners.study.chores import Chore
from learners.study.draft import Draft
from learners.study.problems import FILTER_NOTES, build_problem, features_of, filtered, with_classes
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched
from learners.support.wording import counted
from learners.tree.problem import Problem
from learners.tree.recounting import recount

_LONGEST_LABEL = 60


class Change(NamedTuple):
    """What a chore leads to. There is no state if there is no tree, or if the chore does not bear on it."""

    draft: Draft
    state: TreeState | None


def reaches(draft: Draft, state: TreeState) -> bool:
    """Whether chores bear on this tree. They wait for the next one if the table has been read anew."""
    return state.dataset is draft.dataset


def chore_reach(draft: Draft, state: TreeState | None) -> str:
    """What a change of rows or values would do to the current tree, in words."""
    if state is None:
        return ""
    if reaches(draft, state):
        return "The current tree keeps its splits, and is recounted."
    return "The current tree was grown before the table was changed, so this applies from the next one."


def done(chore: Chore, draft: Draft, state: TreeState | None, progress: Progress = unwatched) -> Change:
    """Do a chore. `Study.record_change` takes the result."""
    after = chore.apply(draft)
    if state is None or not reaches(draft, state) or after.setup.count_column != draft.setup.count_column:
        return Change(after, None)
    own = after
    if state.setup != draft.setup or state.base.growth != draft.recipe.growth:
        own = chore.apply(Draft(state.dataset, state.setup, state.base.recipe))
    if (own.dataset, own.setup) == (state.dataset, state.setup):
        return Change(after, None)
    made = _moved(
        state, replace(own, dataset=with_tested_levels(own.dataset, state)), chore.changes_values, progress
    )
    action = one_line(chore.label)
    action = action if len(action) <= _LONGEST_LABEL else action[: _LONGEST_LABEL - 1] + "…"
    label = f"{action} · {counted(made.pruned.leaves, 'leaf')}"
    return Change(replace(after, dataset=made.dataset), replace(made, label=label))


def _moved(state: TreeState, draft: Draft, changes_values: bool, progress: Progress) -> TreeState:
    """The state on the same rows with other columns, or on other rows of the same table."""
    dataset, setup = draft.dataset, replace(draft.setup, event=state.setup.event)
    same_task = replace(setup, task=state.target.task)
    recounts = changes_values or setup.where != state.setup.where
    if recounts:
        problem, partition, notes = _recast(state, dataset, same_task, changes_values)
    else:
        problem = replace(
            state.problem, schema=dataset.schema, values=dataset.values, features=features_of(dataset, setup)
        )
        partition, notes = replace(state.partition), list(state.notes)  # each growing is saved with one table

    base, pruned = state.base, state.pruned
    keeps_columns = not recounts and dataset.schema[: len(state.dataset.schema)] == state.dataset.schema
    if not keeps_columns:
        pruned = carried(state, problem)
        tree = recount(pruned.tree, problem, partition.training, progress) if recounts else pruned.tree
        pruned = replace(pruned, tree=tree)
        base = replace(base, tree=replace(tree, overrides={}))
        if lost := state.pruned.leaves - pruned.leaves:
            words = f"The splits on this column no longer fit it, and have gone with {counted(lost, 'leaf')}."
            notes.append(Note("splits-removed", words))
    base = replace(
        base,
        problem=problem,
        partition=partition,
        recipe=replace(base.recipe, growth=replace(base.growth, monotone=draft.recipe.growth.monotone)),
        variance=None if recounts else base.variance,
        as_grown=base.as_grown and keeps_columns and problem.features == state.problem.features,
        routed_like=state.base if keeps_columns else None,
    )
    made = replace(
        state,
        dataset=dataset,
        setup=setup,
        base=base,
        cuts=pruned.cuts,
        locked=pruned.locked,
        remarks=pruned.remarks,
        overrides=pruned.tree.overrides,
        notes=tuple(notes),
        edited=True,
    )
    return with_event_of(state, made)


def _recast(
    state: TreeState, dataset: Dataset, setup: Setup, changes_values: bool
) -> tuple[Problem, Partition, list[Note]]:
    """The problem on the rows that are now usable. Every row that the tree has met keeps its role."""
    old, notes = state.partition, [note for note in state.notes if note.code == "refitted" or note.role]
    if (
        not changes_values
        and not (rows_where(dataset, setup.where) & ~rows_where(dataset, state.setup.where)).any()
    ):
        notes = [note for note in state.notes if note.code not in FILTER_NOTES]
        problem = state.problem
        partition = filtered(old, problem, dataset, setup, notes)
        return with_classes(problem, setup, partition), partition, notes

    problem, drawn, found = build_problem(dataset, setup)
    roles, drawn_roles = (_roles(one, dataset.rows) for one in (old, drawn))
    is_new = roles < 0
    if setup.separate_rows:  # which have taken the place of rows that this tree was not grown on
        is_new &= _roles(build_problem(state.dataset, state.setup)[1], dataset.rows) < 0
    roles = np.where(is_new | (drawn_roles < 0), drawn_roles, roles)
    partition = Partition(*(np.flatnonzero(roles == role) for role in range(3)))
    if not len(partition.training):
        raise Refusal("That would leave the tree no training rows.")
    notes += [note for note in found if not note.role]
    if (roles != drawn_roles).any() and len(old.validation) + len(old.test):
        words = (
            "This tree keeps its validation and test rows. A tree that is grown now would hold out others, "
            "so some of its test rows would have been used before."
        )
        notes.append(Note("rows-redrawn", words))
    return with_classes(problem, setup, partition), partition, notes


def _roles(partition: Partition, rows: int) -> np.ndarray:
    roles = np.full(rows, -1, np.int8)
    for role, own in enumerate((partition.training, partition.validation, partition.test)):
        roles[own] = role
    return roles
