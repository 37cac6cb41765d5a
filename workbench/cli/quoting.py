"""Single quotes under cmd.exe, which neither removes them nor joins the words between them."""

import re
from itertools import takewhile

from learners.support import Refusal

_QUOTED = re.compile(r"([^'=]*=)?'([^']*|'[^']*')'")  # as in 'NA', COL='text', or ''NA'' for 'NA' itself
_OPENING = re.compile(r"([^'=]*=)?'[^']*")


def without_single_quotes(words: list[str]) -> list[str]:
    """The words as another shell would have passed them. Quoted text that has come apart is refused."""
    plain = []
    for at, word in enumerate(words):
        is_formula = at > 0 and _takes_a_formula(words[at - 1])
        if _OPENING.fullmatch(word) and (is_formula or _is_closed_by(words[at + 1 :])):
            raise Refusal(
                f"The quote in {word} is not closed. In cmd.exe, put text that has spaces in double quotes, "
                """as in --where "region = 'north' and [net income] > 0"."""
            )
        quoted = _QUOTED.fullmatch(word)
        if quoted and not (is_formula and quoted[1]):  # in region='north', the quotes are the formula's own
            word = (quoted[1] or "") + quoted[2]
        plain.append(word)
    return plain


def with_kept_quotes(word: str) -> str:
    """What to type so that `without_single_quotes` gives this word."""
    quoted = _QUOTED.fullmatch(word)
    return f"{quoted[1] or ''}''{quoted[2]}''" if quoted else word


def _takes_a_formula(flag: str) -> bool:
    """A flag may be cut short."""
    return len(flag) > len("--") and any(whole.startswith(flag) for whole in ("--where", "--derive"))


def _is_closed_by(words: list[str]) -> bool:
    """Whether a quote ends one of the words before the next flag."""
    return any(word.endswith("'") for word in takewhile(lambda word: not word.startswith("--"), words))
