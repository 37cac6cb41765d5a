"""Editing one split by its rates: its cuts or groups, its missing values and its column's direction."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from learners.analysis import (
    Profile,
    branch_names,
    cautions,
    cautions_below,
    cuts_from,
    with_category_in,
    with_cuts,
)
from learners.study import (
    BELOW,
    TreeState,
    bands_for,
    can_keep,
    direction_in_words,
    direction_of,
    starting_split,
    with_direction,
    with_split,
)
from learners.support import Choice, Refusal
from learners.tree import DIRECTIONS, Split, has_order
from workbench.controls.forms import Form
from workbench.controls.spelling import for_the_window
from workbench.controls.widgets import button, column, label, row, scrolling
from workbench.inspector.rate_chart import RateChart
from workbench.inspector.split_tables import BranchTable, CategoryTable
from workbench.state.jobs import PROPOSAL, Latest
from workbench.state.models import Models

_SUGGESTED = (2, 3, 4, 5)
_LABEL_WIDTH = 58
_NO_CUTS = "Click on the chart, or type a value, to add a cut."
_ONE_GROUP = "Every category is in one branch. Click + to give one a new branch."
_LARGEST = Choice("with the largest branch", "The branch with the most training rows.")
_OWN = Choice("in a branch of their own", "")


class SplitEditor(QWidget):
    found = Signal()  # a split for the column that was asked for

    def __init__(self, models: Models) -> None:
        super().__init__()
        self.models = models
        self.split: Split | None = None
        self._untyped: Split | None = None  # before the typing, so half-written lists move nothing
        self.profile: Profile | None = None
        self._place: object = None
        self._below = "keep"  # as last chosen, which a split with other branches cannot always do
        self._refusal = ""  # of what was typed or asked for
        self._unmade = ""  # why the split cannot be made
        self._profiles = Latest[Profile](models.jobs, "split profile", "Counting the rates", self._show)

        self.best = {
            count: button(
                f"Best {count}" if count else "CHAID's",
                partial(self._suggest, count),
                tip=f"The {count} bands or groups that fit the training rows best, within the smallest leaf."
                if count
                else "As many bands or groups as differ significantly, by CHAID's merging.",
            )
            for count in (*_SUGGESTED, None)
        }
        for one in self.best.values():
            one.setStyleSheet("padding: 3px 4px")
        self.chart = RateChart()
        self.categories = CategoryTable()
        self.threshold = QLineEdit(placeholderText="such as 35, 42")
        self.form = Form(_LABEL_WIDTH)
        self.form.text(
            "cuts", "Cuts", self.threshold, "Each is the upper limit of a band. Enter uses the split."
        )
        self.missing = self.form.choice("gaps", "Missing", {}, "Where a row goes if this value is missing.")
        self.direction = self.form.choice(
            "direction",
            "Direction",
            {},
            "What must hold as this column rises, with all else equal. Suggested bands and later growing "
            "keep it, and leaves that go against it are marked.",
        )
        self.branches = BranchTable()
        self.problem = label(style="problem", wrap=True)
        self.below = Form(label_width=0)  # which the tab places beside its button
        self.below.choice("below", "Below", BELOW, "What becomes of the branches under the new split.")
        parts = (row(*self.best.values(), spacing=4), self.chart, self.categories, self.form, self.branches)
        self.setLayout(column(scrolling(column(*parts, None, spacing=5, stretch=(0, 20, 20))), spacing=3))

        self.chart.moved.connect(partial(self._cut, dragging=True))
        self.chart.edited.connect(self._cut)
        self.chart.entered.connect(self.use)
        self.categories.placed.connect(self._move)
        self.categories.entered_on.connect(self.use)
        self.threshold.textEdited.connect(self._type)
        self.threshold.returnPressed.connect(self.use)
        self.form.edited.connect(self._take_choice)
        self.below.edited.connect(self._take_choice)

    @property
    def _here(self) -> object:
        models = self.models
        return models.study.state.scored, models.selection.node, models.preview.restarts

    def follow(self) -> None:
        """Start again from the node's own split, unless an edit of it is under way."""
        if self._here != self._place:
            self._place, tree, node = self._here, self.models.study.tree, self.models.selection.node
            self.split = None if node is None or tree.is_leaf[node] else Split.at(tree, node)
            if self.split and self.split.parts_gaps:
                self.split = self.split.with_gaps("own")  # which puts their branch last
            self._refusal = self._unmade = ""
            self._show()
        self._warn()

    def try_column(self, column: int) -> None:
        self._find(partial(starting_split, column=column))

    def _suggest(self, count: int | None) -> None:
        if self.split:
            self._find(partial(bands_for, column=self.split.column, count=count), count)

    def _find(self, find: Callable[[TreeState, int], Split], wanted: int | None = None) -> None:
        state, node, place = self.models.study.state, self.models.selection.node or 0, self._place

        def take(split: Split) -> None:
            if place == self._place:
                self._change(split)
                self.found.emit()
                if wanted and split.known_branches < wanted:
                    self._refuse(
                        f"The values, smallest leaf and direction allow only {split.known_branches} here."
                    )

        jobs = self.models.jobs
        jobs.start(
            PROPOSAL, "Finding the split", lambda _: find(state, node), take, jobs.refusals_to(self._refuse)
        )

    def _change(self, split: Split | None, typing: bool = False, dragging: bool = False) -> None:
        """While a cut is dragged only the editor follows, since trying the split reads every row."""
        node, below = self.models.selection.node, self._below
        if split is None or node is None:
            return
        self.split = split
        self._refusal = self._unmade = ""
        self._show(typing)
        if split.branches < 2:
            self.models.preview.propose(None)
        elif not dragging:
            self.models.preview.propose(
                lambda state, progress: with_split(state, node, split, below, progress, lock=True), self._fail
            )

    def use(self) -> None:
        if self.models.preview.proposal or self.models.preview.is_proposing:
            self.models.preview.apply()

    def _cut(self, cuts: list[float], dragging: bool = False) -> None:
        if self.split and self.profile:
            self._change(with_cuts(self.profile, self.split, cuts), dragging=dragging)

    def _type(self, text: str) -> None:
        if self.split and self.profile and self.profile.ruler:
            try:
                cuts = cuts_from(self.profile.ruler, text)
                self._change(with_cuts(self.profile, self._untyped or self.split, cuts), typing=True)
            except Refusal as refusal:
                self.models.preview.propose(None)
                self._refuse(for_the_window(refusal))

    def _move(self, line: int, branch: int | None) -> None:
        if self.split and self.profile:
            self._change(with_category_in(self.profile, self.split, line, branch))

    def _take_choice(self, name: str) -> None:
        if name == "below":
            self._below = self.below.values()["below"]
            self._change(self.split)
        elif self.split and name == "gaps":
            self._change(self.split.with_gaps(self.missing.value()))
        elif self.split and name == "direction":
            self._direct(self.split.column, self.direction.value())

    def _direct(self, column: int, direction: str | None) -> None:
        """An edit of its own, for this tree and the next. The split in hand stays in hand."""
        models, node = self.models, self.models.selection.node

        def keep(made: TreeState) -> None:
            split, tree, name = self.split, made.tree, made.dataset.schema[column].name
            selected, in_hand = models.selection.node, self._here == self._place
            models.editor.record(made, at=selected)
            draft = models.study.draft
            if (draft.dataset, draft.setup.target) == (made.dataset, made.setup.target):
                others = {other: own for other, own in draft.recipe.growth.monotone.items() if other != name}
                models.editor.draft(monotone=others | ({name: direction} if direction else {}))
            models.selection.select(selected)
            self.follow()
            if in_hand and selected is not None and (tree.is_leaf[selected] or split != self.split):
                self._change(split)

        models.editor.edit(
            "Setting the direction", lambda state, _: with_direction(state, column, direction), node, keep
        )

    def _refuse(self, words: str) -> None:
        self._refusal = words
        self._warn()

    def _fail(self, words: str) -> None:
        self._unmade = words
        self._warn()

    def _warn(self) -> None:
        state, split, proposal = self.models.study.state, self.split, self.models.preview.proposal
        found = cautions(state, self.profile, split) if split and self.profile else []
        if split and split.branches < 2:
            found = [_ONE_GROUP if split.groups else _NO_CUTS]
        elif proposal and not found and not self.models.preview.is_proposing:
            found = cautions_below(state, proposal, self.models.selection.node or 0)
        self.problem.setText(self._refusal or self._unmade or " ".join(found))
        self.problem.setVisible(bool(self.problem.text()))

    def _show(self, typing: bool = False) -> None:
        split, state, node = self.split, self.models.study.state, self.models.selection.node or 0
        self.below.setVisible(split is not None)
        self.profile = profile = self._profiles.get(
            split and (state.scored, state.event, node, split.column),
            lambda _: Profile(state, node, split.column if split else 0),
        )
        if split is None:
            return
        below = {key: one for key, one in BELOW.items() if key != "keep" or can_keep(state, node, split)}
        self.below.fields["below"].offer(below)
        self.below.show_values({"below": self._below if self._below in below else "leaves"})
        self.chart.show_split(state, profile, split)
        self.categories.setVisible(bool(split.groups))
        self.form.show_row("cuts", not split.groups)
        self.form.show_row("gaps", not state.tree.fractional)
        self.threshold.setReadOnly(profile is None)
        described = state.dataset.schema[split.column]
        if not typing:
            self._untyped = split
            self.threshold.setText(", ".join(map(described.show, split.finite_thresholds)))
        self._show_direction(state, split.column)
        if profile is None:
            self.categories.say("Counting…")
            self.branches.say("")
        else:
            if split.groups:
                self.categories.show_split(state, profile, split)
            self.branches.show_split(state, profile, split)
            self._show_gaps(profile, split)
        self._warn()

    def _show_gaps(self, profile: Profile, split: Split) -> None:
        names = branch_names(profile, split)[: split.known_branches]
        choices: dict[object, Choice] = {"own": _OWN} if profile.has_missing or split.parts_gaps else {}
        choices |= {at: Choice(f"with branch {at + 1}: {name}", "") for at, name in enumerate(names)}
        self.missing.offer(choices | {None: _LARGEST})
        self.form.show_values({"gaps": "own" if split.parts_gaps else split.gap_branch})

    def _show_direction(self, state: TreeState, column: int) -> None:
        described, has_rate = state.dataset.schema[column], state.target.regression or state.event is not None
        self.form.show_row("direction", has_order(described) and has_rate)
        choices: dict[str | None, Choice] = {None: Choice("none", "")}
        for key, choice in DIRECTIONS.items():
            choices[key] = Choice(direction_in_words(state, key), choice.summary)
        self.direction.offer(choices)
        self.form.show_values({"direction": direction_of(state, column)})
