"""The commands of the Segments menu. What loads numpy is imported on use, so that the window shows first."""

from functools import partial
from pathlib import Path

from workbench.commands.command import Command, Context, Menu, has_tree
from workbench.controls.files import TABLES, choose_to_open


def _on_page(context: Context) -> bool:
    return has_tree(context) and context.views.page == "segments" and context.models.segmenting.is_ranked


def _has_event(context: Context) -> bool:
    return context.state.event is not None


def _step(context: Context, by: int) -> None:
    context.models.segmenting.move_line(context.models.segmenting.line + by)


def _ask_share(context: Context) -> None:
    from workbench.dialogs.segments import ask_share

    ask_share(context.window, context.models)


def _ask_rate(context: Context) -> None:
    from workbench.dialogs.segments import ask_rate

    ask_rate(context.window, context.models)


def _by_costs(context: Context) -> None:
    from learners.analysis import line_by_costs

    context.models.segmenting.move_line(line_by_costs(context.models.segmenting.segments))
    if context.state.target.costs is None:
        context.say("Every error costs the same. Tree ▸ Error costs and weights changes that.")


def _ask_extra(context: Context) -> None:
    from workbench.dialogs.segments import ask_extra

    ask_extra(context.window, context.models)


def _save_workbook(context: Context) -> None:
    from workbench.dialogs.export import ExportDialog

    ExportDialog(context.window, context.models, "xlsx").open()


def _try(context: Context) -> None:
    from workbench.dialogs.scoring import try_a_file

    def chosen(source: Path) -> None:
        try_a_file(context.window, context.models, source)
        context.views.show_page("segments")

    choose_to_open(context.window, "Choose the table to try the tree on", TABLES, chosen)


# fmt: off
SEGMENTS: Menu = (
    Command("line_up", "Move the line &up", "Take one segment fewer.",
            partial(_step, by=-1), "Ctrl+Up", _on_page),
    Command("line_down", "Move the line &down", "Take one segment more.",
            partial(_step, by=1), "Ctrl+Down", _on_page),
    Command("line_share", "Set the line by a &share of rows…", "Take the best segments, up to this share.",
            _ask_share, needs=_on_page, short_text="A share of rows…"),
    Command("line_rate", "Set the line by a &rate…", "Take every segment with at least this rate or mean.",
            _ask_rate, needs=_on_page, short_text="A rate…"),
    Command("line_costs", "Set the line by the error &costs", "Take the segments that are worth acting on.",
            _by_costs, needs=_on_page, when=_has_event, short_text="The error costs"),
    Command("use_line", "&Make the line the tree's decision",
            "Predict the event above the line, and not below it.",
            lambda context: context.models.segmenting.use_line(), needs=_on_page,
            when=lambda context: _has_event(context) and not context.models.segmenting.line_decides,
            short_text="Make this the decision"),
    None,
    Command("add_column", "&Add a column…", "Show another column's mean or total in each segment.",
            _ask_extra, needs=_on_page, short_text="Add a column…"),
    Command("drop_columns", "Remove the added c&olumns", "Show only the table's usual columns.",
            lambda context: context.models.segmenting.show_extras(), needs=_on_page,
            when=lambda context: context.models.segmenting.extras, short_text="Remove added columns"),
    None,
    Command("try", "&Try on new data…", "See whether the segments hold on another file, and score it.",
            _try, "Ctrl+Shift+R", short_text="Try on new data…"),
    Command("workbook", "Save as &Excel…", "Save the segments, their gains and the tree as a workbook.",
            _save_workbook, short_text="Save as Excel…"),
)
