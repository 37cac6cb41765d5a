"""The formats that a tree exports to, and the one way to ask for them.

To add a format, write its module and give it a record in FORMATS. A record names its functions instead of
importing them, which keeps this module light enough for `--help`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from learners.export.dialects import DIALECTS
from learners.support.errors import Refusal
from learners.support.notes import Option
from learners.support.progress import Progress, unwatched
from learners.support.settings import Choice, require_choice, require_text

if TYPE_CHECKING:
    from learners.export.model import Model
    from learners.support.arrays import Floats


class FormatOption(NamedTuple):
    """An option of a format: a keyword of `export`, a flag on the command line and a field in the dialog."""

    name: str
    label: str
    summary: str
    default: str
    choices: Mapping[str, Choice] | None = None  # None for free text


class Format(NamedTuple):
    label: str
    suffix: str
    summary: str
    binary: bool = False
    writer: str = ""  # "module:function" in this package: (model, **options) gives text or bytes
    checker: str = ""  # likewise: (model, content, values, progress, **options) says what it ran, or refuses
    fractional: bool = True  # whether it can express a row that is shared among branches
    options: tuple[FormatOption, ...] = ()


@dataclass(frozen=True)
class Exported:
    content: bytes
    check: str = ""  # what was run to check it, and the outcome


_RETURNS = {
    "all": Choice("Prediction, leaf and probability", "A tree that predicts numbers has no probability."),
    "prediction": Choice("Prediction alone", "The table's columns and one more."),
}
FORMATS = {
    "rules": Format("Rules", ".txt", "One if-then rule in words for each leaf.", writer="rules:rules_text"),
    "leaves": Format(
        "Leaf table", ".csv", "Each leaf's rule, prediction, size, event rate, lift and name, as CSV.",
        writer="leaves:leaves_csv",
    ),
    "json": Format(
        "JSON", ".json", "The whole tree and no data rows, which loads back as a predictor.",
        writer="json_tree:json_text",
    ),
    "python": Format(
        "Python", ".py", "A predict(row) function with no dependencies.",
        writer="python_code:python_text", checker="checking:check_python", fractional=False,
    ),
    "sql": Format(
        "SQL", ".sql", "One query that adds a prediction, a leaf and a probability to a table.",
        writer="sql:sql_text", checker="checking:check_sql", fractional=False,
        options=(
            FormatOption("dialect", "Database", "The engine that will run the query.", "sqlite", DIALECTS),
            FormatOption("table", "Table", "The table that the query reads, such as sales.loans.", "data"),
            FormatOption("returns", "Returns", "The columns that the query adds.", "all", _RETURNS),
        ),
    ),
    "pmml": Format(
        "PMML", ".pmml", "A PMML 4.4 tree model for scoring engines.",
        writer="pmml:pmml_text", fractional=False,
    ),
    "onnx": Format(
        "ONNX", ".onnx", "A 64-bit model for ONNX Runtime.",
        binary=True, writer="onnx_graph:onnx_bytes", fractional=False,
    ),
    "dot": Format("DOT", ".dot", "The tree as a graph for Graphviz to draw.", writer="dot:dot_text"),
}  # fmt: skip
OPTIONS = {option.name: option for one in FORMATS.values() for option in one.options}


def export(
    model: Model, name: str, *, values: Floats | None = None, progress: Progress = unwatched, **options: str
) -> Exported:
    """Write a tree in one of FORMATS. Valid options of the other formats are ignored.

    A format with a checker is first run on edge rows and `values`, and refused if it differs from the tree.
    """
    require_choice("The format", name, FORMATS)
    for key, value in options.items():
        require_choice("An export's option", key, OPTIONS)
        require_text(f"The {key}", value)
        require_choice(f"The {key}", value, OPTIONS[key].choices or [value])
    chosen = FORMATS[name]
    if model.tree.fractional and len(model.tree) > 1 and not chosen.fractional:
        raise Refusal(
            f"This tree shares a row with a missing value among all branches, which the {chosen.label} "
            "export cannot express. Grow it with ",
            Option("missing", "learned"),
            ", or export JSON.",
        )
    progress(0)
    own = {option.name: options.get(option.name, option.default) for option in chosen.options}
    content = resolve_name(f"{__package__}.{chosen.writer}")(model, **own)
    check = ""
    if chosen.checker:
        check = resolve_name(f"{__package__}.{chosen.checker}")(model, content, values, progress, **own)
    return Exported(content.encode() if isinstance(content, str) else content, check)
