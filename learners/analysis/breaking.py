"""The leaves that go against a column's direction, and why."""

from weakref import WeakKeyDictionary

from learners.evaluation.scored_tree import ScoredTree
from learners.export.phrases import readable_name
from learners.pruning.breaks import Break
from learners.pruning.cuts import Pruned
from learners.study.directing import direction_in_words, direction_of
from learners.study.state import TreeState
from learners.support.wording import counted, figure, listed

_MOST_REASONS = 3
_known: WeakKeyDictionary[Pruned, dict[int, list[Break]]] = WeakKeyDictionary()


def breaks_by_leaf(scored: ScoredTree, pruned: Pruned) -> dict[int, list[Break]]:
    """Each break is under both of its leaves."""
    if not scored.growth.monotone or scored.as_grown:  # growing keeps the directions, however it is pruned
        return {}
    if pruned not in _known:
        found: dict[int, list[Break]] = {}
        for one in scored.breaks(pruned):
            for leaf in (one.lower, one.higher):
                found.setdefault(int(leaf), []).append(one)
        _known[pruned] = found
    return _known[pruned]


def breaks_in_words(state: TreeState) -> str:
    """One line on the whole tree. It is empty if every direction is kept."""
    found = breaks_by_leaf(state.scored, state.pruned)
    columns = sorted({one.column for own in found.values() for one in own})
    names = listed([readable_name(state.dataset.schema[column]) for column in columns], most=3)
    return f"{counted(len(found), 'leaf')} go against the direction of {names}." if found else ""


def break_reasons(state: TreeState, node: int) -> list[str]:
    """A sentence for each of the first few breaks that this leaf has a part in."""
    own = breaks_by_leaf(state.scored, state.pruned).get(node, [])

    def leaf(one: int) -> str:
        rate = float(state.scored.directions.rates(state.tree)[one])
        words = figure(rate) if state.target.regression else f"{figure(100 * rate, 3)}%"
        return f"leaf {state.pruned.leaf_number[one]} ({words})"

    return [
        f"Against a direction: as {readable_name(state.dataset.schema[one.column])} rises, the "
        f"{direction_in_words(state, direction_of(state, one.column))}, "
        f"but a row can move from {leaf(one.lower)} to {leaf(one.higher)}."
        for one in own[:_MOST_REASONS]
    ]
