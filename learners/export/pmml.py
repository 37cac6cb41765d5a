"""A PMML 4.4 TreeModel. It is written line by line, because XML libraries recurse on depth."""

import math
import re
from collections.abc import Iterator
from itertools import chain
from xml.sax.saxutils import escape, quoteattr

from learners.data.columns.recoding import gap_values
from learners.data.formulas.formula import raw_part
from learners.data.quoting import quoted
from learners.data.schema import Kind, show_number
from learners.export.conditions import Categories, Condition, Interval, branch_conditions
from learners.export.inputs import Labels, added_names, counted_in, for_doubles
from learners.export.model import Model
from learners.export.phrases import one_line
from learners.support.errors import Refusal

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UNSAFE_IN_ARRAY = re.compile(r'["\\]|[^\S ]|  |^ | $|^$')  # readers differ on how these are quoted
_DEEPEST_INDENT = 30
_FUNCTIONS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "abs": "abs"}


def _tag(element: str, content: str | None = None, /, **attributes: str | float) -> str:
    """A whole element, or only its opening tag if the content is empty."""
    texts = {
        key: value if isinstance(value, str) else show_number(value) for key, value in attributes.items()
    }
    for text in filter(_NOT_XML.search, texts.values()):
        raise Refusal(f"XML cannot hold the control character in {quoted(text)}. Remove it from the data.")
    opening = "".join([element, *(f" {key}={quoteattr(text)}" for key, text in texts.items())])
    if content is None:
        return f"<{opening}/>"
    return f"<{opening}>{content}</{element}>" if content else f"<{opening}>"


