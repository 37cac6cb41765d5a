"""How each part of a study is written to its file and read back. docs/study-format.md describes it."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

import numpy as np

from learners.data.cells import from_bytes, to_bytes
from learners.data.dataset import Dataset
from learners.data.schema import EPOCH, Column, Kind
from learners.evaluation.partition import Partition
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.cuts import Remark
from learners.scoring.loading import checked_fingerprint, checked_options, checked_schema
from learners.study.problems import build_problem
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.study.storage.container import Reader, Writer, require
from learners.tree.growth import Growth
from learners.tree.packing import ARRAYS, is_sound, narrowest, pack, unpack

FIRST_DATE = (datetime.min - EPOCH).total_seconds()
LAST_DATE = (datetime.max - EPOCH).total_seconds()


def write_dataset(out: Writer, dataset: Dataset) -> int:
    def column_record(column: Column, values: np.ndarray) -> dict[str, Any]:
        record = {"column": column.to_json(), "values": out.array(narrowest(values))}
        if column.name in dataset.texts:
            ends, text = to_bytes(dataset.texts[column.name])
            record |= {"text": out.array(text), "text_offsets": out.array(ends)}
        return record

    def record() -> dict[str, Any]:
        columns = [column_record(*pair) for pair in zip(dataset.schema, dataset.values, strict=True)]
        return {
            "name": dataset.name,
            "rows": dataset.rows,
            "reading": dataset.options.to_json(),
            "notes": dataset.notes,
            "sources": {role: source._asdict() for role, source in dataset.sources.items()},
            "columns": columns,
        }

    return out.once("datasets", dataset, record)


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
                require(not ((own < FIRST_DATE) | (own > LAST_DATE)).any(), f"column {column.name}")
            if "text" in one:
                texts[column.name] = from_bytes(source.array(one["text_offsets"]), source.array(one["text"]))
                texts[column.name].validate(full=True)
                require(len(texts[column.name]) == len(own), f"column {column.name}")
        return Dataset(
            str(record["name"]),
            schema,
            values,
            tuple(map(str, record["notes"])),
            checked_options(record["reading"]),
            texts,
            {role: checked_fingerprint(source) for role, source in record["sources"].items()},
        )

    return source.once("datasets", position, build)


def read_setup(record: dict[str, Any], dataset: Dataset) -> Setup:
    setup = Setup(**record)
    bounds = [bound for _, start, end in setup.separate_rows for bound in (start, end)]
    whole = all(type(bound) is int for bound in bounds)
    in_order = whole and bounds == sorted(bounds) and all(0 < bound <= dataset.rows for bound in bounds)
    require(in_order, "the separate files")
    dataset.index(setup.target)
    return setup


def _write_growing(out: Writer, state: TreeState) -> int:
    """What all the trees from one press of Grow share."""
    scored, target = state.scored, state.scored.problem.target
    return out.once("growings", scored.partition, lambda: {
        "dataset": write_dataset(out, state.dataset),
        "setup": asdict(state.setup),
        "growth": asdict(scored.growth),
        "classes": target.classes,
        **({"variance": scored.statistics.variance} if target.regression else {}),
        "rows": {role: out.array(narrowest(rows)) for role, rows in vars(scored.partition).items()},
    })  # fmt: skip


def _read_growing(source: Reader, record: dict[str, Any]) -> dict[str, Any]:
    dataset = read_dataset(source, record["dataset"])
    setup = read_setup(record["setup"], dataset)
    partition = Partition(
        **{role: source.positions(name, dataset.rows) for role, name in record["rows"].items()}
    )
    y = dataset.values[dataset.index(setup.target)]
    y = y if record["classes"] else np.where(np.isinf(y), np.nan, y)
    require(not any(np.isnan(y[rows]).any() for rows in vars(partition).values()), "the target")
    problem = build_problem(
        dataset, replace(setup, task="classification" if record["classes"] else "regression"), partition
    )[0]
    require(len(partition.training) and list(problem.target.classes) == record["classes"], "the target")
    scored = {
        "problem": problem,
        "partition": partition,
        "growth": Growth(**record["growth"]),
        "folds": setup.folds,
        "seed": setup.seed,
        "variance": None if record["classes"] else float(record["variance"]),
    }
    require(scored["variance"] is None or float(record["variance"]) > 0, "the target")
    return {"dataset": dataset, "setup": setup, "grown": scored | {"_folds": {}}}


def write_state(out: Writer, state: TreeState) -> dict[str, Any]:
    tree = state.scored.tree
    position = out.once("trees", state.scored, lambda: {
        "growing": _write_growing(out, state),
        "fractional": tree.fractional,
        "arrays": {name: out.array(array) for name, array in pack(tree).items()},
        "overrides": [[node, label] for node, label in tree.overrides.items()],
    })  # fmt: skip
    cuts = out.array(narrowest(state.cuts))
    return {
        "label": state.label,
        "tree": position,
        "cuts": cuts,
        "locked": state.locked,
        "edited": state.edited,
        "tuned": state.tuned,
        "remarks": [[node, *remark] for node, remark in state.remarks.items()],
        "notes": state.notes,
    }


def read_state(source: Reader, record: dict[str, Any]) -> TreeState:
    def build(saved: dict[str, Any]) -> tuple[Dataset, Setup, ScoredTree]:
        shared = source.once("growings", saved["growing"], lambda growing: _read_growing(source, growing))
        packed = {name: source.tree_array(saved["arrays"], name) for name in ARRAYS}
        tree = replace(
            unpack(packed, shared["grown"]["problem"].target, bool(saved["fractional"])),
            overrides={int(node): int(label) for node, label in saved["overrides"]},
        )
        require(is_sound(tree, shared["dataset"].schema), "a tree")
        return (
            shared["dataset"],
            shared["setup"],
            ScoredTree(tree, **shared["grown"], as_grown=not record["edited"]),
        )

    dataset, setup, scored = source.once("trees", record["tree"], build)
    cuts = source.positions(record["cuts"], len(scored.tree))
    locked = np.array(record["locked"], np.int64)
    require(
        not scored.tree.is_leaf[cuts].any() and (locked >= 0).all() and (locked < len(scored.tree)).all(),
        "a step",
    )
    return TreeState(
        str(record["label"]),
        dataset,
        setup,
        scored,
        cuts,
        tuple(map(str, record["notes"])),
        locked,
        bool(record["edited"]),
        bool(record["tuned"]),
        {int(node): Remark(str(name), str(note)) for node, name, note in record["remarks"]},
    )
