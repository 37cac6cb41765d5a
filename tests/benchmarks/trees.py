"""Single trees and their folds, beside scikit-learn, YDF, LightGBM, J48 and rpart."""

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learners import Study, TreeClassifier, TreeRegressor
from learners.data.frames import from_frame
from tests.benchmarks.harness import (
    as_frame,
    best_time,
    extra_memory,
    fit_time,
    j48_time,
    mixed_table,
    numeric_table,
    peer,
    report,
    rpart_time,
)


def ydf_time(X, y):
    if ydf := peer("ydf"):
        table = as_frame(X).assign(y=y)
        learner = ydf.CartLearner(
            label="y", max_depth=-1, min_examples=1, validation_ratio=0.0, num_threads=2
        )
        return best_time(lambda: learner.train(table, verbose=0))


def lightgbm_time(X, y):
    if lightgbm := peer("lightgbm"):
        return fit_time(
            lightgbm.LGBMClassifier(
                n_estimators=1, max_depth=8, num_leaves=256, min_child_samples=1, verbose=-1
            ),
            X,
            y,
        )


def tree_and_folds(dataset):
    return Study(dataset).grow("y", validation=0, min_leaf=1).cross_validation().error


def main():
    X, y = numeric_table(1_000_000)
    TreeClassifier().fit(X[:300], y[:300])
    print(
        f"Peak memory while growing on 1,000,000 × 20: "
        f"{extra_memory(lambda: TreeClassifier().fit(X, y)) / X.nbytes:.1f}× the table, beside it"
    )
    for rows in (100_000, 1_000_000):
        X, y = numeric_table(rows)
        ours = fit_time(TreeClassifier(), X, y)
        report(f"Full CART, {rows:,} × 20", ours, 25, sklearn=fit_time(DecisionTreeClassifier(), X, y))
        report("  the same", ours, 6, YDF=ydf_time(X, y))
        report("  at depth 8", fit_time(TreeClassifier(max_depth=8), X, y), 2, LightGBM=lightgbm_time(X, y))
    X, y = numeric_table(100_000)
    report(
        "Entropy",
        fit_time(TreeClassifier(criterion="entropy"), X, y),
        15,
        sklearn=fit_time(DecisionTreeClassifier(criterion="entropy"), X, y),
    )
    number = numeric_table(100_000, classes=0)[1]
    report(
        "Regression",
        fit_time(TreeRegressor(), X, number),
        15,
        sklearn=fit_time(DecisionTreeRegressor(), X, number),
    )
    c45 = TreeClassifier(
        algorithm="c45", min_samples_leaf=2, pruning="c45", subtree_raising=True, missing="fractional"
    )
    report("C4.5, pruned with raising", fit_time(c45, X, y), 15, J48=j48_time(as_frame(X), y))
    frame, labels = mixed_table(100_000)
    report(
        "8 categorical columns, 10% gaps",
        fit_time(TreeClassifier(), frame, labels),
        6,
        rpart=rpart_time(frame, labels),
    )
    dataset = from_frame(as_frame(X).assign(y=y))
    report(
        "A tree, ten folds and the curve",
        best_time(lambda: tree_and_folds(dataset)),
        8,
        rpart=rpart_time(as_frame(X), y, folds=10),
    )


if __name__ == "__main__":
    main()
