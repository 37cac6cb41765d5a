"""Sorting a column into entries, several times faster than numpy's argsort.

Each value becomes a *key*, an integer of the same order, and shares an entry with its slot, which takes
`width` bits. A key that does not fit loses its last bits, and is looked up whole where the rest tie.
Entries are dealt into ever finer buckets, which soon fit in the cache, and insertion does the rest.
"""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import kernel, subroutine
from learners.tree.kernels.buffers import GAP, SLOT_BITS, SLOT_MASK

MOST_BUCKETS = 1 << 16
SHORT_RUN = 16
_LARGEST = (1 << 63) - 1
_LARGEST_WHOLE = 2.0**52


@subroutine
def _deal(entries: Ints, width: int, spare: Ints, counts: Ints, runs: Ints) -> None:
    """Leave no entry more than a short run from its place. Equal keys stay in order."""
    runs[0, 0], runs[0, 1], waiting = 0, len(entries), 1
    while waiting > 0:
        waiting -= 1
        start = runs[waiting, 0]
        run = entries[start : runs[waiting, 1]]
        low = high = run[0]
        for place in range(len(run)):
            entry = spare[place] = run[place]
            low, high = entry if entry < low else low, entry if entry > high else high
        low, shift = low >> width, 0
        span = (high >> width) - low
        if span == 0:
            continue
        while span >> shift >= len(counts) or span >> shift > 4 * len(run):
            shift += 1
        for bucket in range((span >> shift) + 1):
            counts[bucket] = 0
        for place in range(len(run)):
            counts[np.uint64((spare[place] >> width) - low >> shift)] += 1
        filled = 0
        for bucket in range((span >> shift) + 1):
            count, counts[bucket] = counts[bucket], filled
            if count > SHORT_RUN and shift > 0:
                runs[waiting, 0], runs[waiting, 1] = start + filled, start + filled + count
                waiting += 1
            filled += count
        for place in range(len(run)):
            own = np.uint64((spare[place] >> width) - low >> shift)
            run[np.uint64(counts[own])] = spare[place]
            counts[own] += 1


@kernel
def nearly_sort(
    values: Floats, keys: Ints, categorical: bool, width: int, entries: Ints, spare: Ints, counts: Ints,
    runs: Ints,
) -> tuple[int, bool]:  # fmt: skip
    """`keys` is `values` seen as integers, and is overwritten.

    The gaps are put last, and finished. Returns the entries before them, and whether keys lost bits.
    """
    known = gaps = 0
    for slot in range(len(values)):  # without a branch, which would often be mispredicted
        is_gap = values[slot] != values[slot]
        entries[np.uint64(known)] = spare[np.uint64(gaps)] = slot
        known, gaps = known + 1 - is_gap, gaps + is_gap
    for place in range(gaps):
        entries[known + place] = GAP << SLOT_BITS | spare[place]
    entries = entries[:known]

    whole = True  # whole numbers are their own keys, and so span few buckets
    for place in range(0 if categorical else known):
        value = values[np.uint64(entries[place])]
        if not (abs(value) < _LARGEST_WHOLE and value == int(value)):
            whole = False
            break
    lowest, highest = 0 if categorical else _LARGEST, -_LARGEST
    for place in range(known):
        at = np.uint64(entries[place])
        sign = keys[at] >> 63  # negating, rather than flipping the bits, makes the two zeros one
        key = keys[at] = int(values[at]) if whole else (keys[at] & _LARGEST ^ sign) - sign
        lowest, highest = key if key < lowest else lowest, key if key > highest else highest
    shift = np.uint64(0)
    while np.uint64(highest - lowest) >> shift > np.uint64(_LARGEST >> width):
        shift += np.uint64(1)
    for place in range(known):
        entries[place] |= np.int64(np.uint64(keys[np.uint64(entries[place])] - lowest) >> shift) << width
    if known > 0:
        _deal(entries, width, spare, counts, runs)
    return known, bool(shift > 0)


@kernel
def rank_entries(entries: Ints, keys: Ints, categorical: bool, width: int, lossy: bool) -> bool:
    """Finish sorting, and give each entry its rank.

    Returns False, with no ranks given, if very many differ only in their lost bits.
    """
    mask, moves, false_ties = (1 << width) - 1, 0, False
    for place in range(1, len(entries)):
        entry, hole = entries[place], place
        while True:
            before = entries[np.uint64(hole - 1)]
            in_order = before < entry
            if lossy and entry >> width == before >> width:
                in_order = keys[before & mask] <= keys[entry & mask]
                false_ties |= keys[before & mask] != keys[entry & mask]
            if in_order:
                break
            entries[hole], entries[hole - 1] = before, entry
            hole -= 1
            moves += 1
            if hole == 0:
                break
        if moves > SHORT_RUN * len(entries):
            return False
    rank, before = -1, -1
    for place in range(len(entries)):
        entry = entries[place]
        differs = entry >> width != before >> width
        if false_ties and not differs:
            differs = keys[entry & mask] != keys[before & mask]
        rank = entry >> width if categorical else rank + differs
        entries[place] = rank << SLOT_BITS | entry & mask
        before = entry
    return True


@kernel
def filter_entries(entries: Ints, new_slots: Ints, kept: Ints) -> None:
    """Keep the entries whose new slot is not negative, in order."""
    for column in range(len(entries)):
        source, target, count = entries[column], kept[column], 0
        for place in range(len(source)):
            if count == len(target):
                break
            slot = new_slots[source[place] & SLOT_MASK]
            target[count] = source[place] & ~SLOT_MASK | slot
            count += slot >= 0
