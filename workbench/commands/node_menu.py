"""The commands of the Node menu. What loads numpy is imported on use, so that the window shows first."""

from learners.support import Choice
from workbench.commands.command import Command, Context, Menu, has_node
from workbench.commands.node_rows import KEEP_NODE_ROWS
from workbench.commands.tree_menu import has_classes
from workbench.dialogs.asking import ask_for


def _split_once(context: Context) -> None:
    from learners.study import split_for, with_split

    node = context.node
    context.editor.edit("Splitting", lambda state, _: with_split(state, node, split_for(state, node)), node)


def _regrow(context: Context) -> None:
    from learners.study import regrown

    node = context.node
    context.editor.edit("Growing the branch", lambda state, progress: regrown(state, node, progress), node)


def _raise(context: Context) -> None:
    from learners.study import raised

    node, parent = context.node, int(context.state.tree.parent[context.node])
    context.editor.edit("Raising the subtree", lambda state, progress: raised(state, node, progress), parent)


def _exclude(context: Context) -> None:
    column = context.state.dataset.schema[context.state.tree.feature[context.node]]
    context.editor.grow(excluded=(*context.models.study.draft.setup.excluded, column.name))


def _override(context: Context) -> None:
    from learners.export import class_choices
    from learners.study import with_label

    state, node = context.state, context.node
    usual = {None: Choice("The one that its rows call for", "")}
    classes = usual | class_choices(state.dataset.schema, state.target)

    def take(label: str | None) -> None:
        made = with_label(state, node, label)
        context.editor.edit("Updating the tree", lambda *_: made, node)

    ask_for(context.window, "Override the class", take, label=("Predict", classes))


def _annotate(context: Context) -> None:
    from learners.study import with_remark

    state, node = context.state, context.node

    def take(name: str, note: str) -> None:
        context.editor.record(with_remark(state, node, name, note), at=node)

    name, note = state.remarks.get(node, ("", ""))
    ask_for(context.window, "Name or annotate", take, name=("Name", name), note=("Note", note))


def _is_split(context: Context) -> bool:
    return has_node(context) and not context.state.pruned.ends_here[context.node]


def _is_locked(context: Context) -> bool:
    return context.node in context.state.locked


def _toggle_lock(context: Context) -> None:
    context.editor.do(lambda study: study.lock(context.node, not _is_locked(context)))


def _is_focused(context: Context) -> bool:
    return context.views.canvas.root > 0


def _cut_text(context: Context) -> str:
    if context.models.preview.proposal:
        return "&Use this split"
    return "R&estore here" if context.state.pruned.is_cut[context.node] else "&Cut here"


# fmt: off
NODE: Menu = (
    Command("cut", "&Cut here", "Make the selected node a leaf, or give it back its branches (Enter).",
            lambda context: context.models.preview.apply(), needs=has_node,
            when=lambda context: context.models.preview.after, retitled=_cut_text),
    Command("splits", "Other &splits", "Rank every column here, and edit the split by hand.",
            lambda context: context.views.show_page("tree", "Split"), "Ctrl+T", has_node),
    Command("inspect", "&Inspect", "Show the node's path, counts and histogram.",
            lambda context: context.views.show_page("tree", "Node"), "Ctrl+I", has_node),
    Command("rows", "&Rows", "Show the training and validation rows that reach the node.",
            lambda context: context.views.show_page("tree", "Rows"), needs=has_node),
    None,
    Command("split_once", "Split &once", "Give this leaf its best split.",
            _split_once, "Ctrl+J", has_node, lambda context: not _is_split(context)),
    Command("regrow", "&Grow fully from here", "Grow this branch afresh, with the tree's settings.",
            _regrow, "Ctrl+Shift+J", has_node),
    Command("raise_up", "R&aise into parent's place", "Replace the parent's split with this one.",
            _raise, needs=_is_split, when=lambda context: context.node > 0),
    Command("exclude", "Leave this column out and regro&w", "Grow the tree again without this node's column.",
            _exclude, needs=_is_split),
    KEEP_NODE_ROWS,
    None,
    Command("lock", "&Lock", "Automatic pruning leaves a locked node as it is.",
            _toggle_lock, "Ctrl+L", has_node, checked=_is_locked),
    Command("override", "O&verride the class…", "Make this leaf predict a class of your choice.",
            _override, needs=has_node, when=lambda context: has_classes(context) and not _is_split(context)),
    Command("annotate", "&Name or annotate…", "Write on this node.", _annotate, "F2", has_node),
    None,
    Command("fold", "&Fold or unfold", "Hide or show this node's branches, without pruning (Space).",
            lambda context: context.views.canvas.toggle_fold(context.node), needs=_is_split),
    Command("focus", "Focus on this su&btree", "Show only this node and those below it, or everything again.",
            lambda context: context.views.canvas.focus_on(0 if _is_focused(context) else context.node),
            "Ctrl+B", when=lambda context: _is_focused(context) or (_is_split(context) and context.node > 0),
            checked=_is_focused),
)
