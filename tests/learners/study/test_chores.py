import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from learners import FormulaError, Refusal, Study, load_model, read_table
from learners.reports.headline import growing_in_words
from learners.scoring.files import score_file
from tests.helpers.population import grown, pasted, population, scored
from workbench.cli import main

FRAME = population(0)


def fresh(frame=FRAME):
    return Study(read_table(pasted(frame)))


def names(study):
    return [column.name for column in study.dataset.schema]


def rows(study):
    return [own.tolist() for own in vars(study.state.partition).values()]


def reopened(study, folder):
    study.save(folder / "study.secateur")
    return Study.open(folder / "study.secateur")


def report(study, frame):
    model, _, own = study.scorer()
    return score_file(model, pasted(frame), io.StringIO(), own=own)


def test_a_filter_recounts_the_tree_and_moves_no_row(tmp_path):
    study = grown(FRAME)
    study.cut(1).annotate(1, "low").lock(1)
    before, leaves = rows(study), scored(study, FRAME).leaf
    kept = (FRAME.b > 0).to_numpy()
    study = reopened(study.keep_rows("b > 0"), tmp_path)

    assert rows(study) == [[row for row in own if kept[row]] for own in before]
    model = study.model()
    expected = np.bincount(leaves[rows(study)[0]], minlength=model.tree.leaves + 1)[1:]
    assert model.tree.tally.rows[model.tree.is_leaf].tolist() == expected.tolist()
    assert (study.state.remarks[1].name, study.state.locked.tolist(), study.state.cuts.tolist()) == (
        "low",
        [1],
        [1],
    )
    assert f"{kept.sum():,} of 2,000 rows kept" in growing_in_words(study.state)[1]

    assert rows(study.snapshot().grow()) == rows(study)
    assert rows(study.keep_rows(None)) == before
    assert study.seal.used_test_rows(study.state) == 0
    assert study.undo().draft.setup.where == "b > 0"
    assert study.undo().draft.setup.where == ""


def test_only_a_node_s_rows():
    study = grown(FRAME, max_depth=4).keep_rows("w = 1 or a > 0")
    for node in np.flatnonzero(study.tree.tally.counts.min(axis=1) > 0.5).tolist():
        assert len(study.snapshot().keep_node(node).state.partition.training) == study.tree.tally.rows[node]


def test_chores_before_any_tree_can_be_undone_and_saved(tmp_path):
    study = fresh().derive("sum", "a + b").keep_rows("sum > 0").label("y", "Outcome", {"BAD": "defaulted"})
    again = reopened(study, tmp_path)
    assert (again.draft.setup.where, again.dataset.schema[5].level_labels) == (
        "sum > 0",
        (("bad", "defaulted"),),
    )
    assert names(study.undo().undo().undo()) == list(FRAME)
    assert not study.can_undo
    assert study.redo().redo().draft.setup.where == "sum > 0"
    assert sum(map(len, rows(study.grow("y")))) == (FRAME.a + FRAME.b > 0).sum()


def test_a_derived_column_leaves_the_tree_and_its_look_alone(tmp_path):
    study = grown(FRAME)
    study.reveal_test()
    rules, size = study.rules(), reopened(study, tmp_path) and (tmp_path / "study.secateur").stat().st_size
    study.derive("sum", "a + 0.7 * b").label("a", "First")
    assert study.rules() == re.sub(r"\ba\b(?! new)", "First", rules)
    assert study.test_revealed
    assert reopened(study, tmp_path).dataset.schema[0].label == "First"
    assert (tmp_path / "study.secateur").stat().st_size < size + 2.2 * FRAME.a.nbytes + 20_000

    study.split(0, "sum")
    assert study.path({"a": 9, "b": 0})[1] != study.path({"a": -9, "b": 0})[1]
    assert study.remove_column("sum").state.pruned.leaves == 1
    assert names(study) == list(FRAME)
    assert names(study.undo())[-1] == "sum"


def test_undo_takes_the_column_away_though_the_settings_have_changed():
    study = grown(FRAME).derive("sum", "a + b")
    study.plan_next(study.draft.changed(excluded=("sum", "noise"))).undo()
    assert (names(study), study.draft.setup.excluded) == (list(FRAME), ("noise",))


