"""Running work on threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
    return list(stream_threads(work, items, threads))


def stream_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int, ahead: int = 2
) -> Iterator[_Result]:
    """Results in order. Only `ahead` items a thread are drawn early, so memory stays bounded."""
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[_Result]] = deque()
        try:
            for item in items:
                waiting.append(pool.submit(work, item))
                if len(waiting) > ahead * threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
