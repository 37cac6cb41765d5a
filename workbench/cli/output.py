"""Writing notes to standard error."""

import os
import sys
from typing import TextIO

from learners.support import in_words
from workbench.cli.spelling import as_flag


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
