"""Choosing the criterion that suggests cuts, and its settings."""

from PySide6.QtWidgets import QDialogButtonBox, QLayout, QWidget

from learners.pruning import BY_NAME, CRITERIA, NEED_CLASSES, Pruning
from learners.support import Choice, settings_of
from workbench.controls.forms import Form
from workbench.controls.widgets import Dialog, column, label
from workbench.state.models import Models


def offered_criteria(models: Models) -> dict[str, Choice]:
    regression = models.state is not None and models.state.target.regression
    return {key: one for key, one in CRITERIA.items() if not (regression and key in NEED_CLASSES)}


class PruningDialog(Dialog):
    """It is shown without blocking the window, where every figure follows each change at once."""

    def __init__(self, parent: QWidget, models: Models) -> None:
        super().__init__(parent, "Pruning settings")
        self.models = models
        self.form = Form(label_width=110)
        self.form.settings(settings_of(Pruning), Pruning)
        self.about = label(style="small", wrap=True)
        self.about.setFixedWidth(330)
        self.buttons.addButton(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        layout = column(self.form, self.about, self.buttons, spacing=10, margins=(16, 14, 16, 14))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.form.edited.connect(self._take_edit)
        models.editor.changed.connect(self._follow)
        self._follow()

    def _take_edit(self, name: str) -> None:
        self.models.editor.adjust(**{name: self.form.values()[name]})

    def _follow(self) -> None:
        pruning = self.models.study.pruning
        self.form.fields["criterion"].offer(offered_criteria(self.models))
        self.form.show_values(vars(pruning) | {"risk": pruning.sequence_risk})
        self.about.setText(CRITERIA[pruning.criterion].summary)
        shown = {"criterion", *BY_NAME[pruning.criterion].parameters}
        shown |= {"raising"} if pruning.criterion == "c45" else set()
        shown -= set() if pruning.mdl_code == "simple" else {"leaf_bits", "error_bits"}
        shown -= set() if pruning.alpha_rule == "manual" else {"alpha"}
        for name in self.form.fields:
            self.form.show_row(name, name in shown)
