"""Reading the JSON export back. Nothing in the file is trusted until it has been checked."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from learners.data.formulas.deriving import named_categories
from learners.data.formulas.formula import raw_part
from learners.data.options import FORMATS, ReadOptions
from learners.data.schema import Column, Kind, Schema
from learners.export.json_tree import SIGNATURE, VERSION
from learners.export.model import Model
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.paths import Fingerprint, resolved
from learners.tree.problem import Target
from learners.tree.splits import Split, with_splits
from learners.tree.tree import Tally, Tree

_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "an object", int: "a whole number"}


def read_model(path: str | os.PathLike[str]) -> Model:
    name = Path(path).name
    try:
        document = json.loads(resolved(path).read_bytes())
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(
            f"“{name}” is not an exported tree: it is not JSON, or is cut short ({error})."
        ) from None
    if not isinstance(document, dict) or document.get("format") != SIGNATURE:
        raise Refusal(f"“{name}” is JSON, but not a tree that Secateur exported.")
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise Refusal(f"“{name}” comes from a newer Secateur (format {version}). Update to open it.")
    try:
        _require(version in (1, VERSION), "its version is unknown")
        schema = checked_schema(_member(document, "columns", list))
        options = checked_options(_member(document, "reading", dict))
        sources = _member({"sources": []} | document, "sources", list)
        tree = _tree(document, schema)
        fingerprints = tuple(map(checked_fingerprint, sources))
        event = _event(document["target"], tree.target)
        where = _member({"where": ""} | document, "where", str)
        named_categories(schema, where)  # which refuses a formula that cannot be read
        count_column = document.get("count_column") and _member(document, "count_column", str)
        return Model(
            tree, schema, options, fingerprints, event, _names(document["nodes"]), where, count_column
        )
    except Refusal as fault:
        raise Refusal(f"“{name}” is damaged: {str(fault).rstrip('.')}.") from None


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise Refusal(fault)


def _member(record: Any, key: str, kind: type) -> Any:
    _require(isinstance(record, dict) and type(record.get(key)) is kind, f"“{key}” must be {_KINDS[kind]}")
    return record[key]


def _number(value: Any, key: str, least: float = -math.inf) -> float:
    largest = np.finfo(np.float64).max.item()
    _require(type(value) in (int, float) and abs(value) <= largest, f"“{key}” must be a finite number")
    _require(value >= least, f"“{key}” cannot be negative")
    return float(value)


def _amounts(values: Any, key: str, length: int) -> list[float]:
    _require(isinstance(values, list) and len(values) == length, f"“{key}” must have a number for each class")
    return [_number(value, key, 0) for value in values]


def _texts(values: Sequence[Any], key: str) -> tuple[str, ...]:
    are_texts = all(isinstance(value, str) for value in values)
    _require(are_texts and len(set(values)) == len(values), f"“{key}” must be texts that all differ")
    return tuple(values)


def checked_fingerprint(record: Any) -> Fingerprint:
    return Fingerprint(_member(record, "size", int), _member(record, "checksum", int))


def checked_schema(records: list[Any]) -> Schema:
    schema = []
    for record in records:
        for key, kind in (("name", str), ("kind", str), ("format", str), ("unit", str), ("has_times", bool)):
            _member(record, key, kind)
        _texts(_member(record, "levels", list), "levels")
        _require(record["format"] in ("", *FORMATS), f"“{record['format']}” is not a column's format")
        try:
            schema.append(Column.from_json(record))
            column = schema[-1]
            _texts([text for _, text in column.spellings], "spellings")
            _texts(column.order, "order")
            words = (column.formula, column.label, *chain(*column.level_labels))
            _require(all(isinstance(word, str) for word in words), "its formula and labels must be texts")
        except (TypeError, ValueError) as error:
            raise Refusal(f"the column “{record['name']}” cannot be read ({error})") from None
    _texts([column.name for column in schema], "the columns' names")
    raw = raw_part(tuple(schema))
    _require(raw == tuple(schema[: len(raw)]), "the derived columns must come last")
    return tuple(schema)


def checked_options(record: dict[str, Any]) -> ReadOptions:
    for key, kind in (("encoding", str), ("sheet", str), ("separator", str), ("skip_rows", int)):
        if record.get(key) is not None:
            _member(record, key, kind)
    _require(
        all(isinstance(word, str) for word in _member(record, "missing", list)), "“missing” must be texts"
    )
    try:
        return ReadOptions.from_json(record)
    except (TypeError, ValueError, AttributeError) as error:
        raise Refusal(f"“reading” cannot be read ({error})") from None


def _target(record: dict[str, Any]) -> Target:
    classes = _texts(_member(record, "classes", list), "classes")
    weights: Floats | None = None
    costs: Floats | None = None
    if record.get("class_weights") is not None:
        weights = np.array(_amounts(record["class_weights"], "class_weights", len(classes)))
    if record.get("costs") is not None:
        costs = np.array([_amounts(row, "costs", len(classes)) for row in _member(record, "costs", list)])
        _require(len(costs) == len(classes), "“costs” must have a row for each class")
    return Target(_member(record, "name", str), classes, weights, costs)


def _event(record: dict[str, Any], target: Target) -> int | None:
    label = record.get("event")
    _require(label is None or label in target.classes, "“event” must be one of the classes")
    return None if label is None else target.classes.index(label)


def _names(records: list[Any]) -> dict[int, str]:
    leaves = (record for record in records if "children" not in record)
    return {record["id"]: _member(record, "name", str) for record in leaves if "name" in record}


def _thresholds(record: dict[str, Any]) -> tuple[float, ...]:
    listed = [record["threshold"]] if "threshold" in record else _member(record, "thresholds", list)
    thresholds = tuple(math.inf if value is None else _number(value, "threshold") for value in listed)
    _require(sorted(set(thresholds)) == list(thresholds), "“thresholds” must rise")
    return thresholds


def _groups(record: dict[str, Any], codes: dict[str, int]) -> tuple[tuple[int, ...], ...]:
    groups = _member(record, "categories", list)
    _require(all(isinstance(group, list) for group in groups), "“categories” must be lists")
    named = _texts([level for group in groups for level in group], "categories")
    _require(named and set(named) <= codes.keys(), "“categories” must be among the column's levels")
    return tuple(tuple(codes[level] for level in group) for group in groups)


class _Nodes:
    """Gathers the arrays of a Tree from its nodes, which come in preorder."""

    def __init__(self, target: Target, schema: Schema, count: int) -> None:
        self.target, self.schema = target, schema
        self.columns = {column.name: index for index, column in enumerate(schema)}
        self.codes = [{level: code for code, level in enumerate(column.levels)} for column in schema]
        self.classes = {label: place for place, label in enumerate(target.classes)}
        self.parent = np.full(count, -1)
        self.prediction = np.zeros(count)
        self.tally = Tally.zeros(count, len(target.classes))
        self.splits: dict[int, Split] = {}
        self.awaited = [(0, -1)]  # each node that has been named but not yet met, with its parent

    def add(self, node: int, record: Any) -> None:
        _require(
            self.awaited and self.awaited[-1][0] == _member(record, "id", int) == node,
            "it is not in preorder",
        )
        self.parent[node] = self.awaited.pop()[1]
        self._add_tally(node, record)
        if "children" in record:
            self._add_split(node, record)

    def _add_tally(self, node: int, record: dict[str, Any]) -> None:
        tally = self.tally
        tally.rows[node], tally.weight[node] = (
            _number(record.get(key), key, 0) for key in ("rows", "weight")
        )
        _require(tally.weight[node] > 0, "“weight” must be above 0")
        if self.target.regression:
            tally.mean[node] = _number(record.get("mean"), "mean")
            tally.squares[node] = _number(record.get("squares"), "squares", 0)
            self.prediction[node] = _number(record.get("prediction"), "prediction")
            return
        tally.counts[node] = counts = _amounts(record.get("counts"), "counts", len(self.classes))
        _require(math.isclose(sum(counts), tally.weight[node], rel_tol=1e-3), "“counts” must sum to “weight”")
        _require(
            _member(record, "prediction", str) in self.classes, "“prediction” must be one of the classes"
        )
        self.prediction[node] = self.classes[record["prediction"]]

    def _add_split(self, node: int, record: dict[str, Any]) -> None:
        children = _member(record, "children", list)
        _require(len(children) > 1, "a split needs two children or more")
        self.awaited += [(child, node) for child in reversed(children)]
        _require(_member(record, "column", str) in self.columns, "its column is not among “columns”")
        column = self.columns[record["column"]]
        _require(self.schema[column].kind is not Kind.IDENTIFIER, "an identifier cannot be tested")
        if self.schema[column].kind is Kind.CATEGORICAL:
            split = Split(column, groups=_groups(record, self.codes[column]))
            _require(split.branches == len(children), "“categories” must have a list for each child")
        else:
            split = Split(column, _thresholds(record))
            _require(split.branches == len(children), "it must have one child more than it has thresholds")
        if _member(record, "missing_learned", bool):
            _require(record.get("missing") in children, "“missing” must be one of its children")
            split = replace(split, gap_branch=children.index(record["missing"]))
        self.splits[node] = split

    def tree(self, fractional: bool) -> Tree:
        _require(not self.awaited, "some nodes are absent")
        tree = with_splits(Tree.without_tests(self.target, self.tally, self.parent, fractional), self.splits)
        by_hand = np.flatnonzero(tree.prediction != self.prediction).tolist()
        return replace(tree, overrides={node: float(self.prediction[node]) for node in by_hand})


def _tree(document: dict[str, Any], schema: Schema) -> Tree:
    records = _member(document, "nodes", list)
    nodes = _Nodes(_target(_member(document, "target", dict)), schema, len(records))
    for node, record in enumerate(records):
        try:
            nodes.add(node, record)
        except Refusal as fault:
            raise Refusal(f"at node {node}, {fault}") from None
    tree = nodes.tree(_member(document, "fractional", bool))
    # These follow from the weights. A file that says otherwise would be scored two ways by two readers.
    _require_same(records, "other", tree.heaviest_child)
    _require_same(records, "missing", tree.gap_child)
    return tree


def _require_same(records: list[Any], key: str, children: Ints) -> None:
    for node, (record, child) in enumerate(zip(records, children.tolist(), strict=True)):
        if child >= 0 and record.get(key, child) != child:
            raise Refusal(f"at node {node}, “{key}” must be its heaviest child, {child}")
