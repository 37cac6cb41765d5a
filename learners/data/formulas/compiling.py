"""From a formula's syntax tree to its steps. Whatever is not named here is refused."""

import math
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from learners.data.formulas.formula import MAX_DEPTH, MAX_STEPS, Formula, quoted_name
from learners.data.formulas.functions import chosen, function_called, power
from learners.data.formulas.parsing import parsed
from learners.data.formulas.terms import Term, Terms, Type, span_of
from learners.data.names import match_names, no_such_column
from learners.data.schema import Kind, Schema

_TYPES = {Kind.NUMERIC: Type.NUMBER, Kind.DATE: Type.DATE, Kind.CATEGORICAL: Type.CATEGORY}
_KINDS = {type_: kind for kind, type_ in _TYPES.items()}
_ARITHMETIC = {exp.Add: "add", exp.Sub: "subtract", exp.Mul: "multiply", exp.Div: "divide"}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)


def compile_text(
    text: str, schema: Schema, strict: bool, condition: bool, levels: tuple[str, ...]
) -> Formula:
    """See `learners.data.formulas.deriving.compiled`."""
    compiler = _Compiler(text, schema, strict)
    terms = compiler.terms
    root = parsed(text, compiler.names if strict else ())
    result = compiler.term(root)
    if condition:
        result = Term(Type.CONDITION, terms.expect(Type.CONDITION, result), root)
    elif result.type in (Type.CATEGORY, Type.TEXT):
        levels = levels or terms.alike([result], root)[0].levels
        result = Term(Type.CATEGORY, terms.coded(result, levels), root, levels)
    for (start, end), spelling in sorted(terms.respelled.items(), reverse=True):
        text = text[:start] + spelling + text[end:]
    return Formula(
        text.strip(),
        terms.build.leading_to(result.step),
        _KINDS.get(result.type, Kind.NUMERIC),
        result.levels,
        result.type is Type.CONDITION,
        frozenset(terms.categories),
        compiler.places,
    )


