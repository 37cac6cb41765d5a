"""Refusing text that is almost all blank lines, of which a small archive can hold billions."""

import numpy as np

from learners.data.limits import MAX_BLANK_LINES
from learners.support.errors import Refusal

# Spaces, separators and quotes, and the bytes of the spaces and invisible marks beyond ASCII.
_FILLER = ' \t\v\f\0,;|"\u00a0\u2003\u2007\u2009\u200b\u202f\u3000\ufeff'.encode()
_BLANKS_PER_LINE = 10
_LINE_BYTES = 256  # a long line counts as several, since it takes as long to read


class BlankLineGuard:
    """Lines draw on an allowance, which those that hold something top up.

    A block is searched only when the allowance runs out, so an ordinary file pays next to nothing.
    """

    def __init__(self) -> None:
        self._allowance = MAX_BLANK_LINES
        self._lines = 0

    def check(self, block: bytes, lines: int) -> None:
        self._lines += lines
        self._allowance -= lines + len(block) // _LINE_BYTES
        if self._allowance >= MAX_BLANK_LINES / 2:
            return
        is_content = np.frombuffer(block.translate(None, _FILLER), np.uint8) != ord("\n")
        filled_lines = np.count_nonzero(is_content[:-1] & ~is_content[1:])
        content = int(filled_lines + np.count_nonzero(is_content) // _LINE_BYTES)
        self._allowance += (_BLANKS_PER_LINE + 1) * content
        if self._allowance < 0:
            raise Refusal(
                f"The first {self._lines:,} lines of the file are almost all blank. Remove the blank ones."
            )
