"""Refusals that a reading option can resolve. They carry what a dialog needs in order to ask."""

from learners.data.options import DECIMALS, FORMATS
from learners.support.errors import Refusal
from learners.support.notes import Option, Part, joined_by


class NeedsOption(Refusal):
    """A refusal whose `cause` is the message without its advice, for a dialog that offers the option."""

    def __init__(self, cause: str, *advice: Part) -> None:
        super().__init__(f"{cause} ", *advice)
        self.cause = cause


class WrongEncoding(NeedsOption):
    def __init__(self, encoding: str, line: int) -> None:
        super().__init__(
            f"Line {line} is not {encoding.upper()} text, so the file has another encoding or is no table.",
            "Name the encoding with ",
            Option("encoding"),
            ", such as windows-1252, gb18030 or utf-16le.",
        )
        self.encoding = encoding
        self.line = line


class AmbiguousColumn(NeedsOption):
    """A column that fits several formats. `choices` maps each to how it reads the cell `example`."""

    def __init__(self, column: str, example: str, choices: dict[str, str]) -> None:
        readings = " or ".join(f"{shown} (with {FORMATS[chosen]})" for chosen, shown in choices.items())
        setting = "decimal" if choices.keys() <= DECIMALS.keys() else "date_order"
        options = joined_by(" or ", (Option(setting, chosen) for chosen in choices))
        super().__init__(f"In column “{column}”, {example} could be {readings}.", "Use ", *options, ".")
        self.column = column
        self.example = example
        self.choices = choices


class TooBig(NeedsOption):
    """A table that does not fit in memory. `sample` is a number of rows that would."""

    def __init__(self, needed_bytes: float, free_bytes: float, sample: int) -> None:
        super().__init__(
            f"The table needs about {needed_bytes / 1e6:,.0f} MB of memory, "
            f"and {free_bytes / 1e6:,.0f} MB is free.",
            "Read a random sample of its rows with ",
            Option("sample", sample),
            ".",
        )
        self.sample = sample
