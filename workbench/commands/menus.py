"""The menu bar: an action for each command, kept in step with what the window holds."""

from functools import partial
from itertools import chain

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from workbench.commands.command import Command, Context, Menu, always
from workbench.commands.file_menu import EDIT_MENU, FILE
from workbench.commands.node_menu import NODE
from workbench.commands.segments_menu import SEGMENTS
from workbench.commands.tree_menu import TREE
from workbench.commands.view_menu import VIEW
from workbench.controls.widgets import tooltip
from workbench.dialogs.help import show_about, show_shortcuts


def _show_shortcuts(context: Context) -> None:
    keys = {
        title: [(one.keys, one.text) for one in menu if one and one.keys] for title, menu in MENUS.items()
    }
    show_shortcuts(context.window, keys)


MENUS: dict[str, Menu] = {
    "&File": FILE,
    "&Edit": EDIT_MENU,
    "&Tree": TREE,
    "&Node": NODE,
    "&Segments": SEGMENTS,
    "&View": VIEW,
    "&Help": (
        Command("shortcuts", "&Keyboard and mouse", "List the shortcuts.", _show_shortcuts, "F1", always),
        Command(
            "about",
            "&About Secateur",
            "The version and credits.",
            lambda context: show_about(context.window),
            needs=always,
        ),
    ),
}


class MenuBar(QMenuBar):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.commands: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            menu = self.menus[title.replace("&", "")] = self.addMenu(title)
            menu.setToolTipsVisible(True)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                    continue
                action = self.commands[command.name] = menu.addAction(
                    command.text, partial(self._run, command)
                )
                action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
                action.setToolTip(tooltip(command.tip))
                action.setIconText(command.short_text)
                action.setCheckable(command.checked is not None)
        self.refresh()

    def _run(self, command: Command) -> None:
        self._context.document.jobs.guarded(partial(command.run, self._context))()
        self.refresh()

    def refresh(self) -> None:
        context = self._context
        for command in filter(None, chain(*MENUS.values())):
            action, possible = self.commands[command.name], bool(command.needs(context))
            action.setEnabled(possible and bool(command.when(context)))
            if command.checked:
                action.setChecked(possible and bool(command.checked(context)))
            if command.retitled:
                action.setText(command.retitled(context) if possible else command.text)
