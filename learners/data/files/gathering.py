"""Collecting a table's batches in memory: all of them if they fit, or a random sample."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil  # type: ignore[import-untyped, unused-ignore]

from learners.data.cells import joined
from learners.data.files.table import Batch
from learners.data.refusals import TooBig
from learners.support.arrays import Floats
from learners.support.progress import Progress

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_BYTES_PER_CELL = 16  # its value, and as much again to grow a tree on it
_RELIABLE_BYTES = 1 << 22  # read this much before judging the whole file by it


def free_memory() -> int:
    free = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        free = min(free, int(_CONTAINER_LIMIT.read_text()))
    return free


def within_memory(batches: Iterator[Batch], progress: Progress) -> Iterator[Batch]:
    """Yield the batches, but refuse as soon as it is clear that they will not all fit in memory."""
    free = free_memory()
    rows = used = 0
    for batch in batches:
        progress(batch.share)
        rows += len(batch)
        used += _footprint(batch)
        needed = used / batch.share if used > _RELIABLE_BYTES and batch.share else used
        if needed > free:
            raise _too_big(needed, free, used / rows)
        yield batch


def gather_sample(
    batches: Iterator[Batch], size: int, seed: int, progress: Progress
) -> tuple[list[Batch], int]:
    """A uniform sample in file order, and how many rows it was drawn from.

    Every row draws a random key and the smallest keys win, so at most about twice the sample is ever held.
    """
    random = np.random.default_rng(seed)
    free = free_memory()
    kept: list[Batch] = []
    keys: list[Floats] = []
    cutoff = 1.0
    held = total = 0
    row_bytes = 0.0
    for batch in batches:
        progress(batch.share)
        row_bytes = row_bytes or _footprint(batch) / len(batch)
        total += len(batch)
        if min(size, total) * row_bytes > free:
            raise _too_big(size * row_bytes, free, row_bytes)
        drawn = random.random(len(batch))
        rows = np.flatnonzero(drawn <= cutoff)
        kept.append(batch.only(rows))
        keys.append(drawn[rows])
        held += len(rows)
        if held > 2 * size:
            kept, keys = _smallest_keys(kept, keys, size)
            cutoff = keys[0].max()
            held = size
    return _smallest_keys(kept, keys, size)[0] if kept else [], total


def _smallest_keys(batches: list[Batch], keys: list[Floats], size: int) -> tuple[list[Batch], list[Floats]]:
    columns = [joined(chunks) for chunks in zip(*(batch.columns for batch in batches), strict=True)]
    whole = Batch(columns, np.concatenate([batch.lines for batch in batches]), batches[-1].share)
    drawn = np.concatenate(keys)
    rows = np.sort(np.argsort(drawn)[:size])
    return [whole.only(rows)], [drawn[rows]]


def _footprint(batch: Batch) -> int:
    text = sum(column.get_total_buffer_size() for column in batch.columns)
    return int(text) + _BYTES_PER_CELL * len(batch) * len(batch.columns)


def _too_big(needed: float, free: int, row_bytes: float) -> TooBig:
    fitting = max(1, int(free / row_bytes / 4))
    leading_digit = 10 ** (len(str(fitting)) - 1)
    return TooBig(needed, free, fitting // leading_digit * leading_digit)
