import json

import pytest

from workbench.cli import main


def test_json(write, capsys):
    path = write(("名,size,band\n" + "甲,1.5,0\n乙,-9,1\n" * 5).encode("gb18030"))
    options = ["--encoding", "gb18030", "--missing=-9", "--kind", "名=identifier", "--separator", "comma"]
    assert main(["inspect", str(path), "--json", *options]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["rows"] == 10
    assert [(column["name"], column["kind"], column["missing"]) for column in report["columns"]] == [
        ("名", "identifier", 0),
        ("size", "numeric", 5),
        ("band", "categorical", 0),
    ]


def test_the_table_goes_to_output_and_notes_to_errors(write, capsys):
    assert main(["inspect", str(write("a,a\n1,5.5\n2,7\n")), "--target", "A"]) == 0
    out, err = capsys.readouterr()
    assert "Target: a\n" in out
    assert "5.5 to 7" in out
    assert err.startswith("Note: Some column names are repeated")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--date-order dmy"),
        (["--column-format", "day=dmy", "--target", "dya"], "nearest: “day”"),
        (["--kind", "day=text"], "not a column kind"),
        (["--encoding", "klingon"], "not a known encoding"),
        (["--separator", "::"], "one ASCII character"),
        (["--sample", "0"], "at least one row"),
    ],
)
def test_refusals(write, capsys, options, message):
    assert main(["inspect", str(write("day,y\n03/04/2025,a\n")), *options]) == 2
    assert message in capsys.readouterr().err
