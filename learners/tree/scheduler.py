"""Dealing the growing kernel's work to threads, a few milliseconds at a time."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.tree.directions import UNBOUNDED, Bounds
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import END, PARENT, START, GrowerParams, Output, Scratch, Workspace
from learners.tree.kernels.growing import grow_nodes
from learners.tree.kernels.routing import Cells
from learners.tree.limits import SizeLimit
from learners.tree.packing import narrowest

_LEAST_BUDGET = 2_000_000  # cells scanned in one call
_FEW_CLASSES = 4
_EVIDENCE_CELLS = 200_000
_COUNTS_A_CALL = 200_000
_PIECE_BITS = 13  # a node's id is (its piece << 13 | its place in the piece)


@dataclass
class Grown:
    """The nodes that the kernel has written, as `Output` describes them but in less memory."""

    records: np.ndarray
    measures: Floats  # those before the sums
    sums: list[np.ndarray]  # in runs of nodes, each of the narrowest type that holds it
    groups: Ints
    evidence: Floats


@dataclass(frozen=True)
class _Task:
    space: Workspace
    waiting: Ints
    wanted: int = 0

    @property
    def effort(self) -> float:
        sizes = self.waiting[:, END] - self.waiting[:, START]
        return float(sizes @ np.log2(sizes + 1))


def workspace(entries: Ints, facts: Floats) -> Workspace:
    slots = facts.shape[1]
    return Workspace(entries, facts, np.empty(slots), np.empty(slots, np.int32), np.empty(slots, np.int64))


def _with_room(task: _Task) -> _Task:
    """Move a task to a workspace of its own, with free slots at the end for copies of rows."""
    start, end = task.waiting[0, START], task.waiting[-1, END]
    slots = max(2 * (end - start), end - start + 2 * task.wanted, 256)
    entries = np.empty((len(task.space.entries), slots), np.int64)
    facts = np.empty((buffers.FACTS, slots))
    source = task.space.entries[:, start:end]
    # A constant column's slots may be stale, and must not borrow from its rank.
    entries[:, : end - start] = source - np.minimum(source & buffers.SLOT_MASK, start)
    facts[:, : end - start] = task.space.facts[:, start:end]
    waiting = task.waiting.copy()
    waiting[:, [START, END]] -= start
    return _Task(workspace(entries, facts), waiting)


def _run(
    task: _Task, piece: int, params: GrowerParams, most_branches: int, budget: int, cells: Cells | None
) -> tuple[Grown, list[_Task]]:
    if params.fractional:
        task = _with_room(task)
    columns = len(task.space.entries)
    width = params.width
    waiting = len(task.waiting)
    nodes = min(1 << _PIECE_BITS, _COUNTS_A_CALL // width + 1)
    if params.keep_evidence:
        nodes = min(nodes, _EVIDENCE_CELLS // (columns + 1) + 1)
    stack = np.empty((waiting + most_branches + nodes, buffers.WAITING_FIELDS), np.int64)
    stack[:waiting] = task.waiting
    scratch = Scratch(
        np.zeros((buffers.SUM_ROWS, width + 2)),
        np.zeros((columns, buffers.FINDING_FIELDS)),
        np.empty((most_branches, width + 2)),
        np.empty(most_branches),
        np.empty((4, most_branches), np.int64),
        np.empty(columns, np.int64),
    )
    output = Output(
        np.empty((nodes, buffers.RECORD_FIELDS), np.int64),
        np.empty((nodes, buffers.SUMS + width)),
        np.empty((most_branches + 4 * nodes, 2), np.int64),
        np.zeros((nodes if params.keep_evidence else 1, columns, buffers.EVIDENCE_FIELDS)),
    )
    has_orders = len(params.ranks) > columns
    rarer = (
        params.many_way,
        params.by_ratio,
        params.fractional,
        params.keep_evidence,
        params.directed,
        has_orders,
    )
    in_full = any(rarer) or None
    waiting, made, pairs, wanted = grow_nodes(
        stack, waiting, piece << _PIECE_BITS, budget, task.space, params, scratch, output, cells, in_full
    )
    sums = output.measures[:made, buffers.SUMS :]
    grown = Grown(
        output.records[:made].astype(np.int64 if params.directed else np.int32),  # only bounds need 64 bits
        output.measures[:made, : buffers.SUMS].copy(),
        [narrowest(sums.copy()) if width > _FEW_CLASSES else sums.copy()],
        output.groups[:pairs].copy(),
        output.evidence[: made if params.keep_evidence else 0].copy(),
    )
    return grown, [_Task(task.space, half, wanted) for half in _halves(stack[:waiting])]


def _halves(waiting: Ints) -> list[Ints]:
    if len(waiting) < 2:
        return [waiting.copy()] if len(waiting) else []
    middle = (waiting[0, START] + waiting[-1, END]) / 2
    split = int(np.abs(waiting[:-1, END] - middle).argmin()) + 1
    return [waiting[:split].copy(), waiting[split:].copy()]


def root_of(space: Workspace, params: GrowerParams, bounds: Bounds = UNBOUNDED) -> Ints:
    """The root, as the only node that waits to be grown."""
    return np.array([[0, len(space.spare), 0, -1, 0, params.seed, *np.array(bounds).view(np.int64)]])


def grow_pieces(
    space: Workspace,
    params: GrowerParams,
    waiting: Ints,
    most_branches: int,
    threads: int,
    progress: Progress,
    cells: Cells | None = None,
    earlier: Grown | None = None,
) -> Grown:
    """Every node of the tree, parents before children. Only their order depends on the threads.

    The waiting nodes are in the order of their slots. Their parents are among the `earlier` nodes.
    """
    budget = max(_LEAST_BUDGET, len(space.entries) * len(space.spare) // (4 if threads > 1 else 1))
    ready = [_Task(space, half) for half in (_halves(waiting) if threads > 1 else [waiting])]
    whole_effort = effort = sum(task.effort for task in ready)
    limit = SizeLimit(len(space.spare), len(space.entries), params.width, params.fractional)
    pieces: dict[int, Grown] = {} if earlier is None else {0: earlier}
    running: dict[Future[tuple[Grown, list[_Task]]], tuple[int, _Task]] = {}

    def finish(piece: int, task: _Task, result: tuple[Grown, list[_Task]]) -> None:
        nonlocal effort
        pieces[piece], following = result
        limit.add(pieces[piece].records)
        limit.require_slots(max((later.wanted for later in following), default=0))
        ready.extend(following)
        effort += sum(later.effort for later in following) - task.effort
        progress(min(max(1 - effort / whole_effort, 0), 1))

    with ThreadPoolExecutor(threads) as pool:
        while ready or running:
            # One task more than there are threads, so that none waits for this one to wake.
            while ready and len(running) <= threads:
                task = ready.pop()
                piece = len(pieces) + len(running)
                if threads == 1:
                    finish(piece, task, _run(task, piece, params, most_branches, budget, cells))
                else:
                    running[pool.submit(_run, task, piece, params, most_branches, budget, cells)] = (
                        piece,
                        task,
                    )
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                finish(*running.pop(future), future.result())

    return _joined([pieces[piece] for piece in range(len(pieces))])


def _joined(pieces: list[Grown]) -> Grown:
    """The pieces are used up."""
    offsets = np.cumsum([0] + [len(piece.records) for piece in pieces])

    def taken(name: str) -> np.ndarray:
        return np.concatenate([vars(piece).pop(name) for piece in pieces])

    sums = [run for piece in pieces for run in piece.sums]
    joined = Grown(taken("records"), taken("measures"), sums, taken("groups"), taken("evidence"))
    ids = joined.records[1:, PARENT]
    joined.records[1:, PARENT] = offsets[ids >> _PIECE_BITS] + (ids & (1 << _PIECE_BITS) - 1)
    return joined
