"""The commands of the File and Edit menus."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from learners.support import Refusal
from workbench.commands.command import Command, Context, Menu, always, has_study
from workbench.state.document import recent_files


def _score(context: Context) -> None:
    from workbench.dialogs.scoring import score_a_file

    score_a_file(context.window, context.models)


def _export(context: Context) -> None:
    from workbench.dialogs.export import ExportDialog

    ExportDialog(context.window, context.models).open()


def _copy_script(context: Context) -> None:
    document, study = context.document, context.models.study
    files = [path for path in (document.source, *recent_files()) if isinstance(path, Path)]
    try:
        QApplication.clipboard().setText(study.script(*reversed(files)))
    except Refusal as refusal:
        document.jobs.failed.emit(refusal)
    else:
        context.say("Copied the Python that repeats this tree's steps.")


# fmt: off
FILE: Menu = (
    Command("open", "&Open…", "Open a table or a saved study.",
            lambda context: context.opener.ask(), "Ctrl+O", always, short_text="Open…"),
    Command("paste", "&Paste a table", "Open a table that was copied from a spreadsheet.",
            lambda context: context.opener.paste(), "Ctrl+Shift+V", always),
    Command("reread", "&Read again with other options…", "Change the separator, encoding or column kinds.",
            lambda context: context.opener.reread(), needs=has_study),
    Command("validation_file", "Add a &validation file…", "Take the validation rows from a file.",
            lambda context: context.opener.add_file("validation"), needs=has_study),
    Command("test_file", "Add a &test file…", "Take the sealed test rows from a file.",
            lambda context: context.opener.add_file("test"), needs=has_study),
    Command("refresh", "Refresh on a &new table…", "Keep this tree, and recount it on another table.",
            lambda context: context.opener.refresh()),
    None,
    Command("save", "&Save", "Save the data, the trees and their history in one file.",
            lambda context: context.document.save(), "Ctrl+S", has_study),
    Command("save_as", "Save &as…", "Save the study under another name.",
            lambda context: context.document.save_as(), "Ctrl+Shift+S", has_study),
    Command("score", "Score a &file…", "Add this tree's predictions to another table.",
            _score, "Ctrl+R", short_text="Score a file…"),
    Command("export", "&Export…", "Save the tree as rules, code, a picture or a report.",
            _export, "Ctrl+E", short_text="Export…"),
    None,
    Command("quit", "&Quit", "Close Secateur.", lambda context: context.window.close(), "Ctrl+Q", always),
)
EDIT_MENU: Menu = (
    Command("undo", "&Undo", "Go back one step.",
            lambda context: context.editor.do(lambda study: study.undo()), "Ctrl+Z", has_study,
            when=lambda context: context.models.study.can_undo),
    Command("redo", "&Redo", "Go forward one step.",
            lambda context: context.editor.do(lambda study: study.redo()), "Ctrl+Shift+Z; Ctrl+Y", has_study,
            when=lambda context: context.models.study.can_redo),
    None,
    Command("copy_script", "Copy the steps as &Python", "Copy a script that makes this tree again.",
            _copy_script),
    Command("find", "&Find in the tree…", "Mark the splits on a column, or the leaves of a class.",
            lambda context: context.views.find_in_tree(), "Ctrl+F"),
)
