"""The figures above the canvas. All are for the current tree, and each names its rows."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from learners import wording
from learners.study.figures import baseline_error, measure_name
from learners.wording import counted, rate
from workbench.session import Session
from workbench.widgets import ElidedLabel, button, column, row, tooltip


class Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.value, self.note = ElidedLabel("small"), ElidedLabel("figure"), ElidedLabel("small")
        self.footer = row(self.note, spacing=4)
        self.setLayout(column(self.title, self.value, self.footer, spacing=1))

    def say(self, title: str, value: str, note: str, explanation: str = "") -> None:
        self.title.setText(title)
        self.value.setText(value)
        self.note.setText(note)
        self.value.setToolTip(tooltip(explanation))


class Headline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.leaves, self.training, self.validation, self.test, self.baseline = tiles = [
            Tile() for _ in range(5)
        ]
        self.reveal = button(
            "reveal when done",
            self._reveal,
            "link",
            "Score this tree on the test rows. Do it once, at the end.",
        )
        self.reveal.setStyleSheet("font-size: 12px; text-decoration: underline; border: none")
        self.test.footer.addWidget(self.reveal, 1)
        layout = row(*tiles, spacing=10, margins=(18, 7, 10, 9))
        for position, share in enumerate((3, 4, 5, 5, 4)):
            layout.setStretch(position, share)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        session.changed.connect(self._follow)

    def _reveal(self) -> None:
        self.session.study.reveal_test()
        self.session.refresh()

    def _follow(self) -> None:
        step, figures, study = self.session.step, self.session.figures, self.session.study
        if step is None or figures is None:
            return
        grown, measure, name = step.grown, step.grown.tree.target.measure, measure_name(step.grown)
        name = "cost per row" if measure == wording.COST else name
        self.leaves.say("Leaves", f"{figures.leaves:,}", f"of {grown.tree.leaves:,} grown")
        self.training.say(
            f"Training {name}",
            rate(figures.training_error, measure),
            counted(len(grown.training.rows), "row"),
        )
        for tile, title, card in (
            (self.validation, "Validation", grown.validation),
            (self.test, "Test", grown.test),
        ):
            if card is None:
                tile.say(f"{title} {name}", "–", "no rows held out")
            elif tile is self.test and not study.test_revealed:
                seen = f"The test rows have been looked at {counted(len(study.reveals), 'time')}, for other trees."
                tile.say(
                    f"{title} {name}",
                    "sealed",
                    f"{counted(len(card.rows), 'row')} ·",
                    seen if study.reveals else "",
                )
            else:
                low, high = card.interval(step.pruned)
                half = (high - low) / 2
                margin = (
                    f"{100 * half:.{0 if half >= 0.02 else 1}f}"
                    if measure == wording.ERROR
                    else wording.figure(half, 2)
                )
                use = "guides your cuts" if tile is self.validation else counted(len(study.reveals), "look")
                limits = f"95% interval: {rate(low, measure)} to {rate(high, measure)}"
                value = f"{rate(card.error(step.pruned), measure)} ± {margin}"
                tile.say(f"{title} {name}", value, f"{counted(len(card.rows), 'row')} · {use}", limits)
        self.reveal.setVisible(grown.test is not None and not study.test_revealed)
        answer = "the mean" if grown.tree.target.regression else f"“{step.phrases.prediction(0)}”"
        where = f"What no tree at all scores on the {'validation' if grown.validation else 'training'} rows."
        self.baseline.say(f"Always {answer}", rate(baseline_error(grown), measure), "baseline", where)
