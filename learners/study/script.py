"""The Python that repeats a tree's steps. Users' text enters it only as literals, or as one-line comments."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from learners.pruning.settings import Pruning
from learners.study.draft import Draft
from learners.study.state import TreeState
from learners.study.steps import UNKNOWN, Step, Steps, call, first_steps, unusual
from learners.support.errors import Refusal
from learners.support.paths import AnyPath, fingerprint

_LINE = 100
_LONGEST_COMMENT = 60


def script_of(state: TreeState, files: Iterable[AnyPath] = ()) -> str:
    """`files` are known by their content, so any that the tree did not come from are passed over."""
    paths = {tuple(found): str(path) for path in files if (found := fingerprint(path))}
    steps = state.steps or _as_it_stands(state)
    body = "\n".join(_lines(steps, paths))
    names = {"Study"}
    for step in steps:
        if step.method in ("read_table", "refresh") and step.file is None:
            names.add("from_frame")
        elif step.method == "read_table":
            names.add("read_table")
    imports = [f"from learners import {', '.join(sorted(names))}"]
    if any(step.method == "refresh" and step.keywords for step in steps):
        imports.append("from learners.data import ReadOptions")
    return "\n".join([*imports, "", body, ""])


def _as_it_stands(state: TreeState) -> Steps:
    """For a study that was saved without its steps. Only a tree that still has its grown splits will do."""
    if not state.base.as_grown:
        raise Refusal(
            "This tree was edited before Secateur kept its steps, so they cannot be written as Python."
        )
    return (
        *first_steps(Draft(state.dataset, state.setup, state.base.recipe)),
        *(call("cut", node) for node in state.cuts[state.pruned.present[state.cuts]]),
        *(call("lock", node) for node in state.locked[state.pruned.present[state.locked]]),
        *(call("annotate", node, *one) for node, one in state.remarks.items() if state.pruned.present[node]),
        *(
            call("override", node, state.target.classes[int(label)])
            for node, label in state.overrides.items()
            if state.pruned.leaf_number[node]
        ),
    )


def _lines(steps: Steps, paths: Mapping[tuple[int, ...], str]) -> Iterator[str]:
    pruning = Pruning()  # as the script's study has it
    for step in steps:
        if step.method == UNKNOWN:
            raise Refusal(f"The step “{step.about}” cannot be written as Python.")
        if "omega" in step.keywords:
            pruning = replace(pruning, omega=step.keywords["omega"])
        if step.pruning is not None:
            wanted = Pruning(**step.pruning)
            changes, pruning = _changes(pruning, wanted), wanted
            if step.method == "prune":
                changes.pop("criterion", None)
                criterion = [wanted.criterion] if changes or wanted != Pruning() or _left_auto(steps) else []
                step = call("prune", *criterion, **changes | ({"raising": True} if wanted.raising else {}))
            elif changes:
                yield _call("study.adjust", [], changes)
        yield from _step_lines(step, paths)


def _left_auto(steps: Steps) -> bool:
    return any(step.pruning for step in steps)


def _changes(before: Pruning, after: Pruning) -> dict[str, Any]:
    """Some settings imply a criterion or a rule for α, so those are then named too."""
    changes = unusual(after, before)
    if "alpha" in changes:
        changes["alpha_rule"] = after.alpha_rule
    return {"criterion": after.criterion} | changes if changes else {}


def _step_lines(step: Step, paths: Mapping[tuple[int, ...], str]) -> Iterator[str]:
    arguments = [_literal(argument) for argument in step.arguments]
    path = paths.get(tuple(step.file or ()))
    if step.file is not None and path is None:
        yield f"# Put the path of this file in the next line: {_comment(step.about)}"
    source = _literal(path or step.about)
    if step.method == "from_estimator":
        yield "# It starts from the fitted scikit-learn tree, and the rows that it was fitted on."
        weights = ", sample_weight" if step.keywords.get("weighted") else ""
        yield f"study = Study.from_estimator(tree, X, y{weights})"
    elif step.method == "read_table" and step.file is None:
        yield "study = Study(from_frame(frame))  # the DataFrame that the study was made from"
    elif step.method == "read_table":
        yield _call("table = read_table", [source], step.keywords)
        yield "study = Study(table)"
    elif step.method == "refresh" and step.file is None:
        yield "study.refresh(from_frame(new_frame))  # the DataFrame that the tree was refreshed on"
    elif step.method == "refresh":
        options = [_call("options=ReadOptions", [], step.keywords)] if step.keywords else []
        yield _call("study.refresh", [source, *options], {})
    elif step.file is not None:
        yield _call(f"study.{step.method}", [*arguments, source], {})
    else:
        comment = f"  # {_comment(step.about)}" if step.about else ""
        yield _call(f"study.{step.method}", arguments, step.keywords) + comment


def _call(start: str, arguments: list[str], keywords: Mapping[str, Any]) -> str:
    parts = [*arguments, *(f"{name}={_literal(value)}" for name, value in keywords.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= _LINE else "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)


def _comment(text: str) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in text[:_LONGEST_COMMENT])
