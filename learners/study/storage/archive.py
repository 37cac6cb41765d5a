"""Saving and opening .secateur files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from learners.pruning.settings import Pruning
from learners.study.exposure import Exposure
from learners.study.storage.container import Damaged, Reader, Writer, require, revision_of
from learners.study.storage.ensemble_records import read_ensemble, write_ensemble
from learners.study.storage.migrations import from_format_1
from learners.study.storage.records import read_dataset, read_setup, read_state, write_dataset, write_state
from learners.study.study import Study
from learners.support.errors import ChangedOnDisk, Refusal
from learners.support.paths import STUDY_DOCUMENT, is_study, resolved
from learners.support.progress import Progress, unwatched
from learners.support.saving import atomic_file
from learners.tree.growth import Growth

SIGNATURE, VERSION = "secateur-study", 2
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


def _revision_at(path: Path) -> int | None:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return revision_of(archive)
    return None


def save_study(
    study: Study, path: str | os.PathLike[str], progress: Progress = unwatched, overwrite: bool = False
) -> None:
    destination = resolved(path)
    if os.path.isfile(destination) and destination.stat().st_size and not is_study(path):
        raise Refusal(f"{path} exists and is not a study. Choose a name that ends in .secateur.")
    with atomic_file(path) as file, Writer(file, study.dataset.values.nbytes, progress) as out:
        revision = out.finish(_document(out, study))
        # Checked last, since the other save may come while this one is being written.
        expected = study.revisions.get(destination)
        if not overwrite and expected is not None and _revision_at(destination) not in (expected, None):
            raise ChangedOnDisk(
                f"{destination.name} has been saved by another window or program since it was opened here. "
                "Saving over it would lose that work, so save a copy under another name."
            )
    study.revisions[destination] = revision


def _document(out: Writer, study: Study) -> dict[str, Any]:
    return {
        "format": SIGNATURE,
        "version": VERSION,
        "dataset": write_dataset(out, study.dataset),
        "setup": asdict(study.setup),
        "growth": asdict(study.growth),
        "pruning": asdict(study.pruning),
        "position": study.history.position,
        "history": [write_state(out, state) for state in study.history.states],
        "parents": study.history.parents,
        "candidates": [{"name": name, **write_state(out, state)} for name, state in study.candidates.items()],
        "reveals": [write_state(out, state) for state in study.reveals],
        "exposure": {key: out.array(used.view(np.int8)) for key, used in study.exposure.used.items()},
        "ensembles": [write_ensemble(out, rival) for rival in study.ensembles.values()],
    }


@contextmanager
def _reading(path: str | os.PathLike[str], progress: Progress) -> Iterator[Reader]:
    name = Path(path).name
    foreign = Refusal(f"{name} is not a Secateur study.")
    try:
        with resolved(path).open("rb") as file:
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
                try:
                    yield source
                except Refusal as refusal:  # a setting or a column that could never have been saved
                    raise Damaged(str(refusal).rstrip(".")) from refusal
    except OSError as error:
        raise Refusal(f"Could not open {path}: {error.strerror or error}.") from error
    except Refusal:
        raise
    except _FAULTS as error:
        where = f" ({error})" if isinstance(error, Damaged) else ""
        raise Refusal(f"{name} is damaged or cut short{where}. Try another copy of it.") from error


def open_study(path: str | os.PathLike[str], progress: Progress = unwatched) -> Study:
    with _reading(path, progress) as source:
        saved = source.document
        if saved["version"] == 1:
            from_format_1(saved)
        study = Study(read_dataset(source, saved["dataset"]))
        study.revisions[resolved(path)] = source.revision
        study.setup = read_setup(saved["setup"], study.dataset)
        study.growth = Growth(**saved["growth"])
        study.pruning = Pruning(**saved["pruning"])
        study.history.states = [read_state(source, record) for record in saved["history"]]
        study.history.parents = parents = saved["parents"]
        steps = range(len(study.history.states))
        require(type(saved["position"]) is int and saved["position"] in (steps or (-1,)), "the history")
        require(len(parents) == len(steps), "the history")
        require(all(type(parents[at]) is int and -1 <= parents[at] < at for at in steps), "the history")
        study.history.go_to(saved["position"])
        study.candidates = {str(record["name"]): read_state(source, record) for record in saved["candidates"]}
        study.reveals = [read_state(source, record) for record in saved["reveals"]]
        study.exposure = Exposure({key: source.mask(name) for key, name in saved["exposure"].items()})
        for state in (*study.history.states, *study.candidates.values()):
            if saved["version"] == 1 and (not state.edited or state.scored.test or state.scored.validation):
                study.exposure = study.exposure.including(state)
            study.exposure.among_test_rows(state)  # which fails if the rows do not match
        study.ensembles = {
            record["settings"]["model"]: read_ensemble(source, record) for record in saved["ensembles"]
        }
        return study
