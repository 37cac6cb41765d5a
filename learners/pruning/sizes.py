"""The best subtree with K leaves, by dynamic programming over the tree."""

import numpy as np

from learners.pruning.cuts import Pruned
from learners.pruning.kernels.upwards import combine_sizes
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_whole


def with_leaves(
    pruned: Pruned, risk: Floats, leaves: int, progress: Progress = unwatched, upwards: bool = False
) -> Pruned:
    """The subtree of least risk with this many leaves. Of the present cuts, only the locked ones stay.

    Many-way splits skip some sizes, and a small tree lacks the larger ones. The nearest smaller size
    then stands in or, with `upwards`, the nearest larger.
    """
    tree, stays_cut = pruned.tree, pruned.instead(pruned.cuts[:0])
    risk = np.where(pruned.protected | ~stays_cut.present, np.inf, risk)
    require_whole("The number of leaves", leaves, 1)
    leaves = min(leaves, tree.leaves)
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
    if not len(sizes) or leaves < sizes[0]:
        raise Refusal(f"The number of leaves cannot be {leaves:,} while nodes are locked. Unlock some first.")
    place = sizes.searchsorted(leaves) if upwards else sizes.searchsorted(leaves, "right") - 1
    leaves = int(sizes[min(int(place), len(sizes) - 1)])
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
