import itertools
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox

from learners import Refusal, Study, read_table
from learners.pruning.kernels.bounds import estimate_errors
from learners.study import splitting
from learners.study.directing import with_direction
from learners.support.wording import rate
from learners.tree.packing import is_sound
from learners.tree.routing import predict
from learners.tree.splits import Split
from tests.helpers.driving import LEFT, cells
from tests.helpers.naive import growing as naive
from tests.helpers.tables import SAMPLES
from tests.workbench import tutorial
from workbench.commands.menus import MENUS
from workbench.dialogs.asking import FormDialog

ISLANDS = ["Torgersen", "Biscoe", "Dream"]


@pytest.fixture
def credit(app):
    app.grow("German credit")
    app.prune_to(8)
    return app


def click_cell(app, table, line, field=0):
    app.click(table.viewport(), table.visualRect(table.model().index(line, field)).center())


def test_the_tutorial_takes_at_most_20_actions(app, tmp_path):
    count = sum(app.settle() is None for _ in tutorial.actions(app, tmp_path / "credit.sql"))
    state, query = app.study.state, (tmp_path / "credit.sql").read_text("utf-8")
    assert count <= 20
    assert (state.pruned.leaves, state.setup.costs["bad"]["good"], state.label.split()[0]) == (7, 5, "Split")
    assert sorted(state.setup.excluded) == ["foreign_worker", "personal_status"]
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(SAMPLES / "credit-g.csv").to_sql("data", database)
        scored = pd.read_sql(query, database)["prediction"]
    assert (scored == "good").tolist() == predict(state.model().tree, state.dataset.values).astype(
        bool
    ).tolist()


def test_another_split_is_previewed_dragged_and_used_while_the_node_stays_still(credit, qtbot):
    credit.click_node(1)
    credit.press("Ctrl+T")
    tab, before, where = credit.tab("Split"), credit.study.state, credit.point_on(1)
    credit.click(tab.views, tab.views.tabRect(0).center())
    credit.edit_column("age")
    assert credit.preview.title.text().startswith("If you use this split")
    chart = tab.editor.chart
    start, end = (QPoint(round(chart.picture.x_of_cut(cut)), 80) for cut in (chart.cuts[0], 40))
    qtbot.mousePress(chart, LEFT, pos=start)
    qtbot.mouseMove(chart, end)
    assert (cells(tab.editor.branches).iloc[0, 0], credit.window.jobs.running) == ("1: ≤ 40", {})
    qtbot.mouseRelease(chart, LEFT, pos=end)
    credit.settle()
    promised = credit.shown("validation")[1]
    assert tab.editor.threshold.text() == "40"
    assert credit.study.state is before
    credit.click(tab.use)
    assert (credit.study.state.phrases.column(1), credit.shown("validation")[1], credit.point_on(1)) == (
        "age",
        promised,
        where,
    )
    credit.type(tab.editor.threshold, "200")
    assert "branch empty" in tab.editor.problem.text()


def test_a_category_moves_to_the_other_branch_with_a_click(credit):
    credit.click_node(0)
    credit.press("Ctrl+T")
    before = Split.at(credit.study.tree, 0).groups
    table = credit.tab("Split").editor.categories
    line = cells(table)["checking_status"].tolist().index(">=200")
    click_cell(credit, table, line, cells(table).iloc[line].tolist().index("○"))
    credit.click(credit.tab("Split").use)
    (moved,) = set(before[0]) ^ set(Split.at(credit.study.tree, 0).groups[0])
    assert credit.study.dataset.schema[0].levels[moved] == ">=200"


def test_a_tree_is_grown_by_hand_named_and_kept_from_the_keyboard(app, qtbot):
    app.pick("German credit")
    app.commands["root"].trigger()
    app.settle()
    for keys in ("Home", "Ctrl+J", "Down", "Ctrl+Shift+J", "Ctrl+L"):
        app.press(keys)
    for keys, text in (("F2", "Overdrawn"), ("Ctrl+K", "By hand")):
        app.press(keys)
        dialog = app.dialog(FormDialog)
        dialog.form.fields["name"].setText(text)
        qtbot.keyClick(dialog, Qt.Key.Key_Return)
        app.settle()
    state = app.study.candidates["By hand"]
    assert (
        state.tree.is_leaf[state.tree.end[1]],
        state.locked.tolist(),
        state.remarks[1].name,
    ) == (True, [1], "Overdrawn")
    assert state.pruned.leaves > 30
    assert "candidates" in app.curve.chart.legend.accessibleName()


def test_hovering_and_next_best_cut_guide_without_cutting(credit, qtbot):
    qtbot.mouseMove(credit.canvas, credit.point_on(1))
    credit.canvas.hover(1)
    assert credit.canvas.glance.text().startswith("Cut here: Leaves ▼")
    assert credit.models.selection.node is None
    visited = [credit.press("Ctrl+N") or credit.models.selection.node for _ in range(3)]
    assert visited == credit.study.cuts_by_benefit()[:3].tolist()


def test_rows_are_linked_with_the_canvas(credit):
    state = credit.study.state
    credit.models.selection.select(int(state.pruned.leaf_nodes[0]))
    credit.show_tab("Rows")
    click_cell(credit, credit.tab("Rows").table, 0)
    assert credit.models.selection.lit.tolist() == state.tree.path(state.pruned.leaf_nodes[0]).tolist()


