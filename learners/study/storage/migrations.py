"""Bringing the document of a study in an earlier format up to date."""

import re
from typing import Any

from learners.study.storage.container import Reader
from learners.support.notes import Note

_Record = dict[str, Any]


def from_format_1(source: Reader) -> None:
    """Format 1 has no branches in its history, and no record of its source or of what chose the cuts."""
    document = source.document
    for kind in ("growings", "trees"):
        document.setdefault(kind, [])
    states = [*document["history"], *document["candidates"], *document["reveals"]]
    states += [ensemble["step"] for ensemble in document["ensembles"]]
    document["parents"] = list(range(-1, len(document["history"]) - 1))
    document["used_rows"] = {}
    document["cuts"] = [state["cuts"] for state in states]
    for place, state in enumerate(states):
        state |= {"cuts": place, "event": None}
    _mark_tuned(document, states)
    _share_trees(source, states)
    for growing in document["growings"]:
        _gather_recipe(growing, document["pruning"] | {"omega": growing["growth"]["omega"]})
    _gather_recipe(document, document["pruning"])
    for dataset in document["datasets"]:
        dataset["sources"] = {}
    for record in (*document["datasets"], *states):
        record["notes"] = [_note(text) for text in record["notes"]]
    for ensemble in document["ensembles"]:
        for learner in ensemble["learner"].get("first_level", ()):
            learner["y"] = learner.pop("answers", None)


def _gather_recipe(record: _Record, pruning: _Record) -> None:
    del record["growth"]["omega"]
    record["growth"] |= {"selection": "plain", "thresholds": "midpoint"}
    record["recipe"] = {"growth": record["growth"], "pruning": pruning, "folds": record["setup"].pop("folds")}


def _note(text: str) -> object:
    role = next((role for role in ("validation", "test") if text.startswith(f"In the {role} file: ")), None)
    column = re.match("(?:In )?“(.*?)”", text)
    return Note("saved", text, column=column and column[1], role=role).to_json()


def _mark_tuned(document: _Record, states: list[_Record]) -> None:
    """Only the labels of the steps tell whether the validation rows chose the cuts."""
    by_alpha = document["pruning"]["alpha_rule"] == "validation"
    tuning = ("Reduced error cuts", "Cost-complexity cuts") if by_alpha else ("Reduced error cuts",)
    replacing = ("Grow CART", "Grow C4.5", "Grow ID3", "Restore all", "Weakest links", "Best of its size")
    tuned = False
    in_history = {}
    for state in document["history"]:
        tuned = state["label"].startswith(tuning) or (tuned and not state["label"].startswith(replacing))
        in_history[state["label"], state["tree"]] = tuned
    for state in states:
        state["tuned"] = in_history.get((state["label"], state["tree"]), state["label"].startswith(tuning))


def _share_trees(source: Reader, states: list[_Record]) -> None:
    """A name or an override made a whole new tree. Those that differ in nothing else become one."""
    first_with: dict[tuple[int, ...], int] = {}
    for state in states:
        tree = source.document["trees"][state["tree"]]
        state |= {"remarks": tree["remarks"], "overrides": tree["overrides"]}
        content = (tree["growing"], *map(source.checksum, tree["arrays"].values()))
        state["tree"] = first_with.setdefault(content, state["tree"])
    as_grown = {state["tree"] for state in states if not state["edited"]}
    for position, tree in enumerate(source.document["trees"]):
        tree["as_grown"] = position in as_grown
