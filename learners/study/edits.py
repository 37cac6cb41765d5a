"""The edits. Each is a function from one TreeState to the next, which any thread can run."""

from dataclasses import replace

import numpy as np

from learners.evaluation.fitting import bring_to_size
from learners.evaluation.partition import Partition
from learners.evaluation.pricing import Pricing
from learners.evaluation.recipe import FULL
from learners.evaluation.rounding import Rounding
from learners.export.phrases import readable_classes
from learners.pruning.cuts import Pruned, Remark
from learners.pruning.grafting import graft
from learners.pruning.raising import raise_subtree
from learners.pruning.refitting import refit
from learners.pruning.settings import CRITERIA, Pruning
from learners.study.problems import build_problem
from learners.study.state import TreeState
from learners.study.steps import Step, call, pruning_step
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, unwatched
from learners.support.settings import require_text
from learners.support.wording import listed, rate
from learners.tree.kernels import buffers


def toggled(state: TreeState, node: int, pruning: Pruning) -> TreeState:
    """With this node cut or, if it is cut, restored."""
    state.require_node(node)
    if state.tree.is_leaf[node]:
        raise Refusal(f"Node {node} is a leaf, so there is nothing to cut or restore.")
    verb, method = ("Restore", "restore") if state.pruned.is_cut[node] else ("Cut at", "cut")
    column = state.phrases.column(node)
    step = pruning_step(method, pruning, node) if pruning.uses_validation else call(method, node)
    return state.then(
        f"{verb} {column}", state.pruned.toggled(node), replace(step, about=column), guide=pruning
    )


def unpruned(state: TreeState) -> TreeState:
    return state.then("Restore all", replace(state.pruned, cuts=state.cuts[:0]), call("restore"))


def _replacing_cuts(state: TreeState, action: str, pruned: Pruned, step: Step) -> TreeState:
    """Whatever chose the earlier cuts no longer matters, unless one of them is locked."""
    return replace(state, tuned=state.tuned and bool(state.pruned.is_cut[state.locked].any())).then(
        action, pruned, step
    )


def sized(state: TreeState, size: str | int, pricing: Pricing, progress: Progress = unwatched) -> TreeState:
    """Brought to the size that a recipe asks for."""
    pruned = bring_to_size(size, pricing, state.pruned, progress).pruned
    if not isinstance(size, str):
        return _replacing_cuts(
            state, "Best of its size", pruned, pruning_step("prune_to", pricing.settings, size)
        )
    pruning = pricing.settings
    action = "C4.5 with raising" if pruning.raising else f"{CRITERIA[pruning.criterion].label} cuts"
    return (
        state if size == FULL else state.then(action, pruned, pruning_step("prune", pruning), guide=pruning)
    )


def next_larger(state: TreeState, pricing: Pricing, progress: Progress = unwatched) -> TreeState:
    pruned = pricing.with_leaves(state.pruned, state.pruned.leaves + 1, progress, upwards=True)
    step = pruning_step("prune_to", pricing.settings, pruned.leaves)
    return _replacing_cuts(state, "Best of its size", pruned, step)


def at_step(state: TreeState, step: int, risk: str) -> TreeState:
    """Pruned to one of the trees of the weakest-link sequence."""
    cuts = state.scored.sequence(risk).pruned(step).cuts
    return _replacing_cuts(
        state, "Weakest links", state.pruned.instead(cuts), call("prune_to_step", step, risk)
    )


def rounded(state: TreeState, rounding: Rounding) -> TreeState:
    return state.then("Round the thresholds", rounding.pruned, call("round_thresholds"))


def merged(state: TreeState) -> TreeState:
    return state.then("Merge like leaves", state.pruned.merged(), call("merge_leaves"))


def raised(state: TreeState, node: int, progress: Progress = unwatched) -> TreeState:
    state.require_node(node)
    pruned = raise_subtree(state.pruned, state.problem, state.partition.training, node, progress)
    column = state.phrases.column(node)
    return state.then(f"Raise {column}", pruned, Step("raise_subtree", [node], about=column))


