import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, read_table
from learners.support.errors import Cancelled
from tests.helpers.tables import SAMPLES

CASES = Path(__file__).parents[2] / "cases"


def worked_study():
    study = (
        Study(read_table(SAMPLES / "credit-g.csv"))
        .grow("class", algorithm="c45")
        .prune("c45", raising=True)
        .keep("As J48")
    )
    study.grow(algorithm="cart", costs={"bad": {"good": 5}}, excluded=["foreign_worker"], seed=3).prune_to(8)
    study.split(1, "duration", threshold=24).lock(1).annotate(1, "Overdrawn", "Watch these").override(
        study.state.pruned.leaf_nodes[0], "good"
    )
    study.reveal_test()
    return (
        study.keep_ensemble("stacking", members=3)
        .keep_ensemble("adaboost", members=4)
        .cut(0)
        .undo()
        .adjust(criterion="mdl", omega=2)
    )


def all_about(study):
    values, rows = study.dataset.values, np.arange(50)
    steps = [*study.history.states, *study.candidates.values(), *study.seal.looks]
    return {
        "settings": (
            study.draft.setup,
            study.draft.recipe.growth,
            study.pruning,
            study.dataset.schema,
            study.dataset.options,
            study.dataset.notes,
        ),
        "cells": [
            study.dataset.cell(column, row)
            for column in range(len(values))
            for row in range(study.dataset.rows)
        ],
        "steps": [
            (
                state.label,
                state.setup,
                state.cuts.tolist(),
                state.locked.tolist(),
                state.partition.test.tolist(),
                state.remarks,
            )
            for state in steps
        ],
        "now": (
            study.history.position,
            study.figures(),
            study.export("json"),
            study.test_revealed,
            list(study.candidates),
        ),
        "ensembles": {
            name: rival.ensemble.answer(values, rows)[0].tolist() for name, rival in study.ensembles.items()
        },
    }


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    study, path = worked_study(), tmp_path_factory.mktemp("studies") / "credit.secateur"
    study.save(path)
    return study, path


def test_a_study_reopens_exactly_as_it_was(saved):
    study, path = saved
    reopened = Study.open(path)
    assert all_about(reopened) == all_about(study)
    assert reopened.redo().figures().leaves == 1


@pytest.mark.parametrize(
    "case",
    ["id-column", "day-first-dates", "infinite-values", "integer-classes", "missing-target", "deep-tree"],
)
def test_awkward_tables_reopen_as_they_were(case, tmp_path):
    study = Study(read_table(CASES / case / "train.csv")).grow(min_leaf=1, class_weights="balanced")
    study.save(tmp_path / "case.secateur")
    assert all_about(Study.open(tmp_path / "case.secateur")) == all_about(study)


def rewritten(path, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(buffer, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, change(name, source.read(name), json.loads(source.read("study.json"))))
    return buffer.getvalue()


def with_array(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return lambda name, content, document: (
        buffer.getvalue() if name == document["trees"][0]["arrays"]["parent"] else content
    )


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.read_bytes()[:40_000], "damaged or cut short"),
        (lambda path: path.read_bytes()[:900] + b"oops" + path.read_bytes()[904:], "damaged"),
        (lambda path: b"a,b\n1,2\n", "not a Secateur study"),
        (lambda path: b"", "empty"),
        (
            lambda path: rewritten(path, lambda _, content, __: content.replace(b"secateur-study", b"other")),
            "not a Secateur study",
        ),
        (
            lambda path: rewritten(
                path, lambda _, content, __: content.replace(b'"version": 2', b'"version": 3')
            ),
            "newer Secateur",
        ),
        (lambda path: rewritten(path, with_array(np.arange(9))), "damaged"),
        (lambda path: rewritten(path, with_array(np.array([{}], object))), "damaged"),
    ],
)
def test_a_spoilt_file_gets_a_clear_message(saved, tmp_path, spoil, words):
    (tmp_path / "spoilt.secateur").write_bytes(spoil(saved[1]))
    with pytest.raises(Refusal, match=words):
        Study.open(tmp_path / "spoilt.secateur")


@pytest.mark.parametrize(
    ("interruption", "seen"), [(Cancelled(), Cancelled), (OSError(28, "No space left on device"), Refusal)]
)
def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(saved, tmp_path, interruption, seen):
    def interrupt(share):
        if share > 0.1:
            raise interruption

    path = tmp_path / "old.secateur"
    path.write_bytes(b"the earlier work")
    with pytest.raises(seen):
        saved[0].save(path, interrupt)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [
        ("old.secateur", b"the earlier work")
    ]


