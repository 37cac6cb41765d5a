"""The commands that switch between the diagram and the outline, and copy the tree's picture."""

from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from workbench.commands.command import Command, Context, Menu

_LANE = "picture"


def _switch(context: Context) -> None:
    context.views.show_page("tree")
    panel = context.views.tree_panel
    panel.show_outline(not panel.shows_outline)


def _copy_picture(shape: str, context: Context) -> None:
    from workbench.exports.tree_picture import (
        tree_picture,  # loads numpy, which the first window does without
    )

    state = context.state

    def copy(image: QImage) -> None:
        QApplication.clipboard().setImage(image)
        context.say("Copied the picture of the tree")

    context.models.jobs.start(
        _LANE,
        "Drawing the tree",
        lambda progress: QImage.fromData(tree_picture(state, "png", shape, progress)),
        copy,
    )


# fmt: off
TREE_VIEW: Menu = (
    Command("outline", "Tree as an ou&tline", "Show the tree as indented lines, or as a diagram again.",
            _switch, "Ctrl+Shift+L", checked=lambda context: context.views.tree_panel.shows_outline),
    Command("copy_picture", "Copy t&he picture", "Copy the whole tree, with its title and legend.",
            partial(_copy_picture, "tree"), "Ctrl+Shift+C"),
    Command("copy_slide", "Copy as a &slide", "Copy the tree's picture in the shape of a 16:9 slide.",
            partial(_copy_picture, "slide")),
)
