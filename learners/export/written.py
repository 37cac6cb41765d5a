"""Rows as the text of a file, in the reader's many spellings, for checking an export that reads text."""

import math
from dataclasses import replace
from datetime import timedelta

import numpy as np

from learners.data.cells import from_texts
from learners.data.columns.recoding import Recoder
from learners.data.options import ReadOptions
from learners.data.schema import DAY, EPOCH, Column, Kind, show_number
from learners.export.inputs import Labels
from learners.export.model import Model
from learners.support.arrays import Floats

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAYS = (
    "{y}-{m}-{d}",
    "{y}/{m}/{d}",
    "{d}/{name}/{y}",
    "{name} {d}, {y}",
    "{y}年{m}月{d}日",
    "{d} {name} {y}",
)
_DAYS_IN_ORDER = {"dmy": "{d}.{m}.{y}", "mdy": "{m}/{d}/{y}"}
_TIMES = ("", " %H:%M", "T%H:%M:%S.%fZ", ":%H:%M:%S -0700", ", %I:%M:%S p.m.", " %H:%M:%S,%f+05:30")
_NEGATIVES = ("-{}", "({})", "−{}", "{}-")
_MISSING = ("", " ", "NA")


def text_format(column: Column, options: ReadOptions) -> str:
    """The decimal mark, or the order of day and month, in which text is read. A date may have none."""
    shared = options.date_order if column.kind is Kind.DATE else options.decimal or "point"
    return options.formats.get(column.name) or column.format or shared or ""


def as_written(model: Model, block: Floats) -> tuple[list[tuple[str, ...]], Floats]:
    """A [column, row] block as rows of text, and what the reader makes of that text."""
    columns = []
    encoded = np.empty_like(block)
    for place, column in enumerate(model.schema):
        options = model.options.of_column(column.name)
        values = block[place].tolist()
        if column.kind is Kind.CATEGORICAL:
            texts = _labels(column, options, values)
        else:
            chosen = text_format(column, options)
            options = replace(options, formats={column.name: chosen} if chosen else {})
            write = _date if column.kind is Kind.DATE else _time if column.is_time else _number
            gaps = (*_MISSING, *options.missing)
            texts = [
                gaps[turn % len(gaps)] if math.isnan(value) else write(value, column, chosen, turn)
                for turn, value in enumerate(values)
            ]
        columns.append(texts)
        encoded[place] = Recoder(column, options).encode(from_texts(texts))[0]
    return list(zip(*columns, strict=True)) or [()] * block.shape[1], encoded


def _labels(column: Column, options: ReadOptions, codes: list[float]) -> list[str]:
    labels = Labels(column, options)
    spellings = [*labels.spellings, ["(a new category)"]]  # an unseen category's code is -1
    choices = (labels.gaps if math.isnan(code) else spellings[int(code)] for code in codes)
    return [texts[turn % len(texts)] for turn, texts in enumerate(choices)]


def _number(value: float, column: Column, decimal: str, turn: int) -> str:
    if math.isinf(value):
        return show_number(value)
    turn, grouped = divmod(turn, 2)
    turn, marked = divmod(turn, 2)
    text = f"{abs(value):,}" if grouped else show_number(abs(value))
    if decimal == "comma":
        text = text.translate(str.maketrans(".,", ",."))
    if marked and column.unit:
        text += f" {column.unit}"
    return _NEGATIVES[turn % len(_NEGATIVES)].format(text) if value < 0 else text


def _time(seconds: float, column: Column, first: str, turn: int) -> str:
    if not (0 <= seconds < DAY and seconds.is_integer()):
        return column.show(seconds)
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    spellings = (
        column.show(seconds),
        f"{hour % 12 or 12}:{minute:02}:{second:02} {'PM' if hour >= 12 else 'a.m.'}",
        f"{hour}h {minute} min {second}s",
        f"0 days {hour:02}:{minute:02}:{second:02}",
        f"{minutes}:{second:02}" if first == "minutes" else f"PT{minutes}M{second}S",
    )
    return spellings[turn % len(spellings)]


def _date(seconds: float, column: Column, order: str, turn: int) -> str:
    moment = EPOCH + timedelta(seconds=seconds)
    days = (*_DAYS, _DAYS_IN_ORDER[order]) if order in _DAYS_IN_ORDER else _DAYS
    turn, choice = divmod(turn, len(days))
    day = days[choice].format(
        y=f"{moment.year:04}", m=f"{moment.month:02}", d=f"{moment.day:02}", name=_MONTHS[moment.month - 1]
    )
    return day + moment.strftime(_TIMES[(turn + choice) % len(_TIMES)])
