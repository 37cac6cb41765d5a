"""A step is one state of the work. Each edit is a function from a step to a new one, safe on any thread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learners.data.dataset import Dataset
from learners.data.summary import likely_leaks
from learners.evaluation.partition import Partition
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.scored_tree import ScoredTree
from learners.export.model import Model
from learners.export.phrases import Phrases, one_line
from learners.pruning.cuts import NodeCosts, Pruned, Remark
from learners.pruning.raising import raise_subtree
from learners.pruning.refitting import refit
from learners.pruning.settings import CRITERIA, Pruning
from learners.study.problems import build_problem, fold_notes
from learners.study.setup import Setup
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.progress import Progress, part, unwatched
from learners.support.wording import counted, listed, rate
from learners.tree.grow import grow
from learners.tree.growth import ALGORITHMS, Growth
from learners.tree.tree import BY_LEVEL, BY_NODE, STOP_REASONS, Tree


@dataclass(frozen=True, eq=False)
class TreeState:
    label: str
    dataset: Dataset
    setup: Setup
    scored: ScoredTree
    cuts: Ints
    notes: tuple[str, ...] = ()
    locked: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    edited: bool = False  # whether anything has been done since the tree was grown
    tuned: bool = False  # whether the validation rows chose its cuts
    remarks: Mapping[int, Remark] = field(default_factory=dict)

    @cached_property
    def pruned(self) -> Pruned:
        return Pruned(self.scored.tree, self.cuts, self.locked, self.remarks)

    @cached_property
    def phrases(self) -> Phrases:
        """For the nodes of the grown tree, cut or not."""
        return Phrases(Model(self.scored.tree, self.dataset.schema), self.pruned.leaf_nodes)

    @property
    def own_rows(self) -> int:
        return self.setup.own_rows(self.dataset.rows)

    def is_independent(self, card: Scorecard) -> bool:
        """Whether these rows had no hand in the tree. Only then do they give an interval or a verdict."""
        return not card.trained_on and not (self.tuned and card is self.scored.validation)

    def model(self) -> Model:
        """The current tree by itself. It knows nothing of a class that only the test rows have."""
        dataset = self.dataset
        model = Model(self.pruned.compact(), dataset.schema, dataset.options, tuple(dataset.sources.values()))
        return model.without_sealed_classes()

    def alone(self) -> "TreeState":
        """With the cut branches gone for good."""
        return replace(
            self,
            scored=self.scored.with_tree(self.pruned.compact()),
            remarks=self.pruned.alone().remarks,
            cuts=self.cuts[:0],
            locked=self.cuts[:0],
        )

    def benefits(self, settings: Pruning) -> Floats:
        """By node, how far cutting there alone lowers the chosen cost, or else the training error."""
        criterion = self.scored.criterion(settings.criterion, settings)
        risk = self.scored.statistics.risk("error")
        return self.pruned.benefits(
            NodeCosts(risk, np.zeros(len(risk))) if criterion.obstacle else criterion.costs
        )

    def columns_by_use(self) -> list[int]:
        """Those that the current tree tests, the one that decides the most rows first."""
        tree, splits = self.scored.tree, self.pruned.split_nodes
        rows = np.bincount(tree.feature[splits], tree.tally.rows[splits])
        return np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)].tolist()

    def same_tree(self, other: "TreeState") -> bool:
        return self.scored is other.scored and np.array_equal(self.pruned.leaf_nodes, other.pruned.leaf_nodes)

    def answers_like(self, other: "TreeState") -> bool:
        """Like `same_tree`, but naming a node, which makes a new tree, makes no difference."""
        if self.scored is other.scored or self.scored.partition is not other.scored.partition:
            return self.same_tree(other)
        return np.array_equal(self.pruned.leaf_nodes, other.pruned.leaf_nodes) and all(
            np.array_equal(getattr(self.scored.tree, name), getattr(other.scored.tree, name), equal_nan=True)
            for name in ("parent", "prediction", *BY_NODE, *BY_LEVEL)
        )

    def require_node(self, node: int) -> None:
        numbered = isinstance(node, int | np.integer) and 0 <= node < len(self.scored.tree)
        if not numbered or not self.pruned.present[node]:
            raise Refusal(f"Node {node} is not in the current tree.")

    def toggled(self, node: int, settings: Pruning) -> "TreeState":
        """With this node cut or, if it is cut, restored."""
        self.require_node(node)
        if self.scored.tree.is_leaf[node]:
            raise Refusal(f"Node {node} is a leaf, so there is nothing to cut or restore.")
        verb = "Restore" if self.pruned.is_cut[node] else "Cut at"
        return self.then(f"{verb} {self.phrases.column(node)}", self.pruned.toggled(node), settings)

    def unpruned(self) -> "TreeState":
        return self.then("Restore all", replace(self.pruned, cuts=self.cuts[:0]))

    def pruned_by(
        self, settings: Pruning, raising: bool = False, progress: Progress = unwatched
    ) -> "TreeState":
        label = "C4.5 with raising" if raising else f"{CRITERIA[settings.criterion].label} cuts"
        return self.then(label, self.scored.prune(self.pruned, settings, raising, progress), settings)

    def at_step(self, state: int, risk: str) -> "TreeState":
        """Pruned to one of the trees of the weakest-link sequence."""
        cuts = self.scored.sequence(risk).pruned(state).cuts
        return self._afresh().then("Weakest links", self.pruned.instead(cuts))

    def with_leaves(self, leaves: int, risk: str, progress: Progress = unwatched) -> "TreeState":
        pruned = self.scored.with_leaves(self.pruned, leaves, risk, progress)
        return self._afresh().then("Best of its size", pruned)

    def _afresh(self) -> "TreeState":
        """Before all the cuts are replaced. Only those that are locked will stay."""
        return replace(self, tuned=self.tuned and bool(self.pruned.is_cut[self.locked].any()))

    def merged(self) -> "TreeState":
        return self.then("Merge like leaves", self.pruned.merged())

    def raised(self, node: int, progress: Progress = unwatched) -> "TreeState":
        self.require_node(node)
        pruned = raise_subtree(
            self.pruned, self.scored.problem, self.scored.partition.training, node, progress
        )
        return self.then(f"Raise {self.phrases.column(node)}", pruned)

    def refitted(self, progress: Progress = unwatched) -> "TreeState":
        """The chosen tree's tests, with leaves counted on the training, validation and test rows together."""
        scored, alone = self.scored, self.alone().pruned
        rows = np.sort(np.concatenate((scored.partition.unsealed, scored.partition.test)))
        if len(rows) == len(scored.partition.training):
            raise Refusal("No rows are held out, so the tree is already fitted on all of them.")
        partition = Partition(rows, rows[:0], rows[:0])
        problem = build_problem(self.dataset, replace(self.setup, task=scored.tree.target.task), partition)[0]
        pruned = refit(
            replace(alone, tree=replace(alone.tree, target=problem.target)), problem, rows, progress=progress
        )
        scores = [
            f"{rate(card.error(self.pruned), scored.tree.target.measure)} on the {name} rows"
            for name, card in (("validation", scored.validation), ("test", scored.test))
            if card
        ]
        note = (
            "Refitted on all rows, for export. No rows are left to score it. "
            f"Before, it scored {listed(scores)}."
        )
        everything = ScoredTree(
            pruned.tree,
            problem,
            partition,
            scored.growth,
            scored.folds,
            scored.seed,
            scored.n_jobs,
            as_grown=False,
        )
        return replace(self, scored=everything, notes=(note,)).then("Refit on all rows", pruned)

    def then(self, action: str, pruned: Pruned, guide: Pruning | None = None) -> "TreeState":
        """The step that an edit leads to. `guide` is the pruning that suggested it, if any did."""
        tuned = self.tuned or (guide is not None and guide.uses_validation and bool(self.scored.validation))
        label = f"{one_line(action)} · {counted(pruned.leaves, 'leaf')}"
        made = replace(
            self,
            label=label,
            scored=self.scored.with_tree(pruned.tree),
            cuts=pruned.cuts,
            locked=pruned.locked,
            remarks=pruned.remarks,
            edited=True,
            tuned=tuned and len(pruned.cuts) > 0,
        )
        vars(made)["pruned"] = pruned  # with whatever has been worked out from it already
        return made


