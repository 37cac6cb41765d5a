import argparse
import json
import os
import pickle
import shlex

import pytest

from learners.data.description import describe
from learners.data.matching import MatchReport, matched_batches
from learners.data.options import Pasted, ReadOptions
from learners.data.reader import read_table
from learners.data.rereading import with_kind
from learners.data.schema import Kind
from learners.support.errors import Refusal
from learners.support.notes import Note, Option, in_words
from workbench.cli import main
from workbench.cli.reading import add_reading_options, options_from_arguments
from workbench.cli.spelling import as_flag
from workbench.controls.spelling import as_control

posix_only = pytest.mark.skipif(os.name == "nt", reason="cmd.exe quotes differently")
ROWS = "red;NA;007;45322;1.234;2,5\nRed;a;012;45323;5.678;3\nred ;a;007;45324;1.234;4,5\n" * 2
UNTIDY = Pasted(f"Sales\n\ncolour;grade;zip code;sold_on;price;litres\n{ROWS}Total;;;;;\n")


def as_keyword(option):
    return {option.name: option.value if option.column is None else {option.column: option.value}}


def test_each_note_has_its_code_column_and_options():
    notes = describe(read_table(UNTIDY), "colour")["notes"]
    assert [
        (note.code, note.column, *(p for p in note.parts if isinstance(p, Option))) for note in notes
    ] == [
        ("titles-skipped", None, Option("skip_rows")),
        ("closing-row", None, Option("keep_rows", True)),
        ("labels-merged", "colour", Option("keep_spaces", True)),
        ("labels-merged", "colour", Option("keep_case", True)),
        ("possible-missing-word", "grade", Option("missing", "NA")),
        ("read-as-text", "zip code", Option("kinds", "numeric", "zip code")),
        ("possible-dates", "sold_on", Option("kinds", "date", "sold_on")),
        ("format-inferred", "price", Option("formats", "point", "price")),
    ]
    assert not any("--" in note for note in notes)


def test_following_a_note_s_advice_removes_it():
    for note in read_table(UNTIDY).notes:
        for option in (part for part in note.parts if isinstance(part, Option) and part.value):
            assert note not in read_table(UNTIDY, **as_keyword(option)).notes


def test_another_kind_drops_only_the_notes_on_that_column():
    dataset = read_table(UNTIDY)
    dropped = set(dataset.notes) - set(with_kind(dataset, 2, Kind.NUMERIC).notes)
    assert [note.code for note in dropped] == ["read-as-text"]


def test_notes_on_a_scored_file_name_their_column():
    dataset = read_table(Pasted("x,y\n1.5,a\n2.5,b\n"))
    report = MatchReport()
    list(matched_batches(Pasted("x,y\n2%,a\nlots,c\n"), dataset.schema, dataset.options, [0, 1], report))
    found = [(note.code, note.column) for note in report.notes]
    assert found == [("unit-differs", "x"), ("unreadable-cells", "x"), ("unseen-categories", "y")]


def test_a_refusal_keeps_the_options_of_what_it_quotes():
    with pytest.raises(Refusal) as refusal:
        read_table(Pasted("Sales\n\na,b,c\n"))
    assert "--skip-rows" in in_words(refusal.value, as_flag)
    schema = read_table(Pasted("x,y\n1,2\n")).schema
    with pytest.raises(Refusal, match="read with skip_rows=1;"):
        list(matched_batches(Pasted("x,y\n1,2\n3,4\n"), schema, ReadOptions(skip_rows=1), [0], MatchReport()))


def test_notes_survive_json_and_pickle():
    for note in (note.in_file("test") for note in read_table(UNTIDY).notes):
        assert (note.role, note[:18]) == ("test", "In the test file: ")
        for copy in Note.from_json(json.loads(json.dumps(note.to_json()))), pickle.loads(pickle.dumps(note)):
            assert (copy, vars(copy)) == (note, vars(note))


@pytest.mark.parametrize(
    "damage",
    [{"code": 1}, {"parts": "text"}, {"parts": [1]}, {"role": []}, {"parts": [Option("a", [])._asdict()]}],
)
def test_a_malformed_note_is_rejected(damage):
    with pytest.raises(ValueError, match="malformed"):
        Note.from_json(Note("code", "text").to_json() | damage)


@posix_only
@pytest.mark.parametrize(
    ("option", "flag"),
    [
        (Option("date_order", "dmy"), "--date-order dmy"),
        (Option("kinds", "date", "sold_on"), "--kind sold_on=date"),
        (Option("kinds", "date", "Sold On"), '--kind "Sold On=date"'),
        (Option("kinds", "numeric", "$ paid"), "--kind '$ paid=numeric'"),
        (Option("kinds", "numeric", "-a b"), '--kind="-a b=numeric"'),
        (Option("formats", "comma", "count"), '--column-format "count=comma"'),
        (Option("missing", "NA"), "--missing 'NA'"),
        (Option("missing", "\\N"), "--missing '\\N'"),
        (Option("missing", "-999"), "--missing=-999"),
        (Option("sheet", "Jo's"), "--sheet 'Jo'\"'\"'s'"),
        (Option("separator", "\t"), "--separator '\\t'"),
        (Option("keep_case", True), "--keep-case"),
        (Option("quotes", False), "--no-quotes"),
        (Option("sample", 2000), "--sample 2000"),
    ],
)
def test_a_flag_sets_what_the_keyword_sets(option, flag):
    assert as_flag(option) == flag
    parser = argparse.ArgumentParser()
    add_reading_options(parser)
    assert options_from_arguments(parser.parse_args(shlex.split(flag))) == ReadOptions(**as_keyword(option))


def test_other_flags():
    options = Option("min_leaf", 40), Option("missing", "learned"), Option("kinds", column="id")
    assert list(map(as_flag, options)) == ["--min-leaf 40", "--gaps learned", "--kind"]


@pytest.mark.parametrize(
    ("option", "control"),
    [
        (Option("keep_case", True), "“Keep yes, Yes and YES apart” under File ▸ Read again"),
        (Option("header", True), "“First row” set to “Column names” under File ▸ Read again"),
        (Option("formats", "mdy", "day"), "“Dates” set to “Month first” under File ▸ Read again"),
        (Option("kinds", "date", "day"), "its “Kind” set to “date” on the Data page"),
        (Option("min_leaf", 40), "“Smallest leaf” set to “40”"),
    ],
)
def test_controls(option, control):
    assert as_control(option) == control


def test_inspect_names_flags(write, capsys):
    path = str(write(UNTIDY.text))
    main(["inspect", path])
    assert "use --keep-case." in capsys.readouterr().err
    main(["inspect", path, "--json"])
    assert json.loads(capsys.readouterr().out)["notes"][0].endswith("use --skip-rows.")
