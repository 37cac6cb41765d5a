"""The best subtree with exactly K leaves, by dynamic programming over the tree."""

import numpy as np

from learners.pruning.cuts import Pruned
from learners.pruning.kernels.upwards import combine_sizes
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_whole


class NoSuchSize(Refusal):
    """Many-way splits add several leaves at once, so some sizes do not exist."""

    def __init__(self, leaves: int, smaller: int, larger: int) -> None:
        super().__init__(
            f"No pruning of this tree has exactly {leaves:,} leaves, because its splits add several at "
            f"once. The nearest sizes are {smaller:,} and {larger:,}."
        )
        self.smaller, self.larger = smaller, larger


def with_leaves(pruned: Pruned, risk: Floats, leaves: int, progress: Progress = unwatched) -> Pruned:
    """Of the tree's present cuts, only those that are locked matter."""
    tree, stays_cut = pruned.tree, pruned.instead(pruned.cuts[:0])
    risk = np.where(pruned.protected | ~stays_cut.present, np.inf, risk)
    require_whole("The number of leaves", leaves, 1)
    if leaves > tree.leaves:
        raise Refusal(f"The number of leaves cannot be {leaves:,}: the grown tree has only {tree.leaves:,}.")
    # The next size up is never further off than the widest split.
    limit = leaves + int(tree.branches.max())
    within_reach = np.flatnonzero(~tree.is_leaf & (tree.depth < limit))

    # least[node][k] is the lowest risk of its subtree with k + 1 leaves.
    least: dict[int, Floats] = {}
    given: dict[int, Ints] = {}  # for each child but the first, its part of each size
    for done, node in enumerate(within_reach[::-1].tolist()):
        if done % 256 == 0:
            progress(done / len(within_reach))
        first, *others = tree.children(node).tolist()
        so_far = least.pop(first, risk[first : first + 1])
        for child in others:
            own = least.pop(child, risk[child : child + 1])
            best = np.empty(min(len(so_far) + len(own) - 1, limit))
            given[child] = np.zeros(len(best), np.int64)
            combine_sizes(so_far, own, best, given[child])
            so_far = best
        least[node] = np.concatenate(([risk[node]], np.full(len(others) - 1, np.inf), so_far))[:limit]

    sizes = np.flatnonzero(np.isfinite(least.get(0, risk[:1]))) + 1
    if not len(sizes) or not sizes[0] <= leaves <= sizes[-1]:
        raise Refusal(f"The number of leaves cannot be {leaves:,} while nodes are locked. Unlock some first.")
    if leaves not in sizes:
        raise NoSuchSize(leaves, int(sizes[sizes < leaves][-1]), int(sizes[sizes > leaves][0]))
    cut, waiting = ~tree.is_leaf, [(0, leaves - 1)]
    while waiting:
        node, extra = waiting.pop()
        if extra > 0:
            cut[node] = False
            first, *others = tree.children(node).tolist()
            extra -= len(others)
            for child in reversed(others):
                waiting.append((child, int(given[child][extra])))
                extra -= waiting[-1][1]
            waiting.append((first, extra))
    return pruned.instead(np.flatnonzero(cut))
