import gzip
import io
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from learners.data.matching import MatchReport, matched_batches
from learners.data.reader import read_table
from learners.data.schema import Kind
from learners.data.values import encode_value
from learners.support.errors import Refusal

FAULTS = Path(__file__).parents[2] / "faults"


def codes(dataset):
    return [note.code for note in dataset.notes]


@pytest.mark.parametrize(
    ("name", "rows", "label"),
    [("train", 12, "How old are you?"), ("qualtrics", 12, "How old are you?"), ("surveymonkey", 6, "")],
)
def test_a_survey_tools_header_rows_are_not_data(name, rows, label):
    dataset = read_table(FAULTS / "second-header-row" / f"{name}.csv")
    assert (dataset.rows, dataset.schema[1].levels, dataset.schema[0].label) == (rows, ("No", "Yes"), label)
    assert read_table(FAULTS / "second-header-row" / f"{name}.csv", header_rows=1).rows > rows


def test_a_row_that_is_unlike_the_data_in_every_column_labels_them(read):
    dataset = read("Q1,Q2,Q3\nGender,Region,Satisfied\n" + "M,north,yes\nF,south,no\n" * 6)
    assert (dataset.rows, dataset.schema[1].label) == (12, "Region")


def test_the_options_of_one_question_get_names(read):
    dataset = read(
        "Age,Colours?,,,Again?\n,Red,Blue,Green,Response\n" + "31,Red,,,Yes\n45,,Blue,Green,No\n" * 3
    )
    assert [column.name for column in dataset.schema] == [
        "Age",
        "Colours?",
        "Colours?: Blue",
        "Colours?: Green",
        "Again?",
    ]
    assert (dataset.rows, dataset.schema[1].label) == (6, "Colours?: Red")


@pytest.mark.parametrize("types", ["continuous\tdiscrete\tstring", "c\td\ts", "c\t0 1\tstring"])
@pytest.mark.parametrize("roles", ["\tclass\tmeta", "\t\t"])
@pytest.mark.parametrize("header_rows", [None, 3])
def test_oranges_types_are_kept(read, types, roles, header_rows):
    dataset = read(
        f"x\ty\tname\n{types}\n{roles}\n1.5\t0\tAnn\n2\t1\tBo\n3\t1\tCy\n", header_rows=header_rows
    )
    assert [column.kind for column in dataset.schema] == [Kind.NUMERIC, Kind.CATEGORICAL, Kind.IDENTIFIER]
    assert dataset.rows == 3


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nrare,odd\n" + "u,v\nw,x\n" * 4,
        "who,first,second,y\nBo Li,absent today,absent today,no\n" + "Al,1,2,no\nCy,3,4,yes\n" * 4,
        "kind,y\nResponse,ok\n" + "Request,ok\nResponse,bad\n" * 4,
        "a,b\nc,d\n" + "c,s\nt,d\n" * 4,
    ],
)
def test_an_unusual_first_row_is_still_data(read, text):
    assert read(text).rows == 9


def test_a_scored_file_may_lack_the_studys_tall_header(read, write):
    dataset = read("x,y\nsize,kind\n1,a\n2,b\n", header_rows=2)
    for text, values in [("x\n5\n6\n7\n", [5, 6, 7]), ("x\n5\n", [5]), ("x\nsize\n5\n", [5])]:
        (batch,) = matched_batches(write(text), dataset.schema, dataset.options, [0], MatchReport())
        assert batch.values[0].tolist() == values


def test_identifiers_with_a_gap_uuids_and_bytes(tmp_path):
    pd.DataFrame({"key": [b"\xff\x00", b"\xfe", None], "y": [1, 2, 3]}).to_parquet(tmp_path / "a.parquet")
    for path in (FAULTS / "id-with-one-gap/train.csv", FAULTS / "uuid/train.parquet", tmp_path / "a.parquet"):
        dataset = read_table(path)
        assert (dataset.schema[0].kind, codes(dataset)) == (Kind.IDENTIFIER, ["identifier"])


def test_detection_limits_lie_just_beyond_their_numbers(read_cells):
    dataset = read_table(FAULTS / "detection-limit/train.csv")
    below, _, above = dataset.values[0, -3:]
    assert (0.4999 < below < 0.5, 6 < above < 6.0001, codes(dataset)) == (True, True, ["detection-limits"])
    assert (dataset.cell(0, -1), encode_value(dataset.schema[0], "> 6", dataset.options)) == (">6", above)
    assert read_cells(["<0.5"] * 30 + [1, 2, "≥3", 2.5]).values[0, -2] == 3
    assert read_cells(["<30", ">=30", "<30"]).schema[0].order == ("<30", ">=30")


def test_statas_lettered_gaps_in_a_csv():
    assert np.isnan(read_table(FAULTS / "statistics-package-file/train.csv").values[0, -4:]).all()


