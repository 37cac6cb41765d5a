"""Sorting a column into entries, by radix: which is several times faster than numpy's argsort.

A float's bits are turned into an integer of the same order. Entries are sorted on the top 32 bits
of that integer's range, and each run that ties there is then sorted on the remaining bits.
"""

import numpy as np

from learners.arrays import Floats, Ints
from learners.compiled import kernel, subroutine
from learners.tree.kernels.buffers import GAP, SLOT_BITS, SLOT_MASK

_DIGIT_BITS = 11
DIGITS = 1 << _DIGIT_BITS
_SHORT_RUN = 64
_MAGNITUDE = (1 << 63) - 1


@subroutine
def _sort_on_high_half(entries: Ints, spare: Ints, counts: Ints) -> None:
    if len(entries) <= _SHORT_RUN:
        for place in range(1, len(entries)):
            entry, hole = entries[place], place
            while hole > 0 and np.uint64(entries[hole - 1]) > np.uint64(entry):
                entries[hole] = entries[hole - 1]
                hole -= 1
            entries[hole] = entry
        return
    varying = 0
    for place in range(len(entries)):
        varying |= entries[place] ^ entries[0]
    source, target, moved = entries, spare[: len(entries)], False
    for shift in range(SLOT_BITS, 64, _DIGIT_BITS):
        if varying >> shift & DIGITS - 1 == 0:
            continue
        for digit in range(DIGITS):
            counts[digit] = 0
        for place in range(len(source)):
            counts[np.uint64(source[place]) >> np.uint64(shift) & np.uint64(DIGITS - 1)] += 1
        start = 0
        for digit in range(DIGITS):
            start, counts[digit] = start + counts[digit], start
        for place in range(len(source)):
            bucket = np.uint64(source[place]) >> np.uint64(shift) & np.uint64(DIGITS - 1)
            target[np.uint64(counts[bucket])] = source[place]
            counts[bucket] += 1
        source, target, moved = target, source, not moved
    for place in range(len(entries) if moved else 0):
        entries[place] = source[place]


@kernel
def sort_column(
    values: Floats, bits: Ints, categorical: bool, entries: Ints, spare: Ints, counts: Ints
) -> None:
    """`bits` is `values` seen as integers, and is overwritten."""
    known = gaps = 0
    lowest, highest = _MAGNITUDE, -_MAGNITUDE
    for slot in range(len(values)):
        if values[slot] != values[slot]:
            spare[gaps] = slot
            gaps += 1
            continue
        key = int(values[slot]) if categorical else bits[slot] ^ (bits[slot] >> 63 & _MAGNITUDE)
        bits[slot] = key
        lowest = key if key < lowest else lowest
        highest = key if key > highest else highest
        entries[known] = slot
        known += 1
    for place in range(gaps):
        entries[known + place] = GAP << SLOT_BITS | spare[place]

    lowest = 0 if categorical else lowest
    shift = 0
    while np.uint64(highest - lowest) >> np.uint64(shift) > np.uint64(SLOT_MASK):
        shift += 1
    for place in range(known):
        entries[place] |= (bits[entries[place] & SLOT_MASK] - lowest) >> shift << SLOT_BITS
    _sort_on_high_half(entries[:known], spare, counts)

    start = rank = 0
    while start < known and not categorical:
        end = start + 1
        while end < known and entries[end] >> SLOT_BITS == entries[start] >> SLOT_BITS:
            end += 1
        if end > start + 1:
            for place in range(start, end):
                slot = entries[place] & SLOT_MASK
                entries[place] = (bits[slot] - lowest & (1 << shift) - 1) << SLOT_BITS | slot
            _sort_on_high_half(entries[start:end], spare, counts)
        previous = entries[start] >> SLOT_BITS
        for place in range(start, end):
            rank += entries[place] >> SLOT_BITS != previous
            previous = entries[place] >> SLOT_BITS
            entries[place] = rank << SLOT_BITS | entries[place] & SLOT_MASK
        start, rank = end, rank + 1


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
