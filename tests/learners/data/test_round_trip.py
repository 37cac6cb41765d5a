"""Random tables, written in random dialects, must come back exactly."""

import csv
import io
import random
import unicodedata
from datetime import date, timedelta
from math import nan

import pytest
from numpy.testing import assert_array_equal

from learners.data.schema import Kind
from learners.support.errors import Refusal

WORDS = [
    "red",
    "São Paulo",
    "上海",
    "a,b",
    "x;y",
    'the "one"',
    "it's",
    "#7 tag",
    "p|q",
    "NA",
    "two\nlines",
    "t\tab",
]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d"]


def numbers(rng, rows, comma):
    group, before, after = (
        rng.choice(["", "", ".,"[not comma], "\u00a0"]),
        *rng.choice([("", "")] * 3 + [("$", ""), ("", " %")]),
    )
    places, gap = rng.choice([0, 1, 2, 4]), rng.choice(["", "NA", "?"])
    values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 7), places) for _ in range(rows)]
    values[0] = 1234567.0  # which settles what the marks mean
    values[1:] = [nan if rng.random() < 0.1 else value for value in values[1:]]
    marks = str.maketrans({",": group, ".": ".,"[comma]})
    cells = [
        gap if value != value else before + f"{value:,.{places}f}".translate(marks) + after
        for value in values
    ]
    return Kind.NUMERIC, values, cells


def dates(rng, rows, _):
    style = rng.choice(DATE_STYLES)
    days = [19_750, *(rng.randint(-9000, 25_000) for _ in range(rows - 1))]  # the first is a 28th
    cells = [(date(1970, 1, 1) + timedelta(day)).strftime(style) for day in days]
    return Kind.DATE, [day * 86_400 for day in days], cells


def labels(rng, rows, _):
    words = rng.sample(WORDS, 3)
    chosen = [rng.choice(words) for _ in range(rows)]
    levels, form = sorted(set(chosen)), rng.choice(["NFC", "NFD"])
    return (
        Kind.CATEGORICAL,
        [levels.index(word) for word in chosen],
        [unicodedata.normalize(form, word) for word in chosen],
    )


def written(rng, names, columns):
    separator, out = rng.choice(",;\t|"), io.StringIO()
    writer = csv.writer(
        out, delimiter=separator, lineterminator="\n", quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    )
    out.write(
        rng.choice(
            [
                "",
                "",
                f"sep={separator}\n",
                "Quarterly report\n\n",
                f"By{separator}Ann\nOn{separator}Monday\n\n",
            ]
        )
    )
    trailing, blanks = [""] * (rng.random() < 0.2), rng.choice([0, 0, 0.02])
    for row in [names, *zip(*columns, strict=True)]:
        writer.writerow([*row, *trailing])
        out.write("\n" * (rng.random() < blanks))
    text = out.getvalue()[: rng.choice([None, -1])].replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(120))
@pytest.mark.usefixtures("small_blocks")
def test_round_trip(read, seed):
    rng = random.Random(seed)
    rows, comma = rng.choice([12, 60, 700]), rng.random() < 0.4
    makers = [rng.choice([numbers, numbers, dates, labels]) for _ in range(rng.randint(1, 5))] + [labels]
    kinds, values, cells = zip(*(make(rng, rows, comma) for make in makers), strict=True)
    names = [f"{rng.choice(['x', '名', 'net, gross '])}{index}" for index in range(len(kinds))]
    dataset = read(written(rng, names, cells))
    assert [(column.name, column.kind) for column in dataset.schema] == list(zip(names, kinds, strict=True))
    assert_array_equal(dataset.values, values)


@pytest.mark.parametrize("seed", range(8))
def test_damaged_text_is_read_or_refused_but_never_crashes(read, seed):
    rng = random.Random(seed)
    pieces = [
        *'",,,;\t\n\n\n\r .-+e0019%$(/:\0é　',
        "NA",
        "inf",
        "1e999",
        "2024-01-",
        "Total",
        "sep=",
        "Jan",
        "1,234",
    ]
    outcomes = set()
    for _ in range(60):
        text = rng.choice(["", "a,b\n1,2\n", "a;b;c\n"]) + "".join(rng.choices(pieces, k=rng.randint(0, 25)))
        try:
            dataset = read(text)
        except Refusal:
            outcomes.add("refused")
        else:
            assert dataset.to_frame().shape == dataset.values.shape[::-1]
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
