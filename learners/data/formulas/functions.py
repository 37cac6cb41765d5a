"""The functions that a formula may call."""

import math
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial, reduce
from typing import Any, NamedTuple

from learners.data.formulas.terms import Term, Terms, Type

_MOST_DECIMALS = 12
_LARGEST_POWER = 10


class Function(NamedTuple):
    usage: str
    fewest: int
    most: float
    make: Callable[[Terms, list[Term], Any], Term]


def _on(given: Type, operation: str, terms: Terms, arguments: list[Term], node: Any) -> Term:
    """A number from a simple step, or from the Builder's method of that name."""
    method = getattr(terms.build, operation, partial(terms.build.step, operation))
    return Term(Type.NUMBER, method(*(terms.expect(given, one) for one in arguments)), node)


def _constant(terms: Terms, term: Term, holds: Callable[[float], bool], cause: str) -> float:
    value = terms.build.value_of(terms.expect(Type.NUMBER, term))
    if value is None or not holds(value):
        raise terms.fault(cause, term.node)
    return value


def _round(terms: Terms, arguments: list[Term], node: Any) -> Term:
    cause = f"The decimals must be a whole number from -{_MOST_DECIMALS} to {_MOST_DECIMALS}."
    x, *given = arguments
    decimals = [
        _constant(terms, one, lambda n: n.is_integer() and abs(n) <= _MOST_DECIMALS, cause) for one in given
    ]
    return Term(Type.NUMBER, terms.build.rounded(terms.expect(Type.NUMBER, x), int(sum(decimals))), node)


def power(terms: Terms, arguments: list[Term], node: Any) -> Term:
    cause = (
        f"A power must be a whole number or a half, from -{_LARGEST_POWER} to {_LARGEST_POWER}, and not 0."
    )
    exponent = _constant(
        terms, arguments[1], lambda n: (2 * n).is_integer() and 0 < abs(n) <= _LARGEST_POWER, cause
    )
    return Term(Type.NUMBER, terms.build.power(terms.expect(Type.NUMBER, arguments[0]), exponent), node)


def _logarithm(base: float | None, terms: Terms, arguments: list[Term], node: Any) -> Term:
    return Term(Type.NUMBER, terms.build.logarithm(terms.expect(Type.NUMBER, arguments[0]), base), node)


def _extreme(least: bool, terms: Terms, arguments: list[Term], node: Any) -> Term:
    wanted = Type.DATE if any(one.type is Type.DATE for one in arguments) else Type.NUMBER
    steps = (terms.expect(wanted, one) for one in arguments)
    return Term(wanted, reduce(partial(terms.build.extreme, least=least), steps), node)


def _coalesce(terms: Terms, arguments: list[Term], node: Any) -> Term:
    result, steps = terms.alike(arguments, node)
    return result._replace(step=reduce(terms.build.first_known, steps))


def chosen(terms: Terms, tests: list[int], values: list[Term], node: Any) -> Term:
    """The value of the first test that holds, or else the last value."""
    result, (*steps, step) = terms.alike(values, node)
    for test, value in reversed(list(zip(tests, steps, strict=True))):
        step = terms.build.step("if", test, value, step)
    return result._replace(step=step)


def _if(terms: Terms, arguments: list[Term], node: Any) -> Term:
    return chosen(terms, [terms.expect(Type.CONDITION, arguments[0])], arguments[1:], node)


def _nullif(terms: Terms, arguments: list[Term], node: Any) -> Term:
    nothing = Term(Type.NULL, terms.build.constant(math.nan), node)
    return chosen(terms, [terms.among(arguments[0], arguments[1:])], [nothing, arguments[0]], node)


FUNCTIONS = {
    "abs": Function("abs(x)", 1, 1, partial(_on, Type.NUMBER, "abs")),
    "round": Function("round(x) or round(x, decimals)", 1, 2, _round),
    "floor": Function("floor(x)", 1, 1, partial(_on, Type.NUMBER, "floor")),
    "ceil": Function("ceil(x)", 1, 1, partial(_on, Type.NUMBER, "ceiling")),
    "sqrt": Function("sqrt(x)", 1, 1, partial(_on, Type.NUMBER, "sqrt")),
    "power": Function("power(x, 2)", 2, 2, power),
    "ln": Function("ln(x), log10(x) or log2(x)", 1, 1, partial(_logarithm, None)),
    "log10": Function("log10(x)", 1, 1, partial(_logarithm, 10)),
    "log2": Function("log2(x)", 1, 1, partial(_logarithm, 2)),
    "least": Function("least(x, y, …)", 2, math.inf, partial(_extreme, True)),
    "greatest": Function("greatest(x, y, …)", 2, math.inf, partial(_extreme, False)),
    "coalesce": Function("coalesce(x, y, …)", 2, math.inf, _coalesce),
    "nullif": Function("nullif(x, y)", 2, 2, _nullif),
    "if": Function("if(condition, x, y)", 3, 3, _if),
    "year": Function("year(date)", 1, 1, partial(_on, Type.DATE, "year")),
    "month": Function("month(date)", 1, 1, partial(_on, Type.DATE, "month")),
    "day": Function("day(date)", 1, 1, partial(_on, Type.DATE, "day")),
    "weekday": Function("weekday(date)", 1, 1, partial(_on, Type.DATE, "weekday")),
    "days_between": Function("days_between(start, end)", 2, 2, partial(_on, Type.DATE, "days_between")),
}
_OTHER_NAMES = {
    "ceiling": "ceil",
    "log": "ln",
    "pow": "power",
    "min": "least",
    "max": "greatest",
    "ifnull": "coalesce",
    "iif": "if",
}


def function_called(terms: Terms, node: Any) -> Function:
    name = node.name.lower()
    if not (function := FUNCTIONS.get(_OTHER_NAMES.get(name, name))):
        near = get_close_matches(name, FUNCTIONS, 1, 0.7)
        hint = f"The nearest is {FUNCTIONS[near[0]].usage}." if near else f"There are {', '.join(FUNCTIONS)}."
        raise terms.fault(f"There is no function “{node.name}”. {hint}", node)
    if not function.fewest <= len(node.expressions) <= function.most:
        raise terms.fault(f"Write this as {function.usage}.", node)
    return function
