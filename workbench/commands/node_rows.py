"""The command that narrows the table to one node's rows."""

from workbench.commands.command import Command, Context, has_node


def _keep(context: Context) -> None:
    from learners.study import keep_node

    context.editor.do_chore(
        keep_node(context.state, context.node),
        lambda: context.say("Only that node's rows are kept. Grow a tree on them, or undo."),
    )


KEEP_NODE_ROWS = Command(
    "keep_node",
    "&Keep only this node's rows",
    "Filter the table to the rows that reach this node. The Data page shows the condition.",
    _keep,
    needs=has_node,
    when=lambda context: context.node > 0,
)
