"""Either side of sorting a column into entries.

numpy sorts plain integers with vector instructions, several times faster than it finds an order.
So each value becomes an integer of the same order, whose last few bits give way to its slot.
"""

import numpy as np

from learners.arrays import Floats, Ints
from learners.compiled import kernel
from learners.tree.kernels.buffers import GAP, SLOT_BITS, SLOT_MASK

_LARGEST = (1 << 63) - 1


@kernel
def pack_keys(values: Floats, keys: Ints, categorical: bool, width: int, entries: Ints) -> bool:
    """`keys` is `values` seen as integers, and is overwritten. Returns whether any bits gave way."""
    mask, lost = (1 << width) - 1, 0
    for slot in range(len(values)):
        value, bits = values[slot], keys[slot]
        if value != value:
            key = _LARGEST
        elif categorical:
            key = int(value) << width
        else:
            key = -(bits & _LARGEST) if bits < 0 else bits  # which makes the two zeros one
            lost |= key & mask
        keys[slot], entries[slot] = key, key & ~mask | slot
    return lost != 0


@kernel
def rank_entries(entries: Ints, keys: Ints, categorical: bool, width: int, lossy: bool) -> bool:
    """Order the sorted entries that differ only in the lost bits, and give each its rank.

    Returns False, with no ranks given, if too many are out of order.
    """
    mask, moves = (1 << width) - 1, 0
    for place in range(1, len(entries) if lossy else 0):
        entry, hole = entries[place], place
        while hole > 0 and np.uint64(entries[hole - 1] ^ entry) <= np.uint64(mask):
            if keys[entries[hole - 1] & mask] <= keys[entry & mask]:
                break
            entries[hole], entries[hole - 1] = entries[hole - 1], entry
            hole -= 1
            moves += 1
        if moves > len(entries):
            return False
    rank, before = -1, 0
    for place in range(len(entries)):
        entry = entries[place]
        differs = place == 0 or entry >> width != before >> width
        if lossy and not differs:
            differs = keys[entry & mask] != keys[before & mask]
        rank = entry >> width if categorical else rank + differs
        entries[place] = (GAP if entry | mask == _LARGEST else rank) << SLOT_BITS | entry & mask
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
