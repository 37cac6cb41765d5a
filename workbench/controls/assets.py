"""The icons and sample tables."""

from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the resources inside this package; a checkout has them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


class Sample(NamedTuple):
    title: str
    description: str
    file: str
    target: str

    @property
    def path(self) -> Path:
        return RESOURCES / "samples" / self.file


SAMPLES = (
    Sample("German credit", "1,000 loans, good or bad. The place to start.", "credit-g.csv", "class"),
    Sample(
        "Palmer penguins", "344 birds of three species, with a few missing values.", "penguins.csv", "species"
    ),
    Sample(
        "Diabetes progression",
        "442 patients, with a number to predict.",
        "diabetes-progression.csv",
        "progression",
    ),
    Sample("Weather", "14 days: the classic example for ID3.", "weather.csv", "play"),
    Sample("Textbook 24", "24 rows to check pessimistic pruning by hand.", "textbook-24.csv", "label"),
)


def icon_path(name: str) -> str:
    return (RESOURCES / "icons" / f"{name}.svg").as_posix()
