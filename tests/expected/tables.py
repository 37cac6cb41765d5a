"""The tables on which Secateur is compared with other programs. README.md gives their credits."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from tests.helpers.tables import SAMPLES

FOLDER = Path(__file__).parent


def read(path):
    """Read a CSV file in which only an empty cell is missing, and TRUE and FALSE stay text."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    for name in table:
        if pd.to_numeric(table[name].dropna(), errors="coerce").notna().all():
            table[name] = table[name].astype(float)
    return table


def _bundled(load):
    bunch = load(as_frame=True)
    return bunch.data, pd.Series(bunch.target_names[bunch.target], dtype=str, name="class")


def _file(path, target, complete=False):
    table = read(path).dropna(subset=None if complete else [target], ignore_index=True)
    return table.drop(columns=target), table[target]


# Each gives X and y.
TABLES = {
    "weather.nominal": lambda: _file(SAMPLES / "weather.csv", "play"),
    "weather.numeric": lambda: _file(FOLDER / "weather.numeric.csv", "play"),
    "credit-g": lambda: _file(SAMPLES / "credit-g.csv", "class"),
    "progression": lambda: _file(SAMPLES / "diabetes-progression.csv", "progression"),
    "penguins": lambda: _file(SAMPLES / "penguins.csv", "species"),
    "penguins-island": lambda: _file(SAMPLES / "penguins.csv", "island"),
    "penguins-complete": lambda: _file(SAMPLES / "penguins.csv", "species", complete=True),
    "penguins-mass": lambda: _file(SAMPLES / "penguins.csv", "body_mass_g", complete=True),
    "credit-g-missing": lambda: _with_missing_values(*TABLES["credit-g"]()),
    "fisher-iris": lambda: _bundled(datasets.load_iris),
    "wine": lambda: _bundled(datasets.load_wine),
    "breast-cancer": lambda: _bundled(datasets.load_breast_cancer),
}


def _with_missing_values(X, y):
    """The first 300 rows, with about a tenth of the cells blanked. RandomState's stream never changes."""
    X = X.head(300)
    return X.mask(np.random.RandomState(0).random_sample(X.shape) < 0.1), y.head(300)
