"""How each part of a study is written to its file and read back. docs/study-format.md describes it."""

from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from learners.data.cases import as_lines, with_cases
from learners.data.cells import from_bytes, to_bytes
from learners.data.dataset import Dataset
from learners.data.schema import EPOCH, Column, Kind
from learners.evaluation.partition import Partition
from learners.evaluation.recipe import Recipe
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.cuts import Remark
from learners.pruning.settings import Pruning
from learners.scoring.loading import checked_fingerprint, checked_options, checked_schema
from learners.study.draft import Draft
from learners.study.problems import build_problem
from learners.study.redoing import filter_columns
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.study.steps import METHODS, Step
from learners.study.storage.container import Reader, Writer, require
from learners.support.notes import Note
from learners.tree.growth import Growth
from learners.tree.packing import ARRAYS, is_sound, narrowest, pack, unpack
from learners.tree.problem import Problem

_FIRST_DATE = (datetime.min - EPOCH).total_seconds()
_LAST_DATE = (datetime.max - EPOCH).total_seconds()


def write_dataset(out: Writer, given: Dataset) -> int:
    """A table of counts is saved as its lines."""

    def column_record(dataset: Dataset, column: Column, values: np.ndarray) -> dict[str, Any]:
        record = {"column": column.to_json(), "values": out.column(column.name, values)}
        if column.name in dataset.texts:
            ends, text = to_bytes(dataset.texts[column.name])
            record |= {"text": out.array(text), "text_offsets": out.array(ends)}
        return record

    def record() -> dict[str, Any]:
        dataset = as_lines(given)
        columns = [column_record(dataset, *pair) for pair in zip(dataset.schema, dataset.values, strict=True)]
        return {
            "name": dataset.name,
            "rows": dataset.rows,
            "reading": dataset.options.to_json(),
            "notes": [note.to_json() for note in dataset.notes],
            "sources": {role: source._asdict() for role, source in dataset.sources.items()},
            "columns": columns,
            "count_column": given.count_column,
        }

    return out.once("datasets", given, record)


def read_dataset(source: Reader, position: int) -> Dataset:
    def build(record: dict[str, Any]) -> Dataset:
        schema = checked_schema([one["column"] for one in record["columns"]])
        values, texts = np.empty((len(schema), record["rows"])), {}
        for column, own, one in zip(schema, values, record["columns"], strict=True):
            stored = source.array(one["values"], finite=False)
            require(stored.shape == own.shape, f"column {column.name}")
            own[:] = stored
            if column.kind == Kind.CATEGORICAL:
                require(not ((stored < 0) | (stored >= len(column.levels))).any(), f"column {column.name}")
            if column.kind == Kind.DATE:
                require(not ((own < _FIRST_DATE) | (own > _LAST_DATE)).any(), f"column {column.name}")
            if "text" in one:
                texts[column.name] = from_bytes(source.array(one["text_offsets"]), source.array(one["text"]))
                texts[column.name].validate(full=True)
                require(len(texts[column.name]) == len(own), f"column {column.name}")
        dataset = Dataset(
            str(record["name"]),
            schema,
            values,
            tuple(map(Note.from_json, record["notes"])),
            checked_options(record["reading"]),
            texts,
            {role: checked_fingerprint(source) for role, source in record["sources"].items()},
        )
        return with_cases(dataset, record["count_column"]) if record.get("count_column") else dataset

    return source.once("datasets", position, build)


def write_draft(out: Writer, draft: Draft) -> dict[str, Any]:
    return {
        "dataset": write_dataset(out, draft.dataset),
        "setup": asdict(draft.setup),
        "recipe": asdict(draft.recipe),
    }


def read_draft(source: Reader, record: dict[str, Any]) -> Draft:
    dataset, setup = read_dataset(source, record["dataset"]), Setup(**record["setup"])
    bounds = [bound for _, start, end in setup.separate_rows for bound in (start, end)]
    in_range = all(type(bound) is int and 0 < bound <= dataset.rows for bound in bounds)
    require(in_range and bounds == sorted(bounds), "the separate files")
    require(dataset.count_column == setup.count_column, "the count column")
    dataset.index(setup.target)
    filter_columns(dataset, setup)
    recipe = record["recipe"]
    parts = {"growth": Growth(**recipe["growth"]), "pruning": Pruning(**recipe["pruning"])}
    return Draft(dataset, setup, Recipe(**recipe | parts))


