"""Bringing the document of a study in an earlier format up to date."""

from typing import Any


def from_format_1(document: dict[str, Any]) -> None:
    """Format 1 has a history with no branches, and no record of its source or of what chose the cuts."""
    history = document["history"]
    document["parents"] = list(range(-1, len(history) - 1))
    document["exposure"] = {}
    for dataset in document["datasets"]:
        dataset["sources"] = {}

    tuning = ["Reduced error cuts"]
    if document["pruning"]["alpha_rule"] == "validation":
        tuning.append("Cost-complexity cuts")
    replacing = ("Grow ", "Restore all", "Weakest links", "Best of its size")
    tuned = False
    by_label: dict[tuple[str, int], bool] = {}
    for state in history:
        label = state["label"]
        kept = tuned and (label.startswith("Grow a branch") or not label.startswith(replacing))
        state["tuned"] = tuned = kept or label.startswith(tuple(tuning))
        by_label[label, state["tree"]] = tuned
    for state in (
        *document["candidates"],
        *document["reveals"],
        *(one["step"] for one in document["ensembles"]),
    ):
        state["tuned"] = by_label.get(
            (state["label"], state["tree"]), state["label"].startswith(tuple(tuning))
        )
    for state in (
        *history,
        *document["candidates"],
        *document["reveals"],
        *(one["step"] for one in document["ensembles"]),
    ):
        state["remarks"] = document["trees"][state["tree"]]["remarks"]
    for ensemble in document["ensembles"]:
        for learner in ensemble["learner"].get("first_level", ()):
            if learner["kind"] == "neighbours":
                learner["y"] = learner.pop("answers")
