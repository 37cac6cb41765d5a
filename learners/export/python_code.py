"""A Python module with no dependencies. The tree is a flat table, since Python nests only 100 blocks deep."""

import json
import re
from importlib.resources import files
from typing import Any

from learners.data.cells import tidy_text
from learners.data.columns.recoding import gap_values
from learners.data.formulas.formula import Step, raw_part
from learners.data.options import ReadOptions
from learners.data.schema import Column, Kind
from learners.export.inputs import Codes, Labels, for_doubles
from learners.export.model import Model
from learners.export.python_grammar import grammar
from learners.export.written import text_format
from learners.tree.splits import Split

_DOCSTRING = (
    '"""A tree from Secateur. Call predict(row), predict_proba(row), leaf(row) or leaf_name(row)."""\n'
)


def python_text(model: Model) -> str:
    model = for_doubles(model.narrowed)
    runtime = files(__package__).joinpath("python_runtime.py").read_text("utf-8").partition("\n")[2]
    imports, _, functions = re.split(r"(?m)^# (?:end of )?tables\n", re.sub(r"  # noqa.*", "", runtime))
    # Users' text goes in only through repr or JSON, and never into a comment.
    tables = [
        f"CLASSES = {tuple(model.tree.target.classes)!r}",
        f"EVENT = {model.event_label!r}",
        f"LEAF_NAMES = {model.names_by_number!r}",
        "COLUMNS = {",
        *(f"    {column.name!r}: {_column(column, model.options)!r}," for column in raw_part(model.schema)),
        "}",
        "# The rows that the tree was built for, and the steps that work out each derived column.",
        f"WHERE = {model.where!r}",
        "FORMULAS = json.loads(r'''{",
        ",\n".join(
            _json_line({model.schema[at].name: _formula(model, at)}, braces=False) for at in model.formulas
        ),
        "}''')",
        "# How numbers, dates and times may be written.",
        "GRAMMAR = {",
        *(f"    {name!r}: {part!r}," for name, part in grammar().items()),
        "}",
        "# A row starts at node 0. Dates are compared as seconds since 1970.",
        "NODES = json.loads(r'''[",
        ",\n".join(_json_line(_node(model, node)) for node in range(len(model.tree))),
        "]''')\n",
    ]
    return _DOCSTRING + imports + "\n".join(tables) + functions


def _json_line(node: dict[str, Any], braces: bool = True) -> str:
    """A node as JSON, which Python loads in a hundredth of the memory that compiling a literal takes."""
    text = json.dumps(node, ensure_ascii=False).replace("'", "\\u0027")
    return "    " + (text if braces else text[1:-1])


def _formula(model: Model, index: int) -> dict[str, Any]:
    def value(step: Step) -> Any:
        if step.operation != "column":
            return step.value
        column = model.schema[step.value]
        return [column.name, {level: code for code, level in enumerate(column.levels)}]

    formula = model.formulas[index]
    steps = [[step.operation, step.operands, value(step)] for step in formula.steps]
    return {"text": formula.text, "levels": formula.levels, "steps": steps}


def _column(column: Column, options: ReadOptions) -> dict[str, Any]:
    words = sorted({"", *map(tidy_text, options.of_column(column.name).missing)})
    described: dict[str, Any] = {"kind": column.kind.value, "missing words": words}
    if column.kind is Kind.CATEGORICAL:
        labels = Labels(column, options)
        levels = {
            text: spellings[0]
            for spellings in labels.spellings
            for text in spellings
            if text not in labels.gaps
        }
        codes = Codes(column, options)
        by_value: dict[float, str | None] = dict.fromkeys(codes.gaps)
        by_value |= {value: column.levels[code] for code, value in codes.of_level.items()}
        return described | {"trim": not options.keep_spaces, "labels": levels, "values": by_value}
    described |= {"format": text_format(column, options), "gaps": gap_values(column, options)}
    if column.kind is Kind.DATE:
        return described | {"bare numbers": column.name in options.kinds}
    if column.is_time:
        return described | {"time": column.storage.value, "unit": "s"}
    return described | {"unit": column.unit}


def _node(model: Model, node: int) -> dict[str, Any]:
    tree = model.tree
    if tree.is_leaf[node]:
        leaf = {"node": node, "leaf": int(model.leaf_number[node]), "prediction": model.answer(node)}
        return leaf | ({} if tree.target.regression else {"shares": tree.outputs[node].tolist()})
    split = Split.at(tree, node)
    children = tree.children(node).tolist()
    column = model.schema[split.column]
    test: dict[str, Any] = {"at_most": split.thresholds, "then": children}
    if split.groups:
        rest = int(tree.heaviest_child[node])
        named = [(child, group) for child, group in zip(children, split.groups, strict=True) if child != rest]
        routes = {column.levels[code]: child for child, group in named for code in group}
        test = {"categories": routes, "else": rest}
    return {"node": node, "column": column.name, **test, "missing": int(tree.gap_child[node])}
