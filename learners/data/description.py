"""A dataset described in plain values, as `secateur inspect` prints it."""

from functools import partial
from typing import Any

import numpy as np

from learners.data.dataset import Dataset
from learners.data.quoting import listed, quoted
from learners.data.schema import Kind, Storage
from learners.data.summary import likely_leaks
from learners.data.target import as_classes, is_classes, suggest_target
from learners.support.notes import Note
from learners.support.threads import map_threads, thread_count
from learners.support.wording import counted


def describe(dataset: Dataset, target_name: str | None = None) -> dict[str, Any]:
    target = suggest_target(dataset) if target_name is None else dataset.index(target_name)
    classes = is_classes(dataset, target)
    threads = thread_count(None, dataset.rows)
    columns = map_threads(partial(_describe_column, dataset), range(len(dataset.schema)), threads)
    notes = list(dataset.notes)
    if classes and dataset.schema[target].kind is Kind.NUMERIC:
        columns[target] |= {"kind": Kind.CATEGORICAL.value, "values": _labels(as_classes(dataset, target)[1])}
    if unlabelled := columns[target]["missing"]:
        name = dataset.schema[target].name
        text = (
            f"With {quoted(name)} as the target, {counted(unlabelled, 'row')} without it would be left out."
        )
        notes.append(Note("target-missing", text, column=name))
    notes += [leak.note for leak in likely_leaks(dataset, target, classes=classes)]
    return {"rows": dataset.rows, "target": dataset.schema[target].name, "columns": columns, "notes": notes}


def _describe_column(dataset: Dataset, index: int) -> dict[str, Any]:
    column = dataset.schema[index]
    values = dataset.values[index]
    present = values[~np.isnan(values)]
    different = np.unique(present)
    shown = ""
    if column.kind is Kind.CATEGORICAL:
        readable = dict(column.level_labels)
        levels = (column.levels[code] for code in column.codes_in_order)
        shown = _labels(
            tuple(f"{level} = {readable[level]}" if level in readable else level for level in levels)
        )
    elif column.kind is not Kind.IDENTIFIER and different.size:
        has_limits = any(text.startswith(("<", ">")) for _, text in column.spellings)
        shown = " to ".join(map(column.as_written if has_limits else column.show, different[[0, -1]]))
    further = {
        "label": column.label,
        "level_labels": dict(column.level_labels),
        "order": list(column.order),
        "time": column.is_time and ("time of day" if column.storage is Storage.TIME else "duration"),
    }
    return {
        "name": column.name,
        "kind": column.kind.value,
        "missing": len(values) - len(present),
        "distinct": len(different),
        "values": shown,
    } | {key: fact for key, fact in further.items() if fact}


def _labels(labels: tuple[str, ...]) -> str:
    return listed((quoted(label)[1:-1] for label in labels), len(labels))
