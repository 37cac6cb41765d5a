import openpyxl
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from learners.data.schema import Kind
from workbench.dialogs.importing import ImportDialog
from workbench.pages.columns import REMARK


def cell(table, row, column):
    return table.model().index(row, column).data()


def preview_settles(app, dialog):
    app.qtbot.waitUntil(dialog.ok.isEnabled)


def test_bytes_that_are_not_utf8_open_the_dialog_on_its_encodings(app, tmp_path):
    path = tmp_path / "城市.csv"
    path.write_bytes(("城市,结果\n" + "北京,好\n上海,坏\n" * 5).encode("gb18030"))
    app.open(path)
    dialog = app.dialog(ImportDialog)
    assert "not UTF-8" in dialog.cause.text()
    app.choose(dialog.form.fields["encoding"], "GB18030")
    preview_settles(app, dialog)
    assert cell(dialog.table, 0, 0) == "北京"
    app.click(dialog.ok)
    app.grow()
    assert "城市 is 北京" in app.study.rules()


def test_an_ambiguous_date_must_be_answered_and_the_answer_is_kept(app, tmp_path):
    path = tmp_path / "dates.csv"
    path.write_text("sold,y\n03/04/2025,a\n05/04/2025,b\n07/04/2025,a\n")
    app.open(path)
    dialog = app.dialog(ImportDialog)
    assert not dialog.ok.isEnabled()
    dialog.questions.fields["sold"].set_value("dmy")
    preview_settles(app, dialog)
    app.click(dialog.ok)
    assert app.study.dataset.cell(0, 0) == "2025-04-03"
    assert app.study.dataset.options.formats == {"sold": "dmy"}


def test_a_workbook_offers_its_sheets(app, tmp_path):
    book = openpyxl.Workbook()
    for sheet, name in ((book.active, "first"), (book.create_sheet("Other"), "second")):
        for row in ([name, "y"], [1.5, "a"], [2.5, "b"]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    app.open(tmp_path / "book.xlsx")
    dialog = app.dialog(ImportDialog)
    app.choose(dialog.form.fields["sheet"], "Other")
    preview_settles(app, dialog)
    app.click(dialog.ok)
    assert app.study.dataset.schema[0].name == "second"


def test_a_pasted_table_opens_and_its_columns_can_be_rekinded_left_out_and_sorted(app):
    QApplication.clipboard().setText(
        "code\tsize\ttold\ty\n"
        + "".join(f"{row % 3}\t{row * 7 % 40}.5\t{'uv'[row % 2]}\t{'ab'[row % 2]}\n" for row in range(40))
    )
    app.press("Ctrl+Shift+V")
    columns = app.data.columns
    assert "leak" in cell(columns, 2, REMARK)
    assert "told" in app.data.notes.toPlainText()
    box = columns.visualRect(columns.model().index(2, 0))
    app.click(columns.viewport(), QPoint(box.left() + 10, box.center().y()))
    app.window.opener.change_kind(0, Kind.CATEGORICAL)
    app.settle()
    app.data.rows.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    app.settle()
    assert cell(app.data.rows, 0, 1) == "39.5"
    app.grow()
    assert app.study.state.problem.features == (0, 1)
    assert app.study.dataset.schema[0].levels == ("0", "1", "2")


def test_header_rows_are_set_in_the_dialog(app, tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("sold,y\nday,kind\n03/04/2025,a\n05/04/2025,b\n07/04/2025,a\n")
    app.open(path)
    dialog = app.dialog(ImportDialog)
    dialog.form.fields["header_rows"].setValue(2)
    dialog.questions.fields["sold"].set_value("dmy")
    preview_settles(app, dialog)
    app.click(dialog.ok)
    assert (app.study.dataset.rows, app.study.dataset.schema[1].label) == (3, "kind")
