"""If-then rules in words: one for each leaf."""

from itertools import islice

import numpy as np

from learners.export.conditions import leaf_conditions
from learners.export.leaves import deviation, leaf_title, share_in_words
from learners.export.model import Model
from learners.export.phrases import Phrases, readable_target
from learners.support.wording import counted, figure


def _support(model: Model, leaf: int) -> str:
    tree = model.tree
    rows = counted(tree.tally.rows[leaf], "training row")
    if not tree.tally.rows[leaf]:
        return f"{rows}, so it predicts as it did before"
    if tree.target.regression:
        return f"{rows}, standard deviation {figure(deviation(tree, leaf), 3)}"
    return f"{rows}, {share_in_words(model, leaf)}"


def rules_text(model: Model, most_rules: int | None = None, most_categories: int | None = None) -> str:
    """The limits cut the text short, for a reader who only wants a look."""
    tree = model.tree
    phrases = Phrases(model)
    blocks = ["\n".join([*model.provisos, ""])] if model.provisos else []
    opening = len(blocks)
    for leaf, conditions in islice(leaf_conditions(tree), most_rules):
        (first, *others), proviso = phrases.premise(conditions, most_categories)
        lines = [f"{leaf_title(model, leaf, 'Rule')} ({_support(model, leaf)})", f"    IF {first}"]
        lines += [f"   AND {clause}" for clause in others]
        if proviso:
            lines.append(f"       {proviso}")
        lines.append(f"  THEN {readable_target(model)} = {phrases.prediction(leaf)}\n")
        blocks.append("\n".join(lines))
    if more := tree.leaves + opening - len(blocks):
        blocks.append(f"… and {counted(more, 'more rule')}.\n")
    if not np.allclose(tree.tally.rows, tree.tally.weight):
        blocks.append("The rows have weights, so the shares and means above are weighted.\n")
    if tree.fractional:
        blocks.append("A row with a missing value gets a blend of the rules that it meets in part.\n")
    return "\n".join(blocks)
