"""secateur refresh: put a saved study's tree on a new table, and save the result."""

import argparse
from pathlib import Path

from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options, options_from_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="A .secateur study.")
    parser.add_argument("data", type=Path, metavar="DATA", help="The new table, with the target column.")
    parser.add_argument(
        "--save", type=Path, required=True, metavar="NEW.secateur", help="Where to save the refreshed study."
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from learners.study import Study
    from learners.support import counted, refuse_to_overwrite

    for source in (arguments.study, arguments.data):
        refuse_to_overwrite(arguments.save, source)
    study = Study.open(arguments.study)
    study.refresh(arguments.data, options=options_from_arguments(arguments, study.state.dataset.options))
    study.save(arguments.save)
    state = study.state
    tell(*state.dataset.notes, *state.notes)
    leaves, rows = (
        counted(state.pruned.leaves, "leaf"),
        counted(len(state.partition.training), "training row"),
    )
    print(f"Recounted {leaves} on {rows} of {state.dataset.name}.\n")
    print(study.rules().rstrip())
    return 0
