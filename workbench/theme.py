"""Colours, fonts and the style sheet. Class colours are Okabe and Ito's, which suit colour-blind eyes."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from workbench.assets import icon_path

_CLASS_COLOURS = ("#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900", "#7f7f7f")
_GOLDEN_ANGLE = 0.381966


@dataclass(frozen=True)
class Colours:
    window: str = "#f3f5f7"
    card: str = "#ffffff"
    border: str = "#d8dee6"
    grid: str = "#eceff3"
    text: str = "#1c2530"
    muted: str = "#5f6b7b"
    faint: str = "#a3adba"
    edge: str = "#b6bfcb"
    accent: str = "#6b4fbb"
    on_accent: str = "#ffffff"
    highlight: str = "#efebfa"
    better: str = "#0b7d55"
    worse: str = "#b8470b"
    notice: str = "#fff6df"
    validation: str = "#c96a9e"


colours = Colours()


def class_colour(position: int) -> QColor:
    if position < len(_CLASS_COLOURS):
        return QColor(_CLASS_COLOURS[position])
    return QColor.fromHslF(position * _GOLDEN_ANGLE % 1, 0.55, 0.36 + 0.1 * (position % 3))


def blend(base: QColor | str, tint: QColor | str, share: float) -> QColor:
    start, end = QColor(base), QColor(tint)
    channels = ((start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue()))
    red, green, blue = (round(low + (high - low) * share) for low, high in channels)
    return QColor(red, green, blue)


def font(pixels: int, bold: bool = False) -> QFont:
    chosen = QFont(QApplication.font())
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen


def _style_sheet(c: Colours) -> str:
    fields = "QComboBox, QAbstractSpinBox, QLineEdit"
    return f"""
    QMainWindow::separator {{ background: {c.window}; width: 7px; height: 7px; }}
    QMenuBar, QToolBar, QStatusBar {{ background: {c.window}; border: none; }}
    QToolBar {{ spacing: 6px; padding: 0 0 2px 0; }}
    QToolBar::separator {{ background: transparent; width: 8px; }}
    QStatusBar::item {{ border: none; }}
    QToolTip {{ background: {c.card}; color: {c.text}; border: 1px solid {c.border}; padding: 4px; }}
    QFrame#card, QFrame#top, QFrame#body {{ background: {c.card}; border: 1px solid {c.border}; border-radius: 7px; }}
    QFrame#top {{ border-bottom: none; border-bottom-left-radius: 0; border-bottom-right-radius: 0; }}
    QFrame#body {{ border-top: none; border-top-left-radius: 0; border-top-right-radius: 0; }}
    QFrame#rule {{ background: {c.border}; }}
    QFrame#notice {{ background: {c.notice}; border: none; }}
    QFrame#line[chosen="true"] {{ background: {c.highlight}; border-radius: 5px; }}
    QFrame#line[chosen="true"] QLabel#name {{ font-weight: bold; }}
    QLabel#heading {{ font-weight: bold; font-size: 14px; }}
    QLabel#title {{ font-weight: bold; font-size: 28px; }}
    QLabel#figure {{ font-weight: bold; font-size: 20px; }}
    QLabel#muted {{ color: {c.muted}; }}
    QLabel#small {{ color: {c.muted}; font-size: 12px; }}
    QLabel#readout {{ background: {c.card}; border: 1px solid {c.border}; border-radius: 4px; padding: 3px; font-size: 12px; }}
    QLabel:disabled, QLabel#muted:disabled {{ color: {c.faint}; }}
    QPushButton, QToolBar QToolButton, {fields} {{
        background: {c.card}; border: 1px solid {c.border}; border-radius: 5px; padding: 4px 9px; }}
    QComboBox, QAbstractSpinBox, QLineEdit {{ padding: 3px 4px 3px 7px; min-height: 17px; }}
    QPushButton:hover, QToolBar QToolButton:hover, QToolBar QToolButton:checked {{ background: {c.highlight}; }}
    QPushButton:focus, QComboBox:focus, QAbstractSpinBox:focus, QLineEdit:focus {{ border-color: {c.accent}; }}
    QPushButton:disabled, QToolButton:disabled, QComboBox:disabled, QAbstractSpinBox:disabled {{ color: {c.faint}; }}
    QPushButton#primary {{ background: {c.accent}; border-color: {c.accent}; color: {c.on_accent}; font-weight: bold; }}
    QPushButton#primary:hover, QPushButton#primary:focus {{ background: {blend(c.accent, c.text, 0.25).name()}; }}
    QPushButton#primary:disabled {{ background: {c.grid}; border-color: {c.grid}; color: {c.faint}; }}
    QPushButton#link {{ border: 1px solid transparent; background: none; color: {c.muted}; padding: 0; text-align: left; }}
    QPushButton#link:hover, QPushButton#link:focus {{ color: {c.accent}; }}
    QPushButton#link::menu-indicator {{ width: 0; }}
    QComboBox {{ combobox-popup: 0; }}
    QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 16px; }}
    QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: url("{icon_path("down")}"); width: 9px; height: 9px; }}
    QAbstractSpinBox::up-arrow {{ image: url("{icon_path("up")}"); width: 9px; height: 9px; }}
    QScrollArea, QListWidget#plain {{ border: none; background: transparent; }}
    QListWidget#plain::item {{ padding: 2px 4px; border-radius: 4px; }}
    QListWidget#plain::item:selected {{ background: {c.highlight}; color: {c.text}; }}
    QTableView, QPlainTextEdit, QListView {{ border: 1px solid {c.border}; gridline-color: {c.grid}; }}
    QTableView {{ selection-background-color: {c.highlight}; selection-color: {c.text}; }}
    QHeaderView::section {{ background: {c.window}; color: {c.muted}; border: none; padding: 3px 6px; }}
    QTabWidget::pane {{ border: none; }}
    QTabBar {{ qproperty-drawBase: 0; }}
    QTabBar::tab {{ color: {c.muted}; padding: 4px 8px; border-bottom: 2px solid transparent; }}
    QTabBar::tab:selected {{ color: {c.text}; border-color: {c.accent}; }}
    QScrollBar {{ background: transparent; width: 10px; height: 10px; }}
    QScrollBar::handle {{ background: {c.edge}; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 24px; }}
    QScrollBar::handle:vertical {{ min-width: 0; }}
    QScrollBar::handle:horizontal {{ min-height: 0; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QProgressBar {{ background: {c.border}; border: none; border-radius: 3px; max-height: 6px; }}
    QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
    """


def apply_theme(application: QApplication) -> None:
    role, c = QPalette.ColorRole, colours
    palette = QPalette(QColor(c.card), QColor(c.window))
    for roles, colour in (
        ((role.Base,), c.card),
        ((role.AlternateBase,), c.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), c.text),
        ((role.PlaceholderText,), c.muted),
        ((role.Highlight, role.Link, role.Accent), c.accent),
        ((role.HighlightedText,), c.on_accent),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(c.faint))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setFont(font(13))
    application.setStyleSheet(_style_sheet(c))
    application.setWindowIcon(QIcon(icon_path("secateur")))
