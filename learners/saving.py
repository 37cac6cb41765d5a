"""Writing a file so that a crash, a full disk or Cancel leaves the old one as it was."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from learners.errors import Refusal


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    destination = Path(os.path.realpath(path))
    draft = destination.with_name(f".secateur-{secrets.token_hex(6)}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            with open(path, "wb") as stream:
                yield stream
            return
        if destination.exists() and not os.access(destination, os.W_OK):
            raise Refusal(f"Could not write {path}: the file is read-only.")
        with draft.open("xb") as file:
            if destination.exists():
                shutil.copymode(destination, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise Refusal(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def refuse_to_overwrite(destination: str | os.PathLike[str], *inputs: object) -> None:
    for source in inputs:
        with suppress(OSError):
            if isinstance(source, str | os.PathLike) and os.path.samefile(destination, source):
                raise Refusal(f"{destination} is the file being read. Choose another name for the output.")
