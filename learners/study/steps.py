"""The calls of Study's methods that lead to a tree, kept as plain data. `script.py` writes them out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from learners.data.dataset import Dataset
from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind, show_date
from learners.pruning.settings import Pruning
from learners.study.draft import Draft
from learners.study.setup import Setup
from learners.tree.growth import Growth
from learners.tree.splits import Split

UNKNOWN = ""  # the method of a step that no call repeats
METHODS = (
    *(UNKNOWN, "read_table", "from_estimator", "set_up", "use_file", "grow", "refresh", "refit_on_all_rows"),
    *("keep_rows", "derive", "rederive", "remove_column", "mark_missing", "unmark_missing", "order", "label"),
    *("cut", "restore", "prune", "prune_to", "prune_to_step", "merge_leaves", "round_thresholds"),
    *("split", "raise_subtree", "regrow", "start_from_root", "lock", "override", "annotate"),
    *("choose_event", "set_costs", "set_direction", "draw_line"),
)


def _plain(value: Any) -> Any:
    """As JSON holds it."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    return str(value) if isinstance(value, str) else value


@dataclass(frozen=True, eq=False)
class Step:
    method: str
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    pruning: Mapping[str, Any] | None = None  # the unusual fields of Pruning, if the result depends on them
    file: Sequence[int] | None = None  # the fingerprint of the file that it reads
    about: str = ""  # what a node's number stands for, or the name of a file

    def __post_init__(self) -> None:
        for name in ("arguments", "keywords", "pruning", "file"):
            object.__setattr__(self, name, _plain(getattr(self, name)))


Steps = tuple[Step, ...]


def call(method: str, *arguments: Any, **keywords: Any) -> Step:
    return Step(method, arguments, keywords)


def unusual(settings: Any, usual: Any) -> dict[str, Any]:
    """The fields in which two dataclasses differ."""
    given = {one.name: _plain(getattr(settings, one.name)) for one in fields(settings)}
    return {name: value for name, value in given.items() if value != _plain(getattr(usual, name))}


def pruning_step(method: str, pruning: Pruning, *arguments: Any) -> Step:
    return Step(method, arguments, pruning=unusual(pruning, Pruning()))


def _only_cuts(step: Step) -> bool:
    if step.method == "prune":
        return not (step.pruning or {}).get("raising")
    return step.method in ("cut", "restore", "prune_to", "prune_to_step", "merge_leaves")


def extended(steps: Steps, step: Step) -> Steps:
    """With one more step, less the cuts just before it that it undoes. Locks make every cut count."""
    if not steps or any(one.method == "lock" for one in steps):
        return (*steps, step)
    if {steps[-1].method, step.method} == {"cut", "restore"} and steps[-1].arguments == step.arguments:
        return steps[:-1]
    if step.method in ("prune_to", "prune_to_step") or (step.method == "restore" and not step.arguments):
        while steps and _only_cuts(steps[-1]):
            steps = steps[:-1]
    return (*steps, step)


def split_step(node: int, column: Column, split: Split, below: str) -> Step:
    has_own_branch = split == split.with_gaps("own")
    keywords: dict[str, Any] = {}
    if split.groups:
        groups = split.groups[:-1] if has_own_branch else split.groups
        keywords["groups"] = [[column.levels[code] for code in group] for group in groups]
    else:
        limits = [show_date(one) if column.kind is Kind.DATE else one for one in split.finite_thresholds]
        keywords["threshold"] = limits[0] if len(limits) == 1 else limits
    if split.gap_branch is not None:
        keywords["gaps"] = "own" if has_own_branch else split.gap_branch
    return call("split", node, column.name, **keywords, below=below)


def chore_steps(before: Dataset | None, after: Dataset) -> Iterator[Step]:
    """The chores that make one table of another or, with none before, of the table as it is read."""
    old = {column.name: column for column in before.schema} if before else {}
    # A file's reading options already hold its missing words and orders.
    options = before.options if before else after.options if after.sources else ReadOptions()
    for name in reversed(old):
        if all(column.name != name for column in after.schema):
            yield call("remove_column", name)
    for name, words in after.options.column_missing.items():
        if added := [word for word in words if word not in options.column_missing.get(name, ())]:
            yield call("mark_missing", name, *added)
    for name, words in options.column_missing.items():
        for word in words:
            if word not in after.options.column_missing.get(name, ()):
                yield Step(
                    "unmark_missing", [name, word], file=after.sources.get("table", ()), about=after.name
                )
    for name, order in after.options.orders.items():
        if order != options.orders.get(name):
            yield call("order", name, order)
    for column in after.schema:
        was = old.get(column.name, Column(column.name, column.kind))
        if not column.formula and column.kind != was.kind and column.name not in after.options.orders:
            yield Step(UNKNOWN, about=f"Change the kind of {column.name}")
        if column.formula and column.name not in old:
            yield call("derive", column.name, column.formula)
        elif column.formula != was.formula:
            yield call("rederive", column.name, column.formula)
        if column.formula and column.order != was.order:
            yield call("order", column.name, column.order)
        if column.level_labels != was.level_labels:
            levels = dict.fromkeys(dict(was.level_labels), "") | dict(column.level_labels)
            yield call("label", column.name, column.label, levels)
        elif column.label != was.label:
            yield call("label", column.name, column.label)


def reading_step(method: str, dataset: Dataset) -> Step:
    """For "read_table" or "refresh"."""
    source = dataset.sources.get("table")
    options = unusual(dataset.options, ReadOptions())
    if source is None and "kinds" in options:
        return Step(UNKNOWN, about="Change the kind of a DataFrame's column")
    return Step(method, keywords=options if source else {}, file=source, about=dataset.name)


def file_step(role: str, dataset: Dataset) -> Step:
    return Step("use_file", [role], file=dataset.sources.get(role, ()), about=f"{role} rows")


def first_steps(draft: Draft) -> Steps:
    """From reading the table to growing the draft's tree."""
    dataset, setup, recipe = draft.dataset, draft.setup, draft.recipe
    settings = unusual(setup, Setup(setup.target)) | unusual(recipe.growth, Growth())
    for name in ("separate_rows", "table_key", *(() if recipe.growth.monotone else ["monotone_class"])):
        settings.pop(name, None)
    if recipe.folds != type(recipe).folds:
        settings["folds"] = recipe.folds
    if recipe.growth.min_pessimistic_gain is not None:
        settings["omega"] = recipe.pruning.omega
    table = (reading_step("read_table", dataset), *chore_steps(None, dataset))
    if not setup.separate_rows:
        return (*table, call("grow", setup.target, **settings))
    files = [file_step(role, dataset) for role, _, _ in setup.separate_rows]
    return (*table, call("set_up", setup.target, **settings), *files, call("grow"))
