"""How an ensemble is written to a study's file and read back."""

from dataclasses import asdict
from typing import Any

import numpy as np

from learners.ensembles.committee import AVERAGED, BOOSTED, VOTED, Committee, Member
from learners.ensembles.neighbours import Neighbours
from learners.ensembles.settings import Ensembling
from learners.ensembles.stacking import Stack
from learners.study.ensembles import FittedEnsemble
from learners.study.storage.container import Reader, Writer, require
from learners.study.storage.records import read_state, write_state
from learners.tree.packing import ARRAYS, is_sound, narrowest
from learners.tree.problem import Problem
from learners.tree.tree import BY_LEVEL

_NEIGHBOURS = ("levels", "centres", "scales", "points", "y", "weights")


def _write(out: Writer, learner: Committee | Stack | Neighbours) -> dict[str, Any]:
    if isinstance(learner, Stack):
        first_level = [_write(out, one) for one in learner.first_level]
        return {
            "kind": "stack",
            "first_level": first_level,
            "slopes": learner.slopes,
            "intercepts": learner.intercepts,
        }
    if isinstance(learner, Neighbours):
        return {
            "kind": "neighbours",
            **{name: out.array(getattr(learner, name)) for name in ("columns", *_NEIGHBOURS)},
        }
    members = learner.members
    return {
        "kind": learner.kind,
        "start": learner.start,
        "members": [
            [len(one.packed["parent"]), len(one.packed["level_node"]), one.weight, one.score]
            for one in members
        ],
        "arrays": {name: out.array(np.concatenate([one.packed[name] for one in members])) for name in ARRAYS},
    }


def _read(source: Reader, record: dict[str, Any], problem: Problem) -> Any:
    target, width = problem.target, len(problem.target.classes) or 1
    if record["kind"] == "stack":
        first_level = [_read(source, one, problem) for one in record["first_level"] if one["kind"] != "stack"]
        slopes = np.array(record["slopes"], np.float64)
        intercepts = np.array(record["intercepts"], np.float64)
        require(slopes.shape == (width * len(first_level), width) and intercepts.shape == (width,), "a stack")
        require(np.isfinite(slopes).all() and np.isfinite(intercepts).all(), "a stack")
        return Stack(target, first_level, slopes, intercepts)
    if record["kind"] == "neighbours":
        arrays = (
            source.floats(record[name], 1 + (name == "points"), name != "levels") for name in _NEIGHBOURS
        )
        neighbours = Neighbours(target, source.positions(record["columns"], len(problem.schema)), *arrays)
        require(neighbours.is_sound, "a stack's neighbours")
        return neighbours
    nodes, levels, weights, scores = zip(*record["members"], strict=True)
    parts = {
        name: np.split(
            source.tree_array(record["arrays"], name),
            np.cumsum(levels if name in BY_LEVEL else nodes)[:-1],
        )
        for name in ARRAYS
    }
    members = [
        Member({name: narrowest(parts[name][at]) for name in ARRAYS}, float(weights[at]), int(scores[at]))
        for at in range(len(nodes))
    ]
    committee = Committee(record["kind"], target, members, np.array(record["start"], np.float64))
    require(record["kind"] in (AVERAGED, VOTED, BOOSTED) and committee.start.shape == (width,), "an ensemble")
    require(np.isfinite([*committee.start, *(one.weight for one in members)]).all(), "an ensemble")
    require(
        all(0 <= one.score < width and is_sound(committee.tree(one), problem.schema) for one in members),
        "an ensemble",
    )
    require(all(committee.tree(one).branches.max() <= 2 for one in members), "an ensemble")
    return committee


def write_ensemble(out: Writer, kept: FittedEnsemble) -> dict[str, Any]:
    return {
        "step": write_state(out, kept.state),
        "settings": asdict(kept.settings),
        "errors": kept.errors,
        "learner": _write(out, kept.ensemble),
    }


def read_ensemble(source: Reader, record: dict[str, Any]) -> FittedEnsemble:
    state, settings = read_state(source, record["step"]), record["settings"]
    settings = Ensembling(**settings | {"first_level": tuple(settings["first_level"])})
    return FittedEnsemble(
        state,
        settings,
        _read(source, record["learner"], state.problem),
        tuple(map(float, record["errors"])),
    )