class _Compiler:
    def __init__(self, text: str, schema: Schema, strict: bool) -> None:
        self.schema = schema
        self.names = [column.name for column in schema]
        self.terms = Terms(text, strict)
        self.build = self.terms.build
        self.places: dict[int, tuple[int, int]] = {}
        self._depth = 0
        self._rules: dict[type, Callable[[Any], Term]] = {
            **dict.fromkeys(_ARITHMETIC, self._arithmetic),
            **dict.fromkeys(_COMPARISONS, self._comparison),
            **dict.fromkeys((exp.And, exp.Or, exp.Not), self._logic),
            exp.Paren: lambda node: self.term(node.this),
            exp.Null: self._null,
            exp.Boolean: self._boolean,
            exp.Literal: self._literal,
            exp.Column: self._column,
            exp.Neg: self._negative,
            exp.Mod: self._remainder,
            exp.Pow: self._power,
            exp.In: self._in,
            exp.Between: self._between,
            exp.Is: self._is,
            exp.Case: self._case,
            exp.Anonymous: self._call,
        }

    def term(self, node: Any) -> Term:
        if type(node) not in self._rules:
            raise self.terms.fault("The formula cannot be read here.", node)
        if self._depth >= MAX_DEPTH or len(self.build.steps) > MAX_STEPS:
            limits = f"{MAX_DEPTH} operations in a chain, and {MAX_STEPS:,} steps in all"
            raise self.terms.fault(f"The formula is too long. The limits are {limits}.", node)
        self._depth += 1
        term = self._rules[type(node)](node)
        self._depth -= 1
        return term

    def _number(self, node: Any) -> int:
        return self.terms.expect(Type.NUMBER, self.term(node))

    def _null(self, node: Any) -> Term:
        return Term(Type.NULL, self.build.constant(math.nan), node)

    def _boolean(self, node: Any) -> Term:
        return Term(Type.CONDITION, self.build.constant(node.this), node, written=str(node.this).lower())

    def _literal(self, node: Any) -> Term:
        if node.is_string:
            return Term(Type.TEXT, -1, node, written=node.this)
        try:
            value = float(node.this)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.terms.fault(f"“{node.this}” is not a number that can be used.", node)
        return Term(Type.NUMBER, self.build.constant(value), node, written=node.this)

    def _column(self, node: Any) -> Term:
        if not (found := match_names([node.name], self.names)) or node.table:
            hint = " Text goes in single quotes." if node.this.args.get("quoted") else ""
            raise self.terms.fault(f"{no_such_column([node.name], self.names)}{hint}", node)
        column = self.schema[found[0]]
        if column.kind not in _TYPES:
            cause = f"“{column.name}” is an identifier, which a formula cannot use. Change its kind first."
            raise self.terms.fault(cause, node)
        span = span_of(node, self.terms.text)
        self.places.setdefault(found[0], span)
        self.terms.respelled[span] = quoted_name(column.name)
        step = self.build.step("column", value=found[0])
        if column.kind is Kind.DATE:  # to the second, which every engine can match exactly
            step = self.build.step("floor", step)
        return Term(_TYPES[column.kind], step, node, column.levels, column)

    def _beside(self, other: Term, node: Any) -> Term:
        """Beside a category, a name that is no column's is text in the wrong quotes, or in none."""
        is_name = other.type is Type.CATEGORY and isinstance(node, exp.Column)
        if is_name and not match_names([node.name], self.names):
            return Term(Type.TEXT, -1, node, written=node.name)
        return self.term(node)

    def _negative(self, node: Any) -> Term:
        inner = self.term(node.this)
        step = self.build.negative(self.terms.expect(Type.NUMBER, inner))
        return Term(Type.NUMBER, step, node, written=inner.written and f"-{inner.written}")

    def _remainder(self, node: Any) -> Term:
        return Term(
            Type.NUMBER, self.build.remainder(self._number(node.this), self._number(node.expression)), node
        )

    def _power(self, node: Any) -> Term:
        """As in mathematics, -x^2 is negative."""
        if isinstance(node.this, exp.Pow):
            raise self.terms.fault("Use brackets to say which power comes first.", node)
        is_negated = isinstance(node.this, exp.Neg)
        base = node.this.this if is_negated else node.this
        term = power(self.terms, [self.term(base), self.term(node.expression)], node)
        return term._replace(step=self.build.negative(term.step)) if is_negated else term

    def _arithmetic(self, node: Any) -> Term:
        operation, expect = _ARITHMETIC[type(node)], self.terms.expect
        left, right = self.term(node.this), self.term(node.expression)
        dated = [term.type in (Type.DATE, Type.TEXT) for term in (left, right)]
        if operation == "subtract" and all(dated):
            return Term(
                Type.NUMBER, self.build.days_between(expect(Type.DATE, right), expect(Type.DATE, left)), node
            )
        if (operation == "add" and any(dated)) or (operation == "subtract" and dated[0]):
            date, other = (left, right) if dated[0] else (right, left)
            days = expect(Type.NUMBER, other)
            days = days if operation == "add" else self.build.negative(days)
            return Term(Type.DATE, self.build.days_later(expect(Type.DATE, date), days), node)
        return Term(
            Type.NUMBER,
            self.build.step(operation, expect(Type.NUMBER, left), expect(Type.NUMBER, right)),
            node,
        )

    def _comparison(self, node: Any) -> Term:
        if isinstance(node.this, _COMPARISONS) or isinstance(node.expression, _COMPARISONS):
            raise self.terms.fault("Comparisons cannot be chained. Join them with AND, or use BETWEEN.", node)
        left = self.term(node.this)
        right = self._beside(left, node.expression)
        if isinstance(node, exp.EQ | exp.NEQ):
            return self._condition(self.terms.among(left, [right]), node, isinstance(node, exp.NEQ))
        operation = "less" if isinstance(node, exp.LT | exp.GT) else "at_most"
        low, high = (left, right) if isinstance(node, exp.LT | exp.LTE) else (right, left)
        return self._condition(self.terms.compared(operation, low, high), node)

    def _condition(self, step: int, node: Any, negated: bool = False) -> Term:
        negated = negated or bool(node.args.get("negate"))
        return Term(Type.CONDITION, self.build.step("not", step) if negated else step, node)

    def _logic(self, node: Any) -> Term:
        parts = [node.this] if isinstance(node, exp.Not) else [node.this, node.expression]
        steps = [self.terms.expect(Type.CONDITION, term) for term in map(self.term, parts)]
        return self._condition(self.build.step(node.key, *steps), node)

    def _in(self, node: Any) -> Term:
        if not node.expressions:
            raise self.terms.fault("IN needs a list in round brackets, like IN (1, 2).", node)
        term = self.term(node.this)
        return self._condition(
            self.terms.among(term, [self._beside(term, one) for one in node.expressions]), node
        )

    def _between(self, node: Any) -> Term:
        term = self.term(node.this)
        low, high = (self._beside(term, node.args[limit]) for limit in ("low", "high"))
        tests = self.terms.compared("at_most", low, term), self.terms.compared("at_most", term, high)
        return self._condition(self.build.step("and", *tests), node)

    def _is(self, node: Any) -> Term:
        term = self.term(node.this)
        if not isinstance(node.expression, exp.Null) or term.type is Type.TEXT:
            raise self.terms.fault("IS only tests a value for NULL. To compare, use =.", node)
        step = self.build.lookup(term.step, {}, 0) if term.type is Type.CATEGORY else term.step
        return self._condition(self.build.step("is_missing", step), node)

    def _case(self, node: Any) -> Term:
        subject = self.term(node.this) if node.this else None
        tests, values = [], []
        for branch in node.args["ifs"]:
            if subject:
                tests.append(self.terms.among(subject, [self._beside(subject, branch.this)]))
            else:
                tests.append(self.terms.expect(Type.CONDITION, self.term(branch.this)))
            values.append(self.term(branch.args["true"]))
        default = node.args.get("default")
        return chosen(self.terms, tests, [*values, self.term(default) if default else self._null(node)], node)

    def _call(self, node: Any) -> Term:
        function = function_called(self.terms, node)
        return function.make(self.terms, [self.term(one) for one in node.expressions], node)
