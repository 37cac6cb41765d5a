"""The export dialog: a format, a preview of exactly what will be written, and Copy or Save."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QImage, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QProgressBar,
    QSizePolicy,
    QStackedWidget,
    QTextBrowser,
    QWidget,
)

from learners.export import marked_for_excel
from learners.support import Progress, Refusal, counted, write_file
from workbench.controls import theme
from workbench.controls.files import choose_output
from workbench.controls.forms import Form
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import Dialog, column, label, row
from workbench.exports.offers import (
    OFFERED_OPTIONS,
    OFFERS,
    PICTURES,
    needs_folds,
    prepare_export,
    prepare_preview,
)
from workbench.state.models import Models

_LANE = "export"
_PREVIEW_BYTES = 60_000
_PREVIEW_LEAVES = 60
_PREVIEW_SIZE = QSize(720, 440)


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, models: Models, offer: str | None = None) -> None:
        super().__init__(parent, f"Export the tree with {counted(models.study.state.pruned.leaves, 'leaf')}")
        self.models, self._content = models, b""
        self._study = models.study.snapshot()  # another tree may arrive while this is open
        self.formats = QListWidget()
        self.formats.setObjectName("plain")
        self.formats.setAccessibleName("Format")
        self.formats.addItems([offer.label for offer in OFFERS.values()])
        self.formats.setFixedWidth(170)
        self.summary, self.check = label(style="muted", wrap=True), label(wrap=True)
        self.form = Form()
        for name, option in OFFERED_OPTIONS.items():
            if option.choices:
                self.form.choice(name, option.label, option.choices, option.summary).set_value(option.default)
            else:
                self.form.text(name, option.label, QLineEdit(option.default), option.summary)
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setAccessibleName("Preview")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.image = label(style="muted")
        self.image.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.image.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.pages, self.bar = QStackedWidget(), QProgressBar(textVisible=False)
        self.pages.addWidget(self.text)
        self.page = QTextBrowser(openLinks=False)
        self.page.setAccessibleName("Preview of the report")
        self.page.setStyleSheet(f"background: white; color: {theme.Colours().text}")
        self.pages.addWidget(self.image)
        self.pages.addWidget(self.page)
        self.copy = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        right = column(self.summary, self.form, self.pages, self.bar, self.check)
        right.setStretch(2, 1)
        self.fill(row(self.formats, right, spacing=12), accept="Save…", reject="Close")
        self.resize(960, 620)

        self._timer = QTimer(self, interval=80)
        self._timer.timeout.connect(self._follow_progress)
        self.formats.currentRowChanged.connect(self._make)
        self.form.edited.connect(self._make)
        self.finished.connect(lambda: models.jobs.cancel(_LANE))
        self.formats.setCurrentRow(list(OFFERS).index(offer) if offer else 0)

    @property
    def name(self) -> str:
        return list(OFFERS)[self.formats.currentRow()]

    def _make(self) -> None:
        name, study, values = self.name, self._study, self.form.values()
        self.summary.setText(OFFERS[name].summary)
        for field, option in OFFERED_OPTIONS.items():
            self.form.show_row(field, option in OFFERS[name].options)
        self.form.show_row("shape", name in PICTURES and values["of"] == "tree")
        self._show(b"", "", None, ready=False)
        self._timer.start()
        refused = self.models.jobs.refusals_to(self.complain)
        if needs_folds(name, values["of"]) and not study.has_folds:
            self.models.jobs.start(_LANE, "", study.cross_validation, lambda _: self._make(), refused)
            return
        small = values["of"] != "tree" or study.state.pruned.leaves <= _PREVIEW_LEAVES
        try:
            export = prepare_export(study, name, **values)
            preview = (
                prepare_preview(study, values["of"], values["shape"]) if name in PICTURES and small else None
            )
        except Refusal as refusal:
            self.models.jobs.cancel(_LANE)
            self.complain(for_the_window(refusal))
            return

        def work(progress: Progress) -> tuple[bytes, str, QImage | None]:
            image = QImage.fromData(preview(progress)[0]) if preview else None
            size = _PREVIEW_SIZE.boundedTo(image.size() / 2) if image else _PREVIEW_SIZE
            fitted = (
                image.scaled(
                    size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
                )
                if image
                else None
            )
            return *export(progress), fitted

        self.models.jobs.start(_LANE, "", work, lambda result: self._show(*result), refused)

    def _follow_progress(self) -> None:
        job = self.models.jobs.running.get(_LANE)
        self.bar.setVisible(job is not None)
        self.bar.setValue(round(100 * job.share) if job else 0)
        if job:
            self._timer.start()
        else:
            self._timer.stop()

    def _show(self, content: bytes, check: str, image: QImage | None, ready: bool = True) -> None:
        self._content, is_text = content, not OFFERS[self.name].binary
        self.complain("")
        self.check.setText(f"✓ {check}" if check else "")
        self.ok.setEnabled(ready)
        self.copy.setEnabled(ready and (is_text or self.name == "png"))
        more = "\n… the preview stops here; the file has it all." if len(content) > _PREVIEW_BYTES else ""
        self.text.setPlainText(
            content[:_PREVIEW_BYTES].decode("utf-8-sig", errors="ignore") + more if is_text else ""
        )
        if self.name == "html":
            self.page.setHtml(
                content.decode()
                if len(content) < 10 * _PREVIEW_BYTES
                else "This report is too long to preview."
            )
        self.pages.setCurrentWidget(
            self.page
            if self.name == "html"
            else self.text
            if is_text and self.name not in PICTURES
            else self.image
        )
        if image is None:
            self.image.setText(
                f"{len(content):,} bytes, ready to save. There is no preview of this." if ready else ""
            )
        else:
            self.image.setPixmap(QPixmap.fromImage(image))

    def _copy(self) -> None:
        if self.name == "png":
            QApplication.clipboard().setImage(QImage.fromData(self._content))
        else:
            QApplication.clipboard().setText(self._content.decode("utf-8-sig"))

    def accept(self) -> None:
        stem = self._study.dataset.name
        choose_output(self, "Save the export", f"{stem}-tree{OFFERS[self.name].suffix}", self._save)

    def _save(self, path: Path) -> None:
        is_csv = OFFERS[self.name].suffix == ".csv"
        try:
            write_file(path, marked_for_excel(self._content) if is_csv else self._content)
        except Refusal as refusal:
            self.complain(for_the_window(refusal))
        else:
            super().accept()
