"""How far the test rows can still be trusted."""

import numpy as np

from learners.study.study import Study
from learners.wording import counted


def seal_in_words(study: Study) -> str:
    """Empty if there are no test rows."""
    step, looks = study.step, counted(len(study.reveals), "time")
    if step.grown.test is None:
        return ""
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
    if len(study.reveals) == 1:
        return "The test rows were revealed once, for this tree, so its test error is honest."
    return (
        f"The test rows were revealed {looks}. Choosing among trees by their test error makes it flattering."
    )
