"""The card that says whether the segments hold on a new file."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget

from learners.analysis import Segments, Trial, sides
from learners.export import one_line, readable_name_of
from learners.reports import cell_text, rate_name, trial_in_words
from learners.support import ERROR, Floats, Ints, counted
from workbench.controls.widgets import (
    ActionButton,
    Card,
    ElidedLabel,
    button,
    column,
    framed,
    label,
    row,
    show_message,
)
from workbench.dialogs.scoring import score_into_a_file
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, Drawing, Series
from workbench.state.models import Models
from workbench.state.segmenting import NEW_ROWS

_MOST_SEGMENTS, _MOST_COLUMNS = 16, 3
_INVITATION = "See whether the segments keep their shares and rates on another file, with or without answers."


def _drawn(trial: Trial, ranked: Segments) -> Ints:
    """The segments that get bars, in rank order. If there are too many, those that moved and the largest."""
    places = ranked.numbers - 1
    sizes = np.maximum(trial.shares_then, trial.shares_now) + trial.moved.astype(float)
    return places[np.sort(np.argsort(-sizes[places], kind="stable")[:_MOST_SEGMENTS])]


def _bars(name: str, values: Floats, colour: str, shift: float) -> Series:
    known = np.flatnonzero(np.isfinite(values))
    return Series(name, known, values[known], colour, BARS, width=0.38, shift=shift)


def _drawing(series: list[Series], places: Ints, total: int, what: str, measure: str) -> Drawing:
    return Drawing(
        [one for one in series if len(one.x)],
        "segment"
        if len(places) == total
        else f"segment · {len(places)} of {total:,}: the moved and the largest",
        what,
        measure,
        names={float(at): str(place + 1) for at, place in enumerate(places)},
    )


class TrialCard(Card):
    def __init__(self, models: Models, commands: Mapping[str, QAction]) -> None:
        super().__init__("")
        self.models = models
        self._shown: Trial | None = None
        self.verdict = ElidedLabel()
        self.details = ElidedLabel("small")
        self.shares, self.rates = Chart("Shares then and now"), Chart("Rates then and now")
        self.notes = button("", self._show_notes, "action", "What could not be read, or was left out.")
        self.again = button("Try again", models.trying.repeat, "action", "Try the current tree on this file.")
        self.score = button(
            "Score this file…", self._score, "action", "Save its rows with their predictions."
        )
        invitation = column(
            None,
            row(None, label(_INVITATION, "muted"), None),
            row(None, ActionButton(commands["try"]), None),
            None,
        )
        self.result = framed(
            column(self.details, row(self.shares, self.rates), spacing=2, stretch=(0, 1)), "clear"
        )
        self._faces = QStackedWidget()
        self._faces.addWidget(framed(invitation, "clear"))
        self._faces.addWidget(self.result)
        self.fill(
            self.verdict,
            self._faces,
            corner=(row(self.notes, self.again, self.score, spacing=16),),
            spacing=2,
        )

    def _score(self) -> None:
        if last := self.models.trying.last:
            score_into_a_file(self.window(), self.models, "tree", last.source, last.options)

    def _show_notes(self) -> None:
        if last := self.models.trying.last:
            show_message(self, "\n\n".join(last.trial.notes))

    def refresh(self) -> None:
        trying = self.models.trying
        last, trial = trying.last, trying.trial
        self.heading.setText(f"Does it hold on {one_line(last.trial.name) if last else 'new data'}?")
        self._faces.setCurrentIndex(last is not None)
        self.result.setEnabled(trial is not None)
        self.verdict.setVisible(last is not None)
        self.score.setVisible(last is not None)
        self.again.setVisible(last is not None and trial is None and not trying.is_running)
        self.notes.setVisible(bool(trial and trial.notes))
        if trial is None:
            stale = (
                "Trying it again…"
                if trying.is_running
                else trying.problem or "These figures are out of date."
            )
            self._say(f"The tree has changed. {stale}", warning=True)
            return
        self._say(
            trial_in_words(self.models.study.state, trial), trial.mix_shifted or bool(trial.moved.any())
        )
        self.notes.setText(f"{counted(len(trial.notes), 'note')}…")
        self.details.setText(self._details(trial))
        if trial is not self._shown:
            self._shown = trial
            self._draw(trial, self.models.segmenting.on("training"))

    def _say(self, verdict: str, warning: bool) -> None:
        self.verdict.setText(one_line(verdict))
        if self.verdict.objectName() != (style := "problem" if warning else ""):
            self.verdict.setObjectName(style)
            self.verdict.style().polish(self.verdict)

    def _details(self, trial: Trial) -> str:
        segmenting, sentences = self.models.segmenting, []
        if segmenting.is_ranked:
            then, now = (
                cell_text(sides(segmenting.on(rows), segmenting.line)[0].share, "share")
                for rows in ("training", NEW_ROWS)
            )
            sentences.append(f"Above the line: {then} in training, {now} now.")
        schema, shifted = self.models.study.state.dataset.schema, trial.shifted_columns[:_MOST_COLUMNS]
        if columns := [f"{readable_name_of(schema, name)} {psi:.2f}" for name, psi in shifted]:
            sentences.append(f"Columns that shifted most, by PSI: {', '.join(columns)}.")
        return " ".join(sentences)

    def _draw(self, trial: Trial, ranked: Segments) -> None:
        state, places = ranked.state, _drawn(trial, ranked)
        shares = [
            _bars("share in training", trial.shares_then[places], "edge", -0.2),
            _bars("share now", trial.shares_now[places], "accent", 0.2),
        ]
        self.shares.draw(_drawing(shares, places, len(ranked), "share of rows", ERROR))
        self.rates.setVisible(trial.has_answers)
        if trial.has_answers:
            now, moved = trial.rates_now[places], trial.moved[places]
            rates = [
                _bars(f"in {trial.baseline}", trial.rates_then[places], "edge", -0.2),
                _bars("now", np.where(moved, np.nan, now), "accent", 0.2),
                _bars("moved beyond chance", np.where(moved, now, np.nan), "worse", 0.2),
            ]
            measure = "" if state.target.regression else ERROR
            self.rates.draw(_drawing(rates, places, len(ranked), rate_name(state)[:24], measure))
