"""How good the recommended tree is on real tables, and how soon it comes.

SECATEUR_TABLES names a folder of Parquet files whose target is `y`. Each is split three times, 70% to 30%,
and `secateur fit --validation 0` is given the 70%. A `y` of over 30 different numbers is a quantity.
"""

import io
import os
import shutil
import subprocess
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

from learners import Study, from_frame
from tests.benchmarks.harness import as_frame, best_time, numeric_table, report, rpart_time
from workbench.cli import main as secateur

_RPART = """library(rpart); set.seed(1); paths <- commandArgs(TRUE)
d <- read.csv(paths[1], stringsAsFactors=TRUE); own <- scan(paths[2], quiet=TRUE) + 1
tree <- rpart(y ~ ., d[own, ], cp=0); tree <- prune(tree, tree$cptable[which.min(tree$cptable[, 4]), 1])
cat(sum(tree$frame$var == "<leaf>"), sqrt(mean((predict(tree, d[-own, ]) - d$y[-own])^2)))"""


def fitted_and_scored(training, tested, folder, *options):
    """The leaves of the tree that `fit` gives, and the tested rows as `predict` scores them."""
    paths = [
        str(folder / name) for name in ("training.parquet", "tested.parquet", "tree.secateur", "scored.csv")
    ]
    training.to_parquet(paths[0], index=False)
    tested.drop(columns="y").to_parquet(paths[1], index=False)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        assert not secateur(
            ["fit", paths[0], "--target", "y", "--validation", "0", "--save", paths[2], *options]
        )
        assert not secateur(["predict", paths[2], paths[1], "-o", paths[3]])
    return Study.open(paths[2]).figures().leaves, pd.read_csv(paths[3], dtype={"prediction": str})


def class_scores(training, tested, folder, *options):
    leaves, scored = fitted_and_scored(training, tested, folder, *options)
    shares = training["y"].value_counts(normalize=True)
    actual = tested["y"].to_numpy()[:, None] == shares.index.to_numpy()
    found = scored[[f"probability({label})" for label in shares.index]].to_numpy()
    skill = 1 - ((actual - found) ** 2).sum() / ((actual - shares.to_numpy()) ** 2).sum()
    return leaves, skill, np.mean(scored["prediction"].to_numpy() != tested["y"].to_numpy())


def rpart_scores(frame, training, folder):
    if not shutil.which("Rscript"):
        return np.nan, np.nan
    frame.to_csv(folder / "table.csv", index=False)
    np.savetxt(folder / "rows.txt", training, fmt="%d")
    command = ["Rscript", "-e", _RPART.replace("\n", "; "), folder / "table.csv", folder / "rows.txt"]
    return tuple(map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()))


def quality(tables, folder):
    classes, numbers = [], []
    for path in sorted(tables.glob("*.parquet")):
        frame = pd.read_parquet(path)
        if pd.api.types.is_numeric_dtype(frame["y"]) and frame["y"].nunique() > 30:
            for own, other in ShuffleSplit(3, test_size=0.3, random_state=1).split(frame):
                leaves, scored = fitted_and_scored(frame.iloc[own], frame.iloc[other], folder)
                misses = scored["prediction"].to_numpy(float) - frame["y"].to_numpy()[other]
                numbers.append(
                    (path.stem, leaves, np.mean(misses**2) ** 0.5, *rpart_scores(frame, own, folder))
                )
            continue
        frame["y"] = frame["y"].astype(str)
        for own, other in StratifiedShuffleSplit(3, test_size=0.3, random_state=1).split(frame, frame["y"]):
            rows = frame.iloc[own], frame.iloc[other], folder
            classes.append((path.stem, *class_scores(*rows), class_scores(*rows, "--leaves", "8")[1]))
    means = (
        pd.DataFrame(classes, columns=["table", "leaves", "skill", "error", "skill at 8"])
        .groupby("table")
        .mean()
    )
    print(means.round(3).to_string())
    print(
        f"Median leaves {means['leaves'].median():.1f} (13); skill {means['skill'].mean():.4f} (0.41); "
        f"error {means['error'].mean():.1%} (18.0%); tables below 0: {(means['skill'] < 0).sum()} (0); "
        f"skill at 8 leaves {means['skill at 8'].mean():.4f} (0.30)"
    )
    names = ["table", "leaves", "RMSE", "rpart's leaves", "rpart's RMSE"]
    print(pd.DataFrame(numbers, columns=names).groupby("table").mean().round(2).to_string())


def speed():
    X, y = numeric_table(100_000)
    dataset = from_frame(as_frame(X).assign(y=y))

    def recommend():
        return Study(dataset).grow("y", validation=0).prune()

    min_leaf = recommend().state.scored.smallest_leaf
    rpart = rpart_time(as_frame(X), y, folds=10, min_leaf=min_leaf)
    report("The recommended tree on 100,000 × 20", best_time(recommend), 15, rpart=rpart)


if __name__ == "__main__":
    if tables := os.environ.get("SECATEUR_TABLES"):
        with tempfile.TemporaryDirectory() as folder:
            quality(Path(tables), Path(folder))
    speed()
