"""The three plots of a comparison with ensembles."""

import numpy as np

from learners.analysis import EnsembleComparison
from learners.ensembles import MODELS
from learners.evaluation import measure_name
from workbench.controls import theme
from workbench.pages.running import out_of_bag_axis
from workbench.plots.drawing import BARS, LEVEL, Drawing, Series


def _colour(model: str) -> object:
    if model == "tree":
        return "accent"
    return theme.class_colour((list(MODELS).index(model) + 1) % len(MODELS))


def errors_drawing(found: EnsembleComparison) -> Drawing:
    def bar(at: int, name: str, error: float, colour: object, margin: np.ndarray | None = None) -> Series:
        return Series(name, [at], np.array([error]), colour, BARS, margin, width=0.6, in_legend=False)

    series = [
        bar(at, one.procedure.label, one.error, _colour(model), np.array([np.ptp(one.interval) / 2]))
        for at, (model, one) in enumerate(found.estimates.items())
    ]
    names = ["Your tree", *(one.name for one in series[1:]), "Baseline"]
    series.append(bar(len(series), "no tree", found.estimates["tree"].mean("baseline"), "edge"))
    measure = found.state.target.measure
    return Drawing(
        series,
        "model",
        measure_name(found.state.problem),
        measure,
        dict(enumerate(names)),
        sideways=True,
    )


def growth_drawing(found: EnsembleComparison) -> Drawing | None:
    card, measure = found.state.scored.validation, found.state.target.measure
    series = [
        Series(MODELS[model].label, np.arange(1, len(errors) + 1), np.array(errors), _colour(model))
        for model, errors in found.growth.items()
        if errors
    ]
    if card is None or not series:
        return None
    series.append(Series("your tree", [], card.error(found.state.pruned), "accent", LEVEL))
    return Drawing(
        series,
        "trees, or rounds of boosting",
        f"validation {measure_name(card.problem)}",
        measure,
        from_zero=False,
    )


def parts_drawing(found: EnsembleComparison) -> Drawing:
    names, bias, variance = zip(*found.parts, strict=True)
    x = np.arange(len(names), dtype=np.float64)
    series = [
        Series("bias², with noise", x, np.array(bias), theme.class_colour(1), BARS, width=0.6),
        Series(
            "variance", x, np.array(variance), theme.class_colour(0), BARS, base=np.array(bias), width=0.6
        ),
    ]
    name, measure = out_of_bag_axis(found.state.problem)
    return Drawing(series, "model", name, measure, dict(enumerate(names)), sideways=True)
