"""What to know about a split before it is made: each branch's figures, and anything amiss."""

import math
from itertools import pairwise

from learners.analysis.breaking import breaks_by_leaf
from learners.analysis.profiles import Amounts, Profile
from learners.analysis.regrouping import branch_by_bar
from learners.export.branches import range_label
from learners.export.phrases import readable_class, readable_target
from learners.study.directing import direction_in_words, direction_of
from learners.study.state import TreeState
from learners.support.wording import amount, counted, figure, listed
from learners.tree.splits import Split

_MOST_NAMED = 4
_ROUNDING = 1e-6


def rate_subject(state: TreeState) -> str:
    """What a profile's rates are."""
    target, model = state.target, state.phrases.model
    if target.regression:
        return f"mean {readable_target(model)}"
    return (
        "mix of classes"
        if state.event is None
        else f"rate of {readable_class(model, target.classes[state.event])}"
    )


def rate_at(state: TreeState, amounts: Amounts, place: int) -> str:
    """With no event, it is the commonest class and its share."""
    sums = amounts.sums[place]
    if sums[1] <= 0:
        return "–"
    rates = sums[2:] / sums[1]
    if state.target.regression:
        return figure(rates[0])
    if state.event is None:
        return (
            f"{rates.max():.0%} {readable_class(state.phrases.model, state.target.classes[rates.argmax()])}"
        )
    return f"{100 * rates[0]:.2g}%" if 0 < rates[0] < 0.01 else f"{rates[0]:.1%}"


def branch_names(profile: Profile, split: Split) -> list[str]:
    """The known values of each branch. The name of one that has none is empty."""
    column = profile.column
    if ruler := profile.ruler:
        return [
            "" if low == math.inf else range_label(column, low, high, ruler.unit == 1) or "not missing"
            for low, high in split.ranges
        ]
    names: list[list[str]] = [[] for _ in range(split.branches)]
    for name, branch in zip(profile.names, branch_by_bar(profile, split), strict=True):
        names[branch].append(name)
    return [listed(own, "or", most=12) for own in names]


def branch_lines(state: TreeState, profile: Profile, split: Split) -> list[list[str]]:
    """For each branch, a line for training and any for validation: its values, rows, share and rate."""
    lines = []
    sets = profile.branches(split)
    shares = [amounts.shares for amounts in sets]
    for branch, values in enumerate(branch_names(profile, split)):
        missing = "missing" if branch == split.gap_branch else ""
        name = f"{branch + 1}: {' or '.join(filter(None, (values, missing)))}"
        for role, amounts, share in zip(("training", "validation"), sets, shares, strict=False):
            figures = amount(amounts.rows[branch]), f"{share[branch]:.1%}", rate_at(state, amounts, branch)
            lines.append([name, role, *figures])
    return lines


def _branches(places: list[int], one: str, several: str) -> str:
    numbers = listed([str(place + 1) for place in places], most=_MOST_NAMED)
    return f"Branch {numbers} {one}" if len(places) == 1 else f"Branches {numbers} {several}"


def _against(state: TreeState, profile: Profile, split: Split, training: Amounts) -> tuple[int, int] | None:
    """The first two neighbouring branches whose rates go against the column's direction."""
    directions = state.scored.directions
    sign = directions.signs.get(split.column)
    if not sign or directions.event != state.event:
        return None
    in_order = list(range(split.known_branches))
    if not profile.ruler:
        column = profile.column
        pairs = zip(profile.codes.tolist(), branch_by_bar(profile, split), strict=True)
        in_order = list(
            dict.fromkeys(branch for code, branch in pairs if column.levels[code] in column.order)
        )
    rates = sign * training.rates[:, 0]
    wrong = (
        pair for pair in pairwise(in_order) if rates[pair[0]] - rates[pair[1]] > 1e-11 * abs(rates[pair[0]])
    )
    return next(wrong, None)


def cautions(state: TreeState, profile: Profile, split: Split) -> list[str]:
    """Empty branches, those under the smallest leaf, and rates that go against the column's direction."""
    training, least = profile.branches(split)[0], state.scored.smallest_leaf
    rows, found = training.rows.tolist(), []
    if empty := [branch for branch, own in enumerate(rows) if own < _ROUNDING]:
        found.append(f"{_branches(empty, 'has', 'have')} no training rows, so this split cannot be made.")
    if small := [branch for branch, own in enumerate(rows) if _ROUNDING <= own < least - _ROUNDING]:
        found.append(f"{_branches(small, 'is', 'are')} under the smallest leaf, of {counted(least, 'row')}.")
    if pair := _against(state, profile, split, training):
        first, second = (f"{rate_at(state, training, branch)} in branch {branch + 1}" for branch in pair)
        rule = direction_in_words(state, direction_of(state, split.column))
        found.append(f"{first} and then {second} go against the direction: {rule}.")
    return found


def cautions_below(state: TreeState, proposal: TreeState, node: int) -> list[str]:
    """What only the tree with the split in it shows."""
    tree, leaves, found = proposal.tree, proposal.pruned.leaf_nodes, []
    below = leaves[(leaves > node) & (leaves < tree.end[node]) & (tree.parent[leaves] != node)]
    least = state.scored.smallest_leaf
    if small := int((tree.tally.rows[below] < least - _ROUNDING).sum()):
        found.append(f"Further down, {counted(small, 'leaf')} would have under {counted(least, 'row')}.")
    before, after = (len(breaks_by_leaf(one.scored, one.pruned)) for one in (state, proposal))
    if after > before:
        found.append(f"{counted(after, 'leaf')} of the tree would go against a direction.")
    return found
