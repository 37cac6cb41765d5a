from tests.helpers.population import population
from workbench.dialogs.importing import ImportDialog


def opened(app, tmp_path):
    population(0).to_csv(tmp_path / "may.csv", index=False)
    population(1, 1000).to_csv(tmp_path / "june.csv", index=False)
    app.open(tmp_path / "may.csv", "y")
    app.prune_to(4)
    return app.study.state


def test_refresh_is_one_step_and_the_new_table_is_the_one_read_again(app, tmp_path):
    old = opened(app, tmp_path)
    app.commands["refresh"].trigger()
    app.save_as(tmp_path / "june.csv")
    assert (app.study.tree.tally.rows[0], app.study.state.pruned.leaves) == (600, old.pruned.leaves)
    app.commands["undo"].trigger()
    assert app.study.dataset is old.dataset
    app.commands["redo"].trigger()
    app.commands["reread"].trigger()
    app.click(app.dialog(ImportDialog).ok)
    assert (app.study.dataset.name, app.study.dataset.rows) == ("june", 1000)


def test_a_table_that_lacks_a_tested_column_is_refused_by_name(app, tmp_path):
    old = opened(app, tmp_path)
    population(1).drop(columns="a").to_csv(tmp_path / "june.csv", index=False)
    app.commands["refresh"].trigger()
    app.save_as(tmp_path / "june.csv")
    assert "“a”" in app.message()
    assert app.study.state is old


def test_an_added_validation_file_scores_the_tree_at_once(app, tmp_path):
    old = opened(app, tmp_path)
    app.commands["validation_file"].trigger()
    app.save_as(tmp_path / "june.csv")
    assert (len(app.study.state.partition.validation), app.study.state.pruned.leaves) == (
        1000,
        old.pruned.leaves,
    )
    app.commands["undo"].trigger()
    assert app.study.dataset is old.dataset
