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
    for step in history:
        label = step["label"]
        kept = tuned and (label.startswith("Grow a branch") or not label.startswith(replacing))
        step["tuned"] = tuned = kept or label.startswith(tuple(tuning))
        by_label[label, step["tree"]] = tuned
    for step in (
        *document["candidates"],
        *document["reveals"],
        *(one["step"] for one in document["ensembles"]),
    ):
        step["tuned"] = by_label.get((step["label"], step["tree"]), step["label"].startswith(tuple(tuning)))
