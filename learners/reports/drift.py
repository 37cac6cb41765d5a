"""A trial on new data, in words."""

import numpy as np

from learners.analysis.drift import MOVED_PSI, STABLE_PSI, Trial
from learners.study.state import TreeState
from learners.support.wording import listed

_MOST_NAMED = 4


def trial_in_words(state: TreeState, trial: Trial) -> str:
    """A short verdict on the mix of segments, and on their rates."""
    return f"{_mix(trial)} (PSI {trial.psi:.2f}). {_rates(state, trial)}"


def _mix(trial: Trial) -> str:
    if trial.mix_shifted:
        return "The mix has shifted a long way" if trial.psi > MOVED_PSI else "The mix has shifted"
    return "The mix is stable" if trial.psi < STABLE_PSI else "There are too few rows to judge the mix"


def _rates(state: TreeState, trial: Trial) -> str:
    noun = "mean" if state.target.regression else "accuracy" if state.event is None else "rate"
    if trial.tally is None:
        return f"With no new answers, no {noun} can be checked."
    if state.event is not None and not trial.tally.counts[:, state.event].any():
        return f"The file has no events: no row is “{state.phrases.classes[state.event]}”."
    sentences = []
    for verb, sign in (("risen", 1), ("fallen", -1)):
        went = trial.moved & (np.sign(trial.rates_now - trial.rates_then) == sign)
        numbers = [str(place + 1) for place in np.flatnonzero(went)]
        if len(numbers) == 1:
            sentences.append(f"Segment {numbers[0]}'s {noun} has {verb} beyond chance.")
        elif numbers:
            sentences.append(
                f"The {noun} has {verb} beyond chance in segments {listed(numbers, most=_MOST_NAMED)}."
            )
    return " ".join(sentences) or f"No segment's {noun} has moved beyond chance."
