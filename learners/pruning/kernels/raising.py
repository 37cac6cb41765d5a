"""C4.5's error-based pruning with subtree raising.

Rows are sent down the tree afresh, since a raised subtree receives rows that it never saw. They
live in an arena that is used as a stack: a node's children get copies of its rows, above its own.
The tree's shape is the table `children`, in which raising repoints one slot.
"""

from typing import NamedTuple

from learners.pruning.kernels.bounds import upper_errors
from learners.support.arrays import Floats, Ints, Mask
from learners.support.compiled import kernel, subroutine
from learners.tree.kernels.buffers import C45_EPSILON
from learners.tree.kernels.routing import Cells, bisect_left, find_level

# A frame is a node with its rows. SLOT is its place in `children`, or NEW for a leaf that the
# tree lacks because no training row had that category there. HEAVIEST is a child's slot.
SLOT, START, END, PARENT, KEY, STAGE, HEAVIEST, LOGGED = range(8)
FRAME_FIELDS = 8
NEW = -1
KEPT, AS_LEAF, BELOW = range(3)
FRESH, OPENED, TRIAL_DONE, TRIAL_FRESH, TRIAL_OPENED = range(5)
DONE, PAUSED, NEEDS_ROOM = range(3)
_SHARED = -1


class Shape(NamedTuple):
    feature: Ints
    threshold: Floats
    many_way: Mask
    has_ranges: Mask
    child_start: Ints
    children: Ints  # the last slot holds the root
    gap_branch: Ints  # NEW at a many-way split that has no branch for gaps
    heaviest_branch: Ints
    level_start: Ints
    level_code: Floats
    level_branch: Ints
    cut: Mask
    protected: Mask


class Arena(NamedTuple):
    rows: Ints
    weights: Floats
    keys: Ints
    frames: Ints
    sums: Floats  # by frame
    counts: Floats  # by class
    key_rows: Ints  # by branch, or by category code + 1 with 0 for a gap; zero between uses
    key_weights: Floats
    key_list: Ints


class Log(NamedTuple):
    """Every node visited, with its rows. What does not fit is only counted, in `used`."""

    used: Ints  # nodes, rows
    nodes: Ints  # parent's entry, node, key, first row
    rows: Ints
    weights: Floats


@subroutine
def _write_log(top: int, node: int, arena: Arena, log: Log) -> None:
    frame, entry, first = arena.frames[top], log.used[0], log.used[1]
    frame[LOGGED] = entry
    log.used[0] += 1
    log.used[1] += frame[END] - frame[START]
    if log.used[0] <= len(log.nodes):
        log.nodes[entry, 0] = arena.frames[frame[PARENT], LOGGED]
        log.nodes[entry, 1], log.nodes[entry, 2], log.nodes[entry, 3] = node, frame[KEY], first
        for place in range(frame[END] - frame[START]):
            log.rows[first + place] = arena.rows[frame[START] + place]
            log.weights[first + place] = arena.weights[frame[START] + place]


@subroutine
def _sort_rows(
    node: int, start: int, end: int, cells: Cells, shape: Shape, arena: Arena, fractional: bool
) -> int:
    """Give each row the key of its branch, and count rows and weight by key. Returns the keys used."""
    used, threshold = 0, shape.threshold[node]
    column = shape.feature[node] * cells.column_step
    first, last = shape.level_start[node], shape.level_start[node + 1]
    for place in range(start, end):
        value = cells.flat[column + arena.rows[place] * cells.row_step]
        if value != value:
            key = _SHARED if fractional else 0 if shape.many_way[node] else shape.gap_branch[node]
        elif threshold == threshold:
            key = int(value > threshold)
        elif shape.many_way[node]:
            key = int(value) + 1
        elif shape.has_ranges[node]:
            key = bisect_left(shape.level_code, first, last, value) - first
        else:
            found = find_level(shape.level_code, first, last, value)
            key = shape.heaviest_branch[node] if found < 0 else shape.level_branch[found]
        arena.keys[place] = key
        if key != _SHARED:
            if arena.key_rows[key] == 0:
                arena.key_list[used] = key
                used += 1
            arena.key_rows[key] += 1
            arena.key_weights[key] += arena.weights[place]
    return used


