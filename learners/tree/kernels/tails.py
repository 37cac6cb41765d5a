"""The logarithms of p-values. On a large table the values themselves are all 0, and cannot be ranked.

Each tail is a continued fraction, which is evaluated by Lentz's method.
"""

import math

from learners.support.compiled import subroutine

_TERMS = 10_000
_PRECISION = 1e-13
_TINY = 1e-300
_ERFC_REACHES = 1000  # the χ² at which it is close to underflowing


@subroutine
def log_chi_squared_tail(statistic: float, freedom: float) -> float:
    if statistic <= 0 or freedom <= 0:
        return 0.0
    shape, x = freedom / 2, statistic / 2
    if freedom == 1 and statistic < _ERFC_REACHES:
        return math.log(math.erfc(math.sqrt(x)))
    front = shape * math.log(x) - x - math.lgamma(shape)
    if x < shape + 1:  # here the other tail's series converges sooner
        term = total = 1 / shape
        for step in range(1, _TERMS):
            term *= x / (shape + step)
            total += term
            if term < _PRECISION * total:
                break
        return math.log1p(-total * math.exp(front))
    bottom = x + 1 - shape
    upper, lower = 1 / _TINY, 1 / bottom
    fraction = lower
    for step in range(1, _TERMS):
        top = step * (shape - step)
        bottom += 2
        upper, lower = bottom + top / upper, 1 / (bottom + top * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < _PRECISION:
            break
    return front + math.log(fraction)


@subroutine
def _log_incomplete_beta(x: float, rest: float, a: float, b: float) -> float:
    """`rest` is 1 − x. It converges quickly for x up to about a / (a + b)."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction = lower
    for step in range(2, _TERMS):
        half = step // 2
        top = -(a + half) * (a + b + half) if step % 2 else half * (b - half)
        top *= x / ((a + step - 1) * (a + step))
        upper, lower = 1 + top / upper, 1 / (1 + top * lower)
        fraction *= upper * lower
        if step % 2 and abs(upper * lower - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * math.log(x) + b * math.log(rest) - log_beta + math.log(fraction / a)


@subroutine
def log_f_tail(between: float, within: float, groups: float, rows: float) -> float:
    """Of a one-way analysis of variance with these sums of squares."""
    if between <= 0 or rows <= groups:
        return 0.0
    a, b = (rows - groups) / 2, (groups - 1) / 2
    unexplained, explained = max(within / (between + within), _TINY), between / (between + within)
    if unexplained < (a + 1) / (a + b + 2):
        return _log_incomplete_beta(unexplained, explained, a, b)
    return math.log1p(-math.exp(_log_incomplete_beta(explained, unexplained, b, a)))
