"""Scoring the current tree on a separate file that has just been added."""

from dataclasses import replace

import numpy as np

from learners.evaluation.partition import Partition
from learners.study.carrying import carried, with_event_of, with_tested_levels
from learners.study.draft import Draft
from learners.study.problems import build_problem
from learners.study.state import TreeState
from learners.support.notes import Note
from learners.support.wording import counted


def with_held_out(state: TreeState | None, before: Draft, after: Draft, role: str) -> TreeState | None:
    """The state with its "validation" or "test" rows from the file that `after` adds to `before`.

    The training rows stay as they are, and so does the tree. The result is None if the file can serve only
    the next tree: this one has another table or target, or has learned from a file's rows or groups.
    """
    if state is None or before.dataset is not state.dataset or before.setup.target != state.setup.target:
        return None
    old, own = state.partition, state.own_rows
    if old.training.max() >= own:
        return None
    dataset = with_tested_levels(after.dataset, state)
    setup = replace(state.setup, separate_rows=after.setup.separate_rows)
    same_task = replace(setup, task=state.target.task)
    problem, drawn, found = build_problem(dataset, same_task)
    notes = [note for note in state.notes if not note.role and note.code != "refitted"]
    notes += [note for note in found if note.role]
    held = {}
    for name in ("validation", "test"):
        kept, added = getattr(old, name), getattr(drawn, name)
        held[name] = np.append(kept[(kept < own) & (name != role)], added[added >= own])
    if problem.groups is not None:
        others = np.append(old.training, held["test" if role == "validation" else "validation"])
        shared = np.isin(problem.groups[held[role]], problem.groups[others])
        if shared.all():
            return None
        if shared.any():
            rows = counted(int(shared.sum()), "row")
            words = f"Left out {rows} of the {role} file, whose groups this tree already uses."
            notes.append(Note("rows-in-use", words, role=role))
        held[role] = held[role][~shared]

    partition = Partition(old.training, **held)
    problem = build_problem(dataset, same_task, partition)[0]
    tree = carried(state, problem).tree
    base = replace(
        state.base, tree=replace(tree, overrides={}), problem=problem, partition=partition, routed_like=None
    )
    made = replace(
        state,
        label=f"Add a {role} file · {counted(state.pruned.leaves, 'leaf')}",
        dataset=dataset,
        setup=setup,
        base=base,
        overrides=tree.overrides,
        notes=tuple(notes),
        tuned=state.tuned and role != "validation",
    )
    return with_event_of(state, made)
