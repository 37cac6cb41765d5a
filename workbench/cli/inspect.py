"""`secateur inspect`: how a table is read."""

import argparse
import json
import unicodedata
from typing import Any

from learners.support import in_words
from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options, read_from_arguments
from workbench.cli.spelling import as_flag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="the table to read")
    parser.add_argument("--target", metavar="COL", help="the column to predict (default: a likely one)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    from learners.data import describe

    report = describe(read_from_arguments(args.data, args), args.target)
    report["notes"] = [in_words(note, as_flag) for note in report["notes"]]
    if args.json:
        print(json.dumps(report, indent=2))
    else:
        print(_as_text(report))
        tell(*(f"Note: {note}" for note in report["notes"]))
    return 0


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two places."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _kind(column: dict[str, Any]) -> str:
    return "ordered" if "order" in column else str(column.get("time", column["kind"]))


def _as_text(report: dict[str, Any]) -> str:
    columns = report["columns"]
    rows = [("column", "kind", "missing", "distinct", "values")]
    rows += [
        (it["name"], _kind(it), f"{it['missing']:,}", f"{it['distinct']:,}", it["values"]) for it in columns
    ]
    widest = max(_width(row[0]) for row in rows)
    lines = [
        f"{name}{' ' * (widest - _width(name))}  {kind:<11}  {missing:>9}  {distinct:>9}  {values}".rstrip()
        for name, kind, missing, distinct, values in rows
    ]
    heading = f"Rows: {report['rows']:,}   Columns: {len(columns):,}   Target: {report['target']}"
    labels = [f"{it['name']}: {it['label']}" for it in columns if "label" in it]
    return "\n".join([heading, "", *lines, *(["", "Labels", *labels] if labels else [])])
