"""Writing a file so that a crash, a full disk or Cancel leaves the old one as it was."""

import os
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from learners.support.errors import Refusal
from learners.support.paths import AnyPath, is_stream, resolved, same_file

# A draft is named after the machine and the process that write it.
_OWN_DRAFTS = f".secateur-{zlib.crc32(socket.gethostname().encode()):08x}-"
_LONGEST_SAVE_SECONDS = 86_400


@contextmanager
def atomic_file(path: AnyPath) -> Iterator[BinaryIO]:
    """Open a draft beside the destination, which takes its place once the block has succeeded."""
    destination = resolved(path)
    draft = destination.parent / f"{_OWN_DRAFTS}{os.getpid()}-{secrets.token_hex(4)}.tmp"
    try:
        if is_stream(destination):  # which cannot be replaced
            with destination.open("wb") as stream:
                yield stream
            return
        if destination.exists() and not os.access(destination, os.W_OK):
            raise Refusal(f"Could not write {path}: the file is read-only.")
        remove_abandoned_drafts(destination.parent)
        with draft.open("xb") as file:
            if destination.exists():
                shutil.copymode(destination, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, destination)
    except OSError as error:
        raise Refusal(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, destination: Path) -> None:
    try:
        draft.replace(destination)
    except PermissionError as error:
        if os.name == "nt":  # where an open file cannot be replaced
            raise OSError("it may be open in another program, such as Excel") from error
        raise


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that were left in a folder by a process that was killed while writing."""
    for draft in folder.glob(".secateur-*.tmp"):
        with suppress(OSError, ValueError):
            if _is_abandoned(draft):
                draft.unlink()


def _is_abandoned(draft: Path) -> bool:
    import psutil

    if time.time() - draft.stat().st_mtime > _LONGEST_SAVE_SECONDS:
        return True
    if not draft.name.startswith(_OWN_DRAFTS):  # another machine may still be writing it
        return False
    process = draft.name.removeprefix(_OWN_DRAFTS).split("-")[0]
    return not psutil.pid_exists(int(process))


def write_file(path: AnyPath, content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def refuse_to_overwrite(destination: AnyPath, *inputs: object) -> None:
    """Refuse an output that is one of the inputs. Those that are not paths are passed over."""
    for source in inputs:
        if isinstance(source, str | os.PathLike) and same_file(destination, source):
            raise Refusal(f"{destination} is the file being read. Choose another name for the output.")
