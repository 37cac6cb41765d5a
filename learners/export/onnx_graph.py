"""An ONNX graph: an input a column, a TreeEnsemble that finds the leaf, and tables of the their outputs."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from learners.data.columns.recoding import gap_values
from learners.data.formulas.formula import Step, raw_part
from learners.data.schema import Column, Kind
from learners.export.conditions import Condition, Interval, branch_conditions
from learners.export.inputs import Labels, added_names, counted_in, for_doubles
from learners.export.model import Model

_ML = "ai.onnx.ml"
_OPSETS = {"": 19, _ML: 5}  # TreeEnsemble 5 is the first to keep doubles throughout
_IR_VERSION = 10
_AT_MOST, _MEMBER = 0, 6
# A category is its level's code plus _FIRST_LEVEL. Runtimes mistake a member 0 for an empty set.
_GAP, _UNSEEN, _FIRST_LEVEL = 1, 2, 3
_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "abs": "Abs",
    "floor": "Floor",
    "sqrt": "Sqrt",
}
_OPERATORS |= {"less": "Less", "at_most": "LessOrEqual", "equal": "Equal"}
_STEPS = {*_OPERATORS, "constant", "column", "lookup", "divide", "ln", "and", "or", "not", "is_missing", "if"}


class _Fork(NamedTuple):
    """One yes-or-no test. Its ends are positions among the forks or, if negative, minus a leaf's number."""

    column: int
    threshold: float
    members: list[int]
    gap_says_yes: bool
    yes: int
    no: int


def _fork(condition: Condition, yes: int, no: int) -> _Fork:
    """A range needs only its upper limit, since the forks before it have taken the lower values."""
    if isinstance(condition, Interval):
        return _Fork(condition.column, condition.high, [], condition.missing, yes, no)
    members = [_GAP] if condition.missing else []
    members += [code + _FIRST_LEVEL for code in sorted(condition.codes)]
    return _Fork(condition.column, 0.0 if members else -math.inf, members, False, yes, no)


def _forks(model: Model) -> list[_Fork]:
    """A split of k branches is a chain of k - 1 forks, which ends at the branch that takes all else."""
    tree = model.tree
    forks_at = np.maximum(tree.branches - 1, 0)
    entry = np.where(tree.is_leaf, -model.leaf_number, np.cumsum(forks_at) - forks_at).tolist()
    forks: list[_Fork] = []
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        conditions = branch_conditions(tree, node)
        last = max(conditions)
        rest = last if isinstance(conditions[last], Interval) else int(tree.heaviest_child[node])
        del conditions[rest]
        for place, (child, condition) in enumerate(conditions.items(), 1):
            otherwise = entry[rest] if place == len(conditions) else len(forks) + 1
            forks.append(_fork(condition, entry[child], otherwise))
    return forks or [_Fork(0, 0.0, [], False, -1, -1)]


def _ensemble(forks: list[_Fork]) -> dict[str, Any]:
    """The attributes of a TreeEnsemble that gives each row its leaf's position."""
    # Leaves take slots as they are met. ONNX Runtime takes a root whose two ends share an index for a leaf.
    slots = {end: None for fork in forks for end in (fork.yes, fork.no) if end < 0}
    slot = {end: place for place, end in enumerate(slots)}
    members = [value for fork in forks if fork.members for value in (*fork.members, math.nan)]
    modes = np.array([_MEMBER if fork.members else _AT_MOST for fork in forks], np.uint8)
    return {
        "n_targets": 1,
        "tree_roots": [0],
        "nodes_featureids": [fork.column for fork in forks],
        "nodes_modes": numpy_helper.from_array(modes),
        "nodes_splits": _doubles([fork.threshold for fork in forks]),
        "nodes_missing_value_tracks_true": [int(fork.gap_says_yes) for fork in forks],
        "nodes_trueleafs": [int(fork.yes < 0) for fork in forks],
        "nodes_truenodeids": [slot.get(fork.yes, fork.yes) for fork in forks],
        "nodes_falseleafs": [int(fork.no < 0) for fork in forks],
        "nodes_falsenodeids": [slot.get(fork.no, fork.no) for fork in forks],
        "leaf_targetids": [0] * len(slot),
        "leaf_weights": _doubles([-end - 1 for end in slot]),
    } | ({"membership_values": _doubles(members)} if members else {})


def _doubles(values: Sequence[float]) -> TensorProto:
    return numpy_helper.from_array(np.array(values, np.float64))


