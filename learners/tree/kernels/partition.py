"""Handing a node's slots and sorted entries to its children, keeping every column in order."""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine, vectorised
from learners.tree.kernels.buffers import (
    END,
    EVERY_BRANCH,
    FACTS,
    SLOT_BITS,
    SLOT_MASK,
    START,
    WEIGHT,
    Workspace,
)


@subroutine
def place_children(start: int, end: int, space: Workspace, children: Ints, fractions: Floats) -> int:
    """Set each child's range and its fraction of the weight. Returns the rows that go to every child."""
    for branch in range(len(children)):
        children[branch, END] = 0
        fractions[branch] = 0.0
    shared, total = 0, 0.0
    for slot in range(start, end):
        branch = space.destination[slot]
        if branch == EVERY_BRANCH:
            shared += 1
        else:
            children[branch, END] += 1
            fractions[branch] += space.facts[WEIGHT, slot]
            total += space.facts[WEIGHT, slot]
    for branch in range(len(children)):
        children[branch, START] = start
        start += children[branch, END] + shared
        children[branch, END] = start
        fractions[branch] /= total
    return shared


@vectorised()
def halve(
    start: int, end: int, space: Workspace, facts: int, children: Ints, keep_sorted: bool, least: float
) -> None:
    """Two branches and no shared rows, nearly all the work. Its loops have no branch to mispredict.

    A child with fewer slots than `least` will not be split.
    """
    destination, spare, middle = space.destination[start:end], space.spare[start:end], end
    for place in range(len(destination)):
        middle -= destination[place]
    children[0, START], children[0, END], children[1, START], children[1, END] = start, middle, middle, end
    rights = 0
    for place in range(len(destination)):
        right = destination[place]
        destination[place] = start + place - rights + right * (middle - start - place + 2 * rights)
        rights += right

    for fact in range(facts):
        own, moved = space.facts[fact, start:end], space.moment
        for place in range(len(own)):
            moved[np.uint32(destination[place])] = own[place]
        moved = moved[start:end]
        for place in range(len(own)):
            own[place] = moved[place]

    keep_sorted &= middle - start >= least or end - middle >= least
    for column in range(len(space.entries) if keep_sorted else 0):
        entries = space.entries[column, start:end]
        # A column that is constant here is never scanned below, so its slots may go stale.
        if entries[0] >> SLOT_BITS == entries[len(entries) - 1] >> SLOT_BITS:
            continue
        for place in range(len(entries)):
            spare[place] = entries[place] & ~SLOT_MASK | space.destination[entries[place] & SLOT_MASK]
        lower, upper = np.uint64(0), np.uint64(middle - start)
        for place in range(len(entries)):
            is_upper = np.uint64(spare[place] & SLOT_MASK >= middle)
            entries[lower + (upper - lower) * is_upper] = spare[place]
            lower, upper = lower + np.uint64(1) - is_upper, upper + is_upper


@subroutine
def _split_in_many(
    start: int, end: int, entries: Ints, space: Workspace, children: Ints, shared: int, cursors: Ints
) -> None:
    spare, branch_of = space.spare, space.moment
    for place in range(start, end):
        spare[place] = entries[place]
    for branch in range(len(children)):
        cursors[branch] = children[branch, START]
    for place in range(start, end):
        old = spare[place] & SLOT_MASK
        rank, slot, only = spare[place] - old, space.destination[old], int(branch_of[old])
        if only != EVERY_BRANCH:
            entries[cursors[only]] = rank | slot
            cursors[only] += 1
            continue
        for branch in range(len(children)):
            entries[cursors[branch]] = rank | (children[branch, END] - shared + slot)
            cursors[branch] += 1


@subroutine
def partition(
    start: int, end: int, space: Workspace, children: Ints, fractions: Floats, shared: int, cursors: Ints,
    keep_sorted: bool,
) -> None:  # fmt: skip
    """Shared rows are copied to the end of every child, so the children can outgrow the node's range."""
    destination, facts = space.destination, space.facts
    branch_of = space.moment  # free until the children are searched
    for branch in range(len(children)):
        cursors[branch] = children[branch, START]
    copies = 0
    for slot in range(start, end):
        branch = destination[slot]
        branch_of[slot] = branch
        if branch == EVERY_BRANCH:
            destination[slot] = copies
            copies += 1
        else:
            destination[slot] = cursors[branch]
            cursors[branch] += 1

    before = space.spare.view(np.float64)
    for fact in range(FACTS):
        after = facts[fact]
        for slot in range(start, end):
            before[slot] = after[slot]
        for slot in range(start, end):
            if branch_of[slot] != EVERY_BRANCH:
                after[destination[slot]] = before[slot]
                continue
            for branch in range(len(children)):
                part = fractions[branch] if fact >= WEIGHT else 1.0
                after[children[branch, END] - shared + destination[slot]] = before[slot] * part

    for column in range(len(space.entries) if keep_sorted else 0):
        entries = space.entries[column]
        if entries[start] >> SLOT_BITS == entries[end - 1] >> SLOT_BITS:
            for place in range(end, children[len(children) - 1, END]):
                entries[place] = entries[start]
        else:
            _split_in_many(start, end, entries, space, children, shared, cursors)
