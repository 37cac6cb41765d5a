"""How far the test rows can still be trusted."""

import numpy as np

from learners.study.study import Study
from learners.support.wording import counted


def _used_before(study: Study) -> str:
    """Another seed, share or target draws other test rows, from among those that other trees have used."""
    if count := study.seal.used_test_rows(study.state):
        return (
            f"{count:,} of the test rows were training or validation rows of another tree in this study, "
            "so they are not untouched."
        )
    if count := study.state.base.copied_test_rows:
        return (
            f"{count:,} of the test rows are copies of training or validation rows, so their error flatters."
        )
    return ""


def seal_warning(study: Study) -> str:
    """Why the test error cannot be taken at its word. Empty if it can, or if there are no test rows."""
    state = study.state
    looks = study.seal.looks_on(state)
    revealed = f"The test rows were revealed {counted(len(looks), 'time')}"
    if state.scored.test is None:
        return ""
    if any(not np.array_equal(seen.partition.test, state.partition.test) for seen in looks):
        return f"{revealed}, and the split has changed since, so these are not untouched rows."
    if looks and not study.test_revealed:
        return f"{revealed}, and the tree has changed since. Each look makes the next more flattering."
    if len(looks) > 1:
        return f"{revealed}. Choosing among trees by their test error makes it flattering."
    return _used_before(study)


def seal_in_words(study: Study) -> str:
    """Empty if there are no test rows."""
    if (warning := seal_warning(study)) or study.state.scored.test is None:
        return warning
    if study.seal.looks_on(study.state):
        return "The test rows were revealed once, for this tree, so its test error is honest."
    return "The test rows are sealed: nothing has been worked out from them."
