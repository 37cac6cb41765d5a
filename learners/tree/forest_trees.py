"""Growing CART trees on binned columns: the members of a forest."""

import numpy as np

from learners.support.arrays import Ints
from learners.support.progress import Progress
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import IMPURITIES, smallest_leaf, whole_logarithms
from learners.tree.kernels import forests
from learners.tree.kernels.bin_search import NODES, ROOT
from learners.tree.kernels.forests import ForestParams, Grower, Sample, grow_trees
from learners.tree.limits import SizeLimit
from learners.tree.packing import Packed
from learners.tree.problem import Problem
from learners.tree.recording import empty_records, search_buffers, take_trees, with_room
from learners.tree.training_rows import TrainingRows

_BUDGET = 5_000_000  # cells counted in one call
_FIRST_DEPTH = 128
_FIRST_COUNTS = 2_000_000


class BinnedGrower:
    """Grows any number of trees on the same rows, from any thread."""

    def __init__(
        self,
        problem: Problem,
        training: TrainingRows,
        growth: Growth,
        progress: Progress,
        max_features: int | None = None,
        bootstrap: bool = False,
        random_splits: bool = False,
    ) -> None:
        rows, target = training.rows, problem.target
        self._target = target
        self._binning, bins = training.binned(progress)
        weights = problem.weights_times(target.split_weights, rows)
        self._weight_unit = float(weights.mean())
        class_weights = np.empty(0) if target.regression else target.split_weights[target.learnable]
        self._sample = Sample(bins, problem.learnable_y(rows), weights / self._weight_unit, 1 / class_weights)
        impurity = IMPURITIES[growth.criterion_for(target.regression)]
        min_leaf = smallest_leaf(problem, rows, growth)
        self._params = ForestParams(
            impurity,
            bootstrap,
            random_splits,
            unit_weights=bool((self._sample.weights == 1).all()),
            max_features=max_features or len(bins),
            max_depth=int(len(rows) if growth.max_depth is None else growth.max_depth),
            min_leaf=int(min_leaf),
            min_split=int(max(growth.min_split, 2 * min_leaf)),
            min_weight=float(growth.min_leaf_weight * len(rows)),
            most_named=self._binning.most_named,
        )
        self._n_log_n = whole_logarithms(impurity, len(rows))

    def _buffers(self) -> Grower:
        rows, classes = len(self._sample.y), len(self._sample.per_class_weight)
        bins = self._binning.most_bins
        return Grower(
            state=np.zeros(2, np.int64),
            stack=np.empty((_FIRST_DEPTH, forests.WAITING_FIELDS), np.int64),
            copies=np.ones(rows, np.int32),
            rows=np.empty(rows + 1, np.int32),
            spare=np.empty(rows, np.int32),
            y=np.empty(rows),
            weights=np.empty(rows),
            amounts=np.empty(rows, np.int64),
            labels=np.empty(rows, np.int32),
            totals=np.empty(classes),
            label_of=np.empty(classes, np.int32),
            lanes=np.zeros(bins * forests.LANES, np.int64),
            pairs=np.zeros(bins, np.int64),
            flags=np.zeros(bins, np.uint8),
            orders=np.empty((2, bins), self._binning.kind),
            drawn=np.empty(len(self._sample.bins), np.int64),
        )

    def grow(self, seeds: Ints, progress: Progress) -> list[Packed]:
        sample, params = self._sample, self._params
        rows, classes = len(sample.y), len(sample.per_class_weight)
        grower, search = self._buffers(), search_buffers(self._binning.most_bins, classes, self._n_log_n)
        nodes = min(len(seeds) * 2 * rows // params.min_leaf + 1, _FIRST_COUNTS // max(classes, 4))
        records = empty_records(nodes, 2 * nodes * bool(params.most_named), classes)
        limit = SizeLimit(rows, len(sample.bins), classes or 1, fractional=False)
        while grower.state[forests.WAITING] or grower.state[forests.BEGUN] < len(seeds):
            progress(max(grower.state[forests.BEGUN] - 1, 0) / len(seeds))
            records = with_room(records, 1, params.most_named)
            if grower.state[forests.WAITING] == len(grower.stack):
                grower = grower._replace(stack=np.concatenate((grower.stack, grower.stack)))
            grow_trees(seeds, _BUDGET, sample, self._binning.for_kernels, params, grower, search, records)
            limit.require_nodes(records.used[NODES] - records.used[ROOT])
        return take_trees(records, self._target, self._weight_unit)
