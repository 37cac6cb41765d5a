import gzip
import io
import zipfile
from datetime import date, datetime
from decimal import Decimal
from math import nan
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal

from learners.data.files import streams
from learners.data.files.opening import sheet_names
from learners.data.options import Pasted
from learners.data.reader import read_table
from learners.data.schema import Kind
from learners.support.errors import Refusal

TEXT = "城市,size,day\n北京,2.125,2024-01-31\nSt Ives,,2024-02-01\n北京,3.375,2024-02-02\n"
HEADER = ["城市", "size", "day"]
ROWS = [
    ["北京", 2.125, date(2024, 1, 31)],
    ["St Ives", None, date(2024, 2, 1)],
    ["北京", 3.375, date(2024, 2, 2)],
]
ARFF = """% a comment
@RELATION sample
@attribute 城市 {北京, 'St Ives'}
@attribute 'size' REAL
@attribute day date "yyyy-MM-dd"

@data
北京, 2.125, 2024-01-31 % remark
'St Ives',?,"2024-02-01"
{1 3.375, 2 2024-02-02}
"""


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(sheets, top=1, left=1, merged=()):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, cells in enumerate(rows, top):
            for column, cell in enumerate(cells, left):
                sheet.cell(row, column, cell)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(packed)
    return packed.getvalue()


def parquet(columns):
    packed = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), packed)
    return packed.getvalue()


FILES = {
    "a.csv.gz": gzip.compress(TEXT.encode()),
    "a.zip": zipped({"x/a.csv": TEXT, "__MACOSX/x/._a.csv": "?", "readme.txt": "hello"}),
    "a.xlsx": workbook({"empty": [], "Read me": [["Sales"], ["by Ann"]], "data": [HEADER, *ROWS]}),
    "titled.xlsx": workbook({"data": [["Report"], [], HEADER, *ROWS, ["Total", 5.5]]}, top=3, left=2),
    "workbook.zip": zipped({"a.xlsx": workbook({"data": [HEADER, *ROWS]})}),
    "a.parquet": parquet(dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))),
    **{path.name: path.read_bytes() for path in (Path(__file__).parents[2] / "workbooks").iterdir()},
    "a.arff": ARFF.encode(),
    "misnamed.xls": TEXT.replace(",", "\t").encode(),
}


@pytest.mark.parametrize("name", [*FILES, "pasted"])
def test_every_format_gives_the_same_table(write, name):
    source = (
        write(FILES[name], name) if name in FILES else Pasted(TEXT.replace(",", "\t").replace("\n", "\r\n"))
    )
    dataset = read_table(source)
    assert [(column.name, column.kind) for column in dataset.schema] == list(
        zip(HEADER, [Kind.CATEGORICAL, Kind.NUMERIC, Kind.DATE], strict=True)
    )
    assert dataset.schema[0].levels == ("St Ives", "北京")
    assert_array_equal(dataset.values, [[1, 0, 1], [2.125, nan, 3.375], [1706659200, 1706745600, 1706832000]])


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.arff"])
def test_stored_numbers_ignore_the_decimal_option(write, name):
    assert read_table(write(FILES[name], name), decimal="comma").values[1, 0] == 2.125


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.xlsx", "a.parquet"])
def test_a_file_cut_short_is_refused(write, name):
    with pytest.raises(Refusal, match=r"damaged|cannot be read"):
        read_table(write(FILES[name][:-30], name))


def test_choice_of_sheet(write):
    path = write(
        workbook({"first": [["a"], [1]], "second": [["b", "c"], [True, "007"], [False, 7]]}), "a.xlsx"
    )
    assert sheet_names(path) == ["first", "second"]
    assert "“second”" in read_table(path).notes[0]
    assert [column.levels for column in read_table(path, sheet="Second").schema] == [
        ("FALSE", "TRUE"),
        ("007", "7"),
    ]
    with pytest.raises(Refusal, match=r"no sheet “third”.*“first”"):
        read_table(path, sheet="third")


def test_a_sheet_s_rows_are_named_as_the_spreadsheet_numbers_them(write):
    rows = [["a", "b"], *[[row * 1.5, "u"] for row in range(20)], ["oops", "u"]]
    assert "line 26 " in read_table(write(workbook({"s": rows}, top=5), "a.xlsx")).notes[0]


