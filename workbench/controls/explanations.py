"""One sentence for each setting: its tooltip in the window and its help on the command line."""

import re

EXPLANATIONS = {
    "target": "The column to predict.",
    "task": "Whether the target is a set of classes or a number; text and a few whole numbers are classes.",
    "validation": "The share of rows held out to guide pruning; 20% unless there are fewer than 50 rows.",
    "test": "The share of rows sealed away to score the final tree; 20% from 500 rows up.",
    "folds": "How many parts the training rows are dealt into for cross-validation.",
    "seed": "Fixes which rows are held out and how the folds are dealt.",
    "group_column": (
        "Rows with the same value here, such as one customer's, are never parted by a split or a fold."
    ),
    "time_column": (
        "The latest rows are held out, and each fold is tested on rows later than it was trained on."
    ),
    "keep_copies_together": "Keeps a row and its copies on one side of every split and fold.",
    "method": "How the rows are divided, again and again, into training and testing.",
    "repeats": "How many times the whole thing is done with other random draws; 50 for the bootstrap.",
    "stratified": "Gives every fold the same mix of classes.",
    "model": "The kind of model.",
    "members": "How many trees, or rounds of boosting, an ensemble has.",
    "max_features": "The columns searched at each split: a count, a share, sqrt or log2.",
    "learning_rate": (
        "How far each boosted tree moves the answer; 0.1 for gradient boosting and 1 for AdaBoost."
    ),
    "patience": "Gradient boosting stops after this many rounds with no progress on rows held back.",
    "weight_column": "A numeric column that says how much each row counts.",
    "class_weights": "Makes the rows of some classes count for more.",
    "costs": "What it costs to predict one class when the row is another.",
    "algorithm": "How nodes are split.",
    "criterion": "What makes one split better than another.",
    "missing": "Where a row goes when the tested value is missing.",
    "min_leaf": "The fewest training rows in a branch; a many-way split needs two branches this large.",
    "min_split": "A node with fewer training rows than this is not split.",
    "max_depth": "No path from the root has more tests than this.",
    "max_leaves": "Growing stops at this many leaves, having taken the best splits first.",
    "min_gain": "A split must lower the whole tree's impurity by at least this much.",
    "min_pessimistic_gain": "A split must lower the pessimistic error rate, and by at least this much.",
    "significance": "A split must pass a χ² test of independence from the target at this level.",
    "correction": "How the χ² test allows for the many splits tried at a node.",
    "prune": "The cost that pruning lowers.",
    "leaves": "Takes the best subtree of the grown tree that has exactly this many leaves.",
    "raising": "Lets C4.5's pruning replace a split with its busiest branch, as J48 does by default.",
    "omega": "Ω: the errors that the pessimistic cost charges for each leaf.",
    "confidence": "CF: the confidence factor of the C4.5 estimate, where lower prunes more.",
    "c45_bound": "Which upper bound the C4.5 estimate uses.",
    "mdl_code": "How MDL counts its bits.",
    "leaf_bits": "The bits that the simple MDL code charges for each leaf.",
    "error_bits": "The bits that the simple MDL code charges for each error.",
    "alpha_rule": "How cost-complexity pruning chooses α.",
    "alpha": "α: the error rate or impurity that cost-complexity pruning charges for each leaf.",
    "risk": "What the weakest-link sequence and cost-complexity weigh against size.",
}


def for_the_window(note: str) -> str:
    """The reader's notes name command-line options. The window has those elsewhere."""
    note = re.sub(r"""--kind( \w+=\w+| ["'].*?=\w+["'])?""", "its Kind", note)
    return re.sub(
        r"(?<= )--(sheet|keep-\w+|skip-rows|header|separator|column-format|missing( '.*?')?)",
        "File ▸ Read again",
        note,
    )
