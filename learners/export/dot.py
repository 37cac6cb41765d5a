"""The tree in Graphviz's DOT language."""

import textwrap

from learners.export.leaves import leaf_title, share_in_words
from learners.export.model import Model
from learners.export.phrases import Phrases, readable_target
from learners.support.wording import counted

_LINE = 40
_MOST_LINES = 8
_MOST_CATEGORIES = 20


def _label(*texts: str) -> str:
    """A wrapped, quoted label. Backslashes and HTML entities are escaped, since Graphviz interprets them."""
    lines = [
        line for text in texts for line in textwrap.wrap(text, _LINE, max_lines=_MOST_LINES, placeholder="…")
    ]
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'


def dot_text(model: Model) -> str:
    tree = model.tree
    phrases = Phrases(model)
    title = _label(readable_target(model), *model.provisos)
    lines = [
        "digraph tree {",
        f"  graph [label={title}, labelloc=t, ordering=out, fontname=Helvetica];",
        '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];',
        "  edge [fontname=Helvetica, fontsize=11];",
    ]
    for node in range(len(tree)):
        rows = counted(tree.tally.rows[node], "row")
        if tree.is_leaf[node]:
            share = "" if tree.target.regression else f", {share_in_words(model, node)}"
            label = _label(phrases.prediction(node), rows + share, leaf_title(model, node))
            lines.append(f'  {node} [label={label}, fillcolor="#e8f0f7"];')
        else:
            lines.append(f"  {node} [label={_label(phrases.column(node), rows)}];")
        if node:
            label = _label(phrases.branch(node).label(_MOST_CATEGORIES))
            lines.append(f"  {tree.parent[node]} -> {node} [label={label}];")
    return "\n".join([*lines, "}\n"])
