"""The figures above the canvas. All are for the current tree, and each names its rows."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from learners.evaluation import measure_name
from learners.reports import baseline_error, seal_in_words, with_margin
from learners.support import counted, rate
from workbench.controls.widgets import ElidedLabel, button, column, row, tooltip
from workbench.state.models import Models


class Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel("small")
        self.value = ElidedLabel("figure")
        self.note = ElidedLabel("small")
        self.footer = row(self.note, spacing=4)
        self.setLayout(column(self.title, self.value, self.footer, spacing=1))

    def say(self, title: str, value: str, note: str, explanation: str = "") -> None:
        self.title.setText(title)
        self.value.setText(value)
        self.note.setText(note)
        self.value.setToolTip(tooltip(explanation))


class Headline(QWidget):
    def __init__(self, models: Models, editable: bool = True) -> None:
        super().__init__()
        self.models, self._editable = models, editable
        self.leaves, self.training, self.validation, self.test, self.baseline = tiles = [
            Tile() for _ in range(5)
        ]
        self.reveal = button(
            "reveal", self._reveal, "link", "Score this tree on the test rows. Do it once, at the end."
        )
        self.reveal.setStyleSheet("font-size: 12px; text-decoration: underline; border: none")
        self.reveal.setAccessibleName("Reveal the test error")
        self.test.footer.addWidget(self.reveal, 1)
        layout = row(*tiles, spacing=10, margins=(18, 7, 10, 9))
        for position, share in enumerate((3, 4, 6, 4, 4)):
            layout.setStretch(position, share)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        models.editor.changed.connect(self._follow)

    def _reveal(self) -> None:
        self.models.editor.do(lambda study: study.reveal_test())

    def _follow(self) -> None:
        state, study = self.models.state, self.models.study
        if state is None:
            return
        scored, measure = state.scored, state.target.measure
        name = measure_name(scored.problem)
        guidance = " · chose the cuts, so it flatters" if state.tuned else " · guides your cuts"
        self.leaves.say("Leaves", f"{state.pruned.leaves:,}", f"of {scored.tree.leaves:,} grown")
        cards = {
            self.training: ("Training", scored.training, ""),
            self.validation: (
                "Validation",
                scored.validation,
                guidance if self._editable else "",
            ),
            self.test: ("Test", scored.test, f" · {counted(len(study.seal.looks), 'look')}"),
        }
        for tile, (title, card, use) in cards.items():
            if card is None:
                tile.say(f"{title} {name}", "–", "no rows held out")
            elif tile is self.test and not study.test_revealed:
                tile.say(
                    f"{title} {name}", "sealed", f"{counted(len(card.rows), 'row')} ·", seal_in_words(study)
                )
            else:
                error = card.error(state.pruned)
                value = rate(error, measure)
                about = "These rows shaped the tree, so they flatter it and give no interval."
                if state.is_independent(card):
                    interval = card.interval(state.pruned)
                    value = with_margin(error, interval, measure, brief=True)
                    about = f"95% interval: {' to '.join(rate(limit, measure) for limit in interval)}."
                explanation = f"{about} With no tree: {rate(card.node_loss[0], measure)}."
                tile.say(f"{title} {name}", value, counted(len(card.rows), "row") + use, explanation)
        self.reveal.setVisible(scored.test is not None and not study.test_revealed)
        answer = "the mean" if scored.tree.target.regression else f"“{state.phrases.prediction(0)}”"
        where = f"What no tree at all scores on the {'validation' if scored.validation else 'training'} rows."
        self.baseline.say(
            f"Always {answer}", rate(baseline_error(scored), measure), f"baseline {name}", where
        )
