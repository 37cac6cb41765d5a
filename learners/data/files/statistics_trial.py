"""Trying a statistics file in a process of its own.

Some damaged files crash ReadStat, which would take the window and its unsaved work along. The trial covers
the description of the variables and the first rows.
"""

import io
import os
import subprocess
import sys
from functools import lru_cache
from typing import IO

from learners.support.processes import NO_CONSOLE

_MOST_SECONDS = 30
_PROGRAM = """
import io, sys, pyreadstat
form, path, encoding = sys.argv[1:]
settings = {} if form == "sas7bcat" else {"row_limit": 100, "disable_datetime_conversion": True}
settings |= {"user_missing": True} if form == "sav" else {}
settings |= {"encoding": encoding} if encoding else {}
file = open(path, "rb") if path else io.BytesIO(sys.stdin.buffer.read())
getattr(pyreadstat, "read_" + form)(file, output_format="dict", **settings)
"""


def is_safe_to_read(file: IO[bytes], form: str, encoding: str = "") -> bool:
    """Whether pyreadstat comes back from this file, if only with an error."""
    if isinstance(file, io.BytesIO):
        return _comes_back(form, "", encoding, file.getvalue())
    status = os.fstat(file.fileno())
    return _file_comes_back(
        form, os.fspath(file.name), encoding, (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    )


@lru_cache(maxsize=16)  # the import dialog opens a file again after each choice
def _file_comes_back(form: str, path: str, encoding: str, version: tuple[int, ...]) -> bool:
    return _comes_back(form, path, encoding, b"")


def _comes_back(form: str, path: str, encoding: str, content: bytes) -> bool:
    command = [sys.executable, "-P", "-c", _PROGRAM, form, path, encoding]
    try:
        trial = subprocess.run(
            command,
            input=content,
            capture_output=True,
            timeout=_MOST_SECONDS,
            creationflags=NO_CONSOLE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return trial.returncode in (0, 1)  # 1 is an exception, which the real reading will meet and explain
