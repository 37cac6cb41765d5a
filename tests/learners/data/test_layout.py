"""Files as people save them: the same result as the clean one, or a message that names the cause."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from learners.data.refusals import WrongEncoding
from learners.support.errors import Refusal

HEADER = "city,price,sold\n"
BODY = "".join(
    f"{['Köln', '北京', 'St Ives'][row % 3]},{row * 7 % 31}.5,{['yes', 'no'][row % 2]}\n" for row in range(30)
)
CLEAN = HEADER + BODY


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN.encode("utf-8-sig"), ""),
        (CLEAN.replace(",", "\t").encode("utf-16"), ""),
        (b"\xfe\xff" + CLEAN.encode("utf-16-be"), ""),
        (CLEAN.replace("\n", "\r\r\n"), ""),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), ""),
        (CLEAN.replace("\n", ",,\n"), ""),
        (HEADER + BODY.replace("\n", ",\n"), ""),
        (HEADER.replace("\n", ",\n") + BODY, ""),
        ("," + CLEAN.replace("\n", "\n,")[:-1], ""),
        (CLEAN.replace("Köln", ' "Köln" ').replace("yes", ' "yes"'), ""),
        ("\n\n" + CLEAN.replace("no\n", "no\n  \n"), ""),
        (CLEAN + ",,\n,,\n", "lines 32, 33"),
        ("Sales report\n\n" + CLEAN, "Skipped line 1"),
        ("Sales, by city; 2024\n" + CLEAN, "Skipped line 1"),
        ("\n" * 300 + CLEAN, ""),
        ("Sales report,,\n,,\n" + CLEAN, "Skipped line 1"),
        ("Exported,2024-05-01\nBy,Ann\nRows,30\n" + CLEAN, "lines 1, 2, 3"),
        ("# made by a tool, version 2\n# more\n" + CLEAN, "lines 1, 2"),
        ("Where,What,\n" + CLEAN, "Skipped line 1"),
        (HEADER + ",-,\n" + BODY, "row of units"),
        (HEADER + ",EUR,\n" + BODY, "Line 2 is left out as a row of units"),
        (CLEAN + "Total,465,\n", "Line 32 is left out as a total row"),
        (CLEAN + "合计,465,\n\nSource: the till\n", "Line 34 is left out as a footnote"),
        (CLEAN + "TOTAL (30 rows),465,\n\x1a", "total row"),
        ("```csv\n" + CLEAN + "```\n", "Line 33"),
    ],
)
def test_same_as_the_clean_file(read, content, note):
    clean, dataset = read(CLEAN), read(content)
    assert [(it.name, it.kind, it.levels) for it in dataset.schema] == [
        (it.name, it.kind, it.levels) for it in clean.schema
    ]
    assert_array_equal(dataset.values, clean.values)
    assert note in " ".join(dataset.notes) if note else not dataset.notes


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 30),
        ("a,x\nb,y\na,y\nb,x\n", ["column 1", "column 2"], 4),
        ("1.5,2\n3,4\n", ["column 1", "column 2"], 2),
        ("name,town\nAnn,Rome\nBob,Oslo\n\nCy,Bern\nDi,Riga\n", ["name", "town"], 4),
        ("country,2019,2020\nPeru,5,6\nChad,7,8\n", ["country", "2019", "2020"], 2),
        ("0,1,2,y\n5,6,7,1\n7,8,9,0\n", ["0", "1", "2", "y"], 2),
        (",v\n0,5.5\n1,6.5\n", ["column 1", "v"], 2),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "column 3", "a (2)"], 1),
        ("litres\n5,14\n7,2\n", ["litres"], 2),
        ('x\n1\n""\n3\n', ["x"], 3),
        ("a,b,c,d\n1,,,\nx,,,\n2,3,4,5\n3,4,5,6\n4,5,6,7\n", ["a", "b", "c", "d"], 5),
        ("firm,sales\nTotal,5\nShell,6\nTotal,7\n", ["firm", "sales"], 3),
        ("x,y\nlow,yes\n2,no\n3,yes\n4,no\n5,no\n", ["x", "y"], 5),
        ("who,n\nAnn,lots\nBob,2\nCy,3\nDi,4\n", ["who", "n"], 4),
        ("store,2024-01,2024-02\nA,5,6\nB,7,8\n", ["store", "2024-01", "2024-02"], 2),
        ("By,Ann\nOn,2024-05-01\nx,y\n" + "1,a\n2,b\n" * 9, ["x", "y"], 18),
        ("Title\n\nx\n1\n2\n5\n", ["x"], 3),
        ("| a | b |\n|---|:-:|\n| 1 | u |\n| 2 | v |\n", ["a", "b"], 2),
        ("x\nno\nyes\n\nno\nyes\nyes\nyes\n", ["x"], 6),
        ("x,y\na,u\na,u\n\nb,v\na,u\nb,v\na,u\n", ["x", "y"], 6),
        ("tags,n\na|b,1\nc|d,2\ne;f,3\n", ["tags", "n"], 3),
        ("item,n\n#1 pick,1\nO'Neil,2\n12\" pipe,3\n'tis,4\n", ["item", "n"], 4),
    ],
)
def test_header_and_rows(read, text, names, rows):
    dataset = read(text)
    assert ([column.name for column in dataset.schema], dataset.rows) == (names, rows)


def test_the_user_overrules_the_layout(read):
    assert read(CLEAN, header=False).rows == 31
    assert read(BODY, header=True).schema[0].name == "Köln"
    assert read('a,"b\n' + CLEAN, skip_rows=1).rows == 30
    assert read(HEADER + ",EUR,\n" + BODY + "Total,465,\n", keep_rows=True).rows == 32
    assert read("a  b\n1   2\n3 4\n", separator=" ").values.tolist() == [[1, 3], [2, 4]]
    assert read('a\tb\n"Big" Jim\t1\n"Big" Jim\t2\n', quotes=False).schema[0].levels == ('"Big" Jim',)


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        (CLEAN + "Köln,3\n", 31, "Too few fields on line 32"),
        (CLEAN + "Köln,3,yes,\n", 31, "extra empty fields on line 32"),
        (CLEAN + '"Köln,3,yes\nKöln",4,no\n', 31, "several lines, starting on line 32"),
        (CLEAN + f",{sum(row * 7 % 31 + 0.5 for row in range(30))},\n", 31, "may be a total row"),
        (CLEAN + "Subtotal,5,\n" + BODY, 61, "“Subtotal” in row 31"),
        (CLEAN + CLEAN, 61, "names appear again in row 31"),
    ],
)
def test_doubtful_rows_are_kept_and_reported(read, text, rows, note):
    dataset = read(text)
    assert dataset.rows == rows
    assert note in " ".join(dataset.notes)


@pytest.mark.parametrize("before", [0, 1, 40])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("Köln,1,5,yes\n", "has 4 fields"),
        ('"Köln,1,yes\n', "has a quote"),
        ('"Köln,1,yes\n"Bonn",2,no\n', "has a quote"),
    ],
)
@pytest.mark.usefixtures("small_blocks")
def test_a_broken_row_is_refused_by_its_line(read, before, fault, message):
    above = HEADER + (BODY + '\n"two\nlines",1,no\n') * before
    with pytest.raises(Refusal, match=f"Line {above.count(chr(10)) + 1} {message}"):
        read(above + fault + BODY * 20)


@pytest.mark.parametrize(
    "filler", ["u,1.5\n", "u,1.5\n\n", '"u\n\nv",1.5\n', '"u\nv",1.5\n\n', '5" u,1.5\n', "u\nu,1.5\nu,2\n"]
)
@pytest.mark.usefixtures("small_blocks")
def test_notes_name_the_true_line(read, filler):
    above = "a,b\n" + filler * 1500
    notes = read(above + "u,oops\n" + filler * 700).notes
    assert f"(line {above.count(chr(10)) + 1} of the file)" in notes[-1]


@pytest.mark.parametrize(
    ("text", "line"),
    [("x,y\n1,no\nlots,maybe,phone\n" + "3,yes,web\n" * 20, 3), ("text\n" + "hello, world\n" * 20, 2)],
)
def test_a_narrow_start_is_not_mistaken_for_a_title(read, text, line):
    with pytest.raises(Refusal, match=f"Line {line} has"):
        read(text)


def test_a_shifted_row_cannot_hide_in_a_trailing_separator(read):
    with pytest.raises(Refusal, match="Line 32 has 4 fields"):
        read(CLEAN.replace("\n", ",\n") + "Köln,1,5,yes,\n")


@pytest.mark.parametrize(
    ("encoding", "label", "line"),
    [("windows-1252", "café", 5002), ("gb18030", "北京", 5002), ("utf-16le", "x", 1)],
)
@pytest.mark.usefixtures("small_blocks")
def test_other_encodings_must_be_named(read, encoding, label, line):
    content = ("a,b\n" + "u,1\n" * 5000 + f"{label},2\n").encode(encoding)
    with pytest.raises(WrongEncoding, match=f"Line {line} .*encoding="):
        read(content)
    dataset = read(content, encoding=encoding)
    assert dataset.cell(0, 5000) == label


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (HEADER, "no rows"),
        ('[{"a": 1}]', "JSON"),
        (np.random.default_rng(0).bytes(2000), "not a table"),
        ("a,b\n1," + "x" * 100_001 + "\n", "Line 2 has a cell longer"),
        (CLEAN * 10 + "x" * 200_000 + ",1,no\n", "Line 311 has a cell longer"),
        (",".join(["a"] * 20_001) + "\n", "limit is 20,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_table_is_refused(read, content, message):
    with pytest.raises(Refusal, match=message):
        read(content)
