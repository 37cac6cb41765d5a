"""If-then rules in words: one for each leaf."""

from learners.export.conditions import leaf_conditions
from learners.export.leaves import accuracy, deviation
from learners.export.model import Model
from learners.export.phrases import FALLBACK_MARK, Phrases, one_line
from learners.tree.tree import Tree
from learners.wording import counted, figure


def _support(tree: Tree, leaf: int) -> str:
    rows = counted(tree.tally.rows[leaf], "training row")
    if tree.target.regression:
        return f"{rows}, standard deviation {figure(deviation(tree, leaf), 3)}"
    return f"{rows}, {accuracy(tree, leaf):.0%} of this class"


def rules_text(model: Model) -> str:
    tree, phrases = model.tree, Phrases(model)
    blocks, marked = [], False
    for number, (leaf, conditions) in enumerate(leaf_conditions(tree), start=1):
        clauses = [phrases.condition(condition, f" {FALLBACK_MARK}") for condition in conditions]
        marked |= any(clause.endswith(FALLBACK_MARK) for clause in clauses)
        premise = "\n   AND ".join(clauses) or "any row"
        conclusion = f"{one_line(tree.target.name)} = {phrases.prediction(leaf)}"
        blocks.append(f"Rule {number} ({_support(tree, leaf)})\n    IF {premise}\n  THEN {conclusion}\n")
    if marked:
        blocks.append(f"{FALLBACK_MARK} Also met by a new category or a gap, where training showed none.\n")
    if tree.fractional:
        blocks.append("A row with a gap in a tested column gets a blend of the rules that it could meet.\n")
    return "\n".join(blocks)