def regrown(state: TreeState, node: int, progress: Progress = unwatched) -> TreeState:
    """With this node's branch grown afresh. The limits on depth and leaves count from this node."""
    state.require_node(node)
    branch = state.scored.regrown_at(node, progress)
    if len(branch) == 1 and state.pruned.ends_here[node]:
        raise Refusal("Nothing more grows here under the tree's settings. Other splits may still offer one.")
    return state.then(
        "Grow a branch", graft(state.pruned, {node: Pruned.whole(branch)}), call("regrow", node)
    )


def root_alone(state: TreeState) -> TreeState:
    root = state.tree.pruned(np.ones(len(state.tree), np.bool_), buffers.BY_HAND)
    return state.then("Root alone", Pruned.whole(root), call("start_from_root"))


def with_lock(state: TreeState, node: int, locked: bool) -> TreeState:
    state.require_node(node)
    others = state.locked[state.locked != node]
    nodes = np.sort(np.append(others, node)) if locked else others
    step = call("lock", node) if locked else call("lock", node, locked=False)
    return state.then("Lock a node" if locked else "Unlock a node", replace(state.pruned, locked=nodes), step)


def _readable(state: TreeState, label: str) -> str:
    return readable_classes(state.dataset.schema, state.target)[state.target.position_of(label)]


def with_label(state: TreeState, node: int, label: str | None) -> TreeState:
    """Make a leaf predict this class or, with None, the one that its rows call for."""
    state.require_node(node)
    target = state.target
    if target.regression or state.tree.fractional or (label is not None and not state.pruned.ends_here[node]):
        raise Refusal("Only a leaf's class can be overridden, and not in a tree with fractional rows.")
    overrides = {other: value for other, value in state.overrides.items() if other != node}
    if label is not None:
        overrides[int(node)] = target.position_of(label)
    action = "Usual label" if label is None else f"Label as {_readable(state, label)}"
    return replace(state.then(action, state.pruned, call("override", node, label)), overrides=overrides)


def with_event(state: TreeState, label: str | None) -> TreeState:
    """With this class as the one of interest or, with None, the default."""
    if label is not None:
        state.target.position_of(label)
    action = "Usual event" if label is None else f"Event is {_readable(state, label)}"
    made = state.then(action, state.pruned, call("choose_event", label))
    return replace(made, setup=replace(state.setup, event=label))


def with_remark(state: TreeState, node: int, name: str = "", note: str = "") -> TreeState:
    state.require_node(node)
    require_text("A node's name", name)
    require_text("A node's note", note)
    remark = Remark(name.strip(), note.strip())
    remarks = {other: one for other, one in state.remarks.items() if other != node}
    if any(remark):
        remarks[int(node)] = remark
    action = f"Name {remark.name}" if remark.name else "Annotate a node"
    step = call("annotate", node, *(remark if remark.note else remark[:1]))
    return state.then(action, replace(state.pruned, remarks=remarks), step)


def refitted(state: TreeState, progress: Progress = unwatched) -> TreeState:
    """The chosen tree's tests, with leaves counted on the training, validation and test rows together."""
    scored, alone = state.scored, state.pruned.alone()
    rows = np.sort(np.concatenate((state.partition.unsealed, state.partition.test)))
    if len(rows) == len(state.partition.training):
        raise Refusal("No rows are held out, so the tree is already fitted on all of them.")
    partition = Partition(rows, rows[:0], rows[:0])
    problem = build_problem(state.dataset, replace(state.setup, task=state.target.task), partition)[0]
    pruned = refit(
        replace(alone, tree=replace(alone.tree, target=problem.target)), problem, rows, progress=progress
    )
    cards = {"validation": scored.validation, "test": scored.test}
    errors = [
        f"{rate(card.error(state.pruned), state.target.measure)} on the {role} rows"
        for role, card in cards.items()
        if card
    ]
    words = (
        f"Refitted on all rows, for export. No rows are left to score it. Before, it scored {listed(errors)}."
    )
    tree = replace(pruned.tree, overrides={})
    base = replace(state.base.with_tree(tree), problem=problem, partition=partition, variance=None)
    made = state.then("Refit on all rows", pruned, call("refit_on_all_rows"))
    return replace(made, base=base, notes=(Note("refitted", words),))