@pytest.mark.parametrize("sideways", [False, True])
def test_search_focus_and_colouring_change_only_the_view(app, qtbot, sideways):
    app.grow("German credit")
    figures, canvas = app.models.editor.figures, app.canvas
    if sideways:
        app.commands["sideways"].trigger()
    app.press("Ctrl+F")
    qtbot.keyClicks(app.finder.text, "housing")
    app.press("Return")
    assert app.study.state.phrases.column(app.models.selection.node) == "housing"
    assert canvas.rect().contains(app.point_on(app.models.selection.node))
    app.models.selection.select(1)
    app.press("Ctrl+B")
    assert (canvas.scene.nodes[0], canvas.scene.nodes[-1] < app.study.tree.end[1]) == (1, True)
    app.press("Ctrl+]")
    assert canvas.scene.place_at(canvas.camera.to_scene(QPointF(app.point_on(5)))) == 4
    pictures = [action.trigger() or canvas.grab().toImage() for action in app.colourings.values()]
    assert all(one != other for one, other in itertools.pairwise(pictures))
    assert app.models.editor.figures == figures


def test_every_control_has_a_name_and_no_shortcut_is_taken_twice(credit):
    nameless = [
        control
        for kind in (QAbstractItemView, QAbstractSpinBox, QComboBox, QAbstractButton)
        for control in credit.window.findChildren(kind)
        if type(control).__module__.startswith("workbench")
        and not (control.accessibleName() or getattr(control, "text", str)())
    ]
    keys = [
        key
        for commands in MENUS.values()
        for command in commands
        if command
        for key in command.keys.split("; ")
        if key
    ]
    assert (nameless, len(keys)) == ([], len(set(keys)))


def random_edit(study, generator):
    state = study.state
    node, tree = int(generator.choice(np.flatnonzero(state.pruned.present))), state.tree
    column = int(generator.choice(state.problem.features))
    name = study.dataset.schema[column].name
    levels = study.dataset.schema[column].levels
    below = generator.choice(list(splitting.BELOW))
    groups = [
        [
            level
            for level, side in zip(levels, generator.permutation(len(levels)), strict=True)
            if side % ways == way
        ]
        for ways in [generator.integers(2, 4)]
        for way in range(ways)
    ]
    test = (
        {"groups": groups}
        if levels
        else {
            "threshold": np.nanquantile(
                study.dataset.values[column], generator.random(generator.integers(1, 4))
            )
        }
    )
    choices = [
        lambda: study.restore(node) if state.pruned.is_cut[node] else study.cut(node),
        lambda: study.split(node, name, **test, gaps=[None, 0, 1, "own"][generator.integers(4)], below=below),
        lambda: study.split(node, name, below=below),
        lambda: study.record(
            splitting.with_split(state, node, splitting.bands_for(state, node, column, 3), below, lock=True)
        ),
        lambda: study.record(with_direction(state, column, [None, "up", "down"][generator.integers(3)])),
        lambda: study.regrow(node),
        lambda: study.raise_subtree(node),
        lambda: study.lock(node, node not in state.locked),
        lambda: study.override(node, generator.choice(tree.target.classes)),
        lambda: study.annotate(node, "a name"),
        lambda: study.prune(generator.choice(["pessimistic", "mdl", "reduced-error"])),
        lambda: study.prune("c45", raising=True),
        lambda: study.prune_to(int(generator.integers(3, 12))),
        lambda: study.grow(
            algorithm=generator.choice(["cart", "c45", "id3", "chaid"]),
            missing=generator.choice(["learned"] * 3 + ["fractional"]),
        ),
        study.restore,
        study.undo,
        study.undo,
        study.redo,
    ]
    choices[generator.integers(len(choices))]()


def test_after_hundreds_of_random_edits_the_figures_shown_equal_a_recomputation(app, tmp_path):
    generator, made = np.random.default_rng(0), 0
    app.window.document.adopt(
        Study(read_table(SAMPLES / "penguins.csv", orders={"island": ISLANDS})).grow(
            "sex", min_leaf=6, folds=2
        ),
        None,
    )
    for turn in range(330):
        try:
            random_edit(app.study, generator)
        except Refusal:
            continue
        made += 1
        if turn % 40 == 0:
            app.study.save(tmp_path / "walk.secateur")
            app.window.document.adopt(Study.open(tmp_path / "walk.secateur"), None)
        app.models.editor.refresh()
        state = app.study.state
        tree, problem, parts = state.model().tree, state.problem, state.partition
        assert is_sound(state.tree, problem.schema)
        leaves = {
            node: np.bincount(problem.y[rows].astype(int), shares, 2)
            for node, rows, shares, split in naive.walk(tree, problem, parts.training)
            if split is None
        }
        wrong = sum(own.sum() - own[tree.prediction[node]] for node, own in leaves.items())
        counts = np.array(list(leaves.values()))
        upper = np.empty(len(counts))
        estimate_errors(
            counts.sum(axis=1),
            counts[np.arange(len(counts)), 1 - tree.prediction[list(leaves)]],
            0.25,
            0.6744897502,
            False,
            upper,
        )
        assert app.shown("leaves")[0] == str(len(leaves))
        assert float(app.shown("pessimistic")[0][:-1]) == pytest.approx(
            100 * (wrong + 0.5 * len(leaves)) / len(parts.training), abs=0.006
        )
        assert float(app.shown("c45")[0][:-1]) == pytest.approx(
            100 * upper.sum() / len(parts.training), abs=0.006
        )
        for name in ("training", "validation"):
            rows = getattr(parts, name)
            assert app.shown(name)[0] == rate(
                np.mean(predict(tree, problem.values[:, rows]) != problem.y[rows]), "error"
            )
        assert app.breaks.isHidden() == (not state.scored.breaks(state.pruned))
        assert set(app.canvas.scene.nodes) <= set(np.flatnonzero(state.pruned.present))
        if turn % 10 == 0 and not tree.fractional:
            assert "agree" in app.study.export("python")[1]
    assert made > 200
