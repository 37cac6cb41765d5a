"""The import dialog: how a file is read, with a preview that follows every choice."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QWidget

from learners.data import (
    CLOCKS,
    ENCODINGS,
    FORMATS,
    MAX_HEADER_ROWS,
    SEPARATORS,
    AmbiguousColumn,
    Kind,
    NeedsOption,
    Pasted,
    Preview,
    ReadOptions,
    TooBig,
    WrongEncoding,
    preview,
    sheet_names,
)
from learners.support import Choice, Refusal
from workbench.controls.forms import Form, NumberBox
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import Dialog, column, framed, label, row
from workbench.dialogs.rows_table import RowsTable
from workbench.state.jobs import Jobs

_LANE = "preview"
_AUTOMATIC = {None: Choice("Automatic", "Worked out from the file.")}


def _choices(names: dict[Any, str]) -> dict[Any, Choice]:
    return {**_AUTOMATIC, **{key: Choice(name, "") for key, name in names.items()}}


class ImportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        source: Path | Pasted,
        options: ReadOptions,
        problem: Exception | None,
    ) -> None:
        super().__init__(parent, f"Read {source.name}")
        self._jobs, self._source, self._options = jobs, source, options
        self._asked: dict[str, AmbiguousColumn] = {}
        self.form, self.questions = self._form(), Form()
        self.form.show_values(vars(options) | {"missing": ", ".join(options.missing)})
        self.table = RowsTable(jobs, "Preview")
        header = self.table.horizontalHeader()
        header.sortIndicatorChanged.disconnect()
        self.table.show_sort_arrow(False)
        header.sectionClicked.connect(self._offer_kinds)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(
            lambda: self._offer_kinds(max(self.table.currentIndex().column(), 0))
        )
        self.notes = QPlainTextEdit(readOnly=True, placeholderText="Nothing unusual in these rows.")
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(76)
        self.cause = label(
            problem.cause if isinstance(problem, NeedsOption) else for_the_window(problem or ""), wrap=True
        )
        self.form.setFixedWidth(290)
        hint = label(
            "The first rows. Click a heading, or press the Menu key, to change a column's kind.", "small"
        )
        notice = framed(column(self.cause, self.questions, margins=(10, 8, 10, 8)), "notice")
        self.fill(
            notice,
            row(column(self.form, None), column(hint, self.table, self.notes), spacing=14),
            accept="Open",
        )
        self._notice = notice
        self.resize(1000, 600)

        if isinstance(problem, TooBig):
            self.form.show_values({"sample": problem.sample})
        elif isinstance(problem, AmbiguousColumn):
            self._ask(problem)
        self._timer = QTimer(self, singleShot=True, interval=120)
        self._timer.timeout.connect(self._read)
        for form in (self.form, self.questions):
            form.edited.connect(self._changed)
        self.finished.connect(lambda: jobs.cancel(_LANE))
        self._needs_encoding = isinstance(problem, WrongEncoding)
        self._read()
        if self._needs_encoding:
            self.form.fields["encoding"].setFocus()

    def _form(self) -> Form:
        form = Form(label_width=110)
        form.choice("sheet", "Sheet", {}, "The sheet of the workbook, or the file in the zip.")
        form.show_row("sheet", False)
        encodings = dict.fromkeys([*ENCODINGS, *filter(None, [self._options.encoding])])
        automatic = {
            None: Choice("Automatic", "UTF-8, unless the file starts with a mark that names another.")
        }
        form.choice(
            "encoding",
            "Encoding",
            automatic | {name: Choice(name.upper(), "") for name in encodings if name != "utf-8"},
            "How the file's bytes become text.",
        )
        marks = {mark: name.capitalize() for name, mark in SEPARATORS.items()} | {" ": "Space"}
        marks |= {mark: mark for mark in filter(None, [self._options.separator]) if mark not in marks}
        form.choice("separator", "Separator", _choices(marks), "The mark between two cells.")
        form.choice(
            "header",
            "First row",
            _choices({True: "Column names", False: "Data"}),
            "Whether the table has a header.",
        )
        form.number(
            "header_rows",
            "Header rows",
            NumberBox(1, MAX_HEADER_ROWS, off="Automatic"),
            "The first names the columns. Survey tools add one or two more.",
        )
        form.number(
            "skip_rows", "Lines to skip", NumberBox(0, off="Automatic"), "Title lines above the table."
        )
        form.choice(
            "decimal",
            "Decimals",
            _choices({"point": "1,234.5", "comma": "1.234,5"}),
            "How numbers are written.",
        )
        orders: dict[object, str] = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
        form.choice("date_order", "Dates", _choices(orders), "How dates such as 03/04/05 are written.")
        form.text(
            "missing",
            "Also missing",
            QLineEdit(placeholderText="NA, None, -999"),
            "Words, with commas between, that mean a missing value in every column.",
        )
        form.number(
            "sample",
            "Random sample",
            NumberBox(1000, step=1000, off="All rows"),
            "Read only this many rows, drawn at random.",
        )
        form.switch(
            "keep_case",
            "Keep yes, Yes and YES apart",
            "Labels that differ only in case are otherwise one category.",
        )
        form.switch(
            "keep_spaces",
            "Keep spaces around labels",
            "Labels that differ only in outer spaces are otherwise one category.",
        )
        form.switch("keep_rows", "Keep total and units rows", "Reads such rows as data.")
        form.switch(
            "quotes",
            'Quotes " enclose cells',
            "Switch off if the quote mark is an ordinary character in this file.",
        )
        return form

    def options(self) -> ReadOptions:
        values = self.form.values()
        values["missing"] = tuple(word.strip() for word in values["missing"].split(",") if word.strip())
        values["sheet"] = values["sheet"] or self._options.sheet
        answers = {name: answer for name, answer in self.questions.values().items() if answer}
        return replace(self._options, formats={**self._options.formats, **answers}, **values)

    def _ask(self, question: AmbiguousColumn) -> None:
        if question.column not in self._asked:
            self._asked[question.column] = question
            readings = {
                key: Choice(f"{shown}, with {FORMATS[key]}", "") for key, shown in question.choices.items()
            }
            title = f"In “{question.column}”, {question.example} means"
            self.questions.choice(
                question.column, title, {None: Choice("Choose…", "")} | readings, question.cause
            )

    def _changed(self) -> None:
        self.ok.setEnabled(False)
        self._timer.start()

    def _read(self) -> None:
        source, options = self._source, self.options()
        self.ok.setEnabled(False)

        def work(_: object) -> tuple[list[str], Preview | Refusal]:
            sheets = sheet_names(source)
            try:
                return sheets, preview(
                    source, replace(options, sheet=options.sheet or next(iter(sheets), None))
                )
            except Refusal as refusal:
                return sheets, refusal

        self._jobs.start(
            _LANE,
            "",
            work,
            lambda result: self._show(*result),
            lambda error: self.complain(for_the_window(error)),
        )

    def _show(self, sheets: list[str], found: Preview | Refusal) -> None:
        if sheets and not self.form.fields["sheet"].count():
            self.form.fields["sheet"].offer({name: Choice(name, "") for name in sheets})
            self.form.show_values({"sheet": self._options.sheet})
            self.form.show_row("sheet", True)
        if self._needs_encoding and self.form.values()["encoding"] is None:
            # Only a starting point for the preview: nothing is read until the user accepts it.
            self._needs_encoding = False
            self.cause.setText(
                f"{self.cause.text()} Choose the encoding that makes the preview read properly."
            )
            self.form.show_values({"encoding": "windows-1252"})
            self._read()
            return
        if isinstance(found, Refusal):
            self.complain(found.cause if isinstance(found, NeedsOption) else for_the_window(found))
            self.table.cells.show([], 0, lambda *_: "")
            self.notes.clear()
        else:
            self.complain("")
            self.table.show_rows(found.dataset, np.arange(found.dataset.rows), with_kinds=True)
            self.notes.setPlainText("\n".join(map(for_the_window, found.dataset.notes)))
            for question in found.questions:
                self._ask(question)
            self.ok.setEnabled(not found.questions)
        self._notice.setVisible(bool(self.cause.text() or self._asked))

    def _offer_kinds(self, position: int) -> None:
        if self.table.dataset is None:
            return
        described = self.table.dataset.schema[position]
        header = self.table.horizontalHeader()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in Kind:
            action = menu.addAction(kind.capitalize(), partial(self.set_kind, described.name, kind))
            action.setCheckable(True)
            action.setChecked(kind == described.kind)
        if described.is_time:
            menu.addSection("25:30 means")
            for first, meaning in CLOCKS.items():
                action = menu.addAction(
                    meaning.capitalize(), partial(self._set_format, described.name, first)
                )
                action.setCheckable(True)
                action.setChecked(first == (described.format or "hours"))
        menu.popup(header.mapToGlobal(QPoint(header.sectionViewportPosition(position), header.height())))

    def set_kind(self, name: str, kind: Kind) -> None:
        orders = {other: order for other, order in self._options.orders.items() if other != name}
        self._options = replace(self._options, kinds={**self._options.kinds, name: kind}, orders=orders)
        self._read()

    def _set_format(self, name: str, chosen: str) -> None:
        self._options = replace(self._options, formats={**self._options.formats, name: chosen})
        self._read()