@subroutine
def _open(top: int, cells: Cells, shape: Shape, arena: Arena, fractional: bool, stage: int) -> int:
    """Push a frame for each child of the top frame that gets rows. Returns the new top, or -1 for no room."""
    frames = arena.frames
    node, start, end = shape.children[frames[top, SLOT]], frames[top, START], frames[top, END]
    used = _sort_rows(node, start, end, cells, shape, arena, fractional)
    shared, known = end - start, 0.0
    for index in range(used):
        shared -= arena.key_rows[arena.key_list[index]]
        known += arena.key_weights[arena.key_list[index]]
    free = frames[top, END]
    fits = free + end - start + shared * used <= len(arena.rows) and top + used + 2 < len(frames)

    for index in range(used if fits else 0):
        key, child = arena.key_list[index], frames[top + 1 + index]
        branch = key
        if shape.many_way[node] and key == 0:
            branch = shape.gap_branch[node]
        elif shape.many_way[node]:
            found = find_level(
                shape.level_code, shape.level_start[node], shape.level_start[node + 1], key - 1.0
            )
            branch = NEW if found < 0 else shape.level_branch[found]
        child[SLOT] = NEW if branch == NEW else shape.child_start[node] + branch
        child[START], child[END] = free, free + arena.key_rows[key] + shared
        child[PARENT], child[KEY], child[STAGE] = top, key, stage
        arena.key_rows[key], free = free, child[END]
    for place in range(start, end if fits else start):
        for index in range(used if arena.keys[place] == _SHARED else 1):
            key, weight = arena.keys[place], arena.weights[place]
            if key == _SHARED:
                key = arena.key_list[index]
                weight *= arena.key_weights[key] / known
            arena.rows[arena.key_rows[key]], arena.weights[arena.key_rows[key]] = arena.rows[place], weight
            arena.key_rows[key] += 1

    heaviest, most = NEW, -1.0
    for index in range(used):
        key = arena.key_list[index]
        later = fits and heaviest != NEW and key > frames[heaviest, KEY]
        if arena.key_weights[key] - most > (-C45_EPSILON if later else C45_EPSILON):
            heaviest, most = top + 1 + index, arena.key_weights[key]
        arena.key_rows[key], arena.key_weights[key] = 0, 0.0
    if not fits:
        return -1
    frames[top, HEAVIEST] = frames[heaviest, SLOT] if used else NEW
    return top + used


@kernel
def prune_and_raise(
    top: int, budget: int, cells: Cells, y: Floats, shape: Shape, arena: Arena, log: Log,
    fractional: bool, confidence: float, z: float, plain: bool, slack: float,
) -> tuple[int, int]:  # fmt: skip
    """Work through the frames from `top` down. Returns the new top and why it returned.

    After a node's children are pruned, a *trial* frame sends all its rows through its heaviest
    child, only to add up the estimated errors. A trial from the root logs the tree as it stands.
    """
    frames, sums, counts = arena.frames, arena.sums, arena.counts
    while top >= 0:
        frame = frames[top]
        stage, slot = frame[STAGE], frame[SLOT]
        node = NEW if slot == NEW else shape.children[slot]
        if stage in (FRESH, TRIAL_FRESH):
            if budget < 0:
                return top, PAUSED
            budget -= frame[END] - frame[START]
            for label in range(len(counts)):
                counts[label] = 0.0
            for place in range(frame[START], frame[END]):
                counts[int(y[arena.rows[place]])] += arena.weights[place]
            total = most = 0.0
            for label in range(len(counts)):
                total += counts[label]
                most = counts[label] if counts[label] > most else most
            sums[top, AS_LEAF] = upper_errors(total, total - most, confidence, z, plain)
            sums[top, BELOW] = 0.0
            result = sums[top, AS_LEAF]
            opened = top
            if node != NEW and shape.feature[node] >= 0 and not shape.cut[node]:
                opened = _open(top, cells, shape, arena, fractional, stage)
            if opened < 0:
                return top, NEEDS_ROOM
            _write_log(top, node, arena, log)
            if opened > top:
                frame[STAGE], top = stage + 1, opened
                continue
        elif stage == OPENED:
            trial = frames[top + 1]
            trial[SLOT], trial[START], trial[END] = frame[HEAVIEST], frame[START], frame[END]
            trial[PARENT], trial[STAGE] = top, TRIAL_FRESH
            sums[top, KEPT], sums[top, BELOW] = sums[top, BELOW], 0.0
            frame[STAGE], top = TRIAL_DONE, top + 1
            continue
        elif stage == TRIAL_DONE:
            as_leaf, kept, raised = sums[top, AS_LEAF], sums[top, KEPT], sums[top, BELOW]
            result = kept
            if shape.protected[node]:
                pass
            elif as_leaf - kept - slack < C45_EPSILON and as_leaf - raised - slack < C45_EPSILON:
                shape.cut[node], result = True, as_leaf
            elif raised - kept - slack < C45_EPSILON:
                shape.children[slot], frame[STAGE] = shape.children[frame[HEAVIEST]], FRESH
                continue
        else:
            result = sums[top, BELOW]
        if top > 0:
            sums[frame[PARENT], BELOW] += result
        top -= 1
    return top, DONE
