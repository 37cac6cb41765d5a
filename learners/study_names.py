"""The names by which a saved study is known, for code that cannot afford to load one."""

import os
from pathlib import Path

STUDY_SUFFIX = ".secateur"
STUDY_DOCUMENT = "study.json"  # inside the zip


def is_study_name(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == STUDY_SUFFIX
