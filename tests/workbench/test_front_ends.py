"""The window, the command line, Study and the estimators follow one recipe to one tree."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, TreeClassifier, TreeRegressor, read_table
from learners.data.frames import from_frame
from learners.data.options import Pasted
from learners.scoring.predictor import Predictor
from tests.helpers.bands import loans
from tests.helpers.tables import SAMPLES, sample
from workbench.cli import main

TABLES = {"penguins": "sex", "credit-g": "class", "diabetes-progression": "progression"}
ESTIMATOR_NAMES = {
    "min_leaf": "min_samples_leaf",
    "max_leaves": "max_leaf_nodes",
    "raising": "subtree_raising",
}


def command(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def flags(settings):
    for name, value in settings.items():
        yield "--" + {"missing": "gaps"}.get(name, name).replace("_", "-")
        if value is not True:
            yield value


def random_recipe(generator, regression):
    def one_of(*choices):
        return choices[generator.integers(len(choices))]

    growth = {"min_leaf": one_of(3, 8, 0.03), "missing": one_of("learned", "fractional")}
    growth |= one_of({}, {"max_depth": 4}, {"max_leaves": 12}, {"significance": 0.2})
    growth |= {"selection": one_of("fair", "plain"), "thresholds": one_of("round", "midpoint")}
    prunings = [
        ("auto", {}),
        ("auto", {}),
        ("mdl", {}),
        ("bic", {}),
        ("cost-complexity", {"alpha_rule": one_of("cv", "one-se"), "risk": one_of("error", "impurity")}),
        ("cost-complexity", {"alpha_rule": "manual", "alpha": 0.005}),
        (one_of(4, 7, 900), {}),
    ]
    if not regression:
        growth["algorithm"] = one_of("cart", "c45", "id3")
        prunings += [("pessimistic", {"omega": 2}), ("c45", {"confidence": 0.1, "raising": True})]
    size, pruning = one_of(*prunings)
    if size == "pessimistic":
        growth |= one_of({}, {"min_pessimistic_gain": 0})
    return growth, size, pruning, {"folds": one_of(3, 4), "seed": one_of(0, 5)}


@pytest.mark.parametrize("seed", range(18))
def test_a_random_recipe_gives_one_tree_and_one_error_everywhere(seed, app, capsys, tmp_path):
    name, target = list(TABLES.items())[seed % 3]
    path, regression = SAMPLES / f"{name}.csv", target == "progression"
    growth, size, pruning, drawing = random_recipe(np.random.default_rng(seed), regression)
    by_criterion = isinstance(size, str)
    chosen = {"criterion": size} if by_criterion else {}

    study = sample(name).adjust(**chosen, **pruning).grow(target, validation=0, **growth, **drawing)
    study.prune(raising="raising" in pruning) if by_criterion else study.prune_to(size)
    error = study.evaluate(by_criterion=by_criterion, raising="raising" in pruning).error

    words = [path, "--target", target, "--prune" if by_criterion else "--leaves", size]
    words += flags(growth | pruning | drawing)
    fitted = command(capsys, "fit", *words, "--validation", 0, "--save", tmp_path / "a.secateur")
    assert Study.open(tmp_path / "a.secateur").rules() == study.rules()
    assert (fitted["training_error"], fitted["costs"]) == (
        study.figures().training_error,
        study.figures().costs,
    )
    if by_criterion or study.figures().leaves == size:
        assert command(capsys, "evaluate", *words)["error"] == error

    frame = study.dataset.to_frame().dropna(subset=target)
    parameters = {ESTIMATOR_NAMES.get(key, key): value for key, value in (growth | pruning).items()}
    parameters |= {"pruning" if by_criterion else "leaves": size, "folds": drawing["folds"]}
    estimator = (TreeRegressor if regression else TreeClassifier)(**parameters, random_state=drawing["seed"])
    assert estimator.fit(frame.drop(columns=target), frame[target]).rules() == study.rules()

    app.open(path)
    app.models.editor.draft(target=target, validation=0, **drawing)
    for form, settings in (
        (app.growing.form, growth),
        (app.growing.stopping, growth),
        (app.pruning_form(), chosen | pruning),
    ):
        for key in (key for key in settings if key in form.fields):
            form.show_values({key: settings[key]})
            form.edited.emit(key)
    app.grow()
    app.commands["suggested"].trigger() if by_criterion else app.prune_to(size)
    app.settle()
    assert app.study.rules() == study.rules()
    assert app.models.editor.figures.costs["mdl"] == study.figures().costs["mdl"]
    page = app.show_tab("Resampling")
    page.form.fields["by_criterion"].set_value(by_criterion)
    app.click(page.run)
    assert page.runs[0][1].error == error


@pytest.mark.parametrize("algorithm", ["cart", "chaid"])
def test_a_direction_and_an_order_give_one_tree_everywhere(algorithm, app, capsys, tmp_path):
    frame, path = loans(1200), tmp_path / "loans.parquet"
    frame.to_parquet(path)
    settings = {"algorithm": algorithm, "validation": 0, "test": 0, "folds": 3, "min_leaf": 30}
    monotone = {"DEBTINC": "up", "GRADE": "down"}
    study = Study(read_table(path)).grow("BAD", monotone=monotone, **settings).prune()
    assert study.figures().leaves > 2

    words = [*flags(settings), "--monotone", "DEBTINC=up", "--monotone", "GRADE=down", "--prune", "auto"]
    command(capsys, "fit", path, "--target", "BAD", *words, "--save", tmp_path / "a.secateur")
    assert Study.open(tmp_path / "a.secateur").rules() == study.rules()

    estimator = TreeClassifier(
        algorithm=algorithm,
        monotonic_cst={"DEBTINC": 1, "GRADE": -1},
        folds=3,
        random_state=0,
        min_samples_leaf=30,
        selection="fair",
        thresholds="round",
        pruning="auto",
    )
    assert estimator.fit(frame.drop(columns="BAD"), frame["BAD"]).rules() == study.rules()

    app.open(path)
    app.models.editor.draft(target="BAD", validation=0, test=0, folds=3, min_leaf=30)
    directions = app.growing.directions
    for name in monotone:
        app.choose(directions.adding, name)
        directions.adding.activated.emit(0)
    app.choose(directions.choosers["GRADE"], "event rate never rises")
    app.grow(algorithm=algorithm.upper())
    app.click(app.advice.button)
    assert app.study.rules() == study.rules()

    app.models.selection.select(0)
    editor = app.show_tab("Split").editor
    editor.try_column(0)
    app.settle()
    app.type(editor.threshold, "42, 35")
    app.choose(editor.missing, "in a branch of their own")
    app.choose(editor.below.fields["below"], "Regrow")
    promised = app.models.preview.after
    app.click(app.tab("Split").use)
    study.split(0, "DEBTINC", threshold=[35, 42], gaps="own", below="regrow").lock(0)
    assert promised == app.study.figures() == study.figures()
    assert app.study.prune().rules() == study.prune().rules()


def test_the_folds_choose_alpha_alike_however_they_are_given(capsys):
    words = SAMPLES / "credit-g.csv", "--target", "class", "--prune", "cost-complexity", "--folds", 3
    study = sample("credit-g").adjust(criterion="cost-complexity")
    errors = {
        study.grow("class", validation=0).evaluate(by_criterion=True, folds=3).error,
        study.grow(folds=3).evaluate(by_criterion=True).error,
        command(capsys, "evaluate", *words)["error"],
    }
    assert len(errors) == 1


def test_omega_is_one_setting_for_stopping_and_pruning(capsys):
    growth = {"algorithm": "id3", "min_pessimistic_gain": 0, "validation": 0}
    fitted = command(
        capsys, "fit", SAMPLES / "textbook-24.csv", "--target", "label", "--omega", 3, *flags(growth)
    )
    study = sample("textbook-24").grow("label", **growth)
    assert study.tree.leaves > study.adjust(omega=3).grow().tree.leaves == fitted["leaves"]


def test_a_regression_tree_is_cut_where_it_suggests_and_keeps_the_criterion_for_classes():
    study = sample("penguins").grow("species").adjust(criterion="c45").grow("body_mass_g")
    suggested = study.suggested_cuts().tolist()
    whole = study.state.pruned
    assert whole.new_leaves(study.prune().state.pruned).tolist() == suggested != []
    assert study.undo().suggested_cuts().tolist() == suggested
    assert study.undo().pruning.criterion == "c45"


def test_a_name_changes_no_figure():
    study = sample("penguins").grow("species", algorithm="c45")
    before = study.evaluate().error, study.figures()
    assert (study.annotate(0, "All").evaluate().error, study.figures()) == before


def test_names_and_overrides_cost_bytes(tmp_path):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"x": generator.random(20_000), "y": generator.choice(["a", "b"], 20_000)})
    study = Study(from_frame(frame)).grow("y")
    leaves = study.state.pruned.leaf_nodes.tolist()
    study.override(leaves[0], "a").figures()
    study.save(tmp_path / "before")
    tracemalloc.start()
    for leaf in leaves[1:26]:
        study.annotate(leaf, "A name").override(leaf, "b").figures()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    study.save(tmp_path / "after")
    assert (tmp_path / "after").stat().st_size - (tmp_path / "before").stat().st_size < 50 * 2000
    assert kept < 100 * study.tree.parent.nbytes  # the caches of one tree, and not of fifty


@pytest.mark.parametrize("row", [{"x": -999, "c": "u"}, {"x": "-999", "c": "v"}, {"x": 3, "c": np.nan}])
def test_a_row_s_path_ends_where_predict_sends_it(row):
    lines = [f"{x},{c},{x == -999 or c == ''}" for x in (-999, -5, 1, 3) for c in ("u", "v", "u", "")] * 3
    study = Study(read_table(Pasted("\n".join(["x,c,y", *lines])), missing="-999")).grow("y", validation=0)
    leaf = Predictor(study.model()).leaves(pd.DataFrame([row]))[0]
    assert study.path(row)[-1] == study.state.pruned.leaf_nodes[leaf - 1]
    assert study.model().answer(study.path(row)[-1]) == "True"


def test_nested_evaluation_of_an_ensemble_is_refused_everywhere(capsys):
    with pytest.raises(Refusal, match="how to prune one tree"):
        sample("penguins").grow("species").evaluate("nested", model="forest")
    words = "--target", "species", "--method", "nested", "--model", "forest"
    assert main(["evaluate", str(SAMPLES / "penguins.csv"), *words]) == 2
    assert "how to prune one tree" in capsys.readouterr().err


def test_a_note_names_an_option_as_each_front_end_does(app, capsys, tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("x,y\n" + "1,yes\n2,Yes\n3,no\n" * 3)
    assert "keep_case=True" in " ".join(read_table(path).notes)
    assert "--keep-case" in " ".join(command(capsys, "fit", path, "--target", "y")["notes"])
    app.open(path)
    assert "“Keep yes, Yes and YES apart”" in app.data.notes.toPlainText()
