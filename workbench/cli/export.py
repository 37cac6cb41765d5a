"""secateur export: a saved study's tree in another form."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from learners.export.formats import DIALECTS
from learners.support.errors import Refusal
from learners.support.progress import unwatched
from learners.support.saving import refuse_to_overwrite, write_file
from workbench.cli.output import tell
from workbench.exports.offers import NEED_QT, OFFERS, SUBJECTS, needs_folds, prepare_export

if TYPE_CHECKING:
    from learners.study.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="FILE.secateur", help="The saved study.")
    described = " ".join(f"{name}: {offer.summary}" for name, offer in OFFERS.items())
    parser.add_argument(
        "--format",
        choices=list(OFFERS),
        metavar="NAME",
        help=f"By default, that of the output's ending. {described}",
    )
    parser.add_argument(
        "--dialect", choices=list(DIALECTS), default="sqlite", help="Of the SQL (default: sqlite)."
    )
    parser.add_argument(
        "--table", default="data", metavar="NAME", help="The table that the SQL reads (default: data)."
    )
    parser.add_argument(
        "--of", choices=list(SUBJECTS), default="tree", help="What a picture shows (default: tree)."
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="Where to write (default: standard output)."
    )


def format_of(path: Path | None, otherwise: str = "") -> str:
    for name, offer in OFFERS.items():
        if path is not None and path.suffix.lower() == offer.suffix:
            return name
    endings = ", ".join(dict.fromkeys(offer.suffix for offer in OFFERS.values()))
    raise Refusal(f"Name {otherwise}an output file that ends in one of {endings}.")


def export_to(
    study: "Study",
    name: str,
    path: Path | None,
    dialect: str = "sqlite",
    table: str = "data",
    subject: str = "tree",
) -> None:
    if path is None and OFFERS[name].binary and sys.stdout.isatty():
        raise Refusal(f"The format {name} is not text. Name a file with -o.")
    if path is not None:
        from learners.scoring.guarding import refuse_to_replace_work

        refuse_to_replace_work(path, study.sources)
    if name in NEED_QT:
        from workbench.shell.qt_start import start_qt

        start_qt(offscreen=True)
    if needs_folds(name, subject):
        study.state.scored.run_folds(study.pruning.risk)
    content, check = prepare_export(study, name, dialect, table, subject)(unwatched)
    if check:
        tell(check)
    if path is None:
        sys.stdout.buffer.write(content)
    else:
        write_file(path, content)


def run(arguments: argparse.Namespace) -> int:
    name = arguments.format or format_of(arguments.output, "the --format, or ")
    if arguments.output:
        refuse_to_overwrite(arguments.output, arguments.study)

    from learners.study.study import Study

    export_to(
        Study.open(arguments.study), name, arguments.output, arguments.dialect, arguments.table, arguments.of
    )
    return 0
