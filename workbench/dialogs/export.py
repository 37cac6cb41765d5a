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
    QWidget,
)

from learners.errors import Refusal
from learners.export.formats import DIALECTS
from learners.progress import Progress
from learners.saving import refuse_to_overwrite, write_file
from learners.wording import counted
from workbench.dialogs.files import choose_to_save
from workbench.exporting import OFFERS, PICTURES, export
from workbench.forms import Form
from workbench.session import Session
from workbench.widgets import Dialog, column, label, row

_LANE = "export"
_PREVIEW_BYTES = 60_000
_PREVIEW_LEAVES = 60


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, source: object) -> None:
        super().__init__(parent, f"Export the tree with {counted(session.study.step.pruned.leaves, 'leaf')}")
        self.session, self._source, self._content = session, source, b""
        self.formats = QListWidget()
        self.formats.setObjectName("plain")
        self.formats.setAccessibleName("Format")
        self.formats.addItems([offer.label for offer in OFFERS.values()])
        self.formats.setFixedWidth(170)
        self.summary, self.check = label(style="muted", wrap=True), label(wrap=True)
        self.form = Form()
        self.form.choice("dialect", "Database", DIALECTS, "The engine that will run the query.")
        self.form.text("table", "Table", QLineEdit("data"), "The table or view that holds the rows to score.")
        self.text = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setAccessibleName("Preview")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.image = label(style="muted")
        self.image.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.image.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.pages, self.bar = QStackedWidget(), QProgressBar(textVisible=False)
        self.pages.addWidget(self.text)
        self.pages.addWidget(self.image)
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
        self.finished.connect(lambda: session.jobs.cancel(_LANE))
        self.formats.setCurrentRow(0)

    @property
    def name(self) -> str:
        return list(OFFERS)[self.formats.currentRow()]

    def _make(self) -> None:
        name, study, values = self.name, self.session.study, self.form.values()
        room = QSize(720, 460)
        self.summary.setText(OFFERS[name].summary)
        self.form.setVisible(name == "sql")
        self._show(b"", "", None, ready=False)

        def work(progress: Progress) -> tuple[bytes, str, QImage | None]:
            content, check = export(study, name, values["dialect"], values["table"], progress)
            if name not in PICTURES or study.step.pruned.leaves > _PREVIEW_LEAVES:
                return content, check, None
            image = QImage.fromData(content if name == "png" else export(study, "png", progress=progress)[0])
            smooth = Qt.TransformationMode.SmoothTransformation
            return (
                content,
                check,
                image.scaled(room.boundedTo(image.size() / 2), Qt.AspectRatioMode.KeepAspectRatio, smooth),
            )

        self.session.jobs.start(_LANE, "", work, lambda result: self._show(*result), self._refused)
        self._timer.start()

    def _follow_progress(self) -> None:
        job = self.session.jobs.running.get(_LANE)
        self.bar.setVisible(job is not None)
        self.bar.setValue(round(100 * job.share) if job else 0)
        self._timer.start() if job else self._timer.stop()

    def _refused(self, error: Exception) -> None:
        self.complain(str(error)) if isinstance(error, Refusal) else self.session.jobs.failed.emit(error)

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
        self.pages.setCurrentWidget(self.text if is_text and self.name not in PICTURES else self.image)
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
        stem = Path(self.session.study.dataset.name).stem
        choose_to_save(self, "Save the export", f"{stem}-tree{OFFERS[self.name].suffix}", self._save)

    def _save(self, path: Path) -> None:
        try:
            refuse_to_overwrite(path, self._source)
            write_file(path, self._content)
        except Refusal as refusal:
            self.complain(str(refusal))
        else:
            super().accept()
