"""A study that has been edited by hand either is refused, or works."""

import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from learners import Refusal, Study, read_table
from learners.data.options import Pasted
from learners.reports.html import report_html
from learners.scoring.files import score_file

TABLE = "id,size,colour,day,y\n" + "".join(
    f"r{row},{row * 7 % 31},{'rgb'[row % 3]},2024-01-{row % 28 + 1:02},{'ab'[row % 3 == 0 or row % 7 == 0]}\n"
    for row in range(60)
)


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    path = tmp_path_factory.mktemp("damaged") / "whole.secateur"
    study = Study(read_table(Pasted(TABLE))).grow("y", max_depth=2).annotate(0, "All")
    study.keep_ensemble("stacking", members=1, first_level=("neighbours", "adaboost")).save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def refused_or_working(members, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with suppress(Refusal):
        study = Study.open(path)
        report_html(study, None, {})
        study.export("json")
        for model in ("tree", *study.ensembles):
            tree, ensemble, own = study.scorer(model)
            score_file(tree, Pasted(TABLE), io.StringIO(), ensemble=ensemble, own=own)
        study.undo().grow()


def places(part, trail=()):
    """Every key of the document, and the first item of every list."""
    yield trail
    if isinstance(part, dict | list):
        for key in (
            part if isinstance(part, dict) else range(len(part))[: 3 if "columns" in trail[-1:] else 1]
        ):
            yield from places(part[key], (*trail, key))


def test_a_value_of_the_wrong_kind_anywhere(members, tmp_path):
    failures = []
    for *above, key in filter(None, places(json.loads(members["study.json"]))):
        document = part = json.loads(members["study.json"])
        for state in above:
            part = part[state]
        part[key] = [7] if isinstance(part[key], int | float) else 7
        try:
            refused_or_working(members | {"study.json": json.dumps(document)}, tmp_path / "a.secateur")
        except Exception as error:
            failures.append((*above, key, repr(error)))
    assert failures == []


def test_a_nan_in_any_array(members, tmp_path):
    failures = []
    for name in members.keys() - {"study.json"}:
        array, buffer = np.load(io.BytesIO(members[name])).astype(np.float64), io.BytesIO()
        array.flat[:1] = np.nan
        np.save(buffer, array)
        try:
            refused_or_working(members | {name: buffer.getvalue()}, tmp_path / "a.secateur")
        except Exception as error:
            failures.append((name, repr(error)))
    assert failures == []
