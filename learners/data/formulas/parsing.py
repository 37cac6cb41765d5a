"""From a formula's text to sqlglot's syntax tree, forgiving the ways in which people type."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokens import Token, Tokenizer, TokenType

from learners.data.formulas.formula import MAX_BRACKETS, MAX_CHARACTERS, FormulaError

_WORDS = "AND OR NOT IN IS BETWEEN CASE WHEN THEN ELSE END NULL TRUE FALSE"
_SIGNS = {
    TokenType.EQ: "= ==",
    TokenType.NEQ: "<> != ≠",
    TokenType.LT: "<",
    TokenType.LTE: "<= ≤",
    TokenType.GT: ">",
    TokenType.GTE: ">= ≥",
    TokenType.PLUS: "+",
    TokenType.DASH: "- − –",
    TokenType.STAR: "* ×",
    TokenType.SLASH: "/ ÷",
    TokenType.MOD: "%",
    TokenType.CARET: "^ **",
    TokenType.AND: "& &&",
    TokenType.OR: "| ||",
    TokenType.NOT: "!",
    TokenType.L_PAREN: "( （",
    TokenType.R_PAREN: ") ）",
    TokenType.COMMA: ", ，",
    TokenType.DOT: ".",
    TokenType.UNKNOWN: "' \" ` [ ] ‘ ’ “ ” ; : { } ? @ # ~ \\",
}
_TOKENS = {sign: kind for kind, signs in _SIGNS.items() for sign in signs.split()}
_NAMES = (TokenType.VAR, TokenType.IDENTIFIER)
_OPENING = (TokenType.L_PAREN, TokenType.CASE)
_CLOSING = (TokenType.R_PAREN, TokenType.END)
_MOST_TOKENS_IN_A_NAME = 12
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|‘[^’]*’|“[^”]*”|(['"`\[‘“])""")


class _Tokenizer(Tokenizer):
    """It knows only this language's words, so a column may be called `order` or `date`."""

    SINGLE_TOKENS: ClassVar = {sign: kind for sign, kind in _TOKENS.items() if len(sign) == 1}
    KEYWORDS: ClassVar = {
        **{sign: kind for sign, kind in _TOKENS.items() if len(sign) > 1},
        **{word: TokenType[word] for word in _WORDS.split()},
    }
    QUOTES: ClassVar = ["'", ("‘", "’"), "’"]
    IDENTIFIERS: ClassVar = ['"', "`", ("[", "]"), ("“", "”"), "”"]
    COMMENTS: ClassVar = []


class _Parser(Parser):
    """Every function is left as a name with arguments, and ^ is a power."""

    FUNCTIONS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {}
    NO_PAREN_FUNCTION_PARSERS: ClassVar = {"CASE": Parser.NO_PAREN_FUNCTION_PARSERS["CASE"]}
    BITWISE: ClassVar = {}
    EXPONENT: ClassVar = {TokenType.CARET: exp.Pow}


def parsed(text: str, names: Sequence[str]) -> Any:
    """The syntax tree. Any of `names` may be typed without quotes, even if it has spaces or signs."""
    if len(text) > MAX_CHARACTERS:
        cause = f"The formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        raise FormulaError(cause, text, MAX_CHARACTERS, len(text))
    tokens = _with_whole_names(_tokens(text), text, names)
    if not tokens:
        raise FormulaError("The formula is empty.", text, 0, len(text))
    _check(tokens, text)
    try:
        return _Parser().parse_into(exp.Condition, tokens, text)[0]
    except ParseError as error:
        found = error.errors[0] if error.errors else {}
        place = found.get("line"), found.get("col")
        token = next((token for token in tokens if (token.line, token.col) == place), tokens[-1])
        is_cut_short = token is tokens[-1] and "Unexpected" not in found.get("description", "")
        cause = "The formula is not complete." if is_cut_short else "The formula cannot be read here."
        raise FormulaError(cause, text, token.start, token.end + 1) from None
    except RecursionError:
        raise FormulaError("The formula is too deeply nested.", text, 0, len(text)) from None


def _tokens(text: str) -> list[Token]:
    try:
        tokens = _Tokenizer().tokenize(text)
    except TokenError:
        start = next((found.start() for found in _QUOTED.finditer(text) if found[1]), 0)
        raise FormulaError("This quote is never closed.", text, start, len(text)) from None
    # Text is read as a date wherever one is expected, so the word in DATE '2025-03-31' adds nothing.
    marks = {
        place - 1
        for place, token in enumerate(tokens)
        if token.token_type is TokenType.STRING and tokens[place - 1].text.upper() in ("DATE", "TIMESTAMP")
    }
    return [one for at, one in enumerate(tokens) if at not in marks or one.token_type is not TokenType.VAR]


def _with_whole_names(tokens: list[Token], text: str, names: Sequence[str]) -> list[Token]:
    """Join the tokens that spell a name such as `capital-gain`, unless each word is a column by itself."""
    known = {name.casefold() for name in names}
    joined, place = [], 0
    while place < len(tokens):
        run = tokens[place : place + 1]
        for length in range(min(_MOST_TOKENS_IN_A_NAME, len(tokens) - place), 1, -1):
            longer = tokens[place : place + length]
            spelled = text[longer[0].start : longer[-1].end + 1]
            if spelled.casefold() in known and any(
                one.token_type is TokenType.VAR and one.text.casefold() not in known for one in longer
            ):
                run = longer
                break
        first, last = run[0], run[-1]
        whole = Token(
            TokenType.IDENTIFIER, text[first.start : last.end + 1], last.line, last.col, first.start, last.end
        )
        joined.append(first if len(run) == 1 else whole)
        place += len(run)
    return joined


def _check(tokens: list[Token], text: str) -> None:
    """Refuse stray signs, and brackets that are unmatched or too deep."""

    def fault(cause: str, token: Token) -> FormulaError:
        return FormulaError(cause, text, token.start, token.end + 1)

    unclosed: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        kind = token.token_type
        after = following and following.token_type
        if kind is TokenType.UNKNOWN or (kind is TokenType.DOT and after is not TokenType.NUMBER):
            raise fault(f"“{token.text}” has no meaning here.", token)
        if (
            following
            and kind in (*_NAMES, TokenType.NUMBER, TokenType.STRING)
            and after in (*_NAMES, TokenType.NUMBER, TokenType.STRING)
        ):
            cause = (
                f"“{following.text}” cannot follow “{token.text}”. A sign or a pair of quotes may be lacking."
            )
            raise fault(cause, following)
        if kind is TokenType.COMMA and not unclosed:
            raise fault("A comma only parts the items in brackets. Write a number like 1250.5.", token)
        if kind in _OPENING:
            unclosed.append(token)
            if len(unclosed) > MAX_BRACKETS:
                raise fault(f"Brackets and CASEs can be nested only {MAX_BRACKETS} deep.", token)
        elif kind in _CLOSING and (
            not unclosed or unclosed.pop().token_type is not _OPENING[_CLOSING.index(kind)]
        ):
            raise fault(f"This “{token.text}” closes nothing.", token)
    if unclosed:
        is_case = unclosed[-1].token_type is TokenType.CASE
        raise fault("This CASE has no END." if is_case else "This bracket is never closed.", unclosed[-1])
