"""A study as a notebook shows it. Text takes the page's own colour, so it suits light and dark themes."""

import heapq
import textwrap
from html import escape

import numpy as np

from learners.analysis.layout import tidy_positions
from learners.data.dataset import Dataset
from learners.evaluation.metrics import measure_name
from learners.export.phrases import one_line, readable_class, readable_target
from learners.study.state import TreeState
from learners.support.wording import counted, rate, titled

_MOST_ACROSS = 12  # cards at the ends of branches
_MOST_COLUMNS = 30
_MOST_CATEGORIES = 6
_WIDTH, _HEIGHT, _ACROSS, _DOWN, _LINE = 136, 86, 144, 124, 15  # pixels
_LETTERS = 20  # on a card's line
_SMALLEST_SCALE = 0.75  # below which the picture scrolls
_COLOURS = ("#3b82f6", "#f97316", "#22a06b", "#a855f7", "#e5484d", "#0ea5b7", "#ca9a04", "#ec4899")


def study_in_words(dataset: Dataset, state: TreeState | None) -> str:
    if state is None:
        size = f"{counted(dataset.size, 'row')}, {counted(len(dataset.schema), 'column')}"
        return f"{one_line(dataset.name)}: {size}, no tree yet"
    card = state.scored.validation or state.scored.training
    error = f"{measure_name(state.problem)} {rate(card.error(state.pruned), state.target.measure)}"
    return (
        f"{one_line(state.dataset.name)}: predicts {readable_target(state.phrases.model)} with "
        f"{counted(state.pruned.leaves, 'leaf')} of {state.tree.leaves:,} grown, "
        f"{'validation' if state.scored.validation else 'training'} {error}"
    )


def study_html(dataset: Dataset, state: TreeState | None, test_revealed: bool) -> str:
    parts = [f"<p><strong>{escape(study_in_words(dataset, state))}</strong></p>"]
    if state is None:
        columns = [[column.name, column.kind.value] for column in dataset.schema[:_MOST_COLUMNS]]
        if others := len(dataset.schema) - len(columns):
            columns.append([f"and {others:,} more", ""])
        parts += [_table(["Column", "Kind"], columns), "<p>Call <code>grow(target)</code> to grow one.</p>"]
    else:
        parts += [_figures(state, test_revealed), _picture(state)]
        if state.setup.where:
            parts.append(f"<p>For the rows where {escape(state.setup.where)}.</p>")
    # The classes keep MathJax from taking the text between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(headings: list[str], lines: list[list[str]]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        style = "padding:2px 12px;text-align:right"
        return "<tr>" + "".join(f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(row("td", line) for line in lines)
    return f'<table style="color:inherit"><thead>{row("th", headings)}</thead><tbody>{body}</tbody></table>'


def _figures(state: TreeState, test_revealed: bool) -> str:
    scored, measure, event = state.scored, state.target.measure, state.event
    headings = [
        "",
        "Rows",
        titled(measure_name(state.problem)),
        "With no tree",
        *(["AUC"] * (event is not None)),
    ]
    cards = {
        "Training": scored.training,
        "Validation, which chose the cuts" if state.tuned else "Validation": scored.validation,
        "Test": scored.test if test_revealed else None,
    }
    lines = []
    for title, card in cards.items():
        if card is not None:
            errors = (card.error(state.pruned), card.node_loss[0])
            lines.append([title, f"{len(card.rows):,}", *(rate(error, measure) for error in errors)])
            if event is not None:
                auc = card.auc(state.pruned, event)
                lines[-1].append("–" if auc is None else f"{auc:.2f}")
    if (sealed := len(state.partition.test)) and not test_revealed:
        lines.append(["Test", f"{sealed:,}", "sealed", *[""] * (len(headings) - 3)])
    return _table(headings, lines)


def _shown(state: TreeState) -> list[int]:
    """The nodes to draw, in preorder. Busy and shallow splits are opened first, while there is room."""
    tree = state.tree
    shown, across, waiting = [0], 1, [(0.0, 0)]
    while waiting:
        node = heapq.heappop(waiting)[1]
        children = tree.children(node)
        if state.pruned.ends_here[node] or (node and across + len(children) - 1 > _MOST_ACROSS):
            continue
        children = children[np.argsort(-tree.tally.rows[children], kind="stable")[:_MOST_ACROSS]]
        across += len(children) - 1
        for child in children.tolist():
            shown.append(child)
            heapq.heappush(waiting, (-tree.tally.rows[child] / 2 ** tree.depth[child], child))
    return sorted(shown)


def _picture(state: TreeState) -> str:
    tree, nodes = state.tree, _shown(state)
    parents = np.append(-1, np.searchsorted(nodes, tree.parent[nodes[1:]]))
    across = tidy_positions(parents)
    x = (across - across.min()) * _ACROSS + _ACROSS / 2
    y = tree.depth[nodes] * _DOWN + 2
    shapes = []
    for place, node in enumerate(nodes):
        is_open = place in parents
        if place:
            above = parents[place]
            path = f"M{x[above]:.0f} {y[above] + _HEIGHT + 20}v8H{x[place]:.0f}V{y[place]}"
            shapes.append(f'<path d="{path}" fill="none" stroke="#8a8f98"/>')
        shapes.append(
            f'<g transform="translate({x[place]:.0f} {y[place]})">{_card(state, node, is_open)}</g>'
        )
    width, height = x.max() + _ACROSS / 2, y.max() + _HEIGHT + 24
    style = f"width:100%;height:auto;max-width:{width:.0f}px;min-width:{width * _SMALLEST_SCALE:.0f}px"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" style="{style}" '
        f'role="img" aria-label="The tree" font-family="sans-serif" font-size="12" text-anchor="middle" '
        f'fill="currentColor">{"".join(shapes)}</svg>'
    )
    caption = "Cards count training rows. # is the node's number, as <code>cut</code> takes it."
    if hidden := state.pruned.leaves - int(np.count_nonzero(state.pruned.ends_here[nodes])):
        caption += (
            f" Not drawn: {counted(hidden, 'leaf')}. <code>workbench.show(study)</code> shows them all."
        )
    return (
        f'<div style="overflow-x:auto;margin-top:8px">{svg}</div><p style="font-size:smaller">{caption}</p>'
    )


