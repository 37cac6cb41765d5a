"""The zip inside a study file: one JSON document, and the arrays that it names. Nothing in it is executed."""

import json
import zipfile
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np

from learners.support.paths import STUDY_DOCUMENT
from learners.support.progress import Progress
from learners.tree.packing import narrowest

_MOST_DOCUMENT_BYTES = 1_000_000_000


class Damaged(ValueError):
    """A study's content contradicts itself."""


def require(holds: object, part: str) -> None:
    if not holds:
        raise Damaged(part)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be saved in a study")


def revision_of(archive: zipfile.ZipFile) -> int:
    """A number that changes with the content. The zip's own checksums give it, so nothing is read."""
    return zlib.crc32(repr([(member.filename, member.CRC) for member in archive.filelist]).encode())


class Writer:
    """Members are not compressed: saving is then as quick as the disk, and no member can unpack to more."""

    def __init__(self, file: BinaryIO, expected_bytes: int, progress: Progress) -> None:
        self._zip, self._progress = zipfile.ZipFile(file, "w"), progress
        self._expected, self._written = expected_bytes, 0
        self._shared: dict[str, dict[object, int]] = {}
        self._columns: dict[str, tuple[np.ndarray, str]] = {}
        self.lists: dict[str, list[Any]] = {}

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def array(self, array: np.ndarray) -> str:
        self._progress(min(self._written / max(self._expected, 1), 0.99))
        name = f"arrays/{len(self._zip.filelist)}.npy"
        with self._zip.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
            np.lib.format.write_array(member, array, allow_pickle=False)
        self._written += array.nbytes
        return name

    def column(self, name: str, values: np.ndarray) -> str:
        """A table's column. A chore makes a new table, but those that it left alone are stored once."""
        last = self._columns.get(name)
        if last is None or not np.array_equal(last[0], values, equal_nan=True):
            last = self._columns[name] = values, self.array(narrowest(values))
        return last[1]

    def once(self, kind: str, thing: object, record: Callable[[], Any]) -> int:
        """The position of a thing in the document's list of its kind. Many steps share one tree, say."""
        known = self._shared.setdefault(kind, {})
        if thing not in known:
            made = record()
            known[thing] = len(self.lists.setdefault(kind, []))
            self.lists[kind].append(made)
        return known[thing]

    def finish(self, document: dict[str, Any]) -> int:
        """Returns the revision of the file."""
        self._zip.writestr(
            STUDY_DOCUMENT, json.dumps(document | self.lists, indent=1, allow_nan=False, default=_plain)
        )
        return revision_of(self._zip)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._zip, self._progress = archive, progress
        self._total, self._read = sum(member.file_size for member in archive.filelist), 0
        self._shared: dict[tuple[str, int], Any] = {}
        require(archive.getinfo(STUDY_DOCUMENT).file_size < _MOST_DOCUMENT_BYTES, "its description")
        self.document = json.loads(archive.read(STUDY_DOCUMENT))
        self.revision = revision_of(archive)

    def array(self, name: str, dimensions: int = 1, finite: bool = True) -> np.ndarray:
        self._progress(min(self._read / self._total, 1))
        with self._zip.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        require(array.dtype.kind in "iuf" and array.ndim == dimensions, name)
        require(not finite or array.dtype.kind != "f" or np.isfinite(array).all(), name)
        self._read += array.nbytes
        return np.ascontiguousarray(array)

    def floats(self, name: str, dimensions: int = 1, finite: bool = True) -> np.ndarray:
        return self.array(name, dimensions, finite).astype(np.float64, copy=False)

    def tree_array(self, names: dict[str, str], array: str) -> np.ndarray:
        return self.array(names[array], 1 + (array == "counts"), finite=array != "threshold")

    def checksum(self, name: str) -> int:
        return self._zip.getinfo(name).CRC

    def positions(self, name: str, limit: int) -> np.ndarray:
        array = self.array(name).astype(np.int64)
        require(((array >= 0) & (array < limit)).all(), name)
        return array

    def once(self, kind: str, position: int, build: Callable[[Any], Any]) -> Any:
        if (kind, position) not in self._shared:
            self._shared[kind, position] = build(self.document[kind][position])
        return self._shared[kind, position]