def test_rs_row_names(read):
    dataset = read_table(FAULTS / "r-row-names/train.csv")
    assert (dataset.schema[0].kind, dataset.schema[1].name) == (Kind.IDENTIFIER, "size")
    assert_array_equal(dataset.values[1], [1.5, 3.5, 8.5, 9.5])
    assert read('"mpg","cyl"\n"Fiat 128",32.4,4\n"Valiant",18.1,6\n').schema[2].name == "cyl"
    assert read('"a","b"\n"5",1,2\n"9",3,4\n').schema[0].kind is Kind.IDENTIFIER
    for cut in ("size,y\n1,5,small\n3,5,small\n8,5,big\n", "name,y\nLi, Bo,1\nNg, Al,2\n"):
        with pytest.raises(Refusal, match="3 fields"):
            read(cut)


def test_single_quotes(read_cells):
    assert read_table(FAULTS / "single-quoted-cells/comma.csv").schema[0].levels == ("Austin", "Portland, OR")
    dataset = read_table(FAULTS / "single-quoted-cells/train.csv")
    assert (dataset.values[0, 3], dataset.schema[1].levels) == (4, ("no", "yes"))
    for cells in (["'t Hooft", "O'Neil", "'80s'"], ["'Heroes'", *["Low"] * 20]):
        assert set(read_cells(cells).schema[0].levels) == set(cells)


def test_one_note_speaks_for_many_columns():
    (note,) = read_table(FAULTS / "repeated-notes/train.csv").notes
    assert all(f"“{name}”" in note for name in "abc")


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (b"%PDF-1.7\n%\xe2\xe3", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"SQLite format 3\0\x10", "SQLite"),
        (gzip.compress(b"X\n\0\0\0\x03\0\x04"), "RDS"),
        (pickle.dumps({"a": [1, 2]}), "pickle"),
        (b"ARROW1\0\0\xff", "Feather"),
        (np.random.default_rng(0).bytes(3000), "not a table"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_other_binary_files_are_named(read, content, what):
    with pytest.raises(Refusal, match=what) as refusal:
        read(content)
    assert "encoding" not in str(refusal.value)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


ROWS = [(2134, 0.07), (90210, 0.125)]


def xlsx():
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in [("zip", "rate"), *ROWS]:
        book.active.append(row)
    for code, rate in book.active["A2:B3"]:
        code.number_format, rate.number_format = "00000", "0.0%"
    book.save(packed)
    return packed.getvalue()


def ods():
    def cell(kind, value, shown):
        stored = "" if kind == "string" else f' office:value="{value}"'
        opening = f'<table:table-cell office:value-type="{kind}"{stored}>'
        return f"{opening}<text:p>{shown}</text:p></table:table-cell>"

    rows = [cell("string", "", "zip") + cell("string", "", "rate")]
    rows += [
        cell("float", code, f"{code:05}") + cell("percentage", rate, f"{rate:.1%}") for code, rate in ROWS
    ]
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
    content += '<table:table table:name="s">'
    content += "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content += "</table:table></office:spreadsheet></office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb():
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16le")

    styles = (
        record(615, struct.pack("<I", 1)) + record(44, struct.pack("<H", 164) + text("00000")) + record(616)
    )
    styles += record(617, struct.pack("<I", 3))
    styles += b"".join(record(47, struct.pack("<HH12x", 0, shown)) for shown in (0, 164, 10)) + record(618)
    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 1)) + record(145) + record(0, bytes(17))
    sheet += b"".join(
        record(6, struct.pack("<II", at, 0) + text(name)) for at, name in enumerate(["zip", "rate"])
    )
    for line, row in enumerate(ROWS, 1):
        sheet += record(0, struct.pack("<I13x", line))
        sheet += b"".join(record(5, struct.pack("<IId", at, at + 1, value)) for at, value in enumerate(row))
    book = (
        record(156, struct.pack("<II", 0, 1) + text("r1") + text("s")) + record(144) + record(157, bytes(26))
    )
    links = '<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin"/></Relationships>'
    parts = {"workbook.bin": book, "styles.bin": styles, "_rels/workbook.bin.rels": links}
    parts["worksheets/sheet1.bin"] = sheet + record(146) + record(130)
    return zipped({f"xl/{name}": content for name, content in parts.items()})


def xls():
    return (FAULTS / "number-formats/train.xls").read_bytes()


@pytest.mark.parametrize("book", [xlsx, ods, xlsb, xls])
def test_codes_and_percentages_mean_the_same_in_every_workbook(read, book):
    dataset = read(book())
    assert (dataset.schema[0].levels, dataset.schema[1].unit) == (("02134", "90210"), "%")
    assert_array_equal(dataset.values[1], [7, 12.5])