def pmml_text(model: Model) -> str:
    return "\n".join(_Writer(for_doubles(model.narrowed)).lines()) + "\n"


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.target = model, model.tree.target
        self.raw = raw_part(model.schema)
        model.require_steps("PMML", {*_FUNCTIONS, "constant", "column"}, "+, -, *, / and abs of numbers")
        self.labels = {
            index: Labels(column, model.options)
            for index, column in enumerate(model.schema)
            if column.kind is Kind.CATEGORICAL
        }
        self.fields = [column.name for column in model.schema]  # what the predicates test
        self.trimmed = [index for index, labels in self.labels.items() if labels.trimmed]
        wanted = ["prediction", "leaf", *(f"probability({label})" for label in self.target.classes)]
        names = added_names(
            [*wanted, *(f"trimmed({self.fields[index]})" for index in self.trimmed)],
            [*self.fields, self.target.name],
        )
        self.outputs = names[: len(wanted)]
        for index, name in zip(self.trimmed, names[len(wanted) :], strict=True):
            self.fields[index] = name

    def lines(self) -> Iterator[str]:
        described = {"description": " ".join(self.model.provisos)} if self.model.provisos else {}
        yield '<?xml version="1.0" encoding="UTF-8"?>'
        yield _tag("PMML", "", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
        yield "  " + _tag("Header", _tag("Application", name="Secateur"), **described)
        yield from _block(1, "DataDictionary", self._data_fields())
        yield "  " + _tag(
            "TreeModel",
            "",
            functionName=self.target.task,
            missingValueStrategy="defaultChild",
            splitCharacteristic="multiSplit",
        )
        if self.model.event_label is not None:
            yield _indent(2) + _tag("Extension", name="event", value=self.model.event_label)
        yield from _block(2, "MiningSchema", self._mining_fields())
        yield from _block(2, "Output", self._output_fields())
        if self.trimmed or self.model.formulas:
            yield from _block(
                2, "LocalTransformations", chain(self._trimmed_fields(), self._derived_fields())
            )
        yield from self._nodes()
        yield from ("  </TreeModel>", "</PMML>")

    def _data_fields(self) -> Iterator[str]:
        def field(name: str, is_text: bool, values: list[str], **more: str) -> str:
            optype, kind = ("categorical", "string") if is_text else ("continuous", "double")
            return _tag("DataField", "".join(values) or None, name=name, optype=optype, dataType=kind, **more)

        # With no categories listed, a new one is valid and takes the branch that excludes the others.
        for index, column in enumerate(self.raw):
            gaps = [] if index in self.labels else gap_values(column, self.model.options)
            note = {"displayName": f"{column.name}, in {unit}"} if (unit := counted_in(column)) else {}
            values = [_tag("Value", value=gap, property="missing") for gap in gaps]
            yield field(column.name, index in self.labels, values, **note)
        classes = [_tag("Value", value=label) for label in self.target.classes]
        yield field(self.target.name, bool(classes), classes)

    def _mining_fields(self) -> Iterator[str]:
        for column in self.raw:
            yield _tag("MiningField", name=column.name, invalidValueTreatment="asMissing")
        yield _tag("MiningField", name=self.target.name, usageType="target")

    def _output_fields(self) -> Iterator[str]:
        prediction, leaf, *probabilities = self.outputs
        kind = "double" if self.target.regression else "string"
        yield _tag("OutputField", name=prediction, dataType=kind, feature="predictedValue")
        yield _tag("OutputField", name=leaf, dataType="string", feature="entityId")
        for name, label in zip(probabilities, self.target.classes, strict=True):
            yield _tag("OutputField", name=name, dataType="double", feature="probability", value=label)

    def _trimmed_fields(self) -> Iterator[str]:
        for index in self.trimmed:
            trimmed = _tag(
                "Apply", _tag("FieldRef", field=self.model.schema[index].name), function="trimBlanks"
            )
            yield _tag(
                "DerivedField", trimmed, name=self.fields[index], optype="categorical", dataType="string"
            )

    def _derived_fields(self) -> Iterator[str]:
        """Each operation is a field, so that one that is used twice is written once."""
        taken = [*self.fields, *self.outputs, self.target.name]
        for index, formula in self.model.formulas.items():
            done: list[str] = []
            for place, (operation, operands, value) in enumerate(formula.steps, start=1):
                name = self.fields[index]
                if operation == "constant":
                    text = _tag("Constant", show_number(value), dataType="double")
                elif operation == "column":
                    text = _tag("FieldRef", field=self.fields[value])
                else:
                    text = _applied(operation, [done[operand] for operand in operands])
                if operands and place < len(formula.steps):
                    taken.append(name := added_names([f"{name} {place}"], taken)[0])
                if operands or place == len(formula.steps):
                    yield _tag("DerivedField", text, name=name, optype="continuous", dataType="double")
                    text = _tag("FieldRef", field=name)
                done.append(text)

    def _id(self, node: int) -> str:
        return str(self.model.leaf_number[node] or f"split {node}")

    def _nodes(self) -> Iterator[str]:
        tree = self.model.tree
        depths = self.model.tree.depth.tolist()
        conditions: dict[int, Condition] = {}  # of the nodes whose parents have been written
        for node, (depth, next_depth) in enumerate(zip(depths, [*depths[1:], 0], strict=True)):
            default = {} if tree.is_leaf[node] else {"defaultChild": self._id(tree.gap_child[node])}
            weight = tree.tally.weight[node]
            inner = _indent(depth + 3)
            yield _indent(depth + 2) + _tag(
                "Node", "", id=self._id(node), score=self.model.answer(node), recordCount=weight, **default
            )
            if node in self.model.names:
                yield inner + _tag("Extension", name="name", value=one_line(self.model.names[node]))
            yield inner + (self._predicate(conditions.pop(node)) if node else "<True/>")
            conditions |= {} if tree.is_leaf[node] else branch_conditions(tree, node)
            for place, label in enumerate(self.target.classes if tree.is_leaf[node] else ()):
                count, share = tree.tally.counts[node, place], tree.outputs[node, place]
                yield inner + _tag("ScoreDistribution", value=label, recordCount=count, probability=share)
            yield from (_indent(closed + 2) + "</Node>" for closed in range(depth, next_depth - 1, -1))

    def _predicate(self, condition: Condition) -> str:
        field = self.fields[condition.column]
        if isinstance(condition, Interval):
            return _interval(field, condition)
        return _categories(field, condition, self.labels[condition.column].listed(condition))


def _applied(operation: str, operands: list[str]) -> str:
    text = _tag("Apply", "".join(operands), function=_FUNCTIONS[operation])
    if operation != "divide":
        return text
    # An "if" with nothing else to give is missing.
    can_divide = _tag("Apply", operands[1] + _tag("Constant", "0", dataType="double"), function="notEqual")
    return _tag("Apply", can_divide + text, function="if")


def _interval(field: str, interval: Interval) -> str:
    tests = []
    if interval.low is not None and interval.admits_values:
        tests.append(_tag("SimplePredicate", field=field, operator="greaterThan", value=interval.low))
    if interval.high < math.inf:
        tests.append(_tag("SimplePredicate", field=field, operator="lessOrEqual", value=interval.high))
    return _joined(tests, "and") or _presence(field, interval.admits_values, interval.missing)


def _joined(tests: list[str], operator: str) -> str:
    joined = "".join(tests)
    return _tag("CompoundPredicate", joined, booleanOperator=operator) if len(tests) > 1 else joined


def _categories(field: str, condition: Categories, texts: list[str]) -> str:
    excluding = condition.excluding
    awkward = [text for text in texts if _UNSAFE_IN_ARRAY.search(text) or _NOT_XML.search(text)]
    plain = [f'"{text}"' for text in texts if not (_UNSAFE_IN_ARRAY.search(text) or _NOT_XML.search(text))]
    operator = "notEqual" if excluding else "equal"
    tests = [_tag("SimplePredicate", field=field, operator=operator, value=text) for text in awkward]
    if plain:
        array = _tag("Array", escape(" ".join(plain)), n=len(plain), type="string")
        operator = "isNotIn" if excluding else "isIn"
        tests.insert(0, _tag("SimpleSetPredicate", array, field=field, booleanOperator=operator))
    return _joined(tests, "and" if excluding else "or") or _presence(field, excluding, condition.missing)


def _presence(field: str, known: bool, missing: bool) -> str:
    """Whether every known value passes, and whether a gap does."""
    if known == missing:
        return "<True/>" if known else "<False/>"
    return _tag("SimplePredicate", field=field, operator="isMissing" if missing else "isNotMissing")


def _indent(depth: int) -> str:
    return "  " * min(depth, _DEEPEST_INDENT)


def _block(depth: int, element: str, lines: Iterator[str]) -> Iterator[str]:
    yield f"{_indent(depth)}<{element}>"
    yield from (_indent(depth + 1) + line for line in lines)
    yield f"{_indent(depth)}</{element}>"
