"""The target that is proposed, and the note on numbers that may be codes."""

import numpy as np
import pandas as pd
import pytest

from learners import from_frame, read_table
from learners.data.target import suggest_target

GENERATOR = np.random.default_rng(0)
FLAG, AMOUNT = GENERATOR.integers(2, size=400), GENERATOR.normal(size=400)
PATCHY = np.where(GENERATOR.random(400) < 0.2, np.nan, AMOUNT)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"late": FLAG, "loan": AMOUNT, "ratio": PATCHY}, "late"),
        ({"late": FLAG, "loan": AMOUNT, "ratio": AMOUNT}, "late"),
        ({"loan": AMOUNT, "BAD": FLAG, "ratio": AMOUNT}, "BAD"),
        ({"male": FLAG, "age": AMOUNT, "died": 1 - FLAG}, "died"),
        ({"male": FLAG, "age": AMOUNT, "risk": np.where(FLAG, "high", "low")}, "risk"),
        ({"sex": np.where(FLAG, "m", "f"), "age": AMOUNT, "score": AMOUNT}, "score"),
        ({"age": AMOUNT, "default": FLAG, "balance": AMOUNT, "y": FLAG}, "y"),
        ({"x": AMOUNT, "y": AMOUNT, "z": AMOUNT, "price": AMOUNT}, "price"),
    ],
)
def test_the_likely_target_is_proposed(columns, target):
    dataset = from_frame(pd.DataFrame(columns))
    assert dataset.schema[suggest_target(dataset)].name == target


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_codes_that_are_read_as_quantities_get_a_note(tmp_path, ending):
    places = GENERATOR.choice(GENERATOR.integers(10_000, 99_999, 40), 400)
    small = GENERATOR.integers(9, size=400)
    codes = {"ZIP Code": places, "area": places, "branch_id": small, "ProductCode": small}
    quantities = {
        "income": GENERATOR.integers(10_000, 99_999, 400),
        "loan": places // 100 * 100,
        "kids": small,
    }
    frame, path = pd.DataFrame(codes | quantities | {"error_code": FLAG}), tmp_path / f"table.{ending}"
    getattr(frame, f"to_{ending}")(path, index=False)
    notes = read_table(path).notes
    assert {note.column for note in notes if note.code == "possible-codes"} == set(codes)
