"""The ensembles on 100,000 × 20, with every core for each side."""

import pickle

from sklearn import ensemble

import learners
from tests.benchmarks.harness import as_frame, best_time, fit_time, numeric_table, peer, report


def main():
    X, y = numeric_table(100_000)
    ours, theirs = learners.ForestClassifier(), ensemble.RandomForestClassifier(n_jobs=-1)
    seconds = fit_time(ours, X, y)
    report("Random forest, 100 trees", seconds, 5, sklearn=fit_time(theirs, X, y))
    if ydf := peer("ydf"):
        learner = ydf.RandomForestLearner(
            label="y", num_trees=100, max_depth=-1, min_examples=1, compute_oob_performances=False
        )
        report(
            "  the same", seconds, 2, YDF=best_time(lambda: learner.train(as_frame(X).assign(y=y), verbose=0))
        )
    if intel := peer("sklearnex.ensemble"):
        report("  the same", seconds, oneDAL=fit_time(intel.RandomForestClassifier(n_jobs=-1), X, y))
    report("  predicting", best_time(lambda: ours.predict(X)), sklearn=best_time(lambda: theirs.predict(X)))
    print(f"  size: {len(pickle.dumps(ours)) / 1e6:.0f} MB; sklearn {len(pickle.dumps(theirs)) / 1e6:.0f} MB")

    few = {"n_estimators": 20}
    report(
        "Bagging, 20 trees",
        fit_time(learners.BaggingClassifier(**few), X, y),
        sklearn=fit_time(ensemble.BaggingClassifier(n_jobs=-1, **few), X, y),
    )
    report(
        "Extra trees, 100 trees",
        fit_time(learners.ExtraTreesClassifier(), X, y),
        2,
        sklearn=fit_time(ensemble.ExtraTreesClassifier(n_jobs=-1), X, y),
    )
    report(
        "AdaBoost, 20 stumps",
        fit_time(learners.AdaBoostClassifier(**few), X, y),
        2,
        sklearn=fit_time(ensemble.AdaBoostClassifier(**few), X, y),
    )
    seconds = fit_time(learners.GradientBoostingClassifier(), X, y)
    report(
        "Gradient boosting, 100 trees",
        seconds,
        10,
        sklearn=fit_time(ensemble.GradientBoostingClassifier(), X, y),
    )
    if lightgbm := peer("lightgbm"):
        report(
            "  the same",
            seconds,
            LightGBM=fit_time(lightgbm.LGBMClassifier(max_depth=3, num_leaves=8, verbose=-1), X, y),
        )
    for name, method, target in (
        ("IsolationForest", "score_samples", 2),
        ("RandomTreesEmbedding", "transform", None),
    ):
        models = getattr(learners, name)(), getattr(ensemble, name)(n_jobs=-1)
        mine, other = (
            best_time(lambda model=model, method=method: getattr(model.fit(X), method)(X)) for model in models
        )
        report(f"{name}, fitted and applied", mine, target, sklearn=other)
    report("Stacking, 20 trees a learner", fit_time(learners.StackingClassifier(**few), X, y))


if __name__ == "__main__":
    main()
