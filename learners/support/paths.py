"""Turning a path as typed into the file that it names, and recognising a file by its content."""

import os
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

AnyPath = str | os.PathLike[str]

STUDY_SUFFIX = ".secateur"
STUDY_DOCUMENT = "study.json"  # inside the zip

_BLOCKS = 64
_BLOCK_BYTES = 1 << 16


def resolved(path: AnyPath) -> Path:
    """The absolute path, with ~ and links followed. Everything that opens or compares paths uses this."""
    expanded = Path(os.path.expanduser(path))
    # A pipe such as /dev/stdout has no name of its own to resolve to.
    return expanded if is_stream(expanded) else Path(os.path.realpath(expanded))


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device or anything else that exists and is not a plain file."""
    return os.path.exists(path) and not os.path.isfile(path)


def same_file(first: AnyPath, second: AnyPath) -> bool:
    """Whether two paths name one file, even by a hard link, or before it exists."""
    with suppress(OSError):
        return resolved(first).samefile(resolved(second))
    return resolved(first) == resolved(second)


def is_study(path: AnyPath) -> bool:
    """Whether the file has a study's name, or holds a study under any other."""
    if Path(path).suffix.lower() == STUDY_SUFFIX:
        return True
    if os.path.isfile(file := resolved(path)):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            return STUDY_DOCUMENT in archive.namelist()
    return False


class Fingerprint(NamedTuple):
    """A file's size and checksum, by which it is known wherever it has been moved."""

    size: int
    checksum: int


def fingerprint_of_text(text: str) -> Fingerprint:
    content = text.encode(errors="replace")
    return Fingerprint(len(content), zlib.crc32(content))


def fingerprint(path: AnyPath) -> Fingerprint | None:
    """None unless the path is a readable plain file. Past 4 MB, evenly spaced blocks stand for the whole."""
    if not os.path.isfile(path := resolved(path)):
        return None
    with suppress(OSError), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        checksum = 0
        for block in range(_BLOCKS):
            file.seek(max(size - _BLOCK_BYTES, 0) * block // (_BLOCKS - 1))
            checksum = zlib.crc32(file.read(_BLOCK_BYTES), checksum)
        return Fingerprint(size, checksum)
    return None
