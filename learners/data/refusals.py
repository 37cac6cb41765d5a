"""Refusals that a reading option can resolve. They carry what a dialog needs in order to ask."""

from learners.data.options import DECIMALS, FORMATS
from learners.support.errors import Refusal


class NeedsOption(Refusal):
    """`cause` suits a window that offers the choice itself; the full message also names the option."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


class WrongEncoding(NeedsOption):
    def __init__(self, encoding: str, line: int) -> None:
        super().__init__(
            f"Line {line} is not {encoding.upper()} text, so the file has another encoding or is no table.",
            "Name the encoding with --encoding, such as windows-1252, gb18030 or utf-16le.",
        )
        self.encoding = encoding
        self.line = line


class AmbiguousColumn(NeedsOption):
    """`choices` maps each format that fits, a value for `ReadOptions.formats`, to how it reads `example`."""

    def __init__(self, column: str, example: str, choices: dict[str, str]) -> None:
        readings = " or ".join(f"{shown} (with {FORMATS[chosen]})" for chosen, shown in choices.items())
        option = "--decimal" if choices.keys() <= DECIMALS.keys() else "--date-order"
        super().__init__(
            f"In column “{column}”, {example} could be {readings}.",
            f"Choose with {' or '.join(f'{option} {chosen}' for chosen in choices)}.",
        )
        self.column = column
        self.example = example
        self.choices = choices


class TooBig(NeedsOption):
    """`sample` is a number of rows that would fit."""

    def __init__(self, needed_bytes: float, free_bytes: float, sample: int) -> None:
        super().__init__(
            f"The table needs about {needed_bytes / 1e6:,.0f} MB of memory, "
            f"and {free_bytes / 1e6:,.0f} MB is free.",
            f"Read a random sample of its rows with --sample {sample}.",
        )
        self.sample = sample
