"""A one-file HTML report for someone who will not open the workbench."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from learners.evaluation.metrics import measure_name
from learners.evaluation.scorecard import Scorecard
from learners.export.phrases import readable_target
from learners.reports.seal import seal_in_words
from learners.reports.segments import cell_text, segment_fields, segments_summary
from learners.study.state import TreeState
from learners.study.study import Study
from learners.support.wording import counted, rate, titled

_MOST_RULES = 2000
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530 }
body { max-width: 62rem; margin: 2.5rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin-top: 2.2rem; font-size: 1.15rem }
.muted, th { color: #5f6b7b; font-weight: normal }
table { border-collapse: collapse; width: 100% }
th, td { padding: 5px 10px; border-bottom: 1px solid #d8dee6 }
th { text-align: left } td { vertical-align: top; overflow-wrap: break-word }
.number { text-align: right } td.number { white-space: nowrap }
img { max-width: 100% } .plots img { width: 30rem } .wide { overflow-x: auto }
.wide img { max-width: none }  /* a broad tree scrolls, so that its text keeps its size */
"""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], words: Sequence[int] = (0,)) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        kinds = ["" if at in words else ' class="number"' for at in range(len(cells))]
        return (
            "<tr>"
            + "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
            + "</tr>"
        )

    return "\n".join(["<table>", line("th", header), *(line("td", row) for row in rows), "</table>"])


def _image(description: str, svg: bytes) -> str:
    return (
        f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'
    )


def _error_row(name: str, card: Scorecard, state: TreeState) -> list[str]:
    measure = card.tree.target.measure
    limits = card.interval(state.pruned) if state.is_independent(card) else ()
    return [
        name,
        f"{len(card.rows):,}",
        rate(card.error(state.pruned), measure),
        " to ".join(rate(limit, measure) for limit in limits) or "–",
        rate(card.node_loss[0], measure),
    ]


def _errors(study: Study) -> str:
    state, scored = study.state, study.state.scored
    use = "they chose the cuts, so flattering" if state.tuned else "held out, but used to guide the pruning"
    name = measure_name(scored.problem)
    cards = {
        "Training: the rows that the tree learned from, so flattering": scored.training,
        f"Validation: {use}": scored.validation,
        "Test: held out from growing and pruning this tree": scored.test if study.test_revealed else None,
    }
    answer = "the mean" if scored.tree.target.regression else f"“{state.phrases.prediction(0)}”"
    header = [
        "Rows",
        "Count",
        titled(name),
        "95% interval",
        f"Always {answer}",
    ]
    table = _table(header, [_error_row(name, card, state) for name, card in cards.items() if card])
    return table + "".join(
        f'<p class="muted">{escape(note)}</p>' for note in (seal_in_words(study), *state.notes) if note
    )


def _segments(study: Study) -> str:
    segments = study.ranked_segments()
    fields = {one.key: one for one in segment_fields(segments, most=30)}
    if not any(remark.name for remark in study.state.remarks.values()):
        del fields["name"]
    shown = [one for key, one in fields.items() if key not in ("events", "low", "high")]
    ranks = np.sort(np.argsort(-segments.rows, kind="stable")[:_MOST_RULES]).tolist()
    rows = ([cell_text(one.value(rank), one.kind) for one in shown] for rank in ranks)
    table = _table(
        [one.title for one in shown], rows, [at for at, one in enumerate(shown) if one.kind == "text"]
    )
    figures = (one for one in segments_summary(segments) if one.value(0) is not None)
    notes = [
        f"They are ranked by the training rows, and counted on the {segments.source} rows.",
        "; ".join(f"{one.title}: {cell_text(one.value(0), one.kind)}" for one in figures) + ".",
    ]
    if len(ranks) < len(segments):
        notes.append(f"These are the {_MOST_RULES:,} largest.")
    if weights := study.state.setup.weight_column:
        notes.append(f"Shares and rates are weighted by {weights}.")
    return f'<p class="muted">{escape(" ".join(notes))}</p><div class="wide">{table}</div>'


def _edits(study: Study) -> str:
    steps = [study.history.states[at] for at in study.history.line_to(study.history.position)]
    first = max((at for at, state in enumerate(steps) if not state.edited), default=0)
    notes = [
        f"{remark.name or 'A node'}: {remark.note}"
        for remark in study.state.pruned.alone().remarks.values()
        if remark.note
    ]
    items = "".join(f"<li>{escape(state.label)}</li>" for state in steps[first:])
    return f"<ol>{items}</ol>" + "".join(f"<p>{escape(note)}</p>" for note in notes)


def report_html(study: Study, tree_picture: bytes | None, plots: Mapping[str, bytes]) -> str:
    """The pictures are SVG, and `plots` is by description."""
    state = study.state
    title = escape(f"Predicting {readable_target(state.phrases.model)}")
    leaves, rows = counted(state.pruned.leaves, "leaf"), counted(state.dataset.size, "row")
    about = f"A decision tree with {leaves}, from {state.dataset.name} ({rows})."
    about = " ".join([about, *study.model().provisos])
    curves = "".join(_image(*plot) for plot in plots.items())
    picture = (
        _image("The tree", tree_picture)
        if tree_picture
        else "<p>The tree is too large to draw on a page.</p>"
    )
    sections = {
        "How often it is wrong": _errors(study),
        "The tree": f'<div class="wide">{picture}</div>',
        "Its segments": _segments(study),
        "Would another size do better?": f'<div class="plots">{curves}</div>',
        "How it was made": _edits(study),
    }
    body = "\n".join(f"<h2>{heading}</h2>\n{content}" for heading, content in sections.items())
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n"
        f'<h1>{title}</h1>\n<p class="muted">{escape(about)}</p>\n{body}\n</html>\n'
    )
