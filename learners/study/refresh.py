"""Refresh: the same tree, with its cuts, locks, names and overrides, counted on a new table."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from learners.data.cases import as_lines
from learners.data.class_labels import is_placeholder, labels_differ
from learners.data.conforming import codes_among, conformed, read_like, with_levels
from learners.data.dataset import Dataset
from learners.data.formulas.deriving import columns_behind, named_categories, without_derived
from learners.data.options import ReadOptions, Source
from learners.data.schema import Kind
from learners.evaluation.partition import Partition
from learners.evaluation.scored_tree import ScoredTree
from learners.export.conditions import node_conditions
from learners.scoring.own_rows import NEW, TRAINING, RowMatcher
from learners.scoring.raw_rows import refuse_another_scale
from learners.study.carrying import carried, with_event_of, with_tested_levels
from learners.study.counting import as_counted
from learners.study.draft import recipe_on
from learners.study.problems import build_problem, fold_notes, is_regression
from learners.study.redoing import filter_columns, with_chores_of
from learners.study.seal import Seal
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.support.arrays import Ints, Mask
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import counted
from learners.tree.problem import Problem
from learners.tree.recounting import recount

_MOST_THIN_NOTES = 30
_MOST_CATEGORIES = 8


class Refresh(NamedTuple):
    """The refreshed tree, and for the seal the rows of each table that have been used in the other."""

    state: TreeState
    used: tuple[tuple[TreeState, Mask], ...]


def refreshed(
    state: TreeState,
    seal: Seal,
    table: Dataset | Source,
    progress: Progress = unwatched,
    options: ReadOptions | None = None,
) -> Refresh:
    """Put the state's tree on this table, whose rows are held out as the state's setup says."""
    if not isinstance(table, Dataset):
        table = read_like(
            without_derived(state.dataset), table, options or state.dataset.options, part(progress, 0, 0.5)
        )
    dataset = _in_old_terms(as_lines(without_derived(table)), state)
    dataset, setup = as_counted(dataset, _setup_for(dataset, state))
    if is_regression(dataset, setup) != state.target.regression:
        setup = replace(setup, task=state.target.task)
    problem, partition, notes = build_problem(dataset, setup)
    _check_classes(state, problem, partition)
    pruned = carried(state, problem)
    tree = recount(pruned.tree, problem, partition.training, part(progress, 0.55, 0.95))
    recipe = recipe_on(state.base.recipe, dataset)
    n_jobs = state.base.n_jobs
    base = ScoredTree(
        replace(tree, overrides={}), problem, partition, recipe, setup.seed, n_jobs, as_grown=False
    )
    label = f"Refresh on {dataset.name} · {counted(pruned.leaves, 'leaf')}"
    made = TreeState(
        label, dataset, setup, base, pruned.cuts, pruned.locked, pruned.remarks, tree.overrides, edited=True
    )
    made = with_event_of(state, made)

    shaping = state.partition.unsealed if state.tuned else state.partition.training
    used = seal.used_rows(state)
    used[state.partition.test] |= bool(seal.looks_on(state))
    roles = _roles_in(dataset, state, shaping, np.flatnonzero(used))
    notes = [*_thin_notes(made), *notes, *fold_notes(problem, partition, recipe.folds)]
    if flattered := int(np.count_nonzero(roles[partition.validation] == TRAINING)):
        words = f"{flattered:,} of the validation rows helped to shape this tree, so they flatter it."
        notes.append(Note("rows-met-before", words))
    if setup.count_column != state.setup.count_column:
        notes.append(
            Note("no-counts", f"There is no “{state.setup.count_column}”, so each line is one case.")
        )
    if state.setup.separate_rows:
        notes.append(
            Note("files-left", "The separate files stay with the earlier table. Add them again if needed.")
        )
    made = replace(made, notes=tuple(notes), tuned=flattered > 0)
    unsealed = _roles_in(state.dataset, made, partition.training, partition.unsealed) != NEW
    return Refresh(made, ((made, roles != NEW), (state, unsealed)))


def _in_old_terms(table: Dataset, state: TreeState) -> Dataset:
    model, old, setup = state.model(), state.dataset, state.setup
    named = (setup.target, setup.weight_column, setup.group_column, setup.time_column)
    used = [
        *model.tested,
        *filter_columns(old, setup),
        *(old.index(name) for name in named if name is not None),
    ]
    needed = [at for at in columns_behind(old.schema, used) if not old.schema[at].formula]
    dataset = conformed(table, without_derived(old), needed)
    for at in set(model.tested).intersection(needed):
        column = old.schema[at]
        place = dataset.index(column.name)
        if (column.unit == "%") != (dataset.schema[place].unit == "%"):
            refuse_another_scale(model, at, dataset.values[place])
    dataset = with_chores_of(old, with_levels(dataset, named_categories(old.schema, setup.where)))
    return with_tested_levels(_without_placeholders(dataset, state), state)


def _without_placeholders(dataset: Dataset, state: TreeState) -> Dataset:
    """A new label such as ? or "pending" is an answer that is not known yet, and no class."""
    at = dataset.index(state.target.name)
    column = dataset.schema[at]
    levels = tuple(one for one in column.levels if one in state.target.classes or not is_placeholder(one))
    if levels == column.levels:
        return dataset
    codes = np.append(codes_among(column.levels, levels), -1)
    values = dataset.values.copy()
    values[at] = np.where(codes < 0, np.nan, codes)[np.nan_to_num(values[at], nan=-1).astype(np.int64)]
    schema = (*dataset.schema[:at], replace(column, levels=levels), *dataset.schema[at + 1 :])
    return replace(dataset, schema=schema, values=values)


def _setup_for(dataset: Dataset, state: TreeState) -> Setup:
    names = {column.name for column in dataset.schema}
    excluded = (state.dataset.schema[state.dataset.index(name)].name for name in state.setup.excluded)
    return replace(
        state.setup,
        count_column=state.setup.count_column if state.setup.count_column in names else None,
        excluded=tuple(name for name in excluded if name in names),
        separate_rows=(),
        dropped_rows=(),
        table_key=f"{zlib.crc32(np.ascontiguousarray(dataset.values).data):08x}",
    )


def _check_classes(state: TreeState, problem: Problem, partition: Partition) -> None:
    if state.target.regression:
        return
    classes, name = problem.target.classes, state.target.name
    sizes = np.bincount(problem.y[partition.unsealed].astype(np.int64), minlength=len(classes)).tolist()
    found = {label: size for label, size in zip(classes, sizes, strict=True) if size}
    before = zip(state.target.classes, state.tree.tally.counts[0].tolist(), strict=True)
    if difference := labels_differ({label: weight for label, weight in before if weight}, found):
        raise Refusal(f"This table words “{name}” differently. {difference}")
    if state.event is not None and (event := state.target.classes[state.event]) not in found:
        raise Refusal(f"This table has no events: no row's “{name}” is “{event}”.")


def _roles_in(dataset: Dataset, state: TreeState, shaping: Ints, used: Ints) -> Ints:
    """For each row of the table: TRAINING if it is among the state's `shaping` rows, or NEW if not `used`."""
    own = state.rows_to_recognise()
    places = {column.name: place for place, column in enumerate(dataset.schema)}
    present = [at for at in own.columns if state.dataset.schema[at].name in places]
    values = np.full((len(state.dataset.schema), dataset.rows), np.nan)
    for at in present:
        column = state.dataset.schema[at]
        values[at] = dataset.values[places[column.name]]
        if column.kind is Kind.CATEGORICAL:
            known = ~np.isnan(values[at])
            codes = codes_among(dataset.schema[places[column.name]].levels, column.levels)
            values[at, known] = codes[values[at, known].astype(np.int64)]
    matcher = RowMatcher(
        replace(own, partition=Partition(shaping, np.setdiff1d(used, shaping), used[:0])), present
    )
    roles = matcher.roles(values)
    return roles if matcher.found_own_rows else np.full(dataset.rows, NEW)


def _thin_notes(state: TreeState) -> list[Note]:
    """A note for each leaf that has fewer training rows than growing would allow, the emptiest first."""
    leaves, least = state.pruned.leaf_nodes, state.base.smallest_leaf
    rows = state.tree.tally.rows[leaves]
    thin = [place for place in np.argsort(rows, kind="stable").tolist() if rows[place] < least]
    notes = []
    for place in thin[:_MOST_THIN_NOTES]:
        node = int(leaves[place])
        name = state.remarks[node].name if node in state.remarks else ""
        segment = f"Segment {place + 1} ({name})" if name else f"Segment {place + 1}"
        rule = str(state.phrases.premise(node_conditions(state.tree, node), _MOST_CATEGORIES)) or "every row"
        if rows[place]:
            size = f"{counted(rows[place], 'training row')} where the smallest leaf is {least:,}"
            notes.append(Note("thin-branch", f"{segment} is now thin, with {size}: {rule}."))
        else:
            notes.append(Note("empty-branch", f"{segment} is now empty, and predicts what it did: {rule}."))
    if more := len(thin) - len(notes):
        notes.append(Note("thin-branch", f"Empty or thin too: {counted(more, 'more segment')}."))
    return notes
