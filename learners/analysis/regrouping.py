"""Editing a split by its cuts, or by the branch of one category, with everything else staying put."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np

from learners.analysis.profiles import Profile
from learners.tree.splits import Split

Label = float  # stands for a branch, and sorts the branches


def _run(profile: Profile) -> list[int]:
    """The listed categories that cuts can part: all but any that lie outside the column's order."""
    column, codes = profile.column, profile.codes.tolist()
    ordered = set(column.order)
    return [code for code in codes if column.levels[code] in ordered] if ordered else codes


def _labels(profile: Profile, split: Split) -> dict[int, Label]:
    """By category. One that the split does not name takes the heaviest branch."""
    named = {code: branch for branch, group in enumerate(split.groups) for code in group}
    if unnamed := set(profile.codes.tolist()) - named.keys():
        named |= dict.fromkeys(unnamed, int(profile.branches(split)[0].weights.argmax()))
    return dict(named)


def branch_by_bar(profile: Profile, split: Split) -> list[int]:
    labels = _labels(profile, split)
    return [int(labels[code]) for code in profile.codes.tolist()]


def cuts_of(profile: Profile, split: Split) -> list[float] | None:
    """The thresholds or, for categories, the place in the list of the last one before each cut.

    None if the groups are not runs of neighbours in the list.
    """
    if profile.ruler:
        return list(split.finite_thresholds)
    branches = branch_by_bar(profile, split)[: len(_run(profile))]
    cuts = np.flatnonzero(np.diff(branches)).astype(np.float64).tolist()
    return cuts if len(cuts) + 1 == len(set(branches)) else None


def stops_of(profile: Profile) -> list[float]:
    """The places that a dragged cut can take."""
    return profile.ruler.stops.tolist() if profile.ruler else list(range(len(_run(profile)) - 1))


def with_cuts(profile: Profile, split: Split, cuts: Sequence[float]) -> Split:
    """Missing values, and categories outside the order, stay with the rows that they were with."""
    cuts = sorted(set(cuts))
    if profile.ruler:
        before, gaps = split.finite_thresholds, split.gap_branch
        if gaps and not split.parts_gaps and len(before) != len(cuts):
            gaps = bisect_left(cuts, (*before, math.inf)[gaps])
        return Split(split.column, tuple(cuts)).with_gaps("own" if split.parts_gaps else gaps)
    old, run = _labels(profile, split), _run(profile)
    new: dict[int, Label] = {code: bisect_left(cuts, place) for place, code in enumerate(run)}
    members: dict[Label, list[int]] = {}
    for code in run:
        members.setdefault(old[code], []).append(code)
    follows: dict[Label, Label] = {branch: len(cuts) + 1 + branch for branch in range(split.branches)}
    follows |= {branch: new[codes[len(codes) // 2]] for branch, codes in members.items()}
    gap_label = None if split.gap_branch is None else follows[split.gap_branch]
    return _grouped(profile, split, {code: follows[label] for code, label in old.items()} | new, gap_label)


def with_category_in(profile: Profile, split: Split, place: int, branch: int | None) -> Split:
    """With the category at this place in the list moved to a branch or, with None, to a new one.

    An ordered category takes along any neighbours that lie in the way, and a new branch starts at it.
    """
    labels, code = _labels(profile, split), int(profile.codes[place])
    run = _run(profile) if profile.column.order else []
    if place < len(run):
        cuts = cuts_of(profile, split) or []
        there = [at for at, other in enumerate(run) if labels[other] == branch]
        if not there:
            cut = place if place - 1 in (-1, *cuts) else place - 1
            return with_cuts(profile, split, [*cuts, cut]) if cut < len(run) - 1 else split
        moved = run[min(place, there[0]) : max(place, there[-1]) + 1]
    else:
        moved = [code]
    labels |= dict.fromkeys(moved, split.branches if branch is None else branch)
    return _grouped(profile, split, labels, split.gap_branch)


def _grouped(profile: Profile, split: Split, labels: Mapping[int, Label], gaps: Label | None) -> Split:
    """A branch that is left with no category here goes, unless it was the missing values' own."""
    column, listed = profile.column, set(profile.codes.tolist())
    kept = sorted({label for code, label in labels.items() if code in listed})
    branches = {label: branch for branch, label in enumerate(kept)}
    taken = {code: branches[label] for code, label in labels.items() if label in branches}
    if run := _run(profile) if column.order else []:
        previous = run[0]
        for code in column.codes_in_order[: len(set(column.order) & set(column.levels))]:
            previous = code if code in listed else previous
            taken[code] = taken[previous]  # one with no rows here goes with its neighbour
    groups: list[list[int]] = [[] for _ in kept]
    for code in sorted(taken):
        groups[taken[code]].append(code)
    made = Split(split.column, groups=tuple(map(tuple, groups)))
    if gaps is None or gaps in branches:
        return made.with_gaps(None if gaps is None else branches[gaps])
    return made.with_gaps("own" if profile.has_missing else None)
