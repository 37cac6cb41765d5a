"""Colours, fonts and the style sheet. Class colours are Okabe and Ito's, which suit colour-blind eyes."""

from dataclasses import dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from learners.support import Choice
from workbench.controls.assets import RESOURCES, icon_path
from workbench.controls.files import preferences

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

    def of(self, colour: "QColor | str") -> QColor:
        """A colour that is given by its role, such as "muted", so that it follows the theme, or as it is."""
        return QColor(getattr(self, colour) if isinstance(colour, str) else colour)


DARK = Colours(
    window="#191c22",
    card="#23272f",
    border="#3a414d",
    grid="#2e343e",
    text="#e7eaef",
    muted="#a3adbb",
    faint="#6b7583",
    edge="#5b6573",
    accent="#a690f0",
    on_accent="#191c22",
    highlight="#363050",
    better="#4cc79b",
    worse="#f0935a",
    notice="#3d3620",
    validation="#e293bd",
)
THEMES = {
    "system": Choice("As the system", "Light or dark, following the desktop."),
    "light": Choice("Light", "Always light."),
    "dark": Choice("Dark", "Always dark."),
}
colours = Colours()


def chosen() -> str:
    return str(preferences().value("theme", "system"))


def choose_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_theme()


def class_colour(position: int, event: int | None = None) -> QColor:
    """The event takes the first colour, so that it is the same in every plot and every study."""
    if event is not None:
        position = {0: event, event: 0}.get(position, position)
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
    template = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    pressed = blend(c.accent, c.text, 0.25).name()
    track = blend(c.window, c.border, 0.6).name()
    icons = {name: icon_path(name) for name in ("up", "down", "tick")}
    return template.substitute(vars(c), pressed=pressed, track=track, **icons)


def apply_theme() -> None:
    global colours
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if chosen() == "dark" or (chosen() == "system" and system_is_dark) else Colours()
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
