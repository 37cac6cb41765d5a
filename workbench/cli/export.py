"""secateur export: a saved study's tree in another form."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from learners.support import Refusal, refuse_to_overwrite, unwatched, write_file
from workbench.cli.output import add_excel_option, tell
from workbench.exports.offers import NEED_QT, OFFERED_OPTIONS, OFFERS, needs_folds, prepare_export

if TYPE_CHECKING:
    from learners.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="FILE.secateur", help="The saved study.")
    described = " ".join(f"{name}: {offer.summary}" for name, offer in OFFERS.items())
    parser.add_argument(
        "--format",
        choices=list(OFFERS),
        metavar="NAME",
        help=f"By default, that of the output's ending. {described}",
    )
    for name, option in OFFERED_OPTIONS.items():
        parser.add_argument(
            f"--{name}",
            choices=option.choices and list(option.choices),
            default=option.default,
            help=f"{option.summary} (default: {option.default})",
        )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="Where to write (default: standard output)."
    )
    add_excel_option(parser)


def format_of(path: Path | None, otherwise: str = "") -> str:
    for name, offer in OFFERS.items():
        if path is not None and path.suffix.lower() == offer.suffix:
            return name
    endings = ", ".join(dict.fromkeys(offer.suffix for offer in OFFERS.values()))
    raise Refusal(f"Name {otherwise}an output file that ends in one of {endings}.")


def export_to(
    study: "Study", name: str, path: Path | None, of: str = "tree", *, for_excel: bool = False, **options: str
) -> None:
    if path is None and OFFERS[name].binary and sys.stdout.isatty():
        raise Refusal(f"The format {name} is not text. Name a file with -o.")
    if path is not None:
        from learners.scoring import refuse_to_replace_work

        refuse_to_replace_work(path, study.sources)
    if name in NEED_QT:
        from workbench.shell.qt_start import start_qt

        start_qt(offscreen=True)
    if needs_folds(name, of):
        study.cross_validation()
    content, check = prepare_export(study, name, of, **options)(unwatched)
    if check:
        tell(check)
    if for_excel:
        from learners.export import marked_for_excel

        content = marked_for_excel(content)
    if path is None:
        sys.stdout.buffer.write(content)
    else:
        write_file(path, content)


def run(arguments: argparse.Namespace) -> int:
    name = arguments.format or format_of(arguments.output, "the --format, or ")
    if arguments.for_excel and OFFERS[name].suffix != ".csv":
        raise Refusal(f"--for-excel applies only to CSV, and the format {name} is not that.")
    if arguments.output:
        refuse_to_overwrite(arguments.output, arguments.study)

    from learners.study import Study

    options = {option: getattr(arguments, option) for option in OFFERED_OPTIONS}
    export_to(Study.open(arguments.study), name, arguments.output, for_excel=arguments.for_excel, **options)
    return 0
