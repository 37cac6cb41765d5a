"""Running kernels on threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Below this many cells, starting threads takes longer than the work.
_WORTH_THREADS = 50_000


def thread_count(n_jobs: int | None, cells: float) -> int:
    """Threads for a job of this size. None and -1 mean every core, -2 all but one, and so on."""
    if cells < _WORTH_THREADS:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    return max(1, n_jobs if n_jobs > 0 else cores + 1 + n_jobs)


def map_threads(work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int) -> list[_Result]:
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
