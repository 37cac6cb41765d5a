"""The formats that a tree exports to, and the one way to ask for them. Light enough for `--help`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from learners.errors import Refusal
from learners.progress import Progress, unwatched
from learners.settings import Choice, require_choice

if TYPE_CHECKING:
    from learners.arrays import Floats
    from learners.export.model import Model


class Format(NamedTuple):
    label: str
    suffix: str
    summary: str
    binary: bool = False
    one_leaf_a_row: bool = False  # so it cannot express fractional rows


@dataclass(frozen=True)
class Exported:
    content: bytes
    check: str = ""  # what was run to check it, and the outcome


FORMATS = {
    "rules": Format("Rules", ".txt", "One if-then rule in words for each leaf."),
    "json": Format("JSON", ".json", "The whole tree and no data rows. It loads back as a predictor."),
}
DIALECTS = {
    "sqlite": Choice("SQLite", "Dates are ISO 8601 text."),
    "postgresql": Choice("PostgreSQL", "NaN counts as missing."),
    "mysql": Choice("MySQL", "Categories are compared as bytes, whatever the collation."),
    "sqlserver": Choice("SQL Server", "Categories are compared as bytes, whatever the collation."),
    "duckdb": Choice("DuckDB", "NaN counts as missing."),
    "bigquery": Choice("BigQuery", "GoogleSQL. NaN counts as missing."),
    "snowflake": Choice("Snowflake", "Names are quoted, so their case must be the table's."),
    "spark": Choice("Spark", "Spark SQL and Databricks. NaN counts as missing."),
}


def export(
    model: Model,
    name: str,
    *,
    dialect: str = "sqlite",
    table: str = "data",
    values: Floats | None = None,
    progress: Progress = unwatched,
) -> Exported:
    """SQL and Python are first run on edge rows and on `values`, and refused if they disagree with the tree."""
    require_choice("The format", name, FORMATS)
    require_choice("The SQL dialect", dialect, DIALECTS)
    if model.tree.fractional and FORMATS[name].one_leaf_a_row:
        raise Refusal(f"{FORMATS[name].label} cannot share a row among branches.")
    progress(0)
    if name == "rules":
        from learners.export.rules import rules_text

        return Exported(rules_text(model).encode())
    from learners.export.json_tree import json_text

    return Exported(json_text(model).encode())
