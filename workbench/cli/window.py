"""secateur [FILE]: open the workbench."""

import argparse
from pathlib import Path

from learners.support import resolved
from workbench.cli.reading import add_reading_options, options_from_arguments
from workbench.controls.explanations import EXPLANATIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="A table or a saved study to open."
    )
    parser.add_argument("--target", metavar="COL", help=f"{EXPLANATIONS['target']} A tree is grown at once.")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from learners.support import Refusal
    from workbench.shell.qt_start import start_qt

    if arguments.file is not None and not resolved(arguments.file).is_file():
        raise Refusal(f"There is no such file or command: {arguments.file}")
    if arguments.target is not None and arguments.file is None:
        raise Refusal("--target needs a FILE to open.")
    options = options_from_arguments(arguments)
    application = start_qt()

    from workbench.commands.opening import Request
    from workbench.shell.app import run_workbench

    if arguments.file is None:
        return run_workbench(application, None)
    request = Request(resolved(arguments.file), options, arguments.target, arguments.target is not None)
    return run_workbench(application, lambda window: window.opener.open(request))