def test_a_refused_chore_changes_nothing():
    study = grown(FRAME).derive("sum", "a + b").derive("twice", "sum * 2").keep_rows("twice < 5")
    version = study.version
    for chore, words in [
        (lambda: study.keep_rows("a > 99"), "No row meets"),
        (lambda: study.keep_rows("y = 'bad'"), "nothing to learn"),
        (lambda: study.derive("A", "b"), "already has"),
        (lambda: study.remove_column("a"), "table's own"),
        (lambda: study.remove_column("sum"), "needed for “twice”"),
        (lambda: study.remove_column("twice"), "filter uses"),
        (lambda: study.label("y", levels={"bda": "x"}), "no value “bda”"),
        (lambda: study.label("y", levels={"bad": "good"}), "same label"),
    ]:
        with pytest.raises(Refusal, match=words):
            chore()
        assert study.version == version


def test_no_formula_leaks_the_target():
    study = grown(FRAME).derive("sum", "a + b").derive("twice", "2 * sum")
    with pytest.raises(FormulaError, match="leak") as caught:
        study.derive("flag", "a + (y = 'bad')")
    assert (caught.value.start, caught.value.end) == (5, 6)

    def features(target):
        return {names(study)[at] for at in study.grow(target).state.problem.features}

    assert features("a") == {"b", "noise", "region", "w", "y"}
    with pytest.raises(FormulaError, match="leak"):
        study.derive("again", "twice / 2")
    assert features("sum") == {"noise", "region", "w", "y"}
    assert report(study, population(1)).metrics.rows == population(1).b.notna().sum()


def test_a_filter_on_the_target_drops_a_class(tmp_path):
    study = fresh(population(0, target="classes")).keep_rows("y != 'mid'").grow("y", max_depth=2)
    assert "filter-on-target" in [note.code for note in study.state.notes]
    new = population(1, target="classes")
    assert report(study, new).metrics.rows == (new.y != "mid").sum()
    (tmp_path / "tree.json").write_bytes(study.export("json")[0])
    predictor = load_model(tmp_path / "tree.json")
    assert predictor.classes == ("low", "top")
    assert score_file(predictor.model, pasted(new), io.StringIO()).metrics.rows == (new.y != "mid").sum()


def test_new_files_are_raw():
    """The same as a study on a table that has the column, and only the rows, already."""
    study = fresh().derive("sum", "a + b").keep_rows("region != 'west'").grow("y", max_depth=2)
    assert study.dataset.index("sum") in study.model().tested
    new = population(1)
    inside = new[new.region != "west"]

    found = report(study, new.assign(sum=0))
    assert f"Outside that filter: {len(new) - len(inside):,} of 2,000 rows" in found.notes[0]
    assert found.metrics.error == (scored(study, inside).prediction != inside.y.to_numpy()).mean()
    assert "cannot be checked" in report(study, new.drop(columns="region")).notes[0]
    assert study.try_on(pasted(new)).rows.tolist() == np.bincount(scored(study, inside).leaf)[1:].tolist()
    assert study.snapshot().use_file("test", pasted(new)).reveal_test() == pytest.approx(found.metrics.error)

    study.keep_ensemble("forest", members=3)
    model, forest, own = study.scorer("forest")
    assert score_file(model, pasted(new), io.StringIO(), ensemble=forest, own=own).metrics.error < 0.35

    study.refresh(pasted(new.assign(sum=0)))
    np.testing.assert_allclose(study.dataset.values[study.dataset.index("sum")], new.a + new.b)
    assert sum(map(len, rows(study))) == len(inside)


def test_another_reading_keeps_the_chores():
    draft = (
        fresh().derive("sum", "a + b").derive("heavy", "w > 2").keep_rows("heavy").label("a", "First").draft
    )
    again = draft.on(read_table(pasted(FRAME.drop(columns="w"))))
    assert [column.name for column in again.dataset.schema][-2:] == ["y", "sum"]
    assert (again.dataset.schema[0].label, again.setup.where) == ("First", "")
    assert [note.code for note in again.dataset.notes].count("chore-dropped") == 2


CASES = population(2).assign(a=lambda f: f.a.round(), b=lambda f: f.b.round().fillna(0))[
    ["a", "b", "region", "y"]
]
LINES = CASES.value_counts().rename("n").reset_index()
EXPANDED = LINES.loc[LINES.index.repeat(LINES.n)].drop(columns="n")