class _Graph:
    """The graph's nodes. Inner values are named with a tab, which the name of a column never has."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"\t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: Any) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.asarray(values)))

    def encoded(self, column: Column, model: Model) -> str:
        value = column.name
        if column.kind is not Kind.CATEGORICAL:
            for gap in gap_values(column, model.options):
                value = self.add(
                    "Where", self.add("Equal", value, self.constant(gap)), self.constant(np.nan), value
                )
            return value
        labels = Labels(column, model.options)
        codes = {text: code for code, texts in enumerate(labels.spellings, _FIRST_LEVEL) for text in texts}
        codes |= dict.fromkeys(labels.gaps, _GAP)
        table: dict[str, Any] = {
            "keys_strings": list(codes),
            "values_int64s": list(codes.values()),
            "default_int64": _UNSEEN,
        }
        return self.add("Cast", self.add("LabelEncoder", value, domain=_ML, **table), to=TensorProto.DOUBLE)


class _Formulas:
    """The nodes that work out derived columns. A category is its code, as in a formula's steps."""

    def __init__(self, graph: _Graph, model: Model) -> None:
        model.require_steps("ONNX", _STEPS, "functions other than year, month and day")
        self._graph = graph
        self._model = model
        self.encoded = [graph.encoded(column, model) for column in raw_part(model.schema)]
        for index, formula in model.formulas.items():
            done: list[str] = []
            for step in formula.steps:
                done.append(self._step(step, *(done[place] for place in step.operands)))
            value = done[-1]
            if model.schema[index].kind is Kind.CATEGORICAL:
                shifted = graph.add("Add", value, self._number(_FIRST_LEVEL))
                value = graph.add("Where", graph.add("IsNaN", value), self._number(_GAP), shifted)
            self.encoded.append(value)

    def _number(self, value: float) -> str:
        return self._graph.constant(np.float64(value))

    def _unless(self, is_missing: str, value: str) -> str:
        return self._graph.add("Where", is_missing, self._number(np.nan), value)

    def _equals(self, value: str, number: float) -> str:
        return self._graph.add("Equal", value, self._number(number))

    def _step(self, step: Step, *given: str) -> str:
        add, number, operation = self._graph.add, self._number, step.operation
        match operation:
            case "constant":
                return number(step.value)
            case "column":
                value = self.encoded[step.value]
                if self._model.schema[step.value].kind is not Kind.CATEGORICAL:
                    return value
                return self._unless(self._equals(value, _GAP), add("Sub", value, number(_FIRST_LEVEL)))
            case "lookup":
                value = number(step.value.otherwise)
                for key, found in step.value.pairs:
                    value = add("Where", self._equals(given[0], key), number(found), value)
                return self._unless(add("IsNaN", *given), value)
            case "divide":
                return self._unless(self._equals(given[1], 0), add("Div", *given))
            case "ln":
                return self._unless(self._equals(given[0], 0), add("Log", *given))
            case "less" | "at_most" | "equal":
                holds = add("Cast", add(_OPERATORS[operation], *given), to=TensorProto.DOUBLE)
                return self._unless(add("Or", *(add("IsNaN", one) for one in given)), holds)
            case "and" | "or":
                decisive = float(operation == "or")
                is_decided = add("Or", *(self._equals(one, decisive) for one in given))
                return add("Where", is_decided, number(decisive), add("Mul", *given))
            case "not":
                return add("Sub", number(1), *given)
            case "is_missing":
                return add("Cast", add("IsNaN", *given), to=TensorProto.DOUBLE)
            case "if":
                return add("Where", self._equals(given[0], 1), *given[1:])
        return add(_OPERATORS[operation], *given)


def onnx_bytes(model: Model) -> bytes:
    tree = model.tree
    narrow = for_doubles(model.narrowed)
    graph = _Graph()
    # Even a single leaf needs an input, to tell it the number of rows.
    others = [column for column in raw_part(model.schema) if column.kind is not Kind.IDENTIFIER]
    others = [column for column in others if column.name != tree.target.name] or [
        Column("rows", Kind.NUMERIC)
    ]
    columns = raw_part(narrow.schema) or others[:1]
    encoded = _Formulas(graph, narrow).encoded or [graph.encoded(columns[0], narrow)]
    block = graph.add("Concat", *encoded, axis=1)
    found = graph.add("TreeEnsemble", block, domain=_ML, **_ensemble(_forks(narrow)))
    place = graph.add(
        "Squeeze", graph.add("Cast", found, to=TensorProto.INT64), graph.constant(np.ones(1, np.int64))
    )

    leaves = np.flatnonzero(tree.is_leaf)
    regression = tree.target.regression
    predictions = np.array(
        [model.answer(leaf) for leaf in leaves.tolist()], "float64" if regression else "object"
    )
    tables: dict[str, Any] = {"prediction": predictions, "leaf": model.leaf_number[leaves]}
    if not regression:
        tables["probabilities"] = tree.outputs[leaves]
    outputs = []
    for name, table in zip(
        added_names(tables, (column.name for column in columns)), tables.values(), strict=True
    ):
        graph.add("Gather", graph.constant(table), place, output=name)
        kind = helper.np_dtype_to_tensor_dtype(table.dtype)
        outputs.append(helper.make_tensor_value_info(name, kind, ["rows", *table.shape[1:]]))

    built = helper.make_model(
        helper.make_graph(graph.nodes, "tree", [_input(column) for column in columns], outputs),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        ir_version=_IR_VERSION,
        producer_name="Secateur",
        doc_string=" ".join(model.provisos),
    )
    described = {
        "classes": tree.target.classes,
        "event": model.event_label,
        "leaf_names": model.names_by_number,
    }
    metadata = {key: json.dumps(value, ensure_ascii=False) for key, value in described.items()}
    helper.set_model_props(built, {"target": tree.target.name, **metadata})
    return built.SerializeToString()


def _input(column: Column) -> Any:
    if column.kind is Kind.CATEGORICAL:
        return helper.make_tensor_value_info(column.name, TensorProto.STRING, ["rows", 1], "A gap is empty.")
    unit = counted_in(column).capitalize() + (" in UTC" if column.kind is Kind.DATE else "")
    note = f"{unit}. A gap is NaN." if unit else "A gap is NaN."
    return helper.make_tensor_value_info(column.name, TensorProto.DOUBLE, ["rows", 1], note)
