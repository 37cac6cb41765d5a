"""Trying a tree on a new file: have its segments kept their shares and their rates?"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from learners.analysis.segments import leaf_rates
from learners.data.options import Pasted, ReadOptions, Source
from learners.evaluation.shifts import mean_p_values, psi, psi_p_value, rate_p_values
from learners.export.model import Model
from learners.scoring.census import Census, CensusTaker
from learners.scoring.surveying import census_of_file
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints, Mask
from learners.support.progress import Progress, unwatched
from learners.tree.tree import Tally

STABLE_PSI, MOVED_PSI = 0.1, 0.25  # by custom

# The chances of a false flag, for all the rates together and for the mix.
_RATES_LEVEL, _MIX_LEVEL = 0.04, 0.01
# Growing picks the splits whose training rates are most extreme, so those rows count for less.
_TRAINING_WORTH = 1 / 3


@dataclass(frozen=True, eq=False)
class Trial:
    """A tree on a new file. Each array has an entry for each of the tree's `leaf_nodes`.

    Attributes
    ----------
    name : str
        The file's name.
    notes : tuple of str
        What could not be read, or was left out.
    tally : Tally or None
        The new rows that have an answer, if any has.
    rows : ndarray
        All the new rows.
    shares_then, shares_now : ndarray
        Each segment's share of the training rows and of the new rows, by weight.
    psi : float
        The population stability index of those shares.
    mix_shifted : bool
        Whether the PSI is at least 0.1, and more than chance would give.
    baseline : {"validation", "training"}
        The rows behind `rates_then`: the validation rows, if they had no hand in the tree.
    rates_then, rates_now : ndarray
        The event's rate, the mean, or with no event how often the leaf is right. NaN with no answers.
    moved : ndarray of bool
        The rates that differ beyond chance, allowing for the number of segments.
    shifted_columns : tuple of (str, float)
        Each tested column with its PSI, the largest first.
    """

    name: str
    notes: tuple[str, ...]
    tally: Tally | None
    rows: Floats
    shares_then: Floats
    shares_now: Floats
    psi: float
    mix_shifted: bool
    baseline: str
    rates_then: Floats
    rates_now: Floats
    moved: Mask
    shifted_columns: tuple[tuple[str, float], ...]

    @property
    def has_answers(self) -> bool:
        return self.tally is not None


def try_on(
    state: TreeState, source: Source, progress: Progress = unwatched, options: ReadOptions | None = None
) -> Trial:
    """Stream a file through the tree, and compare its segments with what they were.

    Parameters
    ----------
    state : TreeState
    source : str, path-like or Pasted
        A table with the tested columns, with or without the target. The study's own rows give no rates.
    progress : callable, optional
    options : ReadOptions, optional
        How to read it. By default, as the study's table was read.
    """
    model, problem, partition = state.model(), state.problem, state.partition
    target = state.target
    taker = CensusTaker(model, problem.values, partition.training)
    weighed_by = state.setup.weight_column
    weight_column = None if weighed_by is None else state.dataset.index(weighed_by)
    now, has_answers, is_weighted, notes = census_of_file(
        model, taker, state.rows_to_recognise(), weight_column, source, options or model.options, progress
    )

    def census_of(rows: Ints) -> Census:
        y = problem.y if target.regression else target.learnable.searchsorted(problem.y).astype(np.float64)
        weights = problem.row_weights if is_weighted else None
        return taker.take(problem.values, y, np.ones(len(y)) if weights is None else weights, rows)

    training = census_of(partition.training)
    validation = state.scored.validation
    is_independent = validation is not None and state.is_independent(validation)
    then = census_of(partition.validation) if is_independent else training
    tallies = [_with_every_class(state, taker.tally(census)) for census in (then, now)]
    rates = np.array([leaf_rates(state, tally) for tally in tallies])
    if not has_answers:
        rates[1] = np.nan
    elif state.event is not None and not tallies[1].counts[:, state.event].any():
        event = state.phrases.classes[state.event]
        notes.append(f"This file has no events: no row's “{state.phrases.target}” is “{event}”.")
    rows = np.array([then.effective_rows * (1 if is_independent else _TRAINING_WORTH), now.effective_rows])
    index = psi(training.in_rows(training.weight), now.in_rows(now.weight))
    chance = psi_p_value(index, len(now.rows), training.rows.sum(), now.rows.sum())
    return Trial(
        name=source.name if isinstance(source, Pasted) else Path(source).name,
        notes=tuple(notes),
        tally=tallies[1] if has_answers else None,
        rows=now.rows,
        shares_then=training.weight / training.weight.sum(),
        shares_now=now.weight / now.weight.sum(),
        psi=index,
        mix_shifted=index >= STABLE_PSI and chance < _MIX_LEVEL,
        baseline="validation" if is_independent else "training",
        rates_then=rates[0],
        rates_now=rates[1],
        moved=_moved(state, tallies, rates, rows),
        shifted_columns=_shifted_columns(model, training, now),
    )


def _with_every_class(state: TreeState, tally: Tally) -> Tally:
    """A model does not list the classes that only the test rows have."""
    counts = np.zeros((len(tally.rows), len(state.target.classes)))
    counts[:, state.target.learnable] = tally.counts
    return replace(tally, counts=counts)


def _moved(state: TreeState, tallies: list[Tally], rates: Floats, rows: Floats) -> Mask:
    """Bonferroni's correction, over the segments that have a rate both then and now."""
    if state.target.regression:
        variances = [tally.squares / np.where(tally.weight > 0, tally.weight, 1) for tally in tallies]
        p_values = mean_p_values(rates, np.array(variances), rows)
    else:
        p_values = rate_p_values(rates, rows)
    return p_values < _RATES_LEVEL / max(np.isfinite(rates).all(axis=0).sum(), 1)


def _shifted_columns(model: Model, then: Census, now: Census) -> tuple[tuple[str, float], ...]:
    indices = [
        (model.schema[column].name, psi(then.in_rows(before), now.in_rows(after)))
        for column, before, after in zip(model.tested, then.bands, now.bands, strict=True)
    ]
    return tuple(sorted(indices, key=lambda pair: -pair[1]))
