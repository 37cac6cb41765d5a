"""How the command line names an option that a note or refusal recommends."""

import os
import re
import shlex

from learners.support import Option
from workbench.cli.quoting import with_kept_quotes

_FLAGS = {"kinds": "--kind", "formats": "--column-format", "orders": "--order"}
_FREE_TEXT = ("missing", "separator", "sheet", "formats")  # whose values are always shown in quotes


def as_flag(option: Option) -> str:
    """The option as it would be typed in a shell, such as `--min-leaf 40`."""
    name, value, column = option
    if name == "missing" and value in ("learned", "fractional"):  # the growing setting of that name
        return f"--gaps {value}"
    flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    if value is False:
        return flag.replace("--", "--no-")
    text = str(value).replace("\t", "\\t") if column is None else f"{column}={value}"
    is_plain = re.fullmatch(r"[-\w.%=]+", text) is not None
    if text.startswith("-"):  # which would be taken for another flag
        return f"{flag}={text if is_plain else _quoted(text, column)}"
    return f"{flag} {text if is_plain and name not in _FREE_TEXT else _quoted(text, column)}"


def _quoted(text: str, column: str | None) -> str:
    if os.name == "nt":  # cmd.exe passes single quotes on as they are
        # Backslashes are doubled only before a quote.
        return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", with_kept_quotes(text)).replace('"', '""') + '"'
    if column is not None and not re.search(r'["$`\\!]', text):
        return f'"{text}"'
    return shlex.quote(text) if "'" in text else f"'{text}'"
