"""The tree as flat, strict JSON. docs/exports.md describes it, and learners.scoring.loading reads it."""

import json
import math
from dataclasses import replace
from typing import Any

from learners.data.formulas.deriving import columns_behind
from learners.data.schema import Column
from learners.export.model import Model
from learners.tree.splits import Split

SIGNATURE = "secateur-tree"
VERSION = 2


def json_text(model: Model) -> str:
    """The JSON, with a line for each column and node, so that two trees can be compared with `diff`."""
    target = model.tree.target
    head = {
        "format": SIGNATURE,
        "version": VERSION,
        "target": {
            "name": target.name,
            "classes": list(target.classes),
            "event": model.event_label,
            "class_weights": None if target.class_weights is None else target.class_weights.tolist(),
            "costs": None if target.costs is None else target.costs.tolist(),
        },
        "fractional": bool(model.tree.fractional),
        "where": model.where,
        "count_column": model.count_column,
        "reading": model.options.to_json(),
        "sources": [source._asdict() for source in model.sources],
    }
    lists = {
        "columns": [column.to_json() for column in _columns(model)],
        "nodes": [_node(model, node) for node in range(len(model.tree))],
    }
    members = [f'  "{key}": {_line(value)}' for key, value in head.items()]
    for key, items in lists.items():
        members.append(f'  "{key}": [\n' + ",\n".join(f"    {_line(item)}" for item in items) + "\n  ]")
    return "{\n" + ",\n".join(members) + "\n}\n"


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _columns(model: Model) -> list[Column]:
    """The columns, with only the categories and spellings that predicting needs, since those are data."""
    others = [*(model.filter.columns if model.filter else ()), *filter(None, [model.target_column])]
    tested = set(columns_behind(model.schema, [*model.tested, *others]))
    return [
        column
        if index == model.target_column
        else replace(column, levels=column.levels if index in tested else (), spellings=())
        for index, column in enumerate(model.schema)
    ]


def _node(model: Model, node: int) -> dict[str, Any]:
    tree, tally = model.tree, model.tree.tally
    record: dict[str, Any] = {"id": node, "prediction": model.answer(node)}
    record |= {"rows": float(tally.rows[node]), "weight": float(tally.weight[node])}
    if tree.target.regression:
        record |= {"mean": float(tally.mean[node]), "squares": float(tally.squares[node])}
    else:
        record["counts"] = tally.counts[node].astype(float).tolist()
    if tree.is_leaf[node]:
        record["leaf"] = int(model.leaf_number[node])
        return record | ({"name": model.names[node]} if node in model.names else {})
    split = Split.at(tree, node)
    column = model.schema[split.column]
    record |= {"column": column.name, "children": tree.children(node).tolist()}
    thresholds = [None if threshold == math.inf else threshold for threshold in split.thresholds]
    if split.groups:
        record["categories"] = [[column.levels[code] for code in group] for group in split.groups]
        record["other"] = int(tree.heaviest_child[node])
    elif split.branches == 2:
        record["threshold"] = thresholds[0]
    else:
        record["thresholds"] = thresholds
    return record | {
        "missing": None if tree.fractional else int(tree.gap_child[node]),
        "missing_learned": split.gap_branch is not None and not tree.fractional,
    }
