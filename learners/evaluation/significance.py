"""Whether two errors really differ: trees on the same rows, and procedures on the same folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.evaluation.estimates import Estimate
from learners.evaluation.intervals import resampled_error
from learners.support import wording
from learners.support.arrays import Floats

LEVEL = 0.05


@dataclass(frozen=True)
class Verdict:
    difference: float  # the rival's error less the reference's
    p_value: float  # corrected for the number of comparisons
    test: str

    def __str__(self) -> str:
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        finding = (
            "no clear difference"
            if self.p_value > LEVEL
            else "clearly worse"
            if self.difference > 0
            else "clearly better"
        )
        return f"{finding} ({chance})"


def holm(p_values: Floats) -> Floats:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1)


def _t_test(mean: float, standard_error: float, freedom: int) -> float:
    from scipy.special import stdtr

    if freedom < 1 or abs(mean) < 1e-15:
        return 1.0
    return float(2 * stdtr(freedom, -abs(mean) / standard_error)) if standard_error > 0 else 0.0


def _corrected(found: list[tuple[float, float]], test: str) -> list[Verdict]:
    adjusted = holm(np.array([p_value for _, p_value in found]))
    return [
        Verdict(difference, float(p_value), test)
        for (difference, _), p_value in zip(found, adjusted, strict=True)
    ]


def compare_rows(reference: Floats, rivals: Sequence[Floats], weights: Floats, measure: str) -> list[Verdict]:
    """From each row's loss: McNemar's exact test or, with costs, weights or numbers, a paired t-test."""
    from scipy.special import bdtr

    plain = measure == wording.ERROR and np.ptp(weights) == 0
    shares = weights / weights.sum()
    found = []
    for rival in rivals:
        gaps = rival - reference
        mean = float(shares @ gaps)
        worse = int((gaps > 0).sum())
        better = int((gaps < 0).sum())
        if plain:
            found.append((mean, min(1.0, 2 * float(bdtr(min(worse, better), worse + better, 0.5)))))
        else:
            spread = float(np.linalg.norm(shares * (gaps - mean))) * math.sqrt(
                len(gaps) / max(len(gaps) - 1, 1)
            )
            found.append((mean, _t_test(mean, spread, len(gaps) - 1)))
    return _corrected(found, "McNemar's test" if plain else "a paired t-test")


def compare_folds(reference: Estimate, rivals: Sequence[Estimate]) -> list[Verdict]:
    found = []
    for rival in rivals:
        gaps = rival.errors - reference.errors
        spread = resampled_error(gaps, reference.tested_to_trained) if len(gaps) > 1 else math.inf
        found.append((float(gaps.mean()), _t_test(float(gaps.mean()), spread, len(gaps) - 1)))
    return _corrected(found, "the corrected resampled t-test")
