"""The ensembles beside the fastest peers, with every core for each side.

The real tables are read from the folder that SECATEUR_TABLES names. Every library gets the same numbers, with
categories as their codes; those that take categories are told which they are.
"""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.model_selection import train_test_split

import learners
from tests.benchmarks.harness import as_frame, best_time, fit_time, numeric_table, peer, report

REAL = ("wa_churn", "spam", "LetterRecognition", "credit-g")


def tables():
    """Each as a frame with categories, as an array of codes, and its labels."""
    numbers, labels = numeric_table(133_334)
    yield "100,000 × 20", numbers, numbers, labels
    for name in REAL if (folder := os.environ.get("SECATEUR_TABLES")) else ():
        frame = pd.read_parquet(Path(folder, f"{name}.parquet"))
        labels = pd.factorize(frame.pop("y"), sort=True)[0]
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
        frame.columns = [f"x{place}" for place in range(frame.shape[1])]
        codes = frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
        yield name, frame, codes.fillna(-1).to_numpy(np.float64), labels


def brier(model, X, y):
    probabilities = model.predict_proba(X)
    return ((probabilities - np.eye(probabilities.shape[1])[y]) ** 2).sum(axis=1).mean()


def beside(work, target, labels, ours, **peers):
    """Each model comes with its table. Three quarters of the rows are fitted, and the rest scored."""
    training, tested = train_test_split(np.arange(len(labels)), random_state=0)
    seconds, scores = {}, {}
    for name, (model, X) in ({"ours": ours} | peers).items():
        own, rest = (X.take(rows, axis=0) for rows in (training, tested))
        model.fit(own, labels[training])
        seconds[name] = best_time(lambda model=model, own=own: model.fit(own, labels[training]))
        scores[name] = brier(model, rest, labels[tested])
    report(work, seconds.pop("ours"), target, **seconds)
    print("  Brier score:", "; ".join(f"{scores['ours'] / scores[name]:.3f} of {name}'s" for name in peers))


def boosting(name, frame, labels):
    lightgbm, xgboost = peer("lightgbm"), peer("xgboost")
    for depth in (3, 6) if lightgbm and xgboost else ():
        beside(
            f"{name}: gradient boosting, depth {depth}",
            2,
            labels,
            (learners.GradientBoostingClassifier(max_depth=depth), frame),
            LightGBM=(lightgbm.LGBMClassifier(max_depth=depth, num_leaves=2**depth, verbose=-1), frame),
            XGBoost=(
                xgboost.XGBClassifier(max_depth=depth, learning_rate=0.1, enable_categorical=True),
                frame,
            ),
        )


def forests(name, frame, codes, labels):
    intel = peer("sklearnex.ensemble")
    for kind, theirs in (("Forest", "RandomForest"), ("ExtraTrees", "ExtraTrees")) if intel else ():
        ours = getattr(learners, f"{kind}Classifier")(random_state=0)
        other = getattr(intel, f"{theirs}Classifier")(n_jobs=-1, random_state=0)
        beside(f"{name}: {theirs}", 1.5, labels, (ours, frame), oneDAL=(other, codes))
        if kind == "Forest":
            mine, its = (best_time(lambda m=m, X=X: m.predict(X)) for m, X in ((ours, frame), (other, codes)))
            report("  predicting", mine, 1.5, oneDAL=its)


def others():
    X, y = numeric_table(100_000)
    few = {"n_estimators": 20}
    for work, name, settings in (
        ("Bagging, 20 trees", "Bagging", {"n_jobs": -1}),
        ("AdaBoost, 20 stumps", "AdaBoost", {}),
    ):
        ours = fit_time(getattr(learners, f"{name}Classifier")(**few), X, y)
        report(
            work, ours, 2, sklearn=fit_time(getattr(ensemble, f"{name}Classifier")(**few, **settings), X, y)
        )
    for name, method in (("IsolationForest", "score_samples"), ("RandomTreesEmbedding", "transform")):
        models = getattr(learners, name)(), getattr(ensemble, name)(n_jobs=-1)
        mine, other = (
            best_time(lambda model=model, method=method: getattr(model.fit(X), method)(X)) for model in models
        )
        report(f"{name}, fitted and applied", mine, 2, sklearn=other)
    report("Stacking, 20 trees a learner", fit_time(learners.StackingClassifier(**few), X, y))


def recommendation():
    X, y = numeric_table(1_000_000)
    study = learners.Study(learners.from_frame(as_frame(X).assign(y=y)))
    ours = best_time(lambda: study.grow("y", validation=0).prune())
    if lightgbm := peer("lightgbm"):
        smallest = study.state.scored.smallest_leaf
        settings = {
            "objective": "binary",
            "num_leaves": study.tree.leaves,
            "min_data_in_leaf": smallest,
            "verbose": -1,
        }
        theirs = best_time(lambda: lightgbm.cv(settings, lightgbm.Dataset(X, y), num_boost_round=1, nfold=10))
        report("The recommended tree on 1,000,000 rows", ours, 1.5, **{"lightgbm.cv": theirs})


def main():
    warnings.simplefilter("ignore")
    for name, frame, codes, labels in tables():
        boosting(name, frame, labels)
        forests(name, frame, codes, labels)
    others()
    recommendation()


if __name__ == "__main__":
    main()
