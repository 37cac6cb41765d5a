"""secateur segments: a saved study's leaves, ranked by their rate, on its own rows or on a new table."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.support import Refusal, in_words
from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options, options_from_arguments
from workbench.cli.spelling import as_flag
from workbench.cli.tree_options import share
from workbench.controls.explanations import EXPLANATIONS

if TYPE_CHECKING:
    from learners.analysis import Segments, Trial
    from learners.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="The saved study.")
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA", help="A new table to try the tree on.")
    parser.add_argument(
        "--rows",
        choices=("training", "validation", "test"),
        help="The study's rows to count. By default the validation rows, if there are any.",
    )
    parser.add_argument("--event", metavar="CLASS", help=EXPLANATIONS["event"])
    for statistic in ("mean", "total"):
        about = f"Add this column's {statistic} in each segment. Repeatable."
        parser.add_argument(f"--{statistic}", action="append", default=[], metavar="COL", help=about)
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    group = parser.add_argument_group("the line").add_mutually_exclusive_group()
    group.add_argument(
        "--line-share", type=share, metavar="SHARE", help="Put about this share of the rows above it."
    )
    group.add_argument(
        "--line-rate", type=share, metavar="RATE", help="Put training rates this high above it."
    )
    group.add_argument("--line-costs", action="store_true", help="Put it where the error costs are lowest.")
    parser.add_argument(
        "--save",
        type=Path,
        metavar="FILE.secateur",
        help="Save the study, with any line as the tree's decision.",
    )
    add_reading_options(parser)


def _line(segments: "Segments", arguments: argparse.Namespace) -> int | None:
    from learners.analysis import line_by_costs, line_by_rate, line_by_share

    if arguments.line_share is not None:
        return line_by_share(segments, arguments.line_share)
    if arguments.line_rate is not None:
        return line_by_rate(segments, arguments.line_rate)
    return line_by_costs(segments) if arguments.line_costs else None


def run(arguments: argparse.Namespace) -> int:
    if arguments.data and (arguments.rows or arguments.mean or arguments.total or arguments.sample):
        raise Refusal("--rows, --mean, --total and --sample do not apply to a new table.")

    from learners.analysis import Extra
    from learners.reports import trial_in_words
    from learners.study import Study, with_line

    study = Study.open(arguments.study)
    if arguments.event is not None:
        study.choose_event(arguments.event)
    trial, notes = None, []
    if arguments.data:
        options = options_from_arguments(arguments, study.state.dataset.options)
        trial = study.try_on(arguments.data, options=options)
        notes = [*trial.notes, trial_in_words(study.state, trial)]
    if study.state.event is None and not study.state.target.regression:
        notes.append(
            "No class is the event, so a rate is how often the leaf is right. Name one with --event."
        )
    extras = [
        Extra(name, statistic) for statistic in ("mean", "total") for name in getattr(arguments, statistic)
    ]
    segments = study.ranked_segments(trial or arguments.rows, extras)
    place = _line(segments, arguments)
    if arguments.save:
        if place is not None:
            study.record(with_line(study.state, segments.nodes[:place]))
            segments = study.ranked_segments(trial or arguments.rows, extras)
        study.save(arguments.save)
    tell(*notes)
    if arguments.json:
        summary = _summary(study, segments, place, trial) | {
            "notes": [in_words(note, as_flag) for note in notes]
        }
        print(json.dumps(summary, indent=2, ensure_ascii=False))
    else:
        print(_text(segments, place))
    return 0


def _summary(
    study: "Study", segments: "Segments", place: int | None, trial: "Trial | None"
) -> dict[str, Any]:
    from learners.analysis import sides
    from learners.reports import known, segment_records, segments_summary

    state, records = study.state, segment_records(segments)
    summary: dict[str, Any] = {
        "event": None if state.event is None else state.target.classes[state.event],
        "source": segments.source,
        **{one.key: one.value(0) for one in segments_summary(segments)},
    }
    if trial:
        summary["psi"] = trial.psi
        summary["shifted_columns"] = [{"column": name, "psi": psi} for name, psi in trial.shifted_columns]
        for record in records:
            at = record["leaf"] - 1
            record |= {"share_then": known(trial.shares_then[at]), "rate_then": known(trial.rates_then[at])}
            record["moved"] = bool(trial.moved[at])
    if place is not None:
        both = (
            {key: known(value) for key, value in side._asdict().items()} for side in sides(segments, place)
        )
        summary["line"] = dict(zip(("above", "below"), both, strict=True))
    return summary | {"segments": records}


def _text(segments: "Segments", place: int | None) -> str:
    from learners.analysis import sides
    from learners.export import one_line
    from learners.reports import cell_text, segment_fields, segments_summary, side_in_words

    fields = {one.key: one for one in segment_fields(segments, most=8)}
    shown = [one for one in fields.values() if one.kind != "text" and one.key != "events"]
    cells = [[cell_text(one.value(rank), one.kind) for one in shown] for rank in range(len(segments))]
    table = [[one_line(one.title) for one in shown], *cells]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    header, *lines = ("  ".join(map(str.rjust, line, widths)) for line in table)
    for rank, line in enumerate(lines):
        words = filter(None, (one_line(fields[key].value(rank)) for key in ("name", "rule")))
        lines[rank] = f"{line}  {': '.join(words)}"
    if place is not None:
        above, below = (side_in_words(segments.state, side) for side in sides(segments, place))
        lines.insert(place, f"── The line. Above: {above}. Below: {below}.")
    present = (one for one in segments_summary(segments) if one.value(0) is not None)
    figures = "; ".join(f"{one.title}: {cell_text(one.value(0), one.kind)}" for one in present)
    return "\n".join([f"{one_line(segments.source)} · {figures}", "", f"{header}  Rule", *lines])
