"""Column histograms, sort orders and leaks. Each takes `rows`, so that sealed test rows can be left out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learners.data.dataset import Dataset
from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched

BARS = 12

_LEAK_SCORE = 0.96
_LEAK_ROWS = 20_000  # a sample of this size settles the matter
_LEAST_EVIDENCE = 8  # changes of class to be expected between neighbours, were the column useless
_LEAST_PAIRED = 0.75


@dataclass(frozen=True)
class Histogram:
    labels: tuple[str, ...]  # of the bars
    counts: Ints  # [bar, class]


@dataclass(frozen=True)
class ColumnSummary:
    gaps: int
    distinct: int
    histogram: Histogram  # with no bars for an identifier


@dataclass(frozen=True)
class Leak:
    column: int
    score: float  # 0 for a useless column, 1 for one that gives the target away
    note: Note


def summarise(
    dataset: Dataset, column: int, rows: Ints | None = None, classes: Ints | None = None, bars: int = BARS
) -> ColumnSummary:
    """Count and bin a column's values. `classes` is as from `as_classes`; rows with -1 are not binned."""
    chosen = slice(None) if rows is None else rows
    values = dataset.values[column, chosen]
    present = ~np.isnan(values)
    codes = np.zeros(len(values), np.int64) if classes is None else classes[chosen]
    class_count = 1 if classes is None else max(1, int(classes.max(initial=0)) + 1)
    different, frequency = np.unique(values[present], return_counts=True)
    labels: list[str] = []
    counts = np.zeros((0, class_count), np.int64)
    if different.size and dataset.schema[column].kind is not Kind.IDENTIFIER:
        labels, bar_of = _bars(dataset, column, different, frequency, bars)
        drawn = present & (codes >= 0)
        cells = bar_of(values[drawn]) * class_count + codes[drawn]
        counts = np.bincount(cells, minlength=len(labels) * class_count).reshape(-1, class_count)
    return ColumnSummary(len(values) - int(present.sum()), len(different), Histogram(tuple(labels), counts))


def _bars(
    dataset: Dataset, column: int, different: Floats, frequency: Ints, bars: int
) -> tuple[list[str], Callable[[Floats], Ints]]:
    """The bars' labels, and what gives each value its bar."""
    described = dataset.schema[column]
    readable = dict(described.level_labels)

    def named(value: float) -> str:
        return readable.get(written := described.as_written(value), written)

    if described.order:  # neighbours share a bar if there are too many
        codes = np.array(described.codes_in_order)
        runs = np.array_split(codes[np.isin(codes, different)], min(bars, len(different)))
        bar_of_code = np.zeros(len(codes), np.int64)
        for bar, run in enumerate(runs):
            bar_of_code[run] = bar
        ends = (dict.fromkeys(map(named, run[[0, -1]])) for run in runs)
        return list(map(" to ".join, ends)), lambda values: bar_of_code[values.astype(np.int64)]
    if len(different) <= bars:
        return list(map(named, different)), different.searchsorted
    if described.kind is Kind.CATEGORICAL:
        commonest = np.argsort(-frequency, kind="stable")[: bars - 1]
        bar_of = np.full(len(different), bars - 1)
        bar_of[commonest] = np.arange(bars - 1)
        names = [*map(named, different[commonest]), f"{len(different) - bars + 1:,} others"]
        return names, lambda values: bar_of[different.searchsorted(values)]
    finite = different[np.isfinite(different)]
    steps = np.linspace(0, 1, bars + 1)
    edges = finite[0] * (1 - steps) + finite[-1] * steps  # this way round, the widest range cannot overflow
    shown = [described.show(edge) if described.kind is Kind.DATE else f"{edge:.6g}" for edge in edges]
    if described.is_time:
        width = edges[1] - edges[0]
        unit = 60 if width > 600 else 1 if width > 10 else 1e-6
        shown = [described.show(round(edge / unit) * unit) for edge in edges]
    labels = [f"{shown[bar]} to {shown[bar + 1]}" for bar in range(bars)]
    return labels, lambda values: edges[1:-1].searchsorted(values, side="right")


def sorted_rows(dataset: Dataset, column: int, rows: Ints | None = None, *, descending: bool = False) -> Ints:
    """The rows in the column's order. Ties keep their order, and gaps come last either way."""
    rows = np.arange(dataset.rows) if rows is None else rows
    keys = dataset.values[column, rows]
    if dataset.schema[column].name in dataset.texts:
        keys = np.where(np.isnan(keys), np.nan, _text_ranks(dataset, column)[rows])
    elif dataset.schema[column].order:
        places = np.append(np.argsort(dataset.schema[column].codes_in_order), np.nan)
        keys = places[np.nan_to_num(keys, nan=-1).astype(np.int64)]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


def _text_ranks(dataset: Dataset, column: int) -> Floats:
    import pyarrow.compute as pc

    from learners.data.cells import to_numpy

    text = dataset.texts[dataset.schema[column].name]
    if pc.all(pc.match_substring_regex(text, r"^\d*$")).as_py():
        text = pc.utf8_lpad(text, pc.max(pc.binary_length(text)).as_py(), "0")  # so that 9 comes before 10
    return to_numpy(pc.rank(text, tiebreaker="dense"), np.uint64).astype(np.float64)


def likely_leaks(
    dataset: Dataset, target: int, rows: Ints | None = None, *, classes: bool, progress: Progress = unwatched
) -> list[Leak]:
    """The columns that predict the target almost perfectly by themselves.

    With the rows in a column's order, each row's target is guessed from its neighbour's. No row vouches for
    itself, so a column gains nothing from having many values.
    """
    rows = np.arange(dataset.rows) if rows is None else rows
    rows = np.random.default_rng(0).permutation(rows[~np.isnan(dataset.values[target, rows])])[:_LEAK_ROWS]
    _, codes, counts = np.unique(dataset.values[target, rows], return_inverse=True, return_counts=True)
    if len(counts) < 2 or len(rows) * (1 - np.square(counts / len(rows)).sum()) < _LEAST_EVIDENCE:
        return []
    outcome = codes if classes else (np.cumsum(counts) - counts / 2)[codes]  # ranks resist outliers
    by_chance = 1 - np.square(counts / len(rows)).sum() if classes else 2 * outcome.var()
    leaks = []
    for index, column in enumerate(dataset.schema):
        progress(index / len(dataset.schema))
        if index == target or column.kind is Kind.IDENTIFIER:
            continue
        values = np.nan_to_num(dataset.values[index, rows], nan=np.inf)  # a gap can be the giveaway
        order = np.argsort(values, kind="stable")
        steps = np.diff(outcome[order])
        if column.kind is Kind.CATEGORICAL:
            steps = steps[values[order][1:] == values[order][:-1]]
            if len(steps) < _LEAST_PAIRED * len(rows):
                continue
        if classes:  # even a perfect ordering must change class between one class and the next
            unavoidable = 0 if column.kind is Kind.CATEGORICAL else min(len(counts) - 1, len(rows) // 10)
            error = max(0, int(np.count_nonzero(steps)) - unavoidable) / len(steps)
        else:
            error = float(np.square(steps).mean())
        if (score := 1 - error / by_chance) >= _LEAK_SCORE:
            text = (
                f"“{column.name}” alone predicts “{dataset.schema[target].name}” almost perfectly. "
                "If it is only known after the outcome, it is a leak and should be left out."
            )
            leaks.append(Leak(index, float(score), Note("leak", text, column=column.name)))
    return leaks
