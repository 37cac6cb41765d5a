"""Each algorithm, criterion, pruning and resampling method, and its time at ten times the rows."""

from dataclasses import replace
from functools import partial

from learners import Study
from learners.data.frames import from_frame
from learners.evaluation.pricing import Pricing
from learners.pruning.settings import CRITERIA, Pruning
from learners.reports.html import report_html
from tests.benchmarks.harness import best_time, mixed_table


def works(rows):
    frame, labels = mixed_table(rows)
    dataset = from_frame(frame.assign(y=labels))
    growths = [{"algorithm": name} for name in ("cart", "c45", "id3")] + [
        {"criterion": name} for name in ("entropy", "gain_ratio", "misclassification")
    ]
    for settings in [
        *growths,
        {"algorithm": "c45", "missing": "fractional"},
        {"significance": 0.05},
        {"max_leaves": 50},
    ]:
        yield (
            f"Grow, {', '.join(f'{name} {value}' for name, value in settings.items())}",
            lambda settings=settings: Study(dataset).grow("y", **settings),
        )
    study = Study(dataset).grow("y")
    state = study.state
    for name in CRITERIA:  # on a copy each time, which has worked out nothing yet
        yield (
            f"Prune, {name}",
            lambda name=name: Pricing(
                state.scored.with_tree(replace(state.tree)), Pruning(name, alpha_rule="validation")
            ).prune(state.pruned),
        )
    raising = Pricing(state.scored, Pruning("c45", raising=True))
    yield "Prune, with raising", partial(raising.prune, state.pruned)
    yield "Prune to 100 leaves", partial(raising.with_leaves, state.pruned, 100)
    yield "Report, without its pictures", partial(report_html, study, None, {})
    for method, repeats in (("holdout", 1), ("cv", 1), ("bootstrap", 10), ("nested", 1)):
        yield f"Resample, {method}", partial(study.evaluate, method, repeats=repeats)


def main():
    for _, work in works(3000):  # loads whatever is compiled
        work()
    for (name, small), (_, large) in zip(works(10_000), works(100_000), strict=True):
        few, many = best_time(small, 3), best_time(large, 3, patience=1)
        print(f"{name}: {few:.3g} s on 10,000 rows, {many:.3g} s on 100,000 ({many / few:.0f}×)", flush=True)


if __name__ == "__main__":
    main()