def _card(state: TreeState, node: int, is_open: bool) -> str:
    tree, phrases, is_leaf = state.tree, state.phrases, state.pruned.ends_here[node]
    condition = phrases.branch(node).label(_MOST_CATEGORIES) if node else "All rows"
    name = state.remarks[node].name if node in state.remarks else ""
    share = ""
    if not tree.target.regression:
        label = int(tree.prediction[node]) if state.event is None else state.event
        share = (
            f"{tree.outputs[node, label]:.1%} are {readable_class(phrases.model, tree.target.classes[label])}"
        )
    first, second, *_ = [*textwrap.wrap(one_line(condition), _LETTERS, max_lines=2, placeholder="…"), "", ""]
    rows = f"{counted(tree.tally.rows[node], 'row')} · #{node}"
    places = [first, second or (name and f"“{name}”"), f"→ {phrases.prediction(node)}", share, rows]
    lines = [(line, at == 2) for at, line in enumerate(places) if line]
    top = (_HEIGHT - _LINE * len(lines)) / 2 + 11
    texts = [_text(line, top + _LINE * at, bold) for at, (line, bold) in enumerate(lines)]
    if not is_leaf:
        below = counted(int(state.pruned.leaves_under(np.array([node]))[0]), "leaf")
        texts.append(_text(phrases.column(node) if is_open else f"+ {below}", _HEIGHT + 15, is_open))
    colour = _COLOURS[0 if tree.target.regression else int(tree.prediction[node]) % len(_COLOURS)]
    whole = " · ".join(filter(None, [condition, name, phrases.prediction(node), share, rows]))
    return (
        f"<title>{escape(one_line(whole))}</title>"
        f'<rect x="{-_WIDTH // 2}" width="{_WIDTH}" height="{_HEIGHT}" rx="6" '
        f'fill="{colour}" fill-opacity="{0.25 if is_leaf else 0.07}" stroke="{colour}"/>{"".join(texts)}'
    )


def _text(words: str, y: float, bold: bool) -> str:
    words = one_line(words)
    words = words if len(words) <= _LETTERS else words[: _LETTERS - 1] + "…"
    return f'<text y="{y:.0f}" font-weight="{600 if bold else 400}">{escape(words)}</text>'
