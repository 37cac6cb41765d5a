"""CHAID beside the `chaid` package, and growing with directions beside growing without."""

import numpy as np

from learners import Study, TreeClassifier, TreeRegressor, from_frame
from tests.benchmarks.harness import as_frame, best_time, fit_time, numeric_table, peer, report


def peer_table(rows, columns):
    """Already in deciles, since the package does not bin numbers."""
    numbers, labels = numeric_table(rows, max(columns, 7))
    deciles = np.argsort(np.argsort(numbers[:, :columns], axis=0), axis=0) * 10 // rows
    return as_frame(deciles).assign(y=labels)


def peer_tree(frame, depth):
    kinds = dict.fromkeys(frame.columns.drop("y"), "ordinal")
    tree = peer("CHAID").Tree.from_pandas_df(frame, kinds, "y", max_depth=depth, min_parent_node_size=60)
    tree.build_tree()
    return tree


def main():
    frame = peer_table(100_000, 20)
    X, y = frame.drop(columns="y"), frame["y"]
    for depth in (2, 3, 5) if peer("CHAID") else ():
        ours = TreeClassifier(algorithm="chaid", min_samples_leaf=30, max_depth=depth, correction="none")
        seconds = best_time(lambda depth=depth: peer_tree(frame, depth))
        report(f"CHAID, depth {depth}", fit_time(ours, X, y), 50, chaid=seconds)

    for kind, classes in ((TreeClassifier, 2), (TreeRegressor, 0)):
        X, y = numeric_table(100_000, classes=classes)
        plain = fit_time(kind(min_samples_leaf=5), X, y)
        for name, signs in (("one true", [1]), ("five true", [1] * 5), ("five false", [-1] * 5)):
            directed = kind(min_samples_leaf=5, monotonic_cst=signs + [0] * (20 - len(signs)))
            print(f"{kind.__name__}, {name} directions: {fit_time(directed, X, y) / plain:.2f} of the time")
    X, y = numeric_table(100_000)
    study = Study(from_frame(as_frame(X).assign(y=y)))
    times = [best_time(lambda one=one: study.grow("y", monotone=one).prune()) for one in ({}, {"x0": "up"})]
    print(f"The recommended tree with a direction: {times[1] / times[0]:.2f} of the time")


if __name__ == "__main__":
    main()
