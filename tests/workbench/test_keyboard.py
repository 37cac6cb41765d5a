"""Every control can be reached with Tab, and has a name for a screen reader."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
    QWidget,
)

from workbench.canvas.view import Canvas
from workbench.dialogs.hold_out import ask_hold_out
from workbench.exports.offers import OFFERS
from workbench.inspector.rate_chart import RateChart
from workbench.plots.chart import Chart

FIELDS = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit)
CONTROLS = (*FIELDS, QAbstractButton, QTabBar, Canvas, Chart, RateChart)


def controls(window):
    """Without the parts of other controls."""
    return [
        one
        for one in window.findChildren(QWidget)
        if isinstance(one, CONTROLS)
        and one.window() is window
        and one.isVisible()
        and one.isEnabled()
        and not isinstance(one.parent(), CONTROLS)
    ]


def name_of(control):
    if isinstance(control, QAbstractButton):
        return QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
    return control.accessibleName()


def faults(app, window):
    app.settle()
    window.activateWindow()
    app.qtbot.waitUntil(window.isActiveWindow)
    wanted, reached = controls(window), []
    assert wanted
    for _ in range(2 * len(wanted) + 20):
        app.qtbot.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_Tab)
        reached.append(QApplication.focusWidget())
    lap = reached[-len(wanted) - 10 :]  # a control that traps Tab leaves the others out of the last lap
    return [
        f"{window.windowTitle()}: {type(one).__name__} {name_of(one)!r} in {type(one.parent()).__name__}"
        for one in wanted
        if one not in lap or not name_of(one)
    ]


def screens(app):
    """Yields the window or dialog each time it shows other controls."""
    yield app.window
    app.pick("German credit")
    yield app.window
    app.data.tabs.setCurrentIndex(1)
    yield app.window
    app.grow()
    app.prune_to(8)
    app.click_node(1)
    app.commands["find"].trigger()
    for page in (app.inspector, app.ensembles, app.evaluate):
        for title in page.tabs.titles:
            app.show_tab(title)
            yield app.window
    app.show_page("segments")
    yield app.window
    app.show_page("data")
    app.growing.more.setChecked(True)
    yield app.window
    resampling = app.show_tab("Resampling")
    app.click(resampling.run)
    resampling.folds.selectRow(0)
    yield app.window
    commands = ("change", "costs", "reread", "keep", "annotate", "shortcuts", "about", "export")
    for show in (
        resampling.look.click,
        app.preview.settings.trigger,
        lambda: ask_hold_out(app.window, app.models),
        *(app.commands[name].trigger for name in commands),
    ):
        show()
        dialog = app.dialog(QDialog)
        yield dialog
        for name in ("sql", "png", "html") if hasattr(dialog, "formats") else ():
            dialog.formats.setCurrentRow(list(OFFERS).index(name))
            yield dialog
        dialog.reject()


def test_tab_reaches_every_control_and_each_has_a_name(app):
    app.window.resize(1366, 708)
    assert sorted({fault for window in screens(app) for fault in faults(app, window)}) == []


def test_error_costs_can_be_entered_with_the_keyboard_alone(app):
    app.pick("German credit")
    app.commands["costs"].trigger()
    dialog = app.dialog(QDialog)
    key = Qt.Key
    for one in (key.Key_Down, key.Key_Left, key.Key_3):
        app.qtbot.keyClick(dialog.focusWidget(), one)
    app.click(dialog.ok)
    assert app.study.draft.setup.costs == {"bad": {"bad": 0, "good": 1}, "good": {"bad": 3, "good": 0}}
