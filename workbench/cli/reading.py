"""The reading options that every command which takes a table shares."""

from __future__ import annotations

import argparse
import csv
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from learners.data import DATE_ORDERS, DECIMALS, SEPARATORS, ReadOptions, Source

if TYPE_CHECKING:
    from learners.data import Dataset


def _assignment(text: str) -> tuple[str, str]:
    column, _, choice = text.rpartition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"write the column's name, then = and the choice, not {text!r}")
    return column, choice.strip().lower()


def _named(text: str) -> tuple[str, str]:
    column, equals, words = text.partition("=")
    if not (column and equals):
        raise argparse.ArgumentTypeError(f"write the column's name, then = and the words, not {text!r}")
    return column, words


def _levels(text: str) -> list[str]:
    """The levels in a list with commas, in which one that holds a comma is quoted as in a CSV."""
    return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])


def _separator(text: str) -> str:
    return {**SEPARATORS, "space": " ", "\\t": "\t"}.get(text.lower(), text)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Each option's destination is a field of ReadOptions, and is None unless the option is given."""
    add = parser.add_argument_group("reading the table").add_argument
    add("--encoding", metavar="NAME", help="such as windows-1252 or gb18030 (default: UTF-8, or the BOM's)")
    add(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="comma, semicolon, tab, bar, space or a character",
    )
    add(
        "--no-quotes",
        dest="quotes",
        action="store_const",
        const=False,
        help='read " as an ordinary character',
    )
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--header-rows", type=int, metavar="N", help="rows in the header, such as 3 in a Qualtrics export")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the file in a zip")
    add(
        "--kind",
        dest="kinds",
        action="append",
        type=_assignment,
        metavar="COL=KIND",
        help="numeric, categorical, date or identifier; repeatable",
    )
    add("--decimal", choices=list(DECIMALS), help="the decimal mark")
    add("--date-order", choices=list(DATE_ORDERS), help="the order of day, month and year")
    add(
        "--column-format",
        dest="formats",
        action="append",
        type=_assignment,
        metavar="COL=FORMAT",
        help="the decimal mark or date order of one column, or hours or minutes for 25:30; repeatable",
    )
    add("--missing", action="append", metavar="WORD", help="a word that means missing; repeatable")
    add(
        "--column-missing",
        action="append",
        type=_named,
        metavar="COL=WORD",
        help="a word that means missing in one column; repeatable",
    )
    add(
        "--order",
        dest="orders",
        action="append",
        type=_named,
        metavar="COL=A,B,C",
        help="a column's categories, lowest first, or nothing for no order; repeatable",
    )
    add("--keep-case", action="store_const", const=True, help="keep yes, Yes and YES apart")
    add(
        "--keep-spaces",
        action="store_const",
        const=True,
        help="keep labels apart that differ by outer spaces",
    )
    add("--keep-rows", action="store_const", const=True, help="read units, totals and footnotes as data")
    add("--sample", type=int, metavar="N", help="read only N rows, drawn at random")
    add("--sample-seed", type=int, metavar="N", help="for another sample (default: 0)")


def options_from_arguments(args: argparse.Namespace, saved: ReadOptions | None = None) -> ReadOptions:
    """The options on the command line, laid over a study's `saved` ones if there are any."""
    saved = saved or ReadOptions()
    given = {
        field.name: value for field in fields(ReadOptions) if (value := getattr(args, field.name)) is not None
    }
    given["kinds"] = {**saved.kinds, **dict(args.kinds or ())}
    given["formats"] = {**saved.formats, **dict(args.formats or ())}
    given["missing"] = (*saved.missing, *(args.missing or ()))
    given["orders"] = {**saved.orders, **{name: _levels(words) for name, words in args.orders or ()}}
    given["column_missing"] = dict(saved.column_missing)
    for name, word in args.column_missing or ():
        given["column_missing"][name] = (*given["column_missing"].get(name, ()), word)
    return replace(saved, **given)


def read_from_arguments(path: Source, args: argparse.Namespace) -> Dataset:
    from learners.data import read_table

    return read_table(path, options_from_arguments(args))
