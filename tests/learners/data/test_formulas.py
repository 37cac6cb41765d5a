import duckdb
import numpy as np
import pytest

from learners import FormulaError
from learners.data.formulas.deriving import compiled
from learners.data.formulas.evaluating import evaluate
from tests.helpers.raw_tables import deriving, raw_frame

FRAME = raw_frame(0)


@pytest.fixture(scope="module")
def study():
    return deriving(FRAME)


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as opened:
        opened.register("data", FRAME)
        yield opened


def values(study, text):
    return evaluate(compiled(text, study.dataset.schema, strict=True), study.dataset.values)


@pytest.mark.parametrize(
    ("formula", "in_duckdb"),
    [
        ('debt / "net income"', 'debt / nullif("net income", 0)'),
        ("round(x) + round(x, 1) + round(debt * 5, -1) + floor(x) * ceil(x) - abs(n)", None),
        ("debt % 5", None),
        ("-x^2 + power(n, 3)", "-(x * x) + n * n * n"),
        ("sqrt(x) + log(n) + log10(n)", "if(x >= 0 and n > 0, sqrt(x) + ln(n) + log10(n), null)"),
        ("least(x, n, debt) + greatest(x, n) + coalesce(x, n, 7) + nullif(n, 2)", None),
        ("x > 0 and n < 1", None),
        ("x >= 0 or not region = 'north' and n <> 1", None),
        ("n not in (1, -2, debt) or x not between -1 and 1", None),
        ("region in ('north', 'it''s') and home is not null", None),
        ("region = home", None),
        ("case when x > 1 then n when x is null then 0 end", None),
        ("case home when 'west' then 1 else 2 end", None),
        ("coalesce(region, home, 'none') = 'south'", None),
        ("year(opened) * 10000 + month(opened) * 100 + day(opened)", None),
        ("weekday(opened)", "isodow(opened)"),
        ("days_between(opened, '2001-03-01')", "date '2001-03-01' - opened::date"),
        ("opened - 30 < date '1990-01-01'", "opened - interval 30 day < date '1990-01-01'"),
        ("grade < 'top'", "grade != 'top'"),
        ("ratio + 1", 'debt / nullif("net income", 0) + 1'),
    ],
)
def test_a_formula_means_what_it_does_in_duckdb(study, database, formula, in_duckdb):
    rows = database.execute(f"select ({in_duckdb or formula})::double from data").fetchall()
    np.testing.assert_allclose(values(study, formula), np.array(rows, float)[:, 0], atol=1e-9)


@pytest.mark.parametrize(
    "typed",
    [
        "NET_INCOME == 2 && Region != ‘North’",
        '(“net income” = 2) & (region <> "north")',
        "net income = '2' AND NOT region = north",
        "[net income] ≥ 2 and `net income` ≤ 2 and 'north' ≠ region",
    ],
)
def test_the_ways_that_people_type(study, typed):
    clean = values(study, "\"net income\" = 2 and region <> 'north'")
    np.testing.assert_array_equal(values(study, typed), clean)
    saved = compiled(study.preview_formula(typed).text, study.dataset.schema)
    np.testing.assert_array_equal(evaluate(saved, study.dataset.values), clean)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("1 + dept", "dept", "nearest: “debt”"),
        ("region = 'nort'", "'nort'", "nearest: “north”"),
        ("region > 'north'", "region", "no order"),
        ("region + 1", "region", "A number is needed"),
        ("opened > 2024-01-01", "2024-01-01", "in quotes"),
        ("opened > '01/02/2024'", "'01/02/2024'", "A date is needed"),
        ("n = 1 or 2", "2", "A condition is needed"),
        ("0 < n < 2", "0 < n < 2", "BETWEEN"),
        ("n = null", "n", "IS NULL"),
        ("(n + 1", "(", "never closed"),
        ("region = 'north", "'north", "never closed"),
        ("n +", "+", "not complete"),
        ("n; drop table data", ";", "no meaning"),
        ("__import__('os')", "__import__('os'", "no function"),
        ("1 + 1", "1 + 1", "no column"),
        ("(" * 21 + "n" + ")" * 21, "(", "20 deep"),
    ],
)
def test_a_fault_is_pointed_at(study, text, place, cause):
    with pytest.raises(FormulaError, match=cause) as caught:
        study.preview_formula(text)
    assert text[caught.value.start : caught.value.end] == place


@pytest.mark.parametrize(
    "text", ["n+" * 10**6 + "n", "n+" * 999 + "n", "not " * 4000 + "n", "-" * 9000 + "n"], ids=len
)
def test_too_long_or_deep_is_refused(study, text):
    with pytest.raises(FormulaError):
        study.preview_formula(text)


def test_the_preview(study):
    seen = study.preview_formula("X > 0", condition=True)
    assert (seen.text, seen.rows, seen.kept, seen.missing) == (
        "x > 0",
        300,
        (FRAME.x > 0).sum(),
        FRAME.x.isna().sum(),
    )
    seen = study.preview_formula("coalesce(region, 'none')")
    assert (seen.kind, seen.first, seen.kept) == (
        "categorical",
        tuple(FRAME.region.fillna("none")[:10]),
        None,
    )
