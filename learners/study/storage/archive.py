"""Saving and opening .secateur files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from learners.study.draft import Draft
from learners.study.ensembles import FittedEnsemble
from learners.study.history import History
from learners.study.seal import Seal
from learners.study.state import TreeState
from learners.study.storage.container import Damaged, Reader, Writer, require, revision_of
from learners.study.storage.ensemble_records import read_ensemble, write_ensemble
from learners.study.storage.migrations import from_format_1
from learners.study.storage.records import (
    read_draft,
    read_state,
    write_draft,
    write_state,
)
from learners.support.errors import ChangedOnDisk, Refusal
from learners.support.paths import STUDY_DOCUMENT, AnyPath, is_study, resolved
from learners.support.progress import Progress
from learners.support.saving import atomic_file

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


@dataclass(frozen=True, eq=False)
class Contents:
    """All that a study's file holds."""

    draft: Draft
    history: History = field(default_factory=History)
    seal: Seal = field(default_factory=Seal)
    candidates: dict[str, TreeState] = field(default_factory=dict)
    ensembles: dict[str, FittedEnsemble] = field(default_factory=dict)


def write_study(contents: Contents, path: AnyPath, expected: int | None, progress: Progress) -> int:
    """Returns the file's new revision. A file that is not at the `expected` one is left as it is."""
    destination = resolved(path)
    if os.path.isfile(destination) and destination.stat().st_size and not is_study(path):
        raise Refusal(f"{path} exists and is not a study. Choose a name that ends in .secateur.")
    with atomic_file(path) as file, Writer(file, contents.draft.dataset.values.nbytes, progress) as out:
        revision = out.finish(_document(out, contents))
        # Checked last, since the other save may come while this one is being written.
        if expected is not None and _revision_at(destination) not in (expected, None):
            raise ChangedOnDisk(
                f"{destination.name} has been saved by another window or program since it was opened here. "
                "Saving over it would lose that work, so save a copy under another name."
            )
    return revision


def _document(out: Writer, contents: Contents) -> dict[str, Any]:
    return {
        "format": SIGNATURE,
        "version": VERSION,
        **write_draft(out, contents.draft),
        "position": contents.history.position,
        "history": [write_state(out, state) for state in contents.history.states],
        "parents": contents.history.parents,
        "candidates": [{"name": name, **write_state(out, one)} for name, one in contents.candidates.items()],
        "reveals": [write_state(out, state) for state in contents.seal.looks],
        "used_rows": {key: out.array(used.view(np.int8)) for key, used in contents.seal.used.items()},
        "ensembles": [write_ensemble(out, kept) for kept in contents.ensembles.values()],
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


def _read_history(source: Reader, saved: dict[str, Any]) -> History:
    history = History()
    history.states = [read_state(source, record) for record in saved["history"]]
    history.parents = parents = saved["parents"]
    steps = range(len(history.states))
    require(type(saved["position"]) is int and saved["position"] in (steps or (-1,)), "the history")
    require(len(parents) == len(steps), "the history")
    require(all(type(parents[at]) is int and -1 <= parents[at] < at for at in steps), "the history")
    history.go_to(saved["position"])
    return history


def read_study(path: AnyPath, progress: Progress) -> tuple[Contents, int]:
    """The contents, and the file's revision."""
    with _reading(path, progress) as source:
        saved = source.document
        if saved["version"] == 1:
            from_format_1(source)
        history = _read_history(source, saved)
        candidates = {str(record["name"]): read_state(source, record) for record in saved["candidates"]}
        looks = tuple(read_state(source, record) for record in saved["reveals"])
        seal = Seal(looks, {key: source.array(name) != 0 for key, name in saved["used_rows"].items()})
        for state in (*history.states, *candidates.values()):
            is_refitted = state.edited and not (state.base.test or state.base.validation)
            if saved["version"] == 1 and not is_refitted:
                seal = seal.including(state)
            seal.used_test_rows(state)  # which fails if the rows do not match
        kept = [read_ensemble(source, record) for record in saved["ensembles"]]
        ensembles = {one.settings.model: one for one in kept}
        draft = replace(read_draft(source, saved), has_target=bool(history.states))
        return Contents(draft, history, seal, candidates, ensembles), source.revision