def _write_growing(out: Writer, state: TreeState) -> int:
    """What all the trees from one press of Grow share."""

    def record() -> dict[str, Any]:
        return {
            **write_draft(out, Draft(state.dataset, state.setup, state.base.recipe)),
            "classes": state.target.classes,
            "variance": state.base.statistics.variance if state.target.regression else None,
            "rows": {role: out.array(narrowest(rows)) for role, rows in vars(state.partition).items()},
        }

    return out.once("growings", state.partition, record)


def _read_growing(source: Reader, record: dict[str, Any]) -> tuple[Draft, Problem, Partition, float | None]:
    draft = read_draft(source, record)
    dataset, classes = draft.dataset, record["classes"]
    rows = {role: source.positions(name, dataset.rows) for role, name in record["rows"].items()}
    y = dataset.values[dataset.index(draft.setup.target)]
    has_answer = ~np.isnan(y) if classes else np.isfinite(y)
    require(len(rows["training"]) and all(has_answer[own].all() for own in rows.values()), "the target")
    partition = Partition(**rows)
    setup = replace(draft.setup, task="classification" if classes else "regression")
    problem = build_problem(dataset, setup, partition)[0]
    variance = None if classes else float(record["variance"])
    require(list(problem.target.classes) == classes and (variance is None or variance > 0), "the target")
    return draft, problem, partition, variance


def write_state(out: Writer, state: TreeState) -> dict[str, Any]:
    def tree_record() -> dict[str, Any]:
        return {
            "growing": _write_growing(out, state),
            "fractional": state.base.tree.fractional,
            "as_grown": state.base.as_grown,
            "arrays": {name: out.array(array) for name, array in pack(state.base.tree).items()},
        }

    return {
        "label": state.label,
        "tree": out.once("trees", state.base, tree_record),
        "cuts": out.once("cuts", state.cuts.tobytes(), lambda: out.array(narrowest(state.cuts))),
        "locked": state.locked,
        "remarks": [[node, *remark] for node, remark in state.remarks.items()],
        "overrides": list(state.overrides.items()),
        "notes": [note.to_json() for note in state.notes],
        "edited": state.edited,
        "tuned": state.tuned,
        "event": state.setup.event,
        "calls": [out.once("calls", step, partial(asdict, step)) for step in state.steps],
    }


def _read_tree(source: Reader, record: dict[str, Any]) -> tuple[Draft, ScoredTree]:
    draft, problem, partition, variance = source.once(
        "growings", record["growing"], partial(_read_growing, source)
    )
    packed = {name: source.tree_array(record["arrays"], name) for name in ARRAYS}
    tree = unpack(packed, problem.target, bool(record["fractional"]))
    require(is_sound(tree, draft.dataset.schema), "a tree")
    scored = ScoredTree(tree, problem, partition, draft.recipe, draft.setup.seed, variance=variance)
    return draft, replace(scored, as_grown=bool(record["as_grown"]))


def _read_step(record: dict[str, Any]) -> Step:
    """Its names go into a script as they are, so they must be nothing but names."""
    step = Step(**record)
    names = [*step.keywords, *(step.pruning or ())]
    require(step.method in METHODS and all(name.isidentifier() for name in names), "a call")
    require(isinstance(step.arguments, list) and isinstance(step.about, str), "a call")
    Pruning(**step.pruning or {})
    return step


def read_state(source: Reader, record: dict[str, Any]) -> TreeState:
    draft, base = source.once("trees", record["tree"], partial(_read_tree, source))
    nodes, labels = range(len(base.tree)), range(len(base.tree.target.classes))
    state = TreeState(
        str(record["label"]),
        draft.dataset,
        replace(draft.setup, event=record["event"]),
        base,
        cuts=source.positions(source.document["cuts"][record["cuts"]], len(nodes)),
        locked=np.array(record["locked"], np.int64),
        remarks={int(node): Remark(str(name), str(note)) for node, name, note in record["remarks"]},
        overrides={int(node): int(label) for node, label in record["overrides"]},
        notes=tuple(map(Note.from_json, record["notes"])),
        edited=bool(record["edited"]),
        tuned=bool(record["tuned"]),
        steps=tuple(source.once("calls", position, _read_step) for position in record.get("calls", ())),
    )
    require(state.locked.ndim == 1 and not base.tree.is_leaf[state.cuts].any(), "a step")
    require(
        all(node in nodes for node in (*state.locked.tolist(), *state.remarks, *state.overrides)), "a step"
    )
    require(all(label in labels for label in state.overrides.values()), "a step")
    require(state.setup.event in (None, *state.target.known_classes), "the event")
    return state
