"""The Study: one table, the trees grown on it and the edits made to them.

It is built in layers: `Document`, `GrowingMethods` and `ShapingMethods`.
This last one judges the tree and hands it over.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from learners import workflow
from learners.analysis.columns import sealed_rows
from learners.analysis.drift import Trial, try_on
from learners.analysis.line import line_by_costs, line_by_rate, line_by_share
from learners.analysis.segments import Extra, NewRows, Segments, segments_of
from learners.data.formulas.deriving import FormulaPreview
from learners.data.options import ReadOptions, Source
from learners.ensembles.procedures import Ensemble
from learners.ensembles.settings import Ensembling
from learners.evaluation.estimates import Estimate
from learners.evaluation.methods import Resampling
from learners.export.formats import export
from learners.export.model import Model
from learners.export.rules import rules_text
from learners.pruning.paths import nodes_passed
from learners.reports.notebook import study_html, study_in_words
from learners.reports.segments import segment_records
from learners.scoring.own_rows import OwnRows
from learners.study import chores, edits
from learners.study.chores import derived_row
from learners.study.decisions import with_line
from learners.study.ensembles import FittedEnsemble, fit_ensemble
from learners.study.script import script_of
from learners.study.shaping_methods import ShapingMethods
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.paths import AnyPath, Fingerprint
from learners.support.progress import Progress, unwatched
from learners.support.settings import sorted_by_kind
from learners.workflow import Comparison

if TYPE_CHECKING:
    import pandas as pd


class Study(ShapingMethods):
    """A table, the trees grown on it, and the edits made to them. It is what the window shows.

    Nodes are numbered in preorder over the grown tree, so a cut does not renumber them. An edit returns
    the study, and can be undone. A refused edit changes nothing.

    Parameters
    ----------
    dataset : Dataset
        From `read_table` or `from_frame`.
    n_jobs : int, optional
        The number of threads. By default, one for each core.
    """

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, sample_weight: Any = None, n_jobs: int | None = None
    ) -> "Study":
        """A study of a fitted scikit-learn tree, given the X, y and sample_weight that it was fitted on."""
        from learners.study.adopting import adopted  # which loads scikit-learn

        state = adopted(estimator, X, y, sample_weight, n_jobs)
        return cls(state.dataset, n_jobs).record(state)

    def __repr__(self) -> str:
        return f"<Study of {study_in_words(self.dataset, self.history.current)}>"

    def _repr_html_(self) -> str:
        state = self.history.current
        return study_html(self.dataset, state, state is not None and self.test_revealed)

    def preview_formula(self, text: str, *, condition: bool = False) -> FormulaPreview:
        """What `derive`, or for a condition `keep_rows`, would give. A fault raises FormulaError."""
        sealed = sealed_rows(self.draft, self.history.current)
        return chores.preview_formula(self.draft, text, sealed, condition=condition)

    # Judging

    def draw_line(
        self, share: float | None = None, rate: float | None = None, *, above: Sequence[int] | None = None
    ) -> Self:
        """Make the top segments predict the event, and the others not. By default the costs choose them.

        Parameters
        ----------
        share : float, optional
            The share of rows to put above the line, as nearly as whole segments allow.
        rate : float, optional
            The least training rate above the line.
        above : list of int, optional
            The nodes of the leaves to put above the line.
        """
        if share is not None and rate is not None:
            raise Refusal("Set the line by a share of the rows or by a rate, not both.")
        if above is not None:
            if (share, rate) != (None, None) or not np.isin(above, self.state.pruned.leaf_nodes).all():
                raise Refusal("`above` takes the nodes of leaves, in place of a share or a rate.")
            return self.record(with_line(self.state, np.array(above, np.int64)))
        segments = segments_of(self.state)
        if share is not None:
            place = line_by_share(segments, share)
        else:
            place = line_by_costs(segments) if rate is None else line_by_rate(segments, rate)
        return self.record(with_line(self.state, segments.nodes[:place]))

    def ranked_segments(self, rows: "str | NewRows | None" = None, extras: Sequence[Extra] = ()) -> Segments:
        """The segments as arrays, with their `auc`, `gini`, `ks` and `gains`. See `segments`."""
        if rows == "test" and self.state.scored.test and not self.test_revealed:
            raise Refusal("The test rows are sealed. Reveal them first, once the tree is final.")
        return segments_of(self.state, rows, extras)

    def segments(
        self, rows: "str | NewRows | None" = None, *, means: Sequence[str] = (), totals: Sequence[str] = ()
    ) -> "pd.DataFrame":
        """A line for each leaf, the highest training rate first.

        Parameters
        ----------
        rows : {"training", "validation", "test"} or Trial, optional
            The rows to count. By default the validation rows, if there are any.
        means, totals : str or list of str
            Other columns, whose mean or total in each segment is added.
        """
        import pandas as pd

        extras = [
            Extra(name, statistic)
            for statistic, names in (("mean", means), ("total", totals))
            for name in ([names] if isinstance(names, str) else names)
        ]
        return pd.DataFrame(segment_records(self.ranked_segments(rows, extras))).fillna(np.nan)

    def try_on(
        self, source: Source, progress: Progress = unwatched, options: ReadOptions | None = None
    ) -> Trial:
        """Compare the segments' shares and rates in a new file with what they were.

        Parameters
        ----------
        source : str or path
            A table with the tested columns, with or without the target.
        options : ReadOptions, optional
            How to read it. By default, as the study's table was read.
        """
        return try_on(self.state, source, progress, options)

    def path(self, row: Mapping[str, object]) -> Ints:
        """The nodes that a row passes, given its values by column. A column that is not given is missing."""
        return nodes_passed(self.state.pruned, derived_row(self.state.dataset, row))

    def evaluate(
        self,
        method: str = "cv",
        *,
        model: str = "tree",
        by_criterion: bool = False,
        raising: bool = False,
        **settings: Any,
    ) -> Estimate:
        """Estimate, on the training rows, the error of trees made like this one.

        Parameters
        ----------
        method : {"cv", "holdout", "loo", "bootstrap", "nested"}
        model : str
            "tree", or an ensemble such as "forest".
        by_criterion : bool
            Prune each fold's tree by the chosen criterion, and not to this tree's size.
        raising : bool
            Let C4.5's pruning raise subtrees too.
        **settings
            The fields of Resampling, such as `folds` and `repeats`, and for an ensemble of Ensembling.
        """
        of_resampling, of_ensembling = sorted_by_kind(settings, Resampling, Ensembling)
        if model == "tree" and of_ensembling:
            raise Refusal(f"{min(of_ensembling)} is for an ensemble here. For the tree, pass it to grow.")
        if raising and not by_criterion:
            raise Refusal("Raising is part of pruning by a criterion, so it needs by_criterion=True.")
        recipe = self.state.recipe(self.pruning.changed(raising=raising), by_criterion)
        plan = self.state.plan(method, **of_resampling)
        return workflow.evaluate(
            plan, recipe if model == "tree" else Ensembling(model, **of_ensembling), self.n_jobs
        )

    def compare(self, *models: str, **settings: Any) -> Comparison:
        """Cross-validate trees of this size beside these ensembles. Takes the fields of Ensembling."""
        ensembles = [Ensembling(model, **sorted_by_kind(settings, Ensembling)[0]) for model in models]
        return workflow.compare(self.state.plan(), [self.state.recipe(self.pruning), *ensembles], self.n_jobs)

    def reveal_test(self) -> float:
        """The error on the sealed test rows. Each look at a different tree is counted."""
        test = self.state.scored.test
        if test is None:
            raise Refusal("No test rows are held out.")
        self.seal = self.seal.opened_for(self.state)
        return test.error(self.state.pruned)

    @property
    def test_revealed(self) -> bool:
        """Whether the current tree has been scored on the test rows."""
        return self.seal.is_open_for(self.state)

    # Handing over

    def refit_on_all_rows(self, refitted: TreeState | None = None) -> "Study":
        """Keep the tests, and count the leaves on every row. This counts as a look at the test rows."""
        refitted = refitted or edits.refitted(self.state)
        if self.state.scored.test:
            self.reveal_test()
        added = [
            Note(
                "file-kept",
                f"The {role} file was added after this tree was grown, so it is kept for the next tree.",
            )
            for role, _, _ in self.draft.setup.separate_rows
            if self.dataset.sources.get(role) != self.state.dataset.sources.get(role)
        ]
        seal = self.seal
        self.record(replace(refitted, notes=(*refitted.notes, *added)))
        self.seal = seal  # the look is what records this use of the test rows
        return self

    def keep_ensemble(self, model: str | FittedEnsemble, **settings: Any) -> "Study":
        """Fit an ensemble on the training rows, to save with the study. Takes the fields of Ensembling."""
        if isinstance(model, str):
            model = fit_ensemble(self.state, Ensembling(model, **sorted_by_kind(settings, Ensembling)[0]))
        self.ensembles[model.settings.model] = model
        return self

    @property
    def sources(self) -> set[Fingerprint]:
        """The fingerprint of every file that the study has read rows from."""
        states = (*self.history.states, *self.candidates.values())
        datasets = {self.dataset, *(state.dataset for state in states)}
        return {source for dataset in datasets for source in dataset.sources.values()}

    def model(self) -> Model:
        """The current tree with all that is needed to apply it, and no rows."""
        return self.state.model()

    def scorer(self, name: str = "tree") -> tuple[Model, Ensemble | None, OwnRows]:
        """What `score_file` needs for the current tree, or for a kept ensemble."""
        if name != "tree" and name not in self.ensembles:
            raise Refusal(f"This study keeps no {name}. It has: {', '.join(['tree', *self.ensembles])}.")
        kept = self.ensembles.get(name)
        state = kept.state if kept else self.state
        model = replace(state.model(), sources=tuple(self.sources))
        return model, kept.ensemble if kept else None, state.rows_to_recognise()

    def script(self, *files: AnyPath) -> str:
        """The Python that repeats the current tree's steps. Name the files that it should read."""
        return script_of(self.state, files)

    def to_sklearn(self) -> Any:
        """The current tree as scikit-learn's. It takes the numeric columns in its `feature_names_in_`."""
        from learners.export.scikit_learn import class_labels, to_sklearn

        state, model = self.state, self.model()
        criterion = state.base.growth.criterion_for(state.target.regression)
        rows = state.dataset.values[:, state.partition.unsealed]
        return to_sklearn(model, state.problem.features, class_labels(model), criterion, rows)

    def rules(self) -> str:
        """An if-then rule in words for each leaf."""
        return rules_text(self.model())

    def export(self, name: str, progress: Progress = unwatched, **options: str) -> tuple[bytes, str]:
        """Write the tree in another format.

        Parameters
        ----------
        name : {"rules", "leaves", "json", "python", "sql", "pmml", "onnx", "dot"}
        **options
            The format's own, such as SQL's `dialect`, `table` and `returns`.

        Returns
        -------
        content : bytes
        check : str
            The result of running the export on the study's rows, where the format allows that.
        """
        exported = export(self.model(), name, values=self.state.dataset.values, progress=progress, **options)
        return exported.content, exported.check
