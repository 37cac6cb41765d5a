from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from learners.export.formats import export
from tests.helpers.stored_cases import CASES

TYPES = {"float32": np.float32, "double": float, "decimal": Decimal, "integer": int, "text": str}


def predictions(study, cells):
    module = {}
    exec(export(study.model(), "python").content, module)
    return [module["predict"]({"x": cell}) for cell in cells]


@pytest.mark.parametrize(
    "name", [name for name, case in CASES.items() if case.type in TYPES and name != "grown on widened floats"]
)
def test_a_value_means_the_same_whatever_its_type(name):
    study, kind, answers = CASES[name]
    assert predictions(study(), [cell and TYPES[kind](cell) for cell in answers]) == list(answers.values())


def test_durations_are_seconds():
    cells = [timedelta(minutes=59), pd.Timedelta("61min"), np.timedelta64(59 * 60 * 10**9, "ns")]
    assert predictions(CASES["intervals"].study(), cells) == ["a", "b", "a"]
