"""The standard streams, and writing notes to standard error."""

import argparse
import errno
import io
import os
import stat
import sys
from typing import Any, TextIO

from learners.support import in_words
from workbench.cli.spelling import as_flag


class _WindowsPipe(io.FileIO):
    """Windows reports a pipe that nobody reads as EINVAL, which from any other file is a real failure."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def _is_the_original_pipe(stream: TextIO) -> bool:
    is_original = stream is sys.__stdout__
    return is_original and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)


def prepare_streams() -> None:
    """Make the streams exist, which with no console they do not, and write the same bytes on every system."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if os.name == "nt" and _is_the_original_pipe(sys.stdout):
        pipe = _WindowsPipe(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(pipe))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Translating line ends would also change those inside a cell of a scored table.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def silence(stream: TextIO) -> None:
    """Discard whatever else is written to a stream whose reader has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(*notes: object) -> None:
    """The work goes on even if nobody is reading, as after `2>&1 | head`."""
    try:
        for note in notes:
            print(in_words(note, as_flag), file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


def add_excel_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--for-excel",
        action="store_true",
        help="Start CSV with the byte-order mark that Excel needs in order to read it as UTF-8.",
    )