@pytest.mark.parametrize("settings", [{}, {"algorithm": "c45", "significance": 0.05}])
def test_counts_give_the_tree_of_the_expanded_table(settings):
    lines = pd.concat([LINES[:1].assign(n=0), LINES])
    counted = fresh(lines).grow("y", count_column="n", **settings).prune()
    plain = fresh(EXPANDED).grow("y", keep_copies_together=False, **settings).prune()
    assert counted.rules() == plain.rules()
    assert counted.state.pruned.leaves > 2
    assert counted.figures() == plain.figures()
    assert counted.evaluate(folds=3).error == plain.evaluate(folds=3).error


def test_counts_are_saved_as_lines_and_can_be_taken_back(tmp_path):
    study = fresh(LINES).grow("y", count_column="n")
    again = reopened(study, tmp_path)
    assert (again.rules(), rows(again), again.dataset.rows) == (study.rules(), rows(study), 2000)
    np.testing.assert_array_equal(
        again.grow(count_column=None, test=0.2).dataset.values, fresh(LINES).dataset.values
    )
    assert again.seal.used_test_rows(again.state) > 0  # those lines have cases that the first tree used


def test_new_files_count_cases():
    study = fresh(LINES).grow("y", count_column="n", max_depth=2)
    lines = LINES.assign(a=LINES.a + 0.25, n=LINES.n + 1)
    cases = lines.loc[lines.index.repeat(lines.n)].drop(columns="n")
    assert report(study, lines).rows == len(lines)
    assert report(study, lines).metrics.lines() == report(study, cases).metrics.lines()
    assert report(study, LINES).metrics.rows == len(study.state.partition.validation)
    assert study.try_on(pasted(lines)).rows.tolist() == study.try_on(pasted(cases)).rows.tolist()
    for frame in (lines, cases):
        assert len(study.snapshot().use_file("test", pasted(frame)).state.partition.test) == len(cases)
        assert sum(map(len, rows(study.snapshot().refresh(pasted(frame))))) == len(cases)


@pytest.mark.parametrize(
    ("count", "words"), [(1.5, "1.5 in data row 3"), (-1, "-1 in"), (np.nan, "nothing"), (1e15, "limit")]
)
def test_bad_counts_are_refused(count, words):
    with pytest.raises(Refusal, match=f"“n” .*{words}"):
        fresh(LINES.assign(n=np.where(LINES.index == 2, count, 1))).grow("y", count_column="n")


def test_on_the_command_line(tmp_path, capsys):
    data, saved = str(tmp_path / "plans.csv"), str(tmp_path / "plans.secateur")
    (tmp_path / "plans.csv").write_text(
        "plan,y,n\nbasic,0,900\nbasic,1,100\ngold,0,200\ngold,1,800\nold,0,7\n", encoding="utf-8"
    )
    chores = ["--count-column", "n", "--derive", "is gold=plan=='gold'", "--where", "plan != 'old'"]
    common = [data, "--target", "y", *chores, "--prune", "mdl", "--json"]
    labels = ["--label", "plan=Price plan", "--class-label", "1=left"]
    assert main(["fit", *common, *labels, "--validation", "0", "--save", saved]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["leaves"], found["training_error"], found["rows"]["training"]) == (2, 0.15, 2000)
    plan, y, *_ = Study.open(saved).dataset.schema
    assert (plan.label, y.level_labels) == ("Price plan", (("1", "left"),))

    assert main(["evaluate", *common]) == 0
    assert json.loads(capsys.readouterr().out)["error"] == pytest.approx(0.15)
    assert main(["fit", data, "--target", "y", "--derive", "z=y+1"]) == 2
    assert "leak" in capsys.readouterr().err


