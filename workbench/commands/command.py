"""What a command is, and what it can act on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from PySide6.QtWidgets import QWidget

from workbench.commands.opening import Opener
from workbench.state.document import Document

if TYPE_CHECKING:
    from learners.study import TreeState
    from workbench.canvas.panel import TreePanel
    from workbench.canvas.view import Canvas
    from workbench.state.editor import Editor
    from workbench.state.models import Models


class Views(Protocol):
    """What commands need of the workspace."""

    canvas: Canvas
    tree_panel: TreePanel

    @property
    def page(self) -> str: ...
    @property
    def shows_inspector(self) -> bool: ...
    def show_page(self, name: str, tab: str | None = None) -> None: ...
    def toggle_inspector(self) -> None: ...
    def change_settings(self) -> None: ...
    def find_in_tree(self) -> None: ...
    def commit_settings(self) -> None: ...
    def reset_layout(self) -> None: ...


class Context:
    """The parts of one window. All but the first four exist only once a study is open."""

    models: Models
    views: Views

    def __init__(
        self, window: QWidget, document: Document, opener: Opener, say: Callable[[str], object]
    ) -> None:
        self.window = window
        self.document = document
        self.opener = opener
        self.say = say  # in the status bar

    @property
    def editor(self) -> Editor:
        return self.models.editor

    @property
    def state(self) -> TreeState:
        return self.models.study.state

    @property
    def node(self) -> int:
        assert self.models.selection.node is not None
        return self.models.selection.node


Condition = Callable[[Context], object]


def always(_: Context) -> bool:
    return True


def has_study(context: Context) -> bool:
    return context.document.study is not None


def has_tree(context: Context) -> bool:
    return has_study(context) and context.models.state is not None


def has_node(context: Context) -> bool:
    return has_tree(context) and context.models.selection.node is not None


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    tip: str
    run: Callable[[Context], object]
    keys: str = ""
    needs: Condition = has_tree
    when: Condition = always  # a further condition, asked only if that one holds
    checked: Condition | None = None  # for a command that shows a tick
    retitled: Callable[[Context], str] | None = None  # for one whose text depends on the selection
    short_text: str = ""  # on a button


Menu = tuple[Command | None, ...]  # None is a separator
