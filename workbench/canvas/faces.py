"""Where each piece of text goes on a card of a given width."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRectF

from learners.support import counted
from workbench.canvas.cards import REMEMBERED_NODES, ROOT, Cards
from workbench.canvas.lettering import LINE, Lettering, Wrapped, Writing

PADDING = 7.0
_TOP, _BOTTOM = 4.0, 3.0
_RULE, _BAR = 4.0, 9.0  # the room under the condition, for a line or for the mix of classes
_RATE_LINE = 18.0
_SPACE = 6.0
_MOST_CATEGORIES = 40


class CardStyle(NamedTuple):
    width: float
    lines: int  # the most that a condition or a name may take
    inline: bool = False  # whether the condition names its column, which is otherwise under the parent
    digits: int = 2  # of the highest leaf number that there is room for
    terse: bool = False  # whether "validation" is abbreviated, to save a line
    brief: bool = False  # whether names take one line, so that no card is above `greatest_height`

    @property
    def greatest_height(self) -> float:
        return _TOP + LINE * (self.lines + 3) + _BAR + _RATE_LINE + _BOTTOM


@dataclass(frozen=True)
class Face:
    """A card's text, placed from its top left. It is the same for a leaf as for a split."""

    height: float
    writings: list[Writing]
    rule: float  # the middle of the line or bar under the condition
    number: QRectF  # kept clear for a leaf's number
    column: list[Writing]  # under the card, while it is a split
    shortened: bool  # whether the condition is not given in full
    flaws: int  # texts with a word split or their end left off


class _Piece(NamedTuple):
    text: str
    style: str
    width: float
    muted: bool = False


def _rows_of(pieces: list[_Piece], width: float) -> list[list[_Piece]]:
    """As many pieces to a row as fit. The last, the leaf's number, joins any row that has room for it."""

    def fits(row: list[_Piece]) -> bool:
        return sum(piece.width + _SPACE for piece in row) - _SPACE <= width

    *figures, number = pieces
    rows: list[list[_Piece]] = [[]]
    for piece in figures:
        if rows[-1] and not fits([*rows[-1], piece]):
            rows.append([])
        rows[-1].append(piece)
    roomy = [row for row in rows if fits([*row, number])]
    if roomy:
        roomy[-1].append(number)
    elif len(rows[-1]) > 1 and fits([rows[-1][-1], number]):
        rows.append([rows[-1].pop(), number])
    else:
        rows.append([number])
    return rows


class Faces:
    def __init__(self, cards: Cards, lettering: Lettering) -> None:
        self.cards = cards
        self.lettering = lettering
        self.of = lru_cache(REMEMBERED_NODES)(self._face)

    def condition(self, node: int, style: CardStyle) -> tuple[Wrapped, bool]:
        """With as many categories as fit, and whether anything is left out."""
        if node == 0:
            return Wrapped([ROOT], False, False), False
        branch = self.cards.branch(node)
        words: Callable[[int], str] = branch.clause if style.inline else branch.label
        count = len(branch.categories)
        for most in range(min(count, _MOST_CATEGORIES) or 1, 0, -1):
            wrapped = self.lettering.wrap(words(most), "plain", style.width - 2 * PADDING, style.lines)
            if not wrapped.cut:
                break
        return wrapped, wrapped.cut or most < count

    def _prediction(self, node: int) -> tuple[str, str]:
        """The words and their style. They are empty where the rate says it all."""
        cards = self.cards
        prediction = cards.text(node).prediction
        if prediction and node in cards.tree.overrides:
            return f"{prediction}, set by hand", "number"
        if cards.shows_mix:
            return prediction, "bold"
        return ("" if cards.rate_decides else f"predicts {prediction}"), "number"

    def _face(self, node: int, style: CardStyle) -> Face:
        cards, lettering = self.cards, self.lettering
        text = cards.text(node)
        inner, middle = style.width - 2 * PADDING, style.width / 2
        condition, shortened = self.condition(node, style)
        texts = [condition]
        pieces: list[_Piece] = []

        def wrapped(words: str, font: str, width: float = inner) -> list[str]:
            texts.append(lettering.wrap(words, font, width, 1 if style.brief else style.lines))
            return texts[-1].lines if words else []

        def add(words: str, font: str, muted: bool = False) -> None:
            pieces.extend(
                _Piece(line, font, lettering.width(line, font), muted) for line in wrapped(words, font)
            )

        heading = [(line, "plain") for line in condition.lines]
        heading += [(line, "bold") for line in wrapped(text.name, "bold")]
        writings = [lettering.centred(*line, middle, _TOP + LINE * at) for at, line in enumerate(heading)]
        divider = _BAR if cards.shows_mix else _RULE
        rule = _TOP + LINE * len(heading) + divider / 2

        add(*self._prediction(node))
        add(text.rate, "rate")
        add(counted(text.rows, "row"), "small")
        add(
            text.validation and f"{'val.' if style.terse else 'validation'} {text.validation}",
            "small",
            muted=True,
        )
        pieces.append(_Piece("", "number", lettering.width("0" * style.digits, "number") + 5))
        top, number = rule + divider / 2, QRectF()
        for row in _rows_of(pieces, inner):
            height = _RATE_LINE if any(piece.style == "rate" for piece in row) else LINE
            spare = inner - sum(piece.width for piece in row)
            left = PADDING if row[0].text else PADDING + spare
            for piece in row:
                if piece.text:
                    writings.append(lettering.placed(piece.text, piece.style, left, top, height, piece.muted))
                else:
                    number = QRectF(left, top + (height - LINE) / 2, piece.width, LINE)
                left += piece.width + spare / max(len(row) - 1, 1)
            top += height
        top += _BOTTOM

        is_labelled = not (style.inline or cards.tree.is_leaf[node])
        names = wrapped(cards.state.phrases.column(node), "bold", style.width + 4) if is_labelled else []
        column = [
            lettering.centred(line, "bold", middle, top + 2 + LINE * at) for at, line in enumerate(names)
        ]
        flaws = sum(one.broken + 2 * one.cut for one in texts)
        return Face(top, writings, rule, number, column, shortened, flaws)