def first_state(
    dataset: Dataset, setup: Setup, growth: Growth, n_jobs: int | None = None, progress: Progress = unwatched
) -> TreeState:
    progress(0)
    problem, partition, notes = build_problem(dataset, setup)
    notes += fold_notes(problem, partition, setup.folds)
    tree = grow(problem, partition.training, growth, n_jobs, part(progress, 0.02, 0.98), omega=growth.omega)
    if len(tree) == 1:
        why = STOP_REASONS[int(tree.stop[0])] if problem.features else "there is no column to split on"
        notes.append(f"The tree is a single leaf, because {why}.")
    else:
        notes += _leak_at_root(dataset, dataset.index(setup.target), tree, partition.training)
    scored = ScoredTree(tree, problem, partition, growth, setup.folds, setup.seed, n_jobs)
    label = f"Grow {ALGORITHMS[growth.algorithm].label} · {counted(tree.leaves, 'leaf')}"
    return TreeState(label, dataset, setup, scored, np.empty(0, np.int64), tuple(notes))


def _leak_at_root(dataset: Dataset, target: int, tree: Tree, rows: Ints) -> list[str]:
    """A column that gives the target away wins the first split, so no other needs checking."""
    columns = [target, int(tree.feature[0])]
    pair = Dataset(dataset.name, tuple(dataset.schema[column] for column in columns), dataset.values[columns])
    return [leak.note for leak in likely_leaks(pair, 0, rows, classes=not tree.target.regression)]
