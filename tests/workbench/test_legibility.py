"""Nothing is blank without a word, or drawn over something else."""

from itertools import combinations

import pytest


def test_the_splits_list_says_why_it_is_empty(app):
    app.grow("German credit")
    app.prune_to(2)
    app.show_tab("Split")
    tab, notice = app.tab("Split"), app.tab("Split").table.placeholder
    assert (notice.isVisible(), notice.text()[:12]) == (True, "Click a node")
    app.models.selection.select(int(app.study.state.pruned.leaf_nodes[0]))
    tab.refresh()
    assert (notice.isVisible(), notice.text()) == (True, "Ranking the columns…")
    app.settle()
    assert (notice.isVisible(), tab.table.cells.rows) == (False, 20)


@pytest.mark.parametrize("size", [(1366, 708), (1920, 1020)])
def test_the_curves_captions_are_clear_of_the_curves_and_of_each_other(app, size):
    app.window.resize(*size)
    app.grow("German credit")
    area, seen = app.curve.chart.plot.plotItem.vb.sceneBoundingRect(), set()
    assert area.height() > 75
    for leaves in ("60", "30", "8", "1"):
        app.prune_to(leaves)
        shown = {
            text: one.sceneBoundingRect()
            for text, one in app.curve.chart.captions.items.items()
            if one.isVisible()
        }
        assert "your tree" in shown
        assert not any(one.intersects(two) for one, two in combinations([area, *shown.values()], 2))
        seen |= shown.keys()
    assert "overfitted" in seen


def test_a_tab_that_is_built_late_fills_its_place(app):
    app.grow("German credit")
    for name in ("Split", "Metrics", "Node"):
        app.show_tab(name)
        assert app.tab(name).size() == app.tab(name).parentWidget().size()
