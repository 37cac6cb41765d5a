"""How far the test rows can still be trusted."""

import numpy as np

from learners.study.study import Study
from learners.wording import counted


def _used_before(study: Study) -> str:
    """Another seed or share draws other test rows, and earlier choices were made with those in view."""
    step, seen = study.step, np.zeros(study.step.dataset.rows, np.bool_)
    earlier = {
        other.grown.partition
        for other in (*study.history.steps[: study.history.position], *study.candidates.values())
        if other.edited and other.dataset.rows == step.dataset.rows
    }
    for partition in earlier - {step.grown.partition}:
        seen[partition.training] = seen[partition.validation] = True
    count = int(np.count_nonzero(seen[step.grown.partition.test]))
    if not count:
        return ""
    return (
        f"The split has changed: {count:,} of the test rows helped to shape an earlier tree, "
        "so they are not untouched."
    )


def seal_in_words(study: Study) -> str:
    """Empty if there are no test rows."""
    step, looks = study.step, counted(len(study.reveals), "time")
    if step.grown.test is None:
        return ""
    if not study.reveals and (used := _used_before(study)):
        return used
    if not study.reveals:
        return "The test rows are sealed: nothing has been worked out from them."
    if any(
        not np.array_equal(seen.grown.partition.test, step.grown.partition.test) for seen in study.reveals
    ):
        return (
            f"The test rows were revealed {looks}, and the split has changed since, "
            "so these are not untouched rows."
        )
    if not study.test_revealed:
        return (
            f"The test rows were revealed {looks}, and the tree has changed since. "
            "Each look makes the next more flattering."
        )
    if used := _used_before(study):
        return used
    if len(study.reveals) == 1:
        return "The test rows were revealed once, for this tree, so its test error is honest."
    return (
        f"The test rows were revealed {looks}. Choosing among trees by their test error makes it flattering."
    )