def test_a_merged_cell_counts_in_each_of_its_rows(write):
    rows = [["group", "x"], ["a", 1], [None, 2], [None, 3], ["b", 4], [None, 5]]
    dataset = read_table(write(workbook({"s": rows}, top=2, left=3, merged=["C3:C5"]), "a.xlsx"))
    assert_array_equal(dataset.values[0], [0, 0, 0, 1, nan])


def test_choice_of_file_in_a_zip(write):
    path = write(zipped({"train.csv": TEXT, "test.csv": "a,b\n1,2\n"}), "a.zip")
    assert sheet_names(path) == ["train.csv", "test.csv"]
    with pytest.raises(Refusal, match="sheet="):
        read_table(path)
    assert read_table(path, sheet="test.csv").rows == 1


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_unpacked_size_is_limited(write, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_UNPACKED_BYTES", 50)
    with pytest.raises(Refusal, match="unpacks to more"):
        read_table(write(FILES[name], name))


def test_parquet_types(write):
    columns = {
        "when": pa.array([datetime(1970, 1, 1, 0, 0, 1, 500000), None], pa.timestamp("ns", "Asia/Tokyo")),
        "price": [Decimal("1.250"), Decimal("-2.000")],
        "code": pa.array(["1", "2"]).dictionary_encode(),
        "flag": [True, None],
        "tags": [[1], [2]],
    }
    dataset = read_table(write(parquet(columns), "a.parquet"))
    assert_array_equal(dataset.values, [[1.5, nan], [1.25, -2], [0, 1], [0, nan]])
    assert "“tags”" in dataset.notes[0]


def test_arff_nominals_stay_categories_and_rows_are_checked(read):
    head = "@relation r\n@attribute a {1,2}\n@attribute b string\n@data\n"
    assert [column.levels for column in read(head + "1,'it\\'s, 5%'\n2,x\n").schema] == [
        ("1", "2"),
        ("it's, 5%", "x"),
    ]
    for row, message in (("1,x,y", "Line 5 has 3 values"), ("1,'x", "Line 5 has a quote")):
        with pytest.raises(Refusal, match=message):
            read(head + row)


def test_a_path_that_cannot_be_opened_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(Refusal, match="Cannot read"):
            read_table(path)


def test_cells_shown_as_percentages_are_read_as_in_the_csv(write, read):
    rows = [["share", "label", "plain"], [0.07, 7, 0.07], [1, 12, 1], [None, 3, 2], [-0.125, 4, 3]]
    book = openpyxl.load_workbook(io.BytesIO(workbook({"s": rows}, top=3, left=2)))
    packed = io.BytesIO()
    for share, label in book["s"]["B4:C7"]:
        share.number_format, label.number_format = "0.0%", '0"%"'
    book.save(packed)
    stored = read_table(write(packed.getvalue(), "a.xlsx"))
    written = read("share,label,plain\n7%,7,0.07\n100%,12,1\n,3,2\n-12.5%,4,3\n")
    assert_array_equal(stored.values, written.values)
    assert [column.unit for column in stored.schema] == ["%", "", ""]
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name).replace(b"gray125", b"odd") for name in archive.namelist()}
    odd = read_table(write(zipped(members), "odd.xlsx"))
    assert (odd.values[0, 0], "formats cannot be read" in odd.notes[0]) == (0.07, True)


def test_options_in_python_take_numbers_and_refuse_unknown_names(read):
    assert_array_equal(read("x\n1\n-999\n", missing=[-999]).values, [[1, nan]])
    with pytest.raises(Refusal, match=r"no setting 'sep'.*separator"):
        read("x\n1\n", sep=",")


def test_only_the_cells_shown_as_percentages_are_scaled(write):
    rows = [["x", "share"], *([row, None] for row in range(400)), [7, 0.25]]
    book, packed = openpyxl.load_workbook(io.BytesIO(workbook({"s": rows}, top=2, left=2))), io.BytesIO()
    book["s"]["C403"].number_format = "0%"
    book["s"]["C2"], book["s"]["C9"] = 2019, -999
    book.save(packed)
    dataset = read_table(write(packed.getvalue(), "a.xlsx"), header=True)
    assert (dataset.schema[1].name, dataset.values[1, 6], dataset.values[1, -1]) == ("2019", -999, 25)
