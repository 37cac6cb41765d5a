"""Segments in words and tables, the same on the page, on the command line and in files."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from learners.analysis.line import Side
from learners.analysis.segments import Segments
from learners.export.conditions import node_conditions
from learners.export.phrases import readable_class, readable_name_of, readable_target
from learners.study.state import TreeState
from learners.support.wording import amount, counted, figure, titled


class Field(NamedTuple):
    """One column of the segment table."""

    key: str
    title: str
    kind: str  # "text", "count", "share", "rate", "ratio" or "number"
    value: Callable[[int], Any]  # by rank; None where there is none


def rate_name(state: TreeState) -> str:
    """What a segment's rate is of, such as "churn is Yes"."""
    target, model = state.target, state.phrases.model
    if target.regression:
        return f"mean {readable_target(model)}"
    return (
        "predicted rightly"
        if state.event is None
        else f"{readable_target(model)} is {readable_class(model, target.classes[state.event])}"
    )


def segment_name(state: TreeState, node: int) -> str:
    return state.remarks[node].name if node in state.remarks else ""


def segment_rule(state: TreeState, node: int, most: int | None = None) -> str:
    """The whole rule. `most` limits the categories that one condition names."""
    return " AND ".join(state.phrases.premise(node_conditions(state.tree, node), most, say_new=False).clauses)


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def segment_fields(segments: Segments, most: int | None = None) -> list[Field]:
    state, nodes = segments.state, segments.nodes.tolist()
    regression = state.target.regression
    rate, events = ("number", "Total") if regression else ("rate", "Events")
    in_training = np.where(state.tree.tally.rows[segments.nodes] > 0, segments.training_rates, np.nan)
    figures = [
        ("rows", "Rows", "count", segments.rows),
        ("share", "Share", "share", segments.shares),
        ("events", events, "number" if regression else "count", segments.events),
        ("rate", titled(rate_name(state)) if regression else rate_name(state), rate, segments.rates),
        ("low", "95% from", rate, segments.limits[:, 0]),
        ("high", "95% to", rate, segments.limits[:, 1]),
        ("training_rate", "In training", rate, in_training),
        ("lift", "Lift", "ratio", segments.lifts),
        ("cumulative_rows", "Rows so far", "share", segments.cumulative_rows),
        ("cumulative_events", f"{events} so far", "share", segments.cumulative_events),
    ]
    for extra, values in segments.extras.items():
        figures.append(
            (
                f"{extra.statistic}({extra.column})",
                f"{titled(extra.statistic)} {readable_name_of(state.dataset.schema, extra.column)}",
                "number",
                values,
            )
        )
    return [
        Field("leaf", "Segment", "count", lambda rank: int(segments.numbers[rank])),
        Field("name", "Name", "text", lambda rank: segment_name(state, nodes[rank])),
        Field("rule", "Rule", "text", lambda rank: segment_rule(state, nodes[rank], most)),
        Field("prediction", "Predicts", "text", lambda rank: state.phrases.prediction(nodes[rank])),
        *(
            Field(key, title, kind, lambda rank, values=values: known(values[rank]))  # type: ignore[misc]
            for key, title, kind, values in figures
        ),
    ]


def segment_records(segments: Segments) -> list[dict[str, Any]]:
    fields = segment_fields(segments)
    return [{one.key: one.value(rank) for one in fields} for rank in range(len(segments))]


def cell_text(value: Any, kind: str) -> str:
    if kind == "text":
        return str(value)
    if value is None or math.isnan(value):
        return "–"
    if kind in ("share", "rate"):
        return f"{value:.1%}"
    if kind == "ratio":
        return f"{value:.2f}"
    return amount(value) if kind == "count" else figure(value)


def rate_text(state: TreeState, rate: float) -> str:
    return cell_text(rate, "number" if state.target.regression else "rate")


def side_in_words(state: TreeState, side: Side) -> str:
    """Such as "3 segments, 18.0% of the rows; churn is Yes: 62.0%"."""
    size = f"{counted(side.segments, 'segment')}, {cell_text(side.share, 'share')} of the rows"
    return f"{size}; {rate_name(state)}: {rate_text(state, side.rate)}"


def segments_summary(segments: Segments) -> list[Field]:
    """The figures for all the segments together. Their values take no notice of a rank."""
    state = segments.state
    figures = [
        ("rows", "Rows", "count", segments.rows.sum()),
        ("rate", rate_name(state), "number" if state.target.regression else "rate", segments.overall_rate),
        ("auc", "AUC", "number", segments.auc),
        ("gini", "Gini", "number", segments.gini),
        ("ks", "KS", "number", segments.ks),
    ]
    return [
        Field(key, title, kind, lambda _, value=value: None if value is None else known(value))  # type: ignore[misc]
        for key, title, kind, value in figures
    ]
