"""Keeping an output from replacing a study, or the table that its tree was grown on."""

import os
from contextlib import suppress

from learners.data.files.opening import open_table
from learners.data.names import match_names
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.export.model import Model
from learners.study_names import is_study_name


def refuse_to_replace_work(destination: str | os.PathLike[str], model: Model) -> None:
    """A study keeps no path, and files move, so its table is known by its columns.

    A file that has the added columns as well is an earlier output, and may go.
    """
    if is_study_name(destination):
        raise Refusal(f"{destination} is a study's name. Choose another for the output.")
    own, names = [column.name for column in model.schema if column.kind is not Kind.IDENTIFIER], []
    if os.path.isfile(destination):
        with suppress(Refusal), open_table(destination, model.options, own) as table:
            names = table.names
    known = set(match_names([column.name for column in model.schema], names).values())
    added = [name for place, name in enumerate(names) if place not in known]
    is_output = any(name.startswith(("prediction", "leaf")) for name in added)
    if len(match_names(own, names)) == len(own) and names and not is_output:
        raise Refusal(f"{destination} has the columns of the study's own table. Choose another name.")
