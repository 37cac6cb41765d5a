"""How each part of a study is written to its file and read back. docs/study-format.md describes it."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

import numpy as np

from learners.data.cells import from_bytes, to_bytes
from learners.data.dataset import Dataset
from learners.data.schema import EPOCH, Column, Kind
from learners.evaluation.grown import Grown
from learners.evaluation.partition import Partition
from learners.scoring.loading import checked_fingerprint, checked_options, checked_schema
from learners.study.container import Reader, Writer, require
from learners.study.posing import pose
from learners.study.setup import Setup
from learners.study.steps import Step
from learners.tree.growth import Growth
from learners.tree.packing import ARRAYS, is_sound, narrowest, pack, unpack
from learners.tree.tree import Remark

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


def _write_growing(out: Writer, step: Step) -> int:
    """What all the trees from one press of Grow share."""
    grown, target = step.grown, step.grown.problem.target
    return out.once("growings", grown.partition, lambda: {
        "dataset": write_dataset(out, step.dataset),
        "setup": asdict(step.setup),
        "growth": asdict(grown.growth),
        "classes": target.classes,
        **({"variance": grown.basis.variance} if target.regression else {}),
        "rows": {role: out.array(narrowest(rows)) for role, rows in vars(grown.partition).items()},
    })  # fmt: skip


def _read_growing(source: Reader, record: dict[str, Any]) -> dict[str, Any]:
    dataset = read_dataset(source, record["dataset"])
    setup = read_setup(record["setup"], dataset)
    partition = Partition(
        **{role: source.positions(name, dataset.rows) for role, name in record["rows"].items()}
    )
    answers = dataset.values[dataset.index(setup.target)]
    answers = answers if record["classes"] else np.where(np.isinf(answers), np.nan, answers)
    require(not any(np.isnan(answers[rows]).any() for rows in vars(partition).values()), "the target")
    problem = pose(
        dataset, replace(setup, task="classification" if record["classes"] else "regression"), partition
    )[0]
    require(len(partition.training) and list(problem.target.classes) == record["classes"], "the target")
    grown = {
        "problem": problem,
        "partition": partition,
        "growth": Growth(**record["growth"]),
        "folds": setup.folds,
        "seed": setup.seed,
        "variance": None if record["classes"] else float(record["variance"]),
    }
    require(grown["variance"] is None or float(record["variance"]) > 0, "the target")
    return {"dataset": dataset, "setup": setup, "grown": grown | {"_folds": {}}}


def write_step(out: Writer, step: Step) -> dict[str, Any]:
    tree = step.grown.tree
    position = out.once("trees", step.grown, lambda: {
        "growing": _write_growing(out, step),
        "fractional": tree.fractional,
        "arrays": {name: out.array(array) for name, array in pack(tree).items()},
        "overrides": [[node, label] for node, label in tree.overrides.items()],
        "remarks": [[node, *remark] for node, remark in tree.remarks.items()],
    })  # fmt: skip
    cuts = out.array(narrowest(step.cuts))
    return {
        "label": step.label,
        "tree": position,
        "cuts": cuts,
        "locked": step.locked,
        "edited": step.edited,
        "tuned": step.tuned,
        "notes": step.notes,
    }


def read_step(source: Reader, record: dict[str, Any]) -> Step:
    def build(saved: dict[str, Any]) -> tuple[Dataset, Setup, Grown]:
        shared = source.once("growings", saved["growing"], lambda growing: _read_growing(source, growing))
        packed = {name: source.tree_array(saved["arrays"], name) for name in ARRAYS}
        tree = replace(
            unpack(packed, shared["grown"]["problem"].target, bool(saved["fractional"])),
            overrides={int(node): int(label) for node, label in saved["overrides"]},
            remarks={int(node): Remark(str(name), str(note)) for node, name, note in saved["remarks"]},
        )
        require(is_sound(tree, shared["dataset"].schema), "a tree")
        return (
            shared["dataset"],
            shared["setup"],
            Grown(tree, **shared["grown"], as_grown=not record["edited"]),
        )

    dataset, setup, grown = source.once("trees", record["tree"], build)
    cuts = source.positions(record["cuts"], len(grown.tree))
    locked = np.array(record["locked"], np.int64)
    require(
        not grown.tree.is_leaf[cuts].any() and (locked >= 0).all() and (locked < len(grown.tree)).all(),
        "a step",
    )
    return Step(
        str(record["label"]),
        dataset,
        setup,
        grown,
        cuts,
        tuple(map(str, record["notes"])),
        locked,
        bool(record["edited"]),
        bool(record["tuned"]),
    )
