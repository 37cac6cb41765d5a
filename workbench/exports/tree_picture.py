"""A picture of the chosen tree, with its title, its legend and a key to any list that a card shortens."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from learners.analysis import breaks_by_leaf
from learners.export import one_line
from learners.study import TreeState
from learners.support import Progress, counted, listed, unwatched
from workbench.canvas.arranging import fitted_scene, plain_layout
from workbench.canvas.cards import Cards
from workbench.canvas.colouring import by_rate
from workbench.canvas.faces import Faces
from workbench.canvas.legend import Legend
from workbench.canvas.lettering import LINE, STYLES, Lettering, Writing
from workbench.canvas.marks import Marks
from workbench.canvas.painting import TreePainter
from workbench.canvas.scene import Scene, Shape, shown_nodes
from workbench.controls import theme
from workbench.controls.pictures import picture

_MARGIN = 24.0
_LEAST_WIDTH = 560.0
_SLIDE = QSizeF(1280, 720)
_SLIDE_SCALES = (0.75, 0.85, 1, 1.1, 1.25, 1.5, 2)  # of the page, from the one on which text is largest
_REPORT = QSizeF(990, 10_000)
_MEASURED_NODES = 2000
_LEGEND_LINES = 4


@dataclass(frozen=True)
class Page:
    """All that surrounds a tree on a page of some width. The footer is placed from its own top."""

    header: list[Writing]
    legend: Legend
    key: list[Writing]

    @property
    def header_height(self) -> float:
        return _MARGIN + self.header[-1].box.bottom() + 8

    @property
    def footer_height(self) -> float:
        return 8 + (self.key[-1].box.bottom() if self.key else self.legend.height) + _MARGIN

    @property
    def height(self) -> float:
        return self.header_height + self.footer_height


def _title(cards: Cards) -> str:
    name = cards.state.phrases.target
    if cards.shows_mix:
        return f"Predicting {name}"
    return f"The mean of {name}" if cards.tree.target.regression else f"How often {cards.subject}"


def _subtitle(cards: Cards) -> str:
    state = cards.state
    rows = counted(len(state.partition.training), "training row")
    figures = "the mean" if state.target.regression else "the rate"
    if cards.shows_mix:
        figures = "the predicted class and its share"
    leaves = counted(state.pruned.leaves, "leaf")
    about = f"{one_line(state.dataset.name)}, {leaves}. In bold, {figures} on {rows}"
    held_out = state.scored.validation
    return (
        f"{about}; checked on {counted(len(held_out.rows), 'validation row')}." if held_out else f"{about}."
    )


def _key(scene: Scene) -> list[str]:
    """Each shortened list once, beginning as it does on its cards."""
    entries: dict[str, None] = {}
    for place, node in enumerate(scene.nodes.tolist()):
        if scene.face(place).shortened:
            branch = scene.faces.cards.branch(node)
            names = list(branch.categories)
            whole = f"{branch.column}, {counted(len(names), 'category')}: {listed(names)}"
            entries[whole if names else branch.clause()] = None
    return list(entries)


def _page(tree: TreePainter, width: float, key: list[str]) -> Page:
    lettering, inner = tree.lettering, width - 2 * _MARGIN

    def paragraphs(texts: list[tuple[str, str]], top: float) -> list[Writing]:
        writings = []
        for text, style in texts:
            height = max(LINE, 1.3 * STYLES[style][0])
            for line in lettering.wrap(text, style, inner).lines:
                writings.append(lettering.placed(line, style, 0, top, height, muted=style == "plain"))
                top += height
            top += 3
        return writings

    header = paragraphs([(_title(tree.cards), "title"), (_subtitle(tree.cards), "plain")], 0)
    breaks = breaks_by_leaf(tree.cards.state.scored, tree.cards.state.pruned)
    legend = Legend(tree, inner, _LEGEND_LINES, breaks=bool(breaks))
    entries = [("Key to the shortened lists", "number"), *((entry, "small") for entry in key)] if key else []
    return Page(header, legend, paragraphs(entries, legend.height + 8))


def _around(tree: TreePainter, scene: Scene) -> tuple[Scene, Page, QSizeF]:
    width = max(scene.bounds.width() + 2 * _MARGIN, _LEAST_WIDTH)
    page = _page(tree, width, _key(scene))
    return scene, page, QSizeF(width, scene.bounds.height() + page.height)


def _whole(tree: TreePainter, shape: Shape) -> tuple[Scene, Page, QSizeF]:
    """On a page as large as the tree needs."""
    return _around(tree, Scene(shape, tree.faces, plain_layout(shape, most_measured=_MEASURED_NODES)))


def _in_report(tree: TreePainter, shape: Shape) -> tuple[Scene, Page, QSizeF]:
    """No broader than the report's text, if the tree can be drawn so."""
    fitted = fitted_scene(shape, tree.faces, _REPORT - QSizeF(2 * _MARGIN, 0))
    return _around(tree, fitted) if fitted else _whole(tree, shape)


def _on_slide(tree: TreePainter, shape: Shape) -> tuple[Scene, Page, QSizeF]:
    """On the smallest page of a slide's shape that holds the tree with no more shortened than need be."""
    scene, page, size = _whole(tree, shape)
    key = _key(scene)
    for scale in _SLIDE_SCALES:
        slide = _SLIDE * scale
        around = _page(tree, slide.width(), key)
        fitted = fitted_scene(shape, tree.faces, slide - QSizeF(2 * _MARGIN, around.height))
        if fitted and set(_key(fitted)) <= set(key):
            return fitted, _page(tree, slide.width(), _key(fitted)), slide
    slide = _SLIDE.scaled(size, Qt.AspectRatioMode.KeepAspectRatioByExpanding)
    return scene, page, slide


def tree_picture(state: TreeState, form: str, shape: str = "tree", progress: Progress = unwatched) -> bytes:
    """The chosen tree alone: nothing is folded or selected, and a cut node is a plain leaf.

    `shape` is "tree" for a page that fits the tree, "slide" for 16:9, or "report" for the report's width.
    """
    state, colours = state.alone(), theme.Colours()
    cards = Cards(state)
    tree = TreePainter(Faces(cards, Lettering()), by_rate(state, cards, colours), colours)
    lay_out = {"tree": _whole, "slide": _on_slide, "report": _in_report}[shape]
    scene, page, size = lay_out(tree, Shape(state.pruned, shown_nodes(state.pruned)))
    room = QRectF(QPointF(), size).adjusted(0, page.header_height, 0, -page.footer_height)

    def write(painter: QPainter, writings: list[Writing]) -> None:
        for writing in writings:
            tree.lettering.write(painter, writing, QColor(colours.muted if writing.muted else colours.text))

    def draw(painter: QPainter) -> None:
        painter.save()
        painter.translate(_MARGIN, _MARGIN)
        write(painter, page.header)
        painter.translate(0, room.bottom() + 8 - _MARGIN)
        page.legend.paint(painter)
        write(painter, page.key)
        painter.restore()
        painter.translate(room.center() - scene.bounds.center())
        tree.paint(painter, scene, scene.bounds, 1, Marks(), progress)

    return picture(form, size, _title(cards), draw, colours.card)
