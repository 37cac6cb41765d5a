"""Saving and opening .secateur files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from learners.errors import Refusal
from learners.progress import Progress, unwatched
from learners.pruning.settings import Pruning
from learners.saving import atomic_file
from learners.study.container import Damaged, Reader, Writer, require
from learners.study.records import read_dataset, read_step, write_dataset, write_step
from learners.study.rival_records import read_rival, write_rival
from learners.study.setup import Setup
from learners.study.study import Study
from learners.study_names import STUDY_DOCUMENT, is_study_name
from learners.tree.growth import Growth

SIGNATURE, VERSION = "secateur-study", 1
_ZIP_START = b"PK\x03\x04"
_FAULTS = (
    ValueError,
    KeyError,
    IndexError,
    TypeError,
    AttributeError,
    EOFError,
    RuntimeError,
    OverflowError,
    zipfile.BadZipFile,
    zlib.error,
)


def _holds_something_else(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile):
        if is_study_name(path) or not path.is_file() or path.stat().st_size == 0:
            return False
        with zipfile.ZipFile(path) as archive:
            return STUDY_DOCUMENT not in archive.namelist()
    return os.path.isfile(path)


def save_study(study: Study, path: str | os.PathLike[str], progress: Progress = unwatched) -> None:
    if _holds_something_else(Path(path)):
        raise Refusal(f"{path} exists and is not a study. Choose a name that ends in .secateur.")
    with atomic_file(path) as file, Writer(file, study.dataset.values.nbytes, progress) as out:
        out.finish(
            {
                "format": SIGNATURE,
                "version": VERSION,
                "dataset": write_dataset(out, study.dataset),
                "setup": asdict(study.setup),
                "growth": asdict(study.growth),
                "pruning": asdict(study.pruning),
                "position": study.history.position,
                "history": [write_step(out, step) for step in study.history.steps],
                "candidates": [
                    {"name": name, **write_step(out, step)} for name, step in study.candidates.items()
                ],
                "reveals": [write_step(out, step) for step in study.reveals],
                "ensembles": [write_rival(out, rival) for rival in study.ensembles.values()],
            }
        )


@contextmanager
def _reading(path: str | os.PathLike[str], progress: Progress) -> Iterator[Reader]:
    name = Path(path).name
    foreign = Refusal(f"{name} is not a Secateur study.")
    try:
        with open(path, "rb") as file:
            if not (start := file.read(len(_ZIP_START))) or not _ZIP_START.startswith(start):
                raise foreign if start else Refusal(f"{name} is empty.")
            with zipfile.ZipFile(file) as archive:
                source = Reader(archive, progress) if STUDY_DOCUMENT in archive.namelist() else None
                if (
                    source is None
                    or not isinstance(source.document, dict)
                    or source.document.get("format") != SIGNATURE
                ):
                    raise foreign
                if (version := source.document["version"]) > VERSION:
                    raise Refusal(
                        f"{name} was saved by a newer Secateur, in format {version}. Upgrade to open it."
                    )
                yield source
    except OSError as error:
        raise Refusal(f"Could not open {path}: {error.strerror or error}.") from error
    except Refusal:
        raise
    except _FAULTS as error:
        where = f" (in {error})" if isinstance(error, Damaged) else ""
        raise Refusal(f"{name} is damaged or cut short{where}. Try another copy of it.") from error


def open_study(path: str | os.PathLike[str], progress: Progress = unwatched) -> Study:
    with _reading(path, progress) as source:
        saved = source.document
        study = Study(read_dataset(source, saved["dataset"]))
        study.setup = Setup(**saved["setup"])
        study.growth = Growth(**saved["growth"])
        study.pruning = Pruning(**saved["pruning"])
        study.history.steps = [read_step(source, record) for record in saved["history"]]
        study.history.position = saved["position"]
        require(saved["position"] in (range(len(saved["history"])) or (-1,)), "the history")
        study.candidates = {str(record["name"]): read_step(source, record) for record in saved["candidates"]}
        study.reveals = [read_step(source, record) for record in saved["reveals"]]
        study.ensembles = {
            record["settings"]["model"]: read_rival(source, record) for record in saved["ensembles"]
        }
        return study
