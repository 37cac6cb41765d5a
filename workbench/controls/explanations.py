"""The tooltip and the command-line help of each setting that its own class does not describe."""

EXPLANATIONS = {
    "target": "The column to predict.",
    "event": "The class of interest, whose rate is shown. By default it is the rarer of two classes.",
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
    "count_column": "A column of whole numbers that says how many cases each line stands for.",
    "derive": "Adds a column that a formula works out from others, such as ratio=debt/income.",
    "where": "Keeps only the rows for which a condition is true, such as age >= 18.",
    "label": "A readable name for a column.",
    "class_label": "A readable name for a class of the target, such as 1=defaulted.",
    "monotone": "A higher value in this column never lowers (up), or never raises (down), the rate or mean.",
    "class_weights": "Makes the rows of some classes count for more.",
    "costs": "What it costs to predict one class when the row is another.",
    "prune": "How the size is chosen. The default is auto for CART, and none for the other algorithms.",
    "leaves": "Takes the best subtree of the grown tree with this many leaves, or the nearest smaller size.",
}
