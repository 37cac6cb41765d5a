"""How the window names an option that a note or refusal recommends: by its control's caption."""

from learners.data import CLOCKS, SEPARATORS
from learners.support import Option, in_words, settings_of
from learners.tree import Growth

# The import dialog's captions, by the field of ReadOptions.
CAPTIONS = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "separator": "Separator",
    "header": "First row",
    "header_rows": "Header rows",
    "skip_rows": "Lines to skip",
    "decimal": "Decimals",
    "date_order": "Dates",
    "missing": "Also missing",
    "sample": "Random sample",
    "keep_case": "Keep yes, Yes and YES apart",
    "keep_spaces": "Keep spaces around labels",
    "keep_rows": "Keep total and units rows",
    "quotes": 'Quotes " enclose cells',
}
CHOICES: dict[str, dict[object, str]] = {
    "separator": {mark: name.capitalize() for name, mark in (SEPARATORS | {"space": " "}).items()},
    "header": {True: "Column names", False: "Data"},
    "decimal": {"point": "1,234.5", "comma": "1.234,5"},
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
}


def as_control(option: Option) -> str:
    """The option as a phrase that can follow "use", such as `“Sheet” under File ▸ Read again`."""
    name, value, column = option
    if name == "formats" and value in CLOCKS:
        return f"“{CLOCKS[value].capitalize()}” in the column's heading under File ▸ Read again"
    if name == "column_missing":
        return f"“{value}” as a missing value of “{column}” on the Data page"
    if name == "formats":  # the dialog sets these for the whole file
        name = "decimal" if value in CHOICES["decimal"] else "date_order"
    if name == "kinds":
        return f"its {_set_to('Kind', value)} on the Data page"
    growing = settings_of(Growth).get(name)
    choices = (growing and growing.choices) or {}
    if growing and (name not in CAPTIONS or value in choices):
        return _set_to(growing.label, choices[value].label if value in choices else value)
    shown = CHOICES.get(name, {}).get(value, value)
    return f"{_set_to(CAPTIONS.get(name, name), shown)} under File ▸ Read again"


def for_the_window(message: object) -> str:
    return in_words(message, as_control)


def _set_to(caption: str, value: object) -> str:
    if value is None or value is True:
        return f"“{caption}”"
    return f"“{caption}” switched off" if value is False else f"“{caption}” set to “{value}”"