def test_a_missing_code_recounts_the_tree_and_its_derived_columns(tmp_path):
    frame = FRAME.assign(a=FRAME.a.mask(FRAME.noise > 1, 999))
    study = fresh(frame).derive("sum", "a + b").grow("y", max_depth=4, min_leaf=30)
    study.split(0, "region", groups=[["north"], ["south"], ["west"]], gaps=0, below="regrow").annotate(
        1, "first"
    )
    before = rows(study)
    study = reopened(study.mark_missing("a", 999).mark_missing("region", "west"), tmp_path)
    np.testing.assert_allclose(study.dataset.values[-1], frame.a.replace(999, np.nan) + frame.b)
    assert (rows(study), study.state.remarks[1].name) == (before, "first")
    assert study.tree.tally.rows[1] == (frame.region[before[0]] != "south").sum()
    model = study.model()
    leaves = np.bincount(scored(study, frame).leaf[before[0]], minlength=model.tree.leaves + 1)[1:]
    assert leaves.tolist() == model.tree.tally.rows[model.tree.is_leaf].tolist()
    for name in ("sql", "python"):
        assert "rows agree" in study.export(name)[1]
    assert not study.undo().undo().dataset.options.column_missing


def test_a_missing_code_for_the_target_moves_no_row():
    study = grown(FRAME.assign(y=FRAME.y.mask(FRAME.noise > 1.5, "later")))
    before = rows(study)
    study.mark_missing("y", "later")
    assert rows(study) == [[row for row in own if FRAME.noise[row] <= 1.5] for own in before]
    assert "rows-redrawn" in [note.code for note in study.state.notes]
    assert study.state.target.classes == ("bad", "good")


def test_an_order_serves_formulas_and_outlasts_a_refresh():
    study = grown(FRAME)
    rules = study.rules()
    study.order("region", ["south", "north", "west"]).derive("band", "if(region > 'south', 'far', 'near')")
    assert study.order("band", ["near", "far"]).rules() == rules
    with pytest.raises(Refusal, match="would break"):
        study.order("region", [])
    new = population(1)
    study.refresh(pasted(new))
    assert study.preview_formula("band > 'near'", condition=True).kept == (new.region != "south").sum()


def test_a_direction_is_saved_and_goes_with_its_column(tmp_path):
    study = (
        fresh()
        .derive("sum", "a + b")
        .grow("y", event="good", monotone={"sum": "down", "a": "down"}, max_depth=2)
    )
    study = reopened(study, tmp_path)
    assert (study.state.base.growth.monotone_class, study.state.base.directions.signs) == (
        "good",
        {6: -1, 0: -1},
    )
    assert study.draft.on(read_table(pasted(FRAME.drop(columns="a")))).recipe.growth.monotone == {}
    assert (
        study.remove_column("sum").draft.recipe.growth.monotone
        == study.state.base.growth.monotone
        == {"a": "down"}
    )
    assert study.undo().draft.recipe.growth.monotone == {"sum": "down", "a": "down"}


def test_directions_and_chaid_on_the_command_line(tmp_path, capsys):
    FRAME[["a", "y"]].to_csv(tmp_path / "table.csv", index=False)

    def leaves(*words):
        assert main(["fit", str(tmp_path / "table.csv"), "--target", "y", "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)["leaves"]

    assert leaves("--monotone", "a=UP") > leaves("--monotone", "a=down") == 1
    assert leaves("--monotone", "a=down", "--event", "good") > 1
    assert leaves("--algorithm", "chaid") == leaves("--algorithm", "chaid", "--prune", "none")


def test_a_formula_on_times_of_day():
    hours = (FRAME.a.clip(-2, 2) * 4 + 12).astype(int)
    study = fresh(FRAME[["y"]].assign(at=[f"{hour:02}:30" for hour in hours])).derive(
        "late", "at >= '3:30 PM'"
    )
    assert study.dataset.values[-1].tolist() == (hours >= 15).tolist()
    for name in ("sql", "python"):
        assert "rows agree" in study.grow("y", excluded=["at"]).export(name)[1]


def test_labels_are_for_people_and_real_names_are_for_code():
    study = grown(FRAME).split(0, "region").label("region", "Area", {"west": "The coast"})
    study.label("y", "Outcome", {"bad": "defaulted"})
    assert {"Area", "coast", "Outcome", "defaulted"} <= set(re.findall(r"\w+", study.rules()))
    assert not {"region", "west", "bad"} & set(re.findall(r"\w+", study.rules()))
    assert growing_in_words(study.state)[0].startswith("Outcome is defaulted")
    assert not re.search("Area|coast|Outcome|defaulted", study.export("sql")[0].decode())
    assert set(scored(study, FRAME).prediction) == {"bad", "good"}
