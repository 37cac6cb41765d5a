"""secateur predict: score a table with a saved study or an exported tree."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from learners.ensembles import MODELS
from learners.support import is_study
from workbench.cli.output import add_excel_option, tell
from workbench.cli.reading import add_reading_options, options_from_arguments

if TYPE_CHECKING:
    from learners.ensembles import Ensemble
    from learners.export import Model
    from learners.scoring import OwnRows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="FILE", help="A .secateur study, or a tree exported as .json."
    )
    parser.add_argument("data", type=Path, metavar="DATA", help="The table to score.")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT.csv", help="Where to write (default: standard output)."
    )
    parser.add_argument(
        "--model",
        dest="using",
        choices=["tree", *MODELS],
        default="tree",
        help="An ensemble kept in the study.",
    )
    add_excel_option(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from learners.scoring import score_file
    from learners.support import Refusal, counted, refuse_to_overwrite

    if arguments.sample is not None:
        raise Refusal("Scoring reads every row, so --sample does not apply.")
    if arguments.output:
        refuse_to_overwrite(arguments.output, arguments.model)
    model, ensemble, own = _scorer(arguments.model, arguments.using)
    options = options_from_arguments(arguments, model.options)
    output = arguments.output or sys.stdout
    report = score_file(
        model, arguments.data, output, options, ensemble=ensemble, own=own, for_excel=arguments.for_excel
    )
    tell(*report.notes, f"Scored {counted(report.rows, 'row')}.")
    if report.metrics:
        # Where the rows take standard output, nothing else may.
        show = print if arguments.output else tell
        show("\n".join(report.metrics.lines()))
    return 0


def _scorer(path: Path, name: str) -> "tuple[Model, Ensemble | None, OwnRows | None]":
    if path.suffix.lower() == ".json" and name == "tree" and not is_study(path):
        from learners.scoring import read_model

        return read_model(path), None, None
    from learners.study import Study

    return Study.open(path).scorer(name)
