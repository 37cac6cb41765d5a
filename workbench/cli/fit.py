"""secateur fit: the workbench's job with no display."""

import argparse
import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.ensembles import MODELS
from learners.evaluation import FULL, PRUNED
from learners.support import Refusal, in_words, same_file
from workbench.cli.output import tell
from workbench.cli.reading import add_reading_options
from workbench.cli.spelling import as_flag
from workbench.cli.tree_options import add_tree_options, draft_from_arguments

if TYPE_CHECKING:
    from learners.study import Study

_TERMINAL_RULES = 30
_TERMINAL_CATEGORIES = 8
_QUICK_FOLDS = 200_000  # training cells, up to which folds are run unasked to see if a tree beats none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="The table to learn from.")
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")
    parser.add_argument(
        "--curve", action="store_true", help="Add the errors and folds along the weakest-link sequence."
    )
    parser.add_argument(
        "--merge",
        action="store_true",
        help="After pruning, merge sibling leaves that predict the same class.",
    )
    parser.add_argument(
        "--round", action="store_true",
        help="After pruning, round the thresholds as far as cross-validation cannot tell the difference.",
    )  # fmt: skip
    parser.add_argument(
        "--reveal-test", action="store_true", help="Score the final tree on the sealed test rows."
    )
    parser.add_argument(
        "--refit", action="store_true", help="Count the final tree's leaves on all rows before saving."
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        choices=list(MODELS),
        help="Save this ensemble too, fitted on the training rows with its usual settings. Repeatable.",
    )
    parser.add_argument("--save", type=Path, metavar="FILE.secateur", help="Save the study.")
    parser.add_argument(
        "--export",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="Export in the format of the file's ending. Repeatable.",
    )
    add_tree_options(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from learners.reports import rare_class_warning, rounding_cost
    from learners.support import refuse_to_overwrite
    from workbench.cli.export import export_to, format_of

    formats = [format_of(path) for path in arguments.export]
    outputs = [path for path in (arguments.save, *arguments.export) if path]
    for path in outputs:
        if sum(same_file(path, other) for other in outputs) > 1:
            raise Refusal(f"{path} is named for two outputs. Give each a name of its own.")
        refuse_to_overwrite(path, arguments.data, arguments.validation_file, arguments.test_file)
    draft = draft_from_arguments(arguments)

    from learners.study import Study

    study = Study(draft.dataset).plan_next(draft).fit(draft.recipe)
    notes: list[str] = [*study.dataset.notes, *study.state.notes]
    if arguments.curve:
        study.cross_validation()
    if arguments.leaves is not None and arguments.prune not in (None, "none"):
        notes.append(f"--leaves decides the size, so --prune {arguments.prune} made no cuts.")
    if arguments.leaves not in (None, leaves := study.state.pruned.leaves):
        notes.append(
            f"No pruning of this tree has {arguments.leaves:,} leaves. The nearest below has {leaves:,}."
        )
    if draft.recipe.size == FULL and arguments.prune is None and leaves > 1:
        notes.append("The tree is unpruned. Choose its size with --prune auto, or with --leaves.")
    if arguments.merge:
        study.merge_leaves()
    notes += _verdict(study, draft.recipe.size == PRUNED and study.pruning.criterion == "auto")
    if arguments.round:
        rounding = study.preview_rounding()
        notes.append(rounding_cost(study.state, rounding))
        study.round_thresholds(rounding)
    if warning := rare_class_warning(study.state.scored, study.state.pruned):
        notes.append(f"{warning} Try --class-weight balanced.")
    if study.state.tuned:
        notes.append("The validation rows chose the cuts, so their error flatters the tree.")
    summary = _summary(study, arguments)
    figures = _figures_text(study, summary)
    for model in arguments.keep:
        study.keep_ensemble(model)
    if arguments.refit:
        study.refit_on_all_rows()
        notes.append("The rules are refitted on all rows. The figures are from before, with rows held out.")
        if arguments.merge:
            study.merge_leaves()
    tell(*notes)
    if arguments.save:
        study.save(arguments.save)
    for name, path in zip(formats, arguments.export, strict=True):
        export_to(study, name, path)
    if arguments.json:
        print(
            json.dumps(
                summary | {"notes": [in_words(note, as_flag) for note in notes]}, indent=2, ensure_ascii=False
            )
        )
    else:
        print(figures, _rules(study).rstrip(), sep="\n\n")
    return 0


def _verdict(study: "Study", recommended: bool) -> list[str]:
    """Whether the tree is any better than none and, for the recommended tree, why it has its size."""
    from learners.reports import advice_for, no_better_than_none

    state, pricing = study.state, study.pricing
    if recommended and pricing.folds:
        return [advice_for(pricing, state.pruned, state.cuts[:0]).sentence] if len(state.tree) > 1 else []
    if not pricing.folds and len(state.partition.training) * len(state.problem.features) <= _QUICK_FOLDS:
        pricing = replace(pricing, folds=study.snapshot().cross_validation())
    return [warning] if (warning := no_better_than_none(pricing, state.pruned)) else []


def _rules(study: "Study") -> str:
    """A terminal gets only as much as can be read there. A file or a pipe gets everything."""
    from learners.export import rules_text

    if not sys.stdout.isatty():
        return study.rules()
    short = rules_text(study.model(), _TERMINAL_RULES, _TERMINAL_CATEGORIES)
    is_cut = study.state.pruned.leaves > _TERMINAL_RULES or short != study.rules()
    return short + (
        "\nLong lists are cut short here. Use --export rules.txt for all of them." if is_cut else ""
    )


def _summary(study: "Study", arguments: argparse.Namespace) -> dict[str, Any]:
    from learners.analysis import curves_of
    from learners.evaluation import is_weighted
    from learners.reports import baseline_error, r_squared

    scored = study.state.scored
    target = scored.tree.target
    summary: dict[str, Any] = {
        "target": target.name,
        "task": target.task,
        "classes": target.known_classes,
        "event": None if study.state.event is None else target.classes[study.state.event],
        "measure": target.measure,
        "weighted": is_weighted(scored.problem),
        "rows": {name: len(rows) for name, rows in vars(scored.partition).items()},
        "where": study.state.setup.where or None,
        **asdict(study.figures()),
        "min_leaf": scored.smallest_leaf,
        "baseline_error": baseline_error(scored),
        "test_error": study.reveal_test() if arguments.reveal_test else None,
    }
    for role in ("training", "validation", "test") if target.regression else ():
        error = summary[f"{role}_error"]
        summary[f"{role}_rmse"] = None if error is None else error**0.5
        summary[f"{role}_r2"] = r_squared(getattr(scored, role), error)
    if arguments.curve:
        summary["curve"] = curves_of(scored, study.pruning.sequence_risk).records(study.pricing.folds)
    return summary


def _figures_text(study: "Study", summary: dict[str, Any]) -> str:
    from learners.reports import rows_left, table_lines
    from learners.support import counted, name_shown, rate, titled

    measure = summary["measure"]
    figures = [(line.label, line.now) for line in table_lines(study.pricing, study.figures())]
    for label in ("baseline", "test"):
        if summary[f"{label}_error"] is not None:
            figures.append(
                (f"{titled(name_shown(measure))}, {label}", rate(summary[f"{label}_error"], measure))
            )
    lines = [", ".join(counted(count, f"{name} row") for name, count in summary["rows"].items() if count), ""]
    if left := rows_left(study.state):
        lines[0] = f"{left}: {lines[0]}"
    lines += ["These figures are weighted."] if summary["weighted"] else []
    lines += [f"{label:<18}{value:>12}" for label, value in figures if value != "–"]
    if "curve" in summary:
        columns = ["training", "validation", "cross_validated", "standard_error"]
        columns += [] if summary["task"] == "regression" else ["cross_validated_brier"]
        names = (name.replace("cross_validated_b", "CV B").replace("_", " ") for name in columns)
        lines += ["", f"{'leaves':>7}{'α':>12}" + "".join(f"{name:>17}" for name in names)]
        for point in summary["curve"]:
            cells = ("–" if point[name] is None else _curve_cell(point, name, measure) for name in columns)
            lines.append(
                f"{point['leaves']:>7}{point['alpha']:>12.4g}" + "".join(f"{cell:>17}" for cell in cells)
            )
    return "\n".join(lines)


def _curve_cell(point: dict[str, Any], name: str, measure: str) -> str:
    from learners.support import MSE, figure, rate, shown

    if name == "standard_error" and measure == MSE:
        error = point["cross_validated"]
        return figure(shown(error + point[name], measure) - shown(error, measure), 2)
    return figure(point[name]) if name.endswith("brier") else rate(point[name], measure)