def test_the_format_1_fixture_opens_whole():
    study = Study.open(CASES.parent / "studies" / "format-1.secateur")
    figures, state, rows = study.figures(), study.state, np.arange(1000)
    assert [one.pruned.leaves for one in study.history.states] == [151, 55, 104, 8, 8, 8, 8, 8, 1]
    assert (state.label, state.locked.tolist(), state.remarks) == (
        "Label as good · 8 leaves",
        [1],
        {1: ("Overdrawn", "Watch these")},
    )
    assert (figures.training_error, figures.validation_error) == pytest.approx((613 / 600, 218 / 200))
    assert (study.test_revealed, study.reveal_test()) == (True, pytest.approx(229 / 200))
    assert (
        study.draft.setup.excluded,
        study.draft.setup.seed,
        study.pruning.criterion,
        study.pruning.omega,
    ) == (
        ("foreign_worker",),
        3,
        "mdl",
        2,
    )
    assert {name: kept.pruned.leaves for name, kept in study.candidates.items()} == {"As J48": 55}
    assert study.snapshot().grow().tree.leaves == 104  # its way of growing is kept too
    answers = {
        name: rival.ensemble.answer(study.dataset.values, rows)[1].sum()
        for name, rival in study.ensembles.items()
    }
    assert answers == {"stacking": 346, "adaboost": 443}
    np.testing.assert_array_equal(study.dataset.values, read_table(SAMPLES / "credit-g.csv").values)


SAVING = """
import os, resource, signal, sys
from learners import Refusal, Study
study = Study.open(sys.argv[1]).undo()
if sys.argv[2] == "killed":
    study.save(sys.argv[1], lambda share: share > 0.1 and os.kill(os.getpid(), signal.SIGKILL))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    study.save(sys.argv[1])
except Refusal as refusal:
    sys.exit(str(refusal))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals and a limit on file size")
@pytest.mark.parametrize(("mishap", "status"), [("killed", -9), ("out of room", 1)])
def test_a_real_kill_or_a_lack_of_room_while_saving_leaves_the_old_study(tmp_path, mishap, status):
    path = Path(shutil.copy(CASES.parent / "studies" / "format-1.secateur", tmp_path))
    before, command = path.read_bytes(), [sys.executable, "-c", SAVING, path, mishap]
    done = subprocess.run(command, capture_output=True, cwd=CASES.parents[1])
    assert (done.returncode, b"Could not write" in done.stderr) == (status, status == 1)
    assert path.read_bytes() == before


def test_the_format_2_fixture_opens_whole():
    study = Study.open(CASES.parent / "studies" / "format-2.secateur")
    assert [one.label for one in study.history.states] == [
        "Grow CART · 18 leaves",
        "Recommended cuts · 10 leaves",
        "Best of its size · 1 leaf",
        "Split on body_mass_g at 3700 and 5000 · 3 leaves",
        "Name Heavy · 3 leaves",
        "Lock a node · 3 leaves",
        "New costs · 3 leaves",
        "Cut at body_mass_g · 1 leaf",
        "Line below 1 segment · 3 leaves",
    ]
    assert (study.state.setup.event, study.draft.recipe.growth.min_leaf) == ("male", 0.03)
    assert study.segments()[["leaf", "name", "prediction", "rows"]].to_numpy().tolist() == [
        [3, "Heavy", "male", 14.0],
        [2, "", "female", 37.0],
        [1, "", "female", 16.0],
    ]
    assert (study.test_revealed, list(study.candidates)) == (True, ["recommended"])


def test_a_format_2_study_opens_with_its_chores_counts_and_direction():
    study = Study.open(CASES.parent / "studies" / "format-2-chores.secateur")
    loans = pd.read_csv(SAMPLES / "credit-g.csv")
    cases = loans.loc[loans.index.repeat(loans["num_dependents"])]
    dataset, state = study.dataset, study.state
    monthly = (cases["credit_amount"] / cases["duration"]).to_numpy()
    assert dataset.values[dataset.index("monthly")] == pytest.approx(monthly)
    assert np.isnan(dataset.values[dataset.index("age")]).sum() == (cases["age"] == 23).sum()
    assert sum(map(len, vars(state.partition).values())) == (cases["duration"] >= 9).sum()
    bands = np.searchsorted([100, 200], monthly[state.partition.training])
    assert study.tree.tally.rows[1:].tolist() == np.bincount(bands).tolist()
    assert dataset.schema[dataset.index("job")].order[1:3] == ("unskilled resident", "skilled")
    assert "defaulted" in study.rules()
    assert dict(state.base.growth.monotone) == {"duration": "up"}
    assert study.candidates["CHAID"].base.growth.algorithm == "chaid"
