"""The formats that a tree exports to, and the one way to ask for them. Light enough for `--help`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.settings import Choice, require_choice

if TYPE_CHECKING:
    from learners.export.model import Model
    from learners.support.arrays import Floats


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
    "leaves": Format(
        "Leaf table", ".csv", "Each leaf's rule, prediction, support, accuracy and lift, as CSV."
    ),
    "json": Format("JSON", ".json", "The whole tree and no data rows, which loads back as a predictor."),
    "python": Format("Python", ".py", "A predict(row) function with no dependencies.", one_leaf_a_row=True),
    "sql": Format("SQL", ".sql", "One SELECT that adds a prediction to a table.", one_leaf_a_row=True),
    "pmml": Format("PMML", ".pmml", "A PMML 4.4 tree model for scoring engines.", one_leaf_a_row=True),
    "onnx": Format("ONNX", ".onnx", "A 64-bit model for ONNX Runtime.", binary=True, one_leaf_a_row=True),
    "dot": Format("DOT", ".dot", "The tree as a graph for Graphviz to draw."),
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
    """SQL and Python are first run on edge rows and `values`, and refused if they differ from the tree."""
    require_choice("The format", name, FORMATS)
    require_choice("The SQL dialect", dialect, DIALECTS)
    if FORMATS[name].one_leaf_a_row and model.tree.fractional and len(model.tree) > 1:
        raise Refusal(
            f"This tree shares a row with a gap among all branches, which the {FORMATS[name].label} export "
            "cannot express. Grow it with “Gaps take: Best branch” (--gaps learned), or export JSON."
        )
    progress(0)
    from learners.export import checking, dot, json_tree, leaves, pmml, python_code, rules, sql

    if name == "sql":
        text = sql.sql_text(model, dialect, table)
        return Exported(text.encode(), checking.check_sql(model, text, dialect, table, values, progress))
    if name == "python":
        text = python_code.python_text(model)
        return Exported(text.encode(), checking.check_python(model, text, values, progress))
    if name == "leaves":
        return Exported(leaves.leaves_csv(model))
    if name == "onnx":
        from learners.export.onnx_graph import onnx_bytes  # the library takes a while to load

        return Exported(onnx_bytes(model))
    writers = {
        "rules": rules.rules_text,
        "json": json_tree.json_text,
        "pmml": pmml.pmml_text,
        "dot": dot.dot_text,
    }
    return Exported(writers[name](model).encode())
